//! Short clauses on their way to and from other solvers of the same model, as in ManySAT (Hamadi, Jabbour and Sais
//! 2009), but chosen by LBD as well as by length.

use smallvec::SmallVec;

use super::Solver;
use super::analyze::Nogood;
use super::literal::Literal;
use crate::base::{LcgParams, Method};

#[derive(Clone, Debug)]
pub(crate) struct SharedClause {
    literals: SmallVec<[Literal; 3]>,
    lbd: u32,
}

#[derive(Debug, Default)]
pub(crate) struct ClauseExchange {
    /// The signed variables before this one mean the same in every solver. With 0, nothing is sent.
    pub(crate) common: usize,
    /// Clauses of up to this LBD are sent and taken in too.
    pub(crate) most_lbd: u32,
    pub(crate) outbox: Vec<SharedClause>,
    /// Taken in when the search is next at its root.
    pub(crate) inbox: Vec<SharedClause>,
}

impl ClauseExchange {
    fn is_short(&self, lbd: u32, literals: usize, params: &LcgParams) -> bool {
        let most = self.most_lbd.max(params.exchange_lbd);
        lbd <= most && literals <= params.exchange_length * most as usize
    }

    pub(super) fn offer(&mut self, &Nogood { ref literals, lbd, .. }: &Nogood, params: &LcgParams) {
        if self.is_short(lbd, literals.len(), params)
            && literals.iter().all(|it| it.var.index() < self.common)
        {
            self.outbox.push(SharedClause { literals: literals.iter().map(|&it| !it).collect(), lbd });
        }
    }
}

impl Solver {
    pub(super) fn import_clauses(&mut self) {
        let mut imported = 0;
        for SharedClause { literals, lbd } in std::mem::take(&mut self.exchange.inbox) {
            if self.exchange.is_short(lbd, literals.len(), self.params())
                && let Some(atoms) = self.open_atoms(literals)
            {
                self.clauses.learn(&atoms, lbd, self.trail.params());
                imported += atoms.len() as u64;
            }
        }
        self.trail
            .control
            .ledger()
            .record(Method::ClauseExchange, |totals| totals.work += imported.div_ceil(8));
    }
}
