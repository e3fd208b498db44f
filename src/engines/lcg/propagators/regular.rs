//! The automaton accepts the word.
//!
//! The automaton is unrolled into a graph with a layer for each letter (Pesant 2004), of which only the paths
//! from the first state to an accepting one are kept. Its nodes and arcs get literals that support each
//! other (Quimper and Walsh 2007). A graph too large for that is walked again at each change.

use std::collections::BTreeMap;

use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail, View};
use crate::graph::{Automaton, IntSet};

/// `(state, value, next state)`
type UnrolledArc = (usize, i64, usize);
/// The literal for being in each state, between two letters.
type Layer = BTreeMap<usize, Literal>;

pub(crate) fn regular(solver: &mut Solver, word: &[View], automaton: &Automaton) {
    // A move costs about a quarter of a literal for a value.
    let moves = (word.len() * automaton.moves.len()).min(solver.params().regular_moves_in_clauses);
    let has_room = solver.can_afford(moves as u64 / 4);
    regular_within(
        solver,
        word,
        automaton,
        if has_room { solver.params().regular_moves_in_clauses } else { 0 },
    );
}

fn regular_within(solver: &mut Solver, word: &[View], automaton: &Automaton, most_moves: usize) {
    if word.is_empty() && !automaton.accepting[automaton.first] {
        return solver.add_clause([]);
    }
    let domains: Vec<_> = word.iter().map(|&view| solver.domain(view)).collect();
    let (mut letters, mut layers, mut size) = (vec![IntSet::from_iter([]); word.len()], Vec::new(), 0);
    let allows = |position: usize, value| domains[position].contains(value);
    let keep = |position: usize, moves: &[UnrolledArc]| {
        letters[position] = moves.iter().map(|step| step.1).collect();
        size += moves.len();
        if size <= most_moves {
            layers.push(moves.to_vec());
        }
    };
    if unroll(automaton, word.len(), &solver.trail, allows, keep).is_none() {
        return;
    }
    word.iter().zip(&letters).for_each(|(&view, used)| solver.restrict(view, used));
    if size <= most_moves {
        let mut layer = Layer::from([(automaton.first, Literal::TRUE)]);
        for (&view, moves) in word.iter().zip(layers.into_iter().rev()) {
            if solver.trail.is_cancelled() {
                return;
            }
            layer = post_layer(solver, &layer, view, moves);
        }
    } else {
        let with_literals = |(&view, used): (&View, &IntSet)| {
            used.iter().map(|value| (value, solver.equals(view, value))).collect()
        };
        let letters: Vec<Vec<_>> = word.iter().zip(&letters).map(with_literals).collect();
        let Automaton { first, accepting, moves } = automaton;
        let automaton = Automaton { first: *first, accepting: accepting.clone(), moves: moves.clone() };
        let triggers = letters.iter().flatten().map(|letter| -letter.1.var).collect();
        solver.add_propagator(triggers, Priority::Costly, Regular { automaton, letters });
    }
}

/// Visits each position, from the last, with its moves that lie on an accepting path. `None` if cancelled.
fn unroll(
    automaton: &Automaton,
    length: usize,
    trail: &Trail,
    allows: impl Fn(usize, i64) -> bool,
    mut visit: impl FnMut(usize, &[UnrolledArc]),
) -> Option<()> {
    let states = automaton.accepting.len();
    let mut is_reached = vec![false; (length + 1) * states];
    is_reached[automaton.first] = true;
    for position in 0..length {
        (!trail.is_cancelled()).then_some(())?;
        for &(from, value, to) in &automaton.moves {
            if is_reached[position * states + from] && allows(position, value) {
                is_reached[(position + 1) * states + to] = true;
            }
        }
    }
    let (mut can_finish, mut moves) = (automaton.accepting.clone(), Vec::new());
    for position in (0..length).rev() {
        (!trail.is_cancelled()).then_some(())?;
        moves.clear();
        moves.extend(automaton.moves.iter().filter(|&&(from, value, to)| {
            can_finish[to] && is_reached[position * states + from] && allows(position, value)
        }));
        visit(position, &moves);
        can_finish.fill(false);
        moves.iter().for_each(|step| can_finish[step.0] = true);
    }
    Some(())
}

