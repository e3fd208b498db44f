//! The time, which WebAssembly has only if its host lends it.

use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// Whether there is neither a clock nor a thread to wait on one.
pub(crate) const IS_HOSTED: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

static HOST: OnceLock<fn() -> Duration> = OnceLock::new();

/// Gives the library a clock in WebAssembly, so that it can keep time limits there. `clock` tells the time since any
/// fixed moment. Elsewhere, and after the first call, this has no effect.
pub fn set_clock(clock: fn() -> Duration) {
    HOST.get_or_init(|| clock);
}

/// Whether the search itself must watch the time.
pub(crate) fn is_polled() -> bool {
    IS_HOSTED && HOST.get().is_some()
}

/// The time since some fixed moment. It stands still if there is no clock.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    if IS_HOSTED { HOST.get().map_or(Duration::ZERO, |clock| clock()) } else { START.elapsed() }
}
