//! The stacks in which reverberation is predicted, with rustfft's transforms and faer's products. `kernels/stacks.cu` is its
//! twin.

use std::sync::Arc;

use faer::linalg::matmul::matmul_with_conj;
use faer::{Accum, Conj, MatMut, MatRef, Par};
use num_complex::Complex32;
use rayon::ThreadPool;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use super::lanes::PAD;
use crate::backend::Stacks;
use crate::backend::stacks::{
    Arrangement, Blend, FILTER_TAPS, GATE_SAMPLES, Matching, Multiplication, PREDICTIONS, Portion, REGRESSORS, SEGMENT,
    SINC_TAPS, Signals, Spectra, StackPlan, gate,
};
use crate::error::Result;
use crate::memory;

const WHAT: &str = "the reverberation";
const REACH: usize = FILTER_TAPS / 2;
/// The traces that are transformed together, so that their bins fill whole cache lines.
const TOGETHER: usize = 16;

pub struct Store {
    /// `[row][column][sample]`.
    signals: [Vec<Complex32>; Signals::ALL.len()],
    /// `[row][bin][column]`, so that a row is one thread's to transform, and a bin is a matrix with a stride.
    spectra: [Vec<Complex32>; Spectra::ALL.len()],
    /// `[shot][prediction, or the recording][beam][sample]`.
    beams: Vec<Complex32>,
    energies: Vec<f32>,
    correlations: Vec<Complex32>,
    /// Forward, and back.
    transforms: [Arc<dyn Fft<f32>>; 2],
    arrangement: Option<Arrangement>,
    /// What the recording was multiplied by, so that products of three spectra and their squares stay finite.
    scale: f32,
}

impl Store {
    pub fn new(plan: &StackPlan) -> Result<Self> {
        let (zeros, mut planner) = (|count: usize| memory::filled(WHAT, count, Complex32::ZERO), FftPlanner::new());
        let mut store = Self {
            signals: Default::default(),
            spectra: Default::default(),
            beams: zeros(plan.shots * (PREDICTIONS + 1) * plan.beam_count() * plan.samples)?,
            energies: memory::filled(WHAT, plan.shots * plan.elements, 0.0)?,
            correlations: zeros(plan.segments() * REGRESSORS * REGRESSORS)?,
            transforms: [planner.plan_fft_forward(plan.size), planner.plan_fft_inverse(plan.size)],
            arrangement: None,
            scale: 1.0,
        };
        for id in Signals::ALL {
            store.signals[id as usize] = zeros(plan.rows(id) * plan.elements * plan.samples)?;
        }
        for id in Spectra::ALL {
            store.spectra[id as usize] = zeros(plan.shape(id).iter().product::<usize>() * plan.bins)?;
        }
        for (id, code) in [Spectra::Encoding, Spectra::Decoding].into_iter().zip(plan.codes.iter().flatten()) {
            let columns = plan.shape(id)[1];
            for (k, value) in store.spectra[id as usize].iter_mut().enumerate() {
                let (row, bin, column) = (k / columns / plan.bins, k / columns % plan.bins, k % columns);
                *value = code[(row * columns + column) * plan.bins + bin];
            }
        }
        Ok(store)
    }

    pub fn bytes(&self) -> usize {
        self.signals.iter().chain(&self.spectra).chain([&self.beams]).map(|stack| size_of_val(&stack[..])).sum()
    }
}

pub struct AtWork<'a> {
    pub store: &'a mut Store,
    pub plan: &'a StackPlan,
    /// One frame's, whose traces have `length` samples and their pads.
    pub baseband: &'a mut [Complex32],
    pub length: usize,
    pub pool: &'a ThreadPool,
}

