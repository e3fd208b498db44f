//! Keeps text from being run or converted by a spreadsheet.

use crate::api::text::with_layout;

/// A spreadsheet that splits at `;` or at tabs does not see the quotes around a cell after a comma, so to it
/// a new cell starts after each of these.
const CELL_BREAKS: [char; 3] = [';', '\t', '\n'];
/// Those of a formula, also in full width; a quote, which may hide one; and the mark itself.
const ACTIVE_STARTS: [char; 10] = ['=', '+', '-', '@', '＝', '＋', '－', '＠', '"', '\''];
/// A spreadsheet rounds a number with more digits.
const EXACT_DIGITS: usize = 15;

/// In English, French, German and Spanish.
const TRUTH_VALUES: &str = "true false vrai faux wahr falsch verdadero falso";
const MONTHS: &str = "january february march april may june july august september october november december \
    janvier février mars avril mai juin juillet août septembre octobre novembre décembre \
    januar februar märz mrz juni juli oktober dezember \
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// Puts an apostrophe wherever a spreadsheet might start a cell that it does not keep as text. One goes before
/// another apostrophe too, so that removing one at each such place always restores the text.
pub(in crate::report) fn text_cell(text: &str) -> String {
    if is_plain_integer(text) {
        return text.to_owned();
    }
    let mut cell = String::from(if text.starts_with(['\t', '\n']) { "'" } else { "" });
    for piece in text.split_inclusive(CELL_BREAKS) {
        if needs_mark(piece.trim_end_matches(CELL_BREAKS).trim()) {
            cell.push('\'');
        }
        cell += &with_layout(piece);
    }
    cell
}

/// Such text reads the same as a number.
fn is_plain_integer(text: &str) -> bool {
    text.len() <= EXACT_DIGITS && text.parse::<u64>().is_ok_and(|number| number.to_string() == text)
}

fn needs_mark(text: &str) -> bool {
    let is_error_value = text.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    text.starts_with(ACTIVE_STARTS)
        || is_error_value
        || TRUTH_VALUES.split(' ').any(|word| word.eq_ignore_ascii_case(text))
        || (text.contains(char::is_numeric) && may_be_number_or_date(text))
}

/// Their forms are countless, so all text with a digit counts as one unless it starts like something else.
fn may_be_number_or_date(text: &str) -> bool {
    let is_collection = text.starts_with(['{', '[']) || (text.starts_with('(') && text.contains(", "));
    if text.starts_with(char::is_alphabetic) { is_spelt_date(&text.to_lowercase()) } else { !is_collection }
}

/// Whether the text names a month, and has no word that a date could not have.
fn is_spelt_date(text: &str) -> bool {
    let is_between_words = |it: char| it.is_numeric() || it.is_whitespace() || "-/.,:'".contains(it);
    let words = || text.split(is_between_words).filter(|word| !word.is_empty());
    let is_among = |names: &str, word: &str| {
        word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word))
    };
    let is_filler = |word| matches!(word, "am" | "pm" | "a" | "p" | "st" | "nd" | "rd" | "th" | "de");
    words().all(|word| is_among(MONTHS, word) || is_among(WEEKDAYS, word) || is_filler(word))
        && words().any(|word| is_among(MONTHS, word))
}
