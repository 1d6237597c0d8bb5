//! One call's way through the stages: frames, surfaces and sums.

use std::ops::Range;

use crate::backend::{Backend, Batch, Layering, Resources, Scene, Source, Stage, StageTimes, TILE_PIXELS, ViewId};
use crate::beamform::output::Target;
use crate::delays::layers::Layers;
use crate::delays::units::Units;
use crate::error::{Result, Warning};
use crate::memory;
use crate::model::{Doubt, Ensemble, Frames, Skull, Weights};
use crate::skull::aberration::Refiner;
use crate::skull::quality::clipping;
use crate::skull::search::Search;

/// A batch holds at most this many frames and about this many bytes: enough to fill a GPU, and few enough that
/// one batch's upload hides behind the sums of the last.
const BATCH_FRAMES: usize = 16;
const BATCH_BYTES: usize = 48 << 20;
/// A volume's table is made anew for each batch.
const VOLUME_BATCH_BYTES: usize = 512 << 20;
/// The same for frames that are summed side by side.
const FEWEST_INTERLEAVED: usize = 16;
const MOST_INTERLEAVED: usize = 64;
const INTERLEAVED_BYTES: usize = 768 << 20;
const VOLUME_INTERLEAVED_BYTES: usize = 1536 << 20;

/// What a run found, besides its image.
#[derive(Default)]
pub struct Findings {
    /// One for each frame or block, or one for them all.
    pub skulls: Vec<Skull>,
    /// The frame that each was placed for.
    pub skull_frames: Vec<usize>,
    /// Which of them each image was made through. Empty if that is its own, or the only one.
    pub skull_of_image: Vec<usize>,
    /// The power beside Doppler images.
    pub power: Option<Vec<f32>>,
    /// Each block's mean envelope before the clutter filter.
    pub b_mode: Option<Vec<f32>>,
    /// Each block's, if the filter has found any.
    pub singular_values: Option<Vec<Vec<f64>>>,
    /// The warning of frames that were left out.
    pub dropped: Option<Warning>,
    /// The weights beside an image of times.
    pub weights: Option<Vec<f32>>,
    /// Pixels that were too bright for int32.
    pub saturated: usize,
    /// Whether an image on the device is all 0.
    pub is_zero: bool,
    pub times: StageTimes,
}

/// What one call asks for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub frames: &'a Frames<'a>,
    /// No surfaces, one set for all frames, or one for each frame or block.
    pub supplied: &'a [Skull],
    /// The filter and blocks, if the product has them.
    pub ensemble: Option<&'a Ensemble>,
    /// Whether it wants what takes time to give: the stages' times, the weights and the envelope of flow.
    pub detailed: bool,
}

pub struct Run<'a> {
    pub scene: &'a Scene,
    pub units: &'a Units,
    pub search: Option<&'a Search>,
    pub refiner: Option<&'a Refiner>,
    pub resources: &'a Resources,
    pub backend: &'a mut dyn Backend,
    pub request: Request<'a>,
    pub findings: Findings,
    /// The block whose surfaces the next frame that is summed must place, if any.
    pub placing: Option<usize>,
}

impl<'a> Run<'a> {
    /// An image for each frame, or for each of its kept transmits or receivers.
    pub fn frames(&mut self, image: &mut Target) -> Result<()> {
        let (frames, batch) = (self.request.frames, self.batch(self.request.frames.count));
        self.backend.reserve(frames, batch, batch.frames)?;
        if frames.count == 1 && self.search.is_some() && self.refiner.is_none() && self.request.supplied.is_empty() {
            self.sum_searched_frame()?;
            return self.download(0..1, 0, image);
        }
        let mut unfetched = None;
        for range in batches(frames.count, batch.frames) {
            // The device sums the last batch while the host stages this one.
            self.backend.load(frames, range.clone())?;
            if let Some(earlier) = unfetched.replace(range.clone()) {
                self.download(earlier, 0, image)?;
            }
            self.sum(range, 0)?;
        }
        unfetched.map_or(Ok(()), |last| self.download(last, 0, image))
    }

    /// Sums a frame alone, whose search may run beside its upload.
    fn sum_searched_frame(&mut self) -> Result<()> {
        let Self { scene, units, search, refiner, resources, request, .. } = *self;
        let mut found = Findings::default();
        let counts = self.backend.load_and_search(request.frames, &mut |backend| {
            let findings = Findings::default();
            let mut run = Run { scene, units, search, refiner, resources, backend, request, findings, placing: None };
            run.make_table(0, 0, 0)?;
            found = run.findings;
            Ok(())
        })?;
        if counts {
            self.findings = found;
        } else {
            self.make_table(0, 0, 0)?;
        }
        self.backend.mark(Stage::Summation)?;
        self.backend.sum(0..1, 0)
    }

