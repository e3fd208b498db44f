//! The items of a FlatZinc file, with names resolved and types checked.

use rustc_hash::FxHashMap;

use super::builtins::fixed;
use super::error::{FznFault, FznResult};
use super::predicates::{FznKind, Predicate};
use crate::base::diagnostic::Span;
use crate::graph::{Choice, IntSet, Selection};

/// A name and its place.
pub(super) type Key<'a> = (&'a str, Span);

/// A set of types, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const FIXED_INT: Self = Self(1);
    const VARIABLE_INT: Self = Self(2);
    pub(super) const FIXED_BOOL: Self = Self(4);
    const VARIABLE_BOOL: Self = Self(8);
    pub(super) const SET: Self = Self(16);
    pub(super) const FLOAT: Self = Self(32);
    const ARRAY: Self = Self(64);
    pub(super) const INT: Self = Self::FIXED_INT.or(Self::VARIABLE_INT);
    pub(super) const BOOL: Self = Self::FIXED_BOOL.or(Self::VARIABLE_BOOL);
    pub(super) const INT_OR_BOOL: Self = Self::INT.or(Self::BOOL);

    pub(super) const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn within(self, allowed: Self) -> bool {
        self.0 & !allowed.0 == 0
    }
}

/// A stretch of the pool of values. Each use of a named array is the same stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FznArray {
    start: u32,
    length: u32,
    /// Of the elements.
    pub(super) types: Types,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum FznValue {
    Int(i64),
    Bool(bool),
    Variable {
        index: u32,
        is_bool: bool,
    },
    /// An index into the pool of sets.
    Set(u32),
    /// A float or a set of floats. No supported constraint takes one, so its value is not kept.
    Float,
    Array(FznArray),
}

impl FznValue {
    pub(super) fn types(self) -> Types {
        match self {
            Self::Int(_) => Types::FIXED_INT,
            Self::Bool(_) => Types::FIXED_BOOL,
            Self::Variable { is_bool: false, .. } => Types::VARIABLE_INT,
            Self::Variable { is_bool: true, .. } => Types::VARIABLE_BOOL,
            Self::Set(_) => Types::SET,
            Self::Float => Types::FLOAT,
            Self::Array(_) => Types::ARRAY,
        }
    }

    /// The types of an array's elements, or the type of a scalar.
    pub(super) fn element_types(self) -> Types {
        if let Self::Array(array) = self { array.types } else { self.types() }
    }

    pub(super) fn is_array(self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub(super) fn variable(self) -> Option<usize> {
        if let Self::Variable { index, .. } = self { Some(index as usize) } else { None }
    }

    pub(super) fn fixed(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            Self::Bool(value) => Some(value.into()),
            _ => None,
        }
    }
}

pub(super) struct FznVariable {
    /// `None` if it has no bounds.
    pub(super) domain: Option<IntSet>,
    pub(super) is_output: bool,
    pub(super) place: Span,
}

pub(super) struct Constraint {
    pub(super) predicate: Predicate,
    /// They fit the predicate's signature.
    pub(super) arguments: FznArray,
    /// The variable that the file says it defines.
    pub(super) defines: Option<u32>,
    pub(super) place: Span,
}

pub(super) struct Shown {
    pub(super) name: String,
    pub(super) value: FznValue,
    pub(super) dimensions: Option<Vec<(i64, i64)>>,
}

pub(super) struct SearchAnnotation {
    pub(super) on: Vec<FznValue>,
    pub(super) selection: Selection,
    pub(super) choice: Choice,
    /// Whether a tie goes to the variable that is in the most constraints.
    pub(super) by_degree: bool,
}

/// The type in a declaration; for an array, that of its elements.
pub(super) struct FznType {
    pub(super) types: Types,
    pub(super) domain: Option<IntSet>,
}

#[derive(Default)]
pub(super) struct FznItems<'a> {
    pub(super) names: FxHashMap<&'a str, FznValue>,
    values: Vec<FznValue>,
    sets: Vec<IntSet>,
    pub(super) variables: Vec<FznVariable>,
    pub(super) constraints: Vec<Constraint>,
    pub(super) outputs: Vec<Shown>,
    pub(super) searches: Vec<SearchAnnotation>,
    /// Variables, each with a value to start from.
    pub(super) hints: Vec<(usize, i64)>,
    /// The value, and whether it is maximised.
    pub(super) objective: Option<(FznValue, bool)>,
    /// Whether it is known already that there is no solution.
    pub(super) is_contradictory: bool,
}

