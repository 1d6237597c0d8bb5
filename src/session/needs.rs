//! Says what is large in a call that has run out of memory. The allocation that failed is often only the last straw.

use crate::beamform::output::ImageShape;
use crate::error::Error;
use crate::memory::{megabytes, wanted_bytes, with_mend};
use crate::model::{Ensemble, Plan, Product};
use crate::skull::search::Search;

/// Bytes for each pixel and source in a table, and for each sample of baseband, on the back end that takes most.
const ENTRY_BYTES: usize = 13;
const SAMPLE_BYTES: usize = 8;
/// Roughly those for each recorded sample, in a trace of reverberation's stacks and its spectrum.
const STACK_BYTES: usize = 8;

/// Adds the largest needs to such an error, each with its mend. `held_bytes` are those of the sessions that exist.
pub fn explain(
    mut error: Error,
    plan: &Plan,
    shape: &ImageShape,
    ensemble: Option<&Ensemble>,
    frames: usize,
    held_bytes: usize,
) -> Error {
    let Some(wanted) = wanted_bytes(&error) else { return error };
    let (pixels, elements) = (plan.scan.pixels(), plan.probe.elements());
    let blocks = ensemble.map(|ensemble| (ensemble, ensemble.blocks(frames)));
    let held_images = blocks.map_or(0, |(ensemble, blocks)| {
        let is_apart = plan.product == Product::Vector || ensemble.fires_evenly && plan.has_angles();
        let more = if is_apart { plan.transmits.count() } else { usize::from(blocks.step < blocks.length) };
        blocks.length * (1 + more) + ensemble.vectors(blocks.length)
    });
    let svd_frames = blocks
        .filter(|(ensemble, blocks)| {
            ensemble.settled(plan.grains(), blocks.length).singular_values(blocks.length).is_some()
        })
        .map_or(0, |(_, blocks)| blocks.length);
    let searched = Search::of(plan).ok().flatten().map_or(0, |search| search.pixels());
    let product = |factors: &[usize]| factors.iter().fold(1, |all: usize, &factor| all.saturating_mul(factor));
    // A volume holds its voxels, and a small part of its table.
    let entries = if plan.is_volume() { 2 } else { elements };
    let cleaned = if plan.medium.bone.as_ref().is_some_and(|bone| bone.removes_reverberation) { elements } else { 0 };
    let mut needs = [
        (shape.bytes(), "the image", "pass fewer frames or pixels"),
        (product(&[ENTRY_BYTES, pixels, entries]), "travel times", "use fewer pixels"),
        (
            product(&[ENTRY_BYTES, searched, entries]),
            "the surface search",
            "narrow `outer_depth_range` and `bone_thickness_range`",
        ),
        (product(&[SAMPLE_BYTES, product(&plan.frame_shape())]), "one frame's baseband", "shorten the record"),
        (
            product(&[STACK_BYTES, cleaned, cleaned + 5 * plan.transmits.count(), plan.sampling.samples]),
            "`remove_reverberation`",
            "shorten the record, or set that to false",
        ),
        (product(&[8, pixels, held_images]), "the Doppler ensemble", "use fewer pixels, or a short `ensemble_length`"),
        (product(&[64, svd_frames, svd_frames]), "the SVD", "use a short `ensemble_length`"),
        (
            held_bytes,
            "the sessions so far",
            "free them with `release`, since an upload keeps the old one until it is done",
        ),
    ];
    needs.sort_by_key(|&(bytes, ..)| std::cmp::Reverse(bytes));
    if needs[0].0 < wanted / 4 {
        return with_mend(error);
    }
    let large = needs.iter().take_while(|(bytes, ..)| *bytes >= needs[0].0 / 4).take(3);
    let large: Vec<String> =
        large.map(|(bytes, what, mend)| format!("{what}, {} MB: {mend}", megabytes(*bytes))).collect();
    error.message += &format!(" The largest need is {}.", large.join(". Next is "));
    error
}
