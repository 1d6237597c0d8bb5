//! The checks of class and shape that every input shares.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::PathBuf;

use crate::error::{G, Result, fail, shortened};
use crate::model::shape::{size_text, squeezed};
use crate::model::{Array, Value};
use crate::model::{Numbers, Unit};
use crate::{limits, memory};

/// A value, with the name that messages call it by.
#[derive(Clone)]
pub struct Input<'a> {
    pub name: Cow<'static, str>,
    pub value: &'a Value<'a>,
}

impl<'a> Input<'a> {
    pub fn new(name: impl Into<Cow<'static, str>>, value: &'a Value<'a>) -> Self {
        Self { name: name.into(), value }
    }

    /// A member, in any letter case, of the struct called `owner`.
    pub fn member(owner: &str, members: &'a [(String, Value<'a>)], name: &str) -> Option<Self> {
        let (_, value) = members.iter().find(|(member, _)| member.eq_ignore_ascii_case(name))?;
        Some(Self::new(format!("{owner}.{name}"), value))
    }

    /// The same for members that must be there. `form` says what they hold.
    pub fn members<const N: usize>(
        owner: &str,
        members: &'a [(String, Value<'a>)],
        names: [&str; N],
        form: &str,
    ) -> Result<[Self; N]> {
        let found = names.map(|name| Self::member(owner, members, name));
        let missing = names.iter().zip(&found).filter(|(_, input)| input.is_none());
        let missing: Vec<String> = missing.map(|(name, _)| format!("`.{name}`")).collect();
        if !missing.is_empty() {
            fail!(MissingField, "`{owner}` lacks {}. Give {form}.", missing.join(", "));
        }
        Ok(found.map(|input| input.expect("none is missing")))
    }

    /// `None` if the value is empty.
    pub fn given(self) -> Option<Self> {
        (!self.value.is_empty()).then_some(self)
    }

    /// The real array that this must be. `expected` says what it should hold.
    pub fn real(&self, expected: &str) -> Result<&'a Array<'a>> {
        let name = &self.name;
        match self.value {
            value if value.is_empty() => fail!(Size, "`{name}` is empty; expected {expected}. Give it a value."),
            Value::Array(array) if array.imaginary.is_none() => Ok(array),
            value => fail!(
                Class,
                "`{name}` is {}; expected {expected}. Convert it to a real, full numeric array.",
                value.describe()
            ),
        }
    }

    /// One finite number.
    pub fn number(&self) -> Result<f64> {
        let array = self.real("one number")?;
        if array.real.count() != 1 {
            fail!(Size, "`{}` is {}; expected one number. Give a scalar.", self.name, self.value.describe());
        }
        let value = array.real.at(0);
        if !value.is_finite() {
            fail!(Value, "`{}` is {}; expected a finite number. Check how it was computed.", self.name, G(value));
        }
        Ok(value)
    }

    /// One number in a unit. A number that goes into a plan as it is needs only [`number`](Self::number).
    pub fn quantity(&self, unit: &Unit) -> Result<f64> {
        unit.check(&self.name, self.number()?)
    }

    /// One whole number from `least` to `most`. `meaning` says what it counts.
    pub fn whole(&self, least: usize, most: usize, meaning: &str) -> Result<usize> {
        whole(&self.name, self.number()?, least, most, meaning)
    }

    pub fn flag(&self) -> Result<bool> {
        Ok(self.whole(0, 1, "true or false")? == 1)
    }

    /// Every value of an array of any shape.
    pub fn values(&self) -> Result<Vec<f64>> {
        let array = self.real("numbers")?;
        let mut values = memory::reserved(&format!("`{}`", self.name), array.real.count())?;
        values.extend(array.real.iter());
        Ok(values)
    }

    /// A row or a column.
    pub fn vector(&self) -> Result<Vec<f64>> {
        let array = self.real("a vector")?;
        if squeezed(&array.dims).len() > 1 {
            fail!(
                Size,
                "`{}` is {}; expected a vector. Give one row or one column, not a meshgrid.",
                self.name,
                size_text(&array.dims)
            );
        }
        limits::check(format_args!("values in `{}`", self.name), array.real.count(), limits::AXIS, "Use fewer.")?;
        self.values()
    }

    /// A vector in a unit.
    pub fn quantities(&self, unit: &Unit) -> Result<Vec<f64>> {
        let values = self.vector()?;
        unit.check_each(&self.name, &values).map(|()| values)
    }

    /// Every value of an array of any shape, in a unit.
    pub fn all(&self, unit: &Unit) -> Result<Vec<f64>> {
        unit.check_all(&self.name, self.real("numbers")?.real.iter())?;
        self.values()
    }

    /// A vector in a unit, of any length or of a `count` of values.
    pub fn series(&self, unit: &Unit, count: Option<usize>) -> Result<Vec<f64>> {
        let expected = match count {
            None => "a vector".into(),
            Some(1) => "one number".into(),
            Some(count) => format!("{count} values"),
        };
        let array = self.real(&expected)?;
        if squeezed(&array.dims).len() > 1 || count.is_some_and(|count| count != array.real.count()) {
            fail!(Size, "`{}` is {}; expected {expected}.", self.name, self.value.describe());
        }
        self.all(unit)
    }

    /// One point's `[x y z]`, which is given as `[x z]` unless it `has_y`.
    pub fn point(&self, has_y: bool) -> Result<[f64; 3]> {
        let place = self.series(&Unit::POSITION, Some(2 + usize::from(has_y)))?;
        Ok([place[0], if has_y { place[1] } else { 0.0 }, place[place.len() - 1]])
    }

    /// How many there are of something.
    pub fn count(&self) -> Result<usize> {
        self.whole(1, 1 << 20, "a count, and check the order of the inputs")
    }

    /// A file's name need not be text in any encoding, so it comes as bytes.
    pub fn path(&self) -> Result<PathBuf> {
        let Numbers::Uint8(name) = self.value.numbers() else {
            fail!(Class, "`{}` is {}; expected a name.", self.name, self.value.describe());
        };
        #[cfg(unix)]
        return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into());
        #[cfg(not(unix))]
        return Ok(String::from_utf8_lossy(name).into_owned().into());
    }

    /// A vector of whole numbers from `least` to `most`, less `least`, so that they count from 0.
    pub fn indices(&self, least: usize, most: usize, meaning: &str) -> Result<Vec<usize>> {
        let index = |(k, value)| Ok(whole(format_args!("{}[{k}]", self.name), value, least, most, meaning)? - least);
        let values = self.vector()?;
        memory::expect_room(&format!("`{}`", self.name), 3 * size_of_val(&values[..]))?;
        (0usize..).zip(values).map(index).collect()
    }

    pub fn text(&self, mend: impl FnOnce() -> String) -> Result<&'a str> {
        match self.value {
            Value::Text(text) => Ok(text),
            value => fail!(Class, "`{}` is {}; expected text. {}", self.name, value.describe(), mend()),
        }
    }

    /// One of some words, in any letter case.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T> {
        let words = || options.iter().map(|(word, _)| format!("'{word}'")).collect::<Vec<_>>().join(", ");
        let text = self.text(|| format!("Give one of {}.", words()))?;
        match options.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
            Some(&(_, option)) => Ok(option),
            None => fail!(
                Value,
                "`{}` is '{}'; expected one of {}. Check the spelling.",
                self.name,
                shortened(text),
                words()
            ),
        }
    }
}

fn whole(name: impl Display, value: f64, least: usize, most: usize, meaning: &str) -> Result<usize> {
    if value.fract() != 0.0 || !(least as f64..=most as f64).contains(&value) {
        fail!(Value, "`{name}` is {}; expected a whole number from {least} to {most}. Give {meaning}.", G(value));
    }
    Ok(value as usize)
}
