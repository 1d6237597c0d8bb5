//! Reads `TUI_Main('hdf5', ...)`, which `tui.read` calls.

use std::path::PathBuf;

use super::value::{Array, Input, Value};
use crate::error::{Result, fail};
use crate::io::hdf5::{Asks, Query};
use crate::model::Numbers;

/// `None` for any other call.
pub fn query(inputs: &[Value]) -> Result<Option<Query>> {
    let [Value::Text(word), rest @ ..] = inputs else { return Ok(None) };
    if !word.eq_ignore_ascii_case("hdf5") {
        return Ok(None);
    }
    // A file's name need not be text in any encoding, so it comes as bytes.
    let [Value::Array(Array { real: Numbers::Uint8(name), .. }), Value::Text(path), range @ ..] = rest else {
        fail!(Class, "'hdf5' takes a file's name as uint8, the path of an object, and perhaps a range. Use tui.read.");
    };
    let asks = match range {
        [] => Asks::Description,
        [Value::Text(word)] if word == "outline" => Asks::Outline,
        [Value::Empty] => Asks::Values(Vec::new()),
        [firsts, counts] => {
            let indices =
                |value| Input::new("The range", value).indices(0, 1 << 48, "first indices from 0, and counts");
            let ranges = indices(firsts)?.into_iter().zip(indices(counts)?);
            Asks::Values(ranges.map(|(first, count)| [first as u64, count as u64]).collect())
        }
        _ => fail!(
            Nrhs,
            "'hdf5' was given with {} inputs in all; expected 'outline', [] or the first indices and the counts last. Use tui.read.",
            inputs.len()
        ),
    };
    Ok(Some(Query { file: named(name), path: path.clone(), asks }))
}

#[cfg(unix)]
pub fn named(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn named(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
