//! Reads a model or a data file as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Code, Diagnostic, FileId, Sources, Span};

const MEBIBYTE: u64 = 1 << 20;
const SIZE_LIMIT: u64 = 256 * MEBIBYTE;
const WORKBOOKS: [&str; 6] = ["xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"];

/// Where a text comes from.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    File(PathBuf),
    Stdin,
    Text { name: String, text: String },
}

impl Input {
    /// What messages call it.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "<stdin>".to_owned(),
            Self::Text { name, .. } => name.clone(),
        }
    }

    /// Adds the text to `sources`, decoded, with `\n` line ends and no byte-order mark.
    pub(crate) fn read(&self, sources: &mut Sources) -> Result<FileId, Diagnostic> {
        self.read_data(sources, |_| false)
    }

    /// Like `read`, but takes bytes that are not UTF-8 as Windows-1252 if `may_be_legacy` says so of them.
    pub(crate) fn read_data(
        &self,
        sources: &mut Sources,
        may_be_legacy: impl Fn(&[u8]) -> bool,
    ) -> Result<FileId, Diagnostic> {
        let name = self.name();
        let read = self.bytes().and_then(|bytes| {
            if is_compressed(&bytes) {
                return Err(InputError::Compressed);
            }
            if is_workbook(&bytes)
                || (WORKBOOKS.contains(&self.extension().as_str()) && bytes.starts_with(b"<"))
            {
                return Err(InputError::Workbook);
            }
            let encoding = Encoding::for_bom(&bytes).unwrap_or_else(|| match bytes[..] {
                _ if !may_be_legacy(&bytes) => (UTF_8, 0),
                [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
                [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
                _ if str::from_utf8(&bytes).is_err() => (WINDOWS_1252, 0),
                _ => (UTF_8, 0),
            });
            add_decoded(bytes, encoding, &name, sources)
        });
        read.map_err(|error| match error {
            InputError::Binary | InputError::InvalidBytes { .. }
                if WORKBOOKS.contains(&self.extension().as_str()) =>
            {
                InputError::Workbook.diagnostic(&name)
            }
            _ => error.diagnostic(&name),
        })
    }

    /// In lower case; empty if there is none.
    pub(crate) fn extension(&self) -> String {
        PathBuf::from(self.name()).extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn bytes(&self) -> Result<Vec<u8>, InputError> {
        match self {
            Self::File(path) if path.is_dir() => Err(InputError::Folder),
            Self::File(path) => {
                let file = File::open(path)?;
                let size = file.metadata()?.len();
                read_at_most(file, size, SIZE_LIMIT)
            }
            Self::Stdin => read_at_most(io::stdin().lock(), 0, SIZE_LIMIT),
            Self::Text { text, .. } => read_at_most(text.as_bytes(), text.len() as u64, SIZE_LIMIT),
        }
    }
}

/// `known_size` is 0 for a stream, which may never end.
fn read_at_most(stream: impl Read, known_size: u64, limit: u64) -> Result<Vec<u8>, InputError> {
    if known_size > limit {
        return Err(InputError::TooLarge);
    }
    let mut bytes = Vec::with_capacity(known_size as usize);
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(InputError::TooLarge) } else { Ok(bytes) }
}

/// By the first bytes of gzip, xz, zstd and bzip2.
fn is_compressed(bytes: &[u8]) -> bool {
    [&b"\x1f\x8b"[..], b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd"].iter().any(|mark| bytes.starts_with(mark))
        || (bytes.starts_with(b"BZh") && bytes.get(4..10) == Some(b"1AY&SY"))
}

/// Workbooks are zip archives, or compound files in the case of `.xls`.
fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

fn add_decoded(
    mut bytes: Vec<u8>,
    (encoding, mark_length): (&'static Encoding, usize),
    name: &str,
    sources: &mut Sources,
) -> Result<FileId, InputError> {
    bytes.drain(..mark_length);
    let (text, first_invalid) = decode(bytes, encoding);
    if text.contains('\0') {
        return Err(InputError::Binary);
    }
    let Some(offset) = first_invalid else { return Ok(sources.add(name, with_plain_line_ends(text))) };
    let start = offset - text[..offset].matches("\r\n").count();
    let file = sources.add(name, with_plain_line_ends(text));
    let span = Span::new(file, start, start + char::REPLACEMENT_CHARACTER.len_utf8());
    Err(InputError::InvalidBytes { encoding, span })
}

/// The text with U+FFFD for invalid bytes, and the offset in it of the first of those.
fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> (String, Option<usize>) {
    if encoding == UTF_8 {
        return match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => (
                String::from_utf8_lossy(error.as_bytes()).into_owned(),
                Some(error.utf8_error().valid_up_to()),
            ),
        };
    }
    if encoding == WINDOWS_1252 {
        return (encoding.decode_without_bom_handling(&bytes).0.into_owned(), None);
    }
    // Two bytes of UTF-16 become at most three, and the decoder wants a little room at the end.
    let mut text = String::with_capacity(bytes.len() / 2 * 3 + 16);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    match decoder.decode_to_string_without_replacement(&bytes, &mut text, true).0 {
        DecoderResult::InputEmpty => (text, None),
        _ => (encoding.decode_without_bom_handling(&bytes).0.into_owned(), Some(text.len())),
    }
}

pub(crate) fn with_plain_line_ends(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[derive(Debug)]
enum InputError {
    Unreadable(io::Error),
    Folder,
    TooLarge,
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
    fn diagnostic(self, name: &str) -> Diagnostic {
        match self {
            Self::Unreadable(error) if error.kind() == io::ErrorKind::NotFound => {
                Diagnostic::error(Code("file-not-found"), format!("there is no file `{name}`"))
                    .help("check the spelling; a relative path starts from the current folder")
            }
            Self::Unreadable(error) => {
                Diagnostic::error(Code("unreadable-file"), format!("cannot read `{name}`: {error}"))
                    .help("check the path, and that you have permission to read the file")
            }
            Self::Folder => {
                Diagnostic::error(Code("not-a-file"), format!("`{name}` is a folder, not a file"))
                    .help("name a file inside it")
            }
            Self::TooLarge => {
                let limit = SIZE_LIMIT / MEBIBYTE;
                Diagnostic::error(
                    Code("file-too-large"),
                    format!("`{name}` is over the limit of {limit} MiB"),
                )
                .help("check that this is the right file, or split the data into several")
            }
            Self::Workbook => Diagnostic::error(
                Code("spreadsheet-file"),
                format!("`{name}` is a spreadsheet workbook or an archive, not text"),
            )
            .help("open it in your spreadsheet, save each sheet as \"CSV UTF-8\", and pass those files"),
            Self::Compressed => Diagnostic::error(Code("binary-file"), format!("`{name}` is compressed"))
                .help("unpack it first, with `gunzip`, `unxz`, `bunzip2` or `unzstd`"),
            Self::Binary => {
                Diagnostic::error(Code("binary-file"), format!("`{name}` is not text: it holds zero bytes"))
                    .help("save or export it as plain text, in UTF-8")
            }
            Self::InvalidBytes { encoding, span } => {
                let encoding = encoding.name();
                Diagnostic::error(Code("invalid-encoding"), format!("`{name}` is not valid {encoding}"))
                    .label(span, "the first bytes that stand for no character")
                    .help("save the file with the encoding UTF-8")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Input, InputError, read_at_most};
    use crate::diagnostic::Sources;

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
        assert_eq!(read_saved(b"PK\x03\x04\x14\0\xff"), Err(("spreadsheet-file", None)));
        assert_eq!(read_saved(b"\x7fELF\0"), Err(("binary-file", None)));
    }

    #[test]
    fn an_endless_stream_stops_at_the_limit() {
        assert!(matches!(read_at_most(std::io::repeat(b' '), 0, 100), Err(InputError::TooLarge)));
        assert_eq!(read_at_most(&b"abc"[..], 3, 3).unwrap(), b"abc");
    }
}
