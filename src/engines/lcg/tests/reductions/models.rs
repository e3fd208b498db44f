//! Small random graphs with symmetry, parity or monotone variables, and near misses of those.

use crate::graph::random::Choices;
use crate::graph::{
    Expr, ExprId, Factor, Global, Graph, IntSet, Interval, Objective, Optional, Origin, Relation,
};

struct Structured<'a> {
    graph: Graph,
    random: &'a Choices,
    /// Whether numbers are now and then off by one.
    is_flawed: bool,
}

impl<'a> Structured<'a> {
    fn new(random: &'a Choices) -> Self {
        Self { graph: Graph::default(), is_flawed: random.bool(), random }
    }

    fn about(&mut self, number: i64) -> i64 {
        number + i64::from(self.is_flawed && self.random.u8(..6) == 0)
    }

    fn variables(&mut self, count: usize, low: i64, high: i64) -> Vec<ExprId> {
        (0..count).map(|_| self.graph.add_variable(IntSet::range(low, high))).collect()
    }

    fn require(&mut self, expr: ExprId) {
        self.graph.constraints.push(Factor { expr, origin: Origin(0) });
    }

    fn optimise(&mut self, expr: ExprId) {
        self.graph.objectives.push(Objective { maximize: self.random.u8(..3) == 0, expr });
    }

    fn versus(&mut self, left: ExprId, relation: Relation, number: i64) -> ExprId {
        let right = self.graph.exprs.constant(number);
        self.graph.exprs.compare(relation, left, right)
    }

    fn sum(&mut self, items: &[ExprId]) -> ExprId {
        let terms: Vec<_> = items.iter().map(|&it| (self.about(1), it)).collect();
        self.graph.exprs.linear(&terms, 0)
    }

    fn require_sum(&mut self, items: &[ExprId], relation: Relation, number: i64) {
        let (sum, number) = (self.sum(items), self.about(number));
        let condition = self.versus(sum, relation, number);
        self.require(condition);
    }

    fn relation(&mut self) -> Relation {
        [Relation::Equal, Relation::NotEqual, Relation::LessOrEqual][self.random.usize(..3)]
    }

    fn over(&mut self, items: &[ExprId], join: fn(Box<[Optional<ExprId>]>) -> Expr) -> ExprId {
        self.graph.exprs.add(join(items.iter().copied().map(Optional::always).collect()))
    }

