//! Borrows the host's arrays as plain values.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use mex_sys::{mxArray, mxGetNumberOfElements, mxIsComplex, mxIsSparse};

use super::api;
use crate::api::mat_names::{self as names, GEOMETRY, NAMES, RF_DATA};
use crate::api::{Action, Array, MEMBERS, Setting, Value};
use crate::error::Result;
use crate::memory;
use crate::mex::call::{command_named, uploads};
use crate::mex::toolbox;
use crate::model::Numbers;

/// How much of a struct is read.
#[derive(Clone, Copy)]
struct Reach {
    depth: usize,
    /// Whether the user's own fields are left out.
    only_settings: bool,
}

/// `Setup`, and `Surfaces` in it.
const SETTINGS: Reach = Reach { depth: 2, only_settings: true };
/// A file's variables, such as `Trans.HVMux`.
const VARIABLES: Reach = Reach { depth: 3, only_settings: false };
/// What the view of one field takes, here and in the host.
const FIELD_BYTES: usize = 1024;

/// The view of each input that the call reads. `lend` is offered the channel data of a call for an image, which is then
/// viewed only if it declines.
///
/// # Safety
/// The arrays must be live, and outlive the views.
pub unsafe fn view_all<'a>(
    arrays: &[*const mxArray],
    mut lend: impl FnMut(*const mxArray) -> bool,
) -> Result<Vec<Value<'a>>> {
    let Some((&first, rest)) = arrays.split_first() else { return Ok(Vec::new()) };
    // SAFETY: the caller vouches for the array.
    let first = unsafe { view(first, SETTINGS) }?;
    let reach = if toolbox::is_asked(&first) { VARIABLES } else { SETTINGS };
    let (frames, skips_large) = match command_named(&first) {
        Some(command) if matches!(command.action, Action::Image(_)) => {
            (command.inputs.iter().position(|&name| name == "rf").map(|position| position + 1), false)
        }
        Some(_) => (None, false),
        None if !reach.only_settings => (None, false),
        None => ((arrays.len() == NAMES.len()).then_some(RF_DATA), !uploads(&first).unwrap_or(false)),
    };
    // Only an upload reads these, so no other call pays to gather them.
    let is_large =
        |position| [Setting::Weights, Setting::LensArrivalTime].iter().any(|&own| GEOMETRY.contains(&(position, own)));
    let mut values = vec![first];
    for (position, &array) in (1..).zip(rest) {
        let is_skipped = skips_large && is_large(position) || frames == Some(position) && lend(array);
        // SAFETY: the caller vouches for the array.
        values.push(if is_skipped { Value::Empty } else { unsafe { view(array, reach) }? });
    }
    Ok(values)
}

/// Whether a call reads a struct's field of this name. The user's own are not converted.
fn reads_field(name: &str) -> bool {
    names::named(name).is_some_and(names::is_field) || MEMBERS.iter().any(|member| member.eq_ignore_ascii_case(name))
}

/// # Safety
/// `text` must be null or end in a zero.
unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: the caller vouches for the zero.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

/// # Safety
/// `array` must be null or live, and outlive the view.
unsafe fn view<'a>(array: *const mxArray, reach: Reach) -> Result<Value<'a>> {
    if array.is_null() {
        return Ok(Value::Empty);
    }
    // SAFETY: the array is live, and each query is made only of a class that has it.
    unsafe {
        let class = owned(api::mxGetClassName(array));
        Ok(match class.as_str() {
            "gpuArray" => converted(array, c"gather", class)?,
            "string" => converted(array, c"char", class)?,
            _ if mxGetNumberOfElements(array) == 0 => Value::Empty,
            "char" => text(array)?,
            "struct" if reach.depth > 0 => structs(array, reach)?,
            _ if mxIsSparse(array) != 0 => Value::Other(format!("sparse {class}")),
            _ => {
                if cfg!(octave) && mxIsComplex(array) != 0 {
                    let bytes = mxGetNumberOfElements(array) * if class == "single" { 8 } else { 16 };
                    memory::expect_room("the copy that Octave makes of a complex input", bytes)?;
                }
                numbers(array, &class).map_or(Value::Other(class), Value::Array)
            }
        })
    }
}

