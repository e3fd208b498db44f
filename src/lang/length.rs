//! Refuses a text that its reader could not hold in memory.

use crate::base::diagnostic::{Code, Diag, FileId, Span, grouped};

/// A limit on words and symbols, which bound a reader's memory more closely than bytes do.
pub(crate) struct Length {
    most: usize,
    code: Code,
    help: &'static str,
}

impl Length {
    /// Parsing takes up to 250 bytes for each.
    pub(crate) const MODEL: Self = Self {
        most: 8_000_000,
        code: Code("model-too-large"),
        help: "move long lists to a data file, and write repeated statements as a `for` loop",
    };

    pub(crate) const DATA: Self = Self {
        most: 50_000_000,
        code: Code("file-too-large"),
        help: "leave out the values that a default can give, and any that the model does not read",
    };

    pub(crate) fn check(self, file: FileId, text: &str) -> Result<FileId, Diag> {
        if text.len() <= self.most {
            return Ok(file);
        }
        let mut in_word = false;
        let mut starts = text.char_indices().filter(|&(_, character)| {
            let was_in_word =
                std::mem::replace(&mut in_word, character.is_alphanumeric() || character == '_');
            !(character.is_ascii_whitespace() || (was_in_word && in_word))
        });
        let Some((offset, character)) = starts.nth(self.most) else { return Ok(file) };
        let message = format!("the file has more than {} words and symbols", grouped(self.most as u64));
        Err(Diag::error(self.code, message)
            .label(Span::new(file, offset, offset + character.len_utf8()), "the limit is passed here")
            .help(self.help))
    }
}
