//! Tells a gap in the signal from blood that rests.
//!
//! In neither is any blood heard. But blood has inertia: if it came to rest, it slowed down to the clutter filter's limit
//! before it fell silent, and starts again from there.

use super::fastest::Trace;
use crate::numerics::least;
use crate::numerics::series::{bridged, runs, sign, widened};

/// A trace's speeds, with NaN in the gaps, and 0 where the blood rests.
pub fn gaps_or_rest(Trace { spectra, course, .. }: &Trace) -> Vec<f64> {
    let [half, quarter] = [2.0, 4.0].map(|parts| (spectra.span() / parts).round() as usize);
    let (count, is_near_clutter) = (course.turns.len(), widened(&course.is_loud, quarter));
    let each = |is_so: &dyn Fn(usize) -> bool| Vec::from_iter((0..count).map(is_so));
    let mut turns = Vec::from_iter(
        (0..count).map(|k| if course.is_heard[k] && !is_near_clutter[k] { course.turns[k] } else { f64::NAN }),
    );
    let mut is_still = vec![false; count];
    for silence in runs(turns.iter().map(|turns| turns.is_nan())) {
        let (before, after) =
            (turns[..silence.start].iter().rev().take(half + 1), turns[silence.end..].iter().take(half + 1));
        let are_slow = Vec::from_iter(
            [next_speed(before), next_speed(after)].into_iter().flatten().map(|speed| speed < 1.6 * spectra.limit),
        );
        let rests = are_slow.contains(&true) && (!are_slow.contains(&false) || silence.len() <= half);
        is_still[silence].fill(rests);
    }
    let is_drowned = widened(&course.is_loud, half);
    let is_still = each(&|k| is_still[k] && !spectra.is_lost[k] && !is_drowned[k]);
    // A window that reaches into a gap is cut short, which widens its spectrum.
    let is_gap = each(&|k| turns[k].is_nan() && !is_still[k]);
    let is_near_gap = widened(&each(&|k| is_gap[k] && is_gap.get(k + 1) != Some(&false)), half);
    for k in (0..count).filter(|&k| is_near_gap[k] && (course.strength[k] < 0.5 || course.strength[k] > 2.0)) {
        turns[k] = f64::NAN;
    }
    let (is_gap, is_near_blood) =
        (each(&|k| turns[k].is_nan() && !is_still[k]), widened(&each(&|k| !turns[k].is_nan()), quarter));
    (0..count).filter(|&k| is_still[k] && !is_near_blood[k]).for_each(|k| turns[k] = 0.0);
    bridged(&turns).into_iter().zip(is_gap).map(|(turns, is_gap)| if is_gap { f64::NAN } else { turns }).collect()
}

/// The speed that the blood would have reached half a window into a silence, from which these lead away.
fn next_speed<'a>(turns: impl Iterator<Item = &'a f64>) -> Option<f64> {
    let turns = Vec::from_iter(turns.copied().filter(|turns| !turns.is_nan()));
    let (first, last) = (*turns.first()?, *turns.last()?);
    Some(least(turns.iter().map(|turns| turns.abs())).min(sign(first) * (2.0 * first - last)))
}
