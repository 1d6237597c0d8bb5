//! Images the views of the search, of refinement and of motion, and brings them to the host.

use std::ops::Range;

use super::buffers::{Buffer, Pinned};
use super::demodulate::{Baseband, can_interleave};
use super::device::Device;
use super::ensemble::EnsembleSummer;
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
    /// For the patches of interleaved frames.
    ensemble: Option<EnsembleSummer>,
    image: Buffer<f32>,
    /// The latest delay that has been summed since this was last set to 0.
    pub latest: Buffer<i32>,
    download: Pinned,
}

impl GridImager {
    pub fn new(device: &Device) -> Result<Self> {
        let grids = [ViewId::Outer, ViewId::Inner, ViewId::Brain, ViewId::Tissue];
        let has_pixels = |&id: &ViewId| device.scene.view(id).tiles.count() > 0;
        let (view, has_patches) = (grids.into_iter().find(has_pixels), has_pixels(&ViewId::Tissue));
        let mut grid_imager = Self {
            summer: view.map(|id| Summer::new(device, id)).transpose()?,
            ensemble: (has_patches && can_interleave(&device.scene))
                .then(|| EnsembleSummer::new(device, ViewId::Tissue))
                .transpose()?,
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
        let (view, are_patches) = (device.scene.view(id), matches!(id, ViewId::Tissue | ViewId::Face));
        let is_interleaved = are_patches && baseband.interleave > 0;
        let summed = if is_interleaved { 0..slots.end } else { slots.clone() };
        self.reserve(device, id, summed.len())?;
        for tiles in slabs(&device.scene, id) {
            let task = Task {
                view,
                tabled: times.tabled(device, id, tiles)?,
                baseband,
                slots: summed.clone(),
                images: &self.image,
                first_image: 0,
                shot: None,
                latest: (!are_patches).then_some(&self.latest),
            };
            match self.ensemble.as_mut().filter(|_| is_interleaved) {
                Some(ensemble) => ensemble.reserve(device, summed.len()).and_then(|()| ensemble.sum(device, &task))?,
                None => self.summer.as_ref().expect("the view has pixels").sum(device, &task)?,
            }
        }
        device.stream.read(&self.image, view.values_of(summed.len() - slots.len()..summed.len()), &mut self.download)
    }
}
