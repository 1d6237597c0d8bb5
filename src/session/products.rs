//! Gives the caller what it wants of each filtered block: its frames, its power, its bubbles or the blood's velocity.

use super::run::{Findings, Run};
use crate::backend::{Block, Estimate, Source, Stage};
use crate::beamform::batch::batches;
use crate::beamform::output::{self, Target};
use crate::error::Result;
use crate::flow::aliasing::{self, Doppler, Rough};
use crate::flow::pool::Pool;
use crate::flow::{power, vector, velocity};
use crate::memory;
use crate::model::{Blocks, Ensemble, Product};
use crate::ulm::{self, Localizer};

/// A block that has passed the clutter filter.
pub struct Filtered {
    pub block: Block,
    pub has_moved: bool,
    /// What its firings have shown of its velocity, if anything.
    pub rough: Option<Vec<Rough>>,
}

pub struct Products<'a> {
    blocks: Blocks,
    /// The frames that are fetched at a time.
    batch: usize,
    pool: Option<&'a Pool<'a>>,
    frame_rate_hz: Option<f64>,
    threshold_db: Option<f64>,
    /// The greatest share of any block's blood that may be aliased.
    doubtful: f64,
}

impl<'a> Products<'a> {
    /// A velocity takes a `pool`.
    pub fn new(ensemble: &Ensemble, blocks: Blocks, batch: usize, pool: Option<&'a Pool<'a>>) -> Self {
        let Ensemble { frame_rate_hz, threshold_db, .. } = *ensemble;
        Self { blocks, batch, pool, frame_rate_hz, threshold_db, doubtful: 0.0 }
    }

    pub fn deliver(
        &mut self,
        run: &mut Run,
        index: usize,
        Filtered { block, has_moved, rough }: Filtered,
        image: &mut Target,
    ) -> Result<()> {
        let (product, start) = (run.prepared.scene.plan.product, self.blocks.frames_of(index).start);
        if product == Product::Filtered {
            let mut share = self.blocks.share_of(index);
            for part in batches(share.len(), self.batch) {
                let frames = share.start + part.start..share.start + part.end;
                run.download(frames.clone(), block.filtered + frames.start - start, image)?;
            }
            share.try_for_each(|frame| run.note_skull(frame))?;
        } else if index < self.blocks.whole() {
            run.backend.estimate_flow(block)?;
            let made = match product {
                _ if product.is_velocity() => Some(self.velocity(run, block, rough)?),
                _ if has_moved => Self::relit(run)?,
                _ => None,
            };
            deliver_estimate(run, index, made, image)?;
            if self.blocks.count_for(product) > 1 {
                run.note_skull(start)?;
            }
        } else {
            // This block gives only bubbles, and its power shows whether it has overflowed.
            run.backend.estimate_flow(block)?;
            output::check_finite(run.backend.fetch_estimate(Estimate::Power)?)?;
        }
        let has_image = product == Product::Filtered || index < self.blocks.whole();
        if let Some(b_mode) = run.findings.b_mode.as_mut().filter(|_| has_image) {
            b_mode.extend_from_slice(run.backend.fetch_estimate(Estimate::Envelope)?);
        }
        let Some(sheet) = run.prepared.sheet else { return Ok(()) };
        run.backend.mark(Stage::Doppler)?;
        let localizer = Localizer { sheet, threshold_db: self.threshold_db, resources: run.prepared.resources };
        let found = run.findings.bubbles.get_or_insert_default();
        localizer.search((block, start), self.blocks.share_of(index), run.backend, found)
    }

    /// The power that the block would have had where the head lay, if that differs.
    fn relit(run: &mut Run) -> Result<Option<Vec<f32>>> {
        let Some(changes) = run.lighting()? else { return Ok(None) };
        let mut own =
            memory::collected("the power image", run.backend.fetch_estimate(Estimate::Power)?.iter().copied())?;
        output::check_finite(&own)?;
        power::relight((&run.prepared.scene.plan, run.prepared.resources), &mut own, &changes).map(|()| Some(own))
    }

    /// Along the beam, or along each axis.
    fn velocity(&mut self, run: &mut Run, block: Block, rough: Option<Vec<Rough>>) -> Result<Vec<f32>> {
        let (plan, resources, layers) = (&*run.prepared.scene.plan, run.prepared.resources, run.image_layers());
        let (pool, rate_hz) = self.pool.zip(self.frame_rate_hz).expect("a velocity has both");
        let doppler = Doppler::new(plan, block, rough, (pool, resources), run.backend)?;
        self.doubtful = self.doubtful.max(doppler.doubtful_share(pool)?);
        if plan.product == Product::Velocity {
            let mut angles =
                memory::collected("the velocity image", run.backend.fetch_estimate(Estimate::Angle)?.iter().copied())?;
            return velocity::of_angles((plan, resources), &layers, &doppler, rate_hz, &mut angles).map(|()| angles);
        }
        let directions = run.directions(&layers, true)?;
        let vectors =
            vector::estimate((plan, resources), (&layers, &directions), (block, &doppler, rate_hz), run.backend)?;
        if run.request.detailed {
            let all = &mut run.findings.flow_angles;
            let all = if let Some(all) = all {
                all
            } else {
                all.insert(memory::reserved("`info.angle`", self.blocks.whole() * plan.scan.pixels())?)
            };
            all.extend(vectors.angles_rad);
        }
        Ok(vectors.velocities_m_s)
    }

    /// Adds the warnings of the whole call.
    pub fn finish(&self, run: &mut Run) {
        let Findings { warnings, bubbles, clutter, singular_values, .. } = &mut run.findings;
        let plan = &run.prepared.scene.plan;
        warnings.extend(self.frame_rate_hz.and_then(|rate_hz| aliasing::warning(plan, self.doubtful, rate_hz)));
        if let Some(found) = bubbles {
            warnings.extend(ulm::warning(found));
            // The frames after the last whole block give their bubbles alone.
            clutter.iter_mut().for_each(|(_, orders)| orders.truncate(self.blocks.whole()));
            singular_values.iter_mut().for_each(|all| all.truncate(self.blocks.whole()));
        }
    }
}

/// What the host has `made` of the block, or else its power.
fn deliver_estimate(run: &mut Run, index: usize, made: Option<Vec<f32>>, image: &mut Target) -> Result<()> {
    let (plan, simd) = (&run.prepared.scene.plan, run.prepared.resources.tuning.simd);
    let first = index * plan.kept().unwrap_or(1);
    run.backend.mark(Stage::Download)?;
    if let Some(array) = image.resident() {
        // Even where velocity takes its place, power shows whether the block has overflowed.
        for source in [Source::Estimate(Estimate::Power)].into_iter().chain(made.as_deref().map(Source::Values)) {
            run.backend.resident()?.deliver(source, array, first)?;
        }
    }
    let Some(powers) = &mut run.findings.power else { return Ok(()) };
    let power = run.backend.fetch_estimate(Estimate::Power)?;
    output::check_finite(power)?;
    powers.extend_from_slice(made.as_deref().filter(|_| !plan.product.is_velocity()).unwrap_or(power));
    let Target::Host(image) = image else { return Ok(()) };
    image.write(first, power.len(), made.as_deref().unwrap_or(power), simd).map(drop)
}
