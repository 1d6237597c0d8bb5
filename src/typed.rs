//! A plan and a session in Rust's own types.
//!
//! They become the ten inputs, so one set of checks serves every caller. An error names the field of `Setup` or the
//! input that docs/call.md describes.

use std::collections::BTreeMap;

use crate::beamform::output::OwnedImage;
use crate::call::{Array, Command, Field, Value};
use crate::error::{Result, fail};
use crate::gateway::{Gateway, Report};
use crate::model::{
    Beamformer, DeviceArray, Filter, Grid, Keep, Numbers, Placement, Probe, Processor, Product, Sampling, Scan, Skull,
    Transmits, Window,
};

/// A [`Value`] that owns its numbers.
#[derive(Clone, Debug)]
enum Owned {
    Doubles(Vec<usize>, Vec<f64>),
    Singles(Vec<usize>, Vec<f32>),
    Text(&'static str),
    Record(Vec<(&'static str, Owned)>),
}

impl Owned {
    fn number(value: f64) -> Self {
        Self::row(vec![value])
    }

    fn row(values: Vec<f64>) -> Self {
        Self::Doubles(vec![1, values.len()], values)
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Doubles(dims, values) => shaped(dims, Numbers::Double(values)),
            Self::Singles(dims, values) => shaped(dims, Numbers::Single(values)),
            Self::Text(text) => Value::Text((*text).into()),
            Self::Record(fields) => Value::record(fields.iter().map(|(name, field)| (*name, field.value()))),
        }
    }
}

/// Values that do not fill `dims` stay a column, so that the call can say what it expected.
fn shaped<'a>(dims: &[usize], values: Numbers<'a>) -> Value<'a> {
    let fill = dims.iter().try_fold(1, |count: usize, &size| count.checked_mul(size)) == Some(values.count());
    if fill { Value::array(dims, values) } else { Value::array(&[values.count(), 1], values) }
}

/// The fields of a filter, with those that it has no use for empty.
fn filter_fields(filter: Filter) -> [(Field, Owned); 3] {
    let (name, order, cutoff_hz) = match filter {
        Filter::None => ("none", vec![], vec![]),
        Filter::Polynomial(degree) => ("polynomial", vec![degree as f64], vec![]),
        Filter::Svd(count) => ("svd", vec![count as f64], vec![]),
        Filter::SvdBand(low, high) => ("svd", vec![low as f64, high as f64], vec![]),
        Filter::HighPass(cutoff_hz) => ("highpass", vec![], vec![cutoff_hz]),
    };
    [
        (Field::ClutterFilter, Owned::Text(name)),
        (Field::ClutterOrder, Owned::row(order)),
        (Field::ClutterCutoff, Owned::row(cutoff_hz)),
    ]
}

/// An acquisition, and the image that is wanted from it. It is checked when its [`Session`] makes its first image.
///
/// Unless its methods say otherwise, each element fires in turn, the medium has one speed, and the image is the
/// envelope of a plain sum.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plan {
    probe: Probe,
    pixels: [Owned; 2],
    /// The shape of an array with a value for each pixel and element.
    per_element: [usize; 2],
    weights: Option<Owned>,
    setup: BTreeMap<Field, Owned>,
    /// What is wrong, where the ten inputs could not show it.
    fault: Option<&'static str>,
}

