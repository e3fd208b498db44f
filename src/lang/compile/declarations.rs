//! Enums, parameters and variables.

use std::ops::Range;
use std::sync::Arc;

use super::compiled::{Variables, assembled};
use super::compiler::{Compiler, MissingData};
use super::error::{Eval, EvalError, Halt};
use super::evaluator::ModelEvaluator;
use super::limits::SizeLimit;
use super::terms::{codes, term};
use crate::base::diagnostic::Span;
use crate::graph::{CollectionKind, ExprId, IntSet, SequenceViews};
use crate::lang::check::ir::{ExprKind, IrExpr, Loops, ParamDefault, ParamType, SlotId, Type};
use crate::lang::data::{DataType, ParamSpec};
use crate::lang::value::{Enumeration, Set, Shape, Sort, Val};

impl Compiler<'_> {
    /// How many indexes the name in a slot takes, or 1.
    pub(super) fn rank(&self, slot: SlotId) -> usize {
        match &self.evaluator.program.name(slot).ty {
            Type::Array { indexes, .. } => indexes.len(),
            _ => 1,
        }
    }

    fn shape_of(&mut self, slot: SlotId, indexes: Option<&Loops>) -> Eval<Option<Arc<Shape>>> {
        let rank = self.rank(slot);
        indexes.map(|loops| self.evaluator.shape(loops, rank)).transpose()
    }

    fn lacks_data(&mut self, problem: fn(String) -> EvalError, slot: SlotId) -> Halt {
        self.needs_data = true;
        let name = self.evaluator.program.name(slot);
        match self.missing {
            MissingData::Error => problem(name.text.clone()).at(name.span),
            MissingData::Allowed => Halt::Unavailable,
        }
    }

    pub(super) fn declare_enum(&mut self, slot: SlotId, listed: &[String], open: bool) -> Eval<()> {
        let members = match if open { self.data.members(slot)? } else { None } {
            Some(members) => members,
            None if open && (listed.is_empty() || self.missing == MissingData::Allowed) => {
                return Err(self.lacks_data(EvalError::MissingMembers, slot));
            }
            None => listed.to_vec(),
        };
        let name = self.evaluator.program.name(slot).text.clone();
        let enumeration = Arc::new(Enumeration { name, members: members.into_iter().collect() });
        self.evaluator.write(slot, Set::all_members(enumeration).into());
        Ok(())
    }

    pub(super) fn declare_parameter(
        &mut self,
        slot: SlotId,
        indexes: Option<&Loops>,
        ty: &ParamType,
        default: Option<&ParamDefault>,
    ) -> Eval<()> {
        let shape = self.shape_of(slot, indexes)?;
        let array = indexes.zip(shape.as_deref());
        let length = shape.as_ref().map_or(1, |shape| shape.len());
        SizeLimit::Elements.check(length as u64, self.evaluator.program.name(slot).span)?;
        let kinds = self.evaluator.once_or_for_each(array, |evaluator| evaluator.kind(ty))?;
        let wanted =
            ParamSpec { slot, shape: shape.as_deref(), kinds: &kinds, has_default: default.is_some() };
        let given = self.data.parameter(&wanted, self.sources, self.diagnostics)?;
        let items = match (given, default) {
            (Some(given), _) if given.iter().all(Option::is_some) => given.into_iter().flatten().collect(),
            (given, Some(default)) => {
                self.evaluator.with_defaults(&wanted, array, given.unwrap_or_default(), default)?
            }
            (_, None) if length == 0 => Vec::new(),
            (_, None) => return Err(self.lacks_data(EvalError::MissingParameter, slot)),
        };
        let value =
            self.data.changed(assembled(shape.clone(), items), &wanted, self.sources, self.diagnostics)?;
        self.evaluator.write(slot, value);
        Ok(())
    }

    pub(super) fn declare_variables(
        &mut self,
        slot: SlotId,
        indexes: Option<&Loops>,
        domain: Option<&IrExpr>,
        span: Span,
    ) -> Eval<()> {
        let shape = self.shape_of(slot, indexes)?;
        let first = self.evaluator.graph.domains.len();
        let ids = first..first.saturating_add(shape.as_ref().map_or(1, |shape| shape.len()));
        SizeLimit::Variables.check(ids.end as u64, span)?;
        let domains =
            self.evaluator.once_or_for_each(indexes.zip(shape.as_deref()), |evaluator| match domain {
                Some(domain) => evaluator.domain(slot, domain),
                None => Ok((IntSet::range(0, 1), Sort::Bool)),
            })?;
        let mut items = Vec::with_capacity(ids.len());
        for (codes, sort) in domains.iter().cycle().take(ids.len()) {
            self.evaluator.hold(codes.ranges().len() as u64, span)?;
            self.evaluator.spend(1, span)?;
            let id = self.evaluator.graph.add_variable(codes.clone());
            items.push(self.evaluator.variable_value(id, sort, span)?);
        }
        self.evaluator.write(slot, assembled(shape.clone(), items));
        self.symbolic_slots.push(slot);
        let sorts = domains.into_iter().map(|(_, sort)| sort).collect();
        self.variables.push(Variables { slot, ids, shape, sorts, collections: None });
        Ok(())
    }

    pub(super) fn declare_collections(
        &mut self,
        slot: SlotId,
        indexes: Option<&Loops>,
        kind: CollectionKind,
        base: &IrExpr,
        span: Span,
    ) -> Eval<()> {
        let (shape, program) = (self.shape_of(slot, indexes)?, self.evaluator.program);
        let (count, views) =
            (shape.as_ref().map_or(1, |it| it.len()), SequenceViews::from(program.sequence_uses));
        SizeLimit::Variables.check(count as u64, span)?;
        let bases =
            self.evaluator.once_or_for_each(indexes.zip(shape.as_deref()), |it| it.constant_set(base))?;
        let first = self.evaluator.graph.domains.len();
        let width =
            |base: &Set| if kind == CollectionKind::Set { base.len() } else { views.variables(base.len()) };
        let total =
            bases.iter().cycle().take(count).fold(first as u64, |sum, it| sum.saturating_add(width(it)));
        SizeLimit::Variables.check(total, span)?;
        let origin = self.origin(Some(&program.name(slot).text), span)?;
        let elements = |base: &Arc<Set>| base.iter().collect::<Arc<[Val]>>();
        let bases: Vec<_> = bases.iter().take(count).map(|base| (base, elements(base))).collect();
        let (mut items, mut collections) = (Vec::new(), Vec::new());
        for (base, elements) in bases.iter().cycle().take(count) {
            self.evaluator.make(base.len() + 1, span)?;
            let variables =
                Arc::new(self.evaluator.graph.add_collection(kind, elements.len(), views, origin));
            self.evaluator.check_size(variables.size, span)?;
            self.evaluator.graph.collections.push(variables.clone());
            items.push(
                self.evaluator
                    .declared_collection(variables.clone(), Arc::clone(base), elements.clone())
                    .into(),
            );
            collections.push((variables, Arc::clone(base)));
        }
        self.evaluator.write(slot, assembled(shape.clone(), items));
        self.symbolic_slots.push(slot);
        let (ids, sort) = (
            first..self.evaluator.graph.domains.len(),
            if kind == CollectionKind::Set { Sort::Bool } else { Sort::Int },
        );
        self.variables.push(Variables {
            slot,
            ids,
            shape,
            sorts: vec![sort],
            collections: Some(collections),
        });
        Ok(())
    }
}

