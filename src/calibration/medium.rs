//! Whether a frame's echoes contradict the medium that was given: a speed, the start time, surfaces or a map.

use super::arrivals::Arrivals;
use super::map;
use super::moveout::{self, Trials};
use super::reflection::Layer;
use super::speed::{USUAL_SPEED_M_S, shows_in_part, wrong_scalp};
use super::subject::Subject;
use crate::backend::SharedResources;
use crate::error::{Result, Warning};
use crate::model::{Bone, Doubt, Frames, Paths, Plan, Refine, Skull};
use crate::numerics::{pairs, quantile};

/// So many transmits are enough to tell a gross error, and keep the check short.
const TRANSMITS: usize = 12;
/// The logarithm of the factor from which the scalp's speed is wrong. A scalp's fat moves it by 2%, and a start time that is
/// 1.5 us off by 5% or more.
const WRONG_SCALP: f64 = 0.04;
/// The same for a bone that was given two speeds, and for one that was given one. Anisotropy puts the speed that focuses up
/// to 15% over that across the bone.
const WRONG_BONE: [f64; 2] = [0.12, 0.17];
/// The wavelengths by which a face that was given may usually miss its echo: the outer one, and the inner one, whose echo
/// also moves with the bone's speed.
const MISPLACED: [f64; 2] = [1.0, 2.0];
/// The least Fresnel number of an array that tells a face from a point: it is as wide as so many of its foci.
const FRESNEL: f64 = 3.5;

/// `found` is the skull that was found in the first of some frames on the host, or `supplied` the one that it was given.
pub fn contradiction(
    plan: &Plan,
    frames: Frames,
    (found, supplied): (Option<&Skull>, Option<&Skull>),
    shared: &SharedResources,
) -> Result<Option<Warning>> {
    if let Paths::Mapped(speeds) = &plan.medium.paths {
        if let Some(warning) = map::misses(plan, speeds) {
            return Ok(Some(warning));
        }
        let Some((medium, drawn)) = map::as_layers(plan, speeds) else { return Ok(None) };
        let subject = Subject::in_medium(plan, medium, frames, None, shared)?;
        return Ok(misplaced(&subject.plan, &search(&subject)?, &drawn, "`sound_speed_map`"));
    }
    let subject = Subject::new(plan, frames, supplied, shared)?.in_own_plane();
    let skull = match found.filter(|_| supplied.is_none()) {
        Some(skull) => skull.clone(),
        None => search(&subject)?,
    };
    let of_speeds = wrong_speed(&subject, &skull)?;
    Ok(of_speeds.or_else(|| misplaced(&subject.plan, &skull, supplied?, "`surfaces`")))
}

fn search(subject: &Subject) -> Result<Skull> {
    Ok(subject.surfaces(&Bone { refine: Refine::Never, ..subject.bone.clone() }, None)?.0)
}

/// A point in the brain passes for a face under a narrow array, or if neither a second face nor pores are asked of it.
fn has_sure_outer_face(plan: &Plan, skull: &Skull) -> bool {
    let ([left_m, right_m], depth_m) = (plan.array_spans_m()[0], quantile(skull.z_m[0].iter().copied(), 0.5));
    let is_wide = (right_m - left_m).powi(2) > FRESNEL * plan.wavelength_m() * (depth_m - plan.probe.face_m());
    let is_bone = skull.found().all(|found| found) || skull.doubts.contains(&Doubt::Porous);
    is_wide && is_bone && !skull.doubts_outer_face()
}

fn wrong_speed(subject: &Subject, skull: &Skull) -> Result<Option<Warning>> {
    if !has_sure_outer_face(&subject.plan, skull) {
        return Ok(None);
    }
    let (arrivals, speeds_m_s @ [across_m_s, along_m_s]) = (Arrivals::of(subject)?, subject.bone.speeds_m_s());
    let wrong = |layer: Layer, reach: f64, least: f64| -> Result<Option<f64>> {
        let fit = moveout::fit(
            subject,
            &arrivals,
            skull,
            speeds_m_s,
            Trials { layer, reach, transmits: TRANSMITS, fastest_m_s: USUAL_SPEED_M_S },
        )?;
        Ok(fit.sure_factor().filter(|factor| factor.ln().abs() > least + fit.spread))
    };
    if let Some(factor) = wrong(Layer::Scalp, 0.2, WRONG_SCALP)? {
        let given_m_s = subject.plan.medium.water_speed_m_s;
        return Ok(Some(wrong_scalp(given_m_s, factor * given_m_s)));
    }
    if skull.z_m.len() < 2 || !shows_in_part(skull) {
        return Ok(None);
    }
    Ok(wrong(Layer::Bone, 0.4, WRONG_BONE[usize::from(across_m_s == along_m_s)])?.map(|factor| Warning {
        id: "TUI:wrongMedium",
        message: format!(
            "The inner face's echo gives the bone about {:.0} m/s, but `bone_sound_speed` is {across_m_s:.0}, so the brain is blurred \
             and misplaced. Call `calibrate`.",
            (factor * across_m_s / 10.0).round() * 10.0
        ),
    }))
}

/// Compares the faces that were `given` under a `name` with the echoes of those that were `found`.
fn misplaced(plan: &Plan, found: &Skull, given: &Skull, name: &str) -> Option<Warning> {
    let sure = match has_sure_outer_face(plan, found) {
        true if shows_in_part(found) => found.z_m.len(),
        is_sure => usize::from(is_sure),
    };
    let slices_m = if found.y_m.is_empty() { &[0.0] } else { &found.y_m[..] };
    (0..sure).find_map(|surface| {
        let (given_m, found_m) = (given.face(surface)?.on(&found.x_m, slices_m), &found.z_m[surface]);
        let seen = || (0..pairs(&found.x_m, &found.y_m).count()).filter(|&k| found.measured[surface][k]);
        let off_m = quantile(seen().map(|k| (given_m[k] - found_m[k]).abs()), 0.5);
        (off_m > MISPLACED[surface] * plan.wavelength_m()).then(|| Warning {
            id: "TUI:wrongMedium",
            message: format!(
                "The skull's {} face echoes from about z = {:.1} mm, but in {name} it is {} from there, so the brain is blurred and \
                 misplaced. Check how that was registered to the probe, and `start_time`.",
                ["outer", "inner"][surface],
                1e3 * quantile(seen().map(|k| found_m[k]), 0.5),
                if off_m < map::NOWHERE_M / 2.0 { format!("{:.1} mm", 1e3 * off_m) } else { "missing or far".into() }
            ),
        })
    })
}
