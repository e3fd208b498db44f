//! Finds the part of a goal that is the length of a circuit.

use rustc_hash::FxHashMap;

use crate::engines::lcg::lower::{LinearSum, MODEST, Structure};
use crate::engines::lcg::solver::{Literal, Solver, Var, View};

pub(crate) struct Tour {
    pub(crate) successors: Vec<View>,
    /// By node and successor: the cost of the arc, if the root allows it.
    pub(super) costs: Vec<Vec<Option<i64>>>,
    /// The goal, less the costs of the arcs taken.
    pub(super) rest: LinearSum,
    /// If the direction does not change the costs: for two nodes, the literal that makes them neighbours.
    pub(crate) links: Vec<(Literal, [usize; 2])>,
}

impl Tour {
    /// `None` unless the costs of most nodes are in the goal, which is modest.
    pub(super) fn new(
        successors: &[View],
        goal: &LinearSum,
        structure: &Structure,
        solver: &Solver,
    ) -> Option<Self> {
        // Fewer than 4 nodes need no help.
        let size = Some(successors.len()).filter(|size| (4..=solver.params().tour_nodes).contains(size))?;
        let mut costs = vec![vec![None::<i128>; size]; size];
        // By unsigned variable: the node that it leads from, or the arc that it stands for.
        let (mut nodes, mut arcs) = (FxHashMap::<Var, usize>::default(), FxHashMap::default());
        for (from, &successor) in successors.iter().enumerate() {
            nodes.insert(successor.var.unsigned(), from);
            for to in solver.domain(successor).iter() {
                *costs[from].get_mut(usize::try_from(to).ok()?)? = Some(0);
                if let Some(taken) =
                    solver.known_equality(successor, to).and_then(|it| solver.existing_indicator(it))
                {
                    arcs.insert(taken.var.unsigned(), (from, to as usize, taken));
                }
            }
        }
        let (mut rest, mut has_cost) = (LinearSum::constant(goal.constant), vec![false; size]);
        for &(coefficient, var) in &goal.terms {
            let lookup = structure.lookups.get(&var);
            if let Some((lookup, &from)) =
                lookup.and_then(|it| Some((it, nodes.get(&it.index.var.unsigned())?)))
            {
                for (to, cost) in
                    (0..).zip(&mut costs[from]).filter_map(|(to, cost)| Some((to, cost.as_mut()?)))
                {
                    *cost += coefficient * i128::from(lookup.inner_result(successors[from], to)?);
                }
                has_cost[from] = true;
            } else if let Some(&(from, to, taken)) = arcs.get(&var) {
                let [without, with] = [0, 1].map(|truth| coefficient * i128::from(taken.inner_value(truth)));
                *costs[from][to].as_mut()? += with - without;
                rest.constant += without;
                has_cost[from] = true;
            } else {
                rest.terms.push((coefficient, var));
            }
        }
        let is_modest = costs.iter().flatten().flatten().all(|cost| cost.abs() <= MODEST.into());
        let costs =
            costs.iter().map(|row| row.iter().map(|cost| cost.map(|it| it as i64)).collect()).collect();
        (is_modest && 2 * has_cost.iter().filter(|&&has| has).count() >= size).then(|| Self {
            successors: successors.to_vec(),
            costs,
            rest,
            links: Vec::new(),
        })
    }

    /// Whether each two arcs that are each other's reverse cost the same.
    pub(super) fn is_symmetric(&self) -> bool {
        let differs =
            |a: usize, b: usize| self.costs[a][b].zip(self.costs[b][a]).is_some_and(|(to, fro)| to != fro);
        !(0..self.costs.len()).any(|a| (0..a).any(|b| differs(a, b)))
    }
}
