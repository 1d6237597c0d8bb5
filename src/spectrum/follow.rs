//! The top speed of a vessel of one profile in each window.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::blood::Spectra;
use super::models::{Models, Profile, bottom, whittle};
use crate::numerics::series::{at_index, order_by, slope_at};
use crate::numerics::{Matrix, greatest, least, least_at, mean, median, sorted};

/// Each list has a value for each window.
pub struct Course {
    /// The top speed, and its standard deviation.
    pub turns: Vec<f64>,
    pub errors: Vec<f64>,
    /// Whether the window holds that blood.
    pub is_heard: Vec<bool>,
    /// Whether it holds something far stronger, such as a burst of clutter.
    pub is_loud: Vec<bool>,
    /// Its echo over the usual one.
    pub strength: Vec<f64>,
    /// The share of its spectrum's shape that the vessel explains.
    pub gain: Vec<f64>,
    /// How many times the model the spectra usually are in their worst bin, less what chance gives.
    pub excess: f64,
}

/// Picks among the `trials`, with a broadening for each window. `peak` is about the highest speed.
pub fn follow(spectra: &Spectra, trials: &[f64], profile: Profile, broadenings: &[f64], peak: f64) -> Course {
    let (data, count, windows) = (&spectra.data, spectra.window.len() as f64, 0..broadenings.len());
    // Windows whose broadenings are within a quarter of each other share their models.
    let narrowest = least(broadenings.iter().copied()).max(0.02);
    let groups =
        Vec::from_iter(broadenings.iter().map(|own| (4.0 * (own.max(0.02) / narrowest).ln()).round() as usize));
    let of_group = |group: usize| {
        let members = Vec::from_iter(windows.clone().filter(|&k| groups[k] == group));
        let models = Models::new(spectra, &[profile], median(members.iter().map(|&k| broadenings[k])), trials);
        (whittle(&models.spectra, &data.picked(members.iter().copied())), members, models)
    };
    let mut fits: Vec<_> = BTreeSet::from_iter(groups.iter().copied()).into_par_iter().map(of_group).collect();
    let mut costs = vec![Vec::new(); windows.len()];
    for (own, members, _) in &fits {
        members.iter().zip(own.columns()).for_each(|(&k, own)| costs[k] = own.to_vec());
    }
    let models = fits.swap_remove(0).2;
    let (best, lowest): (Vec<usize>, Vec<f64>) = costs.iter().map(|own| least_at(own.iter().copied())).unzip();
    let flat = whittle(&Matrix { rows: data.rows, values: spectra.pedestal.clone() }, data).values;
    let gain = Vec::from_iter(windows.clone().map(|k| 1.0 - (lowest[k] + 1e-9) / (flat[k] + 1e-9)));
    let fits = |k: usize| gain[k] > 0.6 && !spectra.is_lost[k];

    // The blood's echo is about as strong at any speed, once the clutter filter's part is allowed for. Fast windows count
    // most towards the usual strength, since clutter is slow.
    let strength = Vec::from_iter(windows.clone().map(|k| spectra.blood[k] / models.passed[best[k]].max(0.2)));
    let order = order_by(windows.len(), |one, other| strength[one].total_cmp(&strength[other]));
    let vote = |&k: &usize| f64::from(fits(k)) * trials[best[k]].abs().min(peak) + f64::EPSILON;
    let (half, mut votes) = (order.iter().map(vote).sum::<f64>() / 2.0, 0.0);
    let middle = order.iter().find(|k| {
        votes += vote(k);
        votes >= half
    });
    let usual = middle.map_or(0.0, |&k| strength[k]).max(f64::MIN_POSITIVE);
    let is_loud = Vec::from_iter(windows.clone().map(|k| spectra.blood[k] + spectra.slow[k] > 6.0 * usual));
    let mut is_heard = Vec::from_iter(windows.clone().map(|k| fits(k) && !is_loud[k] && strength[k] > usual / 30.0));

    // Blood cannot jump in speed. That tells flow which has reversed from flow which is aliased.
    let regret = |k: usize, trial: usize| {
        ((costs[k][trial] - lowest[k]) / (flat[k] - lowest[k]).max(1e-9)).min(1.0)
            + 0.02 * f64::from(trials[trial].abs() > 0.5)
    };
    let regrets =
        windows.clone().map(|k| (0..trials.len()).map(|trial| regret(k, trial) * f64::from(is_heard[k])).collect());
    let path = smoothest_path(regrets.collect(), &Vec::from_iter(trials.iter().map(|trial| trial / peak)));
    let spacing = Vec::from_iter((0..trials.len()).map(|k| slope_at(|k| trials[k], k, trials.len())));
    let (mut turns, mut errors, mut ratios) = (Vec::new(), Vec::new(), Vec::new());
    for k in windows {
        // The path cuts corners, so it only tells which valley of the costs is meant.
        let meant = trials[path[k]];
        let beyond = |trial: &f64| count * ((trial - meant).abs() - 0.2 * meant.abs() - 1.0 / count).max(0.0);
        let foot = bottom(&Vec::from_iter(costs[k].iter().zip(trials).map(|(cost, trial)| cost + beyond(trial))));
        let speed = at_index(trials, foot.place);
        is_heard[k] &= regret(k, path[k]) < 0.6 && speed.abs() > 0.7 * spectra.limit;
        turns.push(speed);
        errors.push(
            1.5 * at_index(&spacing, foot.place) * (foot.least / foot.bend / (speed.abs() * count).max(2.0)).sqrt(),
        );
        if is_heard[k] && groups[k] == 0 && speed.abs() > 2.0 * spectra.limit {
            let own = data
                .column(k)
                .iter()
                .zip(models.spectra.column(foot.place.round() as usize))
                .map(|(own, model)| own / model);
            let level = mean(own.clone());
            ratios.extend(own.map(|ratio| ratio / level));
        }
    }
    let ratios = Matrix { rows: data.rows, values: ratios };
    let usually =
        |bin: usize| mean(sorted(ratios.row(bin)).into_iter().take((0.8 * ratios.width() as f64).ceil() as usize));
    let worst: Vec<f64> = (0..data.rows).into_par_iter().map(usually).collect();
    let excess = greatest(worst).max(0.0) - 10.0 / (ratios.width() as f64).sqrt();
    Course {
        turns,
        errors,
        is_heard,
        is_loud,
        strength: strength.iter().map(|own| own / usual).collect(),
        gain,
        excess,
    }
}

/// One of each list of costs, by Viterbi's method. A move between two costs their difference in a `ramp` that rises.
fn smoothest_path(mut costs: Vec<Vec<f64>>, ramp: &[f64]) -> Vec<usize> {
    for k in 1..costs.len() {
        // The cheapest way into every row, from above or from below, is a running minimum.
        let ([last, own], mut cheapest) =
            (costs.get_disjoint_mut([k - 1, k]).expect("they differ"), vec![0.0; ramp.len()]);
        let (mut below, mut above) = (f64::INFINITY, f64::INFINITY);
        for row in 0..ramp.len() {
            below = below.min(last[row] - ramp[row]);
            cheapest[row] = below + ramp[row];
        }
        for row in (0..ramp.len()).rev() {
            above = above.min(last[row] + ramp[row]);
            own[row] += cheapest[row].min(above - ramp[row]);
        }
    }
    let mut path: Vec<usize> = Vec::new();
    for own in costs.iter().rev() {
        let moved = |height: &f64| path.last().map_or(0.0, |&next| (height - ramp[next]).abs());
        path.push(least_at(own.iter().zip(ramp).map(|(cost, height)| cost + moved(height))).0);
    }
    path.reverse();
    path
}
