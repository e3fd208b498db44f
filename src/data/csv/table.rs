//! Reads a table: index columns, then a column for each parameter.

use rustc_hash::FxHashMap;

use super::cell::folded;
use super::error::CsvError;
use super::sheet::{Cell, Row, Sheet};
use super::writer::Writer;
use crate::check::ir::Type;
use crate::data::ERROR_LIMIT;
use crate::data::declarations::{Declaration, Declarations, Role};
use crate::data::document::{Document, Form, normalized};
use crate::diagnostic::Diagnostic;

/// How far down the header may be.
pub(super) const TITLE_LIMIT: usize = 50;

/// A column that gives a parameter or an enum.
type Column<'d> = (usize, Declaration<'d>);

/// The result is an object keyed by name.
pub(in crate::data) fn read(
    sheet: &Sheet,
    text: &str,
    declarations: &Declarations<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Document, Diagnostic> {
    let mut writer = Writer::new(sheet, text);
    let names = Names::of(declarations);
    let Some((position, header)) = names.find_header(writer.rows()) else {
        return Err(names.missing_header(&writer).into());
    };
    let columns = names.columns(header);
    let rank = columns.iter().map(|(_, declared)| rank_of(declared)).max().unwrap_or(0);
    let body = writer.rows().skip(position + 1).filter(|row| !row.repeats(header));
    names.check_header(header, &columns, rank)?;
    body.clone().try_for_each(|row| row.require_width(header.width()))?;
    if let (Some(last), Some(index)) = (body.clone().skip(1).last(), columns[0].1.layout().0.first())
        && may_be_total(last.cell(0), index, declarations)
    {
        last.cell(0).refuse_total()?;
    }
    let unread =
        (0..header.width()).filter(|column| columns.binary_search_by_key(column, |read| read.0).is_err());
    let unread = unread.filter_map(|column| {
        names.unread(header.cell(column), column < rank, || {
            body.clone().any(|row| !row.cell(column).is_empty())
        })
    });
    warnings.extend(unread.take(ERROR_LIMIT).map(Diagnostic::from));
    warnings.extend(footer(&writer).filter(|_| rank > 0).map(Diagnostic::from));
    writer.group(Form::Object, header.span(), |writer| {
        columns.iter().try_for_each(|column| write_column(writer, header, body.clone(), column))
    })?;
    Ok(writer.document)
}

/// Words alone below an empty row, at the end of the file, would become a member with defaults.
fn footer(writer: &Writer<'_>) -> Option<CsvError> {
    let rows = writer.sheet.all_rows(writer.text);
    let (above, last) = rows.clone().zip(rows.skip(1)).filter(|(_, row)| row.width() > 0).last()?;
    let note = last.cell(0);
    (above.width() == 0 && last.width() == 1 && note.written.contains(' '))
        .then(|| CsvError::Footer { span: note.span, text: note.shown() })
}

/// A label is no line of totals if the model itself lists it as a member.
fn may_be_total(label: Cell<'_>, index: &Type, declarations: &Declarations<'_>) -> bool {
    !declarations.members_of(index).iter().any(|member| label.is_named(member))
}

fn rank_of(declared: &Declaration<'_>) -> usize {
    declared.layout().0.len()
}

fn write_column<'a>(
    writer: &mut Writer<'a>,
    header: Row<'a>,
    body: impl Iterator<Item = Row<'a>>,
    &(column, declared): &Column<'_>,
) -> Result<(), CsvError> {
    let (span, name) = (header.cell(column).span, &declared.name.text);
    writer.document.push_text(Form::Word, span, name);
    let (indexes, element) = declared.layout();
    if !indexes.is_empty() {
        writer.group(Form::Rows, span, |writer| {
            body.for_each(|row| writer.indexed(row, indexes.len(), column, element))
        });
        return Ok(());
    }
    let cells: Vec<_> = body.map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect();
    match (element, cells.as_slice()) {
        (_, [cell]) if !matches!(declared.role, Role::Enum { .. }) => writer.value(*cell, element),
        (Type::Set(item) | Type::Array { element: item, .. }, _) => {
            writer.list(span, cells.into_iter(), item)
        }
        (_, []) => writer.document.push_written(Form::Blank, span),
        _ if matches!(declared.role, Role::Faulty) => writer.document.push_written(Form::Blank, span),
        _ => return Err(writer.misfit(name, "one value below its header")),
    }
    Ok(())
}

/// Matches headers with the model's parameters and enums.
struct Names<'a, 'd> {
    declarations: &'a Declarations<'d>,
    by_folded: FxHashMap<String, Vec<Declaration<'d>>>,
}

impl<'a, 'd> Names<'a, 'd> {
    fn of(declarations: &'a Declarations<'d>) -> Self {
        let mut by_folded = FxHashMap::<_, Vec<_>>::default();
        for declared in declarations.iter().filter(|declared| !matches!(declared.role, Role::Other(_))) {
            by_folded.entry(folded(&declared.name.text)).or_default().push(declared);
        }
        Self { declarations, by_folded }
    }

