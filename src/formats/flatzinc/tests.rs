//! Each builtin against its definition, the shape of the graph, JSON against text, and malformed files.

use super::{FlatZinc, read};
use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources};
use crate::graph::random::{optimal_solutions, product};
use crate::graph::{Choice, IntSet, Selection, Valuation};

fn attempt(text: &str) -> (Option<FlatZinc>, Vec<Diag>) {
    let (file, mut diagnostics) = (Sources::default().add("model.fzn", text.to_owned()), Vec::new());
    (read(file, text, &Control::default(), &mut diagnostics), diagnostics)
}

pub(super) fn model(text: &str) -> FlatZinc {
    let (model, diagnostics) = attempt(text);
    model.unwrap_or_else(|| panic!("{text}\n{diagnostics:?}"))
}

/// The outputs of each optimal solution, in order.
fn solutions(text: &str) -> Vec<Vec<i64>> {
    let FlatZinc { graph, outputs, .. } = model(text);
    let mut valuation = Valuation::new(&graph.exprs);
    let shown = optimal_solutions(&graph).into_iter().map(|assignment| {
        valuation.evaluate_all(&graph.exprs, &assignment);
        outputs.iter().flat_map(|it| &it.values).map(|&value| valuation.int(value).unwrap()).collect()
    });
    let mut shown: Vec<_> = shown.collect();
    shown.sort();
    shown
}

type Definition = fn(i64, i64, i64) -> bool;
/// Whether a form allows this truth of its condition with this value of its Boolean.
type Allows = fn(bool, bool) -> bool;

/// Checks a call on `a`, `b` and `c` in its plain form, and in each form that has a Boolean `r`.
fn assert_means(call: &str, domains: [&str; 3], definition: Definition) {
    let values = domains.map(|domain| {
        let (low, high) = domain.split_once("..").unwrap_or(("0", "1"));
        IntSet::range(low.parse().unwrap(), high.parse().unwrap())
    });
    let [a, b, c] = domains;
    let (name, arguments) = call.trim_end_matches(')').split_once('(').unwrap();
    let inlined = format!("{name}_reif({arguments}, h) :: defines_var(h); constraint bool_eq(h, r)");
    let forms: [(String, Allows); 4] = [
        (call.to_owned(), |holds, _| holds),
        (format!("{name}_reif({arguments}, r)"), |holds, flag| holds == flag),
        (format!("{name}_imp({arguments}, r) :: defines_var(r)"), |holds, flag| holds || !flag),
        (inlined, |holds, flag| holds == flag),
    ];
    for (constraint, allows) in forms {
        let hidden = if constraint.contains("(h)") { "var bool: h;" } else { "" };
        let text = format!(
            "var {a}: a :: output_var; var {b}: b :: output_var; var {c}: c :: output_var;
             var bool: r :: output_var; {hidden} constraint {constraint}; solve satisfy;"
        );
        let mut expected = product(values.iter().chain([&IntSet::range(0, 1)]));
        expected.retain(|it| allows(definition(it[0], it[1], it[2]), it[3] == 1));
        assert_eq!(solutions(&text), expected, "{text}");
    }
}

fn is_power(base: i64, exponent: i64, result: i64) -> bool {
    let power = base.checked_pow(exponent.unsigned_abs() as u32);
    if exponent < 0 {
        power.map_or(Some(0), |it| 1_i64.checked_div(it)) == Some(result)
    } else {
        power == Some(result)
    }
}

