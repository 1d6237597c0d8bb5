//! The description of an acquisition and the image wanted from it.

use super::bone::Bone;
use super::ensemble::Ensemble;
use super::frames::Layout;
use super::medium::{Lens, Medium};
use super::probe::{Probe, Transmits};
use super::product::{Beamformer, EnvelopeClass, Keep, MotionCorrection, Product};
use super::sampling::Sampling;
use super::scan::Scan;
use super::sequence::Sequence;
use super::weights::Weights;
use crate::error::{Error, G, Result, fail};
use crate::limits;
use crate::numerics::span;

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

/// An acquisition, and the image that is wanted from it. Its [`Session`](crate::Session) checks it, and gives any error
/// with the first image.
///
/// Unless its methods say otherwise, each element fires in turn, the medium has one speed, and the image is the
/// envelope of a plain sum.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plan {
    pub(crate) probe: Probe,
    /// Each element's y. Once the plan is checked, it has these in a volume, and none in a plane.
    pub(crate) element_y_m: Vec<f64>,
    pub(crate) transmits: Transmits,
    pub(crate) sequence: Sequence,
    /// Once the plan is checked, its start is the earliest of any record.
    pub(crate) sampling: Sampling,
    pub(crate) layout: Layout,
    pub(crate) scan: Scan,
    pub(crate) medium: Medium,
    /// Whether every call must supply the bone's surfaces, because its frames hold no echoes.
    pub(crate) needs_surfaces: bool,
    pub(crate) weights: Weights,
    pub(crate) keep: Keep,
    pub(crate) beamformer: Beamformer,
    pub(crate) product: Product,
    pub(crate) envelope_class: EnvelopeClass,
    /// What a session starts with. Each call may bring another.
    pub(crate) ensemble: Ensemble,
    pub(crate) motion: MotionCorrection,
    pub(crate) placement: Placement,
    /// The first value that a method refused, or what the check found.
    pub(crate) fault: Option<Error>,
}

impl Plan {
    /// Whether the rays run in three dimensions.
    pub(crate) fn is_volume(&self) -> bool {
        !self.element_y_m.is_empty()
    }

    /// Whether the elements lie at more than one y.
    pub(crate) fn is_matrix(&self) -> bool {
        let [front, back] = span(&self.element_y_m);
        front < back
    }

    /// The least and the greatest of the elements' x, and of their y.
    pub(crate) fn array_spans_m(&self) -> [[f64; 2]; 2] {
        [span(&self.probe.x_m), span(&self.element_y_m)]
    }

    /// An element's `[x, y, z]`.
    pub(crate) fn element_m(&self, element: usize) -> [f64; 3] {
        [self.probe.x_m[element], self.element_y_m.get(element).copied().unwrap_or(0.0), self.probe.z_m[element]]
    }

    /// Whether the array has one depth at each x, as a row, a flat array and a cylinder along y do.
    pub(crate) fn is_even_along_y(&self) -> bool {
        let Probe { x_m, z_m } = &self.probe;
        let mut by_x = Vec::from_iter(0..x_m.len());
        by_x.sort_by(|&a, &b| x_m[a].total_cmp(&x_m[b]));
        let [front, back] = span(&self.element_y_m);
        // Neighbours in x that are far apart in depth lie on different rows.
        let is_gentle = |pair: &[usize]| (z_m[pair[0]] - z_m[pair[1]]).abs() <= 4.0 * (x_m[pair[1]] - x_m[pair[0]]);
        back <= front || by_x.windows(2).all(is_gentle)
    }

    /// The wavelength in the water layer, which is the back ends' unit of length.
    pub(crate) fn wavelength_m(&self) -> f64 {
        self.medium.water_speed_m_s / self.sampling.center_hz
    }

    /// The greatest depth at which the skin starts.
    pub(crate) fn deepest_skin_m(&self) -> f64 {
        self.medium.lens.as_ref().map_or(self.probe.face_m(), |lens| span(&lens.surface.z)[1])
    }

    /// The depths that are searched for the bone's outer surface, and the thicknesses for its inner one. Either may be
    /// empty, which matters only to a call that searches.
    pub(crate) fn search_ranges_m(&self, bone: &Bone) -> [[f64; 2]; 2] {
        /// How far under the lens its echo has died away, in wavelengths.
        const LENS_ECHO: f64 = 1.5;
        /// The thinnest bone whose two echoes stand apart, in its own wavelengths.
        const THINNEST: f64 = 5.0 / 6.0;
        let (skin_m, deepest_m) = (self.deepest_skin_m(), bone.deepest_outer_m);
        let depths_m = match bone.outer_range_m {
            Some([least, most]) => [least.max(skin_m), most.min(deepest_m.unwrap_or(most))],
            None => [skin_m + LENS_ECHO * self.wavelength_m(), deepest_m.unwrap_or(self.probe.face_m() + 20e-3)],
        };
        let thickest_m = if bone.deepest_m.is_finite() { bone.deepest_m - depths_m[0] } else { 10e-3 };
        [depths_m, bone.thickness_range_m.unwrap_or([THINNEST * bone.speed_m_s / self.sampling.center_hz, thickest_m])]
    }

