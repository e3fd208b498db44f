//! Tabulates, for each arc of one frame, the costs, the sums and the rules that read only one link.

use super::clocks::ArcTie;
use super::partial::{PartialEvaluator, Residue};
use super::reach::LinkReading;
use super::{ArcTable, FORBIDDEN, MOST_AMOUNT, RouteFrame, RouteRule};
use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, IntSet, Relation};
use crate::presolve::Affine;

/// An own node of a frame, and a multiple of a function of its link.
pub(super) type ArcTerm = (usize, i64, ExprId);

/// What a model says of one frame alone.
#[derive(Default)]
pub(super) struct FrameParts {
    pub(super) costs: Vec<ArcTerm>,
    /// Each has a limit.
    pub(super) sums: Vec<Vec<ArcTerm>>,
    /// Each with the own node whose link it reads.
    pub(super) rules: Vec<(usize, RouteRule)>,
}

/// On the nodes of the problem. A node's arc to itself stands for its absence, or for an empty route.
pub(super) struct FrameTables {
    pub(super) costs: ArcTable,
    pub(super) sums: Vec<ArcTable>,
    pub(super) ties: Vec<ArcTie>,
    /// By rule: whether the forbidden arcs and the ties say all that it does.
    pub(super) is_exact: Vec<bool>,
}

impl FrameParts {
    /// Frames with the same signature have the same tables.
    pub(super) fn signature(&self, frame: &RouteFrame, readings: &[LinkReading]) -> Vec<i64> {
        let shape = |id: ExprId| i64::from(readings[id.index()].shape);
        let mut signature =
            vec![frame.collection.as_ref().map_or(-1, |it| it.kind as i64), frame.nodes.len() as i64];
        signature.extend(frame.nodes.iter().map(|&node| i64::from(node)));
        for terms in [&self.costs].into_iter().chain(&self.sums) {
            signature.push(terms.len() as i64);
            signature.extend(terms.iter().flat_map(|&(_, by, id)| [by, shape(id)]));
        }
        signature.push(-1);
        signature.extend(self.rules.iter().flat_map(|&(_, (id, holds))| [shape(id), holds.into()]));
        signature
    }
}

pub(super) struct FrameReader<'a> {
    pub(super) exprs: &'a Exprs,
    pub(super) domains: &'a [IntSet],
    pub(super) evaluator: PartialEvaluator<'a>,
    /// By node of the problem.
    pub(super) is_required: &'a [bool],
    pub(super) control: &'a Control,
}

