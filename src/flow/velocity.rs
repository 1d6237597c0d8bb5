//! From the Doppler phase to the blood's velocity along the beam.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::backend::Resources;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::memory;
use crate::model::{Paths, Plan};

/// At each pixel, the velocity that turns its phase by a radian from one frame to the next.
pub fn per_radian(plan: &Plan, layers: &Layers, frame_rate_hz: f64, resources: &Resources) -> Result<Vec<f32>> {
    let (in_layers_m_s, per_radian) =
        (layers.pixel_speeds_m_s()?, -frame_rate_hz / (4.0 * PI * plan.sampling.center_hz));
    let speed_m_s = |pixel: usize| match &plan.medium.paths {
        Paths::Mapped(map) => map.slowness_s_m(plan.scan.point_m(pixel)).recip(),
        _ => in_layers_m_s(pixel),
    };
    let mut scales = memory::filled("the velocity image", plan.scan.pixels(), 0.0)?;
    resources.workers.pool().install(|| {
        let scales = scales.par_iter_mut().enumerate().with_min_len(8192);
        scales.for_each(|(pixel, scale)| *scale = (speed_m_s(pixel) * per_radian) as f32);
    });
    Ok(scales)
}
