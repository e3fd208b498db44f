//! Reads a model or a data file as text.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};

use super::files::{SIZE_LIMIT, read_past};
use crate::base::diagnostic::{Code, Diag, FileId, Sources, Span};

const WORKBOOKS: [&str; 4] = ["xlsx", "xlsm", "xls", "ods"];
const OTHER_WORKBOOKS: [&str; 2] = ["xlsb", "numbers"];
const ARCHIVES: [&str; 5] = ["gz", "xz", "bz2", "zst", "zip"];

/// Where a text comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// A text in memory, which is read as a file of that name would be.
    Text {
        /// What messages call it.
        name: String,
        /// The whole of it.
        text: String,
    },
}

impl Input {
    /// A text in memory.
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Text { name: name.into(), text: text.into() }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "<stdin>".to_owned(),
            Self::Text { name, .. } => name.clone(),
        }
    }

    /// Adds the text to `sources`, decoded, with `\n` line ends and no byte-order mark.
    pub(crate) fn read(&self, sources: &mut Sources) -> Result<FileId, Diag> {
        self.decode(UTF_8, sources).map_err(|error| error.diagnostic(&self.name()))
    }

    /// Like `read`, but a file without a byte-order mark is in `encoding`, if there is one.
    pub(crate) fn read_data(
        &self,
        encoding: Option<&'static Encoding>,
        sources: &mut Sources,
    ) -> Result<FileId, Diag> {
        let encoding = encoding.filter(|_| !matches!(self, Self::Text { .. }));
        self.decode(encoding.unwrap_or(UTF_8), sources).map_err(|error| match error {
            InputError::InvalidBytes { .. } => error.diagnostic(&self.name()).help(
                "save it as UTF-8 (\"CSV UTF-8\" in a spreadsheet), or name its encoding, as in `--encoding windows-1252`",
            ),
            _ => error.diagnostic(&self.name()),
        })
    }

    fn decode(&self, encoding: &'static Encoding, sources: &mut Sources) -> Result<FileId, InputError> {
        let bytes = self.bytes(sources)?;
        match self.extension().as_str() {
            extension if self.is_workbook() || OTHER_WORKBOOKS.contains(&extension) => {
                return Err(InputError::Workbook);
            }
            extension if ARCHIVES.contains(&extension) => return Err(InputError::Compressed),
            _ => {}
        }
        let (text, encoding, is_malformed) = encoding.decode(&bytes);
        if text.contains('\0') {
            return Err(InputError::Binary);
        }
        let file = sources.add(self.name(), with_plain_line_ends(text.into_owned()));
        if !is_malformed {
            return Ok(file);
        }
        let start = sources.text(file).find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let span = Span::new(file, start, start + char::REPLACEMENT_CHARACTER.len_utf8());
        Err(InputError::InvalidBytes { encoding, span })
    }

    pub(crate) fn is_workbook(&self) -> bool {
        WORKBOOKS.contains(&self.extension().as_str())
    }

    pub(crate) fn read_bytes(&self, sources: &mut Sources) -> Result<Cow<'_, [u8]>, Diag> {
        self.bytes(sources).map_err(|error| InputError::from(error).diagnostic(&self.name()))
    }

    /// In lower case; empty if there is none.
    pub(crate) fn extension(&self) -> String {
        PathBuf::from(self.name()).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn bytes(&self, sources: &mut Sources) -> io::Result<Cow<'_, [u8]>> {
        let bytes: Cow<'_, [u8]> = match self {
            Self::File(path) => {
                sources.paths.push(path.clone());
                sources.store().read(path)?.into()
            }
            Self::Stdin => read_past(io::stdin().lock(), SIZE_LIMIT)?.into(),
            Self::Text { text, .. } => text.as_bytes().into(),
        };
        if bytes.len() as u64 > SIZE_LIMIT { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }
}

/// The encoding that has this label in the WHATWG's standard.
pub(crate) fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected the label of an encoding, such as utf-8, windows-1252, windows-1251 or shift_jis")
}

