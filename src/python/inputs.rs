//! Views of the values that the package has put in a plain form: `None`, text, a NumPy array that has its first index
//! fastest, a dict, a list of dicts, or for anything else a tuple of its type's name.

use std::slice;

use num_complex::{Complex32, Complex64};
use numpy::{Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};

use crate::api::{Arguments, Array, Command, Setting, Settings, Value};
use crate::model::Numbers;

/// The setting of a name or of its short form.
fn setting_named(name: &str) -> Option<Setting> {
    Setting::ALL.iter().copied().find(|setting| setting.name() == name || setting.declaration().alias == Some(name))
}

/// The views last as long as the dicts, which the package makes for one call and shares with nobody.
pub fn arguments<'a>(
    command: &Command,
    given: &'a Bound<PyDict>,
    settings: &'a Bound<PyDict>,
) -> PyResult<Arguments<'a>> {
    let mut arguments = Arguments { inputs: Vec::new(), settings: Settings::new(0), setting_named };
    for (name, value) in members(given)? {
        arguments.inputs.extend(command.inputs.iter().find(|&&own| own == name).map(|&name| (name, value)));
    }
    for (name, value) in members(settings)? {
        setting_named(&name).into_iter().for_each(|setting| arguments.settings.insert(setting, value.clone()));
    }
    Ok(arguments)
}

fn members<'a>(dict: &Bound<PyDict>) -> PyResult<Vec<(String, Value<'a>)>> {
    dict.iter().map(|(name, value)| Ok((name.extract()?, view(&value)?))).collect()
}

fn view<'a>(value: &Bound<PyAny>) -> PyResult<Value<'a>> {
    Ok(if value.is_none() {
        Value::Empty
    } else if let Ok(array) = value.cast::<PyUntypedArray>() {
        numbers(array).unwrap_or_else(|| Value::Other(format!("{} array", array.dtype())))
    } else if let Ok(text) = value.cast::<PyString>() {
        Value::Text(text.to_string_lossy().into_owned())
    } else if let Ok(dict) = value.cast::<PyDict>() {
        Value::Structs(vec![members(dict)?])
    } else if let Ok(list) = value.cast::<PyList>() {
        Value::Structs(list.iter().map(|element| members(element.cast()?)).collect::<PyResult<_>>()?)
    } else {
        Value::Other(value.get_item(0)?.extract()?)
    })
}

/// The values of an array of `T`, each as some `P`.
fn values<'a, T: Element, P>(array: &Bound<PyUntypedArray>) -> Option<&'a [P]> {
    let start = array.cast::<PyArrayDyn<T>>().ok()?.data().cast::<P>();
    let fits = array.is_fortran_contiguous() && start.is_aligned();
    // SAFETY: its memory is that many aligned values in a row. The call's dict holds it, so it is neither freed nor resized.
    fits.then(|| unsafe { slice::from_raw_parts(start, array.len() * size_of::<T>() / size_of::<P>()) })
}

fn numbers<'a>(array: &Bound<PyUntypedArray>) -> Option<Value<'a>> {
    if array.is_empty() {
        return Some(Value::Empty);
    }
    let dims = match *array.shape() {
        [] => vec![1, 1],
        [count] => vec![1, count],
        ref dims => dims.to_vec(),
    };
    let kind = array.dtype();
    let real = match (kind.kind(), kind.itemsize()) {
        (b'f', 8) => Numbers::Double(values::<f64, _>(array)?),
        (b'f', 4) => Numbers::Single(values::<f32, _>(array)?),
        (b'c', 16) => Numbers::DoublePart(values::<Complex64, _>(array)?),
        (b'c', 8) => Numbers::SinglePart(values::<Complex32, _>(array)?),
        (b'i', 1) => Numbers::Int8(values::<i8, _>(array)?),
        (b'i', 2) => Numbers::Int16(values::<i16, _>(array)?),
        (b'i', 4) => Numbers::Int32(values::<i32, _>(array)?),
        (b'i', 8) => Numbers::Int64(values::<i64, _>(array)?),
        (b'u', 1) => Numbers::Uint8(values::<u8, _>(array)?),
        (b'u', 2) => Numbers::Uint16(values::<u16, _>(array)?),
        (b'u', 4) => Numbers::Uint32(values::<u32, _>(array)?),
        (b'u', 8) => Numbers::Uint64(values::<u64, _>(array)?),
        (b'b', 1) => Numbers::Logical(values::<bool, _>(array)?),
        _ => return None,
    };
    let imaginary = match real {
        Numbers::DoublePart(pairs) => Some(Numbers::DoublePart(&pairs[1..])),
        Numbers::SinglePart(pairs) => Some(Numbers::SinglePart(&pairs[1..])),
        _ => None,
    };
    Some(Value::Array(Array { dims, real, imaginary }))
}
