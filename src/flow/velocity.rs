//! From the Doppler phase to the blood's velocity along the beam.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::aliasing::Doppler;
use crate::backend::Resources;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::model::{Paths, Plan};

/// Makes each pixel's angle, from one frame to the next, its velocity.
pub fn of_angles(
    (plan, resources): (&Plan, &Resources),
    layers: &Layers,
    doppler: &Doppler,
    frame_rate_hz: f64,
    angles: &mut [f32],
) -> Result<()> {
    let (layer_of, per_radian) = (layers.pixel_layers()?, -frame_rate_hz / (4.0 * PI * plan.sampling.center_hz));
    let speed_m_s = |pixel: usize| match &plan.medium.paths {
        Paths::Mapped(map) => map.slowness_s_m(plan.scan.point_m(pixel)).recip(),
        _ => layers.speeds_m_s()[layer_of(pixel)],
    };
    resources.workers.pool().install(|| {
        let angles = angles.par_iter_mut().enumerate().with_min_len(8192);
        angles.for_each(|(pixel, own)| *own = (speed_m_s(pixel) * per_radian) as f32 * doppler.at_center(pixel, *own));
    });
    Ok(())
}
