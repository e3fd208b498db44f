//! Constant sets.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::{Enumeration, Sort, Val, write_items};
use crate::graph::IntSet;

/// The elements are numbered from 0 in ascending order.
#[derive(Clone, Debug)]
pub(crate) enum Set {
    /// Integers, or the members, dates or times with those codes, with no gap: `low..=high`, perhaps empty.
    Range { of: Sort, low: i64, high: i64 },
    /// The same with gaps. `before[k]` counts the elements in front of range `k`.
    Ranges { of: Sort, codes: IntSet, before: Vec<u64> },
    /// Any other type: ascending, distinct and not empty.
    Items(Vec<Val>),
}

impl Set {
    pub(crate) fn range(low: i64, high: i64) -> Self {
        Self::Range { of: Sort::Int, low, high }
    }

    pub(crate) fn all_members(enumeration: Arc<Enumeration>) -> Self {
        Self::Range { low: 1, high: enumeration.members.len() as i64, of: Sort::Member(enumeration) }
    }

    pub(crate) fn from_codes(of: Sort, codes: IntSet) -> Self {
        if codes.ranges().len() <= 1 {
            let (low, high) = codes.bounds().unwrap_or((1, 0));
            return Self::Range { of, low, high };
        }
        let sizes = codes.ranges().iter().map(|&(low, high)| high.abs_diff(low) + 1);
        let before = sizes.scan(0, |total, size| Some(std::mem::replace(total, *total + size))).collect();
        Self::Ranges { of, codes, before }
    }

    /// The set of some constants of one type, in any order and with repeats.
    pub(crate) fn from_values(mut values: Vec<Val>) -> Self {
        if values.iter().all(|value| matches!(value, Val::Int(_) | Val::Member(..) | Val::Moment(_))) {
            let of = values.first().and_then(Sort::of_coded).unwrap_or(Sort::Int);
            return Self::from_codes(of, values.iter().filter_map(Val::as_int).collect());
        }
        values.sort();
        values.dedup();
        Self::Items(values)
    }

    /// The enum, if the elements are members.
    pub(crate) fn enumeration(&self) -> Option<&Arc<Enumeration>> {
        if let Sort::Member(of) = self.sort() { Some(of) } else { None }
    }

    /// What its codes stand for.
    pub(crate) fn sort(&self) -> &Sort {
        match self {
            Self::Range { of, .. } | Self::Ranges { of, .. } => of,
            Self::Items(_) => &Sort::Int,
        }
    }

    /// The integers that stand for the elements, if they have codes.
    pub(crate) fn codes(&self) -> Option<IntSet> {
        match self {
            Self::Range { low, high, .. } => Some(IntSet::range(*low, *high)),
            Self::Ranges { codes, .. } => Some(codes.clone()),
            Self::Items(_) => None,
        }
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Range { low, high, .. } if low > high => 0,
            Self::Range { low, high, .. } => high.abs_diff(*low) + 1,
            Self::Ranges { codes, before, .. } => {
                let (low, high) = codes.ranges()[before.len() - 1];
                before[before.len() - 1] + high.abs_diff(low) + 1
            }
            Self::Items(items) => items.len() as u64,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this is the integers `1..n`, so that an array over it reads as a list.
    pub(crate) fn counts_from_one(&self) -> bool {
        matches!(self, Self::Range { of: Sort::Int, low, high } if *low == 1 || low > high)
    }

    /// The element at a position below `len`.
    pub(crate) fn get(&self, position: u64) -> Val {
        let code = match self {
            Self::Range { low, .. } => low.saturating_add_unsigned(position),
            Self::Ranges { codes, before, .. } => {
                let range = before.partition_point(|&count| count <= position) - 1;
                codes.ranges()[range].0.saturating_add_unsigned(position - before[range])
            }
            Self::Items(items) => return items[position as usize].clone(),
        };
        self.sort().decode(code)
    }

    pub(crate) fn position(&self, value: &Val) -> Option<u64> {
        match self {
            Self::Range { low, high, .. } => {
                value.as_whole().filter(|code| (low..=high).contains(&code)).map(|code| code.abs_diff(*low))
            }
            Self::Ranges { codes, before, .. } => {
                let code = value.as_whole()?;
                let range = codes.ranges().partition_point(|&(_, high)| high < code);
                let &(low, _) = codes.ranges().get(range)?;
                (low <= code).then(|| before[range] + code.abs_diff(low))
            }
            Self::Items(items) => items.binary_search(value).ok().map(|position| position as u64),
        }
    }

    pub(crate) fn contains(&self, value: &Val) -> bool {
        self.position(value).is_some()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Val> + '_ {
        (0..self.len()).map(|position| self.get(position))
    }

    /// A total order that takes time in proportion to the sets' storage, however wide they are.
    pub(super) fn compare(&self, other: &Self) -> Ordering {
        match (self.codes(), other.codes()) {
            (Some(a), Some(b)) => a.ranges().cmp(b.ranges()),
            _ => self.iter().cmp(other.iter()),
        }
    }

    /// A short form for messages, such as `1..9`, `Color` or `{1, 3, 5, ...}`.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Range { of: Sort::Member(of), .. } if self.len() == of.members.len() as u64 => {
                of.name.clone()
            }
            Self::Range { of: of @ (Sort::Int | Sort::Calendar(_)), low, high } => {
                format!("{}..{}", of.decode(*low), of.decode(*high))
            }
            _ => self.first_elements(),
        }
    }

    /// The first few elements, in braces.
    pub(crate) fn first_elements(&self) -> String {
        const SHOWN: usize = 8;
        let shown: Vec<_> = self.iter().take(SHOWN).map(|value| value.quoted()).collect();
        format!("{{{}{}}}", shown.join(", "), if self.len() > SHOWN as u64 { ", ..." } else { "" })
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.compare(other) == Ordering::Equal
    }
}

impl fmt::Display for Set {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_items(out, ["{", "}"], self.iter())
    }
}
