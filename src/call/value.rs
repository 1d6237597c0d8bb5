//! Plain views of the host's values, and the checks that every input shares.

use crate::error::{G, Result, fail};
use crate::model::Numbers;
use crate::{limits, memory};

/// A full numeric or logical array.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    /// Its size, as the host's `size` gives it.
    pub dims: Vec<usize>,
    /// Its real parts, first index fastest.
    pub real: Numbers<'a>,
    /// Its imaginary parts, if it is complex.
    pub imaginary: Option<Numbers<'a>>,
}

/// One input of the call.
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

    /// One struct, such as `Setup`.
    pub fn record<'n>(fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self::Structs(vec![fields.into_iter().map(|(name, value)| (name.into(), value)).collect()])
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Array(array) => array.real.count() == 0,
            Self::Text(text) => text.is_empty(),
            Self::Structs(elements) => elements.is_empty(),
            Self::Other(_) => false,
        }
    }

    /// What this is, for a message.
    pub(super) fn describe(&self) -> String {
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

/// A size as the host prints it, such as `704x96x96`.
pub(super) fn size_text(dims: &[usize]) -> String {
    dims.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}

/// The user's text, cut to a length that a message can hold.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(64).collect()
}

/// The sizes that are not 1.
pub(super) fn squeezed(dims: &[usize]) -> Vec<usize> {
    dims.iter().copied().filter(|&size| size != 1).collect()
}

