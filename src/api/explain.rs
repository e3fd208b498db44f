//! Why a model has no solution.

use super::{Citation, Error, Model, Options, Status};
use crate::base::stack::with_deep_stack;
use crate::graph::Origin;
use crate::solve::explain::{self, explain};

/// With no time limit, what the search for the fewest constraints to drop may spend. It is far harder than
/// finding a conflict, and should not keep the user from one.
const CONFLICTS_FOR_A_REPAIR: u64 = 50_000;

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
    /// The fewest rules found without which there is a solution. `None` if the run was stopped too soon.
    pub drop: Option<Vec<Citation>>,
    /// Whether it is proved that no fewer will do.
    pub is_fewest: bool,
    /// Dropping fewer than this cannot do.
    pub drop_bound: usize,
}

impl Model {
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
        let effort = if options.time_limit.is_some() { u64::MAX } else { CONFLICTS_FOR_A_REPAIR };
        let found = with_deep_stack(|| explain(&model.graph, |rule| model.statement(rule), effort, &control));
        let cite = |mut rules: Vec<Origin>| {
            rules.sort_unstable_by_key(|&rule| (model.statement(rule), rule));
            rules.into_iter().filter_map(|rule| self.cite(rule)).collect()
        };
        let bare = |status| Explanation {
            status,
            conflict: Vec::new(),
            is_minimal: false,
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
                drop_bound: repair.bound,
                is_fewest: repair.is_fewest(),
                drop: repair.rules.map(cite),
            },
        })
    }
}
