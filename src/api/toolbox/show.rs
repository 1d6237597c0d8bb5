//! The command that makes all that a front end draws of an image.

use super::faces;
use super::given::{Frames, Pixels, expect_volume_for};
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::output::{Output, Reply};
use crate::api::sessions::Sessions;
use crate::api::task::Run;
use crate::error::{G, Result, fail, shortened};
use crate::memory;
use crate::model::{Unit, Value};
use crate::numerics::greatest;
use crate::picture::{self, Colour, Frame, Gain, Options, Ranges, Scale, Through};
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

const OVERLAYS: [&str; 4] = ["power", "velocity", "map", "vector"];
/// A figure's dots per inch, which the front end then prints with.
const RESOLUTION: Unit = Unit::new(20.0, 1200.0, "dots per inch", "Give one such as 300.");

/// The velocity along x, y and z.
fn vector(input: &Input, pixels: &Pixels) -> Result<[Vec<f64>; 3]> {
    let (parts, count) =
        (pixels.frames_in("vector", &input.real("velocities")?.dims, Frames::Many)?, pixels.places.count());
    let values = input.values()?;
    if parts != 2 + usize::from(pixels.has_y) || values.iter().any(|own| own.is_infinite()) {
        fail!(
            Size,
            "`vector` has {parts} images, or is infinite; expected one block of the `.output_type` 'vector', which has one for each axis."
        );
    }
    let part = |k: usize| values[k * count..][..count].to_vec();
    Ok([part(0), if pixels.has_y { part(1) } else { vec![0.0; count] }, part(parts - 1)])
}

/// All but the echo.
fn flow(arguments: &Arguments, pixels: &Pixels) -> Result<Frame> {
    const THRESHOLD: Unit = Unit { least: 0.0, ..Unit::POSITIVE };
    let read = |name, least: f64| {
        arguments.read(name, |input| {
            let array = pixels.frame(input)?;
            if array.imaginary.is_some() || array.real.iter().any(|value| value < least || value.is_infinite()) {
                fail!(
                    Value,
                    "`power`, `velocity` or `map` is complex or infinite, or `power` is negative; expected the outputs of an \
                     imager, not decibels."
                );
            }
            input.values()
        })
    };
    if arguments.has("map") && (arguments.has("velocity") || arguments.has("vector")) {
        fail!(Value, "`map` is given with `velocity` or `vector`, and a picture has one signed scale. Draw two.");
    } else if let Some(name) =
        ["threshold", "map_limit"].into_iter().find(|name| arguments.has(name) && !arguments.has("map"))
    {
        fail!(MissingField, "`{name}` is for a signed map, so give '`.map`' too.");
    }
    let (mut map, threshold) = (read("map", f64::MIN)?, arguments.quantity("threshold", &THRESHOLD)?.unwrap_or(0.0));
    map.iter_mut().flatten().filter(|own| own.abs() <= threshold).for_each(|own| *own = f64::NAN);
    Ok(Frame {
        echo: memory::filled("the image", pixels.places.count(), 0.0)?,
        power: read("power", 0.0)?,
        velocity: map.or(read("velocity", f64::MIN)?),
        vector: arguments.read("vector", |input| vector(input, pixels))?,
    })
}

/// The overlay, if it has pixels of its own.
fn overlay(arguments: &Arguments) -> Result<Option<(Frame, Space)>> {
    let [x, z, y] = ["overlay_x", "overlay_z", "overlay_y"].map(|name| arguments.get(name).given());
    let shown = OVERLAYS.into_iter().find(|name| arguments.has(name));
    match (x, z, shown) {
        (None, None, _) if y.is_none() => Ok(None),
        (Some(x), Some(z), Some(shown)) if y.is_some() == arguments.has("medium_y") && arguments.has("image") => {
            let pixels = Pixels::of_inputs((x, z, y), &Run::read(&arguments.get(shown))?.dims)?;
            Ok(Some((flow(arguments, &pixels)?, Space::new(pixels.places)?)))
        }
        _ => fail!(
            MissingField,
            "An overlay on pixels of its own takes `overlay_x`, `overlay_z`, in a volume `overlay_y`, an image, and one of `power`, `velocity`, `map` and `vector`. Give them all."
        ),
    }
}

/// The decibels that the power's scale spans, and its top if that is fixed.
fn power_range(arguments: &Arguments) -> Result<(f64, Option<f64>)> {
    const LEVEL: Unit = Unit::new(-1e3, 1e3, "dB", "Give 10 log10 of the power.");
    let input = arguments.get("power_range");
    if input.value.count() != 2 {
        return Ok((arguments.quantity("power_range", &Unit::DECIBELS)?.unwrap_or(15.0), None));
    }
    let ends_db = input.series(&LEVEL, Some(2))?;
    if ends_db[1] - ends_db[0] < Unit::DECIBELS.least {
        fail!(
            Value,
            "`power_range` is [{} {}]; expected [low high] in dB, with low < high.",
            G(ends_db[0]),
            G(ends_db[1])
        );
    }
    Ok((ends_db[1] - ends_db[0], Some(ends_db[1])))
}

