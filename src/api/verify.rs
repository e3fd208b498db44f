//! What an assignment does to a model's rules, in the model's own terms.

use super::error::SharedTexts;
use super::{BrokenPreference, Citation, Diagnostic, Error, Input, Model, Score, Value, Weight};
use crate::base::diagnostic::Sources;
use crate::base::stack::with_deep_stack;
use crate::graph::{Audit, Expr, ExprId, Factor, Graph, Involved, Origin, Preference};
use crate::lang::compile::{Assignment, Blamed, Compiled};
use crate::lang::data::Purpose;

/// So many values are listed for one broken rule.
const MOST_VALUES: usize = 16;

/// What an assignment breaks. Each list is in source order, then loop order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// Empty if the assignment is a solution.
    pub violated: Vec<Violation>,
    /// The rules that depend on a value outside its domain.
    pub not_judged: Vec<Citation>,
    /// `None` if the model has no `prefer`. One whose price is undefined is among the violations instead.
    pub broken: Option<Vec<BrokenPreference>>,
    /// The total price of the broken preferences of each label.
    pub penalties: Option<Vec<(String, Value)>>,
    /// Empty if any part of it is undefined or not judged.
    pub score: Score,
    /// What is suspect in the file of values.
    pub warnings: Vec<Diagnostic>,
}

/// A rule or a domain that an assignment breaks.
#[derive(Clone, Debug)]
pub struct Violation {
    /// What is wrong.
    pub kind: ViolationKind,
    /// The rule, or the declaration of the variables.
    pub citation: Citation,
    /// Whether more variables are involved than [`Violation::values`] lists.
    pub has_more_values: bool,
    values: Vec<Blamed>,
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
    /// Judges what `solve` wrote as JSON or as a workbook, or a JSON object keyed by variable.
    ///
    /// # Errors
    /// The problem is not a `.csp` model, or the input does not give each variable a value of its type.
    pub fn verify(&self, solution: &Input) -> Result<Verification, Error> {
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

    fn judge(&self, model: &Compiled, given: Assignment, warnings: Vec<Diagnostic>) -> Verification {
        let Assignment { codes, strays } = given;
        let (graph, audit) = (&model.graph, Audit::new(&model.graph, &codes));
        let violation = |kind, cited, values, has_more_values| Violation {
            kind,
            citation: self.with_texts(cited),
            has_more_values,
            values,
        };
        let of_factor = |kind, expr, cited| {
            let Involved { variables, is_cut } = audit.involved(expr, MOST_VALUES);
            violation(kind, cited, model.blamed(&variables, &codes), is_cut)
        };
        let domains =
            strays.into_iter().map(|(cited, values)| violation(ViolationKind::Domain, cited, values, false));
        let constraints = graph
            .constraints
            .iter()
            .filter(|it| it.origin != Origin::GIVEN && audit.fails(it.expr))
            .flat_map(|&Factor { expr, origin }| {
                if matches!(graph.exprs[expr], Expr::Defined(_)) {
                    return vec![of_factor(ViolationKind::Undefined, expr, model.citation(origin))];
                }
                let whole = Preference { condition: expr, price: ExprId::TRUE, origin };
                let rounds = model.rounds(whole, &audit.valuation, |it| audit.fails(it.condition));
                rounds
                    .into_iter()
                    .map(|(it, cited)| of_factor(ViolationKind::Constraint, it.condition, cited))
                    .collect()
            });
        let factors = graph.weights.iter().filter(|it| audit.forbids(it.expr)).map(|it| {
            let is_zero = audit.valuation.int(it.expr).is_some();
            of_factor(
                if is_zero { ViolationKind::ZeroFactor } else { ViolationKind::Undefined },
                it.expr,
                model.citation(it.origin),
            )
        });
        let mut violated: Vec<_> = domains.chain(constraints).chain(factors).collect();
        violated.sort_by_key(|violation| violation.citation.span());
        let broken = self.broken(&audit.valuation, |it| {
            audit.valuation.int(it.price).filter(|_| audit.fails(it.condition) && !audit.is_open(it.price))
        });
        Verification {
            violated,
            not_judged: not_judged(self, &audit),
            broken,
            penalties: self.penalties(&audit.valuation).filter(|_| codes.iter().all(Option::is_some)),
            score: score(graph, &audit),
            warnings,
        }
    }
}

impl Verification {
    /// Whether the assignment is a solution.
    pub fn is_valid(&self) -> bool {
        self.violated.is_empty()
    }
}

impl Violation {
    /// The name and the value of each variable that is to blame.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (String, Value)> {
        self.values.iter().map(|it| (it.name.clone(), Value::new(&it.value)))
    }

    /// Such as `queen[1] = 1, queen[3] = 1`, or `x = 12 (not in 1..9)`.
    pub fn describe_values(&self) -> String {
        let described = self.values.iter().take(MOST_VALUES).map(|it| format!("{} = {}", it.name, it.text));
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
    origins.retain(|&origin| !graph.is_structural(origin));
    model.cite_all(origins)
}

fn score(graph: &Graph, audit: &Audit<'_>) -> Score {
    let is_unknown =
        |id: ExprId| audit.is_open(id) || (audit.forbids(id) && audit.valuation.int(id).is_none());
    if graph.objectives.iter().map(|it| it.expr).chain(graph.weights.iter().map(|it| it.expr)).any(is_unknown)
    {
        return Score::default();
    }
    let zero = Weight { log10: f64::NEG_INFINITY, value: Some(0.0) };
    Score::of(graph, &audit.valuation).unwrap_or(Score { weight: Some(zero), ..Score::default() })
}
