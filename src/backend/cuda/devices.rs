//! Finds the driver and picks a GPU.

use std::sync::OnceLock;

use cudarc::driver::result::{self, DriverError};
use cudarc::driver::sys::{self, CUdevice_attribute::*, CUresult};

use super::errors::{Checked, describe, refuse_if_poisoned};
use crate::error::{Index, Result, fail};

/// CUDA 11.8, which came with driver 520, is the first to read our PTX.
const OLDEST_DRIVER: i32 = 11080;
const OLDEST_CAPABILITY: i32 = 75;

/// The process that first used the driver.
static DRIVER_PROCESS: OnceLock<u32> = OnceLock::new();

/// The process in which the driver has started.
static RUNNING_PROCESS: OnceLock<u32> = OnceLock::new();

pub enum Choice {
    /// The ordinal of the GPU to use.
    Device(usize),
    /// Why there is none, and then the mend: two clauses to go into a message.
    NoneUsable(String),
}

pub struct Properties {
    pub handle: sys::CUdevice,
    pub name: String,
    /// Ten times the compute capability.
    pub capability: i32,
    /// The most shared memory that a block can have.
    pub shared_bytes: usize,
    strength: i64,
}

impl Properties {
    pub fn of(ordinal: usize) -> Result<Self> {
        let handle = result::device::get(ordinal as i32).during("cuDeviceGet")?;
        // SAFETY: the driver has just given the handle.
        let attribute = |which| unsafe { result::device::get_attribute(handle, which) }.during("cuDeviceGetAttribute");
        Ok(Self {
            handle,
            name: result::device::get_name(handle).during("cuDeviceGetName")?,
            capability: 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize,
            strength: i64::from(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?)
                * i64::from(attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?),
        })
    }

    fn is_usable(&self) -> bool {
        self.capability >= OLDEST_CAPABILITY
    }

    fn too_old(&self) -> String {
        format!(
            "{} has compute capability {}.{}, and 7.5 is needed",
            self.name,
            self.capability / 10,
            self.capability % 10
        )
    }
}

/// The driver, and the GPUs that it sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices {
    /// The newest CUDA that the driver runs, such as 12080 for 12.8; `None` with no driver.
    pub driver: Option<i32>,
    /// Every GPU, in the order of their ordinals.
    pub gpus: Vec<GpuInfo>,
    /// Why no GPU is usable, and the mend.
    pub problem: Option<String>,
}

/// One GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GpuInfo {
    /// The driver's name for it.
    pub name: String,
    /// Ten times its compute capability.
    pub capability: i32,
    /// Whether TUI's kernels run on it.
    pub usable: bool,
}

/// Lists the driver and the GPUs. This makes no context on any of them.
pub fn devices() -> Result<Devices> {
    let (driver, found) = enumerate()?;
    let problem = found.as_ref().map_or_else(|reason| Some(reason.clone()), |gpus| strongest(gpus).err());
    let listed = |gpu: Properties| GpuInfo { usable: gpu.is_usable(), name: gpu.name, capability: gpu.capability };
    Ok(Devices { driver, gpus: found.unwrap_or_default().into_iter().map(listed).collect(), problem })
}

/// A value, or why there is no GPU to be had and then the mend.
type OrReason<T> = std::result::Result<T, String>;

/// Starts the driver. Returns its version and its GPUs.
fn enumerate() -> Result<(Option<i32>, OrReason<Vec<Properties>>)> {
    refuse_if_poisoned()?;
    // SAFETY: this only tries to load NVIDIA's library. Every other call panics if that is absent.
    if !unsafe { sys::is_culib_present() } {
        return Ok((None, Err("no NVIDIA driver was found. Install driver 520 or later".into())));
    }
    if *DRIVER_PROCESS.get_or_init(std::process::id) != std::process::id() {
        let reason = "this process is a fork of one that had started CUDA, which cannot work in it. Start workers as \
                      processes of their own, or fork before the first call";
        return Ok((None, Err(reason.into())));
    }
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().during("cuDriverGetVersion")?;
    if version < OLDEST_DRIVER {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        let reason =
            format!("the NVIDIA driver is for CUDA {major}.{minor}, and 11.8 is needed. Install driver 520 or later");
        return Ok((Some(version), Err(reason)));
    }
    let gpus = match result::init() {
        Ok(()) => {
            RUNNING_PROCESS.get_or_init(std::process::id);
            let count = result::device::get_count().during("cuDeviceGetCount")? as usize;
            Ok((0..count).map(Properties::of).collect::<Result<_>>()?)
        }
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => Err(NO_DEVICE.into()),
        Err(error) => Err(format!("the NVIDIA driver did not start: {}. Check that nvidia-smi runs", describe(error))),
    };
    Ok((Some(version), gpus))
}

/// Starts the driver, unless it is running. That takes no time, unlike enumerating the GPUs.
pub fn start_driver() -> Result<OrReason<()>> {
    refuse_if_poisoned()?;
    if RUNNING_PROCESS.get() == Some(&std::process::id()) { Ok(Ok(())) } else { Ok(enumerate()?.1.map(drop)) }
}

/// The ordinal of the strongest usable GPU.
fn strongest(gpus: &[Properties]) -> OrReason<usize> {
    let usable = (0..gpus.len()).rev().filter(|&ordinal| gpus[ordinal].is_usable());
    usable
        .max_by_key(|&ordinal| gpus[ordinal].strength)
        .ok_or_else(|| gpus.first().map_or(NO_DEVICE.into(), |gpu| format!("{}. Use a newer GPU", gpu.too_old())))
}

const NO_DEVICE: &str = "the NVIDIA driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES";

/// The GPU that the host or another library is using on this thread.
fn current() -> Result<Option<sys::CUdevice>> {
    if result::ctx::get_current().during("cuCtxGetCurrent")?.is_none() {
        return Ok(None);
    }
    let mut device = 0;
    // SAFETY: the pointer is to a live integer.
    match unsafe { sys::cuCtxGetDevice(&mut device) } {
        // The host's context was reset, and it has not made another yet.
        CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED | CUresult::CUDA_ERROR_INVALID_CONTEXT => Ok(None),
        status => status.result().during("cuCtxGetDevice").map(|()| Some(device)),
    }
}

/// The GPU that was asked for, else the one that `holds` the call's arrays, else the host's current one, else the strongest.
pub fn choose(wanted: Option<usize>, holds: Option<usize>) -> Result<Choice> {
    let (strongest, devices) = match enumerate()?.1.and_then(|gpus| Ok((strongest(&gpus)?, gpus))) {
        Ok(found) => found,
        Err(reason) => return Ok(Choice::NoneUsable(reason)),
    };
    let (count, usable) = (devices.len(), |&ordinal: &usize| devices[ordinal].is_usable());
    let Some(ordinal) = wanted.or(holds.filter(usable)) else {
        let current = current()?;
        return Ok(Choice::Device(
            (0..count).filter(usable).find(|&ordinal| Some(devices[ordinal].handle) == current).unwrap_or(strongest),
        ));
    };
    if ordinal >= count || !usable(&ordinal) {
        let reason = devices.get(ordinal).map_or(format!("the last GPU is {}", Index(count - 1)), Properties::too_old);
        fail!(Gpu, "`device` is {}, but {reason}. Set it to {}, or remove it.", Index(ordinal), Index(strongest));
    }
    Ok(Choice::Device(ordinal))
}
