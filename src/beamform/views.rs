//! What is summed at each view's pixels: its aperture, and what becomes of the receivers.

use crate::backend::{Aperture, ListedPixel, Reduction, STARS, Tiles, View};
use crate::model::{Plan, Product, Transmits, Weights, Window};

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
        Product::Complex | Product::Power | Product::Velocity | Product::Filtered => (2, exponent),
        Product::Coherence => (1, 0),
        Product::Times => (2, 0),
    };
    View { tiles, aperture, reduction: Reduction::of(plan), kept: plan.kept().unwrap_or(1), planes, gain_exponent }
}

/// The points at which each element's echo is taken, if any are `wanted`. They get their places with each use.
pub fn stars(plan: &Plan, aperture: Aperture, wanted: bool) -> View {
    let listed = (0..if wanted { STARS as u32 } else { 0 }).map(|index| ListedPixel { x: 0.0, y: 0.0, z: 0.0, index });
    View { kept: plan.probe.elements(), planes: 2, ..View::envelope(Tiles::List(listed.collect()), aperture) }
}
