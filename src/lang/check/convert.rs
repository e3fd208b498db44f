//! Makes an expression fit the type that its place expects.

use super::error::{CheckError, Need};
use super::ir::{ExprKind, IrExpr, Type};
use super::typed::{Dependence, Typed};
use super::types::{advice, element_of, fits, set_of, unify, with_element};
use super::{Checked, Checker, all};
use crate::base::diagnostic::Reported;

impl Checker<'_> {
    /// In `help`, `$x` stands for the value as it is written.
    pub(super) fn mismatch(&mut self, found: &Typed, expected: impl Into<String>, help: &str) -> Reported {
        let help = help.replace("$x", self.written(found.expr.span));
        let error = CheckError::Mismatch { expected: expected.into(), found: self.describe(&found.ty), help };
        self.fail_at(found, error)
    }

    /// Checks that a value fits a type, and leaves it as it is.
    pub(super) fn expect(&mut self, value: &Typed, ty: &Type) -> Checked<()> {
        if fits(&value.ty, ty) {
            return Ok(());
        }
        let help = match (element_of(&value.ty), element_of(ty)) {
            (Some(found), Some(expected)) if !fits(found, expected) => advice(found, expected),
            _ => advice(&value.ty, ty),
        };
        Err(self.mismatch(value, self.describe(ty), help))
    }

    pub(super) fn constant(&mut self, value: Typed, need: Need) -> Checked<Typed> {
        if value.varies() { Err(self.fail_at(&value, CheckError::NotConstant(need))) } else { Ok(value) }
    }

    pub(super) fn convert(&mut self, mut value: Typed, ty: &Type) -> Checked<Typed> {
        if value.ty == *ty || *ty == Type::Unknown {
            return Ok(value);
        }
        self.expect(&value, ty)?;
        self.rewrite(&mut value.expr, &value.ty, ty, &value.traits.dependence)?;
        value.ty = unify(&value.ty, ty).unwrap_or_else(|| ty.clone());

        Ok(value)
    }

    /// Converts the elements of a set or an array.
    pub(super) fn convert_elements(&mut self, container: Typed, element: Type) -> Checked<Typed> {
        let ty = with_element(&container.ty, element);
        self.convert(container, &ty)
    }

    /// A constant set; a list stands for the set of its elements.
    pub(super) fn constant_set(&mut self, value: Typed, need: Need) -> Checked<Typed> {
        let Some(element) = element_of(&value.ty).cloned() else {
            return Err(self.mismatch(&value, "a set", &self.set_help(&value)));
        };
        let value = self.constant(value, need)?;
        self.convert(value, &set_of(element))
    }

    /// The type that all the items fit.
    pub(super) fn common_type<'t>(&mut self, items: impl IntoIterator<Item = &'t Typed>) -> Checked<Type> {
        let mut common = Type::Unknown;
        for item in items {
            if item.ty != common {
                let Some(wider) = unify(&common, &item.ty) else {
                    return Err(self.mismatch(item, self.describe(&common), advice(&item.ty, &common)));
                };
                common = wider;
            }
        }
        Ok(common)
    }

    pub(super) fn unified(&mut self, items: Vec<Typed>) -> Checked<(Vec<Typed>, Type)> {
        let ty = self.common_type(&items)?;
        Ok((all(items.into_iter().map(|item| self.convert(item, &ty)))?, ty))
    }

    /// `from` fits `to`. The conversion is pushed into literals, where members can be looked up at once.
    fn rewrite(&mut self, expr: &mut IrExpr, from: &Type, to: &Type, dependence: &Dependence) -> Checked<()> {
        if from == to || *to == Type::Unknown {
            return Ok(());
        }
        match (&mut expr.kind, from, to) {
            (ExprKind::Str(text), _, Type::Member(owner)) => {
                self.findings.ambiguous.remove(&expr.span);
                expr.kind = self.member(*owner, text, expr.span)?;
            }
            (ExprKind::Str(text), Type::Str, Type::Calendar(calendar)) => {
                expr.kind = self.calendar_literal(*calendar, text, expr.span)?;
            }
            (ExprKind::If { then, otherwise, .. }, _, _) => {
                let then = self.rewrite(then, from, to, dependence);
                self.rewrite(otherwise, from, to, dependence).and(then)?;
            }
            (ExprKind::Tuple(parts), Type::Tuple(from), Type::Tuple(to)) => {
                let parts = parts.iter_mut().enumerate();
                all(parts.map(|(at, part)| self.rewrite(part, &from[at], &to[at], dependence.part(at))))?;
            }
            (ExprKind::List(items), Type::Array { element: from, .. }, Type::Array { element: to, .. })
            | (ExprKind::Set(items), Type::Set(from), Type::Set(to)) => {
                all(items.iter_mut().map(|item| self.rewrite(item, from, to, dependence)))?;
            }
            (ExprKind::Generator(item, _), Type::Array { element, .. }, Type::Array { element: to, .. }) => {
                self.rewrite(item, element, to, dependence)?;
            }
            (ExprKind::Range { from: first, to: last, .. }, Type::Set(from), Type::Set(to))
                if **from == Type::Unknown =>
            {
                all([first, last].into_iter().map(|end| self.rewrite(end, from, to, dependence)))?;
            }
            (_, Type::Array { .. } | Type::Set(_), Type::Collection(_, element)) => {
                let own = with_element(from, (**element).clone());
                self.rewrite(expr, from, &own, dependence)?;
                self.wrap(expr, &own, to, dependence)?;
            }
            (_, Type::Array { .. }, Type::Set(element)) => {
                let listed = with_element(from, (**element).clone());
                self.rewrite(expr, from, &listed, dependence)?;
                self.wrap(expr, &listed, to, dependence)?;
            }
            _ => self.wrap(expr, from, to, dependence)?,
        }
        Ok(())
    }

    fn wrap(&mut self, expr: &mut IrExpr, from: &Type, to: &Type, dependence: &Dependence) -> Checked<()> {
        if let Some(need) = constant_needed(from, to, dependence) {
            return Err(self.fail(expr.span, CheckError::NotConstant(need)));
        }
        if changes(from, to) {
            let inner = IrExpr { kind: std::mem::replace(&mut expr.kind, ExprKind::Bool(false)), ..*expr };
            expr.kind = ExprKind::Convert(Box::new(inner), unify(from, to).unwrap_or_else(|| to.clone()));
        }
        Ok(())
    }
}

/// Whether the conversion does anything to a value.
fn changes(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Unknown, _) | (_, Type::Unknown) => false,
        (Type::Tuple(from), Type::Tuple(to)) => from.iter().zip(to).any(|(from, to)| changes(from, to)),
        (Type::Set(from), Type::Set(to))
        | (Type::Array { element: from, .. }, Type::Array { element: to, .. }) => changes(from, to),
        _ => from != to,
    }
}

/// Finds a conversion that works only on constants, applied to something variable.
fn constant_needed(from: &Type, to: &Type, dependence: &Dependence) -> Option<Need> {
    match (from, to) {
        _ if !dependence.varies() => None,
        (Type::Str, Type::Member(_)) => Some(Need::MemberName),
        (Type::Str, Type::Calendar(_)) => Some(Need::Text),
        (Type::Array { .. }, Type::Set(_)) => Some(Need::Set),
        (Type::Tuple(from), Type::Tuple(to)) => {
            (0..from.len()).find_map(|at| constant_needed(&from[at], &to[at], dependence.part(at)))
        }
        (Type::Set(from), Type::Set(to))
        | (Type::Array { element: from, .. }, Type::Array { element: to, .. }) => {
            constant_needed(from, to, dependence)
        }
        _ => None,
    }
}
