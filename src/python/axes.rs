//! The order of Python's axes.

use crate::model::shape::Axes;

/// Which of the core's axes each of Python's is. Frames come first, and an image ends in `[z, x]` or `[z, y, x]`.
pub fn order(axes: Axes, count: usize) -> Vec<usize> {
    let pixels: &[usize] = match axes {
        Axes::Channels => &[],
        Axes::Volume if count > 2 => &[0, 2, 1],
        _ => &[0, 1],
    };
    (pixels.len()..count).rev().chain(pixels.iter().copied().filter(|&axis| axis < count)).collect()
}
