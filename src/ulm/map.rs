//! Tracks on a grid, however fine.

use std::array::from_fn;

use crate::error::Result;
use crate::numerics::vector::{along, length, minus};
use crate::{interrupt, memory};

#[derive(Clone, Copy)]
pub struct Sample {
    pub place_m: [f64; 3],
    pub velocity_m_s: [f64; 3],
}

/// Those between the pixels of an increasing axis of two values or more, and at its ends.
pub fn edges(axis: &[f64]) -> Vec<f64> {
    let (last, between) = (axis.len() - 1, axis.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0));
    [1.5 * axis[0] - axis[1] / 2.0]
        .into_iter()
        .chain(between)
        .chain([1.5 * axis[last] - axis[last - 1] / 2.0])
        .collect()
}

/// The pieces of one track that lie in a pixel.
#[derive(Clone, Copy)]
struct Visit {
    pixel: usize,
    pieces: f64,
    /// The sums of their speeds and of their velocities along z.
    sums: [f64; 2],
}

/// How many tracks cross each pixel between the `edges` along x, y and z, their mean speed, and their mean velocity along z.
pub fn map<'a>(tracks: impl Iterator<Item = &'a [Sample]>, edges: [&[f64]; 3]) -> Result<[Vec<f64>; 3]> {
    let counts = edges.map(|edges| edges.len() - 1);
    let zeros = || memory::filled("the maps", counts.iter().product(), 0.0);
    let [mut density, mut speed, mut velocity] = [zeros()?, zeros()?, zeros()?];
    // Each pixel's place among the last visits that reached it. A track counts once in a pixel, however long it stays.
    let (mut visits, mut slots) = (Vec::<Visit>::new(), memory::filled("the maps", density.len(), 0u32)?);
    // How many edges lie at or below each coordinate.
    let cell = |sample: &Sample| from_fn(|axis| edges[axis].partition_point(|&edge| edge <= sample.place_m[axis]));
    for track in tracks.filter(|track| !track.is_empty()) {
        interrupt::check()?;
        let mut at: [usize; 3] = cell(&track[0]);
        for link in track.windows(2) {
            let (end, step, mut share) = (cell(&link[1]), minus(link[1].place_m, link[0].place_m), 0.0);
            let change = minus(link[1].velocity_m_s, link[0].velocity_m_s);
            let next_edge = |axis: usize, at: usize| match at.cmp(&end[axis]) {
                std::cmp::Ordering::Equal => f64::INFINITY,
                way => (edges[axis][at - usize::from(way.is_gt())] - link[0].place_m[axis]) / step[axis],
            };
            let mut crossings: [f64; 3] = from_fn(|axis| next_edge(axis, at[axis]));
            loop {
                let axis = (1..3).fold(0, |first, axis| if crossings[axis] < crossings[first] { axis } else { first });
                let next = crossings[axis].min(1.0);
                if next - share > 1e-9 && (0..3).all(|k| (1..=counts[k]).contains(&at[k])) {
                    let pixel = at[2] - 1 + counts[2] * (at[0] - 1 + counts[0] * (at[1] - 1));
                    if visits.get(slots[pixel] as usize).is_none_or(|visit| visit.pixel != pixel) {
                        slots[pixel] = visits.len() as u32;
                        memory::push("the maps", &mut visits, Visit { pixel, pieces: 0.0, sums: [0.0; 2] })?;
                    }
                    let (visit, moving) =
                        (&mut visits[slots[pixel] as usize], along(link[0].velocity_m_s, change, (share + next) / 2.0));
                    (visit.pieces, visit.sums) =
                        (visit.pieces + 1.0, along(visit.sums, [length(moving), moving[2]], 1.0));
                }
                if at == end {
                    break;
                }
                (share, at[axis]) = (next, if at[axis] < end[axis] { at[axis] + 1 } else { at[axis] - 1 });
                crossings[axis] = next_edge(axis, at[axis]);
            }
        }
        for Visit { pixel, pieces, sums } in visits.drain(..) {
            density[pixel] += 1.0;
            speed[pixel] += sums[0] / pieces;
            velocity[pixel] += sums[1] / pieces;
        }
    }
    for sums in [&mut speed, &mut velocity] {
        sums.iter_mut().zip(&density).for_each(|(sum, count)| *sum /= count.max(1.0));
    }
    Ok([density, speed, velocity])
}
