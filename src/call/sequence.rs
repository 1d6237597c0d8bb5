//! Reads `ReceiveElements`, `TransmitGain` and `StartTime`.

use super::fields::Field;
use super::setup::Setup;
use super::value::{Input, Unit, size_text, squeezed};
use crate::error::{G, Result, fail};
use crate::model::{Beamformer, Plan, Sequence, Wiring};
use crate::numerics::span;
use crate::{limits, memory};

/// With the earliest start of a record.
pub fn read(setup: &Setup, elements: usize, transmits: usize) -> Result<(Sequence, f64)> {
    const GAIN: Unit = Unit { least: -1e6, most: 1e6, name: "times the echo", mend: "Give a factor, such as 1 or -1." };
    let each = |field: Field, unit: &Unit, default: f64| -> Result<Vec<f64>> {
        let Some(input) = setup.get(field) else { return Ok(vec![default]) };
        let array = input.real("one number, or one for each transmit")?;
        match array.real.count() {
            1 => Ok(vec![input.quantity(unit)?; transmits]),
            count if count == transmits => input.quantities(unit),
            _ => fail!(
                Size,
                "{} is {}; expected {transmits} values, or one number. Give one for each transmit, or one for all.",
                input.name,
                size_text(&array.dims)
            ),
        }
    };
    let (mut gains, starts_s) = (each(Field::TransmitGain, &GAIN, 1.0)?, each(Field::StartTime, &Unit::TIME, 0.0)?);
    if gains.iter().all(|&gain| gain == 1.0) {
        gains.clear();
    } else if gains.iter().all(|gain| gain.abs() < 1e-12) {
        fail!(Value, "Setup.TransmitGain is 0 for every transmit, or nearly; expected factors such as 1 and -1.");
    }
    let [first_s, last_s] = span(&starts_s);
    let late_s = if first_s < last_s { starts_s.iter().map(|start_s| start_s - first_s).collect() } else { Vec::new() };
    let wiring = setup.read_with(Field::ReceiveElements, |input| wiring(input, elements, transmits))?;
    Ok((Sequence { wiring, gains, late_s, is_focused: false }, first_s))
}

fn wiring(input: &Input, elements: usize, transmits: usize) -> Result<Wiring> {
    let (name, array) = (&input.name, input.real("[transmits, channels] elements")?);
    // A column is one channel of each transmit, if it can be.
    let is_row = squeezed(&array.dims).len() <= 1 && array.dims[0] != transmits;
    if !is_row && (array.dims[0] != transmits || squeezed(&array.dims[1..]).len() > 1) {
        fail!(
            Size,
            "{name} is {}; expected [transmits, channels] with {transmits} transmits, or one row for all. {}",
            size_text(&array.dims),
            if array.dims.get(1) == Some(&transmits) { "Transpose it." } else { "Give a row for each." }
        );
    }
    let count = if is_row { 1 } else { transmits };
    let channels = array.real.count() / count;
    limits::check("channels in Setup.ReceiveElements", channels, limits::ELEMENTS, "Use fewer.")?;
    // The transmits are compared by their delays too.
    memory::expect_room(name, 16 * transmits * elements)?;
    let row = |row: usize| {
        let mut heard_on = vec![None; elements];
        for channel in 0..channels {
            let element = array.real.at(channel * count + row);
            if element.fract() != 0.0 || !(0.0..=elements as f64).contains(&element) {
                fail!(
                    Value,
                    "{name}({}, {}) is {}; expected an element from 1 to {elements}, or 0 for none.",
                    row + 1,
                    channel + 1,
                    G(element)
                );
            }
            if element > 0.0 && heard_on[element as usize - 1].replace(channel as u16).is_some() {
                fail!(
                    Value,
                    "{name}({}, :) has element {element} twice; expected one channel for it. Set the other to 0.",
                    row + 1
                );
            }
        }
        Ok(heard_on)
    };
    let rows: Vec<_> = (0..count).map(row).collect::<Result<_>>()?;
    if rows.iter().flatten().all(Option::is_none) {
        fail!(Value, "{name} is all 0; expected the element on each column of RfData, counted from 1.");
    }
    Ok(Wiring { channels, rows })
}

/// Capon's method would take a silent receiver for interference, and cancel the echo with it.
pub fn check_beamformer(plan: &Plan) -> Result<()> {
    if matches!(plan.beamformer, Beamformer::MinimumVariance { .. }) && plan.sequence.wiring.is_some() {
        for shot in plan.shots() {
            let is_deaf = |&element: &usize| shot.iter().all(|&part| plan.sequence.channel(part, element).is_none());
            if let Some(element) = (0..plan.probe.elements()).find(is_deaf) {
                fail!(
                    Value,
                    "Setup.Beamformer is 'mv', but by Setup.ReceiveElements element {} does not hear transmit {}; expected \
                     every element to hear each wave. Use another beamformer, or take a dead element out of ElementX.",
                    element + 1,
                    shot[0] + 1
                );
            }
        }
    }
    Ok(())
}
