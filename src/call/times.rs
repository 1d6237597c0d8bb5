//! Reads the medium of type 3: `TravelTimes` or `SoundSpeedMap`.

use std::sync::Arc;

use super::fields::Field;
use super::setup::Setup;
use super::value::{Input, Unit, Value, permutation, size_text, squeezed};
use crate::error::{Result, fail};
use crate::limits;
use crate::model::{GivenTimes, Paths, Scan, SpeedMap};

pub const MAP_FIELDS: [&str; 3] = ["X", "Z", "Speed"];

pub fn required_fields(setup: &Setup) -> Vec<Field> {
    if setup.get(Field::SoundSpeedMap).is_some() { Vec::new() } else { vec![Field::TravelTimes] }
}

pub fn read(setup: &Setup, scan: &Scan, elements: usize) -> Result<Paths> {
    match (setup.get(Field::TravelTimes), setup.get(Field::SoundSpeedMap)) {
        (Some(times), Some(map)) => {
            fail!(Value, "{} and {} are both given; expected one source of times. Remove one.", times.name, map.name)
        }
        (None, Some(map)) => Ok(Paths::Mapped(speed_map(&map)?)),
        _ => Ok(Paths::Given(Arc::new(given(&setup.required(Field::TravelTimes)?, scan, elements)?))),
    }
}

fn given(input: &Input, scan: &Scan, elements: usize) -> Result<GivenTimes> {
    let ([rows, columns], dims) = (scan.shape(), &input.real("[Nz, Nx, elements] one-way seconds")?.dims);
    let (shape, whole) = ([rows, columns, elements], [scan.dims(), vec![elements]].concat());
    if squeezed(dims) != squeezed(&whole) && squeezed(dims) != squeezed(&[rows * columns, elements]) {
        let mend = permutation("TravelTimes", dims, shape)
            .filter(|_| whole.len() == 3)
            .or_else(|| permutation("TravelTimes", dims, [rows * columns, elements, 1]))
            .unwrap_or_else(|| {
                "Give one time for each pixel and element, as OutputType 'times' does for one frame.".into()
            });
        fail!(
            Size,
            "{} is {}; expected [Nz, Nx, {}elements] = {}, or [pixels, elements]. {mend}",
            input.name,
            size_text(dims),
            if whole.len() > 3 { "Ny, " } else { "" },
            size_text(&whole)
        );
    }
    Ok(GivenTimes { seconds: input.converted(&Unit::TIME, |seconds| seconds as f32)?, shares: Vec::new() })
}

fn speed_map(input: &Input) -> Result<SpeedMap> {
    let name = &input.name;
    let fields = match input.value {
        Value::Structs(elements) if elements.len() == 1 => &elements[0],
        value => fail!(
            Class,
            "{name} is {}; expected one struct with X, Z and Speed. Build it field by field.",
            value.describe()
        ),
    };
    let found = MAP_FIELDS.map(|wanted| Input::field(name, fields, wanted));
    let [Some(x), Some(z), Some(speed)] = &found else {
        let missing: Vec<&str> =
            MAP_FIELDS.into_iter().zip(&found).filter(|(_, input)| input.is_none()).map(|(field, _)| field).collect();
        fail!(
            MissingField,
            "{name} lacks {}. Give X and Z in metres, and Speed as [numel(Z), numel(X)] in m/s.",
            missing.join(", ")
        );
    };
    let (x_m, z_m, dims) = (x.axis()?, z.axis()?, &speed.real("[numel(Z), numel(X)] speeds")?.dims);
    let shape = [z_m.len(), x_m.len()];
    if squeezed(dims) != squeezed(&shape) {
        let mend =
            if dims[..] == [shape[1], shape[0]] { "Transpose it." } else { "Give one slice, with z down its rows." };
        fail!(
            Size,
            "{} is {}; expected [numel(Z), numel(X)] = {}. {mend}",
            speed.name,
            size_text(dims),
            size_text(&shape)
        );
    }
    limits::check(&format!("values in {}", speed.name), shape[0] * shape[1], limits::PIXELS, "Crop it.")?;
    const SPEED: Unit = Unit {
        mend: "If it is in mm/us, multiply by 1e3; if it is in Hounsfield units, use tui.speedFromCT.",
        ..Unit::SPEED
    };
    Ok(SpeedMap { x_m, z_m, slowness_s_m: speed.converted(&SPEED, |speed_m_s| speed_m_s.recip() as f32)? })
}
