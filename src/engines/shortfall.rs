//! How far a global is from holding, which guides the local searches.

use crate::graph::{Automaton, ExprId, Global, Interval, Valuation};

/// Of a global that fails, where it has a natural measure.
pub(super) fn shortfall(global: &Global, valuation: &Valuation) -> Option<u64> {
    let position = |id: ExprId| usize::try_from(valuation.int(id)?).ok();
    let task = |Interval { start, length }, demand: i64| {
        Some((valuation.int(start)?, valuation.int(length)?, demand))
    };
    match global {
        Global::Table(operands, table) => {
            let misses = |row: &[i64]| {
                row.iter().zip(operands).filter(|&(&cell, &id)| valuation.int(id) != Some(cell)).count()
                    as u64
            };
            table.rows().map(misses).min()
        }
        Global::Inverse(f, g) => {
            let returns = |&(at, &image): &(usize, &ExprId)| {
                position(image).and_then(|image| position(*g.get(image)?)) == Some(at)
            };
            Some(f.iter().enumerate().filter(|it| !returns(it)).count() as u64)
        }
        Global::Circuit(next) => {
            let (mut is_visited, mut at) = (vec![false; next.len()], Some(0));
            while let Some(here) = at.filter(|&here| is_visited.get(here) == Some(&false)) {
                is_visited[here] = true;
                at = position(next[here]);
            }
            Some(1 + is_visited.iter().filter(|&&is_visited| !is_visited).count() as u64)
        }
        Global::NoOverlap(tasks) => {
            overload(tasks.iter().filter(|it| valuation.holds(it.when)).map(|it| task(it.item, 1)), 1)
        }
        Global::Cumulative { tasks, capacity } => {
            let present = tasks.iter().filter(|it| valuation.holds(it.when));
            overload(present.map(|it| task(it.item.0, valuation.int(it.item.1)?)), valuation.int(*capacity)?)
        }
        Global::AllDifferent(items) => {
            let present = items.iter().filter(|it| valuation.holds(it.when));
            let mut values: Vec<_> = present.map(|it| valuation.int(it.item)).collect();
            values.sort_unstable();
            Some(values.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64)
        }
        Global::Connected(chosen, adjacency) => {
            let is_chosen = |node: usize| valuation.holds(chosen[node]);
            Some(adjacency.pieces(is_chosen, is_chosen).saturating_sub(1) as u64)
        }
        Global::Regular(word, automaton) => misread_letters(word, automaton, valuation),
        _ => None,
    }
}

/// The demand above the capacity, summed over time. A task is its start, length and demand.
fn overload(tasks: impl Iterator<Item = Option<(i64, i64, i64)>>, capacity: i64) -> Option<u64> {
    let mut changes = Vec::new();
    for task in tasks {
        let (start, length, demand) = task?;
        changes.extend([(start, demand), (start.saturating_add(length), -demand)]);
    }
    changes.sort_unstable();
    let (mut excess, mut area) = (-i128::from(capacity), 0_i128);
    for pair in changes.windows(2) {
        excess += i128::from(pair[0].1);
        area = area.saturating_add(excess.max(0).saturating_mul(pair[1].0.abs_diff(pair[0].0).into()));
    }
    Some(u64::try_from(area).unwrap_or(u64::MAX))
}

/// The fewest letters that must change for the automaton to accept the word.
fn misread_letters(word: &[ExprId], automaton: &Automaton, valuation: &Valuation) -> Option<u64> {
    let mut fewest = vec![u64::MAX; automaton.accepting.len()];
    let mut next = fewest.clone();
    fewest[automaton.first] = 0;
    for letter in word.iter().map(|&id| valuation.int(id)) {
        next.fill(u64::MAX);
        for &(from, value, to) in &automaton.moves {
            next[to] = next[to].min(fewest[from].saturating_add((letter != Some(value)).into()));
        }
        std::mem::swap(&mut fewest, &mut next);
    }
    fewest.into_iter().zip(&automaton.accepting).filter(|it| *it.1 && it.0 < u64::MAX).map(|it| it.0).min()
}
