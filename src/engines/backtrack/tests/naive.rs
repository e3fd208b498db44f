//! The textbook procedure, written down as it is stated and with no care for speed.

use crate::engines::backtrack::Strategies;
use crate::graph::{Formula, Graph, Valuation};
use crate::presolve::split::{Requirement, split};

type Domains = Vec<Vec<i64>>;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Record {
    pub(super) operations: u64,
    pub(super) first_solution_operations: Option<u64>,
    pub(super) solutions: Vec<Vec<i64>>,
}

struct Naive<'a> {
    graph: &'a Graph,
    strategies: Strategies,
    parts: Vec<(Requirement, Formula)>,
    valuation: Valuation,
    assignment: Vec<Option<i64>>,
    record: Record,
}

pub(super) fn search(graph: &Graph, strategies: Strategies) -> Record {
    let mut naive = Naive {
        graph,
        strategies,
        parts: split(graph).parts().map(|part| (part.rule, part.rule.formula(&graph.exprs))).collect(),
        valuation: Valuation::new(&graph.exprs),
        assignment: vec![None; graph.domains.len()],
        record: Record::default(),
    };
    let mut domains: Domains = graph.domains.iter().map(|domain| domain.iter().collect()).collect();
    if strategies.ac3 {
        for (variable, domain) in domains.iter_mut().enumerate() {
            domain.retain(|&value| naive.holds(&[(variable, value)]));
        }
        naive.ac3((0..domains.len()).collect(), &mut domains);
    }
    naive.call(&domains, &[]);
    naive.record
}

impl Naive<'_> {
    /// Whether the parts on exactly these variables hold.
    fn holds(&mut self, values: &[(usize, i64)]) -> bool {
        let mut assignment = vec![0; self.assignment.len()];
        values.iter().for_each(|&(variable, value)| assignment[variable] = value);
        self.parts.iter().all(|(rule, formula)| {
            let applies = formula.scope.len() == values.len()
                && formula.scope.iter().all(|it| values.iter().any(|&(variable, _)| variable == it.index()));
            !applies || {
                formula.evaluate(&self.graph.exprs, &assignment, &mut self.valuation);
                rule.holds(&self.valuation)
            }
        })
    }

    fn neighbours(&self, variable: usize) -> Vec<usize> {
        let joins = |other: usize| {
            let pair = [variable.min(other), variable.max(other)];
            self.parts.iter().any(|(_, formula)| formula.scope.iter().map(|it| it.index()).eq(pair))
        };
        (0..self.assignment.len()).filter(|&other| joins(other)).collect()
    }

    fn consistent_values(&mut self, variable: usize, domains: &Domains) -> Vec<i64> {
        let assigned: Vec<_> =
            self.assignment.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))).collect();
        let mut values = domains[variable].clone();
        values.retain(|&value| {
            self.holds(&[(variable, value)])
                && assigned.iter().all(|&other| self.holds(&[(variable, value), other]))
        });
        values
    }

    /// How many values each unassigned neighbour would have.
    fn left_by(&mut self, variable: usize, value: i64, domains: &Domains) -> Vec<usize> {
        let mut open = self.neighbours(variable);
        open.retain(|&other| self.assignment[other].is_none());
        self.assignment[variable] = Some(value);
        let left = open.into_iter().map(|other| self.consistent_values(other, domains).len()).collect();
        self.assignment[variable] = None;
        left
    }

    /// Starts with the arcs into the variables of `queue`.
    fn ac3(&mut self, mut queue: Vec<usize>, domains: &mut Domains) {
        while let Some(source) = queue.pop() {
            for target in self.neighbours(source) {
                let (supports, before) = (domains[source].clone(), domains[target].len());
                domains[target]
                    .retain(|&value| supports.iter().any(|&it| self.holds(&[(source, it), (target, value)])));
                if domains[target].len() < before {
                    queue.push(target);
                }
            }
        }
    }

    /// The earliest of the assigned variables that rules a value out, unless a one-variable factor does.
    fn culprit(&mut self, variable: usize, value: i64, path: &[usize]) -> Option<usize> {
        self.holds(&[(variable, value)]).then_some(())?;
        path.iter()
            .copied()
            .find(|&other| !self.holds(&[(variable, value), (other, self.assignment[other].unwrap())]))
    }

    /// Gives its conflict set, or `None` if it has a solution below it. `path` has the assigned variables, in order.
    fn call(&mut self, domains: &Domains, path: &[usize]) -> Option<Vec<usize>> {
        self.record.operations += 1;
        if !self.holds(&[]) || domains.iter().any(Vec::is_empty) {
            return Some(path.to_vec());
        }
        let Strategies { mcv, lcv, forward_check, ac3, degree, backjump } = self.strategies;
        let open: Vec<_> = (0..domains.len()).filter(|&at| self.assignment[at].is_none()).collect();
        let Some(&variable) = open.iter().min_by_key(|&&at| {
            let neighbours =
                degree.then(|| self.neighbours(at).iter().filter(|it| open.contains(it)).count());
            (mcv.then(|| self.consistent_values(at, domains).len()), std::cmp::Reverse(neighbours))
        }) else {
            self.record.first_solution_operations.get_or_insert(self.record.operations);
            self.record.solutions.push(self.assignment.iter().flatten().copied().collect());
            return None;
        };
        let mut conflicts =
            Some(Vec::from_iter(domains[variable].iter().filter_map(|&it| self.culprit(variable, it, path))));
        let mut values = self.consistent_values(variable, domains);
        if lcv {
            values.sort_by_cached_key(|&value| {
                std::cmp::Reverse(self.left_by(variable, value, domains).iter().sum::<usize>())
            });
        }
        for value in values {
            if forward_check && self.left_by(variable, value, domains).contains(&0) {
                continue;
            }
            let mut domains = domains.clone();
            self.assignment[variable] = Some(value);
            if ac3 {
                domains[variable] = vec![value];
                self.ac3(vec![variable], &mut domains);
            }
            let below = self.call(&domains, &[path, &[variable]].concat());
            self.assignment[variable] = None;
            match (&mut conflicts, below) {
                (Some(_), Some(below)) if backjump && !below.contains(&variable) => return Some(below),
                (Some(own), Some(below)) => own.extend(below.into_iter().filter(|&it| it != variable)),
                _ => conflicts = None,
            }
        }
        conflicts
    }
}
