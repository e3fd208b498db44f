//! Verdicts on unbounded integers: those that can be proved are, and none is contradicted by enumeration.

use std::collections::BTreeSet;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;
use std::time::Duration;

use super::super::FlatZinc;
use super::super::tests::model;
use crate::base::Control;
use crate::graph::random::{Choices, for_all};
use crate::graph::{Bounds, Graph, IntSet, Valuation, Window, random::product};
use crate::solve::{EngineChoice, Outcome, Request, Role, Status, Wanted, solve};

fn shown(model: &FlatZinc, valuation: &Valuation) -> Vec<i64> {
    model.outputs.iter().flat_map(|it| &it.values).map(|&value| valuation.int(value).unwrap()).collect()
}

/// The outcome and the answers. A `limit` of 0 asks for all. The stop follows the work done, so load only delays it.
fn run(text: &str, limit: u64, most_work: u64) -> (Outcome, Vec<Vec<i64>>) {
    let (model, mut answers) = (model(text), Vec::new());
    let wanted = Wanted { limit: NonZeroU64::new(limit), count_only: false };
    let (threads, control) = (Some(NonZeroUsize::MIN), Control::default());

    let request = Request { engine: EngineChoice::Auto, wanted, threads, seed: 0, gap: None, control };
    let (finished, running) = std::sync::mpsc::channel::<()>();
    let control = request.control.clone();
    std::thread::spawn(move || {
        while running.recv_timeout(Duration::from_millis(1))
            == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
        {
            if control.work() > most_work {
                control.stop();
            }
        }
    });
    let outcome = solve(&model.graph, &request, &mut |role, solution| {
        answers.extend((role != Role::Improved).then(|| shown(&model, solution.valuation)));
        ControlFlow::Continue(())
    });
    drop(finished);
    (outcome.unwrap_or_else(|error| panic!("{text}\n{error:?}")), answers)
}

/// `x` and `y` are shown, and the rest are not. Only `n` and the Booleans have bounds.
fn file(constraints: &str, goal: &str) -> String {
    let declared = [("x", "int"), ("y", "int"), ("z", "int"), ("n", "1..3"), ("p", "bool"), ("q", "bool")];
    let words: BTreeSet<_> = constraints.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    let declarations = declared.iter().filter(|it| words.contains(it.0)).map(|&(name, domain)| {
        format!("var {domain}: {name}{};\n", if matches!(name, "x" | "y") { " :: output_var" } else { "" })
    });
    let constraints = constraints.split(';').map(|it| format!("constraint {it};\n"));
    declarations.chain(constraints).chain([format!("solve {goal};")]).collect()
}

#[test]
fn what_can_be_proved_is() {
    const FAR: i64 = 10_000_000_000;
    let cases: [(&str, &str, &[&[i64]]); 15] = [
        ("int_lin_eq([10000000000, -1], [n, x], 0)", "maximize x", &[&[3 * FAR]]),
        ("int_lin_eq([1, 1], [x, y], 20000000000); int_eq(x, y)", "satisfy", &[&[FAR, FAR]]),
        (
            "int_lin_le([1, 2], [x, y], 9); int_lin_le([2, 1], [x, y], 9); int_plus(x, y, z)",
            "maximize z",
            &[&[3, 3]],
        ),
        ("int_le(n, x); int_lt(x, y)", "minimize y", &[&[1, 2]]),
        ("int_times(x, x, y); int_lt(y, 20); int_lt(9, y)", "satisfy", &[&[-4, 16], &[4, 16]]),
        ("int_times(x, y, z); int_lt(70, x); int_lt(x, y)", "minimize z", &[&[71, 72]]),
        ("int_pow(2, x, y); int_lt(1000, y)", "minimize y", &[&[10, 1024]]),
        ("int_eq_reif(x, 5, p); int_eq_reif(x, 10000000000, q); bool_or(p, q)", "satisfy", &[&[5], &[FAR]]),
        ("int_eq_reif(x, 5, p); int_eq_reif(x, 10000000000, q); bool_or(p, q)", "maximize x", &[&[FAR]]),
        ("int_eq(n, x); int_lt(x, z)", "satisfy", &[&[1], &[2], &[3]]),
        ("cspc_cumulative([n, 1], [3, 3], [2, 3], x)", "minimize x", &[&[5]]),
        ("int_times(x, x, y); int_lt(y, x)", "satisfy", &[]),
        ("int_lt(x, y); int_lt(y, x)", "satisfy", &[]),
        ("int_lin_eq([2, -2], [x, y], 1)", "minimize x", &[]),
        ("int_lt(n, x); bool_xor(p, q); bool_eq(p, q)", "maximize x", &[]),
    ];
    for (constraints, goal, expected) in cases {
        let (outcome, mut answers) = run(&file(constraints, goal), 0, u64::MAX);
        answers.sort();
        assert!(outcome.complete && answers == expected, "{constraints}: {answers:?}, {outcome:?}");
    }
}