#[test]
fn integer_builtins_keep_their_definitions() {
    let cases: [(&str, Definition); 24] = [
        ("int_eq(a, b)", |a, b, _| a == b),
        ("int_ne(a, b)", |a, b, _| a != b),
        ("int_le(a, b)", |a, b, _| a <= b),
        ("int_lt(a, b)", |a, b, _| a < b),
        ("int_lin_eq([2, -1, 1], [a, b, c], 1)", |a, b, c| 2 * a - b + c == 1),
        ("int_lin_ne([2, -1], [a, b], 1)", |a, b, _| 2 * a - b != 1),
        ("int_lin_le([2, 3, 1], [a, 1, c], 1)", |a, _, c| 2 * a + 3 + c <= 1),
        ("int_abs(a, b)", |a, b, _| a.abs() == b),
        ("int_plus(a, b, c)", |a, b, c| a + b == c),
        ("int_times(a, b, c)", |a, b, c| a * b == c),
        ("int_times(a, a, c)", |a, _, c| a * a == c),
        ("int_div(a, b, c)", |a, b, c| a.checked_div(b) == Some(c)),
        ("int_mod(a, b, c)", |a, b, c| a.checked_rem(b) == Some(c)),
        ("int_pow(a, b, c)", is_power),
        ("int_pow_fixed(a, 2, c)", |a, _, c| a * a == c),
        ("int_pow_fixed(a, -3, c)", |a, _, c| is_power(a, -3, c)),
        ("int_min(a, b, c)", |a, b, c| a.min(b) == c),
        ("int_max(a, b, c)", |a, b, c| a.max(b) == c),
        ("array_int_minimum(a, [b, c, 1])", |a, b, c| a == b.min(c).min(1)),
        ("array_int_maximum(a, [b, c, 1])", |a, b, c| a == b.max(c).max(1)),
        ("array_int_element(a, [3, -1], c)", |a, _, c| [(1, 3), (2, -1)].contains(&(a, c))),
        ("array_var_int_element(a, [b, 2], c)", |a, b, c| [(1, b), (2, 2)].contains(&(a, c))),
        ("set_in(a, {-2, 0, 3})", |a, _, _| [-2, 0, 3].contains(&a)),
        ("set_in(a, 1..infinity)", |a, _, _| a >= 1),
    ];
    for (call, definition) in cases {
        for [a, b] in [
            ["-4..4", "-3..3"],
            ["0..4", "0..3"],
            ["-4..0", "-3..-1"],
            ["-3..-3", "2..2"],
            ["1..4", "-2..-2"],
        ] {
            assert_means(call, [a, b, "-4..4"], definition);
        }
    }
    assert_means("int_pow(a, b, c)", ["-3..3", "60..66", "-2..2"], is_power);
}

#[test]
fn boolean_builtins_keep_their_definitions() {
    let cases: [(&str, Definition); 13] = [
        ("bool_eq(a, b)", |a, b, _| a == b),
        ("bool_not(a, b)", |a, b, _| a != b),
        ("bool_le(a, b)", |a, b, _| a <= b),
        ("bool_lt(a, b)", |a, b, _| a < b),
        ("bool_xor(a, b)", |a, b, _| a != b),
        ("bool_and(a, b)", |a, b, _| a + b == 2),
        ("bool_or(a, b)", |a, b, _| a + b > 0),
        ("array_bool_and([a, true, c])", |a, _, c| a + c == 2),
        ("array_bool_or([a, false, c])", |a, _, c| a + c > 0),
        ("array_bool_xor([a, b, true, c])", |a, b, c| (a + b + c) % 2 == 0),
        ("bool_clause([a], [b, c])", |a, b, c| a == 1 || b + c < 2),
        ("bool_lin_le([2, -1, 1], [a, b, c], 1)", |a, b, c| 2 * a - b + c <= 1),
        ("cspc_lex_less([a, b], [c, true])", |a, b, c| (a, b) < (c, 1)),
    ];
    for (call, definition) in cases {
        assert_means(call, ["bool"; 3], definition);
    }
    let mixed: [(&str, Definition); 4] = [
        ("bool2int(a, c)", |a, _, c| a == c),
        ("bool_lin_eq([2, 1], [a, b], c)", |a, b, c| 2 * a + b == c),
        ("array_bool_element(c, [true, false], a)", |a, _, c| [(1, 1), (2, 0)].contains(&(c, a))),
        ("array_var_bool_element(c, [b, true], a)", |a, b, c| [(1, b), (2, 1)].contains(&(c, a))),
    ];
    for (call, definition) in mixed {
        assert_means(call, ["bool", "bool", "-1..3"], definition);
    }
}

#[test]
fn connectives_take_a_result_without_a_suffix() {
    for (call, expected) in [
        ("bool_and(true, false, r)", 0),
        ("bool_or(true, false, r)", 1),
        ("bool_xor(true, true, r)", 0),
        ("array_bool_and([], r)", 1),
        ("array_bool_or([], r)", 0),
    ] {
        let text = format!("var bool: r :: output_var; constraint {call}; solve satisfy;");
        assert_eq!(solutions(&text), [[expected]], "{call}");
    }
}

