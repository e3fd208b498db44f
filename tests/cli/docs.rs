//! Every model that the manual shows.

use std::fs;
use std::path::Path;

use crate::run::solve;

#[test]
fn every_model_in_the_docs_is_solved_without_a_warning() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut solved = 0;
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        for fence in fs::read_to_string(&page).unwrap().split("```csp").skip(1) {
            let (model, _) = fence.split_once("```").unwrap();
            let run = solve(model, "");
            assert_eq!((run.exit, run.stderr.as_str()), (Some(0), ""), "{}:{model}", page.display());
            solved += 1;
        }
    }
    assert!(solved > 0);
}
