//! Reads the lens, in each of the forms that scanners and scripts give it.

use super::scan::grid_for;
use crate::api::input::Input;
use crate::api::setting::Setting;
use crate::api::settings::Settings;
use crate::error::{G, Result, Warning, fail};
use crate::memory;
use crate::model::shape::{size_text, squeezed};
use crate::model::unit::check_count;
use crate::model::{Lens, Paths, Plan, Scan, Unit, refuse_in_volume};
use crate::numerics::Polyline;

pub fn required(settings: &Settings) -> Vec<Setting> {
    let thickness = settings.get(Setting::LensThickness).or(settings.get(Setting::LensThicknessIndex));
    let lens = settings.has(Setting::LensIndex) || thickness.is_some_and(|input| !matches!(input.number(), Ok(0.0)));
    if lens { vec![Setting::LensSoundSpeed] } else { Vec::new() }
}

/// The lens comes from the first that is given of its rows in the image, its thickness, and its count of rows.
pub fn read(settings: &Settings, plan: &Plan, warnings: &mut Vec<Warning>) -> Result<Option<Lens>> {
    let of_columns = [Setting::LensIndex, Setting::LensArrivalTime].into_iter().find(|&setting| settings.has(setting));
    if let Some(setting) = of_columns.filter(|_| plan.scan.has_y() || plan.is_matrix()) {
        return refuse_in_volume(&format!("`{}`", setting.name()), "Give `lens_thickness`, and `none` in its place");
    }
    let (speed_m_s, instead) = (|| settings.input(Setting::LensSoundSpeed).number(), "`lens_thickness`");
    if let Some(input) = settings.get(Setting::LensIndex) {
        let grid = grid_for(&plan.scan, &input, instead)?;
        let rows = input.indices(0, grid.z_m.len() - 1, "the 0-based row of the lens surface")?;
        check_count(&input.name, rows.len(), grid.x_m.len(), "column of `medium_x`")?;
        memory::expect_room("`lens_index`", 16 * rows.len())?;
        let surface = Polyline { x: grid.x_m.clone(), z: rows.iter().map(|&row| grid.z_m[row]).collect() };
        return Ok(Some(Lens::under(Setting::LensIndex.name(), surface, speed_m_s()?)));
    }
    if let Some(thickness_m) = settings.number(Setting::LensThickness)? {
        return (thickness_m != 0.0).then(|| Ok(Lens::of_thickness(thickness_m, speed_m_s()?))).transpose();
    }
    if let Some(input) = settings.get(Setting::LensThicknessIndex) {
        if input.number()? == 0.0 {
            return Ok(None);
        }
        let z_m = &grid_for(&plan.scan, &input, instead)?.z_m;
        let surface = Polyline::flat(z_m[input.whole(0, z_m.len(), "the number of image rows in the lens")? - 1]);
        return Ok(Some(Lens::under(Setting::LensThicknessIndex.name(), surface, speed_m_s()?)));
    }
    if settings.has(Setting::LensArrivalTime) {
        fail!(
            Value,
            "`lens_arrival_time` is given, but no lens surface is. Give `lens_index` too, or pass `none` for both."
        );
    }
    if settings.has(Setting::LensSoundSpeed) {
        let message = "`lens_sound_speed` is given, but no lens surface is, so there is no lens. Set `lens_thickness`; 0 means none.";
        warnings.push(Warning { id: "TUI:noLens", message: message.into() });
    }
    Ok(None)
}

/// Gives a checked plan's lens the user's own times through it. They are for its columns, or for those of the `pixels`.
pub fn add_arrival_times(settings: &Settings, plan: &mut Plan, pixels: Option<&Scan>) -> Result<()> {
    let (Some(times), Some(mut lens)) = (settings.get(Setting::LensArrivalTime), plan.medium.lens.clone()) else {
        return Ok(());
    };
    lens.extra_delays_s = extra_delays(&times, pixels.unwrap_or(&plan.scan), plan, &lens)?;
    plan.medium.lens = Some(lens);
    Ok(())
}

