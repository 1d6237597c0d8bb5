//! The kernels, each loaded when a session on its GPU first wants it.
//!
//! The driver compiles all the PTX that it is given, which takes seconds for a whole `.cu` file. So `scripts/make-ptx`
//! gives each kernel a file of its own.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::{CStr, CString, c_void};
use std::io::Read;
use std::panic::resume_unwind;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;

use cudarc::driver::{result, sys};
use flate2::bufread::GzDecoder;

use super::context::{Context, Owned};
use super::errors::Checked;
use crate::error::{Result, fail};
use crate::memory;

/// As much as a program's main thread has on Linux.
const COMPILER_STACK_BYTES: usize = 8 << 20;

/// A kernel's name, and its gzipped PTX for compute capability 7.5 and for 8.0.
type Files = (&'static str, [&'static [u8]; 2]);

/// The kernels of one `.cu` file. `build.rs` makes a constant for each, such as `Ptx::SUM` for `sum.cu`.
#[derive(Clone, Copy)]
pub struct Ptx(&'static [Files]);

include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

impl Ptx {
    /// The text of one kernel, as the driver takes it.
    fn unpack(self, name: &str, is_oldest: bool) -> Result<CString> {
        let Some((_, files)) = self.0.iter().find(|(kernel, _)| *kernel == name) else {
            fail!(Internal, "The kernel {name} is not in this build.")
        };
        let file = files[usize::from(!is_oldest)];
        // A gzip file ends in the length of its text. With room for the zero too, the vector never grows.
        let bytes = file.last_chunk().map_or(0, |&length| u32::from_le_bytes(length) as usize);
        let mut text = memory::reserved("a kernel's code", bytes + 1)?;
        match GzDecoder::new(file).read_to_end(&mut text).map(|_| CString::new(text)) {
            Ok(Ok(text)) => Ok(text),
            _ => fail!(Internal, "The kernel {name} is damaged in this build."),
        }
    }
}

/// Tells the driver that a kernel's sparse products have their picks in order, which PTX can say from version 8.5 on. Without
/// that, a GPU of compute capability 10.0 or later sorts them before each product.
fn with_ordered_picks(code: CString) -> CString {
    let Some(text) = code.to_str().ok().filter(|text| text.contains("mma.sp.")) else { return code };
    let text = text.replacen(".version 7.8", ".version 8.5", 1).replace("mma.sp.", "mma.sp::ordered_metadata.");
    CString::new(text).expect("it had no zero")
}

/// By ordinal and `oldest_ptx`. Sessions share them, since loading a kernel takes longer than the rest of an upload.
static LOADED: Mutex<BTreeMap<(usize, bool), Weak<Module>>> = Mutex::new(BTreeMap::new());

type Loaded = (Kernel, Owned<sys::CUmodule>);

pub struct Module {
    kernels: Mutex<BTreeMap<String, Loaded>>,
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
        let mut kernels = self.kernels();
        if let Some(&(kernel, _)) = kernels.get(name) {
            return Ok(kernel);
        }
        let code = ptx.unpack(name, self.is_oldest)?;
        // Every driver of such a GPU knows that version.
        let code = if self.context.properties.capability >= 100 { with_ordered_picks(code) } else { code };
        // SAFETY: the text ends in a zero.
        let (kernel, module) = unsafe { self.load(code.as_ptr().cast(), name) }?;
        if shared_bytes > 0 {
            let most = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the kernel was just loaded.
            unsafe { sys::cuFuncSetAttribute(kernel.0, most, shared_bytes as i32) }
                .result()
                .during("cuFuncSetAttribute")?;
        }
        kernels.insert(name.into(), (kernel, module));
        Ok(kernel)
    }

    /// Loads a large kernel, and small ones that a second thread compiles meanwhile. The context must be current.
    ///
    /// The driver loads one module at a time, and compiles it first. Only its linker compiles beside that.
    pub fn load_together(&self, (ptx, name): (Ptx, &str), small: &[(Ptx, &str)]) -> Result<()> {
        if self.kernels().contains_key(name) {
            return Ok(());
        }
        let missing = small.iter().filter(|(_, name)| !self.kernels().contains_key(*name));
        let codes: Vec<_> =
            missing.map(|&(ptx, name)| Ok((name, ptx.unpack(name, self.is_oldest)?))).collect::<Result<_>>()?;
        let link_all = || -> Result<Vec<Linked>> {
            let _entered = self.context.enter()?;
            codes.iter().map(|(_, code)| Linked::new(&self.context, code)).collect()
        };
        memory::expect_room("the compiler's stack", COMPILER_STACK_BYTES)?;
        let linked = thread::scope(|scope| {
            let helper = thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, link_all);
            let large = self.kernel(ptx, name);
            // Without the thread, each is loaded when it is wanted.
            large
                .and(helper.map_or(Ok(Vec::new()), |helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))))
        })?;
        for ((name, _), linked) in codes.iter().zip(&linked) {
            if let Entry::Vacant(entry) = self.kernels().entry(name.to_string()) {
                // SAFETY: the image lives as long as `linked`.
                entry.insert(unsafe { self.load(linked.image, name) }?);
            }
        }
        Ok(())
    }

    fn kernels(&self) -> MutexGuard<'_, BTreeMap<String, Loaded>> {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// `image` must be PTX that ends in a zero, or what the linker made.
    unsafe fn load(&self, image: *const c_void, name: &str) -> Result<Loaded> {
        let name = CString::new(name).expect("a name has no zero");
        // SAFETY: the caller vouches for the image, `unload` frees what `load_data` makes, and the function is that module's.
        unsafe {
            let module = result::module::load_data(image).during("cuModuleLoadData")?;
            let module = Owned::new(&self.context, module, result::module::unload);
            Ok((Kernel(result::module::get_function(module.handle, name).during("cuModuleGetFunction")?), module))
        }
    }
}

