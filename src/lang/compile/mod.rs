//! Evaluates constants, unrolls loops and builds the factor graph.
//!
//! One evaluator does all of it. A value that depends on variables is a `Value::Symbolic`, and operating
//! on one adds to the graph. Outputs run through the same evaluator, with every variable replaced by its value.

mod aggregates;
mod arithmetic;
mod assignment;
mod builtins;
mod compare;
mod convert;
mod declarations;
mod error;
mod evaluate;
mod globals;
mod index;
mod limits;
mod loops;
mod membership;
mod names;
mod origins;
mod outputs;
mod rules;
mod statements;
mod strings;
mod terms;
#[cfg(test)]
mod tests;

use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources, Span};
use crate::graph::{Graph, Origin};
use crate::lang::check::ir::{Program, Slot, StatementKind};
use crate::lang::data::Data;
use crate::lang::value::Value;

pub(crate) use assignment::Assignment;
use declarations::Variables;
pub(crate) use origins::Citation;
use origins::Origins;
use statements::Compiler;

/// What to do about a parameter or an enum that has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MissingData {
    Error,
    /// Skip whatever depends on it.
    Allowed,
}

/// Why there is no graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Incomplete {
    /// The diagnostics hold an error.
    Faulty,
    NeedsData,
    Stopped,
}

/// A model's factor graph, and what is needed to show a solution in the model's own terms.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub(crate) graph: Graph,
    pub(crate) solve_all: bool,
    /// Whether the text has a `prefer`, even one in a loop that never runs.
    pub(crate) has_preferences: bool,
    program: Program,
    /// Each parameter and enum, with the file or option that gives it.
    inputs: Vec<(Slot, Option<String>)>,
    origins: Origins,
    variables: Vec<Variables>,
    /// The value of each top-level name.
    slots: Vec<Option<Value>>,
    /// The top-level names whose values may depend on variables.
    symbolic_slots: Vec<Slot>,
    penalty: Option<Value>,
}

impl Compiled {
    pub(crate) fn citation(&self, origin: Origin) -> Citation {
        self.origins.citation(origin, &self.program)
    }

    /// The same for every round of a statement, and ordered as the source is.
    pub(crate) fn statement(&self, origin: Origin) -> Span {
        self.origins.span(origin)
    }

    /// The name, source and value of each parameter and enum, in order. A default has no source.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (&str, Option<&str>, &Value)> {
        self.inputs.iter().filter_map(|(slot, source)| {
            Some((
                self.program.name(*slot).text.as_str(),
                source.as_deref(),
                self.slots[slot.0 as usize].as_ref()?,
            ))
        })
    }

    /// The value of each declared variable or array, in order.
    pub(crate) fn values(&self, assignment: &[i64]) -> Vec<(&str, Value)> {
        let named = |variables: &Variables| self.program.name(variables.slot).text.as_str();
        self.variables.iter().map(|variables| (named(variables), variables.value(assignment))).collect()
    }
}

/// Statements that depend on something faulty are skipped, so this may follow a failed check.
pub(crate) fn compile(
    program: Program,
    data: &Data,
    sources: &Sources,
    missing: MissingData,
    control: &Control,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Compiled, Incomplete> {
    let mut compiler = Compiler::new(&program, data, sources, missing, control, diagnostics);
    compiler.run()?;
    let Compiler { evaluator, origins, variables, symbolic_slots, solve_all, has_preferences, .. } = compiler;
    let evaluate::Evaluator { graph, slots, penalty, .. } = evaluator;
    let inputs = program.statements.iter().filter_map(|statement| match statement.kind {
        StatementKind::Enum { slot, .. } | StatementKind::Param { slot, .. } => {
            Some((slot, data.source(slot, sources).map(str::to_owned)))
        }
        _ => None,
    });
    Ok(Compiled {
        inputs: inputs.collect(),
        graph,
        solve_all,
        has_preferences,
        program,
        origins,
        variables,
        slots,
        symbolic_slots,
        penalty,
    })
}