pub(crate) fn with_plain_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[derive(Debug)]
enum InputError {
    Unreadable(io::Error),
    Binary,
    Compressed,
    Workbook,
    InvalidBytes { encoding: &'static Encoding, span: Span },
}

impl From<io::Error> for InputError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

impl InputError {
    fn diagnostic(self, name: &str) -> Diag {
        match self {
            Self::Unreadable(error) if error.kind() == ErrorKind::NotFound => {
                Diag::error(Code("file-not-found"), format!("there is no file `{name}`"))
                    .help("check the spelling; a relative path starts from the current folder")
            }
            Self::Unreadable(error) if error.kind() == ErrorKind::IsADirectory => {
                Diag::error(Code("not-a-file"), format!("`{name}` is a folder, not a file"))
                    .help("name a file inside it")
            }
            Self::Unreadable(error) if error.kind() == ErrorKind::FileTooLarge => {
                let limit = SIZE_LIMIT >> 20;
                Diag::error(Code("file-too-large"), format!("`{name}` is over the limit of {limit} MiB"))
                    .help("check that this is the right file, or split the data into several")
            }
            Self::Unreadable(error) => {
                Diag::error(Code("unreadable-file"), format!("cannot read `{name}`: {error}"))
                    .help("check the path, and that you have permission to read the file")
            }
            Self::Workbook => {
                Diag::error(Code("spreadsheet-file"), format!("`{name}` is a workbook that cannot be read here"))
                    .help(
                        "a workbook holds data or a plan; save it as `.xlsx`, `.xls` or `.ods`, and pass it after `--data`",
                    )
            }
            Self::Compressed => Diag::error(Code("binary-file"), format!("`{name}` is compressed"))
                .help("unpack it first, with `gunzip`, `unxz`, `bunzip2`, `unzstd` or `unzip`"),
            Self::Binary => {
                Diag::error(Code("binary-file"), format!("`{name}` is not text: it holds zero bytes"))
                    .help("save it as plain text in UTF-8; the name of a workbook must end in `.xlsx`, `.xls` or `.ods`")
            }
            Self::InvalidBytes { encoding, span } => {
                let encoding = encoding.name();
                Diag::error(Code("invalid-encoding"), format!("`{name}` is not valid {encoding}"))
                    .label(span, "the first bytes that stand for no character")
                    .help("save the file with the encoding UTF-8")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Input, read_past};
    use crate::base::diagnostic::Sources;

    type Failure = (&'static str, Option<(usize, usize)>);

    fn read(input: &Input) -> Result<String, Failure> {
        let mut sources = Sources::default();
        match input.read(&mut sources) {
            Ok(file) => Ok(sources.text(file).to_owned()),
            Err(error) => Err((error.code.0, error.span().map(|span| sources.position(span)))),
        }
    }

    fn read_saved(bytes: &[u8]) -> Result<String, Failure> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(&Input::File(file.path().to_owned()))
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let marked = "\u{feff}é\r\n設\r😀\n";
        let little: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<_> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &marked.as_bytes()[3..], &little, &big] {
            assert_eq!(read_saved(bytes).unwrap(), "é\n設\n😀\n");
        }
    }

    #[test]
    fn invalid_bytes_are_located() {
        assert_eq!(read_saved(b"a\r\nb\r\ncaf\xe9"), Err(("invalid-encoding", Some((3, 4)))));
        assert_eq!(read_saved(b"\xff\xfea\0\n\0b\0\0\xd8c\0"), Err(("invalid-encoding", Some((2, 2)))));
        assert_eq!(read_saved(b"\xff\xfea\0b"), Err(("invalid-encoding", Some((1, 2)))));
    }

    #[test]
    fn refuses_what_is_not_a_text_file() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(read(&Input::File(folder.path().to_owned())), Err(("not-a-file", None)));
        assert_eq!(read(&Input::File(folder.path().join("absent"))), Err(("file-not-found", None)));
        assert_eq!(read_saved(b"PK\x03\x04\x14\0\xff"), Err(("binary-file", None)));
        assert_eq!(read_saved(b"\x7fELF\0"), Err(("binary-file", None)));
    }

    #[test]
    fn an_endless_stream_stops_at_the_limit() {
        assert_eq!(read_past(std::io::repeat(b' '), 100).unwrap().len(), 101);
        assert_eq!(read_past(&b"abc"[..], 3).unwrap(), b"abc");
    }
}
