//! The plan as release 0.2 made it public: a view of one that has a grid, layers and a plain sum.
#![allow(deprecated)]

use crate::call::{Call, EnsembleFields, check_ensemble};
use crate::error::{Result, Warning, fail};
use crate::numerics::Polyline;
use crate::plan::{
    self, Beamformer, Bone, BoneOptions, Ensemble, EnvelopeClass, Filter, Frames, Grid, Keep, Layout, Paths, Placement,
    Probe, Product, Sampling, Scan, Surfaces, Transmits, Weights,
};

/// What to take out of an ensemble before estimating flow.
#[deprecated(note = "it has no bands or high-pass filter: use tui::Filter")]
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
#[deprecated(note = "it has no blocks: use tui::Product and tui::Plan::filter")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doppler {
    /// The clutter filter.
    pub clutter: Clutter,
    /// Compounded frames per second if the image is velocity; `None` if it is power.
    pub velocity_frame_rate_hz: Option<f64>,
}

impl Doppler {
    fn view(ensemble: Ensemble) -> Option<Self> {
        let clutter = match ensemble.filter {
            _ if ensemble.length.or(ensemble.burst).is_some() => return None,
            Filter::None => Clutter::None,
            Filter::Polynomial(degree) => Clutter::Polynomial(degree),
            Filter::Svd(vectors) => Clutter::Svd(vectors),
            Filter::SvdBand(..) | Filter::HighPass(_) => return None,
        };
        Some(Self { clutter, velocity_frame_rate_hz: ensemble.frame_rate_hz })
    }

    fn ensemble(self) -> Ensemble {
        let filter = match self.clutter {
            Clutter::None => Filter::None,
            Clutter::Polynomial(degree) => Filter::Polynomial(degree),
            Clutter::Svd(vectors) => Filter::Svd(vectors),
        };
        Ensemble { filter, length: None, step: None, burst: None, frame_rate_hz: self.velocity_frame_rate_hz }
    }
}

/// What a call returns.
#[deprecated(note = "it has no coherence or times: use tui::Product")]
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

/// What the sound travels through. Type 1 has neither lens nor bone.
#[deprecated(note = "it has no maps or given times: use the methods of tui::Plan")]
#[derive(Clone, Debug)]
pub struct Medium {
    /// The speed under the lens, in skin or water.
    pub water_speed_m_s: f64,
    /// The layer between the elements and the skin.
    pub lens: Option<Lens>,
    /// The plate or half-space under the skin.
    pub bone: Option<Bone>,
}

/// The probe's lens.
#[deprecated(note = "use tui::Plan::lens")]
#[derive(Clone, Debug)]
pub struct Lens {
    /// Its sound speed.
    pub speed_m_s: f64,
    /// Its surface.
    pub surface: Polyline,
    /// For each element, how much later than the straight ray `LensArrivalTime` arrives along the surface.
    /// Empty when the times are computed.
    pub lateness_s: Vec<Polyline>,
}

/// All that an upload of a grid in type 1 or 2 says.
#[deprecated(note = "it has no lists of pixels, type 3 or other sums: use tui::Plan and tui::Session")]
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
    /// The wavelength in the water layer.
    pub fn wavelength_m(&self) -> f64 {
        self.medium.water_speed_m_s / self.sampling.center_hz
    }

    /// Roughly the host memory that the geometry takes.
    pub fn bytes(&self) -> usize {
        let points = self.grid.x_m.len() + self.grid.z_m.len() + 2 * self.probe.elements();
        self.weights.bytes() + self.whole_medium().bytes() + points * size_of::<f64>()
    }

    fn whole_medium(&self) -> plan::Medium {
        let Medium { water_speed_m_s, lens, bone } = self.medium.clone();
        let lens = lens.map(|lens| plan::Lens {
            speed_m_s: lens.speed_m_s,
            surface: lens.surface,
            extra_delays_s: lens.lateness_s,
        });
        plan::Medium { lens, bone, ..plan::Medium::uniform(water_speed_m_s) }
    }

    fn view(plan: plan::Plan, ensemble: Option<Ensemble>) -> Option<Self> {
        let plan::Plan { probe, transmits, sampling, layout, medium, weights, placement, .. } = plan;
        if !plan.sequence.is_plain() || !plan.element_y_m.is_empty() {
            return None;
        }
        let (Scan::Grid(grid), Keep::Nothing, Beamformer::DelayAndSum) = (plan.scan, plan.keep, plan.beamformer) else {
            return None;
        };
        let output = match (plan.product, plan.envelope_class) {
            (Product::Envelope, EnvelopeClass::LikeData) => Output::LikeData,
            (Product::Envelope, EnvelopeClass::Single) => Output::Single,
            (Product::Envelope, EnvelopeClass::Int32) => Output::Int32,
            (Product::Complex, _) => Output::Complex,
            (Product::Power | Product::Velocity, _) => Output::Doppler(Doppler::view(ensemble?)?),
            (Product::Filtered | Product::Coherence | Product::Times, _) => return None,
        };
        let refracting = match medium.paths {
            Paths::Straight => false,
            Paths::Refracted if medium.curved_face.is_none() && medium.bone_options == BoneOptions::default() => true,
            _ => return None,
        };
        let lens = medium.lens.map(|lens| Lens {
            speed_m_s: lens.speed_m_s,
            surface: lens.surface,
            lateness_s: lens.extra_delays_s,
        });
        let medium = Medium { water_speed_m_s: medium.water_speed_m_s, lens, bone: medium.bone };
        Some(Self { refracting, probe, transmits, sampling, layout, grid, medium, weights, output, placement })
    }
}

impl<'a> Call<'_, 'a> {
    /// Checks `Setup` and the geometry, and copies them.
    #[deprecated(note = "Gateway::prepare checks any call")]
    pub fn plan(&self, warnings: &mut Vec<Warning>) -> Result<Plan> {
        let plan = self.read_plan(warnings)?;
        let (_, ensemble) = self.read_ensemble(&plan, &EnsembleFields::default())?;
        match Plan::view(plan, ensemble) {
            Some(plan) => Ok(plan),
            None => {
                fail!(Value, "This call has settings that model::Plan cannot hold. Check it with Gateway::prepare.")
            }
        }
    }

    /// Checks `RfData` against a plan.
    #[deprecated(note = "Gateway::prepare checks any call")]
    pub fn frames<'p>(&self, plan: &'p Plan) -> Result<Frames<'p>>
    where
        'a: 'p,
    {
        let shape = [plan.sampling.samples, plan.probe.elements(), plan.transmits.count()];
        let frames = self.frames_of(shape, &plan.layout, &plan.transmits)?;
        if let Output::Doppler(doppler) = plan.output {
            check_ensemble(&doppler.ensemble(), Product::Power, frames.count)?;
        }
        Ok(frames)
    }

    /// `Setup.Surfaces`: none to search for them, or `None` if this `Setup` leaves the choice to the upload.
    #[deprecated(note = "Gateway::prepare checks any call")]
    pub fn surfaces(&self, plan: &Plan) -> Result<Option<Vec<Surfaces>>> {
        let skulls = self.read_surfaces(&plan.probe, &plan.whole_medium(), false)?;
        Ok(skulls.map(|skulls| skulls.into_iter().map(|skull| skull.surfaces).collect()))
    }
}
