//! Reads the user's own weights, or the settings that make them from each ray's angle.

use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail};
use crate::model::shape::{permutation, size_text, squeezed};
use crate::model::{Scan, Unit, Weights, Window};

pub fn read(settings: &Settings, scan: &Scan, elements: usize) -> Result<Weights> {
    const F_NUMBER: Unit =
        Unit { least: 0.0, most: 1e3, name: "(depth over aperture)", mend: "Use 0 for the whole aperture." };
    let angle_rad = settings.number(Setting::AcceptanceAngle)?.unwrap_or(Weights::ACCEPTANCE_RAD);
    let f_number = settings.read(Setting::FNumber, |input| input.quantity(&F_NUMBER))?;
    let windows = [("rectangular", Window::Rectangular), ("tukey", Window::Tukey), ("hann", Window::Hann)];
    let window = settings.choice(Setting::Window, &windows)?.unwrap_or(Window::Rectangular);
    let of_angle = Weights::of_angle(f_number.map_or(angle_rad, |f| 1.0f64.atan2(2.0 * f)), window)?;
    let Some(input) = settings.get(Setting::Weights) else { return Ok(of_angle) };
    let array = input.real("[`.nx`, `.nz`, elements] weights")?;
    check_shape(&array.dims, scan, elements)?;
    Weights::given(array.real)
}

fn check_shape(dims: &[usize], scan: &Scan, elements: usize) -> Result<()> {
    let (mut shape, pixels) = ([scan.dims(), vec![elements]].concat(), scan.pixels());
    if scan.grid().is_some() {
        shape.swap(0, 1);
    }
    let accepted = [&shape[..], &[pixels, elements], &[pixels * elements]];
    if accepted.iter().any(|accepted| squeezed(accepted) == squeezed(dims)) {
        return Ok(());
    }
    let swapped = || {
        (dims.len() > 2 && dims[2..] == shape[2..] && dims[..2] == [shape[1], shape[0]])
            .then(|| "Use `weights.transpose(1, 0, 2, 3)`.".into())
    };
    let reordered = shape[..].try_into().map_or_else(|_| swapped(), |shape| permutation("weights", dims, shape));
    let mend = reordered.unwrap_or_else(|| match squeezed(dims) == [elements, pixels] {
        true => "Use `weights.transpose(1, 0)`.".into(),
        false => "Give one weight for each pixel and element, or `none` to use `acceptance_angle`.".into(),
    });
    let size = size_text(&shape);
    let expected = match scan {
        Scan::Grid(_) => {
            format!("[`.nx`, `.nz`, elements] = {size}, x fastest, or [`.nx`*`.nz`, elements] or a vector")
        }
        Scan::Volume { .. } => format!("[`.nx`, `.nz`, `.ny`, elements] = {size}, x fastest, or [voxels, elements]"),
        _ => format!("[pixels, elements] = {pixels}x{elements}, or {size}"),
    };
    fail!(Size, "`weights` is {}; expected {expected}. {mend}", size_text(dims))
}
