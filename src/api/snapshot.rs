//! What an upload was given, kept so that later calls can be told when they differ from it.

use super::fingerprint::Fingerprint;
use super::setting::{Part, Read, Setting};
use super::settings::Settings;
use crate::error::Warning;
use crate::model::Value;
use crate::model::shape::squeezed;

/// These are not compared: reading them would cost more than the frame.
const UNSEEN: [Setting; 2] = [Setting::Weights, Setting::LensArrivalTime];

/// A call that uploads nothing may leave these out, however whole its other settings are.
const VECTORS: [Setting; 5] =
    [Setting::MediumX, Setting::MediumZ, Setting::LensIndex, Setting::ElementX, Setting::ElementZ];

/// A longer vector is taken for a list of pixels, and compared as roughly as one.
const LONGEST_AXIS: usize = 1 << 14;

/// The fingerprints of the settings that only an upload reads.
pub struct Snapshot(Vec<(Setting, Fingerprint)>);

impl Snapshot {
    pub fn of(settings: &Settings) -> Self {
        let is_fixed = |setting: Setting| setting.declaration().read == Read::AtUpload && !UNSEEN.contains(&setting);
        let fingerprint = |(setting, value): (Setting, &Value)| {
            let is_large = match (setting.part(), value) {
                (Part::Times, _) => true,
                (Part::Scan | Part::LensSurface, Value::Array(array)) => {
                    squeezed(&array.dims).len() > 1 || array.real.count() > LONGEST_AXIS
                }
                _ => false,
            };
            (setting, if is_large { Fingerprint::rough(value) } else { Fingerprint::of(value) })
        };
        Self(settings.given().filter(|&(setting, _)| is_fixed(setting)).map(fingerprint).collect())
    }

    /// The warning for settings that differ from these.
    pub fn warning(&self, settings: &Settings) -> Option<Warning> {
        let (Self(now), is_whole) = (Self::of(settings), settings.is_whole());
        let changed = now.iter().filter(|entry| !self.0.contains(entry));
        let is_removed = |setting| is_whole && !VECTORS.contains(&setting) && !settings.has(setting);
        let removed = self.0.iter().filter(|&&(setting, _)| is_removed(setting));
        let names = Vec::from_iter(changed.chain(removed).map(|(setting, _)| format!("`{}`", setting.name())));
        (!names.is_empty()).then(|| Warning {
            id: "TUI:geometryIgnored",
            message: format!(
                "These differ from what was uploaded, and the uploaded values are used: {}. Pass `upload` to upload them.",
                names.join(", ")
            ),
        })
    }
}
