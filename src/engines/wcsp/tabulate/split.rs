//! Splits a graph's constraints, objective and weights into terms on few variables.

use std::f64::consts::LOG10_E;

use rustc_hash::FxHashSet;

use crate::base::WcspParams;
use crate::graph::{
    Arithmetic, Expr, ExprId, Exprs, Global, Optional, Real, RealBinary, RealUnary, Relation,
};
use crate::presolve::split::{Clique, Requirement};
use crate::presolve::{Fact, LinearForm, Presolved};

#[derive(Clone, Copy, Debug)]
pub(super) enum CostTerm {
    Holds(ExprId, bool),
    /// A part of an `all_different`, or that an expression is defined.
    Rule(Requirement),
    /// A multiple of an integer is part of the cost.
    Cost(i128, ExprId),
    Weight(ExprId),
    /// A multiple of an integer or a real is part of the weight's log10.
    Log(f64, ExprId),
}

impl CostTerm {
    pub(super) fn roots(self) -> Vec<ExprId> {
        match self {
            Self::Holds(id, _) | Self::Cost(_, id) | Self::Weight(id) | Self::Log(_, id) => vec![id],
            Self::Rule(rule) => rule.roots().to_vec(),
        }
    }
}

#[derive(Default)]
pub(super) struct CostTerms {
    /// Those of the objective first.
    pub(super) terms: Vec<CostTerm>,
    /// The cost is the objective, negated if it is maximised. This is its part that no term has.
    pub(super) constant: i128,
    /// A constraint keeps the cost below this.
    pub(super) ceiling: Option<i128>,
}

impl CostTerms {
    /// `None` if there are several objectives, or a coefficient is too large.
    pub(super) fn new(graph: &Presolved<'_>, params: &WcspParams) -> Option<Self> {
        let mut split = Self::default();
        match graph.objectives[..] {
            [] => split.terms.extend(graph.weights.iter().map(|weight| CostTerm::Weight(weight.expr))),
            [only] => {
                let cost = LinearForm::expanded(&graph.exprs, if only.maximize { -1 } else { 1 }, only.expr)?;
                split.terms.extend(cost.terms.iter().map(|&(factor, id)| CostTerm::Cost(factor, id)));
                split.constant = cost.constant;
            }
            _ => return None,
        }
        let most =
            if graph.weighted { params.wcsp_most_different_weighted } else { params.wcsp_most_different };
        split.add_constraints(graph, most);
        Some(split)
    }

    fn add_constraints(&mut self, graph: &Presolved<'_>, most_different: usize) {
        let exprs = &graph.exprs;
        let minimised = graph.objectives.first().filter(|it| !it.maximize).map(|it| it.expr);
        // The table of a cost forbids what leaves it undefined.
        let mut is_defined: FxHashSet<_> = self
            .terms
            .iter()
            .filter_map(|term| if let CostTerm::Cost(_, id) = term { Some(*id) } else { None })
            .collect();
        for &Fact { expr, holds, origin } in graph.facts().iter().rev() {
            match (&exprs[expr], holds) {
                (&Expr::Defined(operand), true) => self.add_defined(exprs, operand, &mut is_defined),
                (&Expr::Compare(relation @ (Relation::Less | Relation::LessOrEqual), cost, limit), true)
                    if let Some(limit) = exprs.as_constant(limit).filter(|_| Some(cost) == minimised) =>
                {
                    let ceiling = i128::from(limit) + i128::from(relation == Relation::LessOrEqual);
                    self.ceiling = Some(self.ceiling.map_or(ceiling, |known| known.min(ceiling)));
                }
                (Expr::Global(global), true)
                    if let Global::AllDifferent(items) = &**global
                        && (2..=most_different).contains(&items.len()) =>
                {
                    let clique = Clique { whole: expr, items, origin };
                    let pairs =
                        (0..items.len()).flat_map(|at| (0..at).map(move |other| clique.pair(other, at)));
                    self.terms
                        .extend(pairs.chain(clique.lone_items(exprs)).map(|it| CostTerm::Rule(it.rule)));
                }
                _ => self.terms.push(CostTerm::Holds(expr, holds)),
            }
        }
    }

    /// A sum is defined if its operands are.
    fn add_defined(&mut self, exprs: &Exprs, id: ExprId, is_defined: &mut FxHashSet<ExprId>) {
        let mut open = vec![id];
        while let Some(id) = open.pop() {
            match &exprs[id] {
                _ if !exprs.range(id).partial || !is_defined.insert(id) => {}
                Expr::Linear(terms, _) => open.extend(terms.iter().map(|&(_, operand)| operand)),
                _ => self.terms.push(CostTerm::Rule(Requirement::Defined(Optional::always(id)))),
            }
        }
    }
}

/// The parts of a weight that is a product or an exponential, or of a logarithm that is a sum.
pub(super) fn weight_parts(term: CostTerm, exprs: &Exprs) -> Option<Vec<CostTerm>> {
    let is_finite = |id| exprs.real_range(id).0.is_finite() && exprs.real_range(id).1.is_finite();
    let (id, by) = match term {
        CostTerm::Weight(id) => {
            return match exprs[id] {
                Expr::Real(Real::FromInt(whole)) => Some(vec![CostTerm::Weight(whole)]),
                Expr::Real(Real::Unary(RealUnary::Exp, power)) => Some(vec![CostTerm::Log(LOG10_E, power)]),
                Expr::Real(Real::Binary(RealBinary::Multiply, a, b))
                | Expr::Arithmetic(Arithmetic::Multiply, a, b)
                    if exprs.real_range(a).0 >= 0.0 && exprs.real_range(b).0 >= 0.0 =>
                {
                    Some(vec![CostTerm::Weight(a), CostTerm::Weight(b)])
                }
                _ => None,
            };
        }
        CostTerm::Log(by, id) if is_finite(id) => (id, by),
        _ => return None,
    };
    let constant = |id| if let Expr::Real(Real::Const(value)) = exprs[id] { Some(value) } else { None };
    let parts = match exprs[id] {
        Expr::Linear(ref terms, _) => terms.iter().map(|&(times, operand)| (times as f64, operand)).collect(),
        Expr::Real(Real::FromInt(whole)) => vec![(1.0, whole)],
        Expr::Real(Real::Binary(RealBinary::Add, a, b)) => vec![(1.0, a), (1.0, b)],
        Expr::Real(Real::Binary(RealBinary::Subtract, a, b)) => vec![(1.0, a), (-1.0, b)],
        Expr::Real(Real::Binary(RealBinary::Multiply, a, b)) => {
            vec![constant(a).map(|times| (times, b)).or(constant(b).map(|times| (times, a)))?]
        }
        Expr::Real(Real::Binary(RealBinary::Divide, a, b)) => {
            vec![(1.0 / constant(b).filter(|it| it.is_normal())?, a)]
        }
        _ => return None,
    };
    Some(parts.into_iter().map(|(times, part)| CostTerm::Log(by * times, part)).collect())
}
