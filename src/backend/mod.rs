//! What the pipeline asks of a back end.
//!
//! Below this line lengths are wavelengths in the water layer, measured from the array's centre, and times are
//! periods of the centre frequency. So a time's fraction is its phase.

mod band;
pub mod cache;
pub mod cpu;
pub mod cuda;
mod flow;
mod rays;
mod reduction;
mod resident;
mod resources;
mod scene;
mod screen;
mod simd;
mod tiles;
mod traces;
mod volume;

use std::ops::Range;

use bytemuck::Zeroable;
use num_complex::Complex64;

pub use band::Band;
pub use flow::{Block, Estimate, Projection};
pub use rays::*;
pub use reduction::{Reduction, Rule};
pub use resident::{Delivered, Resident, Source};
pub use resources::{Resources, Tuning, Workers};
pub use scene::*;
pub use screen::{Binned, Correlations, Ramp, Screen};
pub use simd::Simd;
pub use tiles::*;
pub use traces::{Acquisitions, Shot, Traces};
pub use volume::*;

use crate::error::Result;
use crate::model::Frames;

/// A part of a call that is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Bringing the frames to the device.
    Upload,
    /// Making baseband.
    Demodulation,
    /// Making the image's tables.
    TravelTimes,
    /// Delay-and-sum and the envelope.
    Summation,
    /// The surface search, with its own tables and sums.
    Surfaces,
    /// Clutter filter and flow estimate.
    Doppler,
    /// Bringing the image back.
    Download,
}

impl Stage {
    /// Every stage, in the order of [`StageTimes`].
    pub const ALL: [Self; 7] = [
        Self::Upload,
        Self::Demodulation,
        Self::TravelTimes,
        Self::Summation,
        Self::Surfaces,
        Self::Doppler,
        Self::Download,
    ];
}

/// Seconds spent in each of [`Stage::ALL`].
pub type StageTimes = [f64; Stage::ALL.len()];

/// The memory that a back end holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub device_bytes: usize,
    pub host_bytes: usize,
}

/// The frames that are loaded at a time.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// The most that there are.
    pub frames: usize,
    /// Whether their samples are interleaved, so that they are summed all at once. Only the first can be searched.
    pub interleaved: bool,
}

/// What a volume's table is to be made from.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct TableInputs {
    /// Only its offset counts.
    pub column: Column,
    pub layering: Layering,
}

impl TableInputs {
    pub fn new(columns: &[Column], layering: &Layering) -> Self {
        Self { column: columns.first().copied().unwrap_or(Column::zeroed()), layering: *layering }
    }
}

/// The stages of imaging for one [`Scene`]. Operations are queued in order; those that return data wait for it.
pub trait Backend: Send {
    /// The GPU's name, or `None` on the CPU.
    fn gpu_name(&self) -> Option<&str>;

    fn footprint(&self) -> Footprint;

    /// Whether somebody has reset the device, so that this back end can only be dropped.
    fn is_lost(&self) -> Result<bool>;

    /// Starts a run of operations on this thread. `end` must follow, whatever fails.
    fn begin(&mut self, timed: bool) -> Result<()>;

    /// Waits for all that is queued, and gives the times if they were asked for.
    fn end(&mut self) -> Result<StageTimes>;

    /// Charges what follows to `stage`.
    fn mark(&mut self, stage: Stage) -> Result<()>;

    /// Whether it is quicker to sum many frames through one medium side by side.
    fn interleaves_frames(&self) -> bool {
        false
    }

    /// Makes room for a batch, and for what `images` frames give. Buffers only grow.
    fn reserve(&mut self, frames: &Frames, batch: Batch, images: usize) -> Result<()>;

    /// Demodulates some frames into the slots from 0 on.
    fn load(&mut self, frames: &Frames, range: Range<usize>) -> Result<()>;

