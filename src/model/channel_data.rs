//! The array of echoes that a call is given, and the frames that a plan finds in it.

use super::frames::{Frames, Layout};
use super::numbers::Numbers;
use super::plan::Plan;
use super::probe::Transmits;
use super::resident::DeviceArray;
use super::shape::{Axes, REORDERINGS, size_along, size_text};
use crate::error::{Result, fail};
use crate::limits;

const PACKED: &str = "`=Channels [samples, receivers, transmits, frames]`";

/// RF or IQ, wherever it lies, before its shape is checked.
#[derive(Clone, Copy)]
pub struct ChannelData<'a> {
    pub dims: &'a [usize],
    real: Numbers<'a>,
    imaginary: Option<Numbers<'a>>,
    resident: Option<&'a DeviceArray>,
}

impl<'a> ChannelData<'a> {
    pub fn on_host(dims: &'a [usize], real: Numbers<'a>, imaginary: Option<Numbers<'a>>) -> Result<Self> {
        if matches!(real, Numbers::Logical(_)) {
            fail!(Class, "`rf` is a logical array; expected one of an integer or float class. Convert it.");
        }
        if imaginary.is_some_and(|other| (other.count(), other.class()) != (real.count(), real.class())) {
            fail!(Size, "I and Q differ in their length or type; expected the two parts of the same samples.");
        }
        Self { dims, real, imaginary, resident: None }.unless_empty()
    }

    pub fn on_device(array: &'a DeviceArray) -> Result<Self> {
        let real = array.class.numbers(&[], 0);
        Self { dims: &array.dims, real, imaginary: array.is_complex.then_some(real), resident: Some(array) }
            .unless_empty()
    }

    fn unless_empty(self) -> Result<Self> {
        if self.count() == 0 {
            fail!(Size, "`rf` is empty; expected {PACKED}. Pass a frame on every call.");
        }
        Ok(self)
    }

    pub fn count(&self) -> usize {
        self.resident.map_or(self.real.count(), DeviceArray::count)
    }

    pub fn size(&self, axis: usize) -> usize {
        size_along(self.dims, axis)
    }

    /// Its frames, if their shape is the plan's.
    pub fn frames(self, plan: &'a Plan) -> Result<Frames<'a>> {
        let (shape, layout) = (plan.frame_shape(), &plan.layout);
        let count = match layout {
            Layout::Packed => self.packed_frames(shape, &plan.transmits)?,
            Layout::Buffer { columns, first_rows } => self.buffer_frames(shape[0], columns, first_rows)?,
        };
        limits::check("frames in `rf`", count, limits::FRAMES, "Split them over several calls.")?;
        let Self { real, imaginary, resident, .. } = self;
        Ok(Frames { real, imaginary, count, layout, shape, rows: self.size(0), resident })
    }

    fn packed_frames(&self, shape: [usize; 3], kind: &Transmits) -> Result<usize> {
        let [samples, receivers, transmits] = shape;
        let (values, frame) = (self.count(), samples * receivers * transmits);
        let actual = [0, 1, 2].map(|axis| self.size(axis));
        let is_vector = (actual[0] == values || actual[1] == values) && values.is_multiple_of(frame);
        let full = actual == shape && actual.iter().product::<usize>() * self.size(3) == values;
        // With one transmit, [samples, receivers, n] is more likely n transmits with too few delays than n frames.
        let flat = transmits > 1 && actual[..2] == [samples, receivers * transmits] && frame * actual[2] == values;
        if is_vector || full || flat {
            return Ok(values / frame);
        }
        // At upload the trace length is taken from the first axis, so only the other two can be matched.
        let mut reordered = REORDERINGS.iter().filter(|order| order.map(|axis| actual[axis])[1..] == shape[1..]);
        let mend = if let Some([a, b, c]) = reordered.next().filter(|_| actual[1..] != shape[1..]) {
            format!("Use `rf.transpose({a}, {b}, {c}, 3)`.")
        } else if actual[0] != samples {
            "Only the number of frames may change between uploads: upload again with `upload`.".into()
        } else if actual[1] != receivers {
            "Receiver r is element r of `element_x`, unless `receive_elements` gives each column's. For a scanner's buffer, set `receive_channel` and `acquisition_start`.".into()
        } else {
            let setting = match kind {
                Transmits::Single(_) => "`transmit_element` (by default every element) or `transmit_delays`",
                Transmits::Delayed(_) => "the rows of `transmit_delays`",
            };
            format!("The transmits are counted by {setting}; frames go along `@3`.")
        };
        fail!(
            Size,
            "`rf` is {}; expected {PACKED} = {}. {mend}",
            Axes::Channels.size(self.dims),
            Axes::Channels.listed(&format!("{}xN", size_text(&shape)))
        )
    }

    fn buffer_frames(&self, samples: usize, columns: &[usize], first_rows: &[usize]) -> Result<usize> {
        let last = |indices: &[usize]| indices.iter().copied().max().unwrap_or(0);
        let (rows, channels) = (last(first_rows) + samples, last(columns) + 1);
        let frames = self.count() / (self.size(0) * self.size(1));
        if self.size(0) < rows || self.size(1) < channels || self.size(2).max(self.size(3)) != frames {
            fail!(
                Size,
                "`rf` is {}; expected a buffer `=Channels [rows, channels, frames]` with at least {rows} rows and {channels} channels. Check \
                 `acquisition_start`, `number_of_samples` and `receive_channel`, or remove them for packed data.",
                Axes::Channels.size(self.dims)
            );
        }
        Ok(frames)
    }
}
