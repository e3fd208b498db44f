//! What can be wrong with the layout of a table.

use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::lang::data::document::shortened;

#[derive(Debug)]
pub(super) enum TableError {
    ExtraCell { span: Span, text: String, expected: usize },
    Total { span: Span, text: String },
    Note { span: Span, text: String },
    AmbiguousHeader { span: Span, text: String, names: [String; 2] },
    HeaderOrData { span: Span, header: String },
    HeaderOrSetting { span: Span, name: String },
    DataAboveHeader { span: Span },
    GridOrRows { span: Span, header: String },
    WhichColumn { span: Span, field: String, name: String },
    Misplaced { span: Span, name: String },
    Layout { span: Span, name: String, expected: String, size: [usize; 2] },
    UnreadColumn { span: Span, text: String },
}

impl From<TableError> for Diagnostic {
    fn from(error: TableError) -> Self {
        let at = |span, code, message: String| Self::error(code, message).label(span, "");
        let ambiguous = |span, message: String| at(span, Code("csv-ambiguous"), message);
        match error {
            TableError::ExtraCell { span, text, expected } => {
                let message = format!("this row has too many cells: `{text}` lies beyond column {expected}");
                at(span, Code("csv-extra-cell"), message).help(
                    "put quotes around a cell that holds the separator, write numbers as 1234.5, or give the column a header",
                )
            }
            TableError::Total { span, text } => {
                at(span, Code("csv-total"), format!("`{text}` looks like a line of totals, not like data"))
                    .help("delete the totals; if this is a member, list it in the model's enum")
            }
            TableError::Note { span, text } => {
                ambiguous(span, format!("`{text}` could be a note below the table, or a row of data"))
                    .help("delete it if it is a note, or else the empty row above it")
            }
            TableError::AmbiguousHeader { span, text, names: [first, second] } => {
                let message = format!("the header `{text}` could mean `{first}` or `{second}`");
                at(span, Code("data-ambiguous-name"), message).help("write it exactly as the model does")
            }
            TableError::HeaderOrData { span, header } => {
                ambiguous(span, "this row could be a header or a title, or the first row of data".to_owned())
                    .help(format!("put the header `{header}` directly above the first row of data"))
            }
            TableError::HeaderOrSetting { span, name } => {
                ambiguous(span, format!("this row could be a header, or give `{name}` the value beside it"))
                    .help("start a table of settings with `Setting,Value`, or remove the second column")
            }
            TableError::DataAboveHeader { span } => {
                ambiguous(span, "this row above the header could be a title, or a row of data".to_owned())
                    .help("delete it if it is a title, or else move it below the header")
            }
            TableError::GridOrRows { span, header } => {
                ambiguous(span, "this row could head a grid, or rows of two indexes and a value".to_owned())
                    .help(format!(
                        "write `{header}` above rows; give a grid row and column labels, and an empty corner"
                    ))
            }
            TableError::WhichColumn { span, field, name } => {
                let purpose = if field == name { "values".to_owned() } else { format!("`{field}`") };
                at(
                    span,
                    Code("csv-layout"),
                    format!("the header does not tell which column holds the {purpose} of `{name}`"),
                )
                .help(format!(
                    "head exactly one column with `{field}`; index columns with other headers must come first"
                ))
            }
            TableError::Misplaced { span, name } => at(
                span,
                Code("csv-layout"),
                format!("`{name}` does not belong to the table in this file"),
            )
            .help(
                "give it in a file of its own or with `-D`; a file holds one table, or one list of settings",
            ),
            TableError::Layout { span, name, expected, size: [rows, columns] } => {
                let message = format!(
                    "`{name}` needs {expected}, but the file's rows and columns are {rows} by {columns}"
                );
                at(span, Code("csv-layout"), message)
                    .help("add or remove cells, and separate them with `,` `;` or tabs; a table of parameters is read with `--data FILE`")
            }
            TableError::UnreadColumn { span, text } => {
                let column = match text.as_str() {
                    "" => "this column, which has no header".to_owned(),
                    text => format!("the column `{}`", shortened(text)),
                };
                Self::warning(Code("unread-column"), format!("nothing reads {column}"))
                    .label(span, "")
                    .help("remove it, or give it to a parameter of the model")
            }
        }
    }
}
