//! Reads the text of one cell the way spreadsheets write it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::data::document::{Decimals, normalized};
use crate::value::Enumeration;

/// What is left of a name when case is ignored and a space is `_`.
pub(in crate::data) fn folded(name: &str) -> String {
    normalized(name).to_lowercase().split_whitespace().collect::<Vec<_>>().join("_")
}

pub(in crate::data) fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(&["true", "yes", "y", "1", "1.0", "1,0", "x"]) {
        return Some(true);
    }
    is_among(&["false", "no", "n", "0", "0.0", "0,0"]).then_some(false)
}

/// Why a cell that looks like a number is not read as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::data) enum Doubt {
    /// `1,234` or `1.234`.
    PointOrThousands,
    Grouped,
    DecimalComma,
    Date,
    Unit,
    Formula,
}

impl Doubt {
    pub(in crate::data) fn cause(self) -> &'static str {
        match self {
            Self::PointOrThousands => "could hold either a thousands separator or a decimal mark",
            Self::Grouped => "has thousands separators",
            Self::DecimalComma => "has a comma, which is a decimal mark only in a file separated by `;`",
            Self::Date => "looks like a date or a time",
            Self::Unit => "has a unit, a currency or a percent sign",
            Self::Formula => "is a spreadsheet's formula or error",
        }
    }

    pub(in crate::data) fn fix(self) -> &'static str {
        match self {
            Self::PointOrThousands | Self::Grouped => {
                "write it with no thousands separator, as in 1234, and a whole number with no decimals"
            }
            Self::DecimalComma => "write a decimal point, as in 12.5, and no thousands separator",
            Self::Date => "write a plain number, such as a count of days or minutes, or declare a `string`",
            Self::Unit => "format the column as plain numbers, and save it again",
            Self::Formula => "correct the cell, and save its value",
        }
    }
}

/// The number with a plain minus and a decimal point. Text that is no number at all is passed on.
pub(in crate::data) fn plain_number(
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
        ["."] if starts_grouped && decimals == Decimals::Comma => Err(Doubt::PointOrThousands),
        [","] if starts_grouped && decimals == Decimals::Point => Err(Doubt::PointOrThousands),
        [","] if decimals == Decimals::Point => Err(Doubt::DecimalComma),
        [","] | [",", "e" | "E", ..] if decimals != Decimals::Point => Ok(text.replace(',', ".").into()),
        [] | ["."] => Ok(text),
        _ if starts_grouped && marks.iter().all(is_grouping) => Err(Doubt::Grouped),
        ["/" | ":", ..] | ["-", "-", ..] | [".", "."] if runs[0] > 0 && runs[1] > 0 => Err(Doubt::Date),
        ["=" | "#", ..] => Err(Doubt::Formula),
        _ if text.contains(['%', '$', '€', '£', '¥']) => Err(Doubt::Unit),
        _ => Ok(text),
    }
}

/// The members of enums by their folded names, indexed when first needed.
#[derive(Default)]
pub(in crate::data) struct LooseMembers(FxHashMap<String, FxHashMap<String, Vec<usize>>>);

impl LooseMembers {
    /// The positions of the members that match.
    pub(in crate::data) fn matching(&mut self, name: &str, of: &Arc<Enumeration>) -> &[usize] {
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
