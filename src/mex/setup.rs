//! Reads settings from a `Setup` struct and from name-value pairs, in any of their spellings.

use super::message::Spelling;
use crate::api::mat_names as names;
use crate::api::spelling::{Reach, nearest};
use crate::api::{Fingerprint, Settings, Value};
use crate::error::{Result, fail};

/// The settings of a call, as they are gathered.
pub struct Setup<'a> {
    pub settings: Settings<'a>,
    /// The names that are the user's own.
    others: Vec<&'a str>,
    spelling: Spelling,
}

impl<'a> Setup<'a> {
    pub fn new() -> Self {
        Self { settings: Settings::new(1), others: Vec::new(), spelling: Spelling::default() }
    }

    /// Takes the fields of a struct. Copies of the other inputs are among the user's own.
    pub fn add_struct(&mut self, value: &'a Value<'a>) -> Result<()> {
        let mend = "Build it field by field; struct() makes an array from a cell value.";
        let fields = match value {
            _ if value.is_empty() => return Ok(()),
            Value::Structs(elements) if elements.len() == 1 => &elements[0],
            Value::Structs(_) => fail!(Size, "Setup is {}; expected one struct. {mend}", value.describe()),
            _ => fail!(Class, "Setup is {}; expected a struct. Check the order of the inputs.", value.describe()),
        };
        for (name, value) in fields {
            let Some(setting) = names::named(name).filter(|&setting| names::is_field(setting)) else {
                self.others.push(name);
                continue;
            };
            match self.settings.get(setting) {
                None if value.is_empty() => self.settings.insert(setting, Value::Empty),
                None => {
                    self.settings.insert(setting, value.clone());
                    self.spelling.settings.push((setting, name.clone()));
                }
                Some(earlier) if value.is_empty() || Fingerprint::of(earlier.value) == Fingerprint::of(value) => {}
                Some(_) => fail!(
                    Value,
                    "{} and Setup.{name} are the same field, but their values differ. Remove one.",
                    self.spelling.text(&format!("`{}`", setting.name()))
                ),
            }
        }
        Ok(())
    }

    /// Takes a struct, if one comes first, and then pairs, which may name the other inputs too.
    pub fn add_pairs(&mut self, inputs: &'a [Value<'a>]) -> Result<()> {
        let pairs = match inputs {
            [fields, pairs @ ..] if inputs.len() % 2 == 1 => self.add_struct(fields).map(|()| pairs)?,
            _ => inputs,
        };
        for pair in pairs.chunks(2) {
            let Value::Text(name) = &pair[0] else {
                fail!(Class, "A setting's name is {}; expected text. Give name-value pairs.", pair[0].describe());
            };
            match names::named(name) {
                Some(setting) => self.settings.insert(setting, pair[1].clone()),
                None => self.others.push(name),
            }
        }
        Ok(())
    }

    /// The settings, and how they were spelt. Only a call that may upload needs to know of the `near_misses`.
    pub fn finish(mut self, near_misses: bool) -> (Settings<'a>, Spelling) {
        for typed in self.others.into_iter().filter(|_| near_misses) {
            let fields = names::spellings().filter(|&(_, setting)| names::is_field(setting));
            let meant = nearest(typed, fields, Reach::Slip).filter(|&setting| !self.settings.mentions(setting));
            self.settings.near_misses.extend(meant.map(|setting| (setting, typed.into())));
        }
        (self.settings, self.spelling)
    }
}
