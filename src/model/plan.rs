//! A checked description of an acquisition and the image wanted from it.

use super::{Layout, Medium, Probe, Sampling, Transmits};

/// The pixels of an image. Both axes increase strictly.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The columns.
    pub x_m: Vec<f64>,
    /// The rows.
    pub z_m: Vec<f64>,
}

impl Grid {
    /// How many pixels there are.
    pub fn pixels(&self) -> usize {
        self.x_m.len() * self.z_m.len()
    }
}

/// How an element's weight falls towards the acceptance angle. The kernels know these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    /// Not at all.
    Rectangular = 0,
    /// By a cosine over the last quarter.
    Tukey = 1,
    /// By a cosine all the way.
    Hann = 2,
}

/// The weight of each element at each pixel.
#[derive(Clone, Debug)]
pub enum Weights {
    /// From the ray's angle.
    Angle {
        /// The half-angle beyond which the weight is 0.
        acceptance_rad: f64,
        /// The taper within it.
        window: Window,
    },
    /// From `Dir`.
    Given {
        /// `[element][row][column]`, divided by `2^exponent` so that none is larger than 1.
        values: Vec<f32>,
        /// See `values`.
        exponent: i32,
    },
}

/// What to take out of an ensemble before estimating flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clutter {
    /// Nothing.
    None,
    /// The best polynomial in time of this degree, at each pixel.
    Polynomial(usize),
    /// This many of the strongest singular vectors.
    Svd(usize),
}

impl Clutter {
    /// How many degrees of freedom it removes.
    pub fn rank(self) -> usize {
        match self {
            Self::None => 0,
            Self::Polynomial(degree) => degree + 1,
            Self::Svd(vectors) => vectors,
        }
    }
}

/// One image of flow from all the frames of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doppler {
    /// The clutter filter.
    pub clutter: Clutter,
    /// Compounded frames per second if the image is velocity; `None` if it is power.
    pub velocity_frame_rate_hz: Option<f64>,
}

/// What a call returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    /// The envelope: int32 for int32 data, and single for any other.
    LikeData,
    /// The envelope as single.
    Single,
    /// The envelope, rounded.
    Int32,
    /// The complex image.
    Complex,
    /// Power or velocity.
    Doppler(Doppler),
}

/// The back end that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// The GPU if there is a usable one.
    Auto,
    /// The GPU or an error.
    Gpu,
    /// The CPU.
    Cpu,
}

/// Where a session should run.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// The back end.
    pub processor: Processor,
    /// The GPU's 0-based ordinal, if one was named.
    pub device: Option<usize>,
}

/// All that an upload says. It owns its copy of the geometry.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Whether this is `ProcessingType` 2.
    pub refracting: bool,
    /// The array.
    pub probe: Probe,
    /// What it fires.
    pub transmits: Transmits,
    /// How it records.
    pub sampling: Sampling,
    /// Where the traces lie.
    pub layout: Layout,
    /// The pixels.
    pub grid: Grid,
    /// The layers.
    pub medium: Medium,
    /// The apodization.
    pub weights: Weights,
    /// What to return.
    pub output: Output,
    /// Where to run.
    pub placement: Placement,
}

impl Plan {
    /// The wavelength in the water layer, which is the back ends' unit of length.
    pub fn wavelength_m(&self) -> f64 {
        self.medium.water_speed_m_s / self.sampling.center_hz
    }

    /// Roughly the host memory that the geometry takes.
    pub fn bytes(&self) -> usize {
        let weights = if let Weights::Given { values, .. } = &self.weights { size_of_val(&values[..]) } else { 0 };
        let lens =
            self.medium.lens.iter().flat_map(|lens| &lens.lateness_s).map(|line| 2 * line.x.len()).sum::<usize>();
        weights + size_of::<f64>() * (self.grid.x_m.len() + self.grid.z_m.len() + 2 * self.probe.elements() + lens)
    }
}
