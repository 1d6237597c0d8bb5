//! How well a region stands out of its background.

use crate::numerics::{greatest, least};

/// The contrast in dB and the gCNR, between the values inside a region and those outside it. Each comes with the area of
/// its pixel and counts by that, so a sector's crowded near side does not outweigh its far side.
pub fn contrast(regions: [Vec<(f64, f64)>; 2]) -> [f64; 2] {
    let largest = greatest(regions.iter().flatten().map(|&(_, area)| area));
    // Rounding makes areas equal that differ in their last digits.
    let rounded = |area: f64| (1e6 * area / largest).round().max(1.0) / 1e6;
    let sums = |term: &dyn Fn(f64, f64) -> f64| {
        regions.each_ref().map(|pixels| pixels.iter().map(|&(value, area)| term(value, rounded(area))).sum::<f64>())
    };
    let (totals, squares, energies) =
        (sums(&|_, area| area), sums(&|_, area| area * area), sums(&|v, area| area * v * v));
    let decibels = 10.0 * (energies[0] / totals[0] / (energies[1] / totals[1])).log10();

    // An even count puts an edge between two regions that do not overlap. Few bins keep chance's part small. Pixels of
    // unequal area tell as much as a smaller number of equal ones.
    let bins = 2 * least([0, 1].map(|side| totals[side].powi(2) / squares[side])).powf(1.0 / 3.0).ceil() as usize;
    let weighted =
        |side: usize| regions[side].iter().map(move |&(value, area)| (value, side, rounded(area) / totals[side]));
    let mut pixels = Vec::from_iter(weighted(0).chain(weighted(1)));
    pixels.sort_by(|one, other| one.0.total_cmp(&other.0));
    // A pixel's bin follows from its rank, with both regions weighted alike. Equal values share a bin.
    let (mut histograms, mut below) = (vec![[0.0; 2]; bins], 0.0);
    for equal in pixels.chunk_by(|one, other| one.0 == other.0) {
        let share: f64 = equal.iter().map(|&(.., weight)| weight / 2.0).sum();
        let bin = ((bins as f64 * (below + share / 2.0)).ceil() as usize).clamp(1, bins) - 1;
        equal.iter().for_each(|&(_, side, weight)| histograms[bin][side] += weight);
        below += share;
    }
    [decibels, 1.0 - histograms.into_iter().map(least).sum::<f64>().min(1.0)]
}
