//! Says whether a head has moved, and warns of motion that was not undone.

use super::tracker::Sighting;
use crate::error::{G, Index, Warning};
use crate::numerics::mean;

/// Noise takes one frame of a long run this far past the least motion that counts.
const STRAY: f64 = 2.5;

/// Whether the head lies anywhere but in the reference's place, in some frames.
pub fn has_moved(sightings: &[Sighting]) -> bool {
    let is_steadily = sightings.len() > 1 && mean(sightings.iter().map(|own| own.excess.powi(2))) > 1.0;
    is_steadily || sightings.iter().any(|own| own.excess > STRAY)
}

/// `left_m` is the most motion within a block that the pixels could not be resampled for.
pub fn warning(sightings: &[Sighting], left_m: f64, wavelength_m: f64) -> Option<Warning> {
    // Blood or a bubble can mislead a frame now and then, but seldom the next one too.
    let first_of_many = |is_so: fn(&Sighting) -> bool| {
        let count = sightings.iter().filter(|own| is_so(own)).count();
        let lasting = sightings.windows(2).filter(|two| two.iter().all(is_so)).count();
        let is_many = 10 * count > sightings.len() || lasting > 0 && 50 * count > sightings.len();
        sightings.iter().position(is_so).filter(|_| is_many).map(|first| (Index(first), count))
    };
    let message = if let Some((first, count)) = first_of_many(|own| own.is_lost) {
        format!(
            "The head was lost in {count} of {} frames, first in frame {first}: it has left the plane, or moved too far or too fast. Those frames stay where it was last seen, and `info.motion` is NaN for them. Leave them out, or begin again with a new `motion_reference`. If no head is moving, set `motion_correction` to 'none'.",
            sightings.len()
        )
    } else if let Some((first, count)) = first_of_many(|own| own.is_uneven) {
        format!(
            "The brain has not moved as one in {count} of {} frames, first in frame {first}, so a part of its motion is left. Image a smaller region, or leave those frames out.",
            sightings.len()
        )
    } else if left_m > wavelength_m / 2.0 {
        format!(
            "The head moves {} mm within a block, along an axis in which the pixels have no neighbours to be resampled from. That blurs the flow. Use a grid, or a shorter `ensemble_length`.",
            G((left_m * 1e5).round() / 100.0)
        )
    } else {
        return None;
    };
    Some(Warning::new("TUI:motion", message))
}
