//! Each bubble's place and step, from a straight line through some of its track's.

use std::array::from_fn;

use super::crowd::Point;
use crate::numerics::median;
use crate::numerics::vector::{along, distance, dot, minus};

type Triple = [f64; 3];

/// The square of the jitter that four bubbles show. A third divided difference is blind to a steady bend, which is none.
fn roughness(four: &[Point]) -> f64 {
    let (mut third, mut gain) = ([0.0; 3], 0.0);
    for (k, point) in four.iter().enumerate() {
        let lags = (0..4).filter(|&other| other != k).map(|other| point.frame as f64 - four[other].frame as f64);
        let weight = lags.product::<f64>().recip();
        (third, gain) = (along(third, minus(point.place_m, four[0].place_m), weight), gain + weight * weight);
    }
    dot(third, third) / gain
}

/// A track's rms jitter, and its step in a frame. `usual` is the square of all the tracks' jitter.
fn measured(track: &[Point], usual: f64) -> [f64; 2] {
    let samples = track.windows(4).len() as f64;
    // A short track's own few samples may show far too little, so the usual jitter counts as four more.
    let jitter = ((track.windows(4).map(roughness).sum::<f64>() + 4.0 * usual) / (samples + 4.0)).sqrt();
    let apart = |part: &[Point]| {
        let (first, last) = (part[0], part[part.len() - 1]);
        [distance(first.place_m, last.place_m), (last.frame - first.frame) as f64]
    };
    // The ends of a track that turns back are close, so its chords count too, less twice what jitter adds to them.
    let chord = |[metres, frames]: [f64; 2]| (metres.powi(2) - 4.0 * jitter.powi(2)) / frames.powi(2);
    let (chords, [metres, frames]) =
        (track.windows(4).map(apart).map(chord).sum::<f64>() / samples.max(1.0), apart(track));
    [jitter, (metres / frames).max(chords.max(0.0).sqrt())]
}

/// The place and the step in a frame of each bubble of each track. With no `span` one is chosen for each track, and the line
/// then bends where the track clearly does.
pub fn smooth(tracks: &[Vec<Point>], span: Option<usize>) -> Vec<Vec<[Triple; 2]>> {
    let usual = median(tracks.iter().flat_map(|track| track.windows(4)).map(roughness).chain([0.0])) / 2f64.ln();
    let smoothed = |track: &Vec<Point>| {
        let (span, jitter) = span.map_or_else(
            || {
                let [jitter, speed] = measured(track, usual);
                // The slope through n points has the error jitter * sqrt(12 / n^3).
                (((1200.0 * (jitter / speed).powi(2)).cbrt().ceil() as usize).clamp(5, 51), jitter)
            },
            |span| (span, f64::INFINITY),
        );
        // Near a track's end the line is moved in, and not cut short.
        let span = span.max(2).min(track.len());
        let near = |k: usize| &track[k.saturating_sub(span / 2).min(track.len() - span)..][..span];
        (0..track.len()).map(|k| fitted(near(k), track[k], jitter)).collect()
    };
    tracks.iter().map(smoothed).collect()
}

/// Sums are taken about the bubble's own place and frame, which keeps their digits.
fn fitted(near: &[Point], here: Point, jitter: f64) -> [Triple; 2] {
    let (mut times, mut moments) = ([0.0; 5], [[0.0; 3]; 3]);
    for point in near {
        let (lag, shift) = (point.frame as f64 - here.frame as f64, minus(point.place_m, here.place_m));
        times = from_fn(|power| times[power] + lag.powi(power as i32));
        moments = from_fn(|power| along(moments[power], shift, lag.powi(power as i32)));
    }
    let ([n, t, t2, t3, t4], [p, tp, t2p]) = (times, moments);
    let slope: Triple = from_fn(|k| (n * tp[k] - t * p[k]) / (n * t2 - t * t));
    // The parabola adds a multiple of lag^2 - tilt * lag - offset, which is what no line can fit of lag^2.
    let tilt = (n * t3 - t * t2) / (n * t2 - t * t);
    let offset = (t2 - tilt * t) / n;
    let energy = (t4 - tilt * t3 - offset * t2).max(f64::EPSILON);
    let bend: Triple = from_fn(|k| (t2p[k] - tilt * tp[k] - offset * p[k]) / energy);
    // It fades in from three standard errors, under which it would only add jitter.
    let share = if n > 2.0 { (1.0 - 9.0 * jitter.powi(2) / (energy * dot(bend, bend))).max(0.0) } else { 0.0 };
    let on_line: Triple = from_fn(|k| here.place_m[k] + (p[k] - slope[k] * t) / n);
    [along(on_line, bend, -offset * share), along(slope, bend, -tilt * share)]
}
