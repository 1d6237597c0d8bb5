//! What a command is given.

use super::input::Input;
use super::setting::Setting;
use super::settings::Settings;
use crate::error::Result;
use crate::model::Unit;
use crate::model::Value;

/// A command's own inputs, under the names in its table, and its settings.
#[derive(Clone)]
pub struct Arguments<'a> {
    pub inputs: Vec<(&'static str, Value<'a>)>,
    pub settings: Settings<'a>,
    /// The setting that a struct's member stands for, by its name in the caller's language.
    pub setting_named: fn(&str) -> Option<Setting>,
}

impl<'a> Arguments<'a> {
    /// An input that was passed, even empty.
    pub fn passed(&self, name: &'static str) -> Option<Input<'_>> {
        self.inputs.iter().find(|(own, _)| *own == name).map(|(_, value)| Input::new(name, value))
    }

    /// An input, which is empty if it was left out.
    pub fn get(&self, name: &'static str) -> Input<'_> {
        self.passed(name).unwrap_or(Input::new(name, &Value::Empty))
    }

    /// Reads an input if it has a value.
    pub fn read<'s, T>(&'s self, name: &'static str, read: impl FnOnce(&Input<'s>) -> Result<T>) -> Result<Option<T>> {
        self.get(name).given().as_ref().map(read).transpose()
    }

    /// The same for one number in a unit.
    pub fn quantity(&self, name: &'static str, unit: &Unit) -> Result<Option<f64>> {
        self.read(name, |input| input.quantity(unit))
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.get(name).given().is_some()
    }

    /// An input as a value of its own, which still borrows the numbers.
    pub fn value(&self, name: &str) -> Value<'a> {
        self.inputs.iter().find(|(own, _)| *own == name).map_or(Value::Empty, |(_, value)| value.clone())
    }
}
