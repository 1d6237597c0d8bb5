//! The head's motion through one call: it is measured as frames are loaded, the skull and the pixels follow it from one block
//! to the next, and what is left within a block is resampled away.

use std::ops::Range;

use super::following::Following;
use super::run::Run;
use crate::backend::{Block, Carrier, Layering, Stage, ViewId};
use crate::delays::directions::Directions;
use crate::delays::layers::Layers;
use crate::delays::placing;
use crate::error::Result;
use crate::memory;
use crate::model::{Filter, MotionCorrection, Pose, Posture};
use crate::motion::{self, Bench, Lighting, Residual, Sighting, Tracker};
use crate::numerics::vector::centroid;

/// A table is made anew for a head that is this many wavelengths from it, or that many where blocks share their sums.
const TABLE_REACH: [f64; 2] = [1.0 / 40.0, 1.0 / 4.0];
/// Where a velocity is asked for, tissue that is faster than this is what the user measures, and no head.
const FASTEST_M_S: f64 = 0.05;

impl<'a> Run<'a> {
    pub fn corrects_motion(&self) -> bool {
        let plan = &self.prepared.scene.plan;
        let is_unfiltered = self.request.ensemble.is_some_and(|own| own.filter == Filter::None);
        let is_of_tissue = plan.motion == MotionCorrection::Auto && plan.product.is_velocity() && is_unfiltered;
        plan.patch_layout().is_some() && !is_of_tissue
    }

    fn fastest_m(&self) -> f64 {
        let plan = &self.prepared.scene.plan;
        let rate_hz = self.request.ensemble.and_then(|own| own.frame_rate_hz);
        rate_hz
            .filter(|_| plan.motion == MotionCorrection::Auto && plan.product.is_velocity())
            .map_or(f64::INFINITY, |own| FASTEST_M_S / own)
    }

