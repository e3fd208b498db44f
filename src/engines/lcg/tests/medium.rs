//! Random models of 8 to 14 variables, which are hard enough for learning and restarts to matter.

use std::sync::Arc;

use crate::graph::random::{Choices, noted};
use crate::graph::{
    Arithmetic, Automaton, Expr, ExprId, Factor, Global, Graph, IntSet, Interval, Objective, Optional,
    Origin, Relation, Table, Valuation,
};

/// A model is built around a hidden solution, and its last constraint may rule that out.
pub(super) fn graph(random: &Choices) -> Graph {
    let mut maker = Maker::new(random);
    let kinds = maker.list(2, |it| it.random.u8(..KINDS));
    let size = maker.random.usize(maker.variables.len()..3 * maker.variables.len());
    for _ in 0..10 * size {
        let (kind, before) = (kinds[maker.random.usize(..kinds.len())], maker.graph.exprs.clone());
        let condition = maker.condition(kind);
        let is_last = maker.graph.constraints.len() == size;
        if is_last || maker.hidden_value(condition) == Some(1) {
            maker.graph.constraints.push(Factor { expr: condition, origin: Origin(0) });
        } else {
            maker.graph.exprs = before;
        }
        if is_last {
            break;
        }
    }
    (0..maker.random.u8(..3)).for_each(|_| maker.add_objective());
    noted(maker.graph)
}

const KINDS: u8 = 12;

struct Maker {
    random: Choices,
    graph: Graph,
    variables: Vec<ExprId>,
    hidden: Vec<i64>,
    /// Values lie in `0..=top`.
    top: i64,
}

impl Maker {
    fn new(random: &Choices) -> Self {
        let mut graph = Graph::default();
        let top = random.i64(4..12);
        let hidden: Vec<_> = (0..random.usize(8..=14)).map(|_| random.i64(0..=top)).collect();
        let domain = |&kept: &i64| (0..=top).filter(|&value| value == kept || !random.one_in(10)).collect();
        let variables = hidden.iter().map(domain).map(|domain: IntSet| graph.add_variable(domain)).collect();
        Self { random: random.clone(), graph, variables, hidden, top }
    }

    fn hidden_value(&self, expr: ExprId) -> Option<i64> {
        let mut valuation = Valuation::new(&self.graph.exprs);
        valuation.evaluate_all(&self.graph.exprs, &self.hidden);
        valuation.int(expr)
    }

