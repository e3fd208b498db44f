//! Sorts the parts of a graph's constraints by how the search will treat them.

use super::check::as_shifted;
use super::split::{Clique, Part, Rule, split};
use crate::graph::{Expr, ExprId, Exprs, Graph, Relation, VarId};
use crate::search::Control;

/// How many pairs the cliques may be split into. A clique that does not fit is kept whole.
const PAIR_BUDGET: usize = 1 << 21;
/// Outside the contract, arc consistency is worth its cost only between domains of at most this many values.
pub(super) const SMALL_DOMAIN: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Empty,
    One(VarId),
    /// In ascending order.
    Two(VarId, VarId),
    Many,
}

impl Scope {
    fn with(self, variable: VarId) -> Self {
        match self {
            Self::Empty => Self::One(variable),
            Self::One(own) if own == variable => self,
            Self::One(own) => Self::Two(own.min(variable), own.max(variable)),
            Self::Two(a, b) if a == variable || b == variable => self,
            _ => Self::Many,
        }
    }

    fn union(self, other: Self) -> Self {
        match other {
            Self::Empty => self,
            Self::One(variable) => self.with(variable),
            Self::Two(a, b) => self.with(a).with(b),
            Self::Many => other,
        }
    }
}

/// The scope of every expression.
struct Scopes(Vec<Scope>);

impl Scopes {
    fn new(exprs: &Exprs) -> Self {
        let mut scopes: Vec<Scope> = Vec::with_capacity(exprs.len());
        for id in exprs.ids() {
            let mut scope = exprs.as_variable(id).map_or(Scope::Empty, Scope::One);
            exprs[id].for_each_operand(|operand| scope = scope.union(scopes[operand.index()]));
            scopes.push(scope);
        }
        Self(scopes)
    }

    fn of(&self, part: Part) -> Scope {
        part.rule.roots().iter().fold(Scope::Empty, |scope, root| scope.union(self.0[root.index()]))
    }
}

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
    let (split, scopes) = (split(graph), Scopes::new(&graph.exprs));
    let (paired, whole) = sort_cliques(&split.cliques, &graph.exprs, textbook);
    let parts = || {
        let pairs = paired.iter().flat_map(|clique| clique.pairs());
        split.singles.iter().copied().chain(pairs).take_while(|_| !control.is_stopped())
    };
    let by_the_book = textbook
        && !graph.optimizes()
        && whole.is_empty()
        && parts().all(|part| scopes.of(part) != Scope::Many);
    let size = graph.domains.len();
    let mut sorted =
        Sorted { by_the_book, unary: vec![Vec::new(); size], binary: vec![Vec::new(); size], general: whole };
    let is_small: Vec<_> = graph.domains.iter().map(|domain| domain.len() <= SMALL_DOMAIN).collect();
    for part in parts() {
        match scopes.of(part) {
            Scope::One(variable) if by_the_book => sorted.unary[variable.index()].push(part),
            Scope::Two(a, b)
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
