//! Every reason to doubt a frame's surfaces, with its threshold and its wording.

pub mod clipping;
pub mod verdict;
