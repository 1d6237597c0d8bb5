//! The largest problems that TUI takes. Past them a call gives `TUI:tooLarge`.

use crate::error::{Result, fail};

/// Elements of the array.
pub const ELEMENTS: usize = 4096;
/// Transmits in a frame.
pub const TRANSMITS: usize = 4096;
/// Samples in a trace, before and after resampling. Delays are 24.8 fixed point.
pub const SAMPLES: usize = 1 << 20;
/// Pixels along one axis.
pub const AXIS: usize = 1 << 22;
/// Pixels in an image.
pub const PIXELS: usize = 1 << 26;
/// Pixels times elements and delayed transmits: the entries of a travel-time table.
pub const TABLE_ENTRIES: usize = 1 << 33;
/// The same in a volume, whose table is never whole.
pub const VOLUME_ENTRIES: usize = 1 << 38;
/// Frames in a call.
pub const FRAMES: usize = 1 << 24;
/// Frames in a block of flow.
pub const ENSEMBLE: usize = 1 << 17;
/// Frames in a block for the SVD filter, whose host work grows with their cube.
pub const SVD_ENSEMBLE: usize = 2048;
/// Waves in a frame whose flow is compared, for its direction or for its motion between them.
pub const ANGLES: usize = 64;
/// Width and depth of a type 2 problem, in wavelengths.
pub const WAVELENGTHS: usize = 8192;
/// Width and depth of a surface search, in wavelengths. Its pictures grow with their product.
pub const SEARCH_WAVELENGTHS: usize = 1000;
/// Width in x and in y of a type 2 volume, in wavelengths.
pub const VOLUME_WAVELENGTHS: usize = 512;
/// The same of an array under which a volume is searched.
pub const VOLUME_SEARCH_WAVELENGTHS: usize = 128;
/// Elements from which reverberation is removed. Its memory grows with their square.
pub const REVERBERATION_ELEMENTS: usize = 1024;
/// Transmits from which it is removed.
pub const REVERBERATION_SHOTS: usize = 256;
/// The pairs of those elements, times the frequencies of a trace.
pub const REVERBERATION_VALUES: usize = 1 << 29;
/// The samples of such a trace at twice its bandwidth. Its transform must fit a GPU's shared memory.
pub const REVERBERATION_SAMPLES: usize = 2800;

/// Nodes of the mesh on which a speed map's first arrivals are found.
pub const MESH_NODES: usize = 1 << 24;
/// Those nodes times the elements.
pub const MESH_ARRIVALS: usize = 1 << 31;
/// Elements in a subarray of the minimum variance beamformer, whose work grows with their cube.
pub const SUBARRAY: usize = 256;

/// Images of power in a model of activation.
pub const ACTIVATION_IMAGES: usize = 1 << 15;
/// Its regressors.
pub const REGRESSORS: usize = 128;

/// Peaks in a frame of bubbles.
pub const PEAKS: usize = 1 << 14;

pub(crate) fn check_peaks(count: usize) -> Result<()> {
    let mend = "Raise `threshold`, which is `bubble_threshold` for the output 'bubbles', or cut the image.";
    check("peaks in a frame", count, PEAKS, mend)
}
/// Bubbles of a frame that could swap their tracks with each other. The assignment's work grows with their cube.
/// A larger group takes its links from the best, one at a time.
pub const RIVALS: usize = 1024;

/// Refuses a `count` of `what` that is past `limit`.
pub(crate) fn check(what: impl std::fmt::Display, count: usize, limit: usize, mend: &str) -> Result<()> {
    if count > limit {
        fail!(TooLarge, "There are {count} {what}; the limit is {limit}. {mend}");
    }
    Ok(())
}
