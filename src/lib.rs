//! Real-time ultrasound imaging through the skull.
//!
//! A Rust program describes its acquisition in a [`Plan`] and images frames with a [`Session`], as `examples/point.rs`
//! shows. [`Gateway`] is `TUI_Main` without a host: it takes the ten inputs as plain [`call::Value`]s. The cargo feature
//! `mex` adds the entry point for MATLAB and Octave.

mod backend;
mod bubbles;
pub mod call;
mod cpu;
mod error;
mod gateway;
mod gpu;
#[cfg(feature = "mex")]
mod hdf5;
#[cfg(feature = "mex")]
mod io;
pub mod limits;
mod memory;
#[cfg(feature = "mex")]
mod mex;
mod numerics;
mod pipeline;
mod plan;
mod released;
mod session;
mod typed;
mod verdict;

pub use backend::{Simd, Stage, StageTimes, Tuning};
pub use gateway::{Gateway, Info, Job, Report, Status};
pub use gpu::{Devices, GpuInfo, devices};
pub use pipeline::{Image, ImageClass, ImageShape, OwnedImage};
pub use plan::{Beamformer, Class, DeviceArray, Filter, Keep, Product, Scan, Skull};
pub use typed::{Plan, Session};

pub mod model {
    //! The parts of a plan, and what a call reports. Lengths are metres and times seconds.

    pub use crate::backend::Band;
    pub use crate::error::{Error, Kind, Result, Warning};
    pub use crate::limits;
    pub use crate::numerics::{Curve, Polyline};
    pub use crate::plan::{
        Bone, Frames, Grid, Layout, Numbers, Placement, Probe, Processor, Sampling, Signal, SurfaceModel, Surfaces,
        Transmits, Weights, Window,
    };
    #[allow(deprecated)]
    pub use crate::released::{Clutter, Doppler, Lens, Medium, Output, Plan};
}
