//! One expression with everything below it, ready to be evaluated again and again.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{ExprId, Exprs, IntSet, Valuation, VarId};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The expressions that are not constants, ascending, so operands come first.
    pub(crate) steps: Vec<ExprId>,
    /// The variables that it reads, ascending.
    pub(crate) scope: Vec<VarId>,
}

impl Formula {
    pub(crate) fn new(exprs: &Exprs, roots: &[ExprId]) -> Self {
        let mut seen = FxHashSet::default();
        let mut steps = Vec::new();
        let mut visit = |id: ExprId, steps: &mut Vec<ExprId>| {
            if !exprs[id].is_constant() && seen.insert(id) {
                steps.push(id);
            }
        };
        roots.iter().for_each(|&root| visit(root, &mut steps));
        let mut next = 0;
        while let Some(&id) = steps.get(next) {
            exprs[id].for_each_operand(|operand| visit(operand, &mut steps));
            next += 1;
        }
        steps.sort_unstable();
        let scope = steps.iter().filter_map(|&id| exprs.as_variable(id)).collect();
        Self { steps, scope }
    }

    /// Brings the roots up to date in `valuation`. Only the scope's entries of `assignment` are read.
    pub(crate) fn evaluate(&self, exprs: &Exprs, assignment: &[i64], valuation: &mut Valuation) {
        valuation.evaluate(exprs, self.steps.iter().copied(), assignment);
    }

    /// Evaluates the roots under each assignment of the scope, in dictionary order.
    pub(crate) fn for_each_assignment(
        &self,
        exprs: &Exprs,
        domains: &[IntSet],
        assignment: &mut [i64],
        valuation: &mut Valuation,
        mut visit: impl FnMut(&[i64], &Valuation),
    ) {
        for_each_tuple(self.scope.iter().map(|variable| domains[variable.index()].iter()), |values| {
            self.scope.iter().zip(values).for_each(|(variable, &value)| assignment[variable.index()] = value);
            self.evaluate(exprs, assignment, valuation);
            visit(assignment, valuation);
        });
    }
}

/// Visits each way to take one value of every column, in dictionary order. Every table is filled through this.
pub(crate) fn for_each_tuple<Column: Iterator + Clone>(
    columns: impl Iterator<Item = Column>,
    mut visit: impl FnMut(&[Column::Item]),
) {
    let columns: SmallVec<[Column; 4]> = columns.collect();
    let mut rests = columns.clone();
    let Some(mut tuple) = rests.iter_mut().map(Iterator::next).collect::<Option<SmallVec<[_; 4]>>>() else {
        return;
    };
    let (columns, rests, tuple) = (&columns[..], &mut rests[..], &mut tuple[..]);
    loop {
        visit(tuple);
        let Some((at, value)) = (0..rests.len()).rev().find_map(|at| Some((at, rests[at].next()?))) else {
            return;
        };
        tuple[at] = value;
        for later in at + 1..rests.len() {
            rests[later] = columns[later].clone();
            tuple[later] = rests[later].next().expect("no column is empty");
        }
    }
}
