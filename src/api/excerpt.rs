//! The lines that a diagnostic points at, cut to size and made safe for a terminal.
//!
//! miette draws the labels of one diagnostic into one text. Here that text is the excerpts laid end to end,
//! each of which knows its own file and line.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::text::{one_line, with_layout};
use crate::base::diagnostic::{FileId, Label, Sources, Span};

/// A line of more bytes than this is cut to a window of this size.
const WINDOW: usize = 160;
/// How much of a cut line is shown before its label.
const LEAD: usize = 50;
const CUT: &str = "...";

#[derive(Debug)]
struct ShownLines {
    file: FileId,
    name: String,
    line: usize,
    /// The part of the file that is shown.
    window: Range<usize>,
    /// Where `text` starts among all the excerpts.
    offset: usize,
    /// The length of the mark that `text` starts with.
    margin: usize,
    text: String,
}

#[derive(Debug, Default)]
pub(super) struct Excerpts {
    excerpts: Vec<ShownLines>,
    pub(super) labels: Vec<LabeledSpan>,
    /// The column of each label in its file.
    columns: Vec<usize>,
}

impl Excerpts {
    pub(super) fn new(labels: &[Label], sources: &Sources) -> Self {
        let mut all = Self::default();
        labels.iter().for_each(|label| all.add(label, sources));
        all
    }

    /// A label that runs past its line or its window is underlined as far as it is shown.
    fn add(&mut self, Label { span, text: caption }: &Label, sources: &Sources) {
        let (start, end) = (span.start as usize, span.end as usize);
        let shows_start = |excerpt: &ShownLines| {
            excerpt.file == span.file && (excerpt.window.start..=excerpt.window.end).contains(&start)
        };
        let index = self.excerpts.iter().position(shows_start).unwrap_or_else(|| {
            let offset = self.excerpts.last().map_or(0, |last| last.offset + last.text.len() + 1);
            self.excerpts.push(ShownLines::around(*span, offset, sources));
            self.excerpts.len() - 1
        });
        let excerpt = &self.excerpts[index];
        let shown_length = |range: Range<usize>| with_layout(&sources.text(span.file)[range]).len();
        let offset = excerpt.offset + excerpt.margin + shown_length(excerpt.window.start..start);
        let place = (offset, shown_length(start..end.clamp(start, excerpt.window.end)));
        let caption =
            (!caption.is_empty()).then(|| caption.split('\n').map(one_line).collect::<Vec<_>>().join("\n"));
        self.labels.push(if self.labels.is_empty() {
            LabeledSpan::new_primary_with_span(caption, place)
        } else {
            LabeledSpan::new_with_span(caption, place)
        });
        self.columns.push(sources.position(*span).1);
    }
}

impl ShownLines {
    fn around(span: Span, offset: usize, sources: &Sources) -> Self {
        let (source, at) = (sources.text(span.file), span.start as usize);
        let line_start = source[..at].rfind('\n').map_or(0, |before| before + 1);
        let line_end = source[at..].find('\n').map_or(source.len(), |length| at + length);
        let fits = line_end - line_start <= WINDOW;
        let start = if fits {
            line_start
        } else {
            source.floor_char_boundary(at.saturating_sub(LEAD)).max(line_start)
        };
        let end = source.floor_char_boundary(line_end.min(start + WINDOW));
        let mark = |is_cut| if is_cut { CUT } else { "" };
        let (before, after) = (mark(start > line_start), mark(end < line_end));
        Self {
            file: span.file,
            name: match sources.cell(span) {
                Some((sheet, cell)) => {
                    one_line(&format!("{}, sheet {sheet}, cell {cell}", sources.name(span.file))).into_owned()
                }
                None => one_line(sources.name(span.file)).into_owned(),
            },
            line: sources.position(span).0,
            window: start..end,
            offset,
            margin: before.len(),
            // The space gives a label at the end of the line something to point at.
            text: format!("{before}{}{after} ", with_layout(&source[start..end])),
        }
    }
}

impl SourceCode for Excerpts {
    /// Refuses a span across two excerpts, which makes miette draw them apart.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds_span = |excerpt: &&ShownLines| {
            excerpt.offset <= span.offset()
                && span.offset() + span.len() <= excerpt.offset + excerpt.text.len()
        };
        let excerpt = self.excerpts.iter().find(holds_span).ok_or(MietteError::OutOfBounds)?;
        let label = self.labels.iter().position(|label| label.offset() == span.offset());
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.name.clone(),
            excerpt.text.as_bytes(),
            (excerpt.offset, excerpt.text.len()).into(),
            excerpt.line - 1,
            label.map_or(0, |label| self.columns[label] - 1),
            1,
        )))
    }
}
