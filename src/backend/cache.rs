//! Hints to the processor's cache. On other processors than x86-64 they are plain reads and writes.
#![allow(unsafe_code)]
#![cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{
    __m128i, _MM_HINT_T0, _MM_HINT_T1, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128,
};

/// Asks for `bytes` to be brought into the nearest cache.
#[inline(always)]
pub fn prefetch(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    for line in bytes.chunks(64) {
        // SAFETY: every x86-64 processor has it, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast()) };
    }
}

/// The processor's own prefetch stops at the end of every page of so many bytes.
pub const PAGE_BYTES: usize = 4096;

/// Asks for what lies some `distance` after `bytes`.
#[inline(always)]
pub fn prefetch_ahead(bytes: &[u8], distance: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in bytes.chunks(64) {
        // SAFETY: every x86-64 processor has it, and it never faults, whatever the address.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().wrapping_add(distance).cast()) };
    }
}

/// Fills `target` from the start of `source` without first reading it into the cache, which takes half the time.
/// `finish_writes` must come before anybody reads `target`.
#[inline(always)]
pub fn write_around(target: &mut [u8], source: &[u8]) {
    let source = &source[..target.len()];
    #[cfg(target_arch = "x86_64")]
    if let Ok(vectors) = bytemuck::try_cast_slice_mut::<u8, __m128i>(target) {
        for (to, from) in vectors.iter_mut().zip(source.chunks_exact(16)) {
            // SAFETY: every x86-64 processor has these, `to` is aligned, and `from` is 16 bytes.
            unsafe { _mm_stream_si128(to, _mm_loadu_si128(from.as_ptr().cast())) };
        }
        return;
    }
    target.copy_from_slice(source);
}

/// Makes this thread's `write_around`s visible to other threads and to the GPU.
#[inline(always)]
pub fn finish_writes() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has it.
    unsafe {
        _mm_sfence();
    }
}
