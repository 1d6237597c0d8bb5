//! What casting rays and weighing them takes. `kernels/scene.cuh` has the twins of these constants and types.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};

/// Surfaces are sampled at nodes this far apart.
pub const NODE_SPACING: f32 = 0.25;
/// The most surfaces above a pixel: lens, outer and inner.
pub const LEVELS: usize = 3;
/// A delayed transmit fades out over this change of the ray's sine beyond its edge.
pub const WAVE_FADE: f32 = 0.1;
/// The squared sines of the angles to a face's normal, in the bone, at which a ray starts to lose weight and has none
/// left. They are those of 65 and 80 degrees.
pub const GRAZING_START: f32 = 0.8214;
pub const GRAZING_END: f32 = 0.9698;
/// Keeps a leg of no length from dividing by zero.
pub const SHORTEST_LEG: f32 = 1e-6;
/// A leg shorter than this does not run along the bone. Where two faces meet, its direction is only rounding.
pub const SHORTEST_GRAZING_LEG: f32 = 0.25;

/// The nodes that every surface is sampled at.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Lattice {
    pub elements: u32,
    /// Nodes on each surface: an odd number, or 0 if there is no surface.
    pub nodes: u32,
    pub first_node_x: f32,
    /// The search for the least time adds integer keys, `time * key_scale << key_shift | node / 2`.
    pub key_scale: f32,
    pub key_shift: u32,
    /// A pixel this close under a surface is on it.
    pub on_surface: f32,
}

/// The layers of one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Layering {
    /// From the top.
    pub slowness: [f32; LEVELS + 1],
    /// In the bone, a ray's speed is `1 + p (a[0] + p a[1])` times that across it, where `p` is the squared sine of its
    /// angle to the normal of the face that it came in by.
    pub anisotropy: [f32; 2],
    /// How many surfaces part the layers.
    pub surfaces: u32,
    /// The layer whose leg gives a ray its angle.
    pub water: u32,
    /// The layer in which a ray may run along a face; past the last if there is none.
    pub bone: u32,
    /// The layer whose rays take the face's delay as they enter it; past the last if there is none.
    pub delayed: u32,
    /// The screens that make up that delay. The first lies on the face. The others are read at even steps from where a ray
    /// crosses the face towards its element.
    pub screens: u32,
    /// How far beyond its two ends, in x, a ray may cross a surface.
    pub reach: f32,
}

impl Layering {
    pub fn is_anisotropic(&self, layer: usize) -> bool {
        layer == self.bone as usize && self.anisotropy != [0.0; 2]
    }
}

/// A point of a surface.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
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
    /// The neighbour's delay less the edge's, as it was before any rounding.
    pub step: [f32; 2],
    /// By how much rounding may have let another element arrive before an edge.
    pub slack: f32,
}

/// How a source that is no element reaches a pixel.
#[derive(Clone, Copy, Debug)]
pub enum WaveKind {
    /// A plane or diverging wave: with its first pulse, and faded outside its edges.
    Front,
    /// One of a focused sequence: see `src/backend/cpu/beam.rs`.
    Beam,
    /// One element, with that element's weight.
    Element,
}

/// A source that is no element. `kernels/scene.cuh` has its twin.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Wave {
    pub edges: WaveEdges,
    /// A [`WaveKind`].
    pub kind: u32,
    /// What its phase has on top of its time.
    pub turn: f32,
}

/// A typical pulse lasts this many periods each way.
pub const PULSE_REACH: f32 = 2.0;
/// Within a beam its pulses add up to over 0.3 of their sum, and beside it, where only an end's wave comes, to 0.15. The
/// weight rises from this share to one and a half times it.
pub const BEAM_COHERENCE: f32 = 0.17;
/// Fewer pulses than this are a grating lobe. The weight is 0 at three fifths of it.
pub const BEAM_PULSES: f32 = 5.0;
/// The sum of a smooth wave's pulses lags the first of them by this many periods, for each axis of the array.
pub const FRESNEL_LAG: f32 = 0.125;

/// 1 up to `u` = 0, and 0 from `u` = 1.
#[inline(always)]
pub fn fade(u: f32) -> f32 {
    if u <= 0.0 {
        1.0
    } else if u >= 1.0 {
        0.0
    } else {
        (FRAC_PI_2 * u).cos().powi(2)
    }
}

/// The share of its weight that a ray keeps, from the squared sine of its angle to a face's normal in the bone.
///
/// Rays that run along the bone all leave it at the critical angle. So they reach a whole line of pixels at one time,
/// and would draw any echo as that line.
#[inline(always)]
pub fn grazing_share(squared_sine: f32) -> f32 {
    fade((squared_sine - GRAZING_START) * (1.0 / (GRAZING_END - GRAZING_START)))
}
