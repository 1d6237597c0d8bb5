//! The speeds of the scalp and the bone from all that a frame says of them, or the reason why the bone's is unknown.

use super::arrivals::Arrivals;
use super::head_wave;
use super::moveout::{self, FEWEST_TRANSMITS, Fit, GOOD_QUALITY, MOST_SPREAD, Trials};
use super::reflection::Layer;
use super::subject::Subject;
use crate::error::{Result, Warning};
use crate::model::{Bone, Doubt, MOST_ANISOTROPY, Refine, Skull, Unit};
use crate::numerics::quantile;

/// The search finds the faces at any speed near that of bone, so it sets out from this one.
pub const USUAL_SPEED_M_S: f64 = 3300.0;

/// What a speed was measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The speed is unknown.
    None,
    /// The inner face's echo at many angles.
    Moveout,
    /// That, with a head wave that agrees.
    MoveoutAndHeadWave,
    /// The wave along the outer face.
    HeadWave,
}

impl Method {
    /// In the manual's words.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Moveout => "moveout",
            Self::MoveoutAndHeadWave => "moveout and head wave",
            Self::HeadWave => "head wave",
        }
    }
}

/// A measurement of the bone's speed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// Across the bone and along it, in whole m/s. With no anisotropy given, both are the one speed that focuses best.
    /// `None` if they cannot be trusted.
    pub speeds_m_s: Option<[f64; 2]>,
    /// The scalp's mean speed, in whole m/s, if the outer face's echo gives it.
    pub water_speed_m_s: Option<f64>,
    /// From 0 to 1, how well the echoes agree with the speeds.
    pub quality: f64,
    /// What they were measured from.
    pub method: Method,
    /// How far what is unknown of the bone and the scalp may move the brain in depth. It leaves out the brain's own
    /// speed, which is not measured.
    pub depth_uncertainty_m: f64,
    /// The last of these says why, if there are no speeds.
    pub warnings: Vec<Warning>,
}

impl Calibration {
    fn unknown(quality: f64, reason: &str, mut warnings: Vec<Warning>) -> Self {
        let message = format!("The bone's speed is unknown, and the imager is as it was. {reason}");
        warnings.push(Warning { id: "TUI:boneSpeed", message });
        Self {
            speeds_m_s: None,
            water_speed_m_s: None,
            quality,
            method: Method::None,
            depth_uncertainty_m: f64::INFINITY,
            warnings,
        }
    }

    fn known(
        speeds_m_s: [f64; 2],
        quality: f64,
        method: Method,
        depth_uncertainty_m: f64,
        warnings: Vec<Warning>,
    ) -> Self {
        Self {
            speeds_m_s: Some(speeds_m_s.map(f64::round)),
            water_speed_m_s: None,
            quality,
            method,
            depth_uncertainty_m,
            warnings,
        }
    }
}

/// With `keeps_scalp`, the bone is measured under the subject's own scalp, and otherwise under the one that is measured.
pub fn calibrate(subject: Subject, anisotropy: Option<f64>, keeps_scalp: bool) -> Result<Calibration> {
    /// The share by which a scalp's speed that was given may be off.
    const OFF: f64 = 0.03;
    const RATIO: Unit = Unit {
        least: 1.0 / MOST_ANISOTROPY,
        most: MOST_ANISOTROPY,
        name: "times the speed across",
        mend: "Give the speed along the bone over that across it.",
    };
    let (mut subject, ratio) = (subject.in_own_plane(), RATIO.check("anisotropy", anisotropy.unwrap_or(1.0))?);
    let bone = Bone { refine: Refine::Never, ..subject.bone.with_speeds([USUAL_SPEED_M_S / ratio, USUAL_SPEED_M_S]) };
    let (mut skull, mut warnings) = subject.judged_surfaces(&bone, None)?;
    if skull.found().next() != Some(true) {
        return Ok(Calibration::unknown(0.0, &skull.doubt(), warnings));
    }
    let (given_m_s, trials) = (subject.plan.medium.water_speed_m_s, Trials::of(Layer::Scalp, 0.2));
    let arrivals = Arrivals::of(&subject)?;
    let fit = moveout::fit(&subject, &arrivals, &skull, bone.speeds_m_s(), trials)?;
    let water_speed_m_s =
        fit.sure_factor().filter(|_| !skull.doubts_outer_face()).map(|factor| (factor * given_m_s).round());
    match water_speed_m_s {
        Some(speed_m_s) if !keeps_scalp => {
            subject.plan.medium.water_speed_m_s = speed_m_s;
            skull = subject.surfaces(&bone, None)?.0;
        }
        Some(speed_m_s) if (given_m_s / speed_m_s - 1.0).abs() > OFF => {
            warnings.push(wrong_scalp(given_m_s, speed_m_s))
        }
        _ => {}
    }
    let scalp_share =
        water_speed_m_s.map_or(0.02, |speed_m_s| 0.01 + (subject.plan.medium.water_speed_m_s / speed_m_s - 1.0).abs());
    Ok(Calibration {
        water_speed_m_s,
        ..of_bone((&subject, &arrivals), (bone, skull), anisotropy, scalp_share, warnings)?
    })
}

