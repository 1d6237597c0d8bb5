//! The entry point for MATLAB and Octave.
//!
//! The host raises errors by throwing a C++ exception, which aborts the process inside `catch_unwind`. So a call
//! alternates: host functions run with no lock held and no `catch_unwind` around them, and our own work runs in
//! [`with_sessions`], where no host function is called.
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

use super::call::{Command, Named};
use super::message::{Spelling, respell};
use super::toolbox;
use crate::api::{ImageCall, Output, Sessions, Shape, imager};
use crate::backend::cuda::Place;
use crate::beamform::output::Target;
use crate::error::{Error, Result, Warning};
use crate::memory;
use crate::model::Data;
use gpu_arrays::GpuArray;

/// The sessions, and the process that they belong to.
static SESSIONS: Lazy<Mutex<(Sessions, u32)>> = Lazy::new(|| Mutex::new((no_sessions(), std::process::id())));

fn no_sessions() -> Sessions {
    Sessions::new(None, cfg!(octave))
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
fn with_sessions<T>(work: impl FnOnce(&mut Sessions) -> Result<T>) -> Result<T> {
    let locked = || {
        // A session is whole between any two operations, so a lock that a panic poisoned is still good.
        let (sessions, owner) = &mut *SESSIONS.lock().unwrap_or_else(PoisonError::into_inner);
        let process = std::process::id();
        if std::mem::replace(owner, process) != process {
            // A forked child has none of its parent's threads or GPU handles. It can neither use those sessions nor free them.
            std::mem::forget(std::mem::replace(sessions, no_sessions()));
        }
        work(sessions)
    };
    catch_unwind(AssertUnwindSafe(locked)).unwrap_or_else(|panic| Err(Error::of_panic(&*panic)))
}

/// Runs on `clear TUI_Main` and at exit, perhaps more than once.
extern "C" fn free_everything() {
    let _ = with_sessions(|sessions| {
        *sessions = no_sessions();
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
    let (wanted, mut spelling) = (output_count.max(0) as usize, Spelling::default());
    // SAFETY: the host vouches for both lists, and lends the inputs unchanged until we return.
    let outcome = unsafe {
        let arrays = if input_count > 0 { std::slice::from_raw_parts(inputs, input_count as usize) } else { &[] };
        answer(arrays, wanted, &mut spelling)
    };
    match outcome {
        Ok((arrays, warnings)) => {
            for (position, array) in arrays.into_iter().enumerate() {
                // SAFETY: `answer` makes no more arrays than were asked for, or one.
                unsafe { *outputs.add(position) = array };
            }
            drop(spelling);
            warnings.into_iter().map(respell).for_each(api::warn);
        }
        Err(error) => {
            let error = spelling.error(error);
            // The host may never return, and would then free nothing of ours.
            drop(spelling);
            api::raise(error);
        }
    }
}

type Answer = (Vec<*mut mxArray>, Vec<Warning>);

/// `spelling` becomes that of the call, for its error.
///
/// # Safety
/// The arrays must be the live inputs of this call.
unsafe fn answer(arrays: &[*const mxArray], wanted: usize, spelling: &mut Spelling) -> Result<Answer> {
    let started = Instant::now();
    let mut lent = None;
    let lend = |array| {
        // SAFETY: the array is an input, and is let go before the call returns.
        let frames = unsafe { GpuArray::borrow(array) };
        // Where our driver cannot vouch for MATLAB's memory, MATLAB gathers it.
        lent = frames.filter(|frames| with_sessions(|_| Place::of("`rf`", &frames.memory)).is_ok());
        lent.is_some()
    };
    // SAFETY: the views are dropped before the call returns.
    let values = unsafe { inputs::view_all(arrays, lend) }.map_err(memory::with_mend)?;
    match with_sessions(|_| Command::parse(&values, wanted))? {
        Command::Image(call) => {
            *spelling = call.spelling;
            image(&ImageCall { resident: lent.as_ref().map(|frames| &frames.memory), ..call.call }, wanted, started)
        }
        Command::Named(Named { reply, arguments, spelling: own, is_for_toolbox }) => {
            *spelling = own;
            let reply = with_sessions(|sessions| reply(sessions, arguments));
            let reply = if is_for_toolbox { toolbox::outcome(reply, spelling) } else { reply? };
            Ok((
                reply.outputs.into_iter().take(wanted.max(1)).map(outputs::array).collect::<Result<_>>()?,
                reply.warnings,
            ))
        }
    }
}

/// An imager's call that must upload first has only empty outputs.
fn image(call: &ImageCall, wanted: usize, started: Instant) -> Result<Answer> {
    let Some(job) = with_sessions(|sessions| imager::prepare(sessions, call))? else {
        return Ok(((0..wanted.max(1)).map(|_| outputs::array(Output::Empty)).collect::<Result<_>>()?, Vec::new()));
    };
    let (detailed, axes) = (wanted >= 3, job.axes());
    let (report, image) = if job.is_for_device() {
        let image = GpuArray::new(&job.shape, &job.dims())?;
        (
            with_sessions(|sessions| sessions.run(call, job, Target::Device(&image.memory), detailed))?,
            image.into_array(),
        )
    } else {
        let mut image = outputs::ImageArray::new(job.shape.class, &job.dims())?;
        let memory = Target::Host(image.memory());
        (with_sessions(|sessions| sessions.run(call, job, memory, detailed))?, image.into_array())
    };
    let (mut arrays, warnings) = (vec![image], report.info.warnings.clone());
    let info = detailed.then(|| outputs::array((report, axes, call.settings.first_index).into())).transpose()?;
    if wanted >= 2 {
        arrays.push(outputs::array(Output::Array(Shape::Scalar, Data::Single(vec![started.elapsed().as_secs_f32()])))?);
    }
    arrays.extend(info);
    Ok((arrays, warnings))
}
