//! The probes that TUI knows, and the delays of the waves that an array fires.

mod catalogue;
pub mod waves;

pub use catalogue::{CATALOGUE, Model, named};
