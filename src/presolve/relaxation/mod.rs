//! The linear normal form of a graph: an integer program that every solution extends to.
//!
//! A variable gets a column for each of its values when some rule asks about one, and every function of one variable
//! is a sum of those. So `count`, a lookup, a filtered sum and a matrix of Booleans all give the same rows. Any other
//! expression gets a column of its own. The rows that tie that column down on one side are written only when some row
//! could gain from that side. What has no linear form, or would not fit, is left out, which only weakens the program.

mod conditions;
mod energy;
mod form;
mod functions;
mod globals;
mod indicators;
mod priced;
#[cfg(test)]
mod tests;
mod values;

use rustc_hash::FxHashMap;

use self::values::Encoding;
use super::{Fact, Presolved};
use crate::base::Control;
use crate::graph::{ExprId, IntSet, Valuation, VarId};
use crate::lp::{IntegerProgram, MODEST, Row};

pub(crate) use self::form::Form;

/// What a column's value is in a solution of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// 1 if the variable has this value, and otherwise 0.
    Equals(VarId, i64),
    /// That of an expression that is always defined.
    Value(ExprId),
    /// Some integer that the rows allow.
    Auxiliary,
}

#[derive(Debug, Default)]
pub(crate) struct Relaxation {
    pub(crate) program: IntegerProgram,
    /// By column.
    pub(crate) meanings: Vec<Meaning>,
    /// Each objective, negated if it is maximised. `None` if it has no linear form.
    pub(crate) costs: Vec<Option<Form>>,
}

/// Which way a column must be kept from straying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    NotBelow,
    NotAbove,
}

/// An expression that has a column of its own.
#[derive(Clone, Copy, Debug)]
struct Defined {
    id: ExprId,
    /// By side.
    is_asked: [bool; 2],
}

struct Linearizer<'a> {
    graph: &'a Presolved<'a>,
    control: &'a Control,
    relaxation: Relaxation,
    /// By variable: the values that the rules on it alone leave.
    domains: Vec<IntSet>,
    encodings: FxHashMap<VarId, Encoding>,
    /// The variables that have a column for their value.
    integers: FxHashMap<VarId, u32>,
    forms: FxHashMap<ExprId, Option<Form>>,
    /// By column.
    definitions: Vec<Option<Defined>>,
    /// The sides that have been asked for, and are still to be written.
    waiting: Vec<(u32, Side)>,
    /// The column whose rows are being written. They ask nothing more of it.
    defining: Option<u32>,
    /// The nonzeros and evaluations that may still be spent.
    room: usize,
    assignment: Vec<i64>,
    valuation: Valuation,
}

impl Relaxation {
    /// Whether it may refute the graph or bound this objective, beyond what the bounds of its columns do.
    pub(crate) fn can_bound(&self, objective: usize) -> bool {
        !self.program.rows.is_empty() && self.costs.get(objective).is_none_or(Option::is_some)
    }

    /// It is only a part of the whole if the run is cancelled.
    pub(super) fn of(graph: &Presolved<'_>, control: &Control) -> Self {
        let mut linearizer = Linearizer {
            graph,
            control,
            relaxation: Self::default(),
            domains: graph.domains.clone(),
            encodings: FxHashMap::default(),
            integers: FxHashMap::default(),
            forms: FxHashMap::default(),
            definitions: Vec::new(),
            waiting: Vec::new(),
            defining: None,
            room: control.params().lcg.lp_most_size,
            assignment: vec![0; graph.domains.len()],
            valuation: Valuation::new(&graph.exprs),
        };
        linearizer.write_all();
        linearizer.relaxation
    }
}

