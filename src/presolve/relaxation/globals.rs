//! The rows of the global constraints.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Form, Linearizer, Meaning, Side};
use crate::graph::{Automaton, Expr, ExprId, Global, Optional, Relation, Table};
use crate::lp::{Bit, TourArc};
use crate::presolve::{Fact, cover_by_cliques};

/// Variables that have a column get columns for their values too, for a global with no more values in all.
const FEW_VALUES: u64 = 4096;
/// A table or an automaton gets a column for each row or move, up to this many.
const MOST_FLOW_COLUMNS: usize = 20_000;

/// By value: forms that add up to the number of operands with that value.
type Holders = BTreeMap<i64, Vec<Form>>;

impl Linearizer<'_> {
    pub(super) fn enforce_global(&mut self, unless: &Form, global: &Global) -> Option<()> {
        let is_outright = self.bounds(unless).1 == 0;
        match global {
            Global::AllDifferent(items) => {
                let certain: Vec<_> =
                    items.iter().filter(|it| it.when == ExprId::TRUE).map(|it| it.item).collect();
                self.is_worth_values(&certain)?;
                self.all_different(unless, &certain)
            }
            Global::Circuit(next) | Global::Subcircuit(next) => {
                self.is_worth_values(next)?;
                self.all_different(unless, next)?;
                (is_outright && matches!(global, Global::Circuit(_))).then(|| self.tour(next))?
            }
            Global::Inverse(f, g) if is_outright => {
                self.is_worth_values(&[&f[..], g].concat())?;
                self.inverse(f, g)
            }
            Global::Table(operands, table) if is_outright => self.table(operands, table),
            Global::Regular(word, automaton) if is_outright => self.regular(word, automaton),
            Global::Lex { left, right, .. } => {
                let (first, second) = (self.forms.get(left.first()?)?, self.forms.get(right.first()?)?);
                self.add_implied(unless, &self.difference(first.as_ref()?, second.as_ref()?)?)
            }
            _ => None,
        }
    }

    /// Writes the disequalities that form cliques as `all_different`s, which are far stronger, and gives the other facts.
    pub(super) fn write_cliques<'f>(&mut self, facts: Vec<&'f Fact>) -> Vec<&'f Fact> {
        let (exprs, encodings) = (&self.graph.exprs, &self.encodings);
        let is_encoded = |id| exprs.as_variable(id).is_some_and(|it| encodings.contains_key(&it));
        let pair = |fact: &Fact| match (&exprs[fact.expr], fact.holds) {
            (&Expr::Compare(Relation::NotEqual, a, b), true)
            | (&Expr::Compare(Relation::Equal, a, b), false) => {
                (a != b && is_encoded(a) && is_encoded(b)).then_some([a.min(b), a.max(b)])
            }
            _ => None,
        };
        let cover =
            cover_by_cliques(&Vec::from_iter(facts.iter().filter_map(|it| pair(it))), &[], self.control);
        let rest = FxHashSet::from_iter(cover.rest);
        let others =
            facts.into_iter().filter(|it| pair(it).is_none_or(|pair| rest.contains(&pair))).collect();
        for clique in cover.cliques {
            self.all_different(&Form::default(), &clique);
        }
        others
    }

    /// Whether the rest of the program could gain from rows on the values of these operands.
    fn is_worth_values(&self, operands: &[ExprId]) -> Option<()> {
        let variables = || operands.iter().filter_map(|&id| self.only_variable(id));
        let is_few = variables().fold(0_u64, |all, it| all.saturating_add(self.size(it))) <= FEW_VALUES;
        let is_used = |it| self.encodings.contains_key(&it) || (is_few && self.integers.contains_key(&it));
        variables().any(is_used).then_some(())
    }

    fn holders(&mut self, operands: &[ExprId]) -> Option<Holders> {
        let mut holders = Holders::new();
        for &operand in operands {
            self.indicators(operand)?
                .into_iter()
                .for_each(|(value, form)| holders.entry(value).or_default().push(form));
        }
        Some(holders)
    }

    fn all_different(&mut self, unless: &Form, operands: &[ExprId]) -> Option<()> {
        let holders = self.holders(operands)?;
        let is_permutation = holders.len() == operands.len() && self.bounds(unless).1 == 0;
        for forms in holders.values() {
            let excess = self.total(forms)?.plus(-1);
            _ = if is_permutation { self.add_row(&excess, true) } else { self.add_implied(unless, &excess) };
        }
        Some(())
    }

    fn tour(&mut self, next: &[ExprId]) -> Option<()> {
        let mut arcs = Vec::new();
        for (from, &successor) in (0..).zip(next) {
            for (to, form) in self.indicators(successor)? {
                let to = u32::try_from(to)
                    .ok()
                    .filter(|&to| (to as usize) < next.len() && (to != from || next.len() == 1));
                let taken = match form.terms[..] {
                    _ if to.is_none() => {
                        self.add_row(&form, true);
                        continue;
                    }
                    [] => None,
                    [(column, by)] => Some(Bit { column, is_negated: by < 0 }),
                    _ => return None,
                };
                arcs.push(TourArc { from, to: to?, taken });
            }
        }
        self.relaxation.program.tours.push(arcs);
        Some(())
    }

    fn inverse(&mut self, f: &[ExprId], g: &[ExprId]) -> Option<()> {
        let backward: Vec<_> = g.iter().map(|&id| self.indicators(id)).collect::<Option<_>>()?;
        for (from, &id) in (0..).zip(f) {
            let forward = self.indicators(id)?;
            for (to, back) in (0..).zip(&backward) {
                let [there, back] =
                    [forward.get(&to), back.get(&from)].map(|it| it.cloned().unwrap_or_default());
                self.add_row(&self.difference(&there, &back)?, true);
            }
        }
        Some(())
    }

    fn new_bit(&mut self) -> Option<Form> {
        self.new_column((0, 1), Meaning::Auxiliary).map(Form::column)
    }

    /// Each value of an operand is taken exactly as often as these choices say.
    fn tie_to_choices(&mut self, indicators: &BTreeMap<i64, Form>, mut choices: Holders) -> Option<()> {
        for (value, indicator) in indicators {
            let chosen = self.total(&choices.remove(value).unwrap_or_default())?;
            self.add_row(&self.difference(&chosen, indicator)?, true);
        }
        Some(())
    }

    /// One row of the table is chosen.
    fn table(&mut self, operands: &[ExprId], table: &Table) -> Option<()> {
        self.is_worth_values(operands).filter(|()| table.rows().len() <= MOST_FLOW_COLUMNS)?;
        let indicators: Vec<_> = operands.iter().map(|&id| self.indicators(id)).collect::<Option<_>>()?;
        let mut choices = vec![Holders::new(); operands.len()];
        for row in
            table.rows().filter(|row| row.iter().zip(&indicators).all(|(value, it)| it.contains_key(value)))
        {
            let chosen = self.new_bit()?;
            row.iter()
                .zip(&mut choices)
                .for_each(|(&value, it)| it.entry(value).or_default().push(chosen.clone()));
        }
        indicators
            .iter()
            .zip(choices)
            .try_for_each(|(indicators, choices)| self.tie_to_choices(indicators, choices))
    }

    /// A flow of 1 through the automaton, unrolled along the word (Côté, Gendron and Rousseau 2007).
    fn regular(&mut self, word: &[ExprId], automaton: &Automaton) -> Option<()> {
        self.is_worth_values(word).filter(|()| word.len() * automaton.moves.len() <= MOST_FLOW_COLUMNS)?;
        let mut arriving = vec![Form::default(); automaton.accepting.len()];
        arriving[automaton.first] = Form::constant(1);
        for (at, &letter) in word.iter().enumerate() {
            let (indicators, mut choices) = (self.indicators(letter)?, Holders::new());
            let mut flows = vec![[Vec::new(), Vec::new()]; arriving.len()];
            for &(from, value, to) in &automaton.moves {
                let may_end = at + 1 < word.len() || automaton.accepting[to];
                if may_end && arriving[from] != Form::default() && indicators.contains_key(&value) {
                    let flow = self.new_bit()?;
                    flows[from][0].push(flow.clone());
                    flows[to][1].push(flow.clone());
                    choices.entry(value).or_default().push(flow);
                }
            }
            self.tie_to_choices(&indicators, choices)?;
            for (arriving, [leaving, entering]) in arriving.iter_mut().zip(&flows) {
                self.add_row(&self.difference(arriving, &self.total(leaving)?)?, true);
                *arriving = self.total(entering)?;
            }
        }
        Some(())
    }

    /// A bit for each value says whether some item has it.
    pub(super) fn define_distinct_count(
        &mut self,
        result: &Form,
        items: &[Optional<ExprId>],
        side: Side,
    ) -> Option<()> {
        let operands: Vec<_> =
            items.iter().map(|it| (it.when == ExprId::TRUE).then_some(it.item)).collect::<Option<_>>()?;
        let mut used = Vec::new();
        for forms in self.holders(&operands)?.values() {
            let bit = self.new_bit()?;
            match side {
                Side::NotBelow => forms
                    .iter()
                    .for_each(|it| _ = self.difference(it, &bit).map(|it| self.add_row(&it, false))),
                Side::NotAbove => _ = self.add_row(&self.difference(&bit, &self.total(forms)?)?, false),
            }
            used.push(bit);
        }
        self.add_row(&self.difference(&self.total(&used)?, result)?, true)
    }
}
