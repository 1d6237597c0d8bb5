//! What the back ends need to move images by a little. `kernels/warp.cu` has the twins of these types.
//!
//! An image is resampled along one axis after another. It is a band around a carrier, of which a pixel may hold more than a
//! period, so each tap is first turned by the carrier's phase between it and the place that is wanted. Along z
//! the carrier changes at each face, just where the strongest echoes lie. So there each pixel has a phase of its own, which the
//! pass before takes out and the last puts back.

use bytemuck::{Pod, Zeroable};

use super::scene::Scene;
use super::scene::ViewId;

/// The pixels that one value is made of.
pub const TAPS: usize = 8;
/// Marks a pixel whose value has left the image.
pub const LEAVES: u32 = 2;

/// One pixel of the image.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Carrier {
    pub place: [f32; 3],
    /// The radians by which its value turns over a unit of length along each axis.
    pub wave: [f32; 3],
    /// The integral of that along z, up to whole turns.
    pub phase: f32,
    /// Its speed over the skin's, less 1. An echo that comes later appears so much deeper still.
    pub stretch: f32,
    /// Which of a frame's [`Shifts::parts`] it moves with. With [`LEAVES`] added to that it becomes 0.
    pub part: u32,
}

/// How far from each pixel its value lies in one frame, as affine functions of its place.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shifts {
    /// `[skull, brain][axis]`.
    pub parts: [[[f32; 4]; 3]; 2],
    /// How much deeper the skull lies than the delays took it to.
    pub sinking: [f32; 4],
}

/// The resampling along one axis.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub axis: u32,
    /// From one pixel to the next along it, and how many there are. With one, nothing is resampled.
    pub stride: u32,
    pub length: u32,
    /// A bit for each axis of whose shift this pass undoes the phase apart from its taps: z, and any that is not resampled.
    pub turned: u32,
    /// How often it adds each pixel's own phase.
    pub phases: f32,
}

/// The passes of a scene's image. There are two or three, so that none writes where it reads.
pub fn passes(scene: &Scene) -> Vec<Pass> {
    let scan = &scene.plan.scan;
    let [columns, slices, rows] =
        scan.grid().map_or([1; 3], |grid| [grid.x_m.len(), scan.y_m().len().max(1), grid.z_m.len()]);
    let along = |axis, stride: usize, length: usize| Pass {
        axis,
        stride: stride as u32,
        length: length as u32,
        turned: 0,
        phases: 0.0,
    };
    let mut passes = vec![along(0, rows, columns), along(1, rows * columns, slices), along(2, 1, rows)];
    passes[2].turned = passes.iter().filter(|pass| pass.length == 1 || pass.axis == 2).map(|pass| 1 << pass.axis).sum();
    passes.retain(|pass| pass.axis != 1 || pass.length > 1);
    passes.iter_mut().rev().zip([1.0, -1.0]).for_each(|(pass, phases)| pass.phases = phases);
    passes
}

/// How many frames go through the passes at a time. Twice that many are held on the way.
pub fn warped_together(scene: &Scene) -> usize {
    const VALUES: usize = 8 << 20;
    (VALUES / scene.view(ViewId::Image).frame_values()).clamp(1, 32)
}
