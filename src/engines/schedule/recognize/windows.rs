//! Turns the rules on a single activity into the starts that each of its modes may have.

use super::ProjectReader;
use super::inequalities::sum;
use crate::engines::schedule::project::{StartWindow, Time};
use crate::graph::{Expr, ExprId, Formula, IntSet, VarId};

impl ProjectReader<'_> {
    /// Whether the windows now express the rule in full. One that is not linear in the start is tried at each time,
    /// but at no more than `reach` of them.
    pub(super) fn read_windows(&mut self, activity: usize, rule: ExprId, reach: usize) -> bool {
        let Some(start) = self.activities[activity].start else { return false };
        let (formula, mut is_whole) = (Formula::new(self.exprs, &[rule]), true);
        for mode in 0..self.windows[activity].len() {
            let Some((low, high)) = self.windows[activity][mode].bounds() else { continue };
            self.enter(activity, mode);
            formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
            let (mut changes, mut end) = (vec![low], high + 1);
            if self.find_changes(rule, start, &mut changes).is_none() {
                end = end.min(low + (reach / formula.steps.len() / self.windows[activity].len()) as i64);
                changes.extend(low..end);
                is_whole &= end > high;
            }
            changes.retain(|time| (low..end).contains(time));
            changes.push(end);
            changes.sort_unstable();
            changes.dedup();
            let forbidden = changes.windows(2).filter_map(|stretch| {
                self.assignment[start.index()] = stretch[0];
                formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
                (!self.valuation.holds(rule)).then_some((stretch[0], stretch[1] - 1))
            });
            let forbidden = IntSet::from_ranges(forbidden);
            self.forbid(activity, mode, &forbidden);
        }
        is_whole
    }

    /// Adds every start at which the condition may differ from the start before. The valuation is up to date.
    fn find_changes(&mut self, condition: ExprId, start: VarId, changes: &mut Vec<i64>) -> Option<()> {
        self.spend(1)?;
        let (terms, borders) = match &self.exprs[condition] {
            &Expr::Not(operand) => return self.find_changes(operand, start, changes),
            Expr::And(parts) | Expr::Or(parts) => {
                return parts.iter().try_for_each(|&part| self.find_changes(part, start, changes));
            }
            &Expr::Compare(_, a, b) => (vec![(1, a), (-1, b)], vec![0]),
            Expr::In(operand, set) => {
                (vec![(1, *operand)], set.ranges().iter().flat_map(|it| [it.0, it.1]).collect())
            }
            _ => (vec![(1, condition)], Vec::new()),
        };
        let form = sum(self.exprs, &terms, 0)?;
        let (mut slope, mut rest) = (0, form.constant);
        for (by, operand) in form.terms {
            if self.exprs.as_variable(operand) == Some(start) && operand != condition {
                slope = by;
            } else if self.scopes.of(&[operand]).contains(&start) {
                return None;
            } else {
                rest = rest.checked_add(by * i128::from(self.valuation.int(operand)?))?;
            }
        }
        for border in borders.into_iter().filter(|_| slope != 0) {
            let root = i128::from(border).checked_sub(rest)? / slope;
            changes.extend((0..2).filter_map(|after| i64::try_from(root.checked_add(after)?).ok()));
        }
        Some(())
    }

    pub(super) fn forbid(&mut self, activity: usize, mode: usize, starts: &IntSet) {
        let windows = &mut self.windows[activity][mode];
        *windows = windows.difference(starts);
    }
}

/// The windows lie within `±LONGEST`. `None` if there are none.
pub(super) fn calendar(windows: &IntSet) -> Option<StartWindow> {
    let (low, high) = windows.bounds()?;
    let gaps: Vec<_> = windows.ranges().windows(2).map(|it| (it[0].1 as Time + 1, it[1].0 as Time)).collect();
    let mirrored = gaps.iter().rev().map(|&(low, high)| (1 - high, 1 - low)).collect();
    Some(StartWindow {
        release: [low as Time, -high as Time],
        gaps: [gaps, mirrored],
        ..StartWindow::default()
    })
}
