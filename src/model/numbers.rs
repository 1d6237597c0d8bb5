//! Borrowed numbers of any of the host's classes.

use std::ops::Range;

/// The values of an array, in the class that the host holds them in.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Numbers<'a> {
    Double(&'a [f64]),
    Single(&'a [f32]),
    Int8(&'a [i8]),
    Uint8(&'a [u8]),
    Int16(&'a [i16]),
    Uint16(&'a [u16]),
    Int32(&'a [i32]),
    Uint32(&'a [u32]),
    Int64(&'a [i64]),
    Uint64(&'a [u64]),
    Logical(&'a [u8]),
    /// Every second value from the first on, which is one part of interleaved complex numbers.
    DoublePart(&'a [f64]),
    /// The same in single precision.
    SinglePart(&'a [f32]),
}

/// Evaluates `$body` with `$values` bound to the slice, whatever its class.
macro_rules! with_slice {
    ($numbers:expr, $values:ident => $body:expr) => {
        match $numbers {
            Numbers::Double($values) | Numbers::DoublePart($values) => $body,
            Numbers::Single($values) | Numbers::SinglePart($values) => $body,
            Numbers::Int8($values) => $body,
            Numbers::Uint8($values) | Numbers::Logical($values) => $body,
            Numbers::Int16($values) => $body,
            Numbers::Uint16($values) => $body,
            Numbers::Int32($values) => $body,
            Numbers::Uint32($values) => $body,
            Numbers::Int64($values) => $body,
            Numbers::Uint64($values) => $body,
        }
    };
}

// One body serves every class, so some of its casts are to the same type.
#[allow(clippy::unnecessary_cast)]
impl<'a> Numbers<'a> {
    /// The host's name of the class.
    pub fn class(self) -> &'static str {
        match self {
            Self::Double(_) | Self::DoublePart(_) => "double",
            Self::Single(_) | Self::SinglePart(_) => "single",
            Self::Int8(_) => "int8",
            Self::Uint8(_) => "uint8",
            Self::Int16(_) => "int16",
            Self::Uint16(_) => "uint16",
            Self::Int32(_) => "int32",
            Self::Uint32(_) => "uint32",
            Self::Int64(_) => "int64",
            Self::Uint64(_) => "uint64",
            Self::Logical(_) => "logical",
        }
    }

    /// How far apart the values lie.
    #[inline(always)]
    fn stride(self) -> usize {
        1 + usize::from(matches!(self, Self::DoublePart(_) | Self::SinglePart(_)))
    }

    /// The part of the slice that holds some values.
    #[inline(always)]
    fn holding(self, range: Range<usize>) -> Range<usize> {
        let (stride, length) = (self.stride(), with_slice!(self, values => values.len()));
        if stride == 1 { range } else { length.min(stride * range.start)..length.min(stride * range.end) }
    }

    /// How many values there are.
    pub fn count(self) -> usize {
        with_slice!(self, values => values.len()).div_ceil(self.stride())
    }

    /// The value at a 0-based index.
    pub fn at(self, index: usize) -> f64 {
        with_slice!(self, values => values[index * self.stride()] as f64)
    }

    /// Every value in turn.
    pub fn iter(self) -> impl ExactSizeIterator<Item = f64> + Clone {
        (0..self.count()).map(move |index| self.at(index))
    }

    /// The first `count` values.
    pub(crate) fn first(self, count: usize) -> Self {
        macro_rules! cut {
            ($($class:ident),+) => { match self { $(Self::$class(values) => Self::$class(&values[self.holding(0..count)])),+ } };
        }
        cut!(Double, Single, Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Logical, DoublePart, SinglePart)
    }

    /// The memory of some values.
    #[inline(always)]
    pub(crate) fn bytes(self, range: Range<usize>) -> &'a [u8] {
        with_slice!(self, values => bytemuck::cast_slice(&values[self.holding(range)]))
    }

    /// Whether all of `range` is zero.
    pub(crate) fn all_zero(self, range: Range<usize>) -> bool {
        with_slice!(self, values => {
            values[self.holding(range)].iter().step_by(self.stride()).all(|&value| value as f64 == 0.0)
        })
    }

    /// Converts the values from `start` on into `out`. False if one is not finite as a single.
    #[inline(always)]
    pub(crate) fn copy_as_f32(self, start: usize, out: &mut [f32]) -> bool {
        with_slice!(self, values => {
            let (mut largest, source) = (0, &values[self.holding(start..start + out.len())]);
            let mut store = |to: &mut f32, from: f32| {
                *to = from;
                largest = largest.max(from.to_bits() & 0x7fff_ffff);
            };
            if self.stride() == 1 {
                out.iter_mut().zip(source).for_each(|(to, &from)| store(to, from as f32));
            } else if let Some((last, others)) = out.split_last_mut() {
                // The last value may have no partner.
                store(last, source[2 * others.len()] as f32);
                others.iter_mut().zip(source.as_chunks().0).for_each(|(to, &[from, _])| store(to, from as f32));
            }
            largest < f32::INFINITY.to_bits()
        })
    }

    /// Whether `copy_as_i16` can succeed for this class.
    pub(crate) fn may_fit_i16(self) -> bool {
        matches!(self, Self::Int8(_) | Self::Uint8(_) | Self::Int16(_) | Self::Uint16(_) | Self::Int32(_))
    }

    /// Converts the values from `start` on into `out`. False unless every one is kept exactly.
    #[inline(always)]
    pub(crate) fn copy_as_i16(self, start: usize, out: &mut [i16]) -> bool {
        #[inline(always)]
        fn narrow<T: Copy + Into<i32>>(source: &[T], out: &mut [i16]) -> bool {
            let mut spilled = 0;
            for (to, &from) in out.iter_mut().zip(source) {
                *to = from.into() as i16;
                spilled |= from.into().wrapping_add(0x8000);
            }
            spilled >> 16 == 0
        }
        let range = start..start + out.len();
        match self {
            Self::Int8(values) => narrow(&values[range], out),
            Self::Uint8(values) => narrow(&values[range], out),
            Self::Int16(values) => narrow(&values[range], out),
            Self::Uint16(values) => narrow(&values[range], out),
            Self::Int32(values) => narrow(&values[range], out),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Numbers;

    #[test]
    fn narrowing_keeps_exactly_the_int16_range() {
        for (value, fits) in
            [(32767, true), (-32768, true), (32768, false), (-32769, false), (i32::MAX, false), (i32::MIN, false)]
        {
            assert_eq!(Numbers::Int32(&[0, value]).copy_as_i16(0, &mut [0; 2]), fits, "{value}");
        }
    }

    #[test]
    fn each_part_of_interleaved_numbers_reads_as_its_own_values() {
        let pairs = [0.0, 1.0, 0.0, 2.0, 5.0, 3.0];
        let (real, imaginary, mut out) = (Numbers::SinglePart(&pairs), Numbers::SinglePart(&pairs[1..]), [0.0; 2]);
        assert!(imaginary.copy_as_f32(1, &mut out) && out == [2.0, 3.0]);
        assert_eq!([real, imaginary, imaginary.first(2)].map(Numbers::count), [3, 3, 2]);
        assert!(real.all_zero(0..2) && !real.all_zero(1..3) && real.at(2) == 5.0);
    }

    #[test]
    fn a_double_past_the_single_range_is_not_finite() {
        assert!(Numbers::Double(&[1e38]).copy_as_f32(0, &mut [0.0]));
        assert!(!Numbers::Double(&[-1e39]).copy_as_f32(0, &mut [0.0]));
        assert!(!Numbers::Single(&[f32::NAN]).copy_as_f32(0, &mut [0.0]));
    }
}
