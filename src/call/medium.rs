//! Reads the layers of type 2: the lens, and the bone with its search ranges.

use super::setup::{Field, Setup};
use super::value::{Input, Unit, size_text, squeezed};
use super::{Call, LENS_ARRIVAL_TIME, LENS_INDEX};
use crate::model::{Bone, G, Lens, Plan, Polyline, Result, SurfaceModel, Warning, fail, memory, span};

/// How far under the lens its echo has died away, in wavelengths.
const LENS_ECHO: f64 = 1.5;
/// Elements and lens points within this many wavelengths of the array's plane are in it.
const PLANE_TOLERANCE: f64 = 0.01;

fn surface_count(setup: &Setup) -> Result<usize> {
    let meaning = "2 for a plate, 1 for a half-space or 0 for the lens alone";
    Ok(setup.read_with(Field::NumberOfSurfaces, |input| input.whole(0, 2, meaning))?.unwrap_or(2))
}

/// The speeds of the layers that the call has.
pub fn required_fields(call: &Call) -> Result<Vec<Field>> {
    let setup = &call.setup;
    let first_given = setup.get(Field::LenseThickness).or(setup.get(Field::LenseThicknessIndex));
    let lens =
        call.input(LENS_INDEX).given().is_some() || first_given.is_some_and(|input| !matches!(input.number(), Ok(0.0)));
    let needs = [(lens, Field::LenseSoundSpeed), (surface_count(setup)? > 0, Field::BoneSoundSpeed)];
    Ok(needs.iter().filter(|(needed, _)| *needed).map(|&(_, field)| field).collect())
}

pub fn add_layers(call: &Call, plan: &mut Plan, warnings: &mut Vec<Warning>) -> Result<()> {
    let [top, face] = span(&plan.probe.z_m);
    if face - top > PLANE_TOLERANCE * plan.wavelength_m() {
        fail!(
            Value,
            "ElementZ runs from {} to {}; ProcessingType 2 needs a flat array. Use type 1 for a curved array.",
            G(top),
            G(face)
        );
    }
    plan.medium.lens = lens(call, plan, warnings)?;
    plan.medium.bone = bone(&call.setup, plan)?;
    Ok(())
}

/// The lens surface and the input that gave it.
fn lens_surface(call: &Call, plan: &Plan) -> Result<Option<(String, Polyline)>> {
    let (setup, grid) = (&call.setup, &plan.grid);
    if let Some(input) = call.input(LENS_INDEX).given() {
        let rows = input.indices(0, grid.z_m.len() - 1, "the 0-based row of the lens surface")?;
        input.expect_count(rows.len(), grid.x_m.len(), "column of MediumX")?;
        return Ok(Some((
            input.name,
            Polyline { x: grid.x_m.clone(), z: rows.iter().map(|&row| grid.z_m[row]).collect() },
        )));
    }
    if let Some(input) = setup.get(Field::LenseThickness) {
        let depth = plan.probe.face_m() + input.quantity(&Unit::THICKNESS)?;
        return Ok(Some((input.name, Polyline::flat(depth))));
    }
    setup.read_with(Field::LenseThicknessIndex, |input| {
        let rows = input.whole(0, grid.z_m.len(), "the number of image rows in the lens")?;
        Ok((input.name.clone(), Polyline::flat(if rows == 0 { plan.probe.face_m() } else { grid.z_m[rows - 1] })))
    })
}

fn lens(call: &Call, plan: &Plan, warnings: &mut Vec<Warning>) -> Result<Option<Lens>> {
    let times = call.input(LENS_ARRIVAL_TIME).given();
    let Some((name, surface)) = lens_surface(call, plan)? else {
        if times.is_some() {
            fail!(Value, "LensArrivalTime is given, but no lens surface is. Give LensIndex too, or pass [] for both.");
        }
        if let Some(speed) = call.setup.get(Field::LenseSoundSpeed) {
            let message = format!(
                "{} is given, but no lens surface is, so there is no lens. Set Setup.LenseThickness; 0 means none.",
                speed.name
            );
            warnings.push(Warning { id: "TUI:noLens", message });
        }
        return Ok(None);
    };
    let (face, tolerance) = (plan.probe.face_m(), PLANE_TOLERANCE * plan.wavelength_m());
    let [top, bottom] = span(&surface.z);
    if top < face - tolerance {
        fail!(
            Value,
            "{name} puts the lens surface at z = {}, above the elements at {}. Give a row of MediumZ under them.",
            G(top),
            G(face)
        );
    }
    if bottom <= face + tolerance {
        return Ok(None);
    }
    let speed_m_s = call.setup.required(Field::LenseSoundSpeed)?.quantity(&Unit::SPEED)?;
    let mut lens = Lens { speed_m_s, surface, lateness_s: Vec::new() };
    if let Some(times) = times {
        lens.lateness_s = lateness(&times, plan, &lens)?;
    }
    Ok(Some(lens))
}

