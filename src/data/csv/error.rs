//! What can be wrong with the layout of a CSV file.

use crate::diagnostic::{Code, Diagnostic, Span};

#[derive(Debug)]
pub(super) enum CsvError {
    Quote { span: Span },
    ExtraCell { span: Span, text: String, expected: usize },
    Total { span: Span, text: String },
    NoHeader { span: Span, suggestion: Option<String> },
    AmbiguousHeader { span: Span, text: String, names: [String; 2] },
    MixedDimensions { span: Span, name: String, rank: usize, indexes: usize, declaration: Span },
    Layout { span: Span, name: String, expected: String, rows: usize, columns: usize },
    UnreadColumn { span: Span, text: String, suggestion: Option<String> },
    ParameterAsIndex { span: Span, name: String },
    IndexNotFirst { span: Span, name: String },
    Footer { span: Span, text: String },
    GuessedHeader { span: Span, types: String },
}

impl From<CsvError> for Diagnostic {
    fn from(error: CsvError) -> Self {
        let at = |span, code, message: String| Self::error(code, message).label(span, "");
        let warn = |span, code, message: String| Self::warning(code, message).label(span, "");
        let near = |name: String| format!("did you mean `{name}`?");
        match error {
            CsvError::Quote { span } => {
                at(span, Code("csv-quote"), "this quote is not closed at the end of its cell".to_owned())
                    .help("close it, and double any quote inside the cell: \"2\"\" pipe\"")
            }
            CsvError::ExtraCell { span, text, expected } => {
                let message = format!("this row has too many cells: `{text}` lies beyond column {expected}");
                at(span, Code("csv-extra-cell"), message).help(
                    "put quotes around a cell that holds the separator, write numbers as 1234.5, or give the column a header",
                )
            }
            CsvError::Total { span, text } => {
                at(span, Code("csv-total"), format!("`{text}` looks like a line of totals, not like data"))
                    .help("delete the totals; if this is a member, list it in the model's enum or move it from the last place")
            }
            CsvError::NoHeader { span, suggestion } => {
                let fix = "put the indexes first and head each other column with a parameter's name, with `,` `;` or tabs between; or read the file as one parameter with `-D name=@FILE`";
                at(span, Code("csv-no-header"), "no column of this table is headed with a parameter's name".to_owned())
                    .help(suggestion.map_or(fix.to_owned(), near))
            }
            CsvError::AmbiguousHeader { span, text, names: [first, second] } => {
                at(span, Code("data-ambiguous-name"), format!("the header `{text}` could mean `{first}` or `{second}`"))
                    .help("write it exactly as the model does")
            }
            CsvError::MixedDimensions { span, name, rank, indexes, declaration } => {
                let message = format!("`{name}` needs {rank} of the columns as indexes, but this table has {indexes}");
                at(span, Code("csv-layout"), message)
                    .label(declaration, "declared here")
                    .help("give parameters with different numbers of indexes in different files")
            }
            CsvError::Layout { span, name, expected, rows, columns } => {
                let message = format!("`{name}` needs {expected}, but the file's rows and columns are {rows} by {columns}");
                at(span, Code("csv-layout"), message)
                    .help("add or remove cells, and separate them with `,` `;` or tabs; a table of parameters is read with `--data FILE`")
            }
            CsvError::UnreadColumn { span, text, suggestion } => {
                let column = if text.is_empty() { "this column, which has no header".to_owned() } else { format!("the column `{text}`") };
                warn(span, Code("unread-column"), format!("nothing reads {column}"))
                    .help(suggestion.map_or("remove it, or give it to a parameter of the model".to_owned(), near))
            }
            CsvError::ParameterAsIndex { span, name } => {
                warn(span, Code("unread-column"), format!("this column is read as an index, not as `{name}`"))
                    .help("put the index columns first, in front of the parameters")
            }
            CsvError::IndexNotFirst { span, name } => {
                at(span, Code("csv-layout"), format!("the column for `{name}` comes before its index columns"))
                    .help("start each row with the indexes, one column for each dimension")
            }
            CsvError::Footer { span, text } => {
                warn(span, Code("csv-total"), format!("`{text}` is read as an index, but looks like a note"))
                    .help("delete it if it is a note, or else the empty row above it")
            }
            CsvError::GuessedHeader { span, types } => {
                warn(span, Code("csv-guessed-header"), "this row is taken for a header and skipped".to_owned())
                    .help(format!("to be certain, start the file with the header `{types}`"))
            }
        }
    }
}
