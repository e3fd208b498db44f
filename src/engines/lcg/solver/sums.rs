//! Inequalities of three or more terms, `enforcer → Σ coefficient · var <= limit`.
//!
//! Each keeps its slack up to date as bounds change, and looks at its terms only when the slack is
//! smaller than the widest of them.

use std::collections::VecDeque;

use super::literal::{Literal, Var};
use super::trail::{Antecedent, Conflict, NONE, Past, Trail};

/// The work on a sum of more terms is counted by the term.
const LONG_SUM: usize = 64;

#[derive(Clone, Copy, Debug)]
struct SumTerm {
    /// Above 0.
    coefficient: i64,
    var: Var,
    /// The coefficient times the width of the domain at the start, or `u64::MAX` if that is more.
    span: u64,
}

#[derive(Clone, Debug)]
struct PostedSum {
    /// Widest first, and on distinct variables.
    terms: Box<[SumTerm]>,
    limit: i128,
    enforcer: Literal,
}

#[derive(Clone, Copy, Debug)]
struct SlackTally {
    /// The limit, less the least that the terms can be.
    slack: i128,
    widest: u64,
    is_queued: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sums {
    /// The terms that propagation and explanations have read, which no event shows.
    pub(super) terms_read: std::cell::Cell<u64>,
    sums: Vec<PostedSum>,
    tallies: Vec<SlackTally>,
    queue: VecDeque<u32>,
}

/// A slack as a span: every span of `u64::MAX` counts as wider.
fn as_span(slack: i128) -> u64 {
    slack.clamp(0, i128::from(u64::MAX - 1)) as u64
}

/// Most values fit a machine division, which is far quicker.
fn quotient(dividend: i128, divisor: i64) -> i64 {
    match i64::try_from(dividend) {
        Ok(small) if divisor == 1 => small,
        Ok(small) => small / divisor,
        Err(_) => i64::try_from(dividend / i128::from(divisor)).unwrap_or(i64::MAX),
    }
}

fn product(coefficient: i64, value: i64) -> i128 {
    i128::from(coefficient) * i128::from(value)
}

impl Sums {
    /// Coefficients are above 0. Gives the sum's number.
    pub(super) fn add(&mut self, terms: &[(i64, Var)], limit: i128, enforcer: Literal, trail: &Trail) -> u32 {
        let span = |coefficient: i64, var| {
            trail.upper(var).abs_diff(trail.lower(var)).saturating_mul(coefficient as u64)
        };
        let mut terms: Box<[_]> = terms
            .iter()
            .map(|&(coefficient, var)| SumTerm { coefficient, var, span: span(coefficient, var) })
            .collect();
        terms.sort_by_key(|term| std::cmp::Reverse(term.span));
        let slack =
            limit - terms.iter().map(|term| product(term.coefficient, trail.lower(term.var))).sum::<i128>();
        let id = self.sums.len() as u32;
        self.tallies.push(SlackTally { slack, widest: terms[0].span, is_queued: true });
        self.sums.push(PostedSum { terms, limit, enforcer });
        self.queue.push_back(id);
        id
    }

    /// A term's variable has risen from `old` to `new`. An enforcer counts as a term with coefficient 0.
    #[inline]
    pub(super) fn raise(&mut self, id: u32, coefficient: i64, old: i64, new: i64) {
        let tally = &mut self.tallies[id as usize];
        tally.slack -= i128::from(coefficient) * i128::from(new.abs_diff(old));
        if !tally.is_queued && as_span(tally.slack) < tally.widest {
            tally.is_queued = true;
            self.queue.push_back(id);
        }
    }

    pub(super) fn undo(&mut self, id: u32, coefficient: i64, old: i64, new: i64) {
        self.tallies[id as usize].slack += i128::from(coefficient) * i128::from(new.abs_diff(old));
    }

