//! The two instruction sets that the kernels are compiled for. More would multiply the build time.
//!
//! [`Tuned`] is chosen at run time where the processor has it. [`Portable`] is the target's baseline.

use fearless_simd::{Level, Simd};

macro_rules! instruction_sets {
    ($condition:meta, $tuned:ident: $detect:expr, $portable:ident: $baseline:expr) => {
        #[cfg($condition)]
        pub use fearless_simd::{$portable as Portable, $tuned as Tuned};

        #[cfg($condition)]
        #[inline(always)]
        pub fn detect_tuned(level: Level) -> Option<Tuned> {
            $detect(level)
        }

        #[cfg($condition)]
        pub fn portable() -> Portable {
            $baseline(Level::new()).expect("the target has this instruction set")
        }
    };
}

instruction_sets!(target_feature = "sse2", Avx2: Level::as_avx2, Sse2: Level::as_sse2);
instruction_sets!(all(target_arch = "aarch64", target_feature = "neon"), Neon: Level::as_neon, Neon: Level::as_neon);
instruction_sets!(target_feature = "simd128", WasmSimd128: Level::as_wasm_simd128, WasmSimd128: Level::as_wasm_simd128);
instruction_sets!(
    not(any(target_feature = "sse2", all(target_arch = "aarch64", target_feature = "neon"), target_feature = "simd128")),
    Fallback: |_| None,
    Fallback: |_| Some(Portable::new())
);

/// Runs `work` compiled for the tuned instruction set, and so with POPCNT, LZCNT and BMI on x86. Only what is
/// inlined into the closure gains, so mark it and its callees `#[inline(always)]`.
#[inline(always)]
pub fn with_tuned_instructions<R>(work: impl FnOnce() -> R) -> R {
    match detect_tuned(Level::new()) {
        Some(simd) => simd.vectorize(work),
        None => work(),
    }
}
