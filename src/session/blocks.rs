//! The products of flow: a call's frames go through in blocks, each summed, filtered and estimated alone.

use std::ops::Range;

use super::run::{OpenBlock, Run};
use crate::backend::{Block, Estimate, Source, Stage};
use crate::beamform::batch::batches;
use crate::beamform::output::{self, Target};
use crate::channel::dropped;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::flow::clutter::Designer;
use crate::flow::velocity;
use crate::memory;
use crate::model::{Blocks, Ensemble, Product};

/// Takes each block through the stages. A stage on summed frames is called between `sum_block` and `remove_clutter`. One
/// that changes them must also rule out `Schedule::starts_covariance`, and mind that blocks may share their sums.
pub fn make(run: &mut Run, ensemble: &Ensemble, image: &mut Target) -> Result<()> {
    let schedule = Schedule::prepare(run, ensemble, image)?;
    let mut designer = Designer::new(*ensemble);
    for index in 0..schedule.count {
        let block = sum_block(run, &schedule, index)?;
        remove_clutter(run, &schedule, index, block, &mut designer)?;
        deliver(run, &schedule, index, block, image)?;
    }
    Ok(())
}

/// How one call's frames are dealt into blocks and batches.
struct Schedule<'a> {
    ensemble: &'a Ensemble,
    blocks: Blocks,
    /// The blocks that the product needs.
    count: usize,
    /// The frames that are loaded at a time.
    batch: usize,
    bone_for_each_block: bool,
    /// Blocks that overlap share their sums, unless each has a bone of its own.
    shares_sums: bool,
    /// Whether each frame was recorded.
    recorded: Vec<bool>,
}

impl<'a> Schedule<'a> {
    /// It also makes room in the back end and the findings, and notes the frames that were dropped.
    fn prepare(run: &mut Run, ensemble: &'a Ensemble, image: &Target) -> Result<Self> {
        let (frames, plan) = (run.request.frames, &run.prepared.scene.plan);
        let (blocks, pixels) = (ensemble.blocks(frames.count), plan.scan.pixels());
        let (length, count) = (blocks.length, blocks.count_for(plan.product));
        let bone_for_each_block = run.bone_changes() && !run.bone_moves();
        let shares_sums = count > 1 && blocks.step < length && !bone_for_each_block;
        let batch = run.batch(length);
        run.reserve(batch, if shares_sums { 2 * length } else { length })?;
        run.backend.reserve_flow(length, ensemble.vectors(length), ensemble.singular_values().is_some())?;
        let planes = |wanted: bool, what| wanted.then(|| memory::reserved(what, count * pixels)).transpose();
        // Where the image stays on the device, its power comes to the host only for a detailed report.
        let stays = image.resident().is_some() && !run.request.detailed;
        run.findings.power = planes(plan.product != Product::Filtered && !stays, "the power image")?;
        run.findings.b_mode = planes(run.request.detailed, "`info.b_mode`")?;

        let recorded = dropped::recorded(frames, run.backend)?;
        run.findings.dropped = dropped::warning(
            &recorded,
            "They are left out of the clutter filter and the flow, which is noisier for it, and 0 where too few remain.",
        );
        Ok(Self { ensemble, blocks, count, batch: batch.frames, bone_for_each_block, shares_sums, recorded })
    }

    /// Where a block lies among the back end's images.
    fn block(&self, index: usize) -> Block {
        let (own, length) = (self.blocks.frames_of(index), self.blocks.length);
        Block {
            count: length,
            first: if self.shares_sums { own.start % length } else { 0 },
            filtered: if self.shares_sums { length } else { 0 },
            recorded: self.recorded[own].iter().filter(|&&recorded| recorded).count(),
            started: 0,
        }
    }

    /// Whether a block's covariance is begun as its batches are summed. A GPU has time for most of it while it waits
    /// for the later frames.
    fn starts_covariance(&self, block: Block) -> bool {
        let is_wanted = self.ensemble.singular_values().is_some_and(|wanted| wanted > 0);
        is_wanted && !self.shares_sums && block.recorded == block.count
    }
}

