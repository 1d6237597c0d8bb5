//! The nouns: a plan and its parts. Lengths are metres and times seconds.

mod bone;
mod builder;
mod channel_data;
mod check;
mod data;
mod ensemble;
mod focus;
mod frames;
mod lens;
mod medium;
mod numbers;
mod plan;
mod pose;
mod probe;
mod product;
mod resident;
mod sampling;
mod scan;
mod sequence;
pub(crate) mod shape;
mod skull;
mod supplied;
pub(crate) mod unit;
mod value;
mod weights;

pub use crate::error::{Error, Kind, Result, Warning};
pub use bone::{Refine, RefineFrom, SurfaceModel};
pub use ensemble::Filter;
pub use numbers::Numbers;
pub use plan::{Placement, Plan, Processor};
pub use pose::Pose;
pub use probe::{Probe, Transmits};
pub use product::{Beamformer, Keep, Product};
pub use resident::{Class, DeviceArray};
pub use sampling::Sampling;
pub use scan::{Grid, Scan};
pub use skull::{Quality, Skull};
pub use weights::Window;

pub(crate) use bone::{Bone, MOST_ANISOTROPY};
pub(crate) use channel_data::ChannelData;
pub(crate) use check::refuse_in_volume;
pub(crate) use data::Data;
pub(crate) use ensemble::{Blocks, Ensemble};
pub(crate) use frames::{Frames, Layout};
pub(crate) use medium::{GivenTimes, Lens, Medium, Paths, SpeedMap};
pub(crate) use probe::ROUNDING_PERIODS;
pub(crate) use product::EnvelopeClass;
pub(crate) use sampling::Signal;
pub(crate) use sequence::{Sequence, Wiring};
pub(crate) use skull::{Doubt, FOUND, MOST_SCREENS};
pub(crate) use unit::Unit;
pub(crate) use value::Members;
#[doc(hidden)]
pub use value::{Array, Value};
pub(crate) use weights::Weights;