#[test]
fn what_lies_beyond_the_limit_leaves_the_verdict_open() {
    let beyond =
        "int_le_reif(4000000000000000000, x, p); bool_clause([p], []); int_lin_eq([2, -1], [x, y], 0)";
    for (text, status) in [
        (file("int_le(0, x)", "maximize x"), Status::Satisfiable),
        ("var 0..infinity: x; solve maximize x;".to_owned(), Status::Satisfiable),
        (file("int_le(4000000000000000000, x); int_plus(x, x, y)", "satisfy"), Status::Unknown),
        (file(beyond, "satisfy"), Status::Unknown),
    ] {
        let (outcome, _) = run(&text, 1, u64::MAX);
        assert_eq!((outcome.status, outcome.bound, outcome.complete), (status, None, false), "{text}");
    }
}

/// Each `#` becomes an integer, `$` a small constant and `@` a Boolean.
const CALLS: [&str; 21] = [
    "int_eq(#, #)",
    "int_ne(#, #)",
    "int_le(#, #)",
    "int_lt(#, #)",
    "int_lin_eq([$, $], [#, #], $)",
    "int_lin_le([$, $], [#, #], $)",
    "int_lin_le([$, $, $], [#, #, #], $)",
    "int_lin_ne([$, $], [#, #], $)",
    "set_in(#, {$, $, 7})",
    "set_in(#, $..infinity)",
    "int_abs(#, #)",
    "int_plus(#, #, #)",
    "int_times(#, #, #)",
    "int_div(#, #, #)",
    "int_mod(#, #, #)",
    "int_pow(#, #, #)",
    "int_min(#, #, #)",
    "array_int_maximum(#, [#, #])",
    "array_var_int_element(#, [#, $, #], #)",
    "cspc_table([#, #], [$, $, $, $])",
    "cspc_cumulative([#, $], [#, 1], [1, #], #)",
];

/// The values of `x` and `y` that enumeration tries. They pass the first window of a product.
const BOX: i64 = 18;

/// The items of a model on `x`, `y`, `n` and `p`, and the position and the sign of its objective.
fn random_items(random: &Choices) -> (String, Option<(usize, i64)>) {
    let mut text = String::new();
    for _ in random.rounds(1, 4) {
        let call = CALLS[random.usize(..CALLS.len())];
        let call = match random.choice(["", "", "", "_reif(", "_reif(", "_imp("]).unwrap() {
            "" => call.to_owned(),
            form => call.replacen('(', form, 1).replace(')', ", @)"),
        };
        let filled = call.chars().map(|it| match it {
            '#' if random.u8(..5) > 0 => random.choice(["x", "x", "y", "y", "n"]).unwrap().to_owned(),
            '#' => random.i64(-BOX..=BOX).to_string(),
            '$' => random.i64(-3..4).to_string(),
            '@' => random.choice(["p", "p", "p", "false"]).unwrap().to_owned(),
            other => other.to_string(),
        });
        text += &format!("constraint {};\n", filled.collect::<String>());
    }
    let (goal, objective) = match random.u8(..6) {
        0 => ("minimize x", Some((0, 1))),
        1 => ("maximize x", Some((0, -1))),
        2 => ("maximize n", Some((1, -1))),
        _ => ("satisfy", None),
    };
    (format!("{text}solve {goal};"), objective)
}

