//! The stages between the sum and a product of flow, which work on a block of summed frames.

pub mod channels;
pub mod clutter;
pub mod velocity;
