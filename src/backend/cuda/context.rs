//! A GPU's primary context, which we share with the host, and the ownership of what lives in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUresult};

use super::devices::Properties;
use super::errors::{Checked, poisons};
use crate::error::{Result, fail};

type Raw<T> = std::result::Result<T, DriverError>;

/// One reference to a primary context.
///
/// The host may reset the context at any time, which frees all that is in it and lets the same handles name other
/// things. So we keep a canary: one small allocation, whose buffer id the driver never gives out again.
pub struct Context {
    pub properties: Properties,
    handle: sys::CUcontext,
    /// The canary's address and buffer id.
    canary: Option<(sys::CUdeviceptr, u64)>,
    lost: AtomicBool,
}

// SAFETY: the driver lets any thread use a context.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

/// While this lives a context is the thread's current one. Then the caller's is again.
pub struct Entered(());

impl Entered {
    /// # Safety
    /// The handle must be valid.
    pub unsafe fn push(context: sys::CUcontext) -> Raw<Self> {
        // SAFETY: the caller vouches for the handle.
        unsafe { sys::cuCtxPushCurrent_v2(context) }.result().map(|()| Self(()))
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        // SAFETY: this pops what `push` pushed. Nothing more can be done if that fails.
        unsafe { sys::cuCtxPopCurrent_v2(&mut std::ptr::null_mut()) };
    }
}

fn buffer_id(address: sys::CUdeviceptr) -> Raw<u64> {
    let mut id = 0u64;
    // SAFETY: this attribute is 64 bits, and the driver checks the address.
    unsafe {
        sys::cuPointerGetAttribute(
            (&raw mut id).cast(),
            sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_BUFFER_ID,
            address,
        )
    }
    .result()?;
    Ok(id)
}

impl Context {
    pub fn retain(ordinal: usize) -> Result<Arc<Self>> {
        let properties = Properties::of(ordinal)?;
        // SAFETY: the driver gave the device's handle, and `drop` releases the context once.
        let handle = unsafe { result::primary_ctx::retain(properties.handle) }.during("cuDevicePrimaryCtxRetain")?;
        let mut context = Self { properties, handle, canary: None, lost: AtomicBool::new(false) };
        let _entered = context.push().during("cuCtxPushCurrent")?;
        // SAFETY: the context is current, and the memory is never read.
        let address = unsafe { result::malloc_sync(1) }.during("cuMemAlloc")?;
        let id = buffer_id(address).inspect_err(|_| {
            // SAFETY: it was just allocated, and nothing else knows of it.
            let _ = unsafe { result::free_sync(address) };
        });
        context.canary = Some((address, id.during("cuPointerGetAttribute")?));
        Ok(Arc::new(context))
    }

    fn push(&self) -> Raw<Entered> {
        // SAFETY: a retained primary context's handle stays valid, even across a reset.
        unsafe { Entered::push(self.handle) }
    }

    /// `None` if the context has been reset.
    fn try_enter(&self) -> Raw<Option<Entered>> {
        let Some((address, id)) = self.canary.filter(|_| !self.lost.load(Ordering::Relaxed)) else { return Ok(None) };
        match self.push().and_then(|entered| Ok((entered, buffer_id(address)?))) {
            Ok((entered, found)) if found == id => return Ok(Some(entered)),
            Ok(_)
            | Err(DriverError(
                CUresult::CUDA_ERROR_INVALID_VALUE
                | CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED
                | CUresult::CUDA_ERROR_INVALID_CONTEXT,
            )) => {}
            Err(error) => return Err(error),
        }
        self.lost.store(true, Ordering::Relaxed);
        Ok(None)
    }

    /// Whether the context has been reset since it was retained.
    pub fn is_lost(&self) -> Result<bool> {
        Ok(self.try_enter().during("cuCtxPushCurrent or cuPointerGetAttribute")?.is_none())
    }

    pub fn enter(&self) -> Result<Entered> {
        let Some(entered) = self.try_enter().during("cuCtxPushCurrent or cuPointerGetAttribute")? else {
            fail!(Gpu, "The GPU was reset during the call. Call again: the session will be rebuilt.");
        };
        Ok(entered)
    }

    /// Frees something in its own context, unless a reset has already done so.
    fn dispose(&self, free: impl FnOnce() -> Raw<()>) {
        // One more try keeps a passing failure from leaking the memory for good.
        let entered = self.try_enter().or_else(|error| if poisons(error.0) { Err(error) } else { self.try_enter() });
        if let Ok(Some(_entered)) = entered {
            // There is nobody to tell of a failure, and trying again might free twice.
            let _ = free();
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some((address, _)) = self.canary {
            // SAFETY: `dispose` has checked that the canary is still ours.
            self.dispose(|| unsafe { result::free_sync(address) });
        }
        // SAFETY: this matches the retain, which a reset does not undo.
        let _ = unsafe { result::primary_ctx::release(self.properties.handle) };
    }
}

/// A handle that is freed once, in its own context.
pub struct Owned<H: Copy> {
    pub handle: H,
    free: unsafe fn(H) -> Raw<()>,
    context: Arc<Context>,
}

// SAFETY: the driver lets any thread use its handles.
unsafe impl<H: Copy> Send for Owned<H> {}
// SAFETY: as above.
unsafe impl<H: Copy> Sync for Owned<H> {}

impl<H: Copy> Owned<H> {
    /// # Safety
    /// `handle` must be new in `context`, and `free` the function that frees it.
    pub unsafe fn new(context: &Arc<Context>, handle: H, free: unsafe fn(H) -> Raw<()>) -> Self {
        Self { handle, free, context: context.clone() }
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: see `new`.
        self.context.dispose(|| unsafe { (self.free)(self.handle) });
    }
}
