//! Links the bubbles of successive frames into tracks.

use super::assign::{Link, assign};
use crate::error::Result;
use crate::numerics::quantile;
use crate::{limits, memory};

/// A track's velocity is that over at most this many of its last links.
const MEMORY: usize = 6;
/// A bubble may miss the place that its track predicts by this many times the usual miss, plus this share of the step.
const MISSES: f64 = 6.0;
const SWERVE: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Point {
    /// x, y and z. In a plane y is 0.
    pub place_m: [f64; 3],
    pub frame: usize,
}

#[derive(Clone, Copy)]
pub struct Rules {
    /// The furthest that a bubble moves from one frame to the next.
    pub reach_m: f64,
    /// The most frames in a row that a track may lack.
    pub gap: usize,
}

/// The track of each point, as the index of its first. The points are in the frames' order.
pub fn track(points: &[Point], rules: Rules) -> Result<Vec<usize>> {
    // The first pass shows how well a track predicts. The second then ends one that would jump to another bubble.
    let earlier = link(points, rules, f64::INFINITY)?;
    let miss = |(point, earlier_one): (&Point, &Option<usize>)| {
        Some(distance(predict(points, &earlier, (*earlier_one)?, point.frame)?, point.place_m))
    };
    memory::expect_room("tracks", 16 * points.len())?;
    let usual_m = quantile(points.iter().zip(&earlier).filter_map(miss), 0.5);
    let earlier = link(points, rules, MISSES * usual_m.max(1e-3 * rules.reach_m))?;
    let mut tracks: Vec<usize> = memory::reserved("tracks", points.len())?;
    for (point, earlier) in earlier.into_iter().enumerate() {
        tracks.push(earlier.map_or(point, |earlier| tracks[earlier]));
    }
    Ok(tracks)
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    let (in_plane, aside) = ((a[0] - b[0]).hypot(a[2] - b[2]), a[1] - b[1]);
    if aside == 0.0 { in_plane } else { in_plane.hypot(aside) }
}

/// Where the track that ends at `last` will be in a frame, if it has moved at all yet.
fn predict(points: &[Point], earlier: &[Option<usize>], last: usize, frame: usize) -> Option<[f64; 3]> {
    let first = std::iter::successors(earlier[last], |&point| earlier[point]).take(MEMORY).last()?;
    let (from, to) = (points[first], points[last]);
    let share = (frame - to.frame) as f64 / (to.frame - from.frame) as f64;
    Some([0, 1, 2].map(|axis| to.place_m[axis] + share * (to.place_m[axis] - from.place_m[axis])))
}

/// The point that comes before each in its track.
fn link(points: &[Point], rules: Rules, tolerance_m: f64) -> Result<Vec<Option<usize>>> {
    let mut earlier = memory::filled("tracks", points.len(), None)?;
    let (mut ends, mut first): (Vec<usize>, usize) = (Vec::new(), 0);
    for present in points.chunk_by(|a, b| a.frame == b.frame) {
        limits::check("bubbles in a frame", present.len(), limits::PEAKS, "Check Frame.")?;
        let frame = present[0].frame;
        ends.retain(|&end| frame - points[end].frame <= rules.gap + 1);
        let mut by_x: Vec<usize> = (0..present.len()).collect();
        by_x.sort_by(|&a, &b| present[a].place_m[0].total_cmp(&present[b].place_m[0]));
        let mut links = Vec::new();
        for (track, &end) in ends.iter().enumerate() {
            let (last_m, steps) = (points[end].place_m, (frame - points[end].frame) as f64);
            let (reach_m, predicted) = (steps * rules.reach_m, predict(points, &earlier, end, frame));
            let slack_m = predicted.map_or(reach_m, |next_m| tolerance_m + SWERVE * distance(next_m, last_m));
            let left = by_x.partition_point(|&bubble| present[bubble].place_m[0] < last_m[0] - reach_m);
            for &bubble in by_x[left..].iter().take_while(|&&bubble| present[bubble].place_m[0] <= last_m[0] + reach_m)
            {
                let place_m = present[bubble].place_m;
                let miss_m = distance(place_m, predicted.unwrap_or(last_m));
                // With no velocity to go by, a link across a gap is a guess.
                if miss_m <= slack_m && distance(place_m, last_m) <= reach_m && (predicted.is_some() || steps == 1.0) {
                    let gain = 1.0 - (miss_m / (2.0 * rules.reach_m)).min(1.0).powi(2);
                    memory::push("links", &mut links, Link { ends: [track, bubble], gain })?;
                }
            }
            limits::check("possible links into a frame", links.len(), limits::RIVALS.pow(2), "Lower 'MaxSpeed'.")?;
        }
        let mut goes_on = vec![false; ends.len()];
        for [track, bubble] in assign(links, [ends.len(), present.len()])? {
            (earlier[first + bubble], goes_on[track]) = (Some(ends[track]), true);
        }
        let waiting = ends.iter().zip(goes_on).filter(|&(_, goes_on)| !goes_on).map(|(&end, _)| end);
        ends = waiting.chain(first..first + present.len()).collect();
        first += present.len();
    }
    Ok(earlier)
}
