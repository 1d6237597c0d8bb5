//! The commands that measure the bone's speed, and judge its correction.

use super::defaults::complete;
use crate::api::arguments::Arguments;
use crate::api::input::Input;
use crate::api::output::{Output, Reply};
use crate::api::read;
use crate::api::sessions::Sessions;
use crate::api::setting::{Part, Setting};
use crate::api::settings::Settings;
use crate::calibration::{self, Subject};
use crate::error::{Result, Warning, fail};
use crate::memory;
use crate::model::Value;

/// Stands for the bone's speed until that is measured.
const ANY_SPEED_M_S: &[f64] = &[calibration::USUAL_SPEED_M_S];

/// Measures something in the first frame. What only concerns the user's image is left out of the settings.
fn with_subject<T>(
    sessions: &Sessions,
    mut settings: Settings,
    rf: &Value,
    warnings: &mut Vec<Warning>,
    measure: impl FnOnce(Subject, &mut Vec<Warning>) -> Result<T>,
) -> Result<T> {
    settings.remove_if(|setting| matches!(setting.part(), Part::Aperture | Part::Product | Part::Filter));
    if !settings.has(Setting::MediumX) || !settings.has(Setting::MediumZ) {
        settings.remove_if(|setting| setting.part() == Part::Scan);
        settings.insert(Setting::MediumX, Value::row(&[0.0]));
        settings.insert(Setting::MediumZ, Value::row(&[0.0]));
    }
    let work = || {
        let plan = read::plan(&settings, read::channel_data(rf), warnings)?;
        warnings.extend(settings.warnings_of_near_misses());
        let supplied = settings.read(Setting::Surfaces, |input| read::surfaces(input, &plan))?.unwrap_or_default();
        let frames = read::channel_data(rf)?.frames(&plan)?;
        measure(Subject::new(&plan, frames, supplied.first(), sessions.shared())?, warnings)
    };
    work().map_err(memory::with_mend)
}

fn expect_layers(settings: &Settings, caller: &str) -> Result<()> {
    if complete(settings.clone()).if_number(Setting::ProcessingType) == Some(3.0) {
        fail!(
            Value,
            "`{caller}`: this imager has `.travel_times` or a `.sound_speed_map`; expected layers. Remove that."
        );
    }
    Ok(())
}

/// Gives the report, and the settings that the imager is to take: none, if the speed is unknown.
pub fn calibrate(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let anisotropy = arguments.get("anisotropy").given().map(|input| input.number()).transpose()?;
    let (mut settings, mut changes, mut warnings) = (arguments.settings.clone(), Vec::new(), Vec::new());
    expect_layers(&settings, "calibrate")?;
    // To calibrate is to ask for a bone, whatever a file has brought.
    if settings.if_number(Setting::ProcessingType) == Some(1.0) {
        settings.insert(Setting::ProcessingType, Value::row(&[2.0]));
        changes.push((Setting::ProcessingType.name(), Output::whole(2)));
    }
    if settings.if_number(Setting::NumberOfSurfaces) == Some(0.0) {
        settings.insert(Setting::NumberOfSurfaces, Value::Empty);
        changes.push((Setting::NumberOfSurfaces.name(), Output::Empty));
    }
    settings.insert(Setting::BoneSoundSpeed, Value::row(ANY_SPEED_M_S));
    let (keeps_scalp, has_brain) = (settings.has(Setting::WaterSoundSpeed), settings.has(Setting::BrainSoundSpeed));
    let measure = |subject: Subject, _: &mut _| {
        let brain_m_s = (subject.bone.surfaces == 2 && !has_brain).then_some(subject.bone.brain_speed_m_s);
        Ok((calibration::calibrate(subject, anisotropy, keeps_scalp)?, brain_m_s))
    };
    let (found, brain_m_s) =
        with_subject(sessions, complete(settings), arguments.get("rf").value, &mut warnings, measure)?;
    if let Some(speed_m_s) = found.water_speed_m_s.filter(|_| !keeps_scalp) {
        changes.push((Setting::WaterSoundSpeed.name(), Output::number(speed_m_s)));
        // The brain's default is the scalp's speed, but it does not share the scalp's fat.
        changes.extend(brain_m_s.map(|speed_m_s| (Setting::BrainSoundSpeed.name(), Output::number(speed_m_s))));
    }
    let speeds = || match found.speeds_m_s {
        Some(speeds) => Output::numbers(speeds.into_iter().take(1 + usize::from(anisotropy.is_some()))),
        None => Output::number(f64::NAN),
    };
    changes.push((Setting::BoneSoundSpeed.name(), speeds()));
    changes.retain(|_| found.speeds_m_s.is_some());
    let report = Output::record([
        (Setting::BoneSoundSpeed.name(), speeds()),
        (Setting::WaterSoundSpeed.name(), Output::number(found.water_speed_m_s.unwrap_or(f64::NAN))),
        ("quality", Output::number(found.quality)),
        ("method", Output::text(found.method.name())),
        ("depth_uncertainty", Output::number(found.depth_uncertainty_m)),
    ]);
    warnings.extend(found.warnings);
    Ok(Reply { outputs: vec![report, Output::record(changes)], warnings })
}

