//! Tables of token patterns, each with what to write instead.
//!
//! A line `[code] message` heads the rows below it. A row is `pattern ⇒ rewrite`, or `pattern ⇒ help: advice`,
//! or `pattern ⇒ try: rewrite` for a guess that counts only if the statement then parses. The first row that
//! matches wins. A pattern's elements are separated by spaces:
//!
//! | element | matches |
//! | --- | --- |
//! | `a\|b`, `a\|b?` | one of these tokens, or with `?` none; in a long word, case and `_` do not count |
//! | `$x:a\|b` | the same, and names it; a name that is used twice matches the same text |
//! | `$x:name` `$x:own` `$x:number` `$x:string` | a name; one that the model declares; a number; the text in quotes |
//! | `$x:operand` `$x:term` `$x:value` | a whole operand; all of a sum or a range; an expression |
//! | `$x` `$x:list` `$x:any` | tokens with balanced brackets: up to a comma; up to a `;`; any number, or none |
//! | `<start>` `<end>` `<skip>` | the statement's start; the end of the text or block; any tokens |
//! | `<here>` `<here:rule>` `<here:!rule>` | where the grammar stopped, expecting that rule or not |
//!
//! In the text to write, `$x` is what matched, `$(x)` is the same as one operand, and a name that the pattern
//! does not have is a loop name that hides none of the user's.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::grammar::ParseFailure;
use super::token::{STATEMENT_KEYWORDS, Token, TokenKind, opens_block};
use crate::base::diagnostic::folded;

pub(super) struct Rewrite {
    pub(super) code: &'static str,
    pub(super) problem: &'static str,
    pub(super) pattern: Vec<&'static str>,
    /// For each element that needs one of certain tokens, their folded texts.
    needs: Vec<Vec<String>>,
    pub(super) fix: &'static str,
}

fn choices(element: &str) -> Option<Vec<String>> {
    let choices = match element.strip_prefix('$') {
        Some(named) => named.get(2..).filter(|kind| kind.contains('|'))?,
        None => element,
    };
    let is_mark = choices.len() > 3 && choices.starts_with('<') && !choices.contains('|');
    let each = choices.split('|').chain([choices]).filter(|choice| !choice.is_empty());
    (!is_mark && !choices.ends_with('?')).then(|| each.map(|choice| folded(choice).collect()).collect())
}

pub(super) fn table(text: &'static str) -> Vec<Rewrite> {
    let (mut code, mut problem, mut rows) = ("", "", Vec::new());
    for line in text.lines() {
        if let Some((pattern, fix)) = line.split_once(" ⇒") {
            let pattern: Vec<&str> = pattern.split_whitespace().collect();
            let needs = pattern.iter().filter_map(|element| choices(element)).collect();
            rows.push(Rewrite { code, problem, pattern, needs, fix: fix.trim() });
        } else if let Some(heading) = line.strip_prefix('[').and_then(|line| line.split_once("] ")) {
            (code, problem) = heading;
        }
    }
    rows
}

/// What patterns are matched against. `tokens` ends with `TokenKind::End`.
pub(super) struct Subject<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: &'a [Token<'a>],
    /// The token at which the grammar stopped, and why.
    pub(super) stop: Option<(usize, &'a ParseFailure)>,
    pub(super) is_own: &'a dyn Fn(&str) -> bool,
}

pub(super) struct Match {
    pub(super) tokens: Range<usize>,
    captures: Vec<(char, Range<usize>)>,
}

