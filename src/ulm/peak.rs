//! A bubble's place between the pixels, from a Gaussian that is fitted to its main lobe.
//!
//! The logarithm of a Gaussian is a quadratic, so the fit is linear. Each pixel is weighted by its squared magnitude,
//! since noise moves the logarithm of a faint one most. A centroid would draw the places towards the pixels' centres.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector};

use crate::backend::bubbles::{
    BOX_FLANK, BOX_REACH, FAINTEST, FIT_PASSES, HIDDEN_SHARE, HIDDEN_WEIGHT, NOISE_LIFT, WIDTH_SQUARED,
};

/// Lengths are in pixels, along each of the `D` axes of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Peak<const D: usize> {
    /// From 0.
    pub place: [f64; D],
    pub amplitude: f64,
    /// At half the amplitude.
    pub widths: [f64; D],
    /// The logarithm's second derivatives, negated.
    bend: SMatrix<f64, D, D>,
}

impl Peak<2> {
    /// How many widths away a pixel is.
    pub fn widths_to(&self, pixel: [usize; 2]) -> f64 {
        let [down, across] = [0, 1].map(|axis| (pixel[axis] as f64 - self.place[axis]) / self.widths[axis]);
        (down * down + across * across).sqrt()
    }
}

impl Peak<3> {
    /// How many widths away a voxel is. A flat spot that slants reaches much further than its widths along the axes.
    pub fn widths_to(&self, voxel: [usize; 3]) -> f64 {
        let apart = SVector::<f64, 3>::from(from_fn(|axis| voxel[axis] as f64 - self.place[axis]));
        (apart.dot(&(self.bend * apart)) / f64::from(WIDTH_SQUARED)).sqrt()
    }
}

/// The normal equations of a quadratic with `T` terms.
struct Sums<const T: usize> {
    normal: SMatrix<f64, T, T>,
    right: SVector<f64, T>,
}

impl<const T: usize> Sums<T> {
    fn new() -> Self {
        Self { normal: SMatrix::zeros(), right: SVector::zeros() }
    }

    fn add(&mut self, terms: SVector<f64, T>, weight: f64, weighted_value: f64) {
        self.normal += terms * terms.transpose() * weight;
        self.right += terms * weighted_value;
    }

    /// A pixel with this share of the peak, in frames that show nothing under the share `floor`.
    fn add_logarithm(&mut self, terms: SVector<f64, T>, share: f32, floor: f32) {
        let (share, trust) = if share < floor {
            (f64::from(HIDDEN_SHARE * floor), f64::from(HIDDEN_WEIGHT))
        } else {
            (share.into(), 1.0)
        };
        let share = share.max(FAINTEST.into());
        self.add(terms, trust * share.powi(2), trust * share.ln() * share.powi(2));
    }

    fn solve(&self) -> Option<SVector<f64, T>> {
        Some(self.normal.cholesky()?.solve(&self.right))
    }
}

/// The top of a Gaussian, from its logarithm's level, slope and bend at a pixel whose own value is `top`.
fn summit<const D: usize>(
    pixel: [usize; D],
    top: f32,
    level: f64,
    slope: SVector<f64, D>,
    bend: SMatrix<f64, D, D>,
) -> Option<Peak<D>> {
    let shift = bend.cholesky()?.solve(&slope);
    Some(Peak {
        place: from_fn(|axis| pixel[axis] as f64 + shift[axis]),
        amplitude: f64::from(top) * (level + slope.dot(&shift) / 2.0).exp(),
        widths: from_fn(|axis| (f64::from(WIDTH_SQUARED) / bend[(axis, axis)]).sqrt()),
        bend,
    })
}

