//! A list of JSON objects as a sheet, with a column for each key.

use indexmap::IndexMap;

use super::InputSheet;
use crate::base::diagnostic::Span;
use crate::lang::data::document::{Datum, NodeForm};

/// More would be no table, and its empty cells could fill the memory.
const MOST_COLUMNS: usize = 1000;

/// `None` unless this is a list of objects, in none of which a key repeats.
pub(in crate::lang::data) fn sheet_of(list: Datum<'_>) -> Option<InputSheet> {
    let is_table = list.form() == NodeForm::List && list.items().all(|it| it.form() == NodeForm::Object);
    let mut keys = IndexMap::new();
    for (key, _) in list.items().filter(|_| is_table).flat_map(Datum::pairs) {
        keys.entry(key.text()).or_insert(key.span());
    }
    (1..=MOST_COLUMNS).contains(&keys.len()).then_some(())?;
    let mut sheet = InputSheet::new(list.span().file);
    sheet.is_typed = true;
    keys.iter().for_each(|(key, &span)| sheet.push(span, key));
    sheet.end_row();
    for object in list.items() {
        let mut cells = vec![None; keys.len()];
        for (key, value) in object.pairs() {
            cells[keys.get_index_of(key.text())?].replace(value).is_none().then_some(())?;
        }
        for cell in cells {
            let span = cell.map_or(Span { end: object.span().start + 1, ..object.span() }, Datum::span);
            sheet.push(span, cell.filter(|it| it.form() != NodeForm::Null).map_or("", Datum::text));
        }
        sheet.end_row();
    }
    Some(sheet)
}