impl Linearizer<'_> {
    fn write_all(&mut self) {
        let graph = self.graph;
        let facts: Vec<_> =
            graph.facts().iter().filter(|fact| !self.narrow_by(fact.expr, fact.holds)).collect();
        for objective in &graph.objectives {
            let cost =
                self.form(objective.expr).map(|form| form.times(if objective.maximize { -1 } else { 1 }));
            cost.iter().flat_map(|it| &it.terms).for_each(|&(column, by)| self.ask(column, by > 0));
            self.relaxation.costs.push(cost);
            self.write_waiting();
        }
        // A rule on values alone is worth its rows only once it is known which variables have columns for theirs.
        let (on_values, linear): (Vec<&Fact>, Vec<_>) =
            facts.into_iter().partition(|it| self.is_on_values(it.expr, it.holds));
        self.write_facts(linear);
        let on_values = self.write_cliques(on_values);
        self.write_facts(on_values);
        self.write_energies();
        self.link_encodings();
        indicators::lift(&mut self.relaxation.program);
    }

    fn write_facts(&mut self, facts: Vec<&Fact>) {
        for fact in facts {
            self.enforce(&Form::default(), fact.expr, fact.holds);
            self.write_waiting();
        }
        self.write_waiting();
    }

    fn write_waiting(&mut self) {
        while let Some((column, side)) = self.waiting.pop() {
            if let Some(Defined { id, .. }) = self.definitions[column as usize] {
                self.defining = Some(column);
                self.define(column, id, side);
            }
        }
        self.defining = None;
    }

    /// `None` if so much does not fit, or the run is cancelled.
    fn spend(&mut self, size: usize) -> Option<()> {
        self.room = self.room.checked_sub(size).filter(|_| !self.control.is_cancelled())?;
        Some(())
    }

    fn new_column(&mut self, (low, high): (i128, i128), meaning: Meaning) -> Option<u32> {
        (low.abs().max(high.abs()) <= MODEST.into()).then_some(())?;
        self.spend(4)?;
        self.relaxation.program.bounds.push((low as i64, high.max(low) as i64));
        self.relaxation.meanings.push(meaning);
        self.definitions.push(None);
        Some(self.definitions.len() as u32 - 1)
    }

    /// A column that `define` ties to an expression. Where that is undefined, the column has the value that the
    /// operator gives for its operands' forms, or its lower bound if there is none.
    fn defined_column(&mut self, id: ExprId, unit: i128, (low, high): (i128, i128)) -> Option<Form> {
        let range = self.graph.exprs.range(id);
        let column = if range.partial || unit > 1 {
            self.new_column((low.div_euclid(unit), high.div_euclid(unit)), Meaning::Auxiliary)?
        } else {
            self.new_column((low.max(range.low.into()), high.min(range.high.into())), Meaning::Value(id))?
        };
        self.definitions[column as usize] = Some(Defined { id, is_asked: [false; 2] });
        Some(Form::column(column).times(unit))
    }

    fn ask(&mut self, column: u32, gains_by_falling: bool) {
        let side = if gains_by_falling { Side::NotBelow } else { Side::NotAbove };
        if let Some(defined) = &mut self.definitions[column as usize]
            && self.defining != Some(column)
            && !std::mem::replace(&mut defined.is_asked[side as usize], true)
        {
            self.waiting.push((column, side));
        }
    }

    /// `form <= 0`, or `form == 0`.
    fn add_row(&mut self, form: &Form, is_equation: bool) -> Option<()> {
        self.spend(form.terms.len())?;
        let sides = (is_equation.then_some(-form.constant), Some(-form.constant));
        let row = Row::new(form.terms.iter().copied(), sides, &self.relaxation.program.bounds)?;
        for (sign, _) in row.sides() {
            row.terms.iter().for_each(|&(column, by)| self.ask(column, sign * by > 0));
        }
        // A lone coefficient is 1 or -1.
        if let [(column, by)] = row.terms[..] {
            let bounds = &mut self.relaxation.program.bounds[column as usize];
            for (sign, limit) in row.sides() {
                if sign * by > 0 { bounds.1 = limit } else { bounds.0 = -limit }
            }
            return Some(());
        }
        self.relaxation.program.rows.push(row);
        Some(())
    }

    /// `form <= 0` if `unless`, which is never negative, is 0.
    fn add_implied(&mut self, unless: &Form, form: &Form) -> Option<()> {
        let (low, high) = self.bounds(form);
        match () {
            () if high <= 0 => Some(()),
            () if low > 0 => self.add_row(&unless.times(-1).plus(1), false),
            () => self.add_row(&self.sum([(1, form), (-high, unless)])?, false),
        }
    }
}
