//! Turns a file of values for the model's variables into the integers of the graph.

use std::sync::Arc;

use super::compiled::{Compiled, Variables};
use super::origins::Cited;
use crate::base::diagnostic::{Diag, Reported, Sources};
use crate::base::input::Input;
use crate::graph::VarId;
use crate::lang::check::ir::StatementKind;
use crate::lang::data::{DataType, DecisionVar, DecisionVars, Purpose, read_assignment};
use crate::lang::value::{Set, Sort, Val};

#[derive(Debug, Default)]
pub(crate) struct Assignment {
    /// By variable. `None` if no value is given, or one outside the domain.
    pub(crate) codes: Vec<Option<i64>>,
    /// For each declared name that has any, its declaration and the values outside their domains.
    pub(crate) strays: Vec<(Cited, Vec<(VarId, Val)>)>,
}

impl Compiled {
    pub(crate) fn read_assignment(
        &self,
        input: &Input,
        purpose: Purpose,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<Assignment, Reported> {
        let decisions: DecisionVars<'_> = self.variables.iter().map(|it| self.decision(it)).collect();
        let given = read_assignment(input, &decisions, purpose, sources, diagnostics)?;
        let mut assignment = Assignment::default();
        for (variables, values) in self.variables.iter().zip(given) {
            let mut strays = Vec::new();
            for (index, value) in variables.ids.clone().zip(values) {
                let variable = VarId(index as u32);
                let code = value.as_ref().and_then(|value| self.code(variable, value));
                strays.extend(value.filter(|_| code.is_none()).map(|value| (variable, value)));
                assignment.codes.push(code);
            }
            if !strays.is_empty() {
                assignment.strays.push((self.declaration_citation(variables), strays));
            }
        }
        Ok(assignment)
    }

    /// A variable's domain in the model's terms, such as `1..9` or `{early, late}`.
    pub(crate) fn domain_name(&self, variable: VarId) -> String {
        let codes = self.graph.domains[variable.index()].clone();
        let set = match self.sort(variable) {
            Sort::Int | Sort::Real => Set::from_codes(None, codes),
            Sort::Member(of) => Set::from_codes(Some(of.clone()), codes),
            sort => Set::Items(codes.iter().map(|code| sort.decode(code)).collect()),
        };
        set.describe()
    }

    fn decision<'a>(&'a self, variables: &'a Variables) -> (&'a str, DecisionVar<'a>) {
        let kinds = variables.sorts.iter().map(|sort| match sort {
            Sort::Bool => DataType::Bool,
            Sort::Int | Sort::Real => DataType::Int,
            Sort::Member(of) => DataType::Within(Arc::new(Set::all_members(of.clone()))),
            Sort::Str(_) => DataType::Str,
        });
        let (slot, shape, name) =
            (variables.slot, variables.shape.as_deref(), self.program.name(variables.slot));
        (&name.text, DecisionVar { slot, declaration: name.span, shape, kinds: kinds.collect() })
    }

    /// `None` if the value is outside the domain.
    fn code(&self, variable: VarId, value: &Val) -> Option<i64> {
        let code = self.sort(variable).code(value)?;
        self.graph.domains[variable.index()].contains(code).then_some(code)
    }

    fn declaration_citation(&self, variables: &Variables) -> Cited {
        let name = self.program.name(variables.slot);
        let declares =
            |kind: &StatementKind| matches!(kind, StatementKind::Var { slot, .. } if *slot == variables.slot);
        let statement = self.program.statements.iter().find(|statement| declares(&statement.kind));
        let span = statement.map_or(name.span, |statement| statement.span);
        Cited { name: Some(name.text.clone()), span, bindings: Vec::new() }
    }
}
