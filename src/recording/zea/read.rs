//! The raw data of a track, or of an older file's root.

use std::ops::Range;

use super::{clock, waveforms};
use crate::error::{Index, Result, Warning, verbatim};
use crate::io::hdf5::File;
use crate::model::Data;
use crate::recording::shots::{Lack, Shot, Source};
use crate::recording::waves::{expect_shots, listed, spanned};

/// The channel of each element in each transmit. With none, each has its own.
fn channels(file: &File, scan: &str, [channels, transmits, elements]: [usize; 3]) -> Result<Vec<Vec<Option<usize>>>> {
    let Some(hearing) = file.table(&format!("{scan}/rx_aperture_indices"))? else {
        if channels != elements {
            return file.unfit(format_args!(
                "it has {channels} channels for {elements} elements, and no rx_aperture_indices to say which is which. Write it again with those"
            ));
        }
        return Ok(vec![Vec::new(); transmits]);
    };
    let of_shot = |row: &[f64]| {
        let mut own = vec![None; elements];
        for (channel, &element) in row.iter().enumerate().filter(|&(_, &element)| element != -1.0) {
            let place = own
                .get_mut(element as usize)
                .filter(|place| place.is_none() && element >= 0.0 && element.fract() == 0.0)?;
            *place = Some(channel);
        }
        Some(own)
    };
    let fits = hearing.is_matrix() && [hearing.size(0), hearing.size(1)] == [channels, transmits];
    let all = fits.then(|| hearing.values.chunks(channels).map(of_shot).collect()).flatten();
    all.map_or_else(
        || file.unfit("its rx_aperture_indices do not give each channel of its data an element of its own"),
        Ok,
    )
}

/// The time there and back through the lens.
fn lens_delay_s(file: &File, [probe, scan]: [&str; 2], pulse_hz: f64, warnings: &mut Vec<Warning>) -> Result<f64> {
    let thickness_m = file.number(&format!("{probe}/lens_thickness"), Some(0.0))?;
    let mut delay_s = 2.0 * thickness_m / file.number(&format!("{probe}/lens_sound_speed"), Some(f64::INFINITY))?;
    // Older files have the scanner's own figure, in periods.
    if delay_s == 0.0 && pulse_hz > 0.0 {
        delay_s = 2.0 * file.number(&format!("{scan}/lens_correction"), Some(0.0))? / pulse_hz;
    }
    let message = "The file has a lens_thickness and no lens_sound_speed, so depths include the time in the lens. Give \
                   '`.lens_thickness`' and '`.lens_sound_speed`' to image through it.";
    warnings.extend((delay_s == 0.0 && thickness_m > 0.0).then(|| Warning::new("TUI:assumed", message)));
    Ok(delay_s)
}

