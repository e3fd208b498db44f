//! Any text as a UAI file, and what follows its first `|` as evidence.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (model, evidence) = text.split_once('|').map_or((&*text, None), |(model, rest)| (model, Some(rest)));
    cspc_fuzz::exercise_foreign("model.uai", model, evidence);
});
