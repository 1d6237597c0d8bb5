//! Notices the fields that a call gives, and that its other settings leave unused.

use super::fields::{Field, Part};
use super::inputs::Call;
use super::lens;
use crate::error::Warning;
use crate::model::{Beamformer, Ensemble, Filter, Paths, Plan, Processor, Product, Weights};

pub fn on_upload(call: &Call, plan: &Plan, ensemble: Option<&Ensemble>) -> Option<Warning> {
    // Blocks that are the recording's own bursts describe it, whatever is made of it.
    let length = call.setup.if_number(Field::EnsembleLength);
    let is_burst = |field| {
        field == Field::EnsembleLength && length.is_some() && length == call.setup.if_number(Field::BurstLength)
    };
    warning(call, |field| reason(call, plan, field).or(of_ensemble(ensemble, field)).filter(|_| !is_burst(field)))
}

pub fn in_ensemble(call: &Call, ensemble: &Ensemble) -> Option<Warning> {
    warning(call, |field| of_ensemble(Some(ensemble), field))
}

fn warning(call: &Call, reason: impl Fn(Field) -> Option<&'static str>) -> Option<Warning> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for (field, _) in call.setup.given() {
        let Some(reason) = reason(field) else { continue };
        let name = format!("Setup.{field:?}");
        match groups.iter_mut().find(|(same, _)| *same == reason) {
            Some((_, names)) => names.push(name),
            None => groups.push((reason, vec![name])),
        }
    }
    let sentence = |(reason, names): &(&str, Vec<String>)| {
        format!("{} {} no effect, because {reason}.", names.join(", "), if names.len() == 1 { "has" } else { "have" })
    };
    let sentences: Vec<String> = groups.iter().map(sentence).collect();
    let message = format!("{} Change that, or remove what is unused.", sentences.join(" "));
    (!groups.is_empty()).then_some(Warning { id: "TUI:unusedField", message })
}

/// Why a field has no effect, if it has none. What only describes the recording, such as its frame rate, is always
/// welcome.
fn reason(call: &Call, plan: &Plan, field: Field) -> Option<&'static str> {
    use Field::*;
    let is_capon = matches!(plan.beamformer, self::Beamformer::MinimumVariance { .. });
    Some(match field {
        _ if !matches!(field.part(), Part::None | Part::Filter) => return of_medium(call, plan, field),
        AcceptanceAngle | FNumber | Window if matches!(plan.weights, Weights::Given { .. }) => "Dir gives the weights",
        AcceptanceAngle if call.setup.get(FNumber).is_some() => "Setup.FNumber gives the angle",
        Keep | Beamformer | SubarrayLength | DiagonalLoading if plan.product == Product::Times => {
            "Setup.OutputType is 'times'"
        }
        Beamformer | SubarrayLength | DiagonalLoading if plan.product == Product::Coherence => {
            "Setup.OutputType is 'coherence'"
        }
        SubarrayLength | DiagonalLoading if !is_capon => "Setup.Beamformer is not 'mv'",
        LensCorrection if matches!(plan.medium.paths, Paths::Given(_)) && plan.product != Product::Times => {
            "only you know whether Setup.TravelTimes pass through the lens. If they do, add its delay to Setup.StartTime"
        }
        TimesAt if plan.product != Product::Times => "Setup.OutputType is not 'times'",
        Device if plan.placement.processor == Processor::Cpu => "Setup.Backend is 'cpu'",
        _ => return None,
    })
}

fn of_ensemble(ensemble: Option<&Ensemble>, field: Field) -> Option<&'static str> {
    use Field::*;
    let Some(Ensemble { filter, length, burst, .. }) = ensemble else {
        return (field.part() == Part::Filter).then_some("Setup.OutputType is not 'power', 'velocity' or 'filtered'");
    };
    Some(match (field, filter) {
        (ClutterOrder, Filter::None) => "Setup.ClutterFilter is 'none'",
        (ClutterOrder, Filter::HighPass(_)) => "Setup.ClutterFilter is 'highpass'",
        (ClutterCutoff, _) if !matches!(filter, Filter::HighPass(_)) => "Setup.ClutterFilter is not 'highpass'",
        (EnsembleStep, _) if length.or(*burst).is_none() => "there is no Setup.EnsembleLength",
        _ => return None,
    })
}

fn of_medium(call: &Call, plan: &Plan, field: Field) -> Option<&'static str> {
    use Field::*;
    let surfaces = plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces);
    let no_lens = call.setup.if_number(LenseThickness).or(call.setup.if_number(LenseThicknessIndex)) == Some(0.0);
    match (&plan.medium.paths, field.part()) {
        // These say that there is no such layer, which is true in any type.
        (_, Part::Lens) if no_lens => None,
        (_, Part::Bone)
            if matches!(field, NumberOfSurfaces | Refine | SurfaceSmoothing)
                && call.setup.if_number(field) == Some(0.0) =>
        {
            None
        }
        (Paths::Straight, _) => Some("Setup.ProcessingType is 1, which has one speed everywhere"),
        (Paths::Refracted, Part::Times) => Some("Setup.ProcessingType is 2, and not 3"),
        (Paths::Refracted, Part::Bone) if surfaces == 0 => Some("Setup.NumberOfSurfaces is 0"),
        (Paths::Refracted, _) if field == BoneAnisotropyShape => plan
            .medium
            .bone
            .as_ref()
            .is_some_and(|bone| bone.anisotropy() == [0.0; 2])
            .then_some("Setup.BoneSoundSpeed is one speed"),
        (Paths::Refracted, _) => {
            let of_inner = matches!(field, BrainSoundSpeed | BoneThicknessRange | Endo_ZEnd | BoneThickness);
            (of_inner && surfaces == 1).then_some("Setup.NumberOfSurfaces is 1")
        }
        (_, Part::Times) => None,
        (Paths::Mapped(_), Part::Lens) => (!lens::is_in_map(call, plan))
            .then_some("Setup.SoundSpeedMap must hold the lens too, and has another speed at the array"),
        _ => Some("Setup.ProcessingType is 3, whose times are the whole way's"),
    }
}
