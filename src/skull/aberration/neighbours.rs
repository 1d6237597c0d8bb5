//! Which receivers lie near which.

use crate::backend::Binned;
use crate::model::Plan;

/// A screen's bins, and the receivers in them.
pub fn bin_receivers(plan: &Plan, is_area: bool) -> ([usize; 2], Vec<Binned>) {
    let count = plan.probe.elements();
    if !is_area {
        let binned =
            (0..).zip(plan.probe.order()).map(|(k, receiver)| Binned { receiver: receiver as u32, bin: [k, 0] });
        return ([count, 1], binned.collect());
    }
    let spans_m = plan.array_spans_m();
    let widths_m = spans_m.map(|[low, high]| high - low);
    let pitch_m = (widths_m[0] * widths_m[1]).sqrt() / ((count as f64).sqrt() - 1.0);
    let bins = widths_m.map(|width_m| (width_m / pitch_m).round().max(1.0) as usize + 1);
    let bin = |receiver: usize, axis: usize| {
        ((plan.element_m(receiver)[axis] - spans_m[axis][0]) / widths_m[axis] * (bins[axis] - 1) as f64).round() as u32
    };
    let mut binned = Vec::from_iter((0..count).map(|k| Binned { receiver: k as u32, bin: [bin(k, 0), bin(k, 1)] }));
    binned.sort_by_key(|&Binned { bin: [column, row], .. }| (row, column));
    (bins, binned)
}
