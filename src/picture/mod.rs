//! What is drawn of an image: its gain, its planes, their shades and the lines of the surfaces. A front end only puts
//! these on a screen.

mod animation;
mod arrows;
mod faces;
mod frame;
mod gain;
mod overlay;
mod planes;
mod shades;
mod still;

pub use animation::{Painter, Quantity, played};
pub use faces::Faces;
pub use frame::Frame;
pub use gain::Gain;
pub use planes::{Through, usual_planes};
pub use shades::{Colour, Ranges, Scale};
pub use still::{Options, draw};
