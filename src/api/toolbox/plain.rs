//! A recording from the variables of a plain MAT file, or from what a user's loader gives.

use super::described::{retime, set_element_y};
use super::job::{Job, Recording};
use super::loose::{Variables, bare, settings_among, setup_in, take_data};
use crate::api::layer::{Held, Layer};
use crate::api::mat_names;
use crate::api::output::Name;
use crate::api::setting::{Setting, Setting::*};
use crate::error::{Result, Warning, fail, shortened};
use crate::model::shape::size_along;
use crate::model::{Unit, Value};
use crate::numerics::greatest;
use crate::recording::wanted_frames;

/// A loader returns settings on purpose, so nothing is a guess.
pub fn of_loader<'a>(
    mut given: Variables<'a>,
    job: &Job<'a>,
    named: fn(&str) -> Option<Setting>,
) -> Result<Recording<'a>> {
    let (rf, setup) = (take_data(&mut given)?.swap_remove(0).1, Layer::of_struct(setup_in(&given), named)?);
    given.retain(|(name, _)| !["setup", "framesinfile"].contains(&bare(name).as_str()));
    let rest = Layer::of_struct(given, named)?;
    let mut recording = Recording { rf: Some(rf), inputs: rest.clone().under(&setup), ..Recording::default() };
    // A recording that was read has its y twice. As in a probe, the one beside the x counts.
    rest.held(ElementY).into_iter().for_each(|y| recording.inputs.insert(Name::Setting(ElementY), y.clone()));
    Ok(with_mixer(recording, job))
}

pub fn of_file<'a>(mut variables: Variables<'a>, job: &Job<'a>) -> Result<Recording<'a>> {
    let holders = take_data(&mut variables)?;
    if !holders.iter().skip(1).all(|own| own.1.value().equals(&holders[0].1.value())) {
        let names = Vec::from_iter(holders.iter().map(|own| shortened(&own.0))).join(" and ");
        fail!(Value, "{names} give the data, and they differ. Pick one in a '`loader`'.");
    }
    let mut recording = Recording { rf: Some(holders[0].1.clone()), ..settings_among(&variables, job, false)? };
    recording.take_surer(&Layer::of_struct(setup_in(&variables), mat_names::named)?, "its Setup");
    recording.inputs.recount(1, job.first_index);
    // Fields of the user's own go on to a call, which ignores them.
    let own = Vec::from_iter(recording.inputs.0.iter().filter_map(|member| match member {
        (Name::Own(name), Held::Given(value, _)) => Some((name.clone(), value.clone())),
        _ => None,
    }));
    recording.unused.extend((!own.is_empty()).then(|| ("Setup".into(), Value::Structs(vec![own]))));
    // Beside the elements that fire alone, delays of zero say nothing.
    let delays = recording.inputs.get(TransmitDelays);
    if recording.inputs.has(TransmitElement)
        && delays.numeric().is_some_and(|own| own.real.iter().all(|delay| delay == 0.0))
    {
        recording.inputs.remove(&[TransmitDelays]);
    }
    with_own_y(&mut recording, job);
    let notes = [Vec::from_iter(other_rows(&variables, &recording.inputs, job)), unused_weights(&recording, job)];
    recording.notes.extend(notes.concat());
    Ok(with_mixer(recording, job))
}

/// One y may stand for those of a whole row. And a setup holds the pixels' y, which is no more the file's than their x.
fn with_own_y<'a>(recording: &mut Recording<'a>, job: &Job<'a>) {
    let y = recording.inputs.get(ElementY);
    if let Some(y_m) =
        y.numeric().filter(|own| own.is_float() && own.imaginary.is_none()).map(|own| Vec::from_iter(own.real.iter()))
    {
        let elements = Some(job.layered(&[&recording.inputs]).get(ElementX).count()).filter(|&count| count > 0);
        set_element_y(&mut recording.inputs, y_m.clone(), elements.unwrap_or(y_m.len()));
    }
    if recording.inputs.has(MediumY) && !job.decides(MediumY) {
        let note = "The file's Setup.MediumY was not used, because the pixels are yours. Give '`.medium_y`' as a pair, or `none` for it.";
        recording.notes.push(note.into());
    }
    recording.inputs.remove(&[MediumY]);
}

