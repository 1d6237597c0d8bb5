//! Whether a correction helps: the coherence of the brain's echoes through it, beside that through rival media.

use num_complex::Complex64;

use super::arrivals::Arrivals;
use super::moveout::{self, Trials};
use super::peak::greatest;
use super::reflection::Layer;
use super::subject::Subject;
use crate::error::{Result, Warning};
use crate::model::{Bone, Grid, Plan, Refine, Scan, Skull};
use crate::numerics::{pairs, quantile, span};

/// One medium fits better than another if its coherence is this many times as high. A smaller gain is not taken as evidence.
const BETTER: f64 = 1.05;
/// Under this many times the coherence of noise, no medium can be told from another.
const OVER_CHANCE: f64 = 2.0;

/// A judgement of a correction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The mean coherence factor of the brain's echoes.
    pub coherence: f64,
    /// The same with no bone.
    pub uncorrected: f64,
    /// Whether the correction helps, and no rival helps more.
    pub trusted: bool,
    /// The depth down to which the image is reverberation, however right the correction is.
    pub reverberation_m: f64,
    /// The last of these says why, if it is not trusted.
    pub warnings: Vec<Warning>,
}

pub fn check(mut subject: Subject) -> Result<Check> {
    // The skull is the one that the user's image has. The media are compared past the reverberation, and need no cleaning.
    let removes_reverberation = subject.plan.medium.bone.as_ref().is_some_and(|bone| bone.removes_reverberation);
    let as_imaged = Bone { removes_reverberation, ..subject.bone.clone() };
    subject.is_detailed = true;
    let (skull, mut warnings) = subject.judged_surfaces(&as_imaged, subject.supplied)?;
    // Surfaces that are taken as they are have no brain measured under them, so a search stands in.
    let unrefined = Bone { refine: Refine::Never, ..as_imaged };
    let quality = if skull.quality.is_some() { skull.quality } else { subject.surfaces(&unrefined, None)?.0.quality };
    let reverberation_m = quality.map_or(f64::NAN, |quality| quality.reverberation_m);
    subject.is_detailed = false;
    let (plan, bone) = (&subject.plan, Bone { refine: Refine::Never, smoothing_m: 0.0, ..subject.bone.clone() });
    let brain = Brain::under(plan, &bone, &skull);

    // Each rival medium looks at the same echoes, which it puts at another depth, and with the same receivers.
    let own = subject.receivers(brain.scan(0.0), Some((bone.clone(), &skull)))?;
    let has_weight =
        Vec::from_iter(own[0].iter().zip(&own[1]).map(|(&real, &imaginary)| real != 0.0 || imaginary != 0.0));
    let pixels = brain.scan(0.0).pixels();
    let rival = |shift_m, medium: Option<(Bone, &Skull)>| -> Result<f64> {
        Ok(coherence(&subject.receivers(brain.scan(shift_m), medium)?, &has_weight, pixels))
    };
    let scaled = |factor: f64| {
        let assumed_thickness_m = bone.assumed_thickness_m.map(|thickness_m| factor * thickness_m);
        let bone = Bone { assumed_thickness_m, ..bone.with_speeds(bone.speeds_m_s().map(|speed| factor * speed)) };
        rival(brain.thickness_m * (factor - 1.0), Some((bone, &thickened(&skull, factor))))
    };
    let coherence = coherence(&own, &has_weight, pixels);
    let uncorrected = rival(brain.thickness_m * (plan.medium.water_speed_m_s / bone.speed_m_s - 1.0), None)?;
    let smoother = Bone { smoothing_m: 25.0 * plan.wavelength_m(), ..bone.clone() };
    let rivals = [
        (scaled(0.8)?, "A slower bone fits the brain's echoes better. Call `calibrate`."),
        (scaled(1.25)?, "A faster bone fits the brain's echoes better. Call `calibrate`."),
        (
            rival(0.0, Some((smoother, &skull)))?,
            "Smoother faces fit the brain's echoes better. Check `.surfaces`, or set `.surface_smoothing` or `.refine`.",
        ),
    ];
    let (best, cause) = rivals[greatest(rivals.map(|(coherence, _)| coherence)).0];
    let receivers_at = |pixel: usize| has_weight[pixel..].iter().step_by(pixels).filter(|&&has| has).count();
    let chance = (0..pixels).map(|pixel| (receivers_at(pixel).max(1) as f64).recip()).sum::<f64>() / pixels as f64;

    let reason = match skull.doubt() {
        doubt if !doubt.is_empty() => Some(doubt),
        _ if coherence.max(uncorrected).max(best) <= OVER_CHANCE * chance => {
            Some("The brain's echoes are too weak to tell. Fire more transmits, or record deeper.".into())
        }
        _ if best > BETTER * coherence => Some(cause.into()),
        _ if coherence < BETTER * uncorrected => Some(format!(
            "The brain's echoes have a coherence of {coherence:.2} with it, and {uncorrected:.2} with no bone. Check the speeds and the surfaces."
        )),
        _ => by_moveout(&subject, &skull)?,
    };
    let trusted = reason.is_none();
    let warning =
        |reason| Warning { id: "TUI:untrusted", message: format!("The correction is not to be trusted. {reason}") };
    warnings.extend(reason.map(warning));
    Ok(Check { coherence, uncorrected, trusted, reverberation_m, warnings })
}

