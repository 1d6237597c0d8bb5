//! Reads the medium of type 3: the user's own times, or a map of speeds.

use std::sync::Arc;

use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail};
use crate::memory;
use crate::model::Value;
use crate::model::shape::{permutation, size_text, squeezed};
use crate::model::{GivenTimes, Grid, Paths, Scan, SpeedMap};

pub fn required(settings: &Settings) -> Vec<Setting> {
    if settings.has(Setting::SoundSpeedMap) { Vec::new() } else { vec![Setting::TravelTimes] }
}

pub fn read(settings: &Settings, scan: &Scan, elements: usize) -> Result<Paths> {
    match settings.get(Setting::SoundSpeedMap) {
        Some(_) if settings.has(Setting::TravelTimes) => {
            fail!(
                Value,
                "`travel_times` and `sound_speed_map` are both given; expected one source of times. Remove one."
            )
        }
        Some(map) => Ok(Paths::Mapped(speed_map(&map)?)),
        None => Ok(Paths::Given(Arc::new(given(&settings.input(Setting::TravelTimes), scan, elements)?))),
    }
}

fn given(input: &Input, scan: &Scan, elements: usize) -> Result<GivenTimes> {
    let ([rows, columns], array) = (scan.shape(), input.real("[`.nz`, `.nx`, elements] one-way seconds")?);
    let (dims, shape, whole) = (&array.dims, [rows, columns, elements], [scan.dims(), vec![elements]].concat());
    if squeezed(dims) != squeezed(&whole) && squeezed(dims) != squeezed(&[rows * columns, elements]) {
        let mend = permutation(&input.name, dims, shape)
            .filter(|_| whole.len() == 3)
            .or_else(|| permutation(&input.name, dims, [rows * columns, elements, 1]))
            .unwrap_or_else(|| {
                "Give one time for each pixel and element, as `.output_type` 'times' does for one frame.".into()
            });
        fail!(
            Size,
            "`travel_times` is {}; expected [`.nz`, `.nx`, {}elements] = {}, or [pixels, elements]. {mend}",
            size_text(dims),
            if whole.len() > 3 { "`.ny`, " } else { "" },
            size_text(&whole)
        );
    }
    let mut seconds = memory::filled("`travel_times`", array.real.count(), 0.0)?;
    // The plan's check names a value that is not finite.
    array.real.copy_as_f32(0, &mut seconds);
    Ok(GivenTimes { seconds, shares: Vec::new() })
}

fn speed_map(input: &Input) -> Result<SpeedMap> {
    let members = match input.value {
        Value::Structs(elements) if elements.len() == 1 => &elements[0],
        value => fail!(
            Class,
            "`sound_speed_map` is {}; expected one struct with `.x`, `.z` and `.speed`. Build it field by field.",
            value.describe()
        ),
    };
    let form = "`.x` and `.z` in metres, and `.speed` as [`.z.size`, `.x.size`] in m/s";
    let [x, z, speed] = Input::members(&input.name, members, ["x", "z", "speed"], form)?;
    let (grid, speeds) = (Grid { x_m: x.vector()?, z_m: z.vector()? }, speed.real("[`.z.size`, `.x.size`] speeds")?);
    let shape = [grid.z_m.len(), grid.x_m.len()];
    if squeezed(&speeds.dims) != squeezed(&shape) {
        let is_transposed = speeds.dims == [shape[1], shape[0]];
        fail!(
            Size,
            "`sound_speed_map.speed` is {}; expected [`.z.size`, `.x.size`] = {}. {}",
            size_text(&speeds.dims),
            size_text(&shape),
            if is_transposed { "Transpose it." } else { "Give one slice, with z down its rows." }
        );
    }
    SpeedMap::new(grid, speeds.real)
}
