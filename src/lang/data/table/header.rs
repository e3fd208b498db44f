//! Tells titles and the header from the data, and finds the column of each field.

use super::TITLE_LIMIT;
use super::builder::DocWriter;
use super::cell::{folded, is_same_name};
use super::error::{TableError, TableResult};
use super::field::{Field, Fit, Schema};
use super::sheet::{CsvCell, CsvRow};
use crate::lang::check::ir::Type;

/// The rows of a sheet that follow its titles.
pub(super) struct CsvTable<'a> {
    pub(super) header: Option<CsvRow<'a>>,
    pub(super) body: Vec<CsvRow<'a>>,
}

impl<'a> CsvTable<'a> {
    /// The first of `rows` is the header, which a printed table may repeat.
    pub(super) fn headed(rows: &[CsvRow<'a>]) -> Self {
        Self {
            header: Some(rows[0]),
            body: rows[1..].iter().copied().filter(|row| !row.repeats(rows[0])).collect(),
        }
    }

    /// A table with a cell for each field in each row, below a header or none.
    pub(super) fn find(builder: &mut DocWriter<'a>, fields: &[&Field], target: &Schema) -> TableResult<Self> {
        let rows = builder.rows;
        let placed: Vec<_> = fields.iter().copied().enumerate().collect();
        let is_data = |at: usize| {
            best_fit(rows[at], fields) >= Fit::Slip
                || rows[at].filled().take(fields.len()).any(|it| recurs(it, &rows[at..]))
        };
        let heads = || (0..rows.len().min(TITLE_LIMIT)).take_while(|&at| !is_data(at));
        let is_header = |&at: &usize| {
            let row = rows[at];
            // Any word could be a way to say yes or no, so one misfit there proves nothing.
            let misfits = row.cells().zip(fields).filter(|(cell, field)| field.fit(*cell) == Fit::No);
            let proof: usize = misfits
                .map(|(_, field)| if field.ty == Type::Bool && fields.len() > 1 { 1 } else { 2 })
                .sum();
            let is_title = || {
                let is_set_off =
                    |next: &CsvRow<'_>| row.is_apart_from(*next) || row.cell(0).text.contains(' ');
                fields.len() == 1 && rows.get(at + 1).is_some_and(is_set_off) && !is_data(at + 1)
            };
            row.width() >= fields.len() && proof >= 2 && at + 1 < rows.len() && !is_title()
        };
        let named = named_header(rows, fields, target);
        if let Some(at) = named.or_else(|| heads().find(is_header)) {
            require_titles(&rows[..=at], &placed)?;
            // With one misfit, the row is one mistyped cell away from data.
            let misfits = rows[at].cells().zip(fields).filter(|(cell, field)| field.fit(*cell) == Fit::No);
            if named.is_none() && misfits.count() == 1 {
                let text = Vec::from_iter(rows[at].cells().map(|cell| cell.text)).join(",");
                let (span, header) = (rows[at].span(), header_of(fields));
                builder.guessed_header = Some(TableError::GuessedHeader { span, text, header });
            }
            return Ok(Self::headed(&rows[at..]));
        }
        let is_title = |&at: &usize| {
            let is_no_row =
                fields[0].fit(rows[at].cell(0)) == Fit::No || !fields[1..].iter().all(|it| it.may_be_empty);
            rows[at].width() == 1 && is_no_row && rows[at..].iter().any(|row| row.width() > 1)
        };
        let titles = heads().take_while(is_title).count();
        if let [first, second, rest @ ..] = &rows[titles..] {
            let is_set_off =
                first.is_apart_from(*second) && rest.first().is_some_and(|it| !second.is_apart_from(*it));
            if (fields.len() > 1 || is_set_off) && !is_data(titles) {
                return Err(TableError::HeaderOrData { span: first.span(), header: header_of(fields) });
            }
        }
        Ok(Self { header: None, body: rows[titles..].to_vec() })
    }

    /// The column of each field: the one whose header names it, or else the next free one before `limit`.
    pub(super) fn columns(&self, fields: &[&Field], limit: usize, name: &str) -> TableResult<Vec<usize>> {
        let Some(header) = self.header else { return Ok((0..fields.len()).collect()) };
        let named = named_columns(header, fields);
        let unnamed: Vec<_> =
            fields.iter().zip(&named).filter(|(_, column)| column.is_none()).map(|it| it.0).collect();
        let mut free: Vec<_> = (0..limit).filter(|&column| !named.contains(&Some(column))).collect();
        let doubt = |field: &Field, column| TableError::WhichColumn {
            span: header.cell(column).span,
            field: field.name().to_owned(),
            name: name.to_owned(),
        };
        let mut skipped = 0;
        while let (Some(field), Some(first)) = (unnamed.first(), self.body.first())
            && free.len() > unnamed.len()
            && is_unheaded(header.cell(free[0]))
            && self.body.iter().all(|row| row.cell(free[0]).text.parse::<u64>().is_ok())
            && (field.ty != Type::Int || field.fit(first.cell(free[1])) != Fit::No)
        {
            if !self.counts_rows(free[0]) {
                return Err(doubt(field, free[0]));
            }
            free.remove(0);
            skipped += 1;
        }
        // Once the named columns are out of order, position says nothing about the others.
        let is_in_order =
            named.iter().enumerate().all(|(at, column)| column.is_none_or(|it| it == at + skipped));
        if let Some(field) = unnamed.first()
            && (free.len() < unnamed.len() || (free.len() > unnamed.len() && !is_in_order))
        {
            return Err(doubt(field, free.first().copied().unwrap_or(0)));
        }
        let mut free = free.into_iter();
        Ok(named.into_iter().filter_map(|column| column.or_else(|| free.next())).collect())
    }

    /// Whether a column holds the row numbers that pandas writes.
    pub(super) fn counts_rows(&self, column: usize) -> bool {
        self.header.is_some_and(|header| is_unheaded(header.cell(column)))
            && counts_from_zero(self.body.iter().map(|row| row.cell(column)))
    }

    /// Refuses what would become data but is none: extra cells, totals, and a note below the table.
    /// `labels` are the columns in which a line of totals would say so, beside the first that is filled.
    pub(super) fn check(&self, width: usize, labels: &[usize], target: &Schema) -> TableResult<()> {
        let width = self.header.map_or(width, CsvRow::width);
        self.body.iter().try_for_each(|row| row.require_width(width))?;
        let first = usize::from(self.counts_rows(0));
        refuse_totals(self.body.iter().filter_map(|row| row.without(first).filled().next()), target)?;
        for &column in labels {
            refuse_totals(self.body.iter().map(|row| row.cell(column)), target)?;
        }
        let lone = self.body.windows(2).rev().take_while(|pair| pair[1].width() == 1);
        let mut notes = lone.take_while(|pair| pair[1].cell(0).text.contains(' '));
        let is_unlisted = |cell: &CsvCell<'_>| !target.listed.contains(&folded(cell.text));
        let note = notes.find(|pair| pair[0].is_apart_from(pair[1])).map(|pair| pair[1].cell(0));
        match note.filter(is_unlisted) {
            Some(note) => Err(TableError::Note { span: note.span, text: note.shown() }),
            None => Ok(()),
        }
    }

    /// The headers of the other columns, except row numbers and columns that are wholly empty.
    pub(super) fn unread(&self, read: &[usize]) -> Vec<CsvCell<'a>> {
        let is_unread = |&(column, header): &(usize, CsvCell<'_>)| {
            let is_filled = || !header.is_empty() || self.body.iter().any(|row| !row.cell(column).is_empty());
            !read.contains(&column) && !self.counts_rows(column) && is_filled()
        };
        self.header.into_iter().flat_map(CsvRow::cells).enumerate().filter(is_unread).map(|it| it.1).collect()
    }
}

