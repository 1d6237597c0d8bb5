//! The channel data of a UFF file.

mod apertures;
mod point;

use super::shots::{Shot, Source};
use super::waves::{self, Waves};
use crate::error::{Result, Warning};
use crate::io::hdf5::{Description, File};
use crate::numerics::vector::{distance, dot};
use apertures::Wave;
use point::Point;

/// Each element's time is from when the wave passes the origin, less the wave's delay.
fn firing(file: &File, path: String, places_m: &[[f64; 3]], speed_m_s: f64) -> Result<(Shot, Wave)> {
    const PLANE: f64 = 0.0;
    const PHOTOACOUSTIC: f64 = 2.0;
    let (point, front) =
        (Point::read(file, &format!("{path}/source"))?, file.number(&format!("{path}/wavefront"), Some(1.0))?);
    let source_m = (front != PLANE && point.distance_m.is_finite()).then(|| point.place_m());
    // In single precision a source on a flat array falls a hair behind it.
    let is_behind = source_m.is_some_and(|source_m| source_m[2] < -1e-6 * point.distance_m.abs());
    let length_m = |place_m: [f64; 3]| match source_m {
        Some(source_m) => (point.distance_m.abs() - distance(place_m, source_m)) * if is_behind { -1.0 } else { 1.0 },
        None => dot(place_m, point.direction),
    };
    let delay_s = file.number(&format!("{path}/delay"), Some(0.0))?;
    let delays_s = places_m.iter().map(|&place_m| length_m(place_m) / speed_m_s - delay_s).collect();
    let fault = (front == PHOTOACOUSTIC)
        .then(|| "is photoacoustic; expected the echoes of a transmit. Read a file of those.".into());
    Ok((Shot { delays_s, fault, ..Shot::default() }, Wave { path, source_m, is_behind }))
}

pub fn source<'a>(file: &'a File, path: &str, _: &mut Vec<Warning>) -> Result<Source<'a>> {
    let named = |name: &str| format!("{path}/{name}");
    let geometry = file.needed(&named("probe/geometry"))?;
    if !geometry.is_matrix() {
        // That is the default of pyuff_ustb's MatrixArray.
        return file.unfit(format_args!(
            "{path}/probe/geometry is a grid, which does not say whether the channels run along x or y first. Write it again as 7 \
             rows, with a column for each channel"
        ));
    } else if geometry.size(1) < 3 {
        return file.unfit("its probe has no x, y and z");
    }
    let (count, speed_m_s) = (geometry.size(0), file.number(&named("sound_speed"), None)?);
    let places_m = Vec::from_iter((0..count).map(|k| [0, 1, 2].map(|axis| geometry.values[k + count * axis])));
    // A list of one is the object itself.
    let paths = match file.has(&named("sequence/source"))? {
        true => vec![named("sequence")],
        false => file.members(&named("sequence"))?.iter().map(|name| named(&format!("sequence/{name}"))).collect(),
    };
    let is_iq = matches!(file.describe(&named("data"))?, Description::Group { .. });
    let parts = if is_iq { vec![named("data/real"), named("data/imag")] } else { vec![named("data")] };
    if paths.is_empty() || !file.has(&parts[0])? {
        return file.unfit(format_args!("{path} has no sequence, or no data"));
    }
    waves::expect_shots(file, path, [count, paths.len(), 1])?;
    let (shots, waves): (Vec<_>, Vec<_>) =
        paths.into_iter().map(|own| firing(file, own, &places_m, speed_m_s)).collect::<Result<_>>()?;
    let (drives, pulse_hz) =
        (apertures::drives(file, &waves, &places_m)?, file.number(&named("pulse/center_frequency"), Some(0.0))?);
    let shots = shots.into_iter().zip(drives).map(|(shot, drives)| Shot { drives, pulse_hz, ..shot }).collect();
    // The rate counts firings.
    waves::source(
        file,
        path,
        Waves { places_m, shots, parts, interval_s: file.number(&named("PRF"), Some(0.0))?.recip() },
    )
}