/// Whether a speed map starts with a lens: the one that the settings describe, or a layer far slower than any tissue.
pub fn is_in_map(settings: &Settings, plan: &Plan) -> bool {
    /// How far a map's speed at the array may be from the lens's, and still be that lens.
    const SAME_SPEED: f64 = 0.05;
    const SLOWEST_TISSUE: f64 = 0.85;
    let (Paths::Mapped(map), probe) = (&plan.medium.paths, &plan.probe) else { return false };
    let middle = probe.order()[probe.elements() / 2];
    let slowness_s_m = map.slowness_s_m([probe.x_m[middle], probe.z_m[middle] + plan.wavelength_m() / 4.0]);
    match settings.if_number(Setting::LensSoundSpeed) {
        Some(speed_m_s) => (speed_m_s * slowness_s_m - 1.0).abs() < SAME_SPEED,
        None => SLOWEST_TISSUE * plan.medium.water_speed_m_s * slowness_s_m > 1.0,
    }
}

/// What goes back into the start time, so that a lens which is in the medium does not count twice.
pub fn restored_delay_s(settings: &Settings, plan: &Plan, warnings: &mut Vec<Warning>) -> Result<f64> {
    let Some(input) = settings.get(Setting::LensCorrection) else { return Ok(0.0) };
    let (delay_s, moved_s) = match input.quantities(&Unit::TIME)?[..] {
        [delay_s] => (delay_s, 0.0),
        [delay_s, start_s] => (delay_s, plan.sampling.start_s - start_s),
        ref values => fail!(
            Size,
            "`{}` has {} values; expected the lens's two-way delay, and then at most the `.start_time` that it was taken from.",
            input.name,
            values.len()
        ),
    };
    // The user may have put it back already.
    let is_due = (plan.medium.lens.is_some() || is_in_map(settings, plan)) && moved_s / delay_s < 0.5;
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
            "The lens takes {:.2} us there and back, but `lens_correction` has {:.2} us from the scanner, so depths may be \
             {:.2} mm out. At this lens speed the scanner's is {:.3} mm thick. Give that, or if your lens is right, add the \
             delay to `start_time` and remove `lens_correction`.",
            1e6 * own_s,
            1e6 * delay_s,
            1e3 * apart_m,
            5e2 * delay_s * lens.speed_m_s
        ),
    })
}

/// The given arrival times less the straight ray's time, once it is known to belong to this geometry.
fn extra_delays(input: &Input, pixels: &Scan, plan: &Plan, lens: &Lens) -> Result<Vec<Polyline>> {
    let (x_m, probe) = (&grid_for(pixels, input, "`none`")?.x_m, &plan.probe);
    let (nx, elements) = (x_m.len(), probe.elements());
    let array = input.real("[Nx, elements] times")?;
    let actual = squeezed(&array.dims);
    if actual != squeezed(&[nx, elements]) && actual != squeezed(&[nx * elements]) {
        let mend = if actual == [elements, nx] {
            "It is transposed: use `lens_arrival_time.transpose(1, 0)`."
        } else {
            "Give one time for each column and element, or []."
        };
        fail!(
            Size,
            "`lens_arrival_time` is {}; expected [Nx, elements] = {nx}x{elements}, or a vector. {mend}",
            size_text(&array.dims)
        );
    }
    memory::expect_room("`lens_arrival_time`", 24 * nx * elements)?;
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
            "It is transposed: the column of `medium_x` must run fastest."
        } else if misfit(&|k| given(k) * 1e-6) < 0.35 {
            "It is in microseconds: multiply by 1e-6."
        } else if misfit(&|k| given(k) / 2.0) < 0.2 {
            "It is two-way: divide by 2."
        } else {
            "Give one-way times in seconds for this `lens_index`, or [] to have them computed."
        };
        fail!(
            Value,
            "`lens_arrival_time[{}, {}]` is {}; expected about {} s from the geometry and the lens speed. {mend}",
            k % nx,
            k / nx,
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
