//! Reads an upload: the probe and the sampling here, and the rest through its neighbours.

use super::fields::Field;
use super::inputs::{Call, DIR, ELEMENT_X, ELEMENT_Z};
use super::setup::{REQUIRED, Setup};
use super::value::Unit;
use super::{bone, ensemble, lens, output, rf, scan, sequence, times, transmits, volume, weights};
use crate::error::{G, Result, Warning, fail};
use crate::limits;
use crate::model::{Medium, Paths, Placement, Plan, Probe, Processor, Product, Sampling, Scan, Weights};

pub fn read(call: &Call, warnings: &mut Vec<Warning>) -> Result<Plan> {
    let setup = &call.setup;
    let meaning = "1 for one speed, 2 to correct refraction, or 3 for given times or a map of speeds";
    let kind = setup.read_with(Field::ProcessingType, |input| input.whole(1, 3, meaning))?;
    let of_medium = match kind {
        Some(2) => [lens::required_fields(call), bone::required_fields(setup)?].concat(),
        Some(3) => times::required_fields(setup),
        _ => Vec::new(),
    };
    let (product, envelope_class) = output::product(setup)?;
    setup.require(
        &[&REQUIRED[..], &of_medium, &rf::required_fields(setup), &ensemble::required_fields(setup, product)].concat(),
    )?;

    let (probe, scan) = (probe(call)?, scan::read(call)?);
    let mut element_y_m = volume::element_y_m(call, &probe, !scan.y_m().is_empty(), warnings)?;
    let at = setup.get(Field::TimesAt).filter(|_| product == Product::Times);
    let points = at.map(|input| scan::points(&input, !element_y_m.is_empty())).transpose()?;
    if element_y_m.is_empty() && points.as_ref().is_some_and(|points| !points.y_m().is_empty()) {
        element_y_m = volume::element_y_m(call, &probe, true, &mut Vec::new())?;
    }
    let water_speed_m_s = setup.required(Field::WaterSoundSpeed)?.quantity(&Unit::SPEED)?;
    let center_hz = setup.required(Field::CenterFrequency)?.quantity(&Unit::FREQUENCY)?;
    let transmits = transmits::read(setup, probe.elements())?;
    let (mut sequence, start_s) = sequence::read(setup, probe.elements(), transmits.count())?;
    sequence.is_focused = transmits::is_focused(&transmits, &probe, &element_y_m, water_speed_m_s, center_hz);
    let (channels, source) = match &sequence.wiring {
        Some(wiring) => (wiring.channels, "the columns of Setup.ReceiveElements"),
        None => (probe.elements(), "the length of ElementX"),
    };
    setup.check_size(Field::NumberOfReceiver, channels, source)?;
    let (layout, samples) = rf::layout(call, channels, transmits.count())?;
    let sources = probe.elements() + if sequence.has_waves(&transmits) { transmits.count() } else { 0 };
    limits::check(
        "pixels times elements and delayed transmits",
        points.as_ref().unwrap_or(&scan).pixels() * sources,
        if element_y_m.is_empty() { limits::TABLE_ENTRIES } else { limits::VOLUME_ENTRIES },
        "Use fewer pixels.",
    )?;

    // A volume refuses 'mv' at any size.
    let beamformer = output::beamformer(setup, if element_y_m.is_empty() { probe.elements() } else { 0 })?;
    let mut plan = Plan {
        sampling: sampling(setup, samples, center_hz, start_s)?,
        medium: Medium::uniform(water_speed_m_s),
        needs_surfaces: false,
        keep: output::keep(setup, product, beamformer)?,
        placement: placement(setup)?,
        weights: weights::read(setup, call.input(DIR).given(), &scan, probe.elements(), !element_y_m.is_empty())?,
        element_y_m,
        beamformer,
        product,
        envelope_class,
        probe,
        transmits,
        sequence,
        layout,
        scan,
    };
    volume::refuse_planar(call, &plan, kind)?;
    sequence::check_beamformer(&plan)?;
    if kind == Some(2) {
        plan.medium.paths = Paths::Refracted;
        plan.medium.curved_face = lens::curved_face(&plan)?;
        plan.medium.lens = lens::read(call, &plan, warnings)?;
        plan.medium.bone = bone::read(setup, &plan)?;
    } else if kind == Some(3) {
        plan.medium.paths = times::read(setup, &plan.scan, plan.probe.elements())?;
    }
    plan.sampling.start_s += lens::restored_delay_s(call, &plan, warnings)?;
    points.map_or(Ok(()), |points| move_to(points, &mut plan))?;
    Ok(plan)
}

/// Puts the points of `TimesAt` in the place of the pixels, whose rows have by now given the lens its depth.
fn move_to(points: Scan, plan: &mut Plan) -> Result<()> {
    if matches!(plan.medium.paths, Paths::Given(_)) || matches!(plan.weights, Weights::Given { .. }) {
        fail!(
            Value,
            "Setup.TimesAt asks for times away from the pixels, but Setup.TravelTimes and Dir are known at the pixels alone. \
             Interpolate those yourself, or remove them."
        );
    }
    (plan.scan, plan.needs_surfaces) = (points, plan.medium.bone.is_some());
    Ok(())
}

fn probe(call: &Call) -> Result<Probe> {
    let x_m = call.input(ELEMENT_X).quantities(&Unit::POSITION)?;
    let z_m = call.input(ELEMENT_Z).quantities(&Unit::POSITION)?;
    call.input(ELEMENT_Z).expect_count(z_m.len(), x_m.len(), "element of ElementX")?;
    limits::check("elements in ElementX", x_m.len(), limits::ELEMENTS, "Use fewer.")?;
    Ok(Probe { x_m, z_m })
}

fn sampling(setup: &Setup, samples: usize, center_hz: f64, start_s: f64) -> Result<Sampling> {
    const BANDWIDTH: Unit =
        Unit { least: 0.01, most: 4.0, name: "times CenterFrequency", mend: "Give a fraction, not per cent or Hz." };
    let rate_hz = setup.required(Field::SamplingFrequency)?.quantity(&Unit::FREQUENCY)?;
    if rate_hz > 1e4 * center_hz {
        fail!(
            Value,
            "Setup.SamplingFrequency is {} Hz, over 10000 times Setup.CenterFrequency, {} Hz. Check that both are in Hz, or decimate the data.",
            G(rate_hz),
            G(center_hz)
        );
    }
    let demodulation_hz = setup.read_with(Field::DemodulationFrequency, |input| match input.number()? {
        0.0 => Ok(0.0),
        _ => input.quantity(&Unit::FREQUENCY),
    })?;
    Ok(Sampling {
        samples,
        rate_hz,
        center_hz,
        start_s,
        bandwidth: setup.quantity(Field::Bandwidth, &BANDWIDTH)?.unwrap_or(1.0),
        demodulation_hz: demodulation_hz.unwrap_or(center_hz),
    })
}

fn placement(setup: &Setup) -> Result<Placement> {
    let processors = [("auto", Processor::Auto), ("gpu", Processor::Gpu), ("cpu", Processor::Cpu)];
    Ok(Placement {
        processor: setup.read_with(Field::Backend, |input| input.choice(&processors))?.unwrap_or(Processor::Auto),
        device: setup
            .read_with(Field::Device, |input| Ok(input.whole(1, 1024, "the GPU's index, as gpuDevice counts")? - 1))?,
    })
}