#[test]
fn globals_keep_their_definitions() {
    let cases: [(&str, Definition); 11] = [
        ("cspc_all_different([a, b, c])", |a, b, c| a != b && a != c && b != c),
        ("cspc_all_different_except_0([a, b])", |a, b, _| a != b || a == 0),
        ("cspc_table([a, b], [1, 2, 3, 0])", |a, b, _| [(1, 2), (3, 0)].contains(&(a, b))),
        ("cspc_regular([a, b], 2, 2, [1, 2, 0, 2], 1, {2})", |a, b, _| [(1, 2), (2, 2)].contains(&(a, b))),
        ("cspc_circuit([a, b, c], 1)", |a, b, c| [(2, 3, 1), (3, 1, 2)].contains(&(a, b, c))),
        ("cspc_subcircuit([a, b], 2)", |a, b, _| [(2, 3), (3, 2)].contains(&(a, b))),
        ("cspc_inverse([a, b], 0, [c, 0], 2)", |a, b, c| (a, b, c) == (3, 2, 1)),
        ("cspc_lex_less_eq([a, b], [c, 1])", |a, b, c| (a, b) <= (c, 1)),
        ("cspc_no_overlap([a, b], [2, c])", |a, b, c| c == 0 || a + 2 <= b || b + c <= a),
        ("cspc_cumulative([a, b], [2, 1], [1, 2], c)", |a, b, c| c == 3 || (c == 2 && (b < a || b > a + 1))),
        ("cspc_no_overlap_2d([a, 0], [b, 0], [1, 2], [1, 3])", |a, b, _| a >= 2 || b >= 3),
    ];
    for (call, definition) in cases {
        assert_means(call, ["0..3"; 3], definition);
    }
}

#[test]
fn defined_booleans_aliases_and_constants_make_no_variable() {
    let text =
        "var 0..1: n; var bool: q; var bool: p; var 1..5: x; var 2..9: y :: output_var = x; var 3..3: k;
        constraint bool2int(q, n) :: defines_var(n); constraint bool_not(q, p) :: defines_var(q);
        constraint int_le_reif(x, k, p) :: defines_var(p); solve maximize n;";
    assert_eq!(model(text).graph.domains, [IntSet::range(2, 5)]);
    assert_eq!(solutions(text), [[4], [5]]);
}

#[test]
fn a_shifted_integer_makes_no_variable_and_keeps_its_domain() {
    for (a, b) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
        for (domain, values) in
            [("-9..9", Vec::from_iter(-9..=9)), ("{-1, 1, 4}", vec![-1, 1, 4]), ("1..0", vec![])]
        {
            let text = format!(
                "var -3..3: x :: output_var; var -9..9: z :: output_var; var {domain}: y;
                 constraint int_lin_eq([{a}, {b}], [x, y], 2) :: defines_var(y);
                 constraint int_eq(y, z); solve satisfy;"
            );
            let pairs = (-3..=3).map(|x| vec![x, (2 - a * x) * b]);
            assert_eq!(
                solutions(&text),
                Vec::from_iter(pairs.filter(|it| values.contains(&it[1]))),
                "{text}"
            );
            assert_eq!(model(&text).graph.domains.len(), 2);
        }
    }
}

#[test]
fn cycles_and_long_chains_are_cut() {
    let cycle = "var bool: a :: output_var; var bool: p; var bool: q;
        constraint bool_xor(a, q, p) :: defines_var(p); constraint bool_not(p, q) :: defines_var(q); solve satisfy;";
    assert_eq!(solutions(cycle), [[1], [1]]);
    assert_eq!(model(cycle).graph.over.unwrap().len(), 1);
    let own = "var bool: a :: output_var; var bool: p; constraint bool_xor(a, p, p) :: defines_var(p); solve satisfy;";
    assert_eq!(solutions(own), [[0], [0]]);

    let declarations: String = (0..=20_000).rev().map(|it| format!("var bool: b{it};")).collect();
    let links: String = (1..=20_000)
        .map(|it| format!("constraint bool_not(b{}, b{it}) :: defines_var(b{it});", it - 1))
        .collect();
    let graph = model(&format!("{declarations}{links} solve satisfy;")).graph;
    assert!(graph.domains.len() < 200 && graph.exprs.ids().all(|id| graph.exprs.depth(id) < 210));
}

