//! The echoes of point scatterers and vessels, under a lens and a skull.
//!
//! It is a ray model with single scattering. The rays are the imager's own, which the caller lends.

mod clock;
mod comb;
mod echoes;
mod mirror;
mod moments;
mod motion;
mod phantom;
mod recorder;
mod scene;
mod streamlines;
mod tube;
mod vessel;

pub use clock::Clock;
pub use moments::Moments;
pub use phantom::{Phantom, Scatterer};
pub use scene::{Scene, record};
pub use vessel::Vessel;
