//! zea's files.

mod clock;
mod read;
mod waveforms;
mod write;

pub(super) use read::source;
pub use write::write;