/// The header that leaves no doubt.
pub(super) fn header_of(fields: &[&Field]) -> String {
    fields.iter().map(|field| field.name()).collect::<Vec<_>>().join(",")
}

fn best_fit(row: CsvRow<'_>, fields: &[&Field]) -> Fit {
    row.cells().zip(fields).map(|(cell, field)| field.fit(cell)).max().unwrap_or(Fit::Unknown)
}

/// Whether a cell of the first row comes again in a later one, as only data does.
fn recurs(cell: CsvCell<'_>, rows: &[CsvRow<'_>]) -> bool {
    let has_cell = |row: &CsvRow<'_>| row.cells().any(|other| other.text.eq_ignore_ascii_case(cell.text));
    rows[1..].iter().any(|row| has_cell(row) && !row.repeats(rows[0]))
}

fn is_unheaded(header: CsvCell<'_>) -> bool {
    header.is_empty() || header.text.starts_with("Unnamed: ")
}

fn counts_from_zero<'a>(cells: impl Iterator<Item = CsvCell<'a>>) -> bool {
    let mut cells = cells.enumerate().peekable();
    cells.peek().is_some() && cells.all(|(number, cell)| cell.text.parse() == Ok(number))
}

/// The first row that names a field or the parameter, or that pandas wrote above numbered rows or columns.
pub(super) fn named_header(rows: &[CsvRow<'_>], fields: &[&Field], target: &Schema) -> Option<usize> {
    let is_name = |cell: &CsvCell<'_>| {
        target.value.goes_by(&target.name, *cell) || fields.iter().any(|field| field.is_named(*cell))
    };
    let mut is_first = true;
    for (at, &row) in rows.iter().enumerate().take(TITLE_LIMIT) {
        let fit = best_fit(row, fields);
        let names_all = row.filled().filter(is_name).count() >= fields.len()
            && fields.iter().all(|field| row.filled().any(|cell| field.is_named(cell)));
        let is_numbered = row.cell(0).is_empty()
            && (counts_from_zero(rows[at + 1..].iter().map(|row| row.cell(0)))
                || (target.is_array() && counts_from_zero(row.without(1).cells())));
        let is_plain =
            || fit < Fit::Yes && row.filled().any(|cell| is_name(&cell) && !recurs(cell, &rows[at..]));
        let is_wide = row.width() >= fields.len();
        if is_wide && (is_numbered || names_all || ((is_first || fit == Fit::No) && is_plain())) {
            return Some(at);
        }
        is_first &= !is_wide;
        if fit == Fit::Yes && is_wide {
            break;
        }
    }
    None
}