impl Plan {
    /// `speed_m_s` is the one speed, or that of the skin.
    pub fn new(probe: Probe, sampling: Sampling, scan: Scan, speed_m_s: f64) -> Self {
        let (dims, listed, per_element) = (scan.dims(), scan.grid().is_none(), [scan.pixels(), probe.elements()]);
        let ([rows, columns], shaped) = ([dims[0], dims[1]], |values| Owned::Doubles(dims.clone(), values));
        let (pixels, y) = match scan {
            Scan::Grid(Grid { x_m, z_m }) => ([x_m, z_m].map(Owned::row), None),
            Scan::List { x_m, z_m, .. } => ([x_m, z_m].map(shaped), None),
            Scan::Volume { grid: Grid { x_m, z_m }, y_m } => ([x_m, z_m].map(Owned::row), Some(Owned::row(y_m))),
            Scan::Voxels { x_m, y_m, z_m, .. } => ([x_m, z_m].map(shaped), Some(shaped(y_m))),
        };
        // The call would take an empty MediumY for a plane.
        let fault = (y.is_some() && per_element[0] == 0).then_some("The volume has no voxels; expected one or more.");
        let row = y.as_ref().map(|_| (Field::ElementY, Owned::row(vec![0.0; probe.elements()])));
        let setup = y.map(|y| (Field::MediumY, y)).into_iter().chain(row).collect();
        Self { probe, pixels, per_element, weights: None, setup, fault }
            .number(Field::ProcessingType, 1.0)
            .number(Field::WaterSoundSpeed, speed_m_s)
            .number(Field::PixelList, listed.into())
            .number(Field::Nz, rows as f64)
            .number(Field::Nx, columns as f64)
            .number(Field::NumberOfSamples, sampling.samples as f64)
            .number(Field::SamplingFrequency, sampling.rate_hz)
            .number(Field::CenterFrequency, sampling.center_hz)
            .number(Field::StartTime, sampling.start_s)
            .number(Field::Bandwidth, sampling.bandwidth)
            .number(Field::DemodulationFrequency, sampling.demodulation_hz)
            .product(Product::Envelope)
    }

    fn with(mut self, field: Field, value: Owned) -> Self {
        self.setup.insert(field, value);
        self
    }

    fn number(self, field: Field, value: f64) -> Self {
        self.with(field, Owned::number(value))
    }

    fn without(mut self, fields: &[Field]) -> Self {
        self.setup.retain(|field, _| !fields.contains(field));
        self
    }

    /// Each element's y, which makes the probe a matrix array. A scan with no y is then the slice at y = 0.
    pub fn element_y(self, y_m: Vec<f64>) -> Self {
        self.with(Field::ElementY, Owned::row(y_m))
    }

    /// What the probe fires.
    pub fn transmits(mut self, transmits: Transmits) -> Self {
        self = self.without(&[Field::TransmitElement, Field::TransmitDelays]);
        let elements = self.probe.elements();
        match transmits {
            _ if transmits.count() == 0 => {
                Self { fault: Some("There are no transmits; expected one or more."), ..self }
            }
            Transmits::Single(firing) => self
                .with(Field::TransmitElement, Owned::row(firing.iter().map(|&element| element as f64 + 1.0).collect())),
            Transmits::Delayed(waves) if waves.iter().any(|wave| wave.len() != elements) => Self {
                fault: Some("A transmit's delays are not one for each element. Give NaN for one that is off."),
                ..self
            },
            Transmits::Delayed(waves) => {
                let delays = (0..elements).flat_map(|element| waves.iter().map(move |wave| wave[element])).collect();
                self.with(Field::TransmitDelays, Owned::Doubles(vec![waves.len(), elements], delays))
            }
        }
    }

    /// The 0-based element on each channel, for each transmit or once for all.
    pub fn receive_elements(self, rows: &[Vec<Option<usize>>]) -> Self {
        let channels = rows.first().map_or(0, Vec::len);
        if channels == 0 || rows.iter().any(|row| row.len() != channels) {
            return Self {
                fault: Some("The transmits differ in their channels, or have none. Give None for one that is off."),
                ..self
            };
        }
        let number = |element: Option<usize>| element.map_or(0.0, |element| element as f64 + 1.0);
        let values = (0..channels).flat_map(|channel| rows.iter().map(move |row| number(row[channel]))).collect();
        self.with(Field::ReceiveElements, Owned::Doubles(vec![rows.len(), channels], values))
    }

    /// A factor for each transmit.
    pub fn transmit_gains(self, gains: Vec<f64>) -> Self {
        self.with(Field::TransmitGain, Owned::row(gains))
    }

    /// The time of each transmit's first sample, in place of the sampling's one.
    pub fn start_times(self, starts_s: Vec<f64>) -> Self {
        self.with(Field::StartTime, Owned::row(starts_s))
    }