    /// Propagates the next that waits, if any does. Every event has been counted.
    pub(super) fn run_one(&mut self, trail: &mut Trail) -> Option<Result<(), Conflict>> {
        let id = self.queue.pop_front()?;
        self.tallies[id as usize].is_queued = false;
        let (sum, slack) = (&self.sums[id as usize], self.tallies[id as usize].slack);
        if sum.terms.len() > LONG_SUM {
            *self.terms_read.get_mut() += sum.terms.partition_point(|term| term.span > as_span(slack)) as u64;
        }
        Some(sum.propagate(id, slack, trail))
    }

    pub(super) fn clear(&mut self) {
        self.queue.drain(..).for_each(|id| self.tallies[id as usize].is_queued = false);
    }

    /// Gives the bounds of the other terms, as weak as the inference allows.
    pub(super) fn explain(
        &self,
        id: u32,
        bounded: u32,
        wanted: Literal,
        past: Past<'_>,
        reason: &mut Vec<Literal>,
    ) {
        let PostedSum { terms, limit, enforcer } = &self.sums[id as usize];
        self.terms_read.update(|read| read + 4 * terms.len().saturating_sub(LONG_SUM) as u64);
        // By how much the terms pass the limit if `wanted` is false, less the 1 that they must.
        let mut spare = -limit - 1;
        let start = reason.len();
        for (at, term) in (0..).zip(terms) {
            let least = if at == bounded { (!wanted).least } else { past.lower(term.var) };
            spare += product(term.coefficient, least);
            reason.push(term.var.at_least(if at == bounded { i64::MIN } else { least }));
        }
        debug_assert!(spare >= 0);
        let mut kept = reason.len();
        for (at, term) in terms.iter().enumerate().rev() {
            let mut literal = reason[start + at];
            let root = past.root_lower(term.var);
            if literal.least <= root {
                continue;
            }
            let gain = i128::from(term.coefficient) * i128::from(literal.least.abs_diff(root));
            if gain <= spare {
                spare -= gain;
                continue;
            }
            if spare >= term.coefficient.into() {
                let relaxation = quotient(spare, term.coefficient);
                literal.least -= relaxation;
                spare -= product(term.coefficient, relaxation);
            }
            kept -= 1;
            reason[kept] = literal;
        }
        reason.drain(start..kept);
        if bounded != NONE && *enforcer != Literal::TRUE {
            reason.push(*enforcer);
        }
    }

    /// Reads an inference as one step from the term that changed last, if that has the same coefficient.
    pub(super) fn link(
        &self,
        id: u32,
        bounded: u32,
        event: u32,
        trail: &Trail,
        conditions: &mut Vec<Literal>,
    ) -> Option<Var> {
        let PostedSum { terms, enforcer, .. } = &self.sums[id as usize];
        let target = terms.get(bounded as usize)?;
        let bound = |term: &SumTerm| term.var.at_least(trail.before(event).lower(term.var));
        let others = terms.iter().filter(|term| term.var != target.var);
        let latest = others.clone().max_by_key(|term| trail.event_of(bound(term)).wrapping_add(1))?;
        conditions.extend(others.filter(|term| term.var != latest.var).map(bound).chain([*enforcer]));
        (latest.coefficient == target.coefficient).then_some(latest.var)
    }
}

impl PostedSum {
    fn propagate(&self, id: u32, slack: i128, trail: &mut Trail) -> Result<(), Conflict> {
        if slack < 0 {
            return trail.set(!self.enforcer, Antecedent::Sum(id, NONE));
        }
        if !trail.is_true(self.enforcer) {
            return Ok(());
        }
        let room = as_span(slack);
        for (at, term) in (0..).zip(&self.terms).take_while(|(_, term)| term.span > room) {
            let lower = trail.lower(term.var);
            if trail.upper(term.var).abs_diff(lower).saturating_mul(term.coefficient as u64) > room {
                let most = lower.saturating_add(quotient(slack, term.coefficient));
                trail.set(term.var.at_most(most), Antecedent::Sum(id, at))?;
            }
        }
        Ok(())
    }
}
