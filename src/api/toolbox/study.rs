//! The command that reads a recording, whatever holds it.

use std::path::Path;

use super::described::{check_layout, described};
use super::job::{Job, Recording, asked};
use super::loose::is_data;
use super::{noted, plain, scanner, trial};
use crate::api::arguments::Arguments;
use crate::api::layer::{Held, members_of};
use crate::api::output::{Origin, Output, Reply, Shape};
use crate::api::sessions::Sessions;
use crate::api::setting::Setting;
use crate::error::{Result, Warning, fail, named};
use crate::io::hdf5::is_hdf5;
use crate::model::Value;
use crate::model::shape::Axes;
use crate::recording::{self, Asked, Lack, is_level};

fn expect_none(arguments: &Arguments, names: &[&'static str], file: &Path) -> Result<()> {
    match names.iter().find(|name| arguments.has(name)) {
        Some(name) => {
            fail!(Value, "{} is no Verasonics workspace, and has no use for '`{name}`'. Remove it.", named(file))
        }
        None => Ok(()),
    }
}

/// Whether it is for the core to read. Octave can save a MAT file as plain HDF5.
fn is_exchanged(file: &Path) -> Result<bool> {
    if !file.is_file() {
        fail!(File, "There is no file {}. Check its path, and where it leads if it is a link.", named(file));
    }
    let is_mat = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("mat"));
    Ok(is_hdf5(file) && (!is_mat || recording::has_recordings(file)?))
}

fn exchanged(
    file: &Path,
    asked: &Asked,
    first_index: usize,
    warnings: &mut Vec<Warning>,
) -> Result<Recording<'static>> {
    let (acquisition, data) = recording::read(file, asked, warnings)?;
    let lacked = |lack: &Lack| match lack {
        Lack::Start => Setting::StartTime,
        Lack::Speed => Setting::WaterSoundSpeed,
        Lack::Mixer => Setting::DemodulationFrequency,
    };
    Ok(Recording {
        rf: Some(Held::Made(Output::Array(Shape::Ordered(Axes::Channels, acquisition.dims()), data))),
        count: acquisition.count,
        is_whole: true,
        inputs: described(&acquisition, first_index),
        assumed: acquisition.lacks.iter().map(lacked).collect(),
        ..Recording::default()
    })
}

/// Reads what a loader has `loaded`, or the `variables` of a MAT file, or else the `file`. It gives nothing for a MAT
/// file whose variables the front end has yet to load.
pub fn read(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (job, file, mut warnings) = (Job::read(&arguments), arguments.get("file").path()?, Vec::new());
    let has_rate = job.inputs.has(Setting::FrameRate) || job.inputs.has(Setting::PulseRepetitionFrequency);
    let asked = Asked { center_hz: job.inputs.number(Setting::CenterFrequency), has_rate, ..asked(&arguments)? };
    let members =
        |input| Some(members_of(arguments.value(input).members()?, &Origin { input, element: 0, path: Vec::new() }));
    let mut recording = if let Some(given) = members("loaded") {
        plain::of_loader(given, &job, arguments.setting_named)?
    } else if let Some(loaded) = arguments.passed("loaded") {
        fail!(
            MissingField,
            "The '`loader`' gave {}; expected one `:struct` with one of `rf_data`, rf and iq.",
            loaded.value.describe()
        );
    } else if let Some(variables) = members("variables") {
        let has = |name: &str| variables.iter().any(|own| own.0 == name);
        // A workspace from before its run has no data at all, which is for the scanner's reader to say.
        if has("Trans") && (has("RcvData") || has("Receive") && !variables.iter().any(|own| is_data(&own.0))) {
            scanner::recording(&arguments, &variables, &job, &asked, &mut warnings)?
        } else {
            expect_none(&arguments, &["mode", "buffer", "receives"], &file)?;
            let mut recording = plain::of_file(variables, &job)?;
            warnings.extend(plain::pick_frames(&mut recording, asked.frames.as_deref())?);
            recording
        }
    } else if is_exchanged(&file)? {
        expect_none(&arguments, &["buffer", "receives"], &file)?;
        exchanged(&file, &asked, job.first_index, &mut warnings)?
    } else {
        return Ok(Output::Empty.into());
    };
    warnings.extend(noted::note_defaults(&mut recording, &job));
    let of_file = |warning: Warning| Warning::new(warning.id, format!("{}: {}", named(&file), warning.message));
    if recording.inputs.has(Setting::ElementY) {
        warnings.extend(check_layout(&job.layered(&[&recording.inputs])).map(of_file));
    }
    let job = job.for_recording(&recording);
    if arguments.has("is_for_image") {
        // A call takes a lone blank frame for a trial of its settings.
        if recording.rf().numeric().is_some_and(|rf| (0..rf.real.count()).all(|k| rf.magnitude(k) == 0.0)) {
            warnings.push(of_file(Warning::new(
                "TUI:droppedFrame",
                "The recording is all zeros. Check that it was written.",
            )));
        }
        trial::drop_refused(&mut recording, &job, sessions)?;
    } else {
        trial::drop_loose_medium(&mut recording);
    }
    recording.inputs = job.layered(&[&recording.defaults, &recording.inputs]);
    Ok(Reply::new(recording.into(), warnings))
}

impl From<Recording<'_>> for Output {
    fn from(recording: Recording) -> Self {
        let has_y = match recording.inputs.get(Setting::ElementY) {
            Value::Array(y) => !is_level(y.real.iter()),
            _ => false,
        };
        let (axis, frames) = recording.picked.unwrap_or_default();
        Self::record([
            ("inputs", recording.inputs.into()),
            ("rf", recording.rf.map_or(Self::Empty, Self::from)),
            // These two count from 0.
            ("axis", Self::whole(axis)),
            ("frames", Self::indices(Shape::Row, frames, 0)),
            ("frames_in_file", Self::whole(recording.count)),
            ("has_y", Self::flag(has_y)),
            ("notes", Self::Message(recording.notes.join(" "))),
        ])
    }
}