pub fn source<'a>(file: &'a File, path: &str, warnings: &mut Vec<Warning>) -> Result<Source<'a>> {
    let (data, scan) = (format!("{path}/data/raw_data"), format!("{path}/scan"));
    let (probe, named) =
        (format!("{}/probe", &path[..path.rfind("/tracks/").unwrap_or(0)]), |name: &str| format!("{scan}/{name}"));
    let geometry =
        file.table(&format!("{probe}/probe_geometry"))?.map_or_else(|| file.needed(&named("probe_geometry")), Ok)?;
    let (stored, delays, drives) =
        (file.size(&data)?, file.needed(&named("t0_delays"))?, file.table(&named("tx_apodizations"))?);
    let (elements, transmits) = (geometry.size(1), delays.size(1));
    let fits = [Some(&delays), drives.as_ref()]
        .into_iter()
        .flatten()
        .all(|own| own.is_matrix() && [own.size(0), own.size(1)] == [elements, transmits]);
    let (parts, width, samples, frames) = match stored[..] {
        [parts @ (1 | 2), width, samples, shots, frames]
            if fits && shots == transmits && geometry.is_matrix() && geometry.size(0) == 3 =>
        {
            (parts, width, samples, frames)
        }
        _ => {
            let size = listed(stored.into_iter().rev());
            return file.unfit(format_args!(
                "{data} is {size}, for {elements} elements and {transmits} transmits; expected [frames transmits samples channels 1 or 2]"
            ));
        }
    };
    expect_shots(file, &data, [elements, transmits, frames])?;
    let each = |name: &str, default: Option<&[f64]>| {
        let values = match default {
            Some(default) => file.table(&named(name))?.map_or(default.into(), |table| table.values),
            None => file.needed(&named(name))?.values,
        };
        if ![1, transmits].contains(&values.len()) {
            return file.unfit(format_args!("{} has {} values, for {transmits} transmits", named(name), values.len()));
        }
        Ok(Vec::from_iter(values.into_iter().cycle().take(transmits)))
    };
    let (pulses_hz, starts_s) = (each("center_frequency", None)?, each("initial_times", Some(&[0.0]))?);
    let (bands_hz, rate_hz) =
        (each("demodulation_frequency", Some(&pulses_hz))?, file.number(&named("sampling_frequency"), None)?);
    let (pulses, (moments, unscheduled)) =
        (waveforms::pulses(file, &scan, transmits)?, clock::moments(file, path, transmits * frames)?);
    let shot = |(k, channels): (usize, _)| {
        let (own, way) = (k * elements..(k + 1) * elements, if pulses[k].is_inverse { -1.0 } else { 1.0 });
        Shot {
            drives: own.clone().map(|at| way * drives.as_ref().map_or(1.0, |drives| drives.values[at])).collect(),
            delays_s: delays.values[own].into(),
            channels,
            start_s: starts_s[k] - pulses[k].peak_s,
            samples,
            rate_hz,
            pulse_hz: pulses_hz[k],
            band_hz: bands_hz[k],
            is_iq: parts == 2,
            form: vec![pulses[k].shape as f64],
            settings: vec![pulses[k].kind as f64],
            ..Shot::default()
        }
        .settled()
    };
    let shots = channels(file, &scan, [width, transmits, elements])?.into_iter().enumerate().map(shot).collect();
    let mut lacks = Vec::new();
    for (name, lack) in
        [("initial_times", Lack::Start), ("sound_speed", Lack::Speed), ("demodulation_frequency", Lack::Mixer)]
    {
        lacks.extend((!file.has(&named(name))?).then_some(lack));
    }
    let owner = verbatim(&data);
    let read = move |shots: &[usize], frames: Range<usize>, columns: &[usize]| {
        let [first, count] = spanned(shots);
        let slab = file.slab(&data, &[[frames.start, frames.len()], [first, count]])?;
        let (all, length) = (slab.parts().0, samples * columns.len() * shots.len() * frames.len());
        let mut own = Data::like(all, parts == 2, length)?;
        for shot in (0..frames.len()).flat_map(|frame| shots.iter().map(move |shot| shot - first + count * frame)) {
            for column in columns {
                let indices = (0..samples).map(|sample| parts * (column + width * (sample + samples * shot)));
                match &mut own {
                    Data::Complex(values) => values
                        .extend(indices.map(|k| num_complex::Complex32::new(all.at(k) as f32, all.at(k + 1) as f32))),
                    real => real.extend((all, None), indices),
                }
            }
        }
        Ok(own)
    };
    Ok(Source {
        shots,
        moments,
        places_m: geometry.values.as_chunks().0.to_vec(),
        speed_m_s: file.table(&named("sound_speed"))?.map(|_| file.number(&named("sound_speed"), None)).transpose()?,
        lens_delay_s: lens_delay_s(file, [&probe, &scan], pulses_hz[0], warnings)?,
        has_times: file.has(&named("time_to_next_transmit"))?,
        unscheduled,
        hides_pauses: false,
        lacks,
        name_of: Box::new(move |shot| format!("transmit {} of {owner}", Index(shot))),
        read: Box::new(read),
    })
}
