//! The engine's oracle tests, for a build for AArch64.

#[path = "../engine/solving/oracle.rs"]
mod oracle;
#[path = "../support/mod.rs"]
mod support;

#[test]
#[cfg(target_arch = "aarch64")]
fn the_kernel_uses_neon() {
    assert!(fearless_simd::Level::new().as_neon().is_some());
}
