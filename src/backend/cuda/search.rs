//! Images the grids of the search and of refinement, and brings the search's to the host.

use super::buffers::{Buffer, Pinned};
use super::demodulate::Baseband;
use super::device::Device;
use super::groups::Task;
use super::receivers::Receivers;
use super::sum::Summer;
use super::times::Times;
use super::volume::{slab_tiles, slabs};
use crate::backend::{View, ViewId};
use crate::error::Result;

pub struct GridImager {
    /// For the search's views, if they have pixels.
    summer: Option<Summer>,
    /// The same for the brain's.
    receivers: Option<Receivers>,
    pub image: Buffer<f32>,
    /// The latest delay that has been summed since this was last set to 0.
    pub latest: Buffer<i32>,
    download: Pinned,
}

impl GridImager {
    pub fn new(device: &Device) -> Result<Self> {
        let [outer, brain] = [ViewId::Outer, ViewId::Brain].map(|id| device.scene.view(id));
        let values = device.scene.own_values();
        let image = device.allocator.buffer("the search's image", values)?;
        let latest = device.upload("the search's image", &[0][..values.min(1)])?;
        let mut grid_imager = Self { summer: None, receivers: None, image, latest, download: Pinned::default() };
        if outer.tiles.count() > 0 {
            let tiles = slab_tiles(&device.scene, ViewId::Outer).max(slab_tiles(&device.scene, ViewId::Inner));
            grid_imager.summer.insert(Summer::new(device, outer)?).reserve(device, tiles)?;
        }
        if brain.tiles.count() > 0 {
            grid_imager.receivers.insert(Receivers::new(device, brain)?).reserve(device, brain, 1)?;
        }
        let values = outer.frame_values().max(device.scene.view(ViewId::Inner).frame_values());
        if values > 0 {
            device.allocator.grow_pinned(&mut grid_imager.download, "the search's image", values * size_of::<f32>())?;
        }
        Ok(grid_imager)
    }

    pub fn sum(&self, device: &Device, id: ViewId, times: &mut Times, baseband: &Baseband, slot: usize) -> Result<()> {
        for tiles in slabs(&device.scene, id) {
            let (view, tabled) = (device.scene.view(id), times.tabled(device, id, tiles)?);
            let task = Task {
                view,
                tabled,
                baseband,
                slots: slot..slot + 1,
                images: &self.image,
                first_image: 0,
                latest: Some(&self.latest),
            };
            if view.needs_receivers() {
                self.receivers.as_ref().expect("the scene has a brain's view").sum(device, &task)?;
            } else {
                self.summer.as_ref().expect("the scene has a search").sum(device, &task)?;
            }
        }
        Ok(())
    }

    pub fn fetch(&mut self, device: &Device, view: &View) -> Result<&[f32]> {
        device.stream.read(&self.image, 0..view.frame_values(), &mut self.download)
    }
}
