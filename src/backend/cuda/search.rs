//! Images the grids of the search and of refinement, and brings them to the host.

use std::ops::Range;

use super::buffers::{Buffer, Pinned};
use super::demodulate::Baseband;
use super::device::Device;
use super::groups::Task;
use super::sum::Summer;
use super::times::Times;
use super::volume::{slab_tiles, slabs};
use crate::backend::ViewId;
use crate::error::Result;

const WHAT: &str = "the search's image";

pub struct GridImager {
    /// There is none if no grid has pixels.
    summer: Option<Summer>,
    image: Buffer<f32>,
    /// The latest delay that has been summed since this was last set to 0.
    pub latest: Buffer<i32>,
    download: Pinned,
}

impl GridImager {
    pub fn new(device: &Device) -> Result<Self> {
        let grids = [ViewId::Outer, ViewId::Inner, ViewId::Brain];
        let view = grids.into_iter().map(|id| device.scene.view(id)).find(|view| view.tiles.count() > 0);
        let mut grid_imager = Self {
            summer: view.map(|view| Summer::new(device, view)).transpose()?,
            image: Buffer::default(),
            latest: device.upload(WHAT, &[0][..view.iter().len()])?,
            download: Pinned::default(),
        };
        grids.into_iter().try_for_each(|id| grid_imager.reserve(device, id, 1))?;
        Ok(grid_imager)
    }

    fn reserve(&mut self, device: &Device, id: ViewId, frames: usize) -> Result<()> {
        let (Some(summer), values) = (&mut self.summer, frames * device.scene.view(id).frame_values()) else {
            return Ok(());
        };
        summer.reserve(device, frames * slab_tiles(&device.scene, id))?;
        device.allocator.grow(&mut self.image, WHAT, values)?;
        device.allocator.grow_pinned(&mut self.download, WHAT, values * size_of::<f32>())
    }

    pub fn image(
        &mut self,
        device: &Device,
        id: ViewId,
        times: &mut Times,
        baseband: &Baseband,
        slots: Range<usize>,
    ) -> Result<&[f32]> {
        self.reserve(device, id, slots.len())?;
        let view = device.scene.view(id);
        for tiles in slabs(&device.scene, id) {
            let task = Task {
                view,
                tabled: times.tabled(device, id, tiles)?,
                baseband,
                slots: slots.clone(),
                images: &self.image,
                first_image: 0,
                latest: Some(&self.latest),
            };
            self.summer.as_ref().expect("the grid has pixels").sum(device, &task)?;
        }
        device.stream.read(&self.image, 0..slots.len() * view.frame_values(), &mut self.download)
    }
}
