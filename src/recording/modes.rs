//! Sorts a list of shots into modes, such as B-mode and Doppler.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::shots::{Source, numbered};
use crate::error::{Index, Result, Warning, fail};
use crate::numerics::series::{kinds, order_by, runs};

/// For each transmit of a mode, its shots in the order in which they were fired. Each of those repeats is a frame.
pub type Cycle = Vec<Vec<usize>>;

fn cycle_of(members: &[usize], period: usize) -> Cycle {
    (0..period).map(|transmit| members[transmit..].iter().copied().step_by(period).collect()).collect()
}

/// In the order in which they are stored.
fn modes(Source { shots, moments, .. }: &Source) -> Vec<Cycle> {
    let forms = kinds(&Vec::from_iter(shots.iter().map(|own| {
        [
            &[own.samples as f64, own.rate_hz, own.pulse_hz, own.band_hz, own.is_iq.into(), own.cancels.into()],
            &own.form[..],
        ]
        .concat()
    })));
    let kinds = kinds(&Vec::from_iter(shots.iter().zip(&forms).map(|(own, &form)| {
        let channels = Vec::from_iter(numbered(&own.channels));
        [&[form as f64, own.is_inverted.into(), own.start_s], &own.delays_s[..], &own.drives, &channels, &own.settings]
            .concat()
    })));
    let fired =
        order_by(shots.len(), |one, other| moments[one].partial_cmp(&moments[other]).expect("times are finite"));
    let mut of_forms = BTreeMap::<usize, Vec<usize>>::new();
    fired.into_iter().for_each(|shot| of_forms.entry(forms[shot]).or_default().push(shot));
    let mut cycles = Vec::from_iter(of_forms.into_values().flat_map(|members| repeats(members, &kinds)));
    cycles.iter_mut().for_each(|cycle| cycle.sort());
    cycles.sort_by_key(first_shot);
    cycles
}

fn first_shot(cycle: &Cycle) -> usize {
    cycle.iter().flatten().copied().min().unwrap_or(0)
}

/// The `members` are in the order of their firing. They repeat as a whole, or each in a packet, as in colour flow.
fn repeats(mut members: Vec<usize>, kinds: &[usize]) -> Vec<Cycle> {
    let mut cycles = Vec::new();
    while !members.is_empty() {
        let (own, count) = (Vec::from_iter(members.iter().map(|&shot| kinds[shot])), members.len());
        let period =
            (1..count).find(|&period| count % period == 0 && own[..count - period] == own[period..]).unwrap_or(count);
        let mut counts = BTreeMap::<usize, usize>::new();
        own.iter().for_each(|&kind| *counts.entry(kind).or_default() += 1);
        let times = Vec::from_iter(own.iter().map(|kind| counts[kind]));
        if period < count || times.iter().all(|&often| often < 3) {
            cycles.push(cycle_of(&members, period));
            break;
        }
        // Shots that are fired equally often belong together, unless that would tear an ensemble apart, as it would where B-mode
        // shares an angle with it.
        let differ = |times: &[usize]| times.iter().any(|&often| often != times[0]);
        match differ(&times).then(|| longest_ensemble(&own)).flatten().filter(|(run, _)| differ(&times[run.clone()])) {
            Some((run, period)) => cycles.push(cycle_of(members.drain(run).as_slice(), period)),
            None => {
                for often in BTreeSet::from_iter(times.iter().copied()) {
                    let mut together = Vec::from_iter((0..count).filter(|&k| times[k] == often).map(|k| members[k]));
                    together.sort_by_key(|&shot| kinds[shot]);
                    cycles.push(together.chunks(often).map(Vec::from).collect());
                }
                break;
            }
        }
    }
    cycles
}

/// The longest stretch in which some shots come round three times or more, and its period.
fn longest_ensemble(kinds: &[usize]) -> Option<(Range<usize>, usize)> {
    let of_period = |period: usize| {
        let alike = runs(kinds.iter().zip(&kinds[period..]).map(|(one, other)| one == other));
        let run = alike.into_iter().rev().max_by_key(Range::len)?;
        let rounds = 1 + run.len() / period;
        (rounds >= 3).then_some((run.start..run.start + rounds * period, period))
    };
    (1..=kinds.len() / 3).rev().filter_map(of_period).max_by_key(|(run, _)| run.len())
}

/// The mode that is `wanted`, or the main one, of so many `recordings` in a file. Mode k is the first of recording k, so that
/// it is zea's track k. The further modes of mixed recordings are counted after those.
pub fn one_mode<'a>(
    recordings: usize,
    mut source_of: impl FnMut(usize, &mut Vec<Warning>) -> Result<Source<'a>>,
    wanted: Option<usize>,
    warnings: &mut Vec<Warning>,
) -> Result<(Source<'a>, Cycle)> {
    let (mut count, mut listed, first) = (recordings, Vec::new(), wanted.unwrap_or(0));
    for recording in if first < count { first..first + 1 } else { 0..count } {
        let source = source_of(recording, warnings)?;
        let mut cycles = modes(&source);
        let numbers = Vec::from_iter([recording].into_iter().chain(count..count + cycles.len() - 1));
        count += cycles.len() - 1;
        let line = |(cycle, &number): (&Cycle, &usize)| {
            format!(
                "{} is {} x {} transmits from {}",
                Index(number),
                cycle[0].len(),
                cycle.len(),
                (source.name_of)(first_shot(cycle))
            )
        };
        listed.extend(cycles.iter().zip(&numbers).take(8 - listed.len()).map(line));
        let faulty =
            |cycle: &Cycle| cycle.iter().flatten().copied().filter(|&shot| source.shots[shot].fault.is_some()).min();
        // Of those that can be imaged, the one that repeats most.
        let main = || {
            (0..cycles.len()).rev().max_by_key(|&k| (faulty(&cycles[k]).is_none(), cycles[k][0].len(), cycles[k].len()))
        };
        let Some(taken) = wanted.map_or_else(main, |wanted| numbers.iter().position(|&number| number == wanted)) else {
            continue;
        };
        if let Some(shot) = faulty(&cycles[taken]) {
            fail!(Value, "{} {}", (source.name_of)(shot), source.shots[shot].fault.as_deref().unwrap_or_default());
        } else if wanted.is_none() && count > 1 {
            let others = (recordings > 1)
                .then(|| format!(" Modes {} to {} are the file's recordings.", Index(0), Index(recordings - 1)));
            let message = format!(
                "The sequence is mixed, and of its {count} modes this is mode {}. In a frame, {}.{} Pick one with '`mode`'.",
                Index(numbers[taken]),
                listed.join("; "),
                others.unwrap_or_default()
            );
            warnings.push(Warning::new("TUI:mixedSequence", message));
        }
        return Ok((source, cycles.swap_remove(taken)));
    }
    fail!(
        Value,
        "'`mode`' is {}; expected at most {}. In a frame, {}.",
        Index(first),
        Index(count - 1),
        listed.join("; ")
    )
}