    /// Corrects for a lens on the array.
    pub fn lens(mut self, thickness_m: f64, speed_m_s: f64) -> Self {
        self.setup.entry(Field::NumberOfSurfaces).or_insert(Owned::number(0.0));
        self.number(Field::ProcessingType, 2.0)
            .number(Field::LenseThickness, thickness_m)
            .number(Field::LenseSoundSpeed, speed_m_s)
    }

    /// Finds a plate of bone in every frame, and corrects for it.
    pub fn skull(self, bone_speed_m_s: f64, brain_speed_m_s: f64) -> Self {
        self.half_space(bone_speed_m_s)
            .number(Field::NumberOfSurfaces, 2.0)
            .number(Field::BrainSoundSpeed, brain_speed_m_s)
    }

    /// Finds the surface of a solid in every frame, and corrects for it.
    pub fn half_space(self, speed_m_s: f64) -> Self {
        self.number(Field::ProcessingType, 2.0)
            .number(Field::NumberOfSurfaces, 1.0)
            .number(Field::BoneSoundSpeed, speed_m_s)
    }

    /// Gives the bone another speed along it than across it, as `BoneSoundSpeed` and `BoneAnisotropyShape` do.
    pub fn anisotropic_bone(self, [across_m_s, along_m_s]: [f64; 2], shape: f64) -> Self {
        self.with(Field::BoneSoundSpeed, Owned::row(vec![across_m_s, along_m_s]))
            .number(Field::BoneAnisotropyShape, shape)
    }

    /// The thickness to assume where the inner surface is hidden.
    pub fn assumed_thickness(self, thickness_m: f64) -> Self {
        self.number(Field::BoneThickness, thickness_m)
    }

    /// Measures the delay that is left along the inner surface, from the brain's echoes.
    pub fn refine(self) -> Self {
        self.number(Field::Refine, 1.0)
    }

    /// Searches only the first frame of each call.
    pub fn search_once(self) -> Self {
        self.with(Field::SurfaceSearch, Owned::Text("first"))
    }

    /// Smooths supplied surfaces over this length.
    pub fn smooth_surfaces(self, length_m: f64) -> Self {
        self.number(Field::SurfaceSmoothing, length_m)
    }

    /// The least and greatest depth at which to look for the outer surface.
    pub fn outer_depths(self, range_m: [f64; 2]) -> Self {
        self.with(Field::OuterDepthRange, Owned::row(range_m.into()))
    }

    /// The least and greatest thickness at which to look for the inner surface.
    pub fn bone_thicknesses(self, range_m: [f64; 2]) -> Self {
        self.with(Field::BoneThicknessRange, Owned::row(range_m.into()))
    }

    /// Uses these one-way times, `[element][pixel]`, as [`Product::Times`] gives them.
    pub fn travel_times(self, seconds: Vec<f32>) -> Self {
        let times = Owned::Singles(self.per_element.into(), seconds);
        self.number(Field::ProcessingType, 3.0).with(Field::TravelTimes, times)
    }

    /// Uses the first arrivals through speeds on a grid, `[column][row]`.
    pub fn speed_map(self, grid: Grid, speeds_m_s: Vec<f32>) -> Self {
        let speeds = Owned::Singles(vec![grid.z_m.len(), grid.x_m.len()], speeds_m_s);
        let map = Owned::Record(vec![("X", Owned::row(grid.x_m)), ("Z", Owned::row(grid.z_m)), ("Speed", speeds)]);
        self.number(Field::ProcessingType, 3.0).with(Field::SoundSpeedMap, map)
    }

    /// Weighs each element by its ray's angle, up to a half-angle.
    pub fn aperture(self, acceptance_rad: f64, window: Window) -> Self {
        let window = match window {
            Window::Rectangular => "rectangular",
            Window::Tukey => "tukey",
            Window::Hann => "hann",
        };
        self.number(Field::AcceptanceAngle, acceptance_rad).with(Field::Window, Owned::Text(window))
    }

