//! Turns a file of values for the model's variables into the integers of the graph.

use std::sync::Arc;

use super::compiled::{Compiled, Variables};
use super::origins::Cited;
use crate::base::diagnostic::{Diag, Reported, Sources};
use crate::base::input::Input;
use crate::graph::{Collection, CollectionKind, VarId};
use crate::lang::check::ir::{StatementKind, Type};
use crate::lang::data::{AssignedModel, DataType, DecisionVar, DecisionVars, Purpose, read_assignment};
use crate::lang::value::{Set, Sort, Val};

#[derive(Debug, Default)]
pub(crate) struct Assignment {
    /// By variable. `None` if no value is given, or one outside the domain.
    pub(crate) codes: Vec<Option<i64>>,
    /// For each declared name that has any, its declaration and the values outside their domains.
    pub(crate) strays: Vec<(Cited, Vec<Blamed>)>,
}

/// A variable or a collection, with the value that it was given.
#[derive(Clone, Debug)]
pub(crate) struct Blamed {
    pub(crate) name: String,
    pub(crate) value: Val,
    /// The value as a model would write it, and its domain if it lies outside.
    pub(crate) text: String,
}

impl Compiled {
    /// For each declaration, an entry for each element.
    pub(super) fn read_values(
        &self,
        input: &Input,
        purpose: Purpose,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<Vec<Vec<Option<Val>>>, Reported> {
        let decisions: DecisionVars<'_> = self.variables.iter().map(|it| self.decision(it)).collect();
        let enums = self.inputs.iter().filter_map(|&(slot, _)| match &self.slots[slot.0 as usize] {
            Some(Val::Set(set)) if self.program.name(slot).ty == Type::Set(Type::Member(slot).into()) => {
                Some((slot, set.enumeration()?.members.iter().map(String::as_str).collect()))
            }
            _ => None,
        });
        let model = AssignedModel { program: &self.program, members: enums.collect(), decisions };
        read_assignment(input, &model, purpose, sources, diagnostics)
    }

    pub(crate) fn read_assignment(
        &self,
        input: &Input,
        purpose: Purpose,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<Assignment, Reported> {
        let given = self.read_values(input, purpose, sources, diagnostics)?;
        let mut assignment = Assignment::default();
        for (variables, values) in self.variables.iter().zip(given) {
            let mut strays = Vec::new();
            for (position, value) in values.into_iter().enumerate() {
                let codes = value.as_ref().and_then(|value| self.codes(variables, position, value));
                strays.extend(
                    value.filter(|_| codes.is_none()).map(|value| self.stray(variables, position, value)),
                );
                let width = variables.element_ids(position).len();
                assignment.codes.extend((0..width).map(|at| codes.as_ref().map(|codes| codes[at])));
            }
            if !strays.is_empty() {
                assignment.strays.push((self.declaration_citation(variables), strays));
            }
        }
        Ok(assignment)
    }

    /// Those of some variables that have values, with the parts of a collection taken as one.
    pub(crate) fn blamed(&self, variables: &[VarId], codes: &[Option<i64>]) -> Vec<Blamed> {
        let mut elements: Vec<_> = variables.iter().map(|&it| (self.declaration(it), it)).collect();
        elements.dedup_by_key(|((declared, position), _)| (declared.slot, *position));
        let valued = elements.into_iter().filter_map(|((declared, position), variable)| {
            codes[variable.index()]?;
            let value = declared.element(&self.graph, position, |it| codes[it.index()].unwrap_or(0));
            Some(Blamed { name: self.element_name(declared, position), text: value.quoted(), value })
        });
        valued.collect()
    }

    fn stray(&self, declared: &Variables, position: usize, value: Val) -> Blamed {
        let variable = VarId((declared.ids.start + position) as u32);
        let text = match declared.collections.as_ref().map(|all| &all[position]) {
            Some((collection, base)) => {
                let what = match collection.kind {
                    CollectionKind::Set => "a set of",
                    CollectionKind::Sequence => "a sequence of distinct elements of",
                    CollectionKind::Permutation => "a permutation of",
                };
                format!("{value} (not {what} {})", base.describe())
            }
            None if matches!(self.sort(variable), Sort::Str(_)) => {
                format!("{} (not in {})", value.quoted(), self.domain_name(variable))
            }
            // An integer beyond the limit is held as its digits, which take no quotes.
            None => format!("{value} (not in {})", self.domain_name(variable)),
        };
        Blamed { name: self.element_name(declared, position), value, text }
    }

    /// A variable's domain in the model's terms, such as `1..9` or `{early, late}`.
    fn domain_name(&self, variable: VarId) -> String {
        let codes = self.graph.domains[variable.index()].clone();
        let set = match self.sort(variable) {
            sort @ (Sort::Int | Sort::Member(_) | Sort::Calendar(_)) => Set::from_codes(sort.clone(), codes),
            sort => Set::Items(codes.iter().map(|code| sort.decode(code)).collect()),
        };
        set.describe()
    }

    fn decision<'a>(&'a self, variables: &'a Variables) -> (&'a str, DecisionVar<'a>) {
        let kinds = variables.sorts.iter().map(|sort| match sort {
            Sort::Bool => DataType::Bool,
            Sort::Int | Sort::Exact(_) | Sort::Real => DataType::Int,
            Sort::Calendar(calendar) => DataType::Calendar(*calendar),
            Sort::Member(of) => DataType::Within(Arc::new(Set::all_members(of.clone()))),
            Sort::Str(listed) | Sort::Tuple(listed) => DataType::like(&listed[0]),
        });
        let of_collection = |(collection, base): &(Arc<Collection>, Arc<Set>)| {
            let element = Box::new(DataType::like_elements(base));
            if collection.kind == CollectionKind::Set {
                DataType::Set(element)
            } else {
                DataType::List(element)
            }
        };
        let kinds = match &variables.collections {
            Some(all) => all.iter().map(of_collection).collect(),
            None => kinds.collect(),
        };
        let (slot, shape, name) =
            (variables.slot, variables.shape.as_deref(), self.program.name(variables.slot));
        (&name.text, DecisionVar { slot, declaration: name.span, shape, kinds })
    }

    /// The value of each variable of one element. `None` if it is outside the domain.
    pub(super) fn codes(&self, declared: &Variables, position: usize, value: &Val) -> Option<Vec<i64>> {
        let Some((collection, base)) = declared.collections.as_ref().map(|all| &all[position]) else {
            let variable = VarId((declared.ids.start + position) as u32);
            let code = self.sort(variable).code(value)?;
            return self.graph.domains[variable.index()].contains(code).then(|| vec![code]);
        };
        let number = |element: &Val| Some(base.position(element)? as usize + 1);
        collection.encode(&match value {
            Val::Set(set) => set.iter().map(|it| number(&it)).collect::<Option<Vec<_>>>()?,
            _ => value.parts()?.iter().map(number).collect::<Option<_>>()?,
        })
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