fn ranges(arguments: &Arguments, usual_db: f64) -> Result<Ranges> {
    arguments.quantity("resolution", &RESOLUTION)?;
    let (echo_db, (power_db, top_db)) =
        (arguments.quantity("dynamic_range", &Unit::DECIBELS)?.unwrap_or(usual_db), power_range(arguments)?);
    let (is_map, top_db, colours) = (arguments.has("map"), top_db.unwrap_or(0.0), colours(arguments)?);
    Ok(Ranges { echo_db, power_db, peak: 1.0, strongest: 1.0, fastest_m_s: 1.0, is_map, top_db, colours })
}

fn of_scale(scale: Scale) -> [(&'static str, Output); 4] {
    let ticks = Output::records(["place", "label"], scale.ticks, |(place, label)| {
        [Output::number(*place), Output::text(label)]
    });
    [
        ("limits", Output::row(scale.limits)),
        ("map", Output::table(&scale.map, 0..3)),
        ("ticks", ticks),
        ("headings", Output::records(["text"], scale.headings, |heading| [Output::text(*heading)])),
    ]
}

/// As on a scanner, flow towards the probe is drawn upwards, in cm/s.
pub fn spectrum(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (given, mut ranges) = (arguments.get("spectrum"), ranges(&arguments, 30.0)?);
    let [members] = given.value.elements() else {
        fail!(
            Class,
            "`spectrum` is {}; expected one result of `spectrum()`, or an image with its `x` and `z`.",
            given.value.describe()
        );
    };
    let [time, velocity, power, envelope] =
        Input::members("spectrum", members, ["time", "velocity", "power", "envelope"], "those of `spectrum()`")?;
    let (times_s, velocities_m_s) = (time.series(&Unit::FINITE, None)?, velocity.series(&Unit::FINITE, None)?);
    if power.real("powers")?.dims[..] != [velocities_m_s.len(), times_s.len()] && times_s.len() > 1
        || power.value.count() != velocities_m_s.len() * times_s.len()
        || envelope.value.count() != times_s.len()
    {
        fail!(
            Size,
            "`spectrum.power` is {}; expected a row for each `.velocity`, and like `.envelope` a column for each `.time`.",
            power.value.describe()
        );
    }
    let powers = power.all(&Unit { least: 0.0, ..Unit::POSITIVE })?;
    let frame = Frame {
        echo: powers.chunks(velocities_m_s.len()).flat_map(|own| own.iter().rev().map(|own| own.sqrt())).collect(),
        ..Frame::default()
    };
    let peak = arguments.quantity("peak", &Unit::POSITIVE)?.map(f64::sqrt);
    ranges.peak = peak.unwrap_or_else(|| greatest(frame.echo.iter().copied()).max(f64::MIN_POSITIVE));
    let shown = (0..frame.echo.len()).map(|k| ranges.shade(&frame, k)).collect();
    let own = [
        ("shown", Output::doubles(vec![velocities_m_s.len(), times_s.len()], shown)),
        ("time", Output::row(times_s)),
        ("speed", Output::row(velocities_m_s.iter().rev().map(|own| -100.0 * own))),
        ("envelope", Output::row(envelope.values()?.iter().map(|own| -100.0 * own))),
    ];
    Ok(Output::record(own.into_iter().chain(of_scale(ranges.scale(&frame)))).into())
}

pub fn show(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    expect_volume_for(&arguments, &["view", "through"])?;
    let options = Options {
        ranges: ranges(&arguments, 60.0)?,
        strongest: power_range(&arguments)?.1.map(|top_db| 10f64.powf(top_db / 10.0)),
        peak: arguments.quantity("peak", &Unit::POSITIVE)?,
        fastest_m_s: arguments
            .quantity(if arguments.has("map") { "map_limit" } else { "velocity_limit" }, &Unit::POSITIVE)?,
        gain: arguments.read("tgc", gain)?,
        apex_m: arguments.read("apex", |apex| apex.point(arguments.has("medium_y")))?,
        through: through(&arguments, Through::Middle)?,
        faces: arguments.read("surfaces", faces::read)?.unwrap_or_default(),
    };
    let shown = ["image"].into_iter().chain(OVERLAYS).find(|name| arguments.has(name)).unwrap_or("image");
    let (pixels, overlay) = (Pixels::read(&arguments, &Run::read(&arguments.get(shown))?.dims)?, overlay(&arguments)?);
    let echo = (shown == "image").then(|| pixels.envelope(&arguments.get("image"))).transpose()?;
    let mut frame = if overlay.is_some() { Frame::default() } else { flow(&arguments, &pixels)? };
    frame.echo = echo.unwrap_or(frame.echo);
    if !options.faces.y_m.is_empty() && !pixels.has_y {
        fail!(MissingField, "`surfaces` has `.y`, so it is a volume's. Give the image's '`.medium_y`' too.");
    }
    memory::expect_room("the picture", 16 * frame.echo.len())?;
    let space = Space::new(pixels.places)?;
    let (overlay, of_overlay): (Option<_>, Option<_>) = overlay.unzip();
    let (planes, scale, is_volume) = picture::draw(frame, &space, overlay.zip(of_overlay.as_ref()), options)?;
    let names = ["names", "caption", "x", "z", "shown", "faces", "ringing", "arrows"];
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
            Output::table(&plane.arrows_mm, 0..2),
        ]
    });
    Ok(Output::record([("is_volume", Output::flag(is_volume)), ("planes", planes)].into_iter().chain(of_scale(scale)))
        .into())
}