    /// Refuses ranges that leave nothing to search.
    pub(crate) fn expect_search_ranges(&self, bone: &Bone) -> Result<()> {
        let searches = [
            ("outer surface would run from a depth", "`outer_depth_range` and `outer_end_row`"),
            ("inner surface would run from a thickness", "`bone_thickness_range` and `inner_end_row`"),
        ];
        let mut ranges = self.search_ranges_m(bone).into_iter().zip(searches).take(bone.surfaces);
        if let Some(([least, most], (search, settings))) = ranges.find(|([least, most], _)| least >= most) {
            fail!(
                Value,
                "The search for the {search} of {} m to {} m, which leaves nothing. Check {settings}.",
                G(least),
                G(most)
            );
        }
        Ok(())
    }

    /// The greatest depth whose echo could be in the record, if there were no bone.
    pub(crate) fn deepest_recorded_m(&self) -> f64 {
        let lens_s = |lens: &Lens| (span(&lens.surface.z)[0] - self.probe.face_m()).max(0.0) / lens.speed_m_s;
        let in_skin_s = self.one_way_s() - self.medium.lens.as_ref().map_or(0.0, lens_s);
        self.deepest_skin_m() + in_skin_s * self.medium.water_speed_m_s
    }

    /// The same, after the least depth that is in it.
    pub(crate) fn recorded_depths_m(&self) -> [f64; 2] {
        let one_way_s = (self.sampling.samples - 1) as f64 / self.sampling.rate_hz / 2.0;
        [self.deepest_recorded_m() - one_way_s * self.medium.water_speed_m_s, self.deepest_recorded_m()]
    }

    /// Half the time from the first firing to the record's end.
    fn one_way_s(&self) -> f64 {
        let first_s = match &self.transmits {
            Transmits::Single(_) => 0.0,
            Transmits::Delayed(waves) => waves.iter().map(|delays| span(delays)[0]).fold(f64::INFINITY, f64::min),
        };
        let start_s = self.sampling.start_s + self.sequence.late_s.iter().copied().fold(0.0, f64::max);
        (start_s + (self.sampling.samples - 1) as f64 / self.sampling.rate_hz - first_s) / 2.0
    }

    /// The samples, channels and transmits of a frame.
    pub(crate) fn frame_shape(&self) -> [usize; 3] {
        let channels = self.sequence.wiring.as_ref().map_or(self.probe.elements(), |wiring| wiring.channels);
        [self.sampling.samples, channels, self.transmits.count()]
    }

    /// The transmits that are summed as one. Those of a plain sequence, and those that are kept, each stand alone.
    pub(crate) fn shots(&self) -> Vec<Vec<usize>> {
        if self.sequence.is_plain() || self.keep == Keep::Transmits {
            (0..self.transmits.count()).map(|transmit| vec![transmit]).collect()
        } else {
            self.sequence.shots(&self.transmits, self.probe.elements())
        }
    }

    /// How many images a frame or a block gives, if they have a dimension of their own.
    pub(crate) fn kept(&self) -> Option<usize> {
        match (self.product, self.keep) {
            (Product::Times, _) | (_, Keep::Receivers) => Some(self.probe.elements()),
            (Product::Vector, _) => Some(self.velocity_axes().len()),
            (_, Keep::Transmits) => Some(self.transmits.count()),
            (_, Keep::Nothing) => None,
        }
    }

    /// Roughly how many grains of speckle the image holds, if each is a wavelength across.
    pub(crate) fn grains(&self) -> usize {
        let across = self.scan.box_m().map(|[low, high]| 1.0 + (high - low) / self.wavelength_m());
        self.scan.pixels().min(across.iter().product::<f64>() as usize)
    }

    /// The axes along which a velocity has parts.
    pub(crate) fn velocity_axes(&self) -> &'static [usize] {
        if self.is_volume() { &[0, 1, 2] } else { &[0, 2] }
    }

    /// Whether each transmit is a wave of its own that lights the whole image, so that flow can compare theirs.
    pub(crate) fn has_angles(&self) -> bool {
        let count = self.transmits.count();
        matches!(self.transmits, Transmits::Delayed(_))
            && !self.sequence.is_focused
            && self.beamformer == Beamformer::DelayAndSum
            && (2..=limits::ANGLES).contains(&self.shots().len())
            && count.is_multiple_of(self.shots().len())
    }

    /// Roughly the host memory that the geometry takes.
    pub(crate) fn bytes(&self) -> usize {
        let points: usize = self.scan.coordinates_m().map(size_of_val).iter().sum();
        let points = points + size_of_val(self.scan.y_m()) + size_of_val(&self.element_y_m[..]);
        self.weights.bytes() + self.medium.bytes() + points + 2 * size_of_val(&self.probe.x_m[..])
    }
}
