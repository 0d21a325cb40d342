//! Helper threads, from the current rayon pool. Without the `parallel` feature there are none.

/// How many helpers can run beside the caller.
pub fn max_helper_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon_core::current_num_threads() - 1;
    #[cfg(not(feature = "parallel"))]
    0
}

/// The task may start late, or never.
pub fn spawn_helper(task: impl FnOnce() + Send + 'static) {
    #[cfg(feature = "parallel")]
    rayon_core::spawn(task);
    #[cfg(not(feature = "parallel"))]
    drop(task);
}
