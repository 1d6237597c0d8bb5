//! Reads from another place for each lane, such as the two baseband samples around each of 16 delays: the one step that
//! the compiler cannot vectorise.
#![allow(unsafe_code)]

use num_complex::Complex32;

use super::lanes::{LANES, PAD};
use crate::backend::Simd;

/// The real and imaginary parts of the sample before each delay, then those of the sample after it.
pub type Neighbours = [[f32; LANES]; 4];

/// A way of reading that the processor is known to have.
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub struct Reader(Simd);

impl Reader {
    #[inline(always)]
    pub fn new(simd: Simd) -> Self {
        Self(simd.available())
    }

    /// `trace` has its padding, `index` counts from its first true sample, and all of `index` is within `low..=high`.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn read(self, trace: &[Complex32], index: &[i32; LANES], low: i32, high: i32) -> Neighbours {
        #[cfg(target_arch = "x86_64")]
        if self.0 == Simd::Avx512
            && high - low < 15
            && let Some(window) = trace.get((low + PAD as i32) as usize..).and_then(|rest| rest.first_chunk())
        {
            // SAFETY: `new` found AVX-512.
            return unsafe { x86::from_window(window, index, low) };
        }
        assert!(trace.len() >= 2 * PAD);
        let last = trace.len() as i32 - 2;
        let mut held = [0; LANES];
        for lane in 0..LANES {
            held[lane] = (index[lane] + PAD as i32).max(0).min(last);
        }
        #[cfg(target_arch = "x86_64")]
        if self.0 >= Simd::Avx2 {
            // SAFETY: `new` found AVX2, and every index has been held to `0..=trace.len() - 2`.
            return unsafe { x86::from_anywhere(trace, &held) };
        }
        let mut parts = [[0.0; LANES]; 4];
        for (lane, &at) in held.iter().enumerate() {
            let (before, after) = (trace[at as usize], trace[at as usize + 1]);
            (parts[0][lane], parts[1][lane], parts[2][lane], parts[3][lane]) =
                (before.re, before.im, after.re, after.im);
        }
        parts
    }

    /// Each lane's value in each of some arrays. It is quick where the lanes' places are close together.
    #[inline(always)]
    pub fn pick<const N: usize>(self, arrays: [&[f32]; N], index: &[i32; LANES]) -> [[f32; LANES]; N] {
        #[cfg(target_arch = "x86_64")]
        if let Some(picked) = match self.0 {
            // SAFETY: `new` found AVX-512.
            Simd::Avx512 => unsafe { x86::pick_of_32(arrays, index) },
            // SAFETY: `new` found AVX2.
            Simd::Avx2 => unsafe { x86::pick_of_16(arrays, index) },
            Simd::Portable => None,
        } {
            return picked;
        }
        pick_singly(arrays, index)
    }
}

