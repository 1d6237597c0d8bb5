//! Checks the surfaces that a user supplies in place of a search, and smooths them.

use super::plan::Plan;
use super::skull::{MOST_SCREENS, Skull};
use super::unit::{Unit, check_axis, check_count};
use crate::error::{G, Index, Result, fail};
use crate::numerics::{pairs, smooth_sheet, span};
use crate::{limits, memory};

impl Skull {
    /// These surfaces as a plan with a bone takes them, under the `name` that messages call them by. The confidence and
    /// what was measured only describe the depths, so they are dropped if they no longer fit them.
    pub(crate) fn supplied(self, plan: &Plan, name: &str) -> Result<Self> {
        self.smoothed(plan, name, plan.medium.bone.as_ref().map_or(0.0, |bone| bone.smoothing_m))
    }

    /// The same with another length of smoothing.
    pub(crate) fn smoothed(self, plan: &Plan, name: &str, smoothing_m: f64) -> Result<Self> {
        let bone = plan.medium.bone.as_ref().expect("only a bone has surfaces");
        let Self { x_m, mut y_m, mut z_m, confidence, measured, delay_s, screens_s, given_reverberation_m, .. } = self;
        if !plan.is_volume() {
            y_m.clear();
        }
        check_points(&format!("{name}.x"), &x_m)?;
        if !y_m.is_empty() {
            check_points(&format!("{name}.y"), &y_m)?;
        }
        check_count(format_args!("{name}.z[0, :]"), z_m.len(), bone.surfaces, "surface")?;
        check_depths(&format!("{name}.z"), [&x_m, &y_m], &z_m, plan)?;
        // With no y, a volume's faces are the same at every y.
        if plan.is_volume() && y_m.is_empty() {
            y_m.push(0.0);
        }
        if smoothing_m > 0.0 {
            memory::expect_room("`surfaces`", 64 * (x_m.len() + y_m.len()))?;
            z_m.iter_mut().for_each(|z_m| smooth_sheet(&x_m, &y_m, z_m, smoothing_m));
        }
        let mut skull = Self { given_reverberation_m, ..Self::new(x_m, y_m, z_m) };
        if confidence.len() == bone.surfaces && confidence.iter().all(|value| (0.0..=1.0).contains(value)) {
            skull.confidence = confidence;
        }
        // Whoever resamples the depths of an unrefined frame need not know of the delay.
        let points = skull.delay_s.len();
        let check_screen = |member: &str, delays_s: &[f64]| {
            const DELAY: Unit = Unit { least: -1e-4, most: 1e-4, ..Unit::TIME };
            DELAY.check_each(format_args!("{name}.{member}"), delays_s)?;
            check_count(format_args!("{name}.{member}"), delays_s.len(), points, "`.x`")
        };
        if delay_s.iter().any(|&delay| delay != 0.0) {
            check_screen("delay", &delay_s)?;
            skull.delay_s = delay_s;
        }
        if screens_s.iter().flatten().any(|&delay| delay != 0.0) {
            let mend = "Pass those of `info.surfaces`.";
            limits::check(format_args!("screens in `{name}.screens`"), screens_s.len(), MOST_SCREENS - 1, mend)?;
            screens_s.iter().try_for_each(|delays_s| check_screen("screens", delays_s))?;
            skull.screens_s = screens_s;
        }
        if measured.len() == bone.surfaces && measured.iter().all(|face| face.len() == skull.delay_s.len()) {
            // A face that the user has filled in since is theirs to vouch for.
            let was_assumed = skull.has_delay();
            for (placed, seen) in skull.measured.iter_mut().zip(measured) {
                let stated: Vec<bool> = placed.iter().zip(seen).map(|(&placed, seen)| placed && seen).collect();
                if was_assumed || stated.contains(&true) {
                    *placed = stated;
                }
            }
        }
        Ok(skull)
    }
}

fn check_points(name: &str, axis_m: &[f64]) -> Result<()> {
    check_axis(name, axis_m)?;
    if span(axis_m)[1] > axis_m[0] && axis_m.windows(2).any(|pair| pair[1] - pair[0] < 1e-9) {
        fail!(Value, "`{name}` has points less than 1 nm apart; expected distinct points. Drop the repeats.");
    }
    Ok(())
}

fn check_depths(name: &str, [x_m, y_m]: [&[f64]; 2], z_m: &[Vec<f64>], plan: &Plan) -> Result<()> {
    let points = x_m.len() * y_m.len().max(1);
    let subscripts = |k: usize, surface: usize| match y_m {
        [] => format!("{name}[{k}, {surface}]"),
        _ => format!("{name}[{}, {}, {surface}]", k % x_m.len(), k / x_m.len()),
    };
    for (surface, depths) in z_m.iter().enumerate() {
        check_count(format_args!("{name}[:, {surface}]"), depths.len(), points, "point")?;
        let is_wild = |depth: &f64| depth.abs() > Unit::POSITION.most;
        if let Some(k) = depths.iter().position(is_wild) {
            Unit::POSITION.check(subscripts(k, surface), depths[k])?;
        }
    }
    // Surfaces may cross towards their ends, as found ones can; the layer between them is then empty there.
    let flat_m = plan.probe.face_m();
    memory::expect_room("`surfaces`", 9 * (z_m.len() + 2) * points)?;
    let lens: Vec<f64> = pairs(x_m, y_m).map(|[x, _]| plan.medium.skin_m(flat_m, x)).collect();
    let first = format!("{} {}", if y_m.is_empty() { "column" } else { "page" }, Index(0));
    for (surface, depths) in z_m.iter().enumerate() {
        let (above, what) =
            if surface == 0 { (&lens, "the lens or the elements") } else { (&z_m[0], "the outer surface") };
        let crossed: Vec<usize> = (0..points).filter(|&k| depths[k] < above[k]).collect();
        if 2 * crossed.len() > depths.iter().filter(|depth| !depth.is_nan()).count() {
            let k = crossed[0];
            fail!(
                Value,
                "`{}` is {}, above {what} at {}; expected depths that grow into the body. Put the outer surface in {first}.",
                subscripts(k, surface),
                G(depths[k]),
                G(above[k])
            );
        }
    }
    if let [outer, inner] = z_m
        && outer.iter().all(|depth| depth.is_nan())
        && inner.iter().any(|depth| !depth.is_nan())
    {
        fail!(
            Value,
            "`{name}` has an inner surface, but its outer one is all NaN; expected both or the outer alone. Fill in {first}."
        );
    }
    Ok(())
}