/// How to `permute` an array of three dimensions into `shape`, if that can be done.
pub(super) fn permutation(name: &str, dims: &[usize], shape: [usize; 3]) -> Option<String> {
    let padded = [0, 1, 2].map(|axis| dims.get(axis).copied().unwrap_or(1));
    let orders = [[1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let [a, b, c] = orders.into_iter().find(|order| order.map(|axis| padded[axis]) == shape)?;
    dims.iter().skip(3).all(|&size| size == 1).then(|| format!("Use permute({name}, [{} {} {}]).", a + 1, b + 1, c + 1))
}

/// A physical range, and what to tell somebody who is outside it.
pub(super) struct Unit {
    pub least: f64,
    pub most: f64,
    pub name: &'static str,
    pub mend: &'static str,
}

impl Unit {
    const MILLIMETRES: &'static str = "If it is in millimetres, multiply by 1e-3.";
    const MICROSECONDS: &'static str = "If it is in microseconds, multiply by 1e-6.";
    pub const POSITION: Self = Self { least: -1.0, most: 1.0, name: "metres", mend: Self::MILLIMETRES };
    pub const THICKNESS: Self = Self { least: 0.0, most: 0.25, name: "metres", mend: Self::MILLIMETRES };
    pub const TIME: Self = Self { least: -0.01, most: 0.01, name: "seconds", mend: Self::MICROSECONDS };
    pub const FREQUENCY: Self = Self { least: 1e4, most: 1e10, name: "Hz", mend: "If it is in MHz, multiply by 1e6." };
    pub const SPEED: Self = Self { least: 100.0, most: 2e4, name: "m/s", mend: "If it is in mm/us, multiply by 1e3." };

    /// Refuses a value of `name` that is outside the range.
    #[inline]
    pub fn check(&self, name: impl std::fmt::Display, value: f64) -> Result<f64> {
        if !(self.least..=self.most).contains(&value) {
            let mend = if value.is_finite() { self.mend } else { "Give a finite value." };
            fail!(
                Value,
                "{name} is {}; expected {} to {} {}. {mend}",
                G(value),
                G(self.least),
                G(self.most),
                self.name
            );
        }
        Ok(value)
    }
}

/// A value, with the name that messages call it by.
#[derive(Clone)]
pub(super) struct Input<'v, 'a> {
    pub name: String,
    pub value: &'v Value<'a>,
}

impl<'v, 'a> Input<'v, 'a> {
    pub fn new(name: impl Into<String>, value: &'v Value<'a>) -> Self {
        Self { name: name.into(), value }
    }

    /// A field, in any letter case, of the struct called `owner`.
    pub fn field(owner: &str, fields: &'v [(String, Value<'a>)], name: &str) -> Option<Self> {
        let (_, value) = fields.iter().find(|(field, _)| field.eq_ignore_ascii_case(name))?;
        Some(Self::new(format!("{owner}.{name}"), value))
    }

    /// `None` if the value is empty.
    pub fn given(self) -> Option<Self> {
        (!self.value.is_empty()).then_some(self)
    }

    /// The real array that this must be. `expected` says what it should hold.
    pub fn real(&self, expected: &str) -> Result<&'v Array<'a>> {
        let name = &self.name;
        match self.value {
            value if value.is_empty() => fail!(Size, "{name} is empty; expected {expected}. Give it a value."),
            Value::Array(array) if array.imaginary.is_none() => Ok(array),
            value => fail!(
                Class,
                "{name} is {}; expected {expected}. Convert it to a real, full numeric array.",
                value.describe()
            ),
        }
    }

    /// One finite number.
    pub fn number(&self) -> Result<f64> {
        let array = self.real("one number")?;
        if array.real.count() != 1 {
            fail!(Size, "{} is {}; expected one number. Give a scalar.", self.name, self.value.describe());
        }
        let value = array.real.at(0);
        if !value.is_finite() {
            fail!(Value, "{} is {}; expected a finite number. Check how it was computed.", self.name, G(value));
        }
        Ok(value)
    }

    /// One number in a unit.
    pub fn quantity(&self, unit: &Unit) -> Result<f64> {
        unit.check(&self.name, self.number()?)
    }

    /// One whole number from `least` to `most`. `meaning` says what it counts.
    pub fn whole(&self, least: usize, most: usize, meaning: &str) -> Result<usize> {
        whole(&self.name, self.number()?, least, most, meaning)
    }

    /// A row or a column.
    pub fn vector(&self) -> Result<Vec<f64>> {
        let array = self.real("a vector")?;
        if squeezed(&array.dims).len() > 1 {
            fail!(
                Size,
                "{} is {}; expected a vector. Give one row or one column, not a meshgrid.",
                self.name,
                size_text(&array.dims)
            );
        }
        limits::check(&format!("values in {}", self.name), array.real.count(), limits::AXIS, "Use fewer.")?;
        let mut values = memory::reserved(&self.name, array.real.count())?;
        values.extend(array.real.iter());
        Ok(values)
    }

    /// Every value of an array of any shape, in a unit, as `convert` makes it.
    pub fn converted<T>(&self, unit: &Unit, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let array = self.real("numbers")?;
        let mut values = memory::reserved(&self.name, array.real.count())?;
        for (index, value) in array.real.iter().enumerate() {
            values.push(convert(unit.check(format_args!("{}({})", self.name, index + 1), value)?));
        }
        Ok(values)
    }

    /// A vector in a unit.
    pub fn quantities(&self, unit: &Unit) -> Result<Vec<f64>> {
        let values = self.vector()?;
        for (index, &value) in values.iter().enumerate() {
            unit.check(format_args!("{}({})", self.name, index + 1), value)?;
        }
        Ok(values)
    }

    /// Strictly increasing positions.
    pub fn axis(&self) -> Result<Vec<f64>> {
        let values = self.quantities(&Unit::POSITION)?;
        if let Some(k) = values.windows(2).position(|pair| pair[1] <= pair[0]) {
            let name = &self.name;
            fail!(
                Value,
                "{name}({}) is {} after {}; expected strictly increasing values. Sort {name} and drop repeats, as unique does.",
                k + 2,
                G(values[k + 1]),
                G(values[k])
            );
        }
        Ok(values)
    }

    /// A vector of whole numbers from `least` to `most`, less `least`, so that they count from 0.
    pub fn indices(&self, least: usize, most: usize, meaning: &str) -> Result<Vec<usize>> {
        let index =
            |(k, value)| Ok(whole(format_args!("{}({})", self.name, k + 1), value, least, most, meaning)? - least);
        let values = self.vector()?;
        memory::expect_room(&self.name, 3 * size_of_val(&values[..]))?;
        (0..).zip(values).map(index).collect()
    }

    /// Refuses a vector of `actual` values that should hold one for each of `expected` things.
    pub fn expect_count(&self, actual: usize, expected: usize, thing: &str) -> Result<()> {
        if actual != expected {
            fail!(Size, "{} has {actual} values; expected {expected}. Give one for each {thing}.", self.name);
        }
        Ok(())
    }

    /// One of some words, in any letter case.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T> {
        let words = || options.iter().map(|(word, _)| format!("'{word}'")).collect::<Vec<_>>().join(", ");
        let Value::Text(text) = self.value else {
            fail!(Class, "{} is {}; expected text. Give one of {}.", self.name, self.value.describe(), words());
        };
        match options.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
            Some(&(_, option)) => Ok(option),
            None => {
                fail!(Value, "{} is '{}'; expected one of {}. Check the spelling.", self.name, shortened(text), words())
            }
        }
    }
}

fn whole(name: impl std::fmt::Display, value: f64, least: usize, most: usize, meaning: &str) -> Result<usize> {
    if value.fract() != 0.0 || !(least as f64..=most as f64).contains(&value) {
        fail!(Value, "{name} is {}; expected a whole number from {least} to {most}. Give {meaning}.", G(value));
    }
    Ok(value as usize)
}
