//! Makes random expressions of every kind, and the rules of a graph from them.

use std::sync::Arc;

use super::Choices;
use crate::graph::{
    Arithmetic, Automaton, Expr, ExprId, Factor, Global, Graph, IntSet, Interval, Objective, Optional,
    Origin, Real, RealBinary, RealUnary, Relation, Rounding, Table, VarId,
};

pub(super) struct Maker {
    pub(super) random: Choices,
    pub(super) graph: Graph,
    /// Those that new expressions may read.
    pub(super) variables: Vec<ExprId>,
}

impl Maker {
    pub(super) fn new(random: &Choices, most_variables: usize) -> Self {
        let mut maker = Self { random: random.clone(), graph: Graph::default(), variables: Vec::new() };
        let size = maker.random.usize(0..=most_variables).max(maker.random.usize(0..=most_variables));
        for _ in 0..size {
            let domain = maker.set();
            maker.variables.push(maker.graph.add_variable(domain));
        }
        maker
    }

    pub(super) fn filled(mut self) -> Graph {
        for _ in self.random.rounds(0, 3) {
            let condition = if self.random.bool() { self.global(1) } else { self.condition(2) };
            self.constrain_unless_hopeless(condition);
        }
        match self.random.u8(0..5) {
            3 => self.random.rounds(1, 3).for_each(|_| self.add_objective()),
            4 => self.add_weights(),
            _ => {}
        }
        if self.random.one_in(4) {
            let all = (0..self.graph.domains.len() as u32).map(VarId);
            self.graph.over = Some(all.filter(|_| self.random.bool()).collect());
        }
        self.graph
    }

    fn set(&mut self) -> IntSet {
        match self.random.u8(0..3) {
            2 => self.random.rounds(1, 4).map(|_| self.random.i64(-3..5)).collect(),
            _ => IntSet::range(0, self.random.i64(1..4)),
        }
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        self.random.pick(options)
    }

    pub(super) fn focus(&mut self, all: &[ExprId], size: usize) {
        self.variables = (0..size.min(all.len())).map(|_| self.pick(all)).collect();
    }

