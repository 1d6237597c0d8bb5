//! What the two-way waveforms of a track say of each of its transmits.

use num_complex::Complex64;
use rustfft::FftPlanner;

use crate::error::Result;
use crate::io::hdf5::File;
use crate::memory;
use crate::numerics::greatest_at;
use crate::numerics::series::kinds;

/// At which a waveform is sampled.
pub const RATE_HZ: f64 = 250e6;

#[derive(Clone, Copy, Default)]
pub struct Pulse {
    /// With no waveform, it peaks at once.
    pub peak_s: f64,
    /// A number that pulses share if they are nearly alike, or one is the other's inverse.
    pub shape: usize,
    pub is_inverse: bool,
    /// A number that only the very same waveforms share.
    pub kind: usize,
}

pub fn pulses(file: &File, scan: &str, transmits: usize) -> Result<Vec<Pulse>> {
    let (path, mut waves) = (format!("{scan}/waveforms_two_way"), Vec::new());
    if !file.size(&path)?.is_empty() {
        let table = file.table(&path)?.unwrap_or_default();
        waves.extend(table.values.chunks(table.size(0)).map(Vec::from));
    }
    for member in file.members(&path)? {
        waves.push(file.needed(&format!("{path}/{member}"))?.values);
    }
    let Some(span) = waves.iter().map(Vec::len).max() else { return Ok(vec![Pulse::default(); transmits]) };
    memory::expect_room("the file's waveforms", span.saturating_mul(16 * waves.len() + 128))?;
    waves.iter_mut().for_each(|wave| wave.resize(span, 0.0));
    // Older files store each different waveform once.
    let choices = file.table(&format!("{scan}/tx_waveform_indices"))?.map(|table| table.values);
    let choices =
        choices.unwrap_or_else(|| (0..transmits).map(|transmit| transmit.min(waves.len() - 1) as f64).collect());
    let is_index = |&choice: &f64| choice.fract() == 0.0 && (0.0..waves.len() as f64).contains(&choice);
    if choices.len() != transmits
        || !choices.iter().all(is_index)
        || !waves.iter().flatten().all(|value| value.is_finite())
    {
        return file.unfit("its waveforms do not match its transmits");
    }
    let chosen = Vec::from_iter(choices.iter().map(|&choice| &waves[choice as usize]));
    let (kinds, mut planner, mut centred, mut pulses) =
        (kinds(&chosen), FftPlanner::new(), Vec::<Vec<f64>>::new(), Vec::new());
    for (kind, transmit) in (0..).map_while(|kind| Some((kind, kinds.iter().position(|&own| own == kind)?))) {
        // Without its negative frequencies, a pulse's magnitude is its envelope.
        let mut values =
            Vec::from_iter(chosen[transmit].iter().map(Complex64::from).chain(vec![Complex64::ZERO; span]));
        planner.plan_fft_forward(2 * span).process(&mut values);
        values[span..].fill(Complex64::ZERO);
        planner.plan_fft_inverse(2 * span).process(&mut values);
        let (peak, mut wave) = (greatest_at(values.iter().map(|value| value.norm())).0, chosen[transmit].clone());
        let norm = wave.iter().map(|value| value * value).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        wave.iter_mut().for_each(|value| *value /= norm);
        wave.rotate_left(peak % span);
        // A short and a long pulse of one frequency, as B-mode and Doppler fire, are about 0.9 alike.
        let likeness = centred.iter().map(|other| other.iter().zip(&wave).map(|(one, other)| one * other).sum::<f64>());
        let (shape, alike) = likeness.enumerate().find(|(_, alike)| alike.abs() > 0.95).unwrap_or((kind, 1.0));
        pulses.push(Pulse { peak_s: peak as f64 / RATE_HZ, shape, is_inverse: alike < 0.0, kind });
        centred.push(wave);
    }
    Ok(kinds.into_iter().map(|kind| pulses[kind]).collect())
}
