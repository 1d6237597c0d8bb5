//! Takes each element's echo from the stars, by `kernels/stars.cu`, and brings those and their times to the host.

use std::ops::Range;

use num_complex::Complex32;

use super::buffers::{Address, Buffer, Pinned};
use super::demodulate::Baseband;
use super::device::Device;
use super::module::Ptx;
use super::stream::Launch;
use super::times::Times;
use crate::backend::{Layering, STARS, Shot, TILE_PIXELS, ViewId};
use crate::error::Result;

const STAR_THREADS: usize = 128;

#[repr(C)]
struct StarParams {
    table: Address,
    shots: Address,
    baseband: Address,
    peaks: Address,
    echoes: Address,
    elements: u32,
    sources: u32,
    shot_count: u32,
    traces: u32,
    stride: u32,
    last_delay: u32,
    stars_per_frame: u32,
    is_folded: u32,
}

pub struct Stars {
    shots: Buffer<Shot>,
    /// Their echoes, or their times and weights.
    values: Buffer<f32>,
    download: Pinned,
}

impl Stars {
    /// It holds nothing if the scene has no stars and no points for rays.
    pub fn new(device: &Device) -> Result<Self> {
        const WHAT: &str = "the brain's echoes";
        let [stars, rays] = [ViewId::Stars, ViewId::Rays].map(|id| device.scene.view(id).frame_values());
        let (values, mut download) = (stars.max(rays), Pinned::default());
        device.allocator.grow_pinned(&mut download, WHAT, values * size_of::<f32>())?;
        let shots = if stars > 0 { &device.scene.traces.shots[..] } else { &[] };
        Ok(Self { shots: device.upload("transmits", shots)?, values: device.allocator.buffer(WHAT, values)?, download })
    }

    pub fn times(&mut self, device: &Device, times: &Times, id: ViewId, layering: &Layering) -> Result<&[f32]> {
        times.export(device, id, &[], layering, &self.values)?;
        device.stream.read(&self.values, 0..self.values.len(), &mut self.download)
    }

    pub fn echoes(
        &mut self,
        device: &Device,
        times: &mut Times,
        baseband: &Baseband,
        slots: Range<usize>,
        per_frame: usize,
    ) -> Result<&[Complex32]> {
        let (scene, count) = (&device.scene, slots.len() * per_frame);
        let (elements, frame_samples) = (scene.elements.len(), scene.traces.count() * baseband.stride);
        let table = times.tabled(device, ViewId::Stars, 0..STARS / TILE_PIXELS)?.table;
        assert!(STARS * scene.sources() <= table.entries.len() && 2 * count * elements <= self.values.len());
        assert!(slots.end * frame_samples <= baseband.samples.len() && slots.end <= baseband.peaks.len());
        let params = StarParams {
            table: table.entries.at(0),
            shots: self.shots.at(0),
            baseband: baseband.samples.at(slots.start * frame_samples),
            peaks: baseband.peaks.at(slots.start),
            echoes: self.values.at(0),
            elements: elements as u32,
            sources: scene.sources() as u32,
            shot_count: self.shots.len() as u32,
            traces: scene.traces.count() as u32,
            stride: baseband.stride as u32,
            last_delay: scene.last_delay(),
            stars_per_frame: per_frame as u32,
            is_folded: scene.traces.are_folded().into(),
        };
        let size = Launch::new([count, elements.div_ceil(STAR_THREADS), 1], STAR_THREADS);
        // SAFETY: the parameters mirror the kernel's, and the lengths were just checked.
        unsafe { device.stream.launch(device.module.kernel(Ptx::STARS, "star_echoes")?, size, &params) }?;
        Ok(bytemuck::cast_slice(device.stream.read(&self.values, 0..2 * count * elements, &mut self.download)?))
    }
}
