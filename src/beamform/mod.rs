//! Delay-and-sum as the host sees it: what is summed, how many frames at a time, and how the sums reach the caller.

pub mod batch;
pub mod output;
pub mod silence;
pub mod views;
