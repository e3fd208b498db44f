//! Errors and warnings, and the source text that they point into.

mod source;
mod suggest;

pub(crate) use source::{FileId, Sources, Span};
pub(crate) use suggest::{folded, nearest};

/// A stable, kebab-case name for one kind of mistake, such as `unknown-name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub &'static str);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub(crate) span: Span,
    /// May be empty, to underline without a caption.
    pub(crate) text: String,
}

/// One mistake. The message names the cause and the help gives the fix; both make sense without the labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diag {
    pub(crate) is_warning: bool,
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    /// The first is the place to fix. The others give context, and may lie in other files.
    pub(crate) labels: Vec<Label>,
}

impl Diag {
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Self { is_warning: false, code, message: message.into(), help: None, labels: Vec::new() }
    }

    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(code, message) }
    }

    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        !self.is_warning
    }

    /// The place to fix.
    pub(crate) fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

/// The step failed, and its cause has been reported already. Callers go on without a message of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reported;

/// A number for a message, with a comma between thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

pub(crate) fn shortened(text: &str, characters: usize) -> String {
    let end = text.char_indices().nth(characters);
    end.map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}
