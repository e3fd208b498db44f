//! Any text as a WCSP file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    cspc_fuzz::exercise_foreign("model.wcsp", &text, None);
});
