//! Blocks over collections. Each statement in one makes a single factor, of all the rounds that may take place.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::compiled::Compiled;
use super::compiler::Compiler;
use super::error::Eval;
use super::loops::{Round, RoundStep};
use super::origins::Cited;
use super::outputs::known;

use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Origin, Preference, Unit, Valuation};

/// One statement in one round.
#[derive(Debug)]
pub(super) struct RoundRule {
    /// Its condition holds too if the round does not take place. A constraint's price means nothing.
    rule: Preference,
    steps: Box<[RoundStep]>,
}

/// The block over a collection that is being compiled, from its first such clause inward.
#[derive(Default)]
pub(super) struct OpenLoop {
    /// Those of the rounds around the current statement.
    conditions: Vec<ExprId>,
    steps: Vec<RoundStep>,
    /// By statement: its label, whether it is a preference, and its rounds so far.
    statements: IndexMap<Span, (Option<String>, bool, Vec<RoundRule>)>,
}

/// By the origin of a factor.
pub(super) type RoundsByOrigin = FxHashMap<Origin, Vec<RoundRule>>;

impl Compiler<'_> {
    /// Runs `body`, and makes the factors of the statements in it. They are cited by the first `outer` loop variables.
    pub(super) fn as_one_loop(&mut self, outer: usize, body: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<()> {
        self.open_loop = Some(OpenLoop::default());
        let outcome = body(self);
        let statements = self.open_loop.take().unwrap_or_default().statements;
        outcome?;
        for (span, (name, is_preference, rounds)) in statements {
            let conditions: Vec<_> = rounds.iter().map(|it| it.rule.condition).collect();
            let condition = self.evaluator.graph.exprs.and(&conditions);
            let origin = if is_preference {
                let charges: Vec<_> = rounds.iter().map(|round| self.charge_of(round.rule)).collect();
                let total = self.total(&charges, span)?;
                let price = self.quantity(&total, span)?;
                let preference = self.priced(name.as_deref(), condition, price, outer, span)?;
                self.add_preference(preference, &total, span)?;
                preference.origin
            } else {
                let origin = self.origin_within(outer, name.as_deref(), span)?;
                self.impose(condition, origin);
                origin
            };
            self.rounds.insert(origin, rounds);
        }
        Ok(())
    }

    /// Runs `body` for a round, within the open loop if there is one.
    pub(super) fn in_round(&mut self, round: &Round, body: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<()> {
        let Some(open) = &mut self.open_loop else { return body(self) };
        let (conditions, steps) = (open.conditions.len(), open.steps.len());
        open.conditions.extend(&round.conditions);
        open.steps.extend(round.steps.iter().cloned());
        let outcome = body(self);
        if let Some(open) = &mut self.open_loop {
            open.conditions.truncate(conditions);
            open.steps.truncate(steps);
        }
        outcome
    }

    /// Adds a constraint, or with a price a preference, to the open loop.
    pub(super) fn add_round(
        &mut self,
        name: Option<&str>,
        condition: ExprId,
        price: Option<(ExprId, Unit)>,
        span: Span,
    ) -> Eval<()> {
        let takes_place = self.evaluator.graph.exprs.and(&self.open_loop.get_or_insert_default().conditions);
        let takes_place = self.evaluator.without_reals(takes_place, span)?;
        let condition = self.evaluator.graph.exprs.implies(takes_place, condition);
        let rule = self.priced(
            name,
            condition,
            price.unwrap_or((ExprId::TRUE, Unit::Whole)),
            self.loop_variables.len(),
            span,
        )?;
        let open = self.open_loop.get_or_insert_default();
        let entry = open
            .statements
            .entry(span)
            .or_insert_with(|| (name.map(String::from), price.is_some(), Vec::new()));
        entry.2.push(RoundRule { rule, steps: open.steps[..].into() });
        self.evaluator.check_size(rule.condition, span)
    }
}

impl Compiled {
    /// The rounds of a factor that `is_wanted` picks, in the order that the values give them. A factor outside a loop
    /// over a collection is its own only round.
    pub(crate) fn rounds(
        &self,
        whole: Preference,
        valuation: &Valuation,
        is_wanted: impl Fn(&Preference) -> bool,
    ) -> Vec<(Preference, Cited)> {
        let Some(rounds) = self.rounds.get(&whole.origin) else {
            return Vec::from_iter(is_wanted(&whole).then(|| (whole, self.citation(whole.origin))));
        };
        let (mut wanted, mut orders) =
            (Vec::from_iter(rounds.iter().filter(|it| is_wanted(&it.rule))), FxHashMap::default());
        let mut place = |RoundStep { collection, position }: &RoundStep| match collection {
            Some(it) => {
                let order = || it.present(|id| valuation.int(id).unwrap_or(0)).into_iter().zip(0..).collect();
                let order: &mut FxHashMap<usize, u64> = orders.entry(Arc::as_ptr(it)).or_insert_with(order);
                order.get(&(*position as usize)).copied()
            }
            None => Some(*position),
        };
        wanted.sort_by_cached_key(|round| round.steps.iter().map(&mut place).collect::<Vec<_>>());
        let cite = |origin| {
            self.origins.citation(origin, &self.program, |value| known(&value, valuation, &mut |_, _| {}))
        };
        wanted.into_iter().map(|it| (it.rule, cite(it.rule.origin))).collect()
    }
}
