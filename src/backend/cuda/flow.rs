//! Launches `kernels/flow.cu`.

use std::ops::Range;

use num_complex::{Complex32, Complex64};

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::module::Ptx;
use super::stream::Launch;
use crate::backend::{Block, Estimate, Projection, ViewId};
use crate::error::Result;
use crate::memory;

pub const FLOW_THREADS: usize = 128;
const MIX_ROWS: usize = 8;
/// `kernels/flow.cu` has its twin, and the reason.
const CARRY: f32 = 0.9375;
const SIDE: usize = 32;
const SWATH: usize = 32;
const COVARIANCE_THREADS: usize = 64;
/// The pixels are dealt out so that a launch has about this many blocks, whatever the GPU: the sum's order is fixed.
const BLOCKS: usize = 2048;
const MOST_SLABS: usize = 512;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Stack {
    images: Address,
    pixels: u64,
    count: u32,
    first: u32,
}

#[repr(C)]
struct EstimateParams {
    frames: Stack,
    estimates: Address,
    peak: Address,
    share: f32,
}

#[repr(C)]
struct SampleParams {
    frames: Stack,
    values: Address,
    samples: u32,
    step: u32,
}

#[repr(C)]
struct MixParams {
    from: Stack,
    base: Stack,
    to: Stack,
    weights: Address,
    groups: u32,
}

#[repr(C)]
struct CovarianceParams {
    frames: Stack,
    peak: Address,
    partial: Address,
    matrix: Address,
    first_square: u32,
    slabs: u32,
}

pub struct Flow {
    pub pixels: usize,
    pub estimates: Buffer<f32>,
    pub peak: Buffer<i32>,
    /// Each pixel's part along each vector of the filter.
    parts: Buffer<f32>,
    weights: Buffer<Complex32>,
    sampled: Buffer<Complex32>,
    partial: Buffer<Complex64>,
    matrix: Buffer<Complex64>,
    download: Pinned,
}

impl Flow {
    pub fn new(device: &Device) -> Self {
        Self {
            pixels: device.scene.view(ViewId::Image).tiles.pixels(),
            estimates: Buffer::default(),
            peak: Buffer::default(),
            parts: Buffer::default(),
            weights: Buffer::default(),
            sampled: Buffer::default(),
            partial: Buffer::default(),
            matrix: Buffer::default(),
            download: Pinned::default(),
        }
    }

    pub fn reserve(&mut self, device: &Device, count: usize, vectors: usize, covariance: bool) -> Result<()> {
        let allocator = &device.allocator;
        allocator.grow(&mut self.estimates, "Doppler images", Estimate::COUNT * self.pixels)?;
        allocator.grow(&mut self.peak, "Doppler images", 1)?;
        allocator.grow(&mut self.parts, "the clutter filter", 2 * vectors * self.pixels)?;
        let weights = count.next_multiple_of(MIX_ROWS) * vectors.next_multiple_of(MIX_ROWS);
        allocator.grow(&mut self.weights, "the clutter filter", weights)?;
        let mut download_bytes = self.pixels * size_of::<f32>();
        if covariance {
            let blocks = (1..=count.div_ceil(SIDE)).map(|squares| squares * self.slabs(squares)).max().unwrap_or(0);
            allocator.grow(&mut self.partial, "the covariance", blocks * SIDE * SIDE)?;
            allocator.grow(&mut self.matrix, "the covariance", count * count)?;
            download_bytes = download_bytes.max(count * count * size_of::<Complex64>());
        }
        allocator.grow_pinned(&mut self.download, "Doppler images", download_bytes)
    }

    fn slabs(&self, squares: usize) -> usize {
        (BLOCKS / squares).min(MOST_SLABS).min(self.pixels.div_ceil(SWATH))
    }