#[test]
fn an_unbounded_integer_takes_the_range_of_its_definition() {
    let text = "var int: z :: output_var; var int: y; var 1..3: x; constraint int_times(y, y, z);
        constraint int_lin_eq([3, -2], [x, y], 1) :: defines_var(y); solve satisfy;";
    assert_eq!(attempt(text).1, []);
    assert_eq!(solutions(text), [[1], [16]]);
    assert!(model(text).graph.unbounded.is_none());
}

#[test]
fn an_empty_array_may_have_any_type() {
    for element in ["var set of int", "var set of 1..3", "var float", "var 0.0..1.0", "set of int"] {
        let text = format!(
            "var 1..2: x :: output_var; array [1..0] of {element}: a :: output_array([1..0]) = []; solve satisfy;"
        );
        assert_eq!(solutions(&text), [[1], [2]], "{element}");
    }
}

#[test]
fn a_warm_start_is_a_hint() {
    let text = "var 1..9: x; var 1..9: y; var bool: p; var 1..9: z; array [1..2] of var int: a = [x, y];
        solve :: warm_start(a, [4, 10]) :: seq_search([warm_start_array([warm_start([p, true], [true, false]),
        warm_start([x], [5]), warm_start([], []), warm_start([0.5], [1.5])])]) satisfy;";
    assert_eq!(model(text).graph.hint, [Some(4), None, Some(1), None]);
}

#[test]
fn an_empty_domain_leaves_no_solution() {
    for declarations in ["var 1..0: x;", "var {}: x;", "var 1..2: x = 3;", "var 1..2: x; var 3..4: y = x;"] {
        assert!(solutions(&format!("{declarations} solve satisfy;")).is_empty(), "{declarations}");
    }
}

const TEXT: &str = r#"% é
    predicate cspc_all_different(array [int] of var int: x);
    array [1..2] of int: by = [0x1, -0o1];
    var {1, 3, 4}: x; var 1..4: y; var bool: p :: var_is_introduced :: note("a \" b", 1.5e-3, [0.0..1.0]);
    array [1..2] of var int: both :: output_array([0..0, 1..2]) = [x, y];
    constraint int_lin_le_reif(by, both, -1, p) :: defines_var(p);
    constraint bool_clause([p], []);
    constraint set_in(both[2], 2..4);
    solve :: seq_search([int_search(both, first_fail, indomain_max, complete)]) :: restart_luby(9) maximize x;"#;

const SECTIONS: [&str; 5] = [
    r#""variables": {"x": {"type": "int", "domain": [[1, 1], [3, 4]]}, "w": {"type": "int", "rhs": "y"},
        "y": {"domain": [[1, 4]], "type": "int"}, "p": {"type": "bool", "introduced": true}}"#,
    r#""arrays": {"by": {"a": [1, -1]}, "both": {"a": ["x", "w"],
        "ann": [{"id": "output_array", "args": [[{"set": [[0, 0]]}, {"set": [[1, 2]]}]]}]}}"#,
    r#""constraints": [{"id": "int_lin_le_reif", "args": ["by", "both", -1, "p"], "defines": "p"},
        {"args": [["p"], []], "id": "bool_clause"}, {"id": "set_in", "args": ["y", {"set": [[2, 4]]}]}]"#,
    r#""output": ["both"], "version": "1.0""#,
    r#""solve": {"method": "maximize", "objective": "x", "ann": [{"id": "seq_search",
        "args": [[{"id": "int_search", "args": ["both", "first_fail", "indomain_max", "complete"]}]]}]}"#,
];

