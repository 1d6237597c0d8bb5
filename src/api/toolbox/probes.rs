//! The commands that describe a probe, its waves, and the pixels of a sector.

use super::settings::Elements;
use crate::api::arguments::Arguments;
use crate::api::imager::{complete, times_at};
use crate::api::layer::Layer;
use crate::api::output::{Output, Reply};
use crate::api::rows::Form;
use crate::api::sessions::Sessions;
use crate::api::setting::Setting;
use crate::error::{Result, fail};
use crate::model::shape::size_along;
use crate::model::{Unit, Value};
use crate::numerics::vector::distance;
use crate::probes::{self, CATALOGUE, Model, waves};
use crate::{limits, memory};

pub fn names(_: &mut Sessions, _: Arguments) -> Result<Reply> {
    Ok(Output::records(["name"], CATALOGUE.into(), |model| [Output::text(model.name)]).into())
}

fn described(arguments: &Arguments) -> Result<Model> {
    const PITCH: Unit =
        Unit::new(1e-6, 0.02, "metres", "If it is in millimetres, multiply by 1e-3. Give the pitch before the count.");
    const COUNT: Unit = Unit::new(1.0, 1048576.0, "in whole numbers", "Check the order of the inputs.");
    let (pitch, count) = (arguments.get("pitch"), arguments.get("count"));
    if count.value.count() > 2 || pitch.value.count() > count.value.count().max(1) {
        let [pitch, count] = [pitch, count].map(|input| input.value.describe());
        fail!(
            Size,
            "The pitch is {pitch} and the count {count}; expected one number for each, or [pitchX pitchY] and [countX countY]."
        );
    }
    let (pitches_m, counts) = (pitch.series(&PITCH, None)?, count.series(&COUNT, None)?);
    if counts.iter().any(|count| count.fract() != 0.0) || !COUNT.holds(counts.iter().product()) {
        fail!(
            Value,
            "A probe has whole numbers for the count, and {} at most for all elements. Check the count.",
            COUNT.most
        );
    }
    let pitch_m = [pitches_m[0], pitches_m[pitches_m.len() - 1]];
    Ok(Model { pitch_m, count: counts[0] as usize, rows: counts.get(1).map(|&rows| rows as usize), ..Model::UNNAMED })
}

pub fn probe(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let mut model = match arguments.passed("name") {
        Some(name) => probes::named(name.given().map_or(Ok(""), |name| name.text(|| "Give a name.".into()))?)?,
        None => described(&arguments)?,
    };
    model.center_hz = arguments.quantity("center_frequency", &Unit::FREQUENCY)?.or(model.center_hz);
    if arguments.get("radius").value.scalar() == Some(f64::INFINITY) {
        model.radius_m = f64::INFINITY;
    } else if arguments.has("radius") && model.rows.is_some() {
        fail!(
            Value,
            "A matrix probe is flat; expected no '`radius`'. For a curved one, give a `:struct` of your own `.element_x`, \
             `.element_y` and `.element_z`."
        );
    } else {
        let least = (model.count - 1) as f64 * model.pitch_m[0] / std::f64::consts::PI;
        let bend = Unit { least, name: "metres, or Inf", ..Unit::POSITION };
        model.radius_m = arguments.quantity("radius", &bend)?.unwrap_or(model.radius_m);
    }
    let is_bare = arguments.get("lens_thickness").value.scalar() == Some(0.0);
    let own = |name, unit, part: usize| Ok(arguments.quantity(name, unit)?.or(model.lens.map(|lens| lens[part])));
    let lens = match is_bare {
        true => None,
        false => match (own("lens_thickness", &Unit::LENGTH, 0)?, own("lens_sound_speed", &Unit::SPEED, 1)?) {
            (Some(thickness_m), Some(speed_m_s)) => Some([thickness_m, speed_m_s]),
            (None, None) => None,
            _ => fail!(MissingField, "Give both '`lens_thickness`' and '`lens_sound_speed`', or neither."),
        },
    };
    let elements = model.elements();
    let along = |axis: usize| Output::row(elements.iter().map(|element| element[axis]));
    let mut members = vec![
        ("name", Output::text(model.name)),
        ("element_x", along(0)),
        ("element_z", along(2)),
        ("center_frequency", model.center_hz.map_or(Output::Empty, Output::number)),
        ("pitch", Output::numbers(model.pitch_m.into_iter().take(1 + usize::from(model.rows.is_some())))),
        ("radius", Output::number(model.radius_m)),
        ("source", Output::text(model.source.concat())),
    ];
    members.extend(model.rows.map(|_| ("element_y", along(1))));
    members
        .extend(["lens_thickness", "lens_sound_speed"].into_iter().zip(lens.into_iter().flatten().map(Output::number)));
    Ok(Output::record(members).into())
}

fn speed_m_s(arguments: &Arguments) -> Result<f64> {
    Ok(arguments.quantity("speed", &Unit::SPEED)?.unwrap_or(1540.0))
}

