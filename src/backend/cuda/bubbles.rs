//! Launches `kernels/bubbles.cu`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::flow::{FLOW_THREADS, Flow, Stack};
use super::module::Ptx;
use super::noise::{Arrangement, Noise, Sampler};
use super::stream::Launch;
use crate::backend::Sieve;
use crate::backend::bubbles::{Arranged, Gaussian, Haystack, LARGEST_LOBE};
use crate::backend::noise::{Evidence, NoiseFactors, NoiseSample, Probed};
use crate::error::Result;
use crate::{interrupt, limits, memory};

const WHAT: &str = "bubbles";
/// The frames that are searched side by side, each by one warp.
const FRAMES_AT_ONCE: usize = 256;
const WARP: usize = 32;
/// The most voxels that one step adds to a lobe.
const AROUND: usize = 27;

/// A place in the array, with a value.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Marked {
    index: u32,
    value: f32,
}

/// What the search of one frame knows, and finds.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Haul {
    relief: u32,
    factors: NoiseFactors,
    tops: u32,
    first_found: u32,
    found: u32,
}

#[repr(C)]
struct BubbleParams {
    frames: Stack,
    array: Arrangement,
    reliefs: Address,
    hauls: Address,
    tops: Address,
    lobes: Address,
    found: Address,
    most_tops: u32,
    lobe_room: u32,
}

#[derive(Default)]
pub struct Bubbles {
    order: Buffer<u32>,
    noise: Noise,
    hauls: Buffer<Haul>,
    tops: Buffer<Marked>,
    lobes: Buffer<Marked>,
    found: Buffer<Gaussian>,
    download: Pinned,
}

fn for_each_pixel(frames: usize, pixels: usize) -> Launch {
    Launch::new([pixels.div_ceil(FLOW_THREADS) * frames, 1, 1], FLOW_THREADS)
}

/// The search of some magnitudes.
pub struct AtWork<'a> {
    held: &'a mut Bubbles,
    flow: &'a Flow,
    on: Sampler<'a>,
}

impl Sieve for AtWork<'_> {
    fn faintest(&mut self, images: &[usize]) -> Result<Vec<[f32; 3]>> {
        self.held.noise.faintest(self.on, images)
    }

    fn quiet_levels(&mut self, samples: &[NoiseSample]) -> Result<&[f32]> {
        self.held.noise.quiet_levels(self.on, samples)
    }

    fn set_quiet_levels(&mut self, index: usize, levels: &[f32]) -> Result<()> {
        self.held.noise.set_quiet_levels(self.on, index, levels)
    }

    fn reliefs(&mut self, samples: &[NoiseSample]) -> Result<&[f32]> {
        self.held.noise.reliefs(self.on, samples)
    }

    fn evidence(&mut self, index: usize, sample: &NoiseSample, probed: &[Probed]) -> Result<Evidence> {
        self.held.noise.evidence(self.on, index, sample, probed)
    }

    fn bubbles(&mut self, haystacks: &[Haystack]) -> Result<Vec<(usize, Gaussian)>> {
        let (reliefs, mut hauls) = (self.held.noise.first_reliefs(self.on, haystacks.len()), Vec::new());
        for (relief, own) in (0..).zip(haystacks) {
            let haul = Haul { relief, factors: own.factors, ..Haul::zeroed() };
            own.images.clone().try_for_each(|_| memory::push(WHAT, &mut hauls, haul))?;
        }
        let (first, mut all) = (haystacks.first().map_or(0, |own| own.images.start), Vec::new());
        for (first, hauls) in (first..).step_by(FRAMES_AT_ONCE).zip(hauls.chunks_mut(FRAMES_AT_ONCE)) {
            interrupt::check()?;
            let found =
                self.held.search(self.on, self.flow.stack(self.on.images, first, hauls.len(), 0), reliefs, hauls)?;
            for (image, haul) in (first..).zip(&*hauls) {
                let own = &found[haul.first_found as usize..][..haul.found as usize];
                own.iter().try_for_each(|&bubble| memory::push(WHAT, &mut all, (image, bubble)))?;
            }
        }
        Ok(all)
    }
}

