//! Reads what is made of the delayed traces.

use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::Result;
use crate::model::{Beamformer, EnvelopeClass, Keep, MotionCorrection, Product};

pub fn product(settings: &Settings) -> Result<(Product, EnvelopeClass)> {
    let single = |product| (product, EnvelopeClass::Single);
    let options = [
        ("single", single(Product::Envelope)),
        ("int32", (Product::Envelope, EnvelopeClass::Int32)),
        ("complex", single(Product::Complex)),
        ("power", single(Product::Power)),
        ("velocity", single(Product::Velocity)),
        ("vector", single(Product::Vector)),
        ("filtered", single(Product::Filtered)),
        ("bubbles", single(Product::Bubbles)),
        ("coherence", single(Product::Coherence)),
        ("times", single(Product::Times)),
    ];
    Ok(settings.choice(Setting::OutputType, &options)?.unwrap_or((Product::Envelope, EnvelopeClass::LikeData)))
}

pub fn beamformer(settings: &Settings) -> Result<Beamformer> {
    let subarray = settings.number(Setting::SubarrayLength)?.unwrap_or(0.5);
    let loading = settings.number(Setting::DiagonalLoading)?.unwrap_or(0.01);
    let options = [
        ("das", Beamformer::DelayAndSum),
        ("cf", Beamformer::CoherenceFactor),
        ("dmas", Beamformer::DelayMultiplyAndSum),
        ("mv", Beamformer::MinimumVariance { subarray, loading }),
    ];
    Ok(settings.choice(Setting::Beamformer, &options)?.unwrap_or(Beamformer::DelayAndSum))
}

pub fn keep(settings: &Settings) -> Result<Keep> {
    let options = [("none", Keep::Nothing), ("transmits", Keep::Transmits), ("receivers", Keep::Receivers)];
    Ok(settings.choice(Setting::Keep, &options)?.unwrap_or(Keep::Nothing))
}

pub fn motion(settings: &Settings) -> Result<MotionCorrection> {
    let options =
        [("auto", MotionCorrection::Auto), ("rigid", MotionCorrection::Rigid), ("none", MotionCorrection::None)];
    Ok(settings.choice(Setting::MotionCorrection, &options)?.unwrap_or(MotionCorrection::Auto))
}
