//! Says each global constraint in simpler conditions, for where it is negated or reified.
//!
//! No result grows with the width of a domain, and no new expression has a range beyond the limit.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Adjacency, Automaton, Expr, ExprId, Exprs, Global, Interval, LIMIT, Optional, Relation, Table};

/// A longer word is read in pieces, which costs a factor of the number of states but bounds the depth.
const LONGEST_PIECE: usize = 2000;

impl Global {
    /// About how many comparisons its decomposition has.
    pub(crate) fn decomposed_size(&self) -> u64 {
        let pairs = |count: usize| (count as u64).pow(2) / 2;
        match self {
            Self::AllDifferent(items) => pairs(items.len()),
            Self::NoOverlap(tasks) => 2 * pairs(tasks.len()),
            Self::NoOverlap2d(boxes) => 4 * pairs(boxes.len()),
            Self::Cumulative { tasks, .. } => 4 * pairs(tasks.len()),
            Self::Table(_, table) => table.rows().len() as u64,
            Self::Regular(word, automaton) => (word.len() * automaton.accepting.len()) as u64,
            Self::Connected(chosen, adjacency) => {
                chosen.len() as u64 * (chosen.len() + adjacency.edges().count() / 4) as u64
            }
            Self::Lex { left: list, .. }
            | Self::Inverse(list, _)
            | Self::Circuit(list)
            | Self::Subcircuit(list) => 2 * list.len() as u64,
        }
    }
}

impl Exprs {
    /// A condition that holds exactly when the global does, and has no `Global` above the operands.
    pub(crate) fn decomposed(&mut self, global: &Global) -> ExprId {
        let parts = match global {
            Global::AllDifferent(items) => {
                self.pairwise(items, Self::defined, |exprs, a, b| exprs.compare(Relation::NotEqual, a, b))
            }
            Global::Table(operands, table) => return self.some_row(operands, table),
            Global::Lex { left, right, strict } => self.in_dictionary_order(left, right, *strict),
            Global::Inverse(f, g) => self.undone_by(f, g),
            Global::Circuit(next) => {
                let size = self.constant(next.len() as i64);
                self.first_return(next, ExprId::FALSE, size)
            }
            Global::Subcircuit(next) => self.one_loop_or_none(next),
            Global::NoOverlap(tasks) => self.pairwise(tasks, Self::is_interval, Self::are_apart),
            Global::NoOverlap2d(boxes) => self.pairwise(
                boxes,
                |exprs, sides| {
                    let valid = sides.map(|side| exprs.is_interval(side));
                    exprs.and(&valid)
                },
                |exprs, a, b| {
                    let apart = [0, 1].map(|axis| exprs.are_apart(a[axis], b[axis]));
                    exprs.or(&apart)
                },
            ),
            Global::Cumulative { tasks, capacity } => self.within_capacity(tasks, *capacity),
            Global::Regular(word, automaton) => return self.accepted(word, automaton, LONGEST_PIECE),
            Global::Connected(chosen, adjacency) => self.all_reached(chosen, adjacency),
        };
        self.and(&parts)
    }

    fn equals(&mut self, operand: ExprId, value: i64) -> ExprId {
        let value = self.constant(value);
        self.compare(Relation::Equal, operand, value)
    }

    fn is_amount(&mut self, operand: ExprId) -> ExprId {
        self.compare(Relation::LessOrEqual, ExprId::FALSE, operand)
    }

    /// Each item that takes part is valid, and each two agree.
    fn pairwise<T: Copy>(
        &mut self,
        items: &[Optional<T>],
        is_valid: impl Fn(&mut Self, T) -> ExprId,
        agree: impl Fn(&mut Self, T, T) -> ExprId,
    ) -> Vec<ExprId> {
        let absent: Vec<_> = items.iter().map(|it| self.not(it.when)).collect();
        let mut parts = Vec::new();
        for (later, it) in items.iter().enumerate() {
            let valid = is_valid(self, it.item);
            parts.push(self.or(&[absent[later], valid]));
            for earlier in 0..later {
                let agreed = agree(self, items[earlier].item, it.item);
                parts.push(self.or(&[absent[earlier], absent[later], agreed]));
            }
        }
        parts
    }

