//! A request to end the calls that are running, such as Ctrl-C makes. It holds for the whole process.
//!
//! A loop that takes long calls [`check`]. One that cannot fail skips its work while [`is_asked`], so a front end must
//! throw away both the result and the session of a call during which it asked.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Result, fail};

/// Odd from a request until its end.
static STATE: AtomicU64 = AtomicU64::new(0);

#[inline]
pub fn is_asked() -> bool {
    STATE.load(Ordering::Relaxed) % 2 == 1
}

pub fn check() -> Result<()> {
    if is_asked() {
        fail!(Interrupted, "The call was interrupted.");
    }
    Ok(())
}

/// What a front end does about it.
#[cfg(feature = "python")]
pub mod request {
    use super::{Ordering, STATE};

    /// A signal's handler may call this.
    pub fn make() {
        STATE.fetch_or(1, Ordering::SeqCst);
    }

    pub fn end() {
        let _ = STATE.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |state| Some(state + state % 2));
    }

    /// A number that differs after a request, or none while there is one.
    pub fn mark() -> Option<u64> {
        Some(STATE.load(Ordering::SeqCst)).filter(|state| state % 2 == 0)
    }
}
