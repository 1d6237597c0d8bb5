//! The plane waves of a PICMUS dataset.

use super::shots::{Shot, Source};
use super::waves::{self, Waves};
use crate::error::{Result, Warning};
use crate::io::hdf5::File;

pub fn source<'a>(file: &'a File, path: &str, _: &mut Vec<Warning>) -> Result<Source<'a>> {
    /// The format's own writer stores this rate where it is told of none.
    const NO_RATE_HZ: f64 = 100.0;
    let named = |name: &str| format!("{path}/{name}");
    let (geometry, angles_rad) = (file.needed(&named("probe_geometry"))?, file.needed(&named("angles"))?.values);
    let places_m = match [geometry.size(0), geometry.size(1)] {
        [count, 3] if geometry.is_matrix() => {
            Vec::from_iter((0..count).map(|k| [0, 1, 2].map(|axis| geometry.values[k + count * axis])))
        }
        [3, _] if geometry.is_matrix() => geometry.values.as_chunks().0.to_vec(),
        _ => return file.unfit(format_args!("{path}/probe_geometry has no x, y and z")),
    };
    waves::expect_shots(file, path, [places_m.len(), angles_rad.len(), 1])?;
    // RF has an imaginary part of zeros. No centre frequency is stored, but IQ is mixed down with it.
    let (speed_m_s, pulse_hz) =
        (file.number(&named("sound_speed"), None)?, file.number(&named("modulation_frequency"), Some(0.0))?);
    let mut parts = vec![named("data/real"), named("data/imag")];
    if pulse_hz == 0.0
        && !(file.has(&parts[1])? && file.slab(&parts[1], &[[0, 1]])?.parts().0.iter().any(|value| value != 0.0))
    {
        parts.pop();
    }
    // Each wave passes the origin at time 0.
    let shot = |angle: &f64| {
        let delays_s =
            places_m.iter().map(|[x_m, _, z_m]| (angle.sin() * x_m + angle.cos() * z_m) / speed_m_s).collect();
        Shot { delays_s, pulse_hz, ..Shot::default() }
    };
    let (shots, rate_hz) = (angles_rad.iter().map(shot).collect(), file.number(&named("PRF"), Some(0.0))?);
    let source = waves::source(
        file,
        path,
        Waves { places_m, shots, parts, interval_s: f64::from(rate_hz != NO_RATE_HZ) / rate_hz },
    )?;
    let unscheduled = "its PRF of 100 is the default of PICMUS's writer";
    Ok(if rate_hz == NO_RATE_HZ { Source { has_times: true, unscheduled, ..source } } else { source })
}
