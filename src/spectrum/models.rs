//! What a vessel's spectrum would be, and how well one matches.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::FftPlanner;

use super::blood::Spectra;
use crate::numerics::{Matrix, greatest, least_at, mean};

/// A profile has the share of a gate's echo that comes from each of so many parts of the top speed, from 0 on.
const PARTS: usize = 48;
pub type Profile = [f64; PARTS + 1];

/// Parabolic flow across a plane and across a tube, a blunter flow, and last a plug. The gate may hear the rim less well
/// than the middle.
pub fn profiles() -> Vec<Profile> {
    let profile = |(rim, dimensions, exponent): (f64, i32, i32)| {
        let radii = (0..960).map(|ring| (f64::from(ring) + 0.5) / 960.0);
        let share = |radius: f64| radius.powi(dimensions - 1) * (-rim * radius * radius).exp();
        let (mut profile, total) = ([0.0; PARTS + 1], radii.clone().map(share).sum::<f64>());
        radii.for_each(|radius| {
            profile[(PARTS as f64 * (1.0 - radius.powi(exponent))).round() as usize] += share(radius) / total
        });
        profile
    };
    let kinds = [
        (0.0, 1, 2),
        (0.8, 1, 2),
        (1.7, 1, 2),
        (3.0, 1, 2),
        (0.0, 2, 2),
        (1.5, 2, 2),
        (3.0, 2, 2),
        (0.0, 1, 4),
        (1.5, 1, 4),
    ];
    kinds.into_iter().map(profile).chain([std::array::from_fn(|part| f64::from(part == PARTS))]).collect()
}

/// What the data of some spectra would be.
pub struct Models {
    /// A column for each top speed of each profile.
    pub spectra: Matrix,
    /// The share of each one's echo that lies in the used bins.
    pub passed: Vec<f64>,
}

impl Models {
    /// Each speed is spread by `broadening` times itself.
    pub fn new(of: &Spectra, profiles: &[Profile], broadening: f64, tops: &[f64]) -> Self {
        /// The steps of a turn at which the correlation is tabulated.
        const FINE: usize = 32;
        // Each phase is a whole number of ticks, of which a turn has so many.
        const PERIOD: usize = FINE * PARTS;
        let (window, bins) = (&of.window, 2 * of.window.len());
        let longest = (FINE * (window.len() - 1)) as f64 * greatest(tops.iter().map(|top| top.abs()));
        let carrier = Vec::from_iter((0..PERIOD).map(|tick| Complex64::cis(TAU * tick as f64 / PERIOD as f64)));
        let mut table = vec![Complex64::ZERO; (longest as usize + 2) * profiles.len()];
        table.par_chunks_mut(profiles.len()).enumerate().with_min_len(64).for_each(|(step, sums)| {
            // A Gaussian's values at even steps have ratios that fall by a fixed factor.
            let first = (-2.0 * (PI * broadening * step as f64 / PERIOD as f64).powi(2)).exp();
            let (mut kept, mut ratio) = (1.0, first);
            for part in 0..=PARTS {
                if kept < 1e-18 {
                    break;
                }
                let value = carrier[step * part % PERIOD] * kept;
                sums.iter_mut().zip(profiles).for_each(|(sum, profile)| *sum += value * profile[part]);
                (kept, ratio) = (kept * ratio, ratio * first * first);
            }
        });
        let lagged = |lag: usize| window.iter().zip(&window[lag..]).map(|(one, other)| one * other).sum::<f64>();
        let overlap = Vec::from_iter((0..window.len()).map(|lag| lagged(lag) / lagged(0)));

        // The transform of the correlation at each lag brings in aliasing and the window.
        let transform = FftPlanner::new().plan_fft_forward(bins);
        let (mut spectra, mut passed) =
            (Matrix::zeros(of.used.len(), tops.len() * profiles.len()), vec![0.0; tops.len() * profiles.len()]);
        let room = || (vec![Complex64::ZERO; bins], vec![Complex64::ZERO; transform.get_inplace_scratch_len()]);
        let columns = spectra.values.par_chunks_mut(of.used.len()).zip(&mut passed).enumerate().with_min_len(16);
        columns.for_each_init(room, |(values, scratch), (index, (model, passed))| {
            let (top, profile) = (tops[index % tops.len()], index / tops.len());
            for (lag, (value, overlap)) in values.iter_mut().zip(&overlap).enumerate() {
                let step = (FINE * lag) as f64 * top.abs();
                let [before, after] = [0, 1].map(|next| table[(step as usize + next) * profiles.len() + profile]);
                let correlation = before + (after - before) * (step - (step as usize) as f64);
                *value = if top < 0.0 { correlation.conj() } else { correlation } * overlap;
            }
            values[window.len()..].fill(Complex64::ZERO);
            transform.process_with_scratch(values, scratch);
            model.iter_mut().zip(&of.used).for_each(|(power, &bin)| *power = (2.0 * values[bin].re - 1.0).max(0.0));
            let level = mean(model.iter().copied());
            *passed = level * model.len() as f64 / bins as f64;
            model
                .iter_mut()
                .zip(&of.pedestal)
                .for_each(|(power, base)| *power = *power / level.max(f64::MIN_POSITIVE) + base);
        });
        Self { spectra, passed }
    }
}

/// The mean of the logarithms of some positive values. Products take fewer of them.
fn mean_log(values: &[f64]) -> f64 {
    let of_part = |part: &[f64]| match part.iter().product::<f64>() {
        product if product.is_normal() => product.ln(),
        _ => part.iter().map(|value| value.ln()).sum(),
    };
    values.chunks(32).map(of_part).sum::<f64>() / values.len() as f64
}

/// Whittle's negative log likelihood for each bin, at the best scale, with a row for each model. A match has 0.
pub fn whittle(models: &Matrix, data: &Matrix) -> Matrix {
    /// The columns in one product, whatever the threads.
    const SHARE: usize = 32;
    let inverses = Matrix {
        rows: models.rows,
        values: models.values.iter().map(|value| (models.rows as f64 * value).recip()).collect(),
    };
    let (levels, mut costs) =
        (Vec::from_iter(models.columns().map(mean_log)), Matrix::zeros(models.width(), data.width()));
    costs.values.par_chunks_mut(SHARE * levels.len()).zip(data.values.par_chunks(SHARE * data.rows)).for_each(
        |(costs, some)| {
            inverses.dot_into(some, costs);
            for (costs, own) in costs.chunks_mut(levels.len()).zip(some.chunks(data.rows).map(mean_log)) {
                costs.iter_mut().zip(&levels).for_each(|(cost, level)| *cost = cost.ln() + level - own);
            }
        },
    );
    costs
}

/// The least of some costs.
pub struct Bottom {
    pub least: f64,
    /// Its index, between the whole ones.
    pub place: f64,
    /// The second difference there.
    pub bend: f64,
}

pub fn bottom(costs: &[f64]) -> Bottom {
    let before = least_at(costs[1..costs.len() - 1].iter().copied()).0;
    let [left, middle, right] = [0, 1, 2].map(|step| costs[before + step]);
    let (slope, bend) = ((right - left) / 2.0, (left - 2.0 * middle + right).max(f64::EPSILON));
    let shift = (-0.5f64).max((-slope / bend).min(0.5));
    Bottom { least: (middle + shift * (slope + shift * bend / 2.0)).max(0.0), place: (before + 1) as f64 + shift, bend }
}
