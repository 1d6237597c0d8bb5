//! Builds the host's arrays. The host frees any that a call does not return.

use std::ffi::{CString, c_char};
use std::slice;

use mex_sys::mxArray;

use super::api::{self, mxClassID, mxComplexity};
use crate::api::mat_names::{field_for, name_of};
use crate::api::{Name, Output};
use crate::beamform::output::{Image, ImageClass, ImageShape};
use crate::error::Result;
use crate::memory;
use crate::mex::message::Spelling;
use crate::model::Data;

fn zeros(dims: &[usize], class: mxClassID::Type, complexity: mxComplexity::Type) -> *mut mxArray {
    let dims: Vec<api::mwSize> = dims.iter().map(|&size| size as _).collect();
    // SAFETY: the count is that of `dims`.
    unsafe { api::mxCreateNumericArray(dims.len() as _, dims.as_ptr(), class, complexity) }
}

/// The image that the call will return.
pub struct ImageArray {
    array: *mut mxArray,
    shape: ImageShape,
    parts: [*mut std::ffi::c_void; 2],
}

impl ImageArray {
    pub fn new(class: ImageClass, dims: &[usize]) -> Result<Self> {
        let shape = ImageShape { class, dims: [dims.iter().product(), 1, 1] };
        let complex = shape.class == ImageClass::Complex;
        let class = if shape.class == ImageClass::Int32 { mxClassID::mxINT32_CLASS } else { mxClassID::mxSINGLE_CLASS };
        let array = zeros(dims, class, if complex { mxComplexity::mxCOMPLEX } else { mxComplexity::mxREAL });
        // SAFETY: the array is live and numeric, and only a complex one is asked for its imaginary part.
        let parts = (!array.is_null()).then(|| unsafe {
            [api::mxGetData(array), if complex { api::mxGetImagData(array) } else { api::mxGetData(array) }]
        });
        // Octave gives an array with no data when the memory has run out.
        match parts.filter(|parts| parts.iter().all(|part| !part.is_null())) {
            Some(parts) => Ok(Self { array, shape, parts }),
            None => Err(memory::with_mend(memory::exhausted("host", "the image", shape.bytes()))),
        }
    }

    pub fn memory(&mut self) -> Image<'_> {
        let ([real, imaginary], count) = (self.parts, self.shape.count());
        // SAFETY: the host made each part for `count` values of this class, and nobody else has the array yet.
        unsafe {
            match self.shape.class {
                ImageClass::Single => Image::Single(slice::from_raw_parts_mut(real.cast(), count)),
                ImageClass::Int32 => Image::Int32(slice::from_raw_parts_mut(real.cast(), count)),
                ImageClass::Complex => Image::Complex(
                    slice::from_raw_parts_mut(real.cast(), count),
                    slice::from_raw_parts_mut(imaginary.cast(), count),
                ),
            }
        }
    }

    pub fn into_array(self) -> *mut mxArray {
        self.array
    }
}

/// The host's array for an output.
pub fn array(output: Output) -> Result<*mut mxArray> {
    match output {
        Output::Empty => numbers(&[0, 0], Data::Double(Vec::new())),
        Output::Array(shape, data) => numbers(&shape.dims(), data),
        Output::Text(own) => Ok(text(&own)),
        Output::Message(message) => Ok(text(&Spelling::default().text(&message))),
        Output::Record(members) => {
            let (names, values): (Vec<Name>, Vec<Output>) = members.into_iter().unzip();
            structs(&names, [values].into_iter())
        }
        Output::Records(names, count, members) => structs(&names, (0..count).map(&*members)),
        // The toolbox looks it up.
        Output::Given(origin) => array(Output::record([
            ("given_input", Output::text(origin.input)),
            ("element", Output::whole(origin.element + 1)),
            ("path", Output::records(["name"], origin.path, |name| [Output::text(name)])),
        ])),
    }
}

