//! What an imager assumes where it is not told.

use crate::api::setting::{Part, Setting};
use crate::api::settings::Settings;
use crate::model::Value;

/// The settings that are absent and have a default, with that value.
pub fn defaults_for(settings: &Settings) -> impl Iterator<Item = (Setting, &'static f64)> + use<> {
    let has = |part| settings.given().any(|(setting, _)| setting.part() == part);
    let mut defaults = Vec::new();
    if !settings.has(Setting::WaterSoundSpeed) {
        defaults.push((Setting::WaterSoundSpeed, &1540.0));
    }
    if !settings.has(Setting::ProcessingType) {
        let may_have_lens = has(Part::Lens) || has(Part::LensSurface);
        let has_lens = settings.has(Setting::LensIndex)
            || may_have_lens && settings.if_number(Setting::LensThickness) != Some(0.0);
        // Any setting of the bone asks for one, so that a forgotten speed is an error and not a blurred image.
        defaults.extend_from_slice(match (has(Part::Times), has(Part::Bone), has_lens) {
            (true, ..) => &[(Setting::ProcessingType, &3.0)],
            (_, true, _) => &[(Setting::ProcessingType, &2.0)],
            (_, _, true) => &[(Setting::ProcessingType, &2.0), (Setting::NumberOfSurfaces, &0.0)],
            _ => &[(Setting::ProcessingType, &1.0)],
        });
    }
    defaults.into_iter()
}

pub fn complete(mut settings: Settings) -> Settings {
    for (setting, value) in defaults_for(&settings) {
        settings.insert(setting, Value::row(std::slice::from_ref(value)));
    }
    settings
}
