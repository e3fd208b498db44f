//! Finishes a project: drops the modes that cannot be, sets a horizon, and orders the activities.

use std::collections::BTreeSet;

use super::ProjectReader;
use super::windows::calendar;
use crate::engines::schedule::project::{Activity, LONGEST, TimeLag};
use crate::graph::IntSet;

impl ProjectReader<'_> {
    /// Gives each mode its calendar. `None` if the times are too large, or an activity is left with no mode.
    pub(super) fn settle_modes(&mut self) -> Option<()> {
        let horizon = IntSet::range((-LONGEST).into(), self.horizon()?);
        let mut kept = Vec::new();
        for (activity, windows) in self.activities.iter_mut().zip(&self.windows) {
            let (mut modes, mut numbers) = (Vec::new(), Vec::new());
            for (number, (mut mode, windows)) in activity.modes.drain(..).zip(windows).enumerate() {
                let windows = if mode.claims.is_empty() { windows } else { &windows.intersection(&horizon) };
                let Some(calendar) = calendar(windows) else { continue };
                mode.calendar = calendar;
                modes.push(mode);
                numbers.push(number);
            }
            activity.modes = Some(modes).filter(|it| !it.is_empty())?;
            kept.push(numbers);
        }
        for TimeLag { from, to, lags, strides, .. } in &mut self.lags {
            let [rows, columns] = [(*from, strides[0]), (*to, strides[1])]
                .map(|(activity, stride)| if stride == 0 { &[0][..] } else { &kept[activity] });
            let cells = rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)));
            *lags = cells.map(|(row, column)| lags[row * strides[0] + column * strides[1]]).collect();
            strides[0] = strides[0].min(1) * columns.len();
        }
        Some(())
    }

    /// A time by which all could be done one after another, from the last release or gap on.
    fn horizon(&self) -> Option<i64> {
        let mut longest = vec![0; self.activities.len()];
        for lag in &self.lags {
            longest[lag.from] = lag.lags.iter().fold(longest[lag.from], |most, it| most.max(it.abs()));
        }
        let span = self.activities.iter().zip(longest).map(|(activity, lag)| {
            let claims = activity.modes.iter().flat_map(|it| &it.claims);
            i64::from(lag) + i64::from(claims.map(|it| it.begin.abs() + it.end.abs()).max().unwrap_or(0))
        });
        let span = Some(span.sum::<i64>()).filter(|&it| it <= LONGEST.into())?;
        let openings = self.windows.iter().flatten().filter_map(|it| Some(it.ranges().last()?.0));
        let fixed = self.resources.iter().flat_map(|it| &it.fixed).map(|it| it.end.into());
        Some(openings.chain(fixed).max()? + span)
    }

    /// Tells the precedences from the maximal lags, and numbers the activities in an order that respects the former.
    pub(super) fn sort_activities(&mut self) {
        let count = self.activities.len();
        let is_event = |it: &Activity| it.modes.iter().all(|mode| mode.claims.is_empty());
        let (mut leaving, mut waits, mut strict_waits) =
            (vec![Vec::new(); count], vec![0; count], vec![0; count]);
        let is_strict = |lag: &TimeLag| lag.lags.iter().any(|&it| it > 0);
        for lag in &self.lags {
            leaving[lag.from].push(lag);
        }
        // A negative lag lets either end go first, which matters unless nothing waits for its target.
        let is_last: Vec<_> =
            (0..count).map(|it| is_event(&self.activities[it]) && leaving[it].is_empty()).collect();
        let may_order = |lag: &TimeLag| is_last[lag.to] || lag.lags.iter().any(|&it| it >= 0);
        for lag in self.lags.iter().filter(|it| may_order(it)) {
            waits[lag.to] += 1;
            strict_waits[lag.to] += usize::from(is_strict(lag));
        }
        // A cycle is broken where only lags of 0 enter it, if that can be.
        let mut open: BTreeSet<_> = (0..count).map(|it| (strict_waits[it], waits[it], it)).collect();
        let mut numbers = vec![0; count];
        while let Some((.., next)) = open.pop_first() {
            numbers[next] = count - 1 - open.len();
            for lag in leaving[next].iter().filter(|it| may_order(it)) {
                if open.remove(&(strict_waits[lag.to], waits[lag.to], lag.to)) {
                    waits[lag.to] -= 1;
                    strict_waits[lag.to] -= usize::from(is_strict(lag));
                    open.insert((strict_waits[lag.to], waits[lag.to], lag.to));
                }
            }
        }
        for lag in &mut self.lags {
            lag.is_precedence = may_order(lag) && numbers[lag.from] < numbers[lag.to];
            (lag.from, lag.to) = (numbers[lag.from], numbers[lag.to]);
        }
        let mut numbered: Vec<_> = numbers.into_iter().zip(self.activities.drain(..)).collect();
        numbered.sort_unstable_by_key(|it| it.0);
        self.activities = numbered.into_iter().map(|it| it.1).collect();
    }
}
