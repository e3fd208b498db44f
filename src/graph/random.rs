//! Seeded random small graphs, and their answers by plain enumeration, for the tests of every engine.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;

use super::{
    Arithmetic, Automaton, Expr, ExprId, Factor, Global, Graph, IntSet, Interval, LIMIT, Objective, Optional,
    Origin, Real, RealBinary, RealUnary, Relation, Rounding, Table, Valuation, VarId, WEIGHT_TIE,
};
use crate::search::{Ending, Engine, Progress};

/// How many models a test tries: `CSPC_TEST_MODELS`, or else the usual number.
pub(crate) fn models(usual: u64) -> u64 {
    std::env::var("CSPC_TEST_MODELS")
        .map_or(usual, |text| text.parse().expect("CSPC_TEST_MODELS is a number"))
}

/// Any kind of constraint, sometimes with objectives, weights or `over`.
pub(crate) fn any_graph(seed: u64) -> Graph {
    Maker::new(seed, 5).filled()
}

/// Every constraint splits into parts of at most two variables, and nothing is optimised.
pub(crate) fn binary_graph(seed: u64) -> Graph {
    let mut maker = Maker::new(seed, 6);
    let all = maker.variables.clone();
    for _ in 0..maker.random.usize(0..7) {
        let condition = if maker.random.u8(0..5) == 0 {
            let items = (0..maker.random.usize(0..5)).map(|_| {
                maker.focus(&all, 1);
                let item = maker.integer(1);
                maker.optional(item, 1)
            });
            let items = items.collect();
            maker.graph.exprs.global(Global::AllDifferent(items))
        } else {
            maker.focus(&all, 2);
            maker.condition(2)
        };
        maker.constrain_unless_hopeless(condition);
    }
    maker.graph
}

/// A graph with no constraint, and a global on its expressions.
pub(crate) fn lone_global(seed: u64) -> (Graph, Global) {
    let mut maker = Maker::new(seed, 5);
    let global = maker.bare_global(1);
    (maker.graph, global)
}

/// One shallow expression of any kind, in a condition that is required, denied, reified or half reified.
pub(crate) fn lone_condition(seed: u64) -> Graph {
    let mut maker = Maker::new(seed, 4);
    let condition = match maker.random.u8(0..3) {
        0 => maker.global(1),
        1 => maker.condition(1),
        _ => {
            let (value, result) = (maker.integer(1), maker.graph.add_variable(IntSet::range(-3, 6)));
            let relation = maker.relation();
            maker.graph.exprs.compare(relation, value, result)
        }
    };
    let flag = maker.graph.add_variable(IntSet::range(0, 1));
    let exprs = &mut maker.graph.exprs;
    let is_set = exprs.compare(Relation::Equal, flag, ExprId::TRUE);
    let constraint = match seed % 6 {
        0 | 1 => condition,
        2 => exprs.not(condition),
        3 => exprs.compare(Relation::Equal, flag, condition),
        4 => exprs.implies(is_set, condition),
        _ => exprs.implies(condition, is_set),
    };
    maker.constrain(constraint);
    maker.graph
}

/// As `any_graph`, with a few values as far apart as the limit allows. `None` if a range then exceeds it.
pub(crate) fn far_graph(seed: u64) -> Option<Graph> {
    let mut maker = Maker::new(seed, 2);
    let far = maker.pick(&[1 << 20, 1 << 31, 1_000_000_000_000, LIMIT / 2, LIMIT]);
    for _ in 0..3 {
        let values = maker.list(3, |it| it.pick(&[-far, 1 - far, -1, 0, 1, 2, far - 1, far]));
        maker.variables.push(maker.graph.add_variable(values.into_iter().collect()));
    }
    let graph = maker.filled();
    let fits = graph.exprs.ids().all(|id| !graph.exprs.range(id).exceeds_limit());
    (fits && !graph.weighted).then_some(graph)
}

/// Every assignment within the domains, in dictionary order.
pub(crate) fn assignments(graph: &Graph) -> Vec<Vec<i64>> {
    product(&graph.domains)
}

/// Every way to take a value from each set, in dictionary order.
pub(crate) fn product<'a>(sets: impl IntoIterator<Item = &'a IntSet>) -> Vec<Vec<i64>> {
    sets.into_iter().fold(vec![Vec::new()], |prefixes, domain| {
        prefixes
            .iter()
            .flat_map(|prefix| domain.iter().map(|value| [&prefix[..], &[value]].concat()))
            .collect()
    })
}

