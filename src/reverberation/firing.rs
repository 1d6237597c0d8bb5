//! What each shot fires, and what follows from that whatever the frame: from when each trace can hold a bounce.

use nalgebra::Vector3;

use super::waves::{self, Fired};
use crate::error::{Result, fail};
use crate::model::{Plan, Transmits};
use crate::{limits, memory};

/// The sine of the widest ray that is followed, and that of the widest which the predictions are fitted on. Wider ones are
/// mostly the scalp's speckle and waves along the lens, which no image takes in.
const FOLLOWED: f64 = 0.7;
const FITTED: f64 = 0.25;
/// Elements that are no more than this many wavelengths apart count as one place.
const NEAR: f64 = 2.5;
/// For so many periods after it fires, an element records its own pulse. A prediction from that would be a copy of the echoes.
const RING_DOWN: f64 = 4.0;
/// A slanted ray is this much slower than in the skin, for the lens and the fat.
const SLANT: f64 = 1.06;
/// A beam's Gaussian weights fall to 1/e at this many wavelengths, which passes rays up to `FITTED`. Beams lie as far apart.
const BEAM_WIDTH: f64 = 1.8;

pub struct Firing {
    pub shots: Vec<Fired>,
    /// How long after the first each shot's record starts.
    pub lates_s: Vec<f64>,
    /// The elements in their order along the array, row after row.
    pub order: Vec<usize>,
    /// The elements that have a beam about them.
    pub beams: Vec<usize>,
    /// `[element][element]`: their distance, and the time from which the response is followed.
    pub offsets_m: Vec<f64>,
    pub response_opens_s: Vec<f64>,
    /// `[shot][element]`: that time in the recording.
    pub opens_s: Vec<f64>,
    /// The time of the skin's echo, between every two elements and in the recording.
    pub response_skin_s: Vec<f64>,
    pub skin_s: Vec<f64>,
    /// `[shot][beam]`: the time from which its rays are steep enough to be fitted.
    pub steep_s: Vec<f64>,
    /// The greatest offset at which the waves can be decoded.
    pub widest_m: f64,
}

impl Firing {
    pub fn of(plan: &Plan) -> Result<Self> {
        let (count, wavelength_m, shots) = (plan.probe.elements(), plan.wavelength_m(), plan.shots());
        limits::check("elements, for `remove_reverberation`", count, limits::REVERBERATION_ELEMENTS, "Use fewer.")?;
        limits::check("transmits, for `remove_reverberation`", shots.len(), limits::REVERBERATION_SHOTS, "Use fewer.")?;
        // The times between every two elements, and each frame's blends of them.
        memory::expect_room("the reverberation", 128 * count * count)?;
        let mut order = plan.probe.order();
        order.sort_by(|&a, &b| plan.element_m(a)[1].total_cmp(&plan.element_m(b)[1]));
        let lates_s = Vec::from_iter(shots.iter().map(|shot| plan.sequence.late_s(shot[0])));
        let fired = |(shot, late_s): (&Vec<usize>, &f64)| match &plan.transmits {
            Transmits::Single(firing) => vec![(firing[shot[0]], -late_s)],
            Transmits::Delayed(waves) => {
                let delays_s = waves[shot[0]].iter().map(|delay_s| delay_s - late_s);
                delays_s.enumerate().filter(|(_, delay_s)| !delay_s.is_nan()).collect()
            }
        };
        let distance_m =
            |a: usize, b: usize| (Vector3::from(plan.element_m(a)) - Vector3::from(plan.element_m(b))).norm();
        let offsets_m = Vec::from_iter((0..count * count).map(|k| distance_m(k / count, k % count)));
        let mut beams = vec![order[0]];
        for &element in &order {
            if beams.iter().all(|&beam| distance_m(beam, element) >= BEAM_WIDTH * wavelength_m) {
                beams.push(element);
            }
        }
        let within_s = |sine: f64, least_s: f64| {
            let of_pair = |offset_m: &f64| (offset_m - NEAR * wavelength_m) / (sine * plan.medium.water_speed_m_s);
            Vec::from_iter(offsets_m.iter().map(|offset_m| of_pair(offset_m).max(least_s)))
        };
        let ring_down_s = RING_DOWN / plan.sampling.center_hz;
        let (response_opens_s, steep_s) = (within_s(FOLLOWED, ring_down_s), within_s(FITTED, 0.0));

        let shots = Vec::from_iter(shots.iter().zip(&lates_s).map(fired));
        let mut opens_s = earliest_s(&shots, &response_opens_s, count);
        for (fired, opens_s) in shots.iter().zip(opens_s.chunks_mut(count)) {
            fired.iter().for_each(|&(own, delay_s)| opens_s[own] = opens_s[own].max(delay_s + ring_down_s));
        }
        let response_skin_s = echoes_s(plan, &offsets_m, |_| f64::NEG_INFINITY);
        let skin_s = earliest_s(&shots, &response_skin_s, count);
        let steep_s = earliest_s(&shots, &steep_s, count);
        let steep_s = steep_s.chunks(count).flat_map(|shot| beams.iter().map(|&element| shot[element])).collect();
        let mut firing = Self {
            shots,
            lates_s,
            order,
            beams,
            offsets_m,
            response_opens_s,
            opens_s,
            response_skin_s,
            skin_s,
            steep_s,
            widest_m: f64::INFINITY,
        };
        if !firing.are_single() {
            firing.widest_m = waves::widest_m(plan, &firing.shots, &firing.order, &firing.offsets_m);
        } else if plan.is_matrix() && firing.shots.len() < count {
            fail!(
                Value,
                "`remove_reverberation` is true, but only some single elements of a matrix fire; expected waves, or every \
                 element. Fire plane or diverging waves, or set it to false."
            );
        }
        Ok(firing)
    }

