//! The bone as it lies in one frame.

use crate::numerics::Sheet;

/// The confidence from which a surface counts as found.
pub const FOUND: f64 = 0.5;
/// The most delay screens that a skull has, with the one on its deepest face.
pub const MOST_SCREENS: usize = 4;

/// The bone's surfaces in one frame, found or supplied, with all else that is known of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skull {
    /// Strictly increasing.
    pub x_m: Vec<f64>,
    /// In a volume, the y of each run of depths, strictly increasing. One run is the same at every y. Empty in a plane.
    pub y_m: Vec<f64>,
    /// The depths of each surface, outer first; NaN where it was not found. In a volume each has a run of depths
    /// along x for every one of `y_m`.
    pub z_m: Vec<Vec<f64>>,
    /// For each surface, from 0 to 1.
    pub confidence: Vec<f64>,
    /// As the depths: where a face was seen, and not continued or assumed.
    pub measured: Vec<Vec<bool>>,
    /// At each point of a face, the time that a ray takes on top of its path as it crosses the deepest face.
    pub delay_s: Vec<f64>,
    /// Up to three further screens, each like `delay_s`. With `n` of them, a ray reads the `k`th where it has come the
    /// share `k / (n + 1)` of the way from its crossing of the deepest face to its element, in x and y.
    pub screens_s: Vec<Vec<f64>>,
    /// What the frame shows of the window, if it was searched or refined.
    pub quality: Option<Quality>,
    /// By how many dB the echoes just under the bone fell, if its reverberation was removed.
    pub removed_db: Option<f64>,
    /// The depth of the reverberation that came with supplied faces.
    pub(crate) given_reverberation_m: Option<f64>,
    /// Why the faces may be wrong, or are missing.
    pub(crate) doubts: Vec<Doubt>,
}

/// How good a window the probe lies on. What cannot be measured is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// The bone's thickness under the probe's middle.
    pub thickness_m: f64,
    /// The angles by which its outer face goes deeper there, along x and along y.
    pub tilt_rad: [f64; 2],
    /// The coherence factor of the brain's echoes, from 0 to 1.
    pub coherence: f64,
    /// The depth at which those fall to 6 dB over the noise, or else the end of the record.
    pub penetration_m: f64,
    /// The depth down to which reverberation outweighs them, after any removal.
    pub reverberation_m: f64,
}

impl Skull {
    /// Surfaces that are taken on trust, with no delay. `y_m` is empty in a plane.
    pub fn new(x_m: Vec<f64>, y_m: Vec<f64>, z_m: Vec<Vec<f64>>) -> Self {
        let measured = z_m.iter().map(|z_m| z_m.iter().map(|z| !z.is_nan()).collect()).collect();
        let delay_s = vec![0.0; x_m.len() * y_m.len().max(1)];
        let skull = Self { x_m, y_m, z_m, measured, delay_s, ..Self::default() };
        Self { confidence: skull.placed().map(f64::from).collect(), ..skull }
    }

    /// The x and the y of a face's points.
    pub(crate) fn axes_m(&self) -> [&[f64]; 2] {
        [&self.x_m, &self.y_m]
    }

    /// A face as a spline, if it is there.
    pub(crate) fn face(&self, surface: usize) -> Option<Sheet> {
        Sheet::through(&self.x_m, &self.y_m, self.z_m.get(surface)?)
    }

    pub(crate) fn bytes(&self) -> usize {
        let numbers: usize = self
            .z_m
            .iter()
            .chain(&self.screens_s)
            .chain([&self.x_m, &self.delay_s])
            .map(|all| size_of_val(&all[..]))
            .sum();
        numbers + self.measured.len() * self.delay_s.len()
    }

    /// Whether each face has a depth anywhere, be it seen or assumed.
    pub fn placed(&self) -> impl Iterator<Item = bool> {
        self.z_m.iter().map(|depths| depths.iter().any(|depth| !depth.is_nan()))
    }

    /// Whether each face was seen anywhere.
    pub fn found(&self) -> impl Iterator<Item = bool> {
        self.measured.iter().map(|seen| seen.contains(&true))
    }

    /// Whether anything speaks against the outer face.
    pub(crate) fn doubts_outer_face(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.first_surface() == Some(0))
    }

    /// Leaves a face that is in doubt only the least confidence that a found one has.
    pub(crate) fn lower_confidence(&mut self) {
        let first = self.doubts.iter().filter_map(Doubt::first_surface).min().unwrap_or(usize::MAX);
        self.confidence.iter_mut().skip(first).for_each(|confidence| *confidence = confidence.min(FOUND));
    }

    /// The screen on the deepest face, and then the others.
    pub(crate) fn all_screens_s(&self) -> impl Iterator<Item = &Vec<f64>> {
        [&self.delay_s].into_iter().chain(&self.screens_s)
    }

    pub(crate) fn has_delay(&self) -> bool {
        self.all_screens_s().flatten().any(|&delay| delay != 0.0)
    }
}

/// A reason not to trust a frame's surfaces. Depths and thicknesses are those in the middle of what was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// The skull's echo reaches the digitiser's limit.
    Clipped,
    /// The brightest ridge is the lens's own echo, going back and forth.
    LensRings,
    /// The brightest ridge has no second face and hides nothing, so it was not taken for bone.
    SoftTissue { depth_m: f64 },
    /// It has a second face, but neither hides what is under it nor refracts as bone does.
    NoShadow { depth_m: f64 },
    /// The parabola that was asked for misses a face's echoes by this rms.
    NoParabola { misfit_m: f64 },
    /// Another ridge could be the outer face.
    RivalOuter { depth_m: f64, rival_m: f64 },
    /// Another ridge could be the inner face.
    RivalInner { thickness_m: f64, rival_m: f64 },
    /// The inner face lies where an echo of something above it comes a second time.
    Reverberation { thickness_m: f64 },
    /// The bone's inside scatters about as much as a face reflects.
    Porous,
    /// The two faces' echoes overlap.
    Unresolved { thickness_m: f64 },
    /// The array is this wide, and needs that width to tell a face's slope.
    SmallArray { width_m: f64, needed_m: f64 },
    /// The inner face turns steeply away from the outer one.
    Swerve,
    /// Only this share of the inner face mirrors a wave well inside a matrix's rim.
    Rim { share: f64 },
    /// Only this share of a face was seen.
    Unlit { surface: usize, share: f64 },
    /// No wave meets the outer face within this angle of its normal.
    Oblique { angle_rad: f64 },
    /// A wave's grating lobe meets the outer face squarely.
    GratingLobe,
    /// A face of a volume bends too finely for rays to follow.
    Rough,
    /// The brain's echoes were too weak to refine from.
    NotRefined,
}

impl Doubt {
    /// The first of the surfaces that it speaks against.
    pub fn first_surface(&self) -> Option<usize> {
        match *self {
            Self::NotRefined => None,
            Self::Unlit { surface, .. } => Some(surface),
            Self::RivalInner { .. }
            | Self::Reverberation { .. }
            | Self::Porous
            | Self::Unresolved { .. }
            | Self::SmallArray { .. }
            | Self::Swerve
            | Self::Rim { .. }
            | Self::Oblique { .. } => Some(1),
            Self::Clipped
            | Self::Rough
            | Self::LensRings
            | Self::GratingLobe
            | Self::SoftTissue { .. }
            | Self::NoShadow { .. }
            | Self::NoParabola { .. }
            | Self::RivalOuter { .. } => Some(0),
        }
    }
}
