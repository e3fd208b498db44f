//! The simplex, its certificates and every kind of cut, against enumeration of small programs.

use crate::graph::random::{Choices, for_all};

use super::{CutKind, IntegerProgram, Lp, LpStatus, Row, Separator};

const KINDS: [CutKind; 5] =
    [CutKind::Clique, CutKind::Cover, CutKind::ZeroHalf, CutKind::Mir, CutKind::Gomory];

fn sum(terms: &[(u32, i64)], point: &[i64]) -> i128 {
    terms.iter().map(|&(column, by)| i128::from(by) * i128::from(point[column as usize])).sum()
}

fn keeps(row: &Row, point: &[i64]) -> bool {
    (row.low.into()..=row.high.into()).contains(&sum(&row.terms, point))
}

fn points(bounds: &[(i64, i64)]) -> Vec<Vec<i64>> {
    bounds.iter().fold(vec![Vec::new()], |points, &(low, high)| {
        points
            .iter()
            .flat_map(|point| (low..=high).map(move |value| [&point[..], &[value]].concat()))
            .collect()
    })
}

/// Also holds each row's simplified form against the row as it was drawn.
fn any_program(random: &Choices) -> (IntegerProgram, Vec<(u32, i64)>, Vec<Vec<i64>>) {
    let bound = |_| if random.u8(..4) > 0 { (0, 1) } else { (random.i64(-2..1), random.i64(0..3)) };
    let mut program = IntegerProgram { bounds: (0..7).map(bound).collect(), ..IntegerProgram::default() };
    let (mut solutions, largest) = (points(&program.bounds), random.choice([1, 1, 5, 40, 100_000]).unwrap());
    let any_terms = |random: &Choices| -> Vec<_> {
        let density = random.u8(2..8);
        let terms = (0..7)
            .map(|column| (column, i64::from(random.u8(..8) < density) * random.i64(-largest..=largest)));
        terms.filter(|term| term.1 != 0).collect()
    };
    for _ in 0..random.usize(1..9) {
        let (terms, Some(witness)) = (any_terms(random), random.choice(&solutions)) else { break };
        let high = sum(&terms, witness) + i128::from(random.i64(-1..=largest / 2));
        let low = (random.u8(..4) == 0).then(|| high - i128::from(random.i64(0..=largest)));
        let row = Row::new(terms.iter().map(|it| (it.0, it.1.into())), (low, Some(high)), &program.bounds);
        solutions.retain(|point| {
            let holds = (low.unwrap_or(i128::MIN)..=high).contains(&sum(&terms, point));
            assert_eq!(row.as_ref().is_none_or(|row| keeps(row, point)), holds);
            holds
        });
        program.rows.extend(row);
    }
    (program, any_terms(random), solutions)
}

/// The point shows that the optimum is no higher than the simplex says, and the certificate that it is no lower.
fn solve_and_check(
    lp: &mut Lp,
    program: &IntegerProgram,
    bounds: &[(i64, i64)],
    solutions: &[Vec<i64>],
) -> LpStatus {
    let status = lp.solve(f64::INFINITY, 1 << 24, &|| false);
    let certificate = lp.certificate(status).unwrap();
    for point in solutions {
        let allowed = certificate.limit + i128::from(certificate.of_objective) * sum(&lp.objective, point);
        assert!(sum(&certificate.terms, point) <= allowed);
    }
    let lightest: Vec<_> =
        certificate.terms.iter().fold(vec![0; bounds.len()], |mut point, &(column, by)| {
            point[column as usize] =
                if by > 0 { bounds[column as usize].0 } else { bounds[column as usize].1 };
            point
        });
    let excess = sum(&certificate.terms, &lightest) - certificate.limit;
    if status == LpStatus::Infeasible {
        assert!(excess > 0);
        return status;
    }
    assert_eq!(status, LpStatus::Optimal);
    let value: f64 = lp.objective.iter().map(|&(column, by)| by as f64 * lp.point()[column as usize]).sum();
    assert!((excess as f64 / certificate.of_objective as f64 - value).abs() < 1e-3 + 1e-5 * value.abs());
    assert!(program.rows.iter().all(|row| row.violation(lp.point()) < 1e-5 * row.norm()));
    assert!(
        lp.point()
            .iter()
            .zip(bounds)
            .all(|(&it, &(low, high))| it > low as f64 - 1e-5 && it < high as f64 + 1e-5)
    );
    status
}

#[test]
fn each_warm_solve_is_proved_by_its_point_and_its_certificate() {
    for_all(200, |random| {
        let (program, objective, solutions) = any_program(random);
        let (mut lp, mut bounds) = (Lp::new(&program, &objective), program.bounds.clone());
        for _ in 0..12 {
            solve_and_check(&mut lp, &program, &bounds, &solutions);
            let column = random.usize(..bounds.len());
            let (low, high) = program.bounds[column];
            let least = random.i64(low..=high);
            bounds[column] = (least, random.i64(least..=high));
            lp.set_bounds(column, bounds[column]);
        }
    });
}

#[test]
fn every_kind_of_cut_is_found_and_keeps_every_solution() {
    for kind in KINDS {
        let mut found = 0;
        for_all(150, |random| {
            let (program, objective, solutions) = any_program(random);
            let (mut lp, separator) = (Lp::new(&program, &objective), Separator::new(&program, vec![kind]));
            for _ in 0..4 {
                let status = solve_and_check(&mut lp, &program, &program.bounds, &solutions);
                let rows = lp.pool.active().iter().map(|it| &it.row);
                assert!(rows.into_iter().all(|row| solutions.iter().all(|it| keeps(row, it))), "{kind:?}");
                found += if status == LpStatus::Optimal { separator.separate(&mut lp) } else { 0 };
            }
        });
        assert!(found > 0, "{kind:?}");
    }
}
