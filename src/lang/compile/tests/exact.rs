//! Random models with decimals and dates, against an enumeration in fractions that shares no code with the compiler.

use num_rational::Ratio;

use super::{compiled, outputs};
use crate::graph::Valuation;
use crate::graph::random::{self, Choices, for_all_slow, note};
use crate::lang::value::{Sort, Val};

type Exact = Ratio<i128>;
/// `x`, `y`, and `d` as days after 2027-12-27, which is a Monday.
type Values = [i64; 3];
/// `None` if it is undefined.
type Meaning = Box<dyn Fn(Values) -> Option<Exact>>;

const DECLARATIONS: &str =
    "var x: -2..3; var y: 0..3; let monday = date(\"2027-12-27\"); var d: monday..monday + 8;";

fn whole(value: i64) -> Option<Exact> {
    Some(i128::from(value).into())
}

fn decimal(random: &Choices) -> (String, Exact) {
    let (units, places) = (random.i64(1..400), random.usize(1..=3));
    let scale = 10_i64.pow(places as u32);
    (format!("{}.{:0places$}", units / scale, units % scale), Exact::new(units.into(), scale.into()))
}

fn leaf(random: &Choices) -> (String, Meaning) {
    let fixed = |text: &str, meaning: fn(Values) -> i64| -> (String, Meaning) {
        (text.to_owned(), Box::new(move |it| whole(meaning(it))))
    };
    match random.usize(..12) {
        0 | 1 => fixed("x", |[x, ..]| x),
        2 | 3 => fixed("y", |[_, y, _]| y),
        4 => fixed("(d - \"2028-01-01\")", |[.., d]| d - 5),
        5 => fixed("weekday(d + x)", |[x, _, d]| (d + x).rem_euclid(7) + 1),
        6 => fixed("(day(d) + month(d) + year(d) - week(d) - 2000)", |[.., d]| match d {
            ..5 => 27 + d + 12 + 27 - 52,
            5 | 6 => d - 4 + 1 + 28 - 52,
            _ => d - 4 + 1 + 28 - 1,
        }),
        7 => fixed("(time(datetime(d, \"23:59\") + y) - \"00:00\")", |[_, y, _]| (1439 + y) % 1440),
        8 => {
            let table = [(); 3].map(|()| decimal(random));
            let text = format!("[{}, {}, {}][y]", table[0].0, table[1].0, table[2].0);
            (text, Box::new(move |[_, y, _]| Some(table.get(usize::try_from(y - 1).ok()?)?.1)))
        }
        _ => {
            let (text, value) = decimal(random);
            (text, Box::new(move |_| Some(value)))
        }
    }
}

fn number(random: &Choices, depth: usize) -> (String, Meaning) {
    if depth == 0 {
        return leaf(random);
    }
    let ((a, left), (b, right)) = (number(random, depth - 1), number(random, random.usize(..depth)));
    let ((c, constant), digits) = (decimal(random), random.i64(-1..3));
    let unit = Exact::from(10).pow(-digits as i32);
    type Operator = dyn Fn(Exact, Option<Exact>, Values) -> Option<Exact>;
    let (text, meaning): (_, Box<Operator>) = match random.usize(..13) {
        0 => (format!("({a} + {b})"), Box::new(|a, b, _| Some(a + b?))),
        1 => (format!("({a} - {b})"), Box::new(|a, b, _| Some(a - b?))),
        2 => (format!("({a} * {b})"), Box::new(|a, b, _| Some(a * b?))),
        3 => (format!("({a} / {c})"), Box::new(move |a, _, _| Some(a / constant))),
        4 => (format!("abs(-{a})"), Box::new(|a, _, _| Some(a.max(-a)))),
        5 => (format!("max({a}, {b})"), Box::new(|a, b, _| Some(a.max(b?)))),
        6 => (format!("sum([{a}, {b}, {c}])"), Box::new(move |a, b, _| Some(a + b? + constant))),
        7 => (format!("round({a}, {digits})"), Box::new(move |a, _, _| Some((a / unit).round() * unit))),
        8 => (format!("floor({a})"), Box::new(|a, _, _| Some(a.floor()))),
        9 => (format!("ceil({a} / 3)"), Box::new(|a, _, _| Some((a / 3).ceil()))),
        10 => (format!("({a}) ^ 2"), Box::new(|a, _, _| Some(a * a))),
        11 => (
            format!("round({a} / x, {digits})"),
            Box::new(move |a, _, [x, ..]| (x != 0).then(|| (a / i128::from(x) / unit).round() * unit)),
        ),
        _ => (
            format!("({a} + sum({c} for k in 1..3 where k <= y))"),
            Box::new(move |a, _, [_, y, _]| Some(a + constant * i128::from(y))),
        ),
    };
    (format!("({text})"), Box::new(move |it| meaning(left(it)?, right(it), it)))
}

