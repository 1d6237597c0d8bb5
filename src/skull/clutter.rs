//! How far under a skull its reverberation outweighs the brain, from the level of the echoes at each depth.

use crate::numerics::quantile;

/// The brain's own level is the usual one over this many wavelengths, and so many rows at least, once the reverberation has
/// passed.
const REFERENCE_DEPTH: f64 = 16.0;
const FEWEST_ROWS: usize = 4;
/// Fewer wavelengths than this are too few to give that level.
const LEAST_DEPTH: f64 = 8.0;
/// Above the skull's second echo, it is the usual one of the next so many rows, if that is less.
const LOCAL_ROWS: usize = 5;
/// Reverberation that is as strong as the brain doubles the level.
const OUTWEIGHS: f64 = 2.0;
/// Its later bounces reach this share further than the skull's second echo.
const BEYOND: f64 = 0.25;

/// From the `levels` of some rows, which begin at `top_m`. The skull's second echo has passed at `quiet_m`. There is none if no
/// row stands out, and it is NaN if the record ends before the brain shows alone.
pub fn depth_m(levels: &[f64], [top_m, step_m]: [f64; 2], quiet_m: f64, wavelength_m: f64) -> Option<f64> {
    let (quiet, last) = ((quiet_m - top_m) / step_m, levels.len() - 1);
    let below = levels.get(quiet.ceil() as usize..).unwrap_or_default();
    let rows = ((REFERENCE_DEPTH * wavelength_m / step_m) as usize).max(FEWEST_ROWS);
    if (below.len() as f64 * step_m) < LEAST_DEPTH * wavelength_m || below.len() < FEWEST_ROWS {
        return Some(f64::NAN);
    }
    let usual = |levels: &[f64], rows: usize| quantile(levels.iter().copied().take(rows), 0.5);
    // A gain that grows with depth lifts the deep brain over the reverberation, but not the rows just under that.
    let limit = |row: usize| {
        let local = if row as f64 <= quiet { usual(&levels[last.min(row + 2)..], LOCAL_ROWS) } else { f64::INFINITY };
        OUTWEIGHS * usual(below, rows).min(local)
    };
    let smooth =
        |row: usize| (levels[row.saturating_sub(1)] * levels[row].powi(2) * levels[last.min(row + 1)]).powf(0.25);
    let row = (0..last.min(((1.0 + BEYOND) * quiet) as usize + 1)).rfind(|&row| smooth(row) > limit(row))?;
    let (over, under, limit) = (smooth(row), smooth(row + 1), limit(row));
    let share = if 0.0 < under && under <= limit { (over / limit).ln() / (over / under).ln() } else { 0.5 };
    Some(top_m + (row as f64 + share) * step_m)
}

#[cfg(test)]
mod tests {
    use super::depth_m;

    #[test]
    fn it_ends_where_the_level_falls_to_twice_the_brains() {
        let falling = Vec::from_iter((0..32).map(|row| 2f64.powi(6 - row).max(1.0)));
        assert!((depth_m(&falling, [10.0, 1.0], 18.0, 1.0).unwrap() - 15.0).abs() < 1e-9);
        assert_eq!(depth_m(&[3.0; 32], [10.0, 1.0], 18.0, 1.0), None);
    }

    #[test]
    fn it_is_unknown_in_a_short_record() {
        assert!(depth_m(&[3.0; 32], [10.0, 0.25], 16.0, 1.0).unwrap().is_nan());
    }

    #[test]
    fn a_bright_layer_far_under_the_skull_is_no_reverberation() {
        let levels = Vec::from_iter((0..32).map(|row| if (20..23).contains(&row) { 100.0 } else { 1.0 }));
        assert_eq!(depth_m(&levels, [10.0, 1.0], 18.0, 1.0), None);
    }
}
