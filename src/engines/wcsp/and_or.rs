//! AND/OR branch and bound (Marinescu and Dechter 2009): search on a pseudo-tree, with mini-bucket bounds.
//!
//! The subtrees below a variable are solved apart, and each result is remembered by the assignment of the
//! subtree's context.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::effort::Effort;
use super::mini_buckets::Message;
use super::network::CostNetwork;
use super::pseudo_tree::PseudoTree;
use super::table::{Cost, CostTable, FORBIDDEN, OnTie, place, plus};
use crate::base::stack::with_stack;

/// The effort of a node, apart from its tables.
const NODE_EFFORT: u64 = 60;

/// The effort allowed is spent, or the run is stopped.
pub(super) struct Interrupted;

#[derive(Clone, Copy)]
struct Known {
    cost: Cost,
    /// Otherwise the cost is a lower bound.
    is_exact: bool,
}

#[derive(Clone, Default)]
struct OrNode {
    /// The messages that end here, each with the position of the child that it comes through.
    received: Vec<(usize, usize)>,
    /// The messages that pass on to ancestors, by child. Those of the last and largest child are not listed.
    passing: Vec<Vec<usize>>,
    sent: Vec<usize>,
    /// Whether no bucket in the subtree is split, so that its bound is its cost.
    is_exact: bool,
    may_recur: bool,
    known: FxHashMap<usize, Known>,
}

#[derive(Default)]
pub(super) struct AndOr {
    pub(super) network: CostNetwork,
    tree: PseudoTree,
    nodes: Vec<OrNode>,
    messages: Vec<CostTable>,
    /// By message: its value, once all of its scope is assigned.
    current: Vec<Cost>,
    assignment: Vec<usize>,
    /// For each open node, a row for each value: the bound on each child, and then the bound on all.
    rows: Vec<Cost>,
    /// How many more results may be remembered.
    room: usize,
}

impl AndOr {
    /// The network is connected, and numbered so that its last variable is eliminated first.
    pub(super) fn new(network: CostNetwork, room: usize) -> Self {
        let tree = PseudoTree::new(&network);
        let nodes = (0..network.sizes.len())
            .map(|it| OrNode { may_recur: tree.may_recur(it), ..OrNode::default() })
            .collect();
        let assignment = vec![0; network.sizes.len()];
        Self { network, tree, nodes, assignment, room, ..Self::default() }
    }

    /// Replaces the bounds. What is remembered stays true.
    pub(super) fn set_messages(&mut self, messages: Vec<Message>) {
        let PseudoTree { parents, children, .. } = &self.tree;
        let mut positions = vec![0; parents.len()];
        // By variable: the highest ancestor that it reaches by being the last child.
        let mut tops: Vec<_> = (0..parents.len()).collect();
        for (variable, node) in self.nodes.iter_mut().enumerate() {
            (node.received, node.sent) = (Vec::new(), Vec::new());
            node.passing = vec![Vec::new(); children[variable].len().saturating_sub(1)];
            children[variable].iter().enumerate().for_each(|(position, &child)| positions[child] = position);
            children[variable].last().into_iter().for_each(|&child| tops[child] = tops[variable]);
        }
        for (at, Message { table, sender }) in messages.iter().enumerate() {
            self.nodes[*sender].sent.push(at);
            let (receiver, mut top) = (table.scope.last().copied(), tops[*sender]);
            while top > 0 && Some(parents[top]) > receiver {
                self.nodes[parents[top]].passing[positions[top]].push(at);
                top = tops[parents[top]];
            }
            if let Some(receiver) = receiver {
                let position = if top > receiver { positions[top] } else { children[receiver].len() - 1 };
                self.nodes[receiver].received.push((at, position));
            }
        }
        for variable in (0..parents.len()).rev() {
            let is_exact = children[variable].iter().all(|&child| self.nodes[child].is_exact);
            self.nodes[variable].is_exact = is_exact && self.nodes[variable].sent.len() == 1;
        }
        self.messages = messages.into_iter().map(|message| message.table).collect();
        self.current = self.messages.iter().map(|table| table.costs[0]).collect();
    }

