//! Runs the pest grammar.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/csp.pest"]
struct Grammar;

pub(super) type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// The furthest point that the grammar reached, and what would have let it go on.
pub(super) struct ParseFailure {
    pub(super) position: usize,
    expected: Vec<Rule>,
}

impl ParseFailure {
    pub(super) fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub(super) fn expects_named(&self, name: &str) -> bool {
        self.expected.iter().any(|rule| format!("{rule:?}") == name)
    }
}

/// Matches the start of `text`, which lies `offset` bytes into its file.
pub(super) fn first_pair(rule: Rule, text: &str, offset: usize) -> Result<Pair<'_>, ParseFailure> {
    match Grammar::parse(rule, text) {
        Ok(mut pairs) => Ok(pairs.next().expect("each entry rule yields a pair")),
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let expected = match error.variant {
                ErrorVariant::ParsingError { positives, .. } => positives,
                ErrorVariant::CustomError { .. } => Vec::new(),
            };
            Err(ParseFailure { position: offset + at, expected })
        }
    }
}

/// The children of a pair, without those that only separate others.
pub(super) struct Children<'a>(pest::iterators::Pairs<'a, Rule>);

impl<'a> Children<'a> {
    pub(super) fn of(pair: Pair<'a>) -> Self {
        Self(pair.into_inner())
    }

    /// The next part, which the grammar requires.
    pub(super) fn required(&mut self) -> Pair<'a> {
        self.next().expect("the grammar requires this part")
    }

    /// Whether the very next child, which may be a separator, matched this rule.
    pub(super) fn is_at(&self, rule: Rule) -> bool {
        self.0.peek().is_some_and(|pair| pair.as_rule() == rule)
    }

    /// The next part, if it matched this rule.
    pub(super) fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        while self.0.peek().is_some_and(|pair| is_separator(pair.as_rule())) {
            self.0.next();
        }
        if self.is_at(rule) { self.0.next() } else { None }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.find(|pair| !is_separator(pair.as_rule()))
    }
}

fn is_separator(rule: Rule) -> bool {
    use Rule::*;
    let is_bracket = matches!(rule, open_paren | close_paren | close_bracket | open_brace | close_brace);
    let is_keyword = matches!(rule, IF | THEN | ELSE | FOR | IN | WHERE | SET | LIST | OF | OVER | PENALTY);
    is_bracket || is_keyword || matches!(rule, assign | colon | comma)
}
