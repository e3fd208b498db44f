//! Why a model has no solution.

use super::{Citation, Error, Model, Options, Status};
use crate::base::stack::with_deep_stack;

use crate::solve::explain::{self, Imbalance, explain};

/// A conflict of counting: the rounds of one statement, taken together, against the other rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shortfall {
    /// The statement's first round.
    pub citation: Citation,
    /// Whether the statement is what needs so many. Otherwise it is what makes so many available.
    pub is_demand: bool,
    /// At least so many are needed.
    pub needed: i64,
    /// At most so many are available.
    pub available: i64,
}

/// Constraints that conflict, and the fewest to drop. Each list is in source order, then loop order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The other fields are empty unless this is [`Status::Unsatisfiable`].
    pub status: Status,
    /// Rules that cannot all hold.
    pub conflict: Vec<Citation>,
    /// Whether it is proved that they can without any one of them.
    pub is_minimal: bool,
    /// The same in numbers, if it is a matter of counting.
    pub shortfall: Option<Shortfall>,
    /// The fewest rules found without which there is a solution. `None` if the run was stopped too soon.
    pub drop: Option<Vec<Citation>>,
    /// Whether it is proved that no fewer will do.
    pub is_fewest: bool,
    /// Dropping fewer than this cannot do.
    pub drop_bound: usize,
}

impl Model {
    pub(super) fn shortfall(
        &self,
        Imbalance { rule, is_demand, needed, available }: Imbalance,
    ) -> Option<Shortfall> {
        Some(Shortfall { citation: self.cite(rule)?, is_demand, needed, available })
    }

    /// Finds a minimal unsatisfiable subset (MUS) of the constraints, and the fewest to drop. Of `options`, it heeds
    /// the time limit, the cancel and the parameters.
    ///
    /// # Errors
    /// The problem is not a `.csp` model, or is too large to search.
    pub fn explain(&self, options: &Options) -> Result<Explanation, Error> {
        let model = self.compiled().ok_or_else(|| {
            let message = "`explain` cites statements, which only a .csp model has";
            Error::invalid_argument(message, "`cspc solve` tells whether this file has a solution")
        })?;
        let (control, _timer) = options.start()?;
        let (statement, is_timed) = (|rule| model.statement(rule), options.time_limit.is_some());
        let found =
            with_deep_stack(|| explain(&model.graph, statement, |it| model.is_plain(it), is_timed, &control));
        let cite = |rules| self.cite_all(rules);
        let bare = |status| Explanation {
            status,
            conflict: Vec::new(),
            is_minimal: false,
            shortfall: None,
            drop: None,
            is_fewest: false,
            drop_bound: 0,
        };
        Ok(match found.map_err(|error| self.texts.error(vec![error]))? {
            explain::Diagnosis::Satisfiable => bare(Status::Satisfiable),
            explain::Diagnosis::Unknown => bare(Status::Unknown),
            explain::Diagnosis::Unsatisfiable(conflict, repair) => Explanation {
                status: Status::Unsatisfiable,
                conflict: cite(conflict.rules),
                is_minimal: conflict.is_minimal,
                shortfall: conflict.imbalance.and_then(|it| self.shortfall(it)),
                drop_bound: repair.bound,
                is_fewest: repair.is_fewest(),
                drop: repair.rules.map(cite),
            },
        })
    }
}
