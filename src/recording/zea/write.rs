//! Writes channel data in the layout of zea 0.1.8.

use std::f64::consts::{PI, TAU};
use std::path::Path;

use num_complex::Complex64;
use rust_hdf5::{H5File, H5Group, H5Type};

use super::waveforms::RATE_HZ;
use crate::error::{Error, Kind, Result};
use crate::io::{Passing, unwritten};
use crate::model::{Frames, Numbers, Plan};
use crate::numerics::vector::{centroid, dot, length, minus, unit};
use crate::numerics::{LeastSquares, least};
use crate::{interrupt, memory};

type Triple = [f64; 3];

/// Where a wave comes from, as zea describes it. Its beamformer takes the side of the focus from this, and the times from the
/// delays.
struct Beam {
    origin_m: Triple,
    direction: Triple,
    /// Negative behind the array, and infinite for a plane wave.
    focus_m: f64,
}

impl Beam {
    /// From the places of the elements that fire, each with the path that its wave lags by.
    fn fitted(firing: &[(Triple, f64)]) -> Self {
        let origin_m = centroid(firing.iter().map(|own| own.0));
        let (offset, [lag_m]) = (|k: usize| minus(firing[k].0, origin_m), centroid(firing.iter().map(|own| [own.1])));
        let (count, lag) = (firing.len(), |k: usize| firing[k].1 - lag_m);
        let facing = |[x, y]: [f64; 2], reach: f64| [x, y, (reach * reach - x * x - y * y).max(0.0).sqrt()];
        let slopes = LeastSquares::new(count, 3, |k, axis| offset(k)[axis]).solve(lag);
        let direction = unit(facing([slopes[0], slopes[1]], 1.0));
        let plane = Self { origin_m, direction, focus_m: f64::INFINITY };
        if (0..count).all(|k| (lag(k) - dot(offset(k), direction)).abs() < 2e-5) {
            return plane;
        }
        // An element is `reach - lag` from the source, and the square of that is linear in the source and in the reach.
        let term = |k: usize, index: usize| {
            [2.0 * offset(k)[0], 2.0 * offset(k)[1], 2.0 * offset(k)[2], -2.0 * lag(k), 1e-2][index]
        };
        let fit = LeastSquares::new(count, 5, term).solve(|k| dot(offset(k), offset(k)) - lag(k).powi(2));
        let apart_m = (fit[3].powi(2) - 1e-2 * fit[4]).max(0.0).sqrt();
        let way = fit[3].signum();
        let direction = unit(facing([way * fit[0], way * fit[1]], apart_m));
        if length(direction).is_nan() { plane } else { Self { origin_m, direction, focus_m: way * apart_m } }
    }
}

fn put<T: H5Type>(group: &H5Group, name: &str, shape: &[usize], values: &[T]) -> rust_hdf5::Result<()> {
    group
        .new_dataset::<T>()
        .shape(Vec::from_iter(shape.iter().map(|&size| size as u64)))
        .create(name)?
        .write_raw(values)
}

fn singles(
    group: &H5Group,
    name: &str,
    shape: &[usize],
    values: impl IntoIterator<Item = f64>,
) -> rust_hdf5::Result<()> {
    put(group, name, shape, &Vec::from_iter(values.into_iter().map(|value| value as f32)))
}

/// A recording, with the seconds from each of its shots to the next if those are known.
struct Writer<'a> {
    plan: &'a Plan,
    frames: &'a Frames<'a>,
    gaps_s: Option<Vec<f64>>,
}

/// `gaps_s` has the seconds from each shot to the next.
pub fn write(file: &Path, plan: &Plan, frames: &Frames, gaps_s: Option<Vec<f64>>) -> Result<()> {
    const STACK_BYTES: usize = 16 << 20;
    let (writer, passing) = (Writer { plan, frames, gaps_s }, Passing::beside(file, ".hdf5")?);
    memory::expect_room("the file's values", STACK_BYTES + 48 * frames.shape[0] * frames.shape[1])?;
    // The library keeps buffers in its thread, as it does when it reads.
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || passing.write(|path| writer.store(path)));
        thread.ok()?.join().ok()
    });
    outcome.unwrap_or_else(|| {
        Err(Error::new(Kind::TooLarge, "The host cannot run a thread to write the file. Free some memory."))
    })?;
    passing.finish()
}

