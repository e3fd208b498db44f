//! Data as it was written, before it has a type. Each format's reader builds one of these trees.

use unicode_normalization::UnicodeNormalization;

use crate::base::diagnostic::{self, FileId, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeForm {
    /// No value: the element takes its default.
    Null,
    Bool,
    Number,
    /// What arithmetic after `-D` gave, such as `1/3`.
    Quotient,
    /// Text in quotes: a string or a member.
    Quoted,
    /// Text that is read as whichever type is expected, such as an object's key.
    Word,
    /// The text of a CSV cell: a `Word` that is read the way spreadsheets write.
    Cell,
    /// An empty cell.
    Blank,
    /// A cell that may name one member or several: its whole text, then each of its words.
    Phrase,
    /// An array as lists of indexes and a value.
    Rows,
    /// Items in order: a list, a tuple, a set or a dimension of an array.
    List,
    /// Items in no order.
    Set,
    /// A first and a last item, for the set `a..b`.
    Range,
    /// The same for `a..<b`.
    RangeBelow,
    /// Keys and values in turn.
    Object,
}

impl NodeForm {
    pub(super) fn holds_items(self) -> bool {
        use NodeForm::*;
        matches!(self, List | Set | Range | RangeBelow | Object | Phrase | Rows)
    }
}

/// The decimal mark of numbers in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimals {
    Point,
    /// Nothing in the file settles it.
    Either,
    Comma,
}

#[derive(Debug)]
struct StoredNode {
    form: NodeForm,
    start: u32,
    end: u32,
    /// With items, how many entries lie below this one. Otherwise the position of its text in
    /// `DataTree::bounds`, or `AS_WRITTEN`.
    link: u32,
}

/// The text is that of the span, less any quotes, and so takes no memory of its own.
const AS_WRITTEN: u32 = u32::MAX;

/// A tree in one flat list, each node in front of its items.
#[derive(Debug)]
pub(super) struct DataTree {
    pub(super) file: FileId,
    pub(super) decimals: Decimals,
    /// Some cell has marks between its members, so spaces do not serve for that.
    pub(super) has_marks: bool,
    entries: Vec<StoredNode>,
    texts: String,
    /// Where each text starts in `texts`, and where the last ends.
    bounds: Vec<u32>,
}

/// A node's place in its document. The default is the root.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NodeId(usize);

impl DataTree {
    pub(super) fn new(file: FileId) -> Self {
        Self {
            file,
            decimals: Decimals::Point,
            has_marks: false,
            entries: Vec::new(),
            texts: String::new(),
            bounds: vec![0],
        }
    }

    /// Adds a single value whose text is in the source, in NFC and perhaps between quotes.
    pub(super) fn push_written(&mut self, form: NodeForm, span: Span) {
        self.entries.push(StoredNode { form, start: span.start, end: span.end, link: AS_WRITTEN });
    }

    /// Adds a single value whose text differs from what the source shows.
    pub(super) fn push_text(&mut self, form: NodeForm, span: Span, text: &str) {
        let link = self.bounds.len() as u32 - 1;
        self.entries.push(StoredNode { form, start: span.start, end: span.end, link });
        if text.is_ascii() {
            self.texts += text;
        } else {
            self.texts.extend(text.nfc());
        }
        self.bounds.push(self.texts.len() as u32);
    }

    /// Starts a node whose items are all that is added until `close`.
    pub(super) fn open(&mut self, form: NodeForm, start: u32) -> NodeId {
        self.entries.push(StoredNode { form, start, end: start, link: 0 });
        NodeId(self.entries.len() - 1)
    }

    pub(super) fn close(&mut self, NodeId(index): NodeId, end: u32) {
        self.entries[index].link = (self.entries.len() - index - 1) as u32;
        self.entries[index].end = end;
    }

    pub(super) fn node<'a>(&'a self, NodeId(index): NodeId, sources: &'a Sources) -> Datum<'a> {
        Datum { document: self, source: sources.text(self.file), index }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Datum<'a> {
    document: &'a DataTree,
    source: &'a str,
    index: usize,
}

impl<'a> Datum<'a> {
    fn entry(self) -> &'a StoredNode {
        &self.document.entries[self.index]
    }

