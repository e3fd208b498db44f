//! Reads values for a model's variables: what `solve` wrote, a bare `values` object, or a workbook.

use std::ops::Range;

use indexmap::IndexMap;

use super::declarations::Declarations;
use super::document::{DataTree, Datum, NodeForm, NodeId, shortened};
use super::error::{AssignmentError, SourceError};
use super::table::cell::folded;
use super::table::{self, KnownMembers, Schema};
use super::typing::{Purpose, Typing};
use super::{DataType, ERROR_LIMIT, ParamSpec, elements, json, sheet_names, workbook};
use crate::base::diagnostic::{Diag, Reported, Sources, Span, nearest};
use crate::base::input::Input;
use crate::lang::check::ir::{Program, SlotId};
use crate::lang::length::Length;
use crate::lang::value::{Shape, Val};

/// A variable, or an array of them, as the model declares it.
pub(crate) struct DecisionVar<'a> {
    pub(crate) slot: SlotId,
    pub(crate) declaration: Span,
    pub(crate) shape: Option<&'a Shape>,
    /// The types of the elements, not their domains: one for all, or one for each.
    pub(crate) kinds: Vec<DataType>,
}

pub(crate) type DecisionVars<'a> = IndexMap<&'a str, DecisionVar<'a>>;

pub(crate) struct AssignedModel<'a> {
    pub(crate) program: &'a Program,
    /// Of each enum.
    pub(crate) members: KnownMembers<'a>,
    pub(crate) decisions: DecisionVars<'a>,
}

/// For each decision, an entry for each element. Only a hint has entries without a value.
pub(crate) fn read_assignment(
    input: &Input,
    model: &AssignedModel<'_>,
    purpose: Purpose,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diag>,
) -> Result<Vec<Vec<Option<Val>>>, Reported> {
    let decisions = &model.decisions;
    let mut reader = SolutionReader { decisions, purpose, diagnostics };
    if input.is_workbook() {
        return reader.workbook(input, model, sources);
    }
    let document = read_document(input, sources).map_err(|error| reader.report(error))?;
    let values = reader.values_in(document.node(NodeId::default(), sources));
    let values = values.map_err(|error| reader.report(error))?;
    let earlier = reader.diagnostics.len();
    let given = reader.given(values);
    let is_misnamed = reader.diagnostics.len() > earlier;
    let read = decisions.iter().zip(given).map(|((name, decision), given)| match given {
        Some((_, node)) => reader.elements(name, decision, node),
        // After a misspelt name, the variable that it meant is not a second mistake.
        None => reader.missing(name, decision, (!is_misnamed).then(|| values.place())),
    });
    let read: Vec<_> = read.collect();
    let is_faulty = diagnostics[earlier..].iter().any(Diag::is_error);
    if is_faulty { Err(Reported) } else { read.into_iter().collect() }
}

fn read_document(input: &Input, sources: &mut Sources) -> Result<DataTree, Diag> {
    let file = input.read(sources)?;
    let text = sources.text(file);
    Length::DATA.check(file, text)?;
    Ok(match line_of_stream(text) {
        Some(line) => json::read_part(file, text, line),
        None => json::read(file, text),
    }?)
}

/// In what `--format jsonl` wrote: the first solution, or else the last improvement, or else the summary.
/// A run that was killed may have left half a line at the end.
fn line_of_stream(text: &str) -> Option<Range<usize>> {
    let (mut chosen, mut start) = (None, 0);
    // A single line is an ordinary document.
    text.trim().split_once('\n')?;
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        let object = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
        match object["type"].as_str() {
            Some("solution") => return Some(range),
            Some("improved") => chosen = Some(range),
            Some("summary") => return chosen.or(Some(range)),
            _ if line.trim().is_empty() => {}
            _ => return chosen.filter(|_| text[start..].trim().is_empty()),
        }
    }
    chosen
}

/// An object's field, if it has this form.
fn field<'a>(object: Datum<'a>, name: &str, form: NodeForm) -> Option<Datum<'a>> {
    let mut pairs = Some(object).filter(|it| it.form() == NodeForm::Object)?.pairs();
    pairs.find(|(key, value)| key.text() == name && value.form() == form).map(|(_, value)| value)
}

struct SolutionReader<'a> {
    decisions: &'a DecisionVars<'a>,
    purpose: Purpose,
    diagnostics: &'a mut Vec<Diag>,
}

