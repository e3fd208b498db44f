//! Builds numbers and strings from the grammar's pairs.

use super::ast::{Align, AstExprKind, AstPiece, FormatSpec};
use super::error::SyntaxError;
use super::expression::{Built, TreeBuilder};
use super::grammar::{Children, Pair, Rule};
use super::token::normalised;
use crate::graph::LIMIT;
use crate::lang::value::Val;

impl TreeBuilder {
    pub(super) fn number(&self, pair: &Pair) -> Built<AstExprKind> {
        let written = pair.as_str();
        let digits = if written.contains('_') { &written.replace('_', "") } else { written };
        let value = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let integer = digits.parse().ok().filter(|&value| value <= LIMIT);
            integer.map(AstExprKind::Int).ok_or(SyntaxError::IntegerTooLarge)
        } else {
            let real = digits.parse().ok().filter(|value: &f64| value.is_finite());
            real.map(|it| AstExprKind::Real(Val::written_real(digits, it))).ok_or(SyntaxError::RealTooLarge)
        };
        value.map_err(|error| error.at(self.span(pair)))
    }

    pub(super) fn string(&mut self, pair: Pair) -> Built<AstExprKind> {
        let mut pieces = Vec::new();
        let mut text = String::new();
        for part in Children::of(pair) {
            match (part.as_rule(), part.as_str()) {
                (Rule::characters, characters) => text.push_str(&normalised(characters)),
                (Rule::escape, "\\n") => text.push('\n'),
                (Rule::escape, "\\t") => text.push('\t'),
                (Rule::escape, escape) => text.push_str(&escape[1..]),
                _ => {
                    pieces.extend((!text.is_empty()).then(|| AstPiece::Text(std::mem::take(&mut text))));
                    pieces.push(self.insertion(part)?);
                }
            }
        }
        if pieces.is_empty() {
            return Ok(AstExprKind::Str(text));
        }
        pieces.extend((!text.is_empty()).then_some(AstPiece::Text(text)));
        Ok(AstExprKind::Format(pieces))
    }

    fn insertion(&mut self, pair: Pair) -> Built<AstPiece> {
        let mut parts = Children::of(pair);
        let value = self.expression(parts.required())?;
        let Some(written) = parts.next() else { return Ok(AstPiece::Insert(value, FormatSpec::default())) };
        match layout(&written.as_str()[1..]) {
            Some(layout) => Ok(AstPiece::Insert(value, layout)),
            None => Err(SyntaxError::BadLayout(written.as_str().to_owned()).at(self.span(&written))),
        }
    }
}

/// `[[fill]align][+][0][width][.precision]`
fn layout(text: &str) -> Option<FormatSpec> {
    let mut characters = text.chars();
    let first = characters.next();
    let (fill, align, rest) = match (first.and_then(alignment), characters.next().and_then(alignment)) {
        (_, Some(align)) => (first, Some(align), characters.as_str()),
        (Some(align), None) => (None, Some(align), &text[1..]),
        (None, None) => (None, None, text),
    };
    let (plus_sign, rest) = flag(rest.trim_end(), '+');
    let (zero_pad, rest) = flag(rest, '0');
    let (width, precision) = match rest.split_once('.') {
        Some((width, precision)) => (width, Some(count(precision)?)),
        None => (rest, None),
    };
    let width = if width.is_empty() { 0 } else { count(width)? };
    Some(FormatSpec { fill, align, plus_sign, zero_pad, width, precision })
}

fn alignment(symbol: char) -> Option<Align> {
    match symbol {
        '<' => Some(Align::Left),
        '^' => Some(Align::Center),
        '>' => Some(Align::Right),
        _ => None,
    }
}

fn flag(text: &str, symbol: char) -> (bool, &str) {
    text.strip_prefix(symbol).map_or((false, text), |rest| (true, rest))
}

fn count(digits: &str) -> Option<u16> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}
