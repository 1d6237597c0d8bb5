//! The skull of one frame: it is supplied or found, cleaned of its reverberation and refined where that is due, and judged by the brain's echoes.

use super::run::{Run, Unjudged};
use crate::backend::cuda::HostCopy;
use crate::backend::{Aberration, Batch, Stage};
use crate::delays::layers::Layers;
use crate::error::Result;
use crate::flow::channels::FilteredChannels;
use crate::model::{RefineFrom, Skull};
use crate::skull::aberration::{FlowFrames, Guide, Part, Refiner};
use crate::skull::quality::result;
use crate::skull::search::Loaded;

/// Refinement filters this many frames of a block at most, and each of its rounds looks at so many of them: under a row
/// of elements, and under a matrix, whose many rays tell more of each star.
const MOST_FRAMES: usize = 256;
const ROUND_FRAMES: [usize; 2] = [8, 4];

/// A block's filtered frames, dealt out to the rounds of refinement.
struct Rounds<'a> {
    channels: FilteredChannels<'a>,
    /// Those that were recorded, less the ones that are held out.
    fitted: Vec<usize>,
    held_out: Vec<usize>,
    per_round: usize,
}

/// So many of some frames at even steps, which begin `first` frames late.
fn spread(frames: &[usize], count: usize, first: usize) -> Vec<usize> {
    (0..count).map(|k| frames[(k * frames.len() / count + first) % frames.len()]).collect()
}

impl FlowFrames for Rounds<'_> {
    fn load(&mut self, part: Part, backend: &mut dyn Aberration) -> Result<usize> {
        let chosen = match part {
            Part::HeldOut => self.held_out.clone(),
            Part::Fitted(round) | Part::All(round) => {
                spread(&self.fitted, self.fitted.len().min(self.per_round), round)
            }
        };
        let frames = self.channels.frames(&chosen)?;
        backend.reserve(&frames, Batch { frames: chosen.len(), interleaved: false }, 0)?;
        backend.load(&frames, 0..chosen.len())?;
        backend.mark(Stage::Surfaces)?;
        Ok(chosen.len())
    }
}

impl Run<'_> {
    /// Takes the supplied skull of this `turn`, or finds that of the frame in `slot`. It gives the rivals of an inner face
    /// too. One that is supplied for all frames is the reference's, and goes along with the head.
    pub(super) fn skull(
        &mut self,
        layers: &mut Layers,
        slot: usize,
        turn: usize,
    ) -> Result<Option<(Skull, Vec<Vec<f64>>)>> {
        if self.unrefined.is_some() {
            return Ok(self.unrefined.take());
        }
        let supplied = self.request.supplied;
        match (supplied.get(turn).or(supplied.last()), self.prepared.search) {
            (Some(skull), _) if supplied.len() == 1 => Ok(Some((skull.moved(&self.following.table.skull), Vec::new()))),
            (Some(skull), _) => Ok(Some((skull.clone(), Vec::new()))),
            (None, Some(search)) => {
                self.backend.mark(Stage::Surfaces)?;
                let frame = Loaded { slot, resources: self.prepared.resources };
                search.find(layers, frame, self.backend).map(|found| Some((found.skull, found.rivals_m)))
            }
            (None, None) => Ok(None),
        }
    }

    /// Cleans the frame in `slot` if the plan says so, and gives the dB that it has lost under the bone.
    pub(super) fn remove_reverberation(&mut self, skull: &Skull, slot: usize) -> Result<Option<f64>> {
        self.prepared.remover.map(|remover| remover.remove(self.prepared.scene, skull, slot, self.backend)).transpose()
    }

    /// Refines a skull from flow or from the frame in `slot`, and says whether it has kept the screens.
    pub(super) fn refine(
        &mut self,
        refiner: &Refiner,
        (skull, rivals_m): (&mut Skull, &[Vec<f64>]),
        layers: &mut Layers,
        slot: usize,
    ) -> Result<bool> {
        let (plan, resources) = (&*self.prepared.scene.plan, self.prepared.resources);
        let source = plan.medium.bone.as_ref().map_or(RefineFrom::Tissue, |bone| bone.refine_from);
        self.backend.mark(Stage::Surfaces)?;
        if let (Some(block), Some(ensemble)) = (&self.open_block, self.request.ensemble)
            && source != RefineFrom::Tissue
        {
            let recorded = &block.recorded[..block.frames.len().min(MOST_FRAMES)];
            let mut fitted = Vec::from_iter((0..recorded.len()).filter(|&frame| recorded[frame]));
            let per_round = ROUND_FRAMES[usize::from(plan.is_matrix())];
            let held_out = spread(&fitted, (fitted.len() / 3).min(per_round), 1);
            fitted.retain(|frame| !held_out.contains(frame));
            if !held_out.is_empty() {
                let (all, own) = (self.request.frames, block.frames.start..block.frames.start + recorded.len());
                let copy = HostCopy::of_frames(all, own.clone())?;
                let (frames, own) = copy.as_ref().map_or((*all, own), |copy| (copy.frames(all), 0..recorded.len()));
                let Some(channels) = FilteredChannels::new(frames, own, recorded, ensemble, resources)? else {
                    let whole = HostCopy::of_frames(all, 0..all.count)?;
                    return Err(whole.as_ref().map_or(*all, |whole| whole.frames(all)).not_finite());
                };
                let guide = Guide::Flow(&mut Rounds { channels, fitted, held_out, per_round });
                let is_kept = refiner.refine((plan, resources), (skull, rivals_m), guide, layers, self.backend)?;
                self.load_again()?;
                self.remove_reverberation(skull, slot)?;
                self.backend.mark(Stage::Surfaces)?;
                if is_kept {
                    return Ok(true);
                }
            }
        }
        if source == RefineFrom::Flow {
            return Ok(false);
        }
        refiner.refine((plan, resources), (skull, rivals_m), Guide::Tissue(slot), layers, self.backend)
    }

    /// Measures the brain under the skull that was placed last, if that is still to be done, and judges the skull by it.
    pub(super) fn judge(&mut self) -> Result<()> {
        let Some((Unjudged { slot, layering, is_kept }, gauge)) = self.unjudged.take().zip(self.prepared.gauge) else {
            return Ok(());
        };
        let skull = self.findings.skulls.last_mut().expect("one was placed");
        if !self.request.detailed && is_kept.is_none() {
            skull.quality = Some(gauge.of_faces(skull));
            return Ok(());
        }
        self.backend.mark(Stage::Surfaces)?;
        let brain = gauge.survey(
            (self.prepared.scene, self.prepared.resources),
            skull,
            (self.prepared.units, &layering),
            slot,
            self.backend,
        )?;
        skull.doubts.extend(is_kept.and_then(|is_kept| result::doubt(is_kept, &brain)));
        skull.quality = Some(brain.quality);
        Ok(())
    }
}