    pub(super) fn list<T>(&mut self, size: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..size).map(|_| make(self)).collect()
    }

    fn few<T>(&mut self, make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let size = self.pick(&[0, 1, 2, 2, 3, 3, 3, 4]);
        self.list(size, make)
    }

    pub(super) fn constrain(&mut self, expr: ExprId) {
        self.graph.constraints.push(Factor { expr, origin: Origin(self.graph.constraints.len() as u32) });
    }

    /// Most random conditions that plainly fail are negated, so that most graphs have solutions.
    pub(super) fn constrain_unless_hopeless(&mut self, condition: ExprId) {
        let negate = self.graph.exprs.range(condition).high == 0 && !self.random.one_in(8);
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
            let expr = match self.random.u8(0..8) {
                0 => self.condition(1),
                1 => self.weight_test(),
                2 => Self::absolute(self.integer(1), &mut self.graph),
                3 if self.random.bool() => self.rounded_weight(),
                3 => self.extreme_weight(),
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

    fn rounded_weight(&mut self) -> ExprId {
        let rounded =
            Real::Round(self.pick(&[Rounding::Nearest, Rounding::Down, Rounding::Up]), self.weight(0));
        self.graph.exprs.add(Expr::Real(rounded))
    }

    /// A weight that may be too small or too large for a double.
    fn extreme_weight(&mut self) -> ExprId {
        let (scale, operand) = (self.pick(&[-1000, 1000]), self.leaf());
        let exprs = &mut self.graph.exprs;
        let power = exprs.linear(&[(scale, operand)], 0);
        let power = exprs.add(Expr::Real(Real::FromInt(power)));
        exprs.add(Expr::Real(Real::Unary(RealUnary::Exp, power)))
    }

    fn weight_test(&mut self) -> ExprId {
        let relation = self.relation();
        let test = match self.random.u8(0..3) {
            0 => Expr::Real(Real::Compare(relation, self.weight(0), self.weight(0))),
            1 => Expr::Compare(relation, self.rounded_weight(), self.integer(0)),
            _ => return self.condition(1),
        };
        self.graph.exprs.add(test)
    }

    pub(super) fn relation(&mut self) -> Relation {
        self.pick(&[
            Relation::Equal,
            Relation::NotEqual,
            Relation::NotEqual,
            Relation::Less,
            Relation::LessOrEqual,
        ])
    }

    pub(super) fn optional<T>(&mut self, item: T, depth: u32) -> Optional<T> {
        let optional = self.random.one_in(4);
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
            0..79 if !self.variables.is_empty() => self.random.pick(&self.variables),
            99 => ExprId::UNDEFINED,
            _ => self.graph.exprs.constant(self.random.i64(-1..4)),
        }
    }

    pub(super) fn integer(&mut self, depth: u32) -> ExprId {
        let Some(below) = depth.checked_sub(1) else { return self.leaf() };
        let operand = |it: &mut Self| it.integer(below);
        let expr = match self.random.u8(0..20) {
            0..5 => return self.leaf(),
            5..9 => {
                let terms = self.few(|it| (it.random.i64(-2..4), operand(it)));
                return self.graph.exprs.linear(&terms, self.random.i64(-2..3));
            }
            9..11 => {
                let operator = self.pick(&[Arithmetic::Multiply, Arithmetic::Div, Arithmetic::Mod]);
                Expr::Arithmetic(operator, operand(self), operand(self))
            }
            11 => Expr::Arithmetic(
                Arithmetic::Power,
                self.leaf(),
                self.graph.exprs.constant(self.random.i64(2..4)),
            ),
            12 => Expr::Abs(operand(self)),
            13 => Expr::Min(self.items(below, operand).into()),
            14 => Expr::Max(self.items(below, operand).into()),
            15 => Expr::CountDistinct(self.items(below, operand).into()),
            16 => Expr::Within(operand(self), self.random.i64(-1..2), self.random.i64(1..4)),
            17 => Expr::If(self.condition(below), operand(self), operand(self)),
            18 => Expr::Element(operand(self), self.few(operand).into()),
            _ => return self.condition(below),
        };
        self.graph.exprs.add(expr)
    }

    pub(super) fn condition(&mut self, depth: u32) -> ExprId {
        let below = depth.saturating_sub(1);
        let expr = match self.random.u8(0..if depth == 0 { 8 } else { 14 }) {
            0..7 => Expr::Compare(self.relation(), self.integer(depth), self.integer(below)),
            7 => Expr::In(self.integer(depth), Arc::new(self.set())),
            8 => Expr::Not(self.condition(below)),
            9 => Expr::And(self.few(|it| it.condition(below)).into()),
            10 => Expr::Or(self.few(|it| it.condition(below)).into()),
            11 => Expr::Defined(self.integer(depth)),
            12 => return self.global(below),
            _ => Expr::Not(self.global(below)),
        };
        self.graph.exprs.add(expr)
    }

    pub(super) fn global(&mut self, depth: u32) -> ExprId {
        let global = self.bare_global(depth);
        self.graph.exprs.global(global)
    }

    pub(super) fn bare_global(&mut self, depth: u32) -> Global {
        let depth = if self.random.one_in(3) { depth } else { 0 };
        let operand = |it: &mut Self| it.integer(depth);
        let interval = |it: &mut Self| Interval { start: operand(it), length: it.leaf() };
        let size = self.random.usize(1..4);
        match self.random.u8(0..12) {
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
            10 => {
                let edges =
                    self.list(size + 1, |it| (it.random.usize(..size + 2), it.random.usize(..size + 2)));
                Global::Connected(
                    self.list(size + 2, |it| it.condition(0)),
                    Arc::new(crate::graph::Adjacency::new(size + 2, edges)),
                )
            }
            _ => Global::Regular(self.few(operand), Arc::new(self.automaton(size))),
        }
    }

    fn automaton(&mut self, states: usize) -> Automaton {
        let step =
            |it: &mut Self| (it.random.usize(..states), it.random.i64(-1..3), it.random.usize(..states));
        Automaton {
            first: self.random.usize(..states),
            accepting: self.list(states, |it| !it.random.one_in(3)),
            moves: self.list(3 * states, step),
        }
    }
}