    /// Uses these weights, in the order of `Dir`: `[element][slice][row][column]` on a grid, and
    /// `[element][pixel]` on a list.
    pub fn weights(self, weights: Vec<f32>) -> Self {
        Self { weights: Some(Owned::Singles(self.per_element.into(), weights)), ..self }
    }

    /// What is left unsummed.
    pub fn keep(self, keep: Keep) -> Self {
        match keep {
            Keep::Nothing => self.without(&[Field::Keep]),
            Keep::Transmits => self.with(Field::Keep, Owned::Text("transmits")),
            Keep::Receivers => self.with(Field::Keep, Owned::Text("receivers")),
        }
    }

    /// How the receivers become one value.
    pub fn beamformer(self, beamformer: Beamformer) -> Self {
        let plain = self.without(&[Field::Beamformer, Field::SubarrayLength, Field::DiagonalLoading]);
        match beamformer {
            Beamformer::DelayAndSum => plain,
            Beamformer::CoherenceFactor => plain.with(Field::Beamformer, Owned::Text("cf")),
            Beamformer::DelayMultiplyAndSum => plain.with(Field::Beamformer, Owned::Text("dmas")),
            Beamformer::MinimumVariance { subarray, loading } => plain
                .with(Field::Beamformer, Owned::Text("mv"))
                .number(Field::SubarrayLength, subarray)
                .number(Field::DiagonalLoading, loading),
        }
    }

    /// What the image holds.
    pub fn product(self, product: Product) -> Self {
        let name = match product {
            Product::Envelope => "single",
            Product::Complex => "complex",
            Product::Coherence => "coherence",
            Product::Power => "power",
            Product::Velocity => "velocity",
            Product::Filtered => "filtered",
            Product::Times => "times",
        };
        self.with(Field::OutputType, Owned::Text(name))
    }

    /// The clutter filter of power, velocity and filtered frames. Without this it takes out a straight line in time.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.setup.extend(filter_fields(filter));
        self
    }

    /// Cuts the frames of a call into blocks of `length`, each `step` after the last.
    pub fn blocks(self, length: usize, step: usize) -> Self {
        self.number(Field::EnsembleLength, length as f64).number(Field::EnsembleStep, step as f64)
    }

    /// Compounded frames per second, which velocity and the high-pass filter need.
    pub fn frame_rate(self, rate_hz: f64) -> Self {
        self.number(Field::FrameRate, rate_hz)
    }

    /// Where to run.
    pub fn placement(mut self, Placement { processor, device }: Placement) -> Self {
        self = self.without(&[Field::Device]);
        self.setup.extend(device.map(|ordinal| (Field::Device, Owned::number(ordinal as f64 + 1.0))));
        let name = match processor {
            Processor::Auto => "auto",
            Processor::Gpu => "gpu",
            Processor::Cpu => "cpu",
        };
        self.with(Field::Backend, Owned::Text(name))
    }
}

/// A plan on its back end. The first image uploads the geometry, and dropping the session frees it.
pub struct Session {
    gateway: Gateway,
    /// Until it is uploaded.
    plan: Option<Plan>,
    surfaces: Option<Owned>,
    /// The fields that have changed since the plan.
    changes: BTreeMap<Field, Owned>,
}

impl Session {
    /// It does nothing until the first image.
    pub fn new(plan: Plan) -> Self {
        Self { gateway: Gateway::default(), plan: Some(plan), surfaces: None, changes: BTreeMap::new() }
    }

    /// Uses this clutter filter from now on. That needs no upload.
    pub fn set_filter(&mut self, filter: Filter) {
        self.plan.as_mut().map_or(&mut self.changes, |plan| &mut plan.setup).extend(filter_fields(filter));
    }

