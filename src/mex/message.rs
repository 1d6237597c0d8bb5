//! Respells the core's messages for MATLAB: its names, its subscripts, and counting from 1.

use crate::api::Setting;
use crate::api::mat_names::{self as names, camel_case};
use crate::error::{Error, Warning};

/// What a message calls the things that are not settings.
const PHRASES: &[(&str, &str)] = &[
    ("settings", "Setup"),
    ("rf", "RfData"),
    ("upload", "TransferDataToDevice = 1"),
    ("none", "[]"),
    ("no_element", "0"),
    ("help", "help TUI_Main"),
    ("restart", "restart MATLAB or Octave"),
    ("release", "TUI_Main('release')"),
    ("devices", "TUI_Main('devices')"),
    ("calibrate", "imager.calibrate"),
    ("check", "imager.check"),
    ("imager()", "tui.Imager"),
    ("speed_from_ct()", "tui.speedFromCT"),
    ("main()", "TUI_Main"),
    ("sum_over_y", "sum(density, 3)"),
    ("setup", "Setup"),
    ("grid_by_axes", "ndgrid in place of meshgrid"),
];

/// The spellings in which a call gave its settings. An error uses them, so that users find what they typed.
#[derive(Clone, Default)]
pub struct Spelling {
    pub settings: Vec<(Setting, String)>,
    /// Those of a command's own inputs.
    pub inputs: Vec<(&'static str, String)>,
}

impl Spelling {
    pub fn error(&self, error: Error) -> Error {
        Error::new(error.kind, self.text(&error.message))
    }

    pub fn text(&self, message: &str) -> String {
        let part = |(index, part): (usize, &str)| if index % 2 == 0 { part.into() } else { self.name(part) };
        message.split('`').enumerate().map(part).collect()
    }

    /// What stood between two backticks.
    fn name(&self, name: &str) -> String {
        let from_one =
            |index: &str| index.parse::<u128>().map_or_else(|_| index.into(), |index| (index + 1).to_string());
        let list = |indices: &str, gap| Vec::from_iter(indices.split(", ").map(from_one)).join(gap);
        if name.is_empty() {
            return "`".into();
        } else if let Some(index) = name.strip_prefix('#') {
            return from_one(index);
        } else if let Some(others) = name.strip_prefix('@') {
            return format!("dimension {}", from_one(others));
        } else if let Some((option, value)) = name.strip_prefix('+').and_then(|pair| pair.split_once(' ')) {
            return format!("'{}', {value}", self.head(option, true));
        } else if let Some(class) = name.strip_prefix(':') {
            return class.into();
        } else if let Some((_, axes)) = name.strip_prefix('=').and_then(|size| size.split_once(' ')) {
            return axes.into();
        } else if let Some(function) = name.strip_suffix("()").filter(|_| PHRASES.iter().all(|own| own.0 != name)) {
            return format!("tui.{}{}", &function[..1], &camel_case(function)[1..]);
        } else if let Some(array) = name.strip_suffix(".size") {
            return format!("numel({})", self.name(array));
        } else if let Some((array, order)) = name.split_once(".transpose(") {
            return format!("permute({}, [{}])", self.name(array), list(order.trim_end_matches(')'), " "));
        }
        let (is_member, path) = name.strip_prefix('.').map_or((false, name), |path| (true, path));
        let step = |(depth, step): (usize, &str)| {
            let (word, subscripts) = step.split_once('[').unwrap_or((step, ""));
            let word = if depth == 0 { self.head(word, is_member) } else { camel_case(word) };
            subscripts
                .strip_suffix(']')
                .map_or(word.clone(), |subscripts| format!("{word}({})", list(subscripts, ", ")))
        };
        Vec::from_iter(path.split('.').enumerate().map(step)).join(".")
    }

    fn head(&self, word: &str, is_member: bool) -> String {
        if let Some((_, typed)) = self.inputs.iter().find(|&&(own, _)| own == word && !is_member) {
            return typed.clone();
        }
        let Some(setting) = Setting::named(word) else {
            return PHRASES
                .iter()
                .find(|&&(own, _)| own == word)
                .map_or_else(|| camel_case(word), |&(_, phrase)| phrase.into());
        };
        let typed = self.settings.iter().find(|&&(given, _)| given == setting).map(|(_, typed)| typed.as_str());
        match names::name_of(setting) {
            name if is_member || !names::is_field(setting) => name.into(),
            name => format!("Setup.{}", typed.unwrap_or(name)),
        }
    }
}

/// A warning uses the manual's names, since it may be stored with a result.
pub fn respell(warning: Warning) -> Warning {
    Warning { message: Spelling::default().text(&warning.message), ..warning }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_name_is_respelt() {
        let spelling = Spelling { settings: vec![(Setting::SamplingFrequency, "fs".into())], inputs: Vec::new() };
        for (core, matlab) in [
            ("`sampling_frequency` and `.sampling_frequency`", "Setup.fs and SamplingFrequency"),
            ("`lens_thickness`, `outer_end_row`, `weights[0]`", "Setup.LenseThickness, Setup.Perio_ZEnd, Dir(1)"),
            ("`surfaces[1].z[0, :]` in frame `#2`", "Setup.Surfaces(2).Z(1, :) in frame 3"),
            ("`rf.transpose(1, 0, 2)` has [`.x.size`, `.nz`]", "permute(RfData, [2 1 3]) has [numel(X), Nz]"),
            ("`info.surfaces` or `none`", "Info.Surfaces or []"),
            ("`plane_waves()` and `imager()` on `@3`", "tui.planeWaves and tui.Imager on dimension 4"),
            ("a `=Image 4x3` `:single` array", "a 4x3 single array"),
            ("the user's ``rf`` stays", "the user's `rf` stays"),
        ] {
            assert_eq!(spelling.text(core), matlab);
        }
    }
}
