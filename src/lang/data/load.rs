//! Reads every `-D` and data file, and decides which of them gives each name.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::declarations::{DataRole, Declaration, Declarations};
use super::document::{DataTree, Datum, NodeForm, NodeId};
use super::error::{SourceError, ValueError};
use super::format::{self, Content};
use super::table::cell::is_same_name;
use super::table::{self, InputSheet, KnownMembers, Schema, Unread, UnreadKind};
use super::typing::Typing;
use super::{Data, DataInputs, ERROR_LIMIT, Given, change, constant, members, workbook};
use crate::base::diagnostic::{Diag, Reported, Sources, Span};
use crate::base::input::{Input, with_plain_line_ends};
use crate::lang::check::ir::{Program, SlotId, Type};
use crate::lang::syntax::normalised;

impl Data {
    pub(crate) fn load(
        program: &Program,
        inputs: &DataInputs,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Data {
        let declarations = Declarations::of(program, sources);
        let mut loader = DataLoader {
            inputs,
            declarations,
            unread: Vec::new(),
            data: Data::default(),
            named: FxHashMap::default(),
            waiting: Vec::new(),
            diagnostics,
        };
        for input in &inputs.files {
            loader.file(input, sources).unwrap_or_else(|error| loader.lose(error));
        }
        // A `-D` replaces what a file gave, and clashes only with another `-D`.
        loader.named.clear();
        inputs.defines.iter().for_each(|define| loader.define(define, sources));
        loader.read_waiting(sources);
        loader.enums(sources);
        loader.report_unread();
        loader.data
    }
}

struct DataLoader<'a> {
    inputs: &'a DataInputs,
    /// For each file, its unknown names. How grave they are depends on what the other inputs give.
    unread: Vec<Vec<Unread>>,
    declarations: Declarations<'a>,
    data: Data,
    /// Where each name was first given.
    named: FxHashMap<SlotId, Span>,
    /// The sheets that each hold one parameter, with their places in `documents`. Their headers depend on the other data.
    waiting: Vec<(Declaration<'a>, InputSheet, usize)>,
    diagnostics: &'a mut Vec<Diag>,
}

impl<'a> DataLoader<'a> {
    fn file(&mut self, input: &Input, sources: &mut Sources) -> Result<(), Diag> {
        let sheet = match format::read(input, self.inputs, &self.declarations, sources)? {
            Content::Workbook(sheets) => return self.workbook(input, sheets, sources),
            Content::Table(sheet) => sheet,
            Content::Json(document) => match table::sheet_of(document.node(NodeId::default(), sources)) {
                Some(sheet) => sheet,
                None => {
                    let document = keyed_by_name(document, sources)?;
                    let span = document.node(NodeId::default(), sources).place();
                    return self
                        .give_named(document, Vec::new(), sources)
                        .map_err(|it| self.nothing_read(&it, SourceError::NoKeyRead { span }));
                }
            },
        };
        let (document, unread) = table::read_named(&sheet, &self.declarations)?;
        let span = document.node(NodeId::default(), sources).place();
        self.give_named(document, unread, sources)
            .map_err(|it| self.nothing_read(&it, SourceError::NoColumnRead { span }))
    }

    /// Takes what an object keyed by name gives. If that is nothing, the error has all the names in it.
    fn give_named(
        &mut self,
        document: DataTree,
        mut unread: Vec<Unread>,
        sources: &Sources,
    ) -> Result<(), Vec<Unread>> {
        let mut gives_any = false;
        for (key, value) in document.node(NodeId::default(), sources).pairs() {
            if let Some(declaration) = self.declarations.get(key.text()) {
                self.give(declaration, key.span(), Ok(value.id()));
                gives_any = true;
            } else {
                unread.push(Unread { span: key.span(), name: key.text().to_owned(), kind: UnreadKind::Key });
            }
        }
        if !gives_any {
            return Err(unread);
        }
        self.unread.push(unread);
        self.data.documents.push(document);
        Ok(())
    }

    /// The error for a file that gives nothing, unless a slip explains that.
    fn nothing_read(&self, names: &[Unread], otherwise: SourceError) -> Diag {
        let slip = |name: &Unread| {
            Some(self.declarations.slip_of(&name.name, |_| true)?.misspelt_as(&name.name, name.span))
        };
        names.iter().find_map(slip).unwrap_or(otherwise).into()
    }

    fn workbook(
        &mut self,
        input: &Input,
        sheets: Vec<(String, InputSheet)>,
        sources: &Sources,
    ) -> Result<(), Diag> {
        let (before, mut idle) = (self.data.documents.len(), Vec::new());
        for (name, sheet) in sheets {
            let span = sheet.start();
            if let Some(declaration) = table::owner(&name, &sheet, &self.declarations) {
                self.give(declaration, span, Ok(NodeId::default()));
                let placeholder = self.wait(declaration, sheet);
                self.data.documents.push(placeholder);
            } else if !sheet.is_empty() {
                match table::read_named(&sheet, &self.declarations) {
                    Ok((document, unread)) => {
                        let Err(cells) = self.give_named(document, unread, sources) else { continue };
                        idle.push(Unread { span, name, kind: UnreadKind::Sheet });
                        idle.extend(cells.into_iter().map(|cell| Unread { kind: UnreadKind::Note, ..cell }));
                    }
                    Err(error) => self.lose(error),
                }
            }
        }
        if self.data.documents.len() == before && !self.data.is_incomplete {
            return Err(self.nothing_read(&idle, SourceError::NoSheetRead { name: input.name() }));
        }
        self.unread.push(idle);
        Ok(())
    }

