//! Launches `kernels/bubbles.cu`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::flow::{FLOW_THREADS, Flow, Stack};
use super::module::Ptx;
use super::stream::Launch;
use crate::backend::bubbles::{Arranged, Gaussian, Haystack, LARGEST_LOBE};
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
    noise: u32,
    floor: f32,
    tops: u32,
    first_found: u32,
    found: u32,
}

#[repr(C)]
struct BubbleParams {
    frames: Stack,
    order: Address,
    noises: Address,
    hauls: Address,
    tops: Address,
    lobes: Address,
    found: Address,
    shape: [u32; 3],
    most_tops: u32,
    lobe_room: u32,
}

#[derive(Default)]
pub struct Bubbles {
    order: Buffer<u32>,
    /// `[haystack][threshold, rms][pixel]`.
    noises: Buffer<f32>,
    hauls: Buffer<Haul>,
    tops: Buffer<Marked>,
    lobes: Buffer<Marked>,
    found: Buffer<Gaussian>,
    download: Pinned,
}

fn for_each_pixel(frames: usize, pixels: usize) -> Launch {
    Launch::new([pixels.div_ceil(FLOW_THREADS) * frames, 1, 1], FLOW_THREADS)
}

pub fn take_magnitudes(device: &Device, flow: &Flow, images: &Buffer<f32>, own: Range<usize>) -> Result<()> {
    let (kernel, frames) = (device.module.kernel(Ptx::BUBBLES, "take_magnitudes")?, own.len());
    // SAFETY: the parameter mirrors the kernel's, and `stack` has checked the images.
    unsafe {
        device.stream.launch(kernel, for_each_pixel(frames, flow.pixels), &flow.stack(images, own.start, frames, 0))
    }
}

impl Bubbles {
    pub fn magnitudes(
        &mut self,
        device: &Device,
        pixels: usize,
        images: &Buffer<f32>,
        own: &[usize],
    ) -> Result<&[f32]> {
        device.allocator.grow_pinned(&mut self.download, WHAT, own.len() * pixels * size_of::<f32>())?;
        let parts = own.iter().map(|image| 2 * image * pixels..(2 * image + 1) * pixels);
        device.stream.read_parts(images, parts, &mut self.download)
    }

    pub fn find(
        &mut self,
        device: &Device,
        (flow, images): (&Flow, &Buffer<f32>),
        array: Arranged,
        haystacks: &[Haystack],
    ) -> Result<Vec<(usize, Gaussian)>> {
        let (pixels, order) = (flow.pixels, array.order.unwrap_or_default());
        assert!(array.shape.iter().product::<usize>() == pixels && [0, pixels].contains(&order.len()));
        assert!(order.iter().all(|&pixel| pixel < pixels));
        device.allocator.grow(&mut self.order, WHAT, order.len())?;
        device.stream.write(&self.order, &memory::collected(WHAT, order.iter().map(|&pixel| pixel as u32))?)?;
        device.allocator.grow(&mut self.noises, WHAT, 2 * haystacks.len() * pixels)?;
        let mut hauls = Vec::new();
        for (noise, own) in haystacks.iter().enumerate() {
            device.stream.write_at(&self.noises, 2 * noise * pixels, own.thresholds)?;
            device.stream.write_at(&self.noises, (2 * noise + 1) * pixels, own.rms)?;
            let haul = Haul { noise: noise as u32, floor: own.floor, ..Haul::zeroed() };
            own.images.clone().try_for_each(|_| memory::push(WHAT, &mut hauls, haul))?;
        }
        let (first, mut all) = (haystacks.first().map_or(0, |own| own.images.start), Vec::new());
        for (first, hauls) in (first..).step_by(FRAMES_AT_ONCE).zip(hauls.chunks_mut(FRAMES_AT_ONCE)) {
            interrupt::check()?;
            let found = self.search(device, flow.stack(images, first, hauls.len(), 0), array, hauls)?;
            for (image, haul) in (first..).zip(&*hauls) {
                let own = &found[haul.first_found as usize..][..haul.found as usize];
                own.iter().try_for_each(|&bubble| memory::push(WHAT, &mut all, (image, bubble)))?;
            }
        }
        Ok(all)
    }

    /// Searches some frames, whose `hauls` then say where their bubbles lie in what it gives.
    fn search(&mut self, device: &Device, frames: Stack, array: Arranged, hauls: &mut [Haul]) -> Result<&[Gaussian]> {
        let (allocator, stream, count) = (&device.allocator, &device.stream, hauls.len());
        let (pixels, is_volume) = (array.shape.iter().product::<usize>(), array.shape[2] > 1);
        let most_tops = limits::PEAKS.min(pixels / 4 + 1);
        let lobe_room = if is_volume { LARGEST_LOBE.min(pixels) + AROUND } else { 0 };
        allocator.grow(&mut self.hauls, WHAT, count)?;
        allocator.grow(&mut self.tops, WHAT, count * most_tops)?;
        allocator.grow(&mut self.lobes, WHAT, count * lobe_room)?;
        allocator.grow_pinned(&mut self.download, WHAT, size_of_val(hauls))?;
        let mut params = BubbleParams {
            frames,
            order: array.order.map_or(0, |_| self.order.at(0)),
            noises: self.noises.at(0),
            hauls: self.hauls.at(0),
            tops: self.tops.at(0),
            lobes: self.lobes.at(0),
            found: 0,
            shape: array.shape.map(|size| size as u32),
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
