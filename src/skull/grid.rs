//! The grids on which the search and refinement image a frame, whatever the user's pixels are.

use crate::error::{Result, fail};
use crate::limits;
use crate::model::{Grid, Plan};
use crate::numerics::pairs;

/// An array narrower than this many wavelengths cannot tell places apart across itself.
const NARROW: f64 = 4.0;

/// A grid in a plane, or at each of some y in a volume. Its columns count along x, and then along y.
#[derive(Clone, Debug)]
pub struct SearchGrid {
    /// The x of its columns, and the depths of its rows.
    pub slice: Grid,
    /// Empty in a plane. Under one row of elements, a volume has one.
    pub y_m: Vec<f64>,
}

pub fn check_size(what: &str, wavelengths: f64, limit: usize) -> Result<()> {
    limits::check(
        what,
        wavelengths as usize,
        limit,
        "Check the units of `element_x` and of the settings' ranges and frequencies.",
    )
}

impl SearchGrid {
    /// The columns across the array at which surfaces are found and refined, with no rows. A line has two to a wavelength,
    /// and an area one. A very short array still has a few.
    pub fn under(plan: &Plan) -> Result<Self> {
        let wavelength_m = plan.wavelength_m();
        let [across, along] = plan.array_spans_m();
        let is_wide = |[low, high]: [f64; 2]| high - low >= NARROW * wavelength_m;
        if is_wide(along) && !is_wide(across) {
            fail!(
                Value,
                "The array is long in `element_y` and under {NARROW} wavelengths wide in `element_x`; a search or `.refine` \
                 expects a row to lie along x. Turn the axes so that it does, or supply `surfaces` without `.refine`."
            );
        }
        let (density, limit) =
            if is_wide(along) { (1.0, limits::VOLUME_SEARCH_WAVELENGTHS) } else { (2.0, limits::SEARCH_WAVELENGTHS) };
        let columns = |[low, high]: [f64; 2]| -> Result<Vec<f64>> {
            check_size("wavelengths across the array to search", (high - low) / wavelength_m, limit)?;
            let width = (high - low).max(NARROW * wavelength_m);
            let steps = (width / wavelength_m * density).ceil();
            Ok((0..=steps as usize).map(|k| (low + high) / 2.0 + width * (k as f64 / steps - 0.5)).collect())
        };
        let y_m = match plan.is_volume() {
            true if is_wide(along) => columns(along)?,
            true => vec![(along[0] + along[1]) / 2.0],
            false => Vec::new(),
        };
        Ok(Self { slice: Grid { x_m: columns(across)?, z_m: Vec::new() }, y_m })
    }

    /// Whether its columns cover an area, and not a line.
    pub fn is_area(&self) -> bool {
        self.y_m.len() > 1
    }

    /// Its columns along x and along y.
    pub fn counts(&self) -> [usize; 2] {
        [self.slice.x_m.len(), self.y_m.len().max(1)]
    }

    pub fn columns(&self) -> usize {
        self.counts().iter().product()
    }

    pub fn pixels(&self) -> usize {
        self.columns() * self.slice.z_m.len()
    }

    pub fn axes_m(&self) -> [&[f64]; 2] {
        [&self.slice.x_m, &self.y_m]
    }

    pub fn middle_m(&self) -> [f64; 2] {
        self.axes_m().map(|axis_m| axis_m.first().zip(axis_m.last()).map_or(0.0, |(first, last)| (first + last) / 2.0))
    }

    /// Whether an `[x, y]` lies between its outermost columns. A line covers every y.
    pub fn covers(&self, place_m: [f64; 2]) -> bool {
        let mut axes = self.axes_m().into_iter().zip(place_m).filter(|(axis_m, _)| axis_m.len() > 1);
        axes.all(|(axis_m, at_m)| (axis_m[0]..=axis_m[axis_m.len() - 1]).contains(&at_m))
    }

    /// Each column's `[x, y]`.
    pub fn places_m(&self) -> impl Iterator<Item = [f64; 2]> + Clone {
        pairs(&self.slice.x_m, &self.y_m)
    }
}
