//! The samples in a receive buffer, which is `[rows, channels, frames]`.

use std::f64::consts::TAU;

use num_complex::Complex32;
use rustfft::FftPlanner;

use super::sampling::Rows;
use super::stored::{Place, Stored};
use super::workspace::whole;
use crate::error::{G, Result, fail};
use crate::memory;
use crate::model::shape::size_along;
use crate::model::{Data, Value};
use crate::numerics::greatest;

pub struct Buffer<'a> {
    /// From 1, as are its frames.
    pub number: f64,
    pub data: &'a Value<'a>,
    /// Those that were written, oldest first.
    pub frames: Vec<f64>,
}

impl Buffer<'_> {
    pub fn size(&self) -> [usize; 3] {
        let size = |axis| self.data.numeric().map_or(0, |array| size_along(&array.dims, axis));
        [size(0), size(1), self.data.count().checked_div(size(0) * size(1)).unwrap_or(0)]
    }

    pub fn is_blank(&self, frame: f64) -> bool {
        let ([rows, channels, frames], values) = (self.size(), self.data.numbers());
        let index = whole(frame - 1.0, frames).filter(|&index| index < frames);
        index.is_some_and(|index| (0..rows * channels).all(|k| values.at(index * rows * channels + k) == 0.0))
    }

    /// Refuses one that lacks the rows or channels of some acquisitions.
    pub fn expect_room(&self, some: &[&Stored]) -> Result<()> {
        let places = || some.iter().map(|own| own.place);
        let rows = greatest(places().map(|own| own.row.max(own.later.unwrap_or(0.0)) + own.kept[2] - 1.0));
        let channels = some.iter().flat_map(|own| own.shot.channels.iter().flatten()).max().map_or(0, |last| last + 1);
        let needed = [rows, channels as f64, greatest(self.frames.iter().copied())];
        let counts = places().flat_map(|own| [own.row, own.later.unwrap_or(1.0)].into_iter().chain(own.kept));
        let are_counts = counts.chain(self.frames.iter().copied()).all(|count| whole(count - 1.0, 1 << 40).is_some());
        if !are_counts || needed.into_iter().zip(self.size()).any(|(needed, held)| needed > held as f64) {
            let held = if let Value::Array(array) = self.data { &array.dims[..] } else { &[0, 0] };
            fail!(
                Size,
                "RcvData{{{}}} is [{}]; the sequence needs at least [{}]. Save it whole.",
                G(self.number),
                Vec::from_iter(held.iter().map(usize::to_string)).join(" "),
                needed.map(|size| G(size).to_string()).join(" ")
            );
        }
        Ok(())
    }

    /// `[samples, columns, shots, frames]` of some acquisitions of one mode.
    pub fn samples(&self, some: &[&Stored], frames: &[f64], columns: &[usize]) -> Result<Data> {
        self.expect_room(some)?;
        let ([rows, channels, _], first, values) = (self.size(), some[0], self.data.numbers());
        let (samples, count) = (first.shot.samples, first.place.kept[2] as usize);
        let all = samples.saturating_mul(columns.len() * some.len() * frames.len());
        let mut data = Data::like(values, first.shot.is_iq, all)?;
        let mut pairs = first
            .shot
            .is_iq
            .then(|| Pairs::new(samples, first.shot.rate_hz / (4.0 * first.shot.band_hz)))
            .transpose()?;
        let shots = frames.iter().flat_map(|&frame| some.iter().map(move |own| (frame as usize - 1, own.place)));
        let traces = shots
            .flat_map(|(frame, place)| columns.iter().map(move |column| ((frame * channels + column) * rows, place)));
        for (trace, (column, place @ Place { row, later, kept, .. })) in traces.enumerate() {
            let starts = [row, later.unwrap_or(row)].map(|row| column + row as usize - 1);
            match (&mut data, &mut pairs) {
                (Data::Complex(iq), Some(pairs)) => iq.extend(pairs.joined(|k| values.at(starts[0] + k) as f32)),
                _ if place.rows == Rows::Half => {
                    data.extend((values, None), (0..samples).map(|k| starts[k % 2] + k / 2))
                }
                _ => data.extend((values, None), starts[0]..starts[0] + samples),
            }
            // Each focal zone was fired with delays of its own, and has only its own rows of the line.
            let [from, to] =
                [kept[0] - 1.0, kept[1]].map(|rows| trace * samples + (rows as usize * samples / count).min(samples));
            data.clear(trace * samples..from);
            data.clear(to..(trace + 1) * samples);
        }
        Ok(data)
    }
}

/// Q is sampled a quarter period after I. Left there, it would be 45 degrees out at the edge of a 100% band.
struct Pairs {
    samples: usize,
    transforms: [std::sync::Arc<dyn rustfft::Fft<f32>>; 2],
    back: Vec<Complex32>,
    trace: Vec<Complex32>,
}

impl Pairs {
    /// The `lag` of Q is in samples.
    fn new(samples: usize, lag: f64) -> Result<Self> {
        let (length, mut planner) = ((samples + 32).next_power_of_two(), FftPlanner::new());
        memory::expect_room("the samples of Q", 64 * length)?;
        let cycles = |bin: usize| bin as f64 / length as f64 - f64::from(2 * bin >= length);
        let back = (0..length)
            .map(|bin| Complex32::from_polar(1.0 / length as f32, (-TAU * lag * cycles(bin)) as f32))
            .collect();
        let transforms = [planner.plan_fft_forward(length), planner.plan_fft_inverse(length)];
        Ok(Self { samples, transforms, back, trace: Vec::new() })
    }

    fn joined(&mut self, row: impl Fn(usize) -> f32) -> impl Iterator<Item = Complex32> {
        self.trace.clear();
        self.trace.extend((0..self.samples).map(|sample| Complex32::from(row(2 * sample + 1))));
        self.trace.resize(self.back.len(), Complex32::ZERO);
        self.transforms[0].process(&mut self.trace);
        self.trace.iter_mut().zip(&self.back).for_each(|(bin, turn)| *bin *= turn);
        self.transforms[1].process(&mut self.trace);
        self.trace[..self.samples].iter().enumerate().map(move |(sample, q)| Complex32::new(row(2 * sample), -q.re))
    }
}