    /// Whether each shot is a row of the response matrix as it stands.
    pub fn are_single(&self) -> bool {
        self.shots.iter().all(|fired| matches!(fired[..], [(_, 0.0)]))
    }

    /// `[beam][element]`.
    pub fn beam_weights(&self, plan: &Plan) -> Vec<f32> {
        let count = self.order.len();
        let offsets_m = self.beams.iter().flat_map(|element| &self.offsets_m[element * count..][..count]);
        let widths = offsets_m.map(|offset_m| offset_m / (BEAM_WIDTH * plan.wavelength_m()));
        widths.map(|widths| if widths < 2.0 { (-widths * widths).exp() as f32 } else { 0.0 }).collect()
    }
}

/// `[shot][element]`: the first arrival of any element's pulse, from the `times_s` between every two of `count` elements.
pub fn earliest_s(shots: &[Fired], times_s: &[f64], count: usize) -> Vec<f64> {
    let mut earliest_s = vec![f64::INFINITY; shots.len() * count];
    for (fired, earliest_s) in shots.iter().zip(earliest_s.chunks_mut(count)) {
        for &(element, delay_s) in fired {
            let arrivals_s = times_s[element * count..].iter().map(|time_s| delay_s + time_s);
            earliest_s.iter_mut().zip(arrivals_s).for_each(|(earliest_s, time_s)| *earliest_s = earliest_s.min(time_s));
        }
    }
    earliest_s
}

/// `[element][element]`: roughly the time of the echo of a face, which has this `depth_m` at an `[x, y]` and lies under the lens.
pub fn echoes_s(plan: &Plan, offsets_m: &[f64], depth_m: impl Fn([f64; 2]) -> f64) -> Vec<f64> {
    let medium = &plan.medium;
    let one_way_s = |[x_m, y_m, z_m]: [f64; 3]| {
        let skin_m = medium.skin_m(z_m, x_m);
        let in_lens_s = medium.lens.as_ref().map_or(0.0, |lens| (skin_m - z_m) / lens.speed_m_s);
        in_lens_s + (depth_m([x_m, y_m]) - skin_m).max(0.0) / medium.water_speed_m_s
    };
    let ways_s = Vec::from_iter((0..plan.probe.elements()).map(|element| one_way_s(plan.element_m(element))));
    let (pairs, slowness) = (
        ways_s.iter().flat_map(|out_s| ways_s.iter().map(move |back_s| out_s + back_s)),
        SLANT / medium.water_speed_m_s,
    );
    pairs.zip(offsets_m).map(|(down_s, offset_m)| (down_s.powi(2) + (offset_m * slowness).powi(2)).sqrt()).collect()
}
