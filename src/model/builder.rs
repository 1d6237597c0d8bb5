//! The methods by which a program describes its acquisition.

use std::sync::Arc;

use super::bone::{Bone, Refine, RefineFrom};
use super::ensemble::{Ensemble, Filter};
use super::frames::Layout;
use super::medium::{GivenTimes, Lens, Medium, Paths, SpeedMap};
use super::numbers::Numbers;
use super::plan::{Placement, Plan, Processor};
use super::probe::{Probe, Transmits};
use super::product::{Beamformer, EnvelopeClass, Keep, MotionCorrection, Product};
use super::sampling::Sampling;
use super::scan::{Grid, Scan};
use super::sequence::{Sequence, Wiring};
use super::weights::{Weights, Window};
use crate::error::{Error, Kind, Result};

impl Plan {
    /// `speed_m_s` is the one speed, or that of the skin.
    pub fn new(probe: Probe, sampling: Sampling, scan: Scan, speed_m_s: f64) -> Self {
        Self {
            transmits: Transmits::Single((0..probe.elements()).collect()),
            probe,
            element_y_m: Vec::new(),
            sequence: Sequence::default(),
            sampling,
            layout: Layout::Packed,
            scan,
            medium: Medium::uniform(speed_m_s),
            needs_surfaces: false,
            weights: Weights::default(),
            keep: Keep::Nothing,
            beamformer: Beamformer::DelayAndSum,
            product: Product::Envelope,
            envelope_class: EnvelopeClass::Single,
            ensemble: Ensemble::default(),
            motion: MotionCorrection::Auto,
            placement: Placement { processor: Processor::Auto, device: None },
            fault: None,
        }
    }

    /// Takes a value that may have been refused, and keeps the first error for the check.
    fn with<T>(mut self, value: Result<T>, set: impl FnOnce(&mut Self, T)) -> Self {
        match value {
            Ok(value) => set(&mut self, value),
            Err(error) => self.fault = self.fault.or(Some(error)),
        }
        self
    }

    /// Changes the bone. Its options may come before the method that gives it a surface.
    fn with_bone(mut self, change: impl FnOnce(&mut Bone)) -> Self {
        let speed_m_s = self.medium.water_speed_m_s;
        change(self.medium.bone.get_or_insert(Bone { surfaces: 0, ..Bone::new(speed_m_s, speed_m_s) }));
        self
    }

    /// Each element's y, which makes the probe a matrix array. A scan with no y is then the slice at y = 0.
    pub fn element_y(self, y_m: Vec<f64>) -> Self {
        Self { element_y_m: y_m, ..self }
    }

    /// What the probe fires.
    pub fn transmits(self, transmits: Transmits) -> Self {
        Self { transmits, ..self }
    }

    /// The 0-based element on each channel, for each transmit or once for all.
    pub fn receive_elements(self, rows: &[Vec<Option<usize>>]) -> Self {
        let channels = rows.first().map_or(0, Vec::len);
        let wiring = if channels > 0 && rows.iter().all(|row| row.len() == channels) {
            Wiring::new([rows.len(), channels], self.probe.elements(), |row, channel| Ok(rows[row][channel]))
        } else {
            let message =
                "The rows of `receive_elements` differ in length, or are empty. Give None for a channel that is off.";
            Err(Error::new(Kind::Size, message))
        };
        self.with(wiring, |plan, wiring| plan.sequence.wiring = Some(wiring))
    }

    /// A factor for each transmit.
    pub fn transmit_gains(mut self, gains: Vec<f64>) -> Self {
        self.sequence.gains = gains;
        self
    }

    /// The time of each transmit's first sample, in place of the sampling's one.
    pub fn start_times(mut self, starts_s: Vec<f64>) -> Self {
        (self.sampling.start_s, self.sequence.late_s) = (0.0, starts_s);
        self
    }

    /// Corrects for a lens on the array.
    pub fn lens(mut self, thickness_m: f64, speed_m_s: f64) -> Self {
        (self.medium.paths, self.medium.lens) = (Paths::Refracted, Some(Lens::of_thickness(thickness_m, speed_m_s)));
        self
    }

    /// Finds a plate of bone in every frame, and corrects for it.
    pub fn skull(self, bone_speed_m_s: f64, brain_speed_m_s: f64) -> Self {
        self.half_space(bone_speed_m_s).with_bone(|bone| (bone.surfaces, bone.brain_speed_m_s) = (2, brain_speed_m_s))
    }

    /// Finds the surface of a solid in every frame, and corrects for it.
    pub fn half_space(mut self, speed_m_s: f64) -> Self {
        self.medium.paths = Paths::Refracted;
        self.with_bone(|bone| *bone = Bone { surfaces: 1, ..bone.with_speeds([speed_m_s; 2]) })
    }

    /// Gives the bone another speed along it than across it. Cortical bone has a `shape` of about 1.4.
    pub fn anisotropic_bone(self, speeds_m_s: [f64; 2], shape: f64) -> Self {
        self.with_bone(|bone| *bone = Bone { anisotropy_shape: shape, ..bone.with_speeds(speeds_m_s) })
    }

