//! When each element fires. The first of a wave does so at time 0, and one that is off has NaN.

use crate::error::{G, Index, Result, fail};
use crate::numerics::vector::{distance, dot};
use crate::numerics::{greatest, least, least_at};

type Place = [f64; 3];

fn after_the_first(paths_m: impl Iterator<Item = f64> + Clone, speed_m_s: f64) -> Vec<f64> {
    let shortest_m = least(paths_m.clone());
    paths_m.map(|path_m| (path_m - shortest_m) / speed_m_s).collect()
}

fn nearest(elements: &[Place], point: Place) -> Place {
    elements[least_at(elements.iter().map(|&element| distance(element, point))).0]
}

/// The direction of a `wave` whose delays go as sin(a) x + sin(b) y.
pub fn steered(wave: usize, angles_rad: [f64; 2]) -> Result<Place> {
    let [x, y] = angles_rad.map(f64::sin);
    let across = x * x + y * y;
    if across >= 1.0 {
        fail!(
            Value,
            "The wave {} has sin(a)^2 + sin(b)^2 = {across:.2}, which is no direction; expected under 1. Steer it less.",
            Index(wave)
        );
    }
    Ok([x, y, (1.0 - across).sqrt()])
}

pub fn plane(elements: &[Place], direction: Place, speed_m_s: f64) -> Vec<f64> {
    after_the_first(elements.iter().map(|&element| dot(direction, element)), speed_m_s)
}

pub fn diverging(elements: &[Place], wave: usize, source: Place, speed_m_s: f64) -> Result<Vec<f64>> {
    if source[2] >= nearest(elements, source)[2] {
        fail!(
            Value,
            "The source {} has z = {}, which is not behind the array. Give z < 0, or use `focused_waves()`.",
            Index(wave),
            G(source[2])
        );
    }
    Ok(after_the_first(elements.iter().map(|&element| distance(element, source)), speed_m_s))
}

pub fn expect_in_front(elements: &[Place], wave: usize, focus: Place) -> Result<()> {
    if focus[2] <= nearest(elements, focus)[2] {
        fail!(
            Value,
            "The focus {} has z = {}, which is not in front of the array. For a source behind it, use `diverging_waves()`.",
            Index(wave),
            G(focus[2])
        );
    }
    Ok(())
}

/// `time_s` gives each element's time to the focus. Those within half an `aperture_m` of the nearest one fire.
pub fn focused(elements: &[Place], focus: Place, aperture_m: f64, time_s: impl Fn(usize) -> f64) -> Vec<f64> {
    let middle = nearest(elements, focus);
    let fires = |element: usize| distance(elements[element], middle) <= aperture_m / 2.0 * (1.0 + 1e-9);
    let times_s = Vec::from_iter((0..elements.len()).map(|k| if fires(k) { time_s(k) } else { f64::NAN }));
    let longest_s = greatest(times_s.iter().copied());
    times_s.into_iter().map(|time_s| longest_s - time_s).collect()
}
