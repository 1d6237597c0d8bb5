//! Why not to trust a spectrum's envelope and indices.

use super::beats::Pulse;
use super::fastest::Trace;
use crate::error::{G, Warning};
use crate::numerics::{mean, median};

/// `turns` has the gaps. `per_turn_m_s` is the velocity that turns the phase once from frame to frame.
pub fn doubt(
    Trace { spectra, course, vessel, speckle }: &Trace,
    turns: &[f64],
    pulse: &Pulse,
    per_turn_m_s: f64,
) -> Option<Warning> {
    let windows = 0..turns.len();
    let is_heard = |k: usize| course.is_heard[k] && !turns[k].is_nan();
    let heard = windows.clone().filter(|&k| is_heard(k));
    let usual = |values: &[f64]| {
        Some(median(heard.clone().map(|k| values[k]))).filter(|_| heard.clone().count() > 0).unwrap_or(0.0)
    };
    let share = |is_so: &dyn Fn(usize) -> bool| mean(windows.clone().map(|k| f64::from(is_so(k))));
    let [peak, foot, average, _] = pulse.values.map(f64::abs);

    // An error of scale is common to all the speeds. It comes from the vessel's profile, and from too few speckles. Each has a
    // frequency of its own, within the broadening, and lasts for as many cycles as that is narrow. Steady flow averages the
    // same speckles for its speed as for the echo's frequency, which cancels half of the error.
    let cycles = spectra.step as f64
        * heard.clone().map(|k| turns[k].abs()).sum::<f64>()
        * if pulse.each.is_empty() { 4.0 } else { 1.0 };
    let scale = (0.2 * vessel.spread).hypot((vessel.broadening.min(2.0 * speckle.broadening) / cycles.max(1.0)).sqrt());
    // A value near 0 is judged against the peak.
    let mut judged = [(peak, 0.0), (foot, 0.05), (average, 0.03)].into_iter().zip(pulse.errors);
    let is_unsure =
        judged.any(|((value, of_peak), error)| error.hypot(scale * value) > (0.1 * value).max(of_peak * peak) / 2.0);

    // A gap has no echo, or far too much. An echo of the usual strength that fits no vessel is something else.
    let is_unexplained = |k: usize| {
        turns[k].is_nan()
            && !course.is_heard[k]
            && !spectra.is_lost[k]
            && !course.is_loud[k]
            && course.strength[k] > 0.3
    };
    let are_all_lost = !spectra.is_lost.contains(&false);
    let recorded = windows.clone().filter(|&k| !spectra.is_lost[k] || are_all_lost);
    let is_faint = mean(recorded.map(|k| f64::from(is_heard(k)))) < 0.08
        || share(&is_unexplained) > 0.15
        || usual(&course.gain) < 0.8;
    let is_uneven = speckle.unevenness > 0.12f64.hypot(1.3 * speckle.chance);
    // Flow that is far too fast fills the band as noise does, or looks slow again. The speckle's own motion shows it.
    let is_aliased = peak > 0.5
        && (!is_faint || heard.clone().filter(|&k| turns[k].abs() > 0.5).count() as f64 > spectra.span())
        || !is_uneven && speckle.travel > (1.3 * peak * f64::from(!is_faint)).max(0.4);
    // Tissue either drowns the blood, or is so strong that it is followed in its place.
    let resolved = peak * spectra.window.len() as f64;
    let is_tissue = share(&|k| course.is_loud[k] && spectra.slow[k] > spectra.blood[k]) > 0.35
        || !is_faint && (resolved < 2.5 || resolved < 6.0 && spectra.faster > 5.0 && turns.len() > 20);

    let (no_flow, uncertain) = ("TUI:noFlow", "TUI:uncertainFlow");
    let (id, reason): (_, String) = if is_tissue {
        (
            no_flow,
            "most of the gate's echo hardly moves. Filter the clutter, or give slow blood a longer `window_length`"
                .into(),
        )
    } else if is_aliased {
        let limit_m_s = G(format!("{:.2e}", per_turn_m_s / 2.0).parse().unwrap_or_default());
        let message = format!(
            "The flow passes {limit_m_s} m/s, the most that this frame rate tells apart. It is followed up to 1.6 times that; \
             check the picture, or raise the rate."
        );
        return Some(Warning::new("TUI:aliased", message));
    } else if is_faint {
        (no_flow, "no one vessel stands clear of the noise. Check the gate and the frame rate".into())
    } else if spectra.vein > 0.3 * usual(&spectra.blood) || course.excess > 1.65 {
        (no_flow, "the gate holds a second flow, or moving tissue. Move it, or make it smaller".into())
    } else if is_uneven {
        let reason = "part of the blood's echo is missing from its speckle. `.clutter_filter` 'svd' does that, on few pixels or at \
                      too high an order. Use 'highpass' or 'polynomial'";
        (uncertain, reason.into())
    } else if let Some(lack) = pulse.doubt {
        (uncertain, format!("{lack}. Record more beats"))
    } else if foot < 1.3 * spectra.limit && 0.7 * spectra.limit > 0.11 * peak {
        (uncertain, "the diastolic flow is too slow to be measured. Lower the `.clutter_cutoff`, or give a longer `window_length`".into())
    } else if is_unsure {
        (uncertain, "the recording is too short to fix them within a tenth. Record more beats".into())
    } else {
        return None;
    };
    Some(Warning::new(id, format!("The `.envelope` and its indices are in doubt, because {reason}.")))
}