fn numbers(dims: &[usize], data: Data) -> Result<*mut mxArray> {
    let numeric = |class| zeros(dims, class, mxComplexity::mxREAL);
    let bytes = data.parts().0.bytes(0..dims.iter().product()).len();
    // The host makes its array while ours is there, and raises an error of its own if it cannot.
    if bytes >= memory::LARGE_BYTES {
        memory::expect_room("the outputs", bytes).map_err(memory::with_mend)?;
    }
    // SAFETY: each array is new, has the size of `dims`, and is of the class of its values. A logical is one byte.
    unsafe {
        match data {
            Data::Double(values) => filled(numeric(mxClassID::mxDOUBLE_CLASS), dims, &values),
            Data::Whole(values) => numbers(dims, Data::Double(values.into_iter().map(|value| value as f64).collect())),
            Data::Single(values) => filled(numeric(mxClassID::mxSINGLE_CLASS), dims, &values),
            Data::Int16(values) => filled(numeric(mxClassID::mxINT16_CLASS), dims, &values),
            Data::Int32(values) => filled(numeric(mxClassID::mxINT32_CLASS), dims, &values),
            Data::Bytes(values) => filled(numeric(mxClassID::mxUINT8_CLASS), dims, &values),
            Data::Logical(values) => {
                let sizes: Vec<api::mwSize> = dims.iter().map(|&size| size as _).collect();
                filled(api::mxCreateLogicalArray(sizes.len() as _, sizes.as_ptr()), dims, &values)
            }
            Data::Complex(values) => {
                let mut array = ImageArray::new(ImageClass::Complex, dims)?;
                if let Image::Complex(real, imaginary) = array.memory() {
                    real.iter_mut().zip(imaginary).zip(values).for_each(|((re, im), z)| (*re, *im) = (z.re, z.im));
                }
                Ok(array.into_array())
            }
        }
    }
}

/// # Safety
/// `array` must be null or new, and hold values of type `T` in the size of `dims`.
unsafe fn filled<T: Copy>(array: *mut mxArray, dims: &[usize], values: &[T]) -> Result<*mut mxArray> {
    let values = &values[..dims.iter().product()];
    // SAFETY: the caller vouches for the array's class and size.
    unsafe {
        match (!array.is_null()).then(|| api::mxGetData(array).cast::<T>()) {
            Some(data) if !data.is_null() => data.copy_from_nonoverlapping(values.as_ptr(), values.len()),
            // An empty array may have no data. Nor has any other in Octave, once the memory has run out.
            Some(_) if values.is_empty() => {}
            _ => return Err(memory::with_mend(memory::exhausted("host", "the outputs", size_of_val(values)))),
        }
    }
    Ok(array)
}

fn text(text: &str) -> *mut mxArray {
    let text = CString::new(text).unwrap_or_default();
    // SAFETY: the string ends in a zero.
    unsafe { api::mxCreateString(text.as_ptr()) }
}

/// A row of structs, whose members come in the order of the core's `names`.
fn structs(names: &[Name], elements: impl ExactSizeIterator<Item = Vec<Output>>) -> Result<*mut mxArray> {
    let spelt = |name: &Name| match name {
        Name::Core(name) => field_for(name),
        Name::Setting(setting) => name_of(*setting).into(),
        Name::Own(name) => name.clone(),
    };
    let owned: Vec<CString> = names.iter().map(|name| CString::new(spelt(name)).unwrap_or_default()).collect();
    let mut pointers: Vec<*const c_char> = owned.iter().map(|name| name.as_ptr()).collect();
    // SAFETY: the names outlive the call that copies them, every index is in range, and each value is new.
    unsafe {
        let structs = api::mxCreateStructMatrix(1, elements.len() as _, names.len() as _, pointers.as_mut_ptr());
        for (index, members) in elements.enumerate() {
            for (field, member) in (0..names.len()).zip(members) {
                api::mxSetFieldByNumber(structs, index as _, field as _, array(member)?);
            }
        }
        Ok(structs)
    }
}
