//! The products of flow: a call's frames go through in blocks, each summed, filtered and estimated alone.

use std::ops::Range;

use num_complex::{Complex32, Complex64};

use super::products::{Filtered, Products};
use super::run::{OpenBlock, Run};
use crate::backend::{Block, Flow, Stage};
use crate::beamform::output::Target;
use crate::channel::dropped;
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::flow::aliasing::{self, Rough};
use crate::flow::clutter::{Designer, Signals};
use crate::flow::courses::Courses;
use crate::flow::order::Head;
use crate::flow::pool::Pool;
use crate::model::{Blocks, Ensemble, Filter, Plan, Product};
use crate::{memory, motion};

/// A filter that chooses its order looks at about this many values of a block, and at so many pixels at least and at most.
const SAMPLED_VALUES: usize = 1 << 18;
const SAMPLED_PIXELS: [usize; 2] = [512, 4096];
/// The echo of a skull that moves reaches this many wavelengths under it.
const SKULL_ECHO: f64 = 3.0;
/// The shots of a block are kept apart for the blood's motion between them only if their images take no more bytes than this.
const MOST_APART_BYTES: usize = 4 << 30;

/// Takes each block through the stages.
pub fn make(run: &mut Run, ensemble: &Ensemble, image: &mut Target) -> Result<()> {
    let plan = &run.prepared.scene.plan;
    let ensemble = &ensemble.settled(plan.grains(), ensemble.blocks(run.request.frames.count).length);
    let (schedule, mut designer) = (Schedule::prepare(run, ensemble, image)?, Designer::new(*ensemble));
    let pool = (schedule.shots > 0 || plan.product.is_velocity())
        .then(|| aliasing::pool(plan, run.prepared.resources))
        .transpose()?;
    let mut products = Products::new(ensemble, schedule.blocks, schedule.batch, pool.as_ref());
    for index in 0..schedule.count {
        let block = sum_block(run, &schedule, index)?;
        let (block, has_moved) = undo_motion(run, &schedule, index, block)?;
        remove_clutter(run, &schedule, index, (block, has_moved), &mut designer)?;
        let rough = compound(run, &schedule, block, pool.as_ref())?;
        products.deliver(run, index, Filtered { block, has_moved, rough }, image)?;
    }
    products.finish(run);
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
    /// How many shots are summed and filtered apart, each into images of its own after the block's. Most often none are.
    shots: usize,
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
        let shots = run.prepared.scene.traces.shots.len();
        let may_part = ensemble.fires_evenly && plan.has_angles() && shots * length * pixels <= MOST_APART_BYTES / 8;
        let shots = if may_part || plan.product == Product::Vector { shots } else { 0 };
        let shares_sums = count > 1 && blocks.step < length && !bone_for_each_block && shots == 0;
        let batch = run.batch(length);
        run.reserve(batch, (1 + shots + usize::from(shares_sums)) * length)?;
        run.shots_apart = (shots > 0).then_some(length);
        run.backend.reserve_flow(
            length,
            if ensemble.chooses() { 0 } else { ensemble.vectors(length) },
            ensemble.singular_values(length).is_some(),
        )?;
        let planes = |wanted: bool, what| wanted.then(|| memory::reserved(what, count * pixels)).transpose();
        // Where the image stays on the device, its power comes to the host only for a detailed report.
        let stays = image.resident().is_some() && !run.request.detailed && plan.product != Product::Bubbles;
        run.findings.power = planes(plan.product != Product::Filtered && !stays, "the power image")?;
        run.findings.b_mode = planes(run.request.detailed, "`info.b_mode`")?;

        let recorded = dropped::recorded(frames, run.backend)?;
        run.findings.dropped = dropped::warning(
            &recorded,
            "They are left out of the clutter filter and the flow, which is noisier for it, and 0 where too few remain.",
        );
        Ok(Self { ensemble, blocks, count, batch: batch.frames, bone_for_each_block, shares_sums, shots, recorded })
    }

    /// Where a block lies among the back end's images.
    fn block(&self, index: usize) -> Block {
        let (own, length) = (self.blocks.frames_of(index), self.blocks.length);
        Block {
            count: length,
            ring: 0,
            first: if self.shares_sums { own.start % length } else { 0 },
            filtered: if self.shares_sums { length } else { 0 },
            recorded: self.recorded[own].iter().filter(|&&recorded| recorded).count(),
            started: 0,
        }
    }

    /// Where each of its shots lies, if they are apart.
    fn shots_of(&self, block: Block) -> impl Iterator<Item = Block> + use<> {
        (1..=self.shots).map(move |shot| block.at(shot * block.count))
    }

    /// Whether a block's covariance is begun as its batches are summed. A GPU has time for most of it while it waits
    /// for the later frames.
    fn starts_covariance(&self, block: Block) -> bool {
        let is_wanted = self.ensemble.singular_values(block.count).is_some_and(|wanted| wanted > 0);
        is_wanted && !self.shares_sums && self.shots == 0 && block.recorded == block.count
    }
}

/// Takes those of a block's frames that are not yet summed through every stage up to the sum.
fn sum_block(run: &mut Run, schedule: &Schedule, index: usize) -> Result<Block> {
    let (own, mut block) = (schedule.blocks.frames_of(index), schedule.block(index));
    if schedule.bone_for_each_block {
        run.placing = Some(index);
    }
    // A head that has left the table behind has all of the block summed anew.
    let shares = schedule.shares_sums && index > 0 && run.new_table(own.start, true).is_none();
    run.following.is_due = (!shares).then_some(schedule.shares_sums);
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
    let first = if shares { schedule.blocks.frames_of(index - 1).end } else { own.start + block.started };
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
    let images = frames.filter(|&frame| !recorded[frame]).map(image_of);
    images
        .flat_map(|image| (0..=schedule.shots).map(move |shot| shot * ring + image))
        .try_for_each(|image| run.backend.clear(image))
}