    /// Loads the only frame, and may call `search` before all of it is there. False if that was not called, or what it saw
    /// does not count.
    fn load_and_search(
        &mut self,
        frames: &Frames,
        _search: &mut dyn FnMut(&mut dyn Backend) -> Result<()>,
    ) -> Result<bool> {
        self.load(frames, 0..1).map(|()| false)
    }

    /// What it does with arrays that the caller keeps on its device.
    fn resident(&mut self) -> Result<Box<dyn Resident + '_>> {
        unreachable!("only a GPU is given such arrays")
    }

    /// Puts the surface under the layers `above` through `nodes`, and finds each element's arrival at them.
    /// Their own surfaces must be in place.
    fn lay_surface(&mut self, nodes: &[Node], above: &Layering) -> Result<()>;

    /// Puts in a volume's face, counted from the top, as its B-spline's value at each knot.
    fn lay_face(&mut self, level: usize, knots: &[f32]) -> Result<()>;

    /// Sets the delay at each node or knot, for a layering that has a delayed layer.
    fn set_face_delays(&mut self, periods: &[f32]) -> Result<()>;

    /// Finds a view's times through the surfaces that are in place, and packs them into its table.
    /// A list has no `columns`. A volume has one at most, whose offset all its voxels share. Its table is made in parts
    /// as it is summed, through the faces that are in place then.
    fn make_table(&mut self, view: ViewId, columns: &[Column], layering: &Layering) -> Result<()>;

    /// The least and greatest delay that has weight in one tile of the image's table, for each source. The least is the
    /// greater where none has.
    fn delay_spans(&mut self, tile: usize) -> Result<Vec<[i32; 2]>>;

    /// Finds the image's times as `make_table` does, and makes them image 0: for each element, seconds and weights.
    fn export_times(&mut self, columns: &[Column], layering: &Layering) -> Result<()>;

    /// Sums some loaded frames into the images from `first_image` on.
    fn sum(&mut self, slots: Range<usize>, first_image: usize) -> Result<()>;

    /// Images one loaded frame on one of the search's views.
    fn image_search_grid(&mut self, view: ViewId, slot: usize) -> Result<&[f32]>;

    /// Finds where the rays to the brain's view cross the face. It is called with no delay there, and then with a ramp
    /// along each of the screen's axes.
    fn find_crossings(&mut self, columns: &[Column], layering: &Layering, ramp: Option<Ramp>) -> Result<()>;

    /// Images one loaded frame on the brain's view, and compares each receiver with those within `reach` bins of it.
    fn correlate(&mut self, slot: usize, reach: [usize; 2]) -> Result<Correlations>;

    /// What some frames gave, a batch at most, as `[frame][kept][plane][pixel]`.
    fn fetch(&mut self, images: Range<usize>) -> Result<&[f32]>;

    /// Makes room to filter blocks of `count` frames with so many `vectors`, and for their covariance if that is wanted.
    fn reserve_flow(&mut self, count: usize, vectors: usize, covariance: bool) -> Result<()>;

    /// Sets an image to 0.
    fn clear(&mut self, image: usize) -> Result<()>;

    /// Estimates a block's envelope. This comes before all else that is done with the whole block.
    fn mean_envelope(&mut self, block: Block) -> Result<()>;

    /// May work on the covariance of a block's next `frames`, while later ones are yet to be loaded. `first` must be 0.
    fn start_covariance(&mut self, _: Block, _frames: Range<usize>) -> Result<()> {
        Ok(())
    }

    /// The sum over pixels of `frame[i] * conj(frame[j])`, at `i * count + j`.
    fn covariance(&mut self, block: Block) -> Result<Vec<Complex64>>;

    /// Makes a block's filtered frames.
    fn filter(&mut self, block: Block, filter: &Projection) -> Result<()>;

    /// Estimates their power and angle.
    fn estimate_flow(&mut self, block: Block) -> Result<()>;

    fn fetch_estimate(&mut self, estimate: Estimate) -> Result<&[f32]>;
}
