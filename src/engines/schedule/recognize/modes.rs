//! Lists an activity's modes: the values of its choices that obey the rules on them alone.

use super::ProjectReader;
use super::inequalities::inequalities;
use crate::graph::{ExprId, Formula, VarId};
use crate::presolve::LinearForm;

/// A depth-first search through the choices, in which a depth is a count of assigned ones.
struct ModeSearch<'a> {
    choices: &'a [VarId],
    formula: Formula,
    /// Each with the depth at which it is decided.
    rules: Vec<(ExprId, usize)>,
    /// Sums that are at most 0, with the depth of each term. They spare an exactly-one its exponential search.
    sums: Vec<(LinearForm, Vec<usize>)>,
    modes: Vec<Vec<i64>>,
}

impl ProjectReader<'_> {
    /// `None` if they are too many, or too hard to find.
    pub(super) fn list_modes(&mut self, choices: &[VarId], rules: &[ExprId]) -> Option<Vec<Vec<i64>>> {
        let depth = |id| {
            let scope = Formula::new(self.exprs, &[id]).scope;
            choices.iter().rposition(|it| scope.contains(it)).map_or(0, |at| at + 1)
        };
        let sums = rules.iter().filter_map(|&it| inequalities(self.exprs, it)).flatten();
        let mut search = ModeSearch {
            choices,
            formula: Formula::new(self.exprs, rules),
            rules: rules.iter().map(|&it| (it, depth(it))).collect(),
            sums: sums.map(|it| (it.clone(), it.terms.iter().map(|term| depth(term.1)).collect())).collect(),
            modes: Vec::new(),
        };
        self.extend_mode(&mut search, 0)?;
        Some(search.modes)
    }

    fn extend_mode(&mut self, search: &mut ModeSearch<'_>, depth: usize) -> Option<()> {
        self.spend(1 + search.formula.steps.len())?;
        search.formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
        let least = |(form, depths): &(LinearForm, Vec<usize>)| {
            form.terms.iter().zip(depths).fold(form.constant, |total, (&(by, id), &decided)| {
                let range = self.exprs.range(id);
                let exact = self.valuation.int(id).filter(|_| decided <= depth);
                total.saturating_add(
                    by * i128::from(exact.unwrap_or(if by > 0 { range.low } else { range.high })),
                )
            })
        };
        if search.rules.iter().any(|&(rule, decided)| decided == depth && !self.valuation.holds(rule))
            || search.sums.iter().any(|it| least(it) > 0)
        {
            return Some(());
        }
        let Some(choice) = search.choices.get(depth) else {
            search.modes.push(search.choices.iter().map(|it| self.assignment[it.index()]).collect());
            return (search.modes.len() <= self.params.schedule_most_modes).then_some(());
        };
        for value in self.graph.domains[choice.index()].iter() {
            self.assignment[choice.index()] = value;
            self.extend_mode(search, depth + 1)?;
        }
        Some(())
    }
}
