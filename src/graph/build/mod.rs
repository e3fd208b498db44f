//! The store of a graph's expressions, and the ways to add to it.
//!
//! Constructors fold constants and nothing else. A condition that the domains alone decide keeps its
//! variables, because the textbook search must still count the work of finding that out.

mod option_list;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::real_range::{self, RealRange};
use super::{
    Arithmetic, Expr, ExprId, Global, IntSet, LIMIT, Range, Real, Relation, Table, VarId, within_limit,
};
use option_list::OptionList;

/// A longer sum stays one operand of the sums that use it, so a chain of running totals is not quadratic.
const LONGEST_INLINED_SUM: usize = 4;

#[derive(Clone, Debug)]
struct Node {
    expr: Expr,
    low: i64,
    high: i64,
    partial: bool,
    depth: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Exprs {
    nodes: Vec<Node>,
    constants: FxHashMap<i64, ExprId>,
    /// An entry for each real expression.
    reals: FxHashMap<ExprId, RealRange>,
    /// Equal lists of options, and equal tables, are stored once. Engines may tell them by address.
    option_lists: FxHashSet<Arc<[ExprId]>>,
    tables: FxHashSet<Arc<Table>>,
    /// By the address of each of `option_lists`.
    summaries: FxHashMap<usize, OptionList>,
    size: u64,
}

impl Default for Exprs {
    fn default() -> Self {
        let mut exprs = Self {
            nodes: Vec::new(),
            constants: FxHashMap::default(),
            reals: FxHashMap::default(),
            option_lists: FxHashSet::default(),
            tables: FxHashSet::default(),
            summaries: FxHashMap::default(),
            size: 0,
        };
        let fixed = [exprs.constant(0), exprs.constant(1), exprs.add(Expr::Undefined)];
        debug_assert_eq!(fixed, [ExprId::FALSE, ExprId::TRUE, ExprId::UNDEFINED]);
        exprs
    }
}

impl std::ops::Index<ExprId> for Exprs {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.nodes[id.index()].expr
    }
}

