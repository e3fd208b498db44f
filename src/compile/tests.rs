//! Compiles small models and reads their meaning off the graph, by plain enumeration.

use fastrand::Rng;

use super::{Compiled, MissingData, compile};
use crate::data::Data;
use crate::diagnostic::{Diagnostic, Sources};
use crate::graph::{Valuation, random};
use crate::search::Control;
use crate::value::Value;
use crate::{check, syntax};

fn compiled(text: &str) -> (Option<Compiled>, Vec<Diagnostic>) {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add("model.csp", text.into());
    let program = check::check(&syntax::parse(file, text, &mut diagnostics), &mut diagnostics);
    let control = Control::default();
    let result = compile(program, &Data::default(), &sources, MissingData::Error, &control, &mut diagnostics);
    (result.ok(), diagnostics)
}

fn model(text: &str) -> Compiled {
    let (model, diagnostics) = compiled(text);
    model.unwrap_or_else(|| panic!("{text}\n{diagnostics:?}"))
}

fn outputs(model: &Compiled, assignment: &[i64]) -> Vec<Value> {
    let mut valuation = Valuation::new(&model.graph.exprs);
    valuation.evaluate_all(&model.graph.exprs, assignment);
    model
        .outputs(&valuation, &Control::default())
        .unwrap()
        .unwrap()
        .into_iter()
        .map(|(_, value)| value)
        .collect()
}

fn shown(expr: &str) -> String {
    outputs(&model(&format!("output it = {expr};")), &[])[0].to_string()
}

fn codes(text: &str) -> Vec<&'static str> {
    compiled(text).1.iter().map(|diagnostic| diagnostic.code.0).collect()
}

const DECLARATIONS: &str = r#"
enum Size = {small, medium, large};
var x: -1..3; var y: {0, 1, 3}; var p: bool; var s: Size; var w: {"a", "c"};
let xs = [x, y, 2];
let flags = [p, x > 0];
param grid[0..1, 1..3]: int = [[4, 0, 2], [1, 3, 1]];
param far[i in {-1, 3, 1000}]: int = i mod 7;
param upper[i in 0..3, j in 0..3 where i < j]: int = i + j;
param ragged: list of list of int = [[2, 1], [3], [1, 1, 0]];
param allowed[Size]: set of int = [{0, 1}, {}, {3}];
param names[1..2]: string = ["b", "c"];
param named[{"a", "b"}]: int = [1, 2];
param pairs: list of (int, int) = [(0, 1), (3, 3), (1, 0)];
def gap(a, b) = abs(a - b);
"#;

/// In a template, `I` stands for an integer, `C` for a condition and `M` for a member, each on variables.
const INTEGERS: &[&str] = &[
    "(I + I - 2)",
    "(I * I)",
    "(-3 * I)",
    "(I div I)",
    "(I mod I)",
    "(I ^ 2)",
    "(I ^ 0)",
    "gap(I, I)",
    "min(I, I)",
    "xs[I]",
    "grid[I, I]",
    "grid[1, I]",
    "far[I]",
    "upper[I, I]",
    "sum(upper[I, _])",
    "size(upper[_, I])",
    "sum(grid[I, 2..3])",
    "ragged[I][I]",
    "ragged[I, 2]",
    "max(ragged[I])",
    "named[w]",
    "size(ragged[I])",
    "ord(M)",
    "(if C then I else I)",
    "count([C, C])",
    "(C + 0)",
    "sum(v * I for v in xs where v > I)",
    "product(v for v in [I, I] where C)",
    "max(v for v in [I, I] where v != I)",
    "count_distinct(v for v in [I, I, y] where C)",
    "count_distinct([(I, y), (x, I), (1, 1)])",
    "sum(if C then [I] else [I, I])",
];
const MEMBERS: &[&str] = &["next(M)", "prev(M)", "max(M, M)", "(if C then M else small)", "[large, M][I]"];
const CONDITIONS: &[&str] = &[
    "(I == I)",
    "(I != I)",
    "(I < I)",
    "(I >= I)",
    "(M <= M)",
    "(not C)",
    "(C and C)",
    "(C or C)",
    "(C implies C)",
    "(C iff C)",
    "flags[I]",
    "(I in {0, 2})",
    "(I not in 1..2)",
    "(I not in [I, I])",
    "(I in I..I)",
    "(I not in I..<I)",
    "(I in allowed[M])",
    "(I not in allowed[M])",
    "(I not in ragged[I])",
    "((I, I) in pairs)",
    "((I, I) not in pairs)",
    "((I, w) in {(1, \"a\"), (0, \"b\")})",
    "((I, I) < (I, I))",
    "((I, M) != (I, M))",
    "(pairs[I] == (I, y))",
    "(names[I] <= w)",
    "(w != \"b\")",
    "(max((I, I), (I, 1)) >= (1, 1))",
    "forall(C for v in xs where v < I)",
    "exists(v == I for v in xs)",
    "all_different(v for v in [I, I, 1] where C)",
    "all_different([(I, p), (y, C)])",
    "all_equal([I])",
    "increasing([I, I, 2])",
    "lex_less([I, I], [I])",
    "lex_less_eq([I, I], ragged[I])",
    "circuit([I, I, 1])",
    "subcircuit([I, I, 3])",
    "inverse([I, I], [I, 1])",
    "no_overlap([(I, I), (1, I)])",
    "cumulative([(v, I, 1) for v in xs where C], I)",
    "regular([I, I], {(0, 1, 1), (1, 0, 0), (1, 3, 1)}, 0, {0})",
];

