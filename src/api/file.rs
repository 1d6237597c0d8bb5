//! The command that reads an HDF5 file.

use std::path::PathBuf;

use super::arguments::Arguments;
use super::input::Input;
use super::output::{Output, Reply};
use super::sessions::Sessions;
use super::value::{Array, Value};
use crate::error::{Error, Result, fail, verbatim};
use crate::io::hdf5::{self, Asks, Object, Query};
use crate::memory;
use crate::model::Numbers;

/// With only a path, it describes that object. `firsts` may be `'outline'` for every object in the file, empty for all of a
/// dataset's values, or the indices from which `counts` of them are read along its slowest axes.
pub fn hdf5(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (file, path) =
        (path_of(&arguments.get("file"))?, arguments.get("path").text(|| "Give the path of an object.".into())?);
    let indices = |name| arguments.get(name).indices(0, 1 << 48, "first indices from 0, and counts");
    let asks = match arguments.passed("firsts").map(|input| input.value) {
        None => Asks::Description,
        Some(Value::Text(word)) if word == "outline" => Asks::Outline,
        Some(Value::Empty) => Asks::Values(Vec::new()),
        Some(_) => {
            let ranges = indices("firsts")?.into_iter().zip(indices("counts")?);
            Asks::Values(ranges.map(|(first, count)| [first as u64, count as u64]).collect())
        }
    };
    // Its errors quote names from the file.
    let reply = hdf5::ask(&Query { file, path: path.into(), asks })
        .map_err(|error| Error::new(error.kind, verbatim(&error.message)));
    Ok(output(reply?)?.into())
}

/// A column of values, or a struct that describes an object.
fn output(reply: hdf5::Reply) -> Result<Output> {
    fn column<T>(values: Vec<T>, array: fn(Vec<usize>, Vec<T>) -> Output) -> Result<Output> {
        // A host may copy the array that it is handed.
        memory::expect_room("the file's values", 2 * size_of_val(&values[..]))?;
        Ok(array(vec![values.len(), 1], values))
    }
    let object = |kind: &str, class: &str, members: &[String], size: &[u64], values: Vec<f64>| {
        // No name in a file has a slash.
        Ok(Output::Record(vec![
            ("kind", Output::text(kind)),
            ("class", Output::text(class)),
            ("members", Output::text(members.join("/"))),
            ("size", Output::row(size.iter().map(|&size| size as f64))),
            ("values", Output::row(values)),
        ]))
    };
    match reply {
        hdf5::Reply::Absent => object("absent", "", &[], &[], Vec::new()),
        hdf5::Reply::Group { class, members } => object("group", &class, &members, &[], Vec::new()),
        hdf5::Reply::Dataset { size, values } => object("dataset", "", &[], &size, values),
        hdf5::Reply::Outline(objects) => {
            Ok(Output::records(["path", "is_group", "class"], objects, |Object { path, class }| {
                [Output::text(path), Output::flag(class.is_some()), Output::text(class.as_deref().unwrap_or_default())]
            }))
        }
        hdf5::Reply::Int16(values) => column(values, Output::Int16),
        hdf5::Reply::Single(values) => column(values, Output::Singles),
        hdf5::Reply::Double(values) => column(values, Output::Doubles),
    }
}

/// An array of bytes, with its size.
pub fn bytes<'a>(input: &Input<'a>) -> Result<(&'a [usize], &'a [u8])> {
    match input.value {
        Value::Array(Array { dims, real: Numbers::Uint8(bytes), imaginary: None }) => Ok((dims, bytes)),
        value => fail!(Class, "`{}` is {}; expected uint8.", input.name, value.describe()),
    }
}

/// A file's name need not be text in any encoding, so it comes as bytes.
pub fn path_of(input: &Input) -> Result<PathBuf> {
    let (_, name) = bytes(input)?;
    #[cfg(unix)]
    return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into());
    #[cfg(not(unix))]
    return Ok(String::from_utf8_lossy(name).into_owned().into());
}
