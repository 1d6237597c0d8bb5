//! The recorded frames of one call, borrowed from the host.

use super::numbers::Numbers;
use super::resident::DeviceArray;
use super::sampling::Signal;
use crate::error::{Error, G, Index, Kind};

/// Where the traces of a frame lie in the channel data.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// `[samples, receivers, transmits, frames]`.
    Packed,
    /// A scanner's buffer, `[rows, channels, frames]`.
    Buffer {
        /// The 0-based column of each element.
        columns: Vec<usize>,
        /// The 0-based first row of each transmit.
        first_rows: Vec<usize>,
    },
}

/// A view of channel data whose shape has been checked against a plan.
#[derive(Clone, Copy, Debug)]
pub struct Frames<'a> {
    /// The RF, or the in-phase part of IQ.
    pub real: Numbers<'a>,
    /// The quadrature part of IQ.
    pub imaginary: Option<Numbers<'a>>,
    /// How many frames there are.
    pub count: usize,
    pub(crate) layout: &'a Layout,
    /// Samples, receivers and transmits.
    pub(crate) shape: [usize; 3],
    /// Values from one column of the array to the next.
    pub(crate) rows: usize,
    /// The array, if it is on a GPU. `real` and `imaginary` then give its class, and hold no values.
    pub(crate) resident: Option<&'a DeviceArray>,
}

impl<'a> Frames<'a> {
    /// Real data is RF and complex data IQ.
    pub fn signal(&self) -> Signal {
        if self.imaginary.is_some() { Signal::Iq } else { Signal::Rf }
    }

    /// Values in the whole array.
    #[inline]
    pub(crate) fn values(&self) -> usize {
        self.resident.map_or(self.real.count(), DeviceArray::count)
    }

    /// The first frame alone, of frames that are on the host.
    pub(crate) fn first(&self) -> Self {
        let values = self.values() / self.count;
        let cut = |numbers: Numbers<'a>| numbers.first(values);
        Self { real: cut(self.real), imaginary: self.imaginary.map(cut), count: 1, ..*self }
    }

    /// Traces in a frame.
    pub(crate) fn traces(&self) -> usize {
        self.shape[1] * self.shape[2]
    }

    /// The index of a trace's first sample. Traces count through receivers, transmits, then frames.
    #[inline]
    pub(crate) fn start(&self, trace: usize) -> usize {
        let [samples, receivers, transmits] = self.shape;
        match self.layout {
            Layout::Packed => trace * samples,
            Layout::Buffer { columns, first_rows } => {
                let (shot, receiver) = (trace / receivers, trace % receivers);
                let frame_start = shot / transmits * (self.values() / self.count);
                frame_start + columns[receiver] * self.rows + first_rows[shot % transmits]
            }
        }
    }

    /// The real part (0) or the imaginary part (1). A host may drop an imaginary part that is all zero.
    #[inline]
    pub(crate) fn plane(&self, plane: usize) -> Option<Numbers<'a>> {
        if plane == 0 { Some(self.real) } else { self.imaginary }
    }

    /// Whether this is real and all zero, and so the same as RF and as IQ.
    pub(crate) fn is_blank(&self) -> bool {
        let blank = |trace| self.real.all_zero(self.start(trace)..self.start(trace) + self.shape[0]);
        self.imaginary.is_none() && (0..self.traces() * self.count).all(blank)
    }

    /// Whether one transmit of a frame is all zero.
    pub(crate) fn is_silent(&self, frame: usize, transmit: usize) -> bool {
        let first = frame * self.traces() + transmit * self.shape[1];
        let mut starts = (first..first + self.shape[1]).map(|trace| self.start(trace));
        starts.all(|start| {
            (0..2).filter_map(|plane| self.plane(plane)).all(|plane| plane.all_zero(start..start + self.shape[0]))
        })
    }

    /// The error that names the first sample that is not finite.
    pub(crate) fn not_finite(&self) -> Error {
        let [samples, receivers, transmits] = self.shape;
        let bad_sample = |trace| {
            let planes = (0..2).filter_map(|plane| self.plane(plane));
            let mut values =
                planes.flat_map(|plane| (0..samples).map(move |k| (trace, k, plane.at(self.start(trace) + k))));
            values.find(|&(.., value)| !(value as f32).is_finite())
        };
        let Some((trace, sample, value)) = (0..self.traces() * self.count).find_map(bad_sample) else {
            return Error::new(
                Kind::Value,
                "`rf` changed during the call. Pass a frame that the scanner has finished.",
            );
        };
        let message = format!(
            "`rf` holds {} at sample {} of receiver {}, transmit {}, frame {}; expected finite values below 3e38. \
             Set such samples to 0.",
            G(value),
            Index(sample),
            Index(trace % receivers),
            Index(trace / receivers % transmits),
            Index(trace / self.traces())
        );
        Error::new(Kind::Value, message)
    }
}
