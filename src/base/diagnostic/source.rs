//! Source texts and positions in them.

use std::sync::{Arc, OnceLock};

use crate::base::files::{Disk, Files};

/// Characters are counted in blocks of so many bytes, so that a column is found quickly on a long line.
const BLOCK: usize = 1024;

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

    /// Over both spans, and all between them.
    pub(crate) fn to(self, last: Span) -> Self {
        Self { start: self.start.min(last.start), end: self.end.max(last.end), ..self }
    }
}

#[derive(Debug)]
struct Source {
    name: String,
    /// If it shows a sheet of a workbook, with a line for each row and a tab after each cell.
    sheet: Option<String>,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    characters_before_block: OnceLock<Vec<usize>>,
}

impl Source {
    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let (bytes, block) = (self.text.as_bytes(), offset / BLOCK);
        let totals = self.characters_before_block.get_or_init(|| {
            let blocks = bytes.chunks(BLOCK).map(count).chain([0]);
            blocks.scan(0, |total, own| Some(std::mem::replace(total, *total + own))).collect()
        });
        totals[block] + count(&bytes[block * BLOCK..offset])
    }
}

/// Every text that a run has read: the model, its data files and each `-D` argument.
/// A clone shares the texts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    files: Vec<Arc<Source>>,
    /// Where paths lead, if not to the disk.
    store: Option<Arc<dyn Files>>,
    /// Of the files that have been read.
    pub(crate) paths: Vec<std::path::PathBuf>,
}

impl Sources {
    pub(crate) fn new(store: Option<Arc<dyn Files>>) -> Self {
        Self { store, ..Self::default() }
    }

    pub(crate) fn store(&self) -> &dyn Files {
        self.store.as_deref().unwrap_or(&Disk)
    }

    /// `text` is decoded, has `\n` line ends and no byte-order mark, and is shorter than 4 GiB.
    pub(crate) fn add(&mut self, name: impl Into<String>, text: String) -> FileId {
        self.add_sheet(name, None, text)
    }

    pub(crate) fn add_sheet(
        &mut self,
        name: impl Into<String>,
        sheet: Option<String>,
        text: String,
    ) -> FileId {
        let (line_starts, characters_before_block) = Default::default();
        self.files.push(Arc::new(Source {
            name: name.into(),
            sheet,
            text,
            line_starts,
            characters_before_block,
        }));
        FileId(self.files.len() as u32 - 1)
    }

    /// The same text under an id that comes after all so far.
    pub(crate) fn add_again(&mut self, file: FileId) -> FileId {
        self.files.push(Arc::clone(&self.files[file.0 as usize]));
        FileId(self.files.len() as u32 - 1)
    }

    /// The id that the next text will get.
    pub(crate) fn next_file(&self) -> FileId {
        FileId(self.files.len() as u32)
    }

    /// The sheet and the cell, such as `C7`, if the span is in a workbook.
    pub(crate) fn cell(&self, span: Span) -> Option<(&str, String)> {
        let sheet = self.files[span.file.0 as usize].sheet.as_deref()?;
        let (row, column) = self.position(span);
        let places = std::iter::successors(Some(column - 1), |rest| (rest / 26).checked_sub(1));
        let letters: Vec<_> = places.map(|place| char::from(b'A' + (place % 26) as u8)).collect();
        Some((sheet, format!("{}{row}", String::from_iter(letters.into_iter().rev()))))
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

    /// The line and the column where a span starts, from 1. A column is a character, or in a workbook a cell.
    pub(crate) fn position(&self, span: Span) -> (usize, usize) {
        let source = &self.files[span.file.0 as usize];
        let starts = source.line_starts.get_or_init(|| {
            let after_breaks = source.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let line = starts.partition_point(|&start| start <= span.start);
        if source.sheet.is_some() {
            return (
                line,
                1 + source.text[starts[line - 1] as usize..span.start as usize].matches('\t').count(),
            );
        }
        let before = |offset: u32| source.characters_before(offset as usize);
        (line, before(span.start) - before(starts[line - 1]) + 1)
    }
}
