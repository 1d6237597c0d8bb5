//! Reads the bone of type 2, with its search ranges.

use super::scan::grid_for;
use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{Result, fail, shortened};
use crate::model::Value;
use crate::model::unit::check_count;
use crate::model::{Bone, Plan, Refine, RefineFrom, SurfaceModel};

fn surface_count(settings: &Settings) -> Result<usize> {
    let meaning = "2 for a plate, 1 for a half-space or 0 for the lens alone";
    Ok(settings.read(Setting::NumberOfSurfaces, |input| input.whole(0, 2, meaning))?.unwrap_or(2))
}

pub fn required(settings: &Settings) -> Result<Vec<Setting>> {
    Ok(if surface_count(settings)? > 0 { vec![Setting::BoneSoundSpeed] } else { Vec::new() })
}

fn range(input: &Input) -> Result<[f64; 2]> {
    let values = input.vector()?;
    check_count(&input.name, values.len(), 2, "end of the range, [min max]")?;
    Ok([values[0], values[1]])
}

/// The speeds across and along the bone.
fn speeds_m_s(input: &Input) -> Result<[f64; 2]> {
    let speeds = input.real("one speed, or [across along]")?.real;
    match speeds.count() {
        1 => Ok([input.number()?; 2]),
        2 => Ok([speeds.at(0), speeds.at(1)]),
        _ => fail!(
            Size,
            "`bone_sound_speed` is {}; expected one speed, or [across along]. Give one or two numbers.",
            input.value.describe()
        ),
    }
}

fn refine(input: &Input) -> Result<Refine> {
    match input.value {
        Value::Text(text) if text.eq_ignore_ascii_case("auto") => Ok(Refine::Auto),
        Value::Text(text) => fail!(
            Value,
            "`refine` is '{}'; expected 'auto', true or false. Check the spelling, or leave out the quotes.",
            shortened(text)
        ),
        _ => Ok([Refine::Never, Refine::Always][input.whole(0, 1, "'auto', true or false")?]),
    }
}

pub fn read(settings: &Settings, plan: &Plan) -> Result<Option<Bone>> {
    let surfaces = surface_count(settings)?;
    if surfaces == 0 {
        return Ok(None);
    }
    let row_depth_m = |input: &Input| {
        let z_m = &grid_for(&plan.scan, input, "`outer_depth_range` or `bone_thickness_range`")?.z_m;
        Ok(z_m[settings.index(input, z_m.len(), "row of `medium_z`")?])
    };
    let [speed_m_s, along_m_s] = speeds_m_s(&settings.input(Setting::BoneSoundSpeed))?;
    let usual = Bone::new(speed_m_s, settings.number(Setting::BrainSoundSpeed)?.unwrap_or(plan.medium.water_speed_m_s));
    let models = [("spline", SurfaceModel::Spline), ("parabola", SurfaceModel::Parabola)];
    let searches = [("every", false), ("first", true)];
    let sources = [("auto", RefineFrom::Auto), ("tissue", RefineFrom::Tissue), ("flow", RefineFrom::Flow)];
    Ok(Some(Bone {
        surfaces,
        along_m_s,
        anisotropy_shape: settings.number(Setting::BoneAnisotropyShape)?.unwrap_or(usual.anisotropy_shape),
        outer_range_m: settings.read(Setting::OuterDepthRange, range)?,
        deepest_outer_m: settings.read(Setting::OuterEndRow, row_depth_m)?,
        thickness_range_m: settings.read(Setting::BoneThicknessRange, range)?,
        deepest_m: settings.read(Setting::InnerEndRow, row_depth_m)?.unwrap_or(usual.deepest_m),
        assumed_thickness_m: settings.number(Setting::BoneThickness)?,
        model: settings.choice(Setting::SurfaceModel, &models)?.unwrap_or(usual.model),
        refine: settings.read(Setting::Refine, refine)?.unwrap_or(usual.refine),
        refine_from: settings.choice(Setting::RefineFrom, &sources)?.unwrap_or(usual.refine_from),
        removes_reverberation: settings
            .read(Setting::RemoveReverberation, Input::flag)?
            .unwrap_or(usual.removes_reverberation),
        searches_once: settings.choice(Setting::SurfaceSearch, &searches)?.unwrap_or(usual.searches_once),
        smoothing_m: settings.number(Setting::SurfaceSmoothing)?.unwrap_or(usual.smoothing_m),
        ..usual
    }))
}
