//! Device memory and pinned host memory. The context must be current for all of it.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Pod;
use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};

use super::context::{Context, Owned};
use super::errors::Checked;
use crate::backend::{Footprint, Resources};
use crate::error::Result;
use crate::memory;

/// A device address, as a kernel's parameter; 0 for none.
pub type Address = sys::CUdeviceptr;

/// Allocates for one session, and keeps its account.
pub struct Allocator {
    context: Arc<Context>,
    resources: Resources,
    device_bytes: Arc<AtomicUsize>,
    pinned_bytes: Arc<AtomicUsize>,
}

/// Bytes on an account, until this is dropped.
struct Charge(Arc<AtomicUsize>, usize);

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::Relaxed);
    }
}

/// Device memory for values of `T`. It starts empty.
pub struct Buffer<T> {
    memory: Option<(Owned<Address>, Charge)>,
    values: PhantomData<T>,
}

/// Host memory that the device can copy to and from at full speed. It starts empty.
#[derive(Default)]
pub struct Pinned(Option<(Owned<*mut c_void>, Charge)>);

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self { memory: None, values: PhantomData }
    }
}

impl<T> Buffer<T> {
    pub fn len(&self) -> usize {
        self.memory.as_ref().map_or(0, |(_, charge)| charge.1 / size_of::<T>())
    }

    /// The address of the value at `index`; 0 if the buffer is empty.
    pub fn at(&self, index: usize) -> Address {
        assert!(index <= self.len());
        self.memory.as_ref().map_or(0, |(memory, _)| memory.handle + (index * size_of::<T>()) as Address)
    }
}

impl Pinned {
    /// The first `count` values.
    ///
    /// # Safety
    /// The context must not have been reset, and no queued copy may use the memory while it is written.
    pub unsafe fn values<T: Pod>(&mut self, count: usize) -> &mut [T] {
        let (memory, charge) = self.0.as_ref().expect("it has been reserved");
        assert!(count * size_of::<T>() <= charge.1);
        // SAFETY: the memory is ours, page-aligned and long enough, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts_mut(memory.handle.cast(), count) }
    }
}

impl Allocator {
    pub fn new(context: Arc<Context>, resources: Resources) -> Self {
        Self { context, resources, device_bytes: Arc::default(), pinned_bytes: Arc::default() }
    }

    pub fn footprint(&self) -> Footprint {
        Footprint {
            device_bytes: self.device_bytes.load(Ordering::Relaxed),
            host_bytes: self.pinned_bytes.load(Ordering::Relaxed),
        }
    }

    fn charge(&self, account: &Arc<AtomicUsize>, bytes: usize) -> Charge {
        self.resources.count_allocation();
        account.fetch_add(bytes, Ordering::Relaxed);
        Charge(account.clone(), bytes)
    }

    pub fn buffer<T>(&self, what: &str, count: usize) -> Result<Buffer<T>> {
        let mut buffer = Buffer::default();
        self.grow(&mut buffer, what, count)?;
        Ok(buffer)
    }

    /// Makes `buffer` hold at least `count` values. Its content is not kept, but a failure leaves it as it was.
    pub fn grow<T>(&self, buffer: &mut Buffer<T>, what: &str, count: usize) -> Result<()> {
        /// The driver rounds up, and keeps some memory for itself.
        const SLACK_BYTES: usize = 64 << 20;
        if count <= buffer.len() {
            return Ok(());
        }
        let bytes = count.saturating_mul(size_of::<T>());
        // SAFETY: the pipeline writes every buffer before it reads it.
        let address = unsafe { result::malloc_sync(bytes) };
        if address == Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY))
            && result::mem_get_info().is_ok_and(|(free, _)| bytes.saturating_add(SLACK_BYTES) > free)
        {
            return Err(memory::exhausted("GPU", what, bytes));
        }
        // SAFETY: `free_sync` frees what `malloc_sync` makes.
        let memory = unsafe { Owned::new(&self.context, address.during("cuMemAlloc")?, result::free_sync) };
        buffer.memory = Some((memory, self.charge(&self.device_bytes, bytes)));
        Ok(())
    }

    /// As `grow`, for pinned memory.
    pub fn grow_pinned(&self, pinned: &mut Pinned, what: &str, bytes: usize) -> Result<()> {
        if pinned.0.as_ref().map_or(0, |(_, charge)| charge.1) < bytes {
            memory::expect_room(what, bytes)?;
            // SAFETY: `free_host` frees what `malloc_host` makes. No flag is set: write-combined memory is slow to read.
            let memory = unsafe {
                Owned::new(&self.context, result::malloc_host(bytes, 0).during("cuMemHostAlloc")?, result::free_host)
            };
            pinned.0 = Some((memory, self.charge(&self.pinned_bytes, bytes)));
        }
        Ok(())
    }
}
