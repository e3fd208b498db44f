//! Exact variable elimination, or bucket elimination (Dechter 1999).
//!
//! A variable's tables give way to one on its neighbours, of the least cost over its values. Every
//! assignment of the rest then extends to the eliminated variables at no further cost, with no search.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::buckets::VariableBucket;
use super::network::CostNetwork;
use super::table::{Cost, CostTable, plus, union, volume};
use crate::base::Control;
use crate::presolve::UnionFind;

pub(super) struct Elimination {
    pub(super) sizes: Vec<usize>,
    /// In the order of elimination.
    pub(super) buckets: Vec<VariableBucket>,
    /// What every assignment costs.
    pub(super) floor: Cost,
    /// How many more entries the new tables may have.
    pub(super) room: usize,
    /// The costs that have been added up, and are not yet in the ledger.
    pub(super) steps: u64,
    /// One for each scope. `None` once it is in a bucket.
    tables: Vec<Option<CostTable>>,
    by_scope: FxHashMap<Vec<usize>, usize>,
    /// By variable: its tables, and some that are gone.
    readers: Vec<Vec<usize>>,
    is_gone: Vec<bool>,
}

impl Elimination {
    pub(super) fn new(CostNetwork { sizes, tables, .. }: CostNetwork, room: usize) -> Self {
        let (readers, is_gone) = (vec![Vec::new(); sizes.len()], vec![false; sizes.len()]);
        let (buckets, by_scope) = (Vec::new(), FxHashMap::default());
        let mut all =
            Self { sizes, buckets, floor: 0, room, steps: 0, tables: Vec::new(), by_scope, readers, is_gone };
        tables.into_iter().for_each(|table| all.add(table));
        all
    }

    fn add(&mut self, mut table: CostTable) {
        if let Some(known) = self.by_scope.get(&table.scope).and_then(|&at| self.tables[at].as_mut()) {
            known.costs.iter_mut().zip(table.costs).for_each(|(sum, cost)| *sum = plus(*sum, cost));
            self.floor = plus(self.floor, known.normalise());
            return;
        }
        self.floor = plus(self.floor, table.normalise());
        if !table.scope.is_empty() {
            table.scope.iter().for_each(|&variable| self.readers[variable].push(self.tables.len()));
            self.by_scope.insert(table.scope.clone(), self.tables.len());
            self.tables.push(Some(table));
        }
    }

    /// Gives its neighbours.
    pub(super) fn eliminate(&mut self, variable: usize) -> &[usize] {
        let readers = std::mem::take(&mut self.readers[variable]);
        let tables: Vec<_> = readers.into_iter().filter_map(|at| self.tables[at].take()).collect();
        let mut neighbours = tables.iter().fold(Vec::new(), |scope, table| union(&scope, &table.scope));
        neighbours.retain(|&other| other != variable);
        let summands: Vec<_> = tables.iter().collect();
        let message = CostTable::eliminating(variable, &summands, neighbours.clone(), &self.sizes);
        self.room = self.room.saturating_sub(message.costs.len());
        self.steps += (message.costs.len() * self.sizes[variable] * tables.len().max(1)) as u64;
        self.add(message);
        self.is_gone[variable] = true;
        self.buckets.push(VariableBucket { variable, neighbours, tables });
        &self.buckets[self.buckets.len() - 1].neighbours
    }

    /// Eliminates for as long as that makes no table wider than there are. Leaves go first, as the cheapest.
    pub(super) fn eliminate_low_degrees(&mut self, control: &Control) {
        let mut fresh: VecDeque<_> = (0..self.sizes.len()).collect();
        let mut postponed = VecDeque::new();
        while !control.is_cancelled() {
            let is_fresh = !fresh.is_empty();
            let Some(variable) = fresh.pop_front().or_else(|| postponed.pop_front()) else { return };
            match self.low_degree(variable, control.params().wcsp.wcsp_two_neighbours) {
                Some(2..) if is_fresh => postponed.push_back(variable),
                Some(_) => fresh.extend(self.eliminate(variable)),
                None => {}
            }
        }
    }

    /// The number of neighbours, if they are at most two, or all in one table already.
    fn low_degree(&mut self, variable: usize, most_work: usize) -> Option<usize> {
        let (readers, mut joint, mut widest, mut at) = (&mut self.readers[variable], vec![variable], 0, 0);
        // A hub is asked after each of its neighbours, so it gives up at once.
        while let Some(&reader) = readers.get(at) {
            let Some(table) = &self.tables[reader] else {
                readers.swap_remove(at);
                continue;
            };
            (joint, widest, at) = (union(&joint, &table.scope), table.scope.len().max(widest), at + 1);
            if joint.len() > widest.max(3) {
                return None;
            }
        }
        let work = volume(&joint, &self.sizes);
        let is_cheap =
            joint.len() <= widest.max(1) || (work <= most_work && work / self.sizes[variable] <= self.room);
        (is_cheap && !self.is_gone[variable]).then(|| joint.len() - 1)
    }

    /// What is left, as networks that share no variable, each with its variables' numbers here.
    pub(super) fn components(&self, ceiling: Cost) -> Vec<(Vec<usize>, CostNetwork)> {
        let (mut number, mut components) = (vec![0; self.sizes.len()], Vec::new());
        let tables_of =
            |variable: usize| self.readers[variable].iter().filter_map(|&at| self.tables[at].as_ref());
        let classes =
            UnionFind::components(self.sizes.len(), self.tables.iter().flatten().map(|it| &it.scope[..]));
        for variables in classes.into_iter().filter(|class| !self.is_gone[class[0]]) {
            variables.iter().enumerate().for_each(|(new, &old)| number[old] = new);
            let sizes: Vec<_> = variables.iter().map(|&variable| self.sizes[variable]).collect();
            let own =
                variables.iter().flat_map(|&it| tables_of(it).filter(move |table| table.scope[0] == it));
            let tables = own.map(|table| table.renumbered(&number, &sizes)).collect();
            components.push((variables, CostNetwork { sizes, tables, ceiling }));
        }
        components
    }
}
