//! Reads `ElementY`, and refuses what a volume cannot have.

use super::fields::Field;
use super::inputs::{Call, LENS_ARRIVAL_TIME, LENS_INDEX};
use super::value::Unit;
use crate::error::{Result, Warning, fail};
use crate::model::{Beamformer, Plan, Probe};
use crate::numerics::span;

/// So many elements at one place are a matrix array, and not the rows of a linear one.
const MATRIX_ROWS: usize = 8;

/// Each element's y, or none if the call is for a plane: the pixels have no y, and the elements share theirs.
pub fn element_y_m(call: &Call, probe: &Probe, has_y: bool, warnings: &mut Vec<Warning>) -> Result<Vec<f64>> {
    let Some(input) = call.setup.get(Field::ElementY) else {
        warnings.extend(unplaced_rows(probe));
        return Ok(vec![0.0; if has_y { probe.elements() } else { 0 }]);
    };
    let y_m = input.quantities(&Unit::POSITION)?;
    input.expect_count(y_m.len(), probe.elements(), "element of ElementX")?;
    let [front, back] = span(&y_m);
    Ok(if has_y || front < back { y_m } else { Vec::new() })
}

fn unplaced_rows(probe: &Probe) -> Option<Warning> {
    let mut places: Vec<[f64; 2]> = probe.x_m.iter().zip(&probe.z_m).map(|(&x_m, &z_m)| [x_m, z_m]).collect();
    places.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let rows = places.chunk_by(|a, b| a == b).map(<[_]>::len).max()?;
    (rows >= MATRIX_ROWS).then(|| Warning {
        id: "TUI:noElementY",
        message: format!(
            "{rows} elements have the same ElementX and ElementZ, as in a matrix array, and are taken to be at one place. \
             Give Setup.ElementY."
        ),
    })
}

/// `kind` is the `ProcessingType`.
pub fn refuse_planar(call: &Call, plan: &Plan, kind: Option<usize>) -> Result<()> {
    let of_lens = [LENS_INDEX, LENS_ARRIVAL_TIME].into_iter().find_map(|position| call.input(position).given());
    let (name, mend) = match (kind, of_lens, call.setup.get(Field::SoundSpeedMap)) {
        _ if !plan.is_volume() => return Ok(()),
        (Some(2), Some(input), _) => (input.name, "Give Setup.LenseThickness, and [] in its place"),
        (Some(3), _, Some(input)) => (input.name, "Give Setup.Surfaces in type 2, or your own Setup.TravelTimes"),
        _ if matches!(plan.beamformer, Beamformer::MinimumVariance { .. }) => {
            ("Setup.Beamformer 'mv'".into(), "Its subarrays run along a line: use 'cf' or 'dmas'")
        }
        _ => return Ok(()),
    };
    fail!(Value, "{name} serves only a plane, but Setup.ElementY or Setup.MediumY makes this call a volume. {mend}.")
}
