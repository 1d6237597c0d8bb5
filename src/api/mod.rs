//! What every front end calls: one table of commands and one of settings, with named arrays in and out.
//!
//! It checks the classes and shapes of what it is given, and hands typed values to the core, which checks their meaning.

mod arguments;
mod commands;
mod fingerprint;
mod first_frame;
pub mod imager;
mod info;
mod input;
mod layer;
pub mod mat_names;
mod output;
mod read;
mod rows;
mod sessions;
mod setting;
mod settings;
mod snapshot;
pub mod spelling;
mod task;
mod toolbox;
mod unused;

pub use arguments::Arguments;
pub use commands::{Action, COMMANDS, Command};
pub use fingerprint::Fingerprint;
pub use input::Input;
#[cfg(any(feature = "mex", feature = "python"))]
pub use output::{Name, Shape};
pub use output::{Output, Reply};
#[cfg(feature = "mex")]
pub use read::MEMBERS;
pub use sessions::{ImageCall, Job, Sessions, Status, Transfer, session_id};
pub use setting::Setting;
pub use settings::Settings;

pub use crate::model::{Array, Value};
