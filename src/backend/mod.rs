//! What the pipeline asks of a back end: `stages.rs` has a trait for each stage, and the other files what they work on.
//!
//! Below this line lengths are wavelengths in the water layer, measured from the array's centre, and times are
//! periods of the centre frequency. So a time's fraction is its phase.

mod band;
pub mod bubbles;
mod cache;
pub mod cpu;
pub mod cuda;
mod flow;
pub mod noise;
mod queue;
mod rays;
mod reduction;
mod resident;
mod resources;
mod scene;
mod simd;
pub mod stacks;
mod stages;
mod tiles;
mod traces;
mod volume;
mod warp;

pub use band::Band;
pub use flow::{Block, Estimate, Pairs, Projection};
pub use queue::{Footprint, Queue, Stage, StageTimes};
pub use rays::*;
pub use reduction::{Reduction, Rule};
pub use resident::{Delivered, Resident, Source};
pub use resources::{Resources, SharedResources, Tuning};
pub use scene::*;
pub use simd::Simd;
pub use stages::{
    Aberration, Backend, Batch, Delays, DeviceArrays, Flow, Loading, Localization, Magnitudes, Motion, Multiples,
    Sieve, Stacks, Summation,
};
pub use tiles::*;
pub use traces::{Acquisitions, Shot, Traces};
pub use volume::*;
pub use warp::*;
