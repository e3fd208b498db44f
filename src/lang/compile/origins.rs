//! Where each factor came from.

use rustc_hash::FxHashMap;

use super::evaluator::ModelEvaluator;
use super::outputs::with_part_names;
use crate::base::diagnostic::Span;
use crate::graph::Origin;
use crate::lang::check::ir::{Program, SlotId};
use crate::lang::value::Val;

/// One whole statement, under one binding of the `for` blocks around it.
#[derive(Clone, Debug)]
pub(crate) struct Cited {
    pub(crate) name: Option<String>,
    pub(crate) span: Span,
    pub(crate) bindings: Vec<(String, Val)>,
}

#[derive(Debug)]
struct RuleSite {
    name: Option<String>,
    span: Span,
    loop_variables: Vec<SlotId>,
}

/// Origins are numbered in the order in which their statements ran.
#[derive(Debug, Default)]
pub(super) struct Origins {
    sites: Vec<RuleSite>,
    site_at: FxHashMap<(Span, usize), u32>,
    /// For each origin, its site and where its bindings start.
    rounds: Vec<(u32, u32)>,
    bindings: Vec<Val>,
}

impl Origins {
    pub(super) fn len(&self) -> usize {
        self.rounds.len()
    }

    pub(super) fn stored_bindings(&self) -> usize {
        self.bindings.len()
    }

    pub(super) fn add(
        &mut self,
        name: Option<&str>,
        span: Span,
        loop_variables: &[SlotId],
        evaluator: &ModelEvaluator<'_>,
    ) -> Origin {
        let site = *self.site_at.entry((span, loop_variables.len())).or_insert_with(|| {
            let (name, loop_variables) = (name.map(String::from), loop_variables.to_vec());
            self.sites.push(RuleSite { name, span, loop_variables });
            self.sites.len() as u32 - 1
        });
        self.rounds.push((site, self.bindings.len() as u32));
        let value = |&slot: &SlotId| evaluator.read(slot).map_or(Val::Undefined, Val::clone);
        self.bindings.extend(loop_variables.iter().map(value));
        Origin(self.rounds.len() as u32 - 1)
    }

    pub(super) fn name(&self, origin: Origin) -> Option<&str> {
        self.sites[self.rounds[origin.0 as usize].0 as usize].name.as_deref()
    }

    pub(super) fn span(&self, origin: Origin) -> Span {
        self.sites[self.rounds[origin.0 as usize].0 as usize].span
    }

    pub(super) fn bindings(&self, origin: Origin) -> impl DoubleEndedIterator<Item = (SlotId, Val)> {
        let (site, first) = self.rounds[origin.0 as usize];
        let slots = self.sites[site as usize].loop_variables.iter().copied();
        slots.zip(self.bindings[first as usize..].iter().cloned())
    }

    /// A binding that `settle` leaves variable, as in a loop over an array of variables, is left out.
    pub(super) fn citation(&self, origin: Origin, program: &Program, settle: impl Fn(Val) -> Val) -> Cited {
        let RuleSite { name, span, .. } = &self.sites[self.rounds[origin.0 as usize].0 as usize];
        let constants = self
            .bindings(origin)
            .map(|(slot, value)| (slot, settle(value)))
            .filter(|(_, value)| super::terms::is_constant(value));
        let named =
            |(slot, value)| (program.name(slot).text.clone(), with_part_names(value, &program.name(slot).ty));
        let bindings = constants.map(named).collect();
        Cited { name: name.clone(), span: *span, bindings }
    }
}
