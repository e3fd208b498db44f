//! Words and numbers between white space. Each `what` names the item that is due, for messages.

use std::num::IntErrorKind;

use super::error::{Malformed, WeightedError, WeightedResult};
use crate::base::Control;
use crate::base::diagnostic::{FileId, Span, shortened};

/// A message quotes at most so many characters of a word.
const LONGEST_QUOTE: usize = 40;

pub(super) struct Tokens<'a> {
    file: FileId,
    text: &'a str,
    /// The bytes of the last word read.
    start: usize,
    end: usize,
    control: &'a Control,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(file: FileId, text: &'a str, control: &'a Control) -> Self {
        Self { file, text, start: 0, end: 0, control }
    }

    pub(super) fn text(&self) -> &'a str {
        self.text
    }

    /// Of the last word read.
    pub(super) fn span(&self) -> Span {
        Span::new(self.file, self.start, self.end)
    }

    /// An error at the last word read.
    pub(super) fn error(&self, problem: Malformed) -> WeightedError {
        problem.at(self.span())
    }

    /// The last word read, shortened for a message.
    pub(super) fn quote(&self) -> String {
        shortened(&self.text[self.start..self.end], LONGEST_QUOTE)
    }

    pub(super) fn unexpected(&self, expected: &'static str) -> WeightedError {
        self.error(Malformed::Expected { expected, found: self.quote() })
    }

    fn advance(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let start = self.end + bytes[self.end..].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let length = bytes[start..].iter().position(u8::is_ascii_whitespace);
        (self.start, self.end) = (start, length.map_or(bytes.len(), |length| start + length));
        Some(&self.text[start..self.end])
    }

    pub(super) fn word(&mut self, what: &'static str) -> WeightedResult<&'a str> {
        if self.control.is_stopped() {
            return Err(self.error(Malformed::Stopped));
        }
        self.advance().ok_or_else(|| self.error(Malformed::Truncated(what)))
    }

    pub(super) fn integer(&mut self, what: &'static str) -> WeightedResult<i64> {
        self.word(what)?.parse::<i64>().map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => self.error(Malformed::OutOfRange(what)),
            _ => self.unexpected(what),
        })
    }

    /// An integer, 0 or more.
    pub(super) fn natural(&mut self, what: &'static str) -> WeightedResult<i64> {
        let number = self.integer(what)?;
        if number < 0 { Err(self.error(Malformed::Negative(what))) } else { Ok(number) }
    }

    /// Room grows with the items that are there, whatever `count` claims.
    pub(super) fn list<T>(
        &mut self,
        count: u64,
        mut item: impl FnMut(&mut Self) -> WeightedResult<T>,
    ) -> WeightedResult<Vec<T>> {
        let mut items = Vec::with_capacity(count.min(1024) as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Refuses any further word. `last` names what the file should end with.
    pub(super) fn finish(&mut self, last: &'static str) -> WeightedResult<()> {
        self.advance().map_or(Ok(()), |_| Err(self.error(Malformed::Trailing(last))))
    }

    /// The last word of the text, if nothing follows it.
    pub(super) fn open_end(&self) -> Option<Span> {
        let start = self.text.trim_end_matches(|it: char| !it.is_ascii_whitespace()).len();
        (start < self.text.len()).then(|| Span::new(self.file, start, self.text.len()))
    }
}
