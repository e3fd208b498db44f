//! How texts are read, and where each mistake is reported.

use super::ast::{Align, AstExpr, AstExprKind, AstPiece, AstStatementKind, FormatSpec, SyntaxTree};
use super::{parse, parse_expression};
use crate::base::diagnostic::{Diag, FileId, Sources, Span};
use crate::graph::random::for_all_slow;

/// Runs a stage on a stack as large as the front end's, and gives each diagnostic's code and the text
/// from its position to the end of that line.
pub(crate) fn findings(text: &str, stage: fn(FileId, &str, &mut Vec<Diag>)) -> Vec<(&'static str, &str)> {
    let file = Sources::default().add("model.csp", String::new());
    let mut diagnostics = Vec::new();
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20);
        thread.spawn_scoped(scope, || stage(file, text, &mut diagnostics)).unwrap();
    });
    let located = diagnostics.iter().map(|diagnostic| {
        assert!(diagnostic.help.is_some(), "{diagnostic:?}");
        for label in &diagnostic.labels {
            assert!(text.get(label.span.start as usize..label.span.end as usize).is_some(), "{diagnostic:?}");
        }
        (diagnostic.code.0, text[diagnostic.span().unwrap().start as usize..].lines().next().unwrap_or(""))
    });
    located.collect()
}

