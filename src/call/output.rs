//! Reads `OutputType` and the Doppler fields.

use super::setup::{Field, Setup};
use super::value::Unit;
use crate::model::{Clutter, Doppler, G, Output, Result, fail, limits};

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Frames(Output),
    Power,
    Velocity,
}

fn wanted(setup: &Setup) -> Result<Wanted> {
    let options = [
        ("single", Wanted::Frames(Output::Single)),
        ("int32", Wanted::Frames(Output::Int32)),
        ("complex", Wanted::Frames(Output::Complex)),
        ("power", Wanted::Power),
        ("velocity", Wanted::Velocity),
    ];
    Ok(setup.read_with(Field::OutputType, |input| input.choice(&options))?.unwrap_or(Wanted::Frames(Output::LikeData)))
}

/// Velocity needs a rate, in one form or the other.
pub fn required_fields(setup: &Setup) -> Result<Vec<Field>> {
    let rates = [Field::FrameRate, Field::PulseRepetitionFrequency];
    let lacking = wanted(setup)? == Wanted::Velocity && rates.iter().all(|&field| setup.get(field).is_none());
    Ok(if lacking { vec![Field::FrameRate] } else { Vec::new() })
}

pub fn read(setup: &Setup, transmits: usize) -> Result<Output> {
    let velocity_frame_rate_hz = match wanted(setup)? {
        Wanted::Frames(output) => return Ok(output),
        Wanted::Power => None,
        Wanted::Velocity => frame_rate_hz(setup, transmits)?,
    };
    let order = setup
        .read_with(Field::ClutterOrder, |input| {
            input.whole(0, 1 << 30, "the polynomial's degree, or the singular vectors to remove")
        })?
        .unwrap_or(1);
    let filters = [("none", Clutter::None), ("polynomial", Clutter::Polynomial(order)), ("svd", Clutter::Svd(order))];
    let clutter =
        setup.read_with(Field::ClutterFilter, |input| input.choice(&filters))?.unwrap_or(Clutter::Polynomial(order));
    Ok(Output::Doppler(Doppler { clutter, velocity_frame_rate_hz }))
}

fn frame_rate_hz(setup: &Setup, transmits: usize) -> Result<Option<f64>> {
    const RATE: Unit = Unit { least: 1e-3, most: 1e7, name: "per second", mend: "Give a rate, not an interval." };
    let frames = setup.quantity(Field::FrameRate, &RATE)?;
    let from_firings = setup.quantity(Field::PulseRepetitionFrequency, &RATE)?.map(|rate| rate / transmits as f64);
    if let (Some(stated), Some(derived)) = (frames, from_firings)
        && (stated / derived - 1.0).abs() > 1e-4
    {
        fail!(
            Value,
            "Setup.FrameRate is {}, but Setup.PulseRepetitionFrequency over {transmits} transmits gives {}. Remove one; with pauses between frames, keep FrameRate.",
            G(stated),
            G(derived)
        );
    }
    Ok(frames.or(from_firings))
}

/// Refuses an ensemble that Doppler cannot use.
pub fn check_ensemble(output: Output, frames: usize) -> Result<()> {
    let Output::Doppler(Doppler { clutter, .. }) = output else { return Ok(()) };
    if frames < 2 {
        fail!(
            Size,
            "RfData holds 1 frame; Doppler needs at least 2. Put the ensemble's frames along dimension 4 (3 in a scanner's buffer)."
        );
    }
    if let Clutter::Polynomial(order) | Clutter::Svd(order) = clutter
        && clutter.rank() >= frames
    {
        fail!(
            Value,
            "Setup.ClutterOrder is {order}, which removes all {frames} frames; it needs at least {}. Lower it, pass more frames, or set Setup.ClutterFilter to 'none'.",
            clutter.rank() + 1
        );
    }
    let limit =
        if matches!(clutter, Clutter::Svd(_)) || clutter.rank() > 64 { limits::SVD_ENSEMBLE } else { limits::ENSEMBLE };
    limits::check("frames in the Doppler ensemble", frames, limit, "Split it over several calls.")
}
