//! What a command gives back, for a front end to make its own arrays of.

use crate::error::Warning;

/// One result. Arrays have their size along each axis, and their values with the first index fastest.
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Output {
    Doubles(Vec<usize>, Vec<f64>),
    Singles(Vec<usize>, Vec<f32>),
    Int16(Vec<usize>, Vec<i16>),
    Logicals(Vec<usize>, Vec<bool>),
    Text(String),
    /// Text that names settings as an error's does, for the front end to respell.
    Message(String),
    /// A struct.
    Record(Vec<(&'static str, Output)>),
    /// So many structs with these members. Each is made when it is wanted, as there may be one for every frame of a run.
    Records(Vec<&'static str>, usize, Box<dyn Fn(usize) -> Vec<Output>>),
}

impl Output {
    pub(crate) fn number(value: f64) -> Self {
        Self::row([value])
    }

    pub(crate) fn row(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        Self::Doubles(vec![1, values.len()], values)
    }

    pub(crate) fn empty() -> Self {
        Self::Doubles(vec![0, 0], Vec::new())
    }

    pub(crate) fn flag(value: bool) -> Self {
        Self::Logicals(vec![1, 1], vec![value])
    }

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A struct for each of some items.
    pub(crate) fn records<T: 'static, const N: usize>(
        names: [&'static str; N],
        items: Vec<T>,
        members: fn(&T) -> [Self; N],
    ) -> Self {
        Self::Records(names.into(), items.len(), Box::new(move |index| members(&items[index]).into()))
    }
}

/// A command's results, and what it warns of.
#[derive(Default)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Reply {
    pub outputs: Vec<Output>,
    pub warnings: Vec<Warning>,
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        Self { outputs: vec![output], warnings: Vec::new() }
    }
}
