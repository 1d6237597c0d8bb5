//! Where the blood's signal follows a stimulus: a linear model of each pixel's course, with correlated noise.

mod design;
mod noise;
mod score;

pub use design::{Design, Experiment};
pub use score::{Score, scores};
