use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::agenda::{Penalty, RuleId, UNIT};
use super::min_conflicts::MinConflicts;
use super::state::Configuration;
use super::{Local, Pace};
use crate::base::Control;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{
    Choices, any_graph, binary_graph, far_graph, for_all, lone_condition, noted, optimal_solutions,
};
use crate::graph::{
    Expr, ExprId, Factor, Global, Graph, IntSet, Optional, Origin, Relation, Valuation, VarId,
};

fn settings(seed: u64) -> Settings {
    Settings { threads: 1, seed, control: Control::default() }
}

fn require(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

/// Rules in and near the forms that have counts of their own.
fn shaped_graph(random: &Choices) -> Graph {
    let mut graph = Graph::default();
    let variables = [(); 4].map(|()| graph.add_variable(IntSet::range(random.i64(-2..1), random.i64(1..4))));
    for _ in random.rounds(1, 3) {
        let exprs = &mut graph.exprs;
        let [a, b, c] = [(); 3].map(|()| {
            let term = ([1, 1, 1, 1, -1, 2][random.usize(..6)], variables[random.usize(..4)]);
            exprs.linear(&[term], random.i64(-1..2))
        });
        let (difference, constant) = (exprs.linear(&[(1, a), (-1, b)], 0), exprs.constant(random.i64(-1..3)));
        let items = [a, b, c].map(Optional::always);
        let mut sides = match random.u8(..6) {
            0 => [a, b],
            1 => [a, constant],
            2 => [exprs.add(Expr::Max(items.into())), constant],
            3 => [exprs.add(Expr::Min(items.into())), constant],
            _ => [exprs.add(Expr::Abs(difference)), constant],
        };
        random.shuffle(&mut sides);
        let relation = [Relation::Equal, Relation::NotEqual, Relation::Less, Relation::LessOrEqual];
        let comparison = exprs.compare(relation[random.usize(..4)], sides[0], sides[1]);
        let rule = match random.u8(..4) {
            0 => exprs.global(Global::AllDifferent(items.into())),
            1 => exprs.not(comparison),
            _ => comparison,
        };
        require(&mut graph, rule);
    }
    noted(graph)
}

fn graph_of_any_kind(random: &Choices) -> Graph {
    let far = |random: &Choices| far_graph(random).unwrap_or_else(|| any_graph(random));
    random.pick(&[any_graph, binary_graph, lone_condition, shaped_graph, far])(random)
}

/// Checks every count of a whole assignment against the plain definitions, and gives the cost.
fn recount(state: &Configuration<'_>) -> Penalty {
    let (graph, assignment) = (state.graph, &state.assignment);
    let mut plain = Valuation::new(&graph.exprs);
    let is_solution = graph.is_solution(assignment, &mut plain);
    for &id in &state.network.wiring.live {
        assert_eq!(state.network.valuation.int(id), plain.int(id), "{id:?}");
    }
    let mut broken = Vec::new();
    let mut holders = BTreeMap::<_, Vec<_>>::new();
    for (item, at) in state.groups.items.iter().zip(0..).filter(|(item, _)| plain.holds(item.source.when)) {
        holders.entry((item.group as usize, plain.int(item.source.item).unwrap())).or_default().push(at);
    }
    let (mut violation, mut cost) = (0, 0);
    let mut charge = |grade: u64, weight: i64| {
        violation += u128::from(grade);
        cost += Penalty::from(grade) * Penalty::from(weight);
    };
    for ((group, value), items) in holders {
        let slot = state.groups.slots[group].get(value);
        assert_eq!(slot.count as usize, items.len());
        charge(u64::from(slot.count - 1) * UNIT, slot.weight());
        broken.extend(items.iter().filter(|_| items.len() > 1).map(|&at| RuleId::Item(at)));
    }
    for (gap, at) in state.gaps.all.iter().zip(0..) {
        let difference =
            i128::from(assignment[gap.first.index()]) - i128::from(assignment[gap.second.index()]);
        if (gap.low.into()..=gap.high.into()).contains(&difference) {
            charge(UNIT, state.gaps.weights[at as usize].into());
            broken.push(RuleId::Gap(at));
        }
    }
    for (condition, at) in state.conditions.iter().zip(0..) {
        charge(state.fresh_grade(condition), condition.weight.into());
        broken.extend((state.fresh_grade(condition) > 0).then_some(RuleId::Condition(at)));
    }
    assert_eq!(state.violation(), violation);
    assert!(broken.iter().all(|&it| state.is_broken(it) && state.agenda.listed.contains(&it)));
    let is_inside = assignment.iter().zip(0..).all(|(&value, at)| state.domains[VarId(at)].contains(value));
    assert_eq!(violation == 0 && is_inside && !state.domains.is_hopeless, is_solution);
    cost
}

#[test]
fn counts_equal_a_recount_after_every_move() {
    for_all(600, |random| {
        let graph = graph_of_any_kind(random);
        if graph.domains.is_empty() {
            return;
        }
        let settings = settings(random.seed());
        let mut walk = MinConflicts::new(&graph, &settings);
        while walk.is_placing() {
            walk.step();
        }
        for _ in 0..20 {
            let before = recount(&walk.state);
            let variable = VarId(random.u32(..graph.domains.len() as u32));
            let value = random.choice(graph.domains[variable.index()].iter().collect::<Vec<_>>()).unwrap();
            let change = walk.state.assign(variable, value);
            assert_eq!(recount(&walk.state), before + change);
            walk.step();
        }
    });
}

/// Runs for a fixed amount of work, in turns that end as early as the engine can notice.
fn in_short_turns(settings: &Settings, mut turn: impl FnMut() -> (Ending, bool)) {
    for _ in 0..100 {
        settings.control.limit_turn(Some(1));
        let (ending, is_done) = turn();
        assert_eq!(ending, Ending::Stopped);
        if is_done {
            break;
        }
    }
}

#[track_caller]
fn assert_nearly_all(are_reached: &[bool]) {
    let missed = are_reached.iter().filter(|&&is_reached| !is_reached).count();
    assert!(100 * missed <= are_reached.len(), "missed {missed} of {}", are_reached.len());
}

#[test]
fn lists_distinct_solutions_of_nearly_every_satisfiable_graph() {
    let mut outcomes = Vec::new();
    for_all(500, |random| {
        let graph = graph_of_any_kind(random);
        if graph.optimizes() {
            return;
        }
        let (settings, solutions) = (settings(random.seed()), optimal_solutions(&graph));
        let key = |solution: &[i64]| match &graph.over {
            Some(over) => over.iter().map(|variable| solution[variable.index()]).collect(),
            None => solution.to_vec(),
        };
        let wanted = solutions.iter().map(|it| key(it)).collect::<BTreeSet<_>>().len().min(3);
        let (mut engine, mut found) = (Local::new(&graph, &settings, Pace::Tireless), BTreeSet::new());
        in_short_turns(&settings, || {
            let ending = engine.enumerate(None, &mut |solution| {
                assert!(solutions.iter().any(|it| it == solution) && found.insert(key(solution)));
                ControlFlow::Continue(())
            });
            (ending, found.len() >= wanted)
        });
        outcomes.extend((wanted > 0).then_some(found.len() >= wanted));
    });
    assert_nearly_all(&outcomes);
}

#[test]
fn improves_up_to_the_optimum_of_nearly_every_graph() {
    let mut outcomes = Vec::new();
    for_all(4000, |random| {
        let graph = graph_of_any_kind(random);
        if !graph.optimizes() {
            return;
        }
        let (settings, optima) = (settings(random.seed()), optimal_solutions(&graph));
        let mut engine = Local::new(&graph, &settings, Pace::Tireless);
        let (mut valuation, mut last, mut is_optimal) = (Valuation::new(&graph.exprs), None, false);
        in_short_turns(&settings, || {
            let ending = engine.optimize(&mut |progress| {
                let Progress::Improved(solution) = progress else { panic!("a bound") };
                assert!(graph.is_solution(solution, &mut valuation));
                let values = graph.objective_values(&valuation).unwrap().into_iter().zip(&graph.objectives);
                let merits: Vec<_> =
                    values.map(|(value, it)| if it.maximize { value } else { -value }).collect();
                let score = Some((merits, graph.log10_weight(&valuation)));
                assert!(score > last);
                (last, is_optimal) = (score, optima.iter().any(|it| it == solution));
            });
            (ending, is_optimal || optima.is_empty())
        });
        if let Some(optimum) = optima.last() {
            outcomes.push(is_optimal);
            engine.offer(optimum);
            settings.control.limit_turn(Some(16));
            engine.optimize(&mut |_| panic!("better than the optimum"));
        }
    });
    assert_nearly_all(&outcomes);
}

fn pigeons(count: i64, holes: i64) -> Graph {
    let mut graph = Graph::default();
    let items = (0..count).map(|_| Optional::always(graph.add_variable(IntSet::range(1, holes)))).collect();
    let rule = graph.exprs.global(Global::AllDifferent(items));
    require(&mut graph, rule);
    graph
}

#[test]
fn a_permutation_is_placed_without_a_clash() {
    let (graph, settings) = (pigeons(5000, 5000), settings(0));
    let mut engine = Local::new(&graph, &settings, Pace::Alone);
    engine.enumerate(None, &mut |_| ControlFlow::Break(()));
    assert_eq!(engine.statistics().first_solution_operations, Some(5000));
}

#[test]
fn turns_without_progress_grow_more_slowly_than_those_of_other_engines() {
    let (graph, settings) = (pigeons(9, 8), settings(0));
    let mut engine = Local::new(&graph, &settings, Pace::Sharing { idle_turns: 2, stall: 100 });
    let done = [(); 8].map(|()| {
        assert_eq!(engine.count(None), (0_u8.into(), Ending::Stopped));
        engine.work
    });
    assert_eq!(done[..2], [0, 0]);
    let (first, last) = (done[2], done[7] - done[6]);
    assert!(first < last && last < 10 * first, "{done:?}");
}
