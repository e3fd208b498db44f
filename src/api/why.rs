//! Whether a condition must hold, cannot hold, or has a price.

use std::cmp::Ordering;

use super::{BrokenPreference, Change, Citation, Error, Model, Options, Score, Shortfall, Status};
use crate::base::stack::with_deep_stack;
use crate::graph::Valuation;
use crate::solve::explain::find_conflict;
use crate::solve::why::both_sides;

/// What a condition is to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Every solution has it.
    Forced,
    /// No solution has it.
    Impossible,
    /// Every optimal solution has it.
    Better,
    /// No optimal solution has it.
    Worse,
    /// There are optimal solutions of both kinds.
    Either,
    /// The model has no solution at all.
    NoSolution,
    /// The search was stopped first.
    Unknown,
}

impl Answer {
    /// What JSON calls it.
    pub fn name(self) -> &'static str {
        ["forced", "impossible", "better", "worse", "either", "unsatisfiable", "unknown"][self as usize]
    }
}

/// The best solution found with the condition, or without it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// How good it is.
    pub score: Score,
    /// Whether no solution on this side is better.
    pub is_proved: bool,
    /// The preferences that it breaks, and the other side's keeps.
    pub broken: Vec<BrokenPreference>,
}

/// What [`Model::why`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Why {
    /// In a word.
    pub answer: Answer,
    /// The rules that force or forbid the condition. It is empty if the domains alone do.
    pub conflict: Vec<Citation>,
    /// Whether it is proved that each of them is needed.
    pub is_minimal: bool,
    /// The same in numbers, if it is a matter of counting.
    pub shortfall: Option<Shortfall>,
    /// `None` if no solution with the condition was found, or one was not optimised because the other side has none.
    pub with: Option<Case>,
    /// The same without it.
    pub without: Option<Case>,
    /// Whether `changes` start from the solution with the condition. They start from the better one.
    pub is_with_first: bool,
    /// What the other side's solution changes.
    pub changes: Vec<Change>,
}

impl Model {
    /// Solves with the condition of [`Loader::ask`](super::Loader::ask) true, and with it false. Of `options`, it heeds the
    /// time limit, the threads, the seed, the cancel and the parameters.
    ///
    /// # Errors
    /// No condition was given, or the model is too large to search.
    pub fn why(&self, options: &Options) -> Result<Why, Error> {
        let (model, condition) =
            self.compiled().and_then(|it| Some((it, it.question?))).ok_or_else(|| {
                Error::invalid_argument(
                    "no condition is asked about",
                    "load a `.csp` model with `Loader::ask`",
                )
            })?;
        let (control, _timer) = options.start()?;
        let request = Options { engine: super::EngineKind::Auto, ..options.clone() }.request(false, &control);
        let fail = |error| self.texts.error(vec![error]);
        let (sides, order) =
            with_deep_stack(|| both_sides(&model.graph, condition, &request)).map_err(fail)?;
        let [is_impossible, is_forced] = sides.each_ref().map(|it| it.status == Status::Unsatisfiable);
        let answer = match order {
            _ if is_impossible && is_forced => Answer::NoSolution,
            _ if is_forced && sides[0].best.is_some() => Answer::Forced,
            _ if is_impossible && sides[1].best.is_some() => Answer::Impossible,
            Some(order) if sides.iter().all(|it| it.is_settled()) => match order {
                Ordering::Greater => Answer::Better,
                Ordering::Less => Answer::Worse,
                Ordering::Equal => Answer::Either,
            },
            _ => Answer::Unknown,
        };
        let (is_with_first, mut changes) = (order != Some(Ordering::Less), Vec::new());
        let solutions = sides.each_ref().map(|it| it.best.as_ref().map(|it| &it.0));
        if let [Some(with), Some(without)] = solutions {
            let found = if is_with_first {
                model.differences(with, without)
            } else {
                model.differences(without, with)
            };
            changes = found.into_iter().map(Change::from).collect();
        }
        let valuations = solutions.map(|it| it.map(|solution| Valuation::of(&model.graph.exprs, solution)));
        let case = |at: usize| {
            let (score, valuation) = (sides[at].best.as_ref()?.1.clone(), valuations[at].as_ref()?);
            let broken = self.broken(valuation, |it| {
                let is_kept_there =
                    valuations[1 - at].as_ref().is_some_and(|other| other.holds(it.condition));
                valuation.int(it.price).filter(|_| is_kept_there && !valuation.holds(it.condition))
            });
            Some(Case { score, is_proved: sides[at].is_settled(), broken: broken.unwrap_or_default() })
        };
        let mut why = Why {
            answer,
            conflict: Vec::new(),
            is_minimal: false,
            shortfall: None,
            with: None,
            without: None,
            is_with_first,
            changes,
        };
        if let Answer::Forced | Answer::Impossible = answer {
            let graph = &sides[usize::from(is_forced)].graph;
            let found = with_deep_stack(|| {
                find_conflict(graph, |rule| model.statement(rule), |it| model.is_plain(it), &control)
            });
            (why.conflict, why.is_minimal) = (self.cite_all(found.rules), found.is_minimal);
            why.shortfall = found.imbalance.and_then(|it| self.shortfall(it));
        } else {
            (why.with, why.without) = (case(0), case(1));
        }
        Ok(why)
    }
}