/// The delays of some waves, as `[waves, elements]`.
fn delays(elements: &Elements, count: usize, wave: impl Fn(usize) -> Result<Vec<f64>>) -> Result<Output> {
    memory::expect_room("the delays", count.saturating_mul(32 * elements.places.len()))?;
    Ok(Output::table(&(0..count).map(wave).collect::<Result<Vec<_>>>()?, 0..elements.places.len()))
}

pub fn plane_waves(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (elements, angles) = (Elements::read(&arguments, "probe")?, arguments.get("angles"));
    let directions = if elements.has_y {
        let array = angles.real("a row [a b] for each wave")?;
        let (count, columns) = (array.dims[0], size_along(&array.dims, 1));
        if columns > 2 || count * columns != array.real.count() {
            fail!(
                Size,
                "`angles` is {}; expected a row [a b] for each wave of a matrix probe, or a column to steer along x alone. \
                 Transpose it.",
                angles.value.describe()
            );
        }
        let angles_rad = angles.all(&Unit::ANGLE)?;
        let steered =
            |wave| waves::steered(wave, [angles_rad[wave], angles_rad.get(count + wave).copied().unwrap_or(0.0)]);
        (0..count).map(steered).collect::<Result<_>>()?
    } else {
        Vec::from_iter(angles.series(&Unit::ANGLE, None)?.into_iter().map(|angle| [angle.sin(), 0.0, angle.cos()]))
    };
    let speed_m_s = speed_m_s(&arguments)?;
    delays(&elements, directions.len(), |wave| Ok(waves::plane(&elements.places, directions[wave], speed_m_s)))
        .map(Reply::from)
}

pub fn diverging_waves(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let elements = Elements::read(&arguments, "probe")?;
    let (sources, speed_m_s) = (arguments.get("sources").rows(Form::place(elements.has_y))?, speed_m_s(&arguments)?);
    let wave = |wave| waves::diverging(&elements.places, wave, sources.place(wave, 0), speed_m_s);
    delays(&elements, sources.count, wave).map(Reply::from)
}

/// With the flag `imager`, the probe's settings are those of one, and the beams pass through its medium.
pub fn focused_waves(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let elements = Elements::read(&arguments, "probe")?;
    let (foci, places) = (arguments.get("foci").rows(Form::place(elements.has_y))?, &elements.places);
    (0..foci.count).try_for_each(|wave| waves::expect_in_front(places, wave, foci.place(wave, 0)))?;
    let aperture_m = arguments.quantity("aperture", &Unit::LENGTH)?.unwrap_or(f64::INFINITY);
    let (mut through, mut warnings, speed_m_s) = (None, Vec::new(), speed_m_s(&arguments)?);
    if arguments.has("imager") {
        let (inputs, surfaces) = (Layer::of_pairs(&arguments, "probe"), arguments.value("surfaces"));
        if !matches!(surfaces, Value::Empty | Value::Structs(_)) {
            fail!(
                Class,
                "With an imager the third input is {}; expected `.surfaces`, or none. The imager has its own speeds.",
                surfaces.describe()
            );
        }
        let mut settings = complete(inputs.settings(arguments.settings.first_index));
        if surfaces.elements().iter().any(|frame| !Value::among(frame, "z").is_empty()) {
            settings.insert(Setting::Surfaces, surfaces);
        }
        let (times_s, _, own) = times_at(sessions, settings, Value::array(&[foci.count, foci.columns], foci.values))?;
        // The settings have their say when the imager makes an image.
        (through, warnings) = (Some(times_s), own.into_iter().filter(|own| own.id != "TUI:unusedField").collect());
    }
    let wave = |wave: usize| {
        let focus = foci.place(wave, 0);
        Ok(waves::focused(places, focus, aperture_m, |element| match &through {
            Some(times_s) => times_s[wave + foci.count * element].into(),
            None => distance(places[element], focus) / speed_m_s,
        }))
    };
    Ok(Reply::new(delays(&elements, foci.count, wave)?, warnings))
}

pub fn sector(_: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    const RADIUS: Unit =
        Unit::new(0.0, 1.0, "metres", "Give the radii first, from 0 up. If they are in millimetres, multiply by 1e-3.");
    // A tightly curved array looks further round than a right angle. This is pi, rounded up.
    const TURN: Unit = Unit { least: -3.141_61, most: 3.141_61, ..Unit::ANGLE };
    let radii_m = arguments.get("radii").series(&RADIUS, None)?;
    let angles_rad = arguments.get("angles").series(&TURN, None)?;
    let apex_m = arguments.read("apex", |apex| apex.point(false))?.unwrap_or_default();
    let (rows, count) = (radii_m.len(), radii_m.len().saturating_mul(angles_rad.len()));
    limits::check("pixels", count, limits::PIXELS, "Use fewer.")?;
    let along = |axis: usize, part: fn(f64) -> f64| {
        let places = (0..count).map(|k| apex_m[axis] + radii_m[k % rows] * part(angles_rad[k / rows]));
        Ok(Output::doubles(vec![rows, angles_rad.len()], memory::collected("the pixels", places)?))
    };
    Ok(Output::record([("x", along(0, f64::sin)?), ("z", along(2, f64::cos)?)]).into())
}
