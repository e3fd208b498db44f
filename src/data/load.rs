//! Reads every `-D` and data file, and decides which of them gives each name.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::csv::cell::folded;
use super::csv::{self, Sheet};
use super::declarations::{Declaration, Declarations, Role};
use super::document::{Document, Form, Node, NodeId, normalized};
use super::error::{SourceError, ValueError};
use super::format::{self, Content};
use super::typing::Typing;
use super::{Data, DataInputs, ERROR_LIMIT, Given, constant, members};
use crate::check::ir::{Program, Slot, Type};
use crate::diagnostic::{Diagnostic, Reported, Severity, Sources, Span};
use crate::input::{Input, with_plain_line_ends};

pub(super) fn load(
    program: &Program,
    inputs: &DataInputs,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Data {
    let declarations = Declarations::of(program, sources);
    let mut loader = Loader {
        declarations,
        data: Data::default(),
        named: FxHashMap::default(),
        waiting: Vec::new(),
        diagnostics,
    };
    inputs.files.iter().for_each(|input| loader.file(input, sources));
    // A `-D` replaces what a file gave, and clashes only with another `-D`.
    loader.named.clear();
    inputs.defines.iter().for_each(|define| loader.define(define, sources));
    loader.read_waiting(sources);
    loader.enums(sources);
    loader.data
}

struct Loader<'a> {
    declarations: Declarations<'a>,
    data: Data,
    /// Where each name was first given.
    named: FxHashMap<Slot, Span>,
    /// CSV files of one value, with their places in `documents`. Their headers depend on the other data.
    waiting: Vec<(Declaration<'a>, Sheet, usize)>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    fn file(&mut self, input: &Input, sources: &mut Sources) {
        let read = format::read(input, &self.declarations, sources).and_then(|content| match content {
            Content::Json(document) => keyed_by_name(document, sources),
            Content::Csv(sheet) => {
                csv::table::read(&sheet, sources.text(sheet.file), &self.declarations, self.diagnostics)
            }
        });
        match read {
            Ok(document) => {
                self.entries(document.node(NodeId::default(), sources));
                self.data.documents.push(document);
            }
            Err(diagnostic) => self.lose(diagnostic),
        }
    }

    /// Reports an input that could have given any name.
    fn lose(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
        self.data.is_incomplete = true;
    }

    /// Notes what an object gives; it belongs to the document that is added next.
    fn entries(&mut self, object: Node<'_>) {
        let mut unknown = 0;
        for (key, value) in object.pairs() {
            match self.declarations.get(key.text()) {
                Some(declaration) => self.give(declaration, key.span(), Ok(value.id())),
                None if unknown == ERROR_LIMIT => {}
                None => {
                    unknown += 1;
                    let refusal = self.declarations.refusal(key.text(), key.span()).into();
                    self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..refusal });
                }
            }
        }
    }

    fn give(&mut self, declaration: Declaration<'_>, span: Span, node: Result<NodeId, Reported>) {
        let Declaration { slot, name, .. } = declaration;
        let document = self.data.documents.len();
        let mut given =
            node.map(|node| Given { name: name.text.clone(), declaration: name.span, document, node });
        if let Some(first) = self.named.insert(slot, span) {
            if self.data.given.get(&slot).is_some_and(Result::is_ok) {
                let error =
                    SourceError::GivenTwice { span, first, name: name.text.clone(), declaration: name.span };
                self.diagnostics.push(error.into());
            }
            given = Err(Reported);
        }
        self.data.given.insert(slot, given);
    }

    fn define(&mut self, define: &str, sources: &mut Sources) {
        let text = with_plain_line_ends(define.to_owned());
        let argument = sources.add("-D", text.clone());
        let whole = Span::new(argument, 0, text.len());
        let Some((name, value)) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()) else {
            return self.lose(SourceError::NotADefinition { span: whole }.into());
        };
        let name_span = Span::new(argument, 0, name.len());
        let name = normalized(name.trim());
        let Some(declaration) = self.declarations.get(&name) else { return self.misnamed(&name, name_span) };
        let read = match (declaration.role, value.strip_prefix('@')) {
            (Role::Faulty, _) => return,
            _ if value == "@" || (value.is_empty() && declaration.name.ty != Type::Str) => {
                Err(SourceError::NoValue { span: whole, name }.into())
            }
            (_, Some(path)) => self
                .read_one(path, declaration, sources)
                .map_err(|error| if error.labels.is_empty() { error.label(whole, "") } else { error }),
            (_, None) => {
                let file = sources.add(format!("-D {name}"), value.to_owned());
                constant::read(file, value, &declaration, &self.declarations)
                    .map(|read| (read, NodeId::default()))
            }
        };
        match read {
            Ok((document, node)) => {
                self.give(declaration, name_span, Ok(node));
                self.data.documents.push(document);
            }
            Err(diagnostic) => {
                self.diagnostics.push(diagnostic.label(declaration.name.span, "declared here"));
                self.give(declaration, name_span, Err(Reported));
            }
        }
    }

    /// Reads the file of `-D name=@FILE`, for the document that is added next.
    fn read_one(
        &mut self,
        path: &str,
        declaration: Declaration<'a>,
        sources: &mut Sources,
    ) -> Result<(Document, NodeId), Diagnostic> {
        let input = if path == "-" { Input::Stdin } else { Input::File(path.into()) };
        let sheet = match format::read(&input, &self.declarations, sources)? {
            Content::Csv(sheet) => sheet,
            Content::Json(document) => {
                let node =
                    value_of(document.node(NodeId::default(), sources), &declaration, &self.declarations);
                return Ok((document, node));
            }
        };
        let mut document = Document::new(sheet.file);
        document.push_written(Form::Null, Span::new(sheet.file, 0, 0));
        match csv::Array::of(&declaration, &self.declarations) {
            Some(array) => {
                // This first reading serves only to find members.
                if array.has_members() {
                    document =
                        csv::read_array(&sheet, sources.text(sheet.file), &array, None, &mut Vec::new())?;
                }
                self.data.sheets.insert(declaration.slot, (sheet, array));
            }
            None => self.waiting.push((declaration, sheet, self.data.documents.len())),
        }
        Ok((document, NodeId::default()))
    }

    /// Enums go first, since their members tell the other files' headers from data.
    fn read_waiting(&mut self, sources: &Sources) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_by_key(|(declaration, ..)| !matches!(declaration.role, Role::Enum { .. }));
        for (declaration, sheet, position) in waiting {
            let enums = self.known_enums(&declaration, sources);
            match csv::read_value(&sheet, sources.text(sheet.file), &declaration, &enums, self.diagnostics) {
                Ok(document) => self.data.documents[position] = document,
                Err(error) => {
                    self.diagnostics.push(error.label(declaration.name.span, "declared here"));
                    self.data.given.insert(declaration.slot, Err(Reported));
                }
            }
        }
    }

    fn known_enums(&self, target: &Declaration<'_>, sources: &Sources) -> csv::Enums {
        let mut enums = csv::Enums::default();
        for Declaration { slot, name, role } in self.declarations.iter() {
            let Role::Enum { members: declared, open } = role else { continue };
            enums.names.insert(slot, name.text.clone());
            let found = match self.data.given.get(&slot) {
                _ if slot == target.slot || !members::mentions(&target.name.ty, slot) => None,
                _ if !open => Some(Vec::new()),
                Some(Ok(given)) => Some(self.data.node(given, sources).items().map(Node::text).collect()),
                _ => self.users(slot, sources).ok().and_then(|users| members::keyed(slot, declared, &users)),
            };
            if let Some(found) = found {
                enums
                    .members
                    .insert(slot, declared.iter().map(String::as_str).chain(found).map(folded).collect());
            }
        }
        enums
    }

    fn misnamed(&mut self, name: &str, span: Span) {
        self.diagnostics.push(self.declarations.refusal(name, span).into());
        // That the name which was meant has no value is the same mistake.
        if let Some(meant) = self.declarations.nearest(name) {
            self.data.given.entry(meant.slot).or_insert(Err(Reported));
        }
    }

    fn enums(&mut self, sources: &Sources) {
        for declaration in self.declarations.iter() {
            let Role::Enum { members: declared, open } = declaration.role else { continue };
            let found = match self.data.given.get(&declaration.slot) {
                Some(Ok(given)) => {
                    let node = self.data.node(given, sources);
                    let mut typing = Typing::new(&given.name, given.declaration);
                    let listed = members::listed(node, declared, &mut typing);
                    if !open && typing.errors.is_empty() && listed != declared {
                        typing.fail(node, ValueError::ClosedEnum);
                    }
                    typing.finish(Some(listed), self.diagnostics)
                }
                Some(Err(Reported)) => Err(Reported),
                None if open => self.users(declaration.slot, sources).map(|users| {
                    members::keyed(declaration.slot, declared, &users)
                        .or_else(|| members::used(declaration.slot, declared, &users))
                }),
                None => continue,
            };
            if let Some(found) = found.transpose() {
                let all = found.map(|found| joined(declared, &found));
                self.data.members.insert(declaration.slot, all);
            }
        }
    }

    /// The given parameters that may hold members of an enum, in the order of the data.
    fn users<'s>(
        &'s self,
        enumeration: Slot,
        sources: &'s Sources,
    ) -> Result<Vec<(Declaration<'a>, Node<'s>)>, Reported> {
        if self.data.is_incomplete {
            return Err(Reported);
        }
        let mut users = Vec::new();
        for parameter in self.declarations.iter() {
            let may_use =
                matches!(parameter.role, Role::Faulty) || members::mentions(&parameter.name.ty, enumeration);
            match self.data.given.get(&parameter.slot) {
                Some(Ok(given)) if may_use && !matches!(parameter.role, Role::Faulty) => {
                    users.push((parameter, self.data.node(given, sources)));
                }
                Some(_) if may_use => return Err(Reported),
                _ => {}
            }
        }
        users.sort_by_key(|(_, node)| node.span());
        Ok(users)
    }
}

