//! The caller's image, and how the back end's planes go into it.

use bytemuck::cast_slice_mut;

use crate::backend::Simd;
use crate::error::{Error, Kind, Result};
use crate::memory;
use crate::model::{Class, DeviceArray, Ensemble, EnvelopeClass, Frames, Numbers, Plan, Product};

/// Values that are copied and checked at a time.
const RUN: usize = 4096;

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

impl ImageClass {
    /// The class of a [`DeviceArray`] that takes such an image, and whether that is complex.
    pub fn on_device(self) -> (Class, bool) {
        (if self == Self::Int32 { Class::Int32 } else { Class::Single }, self == Self::Complex)
    }
}

/// What the caller must allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageShape {
    /// Its class.
    pub class: ImageClass,
    /// `[Nz, Nx, images]`. Where a frame gives several images, those of one frame come together. A volume has
    /// the columns of all its slices.
    pub dims: [usize; 3],
}

impl ImageShape {
    pub(crate) fn of(plan: &Plan, frames: &Frames, ensemble: Option<&Ensemble>) -> Self {
        let rounded = match plan.envelope_class {
            EnvelopeClass::LikeData => matches!(frames.real, Numbers::Int32(_)),
            class => class == EnvelopeClass::Int32,
        };
        let class = match plan.product {
            Product::Envelope if rounded => ImageClass::Int32,
            Product::Complex | Product::Filtered => ImageClass::Complex,
            _ => ImageClass::Single,
        };
        let ([rows, columns], kept) = (plan.scan.shape(), plan.kept().unwrap_or(1));
        let images = match ensemble {
            Some(ensemble) if plan.product.is_of_blocks() => kept * ensemble.blocks(frames.count).whole(),
            _ => kept * frames.count,
        };
        Self { class, dims: [rows, columns, images] }
    }

    /// Values in each part of the image.
    pub fn count(&self) -> usize {
        self.dims.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.count().saturating_mul(if self.class == ImageClass::Complex { 8 } else { 4 })
    }
}

/// Where a call's image goes.
pub enum Target<'a> {
    Host(Image<'a>),
    Device(&'a DeviceArray),
}

impl<'a> Target<'a> {
    pub fn resident(&self) -> Option<&'a DeviceArray> {
        match self {
            Self::Host(_) => None,
            Self::Device(array) => Some(array),
        }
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
    /// Each real part with its imaginary part.
    Interleaved(&'a mut [[f32; 2]]),
}

impl Image<'_> {
    pub(crate) fn fits(&self, shape: &ImageShape) -> bool {
        let (class, counts) = match self {
            Self::Single(values) => (ImageClass::Single, [values.len(); 2]),
            Self::Int32(values) => (ImageClass::Int32, [values.len(); 2]),
            Self::Complex(re, im) => (ImageClass::Complex, [re.len(), im.len()]),
            Self::Interleaved(values) => (ImageClass::Complex, [values.len(); 2]),
        };
        class == shape.class && counts == [shape.count(); 2]
    }

    fn parts(&mut self) -> [&mut [u32]; 2] {
        match self {
            Self::Single(values) => [cast_slice_mut(values), &mut []],
            Self::Int32(values) => [cast_slice_mut(values), &mut []],
            Self::Complex(re, im) => [cast_slice_mut(re), cast_slice_mut(im)],
            Self::Interleaved(values) => [cast_slice_mut(values), &mut []],
        }
    }

    /// Writes to each page. Until then the system counts it as free, and would promise it to the session too.
    pub(crate) fn occupy(&mut self) {
        for part in self.parts() {
            part.iter_mut().step_by(1024).for_each(|value| *value = 0);
        }
    }

    pub(crate) fn is_zero(&self) -> bool {
        match self {
            Self::Single(values) => values.iter().all(|&value| value == 0.0),
            Self::Int32(values) => values.iter().all(|&value| value == 0),
            Self::Complex(re, im) => re.iter().chain(&**im).all(|&value| value == 0.0),
            Self::Interleaved(values) => values.iter().all(|&value| value == [0.0; 2]),
        }
    }

    /// Copies in whole images from `first` on. Returns how many values were too large for int32.
    pub(crate) fn write(&mut self, first: usize, pixels: usize, planes: &[f32], simd: Simd) -> Result<usize> {
        let parts = if matches!(self, Self::Complex(..) | Self::Interleaved(_)) { 2 } else { 1 };
        let mut saturated = 0;
        for (plane, values) in planes.chunks(pixels).enumerate() {
            // The planes have just crossed the bus, so each run is read from memory once and then from the cache.
            for (k, run) in values.chunks(RUN).enumerate() {
                let start = (first + plane / parts) * pixels + k * RUN;
                saturated += simd.min(Simd::Avx2).run(
                    #[inline(always)]
                    || self.write_run(plane % parts, start, run),
                )?;
            }
        }
        Ok(saturated)
    }

    #[inline(always)]
    fn write_run(&mut self, part: usize, start: usize, run: &[f32]) -> Result<usize> {
        let mut saturated = 0;
        match self {
            Self::Single(values) => values[start..][..run.len()].copy_from_slice(run),
            Self::Complex(re, im) => [re, im][part][start..][..run.len()].copy_from_slice(run),
            Self::Interleaved(values) => values[start..].iter_mut().zip(run).for_each(|(to, &from)| to[part] = from),
            Self::Int32(values) => {
                values[start..].iter_mut().zip(run).for_each(|(to, &from)| *to = round(from));
                saturated = run.iter().map(|&value| u32::from(value >= i32::MAX as f32)).sum::<u32>() as usize;
            }
        }
        check_finite(run).map(|()| saturated)
    }
}

/// An image that owns its memory, rows fastest.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnedImage {
    /// The envelope, power or velocity.
    Single(Vec<f32>),
    /// The rounded envelope.
    Int32(Vec<i32>),
    /// The real parts and the imaginary parts.
    Complex(Vec<f32>, Vec<f32>),
}

impl OwnedImage {
    pub(crate) fn zeros(shape: &ImageShape) -> Result<Self> {
        let singles = || memory::filled("images", shape.count(), 0.0);
        Ok(match shape.class {
            ImageClass::Single => Self::Single(singles()?),
            ImageClass::Int32 => Self::Int32(memory::filled("images", shape.count(), 0)?),
            ImageClass::Complex => Self::Complex(singles()?, singles()?),
        })
    }

    pub(crate) fn memory(&mut self) -> Image<'_> {
        match self {
            Self::Single(values) => Image::Single(values),
            Self::Int32(values) => Image::Int32(values),
            Self::Complex(re, im) => Image::Complex(re, im),
        }
    }
}

/// Rounds an envelope as `int32` does. `f32::round` is a library call that takes longer than the GPU's sum.
#[inline(always)]
fn round(value: f32) -> i32 {
    const SHIFTER: f64 = 1.5 * (1u64 << 52) as f64;
    // The nudge sends halves up. It is far below the spacing of singles, and so changes nothing else.
    let nudged = f64::from(value) * (1.0 + 1e-12);
    let held = if nudged < f64::from(i32::MAX) { nudged } else { f64::from(i32::MAX) };
    (held + SHIFTER).to_bits() as i32
}

#[inline(always)]
pub(crate) fn check_finite(values: &[f32]) -> Result<()> {
    if values.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())) >= f32::INFINITY.to_bits() {
        return Err(overflow());
    }
    Ok(())
}

pub(crate) fn overflow() -> Error {
    Error::new(
        Kind::Value,
        "The image of `rf` is over 3e38, the most that a single holds. Scale `rf` or `weights` down.",
    )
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
