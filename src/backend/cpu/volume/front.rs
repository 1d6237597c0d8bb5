//! A plane or diverging wave from an area of elements. `kernels/volume.cu` does the same.

use crate::backend::cpu::lanes::LANES;
use crate::backend::{SIDES, Volume, fade, projections};

/// Its first arrival, and its weight.
///
/// At the element that arrives first, the ray leans as the delays steer it, unless the voxel is beside the beam. What it
/// leans by on top of that points to where an element would have to be. The angle by which that place misses the aperture
/// fades the wave.
#[inline(always)]
pub fn front(volume: &Volume, wave: usize, delays: &[f32], times: &[[f32; LANES]]) -> ([f32; LANES], [f32; LANES]) {
    let (mut first, mut sender) = ([f32::INFINITY; LANES], [0u32; LANES]);
    for ((element, delay), times) in (0..).zip(delays).zip(times) {
        for lane in 0..LANES {
            let arrival = delay + times[lane];
            sender[lane] = if arrival < first[lane] { element } else { sender[lane] };
            first[lane] = if arrival < first[lane] { arrival } else { first[lane] };
        }
    }
    let (outline, steering) = (&volume.outlines[wave], &volume.steering[wave * delays.len()..]);
    let weight = |lane: usize| {
        let element = sender[lane] as usize;
        let (stencil, own) = (&volume.stencils[element], times[element][lane]);
        let mut rise = stencil.bend.map(|bend| -bend);
        for (&neighbour, factors) in stencil.neighbours.iter().zip(&stencil.factors) {
            let other = times[neighbour as usize][lane];
            rise = [0, 1].map(|axis| rise[axis] + factors[axis] * ((other - own) * (other + own)));
        }
        let (place, inverse) = (projections(stencil.place), 1.0 / own.max(1.0));
        let excess = projections([0, 1].map(|axis| -0.5 * rise[axis] * inverse - steering[element][axis]));
        let miss = |side: usize| {
            let [low, high] = outline.bounds[side];
            ((place[side] - high) * inverse + excess[side]).max((low - place[side]) * inverse - excess[side])
        };
        fade((0..SIDES).map(|side| miss(side) * outline.sharpness[side]).fold(0.0, f32::max))
    };
    (first, std::array::from_fn(weight))
}
