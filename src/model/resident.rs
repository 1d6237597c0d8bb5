//! Arrays that the caller keeps in a GPU's memory.

use std::ops::Range;

use bytemuck::cast_slice;

use super::numbers::Numbers;

/// The type of the numbers in a [`DeviceArray`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Class {
    Double,
    Single,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
}

impl Class {
    /// The size of one number.
    pub fn bytes(self) -> usize {
        self.numbers(&[0], 1).bytes(0..1).len()
    }

    /// The first `count` numbers in some memory.
    pub(crate) fn numbers(self, words: &[u64], count: usize) -> Numbers<'_> {
        match self {
            Self::Double => Numbers::Double(&cast_slice(words)[..count]),
            Self::Single => Numbers::Single(&cast_slice(words)[..count]),
            Self::Int8 => Numbers::Int8(&cast_slice(words)[..count]),
            Self::Uint8 => Numbers::Uint8(&cast_slice(words)[..count]),
            Self::Int16 => Numbers::Int16(&cast_slice(words)[..count]),
            Self::Uint16 => Numbers::Uint16(&cast_slice(words)[..count]),
            Self::Int32 => Numbers::Int32(&cast_slice(words)[..count]),
            Self::Uint32 => Numbers::Uint32(&cast_slice(words)[..count]),
            Self::Int64 => Numbers::Int64(&cast_slice(words)[..count]),
            Self::Uint64 => Numbers::Uint64(&words[..count]),
        }
    }
}

/// An array in a GPU's memory, first index fastest. It borrows that memory, and never frees it.
///
/// A call that is given one first waits for all the work that is queued in its CUDA context, and has finished with it
/// on return. Each call asks the driver whether it is device memory, and whether its allocation is long enough.
#[derive(Debug)]
pub struct DeviceArray {
    pub(crate) address: u64,
    pub(crate) class: Class,
    pub(crate) is_complex: bool,
    pub(crate) dims: Vec<usize>,
}

// The driver can tell that an address is in an allocation, but not whose that is.
#[allow(unsafe_code)]
impl DeviceArray {
    /// Real numbers at a `CUdeviceptr`.
    ///
    /// # Safety
    /// During each call that is given the array, any device memory that it covers must be the caller's to lend: nobody
    /// else may write or free it, nor read it if it takes the image.
    pub unsafe fn real(address: u64, class: Class, dims: &[usize]) -> Self {
        Self { address, class, is_complex: false, dims: dims.to_vec() }
    }

    /// Complex numbers, each with its real part and then its imaginary part.
    ///
    /// # Safety
    /// As for [`real`](Self::real).
    pub unsafe fn complex(address: u64, class: Class, dims: &[usize]) -> Self {
        Self { address, class, is_complex: true, dims: dims.to_vec() }
    }
}

impl DeviceArray {
    /// How many values it holds. A complex value counts once.
    pub fn count(&self) -> usize {
        self.dims.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    /// The numbers in a value.
    pub(crate) fn parts(&self) -> usize {
        1 + usize::from(self.is_complex)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.count().saturating_mul(self.parts() * self.class.bytes())
    }

    /// The address of the value at `index`.
    pub(crate) fn at(&self, index: usize) -> u64 {
        assert!(index <= self.count());
        self.address + (index * self.parts() * self.class.bytes()) as u64
    }

    /// Some of its values.
    pub(crate) fn part(&self, values: Range<usize>) -> Self {
        assert!(values.end <= self.count());
        Self { address: self.at(values.start), dims: vec![values.len()], ..*self }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let starts_in = |a: &Self, b: &Self| a.address.checked_sub(b.address).is_some_and(|gap| gap < b.bytes() as u64);
        starts_in(self, other) || starts_in(other, self)
    }
}
