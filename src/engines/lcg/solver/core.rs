//! Finds which assumptions are to blame for a refutation.

use std::collections::BTreeMap;

use super::Solver;
use super::literal::Literal;
use super::trail::{Antecedent, NONE};

impl Solver {
    /// The positions, ascending, of assumptions that cannot all hold. `search` has just refuted `tried`,
    /// whose last is false under those before it.
    pub(crate) fn core(&self, tried: &[Literal]) -> Vec<usize> {
        let Some(&last) = tried.last() else { return Vec::new() };
        let (mut core, mut reasons) = (vec![tried.len() - 1], vec![!last]);
        // By event: the greatest bound that is asked of it.
        let mut open = BTreeMap::new();
        loop {
            for literal in reasons.drain(..) {
                let least = open.entry(self.trail.event_of(literal)).or_insert(literal.least);
                *least = literal.least.max(*least);
            }
            open.remove(&NONE);
            let Some((at, least)) = open.pop_last() else { break };
            let event = self.trail.events[at as usize];
            match event.reason {
                Antecedent::Decision => core.push(event.level as usize - 1),
                reason => self.explain(event.var.at_least(least), reason, at, &mut reasons),
            }
        }
        core.reverse();
        core
    }
}
