//! The skull of a simulation: a plain one from its figures, or the user's own surfaces.

use super::faces;
use super::settings::Elements;
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::layer::Layer;
use crate::api::output::Output;
use crate::api::setting::Setting;
use crate::error::{Result, fail};
use crate::model::{Unit, Value};
use crate::numerics::pairs;
use crate::numerics::series::spaced;
use crate::numerics::vector::bounds;
use crate::picture::Faces;

/// A paraboloid. In a volume the tilt and the radius may have a second value, for y.
fn plain(arguments: &Arguments, elements: &Elements) -> Result<Faces> {
    const RADIUS: Unit = Unit { least: 5e-3, name: "metres, or Inf", ..Unit::POSITION };
    let ways = |input: &Input, unit: &Unit| {
        input.series(unit, Some(input.value.count().clamp(1, 1 + usize::from(elements.has_y))))
    };
    let depth_m = arguments.get("skull_depth").quantity(&Unit::POSITION)?;
    let tilts_rad = arguments.read("skull_tilt", |input| ways(input, &Unit::ANGLE))?.unwrap_or_default();
    let radii = arguments.read("skull_radius", |input| ways(input, &Unit { most: f64::INFINITY, ..Unit::FINITE }))?;
    let radii_m = radii.unwrap_or(vec![90e-3]);
    RADIUS.check_all("skull_radius", radii_m.iter().copied().filter(|radius_m| radius_m.is_finite()))?;
    let layers_m = match arguments.get("skull_thickness").value.scalar() {
        Some(f64::INFINITY) => vec![0.0],
        _ => vec![0.0, arguments.quantity("skull_thickness", &Unit::LENGTH)?.unwrap_or(4e-3)],
    };
    let sag_m = |axis: usize, at_m: f64| {
        tilts_rad.get(axis).map_or(0.0, |tilt| tilt.tan()) * at_m
            + at_m * at_m / (2.0 * radii_m[axis.min(radii_m.len() - 1)])
    };
    let outer_m = |[x_m, y_m]: [f64; 2]| depth_m + sag_m(0, x_m) + sag_m(1, y_m);
    if elements.places.iter().any(|&[x_m, y_m, z_m]| outer_m([x_m, y_m]) <= z_m) {
        fail!(Value, "The skull cuts the array. Give more `skull_depth`, or less `skull_tilt`.");
    }
    let [low, high] = bounds(&elements.places);
    let over = |axis: usize, count| Vec::from_iter(spaced(low[axis] - 5e-3, high[axis] + 5e-3, count));
    let (x_m, y_m) = if elements.has_y { (over(0, 41), over(1, 41)) } else { (over(0, 201), Vec::new()) };
    let z_m = layers_m.iter().map(|layer_m| pairs(&x_m, &y_m).map(|site| outer_m(site) + layer_m).collect()).collect();
    Ok(Faces { x_m, y_m, z_m, reverberation_m: None })
}

/// As the members of a setting.
fn members(faces: &Faces) -> Vec<(&'static str, Output)> {
    let mut members = vec![("x", Output::column(faces.x_m.clone()))];
    members.extend((!faces.y_m.is_empty()).then(|| ("y", Output::column(faces.y_m.clone()))));
    let dims = [faces.x_m.len(), faces.y_m.len(), faces.z_m.len()].into_iter().filter(|&size| size > 0).collect();
    members.push(("z", Output::doubles(dims, faces.z_m.concat())));
    members
}

/// Gives the settings their skull, if there is one.
pub fn add(inputs: &mut Layer, arguments: &Arguments, elements: &Elements) -> Result<()> {
    let (given, mut delays) = (inputs.get(Setting::Surfaces), Vec::new());
    let mut faces = match (arguments.has("skull_depth"), !given.is_empty()) {
        (true, true) => fail!(Value, "'`skull_depth`' and '`.surfaces`' are both given; expected one skull."),
        (true, false) => plain(arguments, elements)?,
        (false, has_surfaces) => {
            let is_shaped =
                ["skull_thickness", "skull_radius", "skull_tilt"].into_iter().any(|name| arguments.has(name));
            if is_shaped || inputs.has(Setting::BoneSoundSpeed) && !has_surfaces {
                fail!(MissingField, "The skull has no place. Give '`skull_depth`', in metres.");
            } else if !has_surfaces {
                return Ok(());
            }
            for name in ["delay", "screens"] {
                if let Value::Array(array) = given.member(name)
                    && array.real.iter().any(|delay_s| delay_s != 0.0)
                {
                    delays.push((name, Output::doubles(array.dims.clone(), array.real.iter().collect())));
                }
            }
            faces::read(&Input::new("surfaces", &given))?
        }
    };
    if faces.y_m.len() == 1 {
        faces.y_m.clear();
    }
    if faces.x_m.len() < 2 || faces.z_m.iter().flatten().any(|depth_m| depth_m.is_nan()) {
        fail!(Value, "`.surfaces` has NaN, or one point; expected whole surfaces. Remove the gaps.");
    } else if !faces.y_m.is_empty() && !elements.has_y {
        fail!(Value, "`.surfaces` has `.y`, but the probe is one row. Give '`.medium_y`' for a volume.");
    } else if inputs.has(Setting::SoundSpeedMap) {
        fail!(Value, "A skull and a `.sound_speed_map` are both given; expected one medium.");
    } else if inputs.number(Setting::ProcessingType) == Some(1.0) {
        fail!(Value, "`.processing_type` 1 has no skull. Remove it here, and give it to the imager.");
    }
    inputs.set(Setting::Surfaces, Output::record(members(&faces).into_iter().chain(delays)));
    inputs.set(Setting::NumberOfSurfaces, Output::whole(faces.z_m.len()));
    if !inputs.has(Setting::BoneSoundSpeed) {
        inputs.set(Setting::BoneSoundSpeed, Output::number(3200.0));
    }
    Ok(())
}
