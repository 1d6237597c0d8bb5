//! The place and width of points in an image, and the contrast of a region.

mod contrast;
mod points;
mod scattered;
mod spot;
mod width;

pub use contrast::contrast;
pub use points::spots;
