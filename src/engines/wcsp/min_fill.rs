//! Orders of elimination that keep tables small, by the min-fill rule with random ties.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use super::network::CostNetwork;
use super::table::union;
use crate::base::Control;

#[derive(Clone, Debug)]
pub(super) struct EliminationOrder {
    /// The first is eliminated last.
    pub(super) variables: Vec<usize>,
    /// The assignments that exact elimination would visit, and the entries of the tables that it would make.
    pub(super) work: f64,
    pub(super) entries: f64,
}

struct Neighbours {
    /// By variable, ascending.
    lists: Vec<Vec<usize>>,
    is_marked: Vec<bool>,
    most: usize,
    steps: u64,
}

impl Neighbours {
    fn new<'a>(variables: usize, scopes: impl Iterator<Item = &'a [usize]>, most: usize) -> Self {
        let mut lists = vec![Vec::new(); variables];
        for scope in scopes {
            scope.iter().for_each(|&own| lists[own].extend(scope.iter().filter(|&&other| other != own)));
        }
        let lists: Vec<_> = lists.iter().map(|list| union(list, &[])).collect();
        Self { is_marked: vec![false; lists.len()], lists, most, steps: 0 }
    }

    /// The pairs of neighbours that are not adjacent, each weighted by the sizes of its variables.
    fn fill(&mut self, variable: usize, weights: &[u64]) -> u64 {
        let list = &self.lists[variable];
        if list.len() > self.most {
            return (1 << 60) + list.len() as u64;
        }
        list.iter().for_each(|&other| self.is_marked[other] = true);
        let all: u64 = list.iter().map(|&other| weights[other]).sum();
        let missing = list.iter().map(|&other| {
            let theirs = &self.lists[other];
            self.steps += theirs.len().min(4 * self.most) as u64;
            let adjacent: u64 = if theirs.len() > 4 * self.most {
                list.iter().filter(|it| theirs.binary_search(it).is_ok()).map(|&it| weights[it]).sum()
            } else {
                theirs.iter().map(|&it| u64::from(self.is_marked[it]) * weights[it]).sum()
            };
            weights[other] * (all - weights[other] - adjacent)
        });
        let fill = missing.sum();
        list.iter().for_each(|&other| self.is_marked[other] = false);
        fill
    }

    /// Makes the variable's neighbours adjacent. Gives them, and the variables next to two or more of them.
    fn eliminate(&mut self, variable: usize) -> Vec<usize> {
        let (list, mut nearby) = (std::mem::take(&mut self.lists[variable]), Vec::new());
        for &own in &list {
            let theirs = &mut self.lists[own];
            let before = theirs.len();
            *theirs = union(theirs, &list);
            theirs.retain(|&other| other != own && other != variable);
            self.steps += 4 * theirs.len() as u64;
            if theirs.len() >= before {
                nearby.extend_from_slice(theirs);
            }
        }
        nearby.sort();
        let shared: Vec<_> =
            nearby.chunk_by(usize::eq).filter(|same| same.len() > 1).map(|it| it[0]).collect();
        union(&list, &shared)
    }
}

impl EliminationOrder {
    /// Also gives the steps taken. The higher the `noise`, in percent, the more a fill is misjudged.
    pub(super) fn min_fill(
        network: &CostNetwork,
        noise: u64,
        random: &mut Rng,
        control: &Control,
    ) -> (Self, u64) {
        Self::of_scopes(
            &network.sizes,
            network.tables.iter().map(|table| &table.scope[..]),
            noise,
            random,
            control,
        )
    }

    /// The same, from the size of each variable and the scope of each factor.
    pub(super) fn of_scopes<'a>(
        sizes: &[usize],
        scopes: impl Iterator<Item = &'a [usize]>,
        noise: u64,
        random: &mut Rng,
        control: &Control,
    ) -> (Self, u64) {
        let weights: Vec<_> = sizes.iter().map(|&size| (4.0 * (size as f64).log2()) as u64).collect();
        let params = &control.params().wcsp;
        let mut neighbours = Neighbours::new(sizes.len(), scopes, params.wcsp_fill_neighbours);
        let mut rank = |neighbours: &mut Neighbours, variable| {
            let fill = neighbours.fill(variable, &weights);
            (fill + fill.min(1 << 40) * random.u64(0..=noise) / 100, random.u32(..), variable)
        };
        let mut ranks: Vec<_> = (0..sizes.len()).map(|it| Some(rank(&mut neighbours, it))).collect();
        let mut heap: BinaryHeap<_> = ranks.iter().flatten().copied().map(Reverse).collect();
        let mut order = Self { variables: Vec::new(), work: 0.0, entries: 0.0 };
        while let Some(Reverse(best @ (_, _, variable))) = heap.pop() {
            if ranks[variable].take_if(|rank| *rank == best).is_none() {
                continue;
            }
            order.variables.push(variable);
            let list = &neighbours.lists[variable];
            let entries: f64 = list.iter().map(|&other| sizes[other] as f64).product();
            (order.entries, order.work) =
                (order.entries + entries, order.work + entries * sizes[variable] as f64);
            // What is left is too dense for the order to matter.
            let most = if neighbours.steps < params.wcsp_fill_steps {
                params.wcsp_fill_neighbours
            } else {
                params.wcsp_fill_neighbours_late
            };
            if list.len() > most || control.is_cancelled() {
                order.entries = f64::INFINITY;
                continue;
            }
            for other in neighbours.eliminate(variable) {
                if let Some(known) = &mut ranks[other] {
                    *known = rank(&mut neighbours, other);
                    heap.push(Reverse(*known));
                }
            }
        }
        order.variables.reverse();
        (order, neighbours.steps)
    }
}
