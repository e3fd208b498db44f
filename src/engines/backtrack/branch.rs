//! Steps 1 and 2 of the search: which variable is next, and in what order its values are tried.

use std::cmp::Reverse;

use super::Style;
use super::network::Trial;
use super::search::{Goal, Search};
use super::sift::{LARGEST_EXACT, middle};
use super::sort::SMALL_DOMAIN;
use super::trace::Tracing;
use crate::graph::VarId;

/// The automatic choice looks no further along the order, so that a node's cost does not grow with the model.
const CHOICE_WINDOW: usize = 2048;

/// The ranges of values that a node has yet to try.
#[derive(Debug)]
pub(super) enum Branches {
    /// Each value from this one up, alone.
    From(i64),
    Listed(std::vec::IntoIter<(i64, i64)>),
}

impl<'a, T: Tracing<'a>> Search<'a, T> {
    /// The automatic search never branches on a variable that has one value left.
    pub(super) fn is_open(&self, variable: VarId) -> bool {
        match self.style {
            Style::Automatic => self.network.domains.size(variable) > 1,
            Style::Textbook(_) => !self.network.assigned[variable.index()],
        }
    }

    /// The first of the candidates is open.
    pub(super) fn choose(&self, candidates: &[VarId]) -> VarId {
        let network = &self.network;
        let is_open = |variable: &&VarId| self.is_open(**variable);
        let best = match self.style {
            // The fewest values for each conflict: Boussemart's dom/wdeg.
            Style::Automatic => candidates.iter().take(CHOICE_WINDOW).filter(is_open).min_by(|&&a, &&b| {
                let scaled = |own, other: VarId| {
                    u128::from(network.domains.size(own)) * u128::from(network.blame[other.index()])
                };
                scaled(a, b).cmp(&scaled(b, a))
            }),
            Style::Textbook(strategies) if strategies.mcv => {
                candidates.iter().filter(is_open).min_by_key(|&&variable| network.values_left(variable))
            }
            Style::Textbook(_) => None,
        };
        *best.unwrap_or(&candidates[0])
    }

    pub(super) fn branches(&mut self, variable: VarId, goal: Goal) -> Branches {
        let size = self.network.domains.size(variable);
        let improves = matches!(goal, Goal::Lower(_) | Goal::Heavier);
        let listed = if size > SMALL_DOMAIN && !self.network.by_the_book {
            let (low, high) = self.network.domains.bounds(variable);
            let half = middle(low, high);
            let parts = vec![(low, low), (low + 1, half), (half + 1, high - 1), (high, high)];
            if improves { self.most_promising_first(variable, parts, goal) } else { parts }
        } else if self.style.strategies().lcv && self.network.values_left(variable) <= LARGEST_EXACT {
            self.least_constraining_first(variable)
        } else if improves && self.style == Style::Automatic {
            self.most_promising_first(variable, self.single_values(variable), goal)
        } else {
            return Branches::From(i64::MIN);
        };
        Branches::Listed(listed.into_iter())
    }

    fn single_values(&self, variable: VarId) -> Vec<(i64, i64)> {
        let from = |value| self.network.next_value(variable, value);
        std::iter::successors(from(i64::MIN), |value| from(value + 1)).map(|value| (value, value)).collect()
    }

    fn least_constraining_first(&mut self, variable: VarId) -> Vec<(i64, i64)> {
        let neighbours = self.network.open_neighbours(variable);
        let ranked = self.ranked(variable, self.single_values(variable), |search, low, high| {
            let network = &mut search.network;
            let trial = network.take_branch(variable, low, high);
            let left = neighbours.iter().map(|&other| u128::from(network.values_left(other)));
            let is_viable = trial == Trial::Open || (trial == Trial::Emptied && network.by_the_book);
            let left = is_viable.then(|| left.sum::<u128>())?;
            network.trace_rank(low, left);
            Some(Reverse(left))
        });
        self.network.trace_ranking(variable);
        ranked
    }

    /// Orders the branches by the bound that each leaves.
    fn most_promising_first(
        &mut self,
        variable: VarId,
        branches: Vec<(i64, i64)>,
        goal: Goal,
    ) -> Vec<(i64, i64)> {
        self.ranked(variable, branches, |search, low, high| {
            (search.network.try_branch(variable, low, high) == Trial::Open).then(|| match goal {
                Goal::Lower(objective) => search.least_cost(objective),
                // The cast saturates, and nine decimals are enough for an order.
                _ => (search.network.weights.bound(&search.network.domains) * -1e9) as i64,
            })
        })
    }

    /// Sorts by `rank`, whose changes are taken back, and drops the branches that have none.
    fn ranked<Rank: Ord>(
        &mut self,
        variable: VarId,
        branches: Vec<(i64, i64)>,
        rank: impl Fn(&mut Self, i64, i64) -> Option<Rank>,
    ) -> Vec<(i64, i64)> {
        let mark = self.network.domains.mark();
        let mut ranked = Vec::new();
        for (low, high) in branches {
            if self.control.is_stopped() {
                break;
            }
            self.network.trace_branch(variable, low, high, false);
            match rank(self, low, high) {
                Some(rank) => ranked.push((rank, (low, high))),
                None => self.network.trace_skip(),
            }
            self.retract(variable, mark);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, branch)| branch).collect()
    }
}
