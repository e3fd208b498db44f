//! The constraints as the textbook sees them: `and` split into its parts, and `all_different` into pairs.

use smallvec::{SmallVec, smallvec};

use super::{Fact, Presolved};
use crate::graph::{Expr, ExprId, Exprs, Formula, Global, Optional, Origin, Valuation};

/// Takes space in step with the graph: the pairs of a clique are made only when asked for.
#[derive(Debug)]
pub(crate) struct Decomposition<'a> {
    /// Every part that is not a pair of a clique, in the order of the constraints.
    pub(crate) singles: Vec<Subconstraint>,
    pub(crate) cliques: Vec<Clique<'a>>,
}

/// An `all_different` at the top of a constraint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clique<'a> {
    pub(crate) whole: ExprId,
    pub(crate) items: &'a [Optional<ExprId>],
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Subconstraint {
    pub(crate) rule: Requirement,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Requirement {
    Holds(ExprId),
    /// One of the items is absent, or both are defined and differ.
    Differ(Optional<ExprId>, Optional<ExprId>),
    /// The item is absent or defined.
    Defined(Optional<ExprId>),
}

pub(crate) fn split<'a>(presolved: impl Into<Presolved<'a>>) -> Decomposition<'a> {
    let presolved @ Presolved { graph, .. } = presolved.into();
    let mut split = Decomposition { singles: Vec::new(), cliques: Vec::new() };
    for &Fact { expr, origin, .. } in presolved.conjuncts() {
        match &graph.exprs[expr] {
            _ if expr == ExprId::TRUE => {}
            Expr::Global(global) if let Global::AllDifferent(items) = &**global => {
                let clique = Clique { whole: expr, items, origin };
                split.singles.extend(clique.lone_items(&graph.exprs));
                split.cliques.push(clique);
            }
            _ => split.singles.push(Subconstraint { rule: Requirement::Holds(expr), origin }),
        }
    }
    split
}

impl Decomposition<'_> {
    /// The constraints hold exactly when all of these do. Their number is quadratic in a clique's size.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Subconstraint> {
        self.singles.iter().copied().chain(self.cliques.iter().flat_map(|clique| clique.pairs()))
    }
}

impl Clique<'_> {
    pub(crate) fn pair(self, first: usize, second: usize) -> Subconstraint {
        Subconstraint {
            rule: Requirement::Differ(self.items[first], self.items[second]),
            origin: self.origin,
        }
    }

    pub(crate) fn pairs(self) -> impl Iterator<Item = Subconstraint> {
        let size = self.items.len();
        (0..size).flat_map(move |first| (first + 1..size).map(move |second| self.pair(first, second)))
    }

    /// An item that may take part alone has no pair to keep it defined.
    pub(crate) fn lone_items(self, exprs: &Exprs) -> impl Iterator<Item = Subconstraint> {
        let certain = self.items.iter().filter(|it| it.when == ExprId::TRUE).count();
        let may_be_alone = move |it: &Optional<ExprId>| certain == usize::from(it.when == ExprId::TRUE);
        let at_risk = self.items.iter().filter(move |it| may_be_alone(it) && exprs.range(it.item).partial);
        at_risk.map(move |&item| Subconstraint { rule: Requirement::Defined(item), origin: self.origin })
    }
}

impl Requirement {
    /// The expressions that `holds` reads.
    pub(crate) fn roots(self) -> SmallVec<[ExprId; 4]> {
        match self {
            Self::Holds(condition) => smallvec![condition],
            Self::Differ(a, b) => smallvec![a.when, a.item, b.when, b.item],
            Self::Defined(it) => smallvec![it.when, it.item],
        }
    }

    /// Gives the scope, and brings a valuation up to date for `holds`.
    pub(crate) fn formula(self, exprs: &Exprs) -> Formula {
        Formula::new(exprs, &self.roots())
    }

    pub(crate) fn holds(self, valuation: &Valuation) -> bool {
        match self {
            Self::Holds(condition) => valuation.holds(condition),
            Self::Differ(a, b) => {
                !(valuation.holds(a.when) && valuation.holds(b.when))
                    || valuation.int(a.item).zip(valuation.int(b.item)).is_some_and(|(a, b)| a != b)
            }
            Self::Defined(it) => !valuation.holds(it.when) || valuation.int(it.item).is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::split;
    use crate::graph::random::for_all;
    use crate::graph::{Valuation, random};

    #[test]
    fn the_parts_hold_exactly_when_the_constraints_do() {
        for_all(500, |random| {
            let graph = random::any_graph(random);
            let split = split(&graph);
            let mut valuation = Valuation::new(&graph.exprs);
            for assignment in random::assignments(&graph) {
                valuation.evaluate_all(&graph.exprs, &assignment);
                let whole = graph.constraints.iter().all(|constraint| valuation.holds(constraint.expr));
                assert_eq!(split.parts().all(|part| part.rule.holds(&valuation)), whole);
            }
        });
    }
}
