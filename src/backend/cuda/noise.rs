//! Launches `kernels/noise.cu`.

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::flow::FLOW_THREADS;
use super::module::Ptx;
use super::stream::Launch;
use crate::backend::noise::{Evidence, Grading, HEIGHT_BINS, NoiseSample, Probed, Raising, Reading, SAMPLED_FRAMES};
use crate::error::Result;
use crate::memory;

const WHAT: &str = "the noise";
const FAINTEST_RUN: usize = 16;
/// The bins of all heights. The count of the values that are shown follows them.
const BINS: usize = 4 * HEIGHT_BINS;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Arrangement {
    pub order: Address,
    pub shape: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy)]
struct SampledFrames {
    magnitudes: Address,
    array: Arrangement,
    images: [u32; SAMPLED_FRAMES],
    frames: u32,
    pixels: u32,
}

#[repr(C)]
struct FaintestParams {
    sample: SampledFrames,
    faintest: Address,
    rank: u32,
}

#[repr(C)]
struct NoiseParams {
    sample: SampledFrames,
    grading: Grading,
    levels: Address,
    inner: Address,
    probed: Address,
    readings: Address,
    counts: Address,
    shown: Address,
    reading_count: u32,
}

#[repr(C)]
struct LineParams {
    from: Address,
    to: Address,
    pixels: u32,
    stride: u32,
    length: u32,
    floor: f32,
    raising: Raising,
}

/// A back end's images, some of which are magnitudes.
#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    pub device: &'a Device,
    pub images: &'a Buffer<f32>,
    pub array: Arrangement,
}

impl Sampler<'_> {
    pub fn pixels(&self) -> usize {
        self.array.shape.iter().product::<u32>() as usize
    }

    fn frames(&self, own: &[usize]) -> SampledFrames {
        let (mut images, pixels) = ([0; SAMPLED_FRAMES], self.pixels());
        assert!(!own.is_empty() && own.iter().all(|image| 2 * (image + 1) * pixels <= self.images.len()));
        images[..own.len()].iter_mut().zip(own).for_each(|(image, &own)| *image = own as u32);
        let (magnitudes, frames) = (self.images.at(0), own.len() as u32);
        SampledFrames { magnitudes, array: self.array, images, frames, pixels: pixels as u32 }
    }

    /// Launches so many threads for each of some frames.
    ///
    /// # Safety
    /// As for `Stream::launch`.
    unsafe fn launch<P>(&self, name: &str, [threads, frames]: [usize; 2], params: &P) -> Result<()> {
        let size = Launch::new([threads.div_ceil(FLOW_THREADS).max(1), frames, 1], FLOW_THREADS);
        // SAFETY: the caller vouches for the parameters.
        unsafe { self.device.stream.launch(self.device.module.kernel(Ptx::NOISE, name)?, size, params) }
    }
}

#[derive(Default)]
pub struct Noise {
    /// `[sample][levels, inner][pixel]`.
    reliefs: Buffer<f32>,
    /// Two planes of levels on their way through a filter, or a sample's values that are shown.
    passing: Buffer<f32>,
    counts: Buffer<u32>,
    probed: Buffer<Probed>,
    readings: Buffer<Reading>,
    download: Pinned,
}

impl Noise {
    /// Where those of so many samples begin.
    pub fn first_reliefs(&self, on: Sampler, samples: usize) -> Address {
        assert!(2 * samples * on.pixels() <= self.reliefs.len());
        self.reliefs.at(0)
    }

    fn params(&self, on: Sampler, index: usize, sample: &NoiseSample) -> NoiseParams {
        assert!(sample.images.len().max(2) * on.pixels() <= self.passing.len());
        assert!(2 * (index + 1) * on.pixels() <= self.reliefs.len());
        NoiseParams {
            sample: on.frames(&sample.images),
            grading: sample.grading,
            levels: self.reliefs.at(2 * index * on.pixels()),
            inner: self.reliefs.at((2 * index + 1) * on.pixels()),
            probed: self.probed.at(0),
            readings: self.readings.at(0),
            counts: self.counts.at(0),
            shown: self.passing.at(0),
            reading_count: 0,
        }
    }

    fn reserve_counts(&mut self, device: &Device) -> Result<()> {
        device.allocator.grow(&mut self.counts, WHAT, BINS + 1)?;
        device.allocator.grow_pinned(&mut self.download, WHAT, (BINS + 1) * size_of::<u32>())
    }

    pub fn faintest(&mut self, on: Sampler, images: &[usize]) -> Result<Vec<[f32; 3]>> {
        let (stream, sample, count) = (&on.device.stream, on.frames(images), 3 * images.len());
        self.reserve_counts(on.device)?;
        stream.write(&self.counts, &vec![f32::MAX.to_bits(); count])?;
        for rank in 0..3 {
            let params = FaintestParams { sample, faintest: self.counts.at(0), rank };
            // SAFETY: the parameters mirror the kernel's. `frames` has checked the images, and `write` the counts.
            unsafe { on.launch("find_faintest", [on.pixels().div_ceil(FAINTEST_RUN), images.len()], &params) }?;
        }
        Ok(bytemuck::cast_slice(stream.read(&self.counts, 0..count, &mut self.download)?).to_vec())
    }

