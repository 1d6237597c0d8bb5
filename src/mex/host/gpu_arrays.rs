//! Borrows and makes MATLAB's `gpuArray`s.
//!
//! Their functions come with the Parallel Computing Toolbox, so they are looked up when the first is wanted. Like the
//! host's others they may raise, and the wrappers are then destroyed as the stack unwinds.

use std::ffi::{c_int, c_void};
use std::slice;

use libloading::Library;
use mex_sys::mxArray;
use once_cell::sync::Lazy;

use super::api::{self, mwSize, mxClassID, mxComplexity};
use crate::beamform::output::ImageShape;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::{Class, DeviceArray};

/// The library in newer releases, and in older ones.
const LIBRARIES: [&str; 2] =
    if cfg!(windows) { ["gpumexbinder.dll", "gpu.dll"] } else { ["libmwgpumexbinder.so", "libmwgpu.so"] };
const SUCCESS: c_int = 0;
const DO_NOT_INITIALIZE: c_int = 0;

const CLASSES: [(mxClassID::Type, Class); 10] = [
    (mxClassID::mxDOUBLE_CLASS, Class::Double),
    (mxClassID::mxSINGLE_CLASS, Class::Single),
    (mxClassID::mxINT8_CLASS, Class::Int8),
    (mxClassID::mxUINT8_CLASS, Class::Uint8),
    (mxClassID::mxINT16_CLASS, Class::Int16),
    (mxClassID::mxUINT16_CLASS, Class::Uint16),
    (mxClassID::mxINT32_CLASS, Class::Int32),
    (mxClassID::mxUINT32_CLASS, Class::Uint32),
    (mxClassID::mxINT64_CLASS, Class::Int64),
    (mxClassID::mxUINT64_CLASS, Class::Uint64),
];

/// A pointer to an `mxGPUArray`.
type Handle = *const c_void;

macro_rules! functions {
    ($($name:ident($($input:ty),*) -> $output:ty;)+) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C-unwind" fn($($input),*) -> $output,)+
            _library: Library,
        }

        impl Functions {
            fn load(file: &str) -> Option<Self> {
                // SAFETY: this is the host's own library, and the types are those of its mxGPUArray.h.
                unsafe {
                    let library = Library::new(file).ok()?;
                    Some(Self { $($name: *library.get(stringify!($name)).ok()?,)+ _library: library })
                }
            }
        }
    };
}

functions! {
    mxInitGPU() -> c_int;
    mxIsGPUArray(*const mxArray) -> c_int;
    mxGPUIsValidGPUData(*const mxArray) -> c_int;
    mxGPUCreateFromMxArray(*const mxArray) -> Handle;
    mxGPUIsSparse(Handle) -> c_int;
    mxGPUGetClassID(Handle) -> mxClassID::Type;
    mxGPUGetComplexity(Handle) -> mxComplexity::Type;
    mxGPUGetNumberOfDimensions(Handle) -> mwSize;
    mxGPUGetDimensions(Handle) -> *const mwSize;
    mxGPUGetDataReadOnly(Handle) -> *const c_void;
    mxGPUCreateGPUArray(mwSize, *const mwSize, mxClassID::Type, mxComplexity::Type, c_int) -> Handle;
    mxGPUGetData(Handle) -> *mut c_void;
    mxGPUCreateMxArrayOnGPU(Handle) -> *mut mxArray;
    mxGPUDestroyGPUArray(Handle) -> ();
}

static FUNCTIONS: Lazy<Option<Functions>> =
    Lazy::new(|| if cfg!(octave) { None } else { LIBRARIES.into_iter().find_map(Functions::load) });

/// An `mxGPUArray`, which keeps its device memory alive.
struct Wrapper(&'static Functions, Handle);

impl Wrapper {
    fn new(functions: &'static Functions, handle: Handle) -> Option<Self> {
        (!handle.is_null()).then(|| Self(functions, handle))
    }
}

impl Drop for Wrapper {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and is destroyed once.
        unsafe { (self.0.mxGPUDestroyGPUArray)(self.1) }
    }
}

pub struct GpuArray {
    pub memory: DeviceArray,
    wrapper: Wrapper,
}

