//! The nouns that every other module shares. Lengths are metres and times seconds.

mod bone;
mod ensemble;
mod frames;
mod medium;
mod numbers;
mod probe;
mod product;
mod resident;
mod sampling;
mod scan;
mod sequence;
mod skull;
mod upload;
mod weights;

pub use bone::{Bone, BoneOptions, SurfaceModel};
pub use ensemble::{Blocks, Ensemble, Filter};
pub use frames::{Frames, Layout};
pub use medium::{GivenTimes, Lens, Medium, Paths, SpeedMap};
pub use numbers::Numbers;
pub use probe::{Probe, ROUNDING_PERIODS, Transmits};
pub use product::{Beamformer, EnvelopeClass, Keep, Product};
pub use resident::{Class, DeviceArray};
pub use sampling::{Sampling, Signal};
pub use scan::{Grid, Scan};
pub use sequence::{Sequence, Wiring};
pub use skull::{Doubt, FOUND, Skull, Surfaces, Wedge};
pub use upload::{Placement, Plan, Processor};
pub use weights::{Weights, Window};