fn filled(template: &str, depth: u32, random: &mut Rng) -> String {
    let mut text = String::new();
    for letter in template.chars() {
        let (templates, leaves): (_, &[&str]) = match letter {
            'I' => (INTEGERS, &["x", "y", "(x - y)"]),
            'M' => (MEMBERS, &["s"]),
            'C' => (CONDITIONS, &["p", "(x < y)"]),
            _ => {
                text.push(letter);
                continue;
            }
        };
        let options = if depth > 0 && random.u8(0..3) == 0 { templates } else { leaves };
        text += &filled(options[random.usize(..options.len())], depth.saturating_sub(1), random);
    }
    text
}

/// A `let` goes through the graph, and an output that spells the same expression goes through constants.
#[test]
fn an_expression_on_variables_means_what_it_does_on_their_values() {
    let mut random = Rng::with_seed(7);
    for template in [INTEGERS, MEMBERS, CONDITIONS].concat().repeat(8) {
        let expr = filled(template, 2, &mut random);
        let model =
            model(&format!("{DECLARATIONS} let it = {expr}; output built = it; output direct = {expr};"));
        for assignment in random::assignments(&model.graph) {
            let both = outputs(&model, &assignment);
            assert_eq!(both[0].to_string(), both[1].to_string(), "{expr} at {assignment:?}");
        }
    }
}

#[test]
fn insertions_are_laid_out_as_in_rust() {
    assert_eq!(shown(r#""{7:>3}|{7:<3}|{7:*^4}|{-7:04}|{7:+}""#), "  7|7  |*7**|-007|+7");
    assert_eq!(shown(r#""{2 / 3:.2}|{2:.1}|{1.0}|{[1, 2]}|{true:6}|""#), "0.67|2.0|1.0|[1, 2]|true  |");
}

#[test]
fn wide_sets_are_never_listed() {
    assert_eq!(shown("size(difference(1..10 ^ 12, {5}))"), "999999999999");
    assert_eq!(shown("max(union(1..10 ^ 12, {-1}))"), "1000000000000");
    assert_eq!(shown("10 ^ 11 in 1..10 ^ 12"), "true");
}

#[test]
fn a_large_sparse_array_is_sliced_by_any_index() {
    let text = "param d[i in 1..40, j in 1..40 where i < j]: int = i; output it = sum(d[_, 11]);";
    assert_eq!(outputs(&model(text), &[]), [Value::Int(55)]);
}

#[test]
fn a_set_of_tuples_slices_several_dimensions() {
    let text = "let m[i in 1..2, j in 1..3] = 10 * i + j; output it = m[{(2, 1), (1, 3)}];";
    assert_eq!(outputs(&model(text), &[])[0].to_string(), "[13, 21]");
    assert_eq!(codes("let m[1..2, 1..3] = 0; let it = m[{(3, 1)}];"), ["index-out-of-range"]);
}

#[test]
fn a_factor_is_negative_only_if_some_assignment_makes_it_so() {
    assert_eq!(codes("var x: -2..2; factor if x > 0 then x else -x;"), [""; 0]);
    assert_eq!(codes("var x: -2..2; factor x * x - 0.5;"), ["negative-factor"]);
}

#[test]
fn a_weight_beyond_a_double_still_ranks() {
    let model = model("var x: 1..3; factor exp(-1000 * x);");
    assert_eq!(random::optimal_solutions(&model.graph), [[1]]);
}

#[test]
fn an_objective_counts_the_preferences_that_follow_it() {
    let model = model("var x: 1..3; minimize x + penalty(); prefer x == 3 penalty 5;");
    assert_eq!(random::optimal_solutions(&model.graph), [[3]]);
}

#[test]
fn a_mistake_in_a_loop_is_one_error() {
    assert_eq!(
        codes("var x[1..3]: 1..3; for i in 1..9 { let a = x[i]; constraint a > 1; }"),
        ["index-out-of-range"]
    );
    assert_eq!(
        codes("param n: int = 0; require n > 0; var x: 1..n; constraint x > 1;"),
        ["requirement-failed"]
    );
}

#[test]
fn huge_ranges_are_refused_before_any_work() {
    for statement in [
        "for i in 1..10 ^ 12 { constraint x > i; }",
        "var y[1..10 ^ 12]: bool; constraint y[x];",
        "param p[1..10 ^ 9, 1..10 ^ 9, 1..10 ^ 9]: int = 0; constraint p[x, x, x] > 0;",
        "let a[i in 1..10 ^ 12] = i; constraint a[x] > 0;",
        "constraint x < sum(1..10 ^ 12);",
        "constraint size(chars(\"{1..10 ^ 12}\")) > x;",
    ] {
        assert_eq!(codes(&format!("var x: 1..3; {statement}")), ["model-too-large"], "{statement}");
    }
}
