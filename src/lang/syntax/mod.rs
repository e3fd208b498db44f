//! Reads the text of a model into a syntax tree, and recovers from its errors.
//!
//! The grammar alone decides what is valid. Tokens serve what it cannot do: bounding its recursion,
//! explaining a failure, and finding where the next statement starts.

pub(crate) mod ast;
mod blocks;
mod diagnose;
mod error;
mod expression;
mod foreign_syntax;
mod format;
mod grammar;
mod literal;
mod messages;
mod misspellings;
mod nesting;
mod pattern;
mod recover;
mod scan;
mod statement;
#[cfg(test)]
pub(crate) mod tests;
mod token;

use crate::base::diagnostic::{Diag, FileId};
pub(crate) use foreign_syntax::Translator;
pub(crate) use format::format;
use grammar::Rule;
pub(crate) use messages::messages;
pub(crate) use token::normalised;

/// Reads every statement that it can. Each of the others gives one diagnostic and a faulty statement.
pub(crate) fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diag>) -> ast::SyntaxTree {
    let scanned = scan::scan(file, text);
    let (statements, mut mistakes) = blocks::read(file, &scanned);
    mistakes.extend(scanned.mistakes);
    mistakes.sort_by_key(|mistake| mistake.span);
    diagnostics.extend(mistakes.into_iter().map(Diag::from));
    ast::SyntaxTree { statements, comments: scanned.comments, text: text.to_owned() }
}

/// Every word that is not reserved, whether or not its statement can be read.
pub(crate) fn names(file: FileId, text: &str) -> Vec<ast::Ident> {
    scan::scan(file, text).tokens.iter().filter(|it| it.is_name()).map(token::Token::name).collect()
}

/// Reads a text that is one expression and nothing else.
pub(crate) fn parse_expression(file: FileId, text: &str) -> Result<ast::AstExpr, Diag> {
    let tokens = scan::scan(file, text).tokens;
    if let Some(at) = tokens.iter().position(token::Token::is_bad_string) {
        return Err(diagnose::bad_start(&tokens[at..], || None).into());
    }
    nesting::check(&tokens)?;
    let pair = grammar::first_pair(Rule::lone_expression, text, 0)
        .map_err(|failure| diagnose::explain(&tokens, &failure, || None))?;
    Ok(expression::TreeBuilder::new(file, 0).expression(pair)?)
}
