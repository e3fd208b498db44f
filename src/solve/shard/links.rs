//! Which variables are read together.

use crate::graph::{Expr, ExprId, Scopes, VarId};
use crate::presolve::Presolved;

/// Scopes can add up to the square of a graph's size. Links beyond this total are left out.
const MOST_INCIDENCES: usize = 1 << 24;

/// A part of a constraint, a weight, or a term of an objective.
pub(super) struct ScopedFactor {
    /// Present if it has to hold.
    pub(super) condition: Option<ExprId>,
    pub(super) scope: Vec<VarId>,
}

pub(super) struct Incidence {
    all: Vec<ScopedFactor>,
    /// For each variable, positions in `all`.
    by_variable: Vec<Vec<u32>>,
}

impl Incidence {
    pub(super) fn new(graph: &Presolved<'_>) -> Self {
        let mut ranking: Vec<_> = graph.weights.iter().map(|weight| weight.expr).collect();
        for objective in &graph.objectives {
            match &graph.exprs[objective.expr] {
                Expr::Linear(terms, _) => ranking.extend(terms.iter().map(|&(_, term)| term)),
                _ => ranking.push(objective.expr),
            }
        }
        let conditions = graph.conjuncts().iter().map(|it| (it.expr, Some(it.expr)));
        let mut links = Self { all: Vec::new(), by_variable: vec![Vec::new(); graph.domains.len()] };
        let (mut scopes, mut incidences) = (Scopes::new(&graph.exprs), 0);
        for (root, condition) in conditions.chain(ranking.into_iter().map(|root| (root, None))) {
            let scope = scopes.of(&[root]);
            incidences += scope.len();
            if incidences > MOST_INCIDENCES {
                break;
            }
            scope
                .iter()
                .for_each(|variable| links.by_variable[variable.index()].push(links.all.len() as u32));
            links.all.push(ScopedFactor { condition, scope });
        }
        links
    }

    pub(super) fn of(&self, variable: VarId) -> impl Iterator<Item = &ScopedFactor> {
        self.by_variable[variable.index()].iter().map(|&at| &self.all[at as usize])
    }
}
