//! Finds a value of one free variable that would move an expression toward a range, by going down from the
//! expression along one path, as in propagation-based local search (Niemetz, Preiner and Biere 2017).

use fastrand::Rng;

use super::live::LiveValuation;
use crate::graph::{Expr, ExprId, IntSet, Relation, VarId};

/// Both ends are included.
type WantedRange = (i64, i64);

const ANY: WantedRange = (i64::MIN / 2, i64::MAX / 2);

pub(super) struct Mender<'m, 'a> {
    pub(super) live: &'m LiveValuation<'a>,
    pub(super) domains: &'m [IntSet],
    /// By expression: whether it reads a free variable.
    pub(super) is_open: &'m [bool],
    pub(super) random: &'m mut Rng,
}

impl Mender<'_, '_> {
    fn value(&self, id: ExprId) -> Option<i64> {
        self.live.valuation.int(id)
    }

    fn meets(&self, id: ExprId, (low, high): WantedRange) -> bool {
        self.value(id).is_some_and(|value| (low..=high).contains(&value))
    }

    /// Some position for which `suits` holds.
    fn any(&mut self, count: usize, suits: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let start = self.random.choice(0..count)?;
        (start..count).chain(0..start).find(|&at| suits(self, at))
    }

    /// `None` if the path that it takes leads to no such value.
    pub(super) fn toward(&mut self, id: ExprId, aim @ (low, high): WantedRange) -> Option<(VarId, i64)> {
        (self.is_open[id.index()] && low <= high).then_some(())?;
        let holds = low > 0;
        match &self.live.exprs[id] {
            &Expr::Var(variable) => {
                let allowed = self.domains[variable.index()].intersection(&IntSet::range(low, high));
                let (least, greatest) = allowed.bounds()?;
                let near = if aim == ANY {
                    self.random.i64(least..=greatest)
                } else {
                    self.value(id)?.clamp(least, greatest)
                };
                Some((variable, allowed.at_or_above(near)?))
            }
            _ if aim == ANY => self.anywhere(id),
            &Expr::Not(inner) => self.toward(inner, (1 - high.min(1), 1 - low.max(0))),
            Expr::And(parts) | Expr::Or(parts) => {
                let at = self
                    .any(parts.len(), |it, at| it.is_open[parts[at].index()] && !it.meets(parts[at], aim))?;
                self.toward(parts[at], aim)
            }
            &Expr::Compare(relation, a, b) => {
                let (relation, a, b) =
                    if holds { (relation, a, b) } else { (relation.negated_converse(), b, a) };
                let is_left = self.is_open[a.index()] && (!self.is_open[b.index()] || self.random.bool());
                let (own, other) = if is_left { (a, b) } else { (b, a) };
                let Some(other) = self.value(other) else { return self.anywhere(id) };
                let gap = i64::from(relation != Relation::LessOrEqual);
                let is_below = if relation == Relation::NotEqual { self.random.bool() } else { is_left };
                let aim = if is_below { (ANY.0, other - gap) } else { (other + gap, ANY.1) };
                self.toward(own, if relation == Relation::Equal { (other, other) } else { aim })
            }
            Expr::In(operand, set) if holds => {
                let range = *self.random.choice(set.ranges())?;
                self.toward(*operand, range)
            }
            &Expr::Within(operand, least, most) => self.toward(operand, (low.max(least), high.min(most))),
            Expr::Linear(terms, _) if let Some(sum) = self.value(id) => {
                let (by, term) = terms
                    [self.any(terms.len(), |it, at| terms[at].0 != 0 && it.is_open[terms[at].1.index()])?];
                let [below, above] =
                    [low, high].map(|end| (i128::from(end) - i128::from(sum)) * i128::from(by.signum()));
                let (step, own) = (i128::from(by.abs()), i128::from(self.value(term)?));
                let ends =
                    [own - (-below.min(above)).div_euclid(step), own + below.max(above).div_euclid(step)];
                self.toward(term, ends.map(|end| end.clamp(ANY.0.into(), ANY.1.into()) as i64).into())
            }
            Expr::Element(index, options) => {
                let chosen =
                    self.live.valuation.chosen(*index, options).filter(|it| self.is_open[it.index()]);
                match chosen.filter(|_| !self.is_open[index.index()] || self.random.bool()) {
                    Some(option) => self.toward(option, aim),
                    None => {
                        let at = self.any(options.len(), |it, at| it.meets(options[at], aim))? as i64;
                        self.toward(*index, (at, at))
                    }
                }
            }
            &Expr::If(test, then, otherwise) => {
                let (truth, [own, other]) = if self.live.valuation.holds(test) {
                    (1, [then, otherwise])
                } else {
                    (0, [otherwise, then])
                };
                let turns = self.is_open[test.index()] && self.meets(other, aim);
                if turns { self.toward(test, (1 - truth, 1 - truth)) } else { self.toward(own, aim) }
            }
            Expr::Min(items) | Expr::Max(items) => {
                let at = self.any(items.len(), |it, at| {
                    it.is_open[items[at].item.index()] && !it.meets(items[at].item, aim)
                })?;
                self.toward(items[at].item, aim)
            }
            _ => self.anywhere(id),
        }
    }

    /// A random value of some free variable below.
    pub(super) fn anywhere(&mut self, id: ExprId) -> Option<(VarId, i64)> {
        let mut open = Vec::new();
        self.live.exprs[id]
            .for_each_operand(|operand| open.extend(self.is_open[operand.index()].then_some(operand)));
        let next = self.random.choice(open).unwrap_or(id);
        (next != id || self.live.exprs.as_variable(id).is_some()).then(|| self.toward(next, ANY))?
    }
}
