//! Numbers that the core has made or read, for a front end to take.

use std::ops::Range;

use bytemuck::cast_slice;
use num_complex::Complex32;

use super::numbers::Numbers;
use super::value::{Array, Value};
use crate::error::Result;
use crate::memory;

/// The values of an array.
#[derive(Clone, Debug)]
pub enum Data {
    Double(Vec<f64>),
    Single(Vec<f32>),
    Complex(Vec<Complex32>),
    Int16(Vec<i16>),
    Int32(Vec<i32>),
    Bytes(Vec<u8>),
    Logical(Vec<bool>),
    /// Counts or indices, in whatever type a language has for them.
    Whole(Vec<i64>),
}

impl Data {
    /// The real parts, and any imaginary ones.
    pub fn parts(&self) -> (Numbers<'_>, Option<Numbers<'_>>) {
        let real = match self {
            Self::Double(values) => Numbers::Double(values),
            Self::Single(values) => Numbers::Single(values),
            Self::Int16(values) => Numbers::Int16(values),
            Self::Int32(values) => Numbers::Int32(values),
            Self::Bytes(values) => Numbers::Uint8(values),
            Self::Logical(values) => Numbers::Logical(cast_slice(values)),
            Self::Whole(values) => Numbers::Int64(values),
            Self::Complex(values) => {
                let pairs: &[f32] = cast_slice(values);
                return (Numbers::SinglePart(pairs), Some(Numbers::SinglePart(pairs.get(1..).unwrap_or_default())));
            }
        };
        (real, None)
    }

    /// Room for so many values, in the type that holds some numbers.
    pub fn like(real: Numbers, is_complex: bool, count: usize) -> Result<Self> {
        const WHAT: &str = "the frames";
        Ok(match real {
            _ if is_complex => Self::Complex(memory::reserved(WHAT, count)?),
            Numbers::Int16(_) => Self::Int16(memory::reserved(WHAT, count)?),
            Numbers::Int32(_) => Self::Int32(memory::reserved(WHAT, count)?),
            Numbers::Single(_) => Self::Single(memory::reserved(WHAT, count)?),
            _ => Self::Double(memory::reserved(WHAT, count)?),
        })
    }

    /// Appends some of the numbers that it was made [like](Self::like).
    pub fn extend(&mut self, (real, imaginary): (Numbers, Option<Numbers>), indices: impl Iterator<Item = usize>) {
        match (self, real) {
            (Self::Int16(values), Numbers::Int16(from)) => values.extend(indices.map(|k| from[k])),
            (Self::Int32(values), Numbers::Int32(from)) => values.extend(indices.map(|k| from[k])),
            (Self::Single(values), Numbers::Single(from)) => values.extend(indices.map(|k| from[k])),
            (Self::Double(values), _) => values.extend(indices.map(|k| real.at(k))),
            (Self::Complex(values), _) => {
                values.extend(
                    indices.map(|k| Complex32::new(real.at(k) as f32, imaginary.map_or(0.0, |own| own.at(k)) as f32)),
                );
            }
            _ => unreachable!("it was made like these"),
        }
    }

    /// Sets some values to 0.
    pub fn clear(&mut self, range: Range<usize>) {
        match self {
            Self::Double(values) => values[range].fill(0.0),
            Self::Single(values) => values[range].fill(0.0),
            Self::Complex(values) => values[range].fill(Complex32::ZERO),
            Self::Int16(values) => values[range].fill(0),
            Self::Int32(values) => values[range].fill(0),
            Self::Bytes(values) => values[range].fill(0),
            Self::Logical(values) => values[range].fill(false),
            Self::Whole(values) => values[range].fill(0),
        }
    }

    /// As an input of this size.
    pub fn view(&self, dims: Vec<usize>) -> Value<'_> {
        let (real, imaginary) = self.parts();
        Value::Array(Array { dims, real, imaginary })
    }
}