/// Gives the next layer. The moves between two states share one arc. Making the literals of one accepting
/// path true, and no others, meets every clause.
fn post_layer(solver: &mut Solver, layer: &Layer, letter: View, mut moves: Vec<UnrolledArc>) -> Layer {
    moves.sort_unstable_by_key(|&(from, value, to)| (from, to, value));
    let mut next: Layer = moves.iter().map(|step| (step.2, Literal::TRUE)).collect();
    if next.len() > 1 {
        next.values_mut().for_each(|node| *node = solver.new_boolean());
    }
    let (mut by_target, mut by_value) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for leaving in moves.chunk_by(|a, b| a.0 == b.0) {
        let source = layer[&leaving[0].0];
        let mut exits = vec![!source];
        for parallel in leaving.chunk_by(|a, b| a.2 == b.2) {
            let arc = if parallel.len() == leaving.len() { source } else { solver.new_boolean() };
            let target = parallel[0].2;
            let values: Vec<_> = parallel.iter().map(|step| solver.equals(letter, step.1)).collect();
            solver.add_clause([!arc, source]);
            solver.add_clause([!arc, next[&target]]);
            solver.add_clause(values.into_iter().chain([!arc]));
            exits.push(arc);
            by_target.entry(target).or_default().push(arc);
            parallel.iter().for_each(|step| by_value.entry(step.1).or_default().push(arc));
        }
        solver.add_clause(exits);
    }
    for (target, arcs) in by_target {
        solver.add_clause(arcs.into_iter().chain([!next[&target]]));
    }
    for (value, arcs) in by_value {
        let equal = solver.equals(letter, value);
        solver.add_clause(arcs.into_iter().chain([!equal]));
    }
    next
}

/// A hint is a position in the word.
struct Regular {
    automaton: Automaton,
    /// For each position, its values in ascending order with their literals.
    letters: Vec<Vec<(i64, Literal)>>,
}

impl Propagator for Regular {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        let allows = |position: usize, value| {
            let letters = &self.letters[position];
            letters.binary_search_by_key(&value, |it| it.0).is_ok_and(|at| !trail.is_false(letters[at].1))
        };
        let mut lost = Vec::new();
        unroll(&self.automaton, self.letters.len(), trail, allows, |position, moves| {
            let used: IntSet = moves.iter().map(|step| step.1).collect();
            let unused = self.letters[position].iter().filter(|letter| !used.contains(letter.0));
            lost.extend(unused.map(|letter| (!letter.1, position as u32)));
        });
        lost.into_iter().try_for_each(|(literal, position)| trail.infer_lazily(literal, position))
    }

    /// The values that the other positions have lost.
    fn explain(&self, _: Literal, position: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let others = (0..).zip(&self.letters).filter(|it| it.0 != position).flat_map(|it| it.1);
        reason.extend(others.map(|letter| !letter.1).filter(|&lost| past.is_true(lost)));
    }
}

#[cfg(test)]
mod tests {
    use super::super::harness::{Values, check};
    use super::{Automaton, regular_within};

    fn accepts(automaton: &Automaton, state: usize, word: &[i128]) -> bool {
        let Some((&letter, rest)) = word.split_first() else { return automaton.accepting[state] };
        let mut moves = automaton.moves.iter().filter(|step| step.0 == state && i128::from(step.1) == letter);
        moves.any(|step| accepts(automaton, step.2, rest))
    }

    #[test]
    fn clauses_and_walks_meet_the_definition() {
        for most_moves in [usize::MAX, 0] {
            check(|maker| {
                let (length, states) = (maker.random.usize(..5), maker.random.usize(1..5));
                let (word, random) = (maker.list(length, -1, 2), &mut maker.random);
                let accepting = (0..states).map(|_| random.bool()).collect();
                let moves = (0..random.usize(..5 * states))
                    .map(|_| (random.usize(..states), random.i64(-1..=2), random.usize(..states)))
                    .collect();
                let automaton = Automaton { first: random.usize(..states), accepting, moves };
                regular_within(&mut maker.solver, &word, &automaton, most_moves);
                move |values: &Values| accepts(&automaton, automaton.first, &values.all(&word))
            });
        }
    }
}