/// Variables are declared, and shown, in the order `x`, `n`, `y`.
fn declared(items: &str, [x, y]: [&str; 2], shows_y: bool) -> String {
    let annotation = if shows_y { ":: output_var" } else { "" };
    format!(
        "var {x}: x :: output_var; var 1..3: n :: output_var; var {y}: y {annotation}; var bool: p;\n{items}"
    )
}

/// The values of `x`, `n` and `y` in each solution within the box.
fn enumerated(items: &str) -> BTreeSet<Vec<i64>> {
    let domain = format!("-{BOX}..{BOX}");
    let model = model(&declared(items, [&domain; 2], true));
    let mut valuation = Valuation::new(&model.graph.exprs);
    let all = product(model.graph.domains.iter()).into_iter();
    all.filter(|it| model.graph.is_solution(it, &mut valuation)).map(|it| it[..3].to_vec()).collect()
}

#[test]
fn enumeration_contradicts_no_verdict() {
    let mut verdicts = 0;
    let cases = for_all(60, |random| {
        let ((items, objective), shows_y) = (random_items(random), random.bool());
        let text = declared(&items, ["int"; 2], shows_y);
        // A search that is stopped must be as truthful as one that ends.
        let (outcome, answers) = run(&text, random.choice([1, 60]).unwrap(), 1000);
        let context = format!("{text}\n{outcome:?}\n{answers:?}");
        let listed: BTreeSet<_> = answers.iter().collect();
        assert_eq!((listed.len(), &outcome.count), (answers.len(), &answers.len().into()), "{context}");
        let cost = |values: &[i64]| objective.map(|(at, sign)| sign * values[at]);
        let best = answers.first().and_then(|it| cost(it));
        let bound = objective.zip(outcome.bound).map(|((_, sign), bound)| sign * bound);
        for mut solution in enumerated(&items) {
            solution.truncate(2 + usize::from(shows_y));
            assert!(outcome.status != Status::Unsatisfiable && cost(&solution) >= bound, "{context}");
            assert!(outcome.status != Status::Optimal || cost(&solution) >= best, "{context}");
            assert!(!outcome.complete || cost(&solution) != best || listed.contains(&solution), "{context}");
        }
        verdicts += u64::from(outcome.complete || outcome.status == Status::Optimal);
    });
    assert!(verdicts * 5 >= cases, "{verdicts}");
}

/// Whether the graph has a solution with these values of its first variables.
fn admits(graph: &Graph, values: &[i64], valuation: &mut Valuation) -> bool {
    let points: Vec<_> = values.iter().map(|&it| IntSet::range(it, it)).collect();
    product(points.iter().chain(&graph.domains[values.len()..]))
        .iter()
        .any(|it| graph.is_solution(it, valuation))
}

/// The real windows are too wide for enumeration to see past them, so this takes tiny ones.
#[test]
fn inference_and_relaxation_lose_no_solution() {
    let mut clamped = 0;
    let cases = for_all(60, |random| {
        let items = random_items(random).0;
        let FlatZinc { graph, outputs, .. } = model(&declared(&items, ["int"; 2], true));
        let Some(problem) = &graph.unbounded else { return };
        let known = problem.infer(Bounds::ALL).unwrap();
        let bounds = known.iter().map(|_| Bounds::between(random.i64(-4..=0), random.i64(0..5))).collect();
        let window = Window { bounds, bits: 2 };
        let relaxed = problem.relaxed(&known, &window, &Control::default()).unwrap();
        let mut valuation = Valuation::new(&relaxed.exprs);
        let open: Vec<_> = problem.open().iter().map(|&id| graph.exprs.as_variable(id).unwrap()).collect();
        let variables: Vec<_> = outputs.iter().map(|it| graph.exprs.as_variable(it.values[0])).collect();
        for solution in enumerated(&items) {
            let values = variables.iter().zip(&solution).filter_map(|(&variable, &value)| {
                let Some(at) = open.iter().position(|&it| Some(it) == variable) else {
                    return variable.map(|_| value);
                };
                let (low, high) = window.bounds[at].ends();
                clamped += u64::from(value < low || value > high);
                Some(value.clamp(low - 1, high + 1))
            });
            let values: Vec<_> = values.collect();
            assert!(admits(&relaxed, &values, &mut valuation), "{items}\n{solution:?} {window:?}");
        }
    });
    assert!(clamped >= cases);
}
