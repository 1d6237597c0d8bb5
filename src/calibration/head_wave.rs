//! The speed along the bone's outer surface, from the head wave: the speed at which the first arrivals at long offsets are
//! most alike in phase.

use num_complex::Complex64;
use rayon::prelude::*;

use super::arrivals::Arrivals;
use super::peak::{greatest, least, steps};
use super::subject::Subject;
use crate::error::{Result, Warning};
use crate::memory;
use crate::model::{Plan, Skull, Transmits};
use crate::numerics::span;

/// The inner face's echo follows the head wave closely and seems faster, so the wave is read this many periods early. In
/// full-wave simulations the speed is 2% high when read at the peak, and 2% low half a period early.
const LEAD_PERIODS: f64 = 0.25;
/// The speeds that are tried run from this many times the skin's, under which no wave outruns it, to well past any bone's.
const SLOWEST: f64 = 1.2;
const FASTEST_M_S: f64 = 7000.0;
/// With fewer pairs of elements, chance alone brings their phases close. Each direction may have fewer still.
const FEWEST_PAIRS: usize = 30;
const FEWEST_EACH_WAY: usize = 8;
/// The agreement, from 0 to 1, from which a peak is a wave and not noise.
const CLEAR: f64 = 0.6;
/// On a surface that is rightly placed, the two directions give one speed. They may differ by this share.
const BOTH_WAYS: f64 = 0.04;

pub struct HeadWave {
    /// The speed, or why it cannot be trusted, as a clause.
    pub speed_m_s: std::result::Result<f64, String>,
    pub quality: f64,
}

impl HeadWave {
    fn unknown(reason: &str) -> Self {
        Self { speed_m_s: Err(reason.into()), quality: 0.0 }
    }
}

/// The speed of the head wave, if it can be trusted, and its quality. The outer surface is found or supplied.
pub fn head_wave_speed(subject: Subject, warnings: &mut Vec<Warning>) -> Result<(Option<f64>, f64)> {
    let (skull, own) = subject.surfaces(&subject.bone, subject.supplied)?;
    warnings.extend(own);
    let wave = match skull.found().next() {
        Some(true) => measure(&subject, &Arrivals::of(&subject)?, &skull)?,
        _ => HeadWave::unknown("the outer surface was not found. Check `outer_depth_range`"),
    };
    if let Err(reason) = &wave.speed_m_s {
        let message = format!(
            "The bone's speed is unknown, because {reason}. A wrong `.water_sound_speed`, the skin's, can cause this too. \
             `calibrate` needs no head wave."
        );
        warnings.push(Warning { id: "TUI:boneSpeed", message });
    }
    Ok((wave.speed_m_s.ok(), wave.quality))
}

/// Along a skull's outer surface, which has been found.
pub fn measure(subject: &Subject, arrivals: &Arrivals, skull: &Skull) -> Result<HeadWave> {
    let plan = &subject.plan;
    let firing = match &plan.transmits {
        _ if plan.is_matrix() => {
            return Ok(HeadWave::unknown("a head wave takes one long row of elements, and not a matrix"));
        }
        Transmits::Delayed(_) => return Ok(HeadWave::unknown("a head wave takes single-element transmits")),
        Transmits::Single(firing) => firing,
    };
    let points_m = surface_points_m(plan, skull);
    let times_s = subject.times_s(&points_m, None)?;
    // Each thread holds the times and the indices of all the pairs.
    memory::expect_room("the head wave", 32 * (subject.resources.tuning.threads + 2) * arrivals.is_recorded.len())?;
    Ok(subject.resources.workers.pool().install(|| Paths::new(plan, firing, arrivals, &points_m, &times_s).search()))
}

/// Points of the outer surface under the array, eight to a wavelength. It goes on straight past its ends.
fn surface_points_m(plan: &Plan, skull: &Skull) -> Vec<[f64; 3]> {
    let known = Vec::from_iter(skull.x_m.iter().zip(&skull.z_m[0]).filter(|(_, z_m)| !z_m.is_nan()));
    let depth_m = |x_m: f64| {
        let [_, _, ..] = known[..] else { return *known[0].1 };
        let next = known.partition_point(|(knot, _)| **knot <= x_m).clamp(1, known.len() - 1);
        let ((left, above), (right, below)) = (known[next - 1], known[next]);
        above + (below - above) * (x_m - left) / (right - left)
    };
    let ([left, right], step_m) = (span(&plan.probe.x_m), plan.wavelength_m() / 8.0);
    steps(left, step_m, right + step_m).into_iter().map(|x_m| [x_m, 0.0, depth_m(x_m)]).collect()
}

/// The ways down to the surface and along it.
struct Paths<'a> {
    plan: &'a Plan,
    firing: &'a [usize],
    arrivals: &'a Arrivals,
    /// Each point's distance along the surface.
    arc_m: Vec<f64>,
    /// `[element][point]`.
    times_s: &'a [f32],
    /// For each trace, the first arrival that is not the bone's: along the array, or mirrored by the surface.
    others_s: Vec<f64>,
}

