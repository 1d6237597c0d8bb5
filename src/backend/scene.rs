//! The geometry as the back ends take it. `kernels/scene.cuh` mirrors the constants and the `repr(C)` types.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::model::{Band, Output, Plan, Weights};

/// Images are cut into squares of this many pixels a side.
pub const TILE: usize = 16;
pub const TILE_PIXELS: usize = TILE * TILE;
/// Surfaces are sampled at nodes this far apart.
pub const NODE_SPACING: f32 = 0.25;
/// Delays are fixed point, with this many bits under the baseband sample.
pub const FRACTION_BITS: u32 = 8;
/// Delays are clamped here, far outside any record, so that two can be added.
pub const DELAY_LIMIT: f32 = (1 << 29) as f32;
/// The most surfaces above a pixel: lens, outer and inner.
pub const LEVELS: usize = 3;
/// A delayed transmit fades out over this change of the ray's sine beyond its edge.
pub const WAVE_FADE: f32 = 0.1;
/// A ridge moves at most this many rows from one column to the next.
pub const RIDGE_STEP: usize = 2;
/// What a ridge pays per squared row of movement. Its best pixel earns 1.
pub const RIDGE_STIFFNESS: f32 = 0.04;
/// The share of its brightness that a pixel on a decoy keeps.
pub const DECOY_GAIN: f32 = 0.15;

/// What tracing rays needs, and no frame changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Optics {
    pub elements: u32,
    /// Nodes on each surface: an odd number, or 0 if there is no surface.
    pub nodes: u32,
    pub first_node_x: f32,
    /// The search for the least time adds integer keys, `time * key_scale << key_shift | node / 2`.
    pub key_scale: f32,
    pub key_shift: u32,
    /// Fixed-point delay units per period.
    pub delay_scale: f32,
    /// Half the record's start. Both halves of a round trip give it up.
    pub half_start: f32,
}

/// The layers of one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Strata {
    /// From the top.
    pub slowness: [f32; LEVELS + 1],
    /// The layer whose leg gives a ray its angle.
    pub water: u32,
    /// How far beyond its two ends, in x, a ray may cross a surface.
    pub reach: f32,
}

/// A point of a surface.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Node {
    pub z: f32,
    pub slope: f32,
}

/// An element's centre and normal.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Element {
    pub x: f32,
    pub z: f32,
    pub normal_x: f32,
    pub normal_z: f32,
}

/// One column of a view.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Column {
    pub x: f32,
    /// Added to every row's depth, so that a search can follow a surface.
    pub drop: f32,
    /// The unit vector `[x, z]` along the surface that the view follows.
    pub tangent: [f32; 2],
    /// The first row under each surface. A pixel on a surface belongs to the layer above.
    pub first_row: [u32; LEVELS],
}

impl Column {
    pub fn layer(&self, row: usize) -> usize {
        self.first_row.iter().filter(|&&first| first as usize <= row).count()
    }
}

/// The weight as a function of a ray's angle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Aperture {
    pub sine_limit: f32,
    pub angle: f32,
    /// A `Window`.
    pub window: u32,
    /// Whether the angle is that of the last leg to the followed surface's normal, and not that in the water.
    pub follows: u32,
}

/// The outermost firing elements of a delayed transmit, each with its firing neighbour.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct WaveEdges {
    pub edge: [u32; 2],
    pub neighbour: [u32; 2],
}

/// Where a ridge may lie in one column of a search view.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TraceLimits {
    /// The rows `first..end`, which leave out the view's first and last.
    pub first: u32,
    pub end: u32,
    /// The row at which a known reverberation shows, and its half-width in rows; 0 wide for none.
    pub decoy: f32,
    pub decoy_width: f32,
}

/// A ridge in one column.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct RidgePoint {
    /// The peak's row, with its fraction.
    pub row: f32,
    /// The envelope there; 0 if the ridge has no peak in this column.
    pub strength: f32,
    /// The variance of the Gaussian that fits the peak, in rows squared.
    pub variance: f32,
    /// The envelope's typical level around the ridge.
    pub background: f32,
    /// The whole image's greatest envelope, within the limits or not.
    pub brightest: f32,
}

