//! Reads `Setup.Surfaces`.

use super::value::{Input, Unit, Value, size_text, squeezed};
use crate::error::{G, Result, fail};
use crate::memory;
use crate::model::{Medium, Probe, Skull};
use crate::numerics::{pairs, smooth_sheet, span};

/// The fields that are read. `Found` follows from `Z` and `Measured`.
pub const FIELDS: [&str; 6] = ["X", "Y", "Z", "Confidence", "Measured", "Delay"];

pub fn read(input: &Input, probe: &Probe, medium: &Medium, is_volume: bool) -> Result<Vec<Skull>> {
    let Value::Structs(elements) = input.value else {
        fail!(
            Class,
            "{} is {}; expected a struct with X and Z. Pass Info.Surfaces, or [] to search.",
            input.name,
            input.value.describe()
        );
    };
    let one = |(index, fields): (usize, &Vec<(String, Value)>)| {
        let name = if elements.len() > 1 { format!("{}({})", input.name, index + 1) } else { input.name.clone() };
        let [x, y, z, confidence, measured, delay] = FIELDS.map(|wanted| Input::field(&name, fields, wanted));
        let (Some(x), Some(z)) = (&x, &z) else {
            let missing: Vec<&str> =
                [(x, "X"), (z, "Z")].iter().filter(|(input, _)| input.is_none()).map(|&(_, field)| field).collect();
            fail!(
                MissingField,
                "{name} lacks {}. Give X (n x 1) and Z (n x NumberOfSurfaces), in metres.",
                missing.join(", ")
            );
        };
        // With no Y, a volume's faces are the same at every y.
        let y_m = y.and_then(Input::given).filter(|_| is_volume).as_ref().map(points_m).transpose()?;
        let (x_m, z_m) = depths(x, y_m.as_deref(), z, probe, medium)?;
        let y_m = y_m.unwrap_or_else(|| vec![0.0; is_volume.into()]);
        let mut surfaces = Skull::new(x_m, y_m.clone(), z_m);
        let smoothing_m = medium.bone.as_ref().map_or(0.0, |bone| bone.smoothing_m);
        // Info.Surfaces keeps its confidence; anything else is taken on trust.
        let stated = confidence.and_then(|input| input.vector().ok());
        let usable = |values: &Vec<f64>| {
            values.len() == surfaces.z_m.len() && values.iter().all(|value| (0.0..=1.0).contains(value))
        };
        surfaces.confidence = stated.filter(usable).unwrap_or_else(|| surfaces.found().map(f64::from).collect());
        if smoothing_m > 0.0 {
            memory::expect_room(&z.name, 64 * (surfaces.x_m.len() + y_m.len()))?;
            surfaces.z_m.iter_mut().for_each(|z_m| smooth_sheet(&surfaces.x_m, &y_m, z_m, smoothing_m));
        }
        let mut skull = surfaces;
        if let Some(input) = delay.and_then(Input::given) {
            skull.delay_s = delays_s(&input, [skull.x_m.len(), skull.y_m.len().max(1)])?;
        }
        // Like the confidence, this only describes the depths, so one that no longer fits them is dropped.
        let seen = measured.and_then(|input| input.real("").ok()).map(|array| array.real);
        if let Some(seen) = seen.filter(|seen| seen.count() == skull.measured.len() * skull.delay_s.len()) {
            // A face that the user has filled in since is theirs to vouch for.
            let was_assumed = skull.has_delay();
            for (face, measured) in skull.measured.iter_mut().enumerate() {
                let stated: Vec<bool> =
                    (0..measured.len()).map(|k| measured[k] && seen.at(face * measured.len() + k) != 0.0).collect();
                if was_assumed || stated.contains(&true) {
                    *measured = stated;
                }
            }
        }
        Ok(skull)
    };
    elements.iter().enumerate().map(one).collect()
}

fn delays_s(input: &Input, shape: [usize; 2]) -> Result<Vec<f64>> {
    const DELAY: Unit = Unit { least: -1e-4, most: 1e-4, ..Unit::TIME };
    let delays_s = if shape[1] > 1 { input.converted(&DELAY, f64::from)? } else { input.quantities(&DELAY)? };
    // Whoever resamples the X and Z of an unrefined frame need not know of this field.
    if delays_s.iter().all(|&delay| delay == 0.0) {
        return memory::filled(&input.name, shape[0] * shape[1], 0.0);
    }
    if shape[1] == 1 {
        input.expect_count(delays_s.len(), shape[0], "X")?;
    } else if squeezed(&input.real("")?.dims) != squeezed(&shape) {
        fail!(
            Size,
            "{} is {}; expected [numel(X), numel(Y)] = {}. Give one for each point.",
            input.name,
            input.value.describe(),
            size_text(&shape)
        );
    }
    Ok(delays_s)
}

