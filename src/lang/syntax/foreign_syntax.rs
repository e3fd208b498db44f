//! Rewrites what people bring from Python, C, MiniZinc and mathematics, one construct at a time, until the
//! grammar accepts it. The constructs are the rows of two tables, in the notation of `pattern`.

use std::ops::Range;
use std::sync::LazyLock;

use super::error::{Mistake, SyntaxError};
use super::grammar::{self, Rule};
use super::pattern::{Match, Rewrite, Subject, table};
use super::scan::scan;
use super::token::{Token, TokenKind, opens_block};
use super::{diagnose, misspellings, nesting};
use crate::base::diagnostic::{Code, FileId, Span};

/// These rows match only what the grammar refuses.
static SYNTAX: LazyLock<Vec<Rewrite>> = LazyLock::new(|| table(include_str!("foreign_syntax.txt")));
/// These match only what the checker refuses, unless the model declares the name.
static NAMES: LazyLock<Vec<Rewrite>> = LazyLock::new(|| table(include_str!("foreign_names.txt")));

/// In tokens. Matching is quadratic at worst, so only the start of a longer statement is looked at.
const LONGEST_STATEMENT: usize = 400;
const MOST_REWRITES: usize = 16;
/// In bytes. Of a longer statement, only the part to change is shown.
const LONGEST_SHOWN: usize = 200;

/// One construct, and its fix.
pub(super) struct QuickFix {
    pub(super) error: SyntaxError,
    /// The bytes to replace, and with what.
    pub(super) edit: Option<(Range<usize>, String)>,
    /// It counts only if the statement then parses.
    pub(super) is_guess: bool,
}

pub(crate) struct Translator<'a> {
    pub(crate) file: FileId,
    /// Whether the model declares a name.
    pub(crate) is_own: &'a dyn Fn(&str) -> bool,
}

fn edited(text: &str, (bytes, replacement): &(Range<usize>, String)) -> String {
    format!("{}{replacement}{}", &text[..bytes.start], &text[bytes.end..])
}

fn step(subject: &Subject, row: &Rewrite, found: &Match) -> Option<QuickFix> {
    let fix = subject.fill(row.fix.trim_start_matches("try: "), row, found);
    let (help, edit) = match fix.strip_prefix("help: ") {
        Some(advice) => (advice.lines().map(str::trim).collect::<Vec<_>>().join(" "), None),
        None => (String::new(), Some((subject.bytes(&found.tokens), fix))),
    };
    let is_same = edit.as_ref().is_some_and(|(bytes, new)| subject.text[bytes.clone()] == *new);
    let error =
        SyntaxError::Foreign { code: Code(row.code), problem: subject.fill(row.problem, row, found), help };
    (!is_same).then(|| QuickFix { error, edit, is_guess: row.fix.starts_with("try: ") })
}

