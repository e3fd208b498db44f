//! Sorts the parts of a graph's constraints by how the search will treat them.

use super::SearchMode;
use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, Relation, VarId};
use crate::presolve::split::{Clique, Requirement, Subconstraint, split};
use crate::presolve::{Affine, Presolved, SmallScope};

#[derive(Debug)]
pub(super) struct Classified {
    /// Whether the textbook's operation counts must be met, so that nothing more may be pruned.
    pub(super) by_the_book: bool,
    /// For each variable, the parts on it alone. Empty unless `by_the_book`.
    pub(super) unary: Vec<Vec<Subconstraint>>,
    /// For each variable, the parts on it and one later variable.
    pub(super) binary: Vec<Vec<(VarId, Subconstraint)>>,
    pub(super) general: Vec<Subconstraint>,
}

/// Gives `None` if it is stopped.
pub(super) fn classify(graph: &Presolved<'_>, mode: SearchMode, control: &Control) -> Option<Classified> {
    let textbook = mode != SearchMode::Automatic;
    let (split, params) = (split(graph.clone()), &control.params().backtrack);
    let scope_of = |part: Subconstraint| {
        part.rule.roots().iter().fold(SmallScope::Empty, |all, &it| all.union(graph.small_scope(it)))
    };
    let (paired, whole) =
        classify_cliques(&split.cliques, &graph.exprs, textbook, params.backtrack_clique_pairs);
    let parts = || {
        let pairs = paired.iter().flat_map(|clique| clique.pairs());
        split.singles.iter().copied().chain(pairs).take_while(|_| !control.is_stopped())
    };
    let by_the_book = matches!(mode, SearchMode::Consistency(_))
        || (textbook
            && !graph.optimizes()
            && whole.is_empty()
            && parts().all(|part| scope_of(part) != SmallScope::Many));
    let size = graph.domains.len();
    let mut classified = Classified {
        by_the_book,
        unary: vec![Vec::new(); size],
        binary: vec![Vec::new(); size],
        general: whole,
    };
    let is_small: Vec<_> =
        graph.domains.iter().map(|domain| domain.len() <= params.backtrack_small_domain).collect();
    for part in parts() {
        match scope_of(part) {
            SmallScope::One(variable) if by_the_book => classified.unary[variable.index()].push(part),
            SmallScope::Two(a, b)
                if by_the_book
                    || (is_small[a.index()] && is_small[b.index()])
                    || is_disequality(part, &graph.exprs) =>
            {
                classified.binary[a.index()].push((b, part));
            }
            _ => classified.general.push(part),
        }
    }
    (!control.is_stopped()).then_some(classified)
}

/// The cliques to split into pairs, and those to prune as a whole. One may be both.
fn classify_cliques<'a>(
    cliques: &[Clique<'a>],
    exprs: &Exprs,
    textbook: bool,
    mut pairs_left: usize,
) -> (Vec<Clique<'a>>, Vec<Subconstraint>) {
    let is_simple = |id| Affine::shift(exprs, id).is_some() || exprs.as_constant(id).is_some();
    let (mut paired, mut whole) = (Vec::new(), Vec::new());
    for &clique in cliques {
        let pairs = clique.items.len() * clique.items.len().saturating_sub(1) / 2;
        let wants_pairs =
            textbook || !clique.items.iter().all(|it| it.when == ExprId::TRUE && is_simple(it.item));
        let is_paired = wants_pairs && pairs <= pairs_left;
        if is_paired {
            pairs_left -= pairs;
            paired.push(clique);
        }
        if !(textbook && is_paired) {
            whole.push(Subconstraint { rule: Requirement::Holds(clique.whole), origin: clique.origin });
        }
    }
    (paired, whole)
}

/// Such a part prunes next to nothing until one of its variables is fixed.
fn is_disequality(part: Subconstraint, exprs: &Exprs) -> bool {
    match part.rule {
        Requirement::Holds(condition) => matches!(exprs[condition], Expr::Compare(Relation::NotEqual, ..)),
        Requirement::Differ(..) => true,
        Requirement::Defined(_) => false,
    }
}