/// An index's own name comes first. A set's name counts only if it heads a column for each of its fields.
pub(super) fn named_columns(header: CsvRow<'_>, fields: &[&Field]) -> Vec<Option<usize>> {
    let mut columns = vec![None; fields.len()];
    let own_names = fields.iter().filter_map(|field| field.own_name.as_ref()).map(|name| (name, true));
    let set_names = fields.iter().flat_map(|field| &field.set_names).map(|name| (name, false));
    for (name, is_own) in own_names.chain(set_names) {
        let has_name = |field: &Field| {
            if is_own { field.own_name.as_ref() == Some(name) } else { field.set_names.contains(name) }
        };
        let wanting: Vec<_> =
            (0..fields.len()).filter(|&at| columns[at].is_none() && has_name(fields[at])).collect();
        let is_free = |&column: &usize| {
            !columns.contains(&Some(column)) && is_same_name(header.cell(column).text, name)
        };
        let mut found: Vec<_> = (0..header.width()).filter(is_free).collect();
        // `Task` heads the index, and `task` the values.
        if wanting.len() == 1 {
            found.sort_by_key(|&column| header.cell(column).text != name);
        }
        if found.len() >= wanting.len() {
            wanting.into_iter().zip(found).for_each(|(at, column)| columns[at] = Some(column));
        }
    }
    columns
}

/// The last of `rows` is the header. None above it may be a row of data for these columns and fields.
pub(super) fn require_titles(rows: &[CsvRow<'_>], fields: &[(usize, &Field)]) -> TableResult<()> {
    let Some((header, titles)) = rows.split_last() else { return Ok(()) };
    let is_set_off = titles.last().is_some_and(|last| last.is_apart_from(*header));
    let could_be_data = |row: &&CsvRow<'_>| {
        let fits = || fields.iter().map(|&(column, field)| field.fit(row.cell(column)));
        let is_full = fields.iter().all(|&(column, _)| !row.cell(column).is_empty());
        fits().all(|fit| matches!(fit, Fit::Yes | Fit::Unknown))
            && (fits().any(|fit| fit == Fit::Yes) || (is_full && !is_set_off))
    };
    titles
        .iter()
        .find(could_be_data)
        .map_or(Ok(()), |row| Err(TableError::DataAboveHeader { span: row.span() }))
}

/// Looks at labels in order, since a spreadsheet calls the subtotal of `east` "east Total".
pub(super) fn refuse_totals<'a>(
    labels: impl Iterator<Item = CsvCell<'a>>,
    target: &Schema,
) -> TableResult<()> {
    const TOTALS: [&str; 11] = [
        "total",
        "totals",
        "sum",
        "grand total",
        "subtotal",
        "subtotals",
        "sub total",
        "sub-total",
        "summe",
        "gesamt",
        "totaal",
    ];
    let mut above = "";
    for label in labels {
        let text = label.text.trim_end_matches([':', ' ']);
        let word = text.strip_prefix(above).and_then(|rest| rest.strip_prefix(' ')).unwrap_or(text);
        if TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word))
            && !target.listed.contains(&folded(label.text))
        {
            return Err(TableError::Total { span: label.span, text: label.shown() });
        }
        above = label.text;
    }
    Ok(())
}
