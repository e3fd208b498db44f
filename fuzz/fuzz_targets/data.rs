//! Any bytes as data. The first two choose a parameter, and the way in which the rest are given.
#![no_main]

use cspc_fuzz::{exercise, file_of};

const ENUMS: &str = "enum Task; enum Day = {mon, tue}; enum Shift = {off, ...};";
/// Each is a name and the rest of its declaration.
const PARAMETERS: [(&str, &str); 14] = [
    ("length", "[Task]: int"),
    ("rate", "[Task]: real = 1.5"),
    ("days", "[Task]: set of 1..9"),
    ("done", "[1..3]: bool"),
    ("demand", "[Day, Shift]: int = 0"),
    ("clue", "[1..2, 1..3]: 0..99 = 0"),
    ("cost", "[i in 1..3, j in 1..3 where i < j]: int = 0"),
    ("roads", ": list of (Task, Task, int)"),
    ("runs", ": list of list of int"),
    ("home", ": (string, Day)"),
    ("order", "[Day]: Task"),
    ("budget", ": real = 1.5"),
    ("team", "[Task, Shift]: set of Task"),
    ("names", ": set of string"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [parameter, way, rest @ ..] = bytes else { return };
    let (name, declaration) = PARAMETERS[usize::from(*parameter) % PARAMETERS.len()];
    let model = format!("{ENUMS} param {name}{declaration}; output read = {name};");
    let loader = cspc::Loader::text("model.csp", model);
    let file = file_of(rest, if way % 2 == 0 { ".json" } else { ".csv" });
    exercise(match way % 5 {
        0 | 1 => loader.data_file(file.path()),
        2 | 3 => loader.define(name, format!("@{}", file.path().display())),
        _ => loader.define(name, String::from_utf8_lossy(rest)),
    });
});
