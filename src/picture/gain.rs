//! A gain that grows with depth.

use crate::numerics::series::{at_index, index_of};
use crate::numerics::{greatest, least, span};

#[derive(Clone, Copy)]
pub enum Gain {
    DecibelsPerCm(f64),
    /// It makes the speckle even with depth.
    Auto,
}

impl Gain {
    /// Amplifies an image whose pixels lie at some depths. Returns the speckle's envelope, if it has made that even.
    pub fn apply(self, image: &mut [f64], depths_m: &[f64]) -> Option<f64> {
        let amplify = |image: &mut [f64], decibels: &dyn Fn(f64) -> f64| {
            image.iter_mut().zip(depths_m).for_each(|(value, &depth_m)| *value *= 10f64.powf(decibels(depth_m) / 20.0));
        };
        if let Self::DecibelsPerCm(slope) = self {
            amplify(image, &|depth_m| 100.0 * slope * depth_m);
            return None;
        }
        // Slices of 1 mm, or thinner ones in a shallow image.
        let [top_m, bottom_m] = span(depths_m);
        let thickness_m = ((bottom_m - top_m) / 30.0).clamp(1e-9, 1e-3);
        let place = |depth_m: f64| (depth_m - top_m) / thickness_m;
        let count = place(bottom_m).round() as usize + 1;
        let (known, levels): (Vec<f64>, Vec<f64>) =
            slice_levels(image, depths_m.iter().map(|&depth_m| place(depth_m).round() as usize), count).unzip();
        let levels = evened(&levels);
        let first = *levels.first()?;
        // It is 0 at the top, and never falls.
        let at_slice = |slice: f64| first - at_index(&levels, index_of(&known, slice));
        let smooth = |slice: usize| {
            let weights = [1.0, 2.0, 3.0, 2.0, 1.0].into_iter().zip(-2..);
            weights.map(|(weight, step)| weight / 9.0 * at_slice(slice as f64 + f64::from(step))).sum::<f64>()
        };
        let curve = Vec::from_iter((0..=count).map(smooth));
        amplify(image, &|depth_m| at_index(&curve, place(depth_m)));
        Some(10f64.powf(first / 20.0))
    }
}

/// Each slice with its upper quartile in dB, which neither a wire nor a cyst moves much. It leaves out one that holds only
/// zeros, or rounding errors 100 dB under the brightest echo. A histogram is quicker than a sort.
fn slice_levels(image: &[f64], slices: impl Iterator<Item = usize>, count: usize) -> impl Iterator<Item = (f64, f64)> {
    const STEP_DB: f64 = 0.25;
    const STEPS: usize = 400;
    let top = 20.0 * greatest(image.iter().copied()).max(f64::MIN_POSITIVE).log10();
    let mut histograms = vec![[0u32; STEPS]; count];
    for (value, slice) in image.iter().zip(slices) {
        if let Some(count) = histograms[slice].get_mut(((top - 20.0 * value.log10()) / STEP_DB).round() as usize) {
            *count += 1;
        }
    }
    histograms.into_iter().enumerate().filter_map(move |(slice, counts)| {
        let (all, mut below) = (f64::from(counts.iter().sum::<u32>()), 0);
        let step = counts.iter().rposition(|count| {
            below += count;
            below > 0 && f64::from(below) >= 0.75 * all
        })?;
        Some((slice as f64, top - STEP_DB * step as f64))
    })
}

/// The speckle's level in each slice.
fn evened(levels: &[f64]) -> Vec<f64> {
    let count = levels.len();
    let (lowest, highest) = (|levels: &[f64]| least(levels.to_vec()), |levels: &[f64]| greatest(levels.to_vec()));
    // The highest that a flat bar reaches from below. It passes under the skull and its reverberations, which would else
    // darken the tissue around them, and follows a slope exactly.
    let (width, mut evened) = (count.clamp(1, 10), vec![f64::NEG_INFINITY; count]);
    for (first, under) in levels.windows(width).enumerate() {
        evened[first..][..width].iter_mut().for_each(|level| *level = level.max(lowest(under)));
    }
    // Attenuation is gradual. Where 20 slices of tissue end in a fall of 20 dB, and nothing as bright follows, there is only
    // noise. The fall behind a skull does not count, since no skull is so thick.
    let ends = |&last: &usize| lowest(&evened[last - 19..=last]) > highest(&evened[last + 3..]) + 20.0;
    if let Some(last) = (19..count.saturating_sub(3)).find(ends) {
        let level = evened[last];
        evened[last..].fill(level);
    }
    // A dark layer, such as the lens or a ventricle, gets no more gain than the tissue below it.
    for slice in (1..count).rev() {
        evened[slice - 1] = evened[slice - 1].max(evened[slice]);
    }
    // A scanner's TGC spans about 40 dB. What lies further down is taken as empty, and gets no more than the last.
    let floor = least(evened.iter().copied().filter(|&level| level >= evened[0] - 40.0));
    evened.into_iter().map(|level| level.max(floor)).collect()
}
