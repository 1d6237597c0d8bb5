//! MATLAB's names for the core's, which are also those in a MAT file, whatever reads it. A name is the core's in
//! CamelCase, but for those of the gateway that TUI follows.

use once_cell::sync::Lazy;

use super::setting::Setting;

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
    if ["gcnr", "tgc"].contains(&name) {
        return name.to_ascii_uppercase();
    }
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

/// The field of a struct that stands for one of the core's names.
#[cfg(feature = "mex")]
pub fn field_for(name: &str) -> String {
    Setting::named(name)
        .filter(|&setting| is_field(setting))
        .map_or_else(|| camel_case(name), |own| name_of(own).into())
}

/// Every spelling of a setting, the manual's first.
pub fn spellings_of(setting: Setting) -> &'static [String] {
    &SPELLINGS[setting as usize]
}