impl FrameReader<'_> {
    /// `None` if some number is too large, or the run is cancelled.
    pub(super) fn read(&mut self, frame: &RouteFrame, parts: &FrameParts) -> Option<FrameTables> {
        let mut costs = self.allowed_arcs(frame);
        let (mut ties, mut is_exact) = (Vec::new(), Vec::new());
        for (at, &(node, rule)) in parts.rules.iter().enumerate() {
            (!self.control.is_cancelled()).then_some(())?;
            is_exact.push(self.read_rule(frame, node, (at, rule), &mut costs, &mut ties));
        }
        let sums =
            parts.sums.iter().map(|terms| self.tabulate(frame, terms, &mut costs)).collect::<Option<_>>()?;
        let prices = self.tabulate(frame, &parts.costs, &mut costs)?;
        costs
            .cells
            .iter_mut()
            .zip(prices.cells)
            .filter(|it| *it.0 != FORBIDDEN)
            .for_each(|(cost, price)| *cost = price);
        Some(FrameTables { costs, sums, ties, is_exact })
    }

    /// With a cost of 0.
    fn allowed_arcs(&self, frame: &RouteFrame) -> ArcTable {
        let mut costs = ArcTable::filled(self.is_required.len(), FORBIDDEN);
        for (own, &from) in frame.nodes.iter().enumerate() {
            for (&to, next) in frame.nodes.iter().zip(0_i64..) {
                let is_allowed = match frame.links[own] {
                    _ if frame.collection.is_none() && from == to && self.is_required[from as usize] => false,
                    Some((link, offset)) => self.domains[link.index()].contains(next.saturating_sub(offset)),
                    None => frame.fixed[own].is_none_or(|it| it == next),
                };
                if is_allowed {
                    *costs.at(from, to) = 0;
                }
            }
        }
        costs
    }

    /// Calls `visit` with each arc from an own node that is still allowed, while the evaluator has taken it.
    fn for_each_arc(
        &mut self,
        frame: &RouteFrame,
        (node, root): (usize, ExprId),
        only: Option<i64>,
        costs: &mut ArcTable,
        mut visit: impl FnMut(&mut PartialEvaluator<'_>, [u32; 2], &mut i64),
    ) {
        let (link, offset) = frame.links[node].expect("it is read");
        let heads = only.map_or(0..frame.nodes.len(), |it| {
            it.saturating_add(offset) as usize
                ..(it.saturating_add(offset) as usize).saturating_add(1).min(frame.nodes.len())
        });
        self.evaluator.focus(root);
        for head in heads {
            let arc = [frame.nodes[node], frame.nodes[head]];
            let cost = costs.at(arc[0], arc[1]);
            if *cost != FORBIDDEN {
                self.evaluator.assign(link, head as i64 - offset);
                visit(&mut self.evaluator, arc, cost);
            }
        }
    }

    /// An arc on which a term is undefined is forbidden.
    fn tabulate(&mut self, frame: &RouteFrame, terms: &[ArcTerm], costs: &mut ArcTable) -> Option<ArcTable> {
        let (mut table, mut fits) = (ArcTable::filled(costs.size, 0), true);
        for &(node, by, id) in terms {
            self.for_each_arc(frame, (node, id), None, costs, |evaluator, [from, to], cost| match evaluator
                .number(id)
            {
                Some(value) => {
                    let sum = i128::from(table.get(from, to)) + i128::from(by) * i128::from(value);
                    fits &= sum.abs() <= MOST_AMOUNT;
                    *table.at(from, to) = sum as i64;
                }
                None => *cost = FORBIDDEN,
            });
            (fits && !self.control.is_cancelled()).then_some(())?;
        }
        Some(table)
    }

    /// True if the forbidden arcs and the ties say all that the rule does.
    fn read_rule(
        &mut self,
        frame: &RouteFrame,
        node: usize,
        (at, rule): (usize, RouteRule),
        costs: &mut ArcTable,
        ties: &mut Vec<ArcTie>,
    ) -> bool {
        let (mut is_exact, mut forms) = (true, Vec::new());
        let only =
            frame.links[node].and_then(|(link, _)| only_value(self.exprs, rule).filter(|it| it.0 == link));
        self.for_each_arc(frame, (node, rule.0), only.map(|it| it.1), costs, |evaluator, arc, cost| {
            let residue = evaluator.residue(rule, &mut forms);
            // That an element is in this very sequence says something of the others too.
            let is_absence = arc[0] == arc[1] && node != 0 && frame.collection.is_some();
            is_exact &= residue != Residue::Loose && !(is_absence && residue == Residue::Broken);
            if residue == Residue::Broken {
                forms.clear();
                *cost = if is_absence { *cost } else { FORBIDDEN };
            }
            ties.extend(forms.drain(..).map(|form| ArcTie { arc, form, rule: at }));
        });
        is_exact
    }
}

/// The one value of a variable for which a rule can fail, as in `next[a] == b implies ...`.
fn only_value(exprs: &Exprs, (id, holds): RouteRule) -> Option<(crate::graph::VarId, i64)> {
    match (&exprs[id], holds) {
        (&Expr::Not(inner), _) => only_value(exprs, (inner, !holds)),
        (Expr::Or(parts), true) | (Expr::And(parts), false) if parts.len() <= 4 => {
            parts.iter().find_map(|&part| only_value(exprs, (part, holds)))
        }
        (&Expr::Compare(Relation::NotEqual, a, b), true) | (&Expr::Compare(Relation::Equal, a, b), false) => {
            let (side, value) =
                exprs.as_constant(b).map(|it| (a, it)).or(exprs.as_constant(a).map(|it| (b, it)))?;
            let (variable, offset) = Affine::shift(exprs, side)?;
            Some((variable, value.checked_sub(offset)?))
        }
        _ => None,
    }
}
