//! Warns of what is valid, but means something else in the language that it was likely written in.

use super::Checker;
use super::error::CheckError;
use super::ir::Type;
use super::typed::Typed;
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{
    AstExpr, AstExprKind, AstPattern, AstStatement, AstStatementKind, ChainOp, Ident,
};

impl Checker<'_> {
    pub(super) fn warn(&mut self, span: Span, lint: CheckError) {
        let warning = lint.into_diagnostic(span);
        if self.reported.insert((span, warning.code)) {
            self.warnings.push(warning);
        }
    }

    /// `wet <- rain`. Between numbers, `x <-1` is plain enough.
    pub(super) fn lint_arrow(&mut self, operands: &[Typed]) {
        for pair in operands.windows(2) {
            let (left, right) = (pair[0].expr.span, pair[1].expr.span);
            let Some(negated) = self.text_of(right).strip_prefix('-') else { continue };
            if self.between(left, right).ends_with('<')
                && (negated.starts_with(' ') || pair[0].ty == Type::Bool)
            {
                let (first, last) = (operands[0].expr.span, operands[operands.len() - 1].expr.span);
                let rule = self.written(first.to(left)).into();
                let cause = self.written(Span { start: right.start + 1, ..last }).trim().into();
                let arrow = Span { start: right.start - 1, end: right.start + 1, ..right };
                self.warn(arrow, CheckError::Arrow { rule, cause });
            }
        }
    }

    /// `var x: [0, 10]`.
    pub(super) fn lint_domain(&mut self, domain: &AstExpr, element: &Type) {
        let AstExprKind::List(items) = &domain.kind else { return };
        let [low, high] = &items[..] else { return };
        let no_gap = matches!((&low.kind, &high.kind), (AstExprKind::Int(low), AstExprKind::Int(high)) if high - low < 2);
        if *element == Type::Int && !no_gap {
            let (low, high) = (self.written(low.span).into(), self.written(high.span).into());
            self.warn(domain.span, CheckError::TwoValues { low, high });
        }
    }

    /// `[1,000, 2,500]`.
    pub(super) fn lint_list(&mut self, kind: &AstExprKind) {
        let (AstExprKind::List(items)
        | AstExprKind::Set(items)
        | AstExprKind::Tuple(items)
        | AstExprKind::Call(_, items)) = kind
        else {
            return;
        };
        let is_grouped = |pair: &&[AstExpr]| {
            matches!((&pair[0].kind, &pair[1].kind), (AstExprKind::Int(1..1000), AstExprKind::Int(0..100)))
                && matches!(self.text_of(pair[1].span).as_bytes(), [b'0', _, _])
                && self.between(pair[0].span, pair[1].span) == ","
        };
        if let Some(pair) = items.windows(2).find(is_grouped) {
            let span = pair[0].span.to(pair[1].span);
            self.warn(span, CheckError::GroupedNumber(self.written(span).into()));
        }
    }

    /// `2027-03-01`.
    pub(super) fn lint_chain(&mut self, first: &AstExpr, rest: &[(ChainOp, AstExpr)]) {
        let (AstExprKind::Int(1000..), [_, (_, day), ..]) = (&first.kind, rest) else { return };
        let span = first.span.to(day.span);
        if self.text_of(span).parse::<jiff::civil::Date>().is_ok() {
            self.warn(span, CheckError::BareDate(self.written(span).into()));
        }
    }

    /// `sum({cost[i] for i in I})`.
    pub(super) fn lint_call(&mut self, name: &Ident, arguments: &[AstExpr]) {
        if let ("sum" | "product", [AstExpr { kind: AstExprKind::SetGenerator(item, _), span }]) =
            (name.text.as_str(), arguments)
            && matches!(item.kind, AstExprKind::Index(..))
        {
            self.warn(*span, CheckError::SumOfSet);
        }
    }

    /// `let total = total + x[i];` in a block, whose names start at `first_slot`.
    pub(super) fn lint_block(&mut self, body: &[AstStatement], first_slot: usize) {
        for statement in body {
            let AstStatementKind::Let { pattern: AstPattern::Bind(name), .. } = &statement.kind else {
                continue;
            };
            let mut declared = self.program.names[first_slot..].iter().zip(&self.facts[first_slot..]);
            if self.scopes.find(&name.text).is_some()
                && declared.any(|(each, facts)| each.span == name.span && facts.uses == 0)
            {
                self.warn(name.span, CheckError::Shadowed(name.text.clone()));
            }
        }
    }
}
