//! The layout of `src/`: which folder may use which, and that no type name means two things.

mod survey;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use survey::{Mention, Survey};

/// Each folder may use those listed, and what they may use in turn.
const LAYERS: [(&str, &[&str]); 9] = [
    ("base", &[]),
    ("graph", &["base"]),
    ("lang", &["graph"]),
    ("formats", &["graph"]),
    ("lp", &["base"]),
    ("presolve", &["graph", "lp"]),
    ("engines", &["presolve"]),
    ("solve", &["engines"]),
    ("api", &["lang", "formats", "solve"]),
];
/// Each may use only those listed, so that a Rust program can do all that they do.
const FRONT_ENDS: [(&str, &[&str]); 4] = [
    ("report", &["api"]),
    ("request", &["api", "report"]),
    ("lsp", &["api"]),
    ("cli", &["api", "lsp", "report"]),
];
/// None uses another, and what they share in `engines/` uses none of them.
const ENGINES: [&str; 8] =
    ["anneal", "backtrack", "bitset", "exact_cover", "wcsp", "lcg", "local", "schedule"];

fn listed(table: &[(&str, &'static [&'static str])], folder: &str) -> Option<&'static [&'static str]> {
    table.iter().find(|row| row.0 == folder).map(|row| row.1)
}

fn is_folder(name: &str) -> bool {
    listed(&LAYERS, name).or(listed(&FRONT_ENDS, name)).is_some()
}

fn may_use(user: &str, used: &str) -> bool {
    user == used
        || listed(&FRONT_ENDS, user).is_some_and(|folders| folders.contains(&used))
        || listed(&LAYERS, user).is_some_and(|folders| folders.iter().any(|below| may_use(below, used)))
}

fn engine(path: &[String]) -> Option<&String> {
    path.get(1).filter(|name| path[0] == "engines" && ENGINES.contains(&name.as_str()))
}

fn is_allowed(Mention { module, path, .. }: &Mention) -> bool {
    let Some(user) = module.first() else { return true };
    // Importing the root, or all of `engines` into an engine, would hide what is then used.
    let Some(used) = path.first() else { return false };
    if user == "engines" && used == "engines" {
        return engine(path)
            .map_or(path.len() > 1 || engine(module).is_none(), |it| Some(it) == engine(module));
    }
    // Any other name at the root is an export of the library.
    is_folder(user) && may_use(user, if is_folder(used) { used } else { "api" })
}

fn violations(survey: &Survey) -> Vec<String> {
    let forbidden = survey.uses.iter().filter(|it| !is_allowed(it));
    forbidden.map(|it| format!("{} uses crate::{}", it.place, it.path.join("::"))).collect()
}

fn homonyms(survey: &Survey) -> Vec<String> {
    // One module may declare a name once for each platform.
    let mut places = BTreeMap::<_, BTreeMap<_, _>>::new();
    for it in &survey.types {
        places.entry(&it.path[0]).or_default().insert(&it.module, it.place.as_str());
    }
    places.retain(|_, places| places.len() > 1);
    places
        .into_iter()
        .map(|(name, at)| format!("{name}: {}", Vec::from_iter(at.into_values()).join(", ")))
        .collect()
}

fn source() -> Survey {
    Survey::of(&|file| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(file)).ok())
}

#[test]
fn each_folder_uses_only_those_that_it_may() {
    let found = violations(&source());
    assert!(found.is_empty(), "these break the layers of docs/architecture.md:\n{}", found.join("\n"));
}

#[test]
fn no_type_name_is_declared_twice() {
    let found = homonyms(&source());
    assert!(found.is_empty(), "these names mean several things:\n{}", found.join("\n"));
}

/// A crate with this code in a module such as `engines/lcg`.
fn planted(module: &str, code: &str) -> Survey {
    let root = module.rsplit('/').fold(";".to_owned(), |inner, name| format!("{{ mod {name} {inner} }}"));
    let files = [("lib.rs".to_owned(), &root[1..root.len() - 1]), (format!("{module}.rs"), code)];
    Survey::of(&|name| files.iter().find(|file| file.0 == name).map(|file| file.1.to_owned()))
}

#[test]
fn a_forbidden_use_is_found_however_it_is_written() {
    for (module, code, used) in [
        ("graph", "use crate::solve::Status;", "solve::Status"),
        ("graph", "use crate::{base::{a, b}, lang::{self as l}};", "lang"),
        ("graph", "fn f() -> u8 { crate::lp::solve::<u8>(1) }", "lp::solve"),
        ("graph", "fn f() { assert!(g(|| crate::api::is_on())); }", "api::is_on"),
        ("graph", "macro_rules! m { () => { $crate::cli::run() } }", "cli::run"),
        ("graph", "use crate::Loader;", "Loader"),
        ("graph", "use super::*;", ""),
        ("graph", "use crate as root;", ""),
        ("graph/build", "use super::super::lang::Value;", "lang::Value"),
        ("graph/build", "mod inner { use super::{super::{super::lang::Value}}; }", "lang::Value"),
        ("graph", "#[cfg(test)] mod tests; use crate::lang::Value;", "lang::Value"),
        ("graph", "struct S { #[cfg(test)] a: u8, b: crate::lang::Value }", "lang::Value"),
        ("graph", "#[cfg(not(test))] use crate::lang::Value;", "lang::Value"),
        ("lp", "use crate::graph::Graph;", "graph::Graph"),
        ("solve", "use crate::lang::Value;", "lang::Value"),
        ("engines/lcg", "use super::local::Local;", "engines::local::Local"),
        ("engines/lcg", "use crate::engines::{self, Engine};", "engines"),
        ("engines", "mod lcg {} pub(crate) use lcg::Lcg;", "engines::lcg::Lcg"),
        ("cli", "use crate::base::Control;", "base::Control"),
        ("report", "use crate::cli::Arguments;", "cli::Arguments"),
        ("unlisted", "use crate::base::Control;", "base::Control"),
    ] {
        assert_eq!(violations(&planted(module, code)), [format!("src/{module}.rs:1 uses crate::{used}")]);
    }
}

#[test]
fn lower_layers_tests_and_prose_are_allowed() {
    for (module, code) in [
        ("solve", "use crate::{base::Control, engines::lcg::Lcg, lp::Simplex};"),
        ("engines/lcg/lower", "use super::super::{Engine, lcg::Lcg}; pub(in crate::engines) fn f() {}"),
        ("cli", "use crate::{Loader, api::Model, report::Text};"),
        ("graph", "#[cfg(test)] mod tests { use crate::solve::solve; }"),
        ("graph", "#[test] fn f<A, B>() { crate::solve::solve(); }"),
        ("graph", "/// See [`crate::solve`].\nconst A: &str = \"crate::cli::run\"; // crate::api::Model"),
    ] {
        assert_eq!(violations(&planted(module, code)), [""; 0], "{code}");
    }
}

#[test]
fn a_second_declaration_of_a_name_is_found() {
    let found = |code| homonyms(&planted("graph", &format!("struct Link;\nmod other {{ {code} }}")));
    for code in
        ["pub(crate) enum Link {}", "trait Link {}", "impl A {} type Link = u8;", "fn f() { struct Link; }"]
    {
        assert_eq!(found(code), ["Link: src/graph.rs:1, src/graph.rs:2"], "{code}");
    }
    for code in ["impl A for B { type Link = u8; }", "#[cfg(test)] struct Link;", "use super::Link;"] {
        assert_eq!(found(code), [""; 0], "{code}");
    }
}
