//! Lists of points, with one in each row.

use super::input::Input;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::shape::{size_along, squeezed};
use crate::model::{Numbers, Unit, Value};

/// What a row may be.
#[derive(Clone, Copy)]
pub struct Form {
    /// The fewest and the most numbers in it.
    pub columns: [usize; 2],
    /// How many of those at most are positions.
    pub positions: usize,
    /// Whether there may be several pages of rows.
    pub has_pages: bool,
    /// How the manual writes it.
    pub written: &'static str,
}

impl Form {
    pub const EITHER: Self = Self { columns: [2, 3], positions: 3, has_pages: false, written: "[x z] or [x y z]" };

    pub fn place(has_y: bool) -> Self {
        let count = 2 + usize::from(has_y);
        Self { columns: [count; 2], written: if has_y { "[x y z]" } else { "[x z]" }, ..Self::EITHER }
    }
}

/// A checked list, as `[count, columns, pages]`.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub values: Numbers<'a>,
    pub count: usize,
    pub columns: usize,
    pub pages: usize,
    pub has_y: bool,
}

impl Rows<'_> {
    pub fn at(&self, row: usize, column: usize, page: usize) -> f64 {
        self.values.at(row + self.count * (column + self.columns * page))
    }

    /// A row's `[x y z]`. With no y it lies at 0.
    pub fn place(&self, row: usize, page: usize) -> [f64; 3] {
        let at = |column| self.at(row, column, page);
        if self.has_y { [at(0), at(1), at(2)] } else { [at(0), 0.0, at(1)] }
    }

    pub fn places(&self) -> Result<Vec<[f64; 3]>> {
        memory::collected("the points", (0..self.count).map(|row| self.place(row, 0)))
    }
}

impl<'a> Input<'a> {
    pub fn rows(&self, form: Form) -> Result<Rows<'a>> {
        let (name, allowed) = (&self.name, form.columns[0]..=form.columns[1]);
        let dims = match self.value {
            Value::Array(array) => array.dims.clone(),
            Value::Empty => vec![0, 0],
            _ => return self.real(&format!("rows of {}", form.written)).map(|_| unreachable!("it is no array")),
        };
        let [mut count, mut columns, pages] = [0, 1, 2].map(|axis| size_along(&dims, axis));
        if squeezed(&dims) == [count] && allowed.contains(&count) {
            (count, columns) = (1, count);
        }
        let held = count * columns * if form.has_pages { pages } else { 1 };
        if !allowed.contains(&columns) || held != self.value.count() || held == 0 {
            let mend = match columns {
                _ if allowed.contains(&count) => " If each point is a column, transpose it.",
                2 if held > 0 && form.columns[0] == 3 => " In a volume, give y too.",
                _ => "",
            };
            fail!(Size, "`{name}` is {}; expected rows of {}.{mend}", self.value.describe(), form.written);
        }
        let (values, positions) = (self.real("real numbers")?.real, form.positions.min(columns));
        let is_position = |index: &usize| index / count % columns < positions;
        Unit::POSITION.check_all(name, (0..held).filter(is_position).map(|index| values.at(index)))?;
        Unit::FINITE.check_all(name, values.iter())?;
        Ok(Rows { values, count, columns, pages, has_y: positions == 3 })
    }
}
