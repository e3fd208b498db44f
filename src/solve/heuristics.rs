//! Which local searches join an optimisation, and when.

use std::cell::Cell;
use std::rc::Rc;

use super::portfolio::{BudgetedEngine, boxed, budgeted};
use super::replicas::{HeuristicMaker, replicated};
use crate::base::Method;
use crate::engines::Settings;
use crate::engines::anneal::Anneal;
use crate::engines::local::{Local, Pace, Prospect};
use crate::engines::route_bounds::RouteBounds;
use crate::engines::routing::RouteSearch;
use crate::engines::schedule::Schedule;
use crate::presolve::Presolved;

/// Adds them to the complete searches, or with `is_alone` to min-conflicts.
pub(super) fn join<'a>(
    engines: &mut Vec<BudgetedEngine<'a>>,
    graph: &'a Presolved<'a>,
    settings: &'a Settings,
    is_alone: bool,
) {
    let params = settings.control.params();
    if has_priced_routes(graph, settings) {
        return;
    }
    let (turn, prospect) = (params.solve.solve_lcg_turn, Prospect::of(graph, &params.local));
    // The portfolio counts time in first turns. A small model is solved before any local search is set up.
    let mut delay = params.solve.solve_local_delay as f64 / turn as f64;
    if prospect.is_large || is_alone {
        // The weighted search solves a narrow graph outright, however large it is.
        let lead = (params.local.local_lead_turn * graph.exprs.len() as u64 / 8) as f64 / turn as f64;
        engines.iter_mut().filter(|it| it.0.method == Method::Lcg).for_each(|it| it.1.postpone(lead));
        delay = 0.0;
    }
    let schedule: HeuristicMaker = |graph, settings| Some(Box::new(Schedule::new(graph.clone(), settings)?));
    let anneal: HeuristicMaker = |graph, settings| Some(Box::new(Anneal::new(graph, settings)?));
    let local: HeuristicMaker =
        |graph, settings| Some(Box::new(Local::new(graph.clone(), settings, Pace::Tireless)));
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
        let is_taken = is_taken.clone();
        let start = move || {
            (!is_taken.get())
                .then(|| replicated(method, make, graph, settings))?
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

/// Then no other local search could do as well.
fn has_priced_routes(graph: &Presolved<'_>, settings: &Settings) -> bool {
    let routing =
        graph.routing(&settings.control).filter(|_| settings.control.params().allows(Method::Routing));
    routing.is_some_and(|it| it.is_priced() || !graph.collections.is_empty())
}

/// Adds the search for routes and their bounds, if the graph has a sequence or a circuit.
pub(super) fn join_routes<'a>(
    engines: &mut Vec<BudgetedEngine<'a>>,
    graph: &'a Presolved<'a>,
    settings: &'a Settings,
) {
    let params = settings.control.params();
    let Some(routing) = graph.routing(&settings.control) else { return };
    let (turn, arcs) = (params.solve.solve_lcg_turn, routing.nodes().pow(2) as u64);
    if graph.optimizes() && engines.iter().any(|it| it.0.method == Method::Lcg) && params.allows(Method::Lcg)
    {
        let (engine, mut budget) =
            budgeted(Method::RouteBounds, &[], turn, move || RouteBounds::new(graph, settings));
        budget.postpone(
            params.bounds.route_most_delay.min(params.bounds.route_delay * arcs) as f64 / turn as f64,
        );
        engines.push((engine, budget));
    }
    // With nothing to optimise, learning stays nearer to a hint.
    if !params.allows(Method::Routing) || !(graph.optimizes() || graph.hint.is_empty()) {
        return;
    }
    let lead = params.routing.routing_lead * (arcs * routing.frames.len() as u64) as f64 / turn as f64;
    engines.iter_mut().filter(|it| it.0.method != Method::RouteBounds).for_each(|it| it.1.postpone(lead));
    let make: HeuristicMaker = |graph, settings| Some(Box::new(RouteSearch::new(graph, settings)?));
    let start = move || {
        if graph.optimizes() {
            replicated(Method::Routing, make, graph, settings)
        } else {
            make(graph, settings)
        }
    };
    let (engine, mut budget) = boxed(Method::Routing, &[], turn, Box::new(start));
    // A small problem with no costs is solved sooner by learning, which also follows the model's own order.
    if !routing.is_priced() && lead < 1.0 {
        budget.postpone(params.solve.solve_local_delay as f64 / turn as f64);
    }
    engines.insert(0, (engine, budget));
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
            let presolved = (&graph).into();
            let mut engines = start(&presolved, EngineChoice::Auto, &settings);
            assert_agrees_with_enumeration(&graph, &mut engines);
            let totals = settings.control.ledger().totals();
            found += totals.iter().filter(|it| it.0 == "anneal").map(|it| it.1.solutions).sum::<u64>();
        });
        assert!(found > 0);
    }
}
