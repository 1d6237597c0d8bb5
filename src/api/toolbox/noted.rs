//! Says where a default stands in for the start time, a speed or the frequency that IQ was mixed down with. A file that
//! has unused variables may hold the true value under any name, so they are all named.

use super::job::{Job, Recording};
use crate::api::setting::{Part, Setting, Setting::*};
use crate::error::{G, Warning, shortened};
use crate::model::{Members, Value};

pub fn note_defaults<'a>(recording: &mut Recording<'a>, job: &Job<'a>) -> Option<Warning> {
    let inputs = job.for_recording(recording).layered(&[&recording.inputs]);
    let has_bone =
        inputs.has_part(Part::Bone) && (!inputs.has(NumberOfSurfaces) || inputs.number(NumberOfSurfaces) == Some(2.0));
    // A file whose only speeds of soft tissue are the default agrees with it.
    let mut speeds_m_s = Vec::new();
    let shown = listed(&recording.unused, 0, &mut speeds_m_s);
    speeds_m_s.retain(|&number| number > 1300.0 && number < 1700.0);
    let other_m_s = speeds_m_s.iter().find(|&&speed_m_s| speed_m_s != 1540.0);
    let mut standing = vec![
        (StartTime, "0", true),
        (WaterSoundSpeed, "1540 m/s", speeds_m_s.is_empty() || other_m_s.is_some()),
        (BrainSoundSpeed, "the scalp's", has_bone),
        (DemodulationFrequency, "the centre frequency", recording.is_iq()),
    ];
    let is_assumed = |own: Setting| recording.assumed.contains(&own) && (recording.inputs.has(own) || !inputs.has(own));
    standing.retain(|&(own, _, matters)| matters && (is_assumed(own) || !inputs.has(own)) && !job.decides(own));
    let named = |standing: &[(Setting, &str, bool)]| {
        Vec::from_iter(standing.iter().map(|(own, default, _)| format!("`.{}` ({default})", own.name()))).join(", ")
    };
    if !standing.is_empty() && recording.unused.iter().any(|own| could_differ(&own.1)) {
        let speed = other_m_s.filter(|_| standing.iter().any(|own| own.0 == WaterSoundSpeed));
        let example =
            speed.map(|&speed_m_s| format!(", such as `+water_sound_speed {}`", G(speed_m_s))).unwrap_or_default();
        recording.notes.push(format!(
            "A default stands in for {}, and these variables of the file were not used: {shown}. Give the true value as \
             a pair{example}, or `none` to keep the default.",
            named(&standing)
        ));
        return None;
    }
    standing.retain(|own| is_assumed(own.0) && recording.is_whole);
    let message = format!(
        "A default stands in for {}, which the file lacks. Give the true value as a pair, or `none` to keep the default.",
        named(&standing)
    );
    (!standing.is_empty()).then(|| Warning::new("TUI:assumed", message))
}

/// A remark is no setting, and a number that is a default changes nothing.
fn could_differ(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.contains(|letter: char| letter.is_ascii_digit()),
        _ => !value.is_empty() && value.scalar().is_none_or(|number| number != 0.0 && number != 1540.0),
    }
}

/// The names, with the values of single numbers, and what structs hold in brackets.
fn listed(variables: &Members, depth: usize, numbers: &mut Vec<f64>) -> String {
    let (most, mut names) = (40 >> depth, Vec::new());
    for (name, value) in variables.iter().take(most) {
        let name = shortened(name);
        names.push(match (value.numeric().and(value.scalar()), value.members()) {
            (Some(number), _) => {
                numbers.push(number);
                format!("{name} = {}", G(number))
            }
            (_, Some(members)) if depth < 2 => format!("{name} ({})", listed(members, depth + 1, numbers)),
            _ => name,
        });
    }
    names.extend((variables.len() > most).then(|| "and more".into()));
    names.join(", ")
}
