//! The nouns that every other module shares. Lengths are metres and times seconds.

mod bone;
mod ensemble;
mod frames;
mod medium;
mod numbers;
mod plan;
mod probe;
mod product;
mod resident;
mod sampling;
mod scan;
mod sequence;
mod skull;
mod weights;

pub use crate::error::{Error, Kind, Result, Warning};
pub use bone::SurfaceModel;
pub use ensemble::Filter;
pub use numbers::Numbers;
pub use plan::{Placement, Processor};
pub use probe::{Probe, Transmits};
pub use product::{Beamformer, Keep, Product};
pub use resident::{Class, DeviceArray};
pub use sampling::Sampling;
pub use scan::{Grid, Scan};
pub use skull::Skull;
pub use weights::Window;

pub(crate) use bone::Bone;
pub(crate) use ensemble::{Blocks, Ensemble};
pub(crate) use frames::{Frames, Layout};
pub(crate) use medium::{GivenTimes, Lens, Medium, Paths, SpeedMap};
pub(crate) use plan::Plan;
pub(crate) use probe::ROUNDING_PERIODS;
pub(crate) use product::EnvelopeClass;
pub(crate) use sampling::Signal;
pub(crate) use sequence::{Sequence, Wiring};
pub(crate) use skull::{Doubt, FOUND, Wedge};
pub(crate) use weights::Weights;
