//! Resolves names and checks types, without data.
//!
//! A part with an error gives `Err(Reported)`, and so does, silently, everything that uses it. Its
//! siblings are still checked, so each mistake is reported once and none hides another.

mod builtin;
mod calendar;
mod collections;
mod convert;
mod declaration;
mod error;
mod expression;
mod function;
mod global;
mod goal;
mod help;
mod index;
pub(crate) mod ir;
mod lint;
mod loops;
mod mentions;
mod names;
mod operator;
mod scope;
mod slips;
mod statement;
#[cfg(test)]
pub(crate) mod tests;
mod typed;
mod types;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::{Code, Diag, FileId, Reported, Sources, Span};
use crate::lang::include::ModelText;
use crate::lang::syntax::ast::Ident;
use crate::lang::what_if::Amendments;
pub(crate) use builtin::name_in;
use error::CheckError;
use ir::{ExprKind, Program, SlotId};
pub(crate) use mentions::{Mentions, mentions};
use typed::{Traits, Typed};
pub(crate) use types::settled;

type Checked<T> = Result<T, Reported>;

/// What a run adds to a model, with the members that data gives each enum.
pub(crate) type Amended<'a> = (&'a Amendments, &'a [(SlotId, Vec<String>)]);

/// Checks a model, and leaves out each statement that has an error. Its slots are the same whatever is added.
///
/// Warnings are added only if `diagnostics` ends up with no error.
pub(crate) fn check(
    model: &ModelText,
    amended: Amended<'_>,
    sources: &Sources,
    diagnostics: &mut Vec<Diag>,
) -> Program {
    Checker::finished(model, amended, sources, false, diagnostics).program
}

impl<'a> Checker<'a> {
    fn finished(
        model: &'a ModelText,
        amended: Amended<'_>,
        sources: &'a Sources,
        notes_uses: bool,
        diagnostics: &mut Vec<Diag>,
    ) -> Self {
        let mut checker = Checker::run(model, amended, sources, notes_uses, FxHashSet::default());
        // A price that is a real may come after a use of its penalty.
        if !checker.goals.real.is_disjoint(&checker.goals.whole) {
            checker = Checker::run(model, amended, sources, notes_uses, checker.goals.real);
        }
        if !diagnostics.iter().chain(&checker.diagnostics).any(Diag::is_error) {
            checker.warn_of_unused();
            checker.diagnostics.append(&mut checker.warnings);
        }
        diagnostics.append(&mut checker.diagnostics);
        checker
    }

    fn run(
        model: &'a ModelText,
        (amendments, members): Amended<'_>,
        sources: &'a Sources,
        notes_uses: bool,
        real: FxHashSet<goal::Counted>,
    ) -> Self {
        let mut checker = Self { scopes: scope::SymbolTable::new(&model.statements), ..Self::default() };
        checker.uses = notes_uses.then(Vec::new);
        checker.texts.extend(model.uncommented.iter().map(|(&file, text)| (file, &**text)));
        checker.texts.extend(amendments.files.iter().map(|&file| (file, sources.text(file))));
        (checker.is_partial, checker.has_faulty_statement, checker.goals.real) =
            (model.is_partial, model.is_partial, real);
        checker.goals.find_labels(&model.statements);
        checker.program.statements = checker.statements(&model.statements);
        members.iter().for_each(|(owner, members)| checker.admit_members(*owner, members));
        checker.amend(amendments);
        checker.check_goals();
        checker
    }
}

#[derive(Default)]
struct Checker<'a> {
    /// Without comments, which a help that quotes the model leaves out.
    texts: FxHashMap<FileId, &'a str>,
    /// Whether an included file is missing, so that no name is known to be.
    is_partial: bool,
    has_faulty_statement: bool,
    program: Program,
    /// Indexed by slot, like `program.names`.
    facts: Vec<Facts>,
    enums: FxHashMap<SlotId, Enum>,
    scopes: scope::SymbolTable,
    functions: function::Functions<'a>,
    goals: goal::Goals,
    place: StatementContext,
    /// Whether a block around the statement runs over a collection.
    in_collection_loop: bool,
    /// Whether data decides if the statement runs.
    in_data_branch: bool,
    findings: Sightings,
    /// How many expressions are being checked, one inside another, through calls too.
    depth: usize,
    diagnostics: Vec<Diag>,
    warnings: Vec<Diag>,
    /// A function's body is checked several times, but each mistake in it is reported once.
    reported: FxHashSet<(Span, Code)>,
    /// For an editor: each use of a name, with its declaration.
    uses: Option<Vec<(Span, Span)>>,
}

/// What is known about a slot, beside its name and type.
struct Facts {
    role: SymbolRole,
    traits: Traits,
    uses: usize,
    /// Whether data bears on its value or its domain.
    reads_data: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SymbolRole {
    Enum,
    Param,
    Var,
    /// A `let`, a loop's name or a function's argument.
    Binding,
    /// Nothing is known about it, so nothing that uses it can be checked.
    Faulty,
}

struct Enum {
    members: IndexSet<String>,
    open: bool,
}

/// The kind of statement that an expression stands in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum StatementContext {
    #[default]
    Model,
    Objective,
    /// Every variable is a constant here.
    Output,
}

/// What has been met so far in one statement, or in one function's body.
#[derive(Default)]
struct Sightings {
    reads_data: bool,
    penalties: Vec<goal::Counted>,
    /// Names that several enums share, by position, until their context tells which is meant.
    ambiguous: std::collections::BTreeMap<Span, Ident>,
}

impl Checker<'_> {
    fn fail(&mut self, span: Span, error: CheckError) -> Reported {
        self.report(error.into_diagnostic(span))
    }

    /// Reports an error at an expression, and shows where the name in it was declared.
    fn fail_at(&mut self, subject: &Typed, error: CheckError) -> Reported {
        self.fail_on(subject.expr.span, subject, error)
    }

    fn fail_on(&mut self, span: Span, subject: &Typed, error: CheckError) -> Reported {
        self.report(self.with_declaration(error.into_diagnostic(span), &subject.expr))
    }

    fn with_declaration(&self, diagnostic: Diag, expr: &ir::IrExpr) -> Diag {
        match &expr.kind {
            ExprKind::Index(array, _) => self.with_declaration(diagnostic, array),
            ExprKind::Slot(slot) => {
                let name = self.program.name(*slot);
                diagnostic.label(name.span, format!("`{}` is declared here", name.text))
            }
            _ => diagnostic,
        }
    }

    fn report(&mut self, diagnostic: Diag) -> Reported {
        if diagnostic.span().is_none_or(|span| self.reported.insert((span, diagnostic.code))) {
            self.diagnostics.push(self.functions.with_calls(diagnostic));
        }
        Reported
    }

    fn facts(&self, slot: SlotId) -> &Facts {
        &self.facts[slot.0 as usize]
    }

    fn warn_of_unused(&mut self) {
        for (name, facts) in self.program.names.iter().zip(&self.facts) {
            let error = match facts.role {
                _ if facts.uses > 0 || name.text.starts_with('_') => continue,
                SymbolRole::Var => CheckError::UnusedVariable(name.text.clone()),
                SymbolRole::Param => CheckError::UnusedParameter(name.text.clone()),
                _ => continue,
            };
            self.diagnostics.push(error.into_diagnostic(name.span));
        }
    }
}

/// Collects results, and unlike `collect` goes on after a failure, so that every item is checked.
fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    let mut failed = false;
    let items = results.filter_map(|result| result.inspect_err(|_| failed = true).ok()).collect();
    if failed { Err(Reported) } else { Ok(items) }
}