impl ModelEvaluator<'_> {
    fn variable_value(&mut self, id: ExprId, sort: &Sort, span: Span) -> Eval<Val> {
        let Sort::Tuple(tuples) = sort else { return Ok(term(id, sort.clone())) };
        let value = self.select(id, tuples, span)?;
        if let Val::Tuple(parts) = &value {
            self.tuple_variables.insert(parts.as_ptr().addr(), (value.clone(), id, tuples.clone()));
        }
        Ok(value)
    }

    fn domain(&mut self, variable: SlotId, expr: &IrExpr) -> Eval<(IntSet, Sort)> {
        let domain = self.constant_set(expr)?;
        if domain.is_empty() {
            return Err(EvalError::EmptyDomain { variable, domain }.at(expr.span));
        }
        Ok(match &*domain {
            Set::Items(strings) if matches!(strings[0], Val::Str(_)) => {
                self.hold(strings.len() as u64, expr.span)?;
                (IntSet::range(0, strings.len() as i64 - 1), Sort::Str(Arc::new(strings.clone())))
            }
            Set::Items(tuples) if matches!(tuples[0], Val::Tuple(_)) => {
                self.hold(tuples.len() as u64, expr.span)?;
                (IntSet::range(0, tuples.len() as i64 - 1), Sort::Tuple(Arc::new(tuples.clone())))
            }
            Set::Items(_) => (codes(&domain), Sort::Bool),
            _ => (codes(&domain), domain.sort().clone()),
        })
    }

    fn kind(&mut self, ty: &ParamType) -> Eval<DataType> {
        Ok(match ty {
            ParamType::Bool => DataType::Bool,
            ParamType::Int => DataType::Int,
            ParamType::Real => DataType::Real,
            ParamType::Str => DataType::Str,
            ParamType::Calendar(calendar) => DataType::Calendar(*calendar),
            ParamType::Within(set) => DataType::Within(self.constant_set(set)?),
            ParamType::Tuple(parts) => {
                DataType::Tuple(parts.with(parts.iter().map(|part| self.kind(part)).collect::<Eval<_>>()?))
            }
            ParamType::Set(element) => DataType::Set(Box::new(self.kind(element)?)),
            ParamType::List(element) => DataType::List(Box::new(self.kind(element)?)),
        })
    }

    /// Fills the elements that `given`, which may be empty, leaves out.
    fn with_defaults(
        &mut self,
        wanted: &ParamSpec<'_>,
        array: Option<(&Loops, &Shape)>,
        mut given: Vec<Option<Val>>,
        default: &ParamDefault,
    ) -> Eval<Vec<Val>> {
        let (ParamDefault::Each(expr) | ParamDefault::Whole(expr)) = default;
        let whole = match (default, wanted.shape) {
            (ParamDefault::Whole(_), Some(shape)) => Some(self.whole_default(wanted.slot, shape, expr)?),
            _ => None,
        };
        let mut element = |this: &mut Self, position: usize| {
            if let Some(value) = given.get_mut(position).and_then(Option::take) {
                return Ok(value);
            }
            let (value, span) = match &whole {
                Some(items) => items[position].clone(),
                None => (this.evaluate(expr)?, expr.span),
            };
            match wanted.kinds[position % wanted.kinds.len()].misfit(&value) {
                Some((value, allowed)) => {
                    let (value, allowed) = (value.quoted(), allowed.describe());
                    Err(EvalError::DefaultOutsideType { parameter: wanted.slot, value, allowed }.at(span))
                }
                None => Ok(value),
            }
        };
        match array {
            Some((loops, shape)) => self.for_each_element(loops, shape, element),
            None => Ok(vec![element(self, 0)?]),
        }
    }

    /// The elements of a default that gives them all, each with the nearest place that wrote it.
    fn whole_default(&mut self, parameter: SlotId, shape: &Shape, expr: &IrExpr) -> Eval<Vec<(Val, Span)>> {
        let mut nested = Nested { parameter, shape, elements: Vec::new() };
        nested.collect(&self.evaluate(expr)?, expr, 0..shape.len(), 0)?;
        Ok(nested.elements)
    }
}

