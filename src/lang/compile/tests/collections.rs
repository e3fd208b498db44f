//! Random models with sets and sequences, against their meaning on constant sets and lists.

use super::agreement::assert_engines_find;
use super::{codes, model, outputs};
use crate::graph::random::{Choices, for_all_slow, note};
use crate::graph::{Graph, Valuation};
use crate::lang::value::Val;
use crate::solve::explain::tests::assert_is_explained;

const DECLARATIONS: &str = "
    param w[1..3]: int = [4, -1, 2];
    param km[(a, b) in {(0, 1), (0, 3), (1, 2), (2, 1), (2, 3), (3, 1), (1, 0), (3, 0), (3, 4)}]: int = 3 * a - b;
    var x: 0..3;";

struct CollectionTexts<'a> {
    random: &'a Choices,
    /// The names that loops have bound.
    bound: Vec<String>,
}

impl CollectionTexts<'_> {
    fn sequence(&self) -> &'static str {
        self.random.pick(&["p", "q"])
    }

    fn collection(&self) -> String {
        match self.random.u8(..6) {
            0 => {
                let operation = self.random.pick(&["union", "intersection", "difference"]);
                format!(
                    "{operation}({}, {})",
                    self.random.pick(&["s", "p", "{2, 4}"]),
                    self.random.pick(&["s", "q"])
                )
            }
            1 | 2 => "s".to_owned(),
            _ => self.sequence().to_owned(),
        }
    }

    /// Binds its names, which the caller drops.
    fn header(&mut self, depth: u8) -> String {
        let [a, b] = [0, 1].map(|it| format!("e{}", self.bound.len() + it));
        let header = match self.random.u8(..4) {
            0 => format!("({a}, {b}) in legs({})", self.sequence()),
            1 => format!(
                "({a}, {b}) in legs({}, {}, {})",
                self.sequence(),
                self.random.pick(&["0", "x"]),
                self.random.pick(&["0", "x", "4"])
            ),
            _ => format!("{a} in {}", self.collection()),
        };
        self.bound.extend([a, b].into_iter().take(if header.starts_with('(') { 2 } else { 1 }));
        if self.random.one_in(3) {
            format!("{header} where {}", self.condition(depth.saturating_sub(1)))
        } else {
            header
        }
    }

    fn generator(&mut self, depth: u8, item: fn(&mut Self, u8) -> String) -> String {
        let outer = self.bound.len();
        let header = self.header(depth);
        let text = format!("{} for {header}", item(self, depth));
        self.bound.truncate(outer);
        text
    }

    /// It depends on variables.
    fn integer(&mut self, depth: u8) -> String {
        let below = depth.saturating_sub(1);
        match self.random.u8(..if depth == 0 { 4 } else { 13 }) {
            0..3 if !self.bound.is_empty() => self.bound[self.random.usize(..self.bound.len())].clone(),
            0 | 1 => "x".to_owned(),
            2 => format!("{}({})", self.random.pick(&["first", "last"]), self.sequence()),
            3 => format!("{}({})", self.random.pick(&["size", "sum", "min", "max"]), self.collection()),
            4 => format!("{}[{}]", self.sequence(), self.operand(below)),
            5 => format!("position({}, {})", self.sequence(), self.operand(below)),
            6 => format!("w[{}]", self.integer(below)),
            7 => format!("km[{}, {}]", self.integer(below), self.integer(below)),
            8 => format!(
                "({} {} {})",
                self.operand(below),
                self.random.pick(&["+", "-", "*", "div"]),
                self.integer(below)
            ),
            9 => format!("count({})", self.generator(below, Self::condition)),
            _ => format!(
                "{}({})",
                self.random.pick(&["sum", "sum", "min", "max"]),
                self.generator(below, Self::integer)
            ),
        }
    }

    fn operand(&mut self, depth: u8) -> String {
        if self.random.bool() { self.random.i64(0..5).to_string() } else { self.integer(depth) }
    }

    fn condition(&mut self, depth: u8) -> String {
        let (below, equals) = (depth.saturating_sub(1), self.random.pick(&["==", "!="]));
        match self.random.u8(..if depth == 0 { 7 } else { 11 }) {
            0..3 => format!(
                "{} {} {}",
                self.integer(depth),
                self.random.pick(&["<", "<=", "==", "!=", ">"]),
                self.operand(below)
            ),
            3 => format!(
                "{} {} {}",
                self.operand(below),
                self.random.pick(&["in", "not in"]),
                self.collection()
            ),
            4 => format!(
                "{} {equals} {}",
                self.collection(),
                self.random.pick(&["q", "s", "[2, 1]", "{1, 3}", "[x, 2]", "[]"])
            ),
            5 => format!("subset({}, {})", self.collection(), self.collection()),
            6 => format!(
                "{}([{}, {}])",
                self.random.pick(&["disjoint", "partition"]),
                self.collection(),
                self.collection()
            ),
            7 => format!("not ({})", self.condition(below)),
            8 => format!(
                "(({}) {} ({}))",
                self.condition(below),
                self.random.pick(&["and", "or", "implies"]),
                self.condition(below)
            ),
            _ => format!(
                "{}({})",
                self.random.pick(&["forall", "exists"]),
                self.generator(below, Self::condition)
            ),
        }
    }

    /// Its outputs say whether the rules hold, and what the objective is.
    fn model(&mut self) -> String {
        let kind = self.random.pick(&["sequence of {1, 3}", "permutation of 1..3", "permutation of {2}"]);
        let mut text = format!(
            "{DECLARATIONS} var s: set of 2..3; var p: sequence of 1..{}; var q: {kind};\n",
            self.random.u8(2..4)
        );
        let mut rules = vec![self.condition(2)];
        text += &format!("constraint {};\n", rules[0]);
        if self.random.bool() {
            let (header, rule) = (self.header(1), self.condition(1));
            text += &format!("for {header} {{ constraint {rule}; }}\n");
            rules.push(format!("forall({rule} for {header})"));
            self.bound.clear();
        }
        let objective = if self.random.bool() { self.integer(2) } else { "0".to_owned() };
        text += &if objective == "0" { String::new() } else { format!("minimize {objective};\n") };
        text + &format!("output holds = ({}); output cost = {objective};", rules.join(") and ("))
    }
}

