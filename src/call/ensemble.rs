//! Reads the clutter filter and the blocks. They need no geometry, so every call may bring its own.

use super::fields::{Field, Part};
use super::setup::Setup;
use super::value::{Input, Unit};
use crate::error::{G, Result, fail};
use crate::limits;
use crate::model::{Ensemble, Filter, Product};

const RATES: [Field; 2] = [Field::FrameRate, Field::PulseRepetitionFrequency];
const LONGEST: usize = 1 << 30;

/// Whether a field is one of those that are read here.
pub fn has(field: Field) -> bool {
    field.part() == Part::Filter || RATES.contains(&field) || field == Field::BurstLength
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    None,
    Polynomial,
    Svd,
    HighPass,
}

/// The fields as they were given, so that a later call can change some of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnsembleFields {
    kind: Option<Kind>,
    /// `[low, high]`, with no `high` for one number.
    order: Option<(usize, Option<usize>)>,
    cutoff_hz: Option<f64>,
    length: Option<usize>,
    step: Option<usize>,
    burst: Option<usize>,
    /// A bad rate is an error only where one is needed.
    rate_hz: Option<Result<f64>>,
}

impl EnsembleFields {
    /// These, with all that `setup` has a say in.
    pub(super) fn changed_by(&self, setup: &Setup, transmits: usize) -> Result<Self> {
        fn read<T: Copy>(
            setup: &Setup,
            field: Field,
            old: Option<T>,
            read: impl FnOnce(&Input) -> Result<T>,
        ) -> Result<Option<T>> {
            if setup.is_whole() || setup.mentions(field) { setup.read_with(field, read) } else { Ok(old) }
        }
        const CUTOFF: Unit = Unit { least: 1e-3, most: 1e7, name: "Hz", mend: "Give a positive frequency." };
        let kinds =
            [("none", Kind::None), ("polynomial", Kind::Polynomial), ("svd", Kind::Svd), ("highpass", Kind::HighPass)];
        let has_rate = setup.is_whole() || RATES.iter().any(|&field| setup.mentions(field));
        Ok(Self {
            kind: read(setup, Field::ClutterFilter, self.kind, |input| input.choice(&kinds))?,
            order: read(setup, Field::ClutterOrder, self.order, order)?,
            cutoff_hz: read(setup, Field::ClutterCutoff, self.cutoff_hz, |input| input.quantity(&CUTOFF))?,
            length: read(setup, Field::EnsembleLength, self.length, |input| {
                input.whole(2, LONGEST, "the frames in a block")
            })?,
            step: read(setup, Field::EnsembleStep, self.step, |input| {
                input.whole(1, LONGEST, "the frames from one block's start to the next")
            })?,
            burst: read(setup, Field::BurstLength, self.burst, |input| {
                input.whole(2, LONGEST, "the frames from one pause to the next")
            })?,
            rate_hz: if has_rate { frame_rate_hz(setup, transmits).transpose() } else { self.rate_hz.clone() },
        })
    }

    pub(crate) fn ensemble(&self, product: Product) -> Result<Ensemble> {
        let filter = match (self.kind.unwrap_or(Kind::Polynomial), self.order.unwrap_or((1, None))) {
            (Kind::None, _) => Filter::None,
            (Kind::Polynomial, (degree, None)) => Filter::Polynomial(degree),
            (Kind::Polynomial, _) => fail!(
                Size,
                "Setup.ClutterOrder has two numbers; expected one, the polynomial's degree. For a band of singular vectors, set Setup.ClutterFilter to 'svd'."
            ),
            (Kind::Svd, (count, None | Some(usize::MAX))) => Filter::Svd(count),
            (Kind::Svd, (low, Some(high))) => Filter::SvdBand(low, high),
            (Kind::HighPass, _) => match self.cutoff_hz {
                Some(cutoff_hz) => Filter::HighPass(cutoff_hz),
                None => fail!(MissingField, "Setup lacks ClutterCutoff, which 'highpass' needs. Add it, in Hz."),
            },
        };
        let needs_rate = product == Product::Velocity || matches!(filter, Filter::HighPass(_));
        let frame_rate_hz = self.rate_hz.clone().filter(|_| needs_rate).transpose()?;
        if needs_rate && frame_rate_hz.is_none() {
            fail!(
                MissingField,
                "Setup lacks FrameRate (or PulseRepetitionFrequency), which 'velocity' and 'highpass' need. Add it, per second."
            );
        }
        if let (Product::Filtered, Some(length), Some(step)) = (product, self.length, self.step)
            && step > length
        {
            fail!(
                Value,
                "Setup.EnsembleStep is {step}, so blocks of {length} frames leave gaps, but 'filtered' gives every frame; expected {length} at most. Lower it, or pass only the frames that you want."
            );
        }
        // A block that is a burst is cut short where a call has only a part of one.
        let length = self.length.filter(|_| self.length != self.burst);
        Ok(Ensemble { filter, length, step: self.step, burst: self.burst, frame_rate_hz })
    }
}

