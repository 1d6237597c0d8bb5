//! Reads what is made of the delayed traces: `OutputType`, `Keep` and `Beamformer`.

use super::fields::Field;
use super::setup::Setup;
use super::value::Unit;
use crate::error::{Result, fail};
use crate::limits;
use crate::model::{Beamformer, EnvelopeClass, Keep, Product};

pub fn product(setup: &Setup) -> Result<(Product, EnvelopeClass)> {
    let single = |product| (product, EnvelopeClass::Single);
    let options = [
        ("single", single(Product::Envelope)),
        ("int32", (Product::Envelope, EnvelopeClass::Int32)),
        ("complex", single(Product::Complex)),
        ("power", single(Product::Power)),
        ("velocity", single(Product::Velocity)),
        ("filtered", single(Product::Filtered)),
        ("coherence", single(Product::Coherence)),
        ("times", single(Product::Times)),
    ];
    let chosen = setup.read_with(Field::OutputType, |input| input.choice(&options))?;
    Ok(chosen.unwrap_or((Product::Envelope, EnvelopeClass::LikeData)))
}

pub fn beamformer(setup: &Setup, elements: usize) -> Result<Beamformer> {
    const SHARE: Unit =
        Unit { least: 1e-4, most: 1.0, name: "of the receivers", mend: "Give a share, not a count or per cent." };
    // With less loading than this, a GPU's single precision would decide the result.
    const LOADING: Unit =
        Unit { least: 1e-4, most: 1e6, name: "times the mean eigenvalue", mend: "Give a share, such as 0.01." };
    let subarray = setup.quantity(Field::SubarrayLength, &SHARE)?.unwrap_or(0.5);
    let loading = setup.quantity(Field::DiagonalLoading, &LOADING)?.unwrap_or(0.01);
    let options = [
        ("das", Beamformer::DelayAndSum),
        ("cf", Beamformer::CoherenceFactor),
        ("dmas", Beamformer::DelayMultiplyAndSum),
        ("mv", Beamformer::MinimumVariance { subarray, loading }),
    ];
    let chosen = setup.read_with(Field::Beamformer, |input| input.choice(&options))?.unwrap_or(Beamformer::DelayAndSum);
    if matches!(chosen, Beamformer::MinimumVariance { .. }) {
        let length = (subarray * elements as f64).round() as usize;
        limits::check("elements in a subarray of 'mv'", length, limits::SUBARRAY, "Lower Setup.SubarrayLength.")?;
    }
    Ok(chosen)
}

pub fn keep(setup: &Setup, product: Product, beamformer: Beamformer) -> Result<Keep> {
    let options = [("none", Keep::Nothing), ("transmits", Keep::Transmits), ("receivers", Keep::Receivers)];
    let keep = setup.read_with(Field::Keep, |input| input.choice(&options))?.unwrap_or(Keep::Nothing);
    let (rival, mend) = match (keep, product) {
        (Keep::Nothing, _) | (_, Product::Times) => return Ok(keep),
        _ if product.is_flow() => ("Doppler in Setup.OutputType takes one image of each frame", "ask for 'complex'"),
        (Keep::Receivers, Product::Coherence) => {
            ("Setup.OutputType 'coherence' sums the receivers", "ask for 'complex'")
        }
        (Keep::Receivers, _) if beamformer != Beamformer::DelayAndSum => {
            ("Setup.Beamformer makes one value of the receivers", "use 'das'")
        }
        _ => return Ok(keep),
    };
    let kept = if keep == Keep::Transmits { "transmits" } else { "receivers" };
    fail!(Value, "Setup.Keep is '{kept}', but {rival}; expected one of the two. Remove Setup.Keep, or {mend}.")
}