impl<'a> Paths<'a> {
    fn new(
        plan: &'a Plan,
        firing: &'a [usize],
        arrivals: &'a Arrivals,
        points_m: &[[f64; 3]],
        times_s: &'a [f32],
    ) -> Self {
        let mut arc_m = vec![0.0];
        for pair in points_m.windows(2) {
            arc_m.push(arc_m[arc_m.len() - 1] + (pair[1][0] - pair[0][0]).hypot(pair[1][2] - pair[0][2]));
        }
        let mut paths = Self { plan, firing, arrivals, arc_m, times_s, others_s: Vec::new() };
        let (probe, medium) = (&plan.probe, &plan.medium);
        let fastest_m_s = medium.lens.as_ref().map_or(0.0, |lens| lens.speed_m_s).max(medium.water_speed_m_s);
        let other_s = |trace: usize| {
            let [from, to] = paths.pair(trace);
            let mirrored = least(paths.times_of(from).zip(paths.times_of(to)).map(|(out, back)| out + back)).1;
            mirrored.min((probe.x_m[to] - probe.x_m[from]).hypot(probe.z_m[to] - probe.z_m[from]) / fastest_m_s)
        };
        paths.others_s = (0..arrivals.is_recorded.len()).into_par_iter().map(other_s).collect();
        paths
    }

    /// The element that fired a trace, and the one that received it.
    fn pair(&self, trace: usize) -> [usize; 2] {
        let elements = self.plan.probe.elements();
        [self.firing[trace / elements], trace % elements]
    }

    fn is_rightwards(&self, trace: usize) -> bool {
        let [from, to] = self.pair(trace).map(|element| self.plan.probe.x_m[element]);
        to > from
    }

    fn times_of(&self, element: usize) -> impl Iterator<Item = f64> {
        self.times_s[element * self.arc_m.len()..][..self.arc_m.len()].iter().map(|&time| time.into())
    }

    /// For a speed, what gives a trace's time of the head wave, and whether that runs any way along the surface.
    fn arrival(&self, speed_m_s: f64) -> impl Fn(usize) -> (f64, bool) {
        // Where a wave that runs to the right best enters the surface from each element, and where it leaves for it.
        let best = |sign: f64, element| {
            least(self.times_of(element).zip(&self.arc_m).map(|(time, arc)| time + sign * arc / speed_m_s))
        };
        let ends =
            Vec::from_iter((0..self.plan.probe.elements()).map(|element| [best(-1.0, element), best(1.0, element)]));
        move |trace| {
            let ([from, to], x_m) = (self.pair(trace), &self.plan.probe.x_m);
            let [left, right] = if x_m[to] < x_m[from] { [to, from] } else { [from, to] };
            let ((enters, down_s), (leaves, up_s)) = (ends[left][0], ends[right][1]);
            (down_s + up_s, leaves > enters)
        }
    }

    fn lead_s(&self) -> f64 {
        LEAD_PERIODS / self.plan.sampling.center_hz
    }

    /// The traces in which a head wave of this speed comes first.
    fn traces(&self, speed_m_s: f64) -> Vec<usize> {
        let (arrival, lead_s) = (self.arrival(speed_m_s), self.lead_s());
        let comes_first = |&trace: &usize| {
            let (time_s, runs) = arrival(trace);
            let is_recorded = self.arrivals.is_recorded[trace] && self.arrivals.covers(trace, time_s - lead_s);
            runs && is_recorded && time_s + 2.0 * lead_s < self.others_s[trace]
        };
        (0..self.others_s.len()).filter(comes_first).collect()
    }

    /// How alike the phases of some traces are at the head wave's times, less what chance gives.
    fn agreement(&self, speed_m_s: f64, traces: &[usize]) -> f64 {
        let (arrival, count) = (self.arrival(speed_m_s), traces.len() as f64);
        let sum: Complex64 =
            traces.iter().map(|&trace| self.arrivals.phasor(trace, arrival(trace).0, self.lead_s())).sum();
        sum.norm() / count - count.sqrt().recip()
    }

    fn search(&self) -> HeadWave {
        let logs = steps((SLOWEST * self.plan.medium.water_speed_m_s).ln(), 0.01, FASTEST_M_S.ln());
        let score = |&log: &f64| {
            let traces = self.traces(log.exp());
            if traces.len() < FEWEST_PAIRS { f64::NAN } else { self.agreement(log.exp(), &traces) }
        };
        let (best, quality) = greatest(logs.par_iter().map(score).collect::<Vec<_>>());
        if !quality.is_finite() {
            return HeadWave::unknown(
                "no offset is long enough for a head wave to arrive first. Fire the end elements of a wider array",
            );
        }

        // The same traces serve every speed from here on, so that the peak is theirs and not their number's.
        let all = self.traces(logs[best].exp());
        let near = Vec::from_iter(steps(-0.06, 0.001, 0.06).into_iter().map(|step| (logs[best] + step).exp()));
        let peak = |traces: &[usize]| {
            greatest(near.par_iter().map(|&speed| self.agreement(speed, traces)).collect::<Vec<_>>()).0
        };
        let (rightwards, leftwards): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&trace| self.is_rightwards(trace));
        let speed_m_s = if quality < CLEAR {
            Err(format!(
                "no head wave stands out of the noise (quality {:.2}). Raise the gain, or average frames",
                quality.max(0.0)
            ))
        } else if rightwards.len().min(leftwards.len()) < FEWEST_EACH_WAY {
            Err("the head wave was seen in one direction only. Fire elements at both ends of the array".into())
        } else {
            let (both, right, left) = (peak(&all), near[peak(&rightwards)], near[peak(&leftwards)]);
            let is_at_end = [0, near.len() - 1].contains(&both) || [0, logs.len() - 1].contains(&best);
            if (right / left - 1.0).abs() > BOTH_WAYS || is_at_end {
                Err(format!(
                    "the two directions give {right:.0} and {left:.0} m/s, with no clear peak. Try flatter bone"
                ))
            } else {
                Ok(near[both])
            }
        };
        HeadWave { speed_m_s, quality: quality.max(0.0) }
    }
}