/// Takes those of a block's frames that are not yet summed through every stage up to the sum.
fn sum_block(run: &mut Run, schedule: &Schedule, index: usize) -> Result<Block> {
    let (own, mut block) = (schedule.blocks.frames_of(index), schedule.block(index));
    if schedule.bone_for_each_block {
        run.placing = Some(index);
    }
    if run.prepared.refiner.is_some() {
        run.open_block = Some(OpenBlock { frames: own.clone(), recorded: schedule.recorded[own.clone()].into() });
    }
    while schedule.starts_covariance(block) && block.started + schedule.batch < block.count {
        let part = block.started..block.started + schedule.batch;
        sum(run, schedule, own.start + part.start..own.start + part.end, |frame| frame - own.start)?;
        run.backend.mark(Stage::Doppler)?;
        run.backend.start_covariance(block, part.clone())?;
        block.started = part.end;
    }
    let first = match index.checked_sub(1) {
        Some(before) if schedule.shares_sums => schedule.blocks.frames_of(before).end,
        _ => own.start + block.started,
    };
    sum(run, schedule, first..own.end, |frame| block.image_of(frame - own.start))?;
    Ok(block)
}

/// Sums some frames into a ring of images, in batches that do not pass its end.
fn sum(run: &mut Run, schedule: &Schedule, frames: Range<usize>, image_of: impl Fn(usize) -> usize) -> Result<()> {
    let (recorded, ring) = (&schedule.recorded, schedule.blocks.length);
    // The surfaces are found in the first frame that is summed.
    let mut first = frames.clone().find(|&frame| recorded[frame]).unwrap_or(frames.end);
    while first < frames.end {
        let loaded = first..frames.end.min(first + schedule.batch.min(ring - image_of(first)));
        run.load(loaded.clone())?;
        run.sum(loaded.clone(), image_of(first))?;
        first = loaded.end;
    }
    frames.filter(|&frame| !recorded[frame]).try_for_each(|frame| run.backend.clear(image_of(frame)))
}

/// Takes a block's envelope, and then filters it.
fn remove_clutter(
    run: &mut Run,
    schedule: &Schedule,
    index: usize,
    block: Block,
    designer: &mut Designer,
) -> Result<()> {
    run.backend.mark(Stage::Doppler)?;
    run.backend.mean_envelope(block)?;
    let recorded = &schedule.recorded[schedule.blocks.frames_of(index)];
    let values = designer.design(recorded, || run.backend.covariance(block), run.prepared.resources)?;
    if schedule.shares_sums || designer.filter.keeps || !designer.filter.vectors.is_empty() {
        run.backend.filter(block, &designer.filter)?;
    }
    let Some(values) = values else { return Ok(()) };
    memory::expect_room("singular values", size_of_val(&values[..]))?;
    memory::push("singular values", run.findings.singular_values.get_or_insert_default(), values)
}

/// Gives the caller a filtered block's product.
fn deliver(run: &mut Run, schedule: &Schedule, index: usize, block: Block, image: &mut Target) -> Result<()> {
    if run.prepared.scene.plan.product == Product::Filtered {
        deliver_frames(run, schedule, index, block, image)?;
    } else {
        deliver_estimate(run, schedule.ensemble, index, block, image)?;
        if schedule.count > 1 {
            note_skull(run, schedule.blocks.frames_of(index).start)?;
        }
    }
    if let Some(b_mode) = &mut run.findings.b_mode {
        b_mode.extend_from_slice(run.backend.fetch_estimate(Estimate::Envelope)?);
    }
    Ok(())
}

fn deliver_frames(run: &mut Run, schedule: &Schedule, index: usize, block: Block, image: &mut Target) -> Result<()> {
    let (start, mut share) = (schedule.blocks.frames_of(index).start, schedule.blocks.share_of(index));
    for part in batches(share.len(), schedule.batch) {
        let frames = share.start + part.start..share.start + part.end;
        run.download(frames.clone(), block.filtered + frames.start - start, image)?;
    }
    share.try_for_each(|frame| note_skull(run, frame))
}

fn deliver_estimate(run: &mut Run, ensemble: &Ensemble, index: usize, block: Block, image: &mut Target) -> Result<()> {
    let (plan, simd) = (&run.prepared.scene.plan, run.prepared.resources.tuning.simd);
    run.backend.estimate_flow(block)?;
    let rate_hz = ensemble.frame_rate_hz.filter(|_| plan.product == Product::Velocity);
    let per_radian = |rate_hz| {
        let mut layers = Layers::above_bone(run.prepared.scene, run.prepared.units);
        run.set_last_bone(&mut layers);
        velocity::per_radian(plan, &layers, rate_hz, run.prepared.resources)
    };
    let velocity = rate_hz.map(per_radian).transpose()?;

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
