//! Notices the settings that a call gives, and that its other settings leave unused.

use super::read::lens_is_in_map;
use super::setting::{Part, Setting};
use super::settings::Settings;
use crate::error::Warning;
use crate::model::{self, Ensemble, Filter, Paths, Plan, Processor, Product};

pub fn on_upload(settings: &Settings, plan: &Plan, ensemble: Option<&Ensemble>) -> Option<Warning> {
    // Blocks that are the recording's own bursts describe it, whatever is made of it.
    let length = settings.if_number(Setting::EnsembleLength);
    let is_burst = length.is_some() && length == settings.if_number(Setting::BurstLength);
    let given = settings.given().map(|(setting, _)| setting);
    warning(given.filter(|&setting| !(is_burst && setting == Setting::EnsembleLength)), |setting| {
        reason(settings, plan, setting).or(of_ensemble(ensemble, setting))
    })
}

pub fn in_ensemble(given: impl Iterator<Item = Setting>, ensemble: &Ensemble) -> Option<Warning> {
    warning(given, |setting| of_ensemble(Some(ensemble), setting))
}

fn warning(given: impl Iterator<Item = Setting>, reason: impl Fn(Setting) -> Option<&'static str>) -> Option<Warning> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for setting in given {
        let Some(reason) = reason(setting) else { continue };
        let name = format!("`{}`", setting.name());
        match groups.iter_mut().find(|(same, _)| *same == reason) {
            Some((_, names)) => names.push(name),
            None => groups.push((reason, vec![name])),
        }
    }
    let sentence = |(reason, names): &(&str, Vec<String>)| {
        format!("{} {} no effect, because {reason}.", names.join(", "), if names.len() == 1 { "has" } else { "have" })
    };
    let sentences: Vec<String> = groups.iter().map(sentence).collect();
    (!groups.is_empty()).then(|| Warning::unused(&sentences.join(" ")))
}

/// Why a setting has no effect, if it has none. What only describes the recording, such as its frame rate, is always
/// welcome.
fn reason(settings: &Settings, plan: &Plan, setting: Setting) -> Option<&'static str> {
    use Setting::*;
    let is_capon = matches!(plan.beamformer, model::Beamformer::MinimumVariance { .. });
    Some(match setting {
        _ if matches!(setting.part(), Part::Lens | Part::Bone | Part::Times) => {
            return of_medium(settings, plan, setting);
        }
        AcceptanceAngle | FNumber | Window if matches!(plan.weights, model::Weights::Given { .. }) => {
            "`weights` gives the weights"
        }
        AcceptanceAngle if settings.has(FNumber) => "`f_number` gives the angle",
        Keep | Beamformer | SubarrayLength | DiagonalLoading if plan.product == Product::Times => {
            "`output_type` is 'times'"
        }
        Beamformer | SubarrayLength | DiagonalLoading if plan.product == Product::Coherence => {
            "`output_type` is 'coherence'"
        }
        SubarrayLength | DiagonalLoading if !is_capon => "`beamformer` is not 'mv'",
        LensCorrection if matches!(plan.medium.paths, Paths::Given(_)) && plan.product != Product::Times => {
            "only you know whether `travel_times` pass through the lens. If they do, add its delay to `start_time`"
        }
        MotionCorrection if plan.product == Product::Times && plan.motion == model::MotionCorrection::Rigid => {
            "`output_type` is 'times'"
        }
        MotionReference if plan.patch_layout().is_none() => {
            "no motion is corrected with this `output_type` and `motion_correction`"
        }
        BubbleThreshold if plan.product != Product::Bubbles => "`output_type` is not 'bubbles'",
        TimesAt if plan.product != Product::Times => "`output_type` is not 'times'",
        Device if plan.placement.processor == Processor::Cpu => "`backend` is 'cpu'",
        _ => return None,
    })
}

fn of_ensemble(ensemble: Option<&Ensemble>, setting: Setting) -> Option<&'static str> {
    use Setting::*;
    let Some(Ensemble { filter, length, burst, .. }) = ensemble else {
        return (setting.part() == Part::Filter)
            .then_some("`output_type` is not 'power', 'velocity', 'vector', 'filtered' or 'bubbles'");
    };
    Some(match (setting, filter) {
        (ClutterOrder, Filter::None) => "`clutter_filter` is 'none'",
        (ClutterOrder, Filter::HighPass(_)) => "`clutter_filter` is 'highpass'",
        (ClutterCutoff, _) if !matches!(filter, Filter::HighPass(_)) => "`clutter_filter` is not 'highpass'",
        (EnsembleStep, _) if length.or(*burst).is_none() => "there is no `ensemble_length`",
        _ => return None,
    })
}

fn of_medium(settings: &Settings, plan: &Plan, setting: Setting) -> Option<&'static str> {
    use Setting::*;
    let surfaces = plan.medium.bone.as_ref().map_or(0, |bone| bone.surfaces);
    let no_lens = settings.if_number(LensThickness).or(settings.if_number(LensThicknessIndex)) == Some(0.0);
    match (&plan.medium.paths, setting.part()) {
        // These say that there is no such layer, which is true in any type.
        (_, Part::Lens) if no_lens => None,
        (_, Part::Bone)
            if matches!(setting, NumberOfSurfaces | Refine | RemoveReverberation | SurfaceSmoothing)
                && settings.if_number(setting) == Some(0.0) =>
        {
            None
        }
        (Paths::Straight, _) => Some("`processing_type` is 1, which has one speed everywhere"),
        (Paths::Refracted, Part::Times) => Some("`processing_type` is 2, and not 3"),
        (Paths::Refracted, Part::Bone) if surfaces == 0 => Some("`number_of_surfaces` is 0"),
        (Paths::Refracted, _) if setting == RefineFrom => plan
            .medium
            .bone
            .as_ref()
            .is_some_and(|bone| bone.refine == model::Refine::Never)
            .then_some("`refine` is false"),
        (Paths::Refracted, _) if setting == BoneAnisotropyShape => plan
            .medium
            .bone
            .as_ref()
            .is_some_and(|bone| bone.anisotropy() == [0.0; 2])
            .then_some("`bone_sound_speed` is one speed"),
        (Paths::Refracted, _) => {
            let of_inner = matches!(setting, BrainSoundSpeed | BoneThicknessRange | InnerEndRow | BoneThickness);
            (of_inner && surfaces == 1).then_some("`number_of_surfaces` is 1")
        }
        (_, Part::Times) => None,
        (Paths::Mapped(_), Part::Lens) => (!lens_is_in_map(settings, plan))
            .then_some("`sound_speed_map` must hold the lens too, and has another speed at the array"),
        _ => Some("`processing_type` is 3, whose times are the whole way's"),
    }
}