/// Each list of distinct numbers from 1 to `most`.
fn arrangements(most: usize) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new()];
    let mut at = 0;
    while let Some(list) = all.get(at).cloned() {
        all.extend((1..=most).filter(|it| !list.contains(it)).map(|it| [&list[..], &[it]].concat()));
        at += 1;
    }
    all
}

/// Those in which `x` is in its domain and each collection has a value.
fn assignments(graph: &Graph) -> Vec<Vec<i64>> {
    graph.collections.iter().fold(Vec::from_iter((0..4).map(|x| vec![x])), |prefixes, collection| {
        let values =
            arrangements(collection.members.len()).into_iter().filter_map(|it| collection.encode(&it));
        let values = std::collections::BTreeSet::from_iter(values);
        prefixes.iter().flat_map(|prefix| values.iter().map(move |it| [&prefix[..], it].concat())).collect()
    })
}

#[test]
fn random_models_agree_with_enumeration_under_every_engine() {
    let mut solvable = 0;
    let models = for_all_slow(12, |random| {
        let text = CollectionTexts { random, bound: Vec::new() }.model();
        note(&text);
        let (model, mut solutions) = (model(&text), Vec::new());
        let mut valuation = Valuation::new(&model.graph.exprs);
        for assignment in assignments(&model.graph) {
            let [holds, cost] = &outputs(&model, &assignment)[..] else { unreachable!() };
            let cost = cost.as_int().filter(|_| *holds == Val::Bool(true));
            assert_eq!(
                model.graph.is_solution(&assignment, &mut valuation),
                cost.is_some(),
                "{:?}",
                model.values(&assignment)
            );
            solutions.extend(cost.map(|cost| (cost, assignment)));
        }
        let least = solutions.iter().map(|it| it.0).min();
        let optimal: Vec<_> = solutions.into_iter().filter(|it| Some(it.0) == least).map(|it| it.1).collect();
        assert_engines_find(&model.graph, &optimal, <[i64]>::to_vec);
        solvable += u64::from(least.is_some());
    });
    assert!(3 * solvable >= models, "{solvable} of {models}");
}

#[test]
fn a_conflict_never_drops_what_makes_a_sequence_one() {
    let model = model("var p: sequence of 1..2; constraint size(p) == 2; constraint first(p) == last(p);");
    assert_is_explained(&model.graph);
}

#[test]
fn only_a_constant_is_an_error_in_a_loop_over_a_collection() {
    let with = |rule: &str| {
        codes(&format!("param w[1..2]: int = 1; var s: set of 1..3; for e in s {{ constraint {rule}; }}"))
    };
    assert_eq!(with("w[e + 1] > 0 and 6 div (e - 1) > 0"), [""; 0]);
    assert_eq!(with("w[3] + e > 0"), ["index-out-of-range"]);
}

#[test]
fn a_huge_base_is_refused_at_once() {
    for kind in ["set", "sequence", "permutation"] {
        assert_eq!(codes(&format!("var v: {kind} of 1..10 ^ 12; minimize size(v);")), ["model-too-large"]);
    }
}
