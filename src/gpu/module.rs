//! The kernels, loaded once for each GPU that has a session.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::{result, sys};

use super::context::{Context, Owned};
use super::errors::Checked;
use crate::model::Result;

const COMPUTE_75: &str = concat!(include_str!("../../kernels/ptx/compute_75.ptx"), "\0");
const COMPUTE_80: &str = concat!(include_str!("../../kernels/ptx/compute_80.ptx"), "\0");

/// The modules that are loaded, by ordinal and `oldest_ptx`. Loading one takes longer than the rest of an upload.
static LOADED: Mutex<BTreeMap<(usize, bool), Weak<Module>>> = Mutex::new(BTreeMap::new());

pub struct Module {
    module: Owned<sys::CUmodule>,
    pub context: Arc<Context>,
}

/// A kernel. Its holder must keep the module.
#[derive(Clone, Copy)]
pub struct Kernel(pub(super) sys::CUfunction);

// SAFETY: the driver lets any thread launch a kernel.
unsafe impl Send for Kernel {}

impl Module {
    pub fn shared(ordinal: usize, oldest_ptx: bool) -> Result<Arc<Self>> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (ordinal, oldest_ptx);
        if let Some(module) = loaded.get(&key).and_then(Weak::upgrade)
            && !module.context.is_lost()?
        {
            return Ok(module);
        }
        let context = Context::retain(ordinal)?;
        let ptx = if oldest_ptx || context.properties.capability < 80 { COMPUTE_75 } else { COMPUTE_80 };
        let _entered = context.enter()?;
        // SAFETY: the text ends in a zero, and `unload` frees what `load_data` makes.
        let module = unsafe {
            Owned::new(
                &context,
                result::module::load_data(ptx.as_ptr().cast()).during("cuModuleLoadData")?,
                result::module::unload,
            )
        };
        let module = Arc::new(Self { module, context });
        loaded.insert(key, Arc::downgrade(&module));
        Ok(module)
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = CString::new(name).expect("no kernel's name has a zero");
        // SAFETY: the module is loaded.
        unsafe { result::module::get_function(self.module.handle, name) }.map(Kernel).during("cuModuleGetFunction")
    }
}