    fn some_row(&mut self, operands: &[ExprId], table: &Table) -> ExprId {
        let (mut known, mut rows) = (FxHashMap::default(), Vec::new());
        for row in table.rows() {
            let cells = operands.iter().zip(row).map(|(&operand, &value)| {
                *known.entry((operand, value)).or_insert_with(|| self.equals(operand, value))
            });
            let cells: Vec<_> = cells.collect();
            rows.push(self.and(&cells));
        }
        self.or(&rows)
    }

    fn in_dictionary_order(&mut self, left: &[ExprId], right: &[ExprId], strict: bool) -> Vec<ExprId> {
        let pairs: Vec<_> = left.iter().copied().zip(right.iter().copied()).collect();
        let [less, at_most] = self.order_of(&pairs);
        let may_tie = left.len() + usize::from(strict) <= right.len();
        let defined = left.iter().chain(right).map(|&operand| self.defined(operand));
        defined.chain([if may_tie { at_most } else { less }]).collect()
    }

    /// Whether the left sides are less than the right, and whether at most. Halving keeps both shallow.
    fn order_of(&mut self, pairs: &[(ExprId, ExprId)]) -> [ExprId; 2] {
        match *pairs {
            [] => [ExprId::FALSE, ExprId::TRUE],
            [(a, b)] => [Relation::Less, Relation::LessOrEqual].map(|relation| self.compare(relation, a, b)),
            _ => {
                let (front, back) = pairs.split_at(pairs.len() / 2);
                let [less, at_most] = self.order_of(front);
                self.order_of(back).map(|rest| {
                    let settled = self.or(&[less, rest]);
                    self.and(&[at_most, settled])
                })
            }
        }
    }

    /// One direction is enough: it makes `f` a permutation, which then reaches all of `g`.
    fn undone_by(&mut self, f: &[ExprId], g: &[ExprId]) -> Vec<ExprId> {
        let mut parts = vec![self.constant((f.len() == g.len()).into())];
        let g = self.options(g.into());
        for (position, &image) in (0..).zip(f) {
            let back = self.element(image, g.clone());
            parts.push(self.equals(back, position));
        }
        parts
    }

    /// The walk from `first` is back after `size` steps and no sooner, unless `size` is 0.
    fn first_return(&mut self, next: &[ExprId], first: ExprId, size: ExprId) -> Vec<ExprId> {
        let (next, mut at, mut parts) = (self.options(next.into()), first, Vec::new());
        for steps in 1..=next.len() as i64 {
            at = self.element(at, next.clone());
            let steps = self.constant(steps);
            for (timing, place) in [(Relation::Less, Relation::NotEqual), (Relation::Equal, Relation::Equal)]
            {
                let (when, then) = (self.compare(timing, steps, size), self.compare(place, at, first));
                parts.push(self.implies(when, then));
            }
        }
        parts
    }

    /// A successor that is not its own position counts as taking part, so the walk must check it.
    fn one_loop_or_none(&mut self, next: &[ExprId]) -> Vec<ExprId> {
        let members = (0..).zip(next).map(|(position, &successor)| {
            let stays = self.equals(successor, position);
            Optional { when: self.not(stays), item: self.constant(position) }
        });
        let members: Box<[_]> = members.collect();
        let size = self.linear(&members.iter().map(|it| (1, it.when)).collect::<Vec<_>>(), 0);
        let first = self.add(Expr::Min(members));
        self.first_return(next, first, size)
    }

    /// Each chosen node is reached from the first of them, within as many steps as there are other nodes.
    fn all_reached(&mut self, chosen: &[ExprId], adjacency: &Adjacency) -> Vec<ExprId> {
        let (mut is_none_before, mut reached) = (ExprId::TRUE, Vec::new());
        for &own in chosen {
            reached.push(self.and(&[own, is_none_before]));
            let is_left_out = self.not(own);
            is_none_before = self.and(&[is_none_before, is_left_out]);
        }
        for _ in 1..chosen.len() {
            let further = chosen.iter().enumerate().map(|(node, &own)| {
                let near = self.or(&Vec::from_iter(
                    adjacency.neighbours(node).iter().chain([&node]).map(|&it| reached[it]),
                ));
                self.and(&[own, near])
            });
            reached = further.collect();
        }
        chosen.iter().zip(reached).map(|(&own, reached)| self.implies(own, reached)).collect()
    }

