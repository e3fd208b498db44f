//! What can be said of each variable without choosing a solution: what propagation leaves of it, and its marginals.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::problem::LoadedProblem;
use super::{Error, Model, Options, Status, TraceStep, Value};
use crate::base::diagnostic::{Code, Diag};
use crate::base::stack::with_deep_stack;
use crate::engines::backtrack::{Consistency, Listener, make_consistent};
use crate::graph::{Expr, Factor, Graph, IntSet, VarId};
use crate::lang::value::{Set, Sort, Val};
use crate::solve::marginals::marginals;

/// A factor on more than two variables is made fully consistent if its domains multiply to no more than this.
const MOST_TUPLES: u64 = 1_000_000;
/// A larger domain is given by its ranges.
const MOST_LISTED: u64 = 1000;
/// Of all variables together, as each value's probability is shown.
const MOST_SHARES: u64 = 5_000_000;

/// The domains after node and arc consistency.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Propagation {
    /// [`Status::Satisfiable`] says only that no domain is empty. With any other, the lists are empty.
    pub status: Status,
    /// Shaped as a solution's values, with a set in place of each. One of more than 1,000 is a record of its `ranges`.
    pub domains: Vec<(String, Value)>,
    /// The same with a text in place of each, such as `{1, 5..9}`.
    pub texts: Vec<(String, Value)>,
    /// By variable: the ranges of the codes that are left.
    pub codes: Vec<Vec<(i64, i64)>>,
}

/// The probability of each value, when that of a solution is in proportion to its weight.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Marginals {
    /// Unless it is [`Status::Satisfiable`], the lists are empty.
    pub status: Status,
    /// The logarithm of the sum of all weights, which without a `factor` is the number of solutions.
    pub log10_total: Option<f64>,
    /// Shaped as a solution's values, with a record from value to probability in place of each.
    pub marginals: Vec<(String, Value)>,
    /// By variable, in the order of [`VariableNode::values`](super::VariableNode::values).
    pub probabilities: Vec<Vec<f64>>,
}

fn record(parts: impl Iterator<Item = (String, Val)>) -> Val {
    let (names, values): (Vec<_>, Vec<_>) = parts.unzip();
    Val::Record(Arc::new((names.into(), values)))
}

fn domain_value(sort: &Sort, codes: &IntSet) -> Val {
    if codes.len() <= MOST_LISTED || matches!(sort, Sort::Member(_) | Sort::Str(_) | Sort::Tuple(_)) {
        return Set::from_values(codes.iter().map(|code| sort.decode(code)).collect()).into();
    }
    let ranges =
        codes.ranges().iter().map(|&(low, high)| Val::Tuple([sort.decode(low), sort.decode(high)].into()));
    record([("ranges".to_owned(), Val::list(ranges.collect()))].into_iter())
}

fn domain_text(sort: &Sort, codes: &IntSet) -> Val {
    let name = |code| sort.decode(code).quoted();
    let parts = codes.ranges().iter().map(|&(low, high)| match sort {
        Sort::Int | Sort::Calendar(_) if high.abs_diff(low) > 2 => format!("{}..{}", name(low), name(high)),
        _ => Vec::from_iter((low..=high).map(name)).join(", "),
    });
    Val::Str(format!("{{{}}}", Vec::from_iter(parts).join(", ")).into())
}