    /// Keeps a sheet for later, and gives a document to add next in its place.
    fn wait(&mut self, declaration: Declaration<'a>, sheet: InputSheet) -> DataTree {
        let mut document = DataTree::new(sheet.file);
        document.push_written(NodeForm::Null, Span::new(sheet.file, 0, 0));
        self.waiting.push((declaration, sheet, self.data.documents.len()));
        document
    }

    /// A slip for a name that nothing gives is an error, so that no default takes its place.
    fn report_unread(&mut self) {
        for names in std::mem::take(&mut self.unread) {
            let mut warnings = 0;
            for unread in names {
                let is_wanting = |declared: &Declaration<'_>| {
                    let is_settled = matches!(declared.role, DataRole::Enum { open, .. }
if !open || self.data.members.contains_key(&declared.slot));
                    !is_settled && !self.data.is_incomplete && !self.data.given.contains_key(&declared.slot)
                };
                if let Some(meant) = self.declarations.slip_of(&unread.name, is_wanting) {
                    self.diagnostics.push(meant.misspelt_as(&unread.name, unread.span).into());
                    self.data.given.insert(meant.slot, Err(Reported));
                    self.data.members.insert(meant.slot, Err(Reported));
                } else if warnings < ERROR_LIMIT && unread.kind != UnreadKind::Note {
                    warnings += 1;
                    let refusal = || self.declarations.refusal(&unread.name, unread.span).into();
                    let diagnostic =
                        if unread.kind == UnreadKind::Key { refusal() } else { unread.warning() };
                    self.diagnostics.push(Diag { is_warning: true, ..diagnostic });
                }
            }
        }
    }

    /// Reports an input that could have given any name.
    fn lose(&mut self, diagnostic: Diag) {
        self.diagnostics.push(diagnostic);
        self.data.is_incomplete = true;
    }

