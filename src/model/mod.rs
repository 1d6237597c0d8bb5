//! The nouns that every other module shares. Lengths are metres and times seconds.

mod band;
pub(crate) mod banded;
mod curve;
mod error;
mod frames;
pub mod limits;
mod medium;
pub(crate) mod memory;
mod numbers;
mod plan;
mod probe;

pub use band::{Band, Sampling, Signal};
pub use curve::{Curve, Polyline};
pub use error::{Error, Kind, Result, Warning};
pub(crate) use error::{G, fail};
pub use frames::{Frames, Layout};
pub use medium::{Bone, Lens, Medium, SurfaceModel, Surfaces};
pub use numbers::Numbers;
pub use plan::{Clutter, Doppler, Grid, Output, Placement, Plan, Processor, Weights, Window};
pub use probe::{Probe, Transmits};

/// The least and the greatest of some values.
pub(crate) fn span(values: &[f64]) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], &value: &f64| [low.min(value), high.max(value)];
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
}

/// The value that a `share` of the values lie below; 0 if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