/// `LensArrivalTime` less the straight ray's time, once it is known to belong to this geometry.
fn lateness(input: &Input, plan: &Plan, lens: &Lens) -> Result<Vec<Polyline>> {
    let (x_m, probe) = (&plan.grid.x_m, &plan.probe);
    let (nx, elements) = (x_m.len(), probe.elements());
    let array = input.real("[Nx, elements] times")?;
    let actual = squeezed(&array.dims);
    if actual != squeezed(&[nx, elements]) && actual != squeezed(&[nx * elements]) {
        let mend = if actual == [elements, nx] {
            "It is transposed: use permute(LensArrivalTime, [2 1])."
        } else {
            "Give one time for each column and element, or []."
        };
        fail!(
            Size,
            "LensArrivalTime is {}; expected [Nx, elements] = {nx}x{elements}, or a vector. {mend}",
            size_text(&array.dims)
        );
    }
    memory::expect_room("LensArrivalTime", 24 * nx * elements)?;
    let depth: Vec<f64> = x_m.iter().map(|&x| lens.surface.at(x)).collect();
    let ray = |k: usize| (x_m[k % nx] - probe.x_m[k / nx]).hypot(depth[k % nx] - probe.z_m[k / nx]) / lens.speed_m_s;
    let straight: Vec<f64> = (0..nx * elements).map(ray).collect();
    let given = |k: usize| array.real.at(k);
    let misfit = |read: &dyn Fn(usize) -> f64| {
        let (wrong, all) = straight
            .iter()
            .enumerate()
            .fold((0.0, 0.0), |(wrong, all), (k, t)| (wrong + (read(k) - t).powi(2), all + t * t));
        (wrong / all).sqrt()
    };
    // A measured lens speed may be several per cent off, and the user may have added a delay of about a period.
    let strays = |&k: &usize| {
        given(k).is_nan()
            || given(k) < 0.0
            || (given(k) - straight[k]).abs() > 0.35 * straight[k] + 1.0 / plan.sampling.center_hz
    };
    let transposed = misfit(&|k| given(k % nx * elements + k / nx)) < 0.5 * misfit(&given) && misfit(&given) > 0.01;
    let worst = || {
        (0..straight.len()).max_by(|&a, &b| (given(a) - straight[a]).abs().total_cmp(&(given(b) - straight[b]).abs()))
    };
    if let Some(k) = (0..straight.len()).find(strays).or_else(|| worst().filter(|_| transposed)) {
        let mend = if transposed {
            "It is transposed: the column of MediumX must run fastest."
        } else if misfit(&|k| given(k) * 1e-6) < 0.35 {
            "It is in microseconds: multiply by 1e-6."
        } else if misfit(&|k| given(k) / 2.0) < 0.2 {
            "It is two-way: divide by 2."
        } else {
            "Give one-way times in seconds for this LensIndex, or [] to have them computed."
        };
        fail!(
            Value,
            "LensArrivalTime({}, {}) is {}; expected about {} s from the geometry and the lens speed. {mend}",
            k % nx + 1,
            k / nx + 1,
            G(given(k)),
            G(straight[k])
        );
    }
    let line = |element: usize| Polyline {
        x: x_m.clone(),
        z: (element * nx..(element + 1) * nx).map(|k| given(k) - straight[k]).collect(),
    };
    Ok((0..elements).map(line).collect())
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

fn bone(setup: &Setup, plan: &Plan) -> Result<Option<Bone>> {
    let surfaces = surface_count(setup)?;
    if surfaces == 0 {
        return Ok(None);
    }
    let speed_m_s = setup.required(Field::BoneSoundSpeed)?.quantity(&Unit::SPEED)?;
    let z_m = &plan.grid.z_m;
    let row_depth =
        |field| setup.read_with(field, |input| Ok(z_m[input.whole(1, z_m.len(), "a 1-based row of MediumZ")? - 1]));

    let skin_m = plan.medium.lens.as_ref().map_or(plan.probe.face_m(), |lens| span(&lens.surface.z)[1]);
    let (stated, perio_m) = (range(setup, Field::OuterDepthRange, &Unit::POSITION)?, row_depth(Field::Perio_ZEnd)?);
    let outer_range_m = match stated {
        Some([least, most]) => [least.max(skin_m), most.min(perio_m.unwrap_or(most))],
        None => [skin_m + LENS_ECHO * plan.wavelength_m(), perio_m.unwrap_or(plan.probe.face_m() + 20e-3)],
    };
    let deepest_m = row_depth(Field::Endo_ZEnd)?;
    // Endo_ZEnd stands in for the default's 10 mm, as Perio_ZEnd does for the 20 mm.
    let default_thickness_m =
        [speed_m_s / plan.sampling.center_hz, deepest_m.map_or(10e-3, |depth| depth - outer_range_m[0])];
    let thickness_range_m = range(setup, Field::BoneThicknessRange, &Unit::THICKNESS)?.unwrap_or(default_thickness_m);
    let searches = [
        (outer_range_m, "outer surface would run from a depth", "Setup.OuterDepthRange and Setup.Perio_ZEnd"),
        (thickness_range_m, "inner surface would run from a thickness", "Setup.BoneThicknessRange and Setup.Endo_ZEnd"),
    ];
    if let Some(([least, most], search, fields)) = searches[..surfaces].iter().find(|([least, most], ..)| least >= most)
    {
        fail!(
            Value,
            "The search for the {search} of {} m to {} m, which leaves nothing. Check {fields}.",
            G(*least),
            G(*most)
        );
    }
    let models = [("spline", SurfaceModel::Spline), ("parabola", SurfaceModel::Parabola)];
    Ok(Some(Bone {
        surfaces,
        speed_m_s,
        brain_speed_m_s: setup.quantity(Field::BrainSoundSpeed, &Unit::SPEED)?.unwrap_or(plan.medium.water_speed_m_s),
        outer_range_m,
        thickness_range_m,
        deepest_m: deepest_m.unwrap_or(f64::INFINITY),
        assumed_thickness_m: setup
            .quantity(Field::BoneThickness, &Unit::THICKNESS)?
            .filter(|&thickness| thickness > 0.0),
        model: setup.read_with(Field::SurfaceModel, |input| input.choice(&models))?.unwrap_or(SurfaceModel::Spline),
    }))
}
