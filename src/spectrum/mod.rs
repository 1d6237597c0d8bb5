//! The blood's velocities over time in a gate, as in a transcranial Doppler exam.
//!
//! Frequencies here are in turns from frame to frame, and positive away from the probe.

mod beats;
mod blood;
mod doubt;
mod exam;
mod fastest;
mod follow;
mod gaps;
mod likeliest;
mod lone_period;
mod models;
mod signal;
mod speckle;
mod upstrokes;

pub use exam::{Exam, examine};
pub use signal::Gate;
