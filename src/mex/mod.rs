//! The front end for MATLAB and Octave: the ten inputs of `TUI_Main`, and the names that it spells.
//!
//! Only `host`, which the cargo feature `mex` adds, touches a host's arrays. The rest works on plain values, so a Rust
//! program can make the same call through [`Gateway`].

pub mod call;
mod gateway;
#[cfg(feature = "mex")]
mod host;
mod message;
mod setup;
mod toolbox;

pub use gateway::Gateway;