/// `X` or `Y`.
fn points_m(input: &Input) -> Result<Vec<f64>> {
    let axis_m = input.axis()?;
    if span(&axis_m)[1] > axis_m[0] && axis_m.windows(2).any(|pair| pair[1] - pair[0] < 1e-9) {
        fail!(Value, "{} has points less than 1 nm apart; expected distinct points. Drop the repeats.", input.name);
    }
    Ok(axis_m)
}

fn depths(
    x: &Input,
    y_m: Option<&[f64]>,
    z: &Input,
    probe: &Probe,
    medium: &Medium,
) -> Result<(Vec<f64>, Vec<Vec<f64>>)> {
    let (count, x_m) = (medium.bone.as_ref().map_or(0, |bone| bone.surfaces), points_m(x)?);
    let shape: Vec<usize> = [x_m.len()].into_iter().chain(y_m.map(<[f64]>::len)).chain([count]).collect();
    let (points, array) = (x_m.len() * y_m.map_or(1, <[f64]>::len), z.real("n x NumberOfSurfaces depths")?);
    if squeezed(&array.dims) != squeezed(&shape) {
        let mend = match y_m {
            None if array.dims == [count, points] => "Transpose it.",
            None if array.dims.len() > 2 => {
                "Faces that change along y need a field Y, and a volume: see Setup.MediumY."
            }
            None => "Give one column for each surface, or change Setup.NumberOfSurfaces.",
            Some(_) if array.dims.starts_with(&[shape[1], shape[0]]) => {
                "Use permute(Z, [2 1 3]), or ndgrid in place of meshgrid."
            }
            Some(_) => "Give one page for each surface, or change Setup.NumberOfSurfaces.",
        };
        fail!(
            Size,
            "{} is {}; expected [numel(X), {}NumberOfSurfaces] = {}. {mend}",
            z.name,
            size_text(&array.dims),
            if y_m.is_some() { "numel(Y), " } else { "" },
            size_text(&shape)
        );
    }
    let subscripts = |k: usize, surface: usize| match y_m {
        Some(_) => format!("{}({}, {}, {})", z.name, k % x_m.len() + 1, k / x_m.len() + 1, surface + 1),
        None => format!("{}({}, {})", z.name, k + 1, surface + 1),
    };
    memory::expect_room(&z.name, 9 * (count + 2) * points)?;
    let z_m: Vec<Vec<f64>> =
        (0..count).map(|surface| (0..points).map(|k| array.real.at(surface * points + k)).collect()).collect();
    for (surface, depths) in z_m.iter().enumerate() {
        if let Some(k) = depths.iter().position(|&depth| !depth.is_nan() && Unit::POSITION.check("", depth).is_err()) {
            Unit::POSITION.check(subscripts(k, surface), depths[k])?;
        }
    }
    // Surfaces may cross towards their ends, as found ones can; the layer between them is then empty there.
    let flat_m = probe.face_m();
    let lens: Vec<f64> = pairs(&x_m, y_m.unwrap_or_default()).map(|[x, _]| medium.skin_m(flat_m, x)).collect();
    for (surface, depths) in z_m.iter().enumerate() {
        let (above, name) =
            if surface == 0 { (&lens, "the lens or the elements") } else { (&z_m[0], "the outer surface") };
        let crossed: Vec<usize> = (0..points).filter(|&k| depths[k] < above[k]).collect();
        if 2 * crossed.len() > depths.iter().filter(|depth| !depth.is_nan()).count() {
            let k = crossed[0];
            fail!(
                Value,
                "{} is {}, above {name} at {}; expected depths that grow into the body. Put the outer surface in {} 1.",
                subscripts(k, surface),
                G(depths[k]),
                G(above[k]),
                if y_m.is_some() { "page" } else { "column" }
            );
        }
    }
    if count == 2 && z_m[0].iter().all(|depth| depth.is_nan()) && z_m[1].iter().any(|depth| !depth.is_nan()) {
        fail!(
            Value,
            "{} has an inner surface, but its outer one is all NaN; expected both or the outer alone. Fill in column 1.",
            z.name
        );
    }
    Ok((x_m, z_m))
}
