//! Reads `TUI_Main('localize', ...)` and `TUI_Main('track', ...)`, which `tui.localize` and `tui.track` call.

use super::value::{Input, Unit, Value, size_text};
use crate::error::{G, Result, fail};
use crate::model::Numbers;
use crate::ulm::{Movie, Point, Rules};
use crate::{limits, memory};

pub enum Microscopy<'a> {
    /// Frames, and a threshold as a multiple of the noise.
    Localize(Movie<'a>, Option<f64>),
    Track(Vec<Point>, Rules),
}

impl<'a> Microscopy<'a> {
    /// `None` for any other call.
    pub fn read(inputs: &[Value<'a>]) -> Result<Option<Self>> {
        let Some((Value::Text(word), rest)) = inputs.split_first() else { return Ok(None) };
        Ok(Some(match (word.to_ascii_lowercase().as_str(), rest) {
            ("localize", [frames, threshold, before, axes @ ..]) if axes.len() <= 1 => {
                const LEVEL: Unit = Unit { least: 0.0, most: 200.0, name: "dB over the noise", mend: "Give decibels." };
                let decibels = Input::new("Threshold", threshold).given().map(|input| input.quantity(&LEVEL));
                let before = Input::new("The count", before).whole(0, 1 << 40, "the frames that came before")?;
                let axes = axes.first().map(|axes| Input::new("The axes", axes).whole(2, 3, "those of one frame"));
                Self::Localize(
                    movie(frames, axes.transpose()?.unwrap_or(2), before)?,
                    decibels.transpose()?.map(|decibels| 10f64.powf(decibels / 20.0)),
                )
            }
            ("track", [rows, reach, gap, more @ ..]) if more.len() <= 3 => {
                const REACH: Unit = Unit { least: 1e-12, most: 10.0, name: "metres", mend: "Check the frame rate." };
                const WIDTH: Unit = Unit { least: 0.0, most: 1.0, name: "metres", mend: "Check found.Width." };
                let given = |place: usize, name| more.get(place).and_then(|value| Input::new(name, value).given());
                let count = |input: Input| input.whole(1, 1 << 40, "a number of bubbles");
                let rules = Rules {
                    reach_m: Input::new("The furthest step", reach).quantity(&REACH)?,
                    gap: Input::new("MaxGap", gap).whole(0, 16, "the frames in a row that a track may lack")?,
                    shortest: given(0, "MinLength").map_or(Ok(2), count)?,
                    width_m: given(1, "The width").map_or(Ok(0.0), |input| input.quantity(&WIDTH))?,
                    tries: given(2, "The tries").map_or(Ok(limits::PEAKS), count)?,
                };
                Self::Track(points(&Input::new("The bubbles", rows))?, rules)
            }
            ("localize" | "track", _) => fail!(
                Nrhs,
                "'{word}' was given with {} inputs in all; expected TUI_Main('localize', frames, threshold, before[, axes]) or TUI_Main('track', bubbles, step, gap[, shortest, width, tries]). Use tui.localize and tui.track.",
                inputs.len()
            ),
            _ => return Ok(None),
        }))
    }
}

fn movie<'a>(value: &Value<'a>, axes: usize, before: usize) -> Result<Movie<'a>> {
    let (form, least) = match axes {
        2 => ("[Nz, Nx, frames]", "3 rows and 3 columns"),
        _ => ("[Nz, Nx, Ny, frames]", "3 rows, 3 columns and 3 slices"),
    };
    let array = match value {
        Value::Array(array) if !value.is_empty() && !matches!(array.real, Numbers::Logical(_)) => array,
        _ => fail!(Class, "frames is {}; expected a full numeric array, {form}.", value.describe()),
    };
    if array.dims.iter().skip(axes + 1).any(|&size| size != 1) {
        fail!(
            Size,
            "frames is {}; expected {form}. Give volumes to tui.localize, with 'MediumY'.",
            size_text(&array.dims)
        );
    }
    let shape = [0, 1, 2].map(|axis| array.dims.get(axis).copied().filter(|_| axis < axes).unwrap_or(1));
    if shape[..axes].iter().any(|&size| size < 3) {
        fail!(Size, "frames is {}; expected at least {least}, since a bubble has neighbours.", size_text(&array.dims));
    }
    let pixels = shape.iter().product();
    limits::check("pixels in a frame", pixels, limits::PIXELS, "Cut the image.")?;
    Ok(Movie { real: array.real, imaginary: array.imaginary, shape, before, frames: array.real.count() / pixels })
}

fn points(input: &Input) -> Result<Vec<Point>> {
    const FORM: &str = "rows of [x z frame] or [x y z frame]";
    let array = input.real(FORM)?;
    let [count, columns @ (3 | 4)] = array.dims[..] else {
        fail!(Size, "{} are {}; expected {FORM}.", input.name, size_text(&array.dims));
    };
    let mut points: Vec<Point> = memory::reserved("bubbles", count)?;
    for row in 0..count {
        let at = |column: usize| array.real.at(column * count + row);
        let (x, y, z, frame) = (at(0), if columns == 4 { at(1) } else { 0.0 }, at(columns - 2), at(columns - 1));
        let least = points.last().map_or(0, |point| point.frame);
        if frame.fract() != 0.0 || !(least as f64..1e15).contains(&frame) {
            fail!(Value, "Bubble {} has the frame {}; expected a whole number, {least} or more.", row + 1, G(frame));
        }
        let check = |name: &str, value: f64| Unit::POSITION.check(name, value);
        let place_m = [check("A bubble's x", x)?, check("A bubble's y", y)?, check("A bubble's z", z)?];
        points.push(Point { place_m, frame: frame as usize });
    }
    Ok(points)
}
