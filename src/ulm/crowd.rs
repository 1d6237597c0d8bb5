//! The bubbles of each frame, arranged so that those near a place are found quickly.

use std::f64::consts::PI;
use std::ops::Range;

use nalgebra::Vector3;

use crate::error::Result;
use crate::{limits, memory};

/// The density of bubbles about one of them is read from this many neighbours, within this distance.
const NEIGHBOURS: usize = 3;
const NEIGHBOURHOOD_M: f64 = 5e-3;
/// Bubbles that are closer than this count as so far apart.
const CLOSEST_M: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct Point {
    /// x, y and z. In a plane y is 0.
    pub place_m: [f64; 3],
    pub frame: usize,
}

#[derive(Clone, Copy)]
pub struct Bubble {
    pub place_m: Vector3<f64>,
    pub frame: usize,
    /// Which of the caller's points it is.
    pub point: usize,
    /// The logarithm of the number of bubbles in a square or cubic metre about it, in its frame.
    pub crowding: f64,
}

pub struct Crowd {
    /// By frame, and then along x.
    pub bubbles: Vec<Bubble>,
    /// The bubbles of each frame that has any.
    pub frames: Vec<Range<usize>>,
    /// 2 in a plane, and 3 in a volume.
    pub axes: i32,
}

/// The area or volume within a distance of a place.
pub fn ball(radius_m: f64, axes: i32) -> f64 {
    radius_m.powi(axes) * if axes == 2 { PI } else { 4.0 / 3.0 * PI }
}

impl Crowd {
    /// Those of the points that are wanted.
    pub fn of(points: &[Point], is_wanted: impl Fn(usize) -> bool) -> Result<Self> {
        let wanted = || points.iter().enumerate().filter(|&(point, _)| is_wanted(point));
        let mut bubbles = memory::reserved("bubbles", wanted().count())?;
        bubbles.extend(wanted().map(|(point, &Point { place_m, frame })| Bubble {
            place_m: place_m.into(),
            frame,
            point,
            crowding: 0.0,
        }));
        let (mut frames, mut first) = (Vec::new(), 0);
        for present in bubbles.chunk_by_mut(|a, b| a.frame == b.frame) {
            limits::check("bubbles in a frame", present.len(), limits::PEAKS, "Check `.frame`.")?;
            present.sort_by(|a, b| a.place_m.x.total_cmp(&b.place_m.x));
            memory::push("frames", &mut frames, first..first + present.len())?;
            first += present.len();
        }
        let is_flat = |axis: usize| points.windows(2).all(|pair| pair[0].place_m[axis] == pair[1].place_m[axis]);
        let mut crowd = Self { bubbles, frames, axes: if (0..3).any(is_flat) { 2 } else { 3 } };
        let mut near = Vec::new();
        for slot in 0..crowd.frames.len() {
            for bubble in crowd.frames[slot].clone() {
                // The nearest of all is the bubble itself.
                crowd.nearest(
                    slot,
                    crowd.bubbles[bubble].place_m,
                    NEIGHBOURHOOD_M,
                    NEIGHBOURS + 1,
                    |_| true,
                    &mut near,
                );
                let radius_m = near.get(NEIGHBOURS).map_or(NEIGHBOURHOOD_M, |&(squared, _)| squared.sqrt());
                let count = near.len().min(NEIGHBOURS) as f64;
                crowd.bubbles[bubble].crowding = (count / ball(radius_m.max(CLOSEST_M), crowd.axes)).ln();
            }
        }
        Ok(crowd)
    }

    /// The number of the frame in a slot of `frames`.
    pub fn frame(&self, slot: usize) -> usize {
        self.bubbles[self.frames[slot].start].frame
    }

    /// Fills `near` with at most `count` wanted bubbles of a frame within `reach_m` of a place, from the nearest. Each
    /// comes after its squared distance.
    pub fn nearest(
        &self,
        slot: usize,
        place_m: Vector3<f64>,
        reach_m: f64,
        count: usize,
        is_wanted: impl Fn(usize) -> bool,
        near: &mut Vec<(f64, usize)>,
    ) {
        near.clear();
        let Range { start, end } = self.frames[slot];
        let middle = start + self.bubbles[start..end].partition_point(|bubble| bubble.place_m.x < place_m.x);
        let mut furthest = reach_m * reach_m;
        // Says whether bubbles further along x could still be near enough.
        let mut visit = |bubble: usize| {
            let apart = self.bubbles[bubble].place_m - place_m;
            let squared = apart.norm_squared();
            if squared <= furthest && is_wanted(bubble) {
                near.insert(near.partition_point(|&(other, _)| other <= squared), (squared, bubble));
                near.truncate(count);
                if near.len() == count {
                    furthest = near[count - 1].0;
                }
            }
            apart.x * apart.x <= furthest
        };
        let (mut before, mut after) = ((start..middle).rev(), middle..end);
        let (mut goes_left, mut goes_right) = (true, true);
        while goes_left || goes_right {
            goes_left = goes_left && before.next().is_some_and(&mut visit);
            goes_right = goes_right && after.next().is_some_and(&mut visit);
        }
    }
}
