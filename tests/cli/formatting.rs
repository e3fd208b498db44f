//! `cspc fmt`.

use std::fs;
use std::path::Path;

use cspc::{Input, format_model};

use crate::run::{command, cspc_reading, finish};

fn formatted(text: &str) -> String {
    format_model(&Input::text("model.csp", text)).unwrap().0
}

#[test]
fn the_style() {
    let messy = "\n\n# head  \nenum C={ a,b,... };var x [ i in 1 .. 3 ],y:- 1 .. <0;;\n\n\n\ndef f (a)=a^2 ;#one\nlet long=( r : 1 ) ; # two\n\
        for i in 1..3\n{\n\nconstraint c : f (x [ i ]) - -1>0 and\nnot( y in { 1 } ) ;\n\n} ;\nif true{}\nelse { prefer y>0 penalty(2);}\n\
        let m=[\n[1,2], # row\n      [3,4],\n  ];output o=\"a  #{ y  :>3}\" ;".replace(".. <", "..<");
    let neat = "# head\nenum C = {a, b, ...};\nvar x[i in 1..3], y: -1..<0;\n\ndef f(a) = a ^ 2;     #one\nlet long = (r: 1);    # two\n\
        for i in 1..3 {\n    constraint c: f(x[i]) - -1 > 0 and\n        not (y in {1});\n}\nif true {}\nelse { prefer y > 0 penalty (2); }\n\
        let m = [\n    [1, 2],    # row\n    [3, 4],\n];\noutput o = \"a  #{ y  :>3}\";\n";
    assert_eq!(formatted(&messy), neat);
    assert_eq!(formatted(neat), neat);
    assert_eq!(formatted(" \n"), "");
}

#[test]
fn the_examples_are_formatted_and_regain_their_spaces() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|it| it == "csp") {
            let text = fs::read_to_string(&path).unwrap().replace('\r', "");
            let flush: Vec<_> = text.lines().map(|line| line.trim_start().replace(" = ", "=")).collect();
            let squeezed = flush
                .iter()
                .zip(text.lines())
                .map(|(it, line)| if line.contains(['"', '#']) { line } else { it });
            assert_eq!(formatted(&squeezed.collect::<Vec<_>>().join("\r\n")), text, "{}", path.display());
        }
    }
}

#[test]
fn files_are_rewritten_unless_they_are_faulty_or_only_checked() {
    let folder = tempfile::tempdir().unwrap();
    let (good, bad) = (folder.path().join("good.csp"), folder.path().join("bad.csp"));
    fs::write(&good, "var x:1..3;").unwrap();
    fs::write(&bad, "var x:1..;").unwrap();
    let run = |arguments: &str| {
        let mut command = command(arguments);
        command.current_dir(folder.path());
        finish(command, "")
    };
    let checked = run("fmt --check good.csp");
    assert_eq!((checked.exit, checked.stdout.as_str()), (Some(1), "good.csp is not formatted\n"));
    assert_eq!(fs::read_to_string(&good).unwrap(), "var x:1..3;");
    let both = run("fmt bad.csp good.csp");
    assert!(both.exit == Some(2) && both.stderr.contains("bad.csp:1:"), "{}", both.stderr);
    assert_eq!([&good, &bad].map(|it| fs::read_to_string(it).unwrap()), ["var x: 1..3;\n", "var x:1..;"]);
    assert_eq!(run("fmt --check good.csp").exit, Some(0));
    assert_eq!(cspc_reading("fmt -", "solve  all ;").stdout, "solve all;\n");
}