    /// No assignment costs less.
    pub(super) fn bound(&self) -> Cost {
        self.messages.iter().filter(|it| it.scope.is_empty()).fold(0, |total, it| plus(total, it.costs[0]))
    }

    /// The least cost if it is below `ceiling`, and otherwise a lower bound that is not.
    pub(super) fn least(&mut self, ceiling: Cost, effort: &mut Effort<'_>) -> Result<Cost, Interrupted> {
        self.rows.clear();
        let bound = self.bound();
        if bound >= ceiling { Ok(bound) } else { self.solve(0, bound, ceiling, effort) }
    }

    /// The assignment that takes the value of the least bound at each step. It may be no solution.
    pub(super) fn dive(&mut self) -> &[usize] {
        // Bounds that are the same for all values do not matter here.
        for variable in 0..self.nodes.len() {
            let own = self.tree.tables[variable].iter().map(|&at| &self.network.tables[at]);
            let tables = own.chain(self.nodes[variable].received.iter().map(|&(at, _)| &self.messages[at]));
            let rows: Vec<_> =
                tables.map(|table| row(table, &self.network.sizes, &self.assignment)).collect();
            let bound = |&value: &usize| rows.iter().fold(0, |total, row| plus(total, row[value]));
            self.assignment[variable] = (0..self.network.sizes[variable]).min_by_key(bound).unwrap_or(0);
        }
        &self.assignment
    }

    /// Adds the node's rows, and gives where they start. `bound` is that of the messages out of its subtree.
    fn expand(&mut self, variable: usize, bound: Cost, effort: &mut Effort<'_>) -> usize {
        let (node, sizes) = (&self.nodes[variable], &self.network.sizes);
        let (start, children) = (self.rows.len(), self.tree.children[variable].len());
        let total = |messages: &[usize]| messages.iter().map(|&at| self.current[at]).sum::<Cost>();
        let mut rest = bound - total(&node.sent);
        for passing in node.passing.iter().map(|messages| total(messages)) {
            self.rows.push(passing);
            rest -= passing;
        }
        self.rows.extend((children > 0).then_some(rest).into_iter().chain([0]));
        (1..sizes[variable]).for_each(|_| self.rows.extend_from_within(start..=start + children));
        let own = self.tree.tables[variable].iter().map(|&at| (&self.network.tables[at], children));
        let mut spent = NODE_EFFORT;
        for (table, column) in own.chain(node.received.iter().map(|&(at, child)| (&self.messages[at], child)))
        {
            let cells = self.rows[start + column..].iter_mut().step_by(children + 1);
            cells
                .zip(row(table, sizes, &self.assignment))
                .for_each(|(cell, &cost)| *cell = plus(*cell, cost));
            spent += 3 * (table.scope.len() + sizes[variable]) as u64;
        }
        for row in self.rows[start..].chunks_exact_mut(children + 1) {
            row[children] = row.iter().fold(0, |total, &cost| plus(total, cost));
        }
        effort.spend_on_node(spent);
        start
    }

    fn assign(&mut self, variable: usize, value: usize) {
        self.assignment[variable] = value;
        for &(at, _) in &self.nodes[variable].received {
            self.current[at] = self.messages[at].cost(&self.network.sizes, &self.assignment);
        }
    }

