//! The caller's image, and how the back end's planes go into it.

use crate::model::{Frames, Numbers, Output, Plan, Result, fail};

/// The class of the image that a call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageClass {
    /// Real single.
    Single,
    /// Real int32.
    Int32,
    /// Complex single.
    Complex,
}

/// What the caller must allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// Its class.
    pub class: ImageClass,
    /// `[Nz, Nx, frames]`.
    pub dims: [usize; 3],
}

impl ImageShape {
    pub(crate) fn of(plan: &Plan, frames: &Frames) -> Self {
        let (class, images) = match plan.output {
            Output::LikeData if matches!(frames.real, Numbers::Int32(_)) => (ImageClass::Int32, frames.count),
            Output::LikeData | Output::Single => (ImageClass::Single, frames.count),
            Output::Int32 => (ImageClass::Int32, frames.count),
            Output::Complex => (ImageClass::Complex, frames.count),
            Output::Doppler(_) => (ImageClass::Single, 1),
        };
        Self { class, dims: [plan.grid.z_m.len(), plan.grid.x_m.len(), images] }
    }

    /// Values in each part of the image.
    pub fn count(&self) -> usize {
        self.dims.iter().product()
    }
}

/// The caller's memory for the image, rows fastest.
#[derive(Debug)]
pub enum Image<'a> {
    /// The envelope, power or velocity.
    Single(&'a mut [f32]),
    /// The rounded envelope.
    Int32(&'a mut [i32]),
    /// The real parts and the imaginary parts.
    Complex(&'a mut [f32], &'a mut [f32]),
}

impl Image<'_> {
    pub(crate) fn fits(&self, shape: &ImageShape) -> bool {
        let (class, counts) = match self {
            Self::Single(values) => (ImageClass::Single, [values.len(); 2]),
            Self::Int32(values) => (ImageClass::Int32, [values.len(); 2]),
            Self::Complex(re, im) => (ImageClass::Complex, [re.len(), im.len()]),
        };
        class == shape.class && counts == [shape.count(); 2]
    }

    /// Copies in whole images from `first` on. Returns how many values were too large for int32.
    pub(super) fn write(&mut self, first: usize, pixels: usize, planes: &[f32]) -> Result<usize> {
        check_finite(planes)?;
        let start = first * pixels;
        match self {
            Self::Single(values) => values[start..start + planes.len()].copy_from_slice(planes),
            Self::Complex(re, im) => {
                for (image, (re, im)) in
                    planes.chunks(2 * pixels).zip(re[start..].chunks_mut(pixels).zip(im[start..].chunks_mut(pixels)))
                {
                    re.copy_from_slice(&image[..pixels]);
                    im.copy_from_slice(&image[pixels..]);
                }
            }
            Self::Int32(values) => {
                values[start..].iter_mut().zip(planes).for_each(|(to, &from)| *to = round(from));
                return Ok(planes.iter().filter(|&&value| value >= i32::MAX as f32).count());
            }
        }
        Ok(0)
    }
}

/// Rounds an envelope as `int32` does. `f32::round` is a library call that takes longer than the GPU's sum.
fn round(value: f32) -> i32 {
    const SHIFTER: f64 = 1.5 * (1u64 << 52) as f64;
    // The nudge sends halves up. It is below the spacing of singles from 0.25 on, and so changes nothing else.
    let nudged = f64::from(value) * (1.0 + 1e-12);
    let held = if nudged < f64::from(i32::MAX) { nudged } else { f64::from(i32::MAX) };
    (held + SHIFTER).to_bits() as i32
}

pub(super) fn check_finite(values: &[f32]) -> Result<()> {
    if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        fail!(Value, "The image of RfData is over 3e38, the most that a single holds. Scale RfData or Dir down.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_is_that_of_int32() {
        for value in
            [0.0, 0.49999997, 0.5, 1.5, 2.5, 2.4999998, 8388607.5, 16777216.0, 2147483520.0, 2147483648.0, 1e30f32]
        {
            assert_eq!(super::round(value), value.round() as i32, "{value}");
        }
    }
}
