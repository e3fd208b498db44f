//! Short clauses on their way to and from other solvers of the same model.

use smallvec::SmallVec;

use super::Solver;
use super::analyze::Nogood;
use super::literal::Literal;

/// A clause of so few levels is always worth sending.
const FEW_LEVELS: u32 = 3;
const LITERALS_FOR_A_LEVEL: usize = 5;

#[derive(Clone, Debug)]
pub(crate) struct SharedClause {
    literals: SmallVec<[Literal; 3]>,
    levels: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Mail {
    /// The signed variables before this one mean the same in every solver. With 0, nothing is sent.
    pub(crate) common: usize,
    /// Clauses of up to so many levels are sent and taken in too.
    pub(crate) most_levels: u32,
    pub(crate) outbox: Vec<SharedClause>,
    /// Taken in when the search is next at its root.
    pub(crate) inbox: Vec<SharedClause>,
}

impl Mail {
    fn is_short(&self, levels: u32, literals: usize) -> bool {
        let most = self.most_levels.max(FEW_LEVELS);
        levels <= most && literals <= LITERALS_FOR_A_LEVEL * most as usize
    }

    pub(super) fn offer(&mut self, &Nogood { ref literals, levels, .. }: &Nogood) {
        if self.is_short(levels, literals.len()) && literals.iter().all(|it| it.var.index() < self.common) {
            self.outbox.push(SharedClause { literals: literals.iter().map(|&it| !it).collect(), levels });
        }
    }
}

impl Solver {
    pub(super) fn read_mail(&mut self) {
        for SharedClause { literals, levels } in std::mem::take(&mut self.mail.inbox) {
            if self.mail.is_short(levels, literals.len())
                && let Some(atoms) = self.open_atoms(literals)
            {
                self.clauses.learn(&atoms, levels);
            }
        }
    }
}
