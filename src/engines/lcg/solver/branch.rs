//! Chooses decisions: by activity, or in an order that the model suggests.

use std::sync::Arc;

use super::Solver;
use super::literal::{Literal, Var, View};
use super::trail::TrailedInt;
use crate::graph::{Choice, IntSet, Selection};

#[derive(Clone, Debug)]
pub(super) struct BranchingOrder {
    views: Vec<View>,
    selection: Selection,
    choice: Choice,
    /// How many at the front are fixed.
    settled: TrailedInt,
    /// A value without a literal of its own is taken in two decisions, `<=` and then `>=`. After the first, this
    /// holds the variable's position and the value.
    aim: [TrailedInt; 2],
}

/// A solution with its helper variables.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot(Arc<[i64]>);

impl Snapshot {
    pub(crate) fn value(&self, view: View) -> i64 {
        self.0[view.var.index()] + view.offset
    }

    /// `None` for a variable that only some solvers have.
    pub(crate) fn get(&self, view: View) -> Option<i64> {
        Some(self.0.get(view.var.index())? + view.offset)
    }

    pub(crate) fn holds(&self, literal: Literal) -> bool {
        self.0[literal.var.index()] >= literal.least
    }
}

/// The first position with the least key. No key is below `floor`.
fn first_least(
    positions: impl Iterator<Item = usize>,
    floor: i64,
    key: impl Fn(usize) -> i64,
) -> Option<usize> {
    let mut best = None;
    for at in positions {
        let key = key(at);
        if best.is_none_or(|(least, _)| key < least) {
            best = Some((key, at));
        }
        if key <= floor {
            break;
        }
    }
    best.map(|(_, at)| at)
}

/// The value at a position, counted from the least.
fn nth(domain: &IntSet, mut position: u64) -> i64 {
    let found = domain.ranges().iter().find_map(|&(low, high)| {
        let value = (position <= high.abs_diff(low)).then(|| low.wrapping_add_unsigned(position));
        position = position.wrapping_sub(high.abs_diff(low) + 1);
        value
    });
    found.expect("the position is in the domain")
}

/// The value nearest to the mean of two ends, or the lesser of two.
fn nearest_to_mean(domain: &IntSet, low: i64, high: i64) -> i64 {
    let twice = i128::from(low) + i128::from(high);
    let candidates = domain.ranges().iter().map(|&(from, to)| (twice.div_euclid(2) as i64).clamp(from, to));
    candidates.min_by_key(|&value| (2 * i128::from(value) - twice).abs()).unwrap_or(low)
}

impl Solver {
    /// Orders are followed one after the other, in their turn or when activity has nothing to say.
    pub(crate) fn add_order(&mut self, views: &[View], selection: Selection, choice: Choice) {
        // Refusing a value in the midst of a domain takes a literal for it.
        if matches!(choice, Choice::Middle | Choice::Median | Choice::NotMedian) {
            for &view in views {
                if self.values_left(view.var) <= self.trail.params().branch_widest_counted {
                    self.values(view);
                }
            }
        }
        let (settled, aim) = (self.trail.new_cell(0), [-1, 0].map(|start| self.trail.new_cell(start)));
        self.orders.push(BranchingOrder { views: views.to_vec(), selection, choice, settled, aim });
    }

    /// The solver's own guess, with the fewest values first. Every Boolean goes before a wide variable: once they have
    /// settled which inequalities hold, its bound is likely to be a value that fits.
    pub(crate) fn add_last_orders(&mut self, variables: Vec<View>) {
        let width = |view: View| self.trail.upper(view).abs_diff(self.trail.lower(view));
        let (narrow, wide): (Vec<_>, Vec<_>) =
            variables.into_iter().partition(|&it| width(it) <= self.params().branch_widest_early);
        if wide.is_empty() {
            return self.add_order(&narrow, Selection::FewestValues, Choice::Least);
        }
        let helpers = (0..self.trail.width() as u32).step_by(2).map(|var| View::from(Var(var)));
        let booleans: Vec<_> = helpers.filter(|&it| width(it) == 1).collect();
        self.add_order(&narrow, Selection::FewestValues, Choice::Least);
        self.add_order(&booleans, Selection::First, Choice::Least);
        self.add_order(&wide, Selection::FewestValues, Choice::Least);
    }