impl Subject<'_> {
    pub(super) fn matches(&self, row: &Rewrite, start: usize) -> Option<Match> {
        let mut captures = Vec::new();
        let end = self.sequence(&row.pattern, start, &mut captures)?;
        Some(Match { tokens: start..end, captures })
    }

    /// For each row that has one, the leftmost match that starts the statement or reaches the token `stop`.
    pub(super) fn find<'r>(&self, rows: &'r [Rewrite], stop: usize) -> Vec<(&'r Rewrite, Match)> {
        let present: FxHashSet<String> =
            self.tokens.iter().map(|token| folded(token.text).collect()).collect();
        let is_possible =
            |row: &&Rewrite| row.needs.iter().all(|need| need.iter().any(|text| present.contains(text)));
        let leftmost = |row: &'r Rewrite| {
            let last = if row.pattern[0] == "<start>" { 0 } else { stop };
            let mut found = (0..=last).filter_map(|start| self.matches(row, start));
            Some((row, found.find(|found| found.tokens.end >= last)?))
        };
        rows.iter().filter(is_possible).filter_map(leftmost).collect()
    }

    fn sequence(
        &self,
        pattern: &[&str],
        at: usize,
        captures: &mut Vec<(char, Range<usize>)>,
    ) -> Option<usize> {
        let Some((element, rest)) = pattern.split_first() else { return Some(at) };
        let name = element.strip_prefix('$').and_then(|name| name.chars().next());
        let kind = if name.is_some() { element.get(3..).unwrap_or("item") } else { element };
        let mut ends = if name.is_some() { self.captured(kind, at) } else { self.marked(kind, at) };
        if rest.is_empty() && name.is_some() {
            ends.reverse();
        }
        let (before, earlier) =
            (captures.len(), captures.iter().find(|(each, _)| Some(*each) == name).cloned());
        ends.retain(|&end| {
            earlier.as_ref().is_none_or(|(_, same)| self.slice(same) == self.slice(&(at..end)))
        });
        ends.into_iter().find_map(|end| {
            captures.truncate(before);
            captures.extend(name.map(|name| (name, at..end)));
            self.sequence(rest, end, captures)
        })
    }

    /// Where an element that starts at `at` may end, in the order to try.
    fn marked(&self, element: &str, at: usize) -> Vec<usize> {
        let token = &self.tokens[at];
        let holds = match element.strip_prefix("<here").and_then(|rule| rule.strip_suffix('>')) {
            Some(rule) => self.stop.is_some_and(|(stop, failure)| {
                let name = rule.trim_start_matches([':', '!']);
                stop == at && (name.is_empty() || failure.expects_named(name) != rule.contains('!'))
            }),
            None if element == "<start>" => at == 0,
            None if element == "<end>" => token.kind == TokenKind::End || token.is("}"),
            None if element == "<skip>" => return (at..self.tokens.len()).collect(),
            None => return self.literal(element, at),
        };
        holds.then_some(at).into_iter().collect()
    }

    fn literal(&self, element: &str, at: usize) -> Vec<usize> {
        let token = &self.tokens[at];
        let required = element.strip_suffix('?').filter(|choices| !choices.is_empty());
        let choices = required.unwrap_or(element);
        let is_word = token.kind == TokenKind::Word && token.text.len() > 2;
        let fits = |choice: &str| token.text == choice || is_word && folded(token.text).eq(folded(choice));
        let plain = matches!(token.kind, TokenKind::Word | TokenKind::Symbol | TokenKind::Number);
        let found = plain && (token.text == choices || choices.split('|').any(fits));
        found.then_some(at + 1).into_iter().chain(required.map(|_| at)).collect()
    }

    fn captured(&self, kind: &str, at: usize) -> Vec<usize> {
        let token = &self.tokens[at];
        let end = match kind {
            "name" => token.is_name().then_some(at + 1),
            "own" => (token.is_name() && (self.is_own)(token.text)).then_some(at + 1),
            "number" => (token.kind == TokenKind::Number).then_some(at + 1),
            "string" if token.kind == TokenKind::ForeignString => Some(at + 1),
            "string" => (token.kind == TokenKind::StringStart).then(|| self.group(at)).flatten(),
            "operand" => self.operand(at),
            "term" => self.term(at),
            "value" => return self.run(at, &[",", ";", "=", ":", "?", "for", "where", "if", "then", "else"]),
            "item" => return self.run(at, &[",", ";"]),
            "list" => return self.run(at, &[";"]),
            "any" => return [vec![at], self.run(at, &[])].concat(),
            choices => return self.literal(choices, at),
        };
        end.into_iter().collect()
    }

    /// The end of one token, or of the brackets or string that it opens.
    fn group(&self, at: usize) -> Option<usize> {
        let mut depth = 0_usize;
        for (index, token) in self.tokens.iter().enumerate().skip(at) {
            depth += usize::from(token.opens() || token.kind == TokenKind::StringStart);
            depth = depth.checked_sub(usize::from(token.closes() || token.kind == TokenKind::StringEnd))?;
            if depth == 0 && token.kind != TokenKind::End {
                return Some(index + 1);
            }
        }
        None
    }

    fn is_keyword(&self, at: usize) -> bool {
        at == 0 && self.tokens[0].is_any(&STATEMENT_KEYWORDS)
    }

    fn run(&self, at: usize, stops: &[&str]) -> Vec<usize> {
        let goes_on = |&at: &usize| {
            let ends = self.tokens[at].is_any(stops) || stops.contains(&"if") && opens_block(self.tokens, at);
            self.group(at).filter(|_| !ends && !self.is_keyword(at))
        };
        std::iter::successors(goes_on(&at), goes_on).collect()
    }

    fn operand(&self, at: usize) -> Option<usize> {
        let first = &self.tokens[at];
        let starts = first.is_name() || first.opens() || first.is_any(&["true", "false"]);
        let is_literal =
            matches!(first.kind, TokenKind::Number | TokenKind::StringStart | TokenKind::ForeignString);
        let mut end = self.group(at).filter(|_| (starts || is_literal) && !self.is_keyword(at))?;
        loop {
            end = match &self.tokens[end - 1..] {
                [last, next, ..] if next.is_any(&["(", "["]) && last.end() == next.start() && !is_literal => {
                    self.group(end)?
                }
                [_, dot, name, next, ..] if dot.is(".") && name.is_name() && !next.is("(") => end + 2,
                _ => return Some(end),
            };
        }
    }

    fn term(&self, at: usize) -> Option<usize> {
        let signed = |at: usize| self.operand(at + usize::from(self.tokens[at].is("-")));
        let operators = ["+", "-", "*", "/", "^", "div", "mod", "++", "..", "..<"];
        let longer = |&end: &usize| self.tokens[end].is_any(&operators).then(|| signed(end + 1))?;
        std::iter::successors(signed(at), longer).last()
    }

    pub(super) fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        let start = self.tokens[tokens.start].start();
        start..if tokens.is_empty() { start } else { self.tokens[tokens.end - 1].end() }
    }

    fn slice(&self, tokens: &Range<usize>) -> &str {
        &self.text[self.bytes(tokens)]
    }

    /// `template`, which is a part of `row`, with the user's own text in it.
    pub(super) fn fill(&self, template: &str, row: &Rewrite, found: &Match) -> String {
        let mut filled = String::new();
        let mut rest = template;
        while let Some((before, after)) = rest.split_once('$') {
            let enclose = after.starts_with('(');
            let name = char::from(after.as_bytes()[usize::from(enclose)]);
            rest = &after[if enclose { 3 } else { 1 }..];
            filled += before;
            let Some((_, tokens)) = found.captures.iter().find(|(each, _)| *each == name) else {
                let mut fresh = name.to_string();
                while self.tokens.iter().any(|token| token.is(&fresh)) {
                    fresh.push(name);
                }
                filled += &fresh;
                continue;
            };
            let mut text = self.slice(tokens).chars();
            if row.pattern.contains(&format!("${name}:string").as_str()) {
                text.next();
                text.next_back();
            }
            let is_generator =
                || self.run(tokens.start, &["for"]).last().is_some_and(|&end| end < tokens.end);
            filled += &match text.as_str() {
                text if !enclose || self.operand(tokens.start) == Some(tokens.end) => text.to_owned(),
                text if is_generator() => format!("[{text}]"),
                text => format!("({text})"),
            };
        }
        filled + rest
    }
}