/// The data may repeat members that the model lists.
fn joined(declared: &[String], found: &[&str]) -> Vec<String> {
    let all: IndexSet<_> = declared.iter().map(String::as_str).chain(found.iter().copied()).collect();
    all.into_iter().map(str::to_owned).collect()
}

fn keyed_by_name(document: Document, sources: &Sources) -> Result<Document, Diagnostic> {
    let root = document.node(NodeId::default(), sources);
    match root.form() {
        Form::Object => Ok(document),
        _ => Err(SourceError::NotAnObject { span: root.place(), found: root.describe() }.into()),
    }
}

/// The JSON of `-D name=@FILE` holds the value alone, or an object keyed by name.
fn value_of(root: Node<'_>, declaration: &Declaration<'_>, declarations: &Declarations<'_>) -> NodeId {
    let mut named =
        root.pairs().filter(|(key, _)| root.form() == Form::Object && key.text() == declaration.name.text);
    // The name might also be one of the array's own keys.
    let could_be_index = matches!(declaration.layout().0.first(), Some(Type::Member(_) | Type::Str));
    let has_only_names = || root.pairs().all(|(key, _)| declarations.get(key.text()).is_some());
    match (named.next(), named.next()) {
        (Some((_, value)), None) if !could_be_index || (value.form().holds_items() && has_only_names()) => {
            value.id()
        }
        _ => root.id(),
    }
}
