//! The settings that one call gives.

use super::input::Input;
use super::setting::Setting;
use crate::error::{Result, Warning, fail, shortened};
use crate::model::Value;

/// What every upload needs, besides its probe and its pixels.
pub const REQUIRED: [Setting; 4] =
    [Setting::ProcessingType, Setting::SamplingFrequency, Setting::CenterFrequency, Setting::WaterSoundSpeed];

/// Values by their settings. An empty value counts as absent, but says that the call has a say in that setting.
#[derive(Clone)]
pub struct Settings<'a> {
    values: Vec<(Setting, Value<'a>)>,
    /// The index of the first element, row or GPU in the user's language.
    pub first_index: usize,
    /// Names of the user's own that look like a slip for an absent setting.
    pub near_misses: Vec<(Setting, String)>,
}

impl<'a> Settings<'a> {
    pub fn new(first_index: usize) -> Self {
        Self { values: Vec::new(), first_index, near_misses: Vec::new() }
    }

    /// Replaces any value that the setting had.
    pub fn insert(&mut self, setting: Setting, value: Value<'a>) {
        self.remove_if(|other| other == setting);
        self.values.push((setting, value));
    }

    pub fn remove_if(&mut self, is_removed: impl Fn(Setting) -> bool) {
        self.values.retain(|&(setting, _)| !is_removed(setting));
    }

    /// The settings that have a value.
    pub fn given(&self) -> impl Iterator<Item = (Setting, &Value<'a>)> {
        self.values.iter().filter(|(_, value)| !value.is_empty()).map(|(setting, value)| (*setting, value))
    }

    /// The settings that are there at all, even empty.
    pub fn mentioned(&self) -> impl Iterator<Item = Setting> {
        self.values.iter().map(|&(setting, _)| setting)
    }

    pub fn mentions(&self, setting: Setting) -> bool {
        self.mentioned().any(|other| other == setting)
    }

    /// Whether these could be uploaded, and so are more than a reference to a session.
    pub fn is_whole(&self) -> bool {
        REQUIRED.iter().all(|&setting| self.mentions(setting))
    }

    /// Whether these decide a setting. If not, a session keeps what it was uploaded with.
    pub fn decide(&self, setting: Setting) -> bool {
        self.mentions(setting) || self.is_whole()
    }

    pub fn has(&self, setting: Setting) -> bool {
        self.get(setting).is_some()
    }

    /// The setting's value, unless it is absent or empty.
    pub fn get(&self, setting: Setting) -> Option<Input<'_>> {
        self.given().find(|&(other, _)| other == setting).map(|(_, value)| Input::new(setting.name(), value))
    }

    /// The setting's value, which is empty if it is absent.
    pub fn input(&self, setting: Setting) -> Input<'_> {
        self.get(setting).unwrap_or(Input::new(setting.name(), &Value::Empty))
    }

    /// Reads a setting if it is given.
    pub fn read<'s, T>(&'s self, setting: Setting, read: impl FnOnce(&Input<'s>) -> Result<T>) -> Result<Option<T>> {
        self.get(setting).as_ref().map(read).transpose()
    }

    pub fn number(&self, setting: Setting) -> Result<Option<f64>> {
        self.read(setting, Input::number)
    }

    pub fn choice<T: Copy>(&self, setting: Setting, options: &[(&str, T)]) -> Result<Option<T>> {
        self.read(setting, |input| input.choice(options))
    }

    /// A setting's value if that is one finite number. Anything else is for the setting's own reader to refuse.
    pub fn if_number(&self, setting: Setting) -> Option<f64> {
        self.number(setting).ok().flatten()
    }

    /// A vector of indices into `count` things, each of which is a `thing`, counted from 0.
    pub fn indices(&self, input: &Input, count: usize, thing: &str) -> Result<Vec<usize>> {
        let first = self.first_index;
        input.indices(first, first + count - 1, &format!("a {first}-based {thing}"))
    }

    /// One such index.
    pub fn index(&self, input: &Input, count: usize, thing: &str) -> Result<usize> {
        let first = self.first_index;
        Ok(input.whole(first, first + count - 1, &format!("a {first}-based {thing}"))? - first)
    }

    /// Refuses settings that lack any of the `needed` ones, and lists them all.
    pub fn require(&self, needed: &[Setting]) -> Result<()> {
        let describe = |&setting: &Setting| {
            let note = match self.near_misses.iter().find(|&&(meant, _)| meant == setting) {
                Some((_, typed)) => format!(" (is `settings`.{} a misspelling of it?)", shortened(typed)),
                None if setting == Setting::FrameRate => " (or `.pulse_repetition_frequency`)".into(),
                None if setting == Setting::TravelTimes => " (or `.sound_speed_map`)".into(),
                None => String::new(),
            };
            format!("`.{}`{note}", setting.name())
        };
        let missing = Vec::from_iter(needed.iter().copied().filter(|&setting| !self.has(setting)));
        if !missing.is_empty() {
            let names = Vec::from_iter(missing.iter().map(describe)).join(", ");
            let has_no_speed = missing.contains(&Setting::BoneSoundSpeed);
            let hint = if has_no_speed { " `calibrate` measures the bone's speed from the echoes." } else { "" };
            fail!(MissingField, "`settings` lacks {names}. Add each, in SI units; see `help`.{hint}");
        }
        Ok(())
    }

    /// Refuses a stated size that disagrees with the array that it describes.
    pub fn check_size(&self, setting: Setting, actual: usize, source: &str) -> Result<()> {
        if let Some(stated) = self.read(setting, |input| input.whole(1, 1 << 53, "a count"))?
            && stated != actual
        {
            fail!(Size, "`{}` is {stated}; expected {actual}, {source}. Correct it, or remove it.", setting.name());
        }
        Ok(())
    }

    pub fn warnings_of_near_misses(&self) -> impl Iterator<Item = Warning> {
        self.near_misses.iter().map(|(setting, typed)| Warning {
            id: "TUI:unknownField",
            message: format!(
                "`settings`.{} is ignored, and `{}` is absent. Rename it if that is what you meant.",
                shortened(typed),
                setting.name()
            ),
        })
    }
}
