//! Every model and every link in the manual.

use std::fs;
use std::path::{Path, PathBuf};

use crate::run::solve;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|page| page.extension().is_some_and(|end| end == "md"));
    let read = |page: PathBuf| (page.clone(), fs::read_to_string(page).unwrap());
    pages.chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name))).map(read).collect()
}

#[test]
fn every_model_in_the_docs_is_solved_without_a_warning() {
    let mut solved = 0;
    for (page, text) in pages() {
        for fence in text.split("```csp").skip(1) {
            let (model, _) = fence.split_once("```").unwrap();
            let run = solve(model, "");
            assert_eq!((run.exit, run.stderr.as_str()), (Some(0), ""), "{}:{model}", page.display());
            solved += 1;
        }
    }
    assert!(solved > 0);
}

fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).flat_map(|it| it.split('`').step_by(2)).collect();
        let links = prose.split("](").skip(1).map(|it| it.split_once(')').unwrap().0);
        for link in links.filter(|it| !it.contains("://")) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_place = |text: String| text.lines().any(|it| it.starts_with('#') && anchor(it) == place);
            if !file.exists() || !(place.is_empty() || fs::read_to_string(file).is_ok_and(has_place)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
