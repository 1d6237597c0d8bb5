//! The commands of localization microscopy.

use super::arguments::Arguments;
use super::input::Input;
use super::output::{Output, Reply};
use super::sessions::Sessions;
use super::value::Value;
use crate::error::{G, Index, Result, fail};
use crate::model::shape::size_text;
use crate::model::{Numbers, Unit};
use crate::ulm::{self, Movie, Point, Rules};
use crate::{limits, memory};

/// A row for each bubble in some frames.
pub fn localize(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const LEVEL: Unit = Unit { least: 0.0, most: 200.0, name: "dB over the noise", mend: "Give decibels." };
    let decibels = arguments.get("threshold").given().map(|input| input.quantity(&LEVEL)).transpose()?;
    let before = arguments.get("before").whole(0, 1 << 40, "the frames that came before")?;
    let axes = arguments.passed("axes").map_or(Ok(2), |input| input.whole(2, 3, "those of one frame"))?;
    let movie = movie(arguments.get("frames").value, axes, before)?;
    let threshold = decibels.map(|decibels| 10f64.powf(decibels / 20.0));
    let find = || sessions.shared().lend()?.workers.pool().install(|| ulm::localize(&movie, threshold));
    find().and_then(table).map_err(memory::with_mend)
}

/// For each bubble, the index of the first of its track.
pub fn track(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const REACH: Unit = Unit { least: 1e-12, most: 10.0, name: "metres", mend: "Check the frame rate." };
    const WIDTH: Unit = Unit { least: 0.0, most: 1.0, name: "metres", mend: "Check the width that was found." };
    let count = |input: Input| input.whole(1, 1 << 40, "a number of bubbles");
    let rules = Rules {
        reach_m: arguments.get("step").quantity(&REACH)?,
        gap: arguments.get("max_gap").whole(0, 16, "the frames in a row that a track may lack")?,
        shortest: arguments.get("min_length").given().map_or(Ok(2), count)?,
        width_m: arguments.get("width").given().map_or(Ok(0.0), |input| input.quantity(&WIDTH))?,
        tries: arguments.get("tries").given().map_or(Ok(limits::PEAKS), count)?,
    };
    let link = || {
        let firsts = ulm::track(&points(&arguments.get("bubbles"))?, rules)?;
        let counted = firsts.into_iter().map(|first| (first + arguments.settings.first_index) as f64);
        table(vec![memory::collected("tracks", counted)?])
    };
    link().map_err(memory::with_mend)
}

/// A matrix of columns of one length.
fn table(columns: Vec<Vec<f64>>) -> Result<Reply> {
    // One copy is made here, one is the host's array, and a host may make another.
    memory::expect_room("the table", 3 * columns.len() * size_of_val(&columns[0][..]))?;
    Ok(Output::Doubles(vec![columns[0].len(), columns.len()], columns.concat()).into())
}

fn movie<'a>(value: &Value<'a>, axes: usize, before: usize) -> Result<Movie<'a>> {
    let (form, least) = match axes {
        2 => ("[`.nz`, `.nx`, frames]", "3 rows and 3 columns"),
        _ => ("[`.nz`, `.nx`, `.ny`, frames]", "3 rows, 3 columns and 3 slices"),
    };
    let array = match value {
        Value::Array(array) if !value.is_empty() && !matches!(array.real, Numbers::Logical(_)) => array,
        _ => fail!(Class, "`frames` is {}; expected a full numeric array, {form}.", value.describe()),
    };
    if array.dims.iter().skip(axes + 1).any(|&size| size != 1) {
        fail!(
            Size,
            "`frames` is {}; expected {form}. Give volumes to `localize`, with '`.medium_y`'.",
            size_text(&array.dims)
        );
    }
    let shape = [0, 1, 2].map(|axis| array.dims.get(axis).copied().filter(|_| axis < axes).unwrap_or(1));
    if shape[..axes].iter().any(|&size| size < 3) {
        fail!(
            Size,
            "`frames` is {}; expected at least {least}, since a bubble has neighbours.",
            size_text(&array.dims)
        );
    }
    let pixels = shape.iter().product();
    limits::check("pixels in a frame", pixels, limits::PIXELS, "Cut the image.")?;
    Ok(Movie { real: array.real, imaginary: array.imaginary, shape, before, frames: array.real.count() / pixels })
}

fn points(input: &Input) -> Result<Vec<Point>> {
    const FORM: &str = "rows of [x z frame] or [x y z frame]";
    let array = input.real(FORM)?;
    let [count, columns @ (3 | 4)] = array.dims[..] else {
        fail!(Size, "The bubbles are {}; expected {FORM}.", size_text(&array.dims));
    };
    let mut points: Vec<Point> = memory::reserved("bubbles", count)?;
    for row in 0..count {
        let at = |column: usize| array.real.at(column * count + row);
        let (x, y, z, frame) = (at(0), if columns == 4 { at(1) } else { 0.0 }, at(columns - 2), at(columns - 1));
        let least = points.last().map_or(0, |point| point.frame);
        if frame.fract() != 0.0 || !(least as f64..1e15).contains(&frame) {
            fail!(Value, "Bubble {} has the frame {}; expected a whole number, {least} or more.", Index(row), G(frame));
        }
        let check = |column: usize, value| Unit::POSITION.check(format_args!("bubbles[{row}, {column}]"), value);
        let place_m = [check(0, x)?, check(1, y)?, check(columns - 2, z)?];
        points.push(Point { place_m, frame: frame as usize });
    }
    Ok(points)
}
