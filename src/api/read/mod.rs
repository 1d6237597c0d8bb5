//! Reads settings into a plan: the probe and the sampling here, and the rest through the neighbours.

mod bone;
mod ensemble;
mod layout;
mod lens;
mod output;
mod reference;
mod scan;
mod sequence;
mod surfaces;
mod times;
mod transmits;
mod weights;

pub use ensemble::EnsembleSettings;
pub use layout::channel_data;
pub use lens::is_in_map as lens_is_in_map;
pub use reference::read as motion_reference;
pub use surfaces::read as surfaces;
pub use transmits::read as transmits;

use super::setting::Setting;
use super::settings::{REQUIRED, Settings};
use crate::error::{Result, Warning, fail};
use crate::model::{ChannelData, Paths, Placement, Plan, Probe, Processor, Product, Sampling, Scan, Weights};

/// The members that are read of a setting that is a struct.
#[cfg(feature = "mex")]
pub const MEMBERS: [&str; 12] = [
    "x",
    "y",
    "z",
    "confidence",
    "measured",
    "delay",
    "screens",
    "reverberation",
    "speed",
    "places",
    "steps",
    "echoes",
];

/// Whether the elements lie at more than one y.
pub fn is_matrix(settings: &Settings) -> bool {
    let y_m = settings.input(Setting::ElementY).value.numbers();
    y_m.iter().any(|y| y != y_m.at(0))
}

/// The checked plan of an upload. Its `data` gives the length of a trace.
pub fn plan(settings: &Settings, data: Result<ChannelData>, warnings: &mut Vec<Warning>) -> Result<Plan> {
    let meaning = "1 for one speed, 2 to correct refraction, or 3 for given times or a map of speeds";
    let kind = settings.read(Setting::ProcessingType, |input| input.whole(1, 3, meaning))?;
    let of_medium = match kind {
        Some(2) => [lens::required(settings), bone::required(settings)?].concat(),
        Some(3) => times::required(settings),
        _ => Vec::new(),
    };
    let (product, envelope_class) = output::product(settings)?;
    settings.require(
        &[&REQUIRED[..], &of_medium, &layout::required(settings), &ensemble::required(settings, product)].concat(),
    )?;

    let probe =
        Probe { x_m: settings.input(Setting::ElementX).vector()?, z_m: settings.input(Setting::ElementZ).vector()? };
    probe.check()?;
    let (elements, scan) = (probe.elements(), scan::read(settings)?);
    let transmits = transmits::read(settings, elements)?;
    let sequence = sequence::read(settings, elements, transmits.count())?;
    let (channels, source) = match &sequence.wiring {
        Some(wiring) => (wiring.channels, "the columns of `receive_elements`"),
        None => (elements, "the length of `element_x`"),
    };
    settings.check_size(Setting::NumberOfReceiver, channels, source)?;
    let (layout, samples) = layout::read(settings, data?, channels, transmits.count())?;
    let (sampling, speed_m_s) = (sampling(settings, samples)?, settings.input(Setting::WaterSoundSpeed).number()?);
    let mut plan = Plan {
        element_y_m: settings.read(Setting::ElementY, |input| input.vector())?.unwrap_or_default(),
        beamformer: output::beamformer(settings)?,
        keep: output::keep(settings)?,
        motion: output::motion(settings)?,
        placement: placement(settings)?,
        weights: weights::read(settings, &scan, elements)?,
        product,
        envelope_class,
        transmits,
        sequence,
        layout,
        ..Plan::new(probe, sampling, scan, speed_m_s)
    };
    if kind == Some(2) {
        plan.medium.paths = Paths::Refracted;
        plan.medium.lens = lens::read(settings, &plan, warnings)?;
        plan.medium.bone = bone::read(settings, &plan)?;
    } else if kind == Some(3) {
        plan.medium.paths = times::read(settings, &plan.scan, elements)?;
    }
    let pixels = move_to_points(settings, &mut plan)?;
    plan.settle(warnings)?;

    lens::add_arrival_times(settings, &mut plan, pixels.as_ref())?;
    plan.sampling.start_s += lens::restored_delay_s(settings, &plan, warnings)?;
    if let Some(bone) = plan.medium.bone.as_ref().filter(|_| !settings.has(Setting::Surfaces)) {
        plan.expect_search_ranges(bone)?;
    }
    Ok(plan)
}

/// Puts the points at which times are asked for in the place of the pixels, whose rows have by now given the lens its
/// depth. Returns those pixels.
fn move_to_points(settings: &Settings, plan: &mut Plan) -> Result<Option<Scan>> {
    let Some(input) = settings.get(Setting::TimesAt).filter(|_| plan.product == Product::Times) else {
        return Ok(None);
    };
    let points = scan::points(&input, plan.scan.has_y() || plan.is_matrix())?;
    if matches!(plan.medium.paths, Paths::Given(_)) || matches!(plan.weights, Weights::Given { .. }) {
        fail!(
            Value,
            "`times_at` asks for times away from the pixels, but `travel_times` and `weights` are known at the pixels alone. \
             Interpolate those yourself, or remove them."
        );
    }
    plan.needs_surfaces = plan.medium.bone.is_some();
    Ok(Some(std::mem::replace(&mut plan.scan, points)))
}

fn sampling(settings: &Settings, samples: usize) -> Result<Sampling> {
    let center_hz = settings.input(Setting::CenterFrequency).number()?;
    Ok(Sampling {
        samples,
        rate_hz: settings.input(Setting::SamplingFrequency).number()?,
        center_hz,
        // The sequence has each transmit's start.
        start_s: 0.0,
        bandwidth: settings.number(Setting::Bandwidth)?.unwrap_or(1.0),
        demodulation_hz: settings.number(Setting::DemodulationFrequency)?.unwrap_or(center_hz),
    })
}

fn placement(settings: &Settings) -> Result<Placement> {
    let processors = [("auto", Processor::Auto), ("gpu", Processor::Gpu), ("cpu", Processor::Cpu)];
    Ok(Placement {
        processor: settings.choice(Setting::Backend, &processors)?.unwrap_or(Processor::Auto),
        device: settings.read(Setting::Device, |input| settings.index(input, 1024, "GPU"))?,
    })
}
