//! A workspace's variables, as VSX leaves them.

use crate::error::{Result, fail, shortened};
use crate::model::{Members, Value};

/// One element of a struct array.
pub type Record<'a> = Vec<(String, Value<'a>)>;

pub struct Workspace<'a> {
    pub variables: &'a Members<'a>,
    /// The cells of `RcvData`.
    pub buffers: Vec<&'a Value<'a>>,
}

impl<'a> Workspace<'a> {
    /// A script has many variables of its own, so the letter case counts.
    pub fn variable(&self, name: &str) -> &'a Value<'a> {
        self.variables.iter().find(|(own, _)| own == name).map_or(&Value::Empty, |(_, value)| value)
    }

    pub fn records(&self, name: &str) -> &'a [Record<'a>] {
        self.variable(name).elements()
    }

    pub fn speed_m_s(&self) -> Option<f64> {
        self.variable("Resource").member("Parameters").member("speedOfSound").scalar()
    }

    pub fn expect_whole(&self) -> Result<()> {
        const NEEDS: [(&str, &[&str]); 5] = [
            ("Trans", &["frequency", "units", "ElementPos"]),
            ("TX", &["Apod", "Delay"]),
            ("TW", &["peak"]),
            ("Receive", &["startDepth", "startSample", "endSample", "decimSampleRate"]),
            ("Event", &["tx", "rcv"]),
        ];
        let mut missing = Vec::new();
        for (name, fields) in NEEDS {
            let first = self.records(name).first();
            let absent = fields.iter().filter(|&field| first.is_none_or(|own| own.iter().all(|own| own.0 != *field)));
            match self.variable(name).is_empty() {
                true => missing.push(name.to_string()),
                false => missing.extend(absent.map(|field| format!("{name}.{field}"))),
            }
        }
        missing.extend(self.buffers.is_empty().then(|| "RcvData".into()));
        if !missing.is_empty() {
            fail!(MissingField, "The workspace lacks {}. Save it after VSX has run.", missing.join(", "));
        }
        Ok(())
    }
}

/// The first number in a field, or `default` if that is absent or empty.
pub fn number(record: &Members, name: &str, default: f64) -> Result<f64> {
    match Value::among(record, name) {
        value if value.is_empty() => Ok(default),
        Value::Array(array) => Ok(array.real.at(0)),
        _ => fail!(Class, "A field {name} is no number. Save the workspace as VSX leaves it."),
    }
}

/// A number from the workspace, if it is a whole one that is `most` at most.
pub fn whole(value: f64, most: usize) -> Option<usize> {
    (value >= 0.0 && value <= most as f64 && value.fract() == 0.0).then_some(value as usize)
}

/// What should have been text, for a message.
pub fn shown(value: &Value) -> String {
    if let Value::Text(text) = value { shortened(text) } else { value.describe() }
}

pub fn is_word(value: &Value, word: &str) -> bool {
    matches!(value, Value::Text(text) if text.eq_ignore_ascii_case(word))
}
