//! The periodograms in which blood is looked for, and what else they hold.

use rayon::prelude::*;

use super::signal::{Gate, hann};
use crate::numerics::series::{runs, sign, spaced};
use crate::numerics::{Matrix, greatest, least, least_at, mean, median, ranked, sorted};

pub struct Spectra {
    pub window: Vec<f64>,
    /// The frames from one window to the next.
    pub step: usize,
    /// The bins that are used, of twice the window's length, and the frequency under which none is.
    pub used: Vec<usize>,
    pub limit: f64,
    /// For each window, the blood's spectrum in those bins at a mean of 1, plus the pedestal.
    pub data: Matrix,
    pub pedestal: Vec<f64>,
    /// The power of each window's blood, and of what is under the limit, for each used bin.
    pub blood: Vec<f64>,
    pub slow: Vec<f64>,
    /// The power, likewise, of any flow the other way that lasts.
    pub vein: f64,
    /// How many times the noise the usual spectrum is, at most, well away from 0.
    pub faster: f64,
    /// Which windows lack too many frames.
    pub is_lost: Vec<bool>,
}

/// The median of some values that are sorted.
fn middle(sorted: &[f64]) -> f64 {
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

impl Spectra {
    /// The windows are `count` frames long. Frequencies outside the `band` are left out.
    pub fn new(gate: &Gate, count: usize, step: usize, band: [f64; 2]) -> Self {
        let (window, bins, resolution) = (hann(count), 2 * count, 1.0 / count as f64);
        let starts = Vec::from_iter((0..=gate.frames() - count).step_by(step));
        // Taking each window's own mean off it would take slow blood with the tissue.
        let gate = gate.high_passed(resolution);
        let power = gate.periodograms(&window, &starts, bins, false);
        let frequencies = Vec::from_iter((0..bins).map(|bin| (bin as f64 / bins as f64 + 0.5) % 1.0 - 0.5));
        // Scattered drops only add even noise. A run of them cuts the window short, which widens the spectrum.
        let mut is_in_run = vec![false; gate.frames()];
        for run in runs(gate.is_recorded.iter().map(|is| !is)).into_iter().filter(|run| run.len() >= 3) {
            is_in_run[run].fill(true);
        }
        let lost = |&start: &usize| {
            window.iter().zip(&is_in_run[start..]).map(|(weight, &is)| weight * f64::from(is)).sum::<f64>()
        };
        let is_lost = Vec::from_iter(starts.iter().map(lost).map(|lost| lost > 0.03 * window.iter().sum::<f64>()));
        let limit = greatest([band[0], resolution, cutoff(&gate, (4 * count).min(gate.frames())) + 0.5 * resolution]);

        let (are_all_lost, is_clear) =
            (!is_lost.contains(&false), Vec::from_iter(frequencies.iter().map(|own| own.abs() >= limit)));
        let of_bin = |bin: usize| {
            sorted(power.row(bin).zip(&is_lost).filter(|&(_, &is)| !is || are_all_lost).map(|(own, _)| own))
        };
        let levels: Vec<Vec<f64>> = (0..bins).into_par_iter().map(of_bin).collect();
        let Background { level, noise, usual } = Background::new(&levels, &frequencies, &is_clear);
        // The window leaks a millionth as far as 12 times its resolution.
        let far = (0..bins).filter(|&bin| frequencies[bin].abs() > limit.max(12.0 * resolution)).map(|bin| usual[bin]);
        let loudest = match is_lost.contains(&true) {
            true => greatest((0..bins).map(|bin| median(power.row(bin)))),
            false => greatest(levels.iter().map(|levels| middle(levels))),
        };
        let faster = greatest(far.chain([0.0])) / (noise + 1e-6 * loudest);

        let used = Vec::from_iter(
            (0..bins).filter(|&bin| is_clear[bin] && frequencies[bin].abs() <= band[1].max(3.0 * limit)),
        );
        let background = mean(used.iter().map(|&bin| level[bin]));
        let blood = Vec::from_iter(power.columns().map(|own| mean(used.iter().map(|&bin| own[bin] - level[bin]))));
        let is_any_strong = blood.iter().any(|&own| own > 0.5 * background);
        let strong = median(blood.iter().copied().filter(|&own| own > 0.5 * background || !is_any_strong));
        let strong = greatest([strong, 0.05 * background, f64::MIN_POSITIVE]);
        // What is far weaker than the blood says little of it, and much of the model's tails. The pedestal hides that.
        let pedestal = Vec::from_iter(used.iter().map(|&bin| level[bin] / strong + 0.03));
        let levelled = |(own, blood): (&[f64], &f64)| {
            let scale = blood.max(0.3 * background + 1e-6 * strong);
            Vec::from_iter(
                used.iter()
                    .zip(&pedestal)
                    .map(|(&bin, base)| ((own[bin] - level[bin]) / scale).max(-base / 2.0) + base),
            )
        };
        let data = Matrix::of_columns(used.len(), power.columns().zip(&blood).map(levelled));
        let under =
            |own: &[f64]| (0..bins).filter(|&bin| !is_clear[bin]).map(|bin| own[bin]).sum::<f64>() / used.len() as f64;
        let slow = power.columns().map(under).collect();
        Self { window, step, used, limit, data, pedestal, blood, slow, vein: background - noise, faster, is_lost }
    }

    /// How many steps a window is long.
    pub fn span(&self) -> f64 {
        self.window.len() as f64 / self.step as f64
    }

    /// The middle of a window, in frames from the first.
    pub fn middle(&self, window: f64) -> f64 {
        window * self.step as f64 + (self.window.len() - 1) as f64 / 2.0
    }

    /// The window, with its fraction, whose middle is at a frame. Past the ends it is the first or the last.
    pub fn window_at(&self, frame: f64) -> f64 {
        ((frame - self.middle(0.0)) / self.step as f64).clamp(0.0, (self.blood.len() - 1) as f64)
    }
}

/// That of the clutter filter. It took the noise too, so it left a notch on both sides of 0.
fn cutoff(gate: &Gate, count: usize) -> f64 {
    let (frames, quarter) = (gate.frames(), count / 4);
    let mut starts = Vec::from_iter(
        spaced(0.0, (frames - count) as f64, (2 * frames).div_ceil(count).min(24)).map(|start| start.round() as usize),
    );
    starts.dedup();
    let power = gate.periodograms(&hann(count), &starts, count, false);
    let heard = Vec::from_iter(power.columns().filter(|own| own.iter().any(|&power| power != 0.0)));
    let power = Vec::from_iter((0..count).map(|bin| median(heard.iter().map(|own| own[bin])).max(0.0)));
    let noise = least(power[quarter - 1..count - quarter].windows(7).map(|seven| mean(seven.iter().copied())));
    // With no noise there is only the window's leakage, which shows no notch.
    let floor = 0.5 * noise - 1e-7 * greatest(power.iter().copied());
    let notch = (1..=quarter).take_while(|&bin| power[bin].min(power[count - bin]) < floor).count();
    ((notch as f64 + 0.5) / count as f64).min(0.15)
}

/// Under the blood lie even noise, and any flow the other way that lasts. A reversal does not last through systole.
struct Background {
    level: Vec<f64>,
    noise: f64,
    /// Each bin's usual power.
    usual: Vec<f64>,
}

impl Background {
    /// `levels` has each bin's sorted powers.
    fn new(levels: &[Vec<f64>], frequencies: &[f64], is_clear: &[bool]) -> Self {
        let bins = levels.len();
        let smoothed = |values: Vec<f64>| {
            let near = |bin: usize| {
                [bin + bins - 1, bin, bin + 1].map(|own| own % bins).into_iter().filter(|&own| is_clear[own])
            };
            Vec::from_iter(
                (0..bins).map(|bin| near(bin).map(|own| values[own]).sum::<f64>() / near(bin).count().max(1) as f64),
            )
        };
        let mut usual = smoothed(smoothed(levels.iter().map(|own| ranked(own, 0.5)).collect()));
        usual
            .iter_mut()
            .zip(is_clear)
            .filter(|(_, is_clear)| !**is_clear)
            .for_each(|(usual, _)| *usual = f64::INFINITY);
        let (quietest, lowest) = least_at(usual.iter().copied());
        // The least of noisy values is too small, so all the bins that come near it have a say. Bursts are left out.
        let calm = |own: &Vec<f64>| mean(own[..(0.9 * own.len() as f64).ceil() as usize].iter().copied());
        let noise = 1.1
            * median(levels.iter().zip(&usual).filter(|&(_, &usual)| usual <= 1.5 * lowest).map(|(own, _)| calm(own)));
        let lasting = smoothed(levels.iter().map(|own| 1.5 * ranked(own, 0.25)).collect());
        let slower = (0..bins).filter(|&bin| is_clear[bin] && frequencies[bin].abs() < 0.25);
        let way = if slower.map(|bin| sign(frequencies[bin]) * lasting[bin]).sum::<f64>() < 0.0 { -1.0 } else { 1.0 };
        // Past the quietest bin lies the artery's own flow, if it is aliased.
        let against = |bin: usize| (-way * frequencies[bin]).rem_euclid(1.0);
        let is_vein = |bin: usize| way * frequencies[bin] < 0.0 && against(bin) < against(quietest);
        let level = (0..bins).map(|bin| noise.max(if is_vein(bin) { lasting[bin] } else { 0.0 })).collect();
        Self { level, noise, usual }
    }
}
