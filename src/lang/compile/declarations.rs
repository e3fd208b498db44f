//! Enums, parameters and variables.

use std::ops::Range;
use std::sync::Arc;

use super::MissingData;
use super::error::{Halt, Outcome, Problem};
use super::evaluate::Evaluator;
use super::limits::Limit;
use super::statements::Compiler;
use super::terms::{codes, term};
use crate::base::diagnostic::Span;
use crate::graph::IntSet;
use crate::lang::check::ir::{Expr, ExprKind, Loops, ParamDefault, ParamType, Slot, Type};
use crate::lang::data::{Kind, Wanted};
use crate::lang::value::{Array, Enumeration, Set, Shape, Sort, Value};

/// The variables of one `var` statement.
#[derive(Debug)]
pub(super) struct Variables {
    pub(super) slot: Slot,
    pub(super) ids: Range<usize>,
    pub(super) shape: Option<Arc<Shape>>,
    /// One for all elements, or one for each.
    pub(super) sorts: Vec<Sort>,
}

impl Variables {
    pub(super) fn value(&self, assignment: &[i64]) -> Value {
        let codes = assignment[self.ids.clone()].iter().zip(self.sorts.iter().cycle());
        assembled(self.shape.clone(), codes.map(|(&code, sort)| sort.decode(code)).collect())
    }
}

/// An array, or with no shape the one item.
fn assembled(shape: Option<Arc<Shape>>, mut items: Vec<Value>) -> Value {
    match shape {
        Some(shape) => Array { shape, items }.into(),
        None => items.pop().unwrap_or(Value::Undefined),
    }
}

