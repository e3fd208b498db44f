//! Dual fixing (Achterberg, Bixby, Gu, Rothberg and Weninger 2020), on any monotone expressions and not only on rows.
//!
//! If no constraint and no objective can suffer when a variable falls, some optimum has it at its least value. That
//! holds of all such variables at once.

use rustc_hash::FxHashSet;

use super::Presolved;
use crate::base::{Control, Method};
use crate::graph::{Arithmetic, Expr, ExprId, Exprs, Relation, VarId};

/// So much of the graph is read in a unit of work.
const SIZE_IN_A_UNIT: u64 = 512;

/// The ways in which an expression may not move freely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Locks {
    down: bool,
    up: bool,
}

impl Locks {
    const BOTH: Self = Self { down: true, up: true };

    fn one(down: bool) -> Self {
        Self { down, up: !down }
    }

    /// Those of an operand with which the expression rises, or else falls.
    fn along(self, rises: bool) -> Self {
        if rises { self } else { Self { down: self.up, up: self.down } }
    }

    fn add(&mut self, more: Self) {
        (self.down, self.up) = (self.down || more.down, self.up || more.up);
    }
}

/// A variable's value in some optimum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DualFixing {
    pub(crate) variable: VarId,
    pub(crate) value: i64,
    /// Whether any constraint or objective reads the variable.
    pub(crate) is_read: bool,
}

/// For a graph without weights.
pub(super) fn dual_fixings(graph: &Presolved<'_>, control: &Control) -> Vec<DualFixing> {
    if !control.params().allows(Method::Dominance) {
        return Vec::new();
    }
    let exprs = &graph.exprs;
    control.ledger().record(Method::Dominance, |it| it.work += exprs.size().div_ceil(SIZE_IN_A_UNIT));
    let mut locks = vec![Locks::default(); exprs.len()];
    graph.facts().iter().for_each(|fact| locks[fact.expr.index()].add(Locks::one(fact.holds)));
    graph.objectives.iter().for_each(|it| locks[it.expr.index()].add(Locks::one(it.maximize)));
    let (mut fixings, mut locked_lists) = (Vec::new(), FxHashSet::default());
    for id in exprs.ids().rev() {
        let own = locks[id.index()];
        match exprs[id] {
            Expr::Var(variable) => {
                let domain = &graph.domains[variable.index()];
                if let Some((low, high)) = domain.bounds().filter(|it| it.0 < it.1 && own != Locks::BOTH) {
                    let value = if own.down { high } else { low };
                    fixings.push(DualFixing { variable, value, is_read: own.down || own.up });
                }
            }
            _ if own == Locks::default() => {}
            Expr::Element(index, ref options) if !locked_lists.insert(options.as_ptr()) => {
                locks[index.index()] = Locks::BOTH;
            }
            _ => pass_down(exprs, id, own, &mut |operand, more| locks[operand.index()].add(more)),
        }
    }
    fixings
}

/// Gives the operands the locks that follow from the expression's own.
fn pass_down(exprs: &Exprs, id: ExprId, own: Locks, lock: &mut impl FnMut(ExprId, Locks)) {
    let range = |id| exprs.range(id);
    let mut is_total = !range(id).partial;
    exprs[id].for_each_operand(|operand| is_total &= !range(operand).partial);
    match exprs[id] {
        _ if !is_total => exprs[id].for_each_operand(|operand| lock(operand, Locks::BOTH)),
        Expr::Linear(ref terms, _) => terms.iter().for_each(|&(by, it)| lock(it, own.along(by > 0))),
        Expr::Not(operand) => lock(operand, own.along(false)),
        Expr::And(ref parts) | Expr::Or(ref parts) => parts.iter().for_each(|&part| lock(part, own)),
        Expr::Min(ref items) | Expr::Max(ref items) => items.iter().for_each(|it| {
            lock(it.when, Locks::BOTH);
            lock(it.item, own);
        }),
        Expr::Arithmetic(Arithmetic::Multiply, a, b) if range(a).low >= 0 && range(b).low >= 0 => {
            lock(a, own);
            lock(b, own);
        }
        Expr::If(test, then, otherwise) => {
            let (rises, falls) =
                (range(then).low >= range(otherwise).high, range(then).high <= range(otherwise).low);
            lock(test, if rises || falls { own.along(rises) } else { Locks::BOTH });
            lock(then, own);
            lock(otherwise, own);
        }
        Expr::Compare(Relation::Less | Relation::LessOrEqual, a, b) => {
            lock(a, own.along(false));
            lock(b, own);
        }
        // To equal an end of its range is to be on one side of a bound.
        Expr::Compare(relation, a, b)
            if let Some(end) =
                exprs.as_constant(b).filter(|&it| it == range(a).low || it == range(a).high) =>
        {
            lock(a, own.along((end == range(a).high) == (relation == Relation::Equal)));
        }
        _ => exprs[id].for_each_operand(|operand| lock(operand, Locks::BOTH)),
    }
}