/// # Safety
/// As for [`DeviceArray::real`].
unsafe fn lent(data: *const c_void, class: Class, is_complex: bool, dims: &[usize]) -> DeviceArray {
    // SAFETY: the caller vouches for the memory.
    unsafe { (if is_complex { DeviceArray::complex } else { DeviceArray::real })(data as u64, class, dims) }
}

impl GpuArray {
    /// An input, if it is a full `gpuArray` with some numbers, and the library is there. Any other is for `gather`.
    ///
    /// # Safety
    /// `array` must be a live input of this call.
    pub unsafe fn borrow(array: *const mxArray) -> Option<Self> {
        // SAFETY: the array is live, and a wrapper is asked only what its kind has. The dimensions are copied before
        // they are freed. MATLAB leaves an input alone until the call returns.
        unsafe {
            if array.is_null() || std::ffi::CStr::from_ptr(api::mxGetClassName(array)) != c"gpuArray" {
                return None;
            }
            let functions = FUNCTIONS.as_ref().filter(|functions| (functions.mxInitGPU)() == SUCCESS)?;
            // A reset leaves a gpuArray with no data.
            if (functions.mxIsGPUArray)(array) == 0 || (functions.mxGPUIsValidGPUData)(array) == 0 {
                return None;
            }
            let wrapper = Wrapper::new(functions, (functions.mxGPUCreateFromMxArray)(array))?;
            let (handle, id) = (wrapper.1, (functions.mxGPUGetClassID)(wrapper.1));
            let &(_, class) = CLASSES.iter().find(|known| known.0 == id)?;
            let (count, sizes) =
                ((functions.mxGPUGetNumberOfDimensions)(handle), (functions.mxGPUGetDimensions)(handle));
            let dims = Vec::from_iter(slice::from_raw_parts(sizes, count as _).iter().map(|&size| size as _));
            api::mxFree(sizes.cast_mut().cast());
            if dims.contains(&0) || (functions.mxGPUIsSparse)(handle) != 0 {
                return None;
            }
            let is_complex = (functions.mxGPUGetComplexity)(handle) == mxComplexity::mxCOMPLEX;
            Some(Self { memory: lent((functions.mxGPUGetDataReadOnly)(handle), class, is_complex, &dims), wrapper })
        }
    }

    /// The image that the call will return.
    pub fn new(shape: &ImageShape, dims: &[usize]) -> Result<Self> {
        const MEND: &str = "Remove Setup.OutputDevice, or set it to 'cpu'.";
        let Some(functions) = FUNCTIONS.as_ref() else {
            let reason = if cfg!(octave) {
                "Octave has no gpuArray"
            } else {
                "MATLAB's GPU library was not found: gpuArray needs the Parallel Computing Toolbox"
            };
            fail!(Gpu, "Setup.OutputDevice is 'gpu', but {reason}. {MEND}");
        };
        let (class, is_complex) = shape.class.on_device();
        let &(id, _) = CLASSES.iter().find(|known| known.1 == class).expect("every class is listed");
        let complexity = if is_complex { mxComplexity::mxCOMPLEX } else { mxComplexity::mxREAL };
        let kept = dims.iter().rposition(|&size| size != 1).map_or(0, |last| last + 1).max(2);
        let sizes = Vec::from_iter(dims[..kept].iter().map(|&size| size as mwSize));
        // SAFETY: the count is that of `sizes`, and nobody else has the new array. The call writes all of it.
        unsafe {
            if (functions.mxInitGPU)() != SUCCESS {
                fail!(Gpu, "Setup.OutputDevice is 'gpu', but MATLAB cannot use a GPU, and gpuDevice says why. {MEND}");
            }
            let handle = (functions.mxGPUCreateGPUArray)(kept as _, sizes.as_ptr(), id, complexity, DO_NOT_INITIALIZE);
            let Some(wrapper) = Wrapper::new(functions, handle) else {
                return Err(memory::with_mend(memory::exhausted("GPU", "the image", shape.bytes())));
            };
            Ok(Self { memory: lent((functions.mxGPUGetData)(handle), class, is_complex, dims), wrapper })
        }
    }

    pub fn into_array(self) -> *mut mxArray {
        // SAFETY: the wrapper is live, and goes into one array only.
        unsafe { (self.wrapper.0.mxGPUCreateMxArrayOnGPU)(self.wrapper.1) }
    }
}