    /// Each element's times through each frame's surfaces.
    pub fn times(&mut self, image: &mut Target) -> Result<()> {
        let (frames, plan) = (self.request.frames, &self.scene.plan);
        let (pixels, elements) = (plan.scan.pixels(), plan.probe.elements());
        let gain = if let Weights::Given { exponent, .. } = plan.weights { 2f64.powi(exponent) } else { 1.0 };
        if self.request.detailed {
            self.findings.weights = Some(memory::reserved("weights", frames.count * elements * pixels)?);
        }
        self.backend.reserve(frames, Batch { frames: 1, interleaved: false }, 1)?;
        for frame in 0..frames.count {
            if frame == 0 || self.bone_moves() {
                if self.refiner.is_some() || self.search.is_some() && self.request.supplied.is_empty() {
                    self.backend.load(frames, frame..frame + 1)?;
                }
                let (layers, layering) = self.place_layers(frame, 0, frame)?;
                self.backend.export_times(&layers.image_columns()?, &layering)?;
                self.note_clipping(frame)?;
            }
            self.backend.mark(Stage::Download)?;
            if let Target::Device(array) = image {
                self.backend.resident()?.deliver(Source::Images(0..1), array, frame * elements)?;
                if self.findings.weights.is_none() {
                    continue;
                }
            }
            for (element, planes) in self.backend.fetch(0..1)?.chunks(2 * pixels).enumerate() {
                let (seconds, weights) = planes.split_at(pixels);
                if let Target::Host(image) = image {
                    image.write(frame * elements + element, pixels, seconds, self.resources.tuning.simd)?;
                }
                if let Some(all) = &mut self.findings.weights {
                    all.extend(weights.iter().map(|&weight| (f64::from(weight) * gain) as f32));
                }
            }
        }
        Ok(())
    }

    /// For runs of `count` frames. Interleaved frames round differently, so only the plan and that count choose them.
    pub fn batch(&self, count: usize) -> Batch {
        let (scene, view) = (self.scene, self.scene.view(ViewId::Image));
        let [samples, receivers, transmits] = scene.plan.frame_shape();
        let samples = samples.max(scene.band.rotor.len()) * receivers.max(scene.elements.len()) * transmits;
        let sums = view.tiles.count() * TILE_PIXELS * transmits.div_ceil(16).max(view.kept);
        let bytes = if scene.volume.is_some() { VOLUME_BATCH_BYTES } else { BATCH_BYTES };
        // Side by side, a frame is held as it was recorded, as baseband and as images.
        let interleaved_bytes = if scene.volume.is_some() { VOLUME_INTERLEAVED_BYTES } else { INTERLEAVED_BYTES };
        let most = (interleaved_bytes / (8 * samples + 4 * view.frame_values()) / 8 * 8).min(count);
        if most >= FEWEST_INTERLEAVED && self.backend.interleaves_frames() && !self.bone_moves() {
            // Shorter batches hide a plane's upload. A few frames more are not worth one of their own.
            let hides_upload =
                scene.volume.is_none() && self.request.frames.resident.is_none() && count > MOST_INTERLEAVED / 2 + 8;
            return Batch {
                frames: most.min(if hides_upload { MOST_INTERLEAVED / 2 } else { MOST_INTERLEAVED }),
                interleaved: true,
            };
        }
        // The GPU sums frames in pairs.
        Batch {
            frames: (bytes / (4 * samples + 8 * sums) / 2 * 2).clamp(1, BATCH_FRAMES).min(count),
            interleaved: false,
        }
    }

    /// Whether each frame has a bone of its own. Flow finds one for a whole block, so that its jitter cannot look like
    /// flow.
    pub fn bone_moves(&self) -> bool {
        match self.request.ensemble {
            Some(_) => self.request.supplied.len() == self.request.frames.count,
            None => self.bone_changes(),
        }
    }

    /// Whether the call has more than one bone.
    pub fn bone_changes(&self) -> bool {
        let (medium, supplied) = (&self.scene.plan.medium, self.request.supplied);
        let is_measured = supplied.first().is_none_or(|skull| self.refiner.is_some() && !skull.has_delay());
        medium.bone.as_ref().is_some_and(|bone| supplied.len() > 1 || is_measured && !bone.searches_once)
    }

