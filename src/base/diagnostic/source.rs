//! Source texts and positions in them.

use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FileId(u32);

/// A range of bytes in one source text, on character boundaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn new(file: FileId, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of a later one.
    pub(crate) fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }
}

#[derive(Debug)]
struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

/// Every text that a run has read: the model, its data files and each `-D` argument.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: Vec<Source>,
}

impl Sources {
    /// `text` is decoded, has `\n` line ends and no byte-order mark, and is shorter than 4 GiB.
    pub(crate) fn add(&mut self, name: impl Into<String>, text: String) -> FileId {
        self.files.push(Source { name: name.into(), text, line_starts: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// The model, which is read before its data.
    pub(crate) fn first(&self) -> Option<FileId> {
        (!self.files.is_empty()).then_some(FileId(0))
    }

    pub(crate) fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub(crate) fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    /// In the order in which they were read.
    pub(crate) fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.iter().map(|file| file.text.as_str())
    }

    pub(crate) fn snippet(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    /// The line and the column, in characters, where a span starts; both count from 1.
    pub(crate) fn position(&self, span: Span) -> (usize, usize) {
        let source = &self.files[span.file.0 as usize];
        let starts = source.line_starts.get_or_init(|| {
            let after_breaks = source.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let line = starts.partition_point(|&start| start <= span.start);
        let before = &source.text[starts[line - 1] as usize..span.start as usize];
        (line, before.chars().count() + 1)
    }
}
