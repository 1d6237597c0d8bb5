//! Real-time ultrasound imaging through the skull.
//!
//! A Rust program describes its acquisition in a [`Plan`] and images frames with a [`Session`], as `examples/point.rs`
//! shows. [`Gateway`] is the MEX file's call without a host: it takes the ten inputs as plain [`call::Value`]s. The
//! cargo feature `mex` adds the entry point itself.

mod activation;
mod api;
mod backend;
mod beamform;
mod calibration;
mod channel;
mod ct;
mod delays;
mod error;
mod flow;
mod interrupt;
mod io;
pub mod limits;
mod measure;
mod memory;
mod mex;
pub mod model;
mod motion;
mod numerics;
mod picture;
mod pixels;
mod probes;
#[cfg(feature = "python")]
mod python;
mod recording;
mod reverberation;
mod session;
mod simulate;
mod skull;
mod spectrum;
mod ulm;

pub use api::{Job, Status};
pub use backend::cuda::{Devices, GpuInfo, devices};
pub use backend::{Simd, Stage, StageTimes, Tuning};
pub use beamform::output::{Image, ImageClass, ImageShape, OwnedImage};
pub use calibration::{Calibration, Check, Method};
pub use mex::{Gateway, call};
pub use model::{
    Beamformer, Class, DeviceArray, Filter, Keep, MotionCorrection, MotionReference, Plan, Pose, Product, Scan, Skull,
};
pub use session::{Info, Report, Session};
pub use ulm::Bubble;