/// Under the narrow beams of a matrix probe, speckle is as coherent through a bone that is a quarter too fast as through
/// the right one. The inner face's echo is not, so it has a say where it is clear.
fn by_moveout(subject: &Subject, skull: &Skull) -> Result<Option<String>> {
    /// The logarithm of the factor from which a speed is wrong, and not just the one that anisotropy leaves.
    const WRONG: f64 = 0.12;
    let plan = &subject.plan;
    if !plan.is_matrix() || !skull.found().eq([true; 2]) {
        return Ok(None);
    }
    let fit =
        moveout::fit(subject, &Arrivals::of(subject)?, skull, subject.bone.speeds_m_s(), Trials::of(Layer::Bone, 0.3))?;
    Ok(fit.sure_factor().filter(|factor| factor.ln().abs() > WRONG).map(|factor| {
        let kind = if factor > 1.0 { "faster" } else { "slower" };
        format!("A {kind} bone fits the inner face's echo better. Call `calibrate`.")
    }))
}

/// The pixels that are judged: under the middle of the array, and past the scalp's reverberation if the record reaches
/// that far.
struct Brain {
    grid: Grid,
    /// Empty in a plane.
    y_m: Vec<f64>,
    /// That of the bone over them.
    thickness_m: f64,
}

impl Brain {
    fn under(plan: &Plan, bone: &Bone, skull: &Skull) -> Self {
        let (wavelength_m, face_m, is_volume) = (plan.wavelength_m(), plan.probe.face_m(), plan.is_volume());
        let count = if is_volume { 10 } else { 32 };
        let middle = |[low, high]: [f64; 2]| {
            let width_m = 0.7 * (high - low).max(4.0 * wavelength_m);
            Vec::from_iter(
                (0..count).map(|k| (low + high) / 2.0 + width_m * (f64::from(k) / f64::from(count - 1) - 0.5)),
            )
        };
        let [across, along] = plan.array_spans_m();
        let (x_m, y_m) = (middle(across), if is_volume { middle(along) } else { Vec::new() });

        let ([left, right], [front, back]) = (span(&x_m), span(&y_m));
        let is_over =
            |[x, y]: [f64; 2]| (left..=right).contains(&x) && (skull.y_m.len() <= 1 || (front..=back).contains(&y));
        let depth_m = |depths_m: &Vec<f64>| {
            let known = || pairs(&skull.x_m, &skull.y_m).zip(depths_m.iter().copied()).filter(|(_, z_m)| !z_m.is_nan());
            let has_some_over = known().any(|(place_m, _)| is_over(place_m));
            let taken = known().filter(|&(place_m, _)| !has_some_over || is_over(place_m));
            known().next().map(|_| quantile(taken.map(|(_, z_m)| z_m), 0.5))
        };
        let outer_m = depth_m(&skull.z_m[0]);
        let assumed_m = outer_m.map_or(face_m, |outer_m| outer_m + bone.assumed_thickness_m.unwrap_or(0.0));
        let outer_m = outer_m.unwrap_or(face_m);
        let inner_m = skull.z_m.get(1).map_or(outer_m, |depths_m| depth_m(depths_m).unwrap_or(assumed_m));

        // A matrix probe is too small to tell one speed from another far below the skull.
        let rows = 4..=if is_volume { 19 } else { 35 };
        let last_s = plan.sampling.start_s + plan.sampling.samples as f64 / plan.sampling.rate_hz;
        let deepest_m = face_m + last_s * plan.medium.water_speed_m_s / 2.0 - f64::from(*rows.end()) * wavelength_m;
        let top_m = (inner_m + outer_m - face_m).min(deepest_m).max(inner_m);
        let z_m = rows.map(|row| top_m + f64::from(row) * wavelength_m).collect();
        Self { grid: Grid { x_m, z_m }, y_m, thickness_m: inner_m - outer_m }
    }

    fn scan(&self, shift_m: f64) -> Scan {
        let grid = Grid { x_m: self.grid.x_m.clone(), z_m: self.grid.z_m.iter().map(|z_m| z_m + shift_m).collect() };
        if self.y_m.is_empty() { Scan::Grid(grid) } else { Scan::Volume { grid, y_m: self.y_m.clone() } }
    }
}

/// The faces that the same echoes give in a bone that is `factor` times as fast.
fn thickened(skull: &Skull, factor: f64) -> Skull {
    let mut skull = skull.clone();
    if let [outer_m, inner_m] = &mut skull.z_m[..] {
        inner_m.iter_mut().zip(outer_m).for_each(|(inner, outer)| *inner = *outer + factor * (*inner - *outer));
    }
    skull
}

/// The mean coherence factor of `[receiver][pixel]` values, in which a pixel that is darker than most counts for less.
fn coherence([real, imaginary]: &[Vec<f32>; 2], has_weight: &[bool], pixels: usize) -> f64 {
    let mut sums = vec![(Complex64::ZERO, 0.0, 0.0); pixels];
    for k in (0..real.len()).filter(|&k| has_weight[k]) {
        let (value, (sum, energy, count)) =
            (Complex64::new(real[k].into(), imaginary[k].into()), &mut sums[k % pixels]);
        (*sum, *energy, *count) = (*sum + value, *energy + value.norm_sqr(), *count + 1.0);
    }
    let floor = 2.0 * sums.iter().map(|&(_, energy, _)| energy).sum::<f64>() / pixels as f64 + f64::MIN_POSITIVE;
    let coherent: f64 = sums.iter().map(|&(sum, energy, _)| sum.norm_sqr() / f64::max(energy, floor)).sum();
    let all: f64 = sums.iter().map(|&(_, energy, count)| count * energy / f64::max(energy, floor)).sum();
    coherent / all.max(f64::MIN_POSITIVE)
}
