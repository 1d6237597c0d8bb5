//! Reads an upload: the probe, the grid and the sampling here, and the rest through its neighbours.

use super::setup::{Field, REQUIRED, Setup};
use super::value::Unit;
use super::{Call, DIR, ELEMENT_X, ELEMENT_Z, MEDIUM_X, MEDIUM_Z, RF_DATA, medium, output, rf, transmits, weights};
use crate::model::{
    G, Grid, Medium, Placement, Plan, Probe, Processor, Result, Sampling, Transmits, Warning, fail, limits,
};

pub fn read(call: &Call, warnings: &mut Vec<Warning>) -> Result<Plan> {
    let setup = &call.setup;
    let kind = setup
        .read_with(Field::ProcessingType, |input| input.whole(1, 2, "1 for one speed, or 2 to correct refraction"))?;
    let refracting = kind == Some(2);
    let layers = if refracting { medium::required_fields(call)? } else { Vec::new() };
    setup.require(&[&REQUIRED[..], &layers, &rf::required_fields(setup), &output::required_fields(setup)?].concat())?;

    let (probe, grid) = (probe(call)?, grid(call)?);
    let water_speed_m_s = setup.required(Field::WaterSoundSpeed)?.quantity(&Unit::SPEED)?;
    let center_hz = setup.required(Field::CenterFrequency)?.quantity(&Unit::FREQUENCY)?;
    let transmits = transmits::read(setup, &probe, water_speed_m_s, center_hz)?;
    let (layout, samples) = rf::layout(setup, &call.input(RF_DATA), probe.elements(), transmits.count())?;
    let rows = probe.elements() + if let Transmits::Delayed(delays) = &transmits { delays.len() } else { 0 };
    limits::check(
        "pixels times elements and delayed transmits",
        grid.pixels() * rows,
        limits::TABLE_ENTRIES,
        "Use fewer pixels.",
    )?;

    let mut plan = Plan {
        refracting,
        sampling: sampling(setup, samples, center_hz)?,
        medium: Medium { water_speed_m_s, lens: None, bone: None },
        output: output::read(setup, transmits.count())?,
        placement: placement(setup)?,
        weights: weights::read(setup, call.input(DIR).given(), &grid, probe.elements())?,
        probe,
        transmits,
        layout,
        grid,
    };
    if refracting {
        medium::add_layers(call, &mut plan, warnings)?;
    }
    Ok(plan)
}

/// Refuses a size field that disagrees with the array that it describes.
pub fn check_size_field(setup: &Setup, field: Field, actual: usize, source: &str) -> Result<()> {
    if let Some(stated) = setup.read_with(field, |input| input.whole(1, 1 << 53, "a count"))?
        && stated != actual
    {
        fail!(Size, "Setup.{field:?} is {stated}; expected {actual}, {source}. Correct it, or remove it.");
    }
    Ok(())
}

fn probe(call: &Call) -> Result<Probe> {
    let x_m = call.input(ELEMENT_X).quantities(&Unit::POSITION)?;
    let z_m = call.input(ELEMENT_Z).quantities(&Unit::POSITION)?;
    call.input(ELEMENT_Z).expect_count(z_m.len(), x_m.len(), "element of ElementX")?;
    limits::check("elements in ElementX", x_m.len(), limits::ELEMENTS, "Use fewer.")?;
    check_size_field(&call.setup, Field::NumberOfReceiver, x_m.len(), "the length of ElementX")?;
    Ok(Probe { x_m, z_m })
}

fn grid(call: &Call) -> Result<Grid> {
    let grid = Grid { x_m: call.input(MEDIUM_X).axis()?, z_m: call.input(MEDIUM_Z).axis()? };
    check_size_field(&call.setup, Field::Nx, grid.x_m.len(), "the length of MediumX")?;
    check_size_field(&call.setup, Field::Nz, grid.z_m.len(), "the length of MediumZ")?;
    limits::check("pixels in MediumX by MediumZ", grid.pixels(), limits::PIXELS, "Use a coarser or smaller grid.")?;
    Ok(grid)
}

fn sampling(setup: &Setup, samples: usize, center_hz: f64) -> Result<Sampling> {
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
        start_s: setup.quantity(Field::StartTime, &Unit::TIME)?.unwrap_or(0.0),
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
