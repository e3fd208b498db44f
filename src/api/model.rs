//! A compiled model, and the result of solving it.

use std::fmt;
use std::ops::ControlFlow;

use super::{Diagnostic, Error, Options, Solution};
use crate::base::Control;
use crate::base::diagnostic::{self, Sources};
use crate::base::stack::with_deep_stack;
use crate::lang::compile::Compiled;
use crate::report::Presented;
use crate::solve::{EngineChoice, Outcome, Request, Role, Status, Timer, solve};

/// A model with its data, ready to be solved any number of times, from any threads.
pub struct Model {
    /// `None` only while it is dropped.
    compiled: Option<Compiled>,
    sources: Sources,
    warnings: Vec<Diagnostic>,
}

impl Model {
    pub(super) fn new(compiled: Compiled, sources: Sources, warnings: &[diagnostic::Diagnostic]) -> Self {
        Self { compiled: Some(compiled), warnings: Diagnostic::list(warnings, &sources), sources }
    }

    /// What is suspect in the model or its data, in order of place.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Calls `on_solution`, on this thread, for each optimal solution that `options` ask for, until it breaks.
    /// An optimisation that is stopped calls it once, with the best solution so far.
    ///
    /// # Errors
    /// An output that cannot be evaluated, such as one that overflows. Having no solution is not an error.
    pub fn solve(
        &self,
        options: &Options,
        mut on_solution: impl FnMut(Solution) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        with_deep_stack(|| self.search(options, &mut on_solution))
            .map(Summary)
            .map_err(|error| Error::new(&[error], &self.sources))
    }

    fn search(
        &self,
        options: &Options,
        on_solution: &mut dyn FnMut(Solution) -> ControlFlow<()>,
    ) -> Result<Outcome, diagnostic::Diagnostic> {
        let model = self.compiled.as_ref().expect("a model is compiled until it is dropped");
        let control = options.cancel.control();
        let _timer = options.time_limit.map(|limit| Timer::start(limit, &control)).transpose()?;
        let request = Request {
            engine: EngineChoice::Auto,
            wanted: options.solutions.wanted(model.solve_all),
            threads: options.threads,
            seed: options.seed,
            control: Control::clone(&control),
        };
        let mut outputs = Ok(());
        let outcome = solve(&model.graph, &request, &mut |role, verified| {
            if role == Role::Improved {
                return ControlFlow::Continue(());
            }
            let mut solution = Presented::new(model, &self.sources, verified);
            outputs = solution.evaluate_outputs(&control);
            if outputs.is_ok() { on_solution(Solution::new(&solution)) } else { ControlFlow::Break(()) }
        });
        outputs.and(outcome)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        with_deep_stack(|| self.compiled = None);
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Model").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

/// How a search ended.
#[derive(Clone, Debug)]
pub struct Summary(Outcome);

impl Summary {
    /// What the search found out.
    pub fn status(&self) -> Status {
        self.0.status
    }

    /// Whether the count is that of all the optimal solutions. A search that reached its limit does not know.
    pub fn is_complete(&self) -> bool {
        self.0.complete
    }

    /// How many solutions were found, or `None` if the number needs more than 64 bits.
    pub fn count(&self) -> Option<u64> {
        u64::try_from(&self.0.count).ok()
    }

    /// The same number in decimal, however large.
    pub fn count_in_decimal(&self) -> String {
        self.0.count.to_string()
    }

    /// The objectives of the best solution; empty if the model has none, or no solution was found.
    pub fn objective(&self) -> &[i64] {
        &self.0.score.objective
    }

    /// The proved limit of the first objective, if the search was stopped before it proved an optimum.
    pub fn bound(&self) -> Option<i64> {
        self.0.bound
    }
}
