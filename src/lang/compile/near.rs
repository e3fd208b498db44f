//! Counts the changes to an earlier plan, as one more objective.

use super::compiled::Compiled;
use crate::base::diagnostic::{Diag, Reported, Sources};
use crate::base::input::Input;
use crate::graph::{ExprId, Factor, Objective, Origin, Relation, Unit, VarId};
use crate::lang::data::Purpose;
use crate::lang::value::Val;

/// How the number of changes ranks beside the model's objectives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeLimit {
    /// It only breaks ties between optimal solutions.
    #[default]
    Any,
    /// The same, among the solutions with no more changes than this.
    AtMost(u64),
    /// It comes before the objectives.
    Least,
}

/// The earlier value of one variable, set or sequence.
#[derive(Debug)]
pub(super) struct Planned {
    /// Its declaration's place among the model's, and its position there.
    declaration: usize,
    position: usize,
    value: Val,
}

/// The name of a variable, and its values before and after.
pub(crate) type ChangedValue = (String, Val, Val);

impl Compiled {
    /// The graph has no weights. The plan also becomes the hint.
    pub(crate) fn stay_near(
        &mut self,
        input: &Input,
        limit: ChangeLimit,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<(), Reported> {
        let given = self.read_values(input, Purpose::Plan, sources, diagnostics)?;
        let (mut plan, mut changes, mut hint) =
            (Vec::new(), Vec::new(), vec![None; self.graph.domains.len()]);
        let variables: Vec<_> =
            self.graph.exprs.ids().filter(|&id| self.graph.exprs.as_variable(id).is_some()).collect();
        for (declaration, values) in given.into_iter().enumerate() {
            for (position, value) in values.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?))) {
                let declared = &self.variables[declaration];
                let (ids, codes) = (declared.element_ids(position), self.codes(declared, position, &value));
                let (exprs, mut differences) =
                    (&mut self.graph.exprs, Vec::from_iter(codes.is_none().then_some(ExprId::TRUE)));
                for (id, code) in ids.clone().zip(codes.into_iter().flatten()) {
                    hint[id] = Some(code);
                    let code = exprs.constant(code);
                    differences.push(exprs.compare(Relation::NotEqual, variables[id], code));
                }
                if self
                    .graph
                    .over
                    .as_ref()
                    .is_none_or(|over| over.binary_search(&VarId(ids.start as u32)).is_ok())
                {
                    changes.push((1, exprs.or(&differences)));
                    plan.push(Planned { declaration, position, value });
                }
            }
        }
        let graph = &mut self.graph;
        let count = graph.exprs.linear(&changes, 0);
        if let ChangeLimit::AtMost(most) = limit {
            let most = graph.exprs.constant(most.min(changes.len() as u64) as i64);
            let expr = graph.exprs.compare(Relation::LessOrEqual, count, most);
            graph.constraints.push(Factor { expr, origin: Origin::GIVEN });
        }
        let rank = if limit == ChangeLimit::Least { 0 } else { graph.objectives.len() };
        graph.units.resize(graph.objectives.len(), Unit::Whole);
        graph.units.insert(rank, Unit::Change);
        graph.objectives.insert(rank, Objective { maximize: false, expr: count });
        (graph.hint, self.plan) = (hint, Some(plan));
        Ok(())
    }

    /// In the order of declaration. `None` if there is no earlier plan.
    pub(crate) fn changes(&self, assignment: &[i64]) -> Option<Vec<ChangedValue>> {
        let planned = self.plan.as_ref()?.iter();
        Some(planned.filter_map(|it| self.change(it, assignment)).collect())
    }

    /// What one solution changes in another, in the order of declaration.
    pub(crate) fn differences(&self, before: &[i64], after: &[i64]) -> Vec<ChangedValue> {
        let planned = self.variables.iter().enumerate().flat_map(|(declaration, declared)| {
            let value = move |position| declared.element(&self.graph, position, |it| before[it.index()]);
            (0..declared.element_count()).map(move |position| Planned {
                declaration,
                position,
                value: value(position),
            })
        });
        planned.filter_map(|it| self.change(&it, after)).collect()
    }

    fn change(
        &self,
        &Planned { declaration, position, ref value }: &Planned,
        assignment: &[i64],
    ) -> Option<ChangedValue> {
        let declared = &self.variables[declaration];
        let is_kept = self.codes(declared, position, value).as_deref()
            == Some(&assignment[declared.element_ids(position)]);
        let new = || declared.element(&self.graph, position, |it| assignment[it.index()]);
        (!is_kept).then(|| (self.element_name(declared, position), value.clone(), new()))
    }
}
