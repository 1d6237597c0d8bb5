//! The settings among a MAT file's variables. A workspace holds all sorts, so only a variable that describes the
//! acquisition is surely a setting. The others are guesses.

use super::job::{ACQUISITION, Job, Recording};
use crate::api::layer::{Held, Layer, members_of};
use crate::api::mat_names;
use crate::api::output::Name;
use crate::api::setting::{Setting, Setting::*};
use crate::error::{Result, fail, shortened};
use crate::model::Value;

pub type Variables<'a> = Vec<(String, Held<'a>)>;

/// A name with no underscores, in small letters.
pub fn bare(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

pub fn is_data(name: &str) -> bool {
    ["rfdata", "rf", "iq"].contains(&bare(name).as_str())
}

/// Takes out the variables that hold the samples.
pub fn take_data<'a>(variables: &mut Variables<'a>) -> Result<Variables<'a>> {
    let names = Vec::from_iter(variables.iter().take(20).map(|own| shortened(&own.0))).join(", ");
    let holders = Vec::from_iter(variables.extract_if(.., |own| is_data(&own.0)));
    if holders.is_empty() || holders.iter().any(|own| own.0.replace('_', "") != holders[0].0.replace('_', "")) {
        fail!(
            MissingField,
            "The recording has {names}; expected one of `rf_data`, rf and iq. Pick it in a '`loader`'."
        );
    }
    Ok(holders)
}

/// The members of the struct `Setup`, if there is one.
pub fn setup_in<'a>(variables: &Variables<'a>) -> Variables<'a> {
    let of_struct = |(name, held): &(String, Held<'a>)| match held {
        Held::Given(value, origin) if name.eq_ignore_ascii_case("setup") => Some(members_of(value.members()?, origin)),
        _ => None,
    };
    variables.iter().rev().find_map(of_struct).unwrap_or_default()
}

/// A variable's setting, and whether it is spelt as in the manual. Letter case and underscores do not count, tx stands
/// for transmit, and prf for the pulse repetition frequency.
fn meaning(variable: &str) -> Option<(Setting, bool)> {
    let spelling = match bare(variable) {
        spelling if spelling == "prf" => bare(PulseRepetitionFrequency.name()),
        spelling => spelling.strip_prefix("tx").map_or(spelling.clone(), |rest| format!("transmit{rest}")),
    };
    let (_, setting) = mat_names::spellings().find(|(own, _)| bare(own) == spelling)?;
    let name = mat_names::name_of(setting);
    Some((setting, variable == name || variable == name.replace("Lense", "Lens")))
}

/// Scripts use some words for other things, and most of those are of another class. For those, whether a value is of
/// the setting's.
fn fits_everyday_word(setting: Setting, value: &Value) -> Option<bool> {
    Some(match setting {
        Window | Keep | Beamformer => matches!(value, Value::Text(_)),
        Bandwidth => value.numeric().is_some() && value.count() == 1,
        LensCorrection => value.numeric().is_some(),
        Surfaces => matches!(value, Value::Structs(_)),
        Weights => matches!(value, Value::Array(_)),
        _ => return None,
    })
}

/// `of_scanner` says that the acquisition is known from elsewhere. Indices still count from 1.
pub fn settings_among<'a>(variables: &Variables<'a>, job: &Job, of_scanner: bool) -> Result<Recording<'a>> {
    let (mut found, mut meant) = (Recording::default(), Vec::new());
    for (variable, held) in variables {
        match (meaning(variable), held) {
            (Some((setting, is_exact)), _) => meant.push((shortened(variable), setting, is_exact, held)),
            (None, _) if ["setup", "framesinfile"].contains(&variable.to_ascii_lowercase().as_str()) => {}
            (None, Held::Given(value, _)) => found.unused.push((variable.clone(), value.clone())),
            (None, Held::Made(_)) => {}
        }
    }
    // Where two variables give one setting, the one that is spelt as in the manual comes first.
    meant.sort_by_key(|&(_, _, is_exact, _)| !is_exact);
    for (variable, setting, is_exact, held) in meant {
        let (value, name) = (held.value(), mat_names::name_of(setting));
        let fits = fits_everyday_word(setting, &value);
        let is_fact = ACQUISITION.contains(&setting) || matches!(setting, FrameRate | PulseRepetitionFrequency);
        // A scanner's script has its own units, and its frameRate counts the buffer's frames.
        let is_scripts = of_scanner && is_fact && !is_exact && setting != PulseRepetitionFrequency;
        let unused = |why: &str| format!("The file's {variable} was not used{why}");
        if value.is_empty() || fits == Some(false) || is_scripts || found.inputs.get(setting).equals(&value) {
            continue;
        } else if job.settles(setting) {
            found.overruled.insert(Name::Setting(setting), held.clone());
        } else if found.inputs.has(setting) && is_fact && !of_scanner {
            fail!(Value, "{variable} and another variable both give {name}, and differ. Pick one in a '`loader`'.");
        } else if found.inputs.has(setting) {
            found.notes.push(unused(&format!(", because another variable gives {name}.")));
        } else if matches!(setting, Weights | LensIndex | LensArrivalTime) {
            let why = ", because it belongs to the pixels that it was made for. Give it as a pair, or in a '`loader`'.";
            found.notes.extend(is_exact.then(|| unused(why)));
        } else if fits.is_some() && !is_exact {
            found.notes.push(unused(&format!(". If it is a setting, spell it {name}.")));
        } else {
            found.inputs.insert(Name::Setting(setting), held.clone());
            found.guesses.extend((of_scanner || !is_fact).then_some((setting, variable)));
        }
    }
    Ok(found)
}

impl<'a> Recording<'a> {
    /// Lays surer settings over those that were found, with a note on each that the `source` contradicts.
    pub fn take_surer(&mut self, surer: &Layer<'a>, source: &str) {
        let inputs = self.inputs.clone().under(surer);
        for setting in self.inputs.names().filter(|&own| !inputs.get(own).equals(&self.inputs.get(own))) {
            let variable =
                self.guesses.iter().find(|own| own.0 == setting).map_or(mat_names::name_of(setting), |own| &own.1);
            self.notes.push(format!("The file's {variable} was not used, because {source} says otherwise."));
        }
        self.guesses.retain(|&(own, _)| !surer.has(own) && inputs.has(own));
        self.inputs = inputs;
    }
}
