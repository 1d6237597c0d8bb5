//! The windows, with their fractions, at which a smoothed envelope is half way up into each systole.

use crate::numerics::series::{runs, widened};
use crate::numerics::{greatest, least, mean, ranked, sorted};

/// `calm` is bridged where it is not known. Its values are `step_s` apart, and come from windows that are `span` of those long.
pub fn upstrokes(calm: &[f64], is_known: &[bool], step_s: f64, span: f64) -> Vec<f64> {
    // A reversal widens the range, and the return from it is no beat. So the levels count from the usual diastole.
    let (ordered, count) = (sorted(calm.iter().copied()), calm.len());
    let base = ordered[0].max(ranked(&ordered, 0.5).min(0.0));
    let mut level =
        Vec::from_iter(calm.iter().map(|own| (own - base) / (ranked(&ordered, 0.99) - base).max(f64::MIN_POSITIVE)));
    // A flaw in the signal lifts the envelope for no longer than a window, and a systole lasts longer.
    for bump in runs(level.iter().map(|&own| own >= 0.5)) {
        if ((bump.len() - 1) as f64) < span && bump.start > 0 && bump.end < count {
            level[bump].fill(0.49);
        }
    }
    let outer = Vec::from_iter((0..count).filter(|&k| level[k] < 0.35 || level[k] > 0.65));
    let crossing = |high: usize| {
        (0..high).rfind(|&k| level[k] < 0.5).map(|k| k as f64 + (0.5 - level[k]) / (level[k + 1] - level[k]))
    };
    let all = Vec::from_iter(
        outer
            .windows(2)
            .filter(|pair| level[pair[0]] < 0.5 && level[pair[1]] > 0.5)
            .filter_map(|pair| crossing(pair[1])),
    );
    // A rise within a quarter of a second of the last is the wave after the dicrotic notch.
    let mut rises =
        Vec::from_iter((0..all.len()).filter(|&k| k == 0 || all[k] - all[k - 1] >= 0.25 / step_s).map(|k| all[k]));
    // The line across a long gap says nothing of when the speed rose.
    let is_unknown = Vec::from_iter(is_known.iter().map(|is_known| !is_known));
    let gaps = runs(is_unknown.iter().copied()).into_iter().map(|gap| [gap.start as f64, (gap.end - 1) as f64]);
    let long = Vec::from_iter(gaps.filter(|[first, last]| (last - first) * step_s > 0.25));
    let is_guessed = |rise: &f64| long.iter().any(|&[first, last]| (first..=last).contains(rise));
    if !rises.iter().all(is_guessed) {
        rises.retain(|rise| !is_guessed(rise));
    }

    // A gap may hide a whole systole. Then the interval repeats itself, with the missing rises in gaps.
    level.iter_mut().zip(&is_unknown).filter(|(_, is_unknown)| **is_unknown).for_each(|(level, _)| *level = f64::NAN);
    let is_near_gap = widened(&is_unknown, (0.04 / step_s).round() as usize);
    let hidden_between = |pair: &[f64]| {
        let (first, length) = (pair[0], pair[1] - pair[0]);
        let start = move |part: usize, parts: usize| first + length * part as f64 / parts as f64;
        let repeats = |&parts: &usize| {
            let at_lag = |lag: usize| {
                let levels =
                    (0..parts).map(|part| level[((start(part, parts) + lag as f64).round() as usize).min(count - 1)]);
                Vec::from_iter(levels.filter(|level| !level.is_nan()))
            };
            let compared = (0..(length / parts as f64).round() as usize).map(at_lag).filter(|levels| levels.len() > 1);
            (1..parts).all(|part| is_near_gap[start(part, parts).round() as usize])
                && mean(compared.map(|levels| (greatest(levels.clone()) - least(levels)).powi(2))) < 0.12f64.powi(2)
                && at_lag((0.05 / step_s).round() as usize).iter().all(|&level| level >= 0.35)
        };
        let parts = (2..=((length * step_s / 0.33) as usize).min(12)).rfind(repeats).unwrap_or(1);
        (1..parts).map(move |part| start(part, parts))
    };
    sorted(rises.windows(2).flat_map(hidden_between).chain(rises.iter().copied()))
}
