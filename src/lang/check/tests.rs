//! Which models check, and where each mistake is reported.

use super::check;
use super::ir::{ExprKind, ParamDefault, Program, StatementKind};
use crate::base::diagnostic::{Diag, FileId, Sources};
use crate::graph::random::{for_all, note};
use crate::lang::include::ModelText;
use crate::lang::syntax::parse;
use crate::lang::syntax::tests::{assert_one_each, findings};

const PRELUDE: &str = "enum Color = {red, orange, green}; enum Fruit = {apple, orange}; enum Nurse;
param n: int = 3; param rows: list of list of int; param allowed[1..n]: set of int = {};
var x, y: 1..n; var b: bool; var paint: Color; var q[1..n]: 1..n; var works[Nurse, 1..7]: bool;
";

const SOUND: [&str; 16] = [
    "constraint orange == paint and paint in [orange, \"green\"] and paint in red..orange;",
    "constraint paint == if b then orange else \"red\"; let o = Fruit.orange;",
    "constraint works[\"Ann\", 1] or works[Nurse.Bob, x] or forall(works[\"Ann\", 2..3]);",
    "constraint y in allowed[x] and y in [x, 2] and y in x..n and (x, paint) in {(1, \"red\")};",
    "constraint rows[1, 2] == rows[1][2] and size(rows) > sum(v for row in rows, v in row);",
    "let some = [v for v in q where v > 1]; def total(xs) = sum(xs ++ [1]); constraint total(some) > 1;",
    "let half = x / 2; def third(v) = v / 3; factor half * third(y); output h = \"{half:.2}\";",
    "def shown(v) = \"{v}\"; output s = shown(x); output big = {v for v in q where v > x};",
    "for (start, length) in [(x, 2), (y, 3)] { if length > 2 { constraint start > 1; } }",
    "for i in 1..size(q), j in indexes(q) { let n = i; constraint q[n] != j; }",
    "var flow[(s, t) in {(1, 2)} where s != t]: 0..1; constraint flow[(1, 2)] == sum(flow[_, 2]);",
    "prefer b penalty x; def cost() = penalty() + x; minimize y; maximize -cost(); output p = penalty();",
    "constraint regular([paint], {(1, \"red\", 2)}, 1, [2]) and inverse(q, q) and circuit(q);",
    "constraint cumulative([(q[t], 1, b) for t in 1..n where works[\"Ann\", t]], x);",
    "param size: int = 1; var factor, penalty, set: 0..size; prefer factor: factor > set penalty penalty;",
    "def first() = green; enum Light = {green}; constraint paint == first(); solve all over x, q;",
];

fn diagnose(file: FileId, text: &str, diagnostics: &mut Vec<Diag>) {
    checked(file, text, diagnostics);
}

pub(crate) fn checked(file: FileId, text: &str, diagnostics: &mut Vec<Diag>) -> Program {
    let tree = parse(file, text, diagnostics);
    let uncommented = [(file, tree.uncommented().into())].into_iter().collect();
    let model = ModelText { statements: tree.statements, uncommented, is_partial: false };
    check(&model, (&Default::default(), &[]), &Sources::default(), diagnostics)
}

fn errors(file: FileId, text: &str, diagnostics: &mut Vec<Diag>) {
    diagnose(file, text, diagnostics);
    diagnostics.retain(Diag::is_error);
}

#[test]
fn sound_models_have_no_errors() {
    for model in SOUND {
        assert_eq!(findings(&format!("{PRELUDE}{model}"), errors), [], "{model}");
    }
}

#[test]
fn each_mistake_in_names_is_one_error_in_its_place() {
    let cases = [
        ("var z[1..§sise]: bool; let w = z[1]; constraint w and sise > 1;", "unknown-name"),
        ("def never(v) = v + §missing;", "unknown-name"),
        ("var z: 1..§limit; param limit: int = 3;", "used-before-declaration"),
        ("for i in 1..2 { let d = i; } constraint §d > 1;", "out-of-scope"),
        ("var §n: bool; constraint n;", "redeclared"),
        ("let §red = 1;", "redeclared"),
        ("def §abs(v) = v;", "redeclared"),
        ("output o = 1; output §o = 2;", "redeclared"),
        ("constraint paint == §\"blue\";", "unknown-member"),
        ("let f = §orange; constraint f == paint;", "ambiguous-member"),
        ("let f = §q.size;", "not-an-enum"),
        ("solve over §n;", "not-a-variable"),
        ("for i in §range(n) { constraint q[i] > 1; }", "unknown-function"),
        ("let f = §sum;", "function-as-value"),
        ("constraint §q(1) > 1;", "value-as-function"),
        ("def f(v) = §f(v - 1); constraint f(1) > 1;", "recursive-function"),
        ("var §1..9: z; constraint z > 1;", "foreign-syntax"),
        ("for i in 1..2 { §var z: bool; } constraint z;", "inside-block"),
    ];
    assert_one_each(PRELUDE, &cases, diagnose);
}