impl Compiler<'_> {
    /// How many indexes the name in a slot takes, or 1.
    pub(super) fn rank(&self, slot: Slot) -> usize {
        match &self.evaluator.program.name(slot).ty {
            Type::Array { indexes, .. } => indexes.len(),
            _ => 1,
        }
    }

    fn shape_of(&mut self, slot: Slot, indexes: Option<&Loops>) -> Outcome<Option<Arc<Shape>>> {
        let rank = self.rank(slot);
        indexes.map(|loops| self.evaluator.shape(loops, rank)).transpose()
    }

    fn lacks_data(&mut self, problem: Problem, slot: Slot) -> Halt {
        self.needs_data = true;
        match self.missing {
            MissingData::Error => problem.at(self.evaluator.program.name(slot).span),
            MissingData::Allowed => Halt::Unavailable,
        }
    }

    pub(super) fn declare_enum(&mut self, slot: Slot, listed: &[String], open: bool) -> Outcome<()> {
        let members = match if open { self.data.members(slot)? } else { None } {
            Some(members) => members,
            None if open && (listed.is_empty() || self.missing == MissingData::Allowed) => {
                return Err(self.lacks_data(Problem::MissingMembers(slot), slot));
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
        slot: Slot,
        indexes: Option<&Loops>,
        ty: &ParamType,
        default: Option<&ParamDefault>,
    ) -> Outcome<()> {
        let shape = self.shape_of(slot, indexes)?;
        let array = indexes.zip(shape.as_deref());
        let length = shape.as_ref().map_or(1, |shape| shape.len());
        Limit::Elements.check(length as u64, self.evaluator.program.name(slot).span)?;
        let kinds = self.evaluator.once_or_for_each(array, |evaluator| evaluator.kind(ty))?;
        let wanted = Wanted { slot, shape: shape.as_deref(), kinds: &kinds, has_default: default.is_some() };
        let given = self.data.parameter(&wanted, self.sources, self.diagnostics)?;
        let items = match (given, default) {
            (Some(given), _) if given.iter().all(Option::is_some) => given.into_iter().flatten().collect(),
            (given, Some(default)) => {
                self.evaluator.with_defaults(&wanted, array, given.unwrap_or_default(), default)?
            }
            (_, None) if length == 0 => Vec::new(),
            (_, None) => return Err(self.lacks_data(Problem::MissingParameter(slot), slot)),
        };
        self.evaluator.write(slot, assembled(shape, items));
        Ok(())
    }

    pub(super) fn declare_variables(
        &mut self,
        slot: Slot,
        indexes: Option<&Loops>,
        domain: Option<&Expr>,
        span: Span,
    ) -> Outcome<()> {
        let shape = self.shape_of(slot, indexes)?;
        let first = self.evaluator.graph.domains.len();
        let ids = first..first.saturating_add(shape.as_ref().map_or(1, |shape| shape.len()));
        Limit::Variables.check(ids.end as u64, span)?;
        let domains =
            self.evaluator.once_or_for_each(indexes.zip(shape.as_deref()), |evaluator| match domain {
                Some(domain) => evaluator.domain(slot, domain),
                None => Ok((IntSet::range(0, 1), Sort::Bool)),
            })?;
        let mut items = Vec::with_capacity(ids.len());
        for (codes, sort) in domains.iter().cycle().take(ids.len()) {
            self.evaluator.hold(codes.ranges().len() as u64, span)?;
            self.evaluator.spend(1, span)?;
            items.push(term(self.evaluator.graph.add_variable(codes.clone()), sort.clone()));
        }
        self.evaluator.write(slot, assembled(shape.clone(), items));
        self.symbolic_slots.push(slot);
        self.variables.push(Variables {
            slot,
            ids,
            shape,
            sorts: domains.into_iter().map(|(_, sort)| sort).collect(),
        });
        Ok(())
    }
}

impl Evaluator<'_> {
    fn domain(&mut self, variable: Slot, expr: &Expr) -> Outcome<(IntSet, Sort)> {
        let domain = self.constant_set(expr)?;
        if domain.is_empty() {
            return Err(Problem::EmptyDomain { variable, domain }.at(expr.span));
        }
        Ok(match &*domain {
            Set::Items(strings) if matches!(strings[0], Value::Str(_)) => {
                self.hold(strings.len() as u64, expr.span)?;
                (IntSet::range(0, strings.len() as i64 - 1), Sort::Str(Arc::new(strings.clone())))
            }
            Set::Items(_) => (codes(&domain), Sort::Bool),
            _ => (codes(&domain), domain.enumeration().cloned().map_or(Sort::Int, Sort::Member)),
        })
    }

    fn kind(&mut self, ty: &ParamType) -> Outcome<Kind> {
        Ok(match ty {
            ParamType::Bool => Kind::Bool,
            ParamType::Int => Kind::Int,
            ParamType::Real => Kind::Real,
            ParamType::Str => Kind::Str,
            ParamType::Within(set) => Kind::Within(self.constant_set(set)?),
            ParamType::Tuple(parts) => {
                Kind::Tuple(parts.iter().map(|part| self.kind(part)).collect::<Outcome<_>>()?)
            }
            ParamType::Set(element) => Kind::Set(Box::new(self.kind(element)?)),
            ParamType::List(element) => Kind::List(Box::new(self.kind(element)?)),
        })
    }

    /// Fills the elements that `given`, which may be empty, leaves out.
    fn with_defaults(
        &mut self,
        wanted: &Wanted<'_>,
        array: Option<(&Loops, &Shape)>,
        mut given: Vec<Option<Value>>,
        default: &ParamDefault,
    ) -> Outcome<Vec<Value>> {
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
                    Err(Problem::DefaultOutsideType { parameter: wanted.slot, value, allowed }.at(span))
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
    fn whole_default(&mut self, parameter: Slot, shape: &Shape, expr: &Expr) -> Outcome<Vec<(Value, Span)>> {
        let mut nested = Nested { parameter, shape, elements: Vec::new() };
        nested.collect(&self.evaluate(expr)?, expr, 0..shape.len(), 0)?;
        Ok(nested.elements)
    }
}

/// Reads nested lists as the elements of a shape.
struct Nested<'a> {
    parameter: Slot,
    shape: &'a Shape,
    elements: Vec<(Value, Span)>,
}

impl Nested<'_> {
    /// `value` stands for the elements at `positions`, which agree on the indexes before `dimension`.
    fn collect(
        &mut self,
        value: &Value,
        mut source: &Expr,
        positions: Range<usize>,
        dimension: usize,
    ) -> Outcome<()> {
        while let ExprKind::Convert(inner, _) = &source.kind {
            source = inner;
        }
        let (Value::Array(array), true) = (value, dimension < self.shape.rank()) else {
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
            return Err(Problem::DefaultLength { parameter, found, wanted }.at(source.span));
        }
        for (at, (item, group)) in array.items.iter().zip(groups).enumerate() {
            self.collect(
                item,
                if let ExprKind::List(items) = &source.kind { &items[at] } else { source },
                group,
                next,
            )?;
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