fn order(input: &Input) -> Result<(usize, Option<usize>)> {
    let values = input.real("one number, or [low high]")?.real;
    if values.count() != 2 {
        let meaning = "the polynomial's degree, the singular vectors to remove, or [low high]";
        return Ok((input.whole(0, LONGEST, meaning)?, None));
    }
    let [low, high] = [0, 1].map(|end| values.at(end));
    if !(low >= 0.0 && low <= LONGEST as f64 && low < high) || low.fract() > 0.0 || high.fract() > 0.0 {
        fail!(
            Value,
            "{} is [{} {}]; expected whole numbers with 0 <= low < high, or Inf for high. Singular vectors low + 1 to high are kept.",
            input.name,
            G(low),
            G(high)
        );
    }
    Ok((low as usize, Some(high as usize)))
}

/// Velocity needs a rate, in one form or the other.
pub fn required_fields(setup: &Setup, product: Product) -> Vec<Field> {
    let lacking = product == Product::Velocity && RATES.iter().all(|&field| setup.get(field).is_none());
    if lacking { vec![Field::FrameRate] } else { Vec::new() }
}

fn frame_rate_hz(setup: &Setup, transmits: usize) -> Result<Option<f64>> {
    const RATE: Unit = Unit { least: 1e-3, most: 1e7, name: "per second", mend: "Give a rate, not an interval." };
    let frames = setup.quantity(Field::FrameRate, &RATE)?;
    let from_firings = setup.quantity(Field::PulseRepetitionFrequency, &RATE)?.map(|rate| rate / transmits as f64);
    if let (Some(stated), Some(derived)) = (frames, from_firings)
        // A scanner rounds its interval to a microsecond, and its user may not.
        && (stated / derived - 1.0).abs() > 0.01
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

/// Refuses a call whose frames the filter or the blocks cannot use.
pub fn check(ensemble: &Ensemble, product: Product, frames: usize) -> Result<()> {
    if frames < 2 {
        fail!(
            Size,
            "RfData holds 1 frame; Doppler needs at least 2. Put the ensemble's frames along dimension 4 (3 in a scanner's buffer)."
        );
    }
    let blocks = ensemble.blocks(frames);
    let length = blocks.length;
    if length > frames {
        fail!(
            Size,
            "RfData holds {frames} frames; expected at least Setup.EnsembleLength, {length}. Pass more, or lower that."
        );
    }
    if let Some(burst) = ensemble.burst
        && let Some(block) = (0..blocks.count_for(product))
            .map(|block| blocks.frames_of(block))
            .find(|block| block.start % burst + length > burst)
    {
        fail!(
            Value,
            "A block would have frames {} to {}, but by Setup.BurstLength there is a pause after every {burst}; expected evenly spaced frames. Pass whole bursts, with an EnsembleLength and EnsembleStep that keep within them.",
            block.start + 1,
            block.end
        );
    }
    let more = if ensemble.length.is_some() { "raise Setup.EnsembleLength" } else { "pass more frames" };
    let (vectors, rate_hz) = (ensemble.vectors(length), ensemble.frame_rate_hz.unwrap_or_default());
    match ensemble.filter {
        Filter::Polynomial(order) | Filter::Svd(order) if vectors >= length => fail!(
            Value,
            "Setup.ClutterOrder is {order}, which removes all {length} frames; it needs at least {}. Lower it, {more}, or set Setup.ClutterFilter to 'none'.",
            vectors + 1
        ),
        Filter::SvdBand(low, high) if high > length => fail!(
            Value,
            "Setup.ClutterOrder is [{low} {high}], but {length} frames have {length} singular vectors. Lower it, give Inf to keep all the rest, or {more}."
        ),
        Filter::HighPass(cutoff_hz) if vectors >= length => fail!(
            Value,
            "Setup.ClutterCutoff is {} Hz, which leaves nothing of {length} frames at {} a second; expected well under half that rate. Lower it.",
            G(cutoff_hz),
            G(rate_hz)
        ),
        // Taking out the mean, which is the least that it can do, already reaches twice as high.
        Filter::HighPass(cutoff_hz) if 4.0 * cutoff_hz * (length as f64) < rate_hz => fail!(
            Value,
            "Setup.ClutterCutoff is {} Hz, but {length} frames at {} a second resolve nothing under {} Hz. Give it in Hz and not as a share of the rate, raise it, or {more}.",
            G(cutoff_hz),
            G(rate_hz),
            G(rate_hz / (4.0 * length as f64))
        ),
        _ => {}
    }
    // The host's work grows with the frames times the square of the vectors.
    let limit = match ensemble.filter {
        Filter::Svd(_) | Filter::SvdBand(..) => limits::SVD_ENSEMBLE,
        Filter::Polynomial(_) if vectors > 64 => limits::SVD_ENSEMBLE,
        _ => limits::ENSEMBLE.min(limits::SVD_ENSEMBLE.pow(3) / vectors.max(1).pow(2)),
    };
    limits::check("frames in the Doppler ensemble", length, limit, "Cut it into blocks with Setup.EnsembleLength.")
}
