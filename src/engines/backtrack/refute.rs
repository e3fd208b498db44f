//! Cheap tests that a global constraint fails however its operands turn out.

use super::check::RangeView;
use crate::graph::{ExprId, Global, Interval, Optional, Range};

/// The moments `start..end`.
type CompulsoryPart = (i128, i128);

pub(super) fn refutes(global: &Global, view: RangeView<'_>) -> bool {
    match global {
        Global::AllDifferent(items) => Range::have_repeat(present(items, view).map(|&id| view.range(id))),
        Global::Table(operands, table) => {
            !table.rows().any(|row| operands.iter().zip(row).all(|(&id, &value)| view.may_equal(id, value)))
        }
        Global::Lex { left, right, strict } => is_out_of_order(left, right, *strict, view),
        Global::Inverse(f, g) => lacks_partner(f, g, view) || lacks_partner(g, f, view),
        Global::Circuit(next) => breaks_loop(next, false, view),
        Global::Subcircuit(next) => breaks_loop(next, true, view),
        Global::NoOverlap(tasks) => overloads(present(tasks, view).map(|&task| (task, 1)), 1, view),
        Global::NoOverlap2d(boxes) => boxes_meet(boxes, view),
        Global::Cumulative { tasks, capacity } => {
            let tasks = present(tasks, view).map(|&(task, demand)| (task, view.range(demand).low.max(0)));
            overloads(tasks, view.range(*capacity).high, view)
        }
        Global::Connected(chosen, adjacency) => {
            adjacency
                .pieces(|node| view.range(chosen[node]).low == 1, |node| view.range(chosen[node]).high == 1)
                > 1
        }
        Global::Regular(word, automaton) => {
            !automaton.may_accept(word, |id, value| view.may_equal(id, value))
        }
    }
}

fn present<'a, T>(items: &'a [Optional<T>], view: RangeView<'a>) -> impl Iterator<Item = &'a T> + Clone {
    items.iter().filter(move |it| view.is_present(it)).map(|it| &it.item)
}

fn is_out_of_order(left: &[ExprId], right: &[ExprId], strict: bool, view: RangeView<'_>) -> bool {
    let least = left.iter().map(|&id| view.range(id).low);
    let order = least.cmp(right.iter().map(|&id| view.range(id).high));
    if strict { order.is_ge() } else { order.is_gt() }
}

/// The positions of a list of `size` that an expression may name.
fn positions(id: ExprId, size: usize, view: RangeView<'_>) -> impl Iterator<Item = usize> {
    let range = view.range(id);
    let inside = range.low.max(0)..=range.high.min(size as i64 - 1);
    inside.filter(move |&at| view.may_equal(id, at)).map(|at| at as usize)
}

fn lacks_partner(f: &[ExprId], g: &[ExprId], view: RangeView<'_>) -> bool {
    (0..).zip(f).any(|(i, &id)| !positions(id, g.len(), view).any(|j| view.may_equal(g[j], i)))
}

/// Whether the successors known so far repeat, or close a loop that leaves out a position that must be in it.
fn breaks_loop(next: &[ExprId], may_skip: bool, view: RangeView<'_>) -> bool {
    let size = next.len();
    if Range::have_repeat(next.iter().map(|&id| view.range(id)))
        || next.iter().any(|&id| positions(id, size, view).next().is_none())
    {
        return true;
    }
    let successor = |at: usize| view.range(next[at]).fixed().map(|value| value as usize);
    let must_join = |at: usize| !may_skip || !view.may_equal(next[at], at as i64);
    let needed = (0..size).filter(|&at| must_join(at)).count();
    let mut visited = vec![false; size];
    (0..size).filter(|&first| must_join(first)).any(|first| {
        let (mut at, mut length) = (Some(first), 0);
        while let Some(here) = at.filter(|&here| !visited[here]) {
            visited[here] = true;
            length += 1;
            at = successor(here);
        }
        length > 0 && at == Some(first) && length < needed
    })
}

/// The moments that an interval holds wherever it starts.
fn core(interval: Interval, view: RangeView<'_>) -> CompulsoryPart {
    let start = view.range(interval.start);
    (start.high.into(), i128::from(start.low) + i128::from(view.range(interval.length).low))
}

/// Whether the cores need more than the capacity at some moment, or the tasks more than their window holds.
fn overloads(tasks: impl Iterator<Item = (Interval, i64)>, capacity: i64, view: RangeView<'_>) -> bool {
    let capacity = i128::from(capacity);
    let mut changes = Vec::new();
    let (mut opens, mut closes, mut energy) = (i128::MAX, i128::MIN, 0_i128);
    for (task, demand) in tasks {
        let (start, length, demand) = (view.range(task.start), view.range(task.length), i128::from(demand));
        if length.high < 0 || (length.low > 0 && demand > capacity) {
            return true;
        }
        if length.low > 0 {
            opens = opens.min(start.low.into());
            closes = closes.max(i128::from(start.high) + i128::from(length.low));
            energy = energy.saturating_add(demand * i128::from(length.low));
        }
        let (from, to) = core(task, view);
        if from < to {
            changes.extend([(from, demand), (to, -demand)]);
        }
    }
    changes.sort_unstable();
    let mut load = 0;
    let exceeds = |&(_, change): &(i128, i128)| {
        load += change;
        load > capacity
    };
    capacity < 0 || (energy > 0 && energy > (closes - opens) * capacity) || changes.iter().any(exceeds)
}

fn boxes_meet(boxes: &[Optional<[Interval; 2]>], view: RangeView<'_>) -> bool {
    let least_length = |side: Interval| view.range(side.length).low;
    let solid = present(boxes, view).filter(|sides| sides.iter().all(|&side| least_length(side) > 0));
    let cores: Vec<_> = solid
        .take(view.params.backtrack_most_boxes)
        .map(|sides| sides.map(|side| core(side, view)))
        .collect();
    // Two intervals with length meet if each must start before the other can end.
    let meet = |a: CompulsoryPart, b: CompulsoryPart| a.0 < b.1 && b.0 < a.1;
    (0..cores.len()).any(|i| cores[..i].iter().any(|&[x, y]| meet(x, cores[i][0]) && meet(y, cores[i][1])))
}