pub fn wrong_scalp(given_m_s: f64, found_m_s: f64) -> Warning {
    let message = format!(
        "The outer face's echo gives the scalp {found_m_s:.0} m/s, but `water_sound_speed` is {given_m_s:.0}, so the skull and the brain \
         are misplaced. Check that speed, `start_time` and the lens: an error in any of them looks the same."
    );
    Warning { id: "TUI:wrongMedium", message }
}

/// Whether the parts of the faces that were seen can be trusted, though the rest may be hidden.
pub fn shows_in_part(skull: &Skull) -> bool {
    let is_of_the_rest = |doubt: &Doubt| matches!(doubt, Doubt::Porous);
    skull.found().all(|found| found) && skull.doubts.iter().all(is_of_the_rest)
}

/// From the skull that was found in a bone of the usual speed. The scalp's speed may be off by `scalp_share`: with its fat
/// and muscle, that is about 2% if it was not measured.
fn of_bone(
    (subject, arrivals): (&Subject, &Arrivals),
    (bone, skull): (Bone, Skull),
    anisotropy: Option<f64>,
    scalp_share: f64,
    warnings: Vec<Warning>,
) -> Result<Calibration> {
    let with_along = |speed_m_s: f64| [speed_m_s / anisotropy.unwrap_or(1.0), speed_m_s];
    let wave = head_wave::measure(subject, arrivals, &skull)?;
    let by_wave = |along_m_s, warnings| {
        Calibration::known(with_along(along_m_s), wave.quality, Method::HeadWave, f64::INFINITY, warnings)
    };
    if bone.surfaces == 1 {
        return Ok(match &wave.speed_m_s {
            Ok(along_m_s) => by_wave(*along_m_s, warnings),
            Err(why) => Calibration::unknown(
                0.0,
                &format!("A bone with one surface is measured by its head wave, but {why}."),
                warnings,
            ),
        });
    }

    let (fit, speeds_m_s, skull) = by_moveout(subject, arrivals, bone, skull)?;
    let (quality, along_m_s, doubt) = (fit.quality.max(0.0), wave.speed_m_s.as_ref().ok().copied(), skull.doubt());
    if !shows_in_part(&skull) {
        return Ok(Calibration::unknown(quality, &doubt, warnings));
    }
    if let Some(reason) = fault_of(&fit, subject.plan.transmits.count()) {
        // The head wave knows nothing of pores.
        return Ok(match along_m_s.filter(|_| doubt.is_empty()) {
            Some(along_m_s) => by_wave(along_m_s, warnings),
            None => Calibration::unknown(quality, &reason, warnings),
        });
    }
    if let Some(reason) = contradiction(subject.supplied, speeds_m_s, &skull, along_m_s) {
        return Ok(Calibration::unknown(quality, &reason, warnings));
    }
    // At a ratio of 1.22, about the most that skull has, the one speed that focuses is 15% over that across.
    let share = if anisotropy.is_some() { 0.03 } else { 0.15 } + 2.0 * fit.spread;
    let scalp_m = quantile(skull.z_m[0].iter().copied(), 0.5) - subject.plan.deepest_skin_m();
    let method = if along_m_s.is_some() { Method::MoveoutAndHeadWave } else { Method::Moveout };
    Ok(Calibration::known(speeds_m_s, quality, method, share * thickness_m(&skull) + scalp_share * scalp_m, warnings))
}

