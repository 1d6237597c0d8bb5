//! Launches `kernels/trace.cu`.

use super::Device;
use super::buffers::{Address, Buffer, Pinned};
use super::module::Kernel;
use super::stream::Launch;
use super::travel::shape;
use crate::backend::{RidgePoint, TraceLimits, View};
use crate::model::Result;

/// The shared memory that every GPU gives a block, less the kernel's own few words.
const SHARED_BYTES: usize = (48 << 10) - 64;

#[repr(C)]
struct TraceParams {
    image: Address,
    limits: Address,
    merits: Address,
    moves: Address,
    ridge: Address,
    shape: [u32; 2],
}

pub struct Tracer {
    kernel: Kernel,
    /// The envelope of a search view.
    pub image: Buffer<f32>,
    limits: Buffer<TraceLimits>,
    merits: Buffer<f32>,
    moves: Buffer<i8>,
    ridge: Buffer<RidgePoint>,
    landing: Pinned,
}

impl Tracer {
    /// Allocates nothing for a scene that has no search.
    pub fn new(device: &Device) -> Result<Self> {
        let (views, allocator) = (&device.scene.views[1..], &device.allocator);
        let (pixels, columns) =
            (views.iter().map(View::pixels).max().unwrap_or(0), views.first().map_or(0, |view| view.columns));
        let mut landing = Pinned::default();
        if columns > 0 {
            allocator.grow_pinned(&mut landing, "a ridge", columns * size_of::<RidgePoint>())?;
        }
        Ok(Self {
            kernel: device.module.kernel("trace_ridge")?,
            image: allocator.buffer("the search's image", pixels)?,
            limits: allocator.buffer("the search's limits", columns)?,
            merits: allocator.buffer("the search's image", pixels)?,
            moves: allocator.buffer("the search's image", pixels)?,
            ridge: allocator.buffer("a ridge", columns)?,
            landing,
        })
    }

    /// Traces `image`, which `view` has been summed into.
    pub fn trace(&mut self, device: &Device, view: &View, limits: &[TraceLimits]) -> Result<Vec<RidgePoint>> {
        assert!(
            limits.len() == view.columns
                && limits.iter().all(|limits| limits.first > 0 && (limits.end as usize) < view.row_z.len())
        );
        device.stream.write(&self.limits, limits)?;
        let totals_bytes = 2 * size_of_val(&view.row_z[..]);
        let moves_fit = totals_bytes + view.pixels() <= SHARED_BYTES;
        let params = TraceParams {
            image: self.image.at(0),
            limits: self.limits.at(0),
            merits: self.merits.at(0),
            moves: if moves_fit { 0 } else { self.moves.at(0) },
            ridge: self.ridge.at(0),
            shape: shape(view),
        };
        let size = Launch {
            blocks: [1; 3],
            threads: 1024,
            shared_bytes: totals_bytes + if moves_fit { view.pixels() } else { 0 },
        };
        // SAFETY: the parameters mirror the kernel's, `new` sized the buffers for every search view, and the limits
        // leave every row that is looked at a neighbour on both sides.
        unsafe { device.stream.launch(self.kernel, size, &params) }?;
        Ok(device.stream.read(&self.ridge, view.columns, &mut self.landing)?.to_vec())
    }
}
