//! Parity, probing, dominance and symmetry: each against the plain definitions, and all within the portfolio.

mod models;

use std::collections::BTreeMap;

use self::models::structured;
use super::portfolio::{hurried, small_graph};
use crate::base::{Control, MethodTotals};
use crate::engines::Settings;
use crate::engines::lcg::Lcg;
use crate::engines::lcg::lower::lower;
use crate::engines::lcg::portfolio::reduced::reduce;
use crate::engines::lcg::solver::CdclResult;
use crate::graph::Graph;
use crate::graph::random::{
    Choices, assert_agrees_with_enumeration, for_all, lone_condition, optimal_solutions,
};
use crate::lp::ParityVerdict;
use crate::presolve::{Exchange, Presolved};

const SWITCHES: [&str; 5] = ["parity", "probing", "dominance", "symmetry", "lp"];

fn reducible(random: &Choices) -> Graph {
    match random.u8(..4) {
        0 => small_graph(random),
        1 => lone_condition(random),
        _ => structured(random),
    }
}

fn is_leader(solution: &[i64], swap: &[Exchange]) -> bool {
    let image = swap.iter().map(|it| {
        let value = solution[it.source.index()];
        it.renamed.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1)
    });
    swap.iter().map(|it| solution[it.variable.index()]).le(image)
}

#[test]
fn the_reduced_problem_keeps_an_optimum_and_its_solver_keeps_just_the_leaders() {
    let (control, mut symmetric, mut dominated) = (Control::default(), 0, 0);
    let cases = for_all(500, |random| {
        let graph = reducible(random);
        if graph.weighted {
            return;
        }
        let (presolved, mut optima) = (Presolved::from(&graph), optimal_solutions(&graph));
        let (fixings, swaps) = (presolved.dual_fixings(&control), &presolved.symmetries(&control).swaps);
        let mut lowered = lower(&graph, &control).unwrap();
        reduce(&mut lowered, &presolved);
        let (had_any, count) = (!optima.is_empty(), optima.len());
        optima.retain(|it| fixings.iter().all(|fixing| it[fixing.variable.index()] == fixing.value));
        dominated += usize::from(optima.len() < count);
        let count = optima.len();
        optima.retain(|solution| {
            let (verdict, _) = lowered.search_with(lowered.fixings(solution), u64::MAX);
            lowered.solver.release();
            let leads = swaps.iter().all(|swap| is_leader(solution, swap));
            assert_eq!(verdict == CdclResult::Solved, leads, "{solution:?}");
            leads
        });
        symmetric += usize::from(optima.len() < count);
        assert_eq!(!optima.is_empty(), had_any);
    });
    assert!(symmetric.min(dominated) * 20 > cases as usize, "{symmetric} and {dominated} were reduced");
}

#[test]
fn parity_refutes_only_graphs_without_solutions() {
    let mut refuted = 0;
    let cases = for_all(500, |random| {
        let graph = reducible(random);
        let presolved = Presolved::from(&graph);
        let program = &presolved.relaxation(&Control::default()).program;
        if program.check_parity(u64::MAX).0 == ParityVerdict::Refuted {
            assert!(optimal_solutions(&graph).is_empty());
            refuted += 1;
        }
    });
    assert!(refuted * 200 > cases, "{refuted:?}");
}

#[test]
fn probing_fixes_only_what_every_solution_has() {
    let mut narrowed = 0;
    let cases = for_all(250, |random| {
        let graph = reducible(random);
        let mut lowered = lower(&graph, &Control::default()).unwrap();
        let (solver, views) = (&mut lowered.solver, &lowered.variables);
        let is_open = solver.propagate_and_learn();
        let before: Vec<_> = views.iter().map(|&view| solver.domain(view)).collect();
        let stays_open = solver.probe(&mut (0..solver.trail.width()), u64::MAX);
        let after: Vec<_> = views.iter().map(|&view| solver.domain(view)).collect();
        narrowed += usize::from(is_open && (!stays_open || before != after));
        for solution in optimal_solutions(&graph) {
            let is_kept = after.iter().zip(&solution).all(|(domain, &value)| domain.contains(value));
            assert!(stays_open && is_kept, "{solution:?}");
        }
    });
    assert!(narrowed * 100 > cases as usize, "{narrowed}");
}

#[test]
fn a_hurried_portfolio_agrees_with_enumeration_under_any_switches() {
    let mut seen = BTreeMap::<&str, MethodTotals>::new();
    for_all(300, |random| {
        let graph = reducible(random);
        let (mut params, seed) = (hurried(), random.seed());
        let reductions = &mut params.reductions;
        (reductions.reduction_delay, reductions.reduction_delay_by_size) = (0, 0);
        (reductions.symmetry_fewest, reductions.dominance_fewest) = (1, 0.0);
        let off: Vec<_> = SWITCHES.into_iter().filter(|_| random.bool()).collect();
        off.iter().for_each(|name| params.set(name, "false").unwrap());
        let settings =
            Settings { threads: 1 + usize::from(random.one_in(7)), seed, control: Control::new(params) };
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
        for (name, totals) in settings.control.ledger().totals() {
            assert!(!off.contains(&name), "{name} ran");
            let sum = seen.entry(name).or_default();
            (sum.work, sum.bounds) = (sum.work + totals.work, sum.bounds + totals.bounds);
        }
    });
    assert!(SWITCHES.iter().all(|name| seen[name].work > 0), "{seen:?}");
    assert!(seen["symmetry"].bounds > 0, "{seen:?}");
}