impl Writer<'_> {
    fn start_s(&self, transmit: usize) -> f64 {
        self.plan.sampling.start_s + self.plan.sequence.late_s.get(transmit).copied().unwrap_or(0.0)
    }

    fn store(&self, path: &Path) -> Result<()> {
        let file = H5File::options().no_locking().create(path).map_err(unwritten)?;
        let track = self.describe(&file).and_then(|track| track.create_group("data")).map_err(unwritten)?;
        let is_plain = self.frames.imaginary.is_none() && self.plan.sequence.gains.iter().all(|gain| gain.abs() == 1.0);
        match self.frames.real {
            Numbers::Int16(_) if is_plain => self.samples(&track, |value| value as i16),
            _ => self.samples(&track, |value| value as f32),
        }?;
        file.close().map_err(unwritten)
    }

    /// A transmit's gain goes into the file as the sign of its pulse, and its size into its samples.
    fn gain(&self, transmit: usize) -> f64 {
        self.plan.sequence.gains.get(transmit).copied().unwrap_or(1.0)
    }

    /// Writes all but the samples, and returns their track.
    fn describe(&self, file: &H5File) -> rust_hdf5::Result<H5Group> {
        let (plan, [_, channels, transmits]) = (self.plan, self.frames.shape);
        let (elements, speed_m_s, sampling) = (plan.probe.elements(), plan.medium.water_speed_m_s, &plan.sampling);
        file.set_attr_string("zea_version", "0.1.8")?;
        file.set_attr_string("description", concat!("Written by TUI ", env!("CARGO_PKG_VERSION")))?;
        let probe = file.create_group("probe")?;
        singles(&probe, "probe_geometry", &[elements, 3], (0..elements).flat_map(|element| plan.element_m(element)))?;
        if let Some((lens, thickness_m)) = plan.medium.lens.as_ref().and_then(|lens| Some((lens, lens.thickness_m?))) {
            singles(&probe, "lens_thickness", &[], [thickness_m])?;
            singles(&probe, "lens_sound_speed", &[], [lens.speed_m_s])?;
        }
        let track = file.create_group("tracks")?.create_group("track_0")?;
        let (scan, delays_s) = (track.create_group("scan")?, plan.transmits.delays_s(elements));
        let mixer_hz = if self.frames.imaginary.is_some() { sampling.demodulation_hz } else { sampling.center_hz };
        let numbers = [
            ("sampling_frequency", sampling.rate_hz),
            ("center_frequency", sampling.center_hz),
            ("demodulation_frequency", mixer_hz),
            ("sound_speed", speed_m_s),
        ];
        numbers.into_iter().try_for_each(|(name, value)| singles(&scan, name, &[], [value]))?;

        // With no waveform, zea takes the pulse to peak a period after it is fired. So it gets a Gaussian one, whose peak is known.
        let peak = (2.3 * RATE_HZ / sampling.center_hz).round().clamp(1.0, 4096.0);
        let periods = (0..=2 * peak as usize).map(|sample| (sample as f64 - peak) / RATE_HZ * sampling.center_hz);
        let pulse =
            Vec::from_iter(periods.map(|lag| (TAU * lag).cos() * (-(0.7 * PI * lag).powi(2) / 16f64.ln()).exp()));
        singles(&scan, "waveforms_two_way", &[transmits, pulse.len()], pulse.repeat(transmits))?;
        // The first element of a wave fires at 0.
        let firsts_s = Vec::from_iter(delays_s.iter().map(|wave| least(wave.clone())));
        singles(
            &scan,
            "initial_times",
            &[transmits],
            (0..transmits).map(|k| self.start_s(k) - firsts_s[k] + peak / RATE_HZ),
        )?;
        let all = || delays_s.iter().enumerate().flat_map(|(k, wave)| wave.iter().map(move |&delay_s| (k, delay_s)));
        singles(
            &scan,
            "t0_delays",
            &[transmits, elements],
            all().map(|(k, delay_s)| (delay_s - firsts_s[k]).max(0.0)),
        )?;
        let drive = |(k, delay_s): (usize, f64)| if delay_s.is_nan() { 0.0 } else { self.gain(k).signum() };
        singles(&scan, "tx_apodizations", &[transmits, elements], all().map(drive))?;

        let firing = |wave: &Vec<f64>| {
            Vec::from_iter(
                (0..elements).filter(|&k| !wave[k].is_nan()).map(|k| (plan.element_m(k), speed_m_s * wave[k])),
            )
        };
        let beams = Vec::from_iter(delays_s.iter().map(|wave| Beam::fitted(&firing(wave))));
        singles(&scan, "focus_distances", &[transmits], beams.iter().map(|beam| beam.focus_m))?;
        singles(&scan, "transmit_origins", &[transmits, 3], beams.iter().flat_map(|beam| beam.origin_m))?;
        // In a plane the polar angle has a sign, and there is no azimuth.
        let angles = beams.iter().map(|Beam { direction: [x, y, z], .. }| match plan.is_matrix() {
            true => [x.hypot(*y).atan2(*z), y.atan2(*x)],
            false => [x.atan2(*z), 0.0],
        });
        singles(&scan, "polar_angles", &[transmits], angles.clone().map(|own| own[0]))?;
        singles(&scan, "azimuth_angles", &[transmits], angles.map(|own| own[1]))?;
        if let Some(gaps_s) = &self.gaps_s {
            singles(&scan, "time_to_next_transmit", &[self.frames.count, transmits], gaps_s.iter().copied())?;
        }
        if plan.sequence.wiring.is_some() {
            let mut hearing = vec![-1i32; transmits * channels];
            for (transmit, element) in
                (0..transmits).flat_map(|transmit| (0..elements).map(move |element| (transmit, element)))
            {
                plan.sequence
                    .channel(transmit, element)
                    .into_iter()
                    .for_each(|own| hearing[transmit * channels + own] = element as i32);
            }
            put(&scan, "rx_aperture_indices", &[transmits, channels], &hearing)?;
        }
        Ok(track)
    }

    fn samples<T: H5Type>(&self, data: &H5Group, stored: fn(f64) -> T) -> Result<()> {
        let (frames, [samples, channels, transmits]) = (self.frames, self.frames.shape);
        let (parts, mixer_hz) = (1 + usize::from(frames.imaginary.is_some()), self.plan.sampling.demodulation_hz);
        let shape = [frames.count, transmits, samples, channels, parts].map(|size| size as u64);
        let dataset = data.new_dataset::<T>().shape(shape).create("raw_data").map_err(unwritten)?;
        for shot in 0..frames.count * transmits {
            interrupt::check()?;
            // In zea, the phase of IQ counts from the first sample.
            let (transmit, mut values) = (shot % transmits, Vec::with_capacity(samples * channels * parts));
            let turn = Complex64::from_polar(
                self.gain(transmit).abs(),
                if parts == 2 { TAU * mixer_hz * self.start_s(transmit) } else { 0.0 },
            );
            let starts = Vec::from_iter((0..channels).map(|channel| frames.start(shot * channels + channel)));
            for at in (0..samples).flat_map(|sample| starts.iter().map(move |start| start + sample)) {
                let value = turn * Complex64::new(frames.real.at(at), frames.imaginary.map_or(0.0, |own| own.at(at)));
                values.extend([value.re, value.im].into_iter().take(parts).map(stored));
            }
            let (starts, counts) =
                ([(shot / transmits) as u64, transmit as u64, 0, 0, 0], [1, 1, shape[2], shape[3], shape[4]]);
            dataset.write_slice(&starts, &counts, &values).map_err(unwritten)?;
        }
        Ok(())
    }
}
