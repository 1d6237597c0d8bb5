//! A trait for each stage. A stage's code takes the one that it needs, and only the session takes a whole [`Backend`].

use std::ops::Range;

use num_complex::{Complex32, Complex64};

use super::bubbles::{Arranged, Gaussian, Haystack};
use super::flow::{Block, Estimate, Pairs, Projection};
use super::noise::{Evidence, NoiseSample, Probed};
use super::queue::Queue;
use super::rays::{Layering, Node};
use super::resident::Resident;
use super::scene::ViewId;
use super::stacks::{Arrangement, Blend, Matching, Multiplication, Portion, Signals, Spectra};
use super::tiles::{Column, ListedPixel};
use super::warp::{Carrier, Shifts};
use crate::error::Result;
use crate::model::Frames;

/// Every stage of imaging, for one scene.
pub trait Backend:
    Queue + DeviceArrays + Loading + Multiples + Delays + Summation + Aberration + Motion + Flow + Localization + Send
{
}

/// Reaches the arrays that the caller keeps on the device.
pub trait DeviceArrays {
    fn resident(&mut self) -> Result<Box<dyn Resident + '_>> {
        unreachable!("only a GPU is given such arrays")
    }
}

/// The frames that are loaded at a time.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// The most that there are.
    pub frames: usize,
    /// Whether their samples are interleaved, so that they are summed all at once. Only the first can be searched.
    pub interleaved: bool,
}

/// Brings channel data to the device, and demodulates it.
pub trait Loading {
    /// Whether it is quicker to sum many frames through one medium with their samples interleaved.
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
}

/// Reaches the stacks in which reverberation is predicted, if the scene has any.
pub trait Multiples: Queue {
    /// They work on the baseband of the frame in `slot`, which is not interleaved.
    fn stacks(&mut self, slot: usize) -> Box<dyn Stacks + '_>;
}

/// The steps of that prediction, in the order in which they are first taken.
pub trait Stacks {
    /// Blends the recording from the baseband, at a scale of the back end's own. It gives each trace's energy under the scalp.
    fn take(&mut self, blends: &[Blend]) -> Result<&[f32]>;

    fn arrange(&mut self, arrangement: Arrangement) -> Result<()>;

    /// Transforms a portion of the traces that the arrangement blends: those of the response, or else those of the shots.
    fn transform(&mut self, from: Signals, portion: Portion, to: Spectra) -> Result<()>;

    fn multiply(&mut self, multiplication: Multiplication) -> Result<()>;

    /// Transforms back, and delays by so many samples. A prediction is 0 in the traces that are not live.
    fn transform_back(&mut self, from: Spectra, delay: isize, to: Signals) -> Result<()>;

    /// The sums over the beams of `conj(a) * b`, as `[segment][a][b]`, for every two regressors. Samples at which
    /// a filter would reach past the trace are left out.
    fn correlate(&mut self) -> Result<&[Complex32]>;

    /// Makes the cleaned traces, from the recorded ones.
    fn subtract(&mut self, matching: &Matching) -> Result<()>;

    /// Takes what was subtracted off the baseband, with a blend for each of its traces.
    fn put_back(&mut self, blends: &[Blend]) -> Result<()>;
}

/// Traces rays through the surfaces, and keeps their delays in a table for each view.
pub trait Delays {
    /// Puts the surface under the layers `above` through `nodes`, which in a volume are its knots. The surfaces of
    /// those layers must be in place.
    fn lay_surface(&mut self, nodes: &[Node], above: &Layering) -> Result<()>;

    /// Sets the delays as `[screen][node]`, for a layering that has a delayed layer.
    fn set_face_delays(&mut self, periods: &[f32]) -> Result<()>;

    /// Moves the points of a view that is a list, all of them. Its table is then to be made.
    fn place(&mut self, view: ViewId, points: &[ListedPixel]) -> Result<()>;

    /// The times and weights of the stars or of the rays' points, as `[element][seconds, weight][point]`.
    fn point_times(&mut self, view: ViewId, layering: &Layering) -> Result<&[f32]>;

    /// Finds a view's times through the surfaces that are in place, and packs them into its table.
    /// A list has no `columns`. A volume has one at most, whose offset all its voxels share. Its table is made in parts
    /// as it is summed, through the faces that are in place then.
    fn make_table(&mut self, view: ViewId, columns: &[Column], layering: &Layering) -> Result<()>;

    /// The least and greatest delay that has weight in one tile of the image's table, for each source. The least is the
    /// greater where none has.
    fn delay_spans(&mut self, tile: usize) -> Result<Vec<[i32; 2]>>;

    /// Finds the image's times as `make_table` does, and makes them image 0: for each element, seconds and weights.
    fn export_times(&mut self, columns: &[Column], layering: &Layering) -> Result<()>;
}

/// Delays and sums loaded frames, by the tables that have been made.
pub trait Summation: Delays {
    /// Sums some loaded frames into the images from `first_image` on.
    fn sum(&mut self, slots: Range<usize>, first_image: usize) -> Result<()>;

