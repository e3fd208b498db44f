//! Room for recursion on deeply nested expressions.

/// Enough for the deepest expression that a model may hold. Only the pages in use take memory, except in
/// WebAssembly, whose host has a limit of its own on the depth of calls.
const STACK_SIZE: usize = if cfg!(target_family = "wasm") { 16 << 20 } else { 256 << 20 };

/// Runs `work` on a large stack. It stays on the caller's thread, so nothing has to be `Send`.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_SIZE, work)
}

/// Runs one level of a recursion, on a new stack if this one is nearly full.
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