impl Model {
    /// Makes the model node and arc consistent, and tells `on_step` each removal until it breaks. Objectives and
    /// preferences play no part. Of `options`, it heeds the time limit, the cancel and the parameters.
    ///
    /// # Errors
    /// The model is too large, or has an integer without bounds.
    pub fn propagate(
        &self,
        options: &Options,
        mut on_step: impl FnMut(&TraceStep<'_>) -> ControlFlow<()>,
    ) -> Result<Propagation, Error> {
        let (whole, (control, _timer)) = (self.bounded_graph()?, options.start()?);
        let prices: rustc_hash::FxHashSet<_> = whole.preferences.iter().map(|it| it.origin).collect();
        let is_of_goal = |it: &Factor| {
            prices.contains(&it.origin)
                || matches!(whole.exprs[it.expr], Expr::Defined(id) if whole.objectives.iter().any(|goal| goal.expr == id))
        };
        let mut graph = Graph { objectives: Vec::new(), ..whole.clone() };
        graph.constraints.retain(|it| !is_of_goal(it));
        let listener: Box<Listener<'_>> = Box::new(|depth, step| on_step(&TraceStep::new(self, depth, step)));
        let bare = |status| Propagation { status, domains: Vec::new(), texts: Vec::new(), codes: Vec::new() };
        Ok(match with_deep_stack(|| make_consistent(&graph, MOST_TUPLES, &control, Some(listener))) {
            Consistency::Reached(left) => {
                let arranged = |show: fn(&Sort, &IntSet) -> Val| {
                    self.arranged(|it| show(self.problem().sort(it), &left[it.index()]))
                };
                let codes = left.iter().map(|it| it.ranges().to_vec()).collect();
                Propagation {
                    status: Status::Satisfiable,
                    domains: arranged(domain_value),
                    texts: arranged(domain_text),
                    codes,
                }
            }
            Consistency::Refuted => bare(Status::Unsatisfiable),
            Consistency::Stopped if let Some(refusal) = control.refusal() => {
                return Err(self.texts.error(vec![refusal]));
            }
            Consistency::Stopped => bare(Status::Unknown),
        })
    }

    /// Works the marginals out exactly. Of `options`, it heeds the time limit, the threads, the cancel and the parameters.
    ///
    /// # Errors
    /// The model has an objective, preferences or `solve over`, or is too large.
    pub fn marginals(&self, options: &Options) -> Result<Marginals, Error> {
        let graph = self.bounded_graph()?;
        if !graph.objectives.is_empty() {
            let help = "weigh solutions with `factor`, as in `factor exp(-cost);`, or leave the goal out to make them equally likely";
            return Err(Error::invalid_argument(
                "a model with an objective or a preference has no marginals",
                help,
            ));
        } else if graph
            .over
            .as_ref()
            .is_some_and(|over| self.compiled().is_some() || over.len() < graph.domains.len())
        {
            let help = "leave out `over`, so that each assignment of all the variables is one solution";
            return Err(Error::invalid_argument("a model with `solve over` has no marginals", help));
        }
        let sizes = match self.problem() {
            LoadedProblem::Weighted(file) => Vec::from_iter(file.sizes.iter().map(|it| it.unsigned_abs())),
            _ => Vec::from_iter(graph.domains.iter().map(IntSet::len)),
        };
        if sizes.iter().copied().fold(0, u64::saturating_add) > MOST_SHARES {
            let message = "the variables have more than 5,000,000 values in all, and each would be listed";
            let refusal = Diag::error(Code("model-too-large"), message).help("narrow the domains");
            return Err(self.texts.error(vec![refusal]));
        }
        let (control, _timer) = options.start()?;
        let found = with_deep_stack(|| marginals(graph, &options.request(true, &control)))
            .map_err(|it| self.texts.error(vec![it]))?;
        let bare = |status| Marginals {
            status,
            log10_total: None,
            marginals: Vec::new(),
            probabilities: Vec::new(),
        };
        let Some(found) = found else { return Ok(bare(Status::Unknown)) };
        if found.log10_total == f64::NEG_INFINITY {
            return Ok(bare(Status::Unsatisfiable));
        }
        let marginals = self.arranged(|it| {
            let (domain, size) = (&graph.domains[it.index()], sizes[it.index()]);
            // Evidence has left one of the values that the file declares.
            if domain.len() < size {
                let share =
                    |value: u64| (value.to_string(), Val::Real(f64::from(domain.contains(value as i64))));
                return record((0..size).map(share));
            }
            let names = self.variable(it.index()).values().map(|value| value.to_string());
            record(names.zip(found.shares[it.index()].iter().copied().map(Val::Real)))
        });
        Ok(Marginals {
            status: Status::Satisfiable,
            log10_total: Some(found.log10_total),
            marginals,
            probabilities: found.shares,
        })
    }

    fn bounded_graph(&self) -> Result<&Graph, Error> {
        let refusal =
            || Error::invalid_argument("this needs bounds on every integer", "declare a range for each");
        Some(self.graph()).filter(|it| it.unbounded.is_none()).ok_or_else(refusal)
    }

    /// Shaped as a solution's values. A set or a sequence is a record of the variables that stand for it.
    fn arranged(&self, show: impl Fn(VarId) -> Val) -> Vec<(String, Value)> {
        let several = |ids: std::ops::Range<usize>| {
            record(ids.map(|it| (self.variable(it).name(), show(VarId(it as u32)))))
        };
        let values = self.problem().arranged(&show, &several);
        values.into_iter().map(|(name, value)| (name.to_owned(), Value::new(&value))).collect()
    }
}