    pub(super) fn id(self) -> NodeId {
        NodeId(self.index)
    }

    pub(super) fn form(self) -> NodeForm {
        self.entry().form
    }

    pub(super) fn decimals(self) -> Decimals {
        self.document.decimals
    }

    pub(super) fn is_among_marks(self) -> bool {
        self.document.has_marks
    }

    /// Its text matches a member loosely.
    pub(super) fn is_cell(self) -> bool {
        matches!(self.form(), NodeForm::Cell | NodeForm::Phrase)
    }

    pub(super) fn span(self) -> Span {
        Span { file: self.document.file, start: self.entry().start, end: self.entry().end }
    }

    /// The span to show: only the opening bracket of a long container, which may fill the file.
    pub(super) fn place(self) -> Span {
        let span = self.span();
        let written = self.written();
        let is_long = self.form().holds_items() && (written.len() > 80 || written.contains('\n'));
        if is_long { Span { end: span.start + written.ceil_char_boundary(1) as u32, ..span } } else { span }
    }

    pub(super) fn written(self) -> &'a str {
        &self.source[self.entry().start as usize..self.entry().end as usize]
    }

    /// A single value's text, without quotes or escapes, in NFC.
    pub(super) fn text(self) -> &'a str {
        let written = self.written();
        match self.entry().link {
            _ if self.form() == NodeForm::Phrase => Datum { index: self.index + 1, ..self }.text(),
            _ if self.form().holds_items() => written,
            AS_WRITTEN => {
                written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(written)
            }
            position => {
                let bounds = &self.document.bounds[position as usize..];
                &self.document.texts[bounds[0] as usize..bounds[1] as usize]
            }
        }
    }

    /// The member that this could name; a number stands for its digits.
    pub(super) fn member_name(self) -> Option<&'a str> {
        (self.is_cell() || matches!(self.form(), NodeForm::Quoted | NodeForm::Word | NodeForm::Number))
            .then(|| self.text())
    }

    /// The position that follows this node and all below it.
    fn after(self) -> usize {
        self.index + 1 + if self.form().holds_items() { self.entry().link as usize } else { 0 }
    }

    /// A single value has none.
    pub(super) fn items(self) -> impl Iterator<Item = Datum<'a>> {
        let end = self.after();
        let at = move |index| (index < end).then_some(Datum { index, ..self });
        std::iter::successors(at(self.index + 1), move |item| at(item.after()))
    }

    /// The words of a phrase.
    pub(super) fn words(self) -> impl Iterator<Item = Datum<'a>> {
        self.items().skip(1)
    }

    /// An object's keys with their values.
    pub(super) fn pairs(self) -> impl Iterator<Item = (Datum<'a>, Datum<'a>)> {
        let mut items = self.items();
        std::iter::from_fn(move || Some((items.next()?, items.next()?)))
    }

    /// What a message calls this, such as "the number 2.5" or "a list".
    pub(super) fn describe(self) -> String {
        let text = shortened(self.text());
        match self.form() {
            NodeForm::Null | NodeForm::Bool | NodeForm::Word | NodeForm::Cell | NodeForm::Phrase => {
                format!("`{text}`")
            }
            NodeForm::Blank => "an empty cell".to_owned(),
            NodeForm::Number | NodeForm::Quotient => format!("the number {text}"),
            NodeForm::Quoted => format!("the string \"{text}\""),
            NodeForm::List | NodeForm::Rows => "a list".to_owned(),
            NodeForm::Set => "a set".to_owned(),
            NodeForm::Range | NodeForm::RangeBelow => "a range".to_owned(),
            NodeForm::Object => "an object".to_owned(),
        }
    }
}

/// A user's text as a message may quote it: short, on one line and without control characters.
pub(super) fn shortened(text: &str) -> String {
    let escaped = |it: char| if it.is_control() { it.escape_default().to_string() } else { it.into() };
    diagnostic::shortened(text, 60).chars().map(escaped).collect()
}
