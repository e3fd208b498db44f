//! The pseudo-tree (Freuder and Quinn 1985) of an order of elimination. Subtrees share no table, so they are
//! solved apart.

use super::network::CostNetwork;
use super::table::{union, volume};

/// Variable 0 is the root, and a parent has a lower number than its children.
#[derive(Default)]
pub(super) struct PseudoTree {
    pub(super) parents: Vec<usize>,
    /// Those with the fewest descendants first.
    pub(super) children: Vec<Vec<usize>>,
    /// The ancestors that share a table with the subtree. `None` if they have too many assignments to number.
    pub(super) contexts: Vec<Option<Vec<usize>>>,
    /// By variable: the tables in which it is last.
    pub(super) tables: Vec<Vec<usize>>,
}

impl PseudoTree {
    /// The network is connected, and is eliminated from its last variable to its first.
    pub(super) fn new(network: &CostNetwork) -> Self {
        let count = network.sizes.len();
        let (mut tables, mut below) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (at, table) in network.tables.iter().enumerate() {
            let Some((&last, others)) = table.scope.split_last() else { continue };
            tables[last].push(at);
            others.iter().for_each(|&other| below[other].push(last));
        }
        let mut tree = Self {
            parents: vec![0; count],
            children: vec![Vec::new(); count],
            contexts: vec![None; count],
            tables,
        };
        // Liu's algorithm: `above` leads toward the root of each subtree so far, and is shortened on the way.
        let (mut above, mut descendants): (Vec<_>, _) = ((0..count).collect(), vec![1; count]);
        for variable in (0..count).rev() {
            for mut at in below[variable].iter().copied() {
                while at != variable {
                    let next = std::mem::replace(&mut above[at], variable);
                    if next == at {
                        tree.parents[at] = variable;
                        tree.children[variable].push(at);
                        descendants[variable] += descendants[at];
                        break;
                    }
                    at = next;
                }
            }
            tree.children[variable].sort_by_key(|&child| descendants[child]);
            tree.contexts[variable] = tree.context(variable, network);
        }
        tree
    }

    fn context(&self, variable: usize, network: &CostNetwork) -> Option<Vec<usize>> {
        let mut context = Vec::new();
        self.tables[variable].iter().for_each(|&at| context.extend(&network.tables[at].scope));
        for &child in &self.children[variable] {
            context.extend(self.contexts[child].as_ref()?);
        }
        context.retain(|&other| other != variable);
        Some(union(&context, &[])).filter(|context| volume(context, &network.sizes) < usize::MAX)
    }

    /// Whether a context can recur though that of the parent does not.
    pub(super) fn may_recur(&self, variable: usize) -> bool {
        match (&self.contexts[variable], &self.contexts[self.parents[variable]]) {
            (Some(own), Some(parent)) => own.len() <= parent.len(),
            (own, _) => own.is_some(),
        }
    }
}