    /// The same with each shot alone. The images of a shot lie `stride` after those of the one before.
    fn sum_apart(&mut self, slots: Range<usize>, first_image: usize, stride: usize) -> Result<()>;

    /// What some loaded frames give in a view that is not the user's, as `[frame][plane][pixel]`. Only the patches
    /// take interleaved frames other than the first.
    fn own_images(&mut self, view: ViewId, slots: Range<usize>) -> Result<&[f32]>;

    /// Sets an image to 0.
    fn clear(&mut self, image: usize) -> Result<()>;

    /// What some frames gave, a batch at most, as `[frame][kept][plane][pixel]`.
    fn fetch(&mut self, images: Range<usize>) -> Result<&[f32]>;
}

/// Takes each element's echo from a few points of the brain, from which the host measures the aberration that is left.
pub trait Aberration: Queue + Loading + Summation {
    /// The stars' echoes as `[star][element]`, with the transmits summed. Each of some loaded frames has the next `per_frame`
    /// stars. Where traces are folded, an element has half of each that it sent or received.
    fn star_echoes(&mut self, slots: Range<usize>, per_frame: usize) -> Result<&[Complex32]>;
}

/// Moves summed frames by what is left of the head's motion.
pub trait Motion {
    /// There is one for each pixel.
    fn set_carriers(&mut self, carriers: &[Carrier]) -> Result<()>;

    /// Resamples the images of some frames, one for each of the `shifts`. They go to the same place, or to one apart from it.
    fn warp(&mut self, first_image: usize, to_image: usize, shifts: &[Shifts]) -> Result<()>;
}

/// Filters a block of summed frames, and estimates its flow.
pub trait Flow {
    /// Makes room to filter blocks of `count` frames with so many `vectors`, and for their covariance if that is wanted.
    fn reserve_flow(&mut self, count: usize, vectors: usize, covariance: bool) -> Result<()>;

    /// Estimates a block's envelope. This comes before all else that is done with the whole block.
    fn mean_envelope(&mut self, block: Block) -> Result<()>;

    /// May work on the covariance of a block's next `frames`, while later ones are yet to be loaded. `first` must be 0.
    fn start_covariance(&mut self, _: Block, _frames: Range<usize>) -> Result<()> {
        Ok(())
    }

    /// The sum over pixels of `frame[i] * conj(frame[j])`, at `i * count + j`.
    fn covariance(&mut self, block: Block) -> Result<Vec<Complex64>>;

    /// The frames of every `step`th pixel, as `[frame][pixel]`.
    fn sample(&mut self, block: Block, step: usize) -> Result<Vec<Complex32>>;

    /// Makes a block's filtered frames.
    fn filter(&mut self, block: Block, filter: &Projection) -> Result<()>;

    /// Estimates their power and angle.
    fn estimate_flow(&mut self, block: Block) -> Result<()>;

    /// Each pixel's sum, at a scale of the back end's own that holds until the next block.
    fn correlate(&mut self, pairs: Pairs) -> Result<Vec<Complex32>>;

    /// Makes a block's images, in order, from those of so many `shots`, which follow them. Each pixel's phase is first turned
    /// back by its `turns` for each shot after the middle one, if there are any.
    fn compound(&mut self, block: Block, shots: usize, turns: &[f32]) -> Result<()>;

    fn fetch_estimate(&mut self, estimate: Estimate) -> Result<&[f32]>;
}

/// Finds the bubbles in filtered frames, or lends those to the host to search.
pub trait Localization {
    /// Turns some images into their magnitudes, which is all that they hold from then on. They are searched as an `array`.
    fn magnitudes(&mut self, images: Range<usize>, array: Arranged) -> Result<Magnitudes<'_>>;
}

pub enum Magnitudes<'a> {
    /// Those of each image, in its own order of pixels.
    OnHost(Vec<&'a [f32]>),
    OnDevice(Box<dyn Sieve + 'a>),
}

/// The steps that find bubbles among magnitudes on a device, in their order. `src/ulm` has each for the host.
pub trait Sieve {
    /// The three least magnitudes of each of some images, or `f32::MAX` where it has no more.
    fn faintest(&mut self, images: &[usize]) -> Result<Vec<[f32; 3]>>;

    /// The mean of the fainter half of each pixel's magnitudes, as `[sample][pixel]`.
    fn quiet_levels(&mut self, samples: &[NoiseSample]) -> Result<&[f32]>;

    /// Replaces those of one sample.
    fn set_quiet_levels(&mut self, index: usize, levels: &[f32]) -> Result<()>;

    /// Makes the reliefs of them, as `[sample][levels, inner][pixel]`.
    fn reliefs(&mut self, samples: &[NoiseSample]) -> Result<&[f32]>;

    fn evidence(&mut self, index: usize, sample: &NoiseSample, probed: &[Probed]) -> Result<Evidence>;

    /// The bubbles of each image in turn, from the strongest, and each with its image. The haystacks follow each other, and
    /// have the samples' reliefs.
    fn bubbles(&mut self, haystacks: &[Haystack]) -> Result<Vec<(usize, Gaussian)>>;
}
