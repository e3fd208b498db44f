//! Checks the arguments of the global constraints.

use super::error::Need;
use super::ir::{Builtin, Type};
use super::typed::Typed;
use super::types::{advice, element_of, fits, list_of, set_of, unify};
use super::{Checked, Checker, all};

impl Checker<'_> {
    /// The number of arguments has been checked.
    pub(super) fn global(&mut self, builtin: Builtin, mut arguments: Vec<Typed>) -> Checked<Vec<Typed>> {
        let first = arguments.remove(0);
        Ok(match builtin {
            Builtin::LexLess | Builtin::LexLessEq => self.sequences(first, arguments.remove(0))?,
            Builtin::Inverse => {
                let second = arguments.remove(0);
                let (first_index, second_index) = (self.index_type(&first)?, self.index_type(&second)?);
                vec![self.convert_elements(first, second_index)?, self.convert_elements(second, first_index)?]
            }
            Builtin::Circuit | Builtin::Subcircuit => vec![self.successor(first)?.0],
            Builtin::NoOverlap => vec![self.rows(first, &["start", "length"])?],
            Builtin::NoOverlap2d => vec![self.rows(first, &["x", "y", "width", "height"])?],
            Builtin::Cumulative => {
                let tasks = self.rows(first, &["start", "length", "demand"]);
                all([tasks, self.convert(arguments.remove(0), &Type::Int)].into_iter())?
            }
            Builtin::Connected => self.connected(first, arguments.remove(0))?,
            Builtin::Regular => self.regular(first, arguments)?,
            _ => {
                self.single_values(&first)?;
                vec![first]
            }
        })
    }

    fn sequences(&mut self, left: Typed, right: Typed) -> Checked<Vec<Typed>> {
        let (left_element, right_element) = (self.single_values(&left)?, self.single_values(&right)?);
        let Some(element) = unify(left_element, right_element) else {
            let expected = self.describe(&list_of(left_element.clone()));
            return Err(self.mismatch(&right, expected, advice(right_element, left_element)));
        };
        all([left, right].into_iter().map(|sequence| self.convert_elements(sequence, element.clone())))
    }

    /// The type of an array's indexes, which is a tuple if it has several dimensions.
    fn index_type(&mut self, array: &Typed) -> Checked<Type> {
        if !matches!(array.ty, Type::Array { .. } | Type::Unknown) {
            let help = "pass an array whose elements are indexes, such as `var next[1..n]: 1..n;`";
            return Err(self.mismatch(array, "an array", help));
        }
        Ok(element_of(&self.index_set_type(array)?).cloned().unwrap_or(Type::Unknown))
    }

    /// `nodes` is an array of conditions, or a constant set of which all are chosen.
    fn connected(&mut self, nodes: Typed, edges: Typed) -> Checked<Vec<Typed>> {
        let (nodes, mut node) = if let Type::Set(node) = nodes.ty.clone() {
            (self.constant(nodes, Need::Set)?, (*node).clone())
        } else {
            self.conditions(&nodes)?;
            let index = self.index_type(&nodes)?;
            (nodes, index)
        };
        if let Some(Type::Tuple(ends)) = element_of(&edges.ty)
            && let Some(end @ Type::Tuple(_)) = ends.first()
        {
            if node == Type::Int && !matches!(nodes.ty, Type::Set(_)) {
                let help =
                    "the edges join tuples; keep them as indexes, as in `let chosen[p in Cells] = ...;`";
                return Err(self.mismatch(&nodes, "an array that is indexed by the ends of the edges", help));
            }
            // An array takes each part of a nested tuple as an index of its own.
            if Type::Tuple(leaves(end).into_iter().collect()) == node {
                node = end.clone();
            }
        }
        let edge = Type::Tuple([node.clone(), node].into_iter().collect());
        let edges = if edges.traits.optional {
            self.convert_elements(edges, edge)?
        } else {
            let edges = self.constant(edges, Need::Edges)?;
            self.convert(edges, &set_of(edge))?
        };
        Ok(vec![nodes, edges])
    }

    /// An array whose elements are its own indexes, and their type.
    pub(super) fn successor(&mut self, array: Typed) -> Checked<(Typed, Type)> {
        let index = self.index_type(&array)?;
        Ok((self.convert_elements(array, index.clone())?, index))
    }

    /// Tuples of integers, with the named parts.
    fn rows(&mut self, rows: Typed, parts: &[&str]) -> Checked<Typed> {
        // What has a length may start at a date or a time.
        let given = if let Some(Type::Tuple(given)) = element_of(&rows.ty) { &given[..] } else { &[] };
        let part = |at: usize| match given.get(at) {
            Some(ty @ Type::Calendar(_)) if at < parts.len() / 2 => ty.clone(),
            _ => Type::Int,
        };
        let row = Type::Tuple((0..parts.len()).map(part).collect());
        if element_of(&rows.ty).is_some_and(|element| fits(element, &row)) {
            return self.convert_elements(rows, row);
        }
        let expected = format!("a list of `({})` tuples of integers", parts.join(", "));
        let help = "make one tuple for each item, as in `[(..., ...) for t in Tasks]`";
        Err(self.mismatch(&rows, expected, help))
    }

    /// `rest` is the moves, the first state and the accepting states.
    fn regular(&mut self, xs: Typed, rest: Vec<Typed>) -> Checked<Vec<Typed>> {
        let mut rest = all(rest.into_iter().map(|argument| self.constant(argument, Need::Automaton)))?;
        let (moves, first) = (rest.remove(0), rest.remove(0));
        let accepting = self.constant_set(rest.remove(0), Need::Automaton)?;
        let read = self.single_values(&xs)?;
        let Some((state, value)) = move_types(&moves.ty) else {
            let help = "list each move, as in `{(1, 0, 1), (1, 1, 2)}`; both of its states are of one kind";
            return Err(self.mismatch(&moves, "a set of `(state, value, next_state)` moves", help));
        };
        // Where there is no common type, the conversions below report it.
        let value = unify(&value, read).unwrap_or(value);
        let others = [&first.ty, element_of(&accepting.ty).unwrap_or(&Type::Unknown)];
        let state = others.into_iter().fold(state, |state, other| unify(&state, other).unwrap_or(state));
        Ok(vec![
            self.convert_elements(xs, value.clone())?,
            self.convert_elements(
                moves,
                Type::Tuple([state.clone(), value, state.clone()].into_iter().collect()),
            )?,
            self.convert(first, &state)?,
            self.convert(accepting, &set_of(state))?,
        ])
    }
}

fn leaves(ty: &Type) -> Vec<Type> {
    if let Type::Tuple(parts) = ty { parts.iter().flat_map(leaves).collect() } else { vec![ty.clone()] }
}

/// The types of an automaton's states and of the values that it reads.
fn move_types(moves: &Type) -> Option<(Type, Type)> {
    match element_of(moves)? {
        Type::Unknown => Some((Type::Unknown, Type::Unknown)),
        Type::Tuple(parts) if parts.len() == 3 => Some((unify(&parts[0], &parts[2])?, parts[1].clone())),
        _ => None,
    }
}
