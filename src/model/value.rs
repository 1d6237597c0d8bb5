//! Plain views of the values that a front end is given.

use super::numbers::Numbers;
use super::shape::{size_text, squeezed};
use crate::error::shortened;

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

impl Array<'_> {
    /// The magnitude of a complex value, or a real one as it is.
    pub(crate) fn magnitude(&self, index: usize) -> f64 {
        let real = self.real.at(index);
        self.imaginary.map_or(real, |part| real.hypot(part.at(index)))
    }

    pub(crate) fn is_float(&self) -> bool {
        matches!(self.real.class(), "double" | "single")
    }
}

/// The fields of one struct, by their names.
pub type Members<'a> = [(String, Value<'a>)];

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

    /// The array, if this is numbers and not logical.
    pub(crate) fn numeric(&self) -> Option<&Array<'a>> {
        match self {
            Self::Array(array) if !matches!(array.real, Numbers::Logical(_)) && !self.is_empty() => Some(array),
            _ => None,
        }
    }

    /// The value of one real number.
    pub(crate) fn scalar(&self) -> Option<f64> {
        match self {
            Self::Array(Array { real, imaginary: None, .. }) if real.count() == 1 => Some(real.at(0)),
            _ => None,
        }
    }

    /// How many numbers it holds.
    pub(crate) fn count(&self) -> usize {
        if let Self::Array(array) = self { array.real.count() } else { 0 }
    }

    /// Its real parts. Anything but an array has none.
    pub(crate) fn numbers(&self) -> Numbers<'a> {
        if let Self::Array(array) = self { array.real } else { Numbers::Double(&[]) }
    }

    /// The elements of a struct array. Anything else has none.
    pub(crate) fn elements(&self) -> &[Vec<(String, Self)>] {
        if let Self::Structs(elements) = self { elements } else { &[] }
    }

    /// The fields, if this is one struct.
    pub(crate) fn members(&self) -> Option<&Members<'a>> {
        if let [members] = self.elements() { Some(members) } else { None }
    }

    /// The last of some fields that has a value, and this name in any letter case. It is empty if there is none.
    pub(crate) fn among<'m>(members: &'m Members<'a>, name: &str) -> &'m Self {
        let mut named = members.iter().filter(|(own, value)| own.eq_ignore_ascii_case(name) && !value.is_empty());
        named.next_back().map_or(&Self::Empty, |(_, value)| value)
    }

    /// The same of one struct.
    pub(crate) fn member(&self, name: &str) -> &Self {
        Self::among(self.members().unwrap_or_default(), name)
    }

    /// Whether two hold the same values, in any class. A row is as good as a column, and NaN equals NaN.
    pub(crate) fn equals(&self, other: &Value) -> bool {
        let same = |one: Numbers, other: Numbers| {
            one.iter().zip(other.iter()).all(|(one, other)| one == other || one.is_nan() && other.is_nan())
        };
        match (self, other) {
            _ if self.is_empty() || other.is_empty() => self.is_empty() && other.is_empty(),
            (Self::Array(one), Value::Array(other)) => {
                let parts = one.imaginary.zip(other.imaginary);
                squeezed(&one.dims) == squeezed(&other.dims)
                    && same(one.real, other.real)
                    && parts.map_or(one.imaginary.or(other.imaginary).is_none(), |(one, other)| same(one, other))
            }
            (Self::Text(one), Value::Text(other)) | (Self::Other(one), Value::Other(other)) => one == other,
            (Self::Structs(one), Value::Structs(other)) => {
                one.len() == other.len() && one.iter().zip(other).all(|(one, other)| Self::are_equal(one, other))
            }
            _ => false,
        }
    }

    /// The same for the fields of two structs.
    pub(crate) fn are_equal(one: &Members, other: &Members) -> bool {
        let is_in_other = |(name, value): &(String, Value)| value.equals(Value::among(other, name));
        one.len() == other.len() && one.iter().all(is_in_other)
    }

    /// What this is, for a message.
    pub(crate) fn describe(&self) -> String {
        self.describe_with(size_text)
    }

    /// The same, with a way to show an array's size.
    pub(crate) fn describe_with(&self, size: impl Fn(&[usize]) -> String) -> String {
        match self {
            _ if self.is_empty() => "empty".into(),
            Self::Array(array) => {
                let complex = if array.imaginary.is_some() { "complex " } else { "" };
                format!("a {} `:{complex}{}` array", size(&array.dims), array.real.class())
            }
            Self::Text(text) => format!("the `:char text` '{}'", shortened(text)),
            Self::Structs(elements) if elements.len() == 1 => "a `:struct`".into(),
            Self::Structs(elements) => format!("an array of {} `:struct`s", elements.len()),
            Self::Other(class) => format!("of class {}", shortened(class)),
            Self::Empty => unreachable!("the first arm takes it"),
        }
    }
}
