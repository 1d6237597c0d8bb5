//! Which receivers lie near which, and the quick sum of those around each.

use num_complex::Complex64;

use crate::numerics::span;
use crate::plan::Plan;

/// The receivers in bins. Along a line each has its own, and over an area the bins are a grid about as fine as the array.
pub struct Neighbours {
    /// Each receiver with its bin's column and row, in the order of the bins.
    pub binned: Vec<(usize, [usize; 2])>,
    bins: [usize; 2],
}

/// A summed-area table of the receivers' values, with a first column and row of zeros.
pub struct Sums<'a> {
    neighbours: &'a Neighbours,
    table: Vec<Complex64>,
    /// In bins, along each axis.
    reach: [usize; 2],
}

impl Neighbours {
    pub fn of(plan: &Plan, is_area: bool) -> Self {
        let count = plan.probe.elements();
        if !is_area {
            let binned = plan.probe.order().into_iter().enumerate().map(|(k, receiver)| (receiver, [k, 0]));
            return Self { binned: binned.collect(), bins: [count, 1] };
        }
        let axes = [&plan.probe.x_m, &plan.element_y_m].map(|places_m| (places_m, span(places_m)));
        let widths_m = axes.map(|(_, [low, high])| high - low);
        let pitch_m = (widths_m[0] * widths_m[1]).sqrt() / ((count as f64).sqrt() - 1.0);
        let bins = widths_m.map(|width_m| (width_m / pitch_m).round().max(1.0) as usize + 1);
        let bin = |receiver: usize, axis: usize| {
            let (places_m, [low, _]) = axes[axis];
            ((places_m[receiver] - low) / widths_m[axis] * (bins[axis] - 1) as f64).round() as usize
        };
        let mut binned = Vec::from_iter((0..count).map(|receiver| (receiver, [bin(receiver, 0), bin(receiver, 1)])));
        binned.sort_by_key(|&(_, [column, row])| (row, column));
        Self { binned, bins }
    }

    /// For sums over a share of the array on each side.
    pub fn sums(&self, reach: f64) -> Sums<'_> {
        let table = vec![Complex64::ZERO; (self.bins[0] + 1) * (self.bins[1] + 1)];
        Sums { neighbours: self, table, reach: self.bins.map(|bins| (bins as f64 * reach).ceil() as usize) }
    }
}

impl Sums<'_> {
    /// Takes each receiver's value, and returns the sum of them all.
    pub fn fill(&mut self, value: impl Fn(usize) -> Complex64) -> Complex64 {
        let (Neighbours { binned, bins: [columns, rows] }, mut next) = (self.neighbours, 0);
        for row in 0..*rows {
            let mut running = Complex64::ZERO;
            for column in 0..*columns {
                while let Some(&(receiver, _)) = binned.get(next).filter(|(_, bin)| *bin == [column, row]) {
                    running += value(receiver);
                    next += 1;
                }
                let above = row * (columns + 1) + column + 1;
                self.table[above + columns + 1] = self.table[above] + running;
            }
        }
        self.table[self.table.len() - 1]
    }

    /// The sum over the bins within reach of one.
    #[inline(always)]
    pub fn around(&self, bin: [usize; 2]) -> Complex64 {
        let bins = self.neighbours.bins;
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            [bin[axis].saturating_sub(self.reach[axis]), (bin[axis] + self.reach[axis] + 1).min(bins[axis])]
        });
        let down_to = |row: usize| self.table[row * (bins[0] + 1) + right] - self.table[row * (bins[0] + 1) + left];
        if top == 0 { down_to(bottom) } else { down_to(bottom) - down_to(top) }
    }
}