    fn list<T>(&mut self, size: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..size).map(|_| make(self)).collect()
    }

    fn variable(&mut self) -> ExprId {
        self.variables[self.random.usize(..self.variables.len())]
    }

    /// Three to `most` distinct variables.
    fn scope(&mut self, most: usize) -> Vec<ExprId> {
        self.random.shuffle(&mut self.variables);
        self.variables[..self.random.usize(3..=most)].to_vec()
    }

    /// From 1 to 3, or sometimes a variable.
    fn amount(&mut self) -> ExprId {
        if self.random.one_in(8) { self.variable() } else { self.graph.exprs.constant(self.random.i64(1..4)) }
    }

    fn precedence(&mut self) -> ExprId {
        let scope = self.scope(3);
        let end = self.graph.exprs.shifted(scope[0], self.random.i64(-1..3));
        self.graph.exprs.compare(Relation::LessOrEqual, end, scope[1])
    }

    /// Makes an item from each variable of a scope.
    fn items<T>(&mut self, most: usize, make: impl Fn(&mut Self, ExprId) -> T) -> Vec<Optional<T>> {
        let variables = self.scope(most);
        let item = |variable| {
            let when = if self.random.one_in(8) { self.precedence() } else { ExprId::TRUE };
            Optional { when, item: make(self, variable) }
        };
        variables.into_iter().map(item).collect()
    }

    fn interval(&mut self, start: ExprId) -> Interval {
        Interval { start, length: self.amount() }
    }

    fn sum(&mut self, most: usize) -> ExprId {
        let terms: Vec<_> = self.scope(most).into_iter().map(|it| (self.random.i64(-5..9), it)).collect();
        self.graph.exprs.linear(&terms, 0)
    }

    fn nonlinear(&mut self) -> ExprId {
        let (a, b) = (self.sum(3), self.variable());
        let expr = match self.random.u8(..8) {
            0 => Expr::Arithmetic(Arithmetic::Multiply, a, b),
            1 => Expr::Arithmetic(Arithmetic::Div, a, b),
            2 => Expr::Arithmetic(Arithmetic::Mod, a, b),
            3 => Expr::Abs(a),
            4 => Expr::Max(
                self.items(4, |it, variable| it.graph.exprs.shifted(variable, it.random.i64(0..3))).into(),
            ),
            5 => Expr::CountDistinct(self.items(6, |_, variable| variable).into()),
            6 => Expr::If(self.precedence(), a, b),
            _ => Expr::Element(
                b,
                self.list(
                    self.top as usize + 1,
                    |it| if it.random.bool() { it.variable() } else { it.amount() },
                )
                .into(),
            ),
        };
        self.graph.exprs.add(expr)
    }

    /// Compares with the value in the hidden solution.
    fn tight(&mut self, expr: ExprId) -> ExprId {
        let value = self.graph.exprs.constant(self.hidden_value(expr).unwrap_or(0));
        let relation = if self.random.one_in(4) { Relation::Equal } else { Relation::LessOrEqual };
        self.graph.exprs.compare(relation, expr, value)
    }

    fn condition(&mut self, kind: u8) -> ExprId {
        match kind {
            0 => {
                let sum = self.sum(7);
                self.tight(sum)
            }
            1 => {
                let value = self.nonlinear();
                self.tight(value)
            }
            2 => {
                let sides = self.list(2, |it| {
                    let kind = it.random.u8(3..KINDS);
                    if it.random.one_in(4) { it.condition(kind) } else { it.precedence() }
                });
                self.graph.exprs.implies(sides[0], sides[1])
            }
            _ => {
                let global = self.global(kind);
                self.graph.exprs.global(global)
            }
        }
    }

    fn global(&mut self, kind: u8) -> Global {
        match kind {
            3 | 4 => Global::AllDifferent(
                self.items(7, |it, variable| it.graph.exprs.shifted(variable, it.random.i64(0..3))),
            ),
            5 => {
                let rows = (self.top as usize + 1).pow(3) / 2;
                let cells = self.list(3 * rows, |it| it.random.i64(0..=it.top));
                Global::Table(self.scope(3), Arc::new(Table::new(3, &cells)))
            }
            6 => Global::NoOverlap(self.items(5, Self::interval)),
            7 => Global::Cumulative {
                tasks: self.items(8, |it, start| (it.interval(start), it.amount())),
                capacity: self.graph.exprs.constant(self.random.i64(3..7)),
            },
            8 => {
                Global::NoOverlap2d(self.items(6, |it, x| [x, it.variable()].map(|start| it.interval(start))))
            }
            9 => Global::Lex { left: self.scope(4), right: self.scope(4), strict: self.random.bool() },
            10 => Global::Regular(self.scope(6), Arc::new(self.automaton())),
            _ => self.permutation(),
        }
    }

    fn automaton(&mut self) -> Automaton {
        let step = |it: &mut Self| (it.random.usize(..3), it.random.i64(0..=it.top), it.random.usize(..3));
        Automaton {
            first: 0,
            accepting: vec![true, false, true],
            moves: self.list(4 * self.top as usize, step),
        }
    }

    /// The operands are shifted so that, in the hidden solution, each position leads to the next.
    fn permutation(&mut self) -> Global {
        let scope = self.scope(6);
        let rotation = |maker: &mut Self, scope: &[ExprId], by: i64| -> Vec<ExprId> {
            let shift = |(position, &variable): (i64, &ExprId)| {
                let target = (position + by).rem_euclid(scope.len() as i64);
                maker.graph.exprs.shifted(variable, target - maker.hidden_value(variable).unwrap_or(0))
            };
            (0..).zip(scope).map(shift).collect()
        };
        let next = rotation(self, &scope, 1);
        match self.random.u8(..3) {
            0 => Global::Circuit(next),
            1 => Global::Subcircuit(next),
            _ => {
                let others = self.list(scope.len(), Self::variable);
                Global::Inverse(next, rotation(self, &others, -1))
            }
        }
    }

    fn add_objective(&mut self) {
        let expr = match self.random.u8(..3) {
            0 => {
                let penalties = self.list(12, |it| (it.random.i64(1..6), it.precedence()));
                self.graph.exprs.linear(&penalties, 0)
            }
            1 => self.nonlinear(),
            _ => self.sum(8),
        };
        self.graph.constraints.push(Factor { expr: self.graph.exprs.defined(expr), origin: Origin(0) });
        self.graph.objectives.push(Objective { maximize: self.random.bool(), expr });
    }
}
