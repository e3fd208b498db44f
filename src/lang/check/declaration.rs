//! Checks the statements that declare values.

use indexmap::IndexSet;

use super::error::{CheckError, Need};
use super::ir::{CollectionForm, IrExpr, Loops, ParamDefault, ParamType, SlotId, StatementKind, Type};
use super::loops::Header;
use super::typed::{Traits, Typed};
use super::types::{array_of, element_of, fits, is_ordered, list_of, set_of};
use super::{Checked, Checker, Enum, SymbolRole, all};
use crate::base::diagnostic::Reported;
use crate::graph::CollectionKind;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, AstLoops, AstParamType, AstPattern, Declarator, Ident};

/// A declaration's index sets, if it is an array.
#[derive(Default)]
pub(super) struct Indexes {
    pub(super) loops: Option<Loops>,
    dimensions: Vec<Type>,
}

impl Indexes {
    pub(super) fn type_of(&self, element: Type) -> Type {
        if self.loops.is_some() { array_of(self.dimensions.clone(), element) } else { element }
    }
}

impl Checker<'_> {
    /// Checks the index sets, then `inner` with their names bound, then that no shared member is left open.
    pub(super) fn indexed<T>(
        &mut self,
        written: Option<&AstLoops>,
        inner: impl FnOnce(&mut Self, Checked<&Indexes>) -> Checked<T>,
    ) -> Checked<(Indexes, T)> {
        self.scoped(|this| {
            let indexes = written.map_or(Ok(Indexes::default()), |written| {
                let checked = this.loops(written, Header::Declaration)?;
                Ok(Indexes { loops: Some(checked.loops), dimensions: checked.dimensions })
            });
            let inner = inner(this, indexes.as_ref().map_err(|&reported| reported));
            let both = (indexes?, inner?);
            this.settle_members().map(|()| both)
        })
    }

    pub(super) fn enumeration(
        &mut self,
        name: &Ident,
        written: &[Ident],
        open: bool,
    ) -> Checked<StatementKind> {
        let slot = SlotId(self.facts.len() as u32);
        self.findings.reads_data = open;
        let declared = self.declare(name, SymbolRole::Enum, set_of(Type::Member(slot)), Traits::default());
        let listed = all(written.iter().map(|member| self.list_member(member, slot)));
        let members: IndexSet<String> = written.iter().map(|member| member.text.clone()).collect();
        self.enums.insert(slot, Enum { members: members.clone(), open });
        declared.and(listed)?;
        Ok(StatementKind::Enum { slot, members: members.into_iter().collect(), open })
    }

    fn list_member(&mut self, member: &Ident, owner: SlotId) -> Checked<()> {
        if self.scopes.is_global() && self.scopes.globals.contains_key(&member.text) {
            return Err(self.declare_faulty(member));
        }
        let owners = self.scopes.members.entry(member.text.clone()).or_default();
        match owners.last().copied() {
            Some((last, first)) if last == owner => return Err(self.redeclared(member, first)),
            _ => owners.push((owner, member.span)),
        }
        Ok(())
    }

    pub(super) fn param(
        &mut self,
        declared: &Declarator,
        ty: &AstParamType,
        default: Option<&AstExpr>,
    ) -> Checked<StatementKind> {
        let first_slot = self.facts.len();
        let checked = self.indexed(declared.indexes.as_ref(), |this, indexes| {
            let index_names = first_slot..this.facts.len();
            let ty = this.param_type(ty);
            let uses_before = this.uses(index_names.clone());
            let default = default.map(|default| this.value(default)).transpose();
            let uses_index = this.uses(index_names) > uses_before;
            let ((ty, element), indexes) = (ty?, indexes?);
            let default = default?.map(|value| this.param_default(value, &element, indexes, uses_index));
            Ok((ty, element, default.transpose()?))
        });
        let (indexes, (ty, element, default)) = checked.map_err(|_| self.declare_faulty(&declared.name))?;
        let slot =
            self.declare(&declared.name, SymbolRole::Param, indexes.type_of(element), Traits::default())?;
        Ok(StatementKind::Param { slot, indexes: indexes.loops, ty, default })
    }

    fn param_type(&mut self, written: &AstParamType) -> Checked<(ParamType, Type)> {
        Ok(match written {
            AstParamType::Bool => (ParamType::Bool, Type::Bool),
            AstParamType::Int => (ParamType::Int, Type::Int),
            AstParamType::Real => (ParamType::Real, Type::Real),
            AstParamType::Str => (ParamType::Str, Type::Str),
            AstParamType::Calendar(calendar) => (ParamType::Calendar(*calendar), Type::Calendar(*calendar)),
            AstParamType::Within(name) if let Some(calendar) = self.calendar_named(name) => {
                self.param_type(&AstParamType::Calendar(calendar))?
            }
            AstParamType::Within(set) => {
                let (set, element) = self.allowed_values(set, Need::ParamType)?;
                (ParamType::Within(set.expr), element)
            }
            AstParamType::Tuple(parts) => {
                let (kinds, types) = all(parts.iter().map(|part| self.param_type(part)))?.into_iter().unzip();
                (ParamType::Tuple(parts.with(kinds)), Type::Tuple(parts.with(types)))
            }
            AstParamType::Set(element) => self
                .param_type(element)
                .map(|(element, ty)| (ParamType::Set(Box::new(element)), set_of(ty)))?,
            AstParamType::List(element) => self
                .param_type(element)
                .map(|(element, ty)| (ParamType::List(Box::new(element)), list_of(ty)))?,
        })
    }

    /// A domain or a parameter's type, and the type of its elements. An empty literal holds integers.
    fn allowed_values(&mut self, written: &AstExpr, need: Need) -> Checked<(Typed, Type)> {
        if let AstExprKind::Set(items) = &written.kind {
            self.refuse_undeclared_members(items, written.span)?;
        }
        let set = match &written.kind {
            AstExprKind::Range { from, to, inclusive } => self.range(from, to, *inclusive, written.span)?,
            _ => self.expression(written)?,
        };
        let set = self.constant_set(set, need)?;
        let element = element_of(&set.ty).filter(|element| **element != Type::Unknown).cloned();
        Ok((set, element.unwrap_or(Type::Int)))
    }

    fn param_default(
        &mut self,
        value: Typed,
        element: &Type,
        indexes: &Indexes,
        uses_index: bool,
    ) -> Checked<ParamDefault> {
        let value = self.constant(value, Need::Default)?;
        let dimensions = indexes.dimensions.len();
        let is_nested = !fits(&value.ty, element)
            && element_of(&value.ty)
                .is_some_and(|inner| fits(inner, element) || matches!(inner, Type::Set(_)));
        if is_nested && dimensions > 0 && matches!(value.ty, Type::Set(_)) {
            let listed = self.written(value.expr.span).replace('{', "[").replace('}', "]");
            let listed = if listed.starts_with('[') { listed } else { "[v for v in $x]".to_owned() };
            return Err(self.mismatch(&value, "a list", &format!("a set has no order; write `{listed}`")));
        }
        if is_nested && dimensions == 0 {
            let help = "for several values, put `list of` or `set of` before the parameter's type";
            return Err(self.mismatch(&value, self.describe(element), help));
        }
        if dimensions == 0 || fits(&value.ty, element) || !matches!(value.ty, Type::Array { .. }) {
            return Ok(ParamDefault::Each(self.convert(value, element)?.expr));
        }
        if uses_index {
            let help = "a default that uses an index gives one element; a list of all elements uses none";
            return Err(self.mismatch(&value, self.describe(element), help));
        }
        let whole = match &value.ty {
            Type::Array { indexes: given, .. } if *given == indexes.dimensions => {
                indexes.type_of(element.clone())
            }
            _ => (0..dimensions).fold(element.clone(), |inner, _| list_of(inner)),
        };
        Ok(ParamDefault::Whole(self.convert(value, &whole)?.expr))
    }

    pub(super) fn variable(
        &mut self,
        declared: &Declarator,
        collection: Option<CollectionKind>,
        domain: Option<&AstExpr>,
    ) -> Checked<StatementKind> {
        self.refuse_swapped(&declared.name, domain)?;
        let checked = self.indexed(declared.indexes.as_ref(), |this, _| {
            domain.map(|set| this.domain(set, collection)).transpose()
        });
        let (indexes, domain) = checked.map_err(|_| self.declare_faulty(&declared.name))?;
        let (domain, element) = domain.unzip();
        let ty = indexes.type_of(element.unwrap_or(Type::Bool));
        let slot = self.declare(&declared.name, SymbolRole::Var, ty, Traits::varying(true))?;
        Ok(StatementKind::Var { slot, indexes: indexes.loops, collection, domain })
    }

    fn domain(&mut self, written: &AstExpr, collection: Option<CollectionKind>) -> Checked<(IrExpr, Type)> {
        if let Some(calendar) =
            self.calendar_named(written).filter(|it| self.scopes.find(it.name()).is_none())
        {
            return Err(self.fail(written.span, CheckError::EndlessDomain(calendar)));
        }
        let (set, element) = self.allowed_values(written, collection.map_or(Need::Domain, |_| Need::Base))?;
        self.lint_domain(written, &element);
        let help = match element {
            Type::Int | Type::Member(_) | Type::Str | Type::Calendar(_) => {
                let ty = match collection {
                    None => element,
                    Some(CollectionKind::Set) => Type::Collection(CollectionForm::Set, element.into()),
                    Some(_) => Type::Collection(CollectionForm::Sequence, element.into()),
                };
                return Ok((set.expr, ty));
            }
            Type::Tuple(_) | Type::Bool | Type::Real if collection.is_some() => {
                "put the values in a list `items`, and take `indexes(items)` as the base"
            }
            Type::Tuple(_) if is_ordered(&element) => return Ok((set.expr, element)),
            Type::Set(_) => "a range takes no brackets: write `1..9`, or `union(1..3, 7..9)` for two",
            Type::Bool => "write `bool` as the domain",
            Type::Real => "count in a smaller unit, such as cents, so that the values are integers",
            _ => "put the values in a list `items`, and take `indexes(items)` as the domain",
        };
        Err(self.mismatch(
            &set,
            if collection.is_some() {
                "a set of integers, members or strings"
            } else {
                "a set of integers, members, strings or tuples"
            },
            help,
        ))
    }

    pub(super) fn definition(
        &mut self,
        pattern: &AstPattern,
        indexes: Option<&AstLoops>,
        value: &AstExpr,
    ) -> Checked<StatementKind> {
        let checked = self.indexed(indexes, |this, _| match indexes {
            Some(_) => this.value(value),
            None => this.expression(value),
        });
        let (indexes, value) = checked.map_err(|Reported| self.bind_faulty(pattern))?;
        let pattern = self.bind(pattern, &indexes.type_of(value.ty), &value.traits)?;
        Ok(StatementKind::Let { pattern, indexes: indexes.loops, value: value.expr })
    }

    /// The slot of a name after `over`.
    pub(super) fn decision(&mut self, name: &Ident) -> Checked<SlotId> {
        let is_member = self.scopes.members.contains_key(&name.text);
        let slot = if is_member { None } else { Some(self.resolve(name)?) };
        let slot = slot.filter(|&slot| self.facts(slot).role == SymbolRole::Var);
        slot.ok_or_else(|| self.fail(name.span, CheckError::NotAVariable(name.text.clone())))
    }
}
