//! Any bytes as a model.
#![no_main]

use cspc_fuzz::{exercise, file_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = file_of(bytes, ".csp");
    exercise(cspc::Loader::file(file.path()));
});
