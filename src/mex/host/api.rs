//! The host's functions that take a size or can raise, from its own `mex.h`, and the two ways of raising.

use crate::error::{Error, Warning};

#[allow(dead_code, non_camel_case_types, non_snake_case, non_upper_case_globals, clippy::all)]
mod generated {
    use mex_sys::mxArray;
    include!(concat!(env!("OUT_DIR"), "/mex.rs"));
}
pub use generated::*;

/// A C string on the stack, so that nothing is left to free if the host never returns.
struct Text([u8; 2048]);

impl Text {
    fn new(text: &str) -> Self {
        let mut bytes = [0; 2048];
        // Hosts differ in their encoding, and a user's text may hold anything.
        let plain = text.chars().map(|c| if c.is_ascii() && !c.is_ascii_control() { c as u8 } else { b'?' });
        bytes[..2047].iter_mut().zip(plain).for_each(|(to, from)| *to = from);
        Self(bytes)
    }
}

/// Raises an error in the host. This does not return.
pub fn raise(error: Error) {
    let (id, message) = (Text::new(error.kind.id()), Text::new(&error.message));
    drop(error);
    // SAFETY: all three strings end in a zero, and the format takes one string.
    unsafe { mexErrMsgIdAndTxt(id.0.as_ptr().cast(), c"%s".as_ptr(), message.0.as_ptr()) };
}

/// Warns in the host, which raises if the user has made that warning an error.
pub fn warn(warning: Warning) {
    let (id, message) = (Text::new(warning.id), Text::new(&warning.message));
    drop(warning);
    // SAFETY: as in `raise`.
    unsafe { mexWarnMsgIdAndTxt(id.0.as_ptr().cast(), c"%s".as_ptr(), message.0.as_ptr()) };
}
