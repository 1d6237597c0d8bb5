//! Recordings in other programs' formats. A reader lists a file's shots, and the rest makes one acquisition and its frames of
//! any such list.

mod acquisition;
mod exchanged;
mod modes;
mod picmus;
mod pulses;
mod shots;
mod timing;
mod uff;
pub mod verasonics;
mod waves;
pub mod zea;

pub use acquisition::{Acquisition, is_level};
pub use exchanged::{has_recordings, read};
pub use shots::{Asked, Lack, wanted_frames};
pub use timing::{Rate, Timing};
