//! Brings an image and an overlay that has pixels of its own onto one grid.

use super::frame::Frame;
use super::planes::Canvas;
use crate::error::Result;
use crate::memory;
use crate::numerics::least;
use crate::pixels::{Places, Scan, Space, Ticks};

/// The most ticks along an axis of that grid, in a plane and in a volume.
const MOST_TICKS: [f64; 2] = [2048.0, 200.0];

fn gridded(frame: Frame, space: &Space) -> Result<(Frame, Ticks)> {
    let canvas = Canvas::new(space)?;
    if canvas.is_volume {
        return Ok((canvas.gridded(frame), canvas.ticks));
    }
    let view = canvas.view(space, 1)?;
    let [x_m, z_m] = [&view.across_mm, &view.down_mm].map(|axis| axis.iter().map(|tick| tick / 1e3).collect());
    Ok((frame.converted(&view.scan), Ticks([x_m, canvas.ticks.0[1].clone(), z_m])))
}

/// An even axis over two, which has the overlay's ticks among its own unless that would take more than the `most`.
fn common(image: &[f64], overlay: &[f64], most: f64) -> Vec<f64> {
    let [of_image, of_overlay] = [image, overlay].map(|axis| least(axis.windows(2).map(|two| two[1] - two[0])));
    let (low, high) = (image[0].min(overlay[0]), image[image.len() - 1].max(overlay[overlay.len() - 1]));
    let step = if of_overlay.is_nan() { of_image } else { of_overlay / (of_overlay / of_image).round().max(1.0) };
    if step.is_nan() {
        return vec![image[0]];
    }
    let step = step.max((high - low) / most);
    let [first, last] = [low, high].map(|end| ((end - overlay[0]) / step).round() as i64);
    (first..=last).map(|tick| overlay[0] + tick as f64 * step).collect()
}

/// The `image`'s echo with the `overlay`'s flow.
pub fn merged(image: (Frame, &Space), overlay: (Frame, &Space)) -> Result<(Frame, Space)> {
    let most = MOST_TICKS[usize::from(image.1.slice_m().is_none() || overlay.1.slice_m().is_none())];
    let ((image, of_image), (overlay, of_overlay)) = (gridded(image.0, image.1)?, gridded(overlay.0, overlay.1)?);
    let ticks = Ticks([0, 1, 2].map(|axis| common(&of_image.0[axis], &of_overlay.0[axis], most)));
    memory::expect_room("the picture", 128 * ticks.count())?;
    let echo = Scan::between_grids(&of_image, &ticks)?.blend(&image.echo);
    let frame = Frame { echo, ..overlay.converted(&Scan::between_grids(&of_overlay, &ticks)?) };
    Ok((frame, Space::new(Places::Grid(ticks))?))
}
