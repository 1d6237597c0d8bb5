//! Streams and events. The context must be current for all of it.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{result, sys};

use super::buffers::{Address, Allocator, Buffer, Pinned};
use super::context::{Context, Owned};
use super::errors::Checked;
use super::module::Kernel;
use crate::error::Result;

/// A queue of work that belongs to one session, and does not wait for anybody else's.
pub struct Stream(Owned<sys::CUstream>);

/// A point in a stream.
pub struct Event(Owned<sys::CUevent>);

/// The size of a launch.
pub struct Launch {
    pub blocks: [usize; 3],
    pub threads: usize,
    pub shared_bytes: usize,
}

impl Launch {
    pub fn new(blocks: [usize; 3], threads: usize) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }
}

impl Stream {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let handle = result::stream::create(result::stream::StreamKind::NonBlocking).during("cuStreamCreate")?;
        // SAFETY: `destroy` frees what `create` makes.
        Ok(Self(unsafe { Owned::new(context, handle, result::stream::destroy) }))
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        unsafe { result::stream::synchronize(self.0.handle) }.during("cuStreamSynchronize")
    }

    pub fn record(&self, event: &Event) -> Result<()> {
        // SAFETY: both are live.
        unsafe { result::event::record(event.0.handle, self.0.handle) }.during("cuEventRecord")
    }

    /// Holds later work back until `event`.
    pub fn wait(&self, event: &Event) -> Result<()> {
        // SAFETY: both are live.
        unsafe {
            result::stream::wait_event(self.0.handle, event.0.handle, sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT)
        }
        .during("cuStreamWaitEvent")
    }

    /// Queues a copy of ordinary memory to the start of `buffer`.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, values: &[T]) -> Result<()> {
        self.write_at(buffer, 0, values)
    }

    /// The same from its `first` value on.
    pub fn write_at<T: Pod>(&self, buffer: &Buffer<T>, first: usize, values: &[T]) -> Result<()> {
        assert!(first + values.len() <= buffer.len());
        if values.is_empty() {
            return Ok(());
        }
        // SAFETY: the buffer is long enough, and the driver has taken its copy of pageable memory when this returns.
        unsafe { self.copy_in(buffer.at(first), values) }
    }

    /// A new buffer that will hold `values`.
    pub fn upload<T: Pod>(&self, allocator: &Allocator, what: &str, values: &[T]) -> Result<Buffer<T>> {
        let buffer = allocator.buffer(what, values.len())?;
        self.write(&buffer, values)?;
        Ok(buffer)
    }

    /// # Safety
    /// There must be room at `target`. If `values` is pinned, it must stay as it is until the copy has run.
    pub unsafe fn copy_in<T: Pod>(&self, target: Address, values: &[T]) -> Result<()> {
        // SAFETY: the caller vouches for both ends.
        unsafe { result::memcpy_htod_async(target, values, self.0.handle) }.during("cuMemcpyHtoDAsync")
    }

    /// # Safety
    /// There must be so many values at `source`. `values` must be pinned, and left alone until the copy has run.
    pub unsafe fn copy_out<T: Pod>(&self, values: &mut [T], source: Address) -> Result<()> {
        // SAFETY: the caller vouches for both ends.
        unsafe { result::memcpy_dtoh_async(values, source, self.0.handle) }.during("cuMemcpyDtoHAsync")
    }

    pub fn zero<T: Pod>(&self, buffer: &Buffer<T>) -> Result<()> {
        self.zero_part(buffer, 0..buffer.len())
    }

    pub fn zero_part<T: Pod>(&self, buffer: &Buffer<T>, part: Range<usize>) -> Result<()> {
        assert!(part.end <= buffer.len());
        // SAFETY: the part is in the buffer, and zeros are a `T`.
        unsafe { result::memset_d8_async(buffer.at(part.start), 0, part.len() * size_of::<T>(), self.0.handle) }
            .during("cuMemsetD8Async")
    }

    /// Waits for the stream, and brings back a part of `buffer` through `download`.
    pub fn read<'p, T: Pod>(
        &self,
        buffer: &Buffer<T>,
        part: Range<usize>,
        download: &'p mut Pinned,
    ) -> Result<&'p [T]> {
        self.read_parts(buffer, [part].into_iter(), download)
    }

    /// The same for several parts, which it joins.
    pub fn read_parts<'p, T: Pod>(
        &self,
        buffer: &Buffer<T>,
        parts: impl Iterator<Item = Range<usize>> + Clone,
        download: &'p mut Pinned,
    ) -> Result<&'p [T]> {
        // SAFETY: the context is current, so it was not reset. Only this function uses that memory, and it waits.
        let (values, mut done) = (unsafe { download.values(parts.clone().map(|part| part.len()).sum()) }, 0);
        for part in parts {
            assert!(part.end <= buffer.len());
            // SAFETY: as above, and the part is in the buffer.
            unsafe { self.copy_out(&mut values[done..][..part.len()], buffer.at(part.start)) }?;
            done += part.len();
        }
        self.synchronize()?;
        Ok(values)
    }

    /// # Safety
    /// `P` must have the layout of the kernel's one parameter, and the addresses in it must cover what this launch touches.
    pub unsafe fn launch<P>(&self, kernel: Kernel, size: Launch, params: &P) -> Result<()> {
        let [x, y, z] = size.blocks.map(|blocks| blocks as u32);
        let mut pointers = [std::ptr::from_ref(params).cast_mut().cast()];
        // SAFETY: the caller vouches for the parameter, which the driver copies before it returns.
        unsafe {
            result::launch_kernel(
                kernel.0,
                (x, y, z),
                (size.threads as u32, 1, 1),
                size.shared_bytes as u32,
                self.0.handle,
                &mut pointers,
            )
        }
        .during("cuLaunchKernel")
    }
}

impl Event {
    pub fn new(context: &Arc<Context>, timed: bool) -> Result<Self> {
        let flags =
            if timed { sys::CUevent_flags::CU_EVENT_DEFAULT } else { sys::CUevent_flags::CU_EVENT_DISABLE_TIMING };
        // SAFETY: `destroy` frees what `create` makes.
        Ok(Self(unsafe {
            Owned::new(context, result::event::create(flags).during("cuEventCreate")?, result::event::destroy)
        }))
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { result::event::synchronize(self.0.handle) }.during("cuEventSynchronize")
    }

    /// Both events must have been reached.
    pub fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        // SAFETY: both are live.
        Ok(f64::from(unsafe { result::event::elapsed(earlier.0.handle, self.0.handle) }.during("cuEventElapsedTime")?)
            * 1e-3)
    }
}
