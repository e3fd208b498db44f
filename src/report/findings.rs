//! What an assignment does to a model's rules, in the model's own terms.

use super::solution::Broken;
use crate::graph::{Audit, Expr, ExprId, Factor, Involved, VarId};
use crate::lang::compile::{Assignment, Citation, Compiled};
use crate::lang::value::{Sort, Value};
use crate::solve::{Score, Weight};

/// So many values are listed for one broken rule.
const MOST_VALUES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Domain,
    Constraint,
    ZeroFactor,
    /// A factor, an objective or a charged price.
    Undefined,
}

impl Fault {
    /// What the formats for programs call it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Domain => "domain",
            Self::Constraint => "constraint",
            Self::ZeroFactor => "factor",
            Self::Undefined => "undefined",
        }
    }
}

pub(super) struct Violation {
    pub(super) fault: Fault,
    pub(super) citation: Citation,
    pub(super) values: Vec<(VarId, Value)>,
    /// Whether more variables are involved than `values` lists.
    pub(super) is_cut: bool,
}

/// Each list is in source order, then loop order.
pub(crate) struct Findings<'a> {
    pub(super) model: &'a Compiled,
    pub(super) violated: Vec<Violation>,
    /// The rules that depend on a value outside its domain.
    pub(super) not_judged: Vec<Citation>,
    pub(super) broken: Vec<Broken>,
    /// Empty if any part of it is undefined or not judged.
    pub(super) score: Score,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(model: &'a Compiled, Assignment { codes, strays }: Assignment) -> Self {
        let (graph, audit) = (&model.graph, Audit::new(&model.graph, &codes));
        let violation = |fault, &Factor { expr, origin }: &Factor| {
            let Involved { variables, is_cut } = audit.involved(expr, MOST_VALUES);
            let valued = |it: VarId| Some((it, model.sort(it).decode(codes[it.index()]?)));
            let values = variables.into_iter().filter_map(valued).collect();
            Violation { fault, citation: model.citation(origin), values, is_cut }
        };
        let domains = strays.into_iter().map(|(citation, values)| Violation {
            fault: Fault::Domain,
            citation,
            values,
            is_cut: false,
        });
        let constraints = graph.constraints.iter().filter(|it| audit.fails(it.expr)).map(|it| {
            let is_undefined = matches!(graph.exprs[it.expr], Expr::Defined(_));
            violation(if is_undefined { Fault::Undefined } else { Fault::Constraint }, it)
        });
        let factors = graph.weights.iter().filter(|it| audit.forbids(it.expr)).map(|it| {
            violation(audit.valuation.int(it.expr).map_or(Fault::Undefined, |_| Fault::ZeroFactor), it)
        });
        let mut violated: Vec<_> = domains.chain(constraints).chain(factors).collect();
        violated.sort_by_key(|violation| violation.citation.span);
        let (not_judged, broken) = (not_judged(model, &audit), broken(model, &audit));
        Self { model, violated, not_judged, broken, score: score(model, &audit) }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.violated.is_empty()
    }

    /// What the formats for programs call the verdict.
    pub(super) fn status(&self) -> &'static str {
        if self.is_valid() { "valid" } else { "invalid" }
    }

    /// Such as `queen[1] = 1, queen[3] = 1`, or `x = 12 (not in 1..9)`.
    pub(super) fn describe_values(&self, violation: &Violation) -> String {
        let described = violation.values.iter().take(MOST_VALUES).map(|(variable, value)| {
            // An integer beyond the limit is held as its digits, which take no quotes.
            let is_string = matches!(self.model.sort(*variable), Sort::Str(_));
            let shown = if is_string { value.quoted() } else { value.to_string() };
            let equation = format!("{} = {shown}", self.model.variable_name(*variable));
            match violation.fault {
                Fault::Domain => format!("{equation} (not in {})", self.model.domain_name(*variable)),
                _ => equation,
            }
        });
        let rest = (violation.is_cut || violation.values.len() > MOST_VALUES).then(|| "and more".to_owned());
        described.chain(rest).collect::<Vec<_>>().join(", ")
    }
}

fn not_judged(model: &Compiled, audit: &Audit<'_>) -> Vec<Citation> {
    let graph = &model.graph;
    let rules = graph.constraints.iter().chain(&graph.weights).filter(|it| audit.is_open(it.expr));
    let preferences = graph
        .preferences
        .iter()
        .filter(|it| audit.is_open(it.condition) || (audit.fails(it.condition) && audit.is_open(it.price)));
    let mut origins: Vec<_> = rules.map(|it| it.origin).chain(preferences.map(|it| it.origin)).collect();
    origins.sort_unstable();
    origins.dedup();
    let mut citations: Vec<_> = origins.into_iter().map(|origin| model.citation(origin)).collect();
    citations.sort_by_key(|citation| citation.span);
    citations
}

/// One whose price is undefined is among the violations instead.
fn broken(model: &Compiled, audit: &Audit<'_>) -> Vec<Broken> {
    let failed =
        model.graph.preferences.iter().filter(|it| audit.fails(it.condition) && !audit.is_open(it.price));
    failed
        .filter_map(|it| {
            Some(Broken { penalty: audit.valuation.int(it.price)?, citation: model.citation(it.origin) })
        })
        .collect()
}

fn score(model: &Compiled, audit: &Audit<'_>) -> Score {
    let graph = &model.graph;
    let is_unknown =
        |id: ExprId| audit.is_open(id) || (audit.forbids(id) && audit.valuation.int(id).is_none());
    if graph.objectives.iter().map(|it| it.expr).chain(graph.weights.iter().map(|it| it.expr)).any(is_unknown)
    {
        return Score::default();
    }
    let zero = Weight { log10: f64::NEG_INFINITY, value: Some(0.0) };
    Score::of(graph, &audit.valuation).unwrap_or(Score { objective: Vec::new(), weight: Some(zero) })
}
