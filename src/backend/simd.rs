//! Picks vector instructions at run time, so that one build serves every processor.

// pulp's own V3 and V4 ask for more. With V4's, the compiler puts gathers and scatters into a volume's inner loops.
#[cfg(target_arch = "x86_64")]
pulp::simd_type! {
    struct Narrow {
        avx2: "avx2",
    }

    struct Wide {
        avx2: "avx2",
        avx512f: "avx512f",
        avx512bw: "avx512bw",
    }
}

/// A set of vector instructions. All of them give the same bits, since Rust never fuses a multiply with an add by itself.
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
    ///
    /// Unsafe code relies on it: `Avx2` vouches for AVX2, and `Avx512` for that and AVX-512F.
    #[inline]
    pub(crate) fn available(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if Narrow::is_available() {
            return self.min(if Wide::is_available() { Self::Avx512 } else { Self::Avx2 });
        }
        Self::Portable
    }

    /// Runs `work` compiled for the available set. It and all that it calls must be `#[inline(always)]`.
    #[inline]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self == Self::Avx512
            && let Some(wide) = Wide::try_new()
        {
            return wide.vectorize(work);
        } else if self >= Self::Avx2
            && let Some(narrow) = Narrow::try_new()
        {
            return narrow.vectorize(work);
        }
        work()
    }
}