impl AtWork<'_> {
    /// Adds the predictions and the recording into beams.
    fn form_beams(&mut self) {
        let (&StackPlan { elements, samples, .. }, Store { signals, beams, .. }) = (self.plan, &mut *self.store);
        let (weights, count) = (&self.plan.beams, self.plan.beam_count());
        let form = |(k, beam): (usize, &mut [Complex32])| {
            let (shot, stack) = (k / count / (PREDICTIONS + 1), &signals[k / count % (PREDICTIONS + 1)]);
            let traces = stack[shot * elements * samples..].chunks(samples);
            beam.fill(Complex32::ZERO);
            for (trace, &weight) in traces.zip(&weights[k % count * elements..][..elements]) {
                if weight != 0.0 {
                    beam.iter_mut().zip(trace).for_each(|(sum, value)| *sum += value * weight);
                }
            }
        };
        self.pool.install(|| beams.par_chunks_mut(samples).enumerate().for_each(form));
    }
}

/// Puts a portion of a blend into a trace of zeros. Only its ends need their gates worked out.
fn gather(stack: &[Complex32], blend: &Blend, portion: Portion, trace: &mut [Complex32]) {
    let ([begin, end], samples, half) = (blend.ends(portion), trace.len(), GATE_SAMPLES / 2.0);
    let (start, place) = (begin.max(blend.opens), |sample: f32| (sample.ceil() as usize).min(samples));
    let [first, second] = blend.traces.map(|own| &stack[own as usize * samples..][..samples]);
    let (low, high) = (place(start - half), place(end + half));
    for k in low..high {
        trace[k] = first[k] * blend.weights[0] + second[k] * blend.weights[1];
    }
    let open = place(start + half).clamp(low.min(high), high);
    for k in (low..open).chain(place(end - half).max(open)..high) {
        trace[k] *= gate(k as f32 - blend.opens) * (gate(k as f32 - begin) - gate(k as f32 - end));
    }
}