    /// Sums the frames that are loaded into the back end's images from `first_image` on.
    pub fn sum(&mut self, loaded: Range<usize>, first_image: usize) -> Result<()> {
        let together = if self.bone_moves() { 1 } else { loaded.len() };
        for slots in batches(loaded.len(), together) {
            let frame = loaded.start + slots.start;
            if let Some(turn) = if self.bone_moves() { Some(frame) } else { self.placing.take() } {
                self.make_table(frame, slots.start, turn)?;
            }
            self.backend.mark(Stage::Summation)?;
            self.backend.sum(slots.clone(), first_image + slots.start)?;
        }
        Ok(())
    }

    /// Makes the image's table, as `place_layers` finds it.
    fn make_table(&mut self, frame: usize, slot: usize, turn: usize) -> Result<()> {
        let (layers, layering) = self.place_layers(frame, slot, turn)?;
        self.backend.make_table(ViewId::Image, &layers.image_columns()?, &layering)?;
        self.note_clipping(frame)
    }

    /// Finds or takes the surfaces of a frame that is loaded in `slot`, and gives them to the back end. `turn` is its
    /// place among those that are supplied.
    fn place_layers(&mut self, frame: usize, slot: usize, turn: usize) -> Result<(Layers<'a>, Layering)> {
        let mut layers = Layers::of_new_frame(self.scene, self.units);
        let skull = self.skull(&mut layers, turn, slot)?;
        // Every frame's surfaces are kept, and a spline takes eight times what its points do.
        memory::expect_room("surfaces", 8 * skull.as_ref().map_or(0, Skull::bytes))?;
        if let Some(skull) = skull {
            memory::push("surfaces", &mut self.findings.skulls, skull)?;
            memory::push("surfaces", &mut self.findings.skull_frames, frame)?;
        }
        self.backend.mark(Stage::TravelTimes)?;
        self.set_last_bone(&mut layers);
        if let Some(skull) = self.findings.skulls.last_mut().filter(|_| layers.is_too_rough()) {
            skull.add_doubt(Doubt::Rough);
        }
        let layering = layers.send(self.backend)?;
        Ok((layers, layering))
    }

    fn skull(&mut self, layers: &mut Layers, turn: usize, slot: usize) -> Result<Option<Skull>> {
        let supplied = self.request.supplied;
        let mut skull = match (supplied.get(turn).or(supplied.first()), self.search) {
            (Some(skull), _) => skull.clone(),
            (None, Some(search)) => {
                self.backend.mark(Stage::Surfaces)?;
                search.find(layers, slot, self.backend)?
            }
            (None, None) => return Ok(None),
        };
        if let Some(refiner) = self.refiner.filter(|_| !skull.has_delay()) {
            self.backend.mark(Stage::Surfaces)?;
            refiner.refine(&mut skull, layers, slot, self.backend)?;
        }
        Ok(Some(skull))
    }

    /// Checks the frame that was searched last. No table waits for this, so it is done while a GPU makes one.
    fn note_clipping(&mut self, frame: usize) -> Result<()> {
        if let Some(skull) = self.findings.skulls.last_mut().filter(|_| self.request.supplied.is_empty())
            && clipping::is_clipped(&self.scene.plan, self.request.frames, frame, skull, self.backend)?
        {
            skull.add_doubt(Doubt::Clipped);
        }
        Ok(())
    }

    pub fn set_last_bone(&self, layers: &mut Layers) {
        if let (Some(bone), Some(skull)) = (&self.scene.plan.medium.bone, self.findings.skulls.last()) {
            layers.set_skull(bone, skull);
        }
    }

    /// Copies the back end's images from `first_image` on into some frames of the result.
    pub fn download(&mut self, frames: Range<usize>, first_image: usize, image: &mut Target) -> Result<()> {
        let view = self.scene.view(ViewId::Image);
        self.backend.mark(Stage::Download)?;
        let (images, first) = (first_image..first_image + frames.len(), frames.start * view.kept);
        match image {
            Target::Host(image) => {
                let planes = self.backend.fetch(images)?;
                self.findings.saturated +=
                    image.write(first, view.tiles.pixels(), planes, self.resources.tuning.simd)?;
            }
            Target::Device(array) => self.backend.resident()?.deliver(Source::Images(images), array, first)?,
        }
        Ok(())
    }
}

/// `0..count` in runs of `length`.
pub fn batches(count: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).step_by(length).map(move |first| first..count.min(first + length))
}