/// Every optimal solution, in dictionary order, without regard to `over`.
pub(crate) fn optimal_solutions(graph: &Graph) -> Vec<Vec<i64>> {
    let mut valuation = Valuation::new(&graph.exprs);
    let ranked = assignments(graph).into_iter().filter_map(|assignment| {
        graph.is_solution(&assignment, &mut valuation).then_some(())?;
        let values = graph.objective_values(&valuation)?.into_iter().zip(&graph.objectives);
        let costs: Vec<_> = values.map(|(value, it)| if it.maximize { -value } else { value }).collect();
        Some((costs, graph.log10_weight(&valuation)?, assignment))
    });
    let ranked: Vec<_> = ranked.collect();
    let least = ranked.iter().map(|(costs, ..)| costs.clone()).min().unwrap_or_default();
    let heaviest = ranked.iter().map(|&(_, weight, _)| weight).fold(f64::NEG_INFINITY, f64::max);
    let best =
        ranked.into_iter().filter(|(costs, weight, _)| *costs == least && *weight >= heaviest - WEIGHT_TIE);
    best.map(|(.., assignment)| assignment).collect()
}

/// Asserts that the engine's optimum, bounds, solutions and count are those of plain enumeration.
pub(crate) fn assert_agrees_with_enumeration(graph: &Graph, engine: &mut dyn Engine, case: &str) {
    let expected = optimal_solutions(graph);
    let optimum = graph.optimizes().then(|| checked_optimum(graph, engine, &expected, case));
    if optimum == Some(None) {
        return;
    }
    let optimum = optimum.flatten();
    let mut found = Vec::new();
    let ending = engine.enumerate(optimum.as_deref(), &mut |solution| {
        found.push(solution.to_vec());
        ControlFlow::Continue(())
    });
    assert_eq!(ending, Ending::Exhausted, "{case}");
    assert_eq!(found.iter().find(|it| expected.binary_search(it).is_err()), None, "{case}: not optimal");
    let key = |solution: &Vec<i64>| match &graph.over {
        Some(over) => over.iter().map(|variable| solution[variable.index()]).collect(),
        None => solution.clone(),
    };
    let distinct: BTreeSet<_> = expected.iter().map(key).collect();
    let mut keys: Vec<_> = found.iter().map(key).collect();
    keys.sort_unstable();
    assert_eq!(keys, Vec::from_iter(distinct), "{case}");
    assert_eq!(engine.count(optimum.as_deref()), (keys.len().into(), Ending::Exhausted), "{case}");
}

fn checked_optimum(
    graph: &Graph,
    engine: &mut dyn Engine,
    best: &[Vec<i64>],
    case: &str,
) -> Option<Vec<i64>> {
    let mut valuation = Valuation::new(&graph.exprs);
    let (mut optimum, mut bounds) = (None, Vec::new());
    let ending = engine.optimize(&mut |progress| match progress {
        Progress::Improved(solution) => {
            assert!(graph.is_solution(solution, &mut valuation), "{case}: {solution:?}");
            optimum = Some(solution.to_vec());
        }
        Progress::Bound(bound) => bounds.push(bound),
    });
    assert_eq!(ending, Ending::Exhausted, "{case}");
    assert!(optimum.as_ref().map_or(best.is_empty(), |it| best.contains(it)), "{case}: {optimum:?}");
    if let Some(first) = graph.objectives.first().filter(|_| optimum.is_some()) {
        let value = valuation.int(first.expr).expect("an objective is defined");
        let holds = |&bound: &i64| if first.maximize { value <= bound } else { bound <= value };
        assert!(bounds.iter().all(holds), "{case}: bounds {bounds:?} for {value}");
    }
    optimum
}

struct Maker {
    random: Rng,
    graph: Graph,
    /// Those that new expressions may read.
    variables: Vec<ExprId>,
}

impl Maker {
    fn new(seed: u64, most_variables: usize) -> Self {
        let mut maker = Self { random: Rng::with_seed(seed), graph: Graph::default(), variables: Vec::new() };
        let size = maker.random.usize(0..=most_variables).max(maker.random.usize(0..=most_variables));
        for _ in 0..size {
            let domain = maker.set();
            maker.variables.push(maker.graph.add_variable(domain));
        }
        maker
    }

    fn filled(mut self) -> Graph {
        for _ in 0..self.random.usize(0..4) {
            let condition = if self.random.bool() { self.global(1) } else { self.condition(2) };
            self.constrain_unless_hopeless(condition);
        }
        match self.random.u8(0..5) {
            0 => (0..self.random.u8(1..4)).for_each(|_| self.add_objective()),
            1 => self.add_weights(),
            _ => {}
        }
        if self.random.u8(0..4) == 0 {
            let all = (0..self.graph.domains.len() as u32).map(VarId);
            self.graph.over = Some(all.filter(|_| self.random.bool()).collect());
        }
        self.graph
    }

