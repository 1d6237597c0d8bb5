//! Turns the driver's error codes into messages with a mend.

use std::sync::OnceLock;

use cudarc::driver::result::DriverError;
use cudarc::driver::sys::CUresult::{self, *};

use crate::error::{Error, Kind, Result, fail};

/// The error after which this process cannot use CUDA again, if there has been one.
static POISON: OnceLock<String> = OnceLock::new();

const RESTART: &str =
    "CUDA cannot be used again in this process: save your work and `restart`. Until then, `backend` = 'cpu' works.";

const WATCHDOG: &str = "This GPU drives a display, whose watchdog ends any work that takes over a few seconds. Use fewer pixels or frames in a call, pick a GPU with no display in `device`, or lengthen the watchdog's limit (TdrDelay on Windows)";

pub fn poisons(code: CUresult) -> bool {
    matches!(
        code,
        CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_LAUNCH_FAILED
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUDA_ERROR_MISALIGNED_ADDRESS
            | CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUDA_ERROR_INVALID_PC
            | CUDA_ERROR_ECC_UNCORRECTABLE
    )
}

pub fn refuse_if_poisoned() -> Result<()> {
    if let Some(cause) = POISON.get() {
        fail!(Gpu, "The GPU failed earlier, with {cause}. {RESTART}");
    }
    Ok(())
}

/// The code's name and the driver's words for it.
pub fn describe(error: DriverError) -> String {
    let text =
        |text: Option<&std::ffi::CStr>| text.map_or("unknown".into(), |text| text.to_string_lossy().into_owned());
    format!("{} ({})", text(error.error_name().ok()), text(error.error_string().ok()))
}

fn explain(error: DriverError, call: &str) -> Error {
    let cause = describe(error);
    let cause = if error.0 == CUDA_ERROR_LAUNCH_TIMEOUT { format!("{cause}. {WATCHDOG}") } else { cause };
    let mend = match error.0 {
        code if poisons(code) => {
            POISON.get_or_init(|| cause.clone());
            RESTART
        }
        CUDA_ERROR_OUT_OF_MEMORY => "Free sessions with `release`, or close other programs that use the GPU.",
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION | CUDA_ERROR_INVALID_PTX | CUDA_ERROR_JIT_COMPILER_NOT_FOUND => {
            "Install NVIDIA driver 520 or later, whole."
        }
        _ => "Try the call again, check that nvidia-smi runs, or set `backend` to 'cpu'.",
    };
    Error::new(Kind::Gpu, format!("The GPU failed in {call}, with {cause}. {mend}"))
}

/// Names the driver call that a result came from.
pub trait Checked<T> {
    fn during(self, call: &str) -> Result<T>;
}

impl<T> Checked<T> for std::result::Result<T, DriverError> {
    fn during(self, call: &str) -> Result<T> {
        self.map_err(|error| explain(error, call))
    }
}
