//! The order in which frames go up and become baseband, and the head start of a frame that is searched.
//!
//! The search needs only the start of each trace. So that goes up first, and the whole frame follows during the search. How
//! far the search listens is learnt from the frame before. It counts only if it saw the bits that the whole frame gives.

use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::buffers::Pinned;
use super::device::Device;
use super::stream::{Event, Stream};
use super::upload::{Uploaded, Uploader};
use crate::backend::{Backend, Batch, FRACTION_BITS, Stage};
use crate::error::Result;
use crate::plan::Frames;

/// The words of a report: the search's latest delay, and two peaks.
const LATEST: usize = 0;
const HEAD_PEAK: usize = 1;
const WHOLE_PEAK: usize = 2;

pub struct Loader {
    whole: Uploader,
    head: Uploader,
    /// Frames go up on a stream of their own, beside the sums of the frames before.
    pub uploads: Arc<Stream>,
    uploaded: Event,
    demodulated: Event,
    /// The samples of a head, once a search has shown how many it needs.
    head_samples: Option<usize>,
    /// Whether a frame's greatest sample has lain past its head, which gives the head another scale.
    is_loud_late: bool,
    report: Pinned,
    reported: Event,
}

/// A longer head is not worth sending twice.
fn longest_head(frames: &Frames) -> usize {
    frames.shape[0] * 3 / 5
}

impl Loader {
    pub fn new(device: &Device) -> Result<Self> {
        let context = &device.module.context;
        Ok(Self {
            whole: Uploader::default(),
            head: Uploader::default(),
            uploads: Arc::new(Stream::new(context)?),
            uploaded: Event::new(context, false)?,
            demodulated: Event::new(context, false)?,
            head_samples: None,
            is_loud_late: false,
            report: Pinned::default(),
            reported: Event::new(context, false)?,
        })
    }

    pub fn reserve(&mut self, device: &Device, frames: &Frames, batch: Batch) -> Result<()> {
        let planes = batch.frames * frames.traces() * device.scene.band.signal.planes();
        self.whole.reserve(&device.allocator, frames, planes, frames.shape[0])
    }
}

impl Gpu {
    pub(super) fn load_whole(&mut self, frames: &Frames, range: Range<usize>) -> Result<()> {
        self.mark(Stage::Upload)?;
        let (device, loader) = (&self.device, &mut self.loader);
        let uploaded = if let Some(porter) = self.porter.as_ref().filter(|_| frames.resident.is_some()) {
            loader.whole.borrow(device, porter, frames, range)?
        } else {
            loader.uploads.synchronize()?;
            loader.uploads.wait(&loader.demodulated)?;
            // SAFETY: the stream was just waited for.
            let uploaded = unsafe { loader.whole.send(device, &loader.uploads, frames, range, frames.shape[0]) }?;
            self.await_upload()?;
            uploaded
        };
        self.mark(Stage::Demodulation)?;
        self.demodulator.find_peaks(&self.device, uploaded)?;
        self.demodulate(uploaded)
    }

    fn await_upload(&self) -> Result<()> {
        self.loader.uploads.record(&self.loader.uploaded)?;
        self.device.stream.wait(&self.loader.uploaded)
    }

    fn demodulate(&mut self, uploaded: Uploaded) -> Result<()> {
        self.demodulator.demodulate(&self.device, uploaded)?;
        self.device.stream.record(&self.loader.demodulated)
    }

    /// See [`Backend::load_and_search`].
    pub(super) fn load_searching(
        &mut self,
        frames: &Frames,
        search: &mut dyn FnMut(&mut dyn Backend) -> Result<()>,
    ) -> Result<bool> {
        let device = self.device.clone();
        if frames.resident.is_some() || device.scene.volume.is_some() || self.loader.is_loud_late {
            return self.load_whole(frames, 0..1).map(|()| false);
        }
        let planes = frames.traces() * device.scene.band.signal.planes();
        self.loader.head.reserve(&device.allocator, frames, planes, longest_head(frames))?;
        device.allocator.grow_pinned(&mut self.loader.report, "scales", size_of::<[i32; 3]>())?;
        device.stream.zero(&self.looker.latest)?;
        let head = self.loader.head_samples;
        if let Some(samples) = head {
            self.search_head(frames, samples, search)?;
        } else {
            self.load_whole(frames, 0..1)?;
            search(self)?;
            self.report(LATEST)?;
        }
        self.loader.reported.synchronize()?;
        // SAFETY: the context is current, and the copies have run.
        let report = unsafe { self.loader.report.values::<u32>(3) };
        let (band, exponent) = (&device.scene.band, |peak: u32| peak >> (f32::MANTISSA_DIGITS - 1));
        let needed = (((report[LATEST] >> FRACTION_BITS) as usize + 2).div_ceil(band.up) + band.length) * band.down;
        self.loader.is_loud_late = head.is_some() && exponent(report[HEAD_PEAK]) != exponent(report[WHOLE_PEAK]);
        // A little more lets the bone move.
        self.loader.head_samples =
            Some((needed + needed / 16).next_multiple_of(16)).filter(|&samples| samples <= longest_head(frames));
        Ok(head.is_none_or(|samples| needed <= samples) && !self.loader.is_loud_late)
    }

    fn search_head(
        &mut self,
        frames: &Frames,
        samples: usize,
        search: &mut dyn FnMut(&mut dyn Backend) -> Result<()>,
    ) -> Result<()> {
        let (device, uploads) = (self.device.clone(), self.loader.uploads.clone());
        self.mark(Stage::Upload)?;
        // SAFETY: the last call waited for the stream as it ended.
        let head = unsafe { self.loader.head.send(&device, &uploads, frames, 0..1, samples) }?;

        let (mut whole, mut sent) = (std::mem::take(&mut self.loader.whole), None);
        let searched = self.await_upload().and_then(|()| {
            device.resources.workers.pool().in_place_scope(|scope| {
                scope.spawn(|_| {
                    // SAFETY: as above.
                    let send = |_entered| unsafe { whole.send(&device, &uploads, frames, 0..1, frames.shape[0]) };
                    sent = Some(device.module.context.enter().and_then(send));
                });
                self.mark(Stage::Demodulation)?;
                self.demodulator.find_peaks(&device, head)?;
                self.demodulate(head)?;
                search(self)
            })
        });
        self.loader.whole = whole;
        searched?;
        let uploaded = sent.expect("the scope has ended")?;

        self.mark(Stage::Upload)?;
        self.report(LATEST)?;
        self.report(HEAD_PEAK)?;
        self.await_upload()?;
        self.mark(Stage::Demodulation)?;
        self.demodulator.find_peaks(&device, uploaded)?;
        self.report(WHOLE_PEAK)?;
        self.demodulate(uploaded)
    }

    /// Queues the copy of one word of the report.
    fn report(&mut self, word: usize) -> Result<()> {
        let source = if word == LATEST { self.looker.latest.at(0) } else { self.demodulator.baseband.peaks.at(0) };
        // SAFETY: both buffers have a word. The report is not touched until `reported` is reached, or the call has ended.
        unsafe { self.device.stream.copy_out(&mut self.loader.report.values::<u32>(3)[word..=word], source) }?;
        self.device.stream.record(&self.loader.reported)
    }
}