impl Stacks for AtWork<'_> {
    fn take(&mut self, blends: &[Blend]) -> Result<&[f32]> {
        let Self { store: Store { signals, energies, scale, .. }, plan, baseband, length, pool } = self;
        let largest = |part: &[Complex32]| part.iter().fold(0f32, |most, value| most.max(value.l1_norm()));
        let peak = pool.install(|| baseband.par_chunks(1 << 14).map(largest).reduce(|| 0.0, f32::max));
        *scale = (-4.0 - peak.log2().ceil().clamp(-120.0, 120.0)).exp2();
        let take = |((trace, energy), blend): ((&mut [Complex32], &mut f32), &Blend)| {
            let source = baseband[blend.traces[0] as usize * (*length + 2 * PAD) + PAD..].iter().step_by(plan.step);
            trace.iter_mut().zip(source).for_each(|(value, source)| *value = source * (blend.weights[0] * *scale));
            *energy =
                trace.iter().enumerate().map(|(k, value)| gate(k as f32 - blend.scalp[1]) * value.norm_sqr()).sum();
        };
        let traces = signals[Signals::Recorded as usize].par_chunks_mut(plan.samples);
        pool.install(|| traces.zip(&mut *energies).zip(blends).for_each(take));
        Ok(energies)
    }

    fn arrange(&mut self, arrangement: Arrangement) -> Result<()> {
        self.store.arrangement = Some(arrangement);
        Ok(())
    }

    fn transform(&mut self, from: Signals, portion: Portion, to: Spectra) -> Result<()> {
        let Self { store: Store { signals, spectra, transforms, arrangement, .. }, plan, pool, .. } = self;
        let (&StackPlan { elements, samples, size, bins, .. }, from) = (*plan, &signals[from as usize]);
        let arrangement = arrangement.as_ref().expect("it was arranged");
        let blends = if to == Spectra::Response { &arrangement.response } else { &arrangement.shots };
        let of_row = |(row, blends): (&mut [Complex32], &[Blend])| {
            let mut traces = vec![Complex32::ZERO; TOGETHER * size];
            let mut scratch = vec![Complex32::ZERO; transforms[0].get_inplace_scratch_len()];
            row.fill(Complex32::ZERO);
            for (part, blends) in blends.chunks(TOGETHER).enumerate() {
                // Under a matrix, most of the response lies beyond the widest offset.
                if blends.iter().all(Blend::is_empty) {
                    continue;
                }
                traces.fill(Complex32::ZERO);
                for (trace, blend) in traces.chunks_mut(size).zip(blends).filter(|(_, blend)| !blend.is_empty()) {
                    gather(from, blend, portion, &mut trace[..samples]);
                    transforms[0].process_with_scratch(trace, &mut scratch);
                }
                for (bin, columns) in row.chunks_mut(elements).enumerate() {
                    let values = traces[plan.place(bin)..].iter().step_by(size);
                    columns[part * TOGETHER..].iter_mut().zip(values).for_each(|(to, value)| *to = *value);
                }
            }
        };
        let rows = spectra[to as usize].par_chunks_mut(bins * elements);
        pool.install(|| rows.zip(blends.par_chunks(elements)).for_each(of_row));
        Ok(())
    }

    fn multiply(&mut self, multiplication: Multiplication) -> Result<()> {
        let Multiplication { left, right, is_conjugate, to, keeps, sign } = multiplication;
        let (plan, mut target) = (self.plan, std::mem::take(&mut self.store.spectra[to as usize]));
        let factor = |id: Spectra, bin: usize| {
            let [rows, columns] = plan.shape(id);
            MatRef::from_row_major_slice(&self.store.spectra[id as usize], rows, plan.bins * columns)
                .subcols(bin * columns, columns)
        };
        let [rows, columns] = plan.shape(to);
        let (mut rest, mut products) =
            (MatMut::from_row_major_slice_mut(&mut target, rows, plan.bins * columns), Vec::new());
        while rest.ncols() > 0 {
            let product;
            (product, rest) = rest.split_at_col_mut(columns);
            products.push(product);
        }
        let (onto, of_right) =
            (if keeps { Accum::Add } else { Accum::Replace }, if is_conjugate { Conj::Yes } else { Conj::No });
        let multiply = |(bin, product): (usize, MatMut<Complex32>)| {
            let (left, right) = (factor(left, bin), factor(right, bin));
            matmul_with_conj(product, onto, left, Conj::No, right, of_right, sign.into(), Par::Seq);
        };
        self.pool.install(|| products.into_par_iter().enumerate().for_each(multiply));
        self.store.spectra[to as usize] = target;
        Ok(())
    }

    fn transform_back(&mut self, from: Spectra, delay: isize, to: Signals) -> Result<()> {
        let Self { store: Store { signals, spectra, transforms, arrangement, .. }, plan, pool, .. } = self;
        let &StackPlan { elements, samples, size, bins, .. } = *plan;
        let (is_live, first) =
            (&arrangement.as_ref().expect("it was arranged").is_live, (-delay).rem_euclid(size as isize) as usize);
        let of_row = |(index, (row, from)): (usize, (&mut [Complex32], &[Complex32]))| {
            let mut spectra = vec![Complex32::ZERO; TOGETHER * size];
            for (part, traces) in row.chunks_mut(TOGETHER * samples).enumerate() {
                spectra.fill(Complex32::ZERO);
                for (bin, columns) in from.chunks(elements).enumerate() {
                    let places = spectra[plan.place(bin)..].iter_mut().step_by(size);
                    places.zip(&columns[part * TOGETHER..]).for_each(|(to, value)| *to = *value);
                }
                transforms[1].process(&mut spectra[..traces.len() / samples * size]);
                for (k, (trace, whole)) in traces.chunks_mut(samples).zip(spectra.chunks(size)).enumerate() {
                    let share =
                        if to == Signals::Decoded { 1.0 } else { is_live[index * elements + part * TOGETHER + k] };
                    let (values, share) = (whole[first..].iter().chain(whole), share / size as f32);
                    trace.iter_mut().zip(values).for_each(|(to, value)| *to = value * share);
                }
            }
        };
        let rows = signals[to as usize].par_chunks_mut(elements * samples);
        pool.install(|| rows.zip(spectra[from as usize].par_chunks(bins * elements)).enumerate().for_each(of_row));
        Ok(())
    }

    fn correlate(&mut self) -> Result<&[Complex32]> {
        self.form_beams();
        let Self { store: Store { beams, correlations, arrangement, .. }, plan, pool, .. } = self;
        let (firsts, count, samples) =
            (&arrangement.as_ref().expect("it was arranged").firsts, plan.beam_count(), plan.samples);
        let of_segment = |(segment, sums): (usize, &mut [Complex32])| {
            let mut regressors = Vec::with_capacity(count * SEGMENT * REGRESSORS);
            sums.fill(Complex32::ZERO);
            for (shot, firsts) in beams.chunks((PREDICTIONS + 1) * count * samples).zip(firsts.chunks(count)) {
                regressors.clear();
                for (beam, &first) in firsts.iter().enumerate() {
                    let trace = |stack: usize| &shot[(stack * count + beam) * samples..];
                    let end = ((segment + 1) * SEGMENT).min(samples.saturating_sub(REACH));
                    for k in (segment * SEGMENT).max(first as usize).max(REACH)..end {
                        (0..PREDICTIONS).for_each(|stack| regressors.extend(&trace(stack)[k - REACH..=k + REACH]));
                        regressors.push(trace(PREDICTIONS)[k]);
                    }
                }
                let all = MatRef::from_row_major_slice(&regressors, regressors.len() / REGRESSORS, REGRESSORS);
                let sums = MatMut::from_row_major_slice_mut(sums, REGRESSORS, REGRESSORS);
                matmul_with_conj(sums, Accum::Add, all.transpose(), Conj::Yes, all, Conj::No, Complex32::ONE, Par::Seq);
            }
        };
        pool.install(|| correlations.par_chunks_mut(REGRESSORS * REGRESSORS).enumerate().for_each(of_segment));
        Ok(correlations)
    }

    fn subtract(&mut self, Matching { filters, gains }: &Matching) -> Result<()> {
        let (samples, [at_face, in_scalp, recorded, cleaned, _]) = (self.plan.samples, &mut self.store.signals);
        let of_trace = |filtered: &mut Vec<Complex32>, (index, trace): (usize, &mut [Complex32])| {
            trace.copy_from_slice(&recorded[index * samples..][..samples]);
            for (kind, (stack, taps)) in [&*at_face, in_scalp].into_iter().zip(filters.chunks(FILTER_TAPS)).enumerate()
            {
                let predicted = &stack[index * samples..][..samples];
                filtered.fill(Complex32::ZERO);
                for (k, tap) in taps.iter().enumerate() {
                    filtered[FILTER_TAPS - 1 - k..]
                        .iter_mut()
                        .zip(predicted)
                        .for_each(|(sum, value)| *sum += tap * value);
                }
                let parts = filtered[REACH..].iter().zip(gains);
                trace.iter_mut().zip(parts).for_each(|(value, (part, gains))| *value -= part * gains[kind]);
            }
        };
        let room = || vec![Complex32::ZERO; samples + FILTER_TAPS];
        self.pool.install(|| cleaned.par_chunks_mut(samples).enumerate().for_each_init(room, of_trace));
        Ok(())
    }

    fn put_back(&mut self, blends: &[Blend]) -> Result<()> {
        let Self { store: Store { signals: [_, _, recorded, cleaned, _], scale, .. }, plan, baseband, length, pool } =
            self;
        let of_trace = |removed: &mut Vec<Complex32>, (trace, blend): (&mut [Complex32], &Blend)| {
            for (k, value) in removed[SINC_TAPS / 2 - 1..][..plan.samples].iter_mut().enumerate() {
                let [a, b] = blend.traces.map(|own| own as usize * plan.samples + k).map(|k| recorded[k] - cleaned[k]);
                *value = (a * blend.weights[0] + b * blend.weights[1]) / *scale;
            }
            for (values, near) in trace[PAD..][..*length].chunks_mut(plan.step).zip(removed.windows(SINC_TAPS)) {
                for (value, taps) in values.iter_mut().zip(plan.sinc.chunks(SINC_TAPS)) {
                    *value -= near.iter().zip(taps).map(|(near, tap)| near * tap).sum::<Complex32>();
                }
            }
        };
        let room = || vec![Complex32::ZERO; plan.samples + SINC_TAPS];
        pool.install(|| baseband.par_chunks_mut(*length + 2 * PAD).zip(blends).for_each_init(room, of_trace));
        Ok(())
    }
}