pub fn check(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let (settings, mut warnings) = (complete(arguments.settings.clone()), Vec::new());
    expect_layers(&settings, "check")?;
    if settings.if_number(Setting::ProcessingType) != Some(2.0)
        || settings.if_number(Setting::NumberOfSurfaces) == Some(0.0)
    {
        fail!(
            MissingField,
            "`check`: this imager corrects for no bone; expected type 2 with a `.bone_sound_speed`. Call `calibrate` first."
        );
    }
    let found = with_subject(sessions, settings, arguments.get("rf").value, &mut warnings, |subject, _| {
        calibration::check(subject)
    })?;
    let report = Output::record([
        ("coherence", Output::number(found.coherence)),
        ("uncorrected", Output::number(found.uncorrected)),
        ("trusted", Output::flag(found.trusted)),
        ("reverberation_depth", Output::number(found.reverberation_m)),
    ]);
    warnings.extend(found.warnings);
    Ok(Reply { outputs: vec![report], warnings })
}

/// The speed of the head wave, and its quality. It takes the settings of a call, which have no pixels and no defaults.
pub fn bone_speed(sessions: &mut Sessions, arguments: Arguments) -> Result<Reply> {
    let given = &arguments.settings;
    let (mut settings, mut warnings) = (given.clone(), Vec::new());
    let supplied = match given.input(Setting::Surfaces).value {
        Value::Structs(frames) => frames.first().map(Vec::as_slice),
        _ => None,
    };
    let member = |name| Input::member("surfaces", supplied?, name)?.given();
    if read::is_matrix(given) || member("y").is_some() {
        fail!(
            Value,
            "`bone_speed()`: `settings` has the `.element_y` or the `.surfaces` of a volume; expected one row of elements, in \
             its plane. Use `calibrate`."
        );
    }
    if given.has(Setting::TransmitDelays) {
        fail!(
            Value,
            "`bone_speed()`: `transmit_delays` is given; expected single-element transmits. Record one frame in which elements \
             at both ends fire alone."
        );
    }
    if !given.has(Setting::LensThickness) && given.if_number(Setting::LensThicknessIndex).is_some_and(|rows| rows > 0.0)
    {
        fail!(MissingField, "`bone_speed()` has no image rows for `.lens_thickness_index`. Give `lens_thickness`.");
    }
    if given.has(Setting::OuterEndRow) && !given.has(Setting::OuterDepthRange) && !given.has(Setting::Surfaces) {
        let message =
            "`bone_speed()` has no image rows for `.outer_end_row`, and ignores it. Give `outer_depth_range`.";
        warnings.push(Warning { id: "TUI:unusedField", message: message.into() });
    }
    // The head wave runs along the outer surface, whatever lies under it.
    settings.remove_if(|setting| {
        setting.part() == Part::Scan
            || matches!(
                setting,
                Setting::OuterEndRow
                    | Setting::InnerEndRow
                    | Setting::Refine
                    | Setting::RefineFrom
                    | Setting::RemoveReverberation
            )
    });
    settings.insert(Setting::ProcessingType, Value::row(&[2.0]));
    settings.insert(Setting::NumberOfSurfaces, Value::row(&[1.0]));
    settings.insert(Setting::BoneSoundSpeed, Value::row(ANY_SPEED_M_S));
    if let (Some(x), Some(z)) = (member("x"), member("z")) {
        let depths = z.real("depths")?.real;
        let outer = depths.first(x.real("a vector")?.real.count().min(depths.count()));
        let face = [("x", x.value.clone()), ("z", Value::array(&[outer.count(), 1], outer))];
        settings.insert(Setting::Surfaces, Value::record(face));
    }
    let (speed_m_s, quality) =
        with_subject(sessions, settings, arguments.get("rf").value, &mut warnings, calibration::head_wave_speed)?;
    Ok(Reply { outputs: vec![Output::number(speed_m_s.unwrap_or(f64::NAN)), Output::number(quality)], warnings })
}