    /// `count` images of a buffer from image `start` on, as a ring that begins at the `first` of them.
    pub fn stack(&self, images: &Buffer<f32>, start: usize, count: usize, first: usize) -> Stack {
        assert!(2 * (start + count) * self.pixels <= images.len() && first <= count);
        let images = images.at(2 * start * self.pixels);
        Stack { images, pixels: self.pixels as u64, count: count as u32, first: first as u32 }
    }

    pub fn mean_envelope(&self, device: &Device, images: &Buffer<f32>, block: Block) -> Result<()> {
        device.stream.zero(&self.peak)?;
        self.for_each_pixel(device, "survey_block", self.stack(images, block.ring, block.count, block.first), block)
    }

    pub fn estimate(&self, device: &Device, images: &Buffer<f32>, block: Block) -> Result<()> {
        self.for_each_pixel(device, "estimate_flow", self.stack(images, block.filtered, block.count, 0), block)
    }

    fn for_each_pixel(&self, device: &Device, kernel: &str, frames: Stack, block: Block) -> Result<()> {
        assert!(Estimate::COUNT * self.pixels <= self.estimates.len());
        let share = (block.recorded.max(1) as f32).recip();
        let params = EstimateParams { frames, estimates: self.estimates.at(0), peak: self.peak.at(0), share };
        let size = Launch::new([self.pixels.div_ceil(FLOW_THREADS), 1, 1], FLOW_THREADS);
        // SAFETY: the parameters mirror those of both kernels, and the lengths were just checked.
        unsafe { device.stream.launch(device.module.kernel(Ptx::FLOW, kernel)?, size, &params) }
    }

    pub fn fetch(&mut self, device: &Device, estimate: Estimate) -> Result<&[f32]> {
        device.stream.read(&self.estimates, estimate.plane(self.pixels), &mut self.download)
    }

    /// Makes the rows of the covariance that some more `frames` complete. Their scale is a power of two, and so changes no bits.
    pub fn start_covariance(
        &self,
        device: &Device,
        images: &Buffer<f32>,
        block: Block,
        frames: Range<usize>,
    ) -> Result<()> {
        if frames.start == 0 {
            device.stream.zero(&self.peak)?;
        }
        self.for_each_pixel(device, "survey_block", self.stack(images, frames.start, frames.len(), 0), block)?;
        self.make_bands(device, images, block, frames.start / SIDE..frames.end / SIDE)
    }

    pub fn covariance(&mut self, device: &Device, images: &Buffer<f32>, block: Block) -> Result<Vec<Complex64>> {
        let count = block.count;
        self.make_bands(device, images, block, block.started / SIDE..count.div_ceil(SIDE))?;
        let mut matrix = memory::reserved("the covariance", count * count)?;
        matrix.extend_from_slice(device.stream.read(&self.matrix, 0..count * count, &mut self.download)?);
        undo_carry(&mut matrix, count);
        Ok(matrix)
    }

    /// Each band is a row of squares in the covariance's lower triangle.
    fn make_bands(&self, device: &Device, images: &Buffer<f32>, block: Block, bands: Range<usize>) -> Result<()> {
        for band in bands {
            let (count, first, launched, slabs) = (block.count, band * (band + 1) / 2, band + 1, self.slabs(band + 1));
            assert!(count * count <= self.matrix.len() && launched * slabs * SIDE * SIDE <= self.partial.len());
            let params = CovarianceParams {
                frames: self.stack(images, block.ring, count, block.first),
                peak: self.peak.at(0),
                partial: self.partial.at(0),
                matrix: self.matrix.at(0),
                first_square: first as u32,
                slabs: slabs as u32,
            };
            let sizes = [Launch::new([launched, slabs, 1], COVARIANCE_THREADS), Launch::new([launched, SIDE, 1], SIDE)];
            for (kernel, size) in ["covariance_slabs", "covariance_rows"].into_iter().zip(sizes) {
                // SAFETY: the parameters mirror those of both kernels, and the lengths were just checked.
                unsafe { device.stream.launch(device.module.kernel(Ptx::FLOW, kernel)?, size, &params) }?;
            }
        }
        Ok(())
    }

