//! Any bytes as a model.
#![no_main]

use cspc::Loader;
use cspc_fuzz::{exercise, file_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match str::from_utf8(bytes) {
    Ok(text) => exercise(Loader::text("model.csp", text)),
    Err(_) => exercise(Loader::file(file_of(bytes, ".csp").path())),
});