#[test]
fn each_mistake_in_types_is_one_error_in_its_place() {
    let cases = [
        ("constraint §all_different(x, y);", "argument-count"),
        ("constraint §x + y;", "type-mismatch"),
        ("def f(v) = §v + 1; constraint f(red) > f(paint);", "type-mismatch"),
        ("constraint count(§q) > 1;", "type-mismatch"),
        ("constraint no_overlap(§[(x, 1, 2)]);", "type-mismatch"),
        ("param p: int = §0.5;", "type-mismatch"),
        ("constraint §paint == apple;", "incomparable"),
        ("constraint §q < q;", "incomparable"),
        ("let §(s, t) = (1, 2, 3); constraint s > t;", "pattern-mismatch"),
        ("constraint §x[1] > 1;", "not-an-array"),
        ("constraint §works[\"Ann\"][1];", "index-count"),
        ("constraint works[§1, 1];", "index-type"),
        ("if §b { constraint x > 1; }", "not-constant"),
        ("var z: §1..x;", "not-constant"),
        ("constraint sum(§allowed[x]) > 1;", "not-constant"),
        ("constraint y in {§x, 1};", "not-constant"),
        ("constraint 2 ^ §x > 1;", "not-constant"),
        ("let d = date(\"2027-03-01\"); let e = §d + d;", "type-mismatch"),
        ("let r = [(a: 1, b: x)]; let c = r[y].§c;", "unknown-part"),
        ("constraint increasing(§v for v in q where v > 1);", "optional-items"),
        ("constraint §penalty() < 3;", "misplaced-penalty"),
        ("factor x; §minimize x;", "mixed-goals"),
        ("prefer b; §minimize x;", "penalty-ignored"),
        ("solve; §solve all;", "second-solve"),
    ];
    assert_one_each(PRELUDE, &cases, diagnose);
}

#[test]
fn unused_names_get_warnings() {
    let cases =
        [("var x, §y: bool; output o = x;", "unused-variable"), ("param §p: int;", "unused-parameter")];
    assert_one_each("", &cases, diagnose);
}

#[test]
fn growth_through_names_is_limited() {
    let doubling: String = (1..40).map(|k| format!("let t{k} = (t{0}, t{0});", k - 1)).collect();
    let calling: String = (1..300).map(|k| format!("def f{k}(v) = f{0}(v) + f{0}(v);", k - 1)).collect();
    for model in [format!("let t0 = 1; {doubling}"), format!("def f0(v) = v; {calling} let a = f299(1);")] {
        assert!(matches!(findings(&model, diagnose)[..], [("too-complex", _)]));
    }
}

#[test]
fn defaults_and_sparseness_are_told_apart() {
    let text = "param a[i in 1..2, 1..i]: real = i; param b[1..2, 1..1]: int = [[1], [2]];";
    let file = Sources::default().add("model.csp", String::new());
    let program = checked(file, text, &mut Vec::new());
    let forms = program.statements.iter().map(|statement| match &statement.kind {
        StatementKind::Param { indexes: Some(loops), default: Some(default), .. } => (loops.sparse, default),
        other => panic!("{other:?}"),
    });
    assert!(matches!(
        forms.collect::<Vec<_>>()[..],
        [(true, ParamDefault::Each(each)), (false, ParamDefault::Whole(_))] if matches!(each.kind, ExprKind::Convert(..))
    ));
}

/// `findings` asserts that every diagnostic has a help and spans inside the text.
#[test]
fn damaged_models_get_located_errors() {
    let mut refused = 0;
    let cases = for_all(300, |random| {
        let model = format!("{PRELUDE}{}", SOUND[random.usize(..SOUND.len())]);
        let mut pieces: Vec<&str> = model.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in random.rounds(1, 3) {
            let at = pieces.len() - 1 - random.usize(..30);
            let other = pieces[random.usize(..pieces.len())];
            match random.u8(..4) {
                0 => drop(pieces.remove(at)),
                1 => pieces.insert(at, other),
                2 => pieces[at] = other,
                _ => pieces.truncate(at + 1),
            }
        }
        note(pieces.concat());
        refused += u64::from(!findings(&pieces.concat(), errors).is_empty());
    });
    assert!(refused * 3 >= cases * 2, "{refused}");
}
