//! Copies frames from the host's array into pinned memory on several threads, sending each part on as it is ready.
//!
//! The host's own memory is never registered with CUDA: that is slower, and the host may free it at any time.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::buffers::Address;
use super::stream::Stream;
use crate::backend::{Resources, cache};
use crate::error::Result;
use crate::model::{Frames, Numbers};

/// Samples that a thread takes at a time.
const PIECE_SAMPLES: usize = 32 << 10;
/// Samples that are converted in the cache and then streamed out.
const RUN_SAMPLES: usize = 128;
/// The size of a copy to the device. A small one costs more to start than to run, and a large one starts late.
const COPY_BYTES: RangeInclusive<usize> = 256 << 10..=2 << 20;
/// More threads than this only queue for the host's memory.
const MOST_THREADS: usize = 12;

/// A form that samples cross the bus in. Both give the kernels the same values.
pub trait Sample: Pod + Send + Sync {
    /// False if a value does not fit.
    fn convert(from: Numbers, start: usize, to: &mut [Self]) -> bool;
}

impl Sample for i16 {
    #[inline(always)]
    fn convert(from: Numbers, start: usize, to: &mut [Self]) -> bool {
        from.copy_as_i16(start, to)
    }
}

impl Sample for f32 {
    #[inline(always)]
    fn convert(from: Numbers, start: usize, to: &mut [Self]) -> bool {
        from.copy_as_f32(start, to)
    }
}

/// The samples of one plane of a trace on the device, with zeros up to a multiple of 16 bytes.
pub fn plane_stride(samples: usize) -> usize {
    samples.next_multiple_of(8)
}

pub struct Transfer<'a> {
    pub frames: &'a Frames<'a>,
    pub traces: Range<usize>,
    pub planes: usize,
    /// Those that are taken from each trace.
    pub samples: Range<usize>,
    /// Where they go, and the bytes of room there.
    pub target: (Address, usize),
    pub stream: &'a Stream,
    pub resources: &'a Resources,
}

/// Sets its flag when dropped, so that even a panic leaves nobody waiting.
struct Done<'a>(&'a AtomicBool);

impl Drop for Done<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
    }
}

impl Transfer<'_> {
    /// The samples that the traces take on the device.
    pub fn count(&self) -> usize {
        self.traces.len() * self.planes * plane_stride(self.samples.len())
    }

    /// Fills `pinned` and queues its copy. False if a value did not fit.
    ///
    /// # Safety
    /// `pinned` must stay as it is until the stream has run the copies.
    pub unsafe fn send<T: Sample>(&self, pinned: &mut [T]) -> Result<bool> {
        assert!(pinned.len() == self.count() && size_of_val(pinned) <= self.target.1);
        let trace_samples = self.planes * plane_stride(self.samples.len());
        let piece_traces = PIECE_SAMPLES.div_ceil(trace_samples);
        let (piece_samples, total, start) = (piece_traces * trace_samples, pinned.len(), pinned.as_mut_ptr());
        let done: Vec<AtomicBool> = (0..total.div_ceil(piece_samples)).map(|_| AtomicBool::new(false)).collect();
        // SAFETY: this is `pinned` again, borrowed from the pointer that the copies below also use.
        let pieces =
            Mutex::new(unsafe { std::slice::from_raw_parts_mut(start, total) }.chunks_mut(piece_samples).enumerate());
        let fits = AtomicBool::new(true);
        let fill_next = || {
            let Some((index, piece)) = pieces.lock().unwrap_or_else(PoisonError::into_inner).next() else {
                return false;
            };
            let _done = Done(&done[index]);
            if fits.load(Ordering::Relaxed) && !self.fill(self.traces.start + index * piece_traces, piece) {
                fits.store(false, Ordering::Relaxed);
            }
            true
        };
        let least_copy_bytes = (size_of::<T>() * total / 16).clamp(*COPY_BYTES.start(), *COPY_BYTES.end());

        let helpers = (self.resources.tuning.threads.min(MOST_THREADS) - 1).min(done.len() / 4);
        self.resources.workers.pool().in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| while fill_next() {}));
            let (mut ready, mut sent) = (0, 0);
            while sent < total && fits.load(Ordering::Relaxed) {
                ready += done[ready..].iter().take_while(|done| done.load(Ordering::Acquire)).count();
                let filled = total.min(ready * piece_samples);
                if filled == total || (filled - sent) * size_of::<T>() >= least_copy_bytes {
                    // SAFETY: these pieces are finished and no thread holds them; the target's length was checked.
                    unsafe {
                        self.stream.copy_in(
                            self.target.0 + (sent * size_of::<T>()) as Address,
                            std::slice::from_raw_parts(start.add(sent), filled - sent),
                        )
                    }?;
                    sent = filled;
                } else if !fill_next() {
                    std::hint::spin_loop();
                }
            }
            Ok(())
        })?;
        Ok(fits.into_inner())
    }

    fn fill<T: Sample>(&self, first_trace: usize, piece: &mut [T]) -> bool {
        let (samples, is_whole) = (self.samples.len(), self.samples.len() == self.frames.shape[0]);
        // Ahead of a part of a trace lies the same part of a later one.
        let step = if is_whole { 1 } else { self.frames.real.bytes(0..self.frames.shape[0]).len() };
        let ahead = cache::PAGE_BYTES.next_multiple_of(step);
        self.resources.tuning.simd.run(
            #[inline(always)]
            || {
                let (mut fits, mut run) = (true, [T::zeroed(); RUN_SAMPLES]);
                for (index, plane) in piece.chunks_mut(plane_stride(samples)).enumerate() {
                    let Some(source) = self.frames.plane(index % self.planes) else {
                        plane.fill(T::zeroed());
                        continue;
                    };
                    let start = self.frames.start(first_trace + index / self.planes) + self.samples.start;
                    for (first, target) in (0..).step_by(RUN_SAMPLES).zip(plane.chunks_mut(RUN_SAMPLES)) {
                        let count = RUN_SAMPLES.min(samples - first);
                        cache::prefetch_ahead(source.bytes(start + first..start + first + count), ahead);
                        fits &= T::convert(source, start + first, &mut run[..count]);
                        run[count..target.len()].fill(T::zeroed());
                        cache::write_around(bytemuck::cast_slice_mut(target), bytemuck::cast_slice(&run));
                    }
                }
                cache::finish_writes();
                fits
            },
        )
    }
}
