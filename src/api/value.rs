//! Plain views of the values that a front end is given.

use crate::error::shortened;
use crate::model::Numbers;
use crate::model::shape::size_text;

/// A full numeric or logical array.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    /// Its size along each axis, the fastest first.
    pub dims: Vec<usize>,
    /// Its real parts, first index fastest.
    pub real: Numbers<'a>,
    /// Its imaginary parts, if it is complex.
    pub imaginary: Option<Numbers<'a>>,
}

/// One input of a call.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// An empty array of any class.
    Empty,
    /// Numbers.
    Array(Array<'a>),
    /// A row of characters.
    Text(String),
    /// The elements of a struct array, each with its fields.
    Structs(Vec<Vec<(String, Value<'a>)>>),
    /// Anything else, by the name of its class.
    Other(String),
}

impl<'a> Value<'a> {
    /// A real array of the given size.
    pub fn array(dims: &[usize], real: Numbers<'a>) -> Self {
        Self::Array(Array { dims: dims.to_vec(), real, imaginary: None })
    }

    /// A row of doubles.
    pub fn row(values: &'a [f64]) -> Self {
        Self::array(&[1, values.len()], Numbers::Double(values))
    }

    /// One struct.
    pub fn record<'n>(fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self::Structs(vec![fields.into_iter().map(|(name, value)| (name.into(), value)).collect()])
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Array(array) => array.real.count() == 0,
            Self::Text(text) => text.is_empty(),
            Self::Structs(elements) => elements.is_empty(),
            Self::Other(_) => false,
        }
    }

    /// What this is, for a message.
    pub(crate) fn describe(&self) -> String {
        match self {
            _ if self.is_empty() => "empty".into(),
            Self::Array(array) => {
                let complex = if array.imaginary.is_some() { "complex " } else { "" };
                format!("a {} {complex}{} array", size_text(&array.dims), array.real.class())
            }
            Self::Text(text) => format!("the char text '{}'", shortened(text)),
            Self::Structs(elements) if elements.len() == 1 => "a struct".into(),
            Self::Structs(elements) => format!("an array of {} structs", elements.len()),
            Self::Other(class) => format!("of class {class}"),
            Self::Empty => unreachable!("the first arm takes it"),
        }
    }
}
