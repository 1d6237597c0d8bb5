//! Real-time ultrasound imaging through the skull.
//!
//! A Rust program describes its acquisition in a [`Plan`] and images frames with a [`Session`], as `examples/point.rs`
//! shows. [`Gateway`] is `TUI_Main` without a host: it takes the ten inputs as plain [`call::Value`]s. The cargo feature
//! `mex` adds the entry point for MATLAB and Octave.

mod backend;
mod beamform;
pub mod call;
mod channel;
mod delays;
mod error;
mod flow;
mod gateway;
#[cfg(feature = "mex")]
mod io;
pub mod limits;
mod memory;
#[cfg(feature = "mex")]
mod mex;
pub mod model;
mod numerics;
mod session;
mod skull;
mod typed;
mod ulm;

pub use backend::cuda::{Devices, GpuInfo, devices};
pub use backend::{Simd, Stage, StageTimes, Tuning};
pub use beamform::output::{Image, ImageClass, ImageShape, OwnedImage};
pub use gateway::{Gateway, Info, Job, Report, Status};
pub use model::{Beamformer, Class, DeviceArray, Filter, Keep, Product, Scan, Skull};
pub use typed::{Plan, Session};
