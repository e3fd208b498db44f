//! Chooses decisions: by activity, or in an order that the model suggests.

use super::Solver;
use super::literal::{Literal, Var, View};
use super::trail::Cell;

/// Outside the turns of the orders, a domain wider than this is halved, as trying its values one by one might never end.
const WIDEST_STEPPED: u64 = 1 << 14;
/// An order compares at most so many open variables for one decision.
const MOST_COMPARED: usize = 1000;
/// The values of a wider domain are not counted; its width stands in.
const WIDEST_COUNTED: u64 = 128;

/// Which open variable comes next. The first wins a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    First,
    FewestValues,
    LeastLowerBound,
}

/// Variables to branch on, each from its least value up. Negate a view to start from its greatest.
#[derive(Clone, Debug)]
pub(super) struct Order {
    vars: Vec<Var>,
    offsets: Vec<i64>,
    selection: Selection,
    /// How many at the front are fixed.
    settled: Cell,
}

impl Solver {
    /// Orders are followed in turn, whenever activity has nothing to say or it is their turn.
    pub(crate) fn add_order(&mut self, views: &[View], selection: Selection) {
        let (vars, offsets) = views.iter().map(|view| (view.var, view.offset)).unzip();
        let settled = self.trail.new_cell(0);
        self.orders.push(Order { vars, offsets, selection, settled });
    }

    /// Branches toward the current values from now on.
    pub(crate) fn aim_at_current_solution(&mut self) {
        self.target = (0..self.trail.width() as u32).map(|var| self.trail.lower(Var(var))).collect();
    }

    /// `None` if every variable is fixed.
    pub(super) fn next_decision(&mut self, by_activity: bool) -> Option<Literal> {
        if by_activity && let Some(pair) = self.activity.best(&self.trail.atoms) {
            let saved = self.trail.atoms.meaning(self.trail.atoms.last_true(pair));
            let is_off_target = self.target.get(saved.var.index()).is_some_and(|&value| value < saved.least);
            return Some(if is_off_target { !saved } else { saved });
        }
        let var =
            (0..self.orders.len()).find_map(|order| self.next_in_order(order)).or_else(|| self.any_open())?;
        Some(self.first_choice(var, by_activity))
    }

    fn next_in_order(&mut self, order: usize) -> Option<Var> {
        let Order { vars, offsets, selection, settled } = &self.orders[order];
        let from = self.trail.read(*settled) as usize;
        let first = (from..vars.len()).find(|&at| self.trail.fixed(vars[at]).is_none());
        self.trail.write(*settled, first.unwrap_or(vars.len()) as i64);
        let open =
            (first?..vars.len()).filter(|&at| self.trail.fixed(vars[at]).is_none()).take(MOST_COMPARED);
        let chosen = match selection {
            Selection::First => first,
            Selection::FewestValues => open.min_by_key(|&at| self.values_left(vars[at])),
            Selection::LeastLowerBound => open.min_by_key(|&at| self.trail.lower(vars[at]) + offsets[at]),
        };
        chosen.map(|at| vars[at])
    }

    fn values_left(&self, var: Var) -> u64 {
        let var = var.unsigned();
        let (low, high) = (self.trail.lower(var), self.trail.upper(var));
        let width = high.abs_diff(low);
        if width > WIDEST_COUNTED {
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

    fn first_choice(&self, var: Var, heed_target: bool) -> Literal {
        let (low, high) = (self.trail.lower(var), self.trail.upper(var));
        let target = self.target.get(var.index()).filter(|_| heed_target);
        let value = target.map_or(low, |&value| value.clamp(low, high));
        if heed_target && high.abs_diff(low) > WIDEST_STEPPED {
            let lower_half = var.at_most(low + (high.abs_diff(low) / 2) as i64);
            return if -value >= lower_half.least { lower_half } else { !lower_half };
        }
        if value < high { var.at_most(value) } else { var.at_least(value) }
    }
}
