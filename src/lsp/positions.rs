//! Between offsets in a text and the protocol's lines and columns.

use std::ops;

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use ls_types::{ClientCapabilities, Position, PositionEncodingKind, Range};

/// What a column counts: `None` for bytes.
#[derive(Clone, Copy)]
pub(super) struct Columns(Option<WideEncoding>);

const KNOWN: [(PositionEncodingKind, Option<WideEncoding>); 3] = [
    (PositionEncodingKind::UTF16, Some(WideEncoding::Utf16)),
    (PositionEncodingKind::UTF8, None),
    (PositionEncodingKind::UTF32, Some(WideEncoding::Utf32)),
];

impl Columns {
    /// The client's first choice.
    pub(super) fn agreed_with(client: &ClientCapabilities) -> Self {
        let offered = client.general.iter().flat_map(|it| &it.position_encodings).flatten();
        Self(
            offered
                .filter_map(|name| KNOWN.into_iter().find(|it| it.0 == *name))
                .next()
                .map_or(KNOWN[0].1, |it| it.1),
        )
    }

    pub(super) fn name(self) -> PositionEncodingKind {
        KNOWN.into_iter().find(|it| it.1 == self.0).map_or(PositionEncodingKind::UTF16, |it| it.0)
    }

    pub(super) fn of(self, text: &str) -> Ruler<'_> {
        Ruler { text, index: LineIndex::new(text), wide: self.0 }
    }
}

pub(super) struct Ruler<'a> {
    text: &'a str,
    index: LineIndex,
    wide: Option<WideEncoding>,
}

impl Ruler<'_> {
    fn position(&self, offset: usize) -> Position {
        let place = self.index.line_col(TextSize::new(offset as u32));
        Position::new(
            place.line,
            self.wide.and_then(|it| self.index.to_wide(it, place)).map_or(place.col, |it| it.col),
        )
    }

    pub(super) fn range(&self, bytes: &ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A position beyond its line or the text stands for the end of that.
    pub(super) fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(whole) = self.index.line(line) else { return self.text.len() };
        let (start, length) =
            (usize::from(whole.start()), self.text[whole].trim_end_matches('\n').len() as u32);
        let col = character.min(length);
        let place = self
            .wide
            .and_then(|it| self.index.to_utf8(it, WideLineCol { line, col }))
            .unwrap_or(LineCol { line, col });
        self.text.floor_char_boundary(start + place.col.min(length) as usize)
    }
}
