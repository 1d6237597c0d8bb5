//! The commands that write images, each of which does one step towards a file.

use std::path::Path;

use bytemuck::Pod;
use nifti::DataElement;
use num_complex::Complex;

use super::arguments::Arguments;
use super::file::{bytes, path_of};
use super::output::Reply;
use super::sessions::Sessions;
use crate::error::{Result, fail};
use crate::io;
use crate::io::gif::{Animation, FASTEST_RATE};
use crate::io::nifti::{LONGEST_AXIS, Series};
use crate::memory;
use crate::model::unit::check_count;
use crate::model::{Numbers, Unit};

/// Refuses if the host could not take so many more bytes of memory.
pub fn room(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let bytes = arguments.get("bytes").whole(0, 1 << 53, "a count of bytes")?;
    memory::expect_room("the work on a frame", bytes).map(|()| Reply::default())
}

/// Adds a frame, `[across, down]`.
pub fn gif(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (dims, pixels) = bytes(&arguments.get("pixels"))?;
    let sides = Vec::from_iter(dims.iter().map(|&side| u16::try_from(side)));
    let (&[Ok(width), Ok(height)], Ok(palette)) = (&sides[..], bytes(&arguments.get("palette"))?.1.try_into()) else {
        fail!(Size, "'gif' takes one frame with sides of 65535 at most, and 256 colours. Use `export`.");
    };
    let rate = arguments.get("rate").quantity(&Unit { most: FASTEST_RATE, ..Unit::RATE })?;
    let frames = arguments.get("frames").whole(1, 1 << 32, "the frames in all")?;
    let index = arguments.get("before").whole(0, frames - 1, "the frames before")?;
    Animation { width, height, palette, rate, frames }.append(&path_of(&arguments.get("file"))?, index, pixels)?;
    Ok(Reply::default())
}

/// Adds values after those that came before.
pub fn nifti(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let series = series(&arguments)?;
    let real = arguments.get("real").real("numbers")?.real;
    let imaginary = arguments.get("imaginary").given().map(|input| input.real("numbers")).transpose()?;
    let before = arguments.get("before").whole(0, 1 << 53, "the values before")? as u64;
    if before + real.count() as u64 > series.count() {
        fail!(Size, "'nifti' was given more values than its shape holds. Use `export`.");
    }
    let file = &path_of(&arguments.get("file"))?;
    match (real, imaginary.map(|array| array.real)) {
        (Numbers::Uint8(values), None) => series.append(file, before, values),
        (Numbers::Int16(values), None) => series.append(file, before, values),
        (Numbers::Int32(values), None) => series.append(file, before, values),
        (Numbers::Single(values), None) => series.append(file, before, values),
        (Numbers::Double(values), None) => series.append(file, before, values),
        (Numbers::Single(re), Some(Numbers::Single(im))) => append_complex(&series, file, before, re, im),
        (Numbers::Double(re), Some(Numbers::Double(im))) => append_complex(&series, file, before, re, im),
        _ => fail!(Class, "'nifti' takes uint8, int16, int32, or parts in single or double. Use `export`."),
    }?;
    Ok(Reply::default())
}

/// Compresses a file into another.
pub fn gzip(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    io::gzip::compress(&path_of(&arguments.get("plain"))?, &path_of(&arguments.get("packed"))?)?;
    Ok(Reply::default())
}

fn append_complex<T: Copy>(series: &Series, file: &Path, before: u64, real: &[T], imaginary: &[T]) -> Result<()>
where
    Complex<T>: DataElement + Pod,
{
    check_count("imaginary", imaginary.len(), real.len(), "real part")?;
    let values = real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im));
    series.append(file, before, &memory::collected("complex values", values)?)
}

fn series(arguments: &Arguments) -> Result<Series> {
    let shape = arguments.get("shape").indices(1, LONGEST_AXIS, "the voxels along x, y and z, and the frames")?;
    let steps = arguments.get("steps").quantities(&Unit { least: 0.0, most: 2.0, ..Unit::POSITION })?;
    let origin = arguments.get("origin").quantities(&Unit::POSITION)?;
    let (Ok(last), Ok(steps_m), Ok(origin_m)) = (<[usize; 4]>::try_from(shape), steps.try_into(), origin.try_into())
    else {
        fail!(Size, "'nifti' takes a shape of 4 numbers, and steps and an origin of 3. Use `export`.");
    };
    let rate = arguments.get("rate").given().map(|rate| rate.quantity(&Unit::RATE)).transpose()?;
    Ok(Series { shape: last.map(|index| index as u16 + 1), steps_m, origin_m, rate })
}
