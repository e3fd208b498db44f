//! Interval arithmetic on integer expressions and conditions.

use super::{Arithmetic, Expr, ExprId, LIMIT, Optional, Real, Relation};

/// Holds every value that an expression can take. An end beyond the limit is stored as just beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) low: i64,
    pub(crate) high: i64,
    /// Whether it may be undefined. It always is if `low > high`.
    pub(crate) partial: bool,
}

impl Range {
    pub(crate) const UNDEFINED: Self = Self { low: LIMIT, high: -LIMIT, partial: true };
    const EITHER: Self = Self::new(0, 1);

    pub(crate) const fn new(low: i64, high: i64) -> Self {
        Self { low, high, partial: false }
    }

    pub(super) fn clamped(low: i128, high: i128, partial: bool) -> Self {
        let clamp = |end: i128| end.clamp(-i128::from(LIMIT) - 1, i128::from(LIMIT) + 1) as i64;
        if low > high { Self::UNDEFINED } else { Self { low: clamp(low), high: clamp(high), partial } }
    }

    fn condition(always: bool, never: bool) -> Self {
        Self::new(i64::from(always), i64::from(!never))
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn exceeds_limit(self) -> bool {
        self.low < -LIMIT || self.high > LIMIT
    }

    /// The one value that it always has.
    pub(crate) fn fixed(self) -> Option<i64> {
        (self.low == self.high && !self.partial).then_some(self.low)
    }

    pub(super) fn hull(self, other: Self) -> Self {
        let partial = self.partial || other.partial;
        Self { low: self.low.min(other.low), high: self.high.max(other.high), partial }
    }

    pub(super) fn or_undefined(self, partial: bool) -> Self {
        Self { partial: self.partial || partial, ..self }
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub(super) fn within(self, low: i64, high: i64) -> Self {
        let partial = self.partial || self.low < low || self.high > high;
        Self::clamped(self.low.max(low).into(), self.high.min(high).into(), partial)
    }

    /// Of a lookup, where `may_choose` knows the holes in the range of the index.
    pub(crate) fn of_element(
        index: ExprId,
        options: &[ExprId],
        operand: impl Fn(ExprId) -> Range,
        may_choose: impl Fn(i64) -> bool,
    ) -> Self {
        let index = operand(index).within(0, options.len() as i64 - 1);
        let chosen =
            (index.low..=index.high).filter(|&at| may_choose(at)).map(|at| operand(options[at as usize]));
        chosen.reduce(Self::hull).unwrap_or(Self::UNDEFINED).or_undefined(index.partial)
    }

    /// Whether two of them are fixed to one value.
    pub(crate) fn have_repeat(ranges: impl Iterator<Item = Self>) -> bool {
        let mut taken: smallvec::SmallVec<[i64; 32]> = ranges.filter_map(Self::fixed).collect();
        taken.sort_unstable();
        !taken.is_sorted_by(|a, b| a < b)
    }

    /// The range of an expression, given those of its operands. A variable's range is the caller's to
    /// know, and a real has none: both give the widest.
    pub(crate) fn of(expr: &Expr, operand: impl Fn(ExprId) -> Range) -> Self {
        match *expr {
            Expr::Const(value) => Self::new(value, value),
            Expr::Undefined => Self::UNDEFINED,
            Expr::Linear(ref terms, offset) => {
                linear(terms.iter().map(|&(by, id)| (by, operand(id))), offset)
            }
            Expr::Arithmetic(operator, a, b) => arithmetic(operator, operand(a), operand(b)),
            Expr::Abs(a) => absolute(operand(a)),
            Expr::Min(ref items) => greatest(items, &operand, Self::negated).negated(),
            Expr::Max(ref items) => greatest(items, &operand, |range| range),
            Expr::CountDistinct(ref items) => Self {
                low: items.iter().any(|it| operand(it.when).low == 1).into(),
                high: items.len() as i64,
                partial: items.iter().any(|it| operand(it.item).partial),
            },
            Expr::Within(a, low, high) => operand(a).within(low, high),
            Expr::If(test, then, otherwise) => match operand(test).fixed() {
                Some(holds) => operand(if holds == 1 { then } else { otherwise }),
                None => operand(then).hull(operand(otherwise)),
            },
            Expr::Element(index, ref options) => Self::of_element(index, options, operand, |_| true),
            Expr::Compare(relation, a, b) => compare(relation, operand(a), operand(b)),
            Expr::In(a, ref set) => {
                let Range { low, high, partial } = operand(a);
                let never = set.at_or_above(low).is_none_or(|least| least > high);
                Self::condition(!partial && set.covers(low, high), never)
            }
            Expr::Defined(a) => Self::condition(!operand(a).partial, operand(a).is_empty()),
            Expr::Not(a) => Self::new(1 - operand(a).high, 1 - operand(a).low),
            Expr::And(ref parts) => Self::condition(
                parts.iter().all(|&part| operand(part).low == 1),
                parts.iter().any(|&part| operand(part).high == 0),
            ),
            Expr::Or(ref parts) => Self::condition(
                parts.iter().any(|&part| operand(part).low == 1),
                parts.iter().all(|&part| operand(part).high == 0),
            ),
            Expr::Global(_) | Expr::Real(Real::Compare(..)) => Self::EITHER,
            Expr::Var(_) | Expr::Real(_) => Self { low: -LIMIT, high: LIMIT, partial: true },
        }
    }
}

fn linear(terms: impl Iterator<Item = (i64, Range)>, offset: i64) -> Range {
    let (mut low, mut high, mut partial) = (i128::from(offset), i128::from(offset), false);
    for (coefficient, range) in terms {
        if range.is_empty() {
            return Range::UNDEFINED;
        }
        let [a, b] = [range.low, range.high].map(|end| i128::from(end) * i128::from(coefficient));
        low = low.saturating_add(a.min(b));
        high = high.saturating_add(a.max(b));
        partial |= range.partial;
    }
    Range::clamped(low, high, partial)
}

fn absolute(a: Range) -> Range {
    if a.is_empty() { a } else { Range { low: a.low.max(-a.high).max(0), high: a.high.max(-a.low), ..a } }
}

fn arithmetic(operator: Arithmetic, a: Range, b: Range) -> Range {
    // The operator is monotone in each operand, so its extremes are at the corners.
    let corners = |a: Range, b: Range| {
        if a.is_empty() || b.is_empty() {
            return Range::UNDEFINED;
        }
        let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        let values = pairs.into_iter().filter_map(|(a, b)| operator.apply(a, b));
        let (low, high) = values.fold((i128::MAX, i128::MIN), |(low, high), it| (low.min(it), high.max(it)));
        Range::clamped(low, high, a.partial || b.partial)
    };
    let by_sign = |part: &dyn Fn(Range) -> Range| {
        let parts = [b.within(-LIMIT, -1), b.within(1, LIMIT)].into_iter().filter(|part| !part.is_empty());
        let whole = parts.map(part).reduce(Range::hull).unwrap_or(Range::UNDEFINED);
        Range { partial: a.partial || b.partial || (b.low <= 0 && 0 <= b.high), ..whole }
    };
    match operator {
        Arithmetic::Multiply => corners(a, b),
        Arithmetic::Power => corners(if b.low % 2 == 0 { absolute(a) } else { a }, b),
        Arithmetic::Div => by_sign(&|divisor| corners(a, divisor)),
        Arithmetic::Mod => by_sign(&|divisor| match divisor.low > 0 {
            true => remainder(a, divisor),
            false => remainder(a.negated(), divisor.negated()).negated(),
        }),
    }
}

/// The divisor is positive.
fn remainder(dividend: Range, divisor: Range) -> Range {
    let Range { low, high, .. } = dividend;
    if dividend.is_empty() {
        dividend
    } else if divisor.low == divisor.high && low.div_euclid(divisor.low) == high.div_euclid(divisor.low) {
        Range::new(low.rem_euclid(divisor.low), high.rem_euclid(divisor.low))
    } else {
        Range::new(0, if low >= 0 { high.min(divisor.high - 1) } else { divisor.high - 1 })
    }
}

fn greatest(
    items: &[Optional<ExprId>],
    operand: &impl Fn(ExprId) -> Range,
    view: fn(Range) -> Range,
) -> Range {
    let possible = items.iter().filter(|it| operand(it.when).high == 1);
    let Some(hull) = possible.map(|it| view(operand(it.item))).reduce(Range::hull) else {
        return Range::UNDEFINED;
    };
    let certain = items.iter().filter(|it| operand(it.when).low == 1);
    match certain.map(|it| view(operand(it.item)).low).max() {
        Some(low) => Range::clamped(low.into(), hull.high.into(), hull.partial),
        None => hull.or_undefined(true),
    }
}

fn compare(relation: Relation, a: Range, b: Range) -> Range {
    let same = a.low == a.high && (a.low, a.high) == (b.low, b.high);
    let apart = a.high < b.low || b.high < a.low;
    let (always, never) = match relation {
        Relation::Equal => (same, apart),
        Relation::NotEqual => (apart, same),
        Relation::Less => (a.high < b.low, a.low >= b.high),
        Relation::LessOrEqual => (a.high <= b.low, a.low > b.high),
    };
    Range::condition(always && !a.partial && !b.partial, never || a.is_empty() || b.is_empty())
}
