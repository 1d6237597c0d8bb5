//! Numerical methods that know nothing of ultrasound.

mod banded;
mod curve;
mod eigen;
mod eikonal;
mod profile;
mod statistics;
mod tridiagonal;

pub use banded::Banded;
pub use curve::{Curve, Polyline};
pub use eigen::largest_eigenpairs;
pub use eikonal::{Arrivals, Cell, Mesh};
pub use profile::smooth_profile;
pub use statistics::{quantile, span};