    pub fn quiet_levels(&mut self, on: Sampler, samples: &[NoiseSample]) -> Result<&[f32]> {
        let (allocator, pixels) = (&on.device.allocator, on.pixels());
        let frames = samples.iter().map(|own| own.images.len()).fold(2, usize::max);
        allocator.grow(&mut self.reliefs, WHAT, 2 * samples.len() * pixels)?;
        allocator.grow(&mut self.passing, WHAT, frames * pixels)?;
        allocator.grow_pinned(&mut self.download, WHAT, 2 * samples.len() * pixels * size_of::<f32>())?;
        for (index, sample) in samples.iter().enumerate() {
            // SAFETY: the parameters mirror the kernel's, and `params` has checked the lengths.
            unsafe { on.launch("quiet_levels", [pixels, 1], &self.params(on, index, sample)) }?;
        }
        let inner = (0..samples.len()).map(|index| (2 * index + 1) * pixels..(2 * index + 2) * pixels);
        on.device.stream.read_parts(&self.reliefs, inner, &mut self.download)
    }

    pub fn set_quiet_levels(&self, on: Sampler, sample: usize, levels: &[f32]) -> Result<()> {
        on.device.stream.write_at(&self.reliefs, (2 * sample + 1) * on.pixels(), &levels[..on.pixels()])
    }

    pub fn reliefs(&mut self, on: Sampler, samples: &[NoiseSample]) -> Result<&[f32]> {
        let ([rows, columns, slices], pixels) = (on.array.shape, on.pixels());
        let axes = &[(1, rows), (rows, columns), (rows * columns, slices)][..2 + usize::from(slices > 1)];
        for (index, sample) in samples.iter().enumerate() {
            let params @ NoiseParams { levels, inner, .. } = self.params(on, index, sample);
            let filters =
                [("fill_gaps", inner), ("take_medians", inner), ("take_maxima", levels), ("clear_ends", inner)];
            for (name, last) in filters {
                let on_the_way = (0..axes.len() - 1).map(|plane| self.passing.at(plane * pixels));
                let stops = Vec::from_iter([inner].into_iter().chain(on_the_way).chain([last]));
                for (&(stride, length), stops) in axes.iter().zip(stops.windows(2)) {
                    let (from, to, floor, raising) = (stops[0], stops[1], sample.grading.floor, sample.raising);
                    let params = LineParams { from, to, pixels: pixels as u32, stride, length, floor, raising };
                    // SAFETY: the parameters mirror the kernels', and each stop is a plane of its own.
                    unsafe { on.launch(name, [pixels, 1], &params) }?;
                }
            }
            // SAFETY: the parameters mirror the kernel's, and `params` has checked the lengths.
            unsafe { on.launch("hide_levels", [pixels, 1], &params) }?;
        }
        on.device.stream.read(&self.reliefs, 0..2 * samples.len() * pixels, &mut self.download)
    }

    pub fn evidence(&mut self, on: Sampler, index: usize, sample: &NoiseSample, probed: &[Probed]) -> Result<Evidence> {
        let (Device { allocator, stream, .. }, frames, pixels) = (on.device, sample.images.len(), on.pixels());
        assert!(probed.iter().all(|own| (own.frame as usize) < frames && (own.pixel as usize) < pixels));
        // Some room to spare keeps a long run from allocating again and again.
        let room = probed.len().next_power_of_two();
        self.reserve_counts(on.device)?;
        allocator.grow(&mut self.probed, WHAT, room)?;
        allocator.grow(&mut self.readings, WHAT, room)?;
        allocator.grow_pinned(&mut self.download, WHAT, room * size_of::<Reading>())?;
        stream.write(&self.probed, probed)?;
        stream.zero(&self.counts)?;
        let params = NoiseParams { reading_count: probed.len() as u32, ..self.params(on, index, sample) };
        // SAFETY: the parameters mirror the kernels', and the lengths and the places were just checked.
        unsafe {
            on.launch("count_peaks", [pixels, frames], &params)?;
            on.launch("take_readings", [probed.len(), 1], &params)?;
        }
        let readings = stream.read(&self.readings, 0..probed.len(), &mut self.download)?;
        let readings = memory::collected(WHAT, readings.iter().copied())?;
        let (counts, mut heights) =
            (stream.read(&self.counts, 0..BINS + 1, &mut self.download)?, Box::new([[[0; HEIGHT_BINS]; 2]; 2]));
        heights.as_flattened_mut().as_flattened_mut().copy_from_slice(&counts[..BINS]);
        let shown = counts[BINS] as usize;
        allocator.grow_pinned(&mut self.download, WHAT, shown.next_power_of_two() * size_of::<f32>())?;
        let shown = memory::collected(WHAT, stream.read(&self.passing, 0..shown, &mut self.download)?.iter().copied())?;
        Ok(Evidence { readings, heights, shown })
    }
}