    /// The last order is the solver's own guess, so its ties may be broken in any way.
    pub(super) fn shuffle_last_order(&mut self) {
        if let Some(order) = self.orders.last_mut() {
            self.random.shuffle(&mut order.views);
            self.trail.write(order.settled, 0);
        }
    }

    /// When every variable is fixed: the values of the first `width` signed variables.
    pub(crate) fn snapshot(&self, width: usize) -> Snapshot {
        Snapshot((0..width as u32).map(|var| self.trail.lower(Var(var))).collect())
    }

    /// Branches toward these values from now on.
    pub(crate) fn aim_at(&mut self, solution: &Snapshot) {
        self.drop_hint();
        self.target.clear();
        self.target.extend_from_slice(&solution.0);
    }

    pub(crate) fn aim_nowhere(&mut self) {
        self.target.clear();
    }

    /// `None` if every variable is fixed.
    pub(super) fn next_decision(&mut self, by_vsids: bool, is_guided: bool) -> Option<Literal> {
        if let Some(decision) = self.next_hinted() {
            return Some(decision);
        }
        if by_vsids && let Some(pair) = self.vsids.best(&self.trail.atoms) {
            let saved = self.trail.atoms.meaning(self.trail.atoms.most_promising(pair));

            let is_off_target =
                match self.target.get(saved.var.index()).copied().or(self.hinted_value(saved.var)) {
                    Some(value) => value < saved.least,
                    // Taking a value says more than refusing one.
                    None => self.is_bold() && saved.var.is_negated() && saved.least == 0,
                };
            return Some(if is_off_target { !saved } else { saved });
        }
        if is_guided && let Some(decision) = self.propagators.guide().and_then(|it| it.suggest(&self.trail)) {
            return Some(decision);
        }
        (0..self.orders.len()).find_map(|order| self.decide_in_order(order, by_vsids)).or_else(|| {
            let var = self.any_open()?;
            Some(self.first_choice(var, Choice::Least, by_vsids).0)
        })
    }

    fn decide_in_order(&mut self, order: usize, by_vsids: bool) -> Option<Literal> {
        let BranchingOrder { ref views, choice, aim: [position, aimed], .. } = self.orders[order];
        if let Ok(at) = usize::try_from(self.trail.read(position)) {
            let (var, value) = (views[at].var, self.trail.read(aimed));
            self.trail.write(position, -1);
            if self.trail.lower(var) < value && self.trail.upper(var) == value {
                return Some(var.at_least(value));
            }
        }
        let at = self.next_in_order(order)?;
        let (decision, aim) = self.first_choice(self.orders[order].views[at].var, choice, by_vsids);
        if let Some(value) = aim {
            self.trail.write(position, at as i64);
            self.trail.write(aimed, value);
        }
        Some(decision)
    }

    /// The position of the variable to decide on.
    fn next_in_order(&mut self, order: usize) -> Option<usize> {
        let BranchingOrder { ref views, selection, settled, .. } = self.orders[order];
        let from = self.trail.read(settled) as usize;
        let first = (from..views.len()).find(|&at| self.trail.fixed(views[at]).is_none());
        self.trail.write(settled, first.unwrap_or(views.len()) as i64);
        let open = (first?..views.len())
            .filter(|&at| self.trail.fixed(views[at]).is_none())
            .take(self.trail.params().branch_most_compared);
        let values = |at: usize| self.values_left(views[at].var).min(i64::MAX as u64) as i64;
        match selection {
            Selection::First => first,
            Selection::FewestValues => first_least(open, 1, values),
            Selection::MostValues => first_least(open, i64::MIN, |at| -values(at)),
            Selection::LeastLowerBound => first_least(open, i64::MIN, |at| self.trail.lower(views[at])),
            Selection::GreatestUpperBound => first_least(open, i64::MIN, |at| -self.trail.upper(views[at])),
            Selection::GreatestRegret => first_least(open, i64::MIN, |at| -self.regret(views[at].var)),
        }
    }

