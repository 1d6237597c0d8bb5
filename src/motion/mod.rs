//! Measures how the head has moved since a reference frame, and undoes that.
//!
//! A few patches of the brain and of the skull's outer face are imaged in every frame, wherever the user's pixels are. The
//! patches follow the head, so what is measured is always a small shift against the same speckle.

mod carriers;
mod fit;
mod jitter;
mod layout;
mod lighting;
mod patch;
mod reading;
mod tracker;
mod verdict;
mod warp;

pub use carriers::carriers;
pub use jitter::steadied;
pub use lighting::Lighting;
pub use tracker::{Bench, Sighting, Tracker};
pub use verdict::{has_moved, warning};
pub use warp::{Residual, courses, distance_m, fastest_turn_rad};