/// Each case is a text with `§` where its only diagnostic points, and that diagnostic's code.
pub(crate) fn assert_one_each(
    prelude: &str,
    cases: &[(&str, &str)],
    stage: fn(FileId, &str, &mut Vec<Diag>),
) {
    let wrong: Vec<String> = cases
        .iter()
        .filter_map(|&(marked, code)| {
            let text = format!("{prelude}{}", marked.replace('§', ""));
            let place = marked.split_once('§').unwrap().1.lines().next().unwrap_or("");
            let found = findings(&text, stage);
            (found != [(code, place)]).then(|| format!("{marked:?} gave {found:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn read(file: FileId, text: &str, diagnostics: &mut Vec<Diag>) {
    parse(file, text, diagnostics);
}

fn expression(text: &str) -> Result<AstExpr, Diag> {
    parse_expression(Sources::default().add("-D", String::new()), text)
}

/// The text with parentheses around each operator's operands.
fn grouped(text: &str, expr: &AstExpr) -> String {
    let operands: Vec<&AstExpr> = match &expr.kind {
        AstExprKind::Not(only) | AstExprKind::Negate(only) => vec![only],
        AstExprKind::And(all) | AstExprKind::Or(all) => all.iter().collect(),
        AstExprKind::Implies(left, right)
        | AstExprKind::Iff(left, right)
        | AstExprKind::Stepped(left, right)
        | AstExprKind::Power(left, right) => {
            vec![left, right]
        }
        AstExprKind::Range { from, to, .. } => vec![from, to],
        AstExprKind::In { item, container, .. } => vec![item, container],
        AstExprKind::Compare(first, rest) => {
            [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect()
        }
        AstExprKind::Chain(first, rest) => {
            [&**first].into_iter().chain(rest.iter().map(|link| &link.1)).collect()
        }
        AstExprKind::If { otherwise, .. } => vec![otherwise],
        _ => return text[expr.span.start as usize..expr.span.end as usize].to_owned(),
    };
    let (mut shown, mut at) = ("(".to_owned(), expr.span.start);
    for operand in operands {
        shown += &text[at as usize..operand.span.start as usize];
        shown += &grouped(text, operand);
        at = operand.span.end;
    }
    shown + ")"
}

#[test]
fn operators_group_by_precedence() {
    for expected in [
        "(((((not p) and q) or r) implies s) iff p)",
        "(p implies (q implies (not (x == 1))))",
        "((-(x ^ (2 ^ 3))) * y div z)",
        "(1 <= x < (y + 1 - z))",
        "(j not in ((i + 1)..<(2 * n)))",
        "(2 * (if a then b else if c then d else (1 + 10)))",
    ] {
        let text = expected.replace(['(', ')'], "");
        assert_eq!(grouped(&text, &expression(&text).unwrap()), expected);
    }
}

#[test]
fn literals_have_their_values() {
    let kind = |text| expression(text).unwrap().kind;
    assert!(matches!(kind("4_611_686_018_427_387_904"), AstExprKind::Int(value) if value == 1 << 62));
    assert!(
        matches!(kind("1e-3"), AstExprKind::Real(value) if value.as_fraction() == Some((1, 1000).into()))
    );
    assert!(matches!(kind("\"e\u{301}\\n{{#;}}\\\"\""), AstExprKind::Str(text) if text == "é\n{#;}\""));
    let AstExprKind::Format(pieces) = kind("\"{x:*^+08.2}\"") else { panic!("not a format") };
    let (fill, align, precision) = (Some('*'), Some(Align::Center), Some(2));
    let expected = FormatSpec { fill, align, plus_sign: true, zero_pad: true, width: 8, precision };
    assert!(matches!(pieces[..], [AstPiece::Insert(_, layout)] if layout == expected));
    for faulty in ["", "1 2", "\"a", "{1,", "1;"] {
        assert!(expression(faulty).is_err(), "{faulty}");
    }
}

#[test]
fn each_mistake_is_one_error_in_its_place() {
    let cases = [
        ("var y: 1..§3\n\nconstraint y > 1;", "missing-semicolon"),
        ("for i in S { constraint §x }", "missing-semicolon"),
        ("var y: §S\nfor i in S { constraint x; }", "missing-semicolon"),
        ("constraint x > §;", "unexpected-token"),
        ("constraint abs§(x[1] > 1;\nconstraint x;", "unclosed-bracket"),
        ("var x§[1..3: 1..3;", "unclosed-bracket"),
        ("enum C = §{a, b;\nfor i in S {\n  constraint x;\n}", "unclosed-bracket"),
        ("constraint x§) > 1;", "unmatched-bracket"),
        ("constraint x;\n§}\nsolve all;", "unmatched-bracket"),
        ("for i in S §{\n  constraint x;\nsolve all;", "unclosed-block"),
        ("for i in S {\n  if c §{\n    constraint x;\n}\n", "unclosed-block"),
        ("for i in S§:\n  constraint x;\n  constraint y;\nsolve all;", "missing-block"),
        ("§else { constraint x; }", "stray-else"),
        ("constraint §if a then b;", "missing-else"),
        ("output t = §\"Plan;\nconstraint x;", "unclosed-string"),
        ("output t = \"a §{x\";\nconstraint x;", "unclosed-insertion"),
        ("output t = \"a §} b\";", "lone-brace"),
        ("output t = \"a §\\q\";", "unknown-escape"),
        ("output t = \"{x§:2f}\";", "bad-layout"),
        ("output t = §“a; b”;", "wrong-quotes"),
        ("§// it isn't\nconstraint x;", "foreign-comment"),
        ("constraint §/* a;\nb */ x;", "foreign-comment"),
        ("constraint x §= y;", "foreign-operator"),
        ("constraint x §-> y;", "foreign-operator"),
        ("constraint x §// 2 == 1;", "foreign-operator"),
        ("if a §&& b { constraint x; } else { constraint y; }", "foreign-operator"),
        ("var §1..9: x;", "foreign-syntax"),
        ("§int: n = 3;", "foreign-syntax"),
        ("solve §satisfy;", "foreign-syntax"),
        ("solve §minimize x;", "foreign-syntax"),
        ("let s = [i for i in I §for j in J];", "foreign-syntax"),
        ("let s = [i for i in I §if i > 1];", "foreign-syntax"),
        ("constraint forall(i in I)§(x[i]);", "foreign-syntax"),
        ("for (i §= 0; i < n; i++) {\n  constraint x;\n}", "foreign-syntax"),
        ("def f(a) §{\n  return a;\n}\nsolve all;", "foreign-syntax"),
        ("var§\u{a0}x:\u{a0}1..3;", "unusual-space"),
        ("constraint §$x;", "unknown-character"),
        ("§x < y;", "missing-keyword"),
        ("§constrant x > 1;", "unknown-keyword"),
        ("if a { } §elif b { constraint x; } else { }", "unknown-keyword"),
        ("var §mod: 1..3;", "reserved-word"),
        ("var x: §int;", "unbounded-variable"),
        ("constraint x == y §== z;", "chained-operator"),
        ("constraint a iff b §iff c;", "chained-operator"),
        ("constraint §2x > 1;", "bad-number"),
        ("let a = §4_611_686_018_427_387_905;", "number-too-large"),
        ("let a = §1e999;", "number-too-large"),
    ];
    assert_one_each("", &cases, read);
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    let nestings = [
        ("(", ")"),
        ("[", "]"),
        ("f(", ")"),
        ("-", ""),
        ("not ", ""),
        ("a ^ ", ""),
        ("a implies ", ""),
        ("", "[1]"),
        ("\"{ ", " }\""),
        ("if a then ", " else 1"),
        ("1 + if a then 1 else ", ""),
        ("if a then 1 else ", ""),
    ];
    for (before, after) in nestings {
        let nested = |depth| format!("let a = {}1{};", before.repeat(depth), after.repeat(depth));
        assert_eq!(findings(&nested(150), read), [], "{before}");
        let deep = nested(5_000);
        assert!(matches!(findings(&deep, read)[..], [("nested-too-deeply", _)]), "{before}");
    }
    assert!(matches!(findings(&"if a {".repeat(5_000), read)[..], [("nested-too-deeply", _)]));
    assert_eq!(findings(&format!("let a = [1{}];", " + 1, if a then 1 else 2".repeat(2_000)), read), []);
    assert_eq!(findings(&"x y;\n".repeat(1_000), read).last().unwrap().0, "too-many-errors");
}

fn tree(text: &str) -> SyntaxTree {
    parse(Sources::default().add("model.csp", String::new()), text, &mut Vec::new())
}

#[test]
fn a_faulty_statement_keeps_its_place_between_whole_ones() {
    let text = "# one\nlet a = \"#\"; # two\noutput t = \"a } b\"\nconstraint a # three\n > ;\nsolve all;;";
    let tree = tree(text);
    let written = |span: Span| &text[span.start as usize..span.end as usize];
    assert_eq!(Vec::from_iter(tree.comments.iter().copied().map(written)), ["# one", "# two", "# three"]);
    let statements = tree
        .statements
        .iter()
        .map(|it| (written(it.span), matches!(it.kind, AstStatementKind::Faulty { .. })));
    let expected = [
        ("let a = \"#\";", false),
        ("output t = \"a } b\"", true),
        ("constraint a # three\n > ;", true),
        ("solve all;", false),
        (";", false),
    ];
    assert_eq!(Vec::from_iter(statements), expected);
}

#[track_caller]
fn assert_covered(text: &str) {
    let tree = tree(text);
    assert!(tree.statements.is_sorted_by(|a, b| a.span.end <= b.span.start), "{text}");
    assert!(tree.comments.is_sorted_by(|a, b| a.end <= b.start), "{text}");
    let mut rest = tree.uncommented().into_bytes();
    tree.statements.iter().for_each(|it| rest[it.span.start as usize..it.span.end as usize].fill(b' '));
    assert_eq!(String::from_utf8(rest).unwrap().trim(), "", "{text}");
}

#[test]
fn statements_and_comments_cover_all_but_white_space() {
    const PIECES: [&str; 14] =
        ["", "\"", "\"a}", "{", "}", "(", ";", "#", "/*", "//", "\n", " else ", "é", "\u{a0}"];

    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let mut paths: Vec<_> = examples.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "csp"));
    paths.sort();
    assert!(!paths.is_empty());
    let texts: Vec<_> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    texts.iter().for_each(|text| assert_covered(text));
    for_all_slow(20, |random| {
        let mut text = random.choice(&texts).unwrap().clone();
        for _ in 0..12 {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..4));
            text.replace_range(start..end, PIECES[random.usize(..PIECES.len())]);
            assert_covered(&text);
        }
    });
    assert_covered(&"} ".repeat(300));
    assert_covered(&"x y;\n".repeat(300));
}
