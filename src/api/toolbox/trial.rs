//! Settles a file's guesses.

use super::job::{Job, Recording};
use crate::api::imager::complete;
use crate::api::sessions::{ImageCall, Sessions, Transfer};
use crate::api::setting::{Part, Setting, Setting::*};
use crate::error::{Error, Kind, Result};

const MEDIUM: [Part; 3] = [Part::Lens, Part::Bone, Part::Times];

/// A stray variable may describe half a medium, and with no pixels there is no call to try it in.
pub fn drop_loose_medium(recording: &mut Recording) {
    let guesses = recording.guesses.iter().map(|own| own.0);
    let loose = Vec::from_iter(guesses.filter(|&own| own == ProcessingType || MEDIUM.contains(&own.part())));
    if !(loose.is_empty() || loose == [ProcessingType] && recording.inputs.number(ProcessingType) == Some(1.0)) {
        let variables = recording.drop_guesses(&loose);
        recording.notes.push(format!(
            "The file's {variables} was not used, because a medium comes from a struct Setup alone. Give it as a pair."
        ));
    }
}

/// Drops those that an upload refuses.
pub fn drop_refused<'a>(recording: &mut Recording<'a>, job: &Job<'a>, sessions: &Sessions) -> Result<()> {
    let mut dropped = Vec::<(String, String)>::new();
    // A refusal that is still there at the last try was no fault of the guesses.
    let sentences =
        |dropped: Vec<(String, String)>, last: &str| {
            let helped = dropped.into_iter().filter(|(_, reason)| reason != last);
            Vec::from_iter(helped.map(|(names, reason)| {
                format!("The file's {names} was not used, because `main()` refused it: {reason}")
            }))
        };
    while !(recording.guesses.is_empty() && dropped.is_empty()) {
        let inputs = job.layered(&[&recording.defaults, &recording.inputs]);
        let mut settings = complete(inputs.settings(job.first_index));
        settings.remove_if(|setting| setting == OutputDevice);
        let call = ImageCall { session: 0, transfer: Transfer::Upload, settings, rf: recording.rf(), resident: None };
        let Err(error) = sessions.prepare(&call) else { break };
        if recording.guesses.is_empty()
            || !matches!(error.kind, Kind::Class | Kind::Size | Kind::Value | Kind::MissingField)
        {
            let notes = sentences(dropped, &error.message);
            return Err(Error::new(error.kind, [vec![error.message], notes].concat().join(" ")));
        }
        let names = blamed(&Vec::from_iter(recording.guesses.iter().map(|own| own.0)), &error);
        dropped.push((recording.drop_guesses(&names), error.message));
    }
    recording.notes.extend(sentences(dropped, ""));
    Ok(())
}

/// The first guess that a refusal names. Else those of the layer that it names, such as a thickness with no speed; else
/// those that call for other settings; else all.
fn blamed(guesses: &[Setting], error: &Error) -> Vec<Setting> {
    let named = Vec::from_iter(error.names().filter_map(Setting::named));
    let those =
        |is_meant: &dyn Fn(Setting) -> bool| Vec::from_iter(guesses.iter().copied().filter(|&own| is_meant(own)));
    let first = Vec::from_iter(named.iter().copied().find(|own| guesses.contains(own)));
    let of_parts =
        MEDIUM.map(|part| those(&|own| own.part() == part && named.iter().any(|other| other.part() == part)));
    let choices = [first].into_iter().chain(of_parts).chain([those(&|own| matches!(own, ProcessingType | OutputType))]);
    choices.into_iter().find(|own| !own.is_empty()).unwrap_or(guesses.into())
}
