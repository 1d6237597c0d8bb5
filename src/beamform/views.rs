//! What is summed at each view's pixels: its aperture, and what becomes of the receivers.

use crate::backend::{Aperture, ListedPixel, Reduction, STARS, Tiles, View};
use crate::model::{Plan, Product, Transmits, Weights, Window};

/// The half-angle within which the patches are imaged.
pub const PATCH_ANGLE_RAD: f64 = 0.8;

/// One that `follows` a surface leans with its normal.
pub fn aperture(angle_rad: f64, window: Window, follows: bool) -> Aperture {
    // The slack takes in a pixel that is on the aperture's edge but for rounding.
    let sine_limit = (angle_rad.sin() + 1e-6) as f32;
    Aperture { sine_limit, angle: angle_rad as f32, window: window as u32, follows: follows.into() }
}

/// The user's image.
pub fn image(plan: &Plan, tiles: Tiles) -> View {
    let (aperture, weight_exponent) = match plan.weights {
        Weights::Angle { acceptance_rad, window } => (aperture(acceptance_rad, window, false), 0),
        Weights::Given { exponent, .. } => {
            (aperture(std::f64::consts::FRAC_PI_2, Window::Rectangular, false), exponent)
        }
    };
    // An element that fires alone brings its weight a second time.
    let weights_in_an_image = if matches!(plan.transmits, Transmits::Single(_)) { 2 } else { 1 };
    let exponent = weight_exponent * weights_in_an_image + plan.sequence.gain_exponent();
    let (planes, gain_exponent) = match plan.product {
        Product::Envelope => (1, exponent),
        Product::Coherence => (1, 0),
        Product::Times => (2, 0),
        _ => (2, exponent),
    };
    let kept = plan.kept().filter(|_| !plan.product.is_flow()).unwrap_or(1);
    View { tiles, aperture, reduction: Reduction::of(plan), kept, planes, gain_exponent }
}

/// So many points, which get their places with each use.
fn placed_later(count: usize, aperture: Aperture) -> View {
    let listed = (0..count as u32).map(|index| ListedPixel { x: 0.0, y: 0.0, z: 0.0, index });
    View { planes: 2, ..View::envelope(Tiles::List(listed.collect()), aperture) }
}

/// The points at which each element's echo or time is taken, if any are `wanted`.
pub fn stars(plan: &Plan, aperture: Aperture, wanted: bool) -> View {
    View { kept: plan.probe.elements(), ..placed_later(if wanted { STARS } else { 0 }, aperture) }
}

/// The patches in which motion is measured, in the brain and on the skull. A tapered aperture keeps the skull's side lobes
/// out of them, and changes little as the head slides.
pub fn patches(plan: &Plan) -> [View; 2] {
    let counts = plan.patch_layout().map(|layout| layout.counts().map(|count| count * layout.points()));
    counts.unwrap_or_default().map(|count| placed_later(count, aperture(PATCH_ANGLE_RAD, Window::Hann, false)))
}