/// Gives the block as it lies once its frames are where the head was, and compounded if its shots are apart, and whether the
/// head has moved.
fn undo_motion(run: &mut Run, schedule: &Schedule, index: usize, block: Block) -> Result<(Block, bool)> {
    let parts = if schedule.shots > 0 { Vec::from_iter(schedule.shots_of(block)) } else { vec![block] };
    // The skull's echo is so strong that the errors of resampling it would take more singular vectors than its motion does.
    let holds_skull = schedule.ensemble.singular_values(block.count).is_some();
    let has_moved = run.undo_motion(schedule.blocks.frames_of(index), &parts, holds_skull)?;
    run.backend.mark(Stage::Doppler)?;
    if schedule.shots > 0 {
        run.backend.compound(block, schedule.shots, &[])?;
    }
    Ok((if has_moved { block.at(block.filtered) } else { block }, has_moved))
}

/// A block on the back end, as its filter is designed from it.
struct OfBlock<'a> {
    backend: &'a mut dyn Flow,
    block: Block,
    plan: &'a Plan,
    layers: Layers<'a>,
    turn_rad: f64,
}

impl OfBlock<'_> {
    /// From one pixel of the sample to the next.
    fn step(&self) -> usize {
        let ([rows, columns], [least, most]) = (self.plan.scan.shape(), SAMPLED_PIXELS);
        let roughly = (rows * columns).div_ceil((SAMPLED_VALUES / self.block.count).clamp(least, most));
        // A step that has a factor in common with the rows would miss most of them.
        let step = (roughly..).find(|&step| (2..=step.min(rows)).all(|factor| step % factor > 0 || rows % factor > 0));
        step.unwrap_or(roughly)
    }
}

impl Signals for OfBlock<'_> {
    fn covariance(&mut self) -> Result<Vec<Complex64>> {
        self.backend.covariance(self.block)
    }

    fn sample(&mut self) -> Result<Vec<Complex32>> {
        self.backend.sample(self.block, self.step())
    }

    fn head(&self) -> Head {
        let (plan, layers) = (self.plan, &self.layers);
        let is_outside = |pixel: usize| {
            let [x_m, y_m, z_m] = plan.scan.voxel_m(pixel);
            plan.medium.bone.is_some()
                && layers.layer_at([x_m, y_m, z_m - SKULL_ECHO * plan.wavelength_m()]) + 1 < layers.speeds_m_s().len()
        };
        let mut is_outside = Vec::from_iter((0..plan.scan.pixels()).step_by(self.step()).map(is_outside));
        // An image that has little of the brain is about the vessels elsewhere.
        if 5 * is_outside.iter().filter(|&&own| !own).count() < is_outside.len() {
            is_outside.clear();
        }
        Head { turn_rad: self.turn_rad, is_outside }
    }
}

/// Takes a block's envelope, and then filters it, or each of its shots.
fn remove_clutter(
    run: &mut Run,
    schedule: &Schedule,
    index: usize,
    (block, has_moved): (Block, bool),
    designer: &mut Designer,
) -> Result<()> {
    run.backend.mean_envelope(block)?;
    let (recorded, plan) = (&schedule.recorded[schedule.blocks.frames_of(index)], &*run.prepared.scene.plan);
    let postures = if has_moved && schedule.ensemble.filter != Filter::None { &run.following.block[..] } else { &[] };
    let courses = Courses::new(&motion::courses(plan, postures)?, recorded)?;
    let is_unknown = !run.corrects_motion() && plan.medium.bone.is_some();
    let turn_rad = if is_unknown { f64::INFINITY } else { motion::fastest_turn_rad(plan, postures) };
    let mut signals = OfBlock { layers: run.image_layers(), backend: run.backend, block, plan, turn_rad };
    let values = designer.design(recorded, &courses, &mut signals, run.prepared.resources)?;
    run.backend.reserve_flow(block.count, designer.filter.vectors.len() / block.count, false)?;
    if block.filtered != block.ring || designer.filter.keeps || !designer.filter.vectors.is_empty() {
        let whole = (schedule.shots == 0).then_some(block);
        schedule.shots_of(block).chain(whole).try_for_each(|own| run.backend.filter(own, &designer.filter))?;
    }
    let (_, orders) = run.findings.clutter.get_or_insert((schedule.ensemble.filter, Vec::new()));
    memory::push("the clutter filter", orders, designer.order)?;
    let Some(values) = values else { return Ok(()) };
    memory::expect_room("singular values", size_of_val(&values[..]))?;
    memory::push("singular values", run.findings.singular_values.get_or_insert_default(), values)
}

/// Compounds the filtered shots, if they are apart. Where they were fired evenly it allows for the blood's motion between them,
/// and gives what that shows of the velocity.
fn compound(run: &mut Run, schedule: &Schedule, block: Block, pool: Option<&Pool>) -> Result<Option<Vec<Rough>>> {
    let Some(pool) = pool.filter(|_| schedule.shots > 0) else { return Ok(None) };
    let measure = || aliasing::between_firings(block, schedule.shots, pool, run.backend);
    let rough = schedule.ensemble.fires_evenly.then(measure).transpose()?;
    let turns = rough.as_ref().map_or(Ok(Vec::new()), |rough| aliasing::turns_of_shots(rough, schedule.shots))?;
    run.backend.compound(block, schedule.shots, &turns).map(|()| rough)
}
