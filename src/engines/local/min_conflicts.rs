//! The search itself: place each variable greedily, then mend one broken rule at a time.

use fastrand::Rng;
use smallvec::SmallVec;

use super::agenda::{RuleId, UNPLACED};
use super::breakout::Breakout;
use super::descent::Descent;
use super::moves::{Candidate, LocalMove};
use super::state::Configuration;
use crate::base::Control;
use crate::engines::Settings;
use crate::graph::VarId;
use crate::presolve::Presolved;

/// What an operation costs apart from the counts that it reads and changes.
const STEPS_PER_OPERATION: u64 = 48;

pub(super) struct MinConflicts<'a> {
    pub(super) state: Configuration<'a>,
    pub(super) random: Rng,
    pub(super) control: &'a Control,
    /// The variables that have no value of their domain yet. The last is next.
    pending: Vec<VarId>,
    /// The value that each variable had before its present one.
    pub(super) left: Vec<i64>,
    rises: Breakout,
    /// Every variable that has moved since this was last cleared, while it is no longer than the assignment.
    moved: Vec<VarId>,
    pub(super) candidates: Vec<Candidate>,
    pub(super) prices: Vec<i64>,
}

impl<'a> MinConflicts<'a> {
    pub(super) fn new(presolved: impl Into<Presolved<'a>>, settings: &'a Settings) -> Self {
        let presolved @ Presolved { graph, .. } = presolved.into();
        let mut random = Rng::with_seed(settings.seed);
        let mut state = Configuration::new(&presolved, &settings.control.params().local, &mut random);
        let mut pending = Vec::new();
        for variable in (0..graph.domains.len() as u32).rev().map(VarId) {
            let (low, high) = state.domains.bounds(variable);
            let hinted = graph.hint.get(variable.index()).copied().flatten();
            match hinted.filter(|&it| state.domains[variable].contains(it)).or((low == high).then_some(low)) {
                Some(value) => drop(state.assign(variable, value)),
                None => pending.push(variable),
            }
        }
        Self {
            state,
            random,
            control: &settings.control,
            pending,
            left: vec![UNPLACED; graph.domains.len()],
            rises: Breakout::default(),
            moved: Vec::new(),
            candidates: Vec::new(),
            prices: Vec::new(),
        }
    }

    pub(super) fn is_placing(&self) -> bool {
        !self.pending.is_empty()
    }

    pub(super) fn is_solved(&self) -> bool {
        !self.is_placing() && self.state.violation() == 0
    }

    pub(super) fn step(&mut self) {
        self.state.network.steps += STEPS_PER_OPERATION;
        if let Some(variable) = self.pending.pop() {
            let value = match self.best_move(variable, None) {
                Some(best) => best.value,
                None => self.state.domains.any(variable, &mut self.random),
            };
            self.assign(variable, value);
        } else if let Some(rule) = self.state.draw_broken(&mut self.random) {
            self.mend(rule);
        }
    }

    fn mend(&mut self, rule: RuleId) {
        let (suspects, params) = (self.suspects(rule), self.state.params);
        let mut best: Option<LocalMove> = None;
        for &(variable, wish) in &suspects {
            let single = self.best_move(variable, wish);
            let exchange =
                single.filter(|it| it.change >= 0).and_then(|_| self.best_exchange(variable, wish));
            best =
                [best, single, exchange].into_iter().flatten().min_by_key(|it| (it.change, self.undoes(it)));
            if best.is_some_and(|it| it.change < 0) {
                break;
            }
        }
        // A level move passes a clash on to a neighbour. If all were made, it could wander in one trap for ever.
        let is_patient = match rule {
            RuleId::Item(_) => self.random.u8(..params.local_item_odds) != 0,
            RuleId::Gap(_) => self.random.u8(..params.local_gap_odds) != 0,
            RuleId::Condition(_) => true,
        };
        let chosen = best.filter(|it| it.change < 0 || (it.change == 0 && is_patient));
        if let Some(LocalMove { variable, value, partner, change }) = chosen {
            let old = self.state.assignment[variable.index()];
            self.assign(variable, value);
            partner.into_iter().for_each(|partner| self.assign(partner, old));
            if change < 0 || !matches!(rule, RuleId::Condition(_)) || !self.state.is_broken(rule) {
                return;
            }
        }
        let is_stuck = self.rises.add(&mut self.state, rule) > params.local_stuck_weight;
        if let Some(&(variable, _)) =
            suspects.first().filter(|_| is_stuck && self.random.u32(..params.local_shake_odds) == 0)
        {
            self.shake(variable);
        }
    }

    fn undoes(&self, tried: &LocalMove) -> bool {
        tried.value == self.left[tried.variable.index()]
    }

    /// Distinct variables that could mend a rule, in random order, each perhaps with a value to try.
    fn suspects(&mut self, rule: RuleId) -> SmallVec<[(VarId, Option<i64>); 8]> {
        let (rival, descents) = match rule {
            RuleId::Item(at) => {
                (self.state.groups.rival(at).map(RuleId::Item), self.state.params.local_item_descents)
            }
            RuleId::Gap(_) => (None, self.state.params.local_gap_descents),
            RuleId::Condition(_) => (None, self.state.params.local_descents),
        };
        let rules = [rule, rival.unwrap_or(rule)].into_iter().cycle().take(descents);
        let mut aim = Descent { state: &self.state, random: &mut self.random, steps: 0 };
        let mut suspects = SmallVec::<[(VarId, Option<i64>); 8]>::new();
        for (variable, wish) in rules.filter_map(|rule| aim.at(rule)) {
            if !self.state.domains.is_fixed(variable) && suspects.iter().all(|it| it.0 != variable) {
                suspects.push((variable, wish));
            }
        }
        self.state.network.steps += aim.steps;
        suspects
    }

    fn assign(&mut self, variable: VarId, value: i64) {
        self.left[variable.index()] = self.state.assignment[variable.index()];
        self.state.assign(variable, value);
        if self.moved.len() <= self.left.len() {
            self.moved.push(variable);
        }
    }

    fn shake(&mut self, variable: VarId) {
        let value = self.state.domains.any(variable, &mut self.random);
        self.assign(variable, value);
    }

    /// Gives random values to so many random variables, of which there is at least one.
    pub(super) fn scatter(&mut self, variables: usize) {
        for _ in 0..variables {
            let variable = VarId(self.random.u32(..self.left.len() as u32));
            self.shake(variable);
        }
    }

    /// Moves to a solution from elsewhere.
    pub(super) fn adopt(&mut self, solution: &[i64]) {
        self.pending.clear();
        solution.iter().zip(0..).for_each(|(&value, at)| self.assign(VarId(at), value));
    }

    /// Keeps the present solution in `best`, which is empty or the last one kept, and asks for a better one.
    pub(super) fn keep_and_raise(&mut self, best: &mut Vec<i64>) {
        let assignment = &self.state.assignment;
        if best.is_empty() || self.moved.len() > assignment.len() {
            best.clone_from(assignment);
        } else {
            self.moved.iter().for_each(|it| best[it.index()] = assignment[it.index()]);
        }
        self.moved.clear();
        self.state.domains.narrowed.clear();
        self.state.raise_goal();
        let Configuration { domains, assignment, network, .. } = &mut self.state;
        network.steps += 4 * domains.narrowed.len() as u64;
        self.pending
            .extend(domains.narrowed.iter().filter(|&&it| !domains[it].contains(assignment[it.index()])));
    }
}
