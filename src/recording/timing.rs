//! The rate of a mode's frames, and the bursts between its pauses.

use super::modes::Cycle;
use super::shots::{Asked, Source};
use crate::error::{Index, Warning};
use crate::numerics::{least, mean, sorted};

/// Intervals that differ by less than this share are the same.
const SLACK: f64 = 0.005;

#[derive(Clone, Copy)]
pub enum Rate {
    Frames(f64),
    /// The transmits divide a frame's time evenly.
    Firings(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub rate: Option<Rate>,
    pub burst: Option<usize>,
}

/// Whether each gap is the shortest, and the lengths of the runs of frames that those join.
fn even_runs(gaps: &[f64]) -> (impl Fn(f64) -> bool + use<>, Vec<usize>) {
    let shortest = least(gaps.iter().copied());
    let is_even = move |gap: f64| gap > 0.0 && gap < (1.0 + SLACK) * shortest;
    (is_even, gaps.split(|&gap| !is_even(gap)).map(|run| run.len() + 1).collect())
}

impl Timing {
    /// That of frames which are `gaps_s` apart, where NaN is a pause of any length. `firings` is a frame's transmits, if they
    /// divide its time evenly.
    pub fn of_gaps(gaps_s: &[f64], firings: Option<usize>) -> (Self, Option<Warning>) {
        let (is_even, runs) = even_runs(gaps_s);
        // The last burst may be cut short. A pause elsewhere, such as where a ring buffer wraps, shortens them all.
        let (mut burst, last) = (runs[0], runs.len() - 1);
        if runs[..last].iter().any(|&run| run != burst) || runs[last] > burst {
            burst = (3..=burst).rfind(|&length| runs.iter().all(|run| run % length == 0)).unwrap_or(0);
        }
        if burst < 2 {
            let longest = (0..runs.len()).rev().max_by_key(|&k| runs[k]).unwrap_or(0);
            let first: usize = runs[..longest].iter().sum();
            let message = format!(
                "The frames are not evenly spaced in time, so `setup` has no rate. Flow needs even frames: the longest such run \
                 is {} to {}. Take those, and set `frame_rate`.",
                Index(first),
                Index(first + runs[longest] - 1)
            );
            return (Self::default(), (gaps_s.len() > 1).then(|| Warning::new("TUI:unknownTiming", message)));
        }
        // Sums of intervals leave 4000 a hair off.
        let gap_s = mean(gaps_s.iter().copied().filter(|&gap_s| is_even(gap_s)));
        let per_second = |count: usize| format!("{:.8e}", count as f64 / gap_s).parse().unwrap_or_default();
        let rate = firings.map_or_else(|| Rate::Frames(per_second(1)), |count| Rate::Firings(per_second(count)));
        (Self { rate: Some(rate), burst: (last > 0).then_some(burst) }, None)
    }

    pub fn of_mode(
        source: &Source,
        cycle: &Cycle,
        frames: &[usize],
        asked: &Asked,
        warnings: &mut Vec<Warning>,
    ) -> Self {
        let (repeats, mut gaps_s) = (cycle[0].len(), intervals_s(source, cycle, frames));
        // A stored frame that repeats its shots holds an ensemble, and scripts pause between those.
        let pauses = |pair: &[usize]| pair[0] / repeats != pair[1] / repeats;
        if source.hides_pauses && repeats >= 3 {
            gaps_s
                .iter_mut()
                .zip(frames.windows(2))
                .filter(|(_, pair)| pauses(pair))
                .for_each(|(gap_s, _)| *gap_s = f64::NAN);
        }
        let (timing, complaint) = if gaps_s.iter().any(|gap_s| gap_s.is_finite()) {
            let times_s = sorted(cycle.iter().map(|shots| source.moments[shots[0]].time_s));
            let share_s = least(gaps_s.iter().copied()) / cycle.len() as f64;
            let is_even = times_s.windows(2).all(|pair| ((pair[1] - pair[0]) / share_s - 1.0).abs() < 1e-6);
            Self::of_gaps(&gaps_s, is_even.then_some(cycle.len()))
        } else {
            let step =
                |pair: &[usize]| if pauses(pair) || pair[1] <= pair[0] { f64::NAN } else { (pair[1] - pair[0]) as f64 };
            let burst = Self::of_gaps(&Vec::from_iter(frames.windows(2).map(step)), None).0.burst;
            let message = format!(
                "It is not known how far apart the frames are, because {}. Flow needs even frames. If they are, set `frame_rate`.",
                source.unscheduled
            );
            let is_missed = gaps_s.len() > 1 && (repeats > 1 || source.has_times);
            (Self { rate: None, burst }, is_missed.then(|| Warning::new("TUI:unknownTiming", message)))
        };
        warnings.extend(complaint.filter(|_| !asked.has_rate));
        timing
    }
}

/// Leaves out the repeats of a stored frame that are out of step with its ensemble.
pub fn keep_in_step(source: &Source, cycle: &mut Cycle) -> Option<Warning> {
    let count = cycle[0].len();
    let (_, runs) = even_runs(&intervals_s(source, cycle, &Vec::from_iter(0..count)));
    let longest = runs.iter().copied().max().filter(|&longest| longest >= 3)?;
    let is_kept = Vec::from_iter(runs.iter().flat_map(|&run| std::iter::repeat_n(run == longest, run)));
    let first = (source.name_of)(cycle[0][is_kept.iter().position(|&is_kept| !is_kept)?]);
    for shots in cycle.iter_mut() {
        *shots = shots.iter().zip(&is_kept).filter(|&(_, &is_kept)| is_kept).map(|(&shot, _)| shot).collect();
    }
    let message = format!(
        "{} of the {count} repeats in each frame are left out, because they are not spaced in time as the rest are. The first is \
         at {first}.",
        count - cycle[0].len()
    );
    Some(Warning::new("TUI:mixedSequence", message))
}

/// From each of some frames to the next, where all its transmits agree on that, and else NaN.
fn intervals_s(source: &Source, cycle: &Cycle, frames: &[usize]) -> Vec<f64> {
    let interval_s = |pair: &[usize]| {
        let of_transmit = |shots: &Vec<usize>| {
            let [from, to] = [0, 1]
                .map(|k| source.moments[shots[pair[k] % shots.len()] + source.shots.len() * (pair[k] / shots.len())]);
            if from.stretch == to.stretch && to.time_s > from.time_s { to.time_s - from.time_s } else { f64::NAN }
        };
        let first_s = of_transmit(&cycle[0]);
        if cycle.iter().all(|shots| (of_transmit(shots) / first_s - 1.0).abs() < SLACK) { first_s } else { f64::NAN }
    };
    frames.windows(2).map(interval_s).collect()
}