impl Exprs {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The memory in use, in units of about 16 bytes: one for an operand, and four for an expression.
    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        self.ids_from(0)
    }

    pub(crate) fn ids_from(&self, first: usize) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        (first as u32..self.nodes.len() as u32).map(ExprId)
    }

    /// The range of an integer expression over the declared domains.
    pub(crate) fn range(&self, id: ExprId) -> Range {
        let Node { low, high, partial, .. } = self.nodes[id.index()];
        Range { low, high, partial }
    }

    /// The least and greatest value of an integer or real expression over the declared domains.
    pub(crate) fn real_range(&self, id: ExprId) -> (f64, f64) {
        let Range { low, high, .. } = self.range(id);
        self.reals.get(&id).copied().unwrap_or((low as f64, high as f64))
    }

    /// The length of the longest path of operands. Front ends limit it, so engines may recurse.
    pub(crate) fn depth(&self, id: ExprId) -> u32 {
        self.nodes[id.index()].depth
    }

    pub(crate) fn is_real(&self, id: ExprId) -> bool {
        self.reals.contains_key(&id)
    }

    pub(crate) fn as_constant(&self, id: ExprId) -> Option<i64> {
        if let Expr::Const(value) = self[id] { Some(value) } else { None }
    }

    pub(crate) fn as_variable(&self, id: ExprId) -> Option<VarId> {
        if let Expr::Var(variable) = self[id] { Some(variable) } else { None }
    }

    /// Adds an expression as it is. Its range may exceed the limit, which the front end must then refuse.
    pub(crate) fn add(&mut self, expr: Expr) -> ExprId {
        let range = match expr {
            Expr::Element(index, options) => return self.add_element(index, options),
            Expr::Real(Real::Round(rounding, operand)) => {
                let (low, high) = self.real_range(operand);
                Range::clamped(rounding.apply(low), rounding.apply(high), true)
            }
            _ => Range::of(&expr, |operand| self.range(operand)),
        };
        if let Some(real_range) = self.real_range_of(&expr) {
            self.reals.insert(ExprId(self.nodes.len() as u32), real_range);
        }
        self.push(expr, range)
    }

    fn push(&mut self, expr: Expr, Range { low, high, partial }: Range) -> ExprId {
        let (mut depth, mut operands) = (0, 0);
        expr.for_each_operand(|operand| {
            depth = depth.max(self.depth(operand) + 1);
            operands += 1;
        });
        self.size += 4 + match &expr {
            Expr::In(_, set) => 2 + set.ranges().len() as u64,
            Expr::Global(global) if let Global::Regular(_, automaton) = &**global => {
                operands + 2 * automaton.moves.len() as u64
            }
            _ => operands,
        };
        self.nodes.push(Node { expr, low, high, partial, depth });
        ExprId(self.nodes.len() as u32 - 1)
    }

    fn add_element(&mut self, index: ExprId, options: Arc<[ExprId]>) -> ExprId {
        let (options, id) = (self.options(options), ExprId(self.nodes.len() as u32));
        let list = &self.summaries[&options.as_ptr().addr()];
        let Range { low, high, partial } = list.range_at(self.range(index), |option| self.range(option));
        let depth = list.depth.max(self.depth(index)) + 1;
        self.reals.extend(list.real_range.map(|range| (id, range)));
        self.size += 4;
        self.nodes.push(Node { expr: Expr::Element(index, options), low, high, partial, depth });
        id
    }

    /// The one copy of a list of options. A lookup in that copy does not read it again.
    pub(crate) fn options(&mut self, options: Arc<[ExprId]>) -> Arc<[ExprId]> {
        if self.summaries.contains_key(&options.as_ptr().addr()) {
            return options;
        }
        if let Some(known) = self.option_lists.get(&options) {
            return known.clone();
        }
        self.summaries.insert(options.as_ptr().addr(), OptionList::new(options.clone(), self));
        self.option_lists.insert(options.clone());
        self.size += options.len() as u64;
        options
    }

    fn real_hull(&self, options: &[ExprId]) -> Option<RealRange> {
        options.iter().filter_map(|option| self.reals.get(option).copied()).reduce(real_range::hull)
    }

    fn real_range_of(&self, expr: &Expr) -> Option<RealRange> {
        match *expr {
            Expr::Real(Real::Const(value)) => Some((value, value)),
            Expr::Real(Real::FromInt(operand)) => Some(self.real_range(operand)),
            Expr::Real(Real::Unary(operator, a)) => Some(real_range::unary(operator, self.real_range(a))),
            Expr::Real(Real::Binary(operator, a, b)) => {
                Some(real_range::binary(operator, self.real_range(a), self.real_range(b)))
            }
            Expr::If(_, then, otherwise) => self.real_hull(&[then, otherwise]),
            _ => None,
        }
    }

    pub(super) fn variable(&mut self, variable: VarId, low: i64, high: i64) -> ExprId {
        self.push(Expr::Var(variable), Range::new(low, high))
    }

    pub(super) fn narrow(&mut self, variable: VarId, bounds: (i64, i64)) {
        let is_it = |node: &&mut Node| matches!(node.expr, Expr::Var(other) if other == variable);
        if let Some(node) = self.nodes.iter_mut().find(is_it) {
            (node.low, node.high) = bounds;
        }
    }

    pub(crate) fn constant(&mut self, value: i64) -> ExprId {
        if let Some(&known) = self.constants.get(&value) {
            return known;
        }
        let id = self.add(Expr::Const(value));
        self.constants.insert(value, id);
        id
    }

    /// `offset` plus the sum of `coefficient * operand`.
    pub(crate) fn linear(&mut self, terms: &[(i64, ExprId)], mut offset: i64) -> ExprId {
        let mut flat = SmallVec::<[(i64, ExprId); 8]>::new();
        for &(coefficient, operand) in terms {
            let moved = |by: i64| within_limit(i128::from(offset) + i128::from(coefficient) * i128::from(by));
            match self[operand] {
                _ if coefficient == 0 && !self.range(operand).partial => {}
                Expr::Const(value) if let Some(sum) = moved(value) => offset = sum,
                Expr::Linear(ref inner, inner_offset)
                    if let Some(sum) =
                        moved(inner_offset).filter(|_| self.can_inline(coefficient, inner)) =>
                {
                    flat.extend(inner.iter().map(|&(by, operand)| (by * coefficient, operand)));
                    offset = sum;
                }
                _ => flat.push((coefficient, operand)),
            }
        }
        match flat[..] {
            [] => self.constant(offset),
            [(1, operand)] if offset == 0 => operand,
            _ => self.add(Expr::Linear(flat[..].into(), offset)),
        }
    }

    /// Multiplying out must not take a term beyond the limit, as `k * (x - k)` could.
    fn can_inline(&self, factor: i64, terms: &[(i64, ExprId)]) -> bool {
        let fits = |&(coefficient, operand): &(i64, ExprId)| {
            let Range { low, high, .. } = self.range(operand);
            let largest = low.abs().max(high.abs()).max(1);
            coefficient.saturating_mul(factor).saturating_mul(largest).unsigned_abs() <= LIMIT as u64
        };
        terms.len() <= LONGEST_INLINED_SUM && terms.iter().all(fits)
    }

    pub(crate) fn shifted(&mut self, operand: ExprId, by: i64) -> ExprId {
        if by == 0 { operand } else { self.linear(&[(1, operand)], by) }
    }

    pub(crate) fn multiply(&mut self, a: ExprId, b: ExprId) -> ExprId {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(coefficient), _) => self.linear(&[(coefficient, b)], 0),
            (_, Some(coefficient)) => self.linear(&[(coefficient, a)], 0),
            _ => self.add(Expr::Arithmetic(Arithmetic::Multiply, a, b)),
        }
    }

    pub(crate) fn within(&mut self, operand: ExprId, low: i64, high: i64) -> ExprId {
        let range = self.range(operand);
        if low <= range.low && range.high <= high {
            operand
        } else {
            self.add(Expr::Within(operand, low, high))
        }
    }

    pub(crate) fn choose(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        match condition {
            ExprId::TRUE => then,
            ExprId::FALSE => otherwise,
            _ => self.add(Expr::If(condition, then, otherwise)),
        }
    }

    pub(crate) fn element(&mut self, index: ExprId, options: Arc<[ExprId]>) -> ExprId {
        match self.as_constant(index) {
            Some(at) => {
                usize::try_from(at).ok().and_then(|at| options.get(at)).map_or(ExprId::UNDEFINED, |&it| it)
            }
            None => self.add_element(index, options),
        }
    }

    pub(crate) fn compare(&mut self, relation: Relation, a: ExprId, b: ExprId) -> ExprId {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(a), Some(b)) => self.constant(relation.holds(a, b).into()),
            _ => self.add(Expr::Compare(relation, a, b)),
        }
    }

    pub(crate) fn is_in(&mut self, operand: ExprId, set: IntSet) -> ExprId {
        match self.as_constant(operand) {
            Some(value) => self.constant(set.contains(value).into()),
            None => self.add(Expr::In(operand, Arc::new(set))),
        }
    }

    pub(crate) fn defined(&mut self, operand: ExprId) -> ExprId {
        if self.range(operand).partial { self.add(Expr::Defined(operand)) } else { ExprId::TRUE }
    }

    pub(crate) fn not(&mut self, condition: ExprId) -> ExprId {
        match condition {
            ExprId::TRUE => ExprId::FALSE,
            ExprId::FALSE => ExprId::TRUE,
            _ => self.add(Expr::Not(condition)),
        }
    }

    pub(crate) fn and(&mut self, parts: &[ExprId]) -> ExprId {
        self.connect(parts, [ExprId::TRUE, ExprId::FALSE], Expr::And)
    }

    pub(crate) fn or(&mut self, parts: &[ExprId]) -> ExprId {
        self.connect(parts, [ExprId::FALSE, ExprId::TRUE], Expr::Or)
    }

    pub(crate) fn implies(&mut self, premise: ExprId, conclusion: ExprId) -> ExprId {
        let denied = self.not(premise);
        self.or(&[denied, conclusion])
    }

    fn connect(
        &mut self,
        parts: &[ExprId],
        [neutral, decisive]: [ExprId; 2],
        join: fn(Box<[ExprId]>) -> Expr,
    ) -> ExprId {
        let open: SmallVec<[ExprId; 8]> = parts.iter().copied().filter(|&part| part != neutral).collect();
        match open[..] {
            _ if open.contains(&decisive) => decisive,
            [] => neutral,
            [only] => only,
            _ => self.add(join(open[..].into())),
        }
    }

    pub(crate) fn table(&mut self, table: Table) -> Arc<Table> {
        if let Some(known) = self.tables.get(&table) {
            return known.clone();
        }
        self.size += table.rows().map(|row| row.len() as u64).sum::<u64>();
        let table = Arc::new(table);
        self.tables.insert(table.clone());
        table
    }

    pub(crate) fn global(&mut self, global: Global) -> ExprId {
        let mut known = true;
        global.for_each_operand(|operand| known &= matches!(self[operand], Expr::Const(_) | Expr::Undefined));
        if known {
            return self.constant(global.holds(&|operand| self.as_constant(operand)).into());
        }
        self.add(Expr::Global(Box::new(global)))
    }
}
