//! Compiles small models and reads their meaning off the graph, by plain enumeration.

mod agreement;
mod collections;
mod exact;
mod generator;
mod grammar;
mod oracle;
mod regressions;

use super::{Compiled, MissingData, compile};
use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources};
use crate::graph::{Valuation, random};
use crate::lang::check;
use crate::lang::data::Data;
use crate::lang::value::Val;

fn compiled(text: &str) -> (Option<Compiled>, Vec<Diag>) {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add("model.csp", text.into());
    let program = check::tests::checked(file, text, &mut diagnostics);
    let control = Control::default();
    let result = compile(program, &Data::default(), &sources, MissingData::Error, &control, &mut diagnostics);
    (result.ok(), diagnostics)
}

pub(crate) fn model(text: &str) -> Compiled {
    let (model, diagnostics) = compiled(text);
    model.unwrap_or_else(|| panic!("{text}\n{diagnostics:?}"))
}

fn outputs(model: &Compiled, assignment: &[i64]) -> Vec<Val> {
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
    assert_eq!(outputs(&model(text), &[]), [Val::Int(55)]);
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