/// The index of a view in [`Scene::views`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewId {
    Image,
    Outer,
    Inner,
}

/// A grid that is imaged: the user's, or one of the search's.
#[derive(Clone, Debug)]
pub struct View {
    pub columns: usize,
    pub row_z: Vec<f32>,
    pub aperture: Aperture,
}

impl View {
    pub fn pixels(&self) -> usize {
        self.columns * self.row_z.len()
    }

    /// Tiles in a column of tiles. Tiles count down first.
    pub fn tiles_down(&self) -> usize {
        self.row_z.len().div_ceil(TILE)
    }

    pub fn tiles(&self) -> usize {
        self.columns.div_ceil(TILE) * self.tiles_down()
    }
}

/// All that a back end is built from.
#[derive(Debug)]
pub struct Scene {
    pub plan: Arc<Plan>,
    pub band: Band,
    pub optics: Optics,
    pub elements: Vec<Element>,
    /// A table has a row for each element, then one for each delayed transmit. This is each transmit's.
    pub transmit_rows: Vec<u32>,
    /// `[transmit][element]` for delayed transmits, infinite for an element that is off.
    pub wave_delays: Vec<f32>,
    pub wave_edges: Vec<WaveEdges>,
    /// Whether traces (t, r) and (r, t), which share delay and weight, are added before all else.
    pub folded: bool,
    /// `[element][node]`: what `LensArrivalTime` adds to the straight ray's time and its slope. May be empty.
    pub lens_lateness: Vec<[f32; 2]>,
    /// The most surfaces that a frame can have.
    pub levels: usize,
    pub views: Vec<View>,
}

impl Scene {
    pub fn table_rows(&self) -> usize {
        self.elements.len() + self.wave_edges.len()
    }

    /// Baseband traces in a frame, after folding.
    pub fn traces(&self) -> usize {
        self.first_trace(self.transmit_rows.len())
    }

    /// The baseband trace of a transmit's receiver 0. When folded, transmit t has receivers 0 to t.
    pub fn first_trace(&self, transmit: usize) -> usize {
        if self.folded { transmit * (transmit + 1) / 2 } else { transmit * self.elements.len() }
    }

    /// The recorded traces that are added into each baseband trace: one, or a reciprocal pair.
    pub fn sources(&self) -> impl Iterator<Item = [u32; 2]> {
        let receivers = self.elements.len();
        (0..self.transmit_rows.len()).flat_map(move |t| {
            let pair =
                move |r: usize| [t * receivers + r, if self.folded { r * receivers + t } else { t * receivers + r }];
            (0..if self.folded { t + 1 } else { receivers }).map(move |r| pair(r).map(|trace| trace as u32))
        })
    }

    /// The delay of the record's last sample. A round trip that is later, or below 0, hears nothing.
    pub fn last_delay(&self) -> u32 {
        ((((self.plan.sampling.samples - 1) * self.band.up) << FRACTION_BITS) / self.band.down) as u32
    }

    /// Planes in an image: the envelope, or the real and imaginary parts.
    pub fn image_planes(&self) -> usize {
        if matches!(self.plan.output, Output::Complex | Output::Doppler(_)) { 2 } else { 1 }
    }

    /// `Dir`, if the view uses it.
    pub fn given_weights(&self, view: ViewId) -> Option<&[f32]> {
        match &self.plan.weights {
            Weights::Given { values, .. } if view == ViewId::Image => Some(values),
            _ => None,
        }
    }

    /// The power of two that undoes the scaling of `Dir` in the image.
    pub fn gain_exponent(&self) -> i32 {
        match self.plan.weights {
            Weights::Given { exponent, .. } => exponent * if self.wave_edges.is_empty() { 2 } else { 1 },
            Weights::Angle { .. } => 0,
        }
    }
}
