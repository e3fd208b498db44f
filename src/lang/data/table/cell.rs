//! Reads the text of one cell the way spreadsheets write it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lang::data::document::Decimals;
use crate::lang::syntax::normalised;
use crate::lang::tabulated::tabulated;
use crate::lang::value::Enumeration;

/// The text of a workbook's cell whose formula has no saved value. It reads as an error value.
pub(in crate::lang::data) const UNSAVED_FORMULA: &str = "#UNSAVED FORMULA!";

/// What is left of a name when case is ignored and a space is `_`.
pub(in crate::lang::data) fn folded(name: &str) -> String {
    normalised(name).to_lowercase().split_whitespace().collect::<Vec<_>>().join("_")
}

/// Whether a header says a name, with case, spaces and a plural aside.
pub(in crate::lang::data) fn is_same_name(header: &str, name: &str) -> bool {
    let (header, name) = (folded(header), folded(name));
    spellings(&header).any(|spelling| spelling == name)
}

/// A folded name, then its plurals and what it may be the plural of.
pub(in crate::lang::data) fn spellings(name: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 6] =
        [("", "s"), ("s", "ses"), ("x", "xes"), ("ch", "ches"), ("sh", "shes"), ("y", "ies")];
    let swaps = ENDINGS.into_iter().flat_map(|(one, many)| [(one, many), (many, one)]);
    let swapped = swaps
        .filter_map(|(from, to)| Some([name.strip_suffix(from).filter(|stem| stem.len() > 1)?, to].concat()));
    [name.to_owned()].into_iter().chain(swapped)
}

/// Spaces of every kind, those of no width too.
pub(in crate::lang::data) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}' | '\u{1a}')
}

/// What a spreadsheet shows for a formula that has no value.
pub(in crate::lang::data) fn is_error_value(text: &str) -> bool {
    let is_code = |code: &str| {
        let is_shouted = code.ends_with(['!', '?'])
            && code.starts_with(char::is_uppercase)
            && !code.contains(char::is_lowercase);
        is_shouted
            || matches!(code, "N/A" | "NV" | "N/D" | "N/B" | "GETTING_DATA")
            || (code.len() > 1 && code.bytes().all(|it| it == b'#'))
    };
    text.strip_prefix('#').is_some_and(is_code)
        || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

/// Without the apostrophe that keeps text such as `007`, `=1` or `TRUE` from a spreadsheet's conversions.
/// Before a plain word, as in `'t Hooft`, it belongs to the name.
pub(super) fn unmarked(text: &str) -> Cow<'_, str> {
    let is_convertible = |rest: &&str| {
        let is_word = rest.starts_with(char::is_alphabetic) && !rest.contains(char::is_numeric);
        !rest.is_empty() && !rest.ends_with('\'') && (!is_word || boolean(rest).is_some())
    };
    if !text.contains('\'') {
        return text.into();
    }
    // `--format csv` marks each place where a spreadsheet might start a cell.
    let pieces = text.split_inclusive([';', '\t', '\n']);
    pieces.map(|piece| piece.strip_prefix('\'').filter(is_convertible).unwrap_or(piece)).collect()
}

/// What the numbers that read only one way say of a sheet's decimal mark.
pub(in crate::lang::data) fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Decimals {
    let is_used = |mark: char| {
        let is_decimal = |text: &str| {
            plain_number(text, Decimals::Either, false).is_ok_and(|it| it.parse::<f64>().is_ok())
        };
        cells.clone().any(|text| text.contains(mark) && is_decimal(text))
    };
    match (is_used('.'), is_used(',')) {
        (true, false) => Decimals::Point,
        (false, true) => Decimals::Comma,
        _ => Decimals::Either,
    }
}

/// Whether a cell such as `1,200` or `250,000` is as likely one number as several.
pub(super) fn is_grouped_number(text: &str) -> bool {
    let groups: Vec<_> = text.split(',').collect();
    let is_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped =
        groups.len() > 1 && groups.iter().all(is_digits) && groups[1..].iter().all(|group| group.len() == 3);
    is_grouped && !text.starts_with('0') && (matches!(groups[0].len(), 1 | 2) || text.contains(",0"))
}