    /// The node belongs to the document that is added next.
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
        let Some(equals) = change::unquoted(&text, '=').next().filter(|&at| !text[..at].trim().is_empty())
        else {
            return self.lose(SourceError::NotADefinition { span: whole }.into());
        };
        let (name, value) = (text[..equals].split('[').next().unwrap_or_default(), &text[equals + 1..]);
        let (name_span, is_element) = (Span::new(argument, 0, name.len()), name.len() < equals);
        let name = normalised(name.trim());
        let Some(declaration) = self.declarations.get(&name) else { return self.misnamed(&name, name_span) };
        let read = match (declaration.role, value.strip_prefix('@')) {
            (DataRole::Faulty, _) => return,
            _ if is_element => {
                match change::read(argument, &text, equals, &declaration, &self.declarations) {
                    Ok(document) => {
                        let (declared, node) = (declaration.name.span, NodeId::default());
                        let change =
                            Given { name, declaration: declared, document: self.data.documents.len(), node };
                        self.data.changes.entry(declaration.slot).or_default().push(change);
                        self.data.documents.push(document);
                    }
                    Err(error) => self.diagnostics.push(error),
                }
                return;
            }
            _ if value == "@" || (value.is_empty() && declaration.name.ty != Type::Str) => {
                Err(SourceError::NoValue { span: whole, name }.into())
            }
            (_, Some(path)) => self
                .read_one(path, declaration, sources)
                .map_err(|error| if error.labels.is_empty() { error.label(whole, "") } else { error }),
            (_, None) => {
                let file = sources.add(format!("-D {name}"), value.to_owned());
                self.data.in_place.push(file);
                constant::append(
                    DataTree::new(file),
                    value,
                    0,
                    &declaration.name.ty,
                    &declaration,
                    &self.declarations,
                )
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
    ) -> Result<(DataTree, NodeId), Diag> {
        let is_workbook = |&at: &usize| Input::File(path[..at].into()).is_workbook();
        let mark = path.match_indices('#').map(|it| it.0).find(is_workbook);
        let (path, chosen) = mark.map_or((path, None), |at| (&path[..at], Some(&path[at + 1..])));
        let input = if path == "-" { Input::Stdin } else { Input::File(path.into()) };
        let sheet = match format::read(&input, self.inputs, &self.declarations, sources)? {
            Content::Table(sheet) => sheet,
            Content::Workbook(mut sheets) => {
                sheets.retain(|it| chosen.is_some() || !it.1.is_empty());
                let is_own = |name: &&String| is_same_name(name, &declaration.name.text) || sheets.len() == 1;
                let own =
                    sheets.iter().map(|it| &it.0).find(is_own).unwrap_or(&declaration.name.text).clone();
                workbook::choose(sheets, chosen.unwrap_or(&own), &input)?
            }
            Content::Json(document) => {
                let root = document.node(NodeId::default(), sources);
                let has_column = || {
                    root.items().take(1).flat_map(Datum::pairs).any(|it| it.0.text() == declaration.name.text)
                };
                match (declaration.is_array() && has_column()).then(|| table::sheet_of(root)).flatten() {
                    Some(sheet) => sheet,
                    None => {
                        let node = value_of(root, &declaration, &self.declarations);
                        return Ok((document, node));
                    }
                }
            }
        };
        Ok((self.wait(declaration, sheet), NodeId::default()))
    }

    /// Enums go first, then arrays, since the members that they give tell other headers from data.
    fn read_waiting(&mut self, sources: &Sources) {
        let mut waiting = std::mem::take(&mut self.waiting);
        // A `-D` may have replaced what a sheet gave.
        waiting.retain(|(declaration, _, position)| {
            matches!(self.data.given.get(&declaration.slot), Some(Ok(given)) if given.document == *position)
        });
        waiting.sort_by_key(|(declaration, ..)| (!declaration.is_enum(), !declaration.is_array()));
        for (declaration, sheet, position) in waiting {
            let target =
                Schema::of(&declaration, &self.declarations, &self.known_members(&declaration, sources));
            let read = if !target.is_array() {
                Some(table::read_one(&sheet, &target, None, self.diagnostics))
            } else {
                // An array is read once its shape is known. This first reading serves only to find members.
                let has_members =
                    self.declarations.iter().any(|it| members::mentions(&declaration.name.ty, it.slot));
                let read = has_members.then(|| table::read_one(&sheet, &target, None, &mut Vec::new()));
                self.data.sheets.insert(declaration.slot, (sheet, target));
                read
            };
            match read {
                Some(Ok(document)) => self.data.documents[position] = document,
                Some(Err(error)) => {
                    self.diagnostics.push(error.label(declaration.name.span, "declared here"));
                    self.data.given.insert(declaration.slot, Err(Reported));
                }
                None => {}
            }
        }
    }

    fn known_members<'s>(&'s self, target: &Declaration<'_>, sources: &'s Sources) -> KnownMembers<'s> {
        let known = self.declarations.iter().filter_map(|Declaration { slot, role, .. }| {
            let DataRole::Enum { members: declared, open: true } = role else { return None };
            let found = match self.data.given.get(&slot) {
                _ if slot == target.slot || !members::mentions(&target.name.ty, slot) => return None,
                Some(Ok(given)) => self.data.node(given, sources).items().map(Datum::text).collect(),
                _ => members::keyed(slot, declared, &self.users(slot, sources).ok()?)?.members(),
            };
            Some((slot, found))
        });
        known.collect()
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
            let DataRole::Enum { members: declared, open } = declaration.role else { continue };
            let mut typing = Typing::new(&declaration.name.text, declaration.name.span);
            let found = match self.data.given.get(&declaration.slot) {
                Some(Ok(given)) => {
                    let node = self.data.node(given, sources);
                    let listed = members::listed(node, declared, &mut typing);
                    if !open && typing.errors.is_empty() && listed != declared {
                        typing.fail(node, ValueError::ClosedEnum);
                    }
                    Ok(Some((joined(declared, &listed), node.span().file)))
                }
                Some(Err(Reported)) => Err(Reported),
                None if open => self.users(declaration.slot, sources).map(|users| {
                    let uses = members::keyed(declaration.slot, declared, &users)
                        .or_else(|| members::used(declaration.slot, declared, &users))?;
                    uses.check(&mut typing);
                    Some((joined(declared, &uses.members()), uses.origin.span().file))
                }),
                None => continue,
            };
            if let Some(found) = typing.finish(found, self.diagnostics).flatten().transpose() {
                self.data.members.insert(declaration.slot, found);
            }
        }
    }

    /// The given parameters that may hold members of an enum, in the order of the data.
    fn users<'s>(
        &'s self,
        enumeration: SlotId,
        sources: &'s Sources,
    ) -> Result<Vec<(Declaration<'a>, Datum<'s>)>, Reported> {
        if self.data.is_incomplete {
            return Err(Reported);
        }
        let mut users = Vec::new();
        for parameter in self.declarations.iter() {
            let may_use = matches!(parameter.role, DataRole::Faulty)
                || members::mentions(&parameter.name.ty, enumeration);
            match self.data.given.get(&parameter.slot) {
                Some(Ok(given)) if may_use && !matches!(parameter.role, DataRole::Faulty) => {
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

fn keyed_by_name(document: DataTree, sources: &Sources) -> Result<DataTree, Diag> {
    let root = document.node(NodeId::default(), sources);
    match root.form() {
        NodeForm::Object => Ok(document),
        _ => Err(SourceError::NotAnObject { span: root.place(), found: root.describe() }.into()),
    }
}

/// The JSON of `-D name=@FILE` holds the value alone, or an object keyed by name.
fn value_of(root: Datum<'_>, declaration: &Declaration<'_>, declarations: &Declarations<'_>) -> NodeId {
    let mut named = root
        .pairs()
        .filter(|(key, _)| root.form() == NodeForm::Object && key.text() == declaration.name.text);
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
