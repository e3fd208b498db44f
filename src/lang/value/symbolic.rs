//! Values that depend on variables.

use std::sync::Arc;

use super::{CollectionVal, Enumeration, Val};
use crate::base::calendar::{Calendar, Moment};
use crate::graph::{ExprId, Unit};

#[derive(Clone, Debug)]
pub(crate) enum Symbolic {
    /// A single bool, number, member or string.
    Term(ExprId, Sort),
    /// The set from one value to another, both included.
    Between(Arc<[Val; 2]>),
    /// The set or array at a variable position from 0; undefined outside.
    Choice(ExprId, Arc<[Val]>),
    /// An item of a list that takes part only when the condition holds.
    Optional(ExprId, Arc<Val>),
    Collection(Arc<CollectionVal>),
}

/// What the value of a graph expression stands for.
#[derive(Clone, Debug)]
pub(crate) enum Sort {
    Bool,
    Int,
    /// An exact real, in units of one over this.
    Exact(i64),
    Real,
    Calendar(Calendar),
    /// A position in the enum, from 1.
    Member(Arc<Enumeration>),
    /// A position from 0 among these strings, which are ascending and distinct.
    Str(Arc<Vec<Val>>),
    /// The same among tuples. Only a variable has it; expressions see the parts.
    Tuple(Arc<Vec<Val>>),
}

impl From<Unit> for Sort {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Whole | Unit::Change => Self::Int,
            Unit::Part(scale) => Self::Exact(scale),
            Unit::Calendar(calendar) => Self::Calendar(calendar),
        }
    }
}

impl Sort {
    /// Of the sets that hold this constant by its code, if there are such.
    pub(crate) fn of_coded(constant: &Val) -> Option<Self> {
        match constant {
            Val::Int(_) => Some(Self::Int),
            Val::Member(enumeration, _) => Some(Self::Member(enumeration.clone())),
            Val::Moment(moment) => Some(Self::Calendar(moment.calendar)),
            _ => None,
        }
    }

    /// The integer that stands for a constant, if a value of this sort can equal it.
    pub(crate) fn code(&self, constant: &Val) -> Option<i64> {
        match self {
            Self::Str(listed) | Self::Tuple(listed) => {
                listed.binary_search(constant).ok().map(|at| at as i64)
            }
            _ => constant.as_whole(),
        }
    }

    /// The constant that an integer stands for. Not for a real that is not exact.
    pub(crate) fn decode(&self, code: i64) -> Val {
        match self {
            Self::Bool => Val::Bool(code != 0),
            Self::Int | Self::Real => Val::Int(code),
            Self::Exact(scale) => Val::Exact((code, *scale).into()),
            Self::Calendar(calendar) => Val::Moment(Moment { calendar: *calendar, count: code }),
            Self::Member(enumeration) => Val::Member(enumeration.clone(), code as u32),
            Self::Str(listed) | Self::Tuple(listed) => listed[code as usize].clone(),
        }
    }
}
