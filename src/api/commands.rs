//! The table of commands. A front end binds its arguments to these names, and holds no logic of its own.

use super::arguments::Arguments;
use super::output::{Output, Reply};
use super::sessions::{ImageCall, Sessions, session_id};
use super::setting::Setting;
use super::spelling::{self, Reach};
use super::toolbox::{
    activation, bubbles, ct, export, measure, probes, results, sample, scanner, settings, show, simulate, spectrum,
    study, write,
};
use super::{imager, mat_names};
use crate::backend::cuda;
use crate::error::Result;
use crate::memory;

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
    const fn new(
        name: &'static str,
        inputs: &'static [&'static str],
        outputs: &'static [&'static str],
        reply: fn(&mut Sessions, Arguments) -> Result<Reply>,
    ) -> Self {
        Self { name, inputs, optional: 0, takes_settings: false, outputs, action: Action::Reply(reply) }
    }

    /// A function of the toolbox. Any of its inputs may be left out, and it gives one array or struct.
    const fn tool(
        name: &'static str,
        inputs: &'static [&'static str],
        reply: fn(&mut Sessions, Arguments) -> Result<Reply>,
    ) -> Self {
        Self::new(name, inputs, &["result"], reply).with_optional(inputs.len())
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

#[rustfmt::skip]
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
    Command::new("settings", &[], &["settings"], table_of_settings),
    Command::new("room", &["bytes"], &[], room),
    Command::tool("part", &["task", "part"], part),
    // Settings, as an imager and a batch keep them.
    Command::tool("overlay", &["inputs", "changes", "layer"], settings::overlay),
    Command::tool("probe_inputs", &["probe", "setup"], settings::probe_inputs),
    Command::tool("lens_is_probes", &["probe", "inputs"], settings::lens_is_probes),
    // Probes and pixels.
    Command::tool("probe", &[
        "name", "pitch", "count", "center_frequency", "radius", "lens_thickness", "lens_sound_speed",
    ], probes::probe),
    Command::tool("probes", &[], probes::names),
    Command::tool("plane_waves", &["probe", "angles", "speed"], probes::plane_waves),
    Command::tool("diverging_waves", &["probe", "sources", "speed"], probes::diverging_waves),
    Command::tool("focused_waves", &["probe", "foci", "speed", "aperture", "imager", "surfaces"], probes::focused_waves),
    Command::tool("sector", &["radii", "angles", "apex"], probes::sector),
    Command::tool("speed_from_ct", &[
        "hounsfield", "tissue_sound_speed", "bone_sound_speed", "bone_hounsfield", "threshold", "intercept",
    ], ct::speed),
    Command::tool("simulate", &[
        "probe", "inputs", "points", "seeds", "skull_depth", "skull_thickness", "skull_radius", "skull_tilt",
        "skull_echo", "bone_attenuation", "pulse_bandwidth", "noise", "vessels", "number_of_frames", "motion",
        "brain_motion",
    ], simulate::simulate),
    Command::tool("face_depths", &["surfaces", "sites"], simulate::face_depths),
    // Images.
    Command::tool("measure", &[
        "image", "x", "z", "medium_y", "points", "radius", "apex", "inside", "outside",
    ], measure::measure),
    Command::tool("show", &[
        "image", "x", "z", "medium_y", "dynamic_range", "tgc", "apex", "peak", "colormap", "surfaces", "power",
        "power_range", "velocity", "velocity_limit", "view", "through", "map", "map_limit", "threshold", "vector",
        "overlay_x", "overlay_y", "overlay_z", "resolution",
    ], show::show),
    Command::tool("show_spectrum", &["spectrum", "dynamic_range", "peak", "colormap", "resolution"], show::spectrum),
    Command::tool("export", &[
        "image", "x", "z", "medium_y", "file", "frame_rate", "thickness", "quantity", "dynamic_range", "peak",
        "colormap", "view", "through", "along",
    ], export::export),
    // Flow.
    Command::tool("spectrum", &[
        "frames", "x", "z", "medium_y", "gate", "frame_rate", "center_frequency", "sound_speed", "angle",
        "window_length",
    ], spectrum::spectrum),
    Command::tool("activation", &["power", "stimulus", "rate", "motion", "response", "drift_cutoff"], activation::activation),
    Command::tool("localize", &["frames", "x", "z", "medium_y", "threshold"], bubbles::localize),
    Command::tool("track", &["found", "frame_rate", "max_speed", "max_gap", "min_length", "smoothing"], bubbles::track),
    Command::tool("vessel_map", &["tracks", "x", "z", "medium_y"], bubbles::vessel_map),
    // Files.
    Command::tool("read", &[
        "file", "variables", "buffers", "loaded", "probe", "inputs", "removed", "frames", "mode", "buffer", "receives",
        "is_for_image",
    ], study::read),
    Command::tool("from_verasonics", &[
        "variables", "buffers", "lens_thickness", "lens_sound_speed", "buffer", "mode", "receives",
    ], scanner::from_verasonics),
    Command::tool("workspace", &["sample"], sample::workspace),
    Command::tool("write", &["file", "inputs", "rf"], write::write),
    Command::tool("study", &["x", "z", "medium_y", "workers"], results::study),
    Command::tool("result_names", &["file"], results::names),
    Command::tool("result_header", &["probe", "inputs", "removed"], results::header),
    Command::tool("result_setup", &["inputs"], results::setup),
    Command::tool("result_state", &["stored", "wanted", "changed", "written", "now"], results::state),
    Command::tool("result_warnings", &["info"], results::warnings),
];

/// Each setting's names and kind, from which a front end knows what it may be given.
fn table_of_settings(_: &mut Sessions, _: Arguments) -> Result<Reply> {
    let members = |&setting: &Setting| {
        let (all, declaration) = (mat_names::spellings_of(setting), setting.declaration());
        let part = if mat_names::is_field(setting) { format!("{:?}", declaration.part) } else { "Geometry".into() };
        let texts = [&*all[0], &all[all.len() - 1], &part, declaration.name, declaration.alias.unwrap_or_default()];
        let [name, spelling, part, own, alias] = texts.map(Output::text);
        [name, spelling, part, own, alias, Output::flag(declaration.is_index)]
    };
    Ok(Output::records(["name", "spelling", "part", "own", "alias", "is_index"], Setting::ALL.into(), members).into())
}

/// Refuses if the host could not take so many more bytes of memory.
fn room(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let bytes = arguments.get("bytes").whole(0, 1 << 53, "a count of bytes")?;
    memory::expect_room("the work on a frame", bytes).map(|()| Reply::default())
}

/// Gives a task the part of a run that it asked for.
fn part(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (id, shared) = (arguments.get("task").whole(0, 1 << 53, "the task's number")?, sessions.shared().clone());
    sessions.tasks.feed(id, arguments.get("part").value, &shared, arguments.settings.first_index)
}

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