    fn is_interval(&mut self, interval: Interval) -> ExprId {
        let parts = [self.defined(interval.start), self.is_amount(interval.length)];
        self.and(&parts)
    }

    /// Of two valid intervals.
    fn are_apart(&mut self, a: Interval, b: Interval) -> ExprId {
        let [a_is_empty, b_is_empty] =
            [a, b].map(|it| self.compare(Relation::LessOrEqual, it.length, ExprId::FALSE));
        let ways = [a_is_empty, b_is_empty, self.ends_by(a, b.start), self.ends_by(b, a.start)];
        self.or(&ways)
    }

    /// Whether every value of the sum lies within the limit.
    fn can_add(&self, terms: &[ExprId]) -> bool {
        let ranges = terms.iter().map(|&term| self.range(term)).filter(|range| !range.is_empty());
        ranges.map(|range| i128::from(range.low.abs().max(range.high.abs()))).sum::<i128>() <= LIMIT.into()
    }

    /// Of a valid interval.
    fn ends_by(&mut self, Interval { start, length }: Interval, moment: ExprId) -> ExprId {
        let directly = |exprs: &mut Self, start, length| {
            let end = exprs.linear(&[(1, start), (1, length)], 0);
            exprs.compare(Relation::LessOrEqual, end, moment)
        };
        if self.can_add(&[start, length]) {
            return directly(self, start, length);
        }
        // The end may lie beyond the limit, so each case adds only numbers of opposite signs.
        let [length, late_start, late_moment] = [length, start, moment].map(|it| self.within(it, 0, LIMIT));
        let early_start = self.within(start, -LIMIT, 0);
        let latest = self.linear(&[(1, late_moment), (-1, length)], 0);
        let cases =
            [directly(self, early_start, length), self.compare(Relation::LessOrEqual, late_start, latest)];
        self.or(&cases)
    }

    /// The load is greatest at the start of some task.
    fn within_capacity(&mut self, tasks: &[Optional<(Interval, ExprId)>], capacity: ExprId) -> Vec<ExprId> {
        let mut parts = vec![self.is_amount(capacity)];
        for &Optional { when, item: (time, demand) } in tasks {
            let loads: Vec<_> = tasks.iter().map(|task| self.load_at(task, time.start)).collect();
            let load = self.total(&loads);
            let fits = self.compare(Relation::LessOrEqual, load, capacity);
            let rules = [self.is_interval(time), self.is_amount(demand), fits];
            parts.extend(rules.map(|rule| self.implies(when, rule)));
        }
        parts
    }

    /// Of a valid task. It is never negative.
    fn load_at(&mut self, task: &Optional<(Interval, ExprId)>, moment: ExprId) -> ExprId {
        let (time, demand) = task.item;
        let has_ended = self.ends_by(time, moment);
        let signs = [task.when, self.compare(Relation::LessOrEqual, time.start, moment), self.not(has_ended)];
        let (runs, demand) = (self.and(&signs), self.within(demand, 0, LIMIT));
        match self.as_constant(demand) {
            Some(_) => self.multiply(demand, runs),
            None => self.choose(runs, demand, ExprId::FALSE),
        }
    }

    /// The sum of terms that are never negative, undefined where it is beyond the limit.
    fn total(&mut self, terms: &[ExprId]) -> ExprId {
        if terms.len() < 2 || self.can_add(terms) {
            return self.linear(&terms.iter().map(|&term| (1, term)).collect::<Vec<_>>(), 0);
        }
        let (front, back) = terms.split_at(terms.len() / 2);
        let halves = [(1, self.total(front)), (1, self.total(back))];
        let excess = self.add(Expr::Linear(halves.into(), -LIMIT));
        let excess = self.within(excess, -LIMIT, 0);
        self.shifted(excess, LIMIT)
    }

