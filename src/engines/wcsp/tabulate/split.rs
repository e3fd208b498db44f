//! Splits a graph's constraints, objective and weights into terms on few variables.

use std::collections::BTreeMap;
use std::f64::consts::LOG10_E;

use rustc_hash::FxHashSet;

use crate::graph::{
    Arithmetic, Expr, ExprId, Exprs, Global, Graph, Optional, Real, RealBinary, RealUnary, Relation,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Holds(ExprId, bool),
    Defined(ExprId),
    /// Two items of an `all_different`.
    Differ([Optional<ExprId>; 2]),
    /// A multiple of an integer is part of the cost.
    Cost(i128, ExprId),
    Weight(ExprId),
    /// A multiple of an integer or a real is part of the weight's log10.
    Log(f64, ExprId),
}

impl Term {
    pub(super) fn roots(self) -> Vec<ExprId> {
        match self {
            Self::Holds(id, _)
            | Self::Defined(id)
            | Self::Cost(_, id)
            | Self::Weight(id)
            | Self::Log(_, id) => vec![id],
            Self::Differ([a, b]) => vec![a.when, a.item, b.when, b.item],
        }
    }
}

/// An `all_different` of more items is better left to the learning engine: with an objective, which that can bound
/// too, and with weights.
const MOST_DIFFERENT: [usize; 2] = [16, 100];

#[derive(Default)]
pub(super) struct Split {
    /// Those of the objective first.
    pub(super) terms: Vec<Term>,
    /// The cost is the objective, negated if it is maximised. This is its part that no term has.
    pub(super) constant: i128,
    /// A constraint keeps the cost below this.
    pub(super) ceiling: Option<i128>,
}

impl Split {
    /// `None` if there are several objectives, or a coefficient is too large.
    pub(super) fn new(graph: &Graph) -> Option<Self> {
        let mut split = Self::default();
        match graph.objectives[..] {
            [] => split.terms.extend(graph.weights.iter().map(|weight| Term::Weight(weight.expr))),
            [only] => split.add_costs(&graph.exprs, if only.maximize { -1 } else { 1 }, only.expr)?,
            _ => return None,
        }
        split.add_constraints(graph);
        Some(split)
    }

    /// Users come before their operands, so each is visited once however often it is shared.
    fn add_costs(&mut self, exprs: &Exprs, sign: i128, objective: ExprId) -> Option<()> {
        let mut open = BTreeMap::from([(objective, sign)]);
        while let Some((id, factor)) = open.pop_last() {
            let factor = i128::from(i64::try_from(factor).ok()?);
            let Expr::Linear(terms, constant) = &exprs[id] else {
                self.terms.push(Term::Cost(factor, id));
                continue;
            };
            self.constant = self.constant.checked_add(factor * i128::from(*constant))?;
            for &(coefficient, operand) in terms {
                let sum: &mut i128 = open.entry(operand).or_default();
                *sum = sum.checked_add(factor * i128::from(coefficient))?;
            }
        }
        Some(())
    }

    fn add_constraints(&mut self, graph: &Graph) {
        let exprs = &graph.exprs;
        let minimised = graph.objectives.first().filter(|it| !it.maximize).map(|it| it.expr);
        // The table of a cost forbids what leaves it undefined.
        let mut is_defined: FxHashSet<_> = self
            .terms
            .iter()
            .filter_map(|term| if let Term::Cost(_, id) = term { Some(*id) } else { None })
            .collect();
        let mut open: Vec<_> = graph.constraints.iter().map(|it| Term::Holds(it.expr, true)).collect();
        let mut seen = FxHashSet::default();
        while let Some(term) = open.pop() {
            match term {
                Term::Holds(id, holds) if !seen.insert((id, holds)) => {}
                Term::Holds(id, holds) => match (&exprs[id], holds) {
                    (&Expr::Not(operand), _) => open.push(Term::Holds(operand, !holds)),
                    (Expr::And(parts), true) | (Expr::Or(parts), false) => {
                        open.extend(parts.iter().map(|&part| Term::Holds(part, holds)));
                    }
                    (&Expr::Defined(operand), true) => open.push(Term::Defined(operand)),
                    (
                        &Expr::Compare(relation @ (Relation::Less | Relation::LessOrEqual), cost, limit),
                        true,
                    ) if let Some(limit) = exprs.as_constant(limit).filter(|_| Some(cost) == minimised) => {
                        let ceiling = i128::from(limit) + i128::from(relation == Relation::LessOrEqual);
                        self.ceiling = Some(self.ceiling.map_or(ceiling, |known| known.min(ceiling)));
                    }
                    (Expr::Global(global), true)
                        if let Global::AllDifferent(items) = &**global
                            && (2..=MOST_DIFFERENT[usize::from(graph.weighted)]).contains(&items.len()) =>
                    {
                        for (at, &item) in items.iter().enumerate() {
                            self.terms.extend(items[..at].iter().map(|&other| Term::Differ([other, item])));
                        }
                    }
                    _ => self.terms.push(term),
                },
                Term::Defined(id) if !exprs.range(id).partial || !is_defined.insert(id) => {}
                Term::Defined(id) if let Expr::Linear(terms, _) = &exprs[id] => {
                    open.extend(terms.iter().map(|&(_, operand)| Term::Defined(operand)));
                }
                _ => self.terms.push(term),
            }
        }
    }
}

/// The parts of a weight that is a product or an exponential, or of a logarithm that is a sum.
pub(super) fn weight_parts(term: Term, exprs: &Exprs) -> Option<Vec<Term>> {
    let is_finite = |id| exprs.real_range(id).0.is_finite() && exprs.real_range(id).1.is_finite();
    let (id, by) = match term {
        Term::Weight(id) => {
            return match exprs[id] {
                Expr::Real(Real::FromInt(whole)) => Some(vec![Term::Weight(whole)]),
                Expr::Real(Real::Unary(RealUnary::Exp, power)) => Some(vec![Term::Log(LOG10_E, power)]),
                Expr::Real(Real::Binary(RealBinary::Multiply, a, b))
                | Expr::Arithmetic(Arithmetic::Multiply, a, b)
                    if exprs.real_range(a).0 >= 0.0 && exprs.real_range(b).0 >= 0.0 =>
                {
                    Some(vec![Term::Weight(a), Term::Weight(b)])
                }
                _ => None,
            };
        }
        Term::Log(by, id) if is_finite(id) => (id, by),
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
    Some(parts.into_iter().map(|(times, part)| Term::Log(by * times, part)).collect())
}
