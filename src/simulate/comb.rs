//! Echoes whose times are known one by one. Each is spread over four ticks of a fine clock, and the pulse is laid over those
//! afterwards.

use std::f64::consts::{PI, TAU};

use num_complex::{Complex32, Complex64};

use super::clock::Clock;
use crate::backend::Simd;

const LANES: usize = 8;
/// With so many ticks in a period, what a cubic B-spline lets through of other frequencies is 80 dB down.
const TICKS: f64 = 12.0;
/// The shares of four ticks, by rising powers of how far an echo lies past the second.
const SPLINE: [[f32; 4]; 4] = [
    [1.0 / 6.0, 4.0 / 6.0, 1.0 / 6.0, 0.0],
    [-0.5, 0.0, 0.5, 0.0],
    [0.5, -1.0, 0.5, 0.0],
    [-1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0],
];

pub struct Comb {
    clock: Clock,
    /// The ticks from one sample to the next, and on each side of one.
    stride: usize,
    reach: usize,
    /// The real and the imaginary parts of the pulse, backwards.
    taps: [Vec<[f32; LANES]>; 2],
    mixers: Vec<Complex32>,
    simd: Simd,
}

impl Comb {
    pub fn new(clock: Clock, simd: Simd) -> Self {
        let stride = (TICKS * clock.center_hz / clock.rate_hz).ceil() as usize;
        let tick_s = (stride as f64 * clock.rate_hz).recip();
        let (reach, band) = ((clock.reach_s() / tick_s) as usize + 2, clock.band(1.0 / (8.0 * clock.reach_s())));
        let tap = |tick: usize| {
            let lag_s = (reach as f64 - tick as f64) * tick_s;
            // The spreading takes this much from each frequency.
            let kept = |hz: f64| ((PI * hz * tick_s).sin() / (PI * hz * tick_s)).powi(4);
            let pulse = band.iter().map(|&(hz, share)| Complex64::from_polar(share / kept(hz), TAU * hz * lag_s));
            if tick <= 2 * reach { pulse.sum() } else { Complex64::ZERO }
        };
        let taps = Vec::from_iter((0..(2 * reach + 1).next_multiple_of(LANES)).map(tap));
        let part = |part: fn(&Complex64) -> f64| {
            taps.chunks(LANES).map(|own| std::array::from_fn(|k| part(&own[k]) as f32)).collect()
        };
        let mixers = (0..clock.samples)
            .map(|sample| clock.mixer(sample))
            .map(|own| Complex32::new(own.re as f32, own.im as f32));
        Self { clock, stride, reach, taps: [part(|tap| tap.re), part(|tap| tap.im)], mixers: mixers.collect(), simd }
    }

    /// Adds some echoes to a trace, each with a time and a gain. The times lie within a span. `ticks` is room to work in.
    pub fn add(
        &self,
        trace: &mut [f32],
        span_s: [f64; 2],
        echoes: impl Iterator<Item = (f64, f32)>,
        ticks: &mut Vec<f32>,
    ) {
        let (clock, length) = (&self.clock, LANES * self.taps[0].len());
        let samples = clock.reached(span_s);
        if samples.is_empty() {
            return;
        }
        ticks.clear();
        ticks.resize((samples.len() - 1) * self.stride + length, 0.0);
        let (first_s, rate_hz) = (clock.time_s(samples.start), self.stride as f64 * clock.rate_hz);
        let (ticks, lead) = (&mut ticks[..], (self.reach - 1) as f64);
        self.simd.run(
            #[inline(always)]
            || {
                for (time_s, gain) in echoes {
                    let at = (time_s - first_s) * rate_hz + lead;
                    let (before, late) = (at as i32, (at - f64::from(at as i32)) as f32);
                    let near = ticks.get_mut(before as usize..).and_then(|rest| rest.first_chunk_mut::<4>());
                    if let Some(near) = near.filter(|_| at >= 0.0) {
                        let [from, slope, bend, twist] = SPLINE;
                        for k in 0..4 {
                            near[k] += gain * (from[k] + late * (slope[k] + late * (bend[k] + late * twist[k])));
                        }
                    }
                }
                let values =
                    trace[samples.start * clock.parts()..].chunks_exact_mut(clock.parts()).zip(&self.mixers[samples]);
                for (k, (value, mixer)) in values.enumerate() {
                    let near = ticks[k * self.stride..][..length].as_chunks().0;
                    match value {
                        [real] => *real += dot(near, &self.taps[0]),
                        _ => {
                            let mixed = Complex32::new(dot(near, &self.taps[0]), dot(near, &self.taps[1])) * mixer;
                            (value[0], value[1]) = (value[0] + mixed.re, value[1] + mixed.im);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn dot(values: &[[f32; LANES]], taps: &[[f32; LANES]]) -> f32 {
    let mut sums = [0.0; LANES];
    for (values, taps) in values.iter().zip(taps) {
        for k in 0..LANES {
            sums[k] += values[k] * taps[k];
        }
    }
    let half: [f32; 4] = std::array::from_fn(|k| sums[k] + sums[k + 4]);
    (half[0] + half[2]) + (half[1] + half[3])
}