    fn accepted(&mut self, word: &[ExprId], automaton: &Automaton, longest_piece: usize) -> ExprId {
        let states = automaton.accepting.len();
        let only =
            |state| (0..states).map(|it| if it == state { ExprId::TRUE } else { ExprId::FALSE }).collect();
        let mut pieces = word.chunks(longest_piece);
        let mut reached = self.reached_after(only(automaton.first), pieces.next().unwrap_or(&[]), automaton);
        for piece in pieces {
            let ends: Vec<_> =
                (0..states).map(|from| self.reached_after(only(from), piece, automaton)).collect();
            let links = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
            reached = self.follow(&reached, links.map(|(from, to)| (from, ends[from][to], to)).collect());
        }
        let good = reached.into_iter().zip(&automaton.accepting).filter(|&(_, &accepting)| accepting);
        self.or(&good.map(|(state, _)| state).collect::<Vec<_>>())
    }

    /// For each state, whether the word leads to it from one that is `reached`.
    fn reached_after(
        &mut self,
        mut reached: Vec<ExprId>,
        word: &[ExprId],
        automaton: &Automaton,
    ) -> Vec<ExprId> {
        let mut letters = BTreeMap::<_, Vec<_>>::new();
        for &(from, value, to) in &automaton.moves {
            letters.entry((from, to)).or_default().push(value);
        }
        for &letter in word {
            let open = letters.iter().filter(|&(&(from, _), _)| reached[from] != ExprId::FALSE);
            let links = open.map(|(&(from, to), values)| {
                (from, self.is_in(letter, values.iter().copied().collect()), to)
            });
            let links = links.collect();
            reached = self.follow(&reached, links);
        }
        reached
    }

    /// Takes one step along `(from, condition, to)`.
    fn follow(&mut self, reached: &[ExprId], links: Vec<(usize, ExprId, usize)>) -> Vec<ExprId> {
        let mut ways = vec![Vec::new(); reached.len()];
        for (from, condition, to) in links {
            ways[to].push(self.and(&[reached[from], condition]));
        }
        ways.iter().map(|ways| self.or(ways)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Expr, ExprId, Global, Interval, LIMIT, Optional};
    use crate::graph::random::{assignments, for_all, for_all_slow, lone_global, note};
    use crate::graph::{Graph, Valuation};

    /// Gives how often the global held.
    fn assert_equivalent(mut graph: Graph, global: &Global) -> usize {
        let original = graph.exprs.add(Expr::Global(Box::new(global.clone())));
        let mut rewritten = vec![graph.exprs.decomposed(global)];
        if let Global::Regular(word, automaton) = global {
            rewritten.push(graph.exprs.accepted(word, automaton, 1));
        }
        assert!(graph.exprs.ids().all(|id| !graph.exprs.range(id).exceeds_limit()));
        let mut valuation = Valuation::new(&graph.exprs);
        let holds = |assignment: &&Vec<i64>| {
            valuation.evaluate_all(&graph.exprs, assignment);
            for &condition in &rewritten {
                assert_eq!(valuation.int(condition), valuation.int(original), "{assignment:?}");
            }
            valuation.holds(original)
        };
        assignments(&graph).iter().filter(holds).count()
    }

    #[test]
    fn every_global_is_equivalent_to_its_decomposition() {
        let mut held = 0;
        let cases = for_all(1000, |random| {
            let (graph, global) = lone_global(random);
            held += assert_equivalent(graph, &global);
        });
        assert!(held as u64 >= cases);
    }

    #[test]
    fn ends_and_loads_may_lie_beyond_the_limit() {
        for_all_slow(50, |random| {
            let mut graph = Graph::default();
            let values = [-LIMIT, -1, 0, 1, LIMIT / 2, LIMIT - 1, LIMIT];
            let pool: [ExprId; 3] = std::array::from_fn(|_| graph.add_variable(values.into_iter().collect()));
            let pick = || pool[random.usize(..pool.len())];
            let tasks = [(); 3].map(|()| (Interval { start: pick(), length: pick() }, pick()));
            let apart = Global::NoOverlap(tasks.map(|(time, _)| Optional::always(time)).into());
            let shared = Global::Cumulative { tasks: tasks.map(Optional::always).into(), capacity: pick() };
            note(format_args!("{shared:?}"));
            assert!([apart, shared].iter().all(|global| assert_equivalent(graph.clone(), global) > 0));
        });
    }
}
