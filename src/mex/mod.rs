//! The entry point for MATLAB and Octave.
//!
//! The host raises errors by throwing a C++ exception, which aborts the process inside `catch_unwind`. So a call
//! alternates: host functions run with no lock held and no `catch_unwind` around them, and our own work runs in
//! [`with_gateway`], where no host function is called.
#![allow(unsafe_code)]

mod api;
mod gpu_arrays;
mod inputs;
mod outputs;

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use mex_sys::mxArray;
use once_cell::sync::Lazy;

use crate::backend::cuda::Place;
use crate::call::{self, Call, Command, Export, NAMES, RF_DATA};
use crate::error::{Error, Kind, Result, Warning};
use crate::gateway::Gateway;
use crate::memory;
use gpu_arrays::GpuArray;

/// The sessions, and the process that they belong to.
static GATEWAY: Lazy<Mutex<(Gateway, u32)>> = Lazy::new(|| Mutex::new((new_gateway(), std::process::id())));

fn new_gateway() -> Gateway {
    Gateway::in_host(cfg!(octave))
}

/// Octave 10 loads no MEX file without this.
#[unsafe(no_mangle)]
#[allow(non_upper_case_globals)]
pub static __octave_mex_soversion__: c_int = 1;

/// Tells MATLAB that this file uses the separate-complex API with 64-bit sizes.
///
/// # Safety
/// Both pointers must be valid for writing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mexfilerequiredapiversion(built_by: *mut u32, target: *mut u32) {
    // SAFETY: the caller vouches for the pointers.
    unsafe { (*built_by, *target) = (0x2018a, 0x0730_0000) };
}

/// Runs our own work on the sessions, and turns a panic into an error.
fn with_gateway<T>(work: impl FnOnce(&mut Gateway) -> Result<T>) -> Result<T> {
    let locked = || {
        // A session is whole between any two operations, so a lock that a panic poisoned is still good.
        let (gateway, owner) = &mut *GATEWAY.lock().unwrap_or_else(PoisonError::into_inner);
        let process = std::process::id();
        if std::mem::replace(owner, process) != process {
            // A forked child has none of its parent's threads or GPU handles. It can neither use those sessions nor free them.
            std::mem::forget(std::mem::replace(gateway, new_gateway()));
        }
        work(gateway)
    };
    catch_unwind(AssertUnwindSafe(locked)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<&str>()
            .copied()
            .or(panic.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("unknown");
        Err(Error::new(
            Kind::Internal,
            format!(
                "TUI_Main hit a fault of its own: {cause}. The sessions are kept. Please report this, with the inputs."
            ),
        ))
    })
}

/// Runs on `clear TUI_Main` and at exit, perhaps more than once.
extern "C" fn free_everything() {
    let _ = with_gateway(|gateway| {
        *gateway = new_gateway();
        Ok(())
    });
}

/// The host's call.
///
/// # Safety
/// `inputs` must hold `input_count` live arrays, and `outputs` have room for `output_count`, or for one.
#[unsafe(no_mangle)]
#[allow(non_snake_case)]
pub unsafe extern "C-unwind" fn mexFunction(
    output_count: c_int,
    outputs: *mut *mut mxArray,
    input_count: c_int,
    inputs: *const *const mxArray,
) {
    // SAFETY: the hook stays loaded and cannot unwind. The static may outlive a clear, but the registration never does.
    unsafe { mex_sys::mexAtExit(Some(free_everything)) };
    let wanted = output_count.max(0) as usize;
    // SAFETY: the host vouches for both lists, and lends the inputs unchanged until we return.
    let outcome = unsafe {
        let arrays = if input_count > 0 { std::slice::from_raw_parts(inputs, input_count as usize) } else { &[] };
        answer(arrays, wanted)
    };
    match outcome {
        Ok((arrays, warnings)) => {
            for (position, array) in arrays.into_iter().enumerate() {
                // SAFETY: `answer` makes no more arrays than were asked for, or one.
                unsafe { *outputs.add(position) = array };
            }
            warnings.into_iter().for_each(api::warn);
        }
        Err(error) => api::raise(error),
    }
}

type Answer = (Vec<*mut mxArray>, Vec<Warning>);

/// # Safety
/// The arrays must be the live inputs of this call.
unsafe fn answer(arrays: &[*const mxArray], wanted: usize) -> Result<Answer> {
    let started = Instant::now();
    // SAFETY: the array is an input, and is let go before the call returns.
    let lent = (arrays.len() == NAMES.len()).then(|| unsafe { GpuArray::borrow(arrays[RF_DATA]) }).flatten();
    // Where our driver cannot vouch for MATLAB's memory, MATLAB gathers it.
    let lent = lent.filter(|frames| with_gateway(|_| Place::of("RfData", &frames.memory)).is_ok());
    // SAFETY: the views are dropped before the call returns.
    let values = unsafe { inputs::view_all(arrays, lent.as_ref().map(|_| RF_DATA)) }.map_err(memory::with_mend)?;
    if call::asks_for_devices(&values, wanted)? {
        return Ok((vec![outputs::devices(&with_gateway(|_| crate::backend::cuda::devices())?)], Vec::new()));
    }
    if let Some(columns) = with_gateway(|gateway| gateway.microscopy(&values))? {
        call::at_most(wanted, 1, "1, a table")?;
        return Ok((vec![outputs::table(&columns).map_err(memory::with_mend)?], Vec::new()));
    }
    if let Some(query) = call::file_query(&values)? {
        call::at_most(wanted, 1, "1, what was read")?;
        return Ok((vec![outputs::reply(with_gateway(|_| crate::io::hdf5::ask(&query))?)?], Vec::new()));
    }
    if let Some(export) = with_gateway(|_| Export::read(&values))? {
        call::at_most(wanted, 0, "none")?;
        return with_gateway(|_| export.run()).map(|()| Answer::default());
    }
    match with_gateway(|_| Command::read(&values, wanted))? {
        Command::Status => Ok((vec![outputs::status(&with_gateway(|gateway| Ok(gateway.status()))?)], Vec::new())),
        Command::Release(session) => with_gateway(|gateway| {
            gateway.release(session);
            Ok(Answer::default())
        }),
        Command::Image(call) => match &lent {
            Some(frames) => image(&call.with_device_frames(&frames.memory), wanted, started),
            None => image(&call, wanted, started),
        },
    }
}

fn image(call: &Call, wanted: usize, started: Instant) -> Result<Answer> {
    let job = with_gateway(|gateway| gateway.prepare(call))?;
    let (report, image) = if job.is_for_device() {
        let mut image = GpuArray::new(&job.shape, &job.dims())?;
        (with_gateway(|gateway| gateway.run_on_device(call, job, &mut image.memory, wanted >= 3))?, image.into_array())
    } else {
        let mut image = outputs::ImageArray::new(job.shape.class, &job.dims())?;
        let memory = image.memory();
        (with_gateway(|gateway| gateway.run_and_report(call, job, memory, wanted >= 3))?, image.into_array())
    };
    let mut arrays = vec![image];
    let details = (wanted >= 3).then(|| outputs::info(&report)).transpose()?;
    if wanted >= 2 {
        arrays.push(outputs::singles(&[1, 1], &[started.elapsed().as_secs_f32()]));
    }
    arrays.extend(details);
    Ok((arrays, report.info.warnings))
}
