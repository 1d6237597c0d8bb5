//! Tells focused transmits from plane and diverging waves, by their delays.

use super::probe::{Probe, ROUNDING_PERIODS, Transmits};
use crate::numerics::{Polynomial, common_line, span};

/// Whether any transmit converges by more than a clock's rounding could explain.
/// `y_m` is empty in a plane.
pub fn is_focused(transmits: &Transmits, probe: &Probe, y_m: &[f64], speed_m_s: f64, center_hz: f64) -> bool {
    let Transmits::Delayed(waves) = transmits else { return false };
    let bulge = |wave: &Vec<f64>| match y_m {
        [] => bulge_s(wave, probe, speed_m_s),
        _ => bulge_in_volume_s(wave, probe, y_m, speed_m_s, center_hz),
    };
    waves.iter().any(|wave| bulge(wave) * center_hz > ROUNDING_PERIODS)
}

/// The bulge along the line that the firing elements lie on, or else that of a fitted paraboloid, where it bends most.
fn bulge_in_volume_s(delays: &[f64], probe: &Probe, y_m: &[f64], speed_m_s: f64, center_hz: f64) -> f64 {
    let firing: Vec<usize> = (0..delays.len()).filter(|&element| !delays[element].is_nan()).collect();
    let places_m: Vec<[f64; 2]> = firing.iter().map(|&k| [probe.x_m[k], y_m[k]]).collect();
    if let Some([x, y]) = common_line(&places_m, 0.01 * speed_m_s / center_hz) {
        let x_m = probe.x_m.iter().zip(y_m).map(|(x_m, y_m)| x * x_m + y * y_m).collect();
        return bulge_s(delays, &Probe { x_m, z_m: probe.z_m.clone() }, speed_m_s);
    }
    // A convex array must fire its middle late to make a plane wave. Take that part out, at the wave's mean angle.
    let fit = |cosine: f64, degree: i32| {
        let point = |&k: &usize| [probe.x_m[k], y_m[k], delays[k] * speed_m_s - probe.z_m[k] * cosine, 1.0];
        Polynomial::fit(&Vec::from_iter(firing.iter().map(point)), degree)
    };
    let [x, y] = fit(1.0, 1).gradient([0.0; 2]);
    let front = fit((1.0 - x * x - y * y).max(0.0).sqrt(), 2);
    let [xx, xy, yy] = [[2, 0], [1, 1], [0, 2]].map(|orders| front.derivative(orders, [0.0; 2]));
    let (bend, (sine, cosine)) =
        ((xx - yy).hypot(2.0 * xy) / 2.0 - (xx + yy) / 2.0, ((-2.0 * xy).atan2(yy - xx) / 2.0).sin_cos());
    let [low, high] = span(&Vec::from_iter(places_m.iter().map(|[x, y]| x * cosine + y * sine)));
    bend * (high - low).powi(2) / 8.0 / speed_m_s
}

/// How far the delays rise above their lower convex hull. That is 0 for plane and diverging waves.
fn bulge_s(delays: &[f64], probe: &Probe, speed_m_s: f64) -> f64 {
    let mut firing: Vec<usize> = (0..delays.len()).filter(|&element| !delays[element].is_nan()).collect();
    firing.sort_by(|&a, &b| probe.x_m[a].total_cmp(&probe.x_m[b]));
    // A convex array must fire its middle late to make a plane wave. Take that part out, at the wave's mean angle.
    let (first, last) = (firing[0], firing[firing.len() - 1]);
    let (across, down) = (probe.x_m[last] - probe.x_m[first], probe.z_m[last] - probe.z_m[first]);
    if across == 0.0 {
        return 0.0;
    }
    let steering =
        ((delays[last] - delays[first]) * speed_m_s / across.hypot(down)).clamp(-1.0, 1.0).asin() - down.atan2(across);
    let points: Vec<[f64; 2]> =
        firing.iter().map(|&e| [probe.x_m[e], delays[e] - probe.z_m[e] * steering.cos() / speed_m_s]).collect();

    let height = |[a, p, b]: [usize; 3]| {
        let ([ax, at], [px, pt], [bx, bt]) = (points[a], points[p], points[b]);
        if bx > ax { pt - at - (bt - at) * (px - ax) / (bx - ax) } else { 0.0 }
    };
    let mut hull: Vec<usize> = Vec::new();
    for point in 0..points.len() {
        while hull.len() >= 2 && height([hull[hull.len() - 2], hull[hull.len() - 1], point]) > 0.0 {
            hull.pop();
        }
        hull.push(point);
    }
    hull.windows(2)
        .flat_map(|edge| (edge[0]..edge[1]).map(|point| height([edge[0], point, edge[1]])))
        .fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_converging_wave_bulges_on_a_flat_or_a_convex_array() {
        for radius in [0.05, 1e3] {
            let angles: Vec<f64> = (-32..32).map(|k| f64::from(k) * 5e-4 / radius).collect();
            let probe = Probe {
                x_m: angles.iter().map(|a| radius * a.sin()).collect(),
                z_m: angles.iter().map(|a| radius * (a.cos() - 1.0)).collect(),
            };
            let bulge = |path: &dyn Fn(f64, f64) -> f64| {
                let delays: Vec<f64> = probe.x_m.iter().zip(&probe.z_m).map(|(&x, &z)| path(x, z) / 1540.0).collect();
                bulge_s(&delays, &probe, 1540.0)
            };
            assert!(bulge(&|x, z| 0.6 * x + 0.8 * z) < 1e-12);
            assert!(bulge(&|x, z| x.hypot(z + 0.02)) < 1e-12);
            assert!(bulge(&|x, z| -x.hypot(z - 0.05)) > 1e-6);
        }
    }
}
