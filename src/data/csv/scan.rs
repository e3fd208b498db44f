//! Finds the separator and the place of each cell. The `csv` crate's reader tells no cell's place, and
//! takes an unclosed quote for a long cell.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::cell::folded;

/// How many rows are tried with each separator.
const SAMPLE: usize = 100;

/// A quote that does not close at the end of its cell.
pub(super) struct BadQuote(pub(super) usize);

pub(super) struct Scanner<'a> {
    text: &'a str,
    separator: u8,
    position: usize,
}

impl<'a> Scanner<'a> {
    /// Obeys a first line such as `sep=;`, or else takes the separator that fits best.
    pub(super) fn new(text: &'a str, names: &FxHashSet<String>) -> Self {
        let first_line = text.split('\n').next().unwrap_or_default();
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, rest @ ..] =
            first_line.trim_matches('"').as_bytes()
            && separator.is_ascii()
            && rest.iter().all(|byte| byte == separator || *byte == b' ')
        {
            return Self { text, separator: *separator, position: first_line.len() + 1 };
        }
        let start = |separator| Self { text, separator, position: 0 };
        // The last of equals wins, since cells hold commas more often than semicolons or tabs.
        let best = [b',', b';', b'\t'].into_iter().map(|separator| (start(separator).fit(names), separator));
        start(best.filter(|(fit, _)| fit.2 > 0).max_by_key(|(fit, _)| *fit).map_or(b',', |best| best.1))
    }

    pub(super) fn separator(&self) -> u8 {
        self.separator
    }

    /// The most names in one row, a score for rows with several values, and the rows with a separator.
    fn fit(mut self, names: &FxHashSet<String>) -> (usize, usize, usize) {
        let (mut named, mut split, mut separated, mut ends_split) = (0, 0, 0, false);
        let mut cells = Vec::new();
        for _ in 0..SAMPLE {
            cells.clear();
            let outcome = self.row(|cell| cells.push(cell));
            let later = || cells.iter().skip(1).filter(|cell| cell.start < cell.end);
            let is_name = |cell: &&Range<usize>| names.contains(&folded(&self.text[cell.start..cell.end]));
            named = named.max(later().take(SAMPLE).filter(is_name).count());
            separated += usize::from(cells.len() > 1);
            if cells.iter().any(|cell| !cell.is_empty()) {
                ends_split = later().next().is_some();
                split += usize::from(ends_split);
            }
            if !matches!(outcome, Ok(true)) {
                break;
            }
        }
        // Commas in titles and in numbers must not outvote the separator of the rows below the titles.
        let bonus = if self.separator != b',' && ends_split && split > 1 { split / 2 + 1 } else { 0 };
        (named, split + bonus, separated)
    }

    /// Hands over each cell of the next row, without its quotes and outer spaces. False at the end.
    pub(super) fn row(&mut self, mut take: impl FnMut(Range<usize>)) -> Result<bool, BadQuote> {
        if self.position >= self.text.len() {
            return Ok(false);
        }
        loop {
            let cell = self.cell()?;
            take(trimmed(self.text, cell));
            self.position += 1;
            if self.text.as_bytes().get(self.position - 1) != Some(&self.separator) {
                return Ok(true);
            }
        }
    }

    /// Leaves the position at the separator or line end that follows.
    fn cell(&mut self) -> Result<Range<usize>, BadQuote> {
        let plain = trimmed(self.text, self.advance());
        if !self.text[plain.clone()].starts_with('"') {
            return Ok(plain);
        }
        let opening = plain.start;
        self.position = opening + 1;
        loop {
            self.position += self.text[self.position..].find('"').ok_or(BadQuote(opening))? + 1;
            if !self.text[self.position..].starts_with('"') {
                break;
            }
            self.position += 1;
        }
        let inside = opening + 1..self.position - 1;
        if trimmed(self.text, self.advance()).is_empty() { Ok(inside) } else { Err(BadQuote(opening)) }
    }

    fn advance(&mut self) -> Range<usize> {
        let start = self.position;
        let rest = &self.text.as_bytes()[start..];
        self.position +=
            rest.iter().position(|&byte| byte == self.separator || byte == b'\n').unwrap_or(rest.len());
        start..self.position
    }
}

/// Leaves out spaces of every kind, those of no width too.
pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_space = |character: char| {
        character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}' | '\u{1a}')
    };
    let rest = text[range.clone()].trim_start_matches(is_space);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_space).len()
}
