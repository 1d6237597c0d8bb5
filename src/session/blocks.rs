//! The products of flow: a call's frames go through in blocks, each summed, filtered and estimated alone.

use std::f64::consts::PI;
use std::ops::Range;

use rayon::prelude::*;

use super::run::{Run, batches};
use crate::backend::{Block, Estimate, Source, Stage};
use crate::beamform::output::{self, Target};
use crate::channel::dropped;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::flow::clutter::Designer;
use crate::memory;
use crate::model::{Blocks, Ensemble, Paths, Product};

pub fn make(run: &mut Run, ensemble: &Ensemble, image: &mut Target) -> Result<()> {
    let (frames, plan) = (run.request.frames, &run.scene.plan);
    let (blocks, pixels) = (ensemble.blocks(frames.count), plan.scan.pixels());
    let (length, count) = (blocks.length, blocks.count_for(plan.product));
    let bone_for_each_block = run.bone_changes() && !run.bone_moves();
    // Blocks that overlap share their sums, unless each has a bone of its own.
    let shares_sums = count > 1 && blocks.step < length && !bone_for_each_block;
    let (batch, filtered) = (run.batch(length), if shares_sums { length } else { 0 });
    run.backend.reserve(frames, batch, filtered + length)?;
    run.backend.reserve_flow(length, ensemble.vectors(length), ensemble.singular_values().is_some())?;
    let planes = |wanted: bool, what| wanted.then(|| memory::reserved(what, count * pixels)).transpose();
    // Where the image stays on the device, its power comes to the host only for Info.
    let stays = image.resident().is_some() && !run.request.detailed;
    run.findings.power = planes(plan.product != Product::Filtered && !stays, "the power image")?;
    run.findings.b_mode = planes(run.request.detailed, "Info.BMode")?;

    let recorded = dropped::recorded(frames, run.backend)?;
    run.findings.dropped = dropped::warning(
        &recorded,
        "They are left out of the clutter filter and the flow, which is noisier for it, and 0 where too few remain.",
    );
    let (mut designer, mut summed) = (Designer::new(*ensemble), 0);
    for index in 0..count {
        let own = blocks.frames_of(index);
        let mut block = Block {
            count: length,
            first: if shares_sums { own.start % length } else { 0 },
            filtered,
            recorded: recorded[own.clone()].iter().filter(|&&recorded| recorded).count(),
            started: 0,
        };
        if bone_for_each_block {
            run.placing = Some(index);
        }
        // A GPU has time for most of the covariance while it waits for the later frames.
        let starts_early =
            !shares_sums && block.recorded == length && ensemble.singular_values().is_some_and(|wanted| wanted > 0);
        while starts_early && block.started + batch.frames < length {
            let part = block.started..block.started + batch.frames;
            sum(
                run,
                own.start + part.start..own.start + part.end,
                |frame| frame - own.start,
                &recorded,
                [batch.frames, length],
            )?;
            run.backend.mark(Stage::Doppler)?;
            run.backend.start_covariance(block, part.clone())?;
            block.started = part.end;
        }
        let fresh = if shares_sums { summed..own.end } else { own.start + block.started..own.end };
        sum(run, fresh, |frame| block.image_of(frame - own.start), &recorded, [batch.frames, length])?;
        summed = own.end;

        run.backend.mark(Stage::Doppler)?;
        run.backend.mean_envelope(block)?;
        let values = designer.design(block, &recorded[own], run.backend, run.resources)?;
        if shares_sums || designer.filter.keeps || !designer.filter.vectors.is_empty() {
            run.backend.filter(block, &designer.filter)?;
        }
        if let Some(values) = values {
            memory::expect_room("singular values", size_of_val(&values[..]))?;
            memory::push("singular values", run.findings.singular_values.get_or_insert_default(), values)?;
        }
        if plan.product == Product::Filtered {
            deliver_frames(run, &blocks, index, block, batch.frames, image)?;
        } else {
            deliver_estimate(run, ensemble, index, block, image)?;
            if count > 1 {
                note_skull(run, blocks.frames_of(index).start)?;
            }
        }
        if let Some(b_mode) = &mut run.findings.b_mode {
            b_mode.extend_from_slice(run.backend.fetch_estimate(Estimate::Envelope)?);
        }
    }
    Ok(())
}

