//! Who must hear when an expression changes.

use rustc_hash::FxHashMap;

use super::tally::{Aggregate, optional_items};
use crate::engines::lists::Lists;
use crate::graph::{Expr, ExprId, Exprs, Global, Graph, Relation};

/// What lies outside the network and reads it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Watcher {
    Item(u32),
    Condition(u32),
    /// An objective or a weight.
    Goal(u32),
}

#[derive(Clone, Copy)]
pub(super) enum Dependent {
    /// An expression that is worked out by its plain definition.
    Plain(ExprId),
    Tally {
        tally: u32,
        at: u32,
    },
    /// Those of the elements on a list of options whose index is `at`.
    Option {
        list: u32,
        at: u32,
    },
    Watcher(Watcher),
}

pub(super) struct Wiring {
    /// The expressions that are kept up to date, ascending.
    pub(super) live: Vec<ExprId>,
    /// By expression.
    pub(super) readers: Lists<Dependent>,
    /// By expression, its tests against constants, ascending. A change concerns those of two values only.
    pub(super) tests: Lists<(i64, ExprId)>,
    /// For each list of options, the index and the id of each element that shares it.
    pub(super) elements: Vec<Vec<(ExprId, ExprId)>>,
    /// Descending.
    pub(super) tallies: Vec<(ExprId, Aggregate)>,
}

/// The variable and the constant of `x == c` or `x != c`.
pub(super) fn as_test(exprs: &Exprs, id: ExprId) -> Option<(ExprId, i64)> {
    let Expr::Compare(Relation::Equal | Relation::NotEqual, a, b) = exprs[id] else { return None };
    match (&exprs[a], &exprs[b]) {
        (Expr::Var(_), &Expr::Const(value)) => Some((a, value)),
        (&Expr::Const(value), Expr::Var(_)) => Some((b, value)),
        _ => None,
    }
}

/// About how many steps the plain definition of an expression takes.
pub(super) fn effort(expr: &Expr) -> u64 {
    let Expr::Global(global) = expr else { return 1 };
    let mut operands = 0;
    global.for_each_operand(|_| operands += 1);
    match &**global {
        Global::NoOverlap2d(_) => 8 + operands * operands / 64,
        Global::Regular(_, automaton) => 8 + operands * (2 + automaton.moves.len() as u64 / 4),
        Global::Table(_, table) => 8 + operands * (1 + table.rows().len() as u64 / 8),
        _ => 8 + 2 * operands,
    }
}

impl Wiring {
    /// Wires up all that lies below the `roots` and the watched expressions.
    pub(super) fn new(
        Graph { exprs, .. }: &Graph,
        roots: impl Iterator<Item = ExprId>,
        watched: &[(ExprId, Watcher)],
        few_operands: usize,
    ) -> Self {
        let mut is_live = vec![false; exprs.len()];
        roots.chain(watched.iter().map(|&(id, _)| id)).for_each(|id| is_live[id.index()] = true);
        let mut readers: Vec<_> = watched.iter().map(|&(id, it)| (id, Dependent::Watcher(it))).collect();
        let (mut live, mut tests, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        let (mut lists, mut elements) = (FxHashMap::default(), Vec::<Vec<_>>::new());
        for id in exprs.ids().rev() {
            if !is_live[id.index()] || exprs[id].is_constant() {
                continue;
            }
            live.push(id);
            let mut read = |operand: ExprId, reader| {
                if !exprs[operand].is_constant() {
                    is_live[operand.index()] = true;
                    readers.push((operand, reader));
                }
            };
            let expr = &exprs[id];
            if let Some(new) = Aggregate::of(expr, few_operands) {
                let (tally, mut operands) = (tallies.len() as u32, 0);
                let operands_per_item = if optional_items(expr).is_some() { 2 } else { 1 };
                expr.for_each_operand(|operand| {
                    read(operand, Dependent::Tally { tally, at: operands / operands_per_item });
                    operands += 1;
                });
                tallies.push((id, new));
            } else if let Expr::Element(index, options) = expr {
                read(*index, Dependent::Plain(id));
                let list = *lists.entry(options.as_ptr()).or_insert_with(|| {
                    let list = elements.len() as u32;
                    options
                        .iter()
                        .zip(0..)
                        .for_each(|(&option, at)| read(option, Dependent::Option { list, at }));
                    elements.push(Vec::new());
                    list
                });
                elements[list as usize].push((*index, id));
            } else if let Some((variable, value)) = as_test(exprs, id) {
                is_live[variable.index()] = true;
                tests.push((variable.index(), (value, id)));
            } else {
                expr.for_each_operand(|operand| read(operand, Dependent::Plain(id)));
            }
        }
        live.reverse();
        tests.sort_unstable();
        let readers = Lists::new(exprs.len(), readers.iter().map(|&(id, reader)| (id.index(), reader)));
        Self { live, readers, tests: Lists::new(exprs.len(), tests.iter().copied()), elements, tallies }
    }
}
