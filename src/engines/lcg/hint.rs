//! Passes the graph's hint to a solver.

use super::lower::Lowered;
use crate::graph::{Audit, Graph};

/// The values that take part in the most broken rules come last, so they are the ones to give way.
pub(super) fn follow(lowered: &mut Lowered, graph: &Graph) {
    if graph.hint.is_empty() {
        return;
    }
    let audit = Audit::new(graph, &graph.hint);
    let constraints = graph.constraints.iter().filter(|it| audit.fails(it.expr));
    let broken = constraints.chain(graph.weights.iter().filter(|it| audit.forbids(it.expr)));
    let mut blame = vec![0_u32; graph.hint.len()];
    for rule in broken.take_while(|_| !lowered.solver.trail.is_cancelled()) {
        audit
            .involved(rule.expr, lowered.solver.params().hint_most_blamed)
            .variables
            .iter()
            .for_each(|it| blame[it.index()] += 1);
    }
    let mut hinted: Vec<_> =
        graph.hint.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?))).collect();
    hinted.sort_by_key(|&(at, _)| blame[at]);
    let views = hinted.into_iter().map(|(at, value)| (lowered.variables[at], value));
    lowered.solver.follow_hint(views, graph.hinted_solution().is_some());
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use crate::base::Control;
    use crate::engines::lcg::Lcg;
    use crate::engines::{Engine, Progress, Settings};
    use crate::graph::random::{
        Choices, any_graph, assert_agrees_with_enumeration, assignments, far_graph, for_all, note,
    };
    use crate::graph::{Graph, Valuation};

    fn settings() -> Settings {
        Settings { threads: 1, seed: 0, control: Control::default() }
    }

    fn some_graph(random: &Choices) -> Graph {
        random.one_in(4).then(|| far_graph(random)).flatten().unwrap_or_else(|| any_graph(random))
    }

    #[test]
    fn a_hint_changes_no_verdict_count_or_optimum() {
        for_all(300, |random| {
            let mut graph = some_graph(random);
            let (values, gaps) = (random.choice(assignments(&graph)).unwrap(), random.u8(..3));
            graph.hint = values.into_iter().map(|value| (random.u8(..4) >= gaps).then_some(value)).collect();
            note(format_args!("hint {:?}", graph.hint));
            assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings()));
        });
    }

    #[test]
    fn a_valid_hint_is_the_first_solution_and_is_reported_once() {
        let mut tried = 0;
        let cases = for_all(300, |random| {
            let mut graph = some_graph(random);
            let (mut solutions, mut valuation) = (assignments(&graph), Valuation::new(&graph.exprs));
            solutions.retain(|it| graph.is_solution(it, &mut valuation));
            let Some(hint) = random.choice(solutions) else { return };
            graph.hint = hint.iter().copied().map(Some).collect();
            let (settings, mut found) = (settings(), Vec::new());
            let mut engine = Lcg::new(&graph, &settings);
            if graph.optimizes() {
                engine.optimize(&mut |progress| {
                    if let Progress::Improved(solution) = progress {
                        found.push(solution.to_vec());
                    }
                });
            } else {
                engine.enumerate(None, &mut |solution| {
                    found.push(solution.to_vec());
                    ControlFlow::Continue(())
                });
            }
            assert!(found[0] == hint && !found[1..].contains(&hint));
            tried += 1;
        });
        assert!(tried * 6 >= cases);
    }
}
