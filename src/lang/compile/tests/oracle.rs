//! What a generated model means: its outputs, evaluated on the constants of each assignment.

use std::collections::BTreeSet;

use super::generator::{Generated, Role};
use crate::base::Control;
use crate::graph::{Valuation, WEIGHT_TIE, random};
use crate::lang::compile::Compiled;
use crate::lang::value::Val;
use crate::solve::explain::tests::broken_rules;

/// A weight further from 1 than this, in powers of ten, may have left the range of a double on the way. The
/// graph follows it there, and an output does not.
const WIDEST_LOG: f64 = 250.0;

/// How one assignment fares.
#[derive(Debug, Default)]
struct Judgement {
    /// The labels of the rules that forbid it. An undefined objective has none.
    broken: BTreeSet<Option<String>>,
    /// The objectives, negated where they are maximised.
    costs: Vec<i64>,
    log10_weight: f64,
}

/// Assignments, in dictionary order.
pub(super) struct Answers {
    pub(super) solutions: Vec<Vec<i64>>,
    pub(super) optimal: Vec<Vec<i64>>,
}

/// Asserts that the graph judges every assignment as the outputs do. `None` if an output overflows.
pub(super) fn answers(generated: &Generated, model: &Compiled) -> Option<Answers> {
    let (graph, control) = (&model.graph, Control::default());
    let (mut valuation, mut solutions) = (Valuation::new(&graph.exprs), Vec::new());
    for assignment in random::assignments(graph) {
        valuation.evaluate_all(&graph.exprs, &assignment);
        let outputs = match model.outputs(&valuation, &control) {
            Ok(outputs) => outputs.expect("nothing stops it"),
            Err(error) if ["real-overflow", "integer-overflow"].contains(&error.code.0) => return None,
            Err(error) => panic!("{error:?} at {assignment:?}"),
        };
        let mut logs = graph.weights.iter().filter_map(|it| valuation.log10_weight(&graph.exprs, it.expr));
        if logs.any(|log| log.abs() > WIDEST_LOG) {
            return None;
        }
        let judgement = judge(&generated.roles, &outputs, &assignment);
        let labels = broken_rules(graph, &valuation).into_iter().map(|origin| model.citation(origin).name);
        let mut labels = BTreeSet::from_iter(labels);
        // An undefined price also makes an objective undefined, if that adds the penalty.
        if labels.len() > 1 && !judgement.broken.contains(&None) {
            labels.remove(&None);
        }
        assert_eq!(labels, judgement.broken, "broken rules at {assignment:?}");
        if judgement.broken.is_empty() {
            let costs: Vec<_> = graph.objectives.iter().filter_map(|it| it.cost(&valuation)).collect();
            assert_eq!(costs, judgement.costs, "costs at {assignment:?}");
            let log = graph.log10_weight(&valuation).expect("a solution has a weight");
            assert!(
                (log - judgement.log10_weight).abs() < 1e-11,
                "{log} for {judgement:?} at {assignment:?}"
            );
            solutions.push((assignment, judgement));
        }
    }
    let least = solutions.iter().map(|(_, it)| &it.costs).min();
    let heaviest = solutions.iter().map(|(_, it)| it.log10_weight).fold(f64::NEG_INFINITY, f64::max);
    let best = solutions
        .iter()
        .filter(|(_, it)| Some(&it.costs) == least && it.log10_weight >= heaviest - WEIGHT_TIE);
    let optimal = best.map(|it| it.0.clone()).collect();
    Some(Answers { optimal, solutions: solutions.into_iter().map(|it| it.0).collect() })
}

fn judge(roles: &[Role], outputs: &[(&str, Val)], assignment: &[i64]) -> Judgement {
    let (mut judgement, mut penalty) = (Judgement::default(), 0);
    let holds = |condition: &Val| matches!(condition, Val::Bool(true));
    for (&role, (label, rounds)) in roles.iter().zip(outputs) {
        for value in rounds.parts().expect("a list of rounds") {
            let is_allowed = match (role, value.parts()) {
                (Role::Constraint, _) => holds(value),
                (Role::Preference, Some([condition, price])) => {
                    holds(condition) || price.as_int().map(|price| penalty += price).is_some()
                }
                (Role::Factor, _) => {
                    let weight = value.as_real().unwrap_or(0.0);
                    assert!(weight >= 0.0, "{label} is {weight} at {assignment:?}");
                    judgement.log10_weight += weight.log10();
                    weight > 0.0
                }
                (Role::Objective { maximize, adds_penalty }, _) => {
                    let total = value.as_int().map(|it| it + if adds_penalty { penalty } else { 0 });
                    judgement.costs.extend(total.map(|total| if maximize { -total } else { total }));
                    total.is_some()
                }
                (Role::Definition, Some([built, direct])) => {
                    assert!(agree(built, direct), "{label} is {built} and {direct} at {assignment:?}");
                    true
                }
                _ => panic!("{label} is {value}"),
            };
            if !is_allowed {
                let has_label = !matches!(role, Role::Objective { .. });
                judgement.broken.insert(has_label.then(|| (*label).to_owned()));
            }
        }
    }
    if roles.contains(&Role::Preference) && !roles.iter().any(|it| matches!(it, Role::Objective { .. })) {
        judgement.costs.push(penalty);
    }
    judgement
}

/// A quotient is a float in the graph, but exact once its variables are constants, so the last digits may differ.
fn agree(built: &Val, direct: &Val) -> bool {
    let is_near = |(a, b): (f64, f64)| (a - b).abs() <= 1e-12 * a.abs().max(1.0);
    shown(built) == shown(direct)
        || (matches!(built, Val::Real(_)) && built.as_real().zip(direct.as_real()).is_some_and(is_near))
}

/// The graph does not tell an undefined tuple or array from one whose parts are all undefined.
fn shown(value: &Val) -> String {
    let is_undefined = |part: &Val| matches!(part, Val::Undefined);
    if value.parts().is_some_and(|parts| !parts.is_empty() && parts.iter().all(is_undefined)) {
        Val::Undefined.to_string()
    } else {
        value.to_string()
    }
}