#[inline(never)]
fn pick_singly<const N: usize>(arrays: [&[f32]; N], index: &[i32; LANES]) -> [[f32; LANES]; N] {
    arrays.map(|values| index.map(|at| values[at as usize]))
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Complex32, LANES, Neighbours};

    /// Holds 16 samples in two registers and permutes them, which is several times faster than a gather.
    ///
    /// # Safety
    /// The processor must have AVX-512F.
    #[inline(always)]
    pub unsafe fn from_window(window: &[Complex32; 16], index: &[i32; LANES], low: i32) -> Neighbours {
        // SAFETY: the caller vouches for the instructions, and each load and transmute is of a whole array.
        unsafe {
            let floats: *const f32 = window.as_ptr().cast();
            let (first, second) = (_mm512_loadu_ps(floats), _mm512_loadu_ps(floats.add(16)));
            let at = _mm512_slli_epi32::<1>(_mm512_sub_epi32(
                _mm512_loadu_si512(index.as_ptr().cast()),
                _mm512_set1_epi32(low),
            ));
            std::mem::transmute([
                _mm512_permutex2var_ps(first, at, second),
                _mm512_permutex2var_ps(first, _mm512_add_epi32(at, _mm512_set1_epi32(1)), second),
                _mm512_permutex2var_ps(first, _mm512_add_epi32(at, _mm512_set1_epi32(2)), second),
                _mm512_permutex2var_ps(first, _mm512_add_epi32(at, _mm512_set1_epi32(3)), second),
            ])
        }
    }

    /// Permutes the 32 values around the middle lane's, if all the lanes' are among them.
    ///
    /// # Safety
    /// The processor must have AVX-512F.
    #[inline(always)]
    pub unsafe fn pick_of_32<const N: usize>(arrays: [&[f32]; N], index: &[i32; LANES]) -> Option<[[f32; LANES]; N]> {
        let (first, mut picked) = (index[LANES / 2].saturating_sub(16).max(0), [[0.0; LANES]; N]);
        // SAFETY: the caller vouches for the instructions, and each load and store is within an array.
        unsafe {
            let at = _mm512_sub_epi32(_mm512_loadu_si512(index.as_ptr().cast()), _mm512_set1_epi32(first));
            if _mm512_cmpge_epu32_mask(at, _mm512_set1_epi32(32)) != 0 {
                return None;
            }
            for (picked, values) in picked.iter_mut().zip(arrays) {
                let window = values.get(first as usize..first as usize + 32)?.as_ptr();
                let (lower, upper) = (_mm512_loadu_ps(window), _mm512_loadu_ps(window.add(16)));
                _mm512_storeu_ps(picked.as_mut_ptr(), _mm512_permutex2var_ps(lower, at, upper));
            }
        }
        Some(picked)
    }

    /// The same with 16 values for each half of the lanes.
    ///
    /// # Safety
    /// The processor must have AVX2.
    #[inline(always)]
    pub unsafe fn pick_of_16<const N: usize>(arrays: [&[f32]; N], index: &[i32; LANES]) -> Option<[[f32; LANES]; N]> {
        let mut picked = [[0.0; LANES]; N];
        for lane in [0, 8] {
            let first = index[lane + 4].saturating_sub(8).max(0);
            // SAFETY: the caller vouches for the instructions, and each load and store is within an array.
            unsafe {
                let at = _mm256_sub_epi32(_mm256_loadu_si256(index[lane..].as_ptr().cast()), _mm256_set1_epi32(first));
                if _mm256_testz_si256(at, _mm256_set1_epi32(!15)) == 0 {
                    return None;
                }
                let is_upper = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(at));
                for (picked, values) in picked.iter_mut().zip(arrays) {
                    let window = values.get(first as usize..first as usize + 16)?.as_ptr();
                    let lower = _mm256_permutevar8x32_ps(_mm256_loadu_ps(window), at);
                    let upper = _mm256_permutevar8x32_ps(_mm256_loadu_ps(window.add(8)), at);
                    _mm256_storeu_ps(picked[lane..].as_mut_ptr(), _mm256_blendv_ps(lower, upper, is_upper));
                }
            }
        }
        Some(picked)
    }

    /// Loads each pair of samples whole, and transposes them.
    ///
    /// # Safety
    /// The processor must have AVX2, and every index must be within `0..=trace.len() - 2`.
    #[inline(always)]
    pub unsafe fn from_anywhere(trace: &[Complex32], index: &[i32; LANES]) -> Neighbours {
        // SAFETY: the caller vouches for the instructions and the indices, and the transmute is of a whole array.
        unsafe {
            let mut parts = [[_mm256_setzero_ps(); 2]; 4];
            for half in 0..2 {
                let mut pairs = [_mm256_setzero_pd(); 4];
                for (k, pair) in pairs.iter_mut().enumerate() {
                    let (lower, upper) = (index[8 * half + k] as usize, index[8 * half + k + 4] as usize);
                    *pair = _mm256_loadu2_m128d(trace.as_ptr().add(upper).cast(), trace.as_ptr().add(lower).cast());
                }
                let before = [_mm256_unpacklo_pd(pairs[0], pairs[1]), _mm256_unpacklo_pd(pairs[2], pairs[3])];
                let after = [_mm256_unpackhi_pd(pairs[0], pairs[1]), _mm256_unpackhi_pd(pairs[2], pairs[3])];
                for (part, [a, b]) in [(0, before), (2, after)] {
                    parts[part][half] = _mm256_shuffle_ps::<0b10_00_10_00>(_mm256_castpd_ps(a), _mm256_castpd_ps(b));
                    parts[part + 1][half] =
                        _mm256_shuffle_ps::<0b11_01_11_01>(_mm256_castpd_ps(a), _mm256_castpd_ps(b));
                }
            }
            std::mem::transmute(parts)
        }
    }
}
