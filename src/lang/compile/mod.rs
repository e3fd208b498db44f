//! Evaluates constants, unrolls loops and builds the factor graph.
//!
//! One evaluator does all of it. A value that depends on variables is a `Value::Symbolic`, and operating
//! on one adds to the graph. Outputs run through the same evaluator, with every variable replaced by its value.
//!
//! Files import only from earlier ones: `limits` with `error`, `index_cache`, `evaluator`, the operations (a file for
//! each kind, with `evaluate` to walk an expression), `origins`, `compiled`, `compiler`, and then the statements.

mod aggregates;
mod arithmetic;
mod assignment;
mod builtins;
mod compare;
mod compiled;
mod compiler;
mod convert;
mod declarations;
mod error;
mod evaluate;
mod evaluator;
mod globals;
mod index;
mod index_cache;
mod limits;
mod loops;
mod membership;

mod origins;
mod outputs;
mod rules;
mod statements;
mod strings;
mod terms;
#[cfg(test)]
mod tests;

use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::lang::check::ir::{Program, StatementKind};
use crate::lang::data::Data;
pub(crate) use assignment::Assignment;
pub(crate) use compiled::Compiled;
use compiler::Compiler;
pub(crate) use compiler::MissingData;
pub(crate) use origins::Citation;
pub(crate) use statements::Incomplete;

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
    let evaluator::ModelEvaluator { graph, slots, penalty, .. } = evaluator;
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
