//! What an assignment does to a model's rules, in the model's own terms.

use super::error::SharedTexts;
use super::{BrokenPreference, Citation, Diagnostic, Error, Input, Model, Score, Value, Weight};
use crate::base::diagnostic::Sources;
use crate::base::stack::with_deep_stack;
use crate::graph::{Audit, Expr, ExprId, Factor, Graph, Involved, VarId};
use crate::lang::compile::{Assignment, Compiled};
use crate::lang::data::Purpose;
use crate::lang::value::{Sort, Val};

/// So many values are listed for one broken rule.
const MOST_VALUES: usize = 16;

/// What an assignment breaks. Each list is in source order, then loop order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification<'a> {
    /// Empty if the assignment is a solution.
    pub violated: Vec<Violation<'a>>,
    /// The rules that depend on a value outside its domain.
    pub not_judged: Vec<Citation>,
    /// `None` if the model has no `prefer`. One whose price is undefined is among the violations instead.
    pub broken: Option<Vec<BrokenPreference>>,
    /// Empty if any part of it is undefined or not judged.
    pub score: Score,
    /// What is suspect in the file of values.
    pub warnings: Vec<Diagnostic>,
}

/// A rule or a domain that an assignment breaks.
#[derive(Clone, Debug)]
pub struct Violation<'a> {
    /// What is wrong.
    pub kind: ViolationKind,
    /// The rule, or the declaration of the variables.
    pub citation: Citation,
    /// Whether more variables are involved than [`Violation::values`] lists.
    pub has_more_values: bool,
    values: Vec<(VarId, Val)>,
    model: &'a Compiled,
}

/// The ways in which an assignment can be no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// A value is outside its domain.
    Domain,
    /// A constraint does not hold.
    Constraint,
    /// A factor is 0.
    ZeroFactor,
    /// A factor, an objective or a charged price is undefined.
    Undefined,
}

impl Model {
    /// Judges what `solve` wrote as JSON, or a JSON object keyed by variable.
    ///
    /// # Errors
    /// The problem is not a `.csp` model, or the input does not give each variable a value of its type.
    pub fn verify(&self, solution: &Input) -> Result<Verification<'_>, Error> {
        self.kind.check_takes_solution()?;
        let model = self.compiled().expect("only a model takes a solution");
        with_deep_stack(|| {
            let (mut sources, mut diagnostics) = (Sources::clone(&self.texts.0), Vec::new());
            let read = model.read_assignment(solution, Purpose::Solution, &mut sources, &mut diagnostics);
            let texts = SharedTexts(sources.into());
            let Ok(assignment) = read else { return Err(texts.error(diagnostics)) };
            Ok(self.judge(model, assignment, texts.attach(diagnostics)))
        })
    }

    fn judge<'a>(
        &self,
        model: &'a Compiled,
        given: Assignment,
        warnings: Vec<Diagnostic>,
    ) -> Verification<'a> {
        let Assignment { codes, strays } = given;
        let (graph, audit) = (&model.graph, Audit::new(&model.graph, &codes));
        let violation = |kind, cited, values, has_more_values| Violation {
            kind,
            citation: self.with_texts(cited),
            has_more_values,
            values,
            model,
        };
        let of_factor = |kind, &Factor { expr, origin }: &Factor| {
            let Involved { variables, is_cut } = audit.involved(expr, MOST_VALUES);
            let valued = |it: VarId| Some((it, model.sort(it).decode(codes[it.index()]?)));
            let values = variables.into_iter().filter_map(valued).collect();
            violation(kind, model.citation(origin), values, is_cut)
        };
        let domains =
            strays.into_iter().map(|(cited, values)| violation(ViolationKind::Domain, cited, values, false));
        let constraints = graph.constraints.iter().filter(|it| audit.fails(it.expr)).map(|it| {
            let is_undefined = matches!(graph.exprs[it.expr], Expr::Defined(_));
            of_factor(if is_undefined { ViolationKind::Undefined } else { ViolationKind::Constraint }, it)
        });
        let factors = graph.weights.iter().filter(|it| audit.forbids(it.expr)).map(|it| {
            let is_zero = audit.valuation.int(it.expr).is_some();
            of_factor(if is_zero { ViolationKind::ZeroFactor } else { ViolationKind::Undefined }, it)
        });
        let mut violated: Vec<_> = domains.chain(constraints).chain(factors).collect();
        violated.sort_by_key(|violation| violation.citation.span());
        let broken = self.broken(|it| {
            audit.valuation.int(it.price).filter(|_| audit.fails(it.condition) && !audit.is_open(it.price))
        });
        Verification {
            violated,
            not_judged: not_judged(self, &audit),
            broken,
            score: score(graph, &audit),
            warnings,
        }
    }
}

impl Verification<'_> {
    /// Whether the assignment is a solution.
    pub fn is_valid(&self) -> bool {
        self.violated.is_empty()
    }
}

impl Violation<'_> {
    /// The name and the value of each variable that is to blame.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (String, Value)> {
        self.values.iter().map(|(variable, value)| (self.model.variable_name(*variable), Value::new(value)))
    }

    /// Such as `queen[1] = 1, queen[3] = 1`, or `x = 12 (not in 1..9)`.
    pub fn describe_values(&self) -> String {
        let described = self.values.iter().take(MOST_VALUES).map(|(variable, value)| {
            // An integer beyond the limit is held as its digits, which take no quotes.
            let is_string = matches!(self.model.sort(*variable), Sort::Str(_));
            let shown = if is_string { value.quoted() } else { value.to_string() };
            let equation = format!("{} = {shown}", self.model.variable_name(*variable));
            match self.kind {
                ViolationKind::Domain => format!("{equation} (not in {})", self.model.domain_name(*variable)),
                _ => equation,
            }
        });
        let rest = (self.has_more_values || self.values.len() > MOST_VALUES).then(|| "and more".to_owned());
        described.chain(rest).collect::<Vec<_>>().join(", ")
    }
}

fn not_judged(model: &Model, audit: &Audit<'_>) -> Vec<Citation> {
    let graph = model.graph();
    let rules = graph.constraints.iter().chain(&graph.weights).filter(|it| audit.is_open(it.expr));
    let preferences = graph
        .preferences
        .iter()
        .filter(|it| audit.is_open(it.condition) || (audit.fails(it.condition) && audit.is_open(it.price)));
    let mut origins: Vec<_> = rules.map(|it| it.origin).chain(preferences.map(|it| it.origin)).collect();
    origins.sort_unstable();
    origins.dedup();
    let mut citations: Vec<_> = origins.into_iter().filter_map(|origin| model.cite(origin)).collect();
    citations.sort_by_key(Citation::span);
    citations
}

fn score(graph: &Graph, audit: &Audit<'_>) -> Score {
    let is_unknown =
        |id: ExprId| audit.is_open(id) || (audit.forbids(id) && audit.valuation.int(id).is_none());
    if graph.objectives.iter().map(|it| it.expr).chain(graph.weights.iter().map(|it| it.expr)).any(is_unknown)
    {
        return Score::default();
    }
    let zero = Weight { log10: f64::NEG_INFINITY, value: Some(0.0) };
    Score::of(graph, &audit.valuation).unwrap_or(Score { objective: Vec::new(), weight: Some(zero) })
}