#[test]
fn json_in_any_order_equals_text() {
    let expected = model(TEXT);
    assert_eq!(solutions(TEXT), [[3, 4]]);
    let branching = &expected.graph.branchings[0];
    assert_eq!(
        (branching.on.len(), branching.selection, branching.choice),
        (2, Selection::FewestValues, Choice::Greatest)
    );
    for turn in 0..SECTIONS.len() {
        let mut sections = SECTIONS;
        sections.rotate_left(turn);
        let found = model(&format!("{{{}}}", sections.join(",")));
        assert_eq!(format!("{:?}", found.graph), format!("{:?}", expected.graph));
        assert_eq!(found.outputs[0].dimensions, Some(vec![(0, 0), (1, 2)]));
        assert_eq!((found.outputs[0].name.as_str(), found.outputs[0].is_bool), ("both", false));
    }
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    let deep = format!("var bool: p :: {};", "[".repeat(5_000));
    for (item, place, message) in [
        ("constraint int_eq(x, y);", "y", "not declared"),
        ("constraint frob(x);", "frob", "no constraint"),
        ("constraint int_eq(x);", "int_eq", "takes 2 arguments"),
        ("constraint int_eq(x, true);", "int_eq", "argument 2"),
        ("constraint int_lin_eq([x], [x], 1);", "int_lin_eq", "argument 1"),
        ("constraint int_lin_eq([1, 2], [x], 1);", "int_lin_eq", "2 are needed"),
        ("constraint int_lin_le([4611686018427387904], [x], 1);", "int_lin_le", "2^62"),
        ("constraint int_eq(x, 99999999999999999999);", "99999999999999999999", "2^62"),
        ("constraint cspc_table([x, x], [1]);", "cspc_table", "incomplete"),
        ("constraint cspc_regular([x], 1, 1, [2], 1, {1});", "cspc_regular", "not a state"),
        ("array [1..2] of int: a = [1];", "a", "2 are needed"),
        ("array [1..1] of var int: a :: output_array([1..2]) = [x];", "a", "2 are needed"),
        ("var bool: p = 1;", "p", "declared type"),
        ("var bool: x;", "x", "twice"),
        ("var 0.0..1.0: f;", "0.0", "floats"),
        ("var set of 1..3: s;", "set", "set variables"),
        ("var bool: é;", "é", "expected"),
        (&deep, "[", "too deeply"),
    ] {
        let text = format!("var 1..3: x; {item} solve satisfy;");
        let (model, errors) = attempt(&text);
        assert!(model.is_none() && errors[0].message.contains(message), "{item}: {errors:?}");
        let span = errors[0].span().unwrap();
        assert_eq!(&text[span.start as usize..span.end as usize], place);
    }
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    for text in [TEXT.to_owned(), format!("{{{}}}", SECTIONS.join(","))] {
        for (at, character) in text.char_indices() {
            assert!(attempt(&text[..at]).1[0].is_error(), "{}", &text[..at]);
            for replacement in ["", "0", "-", "[", "\"", "é", "x"] {
                let (model, diagnostics) =
                    attempt(&[&text[..at], &text[at + character.len_utf8()..]].join(replacement));
                assert_eq!(model.is_none(), diagnostics.iter().any(Diag::is_error));
            }
        }
    }
}

/// A JSON model that shows `a`.
fn json_with(variables: &str, annotations: &str) -> String {
    format!(
        r#"{{"variables": {{{variables}}}, "constraints": [], "output": ["a"],
            "solve": {{"method": "satisfy", "ann": [{annotations}]}}}}"#
    )
}

#[test]
fn a_json_alias_may_name_a_later_alias() {
    let variables = r#""a": {"type": "int", "rhs": "b"}, "b": {"type": "int", "domain": [[2, 9]], "rhs": "c"},
        "c": {"type": "int", "rhs": "d"}, "d": {"type": "int", "domain": [[1, 3]]}"#;
    assert_eq!(solutions(&json_with(variables, "")), [[2], [3]]);
}

#[test]
fn a_json_alias_must_lead_to_a_variable() {
    for (target, expected) in [("a", "`a` is an alias of itself"), ("c", "`c` is not declared")] {
        let variables =
            format!(r#""a": {{"type": "int", "rhs": "b"}}, "b": {{"type": "int", "rhs": "{target}"}}"#);
        let (_, diagnostics) = attempt(&json_with(&variables, ""));
        assert_eq!(diagnostics[0].message, expected);
    }
}

#[test]
fn an_annotation_may_hold_a_set_of_floats() {
    let text = "var 1..2: a :: output_var; solve :: hint({0.5, 1e3}, 0.5..1.5) satisfy;";
    let json = json_with(
        r#""a": {"type": "int", "domain": [[1, 2]]}"#,
        r#"{"id": "hint", "args": [{"set": [[0.5, 1.5]]}]}"#,
    );
    assert_eq!(solutions(text), [[1], [2]]);
    assert_eq!(solutions(&json), [[1], [2]]);
}
