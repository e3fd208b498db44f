//! Warns of a constraint that is plainly always true or never true, whatever the data.

use super::error::CheckError;
use super::ir::{Builtin, CompareOp, ExprKind, IfUndefined, IrExpr};
use super::{Checker, SymbolRole};

/// The two sides of a single comparison.
fn sides(expr: &IrExpr) -> Option<(&IrExpr, CompareOp, &IrExpr)> {
    let ExprKind::Compare(left, rest) = &expr.kind else { return None };
    let [(operator, right)] = &rest[..] else { return None };
    Some((left, *operator, right))
}

fn are_different_literals(a: &IrExpr, b: &IrExpr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Int(a), ExprKind::Int(b)) => a != b,
        (ExprKind::Str(a), ExprKind::Str(b)) => a != b,
        (ExprKind::Member(_, a), ExprKind::Member(_, b)) => a != b,
        _ => false,
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !(it.is_alphanumeric() || it == '_'))
}

impl Checker<'_> {
    /// Looks at the conditions that a constraint is made of.
    pub(super) fn lint_rule(&mut self, condition: &IrExpr) {
        match &condition.kind {
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                self.lint_connective(parts, matches!(condition.kind, ExprKind::Or(_)));
                parts.iter().for_each(|part| self.lint_rule(part));
            }
            ExprKind::Implies(a, b) | ExprKind::Iff(a, b) => {
                [a, b].into_iter().for_each(|it| self.lint_rule(it))
            }
            ExprKind::Not(inner) | ExprKind::Generator(inner, _) => self.lint_rule(inner),
            ExprKind::Builtin(Builtin::Forall | Builtin::Exists, items, _) => self.lint_rule(&items[0]),
            _ => self.lint_sides(condition),
        }
    }

    fn are_same_variable(&self, a: &IrExpr, b: &IrExpr) -> bool {
        let letters = |it: &IrExpr| self.text_of(it.span).chars().filter(|it| !it.is_whitespace());
        let is_text = self.text_of(a.span).contains('"');
        a.if_undefined != IfUndefined::Error
            && if is_text { self.text_of(a.span) == self.text_of(b.span) } else { letters(a).eq(letters(b)) }
    }

    /// `q[i] != q[i]`.
    fn lint_sides(&mut self, comparison: &IrExpr) {
        let Some((left, operator, right)) = sides(comparison).filter(|it| self.are_same_variable(it.0, it.2))
        else {
            return;
        };
        // With a variable index it tests whether the element exists.
        let is_plain =
            |word: &str| self.scopes.find(word).is_none_or(|slot| !self.facts(slot).traits.varies());
        let written = self.written(left.span);
        let holds = matches!(operator, CompareOp::Equal | CompareOp::LessOrEqual | CompareOp::GreaterOrEqual);
        if holds && !words(written).skip(1).all(is_plain) {
            return;
        }
        let locals = self.scopes.visible().filter(|name| !self.scopes.globals.contains_key(*name));
        let locals = locals.filter(|name| {
            self.scopes.find(name).is_some_and(|slot| self.facts(slot).role == SymbolRole::Binding)
        });
        let (used, unused): (Vec<_>, Vec<_>) =
            locals.partition(|name| words(written).any(|word| word == *name));
        let meant = used.last().zip(unused.last()).and_then(|(old, new)| {
            let at =
                words(written).filter(|word| word == old).last()?.as_ptr().addr() - written.as_ptr().addr();
            Some(format!("{}{new}{}", &written[..at], &written[at + old.len()..]))
        });
        self.warn(right.span, CheckError::SameSides { holds, meant });
    }

    /// `c != red or c != green`, and `c == red and c == green`.
    fn lint_connective(&mut self, parts: &[IrExpr], is_or: bool) {
        let suspect = if is_or { CompareOp::NotEqual } else { CompareOp::Equal };
        for pair in parts.windows(2) {
            if let [Some((a, first, x)), Some((b, second, y))] = [sides(&pair[0]), sides(&pair[1])]
                && (first, second) == (suspect, suspect)
                && self.are_same_variable(a, b)
                && are_different_literals(x, y)
            {
                let (subject, values) = (
                    self.written(a.span).to_owned(),
                    format!("{}, {}", self.written(x.span), self.written(y.span)),
                );
                return self.warn(
                    pair[0].span.to(pair[1].span),
                    CheckError::WrongConnective { is_or, subject, values },
                );
            }
        }
    }
}
