//! The apodization.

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
        /// `[element][row][column]`, or `[element][pixel]` for a list or a volume, divided by `2^exponent`
        /// so that none is larger than 1.
        values: Vec<f32>,
        /// See `values`.
        exponent: i32,
    },
}

impl Weights {
    pub(crate) fn bytes(&self) -> usize {
        if let Self::Given { values, .. } = self { size_of_val(&values[..]) } else { 0 }
    }
}
