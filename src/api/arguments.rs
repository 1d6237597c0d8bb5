//! What a command is given.

use super::input::Input;
use super::settings::Settings;
use super::value::Value;

/// A command's own inputs, under the names in its table, and its settings.
pub struct Arguments<'a> {
    pub inputs: Vec<(&'static str, Value<'a>)>,
    pub settings: Settings<'a>,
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

    /// The same as a value of its own, which still borrows the numbers.
    pub fn value(&self, name: &str) -> Value<'a> {
        self.inputs.iter().find(|(own, _)| *own == name).map_or(Value::Empty, |(_, value)| value.clone())
    }
}