    fn colouring(&mut self) {
        let (count, colours) = (self.random.usize(3..=5), self.random.i64(2..=4));
        let mut nodes = Vec::new();
        for _ in 0..count {
            let low = self.about(1);
            nodes.extend(self.variables(1, low, colours));
        }
        for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let differ = self.graph.exprs.compare(Relation::NotEqual, nodes[a], nodes[b]);
            if self.random.bool() {
                self.require(differ);
            }
        }
        if self.is_flawed && self.random.bool() {
            let (relation, colour) = (self.relation(), self.random.i64(1..=colours));
            self.require_sum(&nodes[count - 1..], relation, colour);
        }
        for _ in 0..self.random.u8(..3) {
            let join = [Expr::Max, Expr::Max, Expr::Min, Expr::CountDistinct][self.random.usize(..4)];
            let first = self.about(0) as usize;
            let goal = self.over(&nodes[first..], join);
            self.optimise(goal);
        }
    }

    fn packing(&mut self) {
        let (bins, room) = (self.random.i64(2..=3), self.random.i64(2..=5));
        let (items, used) = (self.variables(4, 1, bins), self.variables(bins as usize, 0, 1));
        let weights: Vec<_> = items.iter().map(|_| self.random.i64(1..=3)).collect();
        let by_lookup = self.random.bool();
        for (bin, &is_used) in (1..).zip(&used) {
            let inside = items.iter().map(|&it| self.versus(it, Relation::Equal, bin));
            let mut terms: Vec<_> = weights.iter().copied().zip(inside).collect();
            let room = self.about(room);
            terms.extend((!by_lookup).then_some((-room, is_used)));
            let load = self.graph.exprs.linear(&terms, 0);
            let fits = self.versus(load, Relation::LessOrEqual, if by_lookup { room } else { 0 });
            self.require(fits);
        }
        for &item in items.iter().filter(|_| by_lookup) {
            let index = self.graph.exprs.shifted(item, -1);
            let is_used = self.graph.exprs.element(index, used[..].into());
            self.require_sum(&[is_used], Relation::Equal, 1);
        }
        let goal = self.sum(&used);
        self.optimise(goal);
    }

    /// A matrix of Booleans or of shifts, with a rule for each row and one for each column.
    fn roster(&mut self) {
        let (width, high) = if self.random.bool() { (3, 1) } else { (2, 2) };
        let cells = self.variables(3 * width, 0, high);
        let rows: Vec<Vec<ExprId>> = cells.chunks(width).map(<[_]>::to_vec).collect();
        let columns = (0..width).map(|at| cells[at..].iter().copied().step_by(width).collect()).collect();
        for lines in [rows, columns] {
            let (relation, number, kind) = (self.relation(), self.random.i64(1..=2), self.random.u8(..6));
            let mut goals = Vec::new();
            for line in lines {
                let global = match kind {
                    0 => Global::AllDifferent(line.iter().copied().map(Optional::always).collect()),
                    1 => {
                        let task = |&start: &ExprId| {
                            let length = self.about(1);
                            Optional::always(Interval { start, length: self.graph.exprs.constant(length) })
                        };
                        Global::NoOverlap(line[..2].iter().map(task).collect())
                    }
                    2 => Global::Lex { left: line[..1].to_vec(), right: line[1..].to_vec(), strict: false },
                    _ => {
                        for shift in 1..=high {
                            let taken: Vec<_> =
                                line.iter().map(|&it| self.versus(it, Relation::Equal, shift)).collect();
                            self.require_sum(&taken, relation, number);
                            let gap = self.graph.exprs.linear(&[(1, taken[0]), (-1, taken[1])], 0);
                            goals.push(self.graph.exprs.add(Expr::Abs(gap)));
                        }
                        continue;
                    }
                };
                let condition = self.graph.exprs.global(global);
                self.require(condition);
            }
            if self.random.bool() {
                let goal = self.sum(&goals);
                self.optimise(goal);
            }
        }
    }

    /// Each team plays so many others. Some equations are written as two inequalities.
    fn league(&mut self) {
        let (teams, games) = (self.random.usize(3..=5), self.random.i64(1..=3));
        let pairs: Vec<_> = (0..teams).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
        let plays = self.variables(pairs.len(), 0, 1);
        for team in 0..teams {
            let own: Vec<_> =
                pairs.iter().zip(&plays).filter(|it| it.0.contains(&team)).map(|it| *it.1).collect();
            if self.random.bool() {
                self.require_sum(&own, Relation::Equal, games);
            } else {
                self.require_sum(&own, Relation::LessOrEqual, games);
                let sum = self.sum(&own);
                let is_short = self.versus(sum, Relation::Less, games);
                let condition = self.graph.exprs.not(is_short);
                self.require(condition);
            }
        }
    }

    fn equations(&mut self) {
        let variables = self.variables(4, -1, 2);
        for _ in 0..self.random.u8(2..=3) {
            let terms: Vec<_> = variables.iter().map(|&it| (self.random.i64(-3..=3), it)).collect();
            let (sum, total) = (self.graph.exprs.linear(&terms, 0), self.random.i64(-2..=2));
            self.require_sum(&[sum], Relation::Equal, total);
        }
    }
}

pub(super) fn structured(random: &Choices) -> Graph {
    let mut model = Structured::new(random);
    match random.u8(..8) {
        0 | 1 => model.colouring(),
        2 | 3 => model.packing(),
        4 | 5 => model.roster(),
        6 => model.league(),
        _ => model.equations(),
    }
    model.graph
}
