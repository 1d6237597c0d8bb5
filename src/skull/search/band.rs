//! The depths that a search covers, and the grid that it images them on.

use std::ops::Range;
use std::sync::OnceLock;

use super::fit::{Face, fit};
use super::patchwork;
use super::picture::{Picture, brightest};
use super::ridge::{RidgePoint, Shares, peaks, trace};
use crate::error::Result;
use crate::limits;
use crate::numerics::{GridSmoother, quantile};
use crate::skull::grid::{SearchGrid, check_size};

/// Rows to a wavelength in the layer that is imaged. An echo's envelope is about five rows thick.
pub const ROWS_PER_WAVELENGTH: f64 = 6.0;
/// Rows imaged beyond each end of a range, so that a peak at its end can be told from a flank.
const MARGIN_ROWS: usize = 9;
/// The most rows imaged above a range, where the causes of its reverberations lie.
const ROWS_ABOVE: usize = 96;
/// A narrow range is imaged this far from its start, to see what a ridge in it hides.
const ROWS_BELOW: usize = 120;

#[derive(Clone)]
pub struct Band {
    pub grid: SearchGrid,
    pub range_m: [f64; 2],
    pub speed_m_s: f64,
    /// The row at which the range starts.
    pub first: usize,
    /// The row at which the margin under it ends.
    end: usize,
    smoother: OnceLock<GridSmoother>,
}

impl Band {
    /// From `top_m` to `bottom_m` is what is worth seeing beside the range.
    pub fn new(
        mut grid: SearchGrid,
        range_m @ [least, most]: [f64; 2],
        [top_m, bottom_m]: [f64; 2],
        speed_m_s: f64,
        center_hz: f64,
    ) -> Result<Self> {
        let step = speed_m_s / center_hz / ROWS_PER_WAVELENGTH;
        check_size(
            "wavelengths of depth to search",
            (most - least) / step / ROWS_PER_WAVELENGTH,
            limits::SEARCH_WAVELENGTHS,
        )?;
        let first = (((least - top_m) / step).round() as usize).clamp(MARGIN_ROWS, ROWS_ABOVE);
        let end = first + ((most - least) / step).ceil() as usize + 1 + MARGIN_ROWS;
        let rows = end.max(first + (((bottom_m - least) / step) as usize).min(ROWS_BELOW));
        grid.slice.z_m = (0..rows).map(|row| least + (row as f64 - first as f64) * step).collect();
        Ok(Self { grid, range_m, speed_m_s, first, end, smoother: OnceLock::new() })
    }

    /// That of a face over an area.
    pub fn smoother(&self) -> &GridSmoother {
        self.smoother.get_or_init(|| GridSmoother::new(self.grid.counts(), patchwork::CUTOFF_COLUMNS))
    }

    /// The same rows, `shift_m` deeper.
    pub fn lowered(&self, shift_m: f64) -> Self {
        let mut band = Self { range_m: self.range_m.map(|z_m| z_m + shift_m), ..self.clone() };
        band.grid.slice.z_m.iter_mut().for_each(|z_m| *z_m += shift_m);
        band
    }

    /// The rows of the range, down to `deepest_m` at most.
    pub fn rows(&self, picture: &Picture, deepest_m: f64) -> Range<usize> {
        self.first..((picture.row_at(self.range_m[1].min(deepest_m)) + 1.5) as usize).max(self.first)
    }

    /// The best face down to each column's `deepest_m`.
    /// `spread` is each column's sum of thickness times speed, down to the grid's depth 0.
    pub fn face(
        &self,
        picture: &Picture,
        deepest_m: &[f64],
        spread: &[f64],
        is_thickness: bool,
        shares: impl Shares,
    ) -> Face {
        let rows: Vec<Range<usize>> = deepest_m.iter().map(|&deepest_m| self.rows(picture, deepest_m)).collect();
        let mut ridge = trace(picture, &rows, &shares);
        self.undo_gain(&mut ridge, picture, spread);
        let brightest = (0..picture.columns())
            .map(|k| brightest(&picture.column(k)[self.first - MARGIN_ROWS..self.end]))
            .fold(0.0, f64::max);
        if self.grid.is_area() {
            patchwork::fit(ridge, picture, self.smoother(), brightest)
        } else {
            fit(ridge, picture, brightest, is_thickness)
        }
    }

    /// Whether a quarter of the columns have a peak that counts for this much. Most frames have no second ridge to trace.
    pub fn has_peaks(&self, picture: &Picture, least: f64, shares: impl Shares) -> bool {
        let (rows, [width, slices]) = (self.rows(picture, f64::INFINITY), self.grid.counts());
        let in_slice = |(slice, ()): (usize, ())| {
            let mut counted = vec![0.0; picture.rows()];
            let has_one = |&index: &usize| {
                peaks(picture, index, rows.clone(), &shares, &mut counted);
                counted.iter_mut().zip(picture.column(index)).for_each(|(share, value)| *share *= value);
                brightest(&counted) >= least
            };
            (slice * width..(slice + 1) * width).filter(has_one).count()
        };
        4 * picture.each(vec![(); slices], 2, in_slice).iter().sum::<usize>() >= picture.columns()
    }

    /// A deeper pixel has more elements in its aperture, so an image's gain grows with the sum of thickness times speed above it. That
    /// moves a peak down by its variance times the gain's logarithmic slope: by 0.05 mm under a thin skull.
    fn undo_gain(&self, ridge: &mut [RidgePoint], picture: &Picture, spread: &[f64]) {
        let variance =
            quantile(ridge.iter().filter(|point| point.strength > 0.0).map(|point| point.variance.into()), 0.5);
        for (point, spread) in ridge.iter_mut().zip(spread) {
            let rows_above = (spread / self.speed_m_s + picture.depth_m(point.row.into())) / picture.step_m();
            point.row -= (variance / rows_above.max(2.0 * variance).max(1.0)) as f32;
        }
    }
}
