//! What a call gives besides its image.

use std::sync::Arc;

use super::run::Findings;
use crate::backend::StageTimes;
use crate::error::{Result, Warning};
use crate::memory;
use crate::model::{Filter, MotionReference, Paths, Plan, Pose, Skull};
use crate::ulm::Bubble;

/// An image's size, and what its call found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// `[rows, columns, frames]`, or `[rows, columns, kept, frames]` where a frame gives several images. A volume has its
    /// slices after the columns.
    pub dims: Vec<usize>,
    /// Where it ran, what it found and what it warns of.
    pub info: Info,
}

/// Where a call ran, what it found and what it warns of.
#[derive(Debug)]
#[non_exhaustive]
pub struct Info {
    /// The GPU's name, or `None` on the CPU.
    pub gpu_name: Option<String>,
    /// Whether this call uploaded.
    pub uploaded: bool,
    /// All zero unless the call was detailed.
    pub stage_times: StageTimes,
    /// In a layered medium, the surfaces of each frame or block.
    pub surfaces: Option<Vec<Arc<Skull>>>,
    /// The power beside Doppler images.
    pub power: Option<Vec<f32>>,
    /// With flow, each block's mean envelope before the clutter filter.
    pub b_mode: Option<Vec<f32>>,
    /// With an SVD filter, the singular values that it found in each block, from the strongest.
    pub singular_values: Option<Vec<Vec<f64>>>,
    /// With flow, the filter that was taken, and its order in each block: a polynomial's degree, or else how many vectors
    /// it removed.
    pub clutter: Option<(Filter, Vec<usize>)>,
    /// Beside vectors, the angle in radians between each pixel's flow and its beam.
    pub flow_angles: Option<Vec<f32>>,
    /// The microbubbles in the order of their frames, if those are the product.
    pub bubbles: Option<Vec<Bubble>>,
    /// If motion is corrected, how far the brain has moved in each frame where that could be measured.
    pub motion: Option<Vec<Option<Pose>>>,
    /// What that was measured against.
    pub motion_reference: Option<Arc<MotionReference>>,
    /// Whether its rays leave the plane, and whether its pixels have a y.
    pub(crate) is_volume: bool,
    pub(crate) has_y: bool,
    /// Beside an image of times, the weight of each.
    pub weights: Option<Vec<f32>>,
    /// What the user should be warned of, in order.
    pub warnings: Vec<Warning>,
}

impl Info {
    /// Of a call that gave so many `images`, and did not upload.
    pub(super) fn new(plan: &Plan, findings: Findings, images: usize, warnings: Vec<Warning>) -> Result<Self> {
        let Findings { skulls, skull_of_image, times, power, weights, b_mode, singular_values, .. } = findings;
        let is_layered = matches!(plan.medium.paths, Paths::Refracted);
        let surfaces = is_layered.then(|| for_each_image(skulls, &skull_of_image, images)).transpose()?;
        Ok(Self {
            gpu_name: None,
            uploaded: false,
            stage_times: times,
            surfaces,
            power,
            b_mode,
            singular_values,
            clutter: findings.clutter,
            flow_angles: findings.flow_angles,
            motion: findings.motion,
            motion_reference: findings.reference,
            bubbles: findings.bubbles,
            is_volume: plan.is_volume(),
            has_y: plan.scan.has_y(),
            weights,
            warnings,
        })
    }
}

/// What was found in each frame, or in one for them all, for each of the `images`. `choice` may say which each has.
fn for_each_image(found: Vec<Skull>, choice: &[usize], images: usize) -> Result<Vec<Arc<Skull>>> {
    if found.len().max(images) > 1 {
        memory::expect_room("the outputs", size_of_val(&found[..]) + 2 * images * size_of::<usize>())?;
    }
    let mut found: Vec<Arc<Skull>> = found.into_iter().map(Arc::new).collect();
    found.resize(found.len().max(images), found.first().cloned().unwrap_or_default());
    Ok(if choice.is_empty() { found } else { choice.iter().map(|&index| found[index].clone()).collect() })
}
