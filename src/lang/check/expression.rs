//! Checks expressions: the entry points, literals, generators and `if`.

use std::sync::Arc;

use super::error::{CheckError, CheckLimit, Need};
use super::ir::{ExprKind, FormatPiece, IrExpr, Parts, Type};
use super::loops::Header;
use super::typed::{Dependence, Traits, Typed, expressions};
use super::types::{has_collection, is_ordered, list_of, node_count};
use super::{Checked, Checker, all};
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, AstLoops, AstPiece, Ident};

impl Checker<'_> {
    /// Checks any expression. Only a few places take optional items or a set that variables choose;
    /// the others call `value`.
    pub(super) fn expression(&mut self, expr: &AstExpr) -> Checked<Typed> {
        if self.depth == CheckLimit::Depth.most() {
            return Err(self.fail(expr.span, CheckError::Beyond(CheckLimit::Depth)));
        }
        self.lint_list(&expr.kind);
        self.depth += 1;
        let checked = self.dispatch(&expr.kind, expr.span);
        self.depth -= 1;
        let typed = checked?;
        if node_count(&typed.ty) > CheckLimit::TypeSize.most() {
            return Err(self.fail(expr.span, CheckError::Beyond(CheckLimit::TypeSize)));
        }
        Ok(typed)
    }

    pub(super) fn value(&mut self, expr: &AstExpr) -> Checked<Typed> {
        let typed = self.expression(expr)?;
        self.plain(typed)
    }

    /// Refuses optional items, and sets or collections that variables choose.
    pub(super) fn plain(&mut self, value: Typed) -> Checked<Typed> {
        if value.traits.optional {
            return Err(self.fail_at(&value, CheckError::OptionalItems));
        }
        if value.traits.chosen && has_collection(&value.ty) {
            return Err(self.fail_at(&value, CheckError::PickedCollection));
        }
        if matches!(value.ty, Type::Set(_)) { self.constant(value, Need::Set) } else { Ok(value) }
    }

    pub(super) fn values(&mut self, exprs: &[AstExpr]) -> Checked<Vec<Typed>> {
        all(exprs.iter().map(|expr| self.value(expr)))
    }

    pub(super) fn value_as(&mut self, expr: &AstExpr, ty: &Type) -> Checked<Typed> {
        let value = self.value(expr)?;
        self.convert(value, ty)
    }

    pub(super) fn condition(&mut self, expr: &AstExpr) -> Checked<Typed> {
        self.value_as(expr, &Type::Bool)
    }

    fn dispatch(&mut self, kind: &AstExprKind, span: Span) -> Checked<Typed> {
        use AstExprKind as Written;
        match kind {
            Written::Bool(value) => Ok(Typed::constant(ExprKind::Bool(*value), span, Type::Bool)),
            Written::Int(value) => Ok(Typed::constant(ExprKind::Int(*value), span, Type::Int)),
            Written::Real(value) => Ok(Typed::constant(ExprKind::Constant(value.clone()), span, Type::Real)),
            Written::Str(text) => Ok(Typed::constant(ExprKind::Str(text.as_str().into()), span, Type::Str)),
            Written::Format(pieces) => self.format(pieces, span),
            Written::Name(name) => self.reference(name, span),
            Written::Member { owner, member } => self.qualified_member(owner, member, span),
            Written::Tuple(parts) => self.tuple(parts, None, span),
            Written::Record(parts) => self.tuple(parts, parts.names.clone(), span),
            Written::Part(record, part) => self.value(record).and_then(|it| self.part_of(it, part, span)),
            Written::List(items) => self.values(items).and_then(|items| self.list(items, span)),
            Written::Set(items) => self.set(items, span),
            Written::ListGenerator(item, loops) => self.generator(item, loops, span),
            Written::SetGenerator(item, loops) => {
                self.generator(item, loops, span).and_then(|list| self.constant_set(list, Need::Set))
            }
            Written::Range { from, to, inclusive } => {
                self.range(from, to, *inclusive, span).and_then(|range| self.constant(range, Need::Range))
            }
            Written::Stepped(range, step) => {
                let (range, step) = (self.value(range), self.value_as(step, &Type::Int));
                let (range, step) = (range?, self.constant(step?, Need::Step)?);
                let ty = range.ty.clone();
                Ok(Typed::constant(ExprKind::Stepped(range.boxed(), step.boxed()), span, ty))
            }
            Written::Index(array, indexes) => self.index(array, indexes, span),
            Written::Call(name, arguments) => self.call(name, arguments, span),
            Written::Not(operand) => self.negation(operand, span),
            Written::Negate(operand) => self.minus(operand, span),
            Written::And(operands) => self.junction(operands, ExprKind::And, span),
            Written::Or(operands) => self.junction(operands, ExprKind::Or, span),
            Written::Implies(left, right) => self.connective(left, right, ExprKind::Implies, span),
            Written::Iff(left, right) => self.connective(left, right, ExprKind::Iff, span),
            Written::Compare(first, rest) => self.compare(first, rest, span),
            Written::In { item, container, negated } => self.membership(item, container, *negated, span),
            Written::Chain(first, rest) => {
                self.lint_chain(first, rest);
                self.chain(first, rest, span)
            }
            Written::Power(base, exponent) => self.power(base, exponent, span),
            Written::If { branches, otherwise } => self.conditional(branches, otherwise, span),
        }
    }

    fn format(&mut self, pieces: &[AstPiece], span: Span) -> Checked<Typed> {
        let pieces = all(pieces.iter().map(|piece| match piece {
            AstPiece::Text(text) => Ok(FormatPiece::Text(text.clone())),
            AstPiece::Insert(value, layout) => {
                let value = self.value(value)?;
                Ok(FormatPiece::Insert(self.constant(value, Need::Text)?.expr, *layout))
            }
        }))?;
        Ok(Typed::constant(ExprKind::Format(pieces), span, Type::Str))
    }

    fn tuple(&mut self, parts: &[AstExpr], names: Option<Arc<[String]>>, span: Span) -> Checked<Typed> {
        let parts = self.values(parts)?;
        let ty = Type::Tuple(Parts { items: parts.iter().map(|part| part.ty.clone()).collect(), names });
        let mut traits = Traits::merged(&parts);
        traits.dependence = if traits.varies() {
            Dependence::Parts(parts.iter().map(|part| part.traits.dependence.clone()).collect())
        } else {
            Dependence::Constant
        };
        Ok(Typed::new(ExprKind::Tuple(expressions(parts)), span, ty, traits))
    }

    pub(super) fn part_of(&mut self, record: Typed, part: &Ident, span: Span) -> Checked<Typed> {
        let (parts, names) = match &record.ty {
            Type::Tuple(parts @ Parts { names: Some(names), .. }) => (parts, names),
            // An element of an empty list.
            Type::Unknown => {
                return Ok(Typed::new(
                    ExprKind::Part(record.boxed(), 0),
                    span,
                    Type::Unknown,
                    Traits::default(),
                ));
            }
            ty => {
                let (found, help) = (self.describe(ty), self.translated(span).map(|(help, _)| help));
                return Err(self.fail_with(
                    span,
                    CheckError::NotARecord { found, part: part.text.clone() },
                    help,
                ));
            }
        };
        let Some(at) = names.iter().position(|it| *it == part.text) else {
            let help = self.suggest(&part.text, names.iter().map(String::as_str));
            let help = help.unwrap_or_else(|| format!("its parts are `{}`", names.join("`, `")));
            return Err(self.fail_on(
                part.span,
                &record,
                CheckError::UnknownPart { name: part.text.clone(), help },
            ));
        };
        let (ty, dependence) = (parts[at].clone(), record.traits.dependence.part(at).clone());
        let traits = Traits { dependence, optional: false, chosen: record.traits.chosen && !is_ordered(&ty) };
        Ok(Typed::new(ExprKind::Part(record.boxed(), at), span, ty, traits))
    }

    pub(super) fn list(&mut self, items: Vec<Typed>, span: Span) -> Checked<Typed> {
        let (items, element) = self.unified(items)?;
        let traits = Traits::merged(&items);
        Ok(Typed::new(ExprKind::List(expressions(items)), span, list_of(element), traits))
    }

    fn set(&mut self, items: &[AstExpr], span: Span) -> Checked<Typed> {
        let items = self.values(items)?;
        let items = items.into_iter().map(|item| self.constant(item, Need::Set)).collect::<Checked<_>>()?;
        let (items, element) = self.unified(items)?;
        Ok(Typed::constant(ExprKind::Set(expressions(items)), span, Type::Set(Box::new(element))))
    }

    fn generator(&mut self, item: &AstExpr, loops: &AstLoops, span: Span) -> Checked<Typed> {
        let (loops, item) = self.scoped(|this| (this.loops(loops, Header::Generator), this.value(item)));
        let (loops, Typed { expr, ty, traits }) = (loops?, item?);
        let traits = Traits { optional: loops.optional || loops.is_over_collection, ..traits };
        Ok(Typed::new(ExprKind::Generator(Box::new(expr), Box::new(loops.loops)), span, list_of(ty), traits))
    }

    fn conditional(&mut self, branches: &[(AstExpr, AstExpr)], last: &AstExpr, span: Span) -> Checked<Typed> {
        let conditions = all(branches.iter().map(|(condition, _)| self.condition(condition)));
        let results = branches.iter().map(|(_, result)| result).chain([last]);
        let results = all(results.map(|result| self.expression(result)));
        let (conditions, (mut results, ty)) = (conditions?, self.unified(results?)?);
        let mut traits = Traits::merged(&results);
        if conditions.iter().any(Typed::varies) {
            if traits.optional {
                return Err(self.fail(span, CheckError::OptionalItems));
            }
            traits = Traits { chosen: !is_ordered(&ty), ..Traits::varying(true) };
        }
        let last = results.pop().expect("there is an else part").expr;
        let nested = conditions.into_iter().zip(results).rfold(last, |otherwise, (condition, then)| {
            let span = condition.expr.span.to(otherwise.span);
            let (condition, then, otherwise) = (condition.boxed(), then.boxed(), Box::new(otherwise));
            IrExpr {
                if_undefined: otherwise.if_undefined,
                kind: ExprKind::If { condition, then, otherwise },
                span,
            }
        });
        Ok(Typed::new(nested.kind, span, ty, traits))
    }
}