    fn bench(&self) -> Bench<'a> {
        Bench { scene: self.prepared.scene, units: self.prepared.units, resources: self.prepared.resources }
    }

    /// Measures those of the loaded frames that are new, if there is a reference.
    pub fn follow(&mut self, loaded: Range<usize>) -> Result<()> {
        if let Some(reference) =
            self.request.reference.filter(|_| self.following.tracker.is_none() && self.corrects_motion())
        {
            self.following.tracker = Some(Tracker::new(self.bench(), reference.clone(), self.fastest_m()));
        }
        let Following { tracker: Some(tracker), sightings, .. } = &mut self.following else { return Ok(()) };
        let first = sightings.len().max(loaded.start);
        if first >= loaded.end {
            return Ok(());
        }
        self.backend.mark(Stage::Doppler)?;
        (sightings.len()..first).try_for_each(|_| memory::push("the motion", sightings, tracker.held()))?;
        let own = tracker.follow(first - loaded.start..loaded.len(), self.backend)?;
        own.into_iter().try_for_each(|own| memory::push("the motion", sightings, own))?;
        tracker.retract(sightings);
        if std::mem::take(&mut tracker.has_laid_surfaces) {
            self.lay_last_bone()?;
        }
        Ok(())
    }

    /// Takes the frame in a `slot` for the reference if there is none yet, once its skull is in place.
    pub fn take_reference(&mut self, loaded: Range<usize>, slot: usize) -> Result<()> {
        if self.following.tracker.is_some()
            || !self.corrects_motion()
            || loaded.start + slot < self.following.first_recorded
        {
            return Ok(());
        }
        // The other frames are measured before they are cleaned.
        let cleaning = self.prepared.remover.and_then(|_| self.findings.skulls.last().cloned());
        if cleaning.is_some() {
            self.load_again()?;
        }
        self.backend.mark(Stage::Doppler)?;
        let tracker =
            Tracker::of_frame(self.bench(), self.findings.skulls.last(), slot, self.fastest_m(), self.backend)?;
        self.following.tracker = Some(tracker);
        self.follow(loaded)?;
        cleaning.map_or(Ok(()), |skull| self.remove_reverberation(&skull, slot).map(drop))
    }

    fn lay_last_bone(&mut self) -> Result<Layering> {
        let mut layers = Layers::of_new_frame(self.prepared.scene, self.prepared.units);
        self.set_last_bone(&mut layers);
        layers.send(self.backend)
    }

    fn sighting(&self, frame: usize) -> Sighting {
        let sightings = &self.following.sightings;
        sightings.get(frame).or(sightings.last()).copied().unwrap_or_default()
    }

    /// The posture for a table that begins with a frame, if the one in place is too far from that.
    pub fn new_table(&self, frame: usize, shares_sums: bool) -> Option<Posture> {
        let (plan, own, table) = (&self.prepared.scene.plan, self.sighting(frame), self.following.table);
        let wanted = if motion::has_moved(&[own]) { own.posture } else { Posture::default() };
        let reach_m =
            self.request.ensemble.map_or(0.0, |_| TABLE_REACH[usize::from(shares_sums)] * plan.wavelength_m());
        let is_back = wanted == Posture::default() && !shares_sums;
        (wanted != table && (is_back || motion::distance_m(plan, &wanted, &table) > reach_m)).then_some(wanted)
    }

    /// Makes the table anew through the last skull, which goes along with the head.
    pub fn move_table(&mut self, frame: usize, slot: usize) -> Result<()> {
        let Following { anchor, table, .. } = &self.following;
        let skull = anchor.as_ref().map(|(skull, then)| {
            if *then == table.skull { skull.clone() } else { skull.moved(&table.skull.after(&then.inverse())) }
        });
        self.tabulate(&mut Layers::of_new_frame(self.prepared.scene, self.prepared.units), skull, frame, slot, None)
    }

    /// Notes the table that some frames were summed with. It keeps those of one block.
    pub fn note_table(&mut self, frames: Range<usize>) {
        let Some(tracker) = &self.following.tracker else { return };
        let (keeps, own_skull) =
            (self.request.ensemble.map_or(1, |own| own.blocks(self.request.frames.count).length), self.bone_moves());
        self.findings.reference = Some(tracker.reference.clone());
        let table = Posture {
            skull: if own_skull { self.sighting(frames.start).posture.skull } else { self.following.table.skull },
            ..self.following.table
        };
        let Following { tables, first_summed, .. } = &mut self.following;
        if frames.start < *first_summed || frames.start > *first_summed + tables.len() + keeps {
            (*tables, *first_summed) = (Vec::new(), frames.start);
        }
        tables.resize(frames.start - *first_summed, table);
        tables.extend(frames.map(|_| table));
        let stale = tables.len().saturating_sub(keeps);
        *first_summed += tables.drain(..stale).len();
    }

    /// Makes the image's table, with its pixels where the head has taken them.
    pub fn make_image_table(&mut self, layers: &Layers, layering: &Layering) -> Result<()> {
        let (scene, pose) = (self.prepared.scene, self.following.table.brain);
        let placing = placing::of_pixels(&scene.plan, &pose);
        if self.pixels.take() != Some(pose) {
            placing::list(scene, (self.prepared.units, self.prepared.resources), &placing, self.backend)?;
        }
        self.backend.make_table(ViewId::Image, &placing::columns(&scene.plan, layers, &placing)?, layering)?;
        *self.pixels = Some(pose);
        Ok(())
    }

    /// The pose that the pixels of the table in place have followed.
    fn followed(&self) -> Pose {
        if self.prepared.scene.plan.medium.paths.are_given() { Pose::default() } else { self.following.table.brain }
    }

    /// The layers in the image's axes.
    pub fn image_layers(&self) -> Layers<'a> {
        let mut layers = Layers::above_bone(self.prepared.scene, self.prepared.units);
        if let (Some(bone), Some(skull)) = (&self.prepared.scene.plan.medium.bone, self.findings.skulls.last()) {
            layers.set_skull(bone, &skull.moved(&self.followed().inverse()));
        }
        layers
    }

    pub fn directions(&mut self, layers: &Layers, fine: bool) -> Result<Directions> {
        let (layering, pose) = (self.lay_last_bone()?, self.followed());
        Directions::trace(
            (self.prepared.scene, self.prepared.resources),
            (layers, &pose, &layering),
            fine,
            self.backend,
        )
    }

    /// Moves a block's `frames` to where the head lay, in each of some runs of images. It gives false if the head is still.
    /// If it `holds_skull`, that stays where its table has it.
    pub fn undo_motion(&mut self, frames: Range<usize>, blocks: &[Block], holds_skull: bool) -> Result<bool> {
        let Following { tables, first_summed, .. } = &self.following;
        let table = |frame: usize| {
            tables.get(frame.saturating_sub(*first_summed)).or(tables.last()).copied().unwrap_or_default()
        };
        let sightings = Vec::from_iter(frames.clone().map(|frame| self.sighting(frame)));
        if !motion::has_moved(&sightings) && frames.clone().all(|frame| table(frame).brain.is_still()) {
            return Ok(false);
        }
        let (plan, is_flow) = (&self.prepared.scene.plan, self.request.ensemble.is_some());
        // A lone frame goes with the brain as a whole.
        let both =
            |(own, frame): (Posture, usize)| if is_flow { [own, table(frame)] } else { [Posture::rigid(own.brain); 2] };
        let postures = motion::steadied(plan, sightings.iter().map(|own| own.posture).collect());
        let residual = Residual::new(plan, postures.iter().copied().zip(frames).map(both), holds_skull);
        self.following.block = postures;
        let [resampled_m, left_m] = residual.largest_m();
        self.following.left_m = self.following.left_m.max(left_m);
        if !is_flow && resampled_m.max(left_m) < 1e-3 * plan.wavelength_m() {
            return Ok(false);
        }
        self.backend.mark(Stage::Doppler)?;
        let carriers = self.carriers(&residual)?;
        self.backend.set_carriers(&carriers)?;
        for block in blocks {
            let (before, after) = residual.shifts.split_at(block.count - block.first);
            self.backend.warp(block.image_of(0), block.filtered, before)?;
            self.backend.warp(block.ring, block.filtered + before.len(), after)?;
        }
        Ok(true)
    }

    /// Finds the directions that the resampling will need, once the head has moved in some frames. After their sums, a GPU would
    /// keep the host waiting for them.
    pub fn prepare_to_undo(&mut self, frames: Range<usize>) -> Result<()> {
        let has_moved = self.following.sightings.get(frames).is_some_and(motion::has_moved);
        if has_moved && self.request.ensemble.is_some() && !self.bone_moves() {
            self.trace_round_trips()
        } else {
            Ok(())
        }
    }

    fn trace_round_trips(&mut self) -> Result<()> {
        if self.following.directions.is_none() {
            self.backend.mark(Stage::Doppler)?;
            self.following.directions = Some(self.directions(&self.image_layers(), false)?.round_trips());
        }
        Ok(())
    }

    fn carriers(&mut self, residual: &Residual) -> Result<Vec<Carrier>> {
        self.trace_round_trips()?;
        let directions = self.following.directions.as_ref().expect("they were traced");
        motion::carriers(self.bench(), &self.image_layers(), directions, residual)
    }

    /// The logarithm of how much more each pixel is lit in the last block than in the reference, if that is worth undoing.
    pub fn lighting(&mut self) -> Result<Option<Vec<f32>>> {
        /// The wavelengths of motion that change it by a per cent at most.
        const LITTLE: f64 = 1.0 / 30.0;
        let (plan, numbers) = (&self.prepared.scene.plan, self.following.block.iter().map(|own| own.brain.numbers()));
        let pose = Pose::new(centroid(numbers));
        if motion::distance_m(plan, &Posture::rigid(pose), &Posture::default()) < LITTLE * plan.wavelength_m() {
            return Ok(None);
        }
        let (bench, reference) =
            (self.bench(), self.findings.reference.as_ref().expect("motion was measured against one"));
        if self.following.lighting.is_none() {
            self.following.lighting = Lighting::new(bench, reference.skull.as_ref(), self.backend)?;
        }
        let changes = self.following.lighting.as_ref().map(|own| own.change(bench, &pose, self.backend)).transpose()?;
        self.lay_last_bone().map(|_| changes)
    }

    /// Puts the motion among the findings.
    pub fn report_motion(&mut self) -> Result<()> {
        if !self.corrects_motion() {
            return Ok(());
        }
        let (Following { sightings, left_m, .. }, plan) = (&self.following, &self.prepared.scene.plan);
        let pose = |frame: usize| sightings.get(frame).filter(|own| own.is_measured).map(|own| own.posture.brain);
        self.findings.motion = Some(memory::collected("the motion", (0..self.request.frames.count).map(pose))?);
        self.findings.warnings.extend(motion::warning(sightings, *left_m, plan.wavelength_m()));
        Ok(())
    }
}
