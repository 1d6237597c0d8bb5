//! Whether a face has steps or ripples that are too fine for the rays.
//!
//! A volume's rays are traced from a few anchors on the array, and miss what a face does between them. In a simulated
//! skull, a CT's steps of 0.1 mm cost a point 2% of its peak and pass. Steps of 0.25 mm cost 16% and do not.

use crate::delays::layers::Layers;
use crate::model::Doubt;

/// The rms delay, in periods, that the rays may miss. The times' rms error is about as large, and the image has then
/// lost some 3% of its peaks.
const MISSED_PERIODS: f64 = 0.025;

pub fn doubt(layers: &Layers) -> Option<Doubt> {
    layers.missed_delays().any(|periods| periods > MISSED_PERIODS).then_some(Doubt::Rough)
}
