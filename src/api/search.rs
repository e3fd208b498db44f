//! Solving a model.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use super::{EngineKind, Error, Found, Model, Options, Role, Shard, Solution, Solutions, Summary, TraceStep};
use crate::base::clock;
use crate::base::diagnostic::{Code, Diag};
use crate::base::stack::with_deep_stack;
use crate::engines::backtrack::Listener;
use crate::graph::Unit;
use crate::solve::shard::{Portion, ShardLabel};
use crate::solve::{Verified, Wanted, complete_shard, solve, solve_best, solve_traced};

impl Model {
    /// Calls `on_solution`, on this thread, for each optimal solution that `options` ask for, until it breaks.
    /// An optimisation that is stopped calls it once, with the best solution so far.
    ///
    /// # Errors
    /// Options that do not go together, or an output that cannot be evaluated, such as one that overflows. Having
    /// no solution is not an error.
    pub fn solve(
        &self,
        options: &Options,
        mut on_solution: impl FnMut(Solution) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        self.search(options, |found| match found.role() {
            Role::Improved => ControlFlow::Continue(()),
            Role::Answer | Role::Unproved => on_solution(found.to_solution()),
        })
    }

    /// As [`Model::solve`], but it also tells of each improving solution, and copies nothing unasked.
    ///
    /// # Errors
    /// As for [`Model::solve`].
    pub fn search(
        &self,
        options: &Options,
        mut on_found: impl FnMut(&Found<'_>) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        with_deep_stack(|| self.run(options, None, &mut on_found))
    }

    /// As [`Model::search`], by the textbook search, which tells `on_step` each step. If that breaks, the trace
    /// ends and the search goes on.
    ///
    /// # Errors
    /// As for [`Model::solve`]. Other engines, shards and hints cannot be traced.
    pub fn trace(
        &self,
        options: &Options,
        mut on_step: impl FnMut(&TraceStep<'_>) -> ControlFlow<()>,
        mut on_found: impl FnMut(&Found<'_>) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let listener: Box<Listener<'_>> = Box::new(|depth, step| on_step(&TraceStep::new(self, depth, step)));
        with_deep_stack(|| self.run(options, Some(listener), &mut on_found))
    }

    fn run(
        &self,
        options: &Options,
        listener: Option<Box<Listener<'_>>>,
        on_found: &mut dyn FnMut(&Found<'_>) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        options.check(self.is_hinted, listener.is_some())?;
        let has_share =
            !(self.graph().weighted || matches!(self.graph().units.first(), Some(Unit::Calendar(_))));
        if options.gap.is_some() && !has_share {
            let message = "`--gap` needs a first objective that is a number";
            return Err(Error::invalid_argument(
                message,
                "subtract a first date or time from it, or use `--time-limit`",
            ));
        }
        let ((control, _timer), started) = (options.start()?, clock::now());
        let request = options.request(self.asks_for_all(), &control);
        let (portion, mut label) = options.shard.map(|shard| self.portion(shard, request.wanted)).unzip();
        let graph = portion.as_ref().map_or(self.graph(), |it| &it.graph);
        let has_outputs = self.compiled().is_some_and(|model| model.has_outputs());
        let (mut notes, mut is_declined) = (Vec::new(), false);
        let ranked = if let (Solutions::Best(count), true) = (options.solutions, graph.optimizes()) {
            Some(count)
        } else {
            None
        };
        let is_ranked = ranked.is_some();
        let mut observer = |role, verified: &Verified<'_>| {
            let found = Found {
                model: self,
                role,
                verified,
                control: &control,
                started,
                is_ranked,
                outputs: OnceCell::new(),
            };
            // A solution on the way to the optimum is no answer, so its outputs cannot fail the run.
            if has_outputs && role != Role::Improved {
                match found.evaluate_outputs() {
                    Ok(outputs) => notes.extend(outputs.is_none().then(outputs_skipped)),
                    Err(error) => {
                        notes.push(error.clone());
                        return ControlFlow::Break(());
                    }
                }
            }
            let flow = on_found(&found);
            is_declined |= flow.is_break();
            flow
        };
        let outcome = match listener {
            Some(listener) => solve_traced(graph, &request, listener, &mut observer),
            None if let Some(count) = ranked => solve_best(graph, count, &request, &mut observer),
            None => solve(graph, &request, &mut observer),
        };
        let outcome = outcome.map_err(|error| self.texts.error(vec![error]))?;
        if notes.iter().any(Diag::is_error) {
            let summary = Some(Box::new(Summary::new(self, outcome, &request)));
            return Err(Error { diagnostics: self.texts.attach(notes), summary });
        }
        if let (Some(portion), Some(label)) = (&portion, &mut label) {
            label.ties = portion.weigh_ties(&request, &outcome);
            label.note_outcome(&graph.units, &outcome);
        }
        let summary = Summary::new(self, outcome, &request);
        if !(summary.is_finished()
            || summary.is_stopped()
            || is_declined
            || options.engine == EngineKind::Local)
        {
            notes.extend(graph.unbounded.as_ref().map(|it| it.warning()));
        }
        Ok(Summary { label, is_ranked, warnings: self.texts.attach(notes), ..summary })
    }

    fn portion(&self, shard: Shard, wanted: Wanted) -> (Portion, ShardLabel) {
        let mut portion = shard.portion(self.graph());
        complete_shard(self.graph(), &mut portion.graph, shard.index == 1, wanted);
        let label = ShardLabel::new(shard, &portion, self.texts.0.texts().take(self.decisive_texts), wanted);
        (portion, label)
    }
}

fn outputs_skipped() -> Diag {
    Diag::warning(Code("outputs-skipped"), "the run was stopped before the outputs were worked out")
        .help("the solution's variables are shown instead; allow more time, or make the outputs lighter")
}
