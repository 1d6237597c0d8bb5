//! What a command gives back, for a front end to make its own arrays of.

use std::sync::Arc;

use super::setting::Setting;
use crate::error::Warning;
use crate::model::shape::Axes;
use crate::model::{Data, Value};

/// An array's size. Its values have the first index fastest.
#[derive(Clone, Debug)]
pub enum Shape {
    Scalar,
    /// A vector, in a language that has no others.
    Row(usize),
    Column(usize),
    /// The axes are the same in every language.
    Plain(Vec<usize>),
    Ordered(Axes, Vec<usize>),
}

impl Shape {
    /// The size where every array has two axes or more.
    pub fn dims(&self) -> Vec<usize> {
        match self {
            Self::Scalar => vec![1, 1],
            Self::Row(count) => vec![1, *count],
            Self::Column(count) => vec![*count, 1],
            Self::Plain(dims) | Self::Ordered(_, dims) => dims.clone(),
        }
    }
}

/// The name of a struct's member.
#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    /// One of the core's, which each language spells in its way.
    Core(&'static str),
    Setting(Setting),
    /// One that stays as it is.
    Own(String),
}

impl Name {
    /// In the core's spelling.
    pub fn text(&self) -> &str {
        match self {
            Self::Core(name) => name,
            Self::Setting(setting) => setting.name(),
            Self::Own(name) => name,
        }
    }
}

/// Where a value lies among a command's inputs, which are structs or lists of them.
#[derive(Clone, Debug)]
pub struct Origin {
    pub input: &'static str,
    pub element: usize,
    /// A member, and any members within that.
    pub path: Vec<String>,
}

/// One result.
#[derive(Clone)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Output {
    Empty,
    Array(Shape, Data),
    Text(String),
    /// Text that names settings as an error's does, for the front end to respell.
    Message(String),
    /// A struct.
    Record(Vec<(Name, Output)>),
    /// So many structs with these members. Each is made when it is wanted, as there may be one for every frame of a run.
    Records(Vec<Name>, usize, Arc<dyn Fn(usize) -> Vec<Output> + Send + Sync>),
    /// A value that the command was given. The front end has it, so it is not copied, and may be of any type.
    Given(Origin),
}

impl Output {
    pub(crate) fn number(value: f64) -> Self {
        Self::Array(Shape::Scalar, Data::Double(vec![value]))
    }

    pub(crate) fn whole(value: usize) -> Self {
        Self::Array(Shape::Scalar, Data::Whole(vec![value as i64]))
    }

    /// A setting's one number. Those that count something are whole.
    pub(crate) fn of_setting(setting: Setting, value: f64) -> Self {
        let is_count = matches!(setting, Setting::ProcessingType | Setting::NumberOfSurfaces);
        if is_count { Self::whole(value as usize) } else { Self::number(value) }
    }

    pub(crate) fn row(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        Self::Array(Shape::Row(values.len()), Data::Double(values))
    }

    /// One number, or else a row.
    pub(crate) fn numbers(values: impl IntoIterator<Item = f64>) -> Self {
        match Vec::from_iter(values)[..] {
            [value] => Self::number(value),
            ref values => Self::row(values.iter().copied()),
        }
    }

    pub(crate) fn column(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        Self::Array(Shape::Column(values.len()), Data::Double(values))
    }

    /// A row or a column of indices from 0, in a language that counts from `first`.
    pub(crate) fn indices(shape: fn(usize) -> Shape, indices: impl IntoIterator<Item = usize>, first: usize) -> Self {
        let values = Vec::from_iter(indices.into_iter().map(|index| (index + first) as i64));
        Self::Array(shape(values.len()), Data::Whole(values))
    }

    pub(crate) fn doubles(dims: Vec<usize>, values: Vec<f64>) -> Self {
        Self::Array(Shape::Plain(dims), Data::Double(values))
    }

    /// A matrix with some columns of each of some rows.
    pub(crate) fn table<R: AsRef<[f64]>>(rows: &[R], columns: impl IntoIterator<Item = usize>) -> Self {
        let columns = Vec::from_iter(columns);
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        columns.iter().for_each(|&column| values.extend(rows.iter().map(|row| row.as_ref()[column])));
        Self::doubles(vec![rows.len(), columns.len()], values)
    }

    /// Rows of `[x y z]`, or with no y of `[x z]`.
    pub(crate) fn points(points: &[[f64; 3]], has_y: bool) -> Self {
        Self::table(points, (0..3).filter(|&axis| has_y || axis != 1))
    }

    pub(crate) fn flag(value: bool) -> Self {
        Self::Array(Shape::Scalar, Data::Logical(vec![value]))
    }

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn record(members: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Record(members.into_iter().map(|(name, member)| (Name::Core(name), member)).collect())
    }

    /// A struct for each of some items.
    pub(crate) fn records<T: Send + Sync + 'static, const N: usize>(
        names: [&'static str; N],
        items: Vec<T>,
        members: impl Fn(&T) -> [Self; N] + Send + Sync + 'static,
    ) -> Self {
        Self::Records(names.map(Name::Core).into(), items.len(), Arc::new(move |index| members(&items[index]).into()))
    }

    /// As an input. Only arrays, text and one struct of those have such a form.
    pub(crate) fn view(&self) -> Value<'_> {
        match self {
            Self::Array(shape, data) => data.view(shape.dims()),
            Self::Text(text) => Value::Text(text.clone()),
            Self::Record(members) => Value::record(members.iter().map(|(name, member)| (name.text(), member.view()))),
            _ => Value::Empty,
        }
    }
}

impl From<Vec<Warning>> for Output {
    fn from(warnings: Vec<Warning>) -> Self {
        Self::records(["identifier", "message"], warnings, |warning| {
            [Self::text(warning.id), Self::Message(warning.message.clone())]
        })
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

impl Reply {
    pub(crate) fn new(output: Output, warnings: impl IntoIterator<Item = Warning>) -> Self {
        Self { outputs: vec![output], warnings: warnings.into_iter().collect() }
    }
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        Self::new(output, [])
    }
}
