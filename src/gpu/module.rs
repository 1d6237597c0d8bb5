//! The kernels, each loaded when a session on its GPU first wants it.
//!
//! The driver compiles all the PTX that it is given, which takes seconds for a whole file. So it gets one kernel at a time.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::{result, sys};

use super::context::{Context, Owned};
use super::errors::Checked;
use crate::error::Result;

/// What one `.cu` file compiles to, for compute capability 7.5 and for 8.0.
#[derive(Clone, Copy)]
pub struct Ptx(&'static [&'static str; 2]);

macro_rules! ptx {
    ($($constant:ident = $name:literal),*) => {
        impl Ptx {
            $(pub const $constant: Self = {
                static TEXTS: [&str; 2] = [
                    include_str!(concat!("../../kernels/ptx/", $name, "_75.ptx")),
                    include_str!(concat!("../../kernels/ptx/", $name, "_80.ptx")),
                ];
                Self(&TEXTS)
            };)*
        }
    };
}

ptx! {
    DEMODULATE = "demodulate",
    ENSEMBLE = "ensemble",
    EXPORT = "export",
    FLOW = "flow",
    RECEIVERS = "receivers",
    RESIDENT = "resident",
    SCREEN = "screen",
    SUM = "sum",
    TRAVEL = "travel",
    VOLUME = "volume"
}

/// By ordinal and `oldest_ptx`. Sessions share them, since loading a kernel takes longer than the rest of an upload.
static LOADED: Mutex<BTreeMap<(usize, bool), Weak<Module>>> = Mutex::new(BTreeMap::new());

pub struct Module {
    kernels: Mutex<BTreeMap<String, (Kernel, Owned<sys::CUmodule>)>>,
    is_oldest: bool,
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
        let is_oldest = oldest_ptx || context.properties.capability < 80;
        let module = Arc::new(Self { kernels: Mutex::default(), is_oldest, context });
        loaded.insert(key, Arc::downgrade(&module));
        Ok(module)
    }

    /// The context must be current.
    pub fn kernel(&self, ptx: Ptx, name: &str) -> Result<Kernel> {
        self.kernel_with_shared(ptx, name, 0)
    }

    /// One that may ask for so much shared memory, which must be the same each time.
    pub fn kernel_with_shared(&self, ptx: Ptx, name: &str, shared_bytes: usize) -> Result<Kernel> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(kernel, _)) = kernels.get(name) {
            return Ok(kernel);
        }
        let text = |text: &str| CString::new(text).expect("PTX has no zero");
        let code = text(&with_one_kernel(ptx.0[usize::from(!self.is_oldest)], name));
        // SAFETY: the text ends in a zero, `unload` frees what `load_data` makes, and the function is that module's.
        unsafe {
            let module = result::module::load_data(code.as_ptr().cast()).during("cuModuleLoadData")?;
            let module = Owned::new(&self.context, module, result::module::unload);
            let function = result::module::get_function(module.handle, text(name)).during("cuModuleGetFunction")?;
            if shared_bytes > 0 {
                let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                sys::cuFuncSetAttribute(function, most, shared_bytes as i32).result().during("cuFuncSetAttribute")?;
            }
            kernels.insert(name.into(), (Kernel(function), module));
            Ok(Kernel(function))
        }
    }
}

/// PTX without its other kernels. Each ends with a brace on a line of its own.
fn with_one_kernel(ptx: &str, name: &str) -> String {
    const BEGIN: &str = ".visible .entry ";
    let mut parts = ptx.split(BEGIN);
    let mut kept = String::from(parts.next().unwrap_or_default());
    for part in parts {
        if part.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')) {
            kept.extend([BEGIN, part]);
        } else {
            kept += part.rsplit_once("\n}\n").map_or("", |(_, after)| after);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_loaded_whole_and_alone() {
        let files = [
            Ptx::DEMODULATE,
            Ptx::ENSEMBLE,
            Ptx::EXPORT,
            Ptx::FLOW,
            Ptx::RECEIVERS,
            Ptx::RESIDENT,
            Ptx::SCREEN,
            Ptx::SUM,
            Ptx::TRAVEL,
            Ptx::VOLUME,
        ];
        for ptx in files.into_iter().flat_map(|file| *file.0) {
            // A function that is not inlined would lie between the kernels, and be cut out with one.
            assert!(!ptx.contains(".func"));
            for name in ptx.split(".entry ").skip(1).map(|part| part.split_once('(').unwrap().0) {
                let alone = with_one_kernel(ptx, name);
                assert!(alone.contains(".target sm_") && alone.contains(&format!(".entry {name}(")));
                assert_eq!(alone.matches(".entry").count(), 1);
                assert_eq!(alone.matches('{').count(), alone.matches('}').count(), "{name}");
            }
        }
    }
}
