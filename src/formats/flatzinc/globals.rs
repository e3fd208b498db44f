//! The global constraints that cspc's MiniZinc library writes.

use std::sync::Arc;

use super::builtins::{FznExprs, fixed};
use super::error::{FznFault, Unplaced};
use super::items::FznValue;
use super::predicates::GlobalKind;
use crate::graph::{Automaton, ExprId, Global, Interval, Optional, Relation, Table};

impl FznExprs<'_> {
    pub(super) fn global(&mut self, kind: GlobalKind, arguments: &[FznValue]) -> Unplaced<ExprId> {
        let first: Vec<ExprId> = self.list(&arguments[..1]);
        let global = match kind {
            GlobalKind::AllDifferent => Global::AllDifferent(always(first)),
            GlobalKind::AllDifferentExceptZero => {
                let exprs = &mut self.graph.exprs;
                let unless_zero =
                    |item| Optional { when: exprs.compare(Relation::NotEqual, item, ExprId::FALSE), item };
                Global::AllDifferent(first.into_iter().map(unless_zero).collect())
            }
            GlobalKind::Table if first.is_empty() => return Ok(ExprId::TRUE),
            GlobalKind::Table => {
                let table = self.table(arguments[1], first.len())?;
                Global::Table(first, table)
            }
            GlobalKind::Regular => Global::Regular(first, self.automaton(&arguments[1..])?),
            GlobalKind::Circuit => Global::Circuit(self.positions(first, arguments[1])),
            GlobalKind::Subcircuit => Global::Subcircuit(self.positions(first, arguments[1])),
            GlobalKind::Inverse => {
                let second: Vec<_> = self.list(&arguments[2..3]);
                if first.len() != second.len() {
                    return Ok(ExprId::FALSE);
                }
                // The values of each array are indices of the other.
                Global::Inverse(self.positions(first, arguments[3]), self.positions(second, arguments[1]))
            }
            GlobalKind::Lex { strict } => {
                Global::Lex { left: first, right: self.list(&arguments[1..]), strict }
            }
            GlobalKind::NoOverlap => {
                self.check_lengths(arguments)?;
                Global::NoOverlap(always(self.intervals(first, arguments[1])))
            }
            GlobalKind::Cumulative => {
                self.check_lengths(&arguments[..3])?;
                let demands: Vec<_> = self.list(&arguments[2..3]);
                let tasks = always(self.intervals(first, arguments[1]).zip(demands));
                Global::Cumulative { tasks, capacity: self.expr(arguments[3]) }
            }
            GlobalKind::NoOverlap2d => {
                self.check_lengths(arguments)?;
                let second = self.list(&arguments[1..2]);
                let boxes = self.intervals(first, arguments[2]).zip(self.intervals(second, arguments[3]));
                Global::NoOverlap2d(always(boxes.map(<[Interval; 2]>::from)))
            }
        };
        Ok(self.graph.exprs.global(global))
    }

    /// Turns indices into positions from 0.
    fn positions(&mut self, indices: Vec<ExprId>, first_index: FznValue) -> Vec<ExprId> {
        indices.into_iter().map(|index| self.graph.exprs.shifted(index, -fixed(first_index))).collect()
    }

    fn intervals(
        &mut self,
        starts: Vec<ExprId>,
        lengths: FznValue,
    ) -> impl Iterator<Item = Interval> + use<> {
        let lengths: Vec<_> = self.list(&[lengths]);
        starts.into_iter().zip(lengths).map(|(start, length)| Interval { start, length })
    }

    fn table(&mut self, rows: FznValue, arity: usize) -> Unplaced<Arc<Table>> {
        if let Some(known) = self.tables.get(&(rows, arity)) {
            return Ok(known.clone());
        }
        let cells: Vec<_> = self.items.elements(&rows).iter().copied().map(fixed).collect();
        if !cells.len().is_multiple_of(arity) {
            return Err(FznFault::RaggedTable);
        }
        let table = self.graph.exprs.table(Table::new(arity, &cells));
        self.tables.insert((rows, arity), table.clone());
        Ok(table)
    }

    /// Takes the numbers of states and symbols, the moves, the first state and the accepting states.
    /// States and symbols count from 1, and a move to state 0 fails.
    fn automaton(&mut self, arguments: &[FznValue]) -> Unplaced<Arc<Automaton>> {
        let numbers @ [states, symbols, first] = [0, 1, 3].map(|at| fixed(arguments[at]));
        let key = (arguments[2], numbers, self.set(arguments[4]));
        if let Some(known) = self.automata.get(&key) {
            return Ok(known.clone());
        }
        let targets = self.items.elements(&arguments[2]);
        let expected = i128::from(states) * i128::from(symbols.max(1));
        if expected != targets.len() as i128 {
            return Err(FznFault::Length { expected, found: targets.len() });
        }
        let state =
            |it: i64| (1..=states).contains(&it).then_some((it - 1) as usize).ok_or(FznFault::State(it));
        let (first, mut moves) = (state(first)?, Vec::new());
        for (from, row) in targets.chunks(symbols.max(1) as usize).enumerate() {
            for (symbol, to) in (1..=symbols).zip(row.iter().copied().map(fixed)).filter(|&(_, to)| to != 0) {
                moves.push((from, symbol, state(to)?));
            }
        }
        let accepting = (1..=states).map(|state| key.2.contains(state)).collect();
        let automaton = Arc::new(Automaton { first, accepting, moves });
        self.automata.insert(key, automaton.clone());
        Ok(automaton)
    }
}

fn always<T>(items: impl IntoIterator<Item = T>) -> Vec<Optional<T>> {
    items.into_iter().map(Optional::always).collect()
}
