//! Arrays on a GPU, as DLPack lends them.

use std::ffi::c_void;
use std::slice;

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::beamform::output::ImageClass;
use crate::error::{Error, Kind, Result, fail, verbatim};
use crate::model::{Class, DeviceArray};

/// `DLTensor`, with which a `DLManagedTensor` begins.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device: [i32; 2],
    axes: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    offset: u64,
}

/// The capsule is kept and not consumed, so its owner's own destructor ends the loan.
pub struct Lent {
    pub memory: DeviceArray,
    _capsule: Py<PyCapsule>,
}

impl Lent {
    /// An array in C's order, whose axes the core counts from the last.
    pub fn of(capsule: &Bound<PyCapsule>) -> Result<Self> {
        let Ok(pointer) = capsule.pointer_checked(Some(c"dltensor")) else {
            fail!(Class, "`rf` gave no DLPack tensor. Give an array of CuPy or PyTorch.");
        };
        // SAFETY: a capsule of this name holds a tensor, whose shape and any strides have a value for each axis.
        let (tensor, shape, strides) = unsafe {
            let tensor: &Tensor = pointer.cast().as_ref();
            let list = |start: *const i64| {
                (!start.is_null()).then(|| slice::from_raw_parts(start, tensor.axes.max(0) as usize))
            };
            (tensor, list(tensor.shape).unwrap_or_default(), list(tensor.strides))
        };
        let mut step = 1;
        let mut follows =
            |(&size, &stride): (&i64, &i64)| size < 2 || stride == std::mem::replace(&mut step, stride * size);
        if !strides.is_none_or(|strides| shape.iter().zip(strides).rev().all(&mut follows)) {
            fail!(Value, "`rf` has gaps or is out of order on its GPU; expected C's order. Make a contiguous copy.");
        }
        let (class, is_complex) = match (tensor.code, tensor.bits, tensor.lanes) {
            (0, 16, 1) => (Class::Int16, false),
            (0, 32, 1) => (Class::Int32, false),
            (2, 32, 1) | (5, 64, 1) => (Class::Single, tensor.code == 5),
            (2, 64, 1) | (5, 128, 1) => (Class::Double, tensor.code == 5),
            _ => fail!(
                Class,
                "`rf` is on a GPU, in a type that is not int16, int32, float32, float64 or complex. Convert it."
            ),
        };
        let mut dims = Vec::from_iter(shape.iter().rev().map(|&size| size.max(0) as usize));
        dims.resize(dims.len().max(2), 1);
        let address = tensor.data as u64 + tensor.offset;
        // SAFETY: the capsule keeps the memory, and its owner has lent it for this call.
        let memory = unsafe {
            if is_complex {
                DeviceArray::complex(address, class, &dims)
            } else {
                DeviceArray::real(address, class, &dims)
            }
        };
        Ok(Self { memory, _capsule: capsule.clone().unbind() })
    }

    /// An image, which the frames' own library is to `allocate`.
    pub fn allocated(allocate: Option<&Py<PyAny>>, dims: &[usize], class: ImageClass) -> Result<Self> {
        let Some(allocate) = allocate else {
            fail!(
                Value,
                "`output_device` is 'gpu', but `rf` is on the host, so no library is known to make the image in. Move `rf` to the GPU."
            );
        };
        let kind = match class {
            ImageClass::Single => "float32",
            ImageClass::Int32 => "int32",
            ImageClass::Complex => "complex64",
        };
        Python::attach(|py| {
            let made = allocate.bind(py).call1((Vec::from_iter(dims.iter().rev().copied()), kind));
            let capsule = made.and_then(|own| Ok(own.cast_into::<PyCapsule>()?)).map_err(|cause| {
                let message = format!(
                    "The library of `rf` could not make the image on its GPU: {}",
                    verbatim(&cause.to_string())
                );
                Error::new(Kind::TooLarge, message)
            });
            Self::of(&capsule?)
        })
    }
}