/// The last fit, the speeds that it gives, and the skull at those.
fn by_moveout(
    subject: &Subject,
    arrivals: &Arrivals,
    mut bone: Bone,
    mut skull: Skull,
) -> Result<(Fit, [f64; 2], Skull)> {
    let mut fit = Fit::NONE;
    // The faces depend a little on the speed, so they are found again after a wide search, for a narrow one.
    for reach in [0.5, 0.15] {
        if !skull.found().all(|found| found) {
            break;
        }
        fit = moveout::fit(subject, arrivals, &skull, bone.speeds_m_s(), Trials::of(Layer::Bone, reach))?;
        let Some(factor) = fit.factor else { break };
        bone = bone.with_speeds(bone.speeds_m_s().map(|speed_m_s| speed_m_s * factor));
        skull = subject.surfaces(&bone, None)?.0;
    }
    Ok((fit, bone.speeds_m_s(), skull))
}

/// Why the narrow search's fit is not to be trusted.
fn fault_of(fit: &Fit, transmits: usize) -> Option<String> {
    /// The logarithm of the factor by which the narrow search may move the wide one's speed.
    const SETTLED: f64 = 0.1;
    let moved = fit.factor.map(|factor| factor.ln().abs());
    let is_flat = fit.quality > GOOD_QUALITY && !fit.has_leverage;
    Some(match moved.filter(|_| !is_flat && transmits >= FEWEST_TRANSMITS) {
        _ if fit.is_cramped => "The probe is too small for a bone at this depth. Use a wider one, or a higher frequency.".into(),
        None => "The inner face is not seen from enough angles. Fire single elements, or plane waves over +-10 degrees or more.".into(),
        Some(_) if fit.quality < GOOD_QUALITY => format!(
            "The inner face's echo fits no one speed (quality {:.2}), as in porous or rough bone. Try another window.",
            fit.quality
        ),
        Some(moved) if fit.spread > MOST_SPREAD || moved > SETTLED => format!(
            "The stretches of the bone disagree about its speed, by {:.0}%. Try flatter bone, and check `.water_sound_speed` and the lens.",
            100.0 * moved.max(2.0 * fit.spread)
        ),
        Some(_) => return None,
    })
}

/// The median thickness where both faces are known.
fn thickness_m(skull: &Skull) -> f64 {
    let thicknesses_m =
        (0..skull.delay_s.len()).filter(|&k| skull.measured[1][k]).map(|k| skull.z_m[1][k] - skull.z_m[0][k]);
    quantile(thicknesses_m.filter(|thickness_m| !thickness_m.is_nan()), 0.5)
}

/// What else is known of the bone, and does not fit the moveout's speeds.
fn contradiction(
    supplied: Option<&Skull>,
    speeds_m_s: [f64; 2],
    skull: &Skull,
    along_m_s: Option<f64>,
) -> Option<String> {
    /// The head wave's speed as a share of the moveout's. Anisotropic bone is faster along it than at the moveout's angles.
    const AGREES: std::ops::RangeInclusive<f64> = 0.92..=1.15;
    /// Supplied surfaces whose thickness is further than this from the echoes' would be imaged with a speed that does not
    /// fit them.
    const SAME_THICKNESS_M: f64 = 0.3e-3;
    if let Some(along_m_s) = along_m_s.filter(|along_m_s| !AGREES.contains(&(along_m_s / speeds_m_s[1]))) {
        return Some(format!(
            "The inner face's echo gives {:.0} m/s, and the head wave {along_m_s:.0}. Check `.water_sound_speed`, the lens and `.start_time`.",
            speeds_m_s[1]
        ));
    }
    let supplied = supplied.filter(|supplied| supplied.placed().all(|placed| placed))?;
    let given_m = supplied.z_m[1].iter().zip(&supplied.z_m[0]).map(|(inner, outer)| inner - outer);
    let (given_m, found_m) = (quantile(given_m.filter(|thickness_m| !thickness_m.is_nan()), 0.5), thickness_m(skull));
    ((given_m - found_m).abs() > SAME_THICKNESS_M).then(|| {
        format!(
            "The imager's `.surfaces` are {:.1} mm apart, but at {:.0} m/s the echoes are {:.1}. Remove them, or if they are \
             true, change '`anisotropy`' until the two agree.",
            1e3 * given_m,
            speeds_m_s[0],
            1e3 * found_m
        )
    })
}