impl Translator<'_> {
    /// Explains a faulty statement, whose tokens lie in `text`, if its first fault is a known construct.
    pub(super) fn statement(&self, text: &str, tokens: &[Token], culprit: Span) -> Option<Mistake> {
        let length = tokens.iter().take(LONGEST_STATEMENT).take_while(|token| !token.is_bad_string()).count();
        let last = tokens[..length].last()?;
        let end = if last.is_any(&[";", "{"]) || length < tokens.len() { "" } else { ";" };
        let text = format!("{}{end}", &text[tokens[0].start()..last.end()]);
        self.steps(&text)?.into_iter().find_map(|QuickFix { error, edit, is_guess }| {
            let Some(edit) = edit else { return Some(error.at(culprit)) };
            let once = edited(&text, &edit);
            let whole =
                (is_guess || once.len() <= 2 * LONGEST_SHOWN).then(|| self.repaired(once.clone())).flatten();
            if is_guess && whole.is_none() {
                return None;
            }
            // A word for a word needs no more than the error's own help.
            let is_row = matches!(error, SyntaxError::Foreign { .. });
            let whole = whole.filter(|whole| whole.len() <= LONGEST_SHOWN && (is_row || *whole != once));
            let shown = whole.or(is_row.then_some(edit.1)).map(|text| self.one_line(&text));
            let help = shown
                .map(|text| if text.is_empty() { "remove it".into() } else { format!("write `{text}`") });
            Some(Mistake { help, ..error.at(culprit) })
        })
    }

    /// What to write for a name or a call that the checker refuses, and whether that replaces all of it.
    pub(crate) fn name(&self, text: &str) -> Option<(String, bool)> {
        Some(match self.name_step(text, true)? {
            QuickFix { edit: Some(edit), .. } => {
                (format!("write `{}`", self.one_line(&self.with_our_names(edited(text, &edit)))), true)
            }
            QuickFix { error, .. } => (error.describe().help?, false),
        })
    }

    fn repaired(&self, mut text: String) -> Option<String> {
        for _ in 0..MOST_REWRITES {
            let Some(steps) = self.steps(&text) else { return Some(self.with_our_names(text)) };
            text = edited(&text, steps.first()?.edit.as_ref()?);
        }
        None
    }

    /// The ways to mend the first fault in some statements, the likeliest first, or `None` if they parse.
    fn steps(&self, text: &str) -> Option<Vec<QuickFix>> {
        let scanned = scan(self.file, text);
        let mut tokens = &scanned.tokens[..];
        if tokens.iter().any(Token::is_bad_string) || nesting::check(tokens).is_err() {
            return Some(Vec::new());
        }
        let failure = loop {
            let start = tokens.iter().position(|token| !token.is_any(&[";", "}"]))?;
            tokens = Some(&tokens[start..]).filter(|tokens| tokens[0].kind != TokenKind::End)?;
            let offset = tokens[0].start();
            if let Err(failure) = grammar::first_pair(Rule::statement, &scanned.text[offset..], offset) {
                break failure;
            }
            tokens =
                &tokens[(0..tokens.len()).find(|&at| tokens[at].is(";") || opens_block(tokens, at))? + 1..];
        };
        let at = diagnose::culprit(tokens, &failure);
        let subject = Subject { text, tokens, stop: Some((at, &failure)), is_own: self.is_own };
        let rows =
            subject.find(&SYNTAX, at).into_iter().filter_map(|(row, found)| step(&subject, row, &found));
        let mut steps: Vec<QuickFix> = rows.chain(misspellings::step(&subject, at, &failure)).collect();
        // A statement with no keyword is taken for a rule only when all else fails.
        steps.sort_by_key(|step| step.is_guess && step.error.describe().code == Code("missing-keyword"));
        Some(steps)
    }

    fn with_our_names(&self, mut text: String) -> String {
        for _ in 0..MOST_REWRITES {
            let Some(QuickFix { edit: Some(edit), .. }) = self.name_step(&text, false) else { break };
            text = edited(&text, &edit);
        }
        text
    }

    /// The fix for the whole text, or else for the first part of it that can be rewritten.
    fn name_step(&self, text: &str, whole: bool) -> Option<QuickFix> {
        let tokens = scan(self.file, text).tokens;
        let subject = Subject { text, tokens: &tokens, stop: None, is_own: self.is_own };
        let is_foreign = |at: usize| {
            tokens[at].is_name() && !(self.is_own)(tokens[at].text) && !tokens[at.max(1) - 1].is("def")
        };
        let starts = (0..tokens.len()).filter(|_| tokens.len() <= LONGEST_STATEMENT);
        starts.filter(|&at| if whole { at == 0 } else { is_foreign(at) }).find_map(|start| {
            NAMES.iter().find_map(|row| {
                let found = subject.matches(row, start)?;
                step(&subject, row, &found).filter(|step| {
                    step.edit.is_none() && whole
                        || step.edit.is_some() && (!whole || found.tokens.end + 1 == tokens.len())
                })
            })
        })
    }

    /// The text without its comments and spare spaces.
    fn one_line(&self, text: &str) -> String {
        let mut line = String::new();
        for pair in scan(self.file, text).tokens.windows(2) {
            let gap = &text[pair[0].end()..pair[1].start()];
            let is_tight = pair[0].is_any(&["(", "["]) || pair[1].is_any(&[")", "]", ",", ";"]);
            line += pair[0].text;
            line += match pair[0].kind {
                TokenKind::StringStart | TokenKind::InsertionEnd => gap,
                _ if pair[1].kind == TokenKind::InsertionEnd => gap,
                _ if gap.is_empty() || is_tight || pair[1].kind == TokenKind::End => "",
                _ => " ",
            };
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use super::{NAMES, SYNTAX};

    #[test]
    fn each_row_writes_only_what_it_captures_or_a_loop_name() {
        for row in SYNTAX.iter().chain(NAMES.iter()) {
            for after in row.fix.split('$').skip(1).chain(row.problem.split('$').skip(1)) {
                let name = &after.trim_start_matches('(')[..1];
                let is_captured = row.pattern.iter().any(|element| element.starts_with(&format!("${name}")));
                assert!(is_captured || row.fix.contains(&format!("${name} in ")), "`${name}` in {}", row.fix);
            }
        }
    }
}
