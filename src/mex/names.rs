//! MATLAB's names for the core's. A name is the core's in CamelCase, but for those of the gateway that TUI follows.

use once_cell::sync::Lazy;

use crate::api::{Arguments, Output, Reply, Sessions, Setting};
use crate::error::Result;

/// The names of the ten inputs, in their order.
pub const NAMES: [&str; 10] = [
    "TransferDataToDevice",
    "Setup",
    "MediumX",
    "MediumZ",
    "LensIndex",
    "RfData",
    "Dir",
    "LensArrivalTime",
    "ElementX",
    "ElementZ",
];
pub const TRANSFER: usize = 0;
pub const SETUP: usize = 1;
pub const RF_DATA: usize = 5;

/// The settings that are inputs of their own, and no fields of `Setup`, with their positions.
pub const GEOMETRY: [(usize, Setting); 7] = [
    (2, Setting::MediumX),
    (3, Setting::MediumZ),
    (4, Setting::LensIndex),
    (6, Setting::Weights),
    (7, Setting::LensArrivalTime),
    (8, Setting::ElementX),
    (9, Setting::ElementZ),
];

/// Each setting's spellings, the manual's first, in the order of `Setting::ALL`.
static SPELLINGS: Lazy<Vec<Vec<String>>> = Lazy::new(|| Setting::ALL.iter().copied().map(spell).collect());

fn spell(setting: Setting) -> Vec<String> {
    let own = camel_case(setting.name());
    match setting {
        Setting::Weights => vec!["Dir".into()],
        Setting::OuterEndRow => vec!["Perio_ZEnd".into()],
        Setting::InnerEndRow => vec!["Endo_ZEnd".into()],
        Setting::LensSoundSpeed | Setting::LensThickness | Setting::LensThicknessIndex => {
            vec![own.replace("Lens", "Lense"), own]
        }
        _ => [own].into_iter().chain(setting.declaration().alias.map(camel_case)).collect(),
    }
}

pub fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect::<String>()
    };
    name.split('_').map(capitalized).collect()
}

pub fn is_field(setting: Setting) -> bool {
    GEOMETRY.iter().all(|&(_, input)| input != setting)
}

/// The manual's name for a setting.
pub fn name_of(setting: Setting) -> &'static str {
    &SPELLINGS[setting as usize][0]
}

/// Every spelling of every setting.
pub fn spellings() -> impl Iterator<Item = (&'static str, Setting)> {
    SPELLINGS.iter().zip(Setting::ALL).flat_map(|(all, &setting)| all.iter().map(move |one| (one.as_str(), setting)))
}

/// The setting of a name in any spelling and letter case.
pub fn named(name: &str) -> Option<Setting> {
    spellings().find(|(spelling, _)| spelling.eq_ignore_ascii_case(name)).map(|(_, setting)| setting)
}

/// The setting of one of the core's names.
pub fn of_core(name: &str) -> Option<Setting> {
    Setting::ALL.iter().copied().find(|setting| setting.name() == name)
}

/// The answer to `TUI_Main('settings')`, from which the toolbox knows the names that it may be given.
pub fn table(_: &mut Sessions, _: Arguments) -> Result<Reply> {
    let members = |&setting: &Setting| {
        let (all, declaration) = (&SPELLINGS[setting as usize], setting.declaration());
        let part = if is_field(setting) { format!("{:?}", declaration.part) } else { "Geometry".into() };
        [&*all[0], &all[all.len() - 1], &part, declaration.rival.map_or("", name_of)].map(Output::text)
    };
    Ok(Output::records(["name", "spelling", "part", "rival"], Setting::ALL.into(), members).into())
}
