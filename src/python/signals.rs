//! Ctrl-C during a call. Python's own handler only leaves a note for the interpreter, which is not running then.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::api::Sessions;
use crate::error::Result;
use crate::interrupt::{self, request};

const SIGINT: c_int = 2;
/// The handler that was there before ours.
static PYTHONS: AtomicUsize = AtomicUsize::new(0);

extern "C" fn on_signal(signal: c_int) {
    request::make();
    // 0 and 1 are the default and "ignore", which are no functions.
    if let address @ 2.. = PYTHONS.load(Ordering::SeqCst) {
        // SAFETY: it was this signal's handler.
        unsafe { std::mem::transmute::<usize, extern "C" fn(c_int)>(address)(signal) };
    }
}

fn replace_handler(address: usize) -> usize {
    type Set = unsafe extern "C" fn(c_int, usize) -> usize;
    // SAFETY: PyO3 declares a handler as a function that cannot be null, which the default one is, so it is taken as an
    // address. The call is a thin cover over `sigaction`, and needs no GIL.
    unsafe { std::mem::transmute::<*const (), Set>(pyo3::ffi::PyOS_setsig as *const ())(SIGINT, address) }
}

/// Only the main thread `catches` the signal. It cuts the work of every thread short, so the others do theirs again.
pub fn guarded<T>(catches: bool, sessions: &mut Sessions, work: impl Fn(&mut Sessions) -> Result<T>) -> Result<T> {
    loop {
        let Some(mark) = request::mark() else {
            std::thread::sleep(Duration::from_millis(1));
            continue;
        };
        if catches {
            PYTHONS.store(replace_handler(on_signal as *const () as usize), Ordering::SeqCst);
        }
        let outcome = work(sessions);
        if catches {
            replace_handler(PYTHONS.load(Ordering::SeqCst));
        }
        if request::mark() == Some(mark) {
            return outcome;
        }
        // Its tables may be half made.
        sessions.release(None);
        if catches {
            let error = interrupt::check();
            request::end();
            error?;
        }
    }
}