    /// As `least`, for a subtree whose `bound` is below the ceiling.
    fn solve(
        &mut self,
        variable: usize,
        bound: Cost,
        ceiling: Cost,
        effort: &mut Effort<'_>,
    ) -> Result<Cost, Interrupted> {
        let node = &self.nodes[variable];
        if node.is_exact {
            return Ok(bound);
        }
        let key =
            self.tree.contexts[variable].as_ref().map(|it| place(it, &self.network.sizes, &self.assignment));
        if let Some(known) = key.and_then(|key| node.known.get(&key))
            && (known.is_exact || known.cost >= ceiling)
        {
            return Ok(known.cost);
        }
        if effort.is_over() {
            return Err(Interrupted);
        }
        let (start, width) = (self.expand(variable, bound, effort), self.tree.children[variable].len() + 1);
        let mut least = FORBIDDEN;
        let cost = loop {
            let totals = self.rows[start + width - 1..].iter().step_by(width).copied().zip(0..);
            let (total, value) = totals.min().unwrap_or((FORBIDDEN, 0));
            let (row, ceiling) = (start + value * width, least.min(ceiling));
            if total >= ceiling {
                break least.min(total);
            }
            self.assign(variable, value);
            least = least.min(with_stack(|| self.solve_children(variable, row, ceiling, effort))?);
            self.rows[row + width - 1] = FORBIDDEN;
        };
        self.rows.truncate(start);
        let (node, is_exact) = (&mut self.nodes[variable], cost < ceiling);
        // An exact cost is asked for again when the solution is read off.
        if let Some(key) = key.filter(|_| (is_exact || node.may_recur) && self.room > 0) {
            self.room -= usize::from(node.known.insert(key, Known { cost, is_exact }).is_none());
        }
        Ok(cost)
    }

    /// Replaces the bounds in a row by the children's costs, for as long as its total stays below the ceiling.
    fn solve_children(
        &mut self,
        variable: usize,
        row: usize,
        ceiling: Cost,
        effort: &mut Effort<'_>,
    ) -> Result<Cost, Interrupted> {
        let children = self.tree.children[variable].len();
        let mut total = self.rows[row + children];
        for position in 0..children {
            if total >= ceiling {
                break;
            }
            let (child, bound) = (self.tree.children[variable][position], self.rows[row + position]);
            self.rows[row + position] = self.solve(child, bound, ceiling - (total - bound), effort)?;
            total = plus(total - bound, self.rows[row + position]);
        }
        Ok(total)
    }

    /// Visits each assignment that costs at most `slack` more than `least`, the least cost, with its excess.
    /// The costs of subtrees are exact here, so no choice is a dead end.
    pub(super) fn for_each_tie(
        &mut self,
        least: Cost,
        slack: Cost,
        effort: &mut Effort<'_>,
        visit: OnTie<'_>,
    ) -> ControlFlow<()> {
        let count = self.nodes.len();
        // By variable, under the values before it: the bound on its subtree, and its cost.
        let mut subtrees = vec![(self.bound(), least); count];
        // The choices not yet tried: a variable, a value, and the excess before it.
        let mut untried = vec![(0, 0, 0)];
        while let Some((variable, value, before)) = untried.pop() {
            if value + 1 < self.network.sizes[variable] {
                untried.push((variable, value + 1, before));
            }
            self.rows.clear();
            let ((bound, cost), width) = (subtrees[variable], self.tree.children[variable].len() + 1);
            let row = self.expand(variable, bound, effort) + value * width;
            let (bounds, ceiling) = (self.rows[row..row + width].to_vec(), cost + slack - before + 1);
            self.assign(variable, value);
            let Ok(total) = self.solve_children(variable, row, ceiling, effort) else {
                return ControlFlow::Break(());
            };
            if total >= ceiling {
                continue;
            }
            for (position, &child) in self.tree.children[variable].iter().enumerate() {
                subtrees[child] = (bounds[position], self.rows[row + position]);
            }
            if variable + 1 < count {
                untried.push((variable + 1, 0, before + total - cost));
            } else {
                visit(&self.assignment, before + total - cost)?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// A table's costs for the values of its last variable.
fn row<'a>(table: &'a CostTable, sizes: &[usize], assignment: &[usize]) -> &'a [Cost] {
    let (above, size) = (&table.scope[..table.scope.len() - 1], sizes[table.scope[table.scope.len() - 1]]);
    &table.costs[place(above, sizes, assignment) * size..][..size]
}
