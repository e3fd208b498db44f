//! The arithmetic constraints against their definitions, and on domains too wide to list.

use super::harness::{CaseMaker, Values, check};
use super::{absolute, element, floor_division, lex, maximum, product};
use crate::base::Control;
use crate::engines::lcg::solver::{Literal, Solver, View};
use crate::graph::LIMIT;

const TRILLION: i64 = 1_000_000_000_000;

/// The solutions of constraints on variables with the given ranges.
fn solutions<const N: usize>(
    ranges: [(i64, i64); N],
    post: impl FnOnce(&mut Solver, [View; N]),
) -> Vec<Vec<i64>> {
    let mut solver = Solver::new(&Control::default());
    let views = ranges.map(|(low, high)| solver.new_variable(low, high).into());
    post(&mut solver, views);
    solver.audit(&views, 0).expect("the search is short").into_iter().collect()
}

fn far_views(maker: &mut CaseMaker, least: usize, most: usize) -> Vec<View> {
    (0..maker.random.usize(least..=most)).map(|_| maker.far_view()).collect()
}

/// A wide variable that is then made equal to `view`, so that `post` takes its path for wide results.
fn through_wide(maker: &mut CaseMaker, view: View, post: impl FnOnce(&mut Solver, View)) {
    if maker.random.bool() {
        return post(&mut maker.solver, view);
    }
    let wide = maker.solver.new_variable(-LIMIT, LIMIT).into();
    post(&mut maker.solver, wide);
    maker.solver.add_precedence(Literal::TRUE, wide, 0, view);
    maker.solver.add_precedence(Literal::TRUE, view, 0, wide);
}

fn floor_quotient(dividend: i128, divisor: i128) -> i128 {
    (dividend * divisor.signum()).div_euclid(divisor.abs())
}

#[test]
fn maximum_meets_its_definition() {
    check(|maker| {
        let (result, items) = (maker.far_view(), far_views(maker, 1, 4));
        through_wide(maker, result, |solver, result| maximum(solver, &items, result));
        move |values: &Values| values.all(&items).into_iter().max() == Some(values.of(result))
    });
}

#[test]
fn absolute_meets_its_definition() {
    check(|maker| {
        let (operand, result) = (maker.far_view(), maker.far_view());
        through_wide(maker, result, |solver, result| absolute(solver, operand, result));
        move |values: &Values| values.of(operand).abs() == values.of(result)
    });
}

#[test]
fn element_meets_its_definition() {
    check(|maker| {
        let (index, result) = (maker.within(-1, 4), maker.far_view());
        let mut options = far_views(maker, 0, 4);
        if maker.random.u8(..3) == 0 {
            options.iter_mut().for_each(|option| *option = View::constant(maker.solver.trail.upper(*option)));
            options.extend(maker.random.bool().then_some(View::constant(TRILLION)));
        }
        through_wide(maker, result, |solver, result| element(solver, index, &options, result));
        move |values: &Values| {
            let option = usize::try_from(values.of(index)).ok().and_then(|at| options.get(at));
            option.is_some_and(|&option| values.of(option) == values.of(result))
        }
    });
}

#[test]
fn lex_meets_its_definition() {
    check(|maker| {
        let (left, right, strict) = (far_views(maker, 0, 3), far_views(maker, 0, 3), maker.random.bool());
        lex(&mut maker.solver, &left, &right, strict);
        move |values: &Values| {
            let order = values.all(&left).cmp(&values.all(&right));
            if strict { order.is_lt() } else { order.is_le() }
        }
    });
}

#[test]
fn product_meets_its_definition() {
    check(|maker| {
        let a = if maker.random.u8(..5) == 0 { maker.within(0, 1) } else { maker.view() };
        let b = [a, -a].get(maker.random.usize(..8)).copied().unwrap_or_else(|| maker.far_view());
        let result = maker.far_within(-9, 12);
        through_wide(maker, result, |solver, result| product(solver, a, b, result));
        move |values: &Values| values.of(a) * values.of(b) == values.of(result)
    });
}

#[test]
fn floor_division_meets_its_definition() {
    check(|maker| {
        let (dividend, divisor) = (maker.far_within(-9, 9), maker.view());
        let (quotient, remainder) = (maker.far_view(), maker.within(-2, 2));
        through_wide(maker, dividend, |solver, it| floor_division(solver, it, divisor, quotient, remainder));
        move |values: &Values| {
            let [a, b, q, r] = [dividend, divisor, quotient, remainder].map(|view| values.of(view));
            b != 0 && q == floor_quotient(a, b) && r == a - q * b
        }
    });
}

#[test]
fn a_multiple_of_the_divisor_may_pass_the_limit() {
    let ranges = [(-LIMIT, -LIMIT), (3, 5), (-LIMIT, LIMIT), (-9, 9)];
    let found = solutions(ranges, |solver, [a, b, q, r]| floor_division(solver, a, b, q, r));
    let expected = [3, 4, 5].map(|b| vec![-LIMIT, b, (-LIMIT).div_euclid(b), (-LIMIT).rem_euclid(b)]);
    assert_eq!(found, expected);
}

#[test]
fn square_roots_are_exact_beyond_a_double() {
    let square = 987_654_321 * 987_654_321;
    let roots =
        |low, high| solutions([(-LIMIT, LIMIT), (low, high)], |solver, [x, y]| product(solver, x, x, y));
    assert_eq!(roots(square - 1, square + 1), [[-987_654_321, square], [987_654_321, square]]);
    assert!(roots(square + 1, square + 1000).is_empty());
}

#[test]
fn an_absolute_value_below_its_operand_is_refuted_on_wide_domains() {
    let found = solutions([(-TRILLION, TRILLION); 2], |solver, [x, y]| {
        absolute(solver, x, y);
        solver.add_precedence(Literal::TRUE, y, 1, x);
    });
    assert!(found.is_empty());
}

#[test]
fn a_product_below_a_positive_factor_is_refuted_on_wide_domains() {
    let found = solutions([(1, TRILLION); 3], |solver, [a, b, result]| {
        product(solver, a, b, result);
        solver.add_precedence(Literal::TRUE, result, 1, a);
    });
    assert!(found.is_empty());
}
