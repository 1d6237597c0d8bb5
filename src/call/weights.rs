//! Reads `Dir`, or the fields that stand in for it.

use std::f64::consts::FRAC_PI_2;

use super::setup::{Field, Setup};
use super::value::{Input, Unit, size_text, squeezed};
use crate::model::{G, Grid, Result, Weights, Window, fail, memory};

pub fn read(setup: &Setup, dir: Option<Input>, grid: &Grid, elements: usize) -> Result<Weights> {
    // The slack lets single(pi/2) and 1.5708 through.
    const ANGLE: Unit =
        Unit { least: 1e-4, most: FRAC_PI_2 + 1e-5, name: "radians", mend: "If it is in degrees, multiply by pi/180." };
    const F_NUMBER: Unit =
        Unit { least: 0.0, most: 1e3, name: "(depth over aperture)", mend: "Use 0 for the whole aperture." };
    let angle = setup.quantity(Field::AcceptanceAngle, &ANGLE)?;
    let from_f_number = setup.quantity(Field::FNumber, &F_NUMBER)?.map(|f| 1.0f64.atan2(2.0 * f));
    let windows = [("rectangular", Window::Rectangular), ("tukey", Window::Tukey), ("hann", Window::Hann)];
    let window = setup.read_with(Field::Window, |input| input.choice(&windows))?.unwrap_or(Window::Rectangular);
    match dir {
        Some(dir) => given(&dir, [grid.x_m.len(), grid.z_m.len(), elements]),
        None => Ok(Weights::Angle {
            acceptance_rad: from_f_number.or(angle).unwrap_or(40f64.to_radians()).min(FRAC_PI_2),
            window,
        }),
    }
}

fn given(input: &Input, shape: [usize; 3]) -> Result<Weights> {
    let array = input.real("[Nx, Nz, elements] weights")?;
    let [nx, nz, elements] = shape;
    let count = nx * nz * elements;
    let actual = squeezed(&array.dims);
    let accepted = [&shape[..], &[nx * nz, elements], &[count]];
    if !accepted.iter().any(|dims| squeezed(dims) == actual) {
        let padded = [0, 1, 2].map(|axis| array.dims.get(axis).copied().unwrap_or(1));
        let orders = [[1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let mend = match orders.iter().find(|order| order.map(|axis| padded[axis]) == shape) {
            Some([a, b, c]) if array.real.count() == count => {
                format!("Use permute(Dir, [{} {} {}]).", a + 1, b + 1, c + 1)
            }
            _ if actual == [elements, nx * nz] => "Use permute(Dir, [2 1]).".into(),
            _ => "Give one weight for each pixel and element, or [] to use Setup.AcceptanceAngle.".into(),
        };
        fail!(
            Size,
            "Dir is {}; expected [Nx, Nz, elements] = {}, x fastest, or [Nx*Nz, elements] or a vector. {mend}",
            size_text(&array.dims),
            size_text(&shape)
        );
    }
    // Dir can be larger than a frame, so it is converted, checked and measured in one pass through the cache.
    let (mut values, mut run, mut largest) = (memory::reserved("Dir", count)?, [0.0f32; 4096], 0);
    while values.len() < count {
        let run = &mut run[..(count - values.len()).min(4096)];
        if !array.real.copy_as_f32(values.len(), run) {
            let index = values.len() + run.iter().position(|value| !value.is_finite()).unwrap_or(0);
            fail!(
                Value,
                "Dir({}) is {}; expected finite weights below 3e38. Set it to 0 to leave the element out.",
                index + 1,
                G(array.real.at(index))
            );
        }
        largest = run.iter().fold(largest, |largest, value| largest.max(value.abs().to_bits() as i32));
        values.extend_from_slice(run);
    }
    // The GPU keeps weights in half precision. A power of two brings them into its range exactly.
    let largest = f32::from_bits(largest as u32);
    let exponent = if largest > 0.0 { (largest.log2().ceil() as i32).max(-126) } else { 0 };
    if exponent != 0 {
        let scale = 2f64.powi(-exponent) as f32;
        values.iter_mut().for_each(|value| *value *= scale);
    }
    Ok(Weights::Given { values, exponent })
}
