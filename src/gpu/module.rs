//! The kernels, loaded once for each GPU that has a session.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::{result, sys};
use once_cell::sync::OnceCell;

use super::context::{Context, Owned};
use super::errors::Checked;
use crate::error::Result;

macro_rules! ptx {
    ($name:literal) => {
        concat!(include_str!(concat!("../../kernels/ptx/", $name, ".ptx")), "\0")
    };
}

/// The kernels that every session needs, those that few do, those of volumes, and those of the caller's arrays.
const COMPUTE_75: [&str; 4] = [ptx!("module_75"), ptx!("extras_75"), ptx!("volume_75"), ptx!("resident_75")];
const COMPUTE_80: [&str; 4] = [ptx!("module_80"), ptx!("extras_80"), ptx!("volume_80"), ptx!("resident_80")];

/// The modules that are loaded, by ordinal and `oldest_ptx`. Loading one takes longer than the rest of an upload.
static LOADED: Mutex<BTreeMap<(usize, bool), Weak<Module>>> = Mutex::new(BTreeMap::new());

pub struct Module {
    module: Owned<sys::CUmodule>,
    extras: Deferred,
    volume: Deferred,
    resident: Deferred,
    pub context: Arc<Context>,
}

/// PTX that is loaded when the first of its kernels is wanted.
type Deferred = (&'static str, OnceCell<Owned<sys::CUmodule>>);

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
        let [ptx, deferred @ ..] =
            if oldest_ptx || context.properties.capability < 80 { COMPUTE_75 } else { COMPUTE_80 };
        let _entered = context.enter()?;
        let [extras, volume, resident] = deferred.map(|ptx| (ptx, OnceCell::new()));
        let module = Arc::new(Self { module: load(&context, ptx)?, extras, volume, resident, context });
        loaded.insert(key, Arc::downgrade(&module));
        Ok(module)
    }

    /// A kernel of `kernels/module.cu`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        find(&self.module, name)
    }

    /// A kernel of `kernels/extras.cu`.
    pub fn extra_kernel(&self, name: &str) -> Result<Kernel> {
        self.deferred(&self.extras, name)
    }

    /// A kernel of `kernels/volume.cu`.
    pub fn volume_kernel(&self, name: &str) -> Result<Kernel> {
        self.deferred(&self.volume, name)
    }

    /// A kernel of `kernels/resident.cu`.
    pub fn resident_kernel(&self, name: &str) -> Result<Kernel> {
        self.deferred(&self.resident, name)
    }

    fn deferred(&self, (ptx, module): &Deferred, name: &str) -> Result<Kernel> {
        find(module.get_or_try_init(|| load(&self.context, ptx))?, name)
    }
}

fn load(context: &Arc<Context>, ptx: &'static str) -> Result<Owned<sys::CUmodule>> {
    // SAFETY: the text ends in a zero, and `unload` frees what `load_data` makes.
    unsafe {
        let module = result::module::load_data(ptx.as_ptr().cast()).during("cuModuleLoadData")?;
        Ok(Owned::new(context, module, result::module::unload))
    }
}

fn find(module: &Owned<sys::CUmodule>, name: &str) -> Result<Kernel> {
    let name = CString::new(name).expect("no kernel's name has a zero");
    // SAFETY: the module is loaded.
    unsafe { result::module::get_function(module.handle, name) }.map(Kernel).during("cuModuleGetFunction")
}
