//! Helps that rewrite the user's own text.

use super::error::CheckError;
use super::ir::{ChainOp, ExprKind, Type};
use super::typed::Typed;
use super::types::{advice, element_of, is_number, is_ordered, unify};
use super::{Checked, Checker};
use crate::base::diagnostic::{Reported, Span, nearest};
use crate::lang::syntax::Translator;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, Ident};

/// A suggestion looks at every name, so after this many errors none is made.
const MOST_SUGGESTIONS: usize = 200;

/// In bytes. A longer text would bury the help.
const LONGEST_QUOTE: usize = 80;

impl<'a> Checker<'a> {
    pub(super) fn text_of(&self, span: Span) -> &'a str {
        &self.texts[&span.file][span.start as usize..span.end as usize]
    }

    /// A text to quote, or dots for a long one.
    pub(super) fn written(&self, span: Span) -> &'a str {
        Some(self.text_of(span))
            .filter(|text| text.len() <= LONGEST_QUOTE && !text.contains('\n'))
            .unwrap_or("...")
    }

    /// The operator between two operands, with the spaces around it.
    pub(super) fn between(&self, left: Span, right: Span) -> &'a str {
        self.texts[&left.file].get(left.end as usize..right.start as usize).unwrap_or_default()
    }

    /// Reports an error with a better help than its own, if there is one.
    pub(super) fn fail_with(&mut self, span: Span, error: CheckError, help: Option<String>) -> Reported {
        let mut diagnostic = error.into_diagnostic(span);
        diagnostic.help = help.or(diagnostic.help);
        self.report(diagnostic)
    }

    /// The help for another language's name or call, and whether it rewrites all of it.
    pub(super) fn translated(&self, span: Span) -> Option<(String, bool)> {
        let is_own = &|name: &str| {
            self.scopes.functions_anywhere.contains_key(name) || self.scopes.find(name).is_some()
        };
        (self.diagnostics.len() < MOST_SUGGESTIONS)
            .then(|| Translator { file: span.file, is_own }.name(self.text_of(span)))?
    }

    /// Names that differ in their digits, such as `x1` and `x3`, are meant to differ.
    pub(super) fn suggest<'n>(
        &self,
        typed: &str,
        candidates: impl Iterator<Item = &'n str>,
    ) -> Option<String> {
        let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
        let alike = candidates.filter(|name| digits(name) == digits(typed));
        let near = (self.diagnostics.len() < MOST_SUGGESTIONS).then(|| nearest(typed, alike))??;
        Some(format!("did you mean `{near}`?"))
    }

    fn type_named(&self, name: &str) -> Option<&Type> {
        self.scopes.find(name).map(|slot| &self.program.name(slot).ty)
    }

    /// For a name that nothing has: a subscript or a product run together, a slip, or another language's.
    pub(super) fn name_help(&self, name: &Ident) -> Option<String> {
        let is_array = |name: &str| matches!(self.type_named(name), Some(Type::Array { .. }));
        let is_integer = |name: &str| self.type_named(name) == Some(&Type::Int);
        let is_indexed = self.texts[&name.span.file][name.span.end as usize..].starts_with('[');
        let split = name.text.char_indices().skip(1).take(LONGEST_QUOTE).find_map(|(at, _)| {
            let (head, tail) = name.text.split_at(at);
            let indexes: Vec<&str> = tail.trim_start_matches('_').split('_').collect();
            if is_array(head) && indexes.iter().all(|index| index.parse::<u32>().is_ok() || is_integer(index))
            {
                return Some(format!("write `{head}[{}]` for an element", indexes.join(", ")));
            }
            (is_integer(head) && is_integer(tail)).then(|| format!("write `{head} * {tail}` for a product"))
        });
        let fitting =
            self.scopes.visible().chain(["true", "false"]).filter(|name| !is_indexed || is_array(name));
        split
            .filter(|_| !is_indexed)
            .or_else(|| self.suggest(&name.text, fitting))
            .or_else(|| self.translated(name.span).map(|(help, _)| help))
    }

    /// `var Colour: c;`, in MiniZinc's order.
    pub(super) fn refuse_swapped(&mut self, first: &Ident, domain: Option<&AstExpr>) -> Checked<()> {
        let Some(AstExprKind::Name(second)) = domain.map(|domain| &domain.kind) else { return Ok(()) };
        if !matches!(self.type_named(&first.text), Some(Type::Set(_)))
            || self.type_named(&second.text).is_some()
        {
            return Ok(());
        }
        self.scopes.doubtful.insert(second.text.clone());
        let error = CheckError::DomainFirst { name: second.text.clone(), domain: first.text.clone() };
        Err(self.fail(first.span, error))
    }

    /// For a value that stands where a set must.
    pub(super) fn set_help(&self, value: &Typed) -> String {
        match &value.expr.kind {
            ExprKind::Tuple(parts) => {
                let (first, last) = (parts[0].span, parts[parts.len() - 1].span);
                let listed = format!("write `{{{}}}` for these values", self.written(first.to(last)));
                let range = format!(", or `{}..{}` for a range", self.written(first), self.written(last));
                if parts.len() == 2 { listed + &range } else { listed }
            }
            ExprKind::Chain(first, rest)
                if matches!((&first.kind, &rest[..]), (ExprKind::Int(_), [(ChainOp::Subtract, _)])) =>
            {
                format!("write `{}..{}` for a range", self.written(first.span), self.written(rest[0].1.span))
            }
            _ if matches!(value.ty, Type::Tuple(_)) => {
                "take the tuple apart with `let (a, b) = $x;`, and write `[a, b]`".into()
            }
            _ if value.ty == Type::Int => {
                "write a range, such as `1..$x` or `0..<$x`, or the set `{$x}`".into()
            }
            _ => advice(&value.ty, &Type::Set(Box::new(Type::Unknown))).into(),
        }
    }

    /// For a run of `+`, `-` or `*` whose operands are not all numbers.
    pub(super) fn arithmetic_help(&self, operands: &[Typed], rest: &[(ChainOp, AstExpr)]) -> Option<String> {
        let adds = rest.iter().all(|(operator, _)| *operator == ChainOp::Add);
        let texts: Vec<&str> = operands.iter().map(|operand| self.written(operand.expr.span)).collect();
        if adds && operands.iter().any(|operand| operand.ty == Type::Str) {
            return Some(self.joined_text(operands));
        }
        if adds && operands.iter().all(|operand| matches!(operand.ty, Type::Array { .. })) {
            return Some(format!(
                "write `{}` to join the lists; to add their elements, loop over the indexes",
                texts.join(" ++ ")
            ));
        }
        let ([left, right], [a, b]) = (operands, &texts[..]) else { return None };
        let is_one = matches!(right.expr.kind, ExprKind::Int(1));
        let only_item = |list: &Typed| match &list.expr.kind {
            ExprKind::List(items) if items.len() == 1 => Some(self.written(items[0].span)),
            _ => None,
        };
        let rewritten = match (&left.ty, rest[0].0, &right.ty) {
            (Type::Set(_), ChainOp::Subtract, Type::Set(_) | Type::Array { .. }) => {
                format!("difference({a}, {b})")
            }
            (Type::Set(_), ChainOp::Add, Type::Set(_)) => format!("union({a}, {b})"),
            (Type::Set(_), ChainOp::Multiply, Type::Set(_)) => format!("{{(u, v) for u in {a}, v in {b}}}"),
            (Type::Int, ChainOp::Subtract, Type::Set(_)) => {
                return Some(format!(
                    "take values out of a range with `difference`, as in `difference(1..{a}, {b})`"
                ));
            }
            (Type::Member(_), ChainOp::Add, _) if is_one => format!("next({a})"),
            (Type::Member(_), ChainOp::Subtract, _) if is_one => format!("prev({a})"),
            (Type::Member(_), ChainOp::Subtract, Type::Member(_)) => format!("ord({a}) - ord({b})"),
            (Type::Str, ChainOp::Multiply, Type::Int) => format!("join({a} for _ in 1..{b})"),
            (Type::Array { .. }, ChainOp::Multiply, Type::Array { .. }) => {
                format!("[{a}[i] * {b}[i] for i in indexes({a})]")
            }
            (Type::Int, _, Type::Array { .. }) => {
                return Some(format!("square brackets make a list; write `({})`", only_item(right)?));
            }
            (_, ChainOp::Multiply, Type::Int) => format!("[{} for _ in 1..{b}]", only_item(left)?),
            _ => return None,
        };
        Some(format!("write `{rewritten}`"))
    }

    /// One string for values that were joined to text.
    pub(super) fn joined_text(&self, operands: &[Typed]) -> String {
        let pieces = operands.iter().map(|operand| {
            let text = self.written(operand.expr.span);
            let literal = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
            literal.map_or_else(|| format!("{{{text}}}"), str::to_owned)
        });
        format!("to join text, write `\"{}\"`; a number takes no quotes", pieces.collect::<String>())
    }

    /// For an operand of `and` or `or` that is no condition, as in `x == 1 or 2`.
    pub(super) fn junction_help(&self, operands: &[AstExpr], at: usize, ty: &Type) -> Option<String> {
        let compares = |operand: &AstExpr| match &operand.kind {
            AstExprKind::Compare(left, rest) => Some((left.span, rest.first()?.1.span)),
            _ => None,
        };
        let repeated = match ty {
            Type::Bool | Type::Unknown | Type::Array { .. } => return None,
            Type::Set(_) => {
                return Some("sets are combined with `intersection(a, b)` and `union(a, b)`".into());
            }
            _ => match operands[..at].iter().rev().find_map(compares) {
                Some((left, right)) => format!("{}{}$x", self.written(left), self.between(left, right)),
                None => {
                    let (left, right) = operands[at..].iter().find_map(compares)?;
                    format!("$x{}{}", self.between(left, right), self.written(right))
                }
            },
        };
        Some(format!("each side of `and` and `or` needs its own comparison, as in `{repeated}`"))
    }

    /// The types are those that were compared: for `in`, that of the right side's elements.
    pub(super) fn incomparable(&mut self, left: (&Typed, &Type), right: (&Typed, &Type)) -> Reported {
        let ((left, left_type), (right, right_type)) = (left, right);
        let (a, b) = (self.written(left.expr.span), self.written(right.expr.span));
        let operator = self.between(left.expr.span, right.expr.span).trim();
        let holds =
            |many: &Type, one: &Type| element_of(many).is_some_and(|element| unify(element, one).is_some());
        let help = match (left_type, right_type) {
            (Type::Array { .. }, _) if holds(left_type, right_type) => format!(
                "write `forall(v {operator} {b} for v in {a})` for every element, or pick one, as in `{a}[i]`"
            ),
            (_, Type::Set(_)) if holds(right_type, left_type) && matches!(operator, "==" | "!=") => {
                format!("write `{a} {} {b}`", if operator == "==" { "in" } else { "not in" })
            }
            (Type::Member(_), _) if is_number(right_type) => {
                advice(right_type, left_type).replace("(m)", &format!("({a})"))
            }
            _ if is_ordered(left_type) => advice(right_type, left_type).replace("$x", b),
            _ => advice(left_type, right_type).replace("$x", a),
        };
        let error = CheckError::Incomparable {
            left: self.describe(left_type),
            right: self.describe(right_type),
            help,
        };
        let error = error.into_diagnostic(left.expr.span.to(right.expr.span));
        self.report(self.with_declaration(self.with_declaration(error, &left.expr), &right.expr))
    }
}
