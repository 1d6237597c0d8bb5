//! Reads `Dir`, or the fields that stand in for it.

use std::f64::consts::FRAC_PI_2;

use super::fields::Field;
use super::setup::Setup;
use super::value::{Input, Unit, permutation, size_text, squeezed};
use crate::error::{G, Result, fail};
use crate::memory;
use crate::model::{Scan, Weights, Window};

pub fn read(setup: &Setup, dir: Option<Input>, scan: &Scan, elements: usize, is_volume: bool) -> Result<Weights> {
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
        Some(dir) => given(&dir, scan, elements, is_volume),
        None => Ok(Weights::Angle {
            acceptance_rad: from_f_number.or(angle).unwrap_or(40f64.to_radians()).min(FRAC_PI_2),
            window,
        }),
    }
}

fn check_shape(dims: &[usize], scan: &Scan, elements: usize) -> Result<()> {
    let (mut shape, pixels) = ([scan.dims(), vec![elements]].concat(), scan.pixels());
    if scan.grid().is_some() {
        shape.swap(0, 1);
    }
    if [&shape[..], &[pixels, elements], &[pixels * elements]]
        .iter()
        .any(|accepted| squeezed(accepted) == squeezed(dims))
    {
        return Ok(());
    }
    let swapped = || {
        (dims.len() > 2 && dims[2..] == shape[2..] && dims[..2] == [shape[1], shape[0]])
            .then(|| "Use permute(Dir, [2 1 3 4]).".into())
    };
    let mend =
        shape[..].try_into().map_or_else(|_| swapped(), |shape| permutation("Dir", dims, shape)).unwrap_or_else(|| {
            match squeezed(dims) == [elements, pixels] {
                true => "Use permute(Dir, [2 1]).".into(),
                false => "Give one weight for each pixel and element, or [] to use Setup.AcceptanceAngle.".into(),
            }
        });
    let expected = match scan {
        Scan::Grid(_) => {
            format!("[Nx, Nz, elements] = {}, x fastest, or [Nx*Nz, elements] or a vector", size_text(&shape))
        }
        Scan::Volume { .. } => {
            format!("[Nx, Nz, Ny, elements] = {}, x fastest, or [voxels, elements]", size_text(&shape))
        }
        _ => format!("[pixels, elements] = {pixels}x{elements}, or {}", size_text(&shape)),
    };
    fail!(Size, "Dir is {}; expected {expected}. {mend}", size_text(dims))
}

fn given(input: &Input, scan: &Scan, elements: usize, is_volume: bool) -> Result<Weights> {
    let (array, count) = (input.real("[Nx, Nz, elements] weights")?, scan.pixels() * elements);
    check_shape(&array.dims, scan, elements)?;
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
    // The back ends take a volume's voxels as a list, in the image's order.
    if let Some(grid) = scan.grid().filter(|_| is_volume) {
        let (columns, rows) = (grid.x_m.len(), grid.z_m.len());
        let mut given = memory::filled("Dir", grid.pixels(), 0.0)?;
        for slice in values.chunks_mut(grid.pixels()) {
            given.copy_from_slice(slice);
            (0..).zip(slice).for_each(|(k, value): (usize, _)| *value = given[k % rows * columns + k / rows]);
        }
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