    /// The thickness to assume where the inner surface is hidden.
    pub fn assumed_thickness(self, thickness_m: f64) -> Self {
        self.with_bone(|bone| bone.assumed_thickness_m = Some(thickness_m))
    }

    /// Measures the aberration that is left in every frame, and not only where the inner surface is in doubt.
    pub fn refine(self) -> Self {
        self.refinement(Refine::Always, RefineFrom::Auto)
    }

    /// Says when that aberration is measured, and from which echoes.
    pub fn refinement(self, when: Refine, from: RefineFrom) -> Self {
        self.with_bone(|bone| (bone.refine, bone.refine_from) = (when, from))
    }

    /// Predicts the echoes that bounced between the probe, the scalp and the skull, and subtracts them.
    pub fn remove_reverberation(self) -> Self {
        self.with_bone(|bone| bone.removes_reverberation = true)
    }

    /// Searches only the first frame of each call.
    pub fn search_once(self) -> Self {
        self.with_bone(|bone| bone.searches_once = true)
    }

    /// Smooths supplied surfaces over this length.
    pub fn smooth_surfaces(self, length_m: f64) -> Self {
        self.with_bone(|bone| bone.smoothing_m = length_m)
    }

    /// The least and greatest depth at which to look for the outer surface.
    pub fn outer_depths(self, range_m: [f64; 2]) -> Self {
        self.with_bone(|bone| bone.outer_range_m = Some(range_m))
    }

    /// The least and greatest thickness at which to look for the inner surface.
    pub fn bone_thicknesses(self, range_m: [f64; 2]) -> Self {
        self.with_bone(|bone| bone.thickness_range_m = Some(range_m))
    }

    /// Uses these one-way times, `[element][pixel]`, as [`Product::Times`] gives them.
    pub fn travel_times(mut self, seconds: Vec<f32>) -> Self {
        self.medium.paths = Paths::Given(Arc::new(GivenTimes { seconds, shares: Vec::new() }));
        self
    }

    /// Uses the first arrivals through speeds on a grid, `[column][row]`.
    pub fn speed_map(self, grid: Grid, speeds_m_s: Vec<f32>) -> Self {
        self.with(SpeedMap::new(grid, Numbers::Single(&speeds_m_s)), |plan, map| plan.medium.paths = Paths::Mapped(map))
    }

    /// Weighs each element by its ray's angle, up to a half-angle, unless the plan has [`weights`](Self::weights).
    pub fn aperture(self, acceptance_rad: f64, window: Window) -> Self {
        self.with(Weights::of_angle(acceptance_rad, window), |plan, weights| {
            if matches!(plan.weights, Weights::Angle { .. }) {
                plan.weights = weights;
            }
        })
    }

    /// Uses these weights: `[element][slice][row][column]` on a grid, and `[element][pixel]` on a list.
    pub fn weights(self, weights: Vec<f32>) -> Self {
        self.with(Weights::given(Numbers::Single(&weights)), |plan, weights| plan.weights = weights)
    }

    /// What is left unsummed.
    pub fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// How the receivers become one value.
    pub fn beamformer(self, beamformer: Beamformer) -> Self {
        Self { beamformer, ..self }
    }

    /// What the image holds.
    pub fn product(self, product: Product) -> Self {
        Self { product, ..self }
    }

    /// The clutter filter of flow. Without this it is chosen from each block.
    pub fn filter(self, filter: Filter) -> Self {
        Self { ensemble: self.ensemble.with_filter(filter), ..self }
    }

    /// Cuts the frames of a call into blocks of `length`, each `step` after the last.
    pub fn blocks(mut self, length: usize, step: usize) -> Self {
        (self.ensemble.length, self.ensemble.step) = (Some(length), Some(step));
        self
    }

    /// The decibels over the noise's rms that a bubble must have. Otherwise the frames' own noise sets them.
    pub fn bubble_threshold(mut self, decibels: f64) -> Self {
        self.ensemble.threshold_db = Some(decibels);
        self
    }

    /// Compounded frames per second, which velocity and the high-pass filter need.
    pub fn frame_rate(mut self, rate_hz: f64) -> Self {
        self.ensemble.frame_rate_hz = Some(rate_hz);
        self
    }

    /// Firings per second, where they follow each other evenly. It gives the frame rate, and compounding then allows for
    /// the blood's motion between them. The transmits must have been set.
    pub fn pulse_repetition_frequency(mut self, rate_hz: f64) -> Self {
        self.ensemble.fires_evenly = true;
        let transmits = self.transmits.count();
        self.frame_rate(rate_hz / transmits as f64)
    }

    /// Whether the head's motion is undone.
    pub fn motion_correction(self, motion: MotionCorrection) -> Self {
        Self { motion, ..self }
    }

    /// Where to run.
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }
}