pub(in crate::lang::data) fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(&["true", "yes", "y", "1", "1.0", "1,0", "x", "vrai", "wahr", "verdadero"]) {
        return Some(true);
    }
    is_among(&["false", "no", "n", "0", "0.0", "0,0", "faux", "falsch", "falso"]).then_some(false)
}

tabulated! {
    /// Why a cell that looks like a number is not read as one. Each row has the cause and the fix.
    pub(in crate::lang::data) enum Doubt: (&'static str, &'static str) {
        /// `1,234` or `1.234`.
        PointOrThousands => ("could hold either a thousands separator or a decimal mark",
            "write 1200 for a whole number, 1.2 or 1.2000 for a decimal, and 1, 200 for two items of a set"),
        Grouped => ("has thousands separators",
            "write it with no thousands separator, as in 1234, and a whole number with no decimals"),
        DecimalComma => ("has a comma, which is a decimal mark only in a file that has no commas between cells and no decimal points",
            "write a decimal point, as in 12.5, and no thousands separator"),
        Date => ("looks like a date or a time",
            "write a plain number, or declare a `date`, a `time` or a `datetime`"),
        Unit => ("has a unit, a currency or a percent sign",
            "format the column as plain numbers, and save it again"),
        Formula => ("is a spreadsheet's formula", "correct the cell, and save its value"),
    }
}

/// The number with a plain minus and a decimal point. Text that is no number at all is passed on.
pub(in crate::lang::data) fn plain_number(
    text: &str,
    decimals: Decimals,
    is_integer: bool,
) -> Result<Cow<'_, str>, Doubt> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(text.into());
    }
    let text = text.strip_prefix(['−', '–']).map_or(text.into(), |rest| Cow::from(format!("-{rest}")));
    let unsigned = text.trim_start_matches(['-', '+']);
    let marks: Vec<_> = unsigned.matches(|character: char| !character.is_ascii_digit()).collect();
    let runs: Vec<_> = unsigned.split(|character: char| !character.is_ascii_digit()).map(str::len).collect();
    let starts_grouped = matches!(runs[..], [1..=3, 3, ..]) && !unsigned.starts_with('0');
    let is_grouping = |mark: &&str| matches!(*mark, "," | "." | "'" | "’") || mark.trim().is_empty();
    match marks[..] {
        ["," | "."] if starts_grouped && is_integer => Err(Doubt::PointOrThousands),
        ["."] if starts_grouped && decimals != Decimals::Point => Err(Doubt::PointOrThousands),
        [","] if starts_grouped && decimals != Decimals::Comma => Err(Doubt::PointOrThousands),
        [","] if decimals == Decimals::Point => Err(Doubt::DecimalComma),
        [","] | [",", "e" | "E", ..] if decimals != Decimals::Point => Ok(text.replace(',', ".").into()),
        [] | ["."] => Ok(text),
        _ if starts_grouped && marks.iter().all(is_grouping) => Err(Doubt::Grouped),
        ["/" | ":", ..] | ["-", "-", ..] | [".", "."] if runs[0] > 0 && runs[1] > 0 => Err(Doubt::Date),
        ["=", ..] => Err(Doubt::Formula),
        _ if text.contains(['%', '$', '€', '£', '¥']) => Err(Doubt::Unit),
        _ => Ok(text),
    }
}

/// The members of enums by their folded names, indexed when first needed.
#[derive(Default)]
pub(in crate::lang::data) struct LooseMembers(FxHashMap<String, FxHashMap<String, Vec<usize>>>);

impl LooseMembers {
    /// The positions of the members that match.
    pub(in crate::lang::data) fn matching(&mut self, name: &str, of: &Arc<Enumeration>) -> &[usize] {
        let index = self.0.entry(of.name.clone()).or_insert_with(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for (position, member) in of.members.iter().enumerate() {
                index.entry(folded(member)).or_default().push(position);
            }
            index
        });
        index.get(&folded(name)).map_or(&[], Vec::as_slice)
    }
}
