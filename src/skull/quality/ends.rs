//! Whether an inner face ends in a guess that the brain's echoes should settle. A steep face sends its echo past the array, so
//! it is unseen just where it may bend most. That is a reason to refine, and no doubt.

use crate::model::Skull;

/// Rays to the brain seldom cross the last of the columns, up to this share at each end.
const SELDOM: f64 = 1.0 / 6.0;
/// The slope of the thickness is that of so many columns, and matters if it changes the unseen part by this many wavelengths
/// in the bone.
const SLOPE_COLUMNS: usize = 12;
const STEEP: f64 = 0.5;

/// Along a line of columns. Over an area, the doubts of the rim cover it.
pub fn are_guessed(skull: &Skull, bone_wavelength_m: f64) -> bool {
    let ([outer_m, inner_m], [_, seen], true) = (&skull.z_m[..], &skull.measured[..], skull.y_m.len() <= 1) else {
        return false;
    };
    let count = seen.len();
    [false, true].into_iter().any(|is_right| {
        let column = |inwards: usize| if is_right { count - 1 - inwards } else { inwards };
        let thickness_m = |inwards: usize| inner_m[column(inwards)] - outer_m[column(inwards)];
        let unseen = (0..count).take_while(|&inwards| !seen[column(inwards)]).count();
        let change_m =
            || (thickness_m(unseen) - thickness_m(unseen + SLOPE_COLUMNS)) * unseen as f64 / SLOPE_COLUMNS as f64;
        unseen as f64 > SELDOM * count as f64
            && unseen + SLOPE_COLUMNS < count
            && change_m().abs() > STEEP * bone_wavelength_m
    })
}

#[cfg(test)]
mod tests {
    use super::{Skull, are_guessed};

    fn wedge(slope: f64, seen: std::ops::Range<usize>) -> Skull {
        let x_m = Vec::from_iter((0..90).map(|k| 0.3 * f64::from(k)));
        let inner_m = x_m.iter().map(|x_m| 20.0 + slope * x_m).collect();
        let mut skull = Skull::new(x_m, Vec::new(), vec![vec![8.0; 90], inner_m]);
        skull.measured[1] = (0..90).map(|k| seen.contains(&k)).collect();
        skull
    }

    #[test]
    fn only_an_end_that_is_both_long_and_steep_is_a_guess() {
        let skulls =
            [wedge(0.2, 0..70), wedge(-0.2, 20..90), wedge(0.2, 10..80), wedge(0.05, 20..70), wedge(0.2, 0..0)];
        assert_eq!(skulls.map(|skull| are_guessed(&skull, 1.2)), [true, true, false, false, false]);
    }
}
