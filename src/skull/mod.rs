//! The skull in one frame: the search for its surfaces, the aberration that is left, and how far to trust them.

pub mod aberration;
pub mod brain;
mod clutter;
mod grid;
pub mod quality;
pub mod search;

pub use grid::SearchGrid;
