//! The stages between the sum and a product of flow, which work on a block of summed frames.

pub mod aliasing;
pub mod channels;
pub mod clutter;
pub mod courses;
pub mod order;
pub mod pool;
pub mod power;
pub mod vector;
pub mod velocity;
