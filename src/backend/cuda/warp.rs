//! Launches `kernels/warp.cu`.

use super::buffers::{Address, Buffer};
use super::device::Device;
use super::flow::FLOW_THREADS;
use super::module::Ptx;
use super::stream::{Event, Launch, Stream};
use crate::backend::{Carrier, Pass, Shifts, ViewId, passes, warped_together};
use crate::error::Result;

const WHAT: &str = "the motion";
const WARPED_IMAGES: usize = 4;

#[repr(C)]
struct WarpParams {
    from: Address,
    to: Address,
    carriers: Address,
    shifts: Address,
    pass: Pass,
    pixels: u32,
    images: u32,
    planes: u32,
    kept: u32,
}

/// It holds nothing until a head moves.
pub struct Warp {
    carriers: Buffer<Carrier>,
    shifts: Buffer<Shifts>,
    /// Images on their way through the passes.
    passing: Buffer<f32>,
    /// When the carriers were read last.
    warped: Event,
}

impl Warp {
    pub fn new(device: &Device) -> Result<Self> {
        let warped = Event::new(&device.module.context, false)?;
        Ok(Self { carriers: Buffer::default(), shifts: Buffer::default(), passing: Buffer::default(), warped })
    }

    /// They go up on a `side` stream, while the images are still being summed.
    pub fn set_carriers(&mut self, device: &Device, side: &Stream, carriers: &[Carrier]) -> Result<()> {
        let passing = 2 * warped_together(&device.scene) * device.scene.view(ViewId::Image).frame_values();
        device.allocator.grow(&mut self.passing, WHAT, passing)?;
        device.allocator.grow(&mut self.carriers, WHAT, carriers.len())?;
        side.wait(&self.warped)?;
        side.write(&self.carriers, carriers)?;
        side.synchronize()
    }

    /// From the first of two places among the `images` to the second.
    pub fn run(&mut self, device: &Device, images: &Buffer<f32>, places: [usize; 2], shifts: &[Shifts]) -> Result<()> {
        let (scene, view) = (&device.scene, device.scene.view(ViewId::Image));
        let (passes, together, pixels, values) =
            (passes(scene), warped_together(scene), view.tiles.pixels(), view.frame_values());
        assert!(pixels <= self.carriers.len() && 2 * together * values <= self.passing.len());
        assert!(places.iter().all(|first| (first + shifts.len()) * values <= images.len()));
        device.allocator.grow(&mut self.shifts, WHAT, shifts.len())?;
        device.stream.write(&self.shifts, shifts)?;
        for done in (0..shifts.len()).step_by(together) {
            let [from, to] = places.map(|first| images.at((first + done) * values));
            let on_the_way = (0..passes.len() - 1).map(|half| self.passing.at(half * together * values));
            let stops = Vec::from_iter([from].into_iter().chain(on_the_way).chain([to]));
            let count = together.min(shifts.len() - done) * view.kept;
            for (&pass, stops) in passes.iter().zip(stops.windows(2)) {
                let params = WarpParams {
                    from: stops[0],
                    to: stops[1],
                    carriers: self.carriers.at(0),
                    shifts: self.shifts.at(done),
                    pass,
                    pixels: pixels as u32,
                    images: count as u32,
                    planes: view.planes as u32,
                    kept: view.kept as u32,
                };
                let size = Launch::new([pixels.div_ceil(FLOW_THREADS), count.div_ceil(WARPED_IMAGES), 1], FLOW_THREADS);
                // SAFETY: the parameters mirror the kernel's, and the lengths were just checked.
                unsafe { device.stream.launch(device.module.kernel(Ptx::WARP, "warp_images")?, size, &params) }?;
            }
        }
        device.stream.record(&self.warped)
    }
}
