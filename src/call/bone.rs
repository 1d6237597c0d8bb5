//! Reads the bone of type 2, with its search ranges.

use super::fields::Field;
use super::scan::grid_for;
use super::setup::Setup;
use super::value::Unit;
use crate::error::{G, Result, fail};
use crate::model::{Bone, Plan, SurfaceModel};

/// Past this ratio of its speeds, a wavefront in the bone may fold.
const MOST_ANISOTROPY: f64 = 1.5;

fn surface_count(setup: &Setup) -> Result<usize> {
    let meaning = "2 for a plate, 1 for a half-space or 0 for the lens alone";
    Ok(setup.read_with(Field::NumberOfSurfaces, |input| input.whole(0, 2, meaning))?.unwrap_or(2))
}

pub fn required_fields(setup: &Setup) -> Result<Vec<Field>> {
    Ok(if surface_count(setup)? > 0 { vec![Field::BoneSoundSpeed] } else { Vec::new() })
}

fn range(setup: &Setup, field: Field, unit: &Unit) -> Result<Option<[f64; 2]>> {
    setup.read_with(field, |input| {
        let values = input.quantities(unit)?;
        input.expect_count(values.len(), 2, "end of the range, [min max]")?;
        if values[0] >= values[1] {
            fail!(
                Value,
                "{} is [{} {}]; expected [min max] with min below max. Swap or widen it.",
                input.name,
                G(values[0]),
                G(values[1])
            );
        }
        Ok([values[0], values[1]])
    })
}

/// The speeds across and along the bone.
fn speeds_m_s(setup: &Setup) -> Result<[f64; 2]> {
    let input = setup.required(Field::BoneSoundSpeed)?;
    let [across, along] = match input.real("one speed, or [across along]")?.real.count() {
        1 => [input.quantity(&Unit::SPEED)?; 2],
        2 => input.quantities(&Unit::SPEED)?.try_into().expect("there are two"),
        _ => fail!(
            Size,
            "{} is {}; expected one speed, or [across along]. Give one or two numbers.",
            input.name,
            input.value.describe()
        ),
    };
    if !(1.0 / MOST_ANISOTROPY..=MOST_ANISOTROPY).contains(&(along / across)) {
        fail!(
            Value,
            "{} is [{} {}]; expected speeds [across along] within a factor of {MOST_ANISOTROPY}. Give both in m/s.",
            input.name,
            G(across),
            G(along)
        );
    }
    Ok([across, along])
}

/// Its search ranges may be empty, which matters only to a call that searches.
pub fn read(setup: &Setup, plan: &Plan) -> Result<Option<Bone>> {
    let surfaces = surface_count(setup)?;
    if surfaces == 0 {
        return Ok(None);
    }
    let [speed_m_s, along_m_s] = speeds_m_s(setup)?;
    const SHAPE: Unit = Unit { least: 0.0, most: 3.0, name: "(no unit)", mend: "Cortical bone has about 1.4." };
    let searches = [("every", false), ("first", true)];
    let row_depth = |field| {
        setup.read_with(field, |input| {
            let z_m = &grid_for(&plan.scan, input, "Setup.OuterDepthRange or Setup.BoneThicknessRange")?.z_m;
            Ok(z_m[input.whole(1, z_m.len(), "a 1-based row of MediumZ")? - 1])
        })
    };

    let models = [("spline", SurfaceModel::Spline), ("parabola", SurfaceModel::Parabola)];
    let bone = Bone {
        surfaces,
        speed_m_s,
        brain_speed_m_s: setup.quantity(Field::BrainSoundSpeed, &Unit::SPEED)?.unwrap_or(plan.medium.water_speed_m_s),
        along_m_s,
        anisotropy_shape: setup.quantity(Field::BoneAnisotropyShape, &SHAPE)?.unwrap_or(1.4),
        outer_range_m: range(setup, Field::OuterDepthRange, &Unit::POSITION)?,
        deepest_outer_m: row_depth(Field::Perio_ZEnd)?,
        thickness_range_m: range(setup, Field::BoneThicknessRange, &Unit::THICKNESS)?,
        deepest_m: row_depth(Field::Endo_ZEnd)?.unwrap_or(f64::INFINITY),
        refine: setup.read_with(Field::Refine, |input| input.whole(0, 1, "true or false"))? == Some(1),
        searches_once: setup.read_with(Field::SurfaceSearch, |input| input.choice(&searches))?.unwrap_or(false),
        smoothing_m: setup.quantity(Field::SurfaceSmoothing, &Unit::THICKNESS)?.unwrap_or(0.0),
        assumed_thickness_m: setup
            .quantity(Field::BoneThickness, &Unit::THICKNESS)?
            .filter(|&thickness| thickness > 0.0),
        model: setup.read_with(Field::SurfaceModel, |input| input.choice(&models))?.unwrap_or(SurfaceModel::Spline),
    };
    if setup.get(Field::Surfaces).is_none() {
        plan.expect_search_ranges(&bone)?;
    }
    Ok(Some(bone))
}
