//! Sorts the parts of a graph's constraints by how the search will treat them.

use super::check::as_shifted;
use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, Graph, Relation, VarId};
use crate::presolve::split::{Clique, Part, Rule, split};
use crate::presolve::{Presolved, SmallScope};

/// How many pairs the cliques may be split into. A clique that does not fit is kept whole.
const PAIR_BUDGET: usize = 1 << 21;
/// Outside the contract, arc consistency is worth its cost only between domains of at most this many values.
pub(super) const SMALL_DOMAIN: u64 = 64;

#[derive(Debug)]
pub(super) struct Sorted {
    /// Whether the textbook's operation counts must be met, so that nothing more may be pruned.
    pub(super) by_the_book: bool,
    /// For each variable, the parts on it alone. Empty unless `by_the_book`.
    pub(super) unary: Vec<Vec<Part>>,
    /// For each variable, the parts on it and one later variable.
    pub(super) binary: Vec<Vec<(VarId, Part)>>,
    pub(super) general: Vec<Part>,
}

/// Gives `None` if it is stopped.
pub(super) fn sort_parts(graph: &Graph, textbook: bool, control: &Control) -> Option<Sorted> {
    let (split, presolved) = (split(graph), Presolved::from(graph));
    let scope_of = |part: Part| {
        part.rule.roots().iter().fold(SmallScope::Empty, |all, &it| all.union(presolved.small_scope(it)))
    };
    let (paired, whole) = sort_cliques(&split.cliques, &graph.exprs, textbook);
    let parts = || {
        let pairs = paired.iter().flat_map(|clique| clique.pairs());
        split.singles.iter().copied().chain(pairs).take_while(|_| !control.is_stopped())
    };
    let by_the_book = textbook
        && !graph.optimizes()
        && whole.is_empty()
        && parts().all(|part| scope_of(part) != SmallScope::Many);
    let size = graph.domains.len();
    let mut sorted =
        Sorted { by_the_book, unary: vec![Vec::new(); size], binary: vec![Vec::new(); size], general: whole };
    let is_small: Vec<_> = graph.domains.iter().map(|domain| domain.len() <= SMALL_DOMAIN).collect();
    for part in parts() {
        match scope_of(part) {
            SmallScope::One(variable) if by_the_book => sorted.unary[variable.index()].push(part),
            SmallScope::Two(a, b)
                if by_the_book
                    || (is_small[a.index()] && is_small[b.index()])
                    || is_disequality(part, &graph.exprs) =>
            {
                sorted.binary[a.index()].push((b, part));
            }
            _ => sorted.general.push(part),
        }
    }
    (!control.is_stopped()).then_some(sorted)
}

/// The cliques to split into pairs, and those to prune as a whole. One may be both.
fn sort_cliques<'a>(cliques: &[Clique<'a>], exprs: &Exprs, textbook: bool) -> (Vec<Clique<'a>>, Vec<Part>) {
    let is_simple = |id| as_shifted(exprs, id).is_some() || exprs.as_constant(id).is_some();
    let (mut paired, mut whole, mut pairs_left) = (Vec::new(), Vec::new(), PAIR_BUDGET);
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
            whole.push(Part { rule: Rule::Holds(clique.whole), origin: clique.origin });
        }
    }
    (paired, whole)
}

/// Such a part prunes next to nothing until one of its variables is fixed.
fn is_disequality(part: Part, exprs: &Exprs) -> bool {
    match part.rule {
        Rule::Holds(condition) => matches!(exprs[condition], Expr::Compare(Relation::NotEqual, ..)),
        Rule::Differ(..) => true,
        Rule::Defined(_) => false,
    }
}
