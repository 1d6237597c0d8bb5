//! Settings as they are laid over each other: a probe's, a file's, and the user's.

use super::arguments::Arguments;
use super::imager::defaults_for;
use super::output::{Name, Origin, Output, Shape};
use super::setting::{Part, Setting};
use super::settings::Settings;
use crate::error::{Result, fail, shortened};
use crate::model::shape::squeezed;
use crate::model::{Data, Members, Value};

/// A value, and how it goes back to the front end.
#[derive(Clone)]
pub enum Held<'a> {
    Given(Value<'a>, Origin),
    Made(Output),
}

impl Held<'_> {
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Given(value, _) => value.clone(),
            Self::Made(output) => output.view(),
        }
    }
}

impl From<Held<'_>> for Output {
    fn from(held: Held) -> Self {
        match held {
            Held::Given(_, origin) => Self::Given(origin),
            Held::Made(output) => output,
        }
    }
}

/// Each member of a struct at `origin`.
pub fn members_of<'a>(members: &Members<'a>, origin: &Origin) -> Vec<(String, Held<'a>)> {
    let member = |(name, value): &(String, Value<'a>)| {
        let path = origin.path.iter().chain([name]).cloned().collect();
        (name.clone(), Held::Given(value.clone(), Origin { path, ..*origin }))
    };
    members.iter().map(member).collect()
}

/// Settings, with any members of the user's own beside them.
#[derive(Clone, Default)]
pub struct Layer<'a>(pub Vec<(Name, Held<'a>)>);

impl<'a> Layer<'a> {
    /// The members of an input, empty ones too.
    pub fn of_pairs(arguments: &Arguments<'a>, input: &'static str) -> Self {
        let origin = Origin { input, element: 0, path: Vec::new() };
        let members = members_of(arguments.value(input).members().unwrap_or_default(), &origin);
        let mut layer = Self::default();
        for (name, held) in members {
            layer.insert((arguments.setting_named)(&name).map_or(Name::Own(name), Name::Setting), held);
        }
        layer
    }

    /// The same as a whole struct.
    pub fn of_input(arguments: &Arguments<'a>, input: &'static str) -> Result<Self> {
        let origin = Origin { input, element: 0, path: Vec::new() };
        let members = members_of(arguments.value(input).members().unwrap_or_default(), &origin);
        Self::of_struct(members, arguments.setting_named)
    }

    /// An empty member counts as absent, as it does in a call.
    pub fn of_struct(members: Vec<(String, Held<'a>)>, named: fn(&str) -> Option<Setting>) -> Result<Self> {
        let mut layer = Self::default();
        for (spelling, held) in members {
            let (setting, value) = (named(&spelling), held.value());
            if value.is_empty() || setting == Some(Setting::SessionId) {
                continue;
            } else if let Some(setting) = setting.filter(|&own| layer.has(own) && !layer.get(own).equals(&value)) {
                let (spelling, name) = (shortened(&spelling), setting.name());
                fail!(
                    Value,
                    "A `:struct` has {spelling} and another spelling of `.{name}`, and they differ. Remove one."
                );
            }
            layer.insert(setting.map_or(Name::Own(spelling), Name::Setting), held);
        }
        Ok(layer)
    }

    pub fn held(&self, setting: Setting) -> Option<&Held<'a>> {
        self.0.iter().find(|(name, _)| *name == Name::Setting(setting)).map(|(_, held)| held)
    }

    pub fn has(&self, setting: Setting) -> bool {
        self.held(setting).is_some()
    }

    /// A setting's value, which is empty if it is absent.
    pub fn get(&self, setting: Setting) -> Value<'_> {
        self.held(setting).map_or(Value::Empty, Held::value)
    }

    pub fn number(&self, setting: Setting) -> Option<f64> {
        self.get(setting).scalar()
    }

    /// The settings that it has.
    pub fn names(&self) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(|(name, _)| if let Name::Setting(setting) = name { Some(*setting) } else { None })
    }

    pub fn has_part(&self, part: Part) -> bool {
        self.names().any(|setting| setting.part() == part)
    }

    pub fn insert(&mut self, name: Name, held: Held<'a>) {
        match self.0.iter_mut().find(|(own, _)| *own == name) {
            Some((_, own)) => *own = held,
            None => self.0.push((name, held)),
        }
    }

    pub fn set(&mut self, setting: Setting, value: Output) {
        self.insert(Name::Setting(setting), Held::Made(value));
    }

    pub fn remove(&mut self, settings: &[Setting]) {
        self.0.retain(|(name, _)| !matches!(name, Name::Setting(setting) if settings.contains(setting)));
    }

    /// Takes some changes, of which an empty one removes its setting.
    pub fn change(&mut self, changes: &Self) {
        let (removed, given): (Vec<_>, Vec<_>) = changes.0.iter().partition(|(_, held)| held.value().is_empty());
        self.0.retain(|(name, _)| removed.iter().all(|(own, _)| own != name));
        // Two rivals say one thing in two ways, so a new value for either replaces both.
        for pair in Setting::ALL.iter().filter_map(|&setting| Some([setting, setting.declaration().rival?])) {
            if given.iter().any(|(name, _)| pair.map(Name::Setting).contains(name)) {
                self.remove(&pair);
            }
        }
        given.into_iter().for_each(|(name, held)| self.insert(name.clone(), held.clone()));
    }

    /// These with a whole struct over them.
    pub fn under(mut self, over: &Self) -> Self {
        use Setting::{LensCorrection, ProcessingType, StartTime};
        // A whole setup with another start time is of another recording, and an earlier lens delay says nothing of that.
        if over.has(ProcessingType)
            && over.has(StartTime)
            && self.has(StartTime)
            && !over.get(StartTime).equals(&self.get(StartTime))
        {
            self.remove(&[LensCorrection]);
        }
        self.change(over);
        self
    }

    /// Makes the indices, which count from `first`, count from `wanted`.
    pub fn recount(&mut self, first: usize, wanted: usize) {
        for (name, held) in self.0.iter_mut().filter(|_| first != wanted) {
            if let (Name::Setting(setting), Value::Array(array)) = (name, held.value())
                && setting.declaration().is_index
                && array.real.iter().all(|index| index.fract() == 0.0)
            {
                let indices = array.real.iter().map(|index| (index - first as f64 + wanted as f64) as i64).collect();
                let shape = match squeezed(&array.dims)[..] {
                    [] => Shape::Scalar,
                    [count] if *setting != Setting::ReceiveElements => Shape::Row(count),
                    _ => Shape::Plain(array.dims),
                };
                *held = Held::Made(Output::Array(shape, Data::Whole(indices)));
            }
        }
    }

    /// As the settings of a call.
    pub fn settings(&self, first_index: usize) -> Settings<'_> {
        let mut settings = Settings::new(first_index);
        self.names().for_each(|setting| settings.insert(setting, self.get(setting)));
        settings
    }

    /// These with an imager's defaults.
    pub fn completed(mut self) -> Self {
        for (setting, &value) in defaults_for(&self.settings(0)) {
            self.set(setting, Output::of_setting(setting, value));
        }
        self
    }
}

impl From<Layer<'_>> for Output {
    fn from(layer: Layer) -> Self {
        Self::Record(layer.0.into_iter().map(|(name, held)| (name, held.into())).collect())
    }
}
