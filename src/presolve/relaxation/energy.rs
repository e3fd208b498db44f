//! Energy rows for `no_overlap` and `cumulative`: the tasks that cannot start before some *head*, and that each leave
//! some *tail* before the makespan, must fit in between (Carlier 1982). A *makespan* is any wide column that an
//! objective lowers. Heads and tails are longest paths through the rows that keep one wide column below another.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Form, Linearizer};
use crate::graph::{Expr, ExprId, Global, Interval, Optional};

const MOST_MAKESPANS: usize = 4;
/// So many heads, and as many tails, are tried as thresholds for each resource.
const THRESHOLDS: usize = 4;
/// The search for longest paths visits each precedence at most about so often.
const PASSES: usize = 50;

/// `from + gap <= to`, where `least` is the gap's lower bound.
struct StartGap {
    ends: [u32; 2],
    gap: Form,
    least: i128,
}

struct TaskEnergy {
    head: i128,
    tail: i128,
    energy: i128,
    present: Form,
}

/// The precedences, and for each end those that start or end at each column.
struct PrecedenceGraph {
    precedences: Vec<StartGap>,
    at: [FxHashMap<u32, Vec<usize>>; 2],
}

impl PrecedenceGraph {
    /// From `lengths` along the precedences if `end` is 0, and against them if it is 1. A path that is not the longest
    /// is still a valid bound.
    fn longest_paths(&self, mut lengths: FxHashMap<u32, i128>, end: usize) -> FxHashMap<u32, i128> {
        let mut waiting: VecDeque<_> = lengths.keys().copied().collect();
        waiting.make_contiguous().sort_unstable();
        for _ in 0..PASSES * self.precedences.len() {
            let Some(column) = waiting.pop_front() else { break };
            for precedence in self.at[end].get(&column).into_iter().flatten().map(|&it| &self.precedences[it])
            {
                let (other, length) = (precedence.ends[1 - end], lengths[&column] + precedence.least);
                if lengths.get(&other).is_none_or(|&known| known < length) {
                    lengths.insert(other, length);
                    waiting.push_back(other);
                }
            }
        }
        lengths
    }
}

impl Linearizer<'_> {
    pub(super) fn write_energies(&mut self) {
        let graph = self.graph;
        let resource = |id: ExprId| {
            let Expr::Global(global) = &graph.exprs[id] else { return None };
            let unit = |it: &Optional<Interval>| Optional { when: it.when, item: (it.item, ExprId::TRUE) };
            match &**global {
                Global::NoOverlap(tasks) => Some((tasks.iter().map(unit).collect(), 1)),
                Global::Cumulative { tasks, capacity } => {
                    Some((tasks.clone(), graph.exprs.range(*capacity).high))
                }
                _ => None,
            }
        };
        let resources: Vec<(Vec<_>, i64)> =
            graph.facts().iter().filter(|it| it.holds).filter_map(|it| resource(it.expr)).collect();
        if resources.is_empty() {
            return;
        }
        let (precedences, bounds) = (self.precedence_graph(), &self.relaxation.program.bounds);
        let lowest = precedences.at[0].keys().map(|&column| (column, bounds[column as usize].0.into()));
        let heads = precedences.longest_paths(lowest.collect(), 0);
        let costs = self.relaxation.costs.iter().flatten().flat_map(|cost| &cost.terms);
        let makespans = costs.filter(|term| term.1 > 0 && precedences.at[1].contains_key(&term.0));
        for makespan in makespans.map(|term| term.0).take(MOST_MAKESPANS).collect::<Vec<_>>() {
            let tails = precedences.longest_paths([(makespan, 0)].into_iter().collect(), 1);
            for (tasks, capacity) in &resources {
                let works: Vec<_> =
                    tasks.iter().filter_map(|it| self.work(it, &precedences, &heads, &tails)).collect();
                self.write_windows(&works, (*capacity).into(), makespan, heads[&makespan]);
            }
        }
        self.write_waiting();
    }

    fn precedence_graph(&self) -> PrecedenceGraph {
        let mut graph = PrecedenceGraph { precedences: Vec::new(), at: Default::default() };
        let program = &self.relaxation.program;
        let is_wide = |column: u32| program.bounds[column as usize].1 - program.bounds[column as usize].0 > 1;
        for (row, (sign, limit)) in
            program.rows.iter().flat_map(|row| row.sides().map(move |side| (row, side)))
        {
            let terms = row.terms.iter().map(|&(column, by)| (column, i128::from(sign * by)));
            let wide: Vec<_> = terms.clone().filter(|term| is_wide(term.0)).take(3).collect();
            if let [(from, 1), (to, -1)] | [(to, -1), (from, 1)] = wide[..] {
                let gap = Form {
                    terms: terms.filter(|term| !is_wide(term.0)).collect(),
                    constant: (-limit).into(),
                };
                (0..2).for_each(|end| {
                    graph.at[end].entry([from, to][end]).or_default().push(graph.precedences.len())
                });
                graph.precedences.push(StartGap { ends: [from, to], least: self.bounds(&gap).0, gap });
            }
        }
        graph
    }

    /// `None` if the task may use nothing, or no path leads from it to the makespan.
    fn work(
        &mut self,
        &Optional { when, item: (Interval { start, length }, demand) }: &Optional<(Interval, ExprId)>,
        graph: &PrecedenceGraph,
        heads: &FxHashMap<u32, i128>,
        tails: &FxHashMap<u32, i128>,
    ) -> Option<TaskEnergy> {
        let [length, demand] = [length, demand].map(|id| i128::from(self.graph.exprs.range(id).low));
        let (start, present) = (self.form(start).filter(|_| length > 0 && demand > 0)?, self.form(when)?);
        let [(column, 1)] = start.terms[..] else { return None };
        let paths =
            graph.at[0].get(&column)?.iter().map(|&it| &graph.precedences[it]).filter_map(|precedence| {
                // A bonus for being present that exceeds the gap's range makes the least sum that of a present task.
                let bonus = self.bounds(&precedence.gap).1 - precedence.least + 1;
                let gap = self.bounds(&self.sum([(1, &precedence.gap), (-bonus, &present)])?).0 + bonus;
                Some(gap + tails.get(&precedence.ends[1])?)
            });
        let tail = paths.max()? - start.constant - length;
        Some(TaskEnergy { head: heads[&column] + start.constant, tail, energy: length * demand, present })
    }

    /// A window that no task enters must still have a length of 0 or more, which `earliest` makes sure of.
    fn write_windows(&mut self, works: &[TaskEnergy], capacity: i128, makespan: u32, earliest: i128) {
        let thresholds = |of: fn(&TaskEnergy) -> i128| {
            let mut values: Vec<_> = works.iter().map(of).collect();
            values.sort_unstable();
            values.dedup();
            values.into_iter().take(THRESHOLDS)
        };
        for head in thresholds(|it| it.head) {
            for tail in thresholds(|it| it.tail).filter(|tail| head + tail <= earliest) {
                let window = Form::column(makespan).plus(-head - tail);
                let inside = works.iter().filter(|it| it.head >= head && it.tail >= tail);
                let excess =
                    self.sum(inside.map(|it| (it.energy, &it.present)).chain([(-capacity, &window)]));
                excess.and_then(|it| self.add_row(&it, false));
            }
        }
    }
}