impl SolutionReader<'_> {
    fn report(&mut self, error: impl Into<Diag>) -> Reported {
        self.diagnostics.push(error.into());
        Reported
    }

    /// It is reported at `span`, if there is one.
    fn missing(
        &mut self,
        name: &str,
        decision: &DecisionVar<'_>,
        span: Option<Span>,
    ) -> Result<Vec<Option<Val>>, Reported> {
        let length = decision.shape.map_or(1, Shape::len);
        if self.purpose.may_have_gaps() || length == 0 {
            return Ok(vec![None; length]);
        }
        let (name, declaration) = (name.to_owned(), decision.declaration);
        Err(self.report(AssignmentError::MissingVariable { span: span.ok_or(Reported)?, name, declaration }))
    }

    /// Each variable's sheet is read as a parameter's would be. The others hold outputs, or notes.
    fn workbook(
        &mut self,
        input: &Input,
        model: &AssignedModel<'_>,
        sources: &mut Sources,
    ) -> Result<Vec<Vec<Option<Val>>>, Reported> {
        let sheets = workbook::read(input, sources).map_err(|error| self.report(error))?;
        let names = sheet_names(self.decisions.keys().copied());
        let own = |name: &String| {
            let is_alike = |it: &&(String, _)| folded(&it.0) == folded(name) && !names.contains(&it.0);
            sheets.iter().find(|it| it.0 == *name).or_else(|| sheets.iter().find(is_alike)).map(|it| &it.1)
        };
        let Some(first) = names.iter().find_map(own) else {
            return Err(self.report(AssignmentError::NoSheet { name: input.name() }));
        };
        let declarations = Declarations::of(model.program, sources);
        let read = self.decisions.iter().zip(&names).map(|((name, decision), sheet)| {
            let (Some(sheet), Some(declared)) =
                (own(sheet), declarations.iter().find(|it| it.slot == decision.slot))
            else {
                return self.missing(name, decision, Some(first.start()));
            };
            let target = Schema::of(&declared, &declarations, &model.members);
            let document = table::read_one(sheet, &target, decision.shape, self.diagnostics)
                .map_err(|error| self.report(error))?;
            self.elements(name, decision, document.node(NodeId::default(), sources))
        });
        Vec::from_iter(read).into_iter().collect()
    }

    /// The object that is keyed by variable. A variable may have the name of any field of a result.
    fn values_in<'n>(&self, root: Datum<'n>) -> Result<Datum<'n>, AssignmentError> {
        if root.form() != NodeForm::Object {
            return Err(AssignmentError::NotAnObject { span: root.place(), found: root.describe() });
        }
        let names_variable = |(key, _): (Datum<'_>, _)| self.decisions.contains_key(key.text());
        let has_statistics = field(root, "stats", NodeForm::Object)
            .is_some_and(|it| field(it, "strategies", NodeForm::List).is_some());
        if has_statistics || !root.pairs().all(names_variable) {
            let first = field(root, "solutions", NodeForm::List).and_then(|list| list.items().next());
            if let Some(values) = first.and_then(|first| field(first, "values", NodeForm::Object)) {
                return Ok(values);
            }
            let is_result = has_statistics
                || field(root, "diagnostics", NodeForm::List).is_some()
                || field(root, "solutions", NodeForm::List).is_some_and(|it| it.items().next().is_none());
            if let Some(status) = field(root, "status", NodeForm::Quoted).filter(|_| is_result) {
                let (span, status) = (status.span(), shortened(status.text()));
                return Err(AssignmentError::NoSolution { span, status });
            }
        }
        let is_wrapper = |values: &Datum<'_>| {
            !self.decisions.contains_key("values") || values.pairs().any(|(key, _)| key.text() == "values")
        };
        Ok(field(root, "values", NodeForm::Object).filter(is_wrapper).unwrap_or(root))
    }

    /// For each decision, the key and the node that give it.
    fn given<'n>(&mut self, values: Datum<'n>) -> Vec<Option<(Span, Datum<'n>)>> {
        let (mut given, mut unknown) = (vec![None; self.decisions.len()], 0);
        for (key, node) in values.pairs() {
            let span = key.span();
            let Some((position, name, decision)) = self.decisions.get_full(key.text()) else {
                unknown += 1;
                if unknown <= ERROR_LIMIT {
                    self.report_unknown(key);
                }
                continue;
            };
            if let Some((first, _)) = given[position].replace((span, node)) {
                let (name, declaration) = ((*name).to_owned(), decision.declaration);
                let error = SourceError::GivenTwice { span, first, name, declaration };
                self.report(error.describe().help("remove one of the two"));
            }
        }
        given
    }

    fn report_unknown(&mut self, key: Datum<'_>) {
        let suggestion = nearest(key.text(), self.decisions.keys().copied()).map(str::to_owned);
        let error =
            AssignmentError::UnknownVariable { span: key.span(), name: shortened(key.text()), suggestion };
        self.report(Diag { is_warning: self.purpose.may_have_gaps(), ..error.into() });
    }

    fn elements(
        &mut self,
        name: &str,
        decision: &DecisionVar<'_>,
        node: Datum<'_>,
    ) -> Result<Vec<Option<Val>>, Reported> {
        let &DecisionVar { slot, declaration, shape, ref kinds } = decision;
        let wanted = ParamSpec { slot, shape, kinds, has_default: self.purpose.may_have_gaps() };
        let mut typing = Typing::new(name, declaration);
        typing.purpose = self.purpose;
        let values = elements::read(node, &wanted, &mut typing);
        if let Some((first, others)) = typing.skipped.take() {
            let warning = AssignmentError::Skipped { first: first.message, others };
            self.report(Diag { labels: first.labels, ..warning.into() });
        }
        typing.finish(values, self.diagnostics)
    }
}