/// Reads nested lists as the elements of a shape.
struct Nested<'a> {
    parameter: SlotId,
    shape: &'a Shape,
    elements: Vec<(Val, Span)>,
}

impl Nested<'_> {
    /// `value` stands for the elements at `positions`, which agree on the indexes before `dimension`.
    fn collect(
        &mut self,
        value: &Val,
        mut source: &IrExpr,
        positions: Range<usize>,
        dimension: usize,
    ) -> Eval<()> {
        while let ExprKind::Convert(inner, _) = &source.kind {
            source = inner;
        }
        let (Val::Array(array), true) = (value, dimension < self.shape.rank()) else {
            self.elements.push((value.clone(), source.span));
            return Ok(());
        };
        let next = self.shape.rank().min(dimension + array.shape.rank());
        let groups = self.groups(positions, dimension..next);
        let wanted = match self.shape {
            Shape::Dense(sets) => {
                sets[dimension..next].iter().fold(1, |size: u64, set| size.saturating_mul(set.len()))
            }
            Shape::Sparse { .. } => groups.len() as u64,
        };
        let (parameter, found) = (self.parameter, array.items.len());
        if found as u64 != wanted {
            return Err(EvalError::DefaultLength { parameter, found, wanted }.at(source.span));
        }
        for (at, (item, group)) in array.items.iter().zip(groups).enumerate() {
            let written = if let ExprKind::List(items) = &source.kind { &items[at] } else { source };
            self.collect(item, written, group, next)?;
        }
        Ok(())
    }

    /// Splits positions into the runs that agree on some dimensions.
    fn groups(&self, positions: Range<usize>, dimensions: Range<usize>) -> Vec<Range<usize>> {
        let agree = |a, b| dimensions.clone().all(|at| self.shape.index(a, at) == self.shape.index(b, at));
        let mut groups: Vec<Range<usize>> = Vec::new();
        for position in positions {
            match groups.last_mut() {
                Some(group) if agree(group.start, position) => group.end += 1,
                _ => groups.push(position..position + 1),
            }
        }
        groups
    }
}