impl Bubbles {
    /// Takes the magnitudes of its `own` among the images.
    pub fn begin<'a>(
        &'a mut self,
        device: &'a Device,
        (flow, images): (&'a Flow, &'a Buffer<f32>),
        own: Range<usize>,
        array: Arranged,
    ) -> Result<AtWork<'a>> {
        let (pixels, order) = (flow.pixels, array.order.unwrap_or_default());
        assert!(array.shape.iter().product::<usize>() == pixels && [0, pixels].contains(&order.len()));
        assert!(order.iter().all(|&pixel| pixel < pixels));
        device.allocator.grow(&mut self.order, WHAT, order.len())?;
        device.stream.write(&self.order, &memory::collected(WHAT, order.iter().map(|&pixel| pixel as u32))?)?;
        let (kernel, frames) = (device.module.kernel(Ptx::BUBBLES, "take_magnitudes")?, own.len());
        // SAFETY: the parameter mirrors the kernel's, and `stack` has checked the images.
        unsafe {
            device.stream.launch(kernel, for_each_pixel(frames, pixels), &flow.stack(images, own.start, frames, 0))
        }?;
        let array = Arrangement {
            order: array.order.map_or(0, |_| self.order.at(0)),
            shape: array.shape.map(|size| size as u32),
        };
        Ok(AtWork { held: self, flow, on: Sampler { device, images, array } })
    }

    /// Searches some frames, whose `hauls` then say where their bubbles lie in what it gives.
    fn search(&mut self, on: Sampler, frames: Stack, reliefs: Address, hauls: &mut [Haul]) -> Result<&[Gaussian]> {
        let (device @ Device { allocator, stream, .. }, count) = (on.device, hauls.len());
        let (pixels, is_volume) = (on.pixels(), on.array.shape[2] > 1);
        let most_tops = limits::PEAKS.min(pixels / 4 + 1);
        let lobe_room = if is_volume { LARGEST_LOBE.min(pixels) + AROUND } else { 0 };
        allocator.grow(&mut self.hauls, WHAT, count)?;
        allocator.grow(&mut self.tops, WHAT, count * most_tops)?;
        allocator.grow(&mut self.lobes, WHAT, count * lobe_room)?;
        allocator.grow_pinned(&mut self.download, WHAT, size_of_val(hauls))?;
        let mut params = BubbleParams {
            frames,
            array: on.array,
            reliefs,
            hauls: self.hauls.at(0),
            tops: self.tops.at(0),
            lobes: self.lobes.at(0),
            found: 0,
            most_tops: most_tops as u32,
            lobe_room: lobe_room as u32,
        };
        stream.write(&self.hauls, hauls)?;
        // SAFETY: the parameters mirror the kernel's, and `stack` has checked the frames. It keeps no more tops than have room.
        unsafe {
            stream.launch(device.module.kernel(Ptx::BUBBLES, "find_tops")?, for_each_pixel(count, pixels), &params)
        }?;
        hauls.copy_from_slice(stream.read(&self.hauls, 0..count, &mut self.download)?);

        let mut tops = 0;
        for haul in &mut *hauls {
            limits::check_peaks(haul.tops as usize)?;
            assert!(haul.tops as usize <= most_tops);
            (haul.first_found, tops) = (tops as u32, tops + haul.tops as usize);
        }
        // Some room to spare keeps a long run from allocating again and again.
        allocator.grow(&mut self.found, WHAT, tops.next_power_of_two())?;
        allocator.grow_pinned(&mut self.download, WHAT, tops.next_power_of_two() * size_of::<Gaussian>())?;
        params.found = self.found.at(0);
        stream.write(&self.hauls, hauls)?;
        stream.zero_part(&self.found, 0..tops.max(1))?;
        let kernel = device.module.kernel(Ptx::BUBBLES, if is_volume { "fit_in_volume" } else { "fit_in_plane" })?;
        // SAFETY: the parameters mirror the kernels'. Each top has room for a bubble, and each frame for a lobe.
        unsafe { stream.launch(kernel, Launch::new([count, 1, 1], WARP), &params) }?;
        hauls.copy_from_slice(stream.read(&self.hauls, 0..count, &mut self.download)?);
        Ok(&stream.read(&self.found, 0..tops.max(1), &mut self.download)?[..tops])
    }
}
