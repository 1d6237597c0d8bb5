//! Times in a volume: rays from the anchors, the elements' times between those, and the edges of a wave.

mod face;
mod fermat;
mod front;
mod rays;

pub use fermat::Faces;
pub use front::front;
pub use rays::Rays;
