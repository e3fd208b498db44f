//! Bounds the grammar's recursion before it runs.

use super::error::{Mistake, SyntaxError};
use super::token::{Token, TokenKind};

/// How deep expressions may nest, and how deep blocks may.
pub(super) const DEEPEST: usize = 200;

/// Refuses tokens that would take the grammar too deep.
///
/// The grammar recurses only for a bracket, an `of`, and an `if` that does not follow `else`. The last two
/// are counted until the next comma or closing bracket, where they have certainly ended.
pub(super) fn check(tokens: &[Token]) -> Result<(), Mistake> {
    let mut depth = 0;
    let mut outer_depths = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let follows = |words: &[&str]| at > 0 && tokens[at - 1].is_any(words);
        match token.kind {
            _ if token.opens() => {
                outer_depths.push(depth);
                depth += 1;
            }
            _ if token.closes() => depth = outer_depths.pop().unwrap_or(0),
            TokenKind::Symbol if token.text == "," => {
                depth = outer_depths.last().map_or(0, |outer| outer + 1)
            }
            TokenKind::Word if token.text == "if" && !follows(&["else"]) => depth += 1,
            TokenKind::Word if token.text == "of" && follows(&["set", "list"]) => depth += 1,
            _ => {}
        }
        if depth > DEEPEST {
            return Err(SyntaxError::TooDeep.at(token.span));
        }
    }
    Ok(())
}
