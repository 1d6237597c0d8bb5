//! Reads what lies at the top of type 2: the array's face, and the lens on it.

use super::fields::Field;
use super::inputs::{Call, LENS_ARRIVAL_TIME, LENS_INDEX};
use super::scan::grid_for;
use super::value::{Input, Unit, size_text, squeezed};
use crate::error::{G, Result, Warning, fail};
use crate::memory;
use crate::model::{Lens, Paths, Plan};
use crate::numerics::{Curve, Polyline, span};

/// Elements and lens points within this many wavelengths of the array's face are in it.
const FACE_TOLERANCE: f64 = 0.01;

pub fn required_fields(call: &Call) -> Vec<Field> {
    let first_given = call.setup.get(Field::LenseThickness).or(call.setup.get(Field::LenseThicknessIndex));
    let lens =
        call.input(LENS_INDEX).given().is_some() || first_given.is_some_and(|input| !matches!(input.number(), Ok(0.0)));
    if lens { vec![Field::LenseSoundSpeed] } else { Vec::new() }
}

/// The spline through the elements, unless they lie in a plane or on a dome.
pub fn curved_face(plan: &Plan) -> Result<Option<Curve>> {
    let (probe, tolerance_m) = (&plan.probe, FACE_TOLERANCE * plan.wavelength_m());
    let [top, bottom] = span(&probe.z_m);
    if bottom - top <= tolerance_m || !plan.is_even_along_y() {
        return Ok(None);
    }
    let mut places: Vec<(f64, f64)> = probe.order().iter().map(|&k| (probe.x_m[k], probe.z_m[k])).collect();
    places.dedup();
    let (mut x_m, mut z_m): (Vec<f64>, Vec<f64>) = places.into_iter().unzip();
    if x_m[0] > x_m[x_m.len() - 1] {
        x_m.reverse();
        z_m.reverse();
    }
    if let Some(pair) = x_m.windows(2).find(|pair| pair[1] - pair[0] < 1e-3 * tolerance_m) {
        fail!(
            Value,
            "The array turns back on itself at ElementX = {}; ProcessingType 2 needs one that runs from one side to the \
             other. Check ElementX and ElementZ, or use type 1 or 3.",
            G(pair[1])
        );
    }
    Ok(Curve::through(&x_m, &z_m))
}

/// The surface that lies `thickness_m` in front of the array, along its normals.
fn in_front(plan: &Plan, thickness_m: f64, name: &str) -> Result<Polyline> {
    /// Corners this close together are lost between the nodes that rays are cast through.
    const CORNERS_PER_WAVELENGTH: f64 = 16.0;
    const MOST_CORNERS: f64 = 1e6;
    let Some(face) = &plan.medium.curved_face else { return Ok(Polyline::flat(plan.probe.face_m() + thickness_m)) };
    // The rays of an end element cross the lens beside the array too.
    let ([left, right], beyond_m) = (span(&plan.probe.x_m), 4.0 * thickness_m + plan.wavelength_m());
    let width_m = right - left + 2.0 * beyond_m;
    let steps = (width_m / plan.wavelength_m() * CORNERS_PER_WAVELENGTH).ceil().min(MOST_CORNERS);
    let corner = |k: usize| {
        let x_m = left - beyond_m + width_m * k as f64 / steps;
        let [z_m, slope] = face.at(x_m);
        let down_m = thickness_m / slope.hypot(1.0);
        (x_m - slope * down_m, z_m + down_m)
    };
    memory::expect_room("the lens", 32 * steps as usize)?;
    let (x, z): (Vec<f64>, Vec<f64>) = (0..=steps as usize).map(corner).unzip();
    if !x.is_sorted_by(|a, b| a < b) {
        fail!(
            Value,
            "{name} is {}, and ElementZ bends more tightly than that; expected a smooth array for a lens to lie on. Smooth \
             ElementZ, or give LensIndex.",
            G(thickness_m)
        );
    }
    Ok(Polyline { x, z })
}

/// The lens surface and the input that gave it; no surface for a lens of no thickness.
fn lens_surface(call: &Call, plan: &Plan) -> Result<Option<(String, Option<Polyline>)>> {
    let (setup, instead) = (&call.setup, "Setup.LenseThickness");
    if let Some(input) = call.input(LENS_INDEX).given() {
        let grid = grid_for(&plan.scan, &input, instead)?;
        let rows = input.indices(0, grid.z_m.len() - 1, "the 0-based row of the lens surface")?;
        input.expect_count(rows.len(), grid.x_m.len(), "column of MediumX")?;
        memory::expect_room(&input.name, 16 * rows.len())?;
        let surface = Polyline { x: grid.x_m.clone(), z: rows.iter().map(|&row| grid.z_m[row]).collect() };
        return Ok(Some((input.name, Some(surface))));
    }
    if let Some(input) = setup.get(Field::LenseThickness) {
        let thickness_m = Some(input.quantity(&Unit::THICKNESS)?).filter(|&thickness| thickness > 0.0);
        let surface = thickness_m.map(|thickness_m| in_front(plan, thickness_m, &input.name)).transpose()?;
        return Ok(Some((input.name, surface)));
    }
    setup.read_with(Field::LenseThicknessIndex, |input| {
        if input.number()? == 0.0 {
            return Ok((input.name.clone(), None));
        }
        let z_m = &grid_for(&plan.scan, input, instead)?.z_m;
        let rows = input.whole(0, z_m.len(), "the number of image rows in the lens")?;
        Ok((input.name.clone(), Some(Polyline::flat(z_m[rows - 1]))))
    })
}

