//! What can be wrong with the layout of a table.

use crate::base::diagnostic::{Code, Diag, Span};
use crate::lang::data::document::shortened;
use crate::lang::syntax::messages;

pub(super) type TableResult<T> = Result<T, TableError>;

messages! {
    #[derive(Debug)]
    pub(super) enum TableError {
        ExtraCell { span: Span, text: String, expected: usize } => error(Code("csv-extra-cell"),
            format!("this row has too many cells: `{text}` lies beyond column {expected}"),
            "put quotes around a cell that holds the separator, write numbers as 1234.5, or give the column a header") at span;
        Total { span: Span, text: String } => error(Code("csv-total"),
            format!("`{text}` looks like a line of totals, not like data"),
            "delete the totals; if this is a member, list it in the model's enum") at span;
        Note { span: Span, text: String } => error(Code("csv-ambiguous"),
            format!("`{text}` could be a note below the table, or a row of data"),
            "delete it if it is a note, or else the empty row above it") at span;
        AmbiguousHeader { span: Span, text: String, names: [String; 2] } => error(Code("data-ambiguous-name"),
            format!("the header `{text}` could mean `{}` or `{}`", names[0], names[1]),
            "write it exactly as the model does") at span;
        HeaderOrData { span: Span, header: String } => error(Code("csv-ambiguous"),
            "this row could be a header or a title, or the first row of data",
            format!("put the header `{header}` directly above the first row of data")) at span;
        HeaderOrSetting { span: Span, name: String } => error(Code("csv-ambiguous"),
            format!("this row could be a header, or give `{name}` the value beside it"),
            "start a table of settings with `Setting,Value`, or remove the second column") at span;
        DataAboveHeader { span: Span } => error(Code("csv-ambiguous"),
            "this row above the header could be a title, or a row of data",
            "delete it if it is a title, or else move it below the header") at span;
        GridOrRows { span: Span, header: String } => error(Code("csv-ambiguous"),
            "this row could head a grid, or rows of two indexes and a value",
            format!("write `{header}` above rows; give a grid row and column labels, and an empty corner")) at span;
        WhichColumn { span: Span, field: String, name: String } => error(Code("csv-layout"),
            format!("the header does not tell which column holds the {} of `{name}`",
                if field == name { "values".to_owned() } else { format!("`{field}`") }),
            format!("head exactly one column with `{field}`; index columns with other headers must come first")) at span;
        MissingColumn { span: Span, field: String, name: String } => error(Code("csv-layout"),
            format!("no column holds the part `{field}` of `{name}`"),
            format!("head a column with `{field}`; the columns of records are matched by name")) at span;
        UnreadSheet { span: Span, text: String } => warning(Code("unread-sheet"),
            format!("nothing reads the sheet `{}`", shortened(text)),
            "if it holds data, name it after a parameter, or head its columns with parameters' names") at span;
        Misplaced { span: Span, name: String } => error(Code("csv-layout"),
            format!("`{name}` does not belong to the table in this file"),
            "give it in a file of its own or with `-D`; a file holds one table, or one list of settings") at span;
        Layout { span: Span, name: String, expected: String, size: [usize; 2] } => error(Code("csv-layout"),
            format!("`{name}` needs {expected}, but the file's rows and columns are {} by {}", size[0], size[1]),
            "add or remove cells, and separate them with `,` `;` or tabs; a table of parameters is read with `--data FILE`") at span;
        GuessedHeader { span: Span, text: String, header: String } => warning(Code("csv-ambiguous"),
            format!("`{}` is skipped as a header, but names nothing in the model", shortened(text)),
            format!("if it is a row of data, correct it; if it is a header, write `{header}`")) at span;
        UnreadColumn { span: Span, text: String } => warning(Code("unread-column"),
            match text.as_str() {
                "" => "nothing reads this column, which has no header".to_owned(),
                text => format!("nothing reads the column `{}`", shortened(text)),
            },
            "remove it, or give it to a parameter of the model") at span;
    }
}
