//! The pixels of an image that has been made: which are neighbours, and scan conversion onto an even grid.
//!
//! An image has z fastest, then x, and then y.

mod grid;
mod mesh;
mod places;
mod scan;
mod space;
mod triangles;

pub use grid::{Ticks, subscripts};
pub use mesh::Mesh;
pub use places::Places;
pub use scan::{Scan, View};
pub use space::{Arrangement, Space};
pub use triangles::Triangles;