    pub fn sample(
        &mut self,
        device: &Device,
        images: &Buffer<f32>,
        block: Block,
        step: usize,
    ) -> Result<Vec<Complex32>> {
        const WHAT: &str = "the clutter filter";
        let samples = self.pixels.div_ceil(step);
        let count = block.count * samples;
        device.allocator.grow(&mut self.sampled, WHAT, count)?;
        device.allocator.grow_pinned(&mut self.download, WHAT, count * size_of::<Complex32>())?;
        let frames = self.stack(images, block.ring, block.count, block.first);
        let params = SampleParams { frames, values: self.sampled.at(0), samples: samples as u32, step: step as u32 };
        let size = Launch::new([block.count, samples.div_ceil(FLOW_THREADS), 1], FLOW_THREADS);
        // SAFETY: the parameters mirror the kernel's, `stack` has checked the images, and there is room for the values.
        unsafe { device.stream.launch(device.module.kernel(Ptx::FLOW, "sample_block")?, size, &params) }?;
        memory::collected(WHAT, device.stream.read(&self.sampled, 0..count, &mut self.download)?.iter().copied())
    }

    pub fn filter(&self, device: &Device, images: &Buffer<f32>, block: Block, filter: &Projection) -> Result<()> {
        let (count, vectors) = (block.count, filter.vectors.len() / block.count);
        let (frames, parts) =
            (self.stack(images, block.ring, count, block.first), self.stack(&self.parts, 0, vectors, 0));
        let (nothing, entry) = (Stack { count: 0, ..frames }, |vector, frame| filter.vectors[vector * count + frame]);
        self.mix(device, [frames, nothing, parts], |vector, frame| entry(vector, frame).conj())?;
        let (base, sign) = if filter.keeps { (nothing, 1.0) } else { (frames, -1.0) };
        let filtered = self.stack(images, block.filtered, count, 0);
        self.mix(device, [parts, base, filtered], |frame, vector| entry(vector, frame) * sign)
    }

    /// Makes each image of `to` that of `base`, plus each of `from` times its `weight(to, from)`.
    fn mix(
        &self,
        device: &Device,
        [from, base, to]: [Stack; 3],
        weight: impl Fn(usize, usize) -> Complex32,
    ) -> Result<()> {
        let (rows, columns) = (to.count as usize, from.count as usize);
        let groups = rows.div_ceil(MIX_ROWS);
        if groups == 0 {
            return Ok(());
        }
        let entry = |index: usize| {
            let row = index / (MIX_ROWS * columns) * MIX_ROWS + index % MIX_ROWS;
            if row < rows { weight(row, index / MIX_ROWS % columns) } else { Complex32::ZERO }
        };
        let weights = memory::collected("the clutter filter", (0..groups * columns * MIX_ROWS).map(entry))?;
        device.stream.write(&self.weights, &weights)?;
        let params = MixParams { from, base, to, weights: self.weights.at(0), groups: groups as u32 };
        let size = Launch::new([self.pixels.div_ceil(FLOW_THREADS) * groups, 1, 1], FLOW_THREADS);
        // SAFETY: the parameters mirror the kernel's, and `stack` and `write` have checked the lengths.
        unsafe { device.stream.launch(device.module.kernel(Ptx::FLOW, "mix_images")?, size, &params) }
    }
}

/// From the covariance of each frame less `CARRY` of the one before, that of the frames.
fn undo_carry(matrix: &mut [Complex64], count: usize) {
    for index in count..matrix.len() {
        matrix[index] += matrix[index - count] * f64::from(CARRY);
    }
    for row in matrix.chunks_mut(count) {
        for column in 1..count {
            row[column] += row[column - 1] * f64::from(CARRY);
        }
    }
}
