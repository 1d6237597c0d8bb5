//! Images in which the receivers are summed: launches the groups, and adds them up.

use super::buffers::Buffer;
use super::device::Device;
use super::groups::{Groups, Results, Task};
use super::module::Kernel;
use super::stream::Launch;
use crate::backend::{TILE_PIXELS, View};
use crate::error::Result;

pub struct Summer {
    groups: Groups,
    finish: Kernel,
    partial: Buffer<[f32; 2]>,
}

impl Summer {
    /// It serves every view that has the reduction of `view`.
    pub fn new(device: &Device, view: &View) -> Result<Self> {
        Ok(Self {
            groups: Groups::new(device, view)?,
            finish: device.module.kernel("finish")?,
            partial: Buffer::default(),
        })
    }

    /// Makes room for a task whose frames have this many tiles in all.
    pub fn reserve(&mut self, device: &Device, tiles: usize) -> Result<()> {
        device.allocator.grow(&mut self.partial, "partial images", tiles * self.groups.count * TILE_PIXELS)
    }

    pub fn sum(&self, device: &Device, task: &Task) -> Result<()> {
        let (view, tiles) = (task.view, task.tabled.tiles.len());
        assert!(view.kept * self.groups.per_image == self.groups.count);
        self.groups.sum(device, task, 0..tiles, Results::Sums(&self.partial))?;
        if self.groups.per_image == 1 {
            return Ok(());
        }
        let params = self.groups.finish_params(task, self.partial.at(0));
        let size = Launch::new([tiles, view.kept, task.slots.len()], TILE_PIXELS);
        // SAFETY: the parameters mirror the kernel's, which reads what the groups have just written.
        unsafe { device.stream.launch(self.finish, size, &params) }
    }
}