pub fn read(call: &Call, plan: &Plan, warnings: &mut Vec<Warning>) -> Result<Option<Lens>> {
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
    let Some(surface) = surface else { return Ok(None) };
    let [top, bottom] = span(&plan.probe.z_m);
    if plan.medium.curved_face.is_none() && bottom - top > FACE_TOLERANCE * plan.wavelength_m() {
        fail!(
            Value,
            "{name} asks for a lens, but ElementZ changes along y; expected a flat array, or one that bends along x alone. Set it to 0."
        );
    }
    // A curved array is compared with the lens at its elements, and a flat one everywhere.
    let (probe, tolerance) = (&plan.probe, FACE_TOLERANCE * plan.wavelength_m());
    let depths: Vec<[f64; 2]> = match plan.medium.curved_face {
        Some(_) => probe.x_m.iter().zip(&probe.z_m).map(|(&x_m, &z_m)| [surface.at(x_m), z_m]).collect(),
        None => span(&surface.z).map(|z_m| [z_m, probe.face_m()]).into(),
    };
    if let Some([lens, face]) = depths.iter().find(|[lens, face]| *lens < face - tolerance) {
        fail!(
            Value,
            "{name} puts the lens surface at z = {}, above the elements at {}. Give a row of MediumZ under them.",
            G(*lens),
            G(*face)
        );
    }
    if depths.iter().all(|[lens, face]| *lens <= face + tolerance) {
        return Ok(None);
    }
    let speed_m_s = call.setup.required(Field::LenseSoundSpeed)?.quantity(&Unit::SPEED)?;
    let mut lens = Lens { speed_m_s, surface, extra_delays_s: Vec::new() };
    if let Some(times) = times {
        lens.extra_delays_s = extra_delays(&times, plan, &lens)?;
    }
    Ok(Some(lens))
}

/// Whether a speed map starts with a lens: the one that `Setup` describes, or a layer far slower than any tissue.
pub fn is_in_map(call: &Call, plan: &Plan) -> bool {
    /// How far a map's speed at the array may be from the lens's, and still be that lens.
    const SAME_SPEED: f64 = 0.05;
    const SLOWEST_TISSUE: f64 = 0.85;
    let (Paths::Mapped(map), probe) = (&plan.medium.paths, &plan.probe) else { return false };
    let middle = probe.order()[probe.elements() / 2];
    let slowness_s_m = map.slowness_s_m([probe.x_m[middle], probe.z_m[middle] + plan.wavelength_m() / 4.0]);
    match call.setup.if_number(Field::LenseSoundSpeed) {
        Some(speed_m_s) => (speed_m_s * slowness_s_m - 1.0).abs() < SAME_SPEED,
        None => SLOWEST_TISSUE * plan.medium.water_speed_m_s * slowness_s_m > 1.0,
    }
}

/// What goes back into `StartTime`, so that a lens which is in the medium does not count twice.
pub fn restored_delay_s(call: &Call, plan: &Plan, warnings: &mut Vec<Warning>) -> Result<f64> {
    let Some(input) = call.setup.get(Field::LensCorrection) else { return Ok(0.0) };
    let (delay_s, moved_s) = match input.quantities(&Unit::TIME)?[..] {
        [delay_s] => (delay_s, 0.0),
        [delay_s, start_s] => (delay_s, plan.sampling.start_s - start_s),
        ref values => fail!(
            Size,
            "{} has {} values; expected the lens's two-way delay, and then at most the StartTime that it was taken from.",
            input.name,
            values.len()
        ),
    };
    // The user may have put it back already.
    let is_due = (plan.medium.lens.is_some() || is_in_map(call, plan)) && moved_s / delay_s < 0.5;
    if is_due {
        warnings.extend(plan.medium.lens.as_ref().and_then(|lens| mismatch(plan, lens, delay_s)));
    }
    Ok(if is_due { delay_s } else { 0.0 })
}

/// Warns if a lens and the scanner's two-way `delay_s` put the tissue over a quarter of a wavelength apart.
fn mismatch(plan: &Plan, lens: &Lens, delay_s: f64) -> Option<Warning> {
    let (probe, speed_m_s) = (&plan.probe, plan.medium.water_speed_m_s);
    let middle = probe.order()[probe.elements() / 2];
    let own_s = 2.0 * (lens.surface.at(probe.x_m[middle]) - probe.z_m[middle]) / lens.speed_m_s;
    let apart_m = (own_s - delay_s).abs() / 2.0 * speed_m_s;
    (apart_m > plan.wavelength_m() / 4.0).then(|| Warning {
        id: "TUI:lensMismatch",
        message: format!(
            "The lens takes {:.2} us there and back, but Setup.LensCorrection has {:.2} us from the scanner, so depths may be \
             {:.2} mm out. At this lens speed the scanner's is {:.3} mm thick. Give that, or if your lens is right, add the \
             delay to Setup.StartTime and remove Setup.LensCorrection.",
            1e6 * own_s,
            1e6 * delay_s,
            1e3 * apart_m,
            5e2 * delay_s * lens.speed_m_s
        ),
    })
}

/// `LensArrivalTime` less the straight ray's time, once it is known to belong to this geometry.
fn extra_delays(input: &Input, plan: &Plan, lens: &Lens) -> Result<Vec<Polyline>> {
    let (x_m, probe) = (&grid_for(&plan.scan, input, "[]")?.x_m, &plan.probe);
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
