//! Finds the best new value for one variable.

use super::agenda::{Penalty, UNIT, UNPLACED};
use super::min_conflicts::MinConflicts;
use crate::graph::VarId;

#[derive(Clone, Copy)]
pub(super) struct LocalMove {
    pub(super) variable: VarId,
    pub(super) value: i64,
    /// A variable that takes the old value in exchange.
    pub(super) partner: Option<VarId>,
    pub(super) change: Penalty,
}

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    price: i64,
    tie_break: u32,
    value: i64,
}

impl MinConflicts<'_> {
    /// `None` if the variable has no other value. A `wish` is tried whatever its price.
    pub(super) fn best_move(&mut self, variable: VarId, wish: Option<i64>) -> Option<LocalMove> {
        let (current, params) = (self.state.assignment[variable.index()], self.state.params);
        let paid = if current == UNPLACED { 0 } else { self.state.price(variable, current) };
        let as_move = |Candidate { price, value, .. }| LocalMove {
            variable,
            value,
            partner: None,
            change: Penalty::from(price - paid) * Penalty::from(UNIT),
        };
        let Some(original) = self.state.network.value(variable).filter(|_| self.state.heeds_network()) else {
            self.gather(variable, 1);
            return self.candidates.iter().min().copied().map(as_move);
        };
        self.gather(variable, params.local_trials);
        if self.candidates.len() > params.local_trials {
            self.candidates.select_nth_unstable(params.local_trials);
            self.candidates.truncate(params.local_trials);
        }
        let wish = wish.map(|wish| self.state.domains.near(variable, wish));
        if let Some(wish) = wish.filter(|&wish| self.candidates.iter().all(|it| it.value != wish)) {
            self.consider(variable, wish);
        }
        self.candidates.sort_unstable();
        let may_gain = self.state.may_gain_in_network();
        let (mut best, mut drift) = (None::<LocalMove>, 0);
        for at in 0..self.candidates.len() {
            let mut tried = as_move(self.candidates[at]);
            if best
                .is_some_and(|best| (!may_gain && best.change <= tried.change) || self.control.is_cancelled())
            {
                break;
            }
            drift += self.state.assign_in_network(variable, tried.value);
            tried.change += drift;
            best = best.filter(|best| best.change <= tried.change).or(Some(tried));
            if self.candidates[at].price == 0
                && self.state.is_clean
                && (current == UNPLACED || tried.change < 0)
            {
                break;
            }
        }
        self.state.assign_in_network(variable, original);
        best
    }

    /// In a permutation every single change makes a clash, which hides what it does for the other rules.
    pub(super) fn best_exchange(&mut self, variable: VarId, wish: Option<i64>) -> Option<LocalMove> {
        self.state.network.value(variable)?;
        let (own, mut best) = (self.state.assignment[variable.index()], None::<LocalMove>);
        for attempt in 0..self.state.params.local_partners {
            let sought = match wish {
                Some(wish) if attempt == 0 => self.state.domains.near(variable, wish),
                _ => self.state.domains.around(variable, wish.unwrap_or(own), &mut self.random),
            };
            let state = &mut self.state;
            let Some(other) = state.groups.occupant(&state.graph.exprs, variable, sought, &mut self.random)
            else {
                continue;
            };
            let value = state.assignment[other.index()];
            let fits = state.domains[variable].contains(value) && state.domains[other].contains(own);
            if value != own && fits && !self.control.is_cancelled() {
                let change = state.assign(variable, value) + state.assign(other, own);
                state.assign(other, value);
                state.assign(variable, own);
                let tried = LocalMove { variable, value, partner: Some(other), change };
                best = best.filter(|best| best.change <= change).or(Some(tried));
            }
        }
        best
    }

    /// Prices values other than the current one. Sampling ends once `enough` of them are free.
    fn gather(&mut self, variable: VarId, enough: usize) {
        self.candidates.clear();
        let (low, high) = self.state.domains.bounds(variable);
        let current = self.state.assignment[variable.index()];
        let (gaps, params) = (self.state.gaps.degree(variable), self.state.params);
        // Objectives tend to ask for few and low values, so an optimisation starts with the first that fits.
        let is_first_fit = current == UNPLACED && self.state.graph.optimizes();
        if high.abs_diff(low) < params.local_narrow.max(params.local_values_per_gap * gaps) as u64 {
            return self.sweep(variable, low, high.abs_diff(low) as usize + 1, is_first_fit);
        }
        if is_first_fit {
            self.sweep(variable, low, (params.local_trials + gaps).min(high.abs_diff(low) as usize), true);
        }
        let mut free = self.candidates.iter().filter(|it| it.price == 0).count();
        let vacancies = if current == UNPLACED {
            params.local_samples.saturating_sub(params.local_trials)
        } else {
            params.local_trials
        };
        for sample in 0..params.local_samples {
            if free >= enough {
                break;
            }
            let vacancy = (sample < vacancies).then(|| self.state.groups.vacancy(variable, &mut self.random));
            let value = match vacancy.flatten() {
                Some(vacancy) => self.state.domains.near(variable, vacancy),
                None if current != UNPLACED && sample % 2 == 1 => {
                    self.state.domains.around(variable, current, &mut self.random)
                }
                None => self.state.domains.any(variable, &mut self.random),
            };
            free += usize::from(self.consider(variable, value) == Some(0));
        }
    }

    /// Gives the price, unless the value is the current one.
    fn consider(&mut self, variable: VarId, value: i64) -> Option<i64> {
        (value != self.state.assignment[variable.index()]).then(|| {
            let price = self.state.price(variable, value);
            let tie_break = self.tie_break(variable, value);
            self.candidates.push(Candidate { price, tie_break, value });
            price
        })
    }

    /// The value that a variable has just left comes last.
    fn tie_break(&mut self, variable: VarId, value: i64) -> u32 {
        if value == self.left[variable.index()] { u32::MAX } else { self.random.u32(..) }
    }

    fn sweep(&mut self, variable: VarId, low: i64, width: usize, lowest_first: bool) {
        let state = &mut self.state;
        state.network.steps +=
            (state.gaps.degree(variable) + width * (2 + state.groups.degree(variable)) / 4) as u64;
        self.prices.clear();
        self.prices.resize(width, 0);
        state.gaps.price_all(variable, low, &mut self.prices, &state.assignment);
        let current = state.assignment[variable.index()];
        let is_whole = state.domains[variable].covers(low, low + (width as i64 - 1));
        for (at, value) in (0..width).zip(low..) {
            if value != current && (is_whole || self.state.domains[variable].contains(value)) {
                let price = self.prices[at] + self.state.groups.price(variable, value, false);
                let tie_break = if lowest_first { 0 } else { self.tie_break(variable, value) };
                self.candidates.push(Candidate { price, tie_break, value });
            }
        }
    }
}
