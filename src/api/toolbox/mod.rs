//! The commands behind the functions that every front end offers. Each checks its inputs, and calls the core.

pub mod activation;
pub mod bubbles;
pub mod ct;
mod described;
pub mod export;
mod faces;
mod given;
mod job;
mod loose;
pub mod measure;
mod noted;
mod plain;
pub mod probes;
pub mod results;
pub mod sample;
pub mod scanner;
pub mod settings;
pub mod show;
pub mod simulate;
mod skull;
pub mod spectrum;
pub mod study;
mod trial;
mod vessels;
pub mod write;
