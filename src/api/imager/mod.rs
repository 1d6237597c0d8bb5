//! An imager: settings with defaults, and a session that uploads only when it must.
//!
//! A front end keeps the settings, and which of them have changed since the upload. It calls `reconstruct` with those,
//! and `upload` with them all if that gives no image.

mod bone;
mod defaults;

pub use bone::{bone_speed, calibrate, check};

use super::arguments::Arguments;
use super::output::{Output, Reply, Shape};
use super::read;
use super::rows::Form;
use super::sessions::{ImageCall, Job, Sessions, Transfer, session_id};
use super::setting::{Part, Setting};
use super::settings::Settings;
use crate::beamform::output::{OwnedImage, Target};
use crate::error::{Kind, Result, Warning, fail};
use crate::memory;
use crate::model::Value;
use crate::model::{Data, Numbers};
pub use defaults::{complete, defaults_for};

/// The settings that an imager adds to those that it was given.
pub fn defaults(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let members =
        defaults_for(&arguments.settings).map(|(setting, value)| (setting.name(), Output::of_setting(setting, *value)));
    Ok(Output::record(members).into())
}

/// The settings of a call, with their defaults.
fn settings_of<'a>(arguments: &Arguments<'a>) -> Result<Settings<'a>> {
    let mut settings = complete(arguments.settings.clone());
    let kind = settings.if_number(Setting::ProcessingType);
    let has_no_lens = kind == Some(1.0) || kind == Some(3.0) && settings.has(Setting::TravelTimes);
    // Nobody chose the lens that a probe brings, so it is no cause for a warning where the type has no use for one.
    if arguments.get("lens_is_probes").flag()? && has_no_lens {
        settings.remove_if(|setting| setting.part() == Part::Lens);
    }
    Ok(settings)
}

pub fn upload(arguments: Arguments) -> Result<ImageCall> {
    let (session, settings) = (session_id(&arguments.get("id"))?, settings_of(&arguments)?);
    Ok(ImageCall { session, transfer: Transfer::Upload, settings, rf: arguments.value("rf"), resident: None })
}

pub fn reconstruct(arguments: Arguments) -> Result<ImageCall> {
    let (session, rf) = (session_id(&arguments.get("id"))?, arguments.value("rf"));
    Ok(ImageCall { session, transfer: Transfer::ReuseUnlessDue, settings: arguments.settings, rf, resident: None })
}

/// Checks any call for an image. It gives `None` for an imager's, if an upload is due: at first, after its session was
/// freed, after a change that the session cannot take, and for traces of another length.
pub fn prepare(sessions: &Sessions, call: &ImageCall) -> Result<Option<Job>> {
    if call.transfer != Transfer::ReuseUnlessDue {
        return sessions.prepare(call).map(Some);
    }
    let Some(plan) = sessions.plan_of(call.session) else { return Ok(None) };
    // Only an upload warns of a misspelt name.
    if !call.settings.near_misses.is_empty() || call.settings.mentioned().any(|setting| !setting.changes_freely(plan)) {
        return Ok(None);
    }
    match sessions.prepare(call) {
        // An upload takes traces of another length, and refuses any other wrong size again.
        Err(error) if error.kind == Kind::Size => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The one-way times and the weights from the elements to some points, as `[points, elements]`.
pub fn times(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let mut settings = settings_of(&arguments)?;
    let has_depths = |surfaces: &Vec<_>| !Value::among(surfaces, "z").is_empty();
    // With no bone, what an image's report has for its surfaces has no depths.
    if let Some(input) = arguments.get("surfaces").given()
        && (input.value.elements().is_empty() || input.value.elements().iter().any(has_depths))
    {
        settings.insert(Setting::Surfaces, arguments.value("surfaces"));
    }
    let has_y = settings.has(Setting::MediumY) || read::is_matrix(&settings);
    let form = match has_y {
        // One row of a matrix probe images its own plane, and has times outside that too.
        false if settings.has(Setting::ElementY) => Form::EITHER,
        _ => Form::place(has_y),
    };
    let rows = arguments.get("points").rows(form)?;
    let points = Value::array(&[rows.count, rows.columns], rows.values);
    let (times_s, weights, warnings) = times_at(sessions, settings, points)?;
    // The host takes a copy of each, and may make another.
    memory::expect_room("the times", 10 * size_of_val(&times_s[..])).map_err(memory::with_mend)?;
    let matrix = |values: Vec<f32>| {
        let shape = Shape::Plain(vec![rows.count, values.len() / rows.count]);
        Output::Array(shape, Data::Double(values.into_iter().map(f64::from).collect()))
    };
    Ok(Reply { outputs: vec![matrix(times_s), matrix(weights)], warnings })
}

/// The same for complete settings. They need no data. They are found on the CPU, whose rays are those of a GPU, in
/// sessions that the user's do not see.
pub fn times_at(sessions: &Sessions, settings: Settings, points: Value) -> Result<(Vec<f32>, Vec<f32>, Vec<Warning>)> {
    let (rate_hz, first, silence);
    let mut settings = settings;
    if settings.has(Setting::TravelTimes) && settings.if_number(Setting::ProcessingType) == Some(3.0) {
        fail!(
            Value,
            "This imager has `.travel_times`, which are known at its pixels alone; expected a medium to find times in. \
             Interpolate your own times."
        );
    }
    // One element fires, and every one records two samples of silence.
    rate_hz = [4.0 * settings.if_number(Setting::CenterFrequency).unwrap_or(1.0)];
    first = [settings.first_index as f64];
    let elements = settings.input(Setting::ElementX).real("a vector")?.real.count();
    silence = memory::filled("`element_x`", 2 * elements, 0)?;
    settings.remove_if(|setting| {
        matches!(setting.part(), Part::Recording | Part::Product | Part::Filter | Part::Placement)
    });
    settings.insert(Setting::SamplingFrequency, Value::row(&rate_hz));
    settings.insert(Setting::TransmitElement, Value::row(&first));
    settings.insert(Setting::OutputType, Value::Text("times".into()));
    settings.insert(Setting::Backend, Value::Text("cpu".into()));
    settings.insert(Setting::TimesAt, points);
    let rf = Value::array(&[2, elements], Numbers::Int16(&silence));
    let call = ImageCall { session: 0, transfer: Transfer::Upload, settings, rf, resident: None };
    let mut own = sessions.aside();
    let job = own.prepare(&call)?;
    let mut image = OwnedImage::zeros(&job.shape).map_err(|error| own.explain(error, &job))?;
    let info = own.run(&call, job, Target::Host(image.memory()), true)?.info;
    let (OwnedImage::Single(seconds), Some(weights)) = (image, info.weights) else {
        unreachable!("times have weights")
    };
    Ok((seconds, weights, info.warnings))
}
