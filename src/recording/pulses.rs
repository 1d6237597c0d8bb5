//! The frequency to image a mode at, and the gains that undo its inverted pulses.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::shots::{Shot, numbered};
use crate::error::{Result, Warning};
use crate::model::Data;
use crate::numerics::series::kinds;
use crate::numerics::{greatest, mean, ranked, sorted};

/// The `shots` are the transmits of a frame, and `echoes` reads that frame. `own_hz` is the user's frequency.
pub fn pulses(
    shots: &[&Shot],
    echoes: impl Fn() -> Result<Data>,
    own_hz: Option<f64>,
    warnings: &mut Vec<Warning>,
) -> Result<(f64, Vec<f64>)> {
    let mut sent_hz = shots[0].pulse_hz;
    let is_harmonic = match own_hz {
        Some(own_hz) => sent_hz > 0.0 && own_hz > 1.5 * sent_hz,
        None if sent_hz > 0.0 => holds_harmonic(shots, echoes)?,
        None => {
            // The mean frequency of the stronger half of the spectrum.
            let mut bins = spectrum(&echoes()?, shots, &Vec::from_iter((0..shots.len()).map(|shot| vec![(shot, 1.0)])));
            bins.retain(|&(hz, _)| hz > 0.0);
            let strong = greatest(bins.iter().map(|&(_, power)| power)) / 4.0;
            bins.retain(|&(_, power)| power >= strong);
            sent_hz = bins.iter().map(|(hz, power)| hz * power).sum::<f64>()
                / bins.iter().map(|(_, power)| power).sum::<f64>();
            let message = format!(
                "The file has no centre frequency, so `setup` has {:.3} MHz from the echoes. Velocities scale with it. Give '`fc`' \
                 if you know it.",
                sent_hz / 1e6
            );
            warnings.push(Warning::new("TUI:assumed", message));
            false
        }
    };
    // The second harmonic of an inverted pulse is not inverted.
    let gain = |shot: &Shot| heard(shot) * if is_harmonic { 1.0 } else { shot.polarity() };
    Ok((sent_hz * (1.0 + f64::from(is_harmonic)), shots.iter().map(|shot| gain(shot) * gain(shots[0])).collect()))
}

fn heard(shot: &Shot) -> f64 {
    if shot.is_inverted { -1.0 } else { 1.0 }
}

/// Whether the sequence images the second harmonic. The sampling alone does not say so: a Verasonics listens at a quarter of its
/// sampling rate, whatever it transmits. Frequencies here are multiples of the one transmitted.
fn holds_harmonic(shots: &[&Shot], echoes: impl Fn() -> Result<Data>) -> Result<bool> {
    let sent_hz = shots[0].pulse_hz;
    let (band, [low, high]) = (shots[0].band_hz / sent_hz, sampled_hz(shots[0]).map(|hz| hz / sent_hz));
    let row =
        |own: &&Shot| Vec::from_iter(own.delays_s.iter().copied().chain(numbered(&own.channels)).chain([own.start_s]));
    let (kinds, all) = (kinds(&Vec::from_iter(shots.iter().map(row))), 0..shots.len());
    let fired = |way: f64| BTreeSet::from_iter(all.clone().filter(|&k| shots[k].polarity() == way).map(|k| kinds[k]));
    let pairs = &fired(1.0) & &fired(-1.0);
    let is_inverted = !pairs.is_empty() && band >= 1.5;
    if shots[0].cancels || is_inverted && (band - 2.0).abs() < 0.25 {
        return Ok(true);
    } else if low > 1.9 || high < 2.1 {
        return Ok(false);
    } else if low > 1.25 {
        // The scanner's filter has left nothing else.
        return Ok(true);
    }
    let sums: Vec<Vec<_>> = match is_inverted {
        true => pairs
            .iter()
            .map(|&kind| all.clone().filter(|&k| kinds[k] == kind).map(|k| (k, heard(shots[k]))).collect())
            .collect(),
        false => all.map(|shot| vec![(shot, 1.0)]).collect(),
    };
    let bins = spectrum(&echoes()?, shots, &sums);
    // Noise is taken to be white, and the echoes to leave a quarter of the band to it.
    let noise =
        ranked(&sorted(bins.windows(bins.len().div_ceil(16)).map(|near| mean(near.iter().map(|own| own.1)))), 0.25);
    let near = |multiple: f64| bins.iter().filter(move |(hz, _)| (hz / sent_hz - multiple).abs() < 0.4);
    let echo = |multiple: f64| near(multiple).map(|(_, power)| (power - noise).max(0.0)).sum::<f64>();
    Ok(echo(2.0) > (2.0 * echo(1.0)).max(noise * near(2.0).count() as f64))
}

/// The frequencies that the samples tell apart. For RF that is the Nyquist zone that the scanner listened in.
fn sampled_hz(shot: &Shot) -> [f64; 2] {
    let half_hz = shot.rate_hz / 2.0;
    let zone = (shot.band_hz / half_hz).floor();
    if shot.is_iq { [shot.band_hz - half_hz, shot.band_hz + half_hz] } else { [half_hz * zone, half_hz * (zone + 1.0)] }
}

/// The power of some traces, at rising frequencies over the band that was sampled. They are taken from some weighted `sums` of a
/// frame's shots.
fn spectrum(frame: &Data, shots: &[&Shot], sums: &[Vec<(usize, f64)>]) -> Vec<(f64, f64)> {
    let ((real, imaginary), first, count) = (frame.parts(), shots[0], shots[0].samples);
    let (columns, transform) = (real.count() / (count * shots.len()), FftPlanner::new().plan_fft_forward(count));
    let value = |k: usize| Complex64::new(real.at(k), imaginary.map_or(0.0, |own| own.at(k)));
    let (traces, mut powers) = (columns * sums.len(), vec![0.0; count]);
    for trace in (0..traces).step_by(2 * (traces / 512) + 1) {
        let summed = |k: usize| {
            sums[trace / columns]
                .iter()
                .map(|&(shot, gain)| gain * value(k + count * (trace % columns + columns * shot)))
                .sum()
        };
        let mut values: Vec<Complex64> = (0..count).map(summed).collect();
        let level = if first.is_iq { Complex64::ZERO } else { values.iter().sum::<Complex64>() / count as f64 };
        values
            .iter_mut()
            .enumerate()
            .for_each(|(k, own)| *own = (*own - level) * (PI * (k as f64 + 0.5) / count as f64).sin());
        transform.process(&mut values);
        powers.iter_mut().zip(values).for_each(|(power, value)| *power += value.norm_sqr());
    }
    // Each bin stands for one frequency in every stretch that is as wide as the sampling rate.
    let ([low_hz, high_hz], mixer_hz) = (sampled_hz(first), if first.is_iq { first.band_hz } else { 0.0 });
    let frequency =
        |bin: usize| low_hz + (bin as f64 / count as f64 * first.rate_hz + mixer_hz - low_hz).rem_euclid(first.rate_hz);
    let mut bins = Vec::from_iter((0..count).map(frequency).zip(powers).filter(|&(hz, _)| hz <= high_hz));
    bins.sort_by(|one, other| one.0.total_cmp(&other.0));
    bins
}