    /// Uses these surfaces from now on, or with `None` searches each frame for them.
    pub fn set_surfaces(&mut self, skull: Option<&Skull>) {
        self.surfaces = skull.map(|Skull { x_m, z_m, confidence, y_m, measured, delay_s, .. }| {
            let face = vec![x_m.len(), y_m.len().max(1)];
            let shape = [&face[..1 + usize::from(!y_m.is_empty())], &[z_m.len()]].concat();
            Owned::Record(vec![
                ("X", Owned::row(x_m.clone())),
                ("Y", Owned::row(y_m.clone())),
                ("Z", Owned::Doubles(shape.clone(), z_m.concat())),
                ("Confidence", Owned::row(confidence.clone())),
                ("Measured", Owned::Doubles(shape, measured.iter().flatten().map(|&seen| seen.into()).collect())),
                ("Delay", Owned::Doubles(face, delay_s.clone())),
            ])
        });
    }

    /// Images whole frames of RF, `[frame][transmit][receiver][sample]`.
    pub fn image(&mut self, rf: Numbers) -> Result<(OwnedImage, Report)> {
        self.call(Value::array(&[rf.count(), 1], rf), "cpu", Gateway::image_and_report)
    }

    /// Images whole frames of IQ.
    pub fn image_iq(&mut self, in_phase: Numbers, quadrature: Numbers) -> Result<(OwnedImage, Report)> {
        if (in_phase.count(), in_phase.class()) != (quadrature.count(), quadrature.class()) {
            fail!(Size, "I and Q differ in their length or type; expected the two parts of the same samples.");
        }
        let frames = Array { dims: vec![in_phase.count(), 1], real: in_phase, imaginary: Some(quadrature) };
        self.call(Value::Array(frames), "cpu", Gateway::image_and_report)
    }

    /// Images whole frames of RF or IQ that are on a GPU. Their size is one count, or that of `RfData`.
    pub fn image_from_device(&mut self, frames: &DeviceArray) -> Result<(OwnedImage, Report)> {
        self.call(Value::Empty, "cpu", |gateway, inputs| {
            gateway.image_of(&Command::image(inputs)?.with_device_frames(frames))
        })
    }

    /// The same into `image`, which is on the session's GPU: singles, complex for [`Product::Complex`] and
    /// [`Product::Filtered`], one for each pixel of each image. The report leaves out what takes time to give: stage times,
    /// weights, `b_mode` and the copy of an image of power.
    pub fn image_on_device(&mut self, frames: &DeviceArray, image: &mut DeviceArray) -> Result<Report> {
        self.call(Value::Empty, "gpu", |gateway, inputs| {
            let call = Command::image(inputs)?.with_device_frames(frames);
            let job = gateway.prepare(&call)?;
            gateway.run_on_device(&call, job, image, false)
        })
    }

    fn call<T>(
        &mut self,
        frames: Value,
        output_device: &str,
        run: impl FnOnce(&mut Gateway, &[Value; 10]) -> Result<T>,
    ) -> Result<T> {
        let plan = self.plan.as_ref();
        if let Some(fault) = plan.and_then(|plan| plan.fault) {
            fail!(Size, "{fault}");
        }
        let fields = plan
            .map_or(&self.changes, |plan| &plan.setup)
            .iter()
            .map(|(field, value)| (format!("{field:?}"), value.value()));
        let surfaces = ("Surfaces".into(), self.surfaces.as_ref().map_or(Value::Empty, Owned::value));
        let output_device = ("OutputDevice".into(), Value::Text(output_device.into()));
        let uploaded = |input: fn(&Plan) -> Value<'_>| plan.map_or(Value::Empty, input);
        let outcome = run(
            &mut self.gateway,
            &[
                Value::row(if plan.is_some() { &[1.0] } else { &[0.0] }),
                Value::Structs(vec![fields.chain([surfaces, output_device]).collect()]),
                uploaded(|plan| plan.pixels[0].value()),
                uploaded(|plan| plan.pixels[1].value()),
                Value::Empty,
                frames,
                uploaded(|plan| plan.weights.as_ref().map_or(Value::Empty, Owned::value)),
                Value::Empty,
                uploaded(|plan| Value::row(&plan.probe.x_m)),
                uploaded(|plan| Value::row(&plan.probe.z_m)),
            ],
        )?;
        self.plan = None;
        Ok(outcome)
    }
}
