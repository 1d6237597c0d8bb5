//! The table of commands. A front end binds its arguments to these names, and holds no logic of its own.

use super::arguments::Arguments;
use super::output::{Output, Reply};
use super::sessions::{ImageCall, Sessions, session_id};
use super::spelling::{self, Reach};
use super::{bubbles, imager};
#[cfg(feature = "mex")]
use super::{export, file};
use crate::backend::cuda;
use crate::error::Result;

pub struct Command {
    pub name: &'static str,
    /// The names of its inputs, in their order.
    pub inputs: &'static [&'static str],
    /// How many of the last of those may be left out.
    pub optional: usize,
    /// Whether settings follow the inputs.
    pub takes_settings: bool,
    /// The names of what it gives.
    pub outputs: &'static [&'static str],
    pub action: Action,
}

#[derive(Clone, Copy)]
pub enum Action {
    Reply(fn(&mut Sessions, Arguments) -> Result<Reply>),
    /// It makes a call for an image, whose memory the front end then gives.
    Image(fn(Arguments) -> Result<ImageCall>),
}

impl Command {
    pub const fn new(
        name: &'static str,
        inputs: &'static [&'static str],
        outputs: &'static [&'static str],
        reply: fn(&mut Sessions, Arguments) -> Result<Reply>,
    ) -> Self {
        Self { name, inputs, optional: 0, takes_settings: false, outputs, action: Action::Reply(reply) }
    }

    const fn image(
        name: &'static str,
        inputs: &'static [&'static str],
        call: fn(Arguments) -> Result<ImageCall>,
    ) -> Self {
        let outputs = &["image", "processing_time", "info"];
        Self { name, inputs, optional: 0, takes_settings: true, outputs, action: Action::Image(call) }
    }

    const fn with_optional(self, optional: usize) -> Self {
        Self { optional, ..self }
    }

    const fn with_settings(self) -> Self {
        Self { takes_settings: true, ..self }
    }
}

pub const COMMANDS: &[Command] = &[
    Command::new("status", &[], &["status"], |sessions, _| Ok(Output::from(sessions.status()).into())),
    Command::new("devices", &[], &["devices"], |_, _| Ok(Output::from(cuda::devices()?).into())),
    Command::new("release", &["id"], &[], release).with_optional(1),
    Command::new("nearest", &["typed", "names"], &["name"], nearest),
    Command::new("defaults", &[], &["defaults"], imager::defaults).with_settings(),
    Command::image("upload", &["id", "rf", "lens_is_probes"], imager::upload),
    Command::image("reconstruct", &["id", "rf"], imager::reconstruct),
    Command::new("times", &["points", "surfaces", "lens_is_probes"], &["times", "weights"], imager::times)
        .with_settings(),
    Command::new("calibrate", &["rf", "anisotropy"], &["report", "changes"], imager::calibrate).with_settings(),
    Command::new("check", &["rf"], &["report"], imager::check).with_settings(),
    Command::new("bone_speed", &["rf"], &["speed", "quality"], imager::bone_speed).with_settings(),
    Command::new("localize", &["frames", "threshold", "before", "axes"], &["bubbles"], bubbles::localize)
        .with_optional(1),
    Command::new("track", &["bubbles", "step", "max_gap", "min_length", "width", "tries"], &["firsts"], bubbles::track)
        .with_optional(3),
    #[cfg(feature = "mex")]
    Command::new("hdf5", &["file", "path", "firsts", "counts"], &["content"], file::hdf5).with_optional(2),
    #[cfg(feature = "mex")]
    Command::new("room", &["bytes"], &[], export::room),
    #[cfg(feature = "mex")]
    Command::new("gif", &["file", "pixels", "palette", "rate", "before", "frames"], &[], export::gif),
    #[cfg(feature = "mex")]
    Command::new(
        "nifti",
        &["file", "real", "imaginary", "before", "shape", "steps", "origin", "rate"],
        &[],
        export::nifti,
    ),
    #[cfg(feature = "mex")]
    Command::new("gzip", &["plain", "packed"], &[], export::gzip),
];

/// Frees one session, or all of them.
fn release(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    sessions.release(arguments.passed("id").as_ref().map(session_id).transpose()?);
    Ok(Reply::default())
}

/// Of some names with spaces between them, the one that was probably meant, or empty text.
fn nearest(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let text = |name| arguments.get(name).given().map_or(Ok(""), |input| input.text(|| "Give a name.".into()));
    let names = text("names")?.split(' ').map(|name| (name, name));
    Ok(Output::text(spelling::nearest(text("typed")?, names, Reach::Likeness).unwrap_or_default()).into())
}
