//! Picks vector instructions at run time, so that one build serves every processor.
#![allow(unsafe_code)]

/// A set of vector instructions. All of them give the same bits: none fuses a multiply with an add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simd {
    /// What every processor of the architecture has.
    Portable,
    /// 256-bit vectors.
    Avx2,
    /// 512-bit vectors.
    Avx512,
}

impl Simd {
    /// This set, or the best below it that the processor has.
    #[inline]
    pub(crate) fn available(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            let wide = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
            return self.min(if wide { Self::Avx512 } else { Self::Avx2 });
        }
        Self::Portable
    }

    /// Runs `work` compiled for the available set. It and all that it calls must be `#[inline(always)]`.
    #[inline]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx2")]
            fn avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            #[target_feature(enable = "avx512f,avx512bw")]
            fn avx512<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            match self.available() {
                // SAFETY: `available` has just found these instructions.
                Self::Avx512 => return unsafe { avx512(work) },
                // SAFETY: as above.
                Self::Avx2 => return unsafe { avx2(work) },
                Self::Portable => {}
            }
        }
        work()
    }
}
