//! Reads the calls that `tui.export` makes, each of which does one step towards a file:
//!
//! - `TUI_Main('room', bytes)` refuses if the host could not take that much more memory;
//! - `TUI_Main('gif', name, pixels, palette, rate, before, frames)` adds a frame, `[across, down]`;
//! - `TUI_Main('nifti', name, real, imaginary, before, shape, steps, origin, rate)` adds values;
//! - `TUI_Main('gzip', plain, packed)` compresses a file.

use std::path::{Path, PathBuf};

use bytemuck::Pod;
use nifti::DataElement;
use num_complex::Complex;

use super::file::named;
use super::value::{Array, Input, Unit, Value};
use crate::error::{Result, fail};
use crate::io::gif::{Animation, FASTEST_RATE};
use crate::io::gzip;
use crate::io::nifti::{LONGEST_AXIS, Series};
use crate::memory;
use crate::model::Numbers;

const RATE: Unit = Unit { least: 1e-3, most: 1e7, name: "per second", mend: "Give a rate, not an interval." };

pub enum Export<'a> {
    Room(usize),
    Gif { file: PathBuf, animation: Animation<'a>, index: usize, pixels: &'a [u8] },
    Nifti { file: PathBuf, series: Series, before: u64, real: Numbers<'a>, imaginary: Option<Numbers<'a>> },
    Gzip { plain: PathBuf, packed: PathBuf },
}

impl<'a> Export<'a> {
    /// `None` for any other call.
    pub fn read(inputs: &[Value<'a>]) -> Result<Option<Self>> {
        let Some((Value::Text(word), rest)) = inputs.split_first() else { return Ok(None) };
        Ok(Some(match (word.to_ascii_lowercase().as_str(), rest) {
            ("room", [bytes]) => Self::Room(Input::new("The room", bytes).whole(0, 1 << 53, "a count of bytes")?),
            ("gif", [name, pixels, palette, rate, before, frames]) => {
                let (animation, pixels) = animation(pixels, palette, rate, frames)?;
                let index = Input::new("The count", before).whole(0, animation.frames - 1, "the frames before")?;
                Self::Gif { file: file(name)?, animation, index, pixels }
            }
            ("nifti", [name, real, imaginary, before, shape, steps, origin, rate]) => {
                let series = series(shape, steps, origin, rate)?;
                let part = |input: Input<'_, 'a>| input.real("numbers").map(|array| array.real);
                let real = part(Input::new("The real part", real))?;
                let imaginary = Input::new("The imaginary part", imaginary).given().map(part).transpose()?;
                let before = Input::new("The count", before).whole(0, 1 << 53, "the values before")? as u64;
                if before + real.count() as u64 > series.count() {
                    fail!(Size, "'nifti' was given more values than its shape holds. Use tui.export.");
                }
                Self::Nifti { file: file(name)?, series, before, real, imaginary }
            }
            ("gzip", [plain, packed]) => Self::Gzip { plain: file(plain)?, packed: file(packed)? },
            ("room" | "gif" | "nifti" | "gzip", _) => {
                fail!(Nrhs, "'{word}' was given with {} inputs in all, which is wrong. Use tui.export.", inputs.len())
            }
            _ => return Ok(None),
        }))
    }

    pub fn run(self) -> Result<()> {
        match self {
            Self::Room(bytes) => memory::expect_room("the work on a frame", bytes),
            Self::Gif { file, animation, index, pixels } => animation.append(&file, index, pixels),
            Self::Nifti { file, series, before, real, imaginary } => match (real, imaginary) {
                (Numbers::Uint8(values), None) => series.append(&file, before, values),
                (Numbers::Int16(values), None) => series.append(&file, before, values),
                (Numbers::Int32(values), None) => series.append(&file, before, values),
                (Numbers::Single(values), None) => series.append(&file, before, values),
                (Numbers::Double(values), None) => series.append(&file, before, values),
                (Numbers::Single(re), Some(Numbers::Single(im))) => append_complex(&series, &file, before, re, im),
                (Numbers::Double(re), Some(Numbers::Double(im))) => append_complex(&series, &file, before, re, im),
                _ => fail!(Class, "'nifti' takes uint8, int16, int32, or parts in single or double. Use tui.export."),
            },
            Self::Gzip { plain, packed } => gzip::compress(&plain, &packed),
        }
    }
}

fn append_complex<T: Copy>(series: &Series, file: &Path, before: u64, real: &[T], imaginary: &[T]) -> Result<()>
where
    Complex<T>: DataElement + Pod,
{
    Input::new("The imaginary part", &Value::Empty).expect_count(imaginary.len(), real.len(), "real part")?;
    let values = real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im));
    series.append(file, before, &memory::collected("complex values", values)?)
}

fn animation<'a>(
    pixels: &Value<'a>,
    palette: &Value<'a>,
    rate: &Value,
    frames: &Value,
) -> Result<(Animation<'a>, &'a [u8])> {
    let (dims, pixels) = bytes("The frame", pixels)?;
    let sides = Vec::from_iter(dims.iter().map(|&side| u16::try_from(side)));
    let (&[Ok(width), Ok(height)], Ok(palette)) = (&sides[..], bytes("The palette", palette)?.1.try_into()) else {
        fail!(Size, "'gif' takes one frame with sides of 65535 at most, and 256 colours. Use tui.export.");
    };
    let rate = Input::new("The rate", rate).quantity(&Unit { most: FASTEST_RATE, ..RATE })?;
    let frames = Input::new("The length", frames).whole(1, 1 << 32, "the frames in all")?;
    Ok((Animation { width, height, palette, rate, frames }, pixels))
}

fn series(shape: &Value, steps: &Value, origin: &Value, rate: &Value) -> Result<Series> {
    let shape =
        Input::new("The shape", shape).indices(1, LONGEST_AXIS, "the voxels along x, y and z, and the frames")?;
    let steps = Input::new("The steps", steps).quantities(&Unit { least: 0.0, most: 2.0, ..Unit::POSITION })?;
    let origin = Input::new("The origin", origin).quantities(&Unit::POSITION)?;
    let (Ok(last), Ok(steps_m), Ok(origin_m)) = (<[usize; 4]>::try_from(shape), steps.try_into(), origin.try_into())
    else {
        fail!(Size, "'nifti' takes a shape of 4 numbers, and steps and an origin of 3. Use tui.export.");
    };
    let rate = Input::new("The rate", rate).given().map(|rate| rate.quantity(&RATE)).transpose()?;
    Ok(Series { shape: last.map(|index| index as u16 + 1), steps_m, origin_m, rate })
}

fn bytes<'v, 'a>(name: &str, value: &'v Value<'a>) -> Result<(&'v [usize], &'a [u8])> {
    match value {
        Value::Array(Array { dims, real: Numbers::Uint8(bytes), imaginary: None }) => Ok((dims, bytes)),
        _ => fail!(Class, "{name} is {}; expected uint8. Use tui.export.", value.describe()),
    }
}

fn file(name: &Value) -> Result<PathBuf> {
    Ok(named(bytes("The file's name", name)?.1))
}
