//! What sets the transmits of a frame apart, besides what they fire.

use std::collections::HashMap;

use super::probe::Transmits;
use super::unit::{Unit, check_count};
use crate::error::{Index, Result, fail};
use crate::numerics::span;
use crate::{limits, memory};

/// The default is a plain sequence: every element receives every transmit, alike and from the same time on.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    /// Which elements receive, if not each on its own channel.
    pub wiring: Option<Wiring>,
    /// Each transmit's factor. Empty if all are 1.
    pub gains: Vec<f64>,
    /// How long after the sampling's start each transmit's record starts. Empty if they start together.
    pub late_s: Vec<f64>,
    /// Whether any transmit converges.
    pub is_focused: bool,
}

#[derive(Clone, Debug)]
pub struct Wiring {
    /// The traces that a transmit records.
    pub channels: usize,
    /// `[transmit][element]`: the channel that it is recorded on. One row may serve all transmits.
    pub rows: Vec<Vec<Option<u16>>>,
}

impl Wiring {
    /// From the `element` on each channel of each row, or `None` for a channel that is off.
    pub fn new(
        [rows, channels]: [usize; 2],
        elements: usize,
        element: impl Fn(usize, usize) -> Result<Option<usize>>,
    ) -> Result<Self> {
        limits::check("channels in `receive_elements`", channels, limits::ELEMENTS, "Use fewer.")?;
        // The transmits are compared by their delays too.
        memory::expect_room("`receive_elements`", 16usize.saturating_mul(rows).saturating_mul(elements))?;
        let row = |row: usize| {
            let mut channel_of = vec![None; elements];
            for channel in 0..channels {
                let Some(element) = element(row, channel)? else { continue };
                let Some(own) = channel_of.get_mut(element) else {
                    fail!(
                        Value,
                        "`receive_elements[{row}, {channel}]` is {}, which is past the last element.",
                        Index(element)
                    );
                };
                if own.replace(channel as u16).is_some() {
                    fail!(
                        Value,
                        "`receive_elements[{row}, :]` has element {} twice; expected one channel for it. Set the other to `no_element`.",
                        Index(element)
                    );
                }
            }
            Ok(channel_of)
        };
        let rows: Vec<_> = (0..rows).map(row).collect::<Result<_>>()?;
        if rows.iter().flatten().all(Option::is_none) {
            fail!(
                Value,
                "`receive_elements` is all `no_element`; expected the element on each column of `rf`, counted from {}.",
                Index(0)
            );
        }
        Ok(Self { channels, rows })
    }
}

impl Sequence {
    /// Checks it, and leaves out what is plain. Returns how late the earliest record starts, which the others then count from.
    pub fn settle(&mut self, transmits: usize) -> Result<f64> {
        const GAIN: Unit =
            Unit { least: -1e6, most: 1e6, name: "times the echo", mend: "Give a factor, such as 1 or -1." };
        for (name, values, unit) in
            [("transmit_gain", &mut self.gains, GAIN), ("start_time", &mut self.late_s, Unit::TIME)]
        {
            if let [value] = values[..] {
                *values = vec![unit.check(name, value)?; transmits];
            } else if !values.is_empty() {
                check_count(name, values.len(), transmits, "transmit, or one for all")?;
                unit.check_each(name, values)?;
            }
        }
        if let Some(wiring) = self.wiring.as_ref().filter(|wiring| wiring.rows.len() > 1) {
            check_count("receive_elements[:, 0]", wiring.rows.len(), transmits, "transmit, or one row for all")?;
        }
        if self.gains.iter().all(|&gain| gain == 1.0) {
            self.gains.clear();
        } else if self.gains.iter().all(|gain| gain.abs() < 1e-12) {
            fail!(Value, "`transmit_gain` is 0 for every transmit, or nearly; expected factors such as 1 and -1.");
        }
        let [first_s, last_s] = if self.late_s.is_empty() { [0.0; 2] } else { span(&self.late_s) };
        self.late_s.iter_mut().for_each(|late_s| *late_s -= first_s);
        if first_s == last_s {
            self.late_s.clear();
        }
        Ok(first_s)
    }

    pub fn is_plain(&self) -> bool {
        self.wiring.is_none() && self.gains.is_empty() && self.late_s.is_empty()
    }

    /// Whether the transmits are sources of their own. Single elements are too, if their records start apart.
    pub fn has_waves(&self, transmits: &Transmits) -> bool {
        matches!(transmits, Transmits::Delayed(_)) || !self.late_s.is_empty()
    }

    pub fn channel(&self, transmit: usize, element: usize) -> Option<usize> {
        self.wiring
            .as_ref()
            .map_or(Some(element), |wiring| wiring.rows[transmit % wiring.rows.len()][element].map(usize::from))
    }

    pub fn late_s(&self, transmit: usize) -> f64 {
        self.late_s.get(transmit).copied().unwrap_or(0.0)
    }

    /// The power of two that brings the largest gain to between a half and 1, which half precision has room for.
    pub fn gain_exponent(&self) -> i32 {
        self.gains.iter().map(|gain| gain.abs()).reduce(f64::max).map_or(0, |most| most.log2().ceil() as i32)
    }

    /// A transmit's gain, less that power of two.
    pub fn scaled_gains(&self) -> impl Fn(usize) -> f32 {
        let scale = 2f64.powi(-self.gain_exponent());
        move |transmit| self.gains.get(transmit).map_or(1.0, |gain| (gain * scale) as f32)
    }

    /// The transmits whose traces can be added before all else, and so are summed once: those that fire and start
    /// alike, while no element has received more than two of them. They are the parts of an aperture, or a pulse and its inverse.
    pub fn shots(&self, transmits: &Transmits, elements: usize) -> Vec<Vec<usize>> {
        let (mut shots, mut open) = (Vec::<Vec<usize>>::new(), HashMap::<Vec<u64>, (usize, Vec<u8>)>::new());
        for transmit in 0..transmits.count() {
            let mut key = match transmits {
                Transmits::Single(firing) => vec![firing[transmit] as u64],
                Transmits::Delayed(waves) => waves[transmit]
                    .iter()
                    .map(|delay| if delay.is_nan() { u64::MAX } else { delay.to_bits() })
                    .collect(),
            };
            key.push(self.late_s(transmit).to_bits());
            let receivers = || (0..elements).filter(|&element| self.channel(transmit, element).is_some());
            let (shot, counts) = open.entry(key).or_insert((shots.len(), vec![0; elements]));
            if receivers().any(|element| counts[element] == 2) {
                (*shot, *counts) = (shots.len(), vec![0; elements]);
            }
            receivers().for_each(|element| counts[element] += 1);
            shots.resize(shots.len().max(*shot + 1), Vec::new());
            shots[*shot].push(transmit);
        }
        shots
    }
}
