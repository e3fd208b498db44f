//! Copies cells into a document, and splits those that stand for several values.

use super::cell::{is_grouped_number, unmarked};
use super::error::TableError;
use super::sheet::{CsvCell, CsvRow, InputSheet};
use super::{Unread, UnreadKind};
use crate::base::diagnostic::Span;
use crate::lang::check::ir::Type;
use crate::lang::data::document::{DataTree, Decimals, NodeForm};

pub(super) struct DocWriter<'a> {
    pub(super) sheet: &'a InputSheet,
    /// Those of the sheet that hold something.
    pub(super) rows: &'a [CsvRow<'a>],
    pub(super) document: DataTree,
    pub(super) unread: Vec<Unread>,
    /// The warning for a header that names nothing in the model.
    pub(super) guessed_header: Option<TableError>,
}

impl<'a> DocWriter<'a> {
    pub(super) fn new(sheet: &'a InputSheet, rows: &'a [CsvRow<'a>]) -> Self {
        let mut document = DataTree::new(sheet.file);
        document.decimals = sheet.decimals;
        Self { sheet, rows, document, unread: Vec::new(), guessed_header: None }
    }

    /// Where a message about the whole sheet points.
    pub(super) fn start(&self) -> Span {
        self.sheet.start()
    }

    pub(super) fn misfit(&self, name: &str, expected: impl Into<String>) -> TableError {
        let size = [self.rows.len(), self.rows.iter().map(|row| row.width()).max().unwrap_or(0)];
        TableError::Layout { span: self.start(), name: name.to_owned(), expected: expected.into(), size }
    }

    /// Notes a name under which nothing is read.
    pub(super) fn leave(&mut self, name: CsvCell<'_>, is_column: bool) {
        let kind = if is_column { UnreadKind::Column } else { UnreadKind::Key };
        self.unread.push(Unread { span: name.span, name: name.text.to_owned(), kind });
    }

    pub(super) fn group<T>(&mut self, form: NodeForm, span: Span, fill: impl FnOnce(&mut Self) -> T) -> T {
        let node = self.document.open(form, span.start);
        let result = fill(self);
        self.document.close(node, span.end);
        result
    }

    pub(super) fn list<'c>(&mut self, span: Span, cells: impl Iterator<Item = CsvCell<'c>>, item: &Type) {
        self.group(NodeForm::List, span, |builder| cells.for_each(|cell| builder.value(cell, item)));
    }

    /// Leaves out the rows in which all these columns are empty, as they are beside a longer table.
    pub(super) fn indexed_rows(
        &mut self,
        span: Span,
        rows: &[CsvRow<'_>],
        indexes: &[usize],
        value: usize,
        ty: &Type,
    ) {
        let is_filled =
            |row: &&CsvRow<'_>| indexes.iter().chain([&value]).any(|&column| !row.cell(column).is_empty());
        self.group(NodeForm::Rows, span, |builder| {
            for row in rows.iter().filter(is_filled) {
                builder.group(NodeForm::List, row.span(), |builder| {
                    indexes.iter().for_each(|&column| builder.single(row.cell(column)));
                    builder.value(row.cell(value), ty);
                });
            }
        });
    }

    pub(super) fn single(&mut self, cell: CsvCell<'_>) {
        let form = if cell.is_empty() { NodeForm::Blank } else { NodeForm::Cell };
        self.document.push_text(
            form,
            cell.span,
            &if self.sheet.is_typed { cell.text.into() } else { unmarked(cell.text) },
        );
    }

    pub(super) fn value(&mut self, cell: CsvCell<'_>, ty: &Type) {
        let item = match ty {
            _ if cell.is_empty() => return self.single(cell),
            Type::Set(item) | Type::Array { element: item, .. } => item,
            Type::Tuple(_) => &Type::Unknown,
            _ => return self.single(cell),
        };
        let keeps_commas = (*item == Type::Real && self.sheet.decimals != Decimals::Point)
            || (matches!(item, Type::Int | Type::Real) && is_grouped_number(cell.text));
        let (mut pieces, is_marked) = pieces(cell, keeps_commas);
        // Spaces separate numbers and truth values, and the parts of a tuple that has no other marks.
        if matches!(item, Type::Int | Type::Real | Type::Bool) || (*item == Type::Unknown && !is_marked) {
            pieces = pieces
                .into_iter()
                .flat_map(|piece| if piece.is_empty() { vec![piece] } else { words(piece) })
                .collect();
        }
        self.document.has_marks |= is_marked && matches!(item, Type::Member(_));
        self.group(NodeForm::List, cell.span, |builder| {
            for (at, piece) in pieces.into_iter().enumerate() {
                match (ty, item) {
                    (Type::Tuple(parts), _) => builder.value(piece, parts.get(at).unwrap_or(item)),
                    (Type::Set(_), _) if piece.is_empty() => {}
                    (_, Type::Member(_)) if !is_marked && piece.text.contains(char::is_whitespace) => {
                        builder.group(NodeForm::Phrase, piece.span, |builder| {
                            [piece].into_iter().chain(words(piece)).for_each(|word| builder.single(word));
                        });
                    }
                    _ => builder.value(piece, item),
                }
            }
        });
    }
}

fn words(cell: CsvCell<'_>) -> Vec<CsvCell<'_>> {
    cell.text.split_whitespace().map(|text| CsvCell { text, ..cell }).collect()
}

/// The items of a cell, and whether brackets or separators mark them. Brackets and quotes are as Python's.
fn pieces(cell: CsvCell<'_>, keeps_commas: bool) -> (Vec<CsvCell<'_>>, bool) {
    let is_between = |cell: CsvCell<'_>, pairs: &[[char; 2]]| {
        cell.text.len() > 1
            && pairs
                .iter()
                .any(|&[opening, closing]| cell.text.starts_with(opening) && cell.text.ends_with(closing))
    };
    let is_bracketed = is_between(cell, &[['{', '}'], ['[', ']'], ['(', ')']]);
    let (mut start, mut depth, mut quote, mut pieces) = (0, 0, None, Vec::new());
    let inner = match cell.text {
        "set()" => cell.part(0, 0),
        text if is_bracketed => cell.part(1, text.len() - 1),
        _ => cell,
    };
    for (at, character) in inner.text.char_indices() {
        match character {
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != character),
            '\'' | '"' if is_bracketed && inner.part(start, at).is_empty() => quote = Some(character),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ',' if keeps_commas && !inner.text[at + 1..].starts_with(' ') => {}
            ',' | ';' | '|' | '\n' if depth == 0 => {
                pieces.push(inner.part(start, at));
                start = at + 1;
            }
            _ => {}
        }
    }
    if depth != 0 {
        // With brackets that do not pair up, the cell is one item, and fails as that.
        return (vec![cell], true);
    }
    let is_quoted = |piece| is_between(piece, &[['\''; 2], ['"'; 2]]);
    pieces.extend(Some(inner.part(start, inner.text.len())).filter(|last| !last.is_empty()));
    let is_marked = start > 0 || pieces.iter().any(|&piece| is_quoted(piece));
    let unquoted = pieces
        .into_iter()
        .map(|piece| if is_quoted(piece) { piece.part(1, piece.text.len() - 1) } else { piece });
    (unquoted.collect(), is_marked)
}
