//! A graph as narrow parts, for elimination.
//!
//! A sum, an `and` or an `or` over many variables is *cut*: a new variable stands for its value, and a running total
//! of its terms ties the two together. So a count of all the mines on a board links no two cells.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Expr, ExprId, Graph, IntSet, Valuation};
use crate::presolve::split::{Requirement, split};

/// An expression with more combinations of values than 2 to this power is cut, if that makes it narrower.
const WIDEST_BITS: f64 = 12.0;
/// The most values of a cut expression.
const WIDEST_TOTAL: i128 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum PartRole {
    Rule(Requirement),
    Weight(ExprId),
    /// It adds `coefficient * value - least`, which lies in `0..=span`, to the total of a cut variable.
    Term {
        total: usize,
        coefficient: i128,
        operand: Option<ExprId>,
        least: i128,
        span: i64,
    },
}

#[derive(Debug)]
pub(super) struct NarrowPart {
    pub(super) role: PartRole,
    /// The variables that have more than one value.
    pub(super) scope: Vec<usize>,
    steps: Vec<ExprId>,
    /// The cut expressions that it reads, by their variables.
    cuts: Vec<usize>,
}

/// The variable of a cut expression counts from the least value of its terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct CutTotal {
    expr: ExprId,
    least: i128,
    /// Its terms, one of which is the variable itself, counted down. Together they must add up to `span`.
    pub(super) terms: usize,
    pub(super) span: i64,
}

pub(super) struct NarrowParts<'a> {
    graph: &'a Graph,
    /// Those of the graph's variables, and then those of the cut expressions.
    pub(super) domains: Vec<IntSet>,
    pub(super) parts: Vec<NarrowPart>,
    /// By variable.
    pub(super) totals: FxHashMap<usize, CutTotal>,
    is_cut: Vec<bool>,
    variables: FxHashMap<ExprId, usize>,
    /// The steps of all parts so far.
    size: usize,
}

/// The terms and the constant of an expression that is a sum, or a test of one.
fn terms(expr: &Expr) -> Option<(Vec<(i64, ExprId)>, i64)> {
    match expr {
        Expr::Linear(terms, offset) => Some((terms.to_vec(), *offset)),
        Expr::And(parts) | Expr::Or(parts) => Some((parts.iter().map(|&it| (1, it)).collect(), 0)),
        _ => None,
    }
}

/// The least value of a term, and how far it can rise.
fn extent(graph: &Graph, (coefficient, operand): (i64, ExprId)) -> (i128, i128) {
    let range = graph.exprs.range(operand);
    let [a, b] = [range.low, range.high].map(|end| i128::from(end) * i128::from(coefficient));
    (a.min(b), a.max(b) - a.min(b))
}

fn choose_cuts(graph: &Graph, domains: &[IntSet]) -> Vec<bool> {
    let (mut widths, mut is_cut) = (Vec::<f64>::new(), Vec::new());
    for id in graph.exprs.ids() {
        let mut width =
            graph.exprs.as_variable(id).map_or(0.0, |it| (domains[it.index()].len() as f64).log2());
        graph.exprs[id].for_each_operand(|operand| width = (width + widths[operand.index()]).min(1e6));
        let terms = terms(&graph.exprs[id])
            .filter(|it| width > WIDEST_BITS && it.0.len() > 2 && !graph.exprs.range(id).partial);
        let span =
            terms.map(|it| it.0.into_iter().map(|term| extent(graph, term).1).fold(1, i128::saturating_add));
        let narrower =
            span.filter(|&it| it <= WIDEST_TOTAL).map(|it| (it as f64).log2()).filter(|it| it + 2.0 < width);
        widths.push(narrower.unwrap_or(width));
        is_cut.push(narrower.is_some());
    }
    is_cut
}

impl<'a> NarrowParts<'a> {
    /// `None` if they would have more than `most` steps.
    pub(super) fn of(graph: &'a Graph, domains: &[IntSet], most: usize) -> Option<Self> {
        let (parts, totals, variables) = Default::default();
        let mut all = Self {
            graph,
            domains: domains.to_vec(),
            parts,
            totals,
            is_cut: choose_cuts(graph, domains),
            variables,
            size: 0,
        };
        let rules = split(graph);
        let roles = rules
            .parts()
            .map(|it| PartRole::Rule(it.rule))
            .chain(graph.weights.iter().map(|it| PartRole::Weight(it.expr)));
        for role in roles {
            let mut waiting = vec![role];
            while let Some(role) = waiting.pop() {
                all.add(role, &mut waiting);
                (all.size <= most).then_some(())?;
            }
        }
        Some(all)
    }

    fn add(&mut self, role: PartRole, waiting: &mut Vec<PartRole>) {
        let (mut open, mut scope) = match role {
            PartRole::Rule(rule) => (rule.roots().to_vec(), Vec::new()),
            PartRole::Weight(id) | PartRole::Term { operand: Some(id), .. } => (vec![id], Vec::new()),
            PartRole::Term { total, .. } => (Vec::new(), vec![total]),
        };
        let (exprs, mut seen, mut steps, mut cuts) =
            (&self.graph.exprs, FxHashSet::default(), Vec::new(), Vec::new());
        while let Some(id) = open.pop() {
            if exprs[id].is_constant() || !seen.insert(id) {
                continue;
            } else if self.is_cut[id.index()] {
                cuts.push(self.cut(id, waiting));
            } else {
                steps.push(id);
                scope.extend(exprs.as_variable(id).map(|it| it.index()));
                exprs[id].for_each_operand(|operand| open.push(operand));
            }
        }
        steps.sort_unstable();
        scope.extend(&cuts);
        scope.retain(|&it| self.domains[it].len() > 1);
        self.size += 1 + steps.len();
        self.parts.push(NarrowPart { role, scope, steps, cuts });
    }

    fn cut(&mut self, expr: ExprId, waiting: &mut Vec<PartRole>) -> usize {
        if let Some(&known) = self.variables.get(&expr) {
            return known;
        }
        let ((terms, offset), total) =
            (terms(&self.graph.exprs[expr]).unwrap_or_default(), self.domains.len());
        let mut whole = CutTotal { expr, least: offset.into(), terms: terms.len() + 1, span: 0 };
        for term in terms {
            let (least, span) = extent(self.graph, term);
            (whole.least, whole.span) = (whole.least + least, whole.span + span as i64);
            waiting.push(PartRole::Term {
                total,
                coefficient: term.0.into(),
                operand: Some(term.1),
                least,
                span: span as i64,
            });
        }
        waiting.push(PartRole::Term {
            total,
            coefficient: -1,
            operand: None,
            least: (-whole.span).into(),
            span: whole.span,
        });
        self.domains.push(IntSet::range(0, whole.span));
        self.totals.insert(total, whole);
        self.variables.insert(expr, total);
        total
    }

    /// Brings a part's expressions up to date.
    pub(super) fn evaluate(&self, part: &NarrowPart, assignment: &[i64], valuation: &mut Valuation) {
        for &variable in &part.cuts {
            let CutTotal { expr, least, .. } = self.totals[&variable];
            let sum = (least + i128::from(assignment[variable])) as i64;
            let value = match &self.graph.exprs[expr] {
                Expr::And(parts) => (sum == parts.len() as i64).into(),
                Expr::Or(_) => (sum > 0).into(),
                _ => sum,
            };
            valuation.assume(expr, Some(value));
        }
        valuation.evaluate(&self.graph.exprs, part.steps.iter().copied(), assignment);
    }
}