/// The peak at a pixel that is brighter than the eight around it, unless it has no bubble's shape. The frame shows
/// no magnitude under `floor`.
pub fn fit(frame: &[f32], rows: usize, pixel @ [row, column]: [usize; 2], floor: f32) -> Option<Peak<2>> {
    let at = |down: isize, across: isize| {
        let row = row.checked_add_signed(down).filter(|&row| row < rows)?;
        frame.get(column.checked_add_signed(across)? * rows + row).copied()
    };
    let top = at(0, 0)?;
    let reach = |down: isize, across: isize| {
        let along = |steps: isize| at(down * steps, across * steps);
        let falls_on = |&steps: &isize| {
            along(steps).is_some_and(|here| here > BOX_FLANK * top && along(steps + 1).is_some_and(|next| next < here))
        };
        1 + (1..BOX_REACH as isize).take_while(falls_on).count() as isize
    };
    let mut sums = Sums::new();
    for across in -reach(0, -1)..=reach(0, 1) {
        for down in -reach(-1, 0)..=reach(1, 0) {
            let (z, x) = (down as f64, across as f64);
            sums.add_logarithm(
                [1.0, z, x, z * z / 2.0, x * x / 2.0, z * x].into(),
                at(down, across)? / top,
                floor / top,
            );
        }
    }
    let [level, z, x, zz, xx, zx] = sums.solve()?.into();
    let peak = summit(pixel, top, level, [z, x].into(), -SMatrix::from([[zz, zx], [zx, xx]]))?;
    (0..2)
        .all(|axis| (peak.place[axis] - pixel[axis] as f64).abs() <= (peak.widths[axis] / 2.0).max(1.0))
        .then_some(peak)
}

/// The peak of a main lobe in a volume, unless it has no bubble's shape. `lobe` has each voxel with its value, and
/// begins at the top. `noise` is the rms there, and the frame shows no magnitude under `floor`.
pub fn fit_lobe(lobe: impl Iterator<Item = ([usize; 3], f32)> + Clone, noise: f32, floor: f32) -> Option<Peak<3>> {
    let (middle, top) = lobe.clone().next()?;
    let samples = lobe.map(|(voxel, value)| {
        let [z, x, y] = from_fn(|axis| voxel[axis] as f64 - middle[axis] as f64);
        (SVector::from([1.0, z, x, y, z * z / 2.0, x * x / 2.0, y * y / 2.0, z * x, z * y, x * y]), value / top)
    });
    let mut sums = Sums::new();
    samples.clone().for_each(|(terms, share)| sums.add_logarithm(terms, share, floor / top));
    let mut fitted = sums.solve()?;
    // Most of a lobe's voxels are faint, and noise has set their weights. Gauss and Newton's steps take the weights
    // from the Gaussian instead, which makes it the best fit to the magnitudes themselves.
    let lift = f64::from(NOISE_LIFT * noise / top);
    for _ in 0..FIT_PASSES {
        let mut sums = Sums::new();
        for (terms, share) in samples.clone() {
            let model = fitted.dot(&terms).exp().max(FAINTEST.into());
            let lifted = (model * model + lift * lift).sqrt();
            let slope = model * model / lifted;
            // A hidden voxel agrees with any model that is under the floor.
            let seen = if share < floor / top { lifted.min((floor / top).into()) } else { share.into() };
            sums.add(terms, slope * slope, slope * (seen.max(FAINTEST.into()) - lifted));
        }
        fitted += sums.solve()?;
    }
    let [level, z, x, y, zz, xx, yy, zx, zy, xy] = fitted.into();
    let peak =
        summit(middle, top, level, [z, x, y].into(), -SMatrix::from([[zz, zx, zy], [zx, xx, xy], [zy, xy, yy]]))?;
    let is_next = (0..3).all(|axis| (peak.place[axis] - middle[axis] as f64).abs() <= 1.0);
    ((is_next || peak.widths_to(middle) <= 0.5) && peak.amplitude.is_finite()).then_some(peak)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slanted_gaussian_is_found_exactly() {
        let value = |z: f64, x: f64| 7.0 * (-0.5 * (1.2 * z * z + 0.3 * x * x + 0.4 * z * x)).exp();
        let frame: Vec<f32> = (0..99).map(|k| value(f64::from(k % 9) - 4.3, f64::from(k / 9) - 4.6) as f32).collect();
        let peak = super::fit(&frame, 9, [4, 5], 0.0).unwrap();
        let errors = [peak.place[0] - 4.3, peak.place[1] - 4.6, peak.amplitude - 7.0, peak.widths[1] - 4.29929];
        assert!(errors.iter().all(|error| error.abs() < 1e-4), "{peak:?}");
    }
}
