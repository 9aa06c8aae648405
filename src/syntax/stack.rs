//! Recursion over trees that may be deeper than the caller's stack allows.

/// Runs one level of a recursion over a tree, on a fresh stack if the caller's is nearly full.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