    /// The gap between the two least values.
    fn regret(&self, var: Var) -> i64 {
        let low = self.trail.lower(var);
        self.domain(var.into()).at_or_above(low + 1).map_or(0, |next| next.saturating_sub(low))
    }

    /// One less than the number of values.
    fn values_left(&self, var: Var) -> u64 {
        let var = var.unsigned();
        let (low, high) = (self.trail.lower(var), self.trail.upper(var));
        let width = high.abs_diff(low);
        if width > self.trail.params().branch_widest_counted || width == 1 {
            return width;
        }
        width
            - self
                .encoding
                .between(var, low, high)
                .iter()
                .filter(|&&(_, equal)| self.trail.is_false(equal))
                .count() as u64
    }

    fn any_open(&mut self) -> Option<Var> {
        let from = self.trail.read(self.settled) as u32;
        let open = (from..self.trail.width() as u32)
            .step_by(2)
            .map(Var)
            .find(|&var| self.trail.fixed(var).is_none());
        self.trail.write(self.settled, open.map_or(self.trail.width(), Var::index) as i64);
        open
    }

    /// The decision, and the value that it aims at if it is only the first step there.
    fn first_choice(&mut self, var: Var, choice: Choice, by_vsids: bool) -> (Literal, Option<i64>) {
        let is_downward = matches!(choice, Choice::Greatest | Choice::UpperHalf)
            || (choice == Choice::RandomHalf && self.random.bool());
        let var = if is_downward { -var } else { var };
        let (low, high) = (self.trail.lower(var), self.trail.upper(var));
        let middle = low + (high.abs_diff(low) / 2) as i64;
        let target = self.target.get(var.index()).copied().or(self.hinted_value(var)).filter(|_| by_vsids);
        let value = match (target, choice) {
            (Some(value), _) => value.clamp(low, high),
            (_, Choice::Least | Choice::Greatest) => low,
            (_, Choice::LowerHalf | Choice::UpperHalf | Choice::RandomHalf) => {
                return (var.at_most(middle), None);
            }
            (_, Choice::FirstInterval) => {
                let end = self.domain(var.into()).ranges().first().map(|range| range.1);
                return (var.at_most(end.filter(|&end| end < high).unwrap_or(middle)), None);
            }
            (_, Choice::Middle) => nearest_to_mean(&self.domain(var.into()), low, high),
            (_, Choice::Median | Choice::NotMedian | Choice::Random) => {
                let domain = self.domain(var.into());
                let last = domain.len() - 1;
                nth(&domain, if choice == Choice::Random { self.random.u64(..=last) } else { last / 2 })
            }
        };
        let params = self.trail.params();
        let is_lost = self.target.is_empty() && self.counters.restarts >= params.rephase_restarts;
        let widest =
            if is_lost { params.branch_widest_stepped_when_lost } else { params.branch_widest_stepped };
        if by_vsids && high.abs_diff(low) > widest {
            return (if value <= middle { var.at_most(middle) } else { !var.at_most(middle) }, None);
        }
        let is_open = |equal: &Literal| !self.trail.is_true(*equal) && !self.trail.is_false(*equal);
        let (decision, aim) = match self.existing_equality(var, value).filter(is_open) {
            Some(equal) => (equal, None),
            None if value < high => (var.at_most(value), (target.is_none() && low < value).then_some(value)),
            None => (var.at_least(value), None),
        };
        if choice == Choice::NotMedian && target.is_none() { (!decision, None) } else { (decision, aim) }
    }
}
