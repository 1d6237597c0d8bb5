//! Launches `kernels/shots.cu`.

use num_complex::Complex32;

use super::buffers::{Address, Buffer, Pinned};
use super::device::Device;
use super::flow::{FLOW_THREADS, Flow, Stack};
use super::module::Ptx;
use super::stream::Launch;
use crate::backend::{Block, Pairs};
use crate::error::Result;
use crate::memory;

const WHAT: &str = "Doppler images";

#[repr(C)]
struct PairParams {
    own: Stack,
    other: Stack,
    peak: Address,
    sums: Address,
    offset: i32,
}

#[repr(C)]
struct CompoundParams {
    frames: Stack,
    apart: Stack,
    turns: Address,
    shots: u32,
}

#[derive(Default)]
pub struct Shots {
    sums: Buffer<Complex32>,
    turns: Buffer<f32>,
    download: Pinned,
}

impl Shots {
    pub fn correlate(
        &mut self,
        device: &Device,
        flow: &Flow,
        images: &Buffer<f32>,
        pairs: Pairs,
    ) -> Result<Vec<Complex32>> {
        device.allocator.grow(&mut self.sums, WHAT, flow.pixels)?;
        device.allocator.grow_pinned(&mut self.download, WHAT, flow.pixels * size_of::<Complex32>())?;
        let [own, other] =
            [0, pairs.lag].map(|lag| flow.stack(images, pairs.images.start + lag, pairs.images.len(), 0));
        let params =
            PairParams { own, other, peak: flow.peak.at(0), sums: self.sums.at(0), offset: pairs.offset as i32 };
        let size = Launch::new([flow.pixels.div_ceil(FLOW_THREADS), 1, 1], FLOW_THREADS);
        // SAFETY: the parameters mirror the kernel's, `stack` has checked the images, and there is room for the sums.
        unsafe { device.stream.launch(device.module.kernel(Ptx::SHOTS, "correlate_images")?, size, &params) }?;
        memory::collected(WHAT, device.stream.read(&self.sums, 0..flow.pixels, &mut self.download)?.iter().copied())
    }

    pub fn compound(
        &mut self,
        device: &Device,
        flow: &Flow,
        images: &Buffer<f32>,
        (block, shots): (Block, usize),
        turns: &[f32],
    ) -> Result<()> {
        assert!(turns.is_empty() || turns.len() == flow.pixels);
        device.allocator.grow(&mut self.turns, WHAT, flow.pixels)?;
        device.stream.write(&self.turns, turns)?;
        let params = CompoundParams {
            frames: flow.stack(images, block.ring, block.count, 0),
            apart: flow.stack(images, block.ring + block.count, shots * block.count, 0),
            turns: if turns.is_empty() { 0 } else { self.turns.at(0) },
            shots: shots as u32,
        };
        let size = Launch::new([flow.pixels.div_ceil(FLOW_THREADS) * block.count, 1, 1], FLOW_THREADS);
        // SAFETY: the parameters mirror the kernel's, and the lengths were just checked.
        unsafe { device.stream.launch(device.module.kernel(Ptx::SHOTS, "compound_shots")?, size, &params) }
    }
}
