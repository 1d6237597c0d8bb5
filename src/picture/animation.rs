//! The frames of an animation: one plane each, with no axes, in square pixels and on one scale.

use super::frame::Frame;
use super::planes::{Canvas, Through};
use super::shades::Ranges;
use crate::error::Result;
use crate::memory;
use crate::numerics::least;
use crate::pixels::{Space, View};

/// The most pixels along a side.
const LONGEST_SIDE: f64 = 2048.0;

/// What the values of an image are.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Echo,
    Power,
    Velocity,
}

/// Which of some `frames` are played, and at what rate, where there is a `fastest`. A faster run has fewer frames, evenly
/// spread, at the rate that makes them last as long as all would.
pub fn played(frames: usize, rate: f64, fastest: f64) -> (Vec<usize>, f64) {
    let count = ((frames as f64 * fastest / rate) as usize).clamp(1, frames);
    ((0..count).map(|k| k * frames / count).collect(), fastest.min(rate * (count as f64 / frames as f64)))
}

pub struct Painter {
    pub ranges: Ranges,
    quantity: Quantity,
    canvas: Canvas,
    view: View,
    along: usize,
    cut: Option<[usize; 3]>,
    /// The view's row and column for each of the picture's.
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

impl Painter {
    /// For the brightest voxel, call [`aim`](Self::aim) before the first frame.
    pub fn new(space: &Space, quantity: Quantity, ranges: Ranges, along: usize, through: Through) -> Result<Self> {
        let canvas = Canvas::new(space)?;
        let (cut, view) = (canvas.cut(through, || 0)?, canvas.view(space, along)?);
        // The pixels are squares of the finer spacing.
        let axes = [&view.down_mm, &view.across_mm];
        let steps = axes.map(|axis| (axis[axis.len() - 1] - axis[0]) / (axis.len() - 1) as f64);
        let sizes = [0, 1].map(|k| axes[k].len() as f64 * (steps[k] / least(steps)).max(1.0));
        let shrink = (LONGEST_SIDE / sizes[0].max(sizes[1])).min(1.0);
        let [rows, columns] = [0, 1].map(|k| {
            let (count, size) = (axes[k].len() as f64, (sizes[k] * shrink).round().max(1.0));
            Vec::from_iter((0..size as usize).map(|pixel| ((pixel as f64 + 0.5) * count / size).ceil() as usize - 1))
        });
        Ok(Self { ranges, quantity, canvas, view, along, cut, rows, columns })
    }

    /// Cuts a volume at the greatest of these magnitudes.
    pub fn aim(&mut self, echo: Vec<f64>) -> Result<()> {
        memory::expect_room("the work on a frame", 8 * self.canvas.ticks.count())?;
        let frame = self.canvas.gridded(Frame { echo, ..Frame::default() });
        self.canvas.cut(Through::Brightest, || frame.brightest()).map(|cut| self.cut = cut)
    }

    /// A frame's rows, as indices into 256 colours, which are the same for every frame.
    pub fn paint(&self, values: Vec<f64>) -> Result<(Vec<u8>, Vec<u8>)> {
        let (gridded, drawn) = (self.canvas.ticks.count(), self.view.scan.covered.len());
        let bytes = 8 * values.len() + 32 * gridded + 17 * drawn + self.rows.len() * self.columns.len();
        memory::expect_room("the work on a frame", bytes)?;
        let silent = |count| Frame { echo: vec![0.0; count], ..Frame::default() };
        let count = values.len();
        let frame = self.canvas.gridded(match self.quantity {
            Quantity::Echo => Frame { echo: values, ..Frame::default() },
            Quantity::Power => Frame { power: Some(values), ..silent(count) },
            Quantity::Velocity => Frame { velocity: Some(values), ..silent(count) },
        });
        let (plane, scale) = (self.canvas.plane(&frame, &self.view, self.along, self.cut), self.ranges.scale(&frame));
        let [low, high] = scale.limits;
        let indices =
            Vec::from_iter((0..drawn).map(|k| (256.0 * (self.ranges.shade(&plane, k) - low) / (high - low)) as u8));
        let (height, mut pixels) = (self.view.down_mm.len(), Vec::with_capacity(self.rows.len() * self.columns.len()));
        self.rows
            .iter()
            .for_each(|row| pixels.extend(self.columns.iter().map(|column| indices[row + height * column])));
        Ok((pixels, scale.map.iter().flatten().map(|part| (255.0 * part).round() as u8).collect()))
    }
}
