//! The stages on channel data, which come before any sum: checks of the recorded frames.

pub mod dropped;
pub mod recorded;
pub mod spectrum;
