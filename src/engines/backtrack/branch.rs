//! Steps 1 and 2 of the search: which variable is next, and in what order its values are tried.

use std::cmp::Reverse;

use super::SearchMode;
use super::bisection::{LARGEST_EXACT, middle};
use super::network::Branched;
use super::search::{Dfs, DfsGoal};
use super::trace::Tracing;
use crate::graph::VarId;

/// The ranges of values that a node has yet to try.
#[derive(Debug)]
pub(super) enum Branches {
    /// Each value from this one up, alone.
    From(i64),
    Listed(std::vec::IntoIter<(i64, i64)>),
}

impl<'a, T: Tracing<'a>> Dfs<'a, T> {
    /// The automatic search never branches on a variable that has one value left.
    pub(super) fn is_open(&self, variable: VarId) -> bool {
        match self.style {
            SearchMode::Automatic => self.network.domains.size(variable) > 1,
            SearchMode::Textbook(_) | SearchMode::Consistency(_) => !self.network.assigned[variable.index()],
        }
    }

    /// The first of the candidates is open.
    pub(super) fn choose(&self, candidates: &[VarId]) -> VarId {
        let (network, params) = (&self.network, &self.control.params().backtrack);
        let is_open = |variable: &&VarId| self.is_open(**variable);
        let best = match self.style {
            // The fewest values for each conflict: dom/wdeg (Boussemart, Hemery, Lecoutre and Sais 2004).
            SearchMode::Automatic => {
                candidates.iter().take(params.backtrack_choice_window).filter(is_open).min_by(|&&a, &&b| {
                    let scaled = |own, other: VarId| {
                        u128::from(network.domains.size(own))
                            * u128::from(network.weighted_degrees[other.index()])
                    };
                    scaled(a, b).cmp(&scaled(b, a))
                })
            }
            SearchMode::Textbook(strategies) if strategies.degree => {
                candidates.iter().filter(is_open).min_by_key(|&&it| {
                    (
                        strategies.mcv.then(|| network.values_left(it)),
                        Reverse(network.open_neighbours(it).len()),
                    )
                })
            }
            SearchMode::Textbook(strategies) if strategies.mcv => {
                candidates.iter().filter(is_open).min_by_key(|&&variable| network.values_left(variable))
            }
            _ => None,
        };
        *best.unwrap_or(&candidates[0])
    }

    pub(super) fn branches(&mut self, variable: VarId, goal: DfsGoal) -> Branches {
        let size = self.network.domains.size(variable);
        let improves = matches!(goal, DfsGoal::Lower(_) | DfsGoal::Heavier);
        let listed =
            if size > self.control.params().backtrack.backtrack_small_domain && !self.network.by_the_book {
                let (low, high) = self.network.domains.bounds(variable);
                let half = middle(low, high);
                let parts = vec![(low, low), (low + 1, half), (half + 1, high - 1), (high, high)];
                if improves { self.most_promising_first(variable, parts, goal) } else { parts }
            } else if self.style.strategies().lcv && self.network.values_left(variable) <= LARGEST_EXACT {
                self.least_constraining_first(variable)
            } else if improves && self.style == SearchMode::Automatic {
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
            let is_viable = trial == Branched::Open || (trial == Branched::Emptied && network.by_the_book);
            let left = is_viable.then(|| left.sum::<u128>())?;
            network.record(|recorder| recorder.rank(low, left));
            Some(Reverse(left))
        });
        self.network.record(|recorder| recorder.tell_ranking(variable));
        ranked
    }

    /// Orders the branches by the bound that each leaves.
    fn most_promising_first(
        &mut self,
        variable: VarId,
        branches: Vec<(i64, i64)>,
        goal: DfsGoal,
    ) -> Vec<(i64, i64)> {
        self.ranked(variable, branches, |search, low, high| {
            (search.network.try_branch(variable, low, high) == Branched::Open).then(|| match goal {
                DfsGoal::Lower(objective) => search.least_cost(objective),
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
                None => {
                    self.network.trace_skip();
                    self.network.blame(|culprits, _| culprits.reject());
                }
            }
            self.retract(variable, mark);
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, branch)| branch).collect()
    }
}
