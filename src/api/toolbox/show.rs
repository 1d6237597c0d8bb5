//! The command that makes all that a front end draws of an image.

use super::faces;
use super::given::{Pixels, expect_volume_for};
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::output::{Output, Reply};
use crate::api::sessions::Sessions;
use crate::api::task::Run;
use crate::error::{Result, fail, shortened};
use crate::memory;
use crate::model::{Unit, Value};
use crate::picture::{self, Colour, Frame, Gain, Options, Ranges, Through};
use crate::pixels::Space;

/// Grey, unless the front end gives the rows of another map.
pub fn colours(arguments: &Arguments) -> Result<Vec<Colour>> {
    const PART: Unit =
        Unit::new(0.0, 1.0, "for each of red, green and blue", "If they run to 255, give the map / 255.");
    let Some(input) = arguments.get("colormap").given() else { return Ok(vec![[0.0; 3], [1.0; 3]]) };
    let Some(array) = input.value.numeric().filter(|array| array.imaginary.is_none()) else {
        fail!(Class, "`colormap` is {}; expected a name such as 'hot', or an n x 3 matrix.", input.value.describe());
    };
    let [rows @ (2..), 3] = array.dims[..] else {
        fail!(Size, "`colormap` is {}; expected two or more rows of [red green blue].", input.value.describe());
    };
    let parts = input.all(&PART)?;
    Ok((0..rows).map(|row| [0, 1, 2].map(|part| parts[row + rows * part])).collect())
}

/// `usual` holds where neither a view nor a point is given.
pub fn through(arguments: &Arguments, usual: Through) -> Result<Through> {
    let views = [("slices", false), ("slice", false), ("projection", true)];
    let is_projection = arguments.read("view", |view| view.choice(&views))?;
    let point = |input: &Input| match input.value {
        Value::Text(_) => input.choice(&[("middle", Through::Middle), ("brightest", Through::Brightest)]),
        _ => input.point(true).map(Through::Point),
    };
    Ok(match (is_projection, arguments.has("through")) {
        (Some(true), true) => {
            fail!(Value, "`through` places slices, but `view` is 'projection'. Leave one of them out.")
        }
        (Some(true), false) => Through::Projection,
        (Some(false), false) => Through::Middle,
        _ => arguments.read("through", point)?.unwrap_or(usual),
    })
}

fn gain(input: &Input) -> Result<Gain> {
    const SLOPE: Unit = Unit::new(-20.0, 20.0, "dB/cm", "If it is in dB/m, divide by 100.");
    match input.value {
        Value::Text(word) if word.eq_ignore_ascii_case("auto") => Ok(Gain::Auto),
        Value::Text(word) => {
            fail!(Value, "`tgc` is '{}'; expected 'auto' or a number in dB/cm. `none` gives none.", shortened(word))
        }
        _ => input.quantity(&SLOPE).map(Gain::DecibelsPerCm),
    }
}

fn frame(arguments: &Arguments) -> Result<(Frame, Pixels)> {
    let shown = ["image", "power", "velocity"].into_iter().find(|name| arguments.has(name)).unwrap_or("image");
    let pixels = Pixels::read(arguments, &Run::read(&arguments.get(shown))?.dims)?;
    let doppler = |name, least: f64| {
        arguments.read(name, |input| {
            let array = pixels.frame(input)?;
            if array.imaginary.is_some() || array.real.iter().any(|value| value < least || value.is_infinite()) {
                fail!(
                    Value,
                    "`power` or `velocity` is complex or infinite, or `power` is negative; expected the outputs of an imager, \
                     not decibels."
                );
            }
            input.values()
        })
    };
    let echo = match shown {
        "image" => pixels.envelope(&arguments.get("image"))?,
        _ => memory::filled("the image", pixels.places.count(), 0.0)?,
    };
    Ok((Frame { echo, power: doppler("power", 0.0)?, velocity: doppler("velocity", f64::MIN)? }, pixels))
}

pub fn show(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    expect_volume_for(&arguments, &["view", "through"])?;
    let options = Options {
        ranges: Ranges {
            echo_db: arguments.quantity("dynamic_range", &Unit::DECIBELS)?.unwrap_or(60.0),
            power_db: arguments.quantity("power_range", &Unit::DECIBELS)?.unwrap_or(15.0),
            peak: 1.0,
            strongest: 1.0,
            fastest_m_s: 1.0,
            colours: colours(&arguments)?,
        },
        peak: arguments.quantity("peak", &Unit::POSITIVE)?,
        fastest_m_s: arguments.quantity("velocity_limit", &Unit::POSITIVE)?,
        gain: arguments.read("tgc", gain)?,
        apex_m: arguments.read("apex", |apex| apex.point(arguments.has("medium_y")))?,
        through: through(&arguments, Through::Middle)?,
        faces: arguments.read("surfaces", faces::read)?.unwrap_or_default(),
    };
    let (frame, pixels) = frame(&arguments)?;
    if !options.faces.y_m.is_empty() && !pixels.has_y {
        fail!(MissingField, "`surfaces` has `.y`, so it is a volume's. Give the image's '`.medium_y`' too.");
    }
    memory::expect_room("the picture", 16 * frame.echo.len())?;
    let space = Space::new(pixels.places)?;
    let (planes, scale) = picture::draw(frame, &space, options)?;
    let names = ["names", "caption", "x", "z", "shown", "faces", "ringing"];
    let planes = Output::records(names, planes, |plane| {
        let (across_mm, down_mm) = (&plane.view.across_mm, &plane.view.down_mm);
        [
            Output::text(&plane.names),
            Output::text(&plane.caption),
            Output::row(across_mm.clone()),
            Output::row(down_mm.clone()),
            Output::doubles(vec![down_mm.len(), across_mm.len()], plane.shown.clone()),
            Output::table(&plane.faces_mm, 0..2),
            Output::table(&plane.ringing_mm, 0..2),
        ]
    });
    let ticks = Output::records(["place", "label"], scale.ticks, |(place, label)| {
        [Output::number(*place), Output::text(label)]
    });
    Ok(Output::record([
        ("is_volume", Output::flag(space.slice_m().is_none())),
        ("planes", planes),
        ("limits", Output::row(scale.limits)),
        ("map", Output::table(&scale.map, 0..3)),
        ("ticks", ticks),
        ("headings", Output::records(["text"], scale.headings, |heading| [Output::text(*heading)])),
    ])
    .into())
}
