//! Finds interchangeable variables, rows of variables and values, as automorphisms of a coloured graph (Puget 2005).
//!
//! Each is to be broken by a lex-leader constraint (Crawford, Ginsberg, Luks and Roy 1996): an assignment may not come
//! after its image in dictionary order. All use one order of the variables, so the first optimum in that order meets
//! them all. On swaps of neighbours they come to sorted rows and to value precedence.

mod automorphisms;
mod classes;
mod terms;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use self::terms::Encoded;
use super::Presolved;
use crate::base::{Control, Method};
use crate::graph::{Expr, IntSet, Relation, VarId};

/// A step follows one edge. So many make a unit of work.
const STEPS_IN_A_UNIT: usize = 512;

/// What a swap puts in one variable: the value of `source`, renamed.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    pub(crate) variable: VarId,
    pub(crate) source: VarId,
    /// Each value that changes, ascending, with what it becomes.
    pub(crate) renamed: Vec<(i64, i64)>,
}

#[derive(Debug, Default)]
pub(crate) struct Symmetries {
    /// Each is its own inverse, and is given in the common order. Of two variables that trade places only the earlier
    /// is listed, as the later ties whenever that does.
    pub(crate) swaps: Vec<Vec<Exchange>>,
}

impl Symmetries {
    /// Those of a graph without weights, once its dual fixings are made.
    pub(super) fn of(graph: &Presolved<'_>, control: &Control) -> Self {
        if !control.params().allows(Method::Symmetry) {
            return Self::default();
        }
        let (params, mut domains) = (&control.params().reductions, graph.domains.clone());
        for fixing in graph.dual_fixings(control) {
            domains[fixing.variable.index()] = IntSet::range(fixing.value, fixing.value);
        }
        let (encoded, mut steps) = terms::encode(graph, &domains, control);
        let mut swaps = Vec::new();
        if let Some(encoded) = encoded {
            let (edges, ranks) = (encoded.terms.edges, ranks(graph));
            let most = params.symmetry_most_steps.min(edges.saturating_mul(params.symmetry_passes));
            steps += automorphisms::for_each_swap(&encoded.terms, most, control, &mut |images| {
                let mut swap = encoded.exchanges(images);
                if !swap.is_empty() && encoded.spares_greatest(&swap) {
                    swap.retain(|it| ranks[it.variable.index()] <= ranks[it.source.index()]);
                    swap.sort_unstable_by_key(|it| ranks[it.variable.index()]);
                    swaps.push(swap);
                }
            });
        }
        control.ledger().record(Method::Symmetry, |it| it.work += steps.div_ceil(STEPS_IN_A_UNIT) as u64);
        Self { swaps }
    }
}

impl Encoded {
    /// What an automorphism that is its own inverse does to the variables.
    fn exchanges(&self, images: &[u32]) -> Vec<Exchange> {
        let exchange = |(at, &source): (usize, &VarId)| {
            let point = self.values.len() + at;
            let variable = self.variables[images[point] as usize - self.values.len()];
            let values = self.terms.vertices[point].edges.iter().map(|edge| edge.1 as usize);
            let renamed = values.map(|it| (self.values[it], self.values[images[it] as usize]));
            let renamed: Vec<_> = renamed.filter(|it| it.0 != it.1).collect();
            (variable != source || !renamed.is_empty()).then_some(Exchange { variable, source, renamed })
        };
        self.variables.iter().enumerate().filter_map(exchange).collect()
    }

    /// Whether an image that comes earlier than its assignment has no greater value among `self.greatest`. That is so
    /// if two values just trade places among those variables: the image comes earlier only if the greater is in use.
    fn spares_greatest(&self, swap: &[Exchange]) -> bool {
        let counts = |it: &Exchange| self.greatest.binary_search(&it.variable).is_ok();
        let is_plain = |it: &Exchange| it.variable == it.source && it.renamed == swap[0].renamed;
        swap.iter().all(|it| it.renamed.is_empty() || !counts(it))
            || (swap[0].renamed.len() == 2 && swap.iter().all(|it| counts(it) && is_plain(it)))
    }
}

/// By variable: its place in the common order. Those that must differ come first, by maximum cardinality search
/// (Tarjan and Yannakakis 1984), so that value precedence fixes a clique. The rest keep their order.
fn ranks(graph: &Presolved<'_>) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); graph.domains.len()];
    for fact in graph.facts() {
        if let Expr::Compare(relation, a, b) = graph.exprs[fact.expr]
            && relation == if fact.holds { Relation::NotEqual } else { Relation::Equal }
            && let [Some(a), Some(b)] = [a, b].map(|side| graph.exprs.as_variable(side))
        {
            neighbours[a.index()].push(b.index());
            neighbours[b.index()].push(a.index());
        }
    }
    let count = neighbours.len();
    let entry = |links: usize, at: usize| (links, neighbours[at].len(), Reverse(at));
    let mut waiting: BinaryHeap<_> = (0..count).map(|at| entry(0, at)).collect();
    let (mut ranks, mut links, mut placed) = (vec![usize::MAX; count], vec![0; count], 0);
    while let Some((.., Reverse(at))) = waiting.pop() {
        if ranks[at] == usize::MAX {
            (ranks[at], placed) = (placed, placed + 1);
            for &next in neighbours[at].iter().filter(|&&it| ranks[it] == usize::MAX) {
                links[next] += 1;
                waiting.push(entry(links[next], next));
            }
        }
    }
    ranks
}
