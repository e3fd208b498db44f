//! Every solution of a graph extends to its relaxation, and spellings of one rule give relaxations of one strength.

use super::Meaning;
use crate::base::Control;
use crate::graph::random::{
    Choices, any_graph, assignments, far_graph, for_all, lone_condition, lone_global,
};
use crate::graph::{ExprId, Factor, Graph, IntSet, Objective, Origin, Relation, Valuation};
use crate::lp::{Lp, LpStatus};
use crate::presolve::Presolved;

/// Whether the open columns have whole values that keep every row, by branching on the relaxation.
fn extends(lp: &mut Lp, bounds: &mut [(i64, i64)]) -> bool {
    bounds.iter().enumerate().for_each(|(column, &bounds)| lp.set_bounds(column, bounds));
    if lp.solve(f64::INFINITY, 1 << 24, &|| false) == LpStatus::Infeasible {
        return false;
    }
    let Some(column) = lp.fractional().next() else { return true };
    let ((low, high), floor) = (bounds[column], lp.point()[column].floor() as i64);
    let is_found = [(low, floor), (floor + 1, high)].into_iter().filter(|it| it.0 <= it.1).any(|side| {
        bounds[column] = side;
        side == (low, high) || extends(lp, bounds)
    });
    bounds[column] = (low, high);
    is_found
}

fn priced_graph(random: &Choices) -> Graph {
    let mut graph = match random.u8(..5) {
        0 => lone_condition(random),
        1 => lone_global(random).0,
        2 => far_graph(random).unwrap_or_else(|| any_graph(random)),
        _ => any_graph(random),
    };
    // A price on each variable's least value gives it columns for its values, which the globals' rows need.
    let variables: Vec<_> = graph.exprs.ids().filter(|&id| graph.exprs.as_variable(id).is_some()).collect();
    for variable in variables.into_iter().filter(|_| !graph.weighted && random.bool()) {
        let least = graph.exprs.constant(graph.exprs.range(variable).low);
        graph
            .objectives
            .push(Objective { maximize: false, expr: graph.exprs.compare(Relation::Equal, variable, least) });
    }
    graph
}

#[test]
fn every_solution_extends_to_the_program_at_its_own_cost() {
    let mut with_rows = 0;
    let cases = for_all(400, |random| {
        let (graph, control) = (priced_graph(random), Control::default());
        let (presolved, mut valuation) = (Presolved::from(&graph), Valuation::new(&graph.exprs));
        let relaxation = presolved.relaxation(&control);
        with_rows += u64::from(!relaxation.program.rows.is_empty());
        let mut solutions = assignments(&graph);
        solutions.retain(|it| graph.is_solution(it, &mut valuation));
        for solution in random.choose_multiple(solutions, 6) {
            valuation.evaluate_all(&graph.exprs, &solution);
            let mut program = relaxation.program.clone();
            for (bounds, meaning) in program.bounds.iter_mut().zip(&relaxation.meanings) {
                let value = match *meaning {
                    Meaning::Equals(variable, value) => i64::from(solution[variable.index()] == value),
                    Meaning::Value(id) => valuation.int(id).expect("it is always defined"),
                    Meaning::Auxiliary => continue,
                };
                assert!((bounds.0..=bounds.1).contains(&value), "{meaning:?}");
                *bounds = (value, value);
            }
            let costs = relaxation.costs.iter().zip(&graph.objectives).filter_map(|(cost, objective)| {
                let value = i128::from(objective.cost(&valuation)?) - cost.as_ref()?.constant;
                crate::lp::Row::new(
                    cost.as_ref()?.terms.iter().copied(),
                    (Some(value), Some(value)),
                    &program.bounds,
                )
            });
            program.rows.extend(costs.collect::<Vec<_>>());
            assert!(extends(&mut Lp::new(&program, &[]), &mut program.bounds), "{solution:?}");
        }
    });
    assert!(with_rows * 4 > cases, "only {with_rows} of {cases} graphs had rows");
}

#[test]
fn seven_guests_do_not_fit_three_tables_of_two_however_a_seat_is_spelt() {
    let spellings: [fn(&mut Graph, ExprId, i64) -> ExprId; 4] = [
        |graph, guest, table| {
            let table = graph.exprs.constant(table);
            graph.exprs.compare(Relation::Equal, table, guest)
        },
        |graph, guest, table| graph.exprs.is_in(guest, IntSet::range(table, table)),
        |graph, guest, table| {
            let options = (0..3).map(|at| graph.exprs.constant((at == table).into())).collect();
            graph.exprs.element(guest, options)
        },
        |graph, guest, table| {
            let table = graph.exprs.constant(table);
            let sides = [(guest, table), (table, guest)]
                .map(|(a, b)| graph.exprs.compare(Relation::LessOrEqual, a, b));
            graph.exprs.and(&sides)
        },
    ];
    for (spelling, (guests, status)) in
        spellings.iter().flat_map(|it| [(it, (6, LpStatus::Optimal)), (it, (7, LpStatus::Infeasible))])
    {
        let mut graph = Graph::default();
        let guests: Vec<_> = (0..guests).map(|_| graph.add_variable(IntSet::range(0, 2))).collect();
        for table in 0..3 {
            let seated: Vec<_> =
                guests.iter().map(|&guest| (1, spelling(&mut graph, guest, table))).collect();
            let (count, chairs) = (graph.exprs.linear(&seated, 0), graph.exprs.constant(2));
            let expr = graph.exprs.compare(Relation::LessOrEqual, count, chairs);
            graph.constraints.push(Factor { expr, origin: Origin(0) });
        }
        let mut lp = Lp::new(&Presolved::from(&graph).relaxation(&Control::default()).program, &[]);
        assert_eq!(lp.solve(f64::INFINITY, 1 << 24, &|| false), status);
    }
}
