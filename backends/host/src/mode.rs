//! The ways in which a kernel is compiled for the host.

use crate::checked::Lease;
use crate::native::Tracker;

/// One way to compile a kernel. Each is a type, so that every closure of the kernel has a single
/// caller, which LLVM inlines it into, and so takes on that caller's instruction set.
pub trait Mode: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const CHECKED: bool = false;
    #[doc(hidden)]
    type Tracker: Tracker;

    /// Runs `code` with this mode's instructions.
    #[doc(hidden)]
    #[inline(always)]
    fn enable<R>(self, code: impl FnOnce() -> R) -> R {
        code()
    }
}

/// The instructions that every processor of the compiler's target has.
#[derive(Clone, Copy, Debug)]
pub struct Baseline;

impl Mode for Baseline {
    type Tracker = ();
}

/// The baseline, with promises tested and races found.
#[derive(Clone, Copy, Debug)]
pub struct Checked;

impl Mode for Checked {
    const CHECKED: bool = true;
    type Tracker = Lease;
}

macro_rules! vector_modes {
    ($($mode:ident $meaning:literal [$($feature:tt)*])*) => {$(
        #[doc = concat!($meaning, ". A value of this type is the proof that the processor has it.")]
        #[derive(Clone, Copy, Debug)]
        pub struct $mode(());

        impl $mode {
            /// Other architectures have their vector instructions in the baseline.
            pub(crate) fn detect() -> Option<Self> {
                #[cfg(target_arch = "x86_64")]
                if $(is_x86_feature_detected!($feature))&&* {
                    return Some(Self(()));
                }
                None
            }
        }

        impl Mode for $mode {
            type Tracker = ();

            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            #[expect(unsafe_code)]
            fn enable<R>(self, code: impl FnOnce() -> R) -> R {
                #[inline]
                $(#[target_feature(enable = $feature)])*
                fn with_features<R>(code: impl FnOnce() -> R) -> R {
                    code()
                }
                // SAFETY: only `detect` makes this type, and it has found each of these features.
                unsafe { with_features(code) }
            }
        }
    )*};
}

vector_modes! {
    Avx2 "AVX2" ["avx2" "bmi1" "bmi2" "popcnt"]
    Avx512 "AVX-512" ["avx512f" "avx512bw" "avx512dq" "avx512vl" "bmi1" "bmi2" "popcnt"]
}