/// Some fields count the rows of the image that the recording was saved with.
fn other_rows(variables: &Variables, own: &Layer, job: &Job) -> Option<String> {
    let theirs = variables.iter().find(|own| own.0.eq_ignore_ascii_case(mat_names::name_of(MediumZ)))?.1.value();
    let [theirs, ours] =
        [theirs, job.inputs.get(MediumZ)].map(|z| Vec::from_iter(z.numbers().iter().map(|z_m| z_m as f32)));
    let counting =
        [LensThicknessIndex, OuterEndRow, InnerEndRow].into_iter().filter(|&it| own.has(it) && !job.decides(it));
    let names = Vec::from_iter(counting.map(mat_names::name_of)).join(", ");
    (!names.is_empty() && !theirs.is_empty() && !ours.is_empty() && theirs != ours).then(|| {
        format!(
            "The file's {names} counted rows of your z, though its own MediumZ differs. Give `none` for each, and the \
             depths in metres."
        )
    })
}

/// Numbers from -1 to 1, one for each delay, are likely to be an apodization. It matters where it is not positive.
fn unused_weights<'a>(recording: &Recording<'a>, job: &Job<'a>) -> Vec<String> {
    let inputs = job.layered(&[&recording.inputs]);
    let delays = inputs.get(TransmitDelays).numbers();
    let silent = delays.iter().filter(|delay| delay.is_nan()).count();
    let could_be = |value: &Value| {
        let weights = || value.numbers().iter();
        value.count() == delays.count()
            && (greatest(weights().map(f64::abs)) - 1.0).abs() < 0.05
            && weights().filter(|&weight| weight <= 0.0).count() > silent
    };
    let note = |(name, _): &(String, Value)| {
        format!(
            "The file's {} was not used. If it is the transmits' apodization, set `.transmit_delays` to NaN where an \
             element is off, and `.transmit_gain` to -1 for an inverted transmit.",
            shortened(name)
        )
    };
    recording.unused.iter().filter(|own| could_be(&own.1)).map(note).collect()
}

/// IQ was mixed down with the file's own centre frequency, whatever the user images it at.
fn with_mixer<'a>(mut recording: Recording<'a>, job: &Job<'a>) -> Recording<'a> {
    let own = recording.inputs.held(CenterFrequency).or(recording.overruled.held(CenterFrequency)).cloned();
    if let Some(own) = own.filter(|own| own.value().scalar().is_some_and(|own_hz| own_hz >= Unit::FREQUENCY.least))
        && recording.is_iq()
        && !job.layered(&[&recording.inputs]).has(DemodulationFrequency)
    {
        recording.inputs.insert(Name::Setting(DemodulationFrequency), own);
        recording.assumed.push(DemodulationFrequency);
    }
    recording
}

/// Counts the frames of a plain file's recording, and picks those that are `wanted`.
pub fn pick_frames(recording: &mut Recording, wanted: Option<&[usize]>) -> Result<Option<Warning>> {
    let dims = if let Value::Array(array) = recording.rf() { array.dims } else { Vec::new() };
    let starts = recording.inputs.get(AcquisitionStart).count();
    let axis = 3 - usize::from(starts > 0 && size_along(&dims, 3) == 1);
    recording.count = size_along(&dims, axis);
    let Some(frames) = wanted.map(|_| wanted_frames(wanted, recording.count)).transpose()? else { return Ok(None) };
    let warning = retime(&mut recording.inputs, &frames, if starts > 0 { starts } else { size_along(&dims, 2) });
    recording.picked = Some((axis, frames));
    Ok(warning)
}