/// The view of what a host function makes of an object. The host frees that when the call returns.
///
/// # Safety
/// As for `view`.
unsafe fn converted<'a>(array: *const mxArray, function: &CStr, class: String) -> Result<Value<'a>> {
    let (mut input, mut output) = (array.cast_mut(), std::ptr::null_mut());
    // SAFETY: one input and room for one output are passed, and neither function changes its input.
    unsafe {
        let failure = api::mexCallMATLABWithTrap(1, &mut output, 1, &mut input, function.as_ptr());
        if !failure.is_null()
            || output.is_null()
            || matches!(owned(api::mxGetClassName(output)).as_str(), "gpuArray" | "string")
        {
            return Ok(Value::Other(format!("{class}, on which {} failed", function.to_string_lossy())));
        }
        view(output, Reach { depth: 0, ..SETTINGS })
    }
}

/// Checks the room for `bytes` for each element of a long array.
///
/// # Safety
/// `array` must be live.
unsafe fn expect_copies(array: *const mxArray, bytes: usize) -> Result<()> {
    // SAFETY: the array is live.
    let count = unsafe { mxGetNumberOfElements(array) };
    if count > 64 { memory::expect_room("a struct array or text", count.saturating_mul(bytes)) } else { Ok(()) }
}

/// # Safety
/// `array` must be a live char array.
unsafe fn text<'a>(array: *const mxArray) -> Result<Value<'a>> {
    // SAFETY: the array is live, and the host's copy of the text is read before it is freed.
    unsafe {
        expect_copies(array, 8)?;
        let copy = api::mxArrayToString(array);
        let text = owned(copy);
        api::mxFree(copy.cast());
        Ok(Value::Text(text))
    }
}

/// # Safety
/// `array` must be a live struct array, and outlive the view.
unsafe fn structs<'a>(array: *const mxArray, reach: Reach) -> Result<Value<'a>> {
    // SAFETY: the array is a live struct, and every index is below the count that the host gave.
    unsafe {
        let names: Vec<String> = (0..api::mxGetNumberOfFields(array))
            .map(|field| owned(api::mxGetFieldNameByNumber(array, field)))
            .collect();
        expect_copies(array, FIELD_BYTES * names.len())?;
        let read = Vec::from_iter(names.iter().map(|name| !reach.only_settings || reads_field(name)));
        let element = |index: usize| {
            let field = |(field, name): (i32, &String)| {
                let value = if read[field as usize] {
                    view(api::mxGetFieldByNumber(array, index as _, field), Reach { depth: reach.depth - 1, ..reach })?
                } else {
                    Value::Empty
                };
                Ok((name.clone(), value))
            };
            (0..).zip(&names).map(field).collect()
        };
        Ok(Value::Structs((0..mxGetNumberOfElements(array)).map(element).collect::<Result<_>>()?))
    }
}

/// # Safety
/// `array` must be live, full and not empty, be of class `class`, and outlive the view.
unsafe fn numbers<'a>(array: *const mxArray, class: &str) -> Option<Array<'a>> {
    macro_rules! reader {
        ($variant:ident) => {
            // SAFETY: the host holds `count` values of this class at `data`.
            |data, count| Numbers::$variant(unsafe { slice::from_raw_parts(data.cast(), count) })
        };
    }
    let read: fn(*mut c_void, usize) -> Numbers<'a> = match class {
        "double" => reader!(Double),
        "single" => reader!(Single),
        "int8" => reader!(Int8),
        "uint8" => reader!(Uint8),
        "int16" => reader!(Int16),
        "uint16" => reader!(Uint16),
        "int32" => reader!(Int32),
        "uint32" => reader!(Uint32),
        "int64" => reader!(Int64),
        "uint64" => reader!(Uint64),
        "logical" => reader!(Logical),
        _ => return None,
    };
    // SAFETY: the array is live and numeric, and its dimensions are copied at once.
    unsafe {
        let count = mxGetNumberOfElements(array);
        let part = |data: *mut c_void| (!data.is_null()).then(|| read(data, count));
        // The imaginary part comes first: asking for it makes Octave split the array, which moves the real part.
        let imaginary = if mxIsComplex(array) != 0 { Some(part(api::mxGetImagData(array))?) } else { None };
        let real = part(api::mxGetData(array))?;
        let dims = slice::from_raw_parts(api::mxGetDimensions(array), api::mxGetNumberOfDimensions(array) as usize);
        Some(Array { dims: dims.iter().map(|&size| size as usize).collect(), real, imaginary })
    }
}
