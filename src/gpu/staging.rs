//! Copies frames from the host's array into pinned memory on several threads, sending each part on as it is ready.
//!
//! The host's own memory is never registered with CUDA: that is slower, and the host may free it at any time.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::buffers::Buffer;
use super::stream::Stream;
use crate::backend::Resources;
use crate::model::{Frames, Numbers, Result};

/// Samples that a thread takes at a time.
const PIECE_SAMPLES: usize = 32 << 10;
/// A copy to the device costs about as much to start as this many bytes take to cross.
const LEAST_COPY_BYTES: usize = 512 << 10;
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
    pub target: &'a Buffer<u8>,
    pub stream: &'a Stream,
    pub resources: &'a Resources,
}

/// Starts `count` threads on `work`. Each wakes two more, so the caller pays for one waking only.
fn fan_out<'s>(scope: &rayon::Scope<'s>, count: usize, work: &'s (dyn Fn() + Sync)) {
    if count > 0 {
        scope.spawn(move |scope| {
            fan_out(scope, count / 2, work);
            fan_out(scope, (count - 1) / 2, work);
            work();
        });
    }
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
    pub fn samples(&self) -> usize {
        self.traces.len() * self.planes * plane_stride(self.frames.shape[0])
    }

    /// Fills `pinned` and queues its copy. False if a value did not fit.
    ///
    /// # Safety
    /// `pinned` must stay as it is until the stream has run the copies.
    pub unsafe fn send<T: Sample>(&self, pinned: &mut [T]) -> Result<bool> {
        assert!(pinned.len() == self.samples() && size_of_val(pinned) <= self.target.len());
        let trace_samples = self.planes * plane_stride(self.frames.shape[0]);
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
        let fill_all = || while fill_next() {};

        let helpers = (self.resources.tuning.threads.min(MOST_THREADS) - 1).min(done.len() / 4);
        self.resources.workers.pool().in_place_scope(|scope| {
            fan_out(scope, helpers, &fill_all);
            let (mut ready, mut sent) = (0, 0);
            while sent < total && fits.load(Ordering::Relaxed) {
                ready += done[ready..].iter().take_while(|done| done.load(Ordering::Acquire)).count();
                let filled = total.min(ready * piece_samples);
                if filled == total || (filled - sent) * size_of::<T>() >= LEAST_COPY_BYTES {
                    // SAFETY: these pieces are finished and no thread holds them; the target's length was checked.
                    unsafe {
                        self.stream.copy_in(
                            self.target.at(sent * size_of::<T>()),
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
        let samples = self.frames.shape[0];
        self.resources.tuning.simd.run(
            #[inline(always)]
            || {
                let mut fits = true;
                for (index, plane) in piece.chunks_mut(plane_stride(samples)).enumerate() {
                    let source = self.frames.plane(index % self.planes);
                    let (values, padding) = plane.split_at_mut(if source.is_some() { samples } else { 0 });
                    if let Some(source) = source {
                        fits &= T::convert(source, self.frames.start(first_trace + index / self.planes), values);
                    }
                    padding.fill(T::zeroed());
                }
                fits
            },
        )
    }
}