    /// The parameters that a header may mean, or failing those the enums: `Shift` may head `shift`.
    fn matching(&self, header: Cell<'_>) -> Vec<Declaration<'d>> {
        let loose = self.by_folded.get(&folded(header.written)).map_or(&[][..], Vec::as_slice);
        let parameters: Vec<_> = loose.iter().copied().filter(|declared| !is_enum(declared)).collect();
        match self.declarations.get(&normalized(header.written)) {
            Some(exact) if !is_enum(&exact) || parameters.is_empty() => vec![exact],
            _ if parameters.is_empty() => loose.to_vec(),
            _ => parameters,
        }
    }

    /// What a row would give as the header. Enums count only in a table with no arrays.
    fn columns(&self, row: Row<'_>) -> Vec<Column<'d>> {
        let named = row
            .cells()
            .enumerate()
            .filter_map(|(column, cell)| Some((column, *self.matching(cell).first()?)));
        let mut columns: Vec<_> = named.filter(|(column, declared)| *column >= rank_of(declared)).collect();
        let rank = columns.iter().map(|(_, declared)| rank_of(declared)).max().unwrap_or(0);
        let only_enums = columns.len() == row.filled();
        columns.retain(|(column, declared)| {
            *column >= rank && (!is_enum(declared) || (rank == 0 && only_enums))
        });
        columns
    }

    /// The row that gives the most, arrays first. A title may name a parameter too, so the later of equals
    /// wins, unless data lies between them or the later could be data itself.
    fn find_header<'r>(&self, rows: impl Iterator<Item = Row<'r>>) -> Option<(usize, Row<'r>)> {
        let (mut best, mut best_score, mut has_data) = (None, (0, 0), false);
        for (position, row) in rows.take(TITLE_LIMIT).enumerate() {
            let columns = self.columns(row);
            let score = (columns.iter().filter(|(_, declared)| rank_of(declared) > 0).count(), columns.len());
            let is_no_data = columns
                .iter()
                .any(|(_, declared)| matches!(declared.layout().1, Type::Int | Type::Real | Type::Bool));
            if score > best_score || (score == best_score && is_no_data && !has_data) {
                (best, best_score, has_data) = (Some((position, row)), score, false);
            } else {
                has_data |= row.filled() > 1;
            }
        }
        best
    }

    fn missing_header(&self, writer: &Writer<'_>) -> CsvError {
        let top = || writer.rows().take(TITLE_LIMIT);
        let misplaced = top().flat_map(Row::cells).find_map(|cell| {
            let array = self.matching(cell).into_iter().find(|declared| rank_of(declared) > 0)?;
            Some(CsvError::IndexNotFirst { span: cell.span, name: array.name.text.clone() })
        });
        misplaced.unwrap_or_else(|| {
            let mut cells = top().flat_map(|row| row.cells().skip(1).take(TITLE_LIMIT));
            CsvError::NoHeader {
                span: writer.start(),
                suggestion: cells.find_map(|cell| self.suggestion(cell)),
            }
        })
    }

    fn check_header(&self, header: Row<'_>, columns: &[Column<'_>], indexes: usize) -> Result<(), CsvError> {
        for (column, declared) in columns {
            let (cell, rank) = (header.cell(*column), rank_of(declared));
            if let [first, second, ..] = self.matching(cell)[..] {
                let names = [first, second].map(|declared| declared.name.text.clone());
                return Err(CsvError::AmbiguousHeader { span: cell.span, text: cell.shown(), names });
            }
            if rank != indexes && !matches!(declared.role, Role::Faulty) {
                let (name, declaration) = (declared.name.text.clone(), declared.name.span);
                return Err(CsvError::MixedDimensions { span: cell.span, name, rank, indexes, declaration });
            }
        }
        Ok(())
    }

    fn unread(&self, header: Cell<'_>, is_index: bool, has_values: impl Fn() -> bool) -> Option<CsvError> {
        let span = header.span;
        if is_index {
            let is_misplaced = |declared: &Declaration<'_>| {
                rank_of(declared) > 0 && !matches!(declared.layout().1, Type::Member(_) | Type::Str)
            };
            let name = self.matching(header).into_iter().find(is_misplaced)?.name.text.clone();
            return Some(CsvError::ParameterAsIndex { span, name });
        }
        (!header.is_empty() || has_values()).then(|| CsvError::UnreadColumn {
            span,
            text: header.shown(),
            suggestion: self.suggestion(header),
        })
    }

    /// Also looks at the header without a unit, as in `length (days)`.
    fn suggestion(&self, header: Cell<'_>) -> Option<String> {
        let bare = header.written.split(['(', '[']).next()?.trim();
        let near = self.declarations.nearest(bare).filter(|near| !bare.is_empty() && !is_enum(near))?;
        Some(near.name.text.clone())
    }
}

fn is_enum(declared: &Declaration<'_>) -> bool {
    matches!(declared.role, Role::Enum { .. })
}
