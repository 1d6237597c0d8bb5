//! The profile and the broadening that match the windows in which the blood is fast.
//!
//! A steep profile and a wide broadening look much alike, so the broadening that the speckle leads one to expect has a say.

use rayon::prelude::*;

use super::blood::Spectra;
use super::models::{Models, Profile, bottom, profiles, whittle};
use super::speckle::Speckle;
use crate::numerics::series::{at_index, index_of, sign, spaced};
use crate::numerics::{Curve, Matrix, least, least_at, mean, median};

pub struct Vessel {
    pub profile: Profile,
    /// The standard deviation of one speed's spectrum over its mean.
    pub broadening: f64,
    /// Several profiles may fit, with top speeds that differ. This turns the best one's speeds into the mean of them all.
    pub scale: f64,
    /// Their standard deviation about that, as a share.
    pub spread: f64,
}

/// `turns` is a rough top speed for each window, and `sweeps` its change within that.
pub fn likeliest(
    spectra: &Spectra,
    trials: &[f64],
    turns: &[f64],
    fast: &[usize],
    sweeps: &[f64],
    speckle: &Speckle,
) -> Vessel {
    const SHARES: [f64; 8] = [0.0, 0.04, 0.08, 0.12, 0.17, 0.22, 0.28, 0.35];
    let (profiles, steadiest) = (profiles(), median(fast.iter().map(|&k| sweeps[k])).max(0.04));
    let steady = Vec::from_iter(fast.iter().copied().filter(|&k| sweeps[k] <= steadiest));
    let mut columns = Vec::from_iter(spaced(0.0, (steady.len() - 1) as f64, 100).map(|k| steady[k.round() as usize]));
    columns.dedup();
    let (data, sweep) =
        (spectra.data.picked(columns.iter().copied()), mean(columns.iter().map(|&k| sweeps[k].powi(2))).sqrt());
    let turns = Vec::from_iter(columns.iter().map(|&k| turns[k]));
    let is_near =
        |trial: f64| turns.iter().any(|own| (trial - own).abs() < 0.4 * own.abs() + 1.0 / spectra.window.len() as f64);
    // Flow that is never slow may be the alias of flow the other way.
    let way = sign(median(turns.iter().copied())) * f64::from(least(turns.iter().map(|own| own.abs())) > 0.15);
    let trials = Vec::from_iter(trials.iter().copied().filter(|&trial| is_near(trial) || trial * way < -0.5));

    // For each broadening and profile, the mean cost and the usual top speed over the rough one.
    let shares = &SHARES[SHARES[1..5].iter().filter(|&&share| share < 0.6 * speckle.broadening).count()..];
    let of_share = |share: &f64| {
        let costs = whittle(&Models::new(spectra, &profiles, share.hypot(sweep), &trials).spectra, &data);
        let of_profile = |profile: usize| {
            let feet =
                Vec::from_iter(costs.columns().map(|own| bottom(&own[profile * trials.len()..][..trials.len()])));
            let tops = feet
                .iter()
                .zip(&turns)
                .map(|(foot, rough)| (at_index(&trials, foot.place) / (rough + f64::EPSILON)).abs());
            [(mean(feet.iter().map(|foot| foot.least)) + 1e-4).ln(), median(tops)]
        };
        Vec::from_iter((0..profiles.len()).map(of_profile))
    };
    let fits: Vec<_> = shares.par_iter().map(of_share).collect();
    // More than was expected is the likelier, since the angle may have been left out, or the flow be disturbed.
    let penalty = |share: f64| match (share - speckle.broadening) / (0.15 * speckle.broadening + 0.01) {
        surprise if surprise.is_nan() => 0.0,
        surprise => 0.05 * (1.0 + surprise.powi(2)).ln() + 0.1 * surprise.min(0.0).powi(2),
    };
    let fine = Vec::from_iter(spaced(shares[0], 0.35, 1 + ((0.35 - shares[0]) / 0.005).round() as usize));
    let best_of = |profile: usize| {
        let [totals, tops] = [0, 1].map(|part| Vec::from_iter(fits.iter().map(|own| own[profile][part])));
        let curve = Curve::through(shares, &totals);
        let (best, total) =
            least_at(fine.iter().map(|&share| curve.as_ref().map_or(0.0, |curve| curve.at(share)[0]) + penalty(share)));
        (total, fine[best], at_index(&tops, index_of(shares, fine[best])))
    };
    let bests = Vec::from_iter((0..profiles.len()).map(best_of));
    let kind = least_at(bests.iter().map(|best| best.0)).0;
    let (lowest, broadening, top) = bests[kind];
    let scales = Vec::from_iter(bests.iter().map(|best| best.2 / top.max(f64::MIN_POSITIVE)));
    // The fewer speckles have passed, the less a better fit proves. A top speed that is far off is another alias.
    let weight =
        |k: usize| ((lowest - bests[k].0) / (0.05 + speckle.chance)).exp() * f64::from((scales[k] - 1.0).abs() < 0.4);
    let total = (0..scales.len()).map(weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let expected =
        |value: &dyn Fn(f64) -> f64| (0..scales.len()).map(|k| weight(k) / total * value(scales[k])).sum::<f64>();
    let scale = 1.0 + expected(&|scale| scale - 1.0);
    let models = Models::new(spectra, &profiles[kind..=kind], broadening.hypot(sweep), &trials).spectra;
    Vessel {
        profile: profiles[kind],
        broadening,
        scale: scale * centroid_ratio(spectra, &data, &models, &trials, broadening),
        spread: expected(&|own| (own - scale).powi(2)).sqrt(),
    }
}

/// The match rests on a spectrum's tails, and a short pulse's are lopsided. But it is the echo's mean frequency that scales
/// the velocities, so the models are moved until they have the data's centroid. Slow bins count least.
fn centroid_ratio(spectra: &Spectra, data: &Matrix, models: &Matrix, trials: &[f64], broadening: f64) -> f64 {
    let mut sums = [[0.0; 2]; 2];
    for (costs, own) in whittle(models, data).columns().zip(data.columns()) {
        let best = least_at(costs.iter().copied()).0;
        let top = trials[best] + f64::EPSILON;
        for (row, &bin) in spectra.used.iter().enumerate() {
            let frequency = bin as f64 / (2 * spectra.window.len()) as f64;
            let share = ((frequency - 0.75 * top + 0.5).rem_euclid(1.0) - 0.5) / top + 0.75;
            if share > 0.0 && share < 1.1 + 3.0 * broadening {
                for ([moment, total], values) in sums.iter_mut().zip([own, models.column(best)]) {
                    let weight = share * (values[row] - spectra.pedestal[row]);
                    (*moment, *total) = (*moment + share * weight, *total + weight);
                }
            }
        }
    }
    let [measured, modelled] = sums.map(|[moment, total]| moment / total);
    0.95f64.max((measured / modelled).min(1.05))
}