/// False if the model is refused for its digits.
fn agrees(random: &Choices) -> bool {
    let [(a, left), (b, right), (c, cost)] = [(); 3].map(|()| number(random, random.usize(..3)));
    type Test = fn(&Exact, &Exact) -> bool;
    let relations: [(_, Test); 4] =
        [("<=", Exact::le), (">", Exact::gt), ("==", Exact::eq), ("!=", Exact::ne)];
    let (relation, holds) = relations[random.usize(..4)];
    let text = format!("{DECLARATIONS} constraint {a} {relation} {b}; minimize {c}; output cost = {c};");
    note(&text);
    let (model, diagnostics) = compiled(&text);
    let Some(model) = model else {
        assert!(diagnostics.iter().all(|it| it.is_warning || it.message.contains("2^62")), "{diagnostics:?}");
        return false;
    };
    let (graph, mut valuation) = (&model.graph, Valuation::new(&model.graph.exprs));
    let monday = graph.domains[2].bounds().unwrap().0;
    for assignment in random::assignments(graph) {
        let values = [assignment[0], assignment[1], assignment[2] - monday];
        let expected =
            cost(values).filter(|_| left(values).zip(right(values)).is_some_and(|(a, b)| holds(&a, &b)));
        let exact = |value: &Val| {
            value.as_fraction().map(|it| Exact::new((*it.numer()).into(), (*it.denom()).into()))
        };
        let sort = graph.units.first().map_or(Sort::Int, |&unit| unit.into());
        let found = graph
            .is_solution(&assignment, &mut valuation)
            .then(|| sort.decode(valuation.int(graph.objectives[0].expr).unwrap()));
        assert_eq!(found.as_ref().and_then(exact), expected, "at {values:?}");
        if found.is_some() && values[2] == 4 {
            assert_eq!(exact(&outputs(&model, &assignment)[0]), expected, "the output at {values:?}");
        }
    }
    true
}

#[test]
fn decimals_and_dates_agree_with_fractions() {
    let mut compiled = 0;
    let cases = for_all_slow(300, |random| compiled += u64::from(agrees(random)));
    assert!(10 * compiled >= 9 * cases, "{compiled} of {cases}");
}

#[test]
fn a_rounded_root_is_a_table_and_a_bare_one_is_refused() {
    let model = super::model("var x, y: 0..9; constraint round(sqrt(x * x + y * y), 1) == 9.2;");
    let mut valuation = Valuation::new(&model.graph.exprs);
    let mut solutions = random::assignments(&model.graph);
    solutions.retain(|it| model.graph.is_solution(it, &mut valuation));
    solutions.sort();
    assert_eq!(solutions, [[2, 9], [6, 7], [7, 6], [9, 2]]);
    for rule in [
        "constraint near;",
        "prefer x > 1 penalty far;",
        "minimize far;",
        "constraint round(sqrt(x * 10 ^ 7)) > 2;",
    ] {
        let text = format!("var x: 0..9; let far = sqrt(x); let near = far < 2; {rule}");
        let codes: Vec<_> = compiled(&text).1.iter().map(|it| it.code.0).collect();
        assert_eq!(codes, ["inexact-real"], "{rule}");
    }
}