/// Machine code that the driver's linker has made, and holds.
struct Linked {
    image: *const c_void,
    _linker: Owned<sys::CUlinkState>,
}

// SAFETY: nothing writes the image, and the driver lets any thread end a linker.
unsafe impl Send for Linked {}

impl Linked {
    /// The context must be current.
    fn new(context: &Arc<Context>, ptx: &CStr) -> Result<Self> {
        let (text, kind) = (ptx.to_bytes_with_nul(), sys::CUjitInputType::CU_JIT_INPUT_PTX);
        let (mut state, mut image, mut bytes) = (null_mut(), null_mut(), 0);
        // SAFETY: no options are given, the text is only read, and `cuLinkDestroy` frees what `cuLinkCreate` makes.
        unsafe {
            sys::cuLinkCreate_v2(0, null_mut(), null_mut(), &mut state).result().during("cuLinkCreate")?;
            let linker = Owned::new(context, state, |state| sys::cuLinkDestroy(state).result());
            let data = text.as_ptr().cast_mut().cast();
            sys::cuLinkAddData_v2(state, kind, data, text.len(), c"tui".as_ptr(), 0, null_mut(), null_mut())
                .result()
                .during("cuLinkAddData")?;
            sys::cuLinkComplete(state, &mut image, &mut bytes).result().during("cuLinkComplete")?;
            Ok(Self { image, _linker: linker })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Kind;

    #[test]
    fn a_kernel_is_loaded_whole_and_alone() {
        let mut names = std::collections::BTreeSet::new();
        for (ptx, name) in Ptx::ALL.iter().flat_map(|ptx| ptx.0.iter().map(move |(name, _)| (ptx, name))) {
            assert!(names.insert(name), "a module keeps its kernels by name, and two are called {name}");
            for (is_oldest, target) in [(true, ".target sm_75"), (false, ".target sm_80")] {
                let text = ptx.unpack(name, is_oldest).unwrap().into_string().unwrap();
                assert!(text.contains(target) && text.contains(&format!(".entry {name}(")), "{name}");
                assert_eq!(text.matches(".entry").count(), 1, "{name}");
                assert_eq!(text.matches('{').count(), text.matches('}').count(), "{name}");
                // The driver would compile a function that is not inlined with every kernel of its `.cu` file.
                assert!(!text.contains(".func"), "{name}");
            }
        }
    }

    #[test]
    fn every_sparse_product_can_be_marked_as_ordered() {
        let code = with_ordered_picks(Ptx::ENSEMBLE.unpack("ensemble_tabled_2", false).unwrap());
        let text = code.to_str().unwrap();
        assert!(text.contains(".version 8.5") && text.contains("mma.sp::ordered_metadata.sync"));
        assert!(!text.contains("mma.sp."));
    }

    #[test]
    fn a_missing_or_damaged_kernel_is_an_error() {
        let damaged = Ptx(&[("finish", [b"", b"no gzip\x09\0\0\0"])]);
        for outcome in
            [Ptx::SUM.unpack("find_peak", true), damaged.unpack("finish", true), damaged.unpack("finish", false)]
        {
            assert_eq!(outcome.unwrap_err().kind, Kind::Internal);
        }
    }
}