impl<'a> FznItems<'a> {
    /// Lets go of the text, which only parsing needs.
    pub(super) fn without_names(self) -> FznItems<'static> {
        FznItems { names: FxHashMap::default(), ..self }
    }

    /// The arguments of a constraint, with each array spread out.
    pub(super) fn operands(&self, constraint: &Constraint) -> impl DoubleEndedIterator<Item = FznValue> {
        self.slice(constraint.arguments).iter().flat_map(|it| self.elements(it)).copied()
    }

    pub(super) fn variables_in<'b>(&'b self, values: &'b [FznValue]) -> impl Iterator<Item = usize> {
        values.iter().flat_map(|it| self.elements(it)).filter_map(|it| it.variable())
    }

    pub(super) fn is_unbounded(&self, value: FznValue) -> bool {
        value.variable().is_some_and(|index| self.variables[index].domain.is_none())
    }

    pub(super) fn has_unbounded(&self, constraint: &Constraint) -> bool {
        self.operands(constraint).any(|it| self.is_unbounded(it))
    }

    /// The variable that the file says a constraint defines, or else the result of its function.
    pub(super) fn defined_variable(&self, constraint: &Constraint) -> Option<usize> {
        let result = match constraint.predicate.kind {
            FznKind::Function(function) => function.split(self.slice(constraint.arguments)).0.variable(),
            _ => None,
        };
        constraint.defines.map(|index| index as usize).or(result)
    }

    /// The terms of the left side less the right, for a comparison or a linear constraint.
    pub(super) fn difference(&self, kind: FznKind, arguments: &[FznValue]) -> Vec<(i64, FznValue)> {
        let FznKind::Linear(_) = kind else { return vec![(1, arguments[0]), (-1, arguments[1])] };
        let pairs = self.elements(&arguments[0]).iter().zip(self.elements(&arguments[1]));
        pairs.map(|(&by, &operand)| (fixed(by), operand)).chain([(-1, arguments[2])]).collect()
    }

    /// The elements of an array, or a scalar by itself.
    pub(super) fn elements<'b>(&'b self, value: &'b FznValue) -> &'b [FznValue] {
        if let FznValue::Array(array) = *value { self.slice(array) } else { std::slice::from_ref(value) }
    }

    pub(super) fn slice(&self, array: FznArray) -> &[FznValue] {
        &self.values[array.start as usize..][..array.length as usize]
    }

    pub(super) fn set(&self, value: FznValue) -> Option<&IntSet> {
        if let FznValue::Set(index) = value { self.sets.get(index as usize) } else { None }
    }

    pub(super) fn add_set(&mut self, set: IntSet) -> FznValue {
        self.sets.push(set);
        FznValue::Set(self.sets.len() as u32 - 1)
    }

    pub(super) fn add_array(&mut self, elements: &[FznValue]) -> FznArray {
        let start = self.values.len() as u32;
        self.values.extend_from_slice(elements);
        let types = elements.iter().fold(Types::default(), |types, value| types.or(value.types()));
        FznArray { start, length: elements.len() as u32, types }
    }

    pub(super) fn look_up(&self, name: &str, place: Span) -> FznResult<FznValue> {
        self.names.get(name).copied().ok_or_else(|| FznFault::UnknownName(name.into()).at(place))
    }

    pub(super) fn bind(&mut self, name: &'a str, place: Span, value: FznValue) -> FznResult<FznValue> {
        match self.names.insert(name, value) {
            None => Ok(value),
            Some(_) => Err(FznFault::Repeated(name.into()).at(place)),
        }
    }

    /// Declares a new variable or, given a value, another name for that value.
    pub(super) fn declare(
        &mut self,
        (name, place): Key<'a>,
        FznType { types, domain }: FznType,
        value: Option<FznValue>,
    ) -> FznResult<FznValue> {
        let Some(value) = value else {
            let (index, is_bool) = (self.variables.len() as u32, types == Types::BOOL);
            let domain = if is_bool { Some(IntSet::range(0, 1)) } else { domain };
            self.variables.push(FznVariable { domain, is_output: false, place });
            return self.bind(name, place, FznValue::Variable { index, is_bool });
        };
        if !value.element_types().within(types) {
            return Err(FznFault::DeclaredType(name.into()).at(place));
        }
        if let Some(domain) = domain {
            for element in self.elements(&value).to_vec() {
                self.restrict(element, &domain);
            }
        }
        self.bind(name, place, value)
    }

    fn restrict(&mut self, value: FznValue, allowed: &IntSet) {
        if let Some(index) = value.variable() {
            let domain = &mut self.variables[index].domain;
            *domain = Some(domain.as_ref().map_or_else(|| allowed.clone(), |it| it.intersection(allowed)));
        }
        self.is_contradictory |= value.fixed().is_some_and(|fixed| !allowed.contains(fixed));
    }

    pub(super) fn constrain(
        &mut self,
        (name, place): Key<'_>,
        arguments: &[FznValue],
        defines: Option<FznValue>,
    ) -> FznResult<()> {
        let predicate = Predicate::find(name, arguments).map_err(|problem| problem.at(place))?;
        let arguments = self.add_array(arguments);
        let defines = defines.and_then(FznValue::variable).map(|index| index as u32);
        self.constraints.push(Constraint { predicate, arguments, defines, place });
        Ok(())
    }

    /// Makes an output. An array without dimensions has one, from 1.
    pub(super) fn show(
        &mut self,
        (name, place): Key<'a>,
        value: FznValue,
        dimensions: Option<Vec<(i64, i64)>>,
    ) -> FznResult<()> {
        if ![Types::INT, Types::BOOL].into_iter().any(|types| value.element_types().within(types)) {
            return Err(FznFault::Expected("an output of integers or of Booleans").at(place));
        }
        let elements = self.elements(&value).to_vec();
        let found = elements.len();
        let dimensions = value.is_array().then(|| dimensions.unwrap_or_else(|| vec![(1, found as i64)]));
        let sizes = dimensions.iter().flatten().map(|&(low, high)| i128::from(high) - i128::from(low) + 1);
        let expected = sizes.fold(1, i128::saturating_mul);
        if expected != found as i128 {
            return Err(FznFault::Length { expected, found }.at(place));
        }
        for index in elements.into_iter().filter_map(FznValue::variable) {
            self.variables[index].is_output = true;
        }
        self.outputs.push(Shown { name: name.to_owned(), value, dimensions });
        Ok(())
    }

    pub(super) fn optimize(&mut self, value: FznValue, maximize: bool, place: Span) -> FznResult<()> {
        match value {
            FznValue::Float => return Err(FznFault::Floats.at(place)),
            _ if value.types().within(Types::INT_OR_BOOL) => self.objective = Some((value, maximize)),
            _ => return Err(FznFault::Expected("an integer objective").at(place)),
        }
        Ok(())
    }
}
