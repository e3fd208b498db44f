//! Which local searches join an optimisation, and when.

use std::cell::Cell;
use std::rc::Rc;

use super::portfolio::{BudgetedEngine, boxed};
use super::replicas::{HeuristicMaker, replicated};
use crate::base::Method;
use crate::engines::Settings;
use crate::engines::anneal::Anneal;
use crate::engines::local::{Local, Pace, Prospect};
use crate::engines::schedule::Schedule;
use crate::presolve::Presolved;

/// Adds them to the complete searches, or with `is_alone` to min-conflicts.
pub(super) fn join<'a>(
    engines: &mut Vec<BudgetedEngine<'a>>,
    graph: &Presolved<'a>,
    settings: &'a Settings,
    is_alone: bool,
) {
    let params = settings.control.params();
    let (turn, prospect) = (params.solve.solve_lcg_turn, Prospect::of(graph, &params.local));
    // The portfolio counts time in first turns. A small model is solved before any local search is set up.
    let mut delay = params.solve.solve_local_delay as f64 / turn as f64;
    if prospect.is_large || is_alone {
        // The weighted search solves a narrow graph outright, however large it is.
        let lead = (params.local.local_lead_turn * graph.exprs.len() as u64 / 8) as f64 / turn as f64;
        engines.iter_mut().filter(|it| it.0.method == Method::Lcg).for_each(|it| it.1.postpone(lead));
        delay = 0.0;
    }
    let schedule: HeuristicMaker = |graph, settings| Some(Box::new(Schedule::new(graph, settings)?));
    let anneal: HeuristicMaker = |graph, settings| Some(Box::new(Anneal::new(graph, settings)?));
    let local: HeuristicMaker = |graph, settings| Some(Box::new(Local::new(graph, settings, Pace::Tireless)));
    // The most particular comes first, and only the first that suits is set up.
    let searches = [
        (Method::Schedule, schedule, true),
        (Method::Local, local, prospect.is_bottleneck && !is_alone),
        // Min-conflicts stays nearer to a hint.
        (Method::Anneal, anneal, graph.hint.is_empty() || !prospect.is_large),
        (Method::Local, local, prospect.is_large && !is_alone),
    ];
    let is_long = graph.domains.len() >= params.schedule.schedule_few_variables && graph.hint.is_empty();
    let is_taken = Rc::new(Cell::new(false));
    for (method, make, _) in searches.into_iter().filter(|it| it.2) {
        let (graph, is_taken) = (graph.clone(), is_taken.clone());
        let start = move || {
            (!is_taken.get())
                .then(|| replicated(method, make, &graph, settings))?
                .inspect(|_| is_taken.set(true))
        };
        let (engine, mut budget) = boxed(method, &[], turn, Box::new(start));
        // A large schedule has its first plan before learning is set up.
        if method == Method::Schedule && is_long {
            engines.insert(0, (engine, budget));
        } else {
            budget.postpone(delay);
            engines.push((engine, budget));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Control, Params};
    use crate::engines::Settings;
    use crate::graph::random::{any_graph, assert_agrees_with_enumeration, for_all};
    use crate::solve::engine::{EngineChoice, start};

    #[test]
    fn local_search_and_its_copies_change_no_answer() {
        let mut found = 0;
        for_all(200, |random| {
            let (graph, mut params) = (any_graph(random), Params::default());
            // Local search leads on a graph that counts as large.
            (params.local.local_large, params.local.local_many_variables) = (0, 0);
            (params.solve.solve_local_delay, params.solve.solve_lcg_turn) = (0, 32);
            (params.anneal.anneal_samples, params.anneal.anneal_shortest_sweep) = (20, 16);
            params.set("wcsp", "false").unwrap();
            let settings = Settings { threads: random.usize(1..=2), seed: 0, control: Control::new(params) };
            let mut engines = start(&(&graph).into(), EngineChoice::Auto, &settings);
            assert_agrees_with_enumeration(&graph, &mut engines);
            let totals = settings.control.ledger().totals();
            found += totals.iter().filter(|it| it.0 == "anneal").map(|it| it.1.solutions).sum::<u64>();
        });
        assert!(found > 0);
    }
}