    fn set(&mut self) -> IntSet {
        match self.random.u8(0..3) {
            0 => (0..self.random.usize(1..5)).map(|_| self.random.i64(-3..5)).collect(),
            _ => IntSet::range(0, self.random.i64(1..4)),
        }
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn focus(&mut self, all: &[ExprId], size: usize) {
        self.variables = (0..size.min(all.len())).map(|_| self.pick(all)).collect();
    }

    fn list<T>(&mut self, size: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..size).map(|_| make(self)).collect()
    }

    fn few<T>(&mut self, make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let size = self.pick(&[0, 1, 2, 2, 3, 3, 3, 4]);
        self.list(size, make)
    }

    fn constrain(&mut self, expr: ExprId) {
        self.graph.constraints.push(Factor { expr, origin: Origin(self.graph.constraints.len() as u32) });
    }

    /// Most random conditions that plainly fail are negated, so that most graphs have solutions.
    fn constrain_unless_hopeless(&mut self, condition: ExprId) {
        let negate = self.graph.exprs.range(condition).high == 0 && self.random.u8(0..8) != 0;
        let condition = if negate { self.graph.exprs.not(condition) } else { condition };
        self.constrain(condition);
    }

    fn add_objective(&mut self) {
        let expr = self.integer(2);
        let defined = self.graph.exprs.defined(expr);
        self.constrain(defined);
        self.graph.objectives.push(Objective { maximize: self.random.bool(), expr });
    }

    fn add_weights(&mut self) {
        self.graph.weighted = true;
        for origin in 0..self.random.u32(0..4) {
            let expr = match self.random.u8(0..4) {
                0 => self.condition(1),
                1 => Self::absolute(self.integer(1), &mut self.graph),
                _ => self.weight(2),
            };
            self.graph.weights.push(Factor { expr, origin: Origin(origin) });
        }
    }

    fn absolute(operand: ExprId, graph: &mut Graph) -> ExprId {
        graph.exprs.add(Expr::Abs(operand))
    }

    /// A real that is never negative.
    fn weight(&mut self, depth: u32) -> ExprId {
        let below = depth.saturating_sub(1);
        let real = match self.random.u8(0..if depth == 0 { 2 } else { 9 }) {
            0 => Real::Const(self.pick(&[0.0, 0.1 + 0.2, 0.3, 0.5, 1.0, 2.0])),
            1 => Real::FromInt(Self::absolute(self.integer(0), &mut self.graph)),
            2 => Real::Unary(self.pick(&[RealUnary::Sqrt, RealUnary::Exp]), self.weight(0)),
            3 => {
                let signed = match self.random.bool() {
                    true => Real::Unary(RealUnary::Log, self.weight(below)),
                    false => Real::Binary(RealBinary::Subtract, self.weight(below), self.weight(below)),
                };
                Real::Unary(RealUnary::Abs, self.graph.exprs.add(Expr::Real(signed)))
            }
            4 => {
                let exponent = Expr::Real(Real::Const(self.random.u8(0..3).into()));
                Real::Binary(RealBinary::Power, self.weight(below), self.graph.exprs.add(exponent))
            }
            5 => {
                let (test, then, otherwise) = (self.weight_test(), self.weight(below), self.weight(below));
                return self.graph.exprs.choose(test, then, otherwise);
            }
            6 => {
                let (index, options) = (self.integer(0), self.list(3, |it| it.weight(0)));
                return self.graph.exprs.element(index, options.into());
            }
            _ => {
                use RealBinary::{Add, Divide, Max, Min, Multiply};
                Real::Binary(
                    self.pick(&[Add, Multiply, Divide, Min, Max]),
                    self.weight(below),
                    self.weight(below),
                )
            }
        };
        self.graph.exprs.add(Expr::Real(real))
    }

    fn weight_test(&mut self) -> ExprId {
        let (relation, real) = (self.relation(), self.weight(0));
        let test = match self.random.u8(0..3) {
            0 => Expr::Real(Real::Compare(relation, real, self.weight(0))),
            1 => {
                let rounding = self.pick(&[Rounding::Nearest, Rounding::Down, Rounding::Up]);
                Expr::Compare(
                    relation,
                    self.graph.exprs.add(Expr::Real(Real::Round(rounding, real))),
                    self.integer(0),
                )
            }
            _ => return self.condition(1),
        };
        self.graph.exprs.add(test)
    }

    fn relation(&mut self) -> Relation {
        self.pick(&[
            Relation::Equal,
            Relation::NotEqual,
            Relation::NotEqual,
            Relation::Less,
            Relation::LessOrEqual,
        ])
    }

    fn optional<T>(&mut self, item: T, depth: u32) -> Optional<T> {
        let optional = self.random.u8(0..4) == 0;
        Optional { when: if optional { self.condition(depth.saturating_sub(1)) } else { ExprId::TRUE }, item }
    }