/// Sums some frames into a ring of images, in batches that do not pass its end.
fn sum(
    run: &mut Run,
    frames: Range<usize>,
    image_of: impl Fn(usize) -> usize,
    recorded: &[bool],
    [batch, ring]: [usize; 2],
) -> Result<()> {
    // The surfaces are found in the first frame that is summed.
    let mut first = frames.clone().find(|&frame| recorded[frame]).unwrap_or(frames.end);
    while first < frames.end {
        let loaded = first..frames.end.min(first + batch.min(ring - image_of(first)));
        run.backend.load(run.request.frames, loaded.clone())?;
        run.sum(loaded.clone(), image_of(first))?;
        first = loaded.end;
    }
    frames.filter(|&frame| !recorded[frame]).try_for_each(|frame| run.backend.clear(image_of(frame)))
}

fn deliver_frames(
    run: &mut Run,
    blocks: &Blocks,
    index: usize,
    block: Block,
    batch: usize,
    image: &mut Target,
) -> Result<()> {
    let (start, mut share) = (blocks.frames_of(index).start, blocks.share_of(index));
    for part in batches(share.len(), batch) {
        let frames = share.start + part.start..share.start + part.end;
        run.download(frames.clone(), block.filtered + frames.start - start, image)?;
    }
    share.try_for_each(|frame| note_skull(run, frame))
}

fn deliver_estimate(run: &mut Run, ensemble: &Ensemble, index: usize, block: Block, image: &mut Target) -> Result<()> {
    let (plan, simd) = (&run.scene.plan, run.resources.tuning.simd);
    run.backend.estimate_flow(block)?;
    let rate_hz = ensemble.frame_rate_hz.filter(|_| plan.product == Product::Velocity);
    let velocity = rate_hz.map(|rate_hz| velocity_per_radian(run, rate_hz)).transpose()?;

    run.backend.mark(Stage::Download)?;
    if let Some(array) = image.resident() {
        // Even where velocity takes its place, power shows whether the block has overflowed.
        let angles = velocity.as_deref().map(|per_radian| Source::Scaled(Estimate::Angle, per_radian));
        for source in [Source::Estimate(Estimate::Power)].into_iter().chain(angles) {
            run.backend.resident()?.deliver(source, array, index)?;
        }
    }
    let Some(powers) = &mut run.findings.power else { return Ok(()) };
    let power = run.backend.fetch_estimate(Estimate::Power)?;
    output::check_finite(power)?;
    powers.extend_from_slice(power);
    let Target::Host(image) = image else { return Ok(()) };
    let Some(mut velocity) = velocity else { return image.write(index, power.len(), power, simd).map(drop) };
    let angles = run.backend.fetch_estimate(Estimate::Angle)?;
    velocity.iter_mut().zip(angles).for_each(|(velocity, angle)| *velocity *= angle);
    image.write(index, velocity.len(), &velocity, simd).map(drop)
}

/// Notes the surfaces of the next image, which begins at `frame`.
fn note_skull(run: &mut Run, frame: usize) -> Result<()> {
    let placed = &run.findings.skull_frames;
    let own = if run.bone_moves() { placed.partition_point(|&placed| placed < frame) } else { usize::MAX };
    let skull = own.min(placed.len().saturating_sub(1));
    memory::push("surfaces", &mut run.findings.skull_of_image, skull)
}

/// At each pixel, the velocity that turns its phase by a radian from one frame to the next.
fn velocity_per_radian(run: &Run, frame_rate_hz: f64) -> Result<Vec<f32>> {
    let (plan, mut layers) = (&run.scene.plan, Layers::above_bone(run.scene, run.units));
    run.set_last_bone(&mut layers);
    let (in_layers_m_s, per_radian) =
        (layers.pixel_speeds_m_s()?, -frame_rate_hz / (4.0 * PI * plan.sampling.center_hz));
    let speed_m_s = |pixel: usize| match &plan.medium.paths {
        Paths::Mapped(map) => map.slowness_s_m(plan.scan.point_m(pixel)).recip(),
        _ => in_layers_m_s(pixel),
    };
    let mut scales = memory::filled("the velocity image", plan.scan.pixels(), 0.0)?;
    run.resources.workers.pool().install(|| {
        let scales = scales.par_iter_mut().enumerate().with_min_len(8192);
        scales.for_each(|(pixel, scale)| *scale = (speed_m_s(pixel) * per_radian) as f32);
    });
    Ok(scales)
}
