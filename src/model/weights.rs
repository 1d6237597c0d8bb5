//! The apodization.

use std::f64::consts::FRAC_PI_2;

use super::numbers::Numbers;
use super::scan::Scan;
use super::unit::{Unit, check_count};
use crate::error::{G, Result, fail};
use crate::memory;

/// How an element's weight falls towards the acceptance angle. The kernels know these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    /// Not at all.
    Rectangular = 0,
    /// By a cosine over the last quarter.
    Tukey = 1,
    /// By a cosine all the way.
    Hann = 2,
}

/// The weight of each element at each pixel.
#[derive(Clone, Debug)]
pub enum Weights {
    /// From the ray's angle.
    Angle {
        /// The half-angle beyond which the weight is 0.
        acceptance_rad: f64,
        /// The taper within it.
        window: Window,
    },
    /// The user's own.
    Given {
        /// `[element][row][column]`, or `[element][pixel]` for a list or a volume, divided by `2^exponent`
        /// so that none is larger than 1.
        values: Vec<f32>,
        /// See `values`.
        exponent: i32,
    },
}

impl Default for Weights {
    fn default() -> Self {
        Self::Angle { acceptance_rad: Self::ACCEPTANCE_RAD, window: Window::Rectangular }
    }
}

impl Weights {
    /// The default half-angle.
    pub const ACCEPTANCE_RAD: f64 = 40f64.to_radians();

    /// From the ray's angle.
    pub fn of_angle(acceptance_rad: f64, window: Window) -> Result<Self> {
        // The slack lets pi/2 through in single precision, and as 1.5708.
        const ANGLE: Unit = Unit {
            least: 1e-4,
            most: FRAC_PI_2 + 1e-5,
            name: "radians",
            mend: "If it is in degrees, multiply by pi/180.",
        };
        Ok(Self::Angle { acceptance_rad: ANGLE.check("acceptance_angle", acceptance_rad)?.min(FRAC_PI_2), window })
    }

    /// From values that are `[element][slice][row][column]` on a grid, and `[element][pixel]` on a list.
    pub fn given(numbers: Numbers) -> Result<Self> {
        // They can be larger than a frame, so they are converted, checked and measured in one pass through the cache.
        let count = numbers.count();
        let (mut values, mut run, mut largest) = (memory::reserved("`weights`", count)?, [0.0f32; 4096], 0);
        while values.len() < count {
            let run = &mut run[..(count - values.len()).min(4096)];
            if !numbers.copy_as_f32(values.len(), run) {
                let index = values.len() + run.iter().position(|value| !value.is_finite()).unwrap_or(0);
                fail!(
                    Value,
                    "`weights[{index}]` is {}; expected finite weights below 3e38. Set it to 0 to leave the element out.",
                    G(numbers.at(index))
                );
            }
            largest = run.iter().fold(largest, |largest, value| largest.max(value.abs().to_bits() as i32));
            values.extend_from_slice(run);
        }
        // The GPU keeps weights in half precision. A power of two brings them into its range exactly.
        let largest = f32::from_bits(largest as u32);
        let exponent = if largest > 0.0 { (largest.log2().ceil() as i32).max(-126) } else { 0 };
        if exponent != 0 {
            let scale = 2f64.powi(-exponent) as f32;
            values.iter_mut().for_each(|value| *value *= scale);
        }
        Ok(Self::Given { values, exponent })
    }

    /// Checks that given weights fit a scan, and puts them in the back ends' order.
    pub fn settle(&mut self, scan: &Scan, elements: usize, is_volume: bool) -> Result<()> {
        let Self::Given { values, .. } = self else { return Ok(()) };
        check_count("weights", values.len(), scan.pixels() * elements, "pixel and element")?;
        // The back ends take a volume's voxels as a list, in the image's order.
        if let Some(grid) = scan.grid().filter(|_| is_volume) {
            let (columns, rows) = (grid.x_m.len(), grid.z_m.len());
            let mut given = memory::filled("`weights`", grid.pixels(), 0.0)?;
            for slice in values.chunks_mut(grid.pixels()) {
                given.copy_from_slice(slice);
                (0..).zip(slice).for_each(|(k, value): (usize, _)| *value = given[k % rows * columns + k / rows]);
            }
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        if let Self::Given { values, .. } = self { size_of_val(&values[..]) } else { 0 }
    }
}
