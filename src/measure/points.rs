//! The peaks near some points, and what is in doubt about them.

use super::scattered::Scattered;
use super::spot::{Gridded, on_mesh};
use super::width::Spot;
use crate::error::{G, Index, Result, Warning, fail};
use crate::interrupt;
use crate::numerics::vector::distance;
use crate::numerics::{greatest_at, least};
use crate::pixels::{Arrangement, Space};

const NO_SPOT: Spot = Spot { place_m: [f64::NAN; 3], widths_m: [f64::NAN; 3], peak: f64::NAN };

/// The peak within `radius_m` of each of some points, or NaN. Messages give a y if the image `has_y`.
pub fn spots(
    image: &[f64],
    space: &Space,
    points: &[[f64; 3]],
    (radius_m, apex): (f64, Option<[f64; 3]>),
    has_y: bool,
) -> Result<(Vec<Spot>, Vec<Warning>)> {
    let written = |[x, y, z]: [f64; 3]| match has_y {
        true => format!("[{} {} {}]", G(x), G(y), G(z)),
        false => format!("[{} {}]", G(x), G(z)),
    };
    let at_pixel: Box<dyn Fn(usize) -> Option<Spot>> = match &space.arrangement {
        Arrangement::Grid(ticks, None) => Box::new(|pixel| Gridded { ticks, value: &|k| image[k] }.spot(pixel, apex)),
        Arrangement::Grid(ticks, Some(order)) => Box::new(|pixel| {
            Gridded { ticks, value: &|k| image[order[k]] }.spot(order.iter().position(|&own| own == pixel)?, apex)
        }),
        Arrangement::Triangles(triangles, y_m) => {
            let scattered = Scattered::new(triangles, image);
            Box::new(move |pixel| scattered.spot(pixel, *y_m, apex))
        }
        Arrangement::Mesh(mesh) => Box::new(|voxel| on_mesh(mesh, image, voxel, apex)),
    };
    let (mut spots, mut warnings, radius, slice_m) = (Vec::new(), Vec::new(), G(radius_m), space.slice_m());
    for &near in points {
        interrupt::check()?;
        if let Some(y_m) = slice_m.filter(|y_m| (y_m - near[1]).abs() > radius_m) {
            let (y, near) = (G(y_m), written(near));
            let message =
                format!("The slice at y = {y} does not pass within {radius} m of {near}. Measure it in a volume.");
            warnings.push(Warning::new("TUI:noPeak", message));
            spots.push(NO_SPOT);
            continue;
        }
        let within = |(place, &value)| if distance(place, near) <= radius_m { value } else { f64::NAN };
        let (pixel, height) = greatest_at(space.places.iter().zip(image).map(within));
        if height.is_nan() {
            fail!(Value, "The image has no pixel within {radius} m of {}. Check `points` and `radius`.", written(near));
        }
        let spot = (height > 0.0).then(|| at_pixel(pixel)).flatten();
        if spot.is_none() {
            let message =
                format!("There is no peak within {radius} m of {}. Widen '`radius`' or the image.", written(near));
            warnings.push(Warning::new("TUI:noPeak", message));
        }
        spots.push(spot.unwrap_or(NO_SPOT));
    }
    for (later, spot) in spots.iter().enumerate() {
        // A peak midway between two pixels may be found from either, at places that differ a little.
        let is_same = |other: &Spot| distance(other.place_m, spot.place_m) <= (least(other.widths_m) / 10.0).max(0.0);
        warnings.extend(spots[..later].iter().position(is_same).map(|earlier| {
            let message = format!(
                "`points` {} and {} give one peak, at {}. Narrow '`radius`', unless the image does not resolve them.",
                Index(earlier),
                Index(later),
                written(spot.place_m)
            );
            Warning::new("TUI:samePeak", message)
        }));
    }
    Ok((spots, warnings))
}