    fn items<T>(&mut self, depth: u32, make: impl Fn(&mut Self) -> T) -> Vec<Optional<T>> {
        self.few(|it| {
            let item = make(it);
            it.optional(item, depth)
        })
    }

    fn leaf(&mut self) -> ExprId {
        match self.random.u8(0..100) {
            0 => ExprId::UNDEFINED,
            1..80 if !self.variables.is_empty() => self.variables[self.random.usize(..self.variables.len())],
            _ => self.graph.exprs.constant(self.random.i64(-1..4)),
        }
    }

    fn integer(&mut self, depth: u32) -> ExprId {
        let Some(below) = depth.checked_sub(1) else { return self.leaf() };
        let operand = |it: &mut Self| it.integer(below);
        let expr = match self.random.u8(0..20) {
            0..4 => {
                let terms = self.few(|it| (it.random.i64(-2..4), operand(it)));
                return self.graph.exprs.linear(&terms, self.random.i64(-2..3));
            }
            4..6 => {
                let operator = self.pick(&[Arithmetic::Multiply, Arithmetic::Div, Arithmetic::Mod]);
                Expr::Arithmetic(operator, operand(self), operand(self))
            }
            6 => Expr::Arithmetic(
                Arithmetic::Power,
                self.leaf(),
                self.graph.exprs.constant(self.random.i64(2..4)),
            ),
            7 => Expr::Abs(operand(self)),
            8 => Expr::Min(self.items(below, operand).into()),
            9 => Expr::Max(self.items(below, operand).into()),
            10 => Expr::CountDistinct(self.items(below, operand).into()),
            11 => Expr::Within(operand(self), self.random.i64(-1..2), self.random.i64(1..4)),
            12 => Expr::If(self.condition(below), operand(self), operand(self)),
            13 => Expr::Element(operand(self), self.few(operand).into()),
            14 => return self.condition(below),
            _ => return self.leaf(),
        };
        self.graph.exprs.add(expr)
    }

    fn condition(&mut self, depth: u32) -> ExprId {
        let below = depth.saturating_sub(1);
        let expr = match self.random.u8(if depth == 0 { 6 } else { 0 }..14) {
            0 => Expr::Not(self.condition(below)),
            1 => Expr::And(self.few(|it| it.condition(below)).into()),
            2 => Expr::Or(self.few(|it| it.condition(below)).into()),
            3 => Expr::Defined(self.integer(depth)),
            4 => return self.global(below),
            5 => Expr::Not(self.global(below)),
            6 => Expr::In(self.integer(depth), Arc::new(self.set())),
            _ => Expr::Compare(self.relation(), self.integer(depth), self.integer(below)),
        };
        self.graph.exprs.add(expr)
    }

    fn global(&mut self, depth: u32) -> ExprId {
        let global = self.bare_global(depth);
        self.graph.exprs.global(global)
    }

    fn bare_global(&mut self, depth: u32) -> Global {
        let depth = if self.random.u8(0..3) == 0 { depth } else { 0 };
        let operand = |it: &mut Self| it.integer(depth);
        let interval = |it: &mut Self| Interval { start: operand(it), length: it.leaf() };
        let size = self.random.usize(1..4);
        match self.random.u8(0..11) {
            0..2 => Global::AllDifferent(self.items(depth, operand)),
            2 => {
                let rows = self.random.usize(0..12);
                let cells = self.list(size * rows, |it| it.random.i64(-1..3));
                Global::Table(self.list(size, operand), Arc::new(Table::new(size, &cells)))
            }
            3 => {
                Global::Lex { left: self.few(operand), right: self.few(operand), strict: self.random.bool() }
            }
            4 => Global::Inverse(self.list(size - 1, operand), self.list(size - 1, operand)),
            5 => Global::Circuit(self.few(operand)),
            6 => Global::Subcircuit(self.few(operand)),
            7 => Global::NoOverlap(self.items(depth, interval)),
            8 => Global::NoOverlap2d(self.items(depth, |it| [interval(it), interval(it)])),
            9 => Global::Cumulative {
                tasks: self.items(depth, |it| (interval(it), it.leaf())),
                capacity: operand(self),
            },
            _ => Global::Regular(self.few(operand), Arc::new(self.automaton(size))),
        }
    }

    fn automaton(&mut self, states: usize) -> Automaton {
        let step =
            |it: &mut Self| (it.random.usize(..states), it.random.i64(-1..3), it.random.usize(..states));
        Automaton {
            first: self.random.usize(..states),
            accepting: self.list(states, |it| it.random.u8(0..3) != 0),
            moves: self.list(3 * states, step),
        }
    }
}
