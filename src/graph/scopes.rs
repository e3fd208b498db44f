//! The variables that each of many expressions reads.
//!
//! A fresh walk for each is quadratic when they share a large part that reads few variables, and a stored
//! scope for each shared part is quadratic when those overlap. So walks that meet an earlier one store the
//! scopes of the meeting points, and spend no more on that than they spent on walking.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Expr, ExprId, Exprs, VarId};

pub(crate) struct Scopes<'a> {
    exprs: &'a Exprs,
    /// For each expression, the number of the last walk that reached it, or 0.
    last_walk: Vec<u64>,
    walks: u64,
    /// `None` where a walk to the variables is about as quick as reading them from a list.
    variables_below: FxHashMap<ExprId, Option<Rc<[ExprId]>>>,
    /// Many elements share one list of options, which is often long and all constant.
    variable_options: FxHashMap<*const ExprId, Rc<[ExprId]>>,
    steps: u64,
    /// The share of `steps` that went into storing scopes.
    storing_steps: u64,
}

#[derive(Default)]
struct ScopeWalk {
    variables: Vec<ExprId>,
    /// Where it first came upon what an earlier walk had reached.
    meetings: Vec<ExprId>,
    steps: u64,
}

impl<'a> Scopes<'a> {
    pub(crate) fn new(exprs: &'a Exprs) -> Self {
        Self {
            exprs,
            last_walk: vec![0; exprs.len()],
            walks: 0,
            variables_below: FxHashMap::default(),
            variable_options: FxHashMap::default(),
            steps: 0,
            storing_steps: 0,
        }
    }

    /// Ascending and distinct.
    pub(crate) fn of(&mut self, roots: &[ExprId]) -> Vec<VarId> {
        let ScopeWalk { variables, meetings, .. } = self.walk(roots);
        meetings.into_iter().for_each(|id| self.store(id));
        let mut scope: Vec<_> = variables.into_iter().filter_map(|id| self.exprs.as_variable(id)).collect();
        scope.sort_unstable();
        scope
    }

    fn store(&mut self, id: ExprId) {
        if 2 * self.storing_steps <= self.steps && !self.variables_below.contains_key(&id) {
            let ScopeWalk { variables, steps, .. } = self.walk(&[id]);
            self.storing_steps += steps;
            self.variables_below.insert(id, (steps > 4 * variables.len() as u64).then(|| variables.into()));
        }
    }

    fn walk(&mut self, roots: &[ExprId]) -> ScopeWalk {
        self.walks += 1;
        let mut walk = ScopeWalk::default();
        let mut pending: Vec<_> = roots.iter().map(|&root| (root, false)).collect();
        while let Some((id, is_below_meeting)) = pending.pop() {
            walk.steps += 1;
            let last_walk = std::mem::replace(&mut self.last_walk[id.index()], self.walks);
            match self.exprs[id] {
                _ if last_walk == self.walks => {}
                Expr::Const(_) | Expr::Undefined => {}
                Expr::Var(_) => walk.variables.push(id),
                _ => {
                    let was_reached = last_walk != 0;
                    walk.meetings.extend((was_reached && !is_below_meeting).then_some(id));
                    self.for_each_successor(id, |next| pending.push((next, was_reached)));
                }
            }
        }
        self.steps += walk.steps;
        walk
    }

    /// Visits expressions that, between them, read the same variables as this one.
    fn for_each_successor(&mut self, id: ExprId, mut visit: impl FnMut(ExprId)) {
        let exprs = self.exprs;
        if let Some(Some(variables)) = self.variables_below.get(&id) {
            variables.iter().copied().for_each(visit);
        } else if let Expr::Element(index, options) = &exprs[id] {
            visit(*index);
            let open = || options.iter().copied().filter(|&it| exprs.as_constant(it).is_none()).collect();
            let open = self.variable_options.entry(options.as_ptr()).or_insert_with(open);
            open.iter().copied().for_each(visit);
        } else {
            exprs[id].for_each_operand(visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::Scopes;
    use crate::graph::random::{any_graph, for_all};
    use crate::graph::{Arithmetic, Expr, ExprId, Formula, Graph, IntSet};

    const SIZE: usize = 2000;

    fn variables(graph: &mut Graph, count: usize) -> Vec<ExprId> {
        (0..count).map(|_| graph.add_variable(IntSet::range(0, SIZE as i64))).collect()
    }

    fn sum(graph: &mut Graph, operands: &[ExprId]) -> ExprId {
        graph.exprs.add(Expr::Linear(operands.iter().map(|&operand| (1, operand)).collect(), 0))
    }

    #[track_caller]
    fn assert_linear(graph: &Graph, roots: &[ExprId], scope_size: usize) {
        let mut scopes = Scopes::new(&graph.exprs);
        roots.iter().for_each(|&root| assert_eq!(scopes.of(&[root]).len(), scope_size));
        assert!(scopes.steps < 50 * SIZE as u64, "{} steps", scopes.steps);
    }

    #[test]
    fn scopes_agree_with_a_plain_walk() {
        for_all(300, |random| {
            let exprs = any_graph(random).exprs;
            let mut scopes = Scopes::new(&exprs);
            for id in exprs.ids().rev().chain(exprs.ids()) {
                assert_eq!(scopes.of(&[id]), Formula::new(&exprs, &[id]).scope);
            }
        });
    }

    #[test]
    fn a_large_shared_part_with_few_variables_is_not_walked_again_and_again() {
        let mut graph = Graph::default();
        let (shared, own) = (variables(&mut graph, 1)[0], variables(&mut graph, SIZE));
        let remainders = (2..SIZE as i64).map(|divisor| {
            let divisor = graph.exprs.constant(divisor);
            graph.exprs.add(Expr::Arithmetic(Arithmetic::Mod, shared, divisor))
        });
        let remainders: Vec<_> = remainders.collect();
        let total = sum(&mut graph, &remainders);
        let roots: Vec<_> = own.iter().map(|&variable| sum(&mut graph, &[variable, total])).collect();
        assert_linear(&graph, &roots, 2);
    }

    #[test]
    fn a_shared_table_of_constants_is_read_once() {
        let mut graph = Graph::default();
        let table: Arc<[ExprId]> = (0..SIZE as i64).map(|value| graph.exprs.constant(value)).collect();
        let indexes = variables(&mut graph, SIZE);
        let roots: Vec<_> = indexes.iter().map(|&index| graph.exprs.element(index, table.clone())).collect();
        assert_linear(&graph, &roots, 1);
    }

    #[test]
    fn many_shared_parts_that_overlap_are_not_each_walked() {
        let mut graph = Graph::default();
        let all = variables(&mut graph, SIZE);
        let total = sum(&mut graph, &all);
        let shares: Vec<_> = all.iter().map(|&variable| sum(&mut graph, &[variable, total])).collect();
        let roots = [sum(&mut graph, &shares), sum(&mut graph, &shares[1..])];
        assert_linear(&graph, &roots, SIZE);
    }
}
