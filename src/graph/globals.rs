//! The plain definition of each global constraint.

use super::{ExprId, Global, Interval, Optional};

/// The moments `start..end`.
type Moments = (i128, i128);

/// The items that take part, where `int` gives the value of an expression.
pub(super) fn present<'a, T>(
    items: &'a [Optional<T>],
    int: &impl Fn(ExprId) -> Option<i64>,
) -> impl Iterator<Item = &'a T> {
    items.iter().filter(|it| int(it.when) == Some(1)).map(|it| &it.item)
}

/// The values of the items that take part, in ascending order, if they are all defined.
pub(super) fn sorted(items: &[Optional<ExprId>], int: &impl Fn(ExprId) -> Option<i64>) -> Option<Vec<i64>> {
    let mut values: Vec<_> = present(items, int).map(|&item| int(item)).collect::<Option<_>>()?;
    values.sort_unstable();
    Some(values)
}

impl Global {
    pub(super) fn holds(&self, int: &impl Fn(ExprId) -> Option<i64>) -> bool {
        self.holds_if_defined(int).unwrap_or(false)
    }

    fn holds_if_defined(&self, int: &impl Fn(ExprId) -> Option<i64>) -> Option<bool> {
        let values = |list: &[ExprId]| list.iter().map(|&id| int(id)).collect::<Option<Vec<_>>>();
        let amount = |id| int(id).filter(|&value| value >= 0).map(i128::from);
        let moments = |interval: &Interval| {
            let start = i128::from(int(interval.start)?);
            Some((start, start + amount(interval.length)?))
        };
        Some(match self {
            Self::AllDifferent(items) => sorted(items, int)?.is_sorted_by(|a, b| a < b),
            Self::Table(operands, table) => table.contains(&values(operands)?),
            Self::Lex { left, right, strict: true } => values(left)? < values(right)?,
            Self::Lex { left, right, strict: false } => values(left)? <= values(right)?,
            Self::Inverse(f, g) => are_inverse(&positions(values(f)?)?, &positions(values(g)?)?),
            Self::Circuit(next) => has_one_loop(&positions(values(next)?)?, false),
            Self::Subcircuit(next) => has_one_loop(&positions(values(next)?)?, true),
            Self::NoOverlap(tasks) => {
                let tasks = present(tasks, int).map(|task| Some((moments(task)?, 1)));
                peak_demand(tasks.collect::<Option<_>>()?) <= 1
            }
            Self::NoOverlap2d(boxes) => {
                let boxes = present(boxes, int).map(|[x, y]| Some([moments(x)?, moments(y)?]));
                are_apart(&boxes.collect::<Option<Vec<_>>>()?)
            }
            Self::Cumulative { tasks, capacity } => {
                let tasks = present(tasks, int).map(|(time, need)| Some((moments(time)?, amount(*need)?)));
                peak_demand(tasks.collect::<Option<_>>()?) <= amount(*capacity)?
            }
            Self::Connected(chosen, adjacency) => {
                let is_chosen = |node: usize| int(chosen[node]) == Some(1);
                adjacency.pieces(is_chosen, is_chosen) <= 1
            }
            Self::Regular(word, automaton) => {
                automaton.may_accept(&values(word)?, |letter, value| letter == value)
            }
        })
    }
}

/// The values as positions in their own list, if they all are.
fn positions(values: Vec<i64>) -> Option<Vec<usize>> {
    values.iter().map(|&value| usize::try_from(value).ok().filter(|&at| at < values.len())).collect()
}

fn are_inverse(f: &[usize], g: &[usize]) -> bool {
    f.len() == g.len() && f.iter().enumerate().all(|(i, &j)| g[j] == i)
}

fn has_one_loop(next: &[usize], may_skip: bool) -> bool {
    let takes_part = |&at: &usize| !may_skip || next[at] != at;
    let Some(first) = (0..next.len()).find(takes_part) else { return true };
    let size = (0..next.len()).filter(takes_part).count();
    let walk = std::iter::successors(Some(next[first]), |&at| Some(next[at]));
    walk.take(size).position(|at| at == first) == Some(size - 1)
}

fn peak_demand(tasks: Vec<(Moments, i128)>) -> i128 {
    let lasting = tasks.into_iter().filter(|((start, end), _)| start < end);
    let mut changes: Vec<_> =
        lasting.flat_map(|((start, end), need)| [(start, need), (end, -need)]).collect();
    // At one moment, the falls sort before the rises.
    changes.sort_unstable();
    changes.iter().fold((0, 0), |(load, peak), (_, change)| (load + change, peak.max(load + change))).1
}

fn are_apart(boxes: &[[Moments; 2]]) -> bool {
    let meet = |a: Moments, b: Moments| a.0.max(b.0) < a.1.min(b.1);
    (0..boxes.len()).all(|i| boxes[..i].iter().all(|&[x, y]| !(meet(x, boxes[i][0]) && meet(y, boxes[i][1]))))
}
