//! What the sums become: the caller's image, and the check that any of it was recorded.

pub mod output;
pub mod silence;
