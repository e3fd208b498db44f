//! Small models whose solutions are known, under every engine.

use super::agreement::assert_engines_find;
use super::model;
use crate::solve::explain::tests::assert_is_explained;

/// The model has one variable, `x`.
#[track_caller]
fn assert_optimal(domain: &str, statements: &str, expected: &[i64]) {
    let graph = model(&format!("var x: {domain}; {statements}")).graph;
    println!("{statements}");
    assert_engines_find(&graph, &Vec::from_iter(expected.iter().map(|&it| vec![it])), <[i64]>::to_vec);
    assert_is_explained(&graph);
}

#[test]
fn an_integer_variable_is_compared_with_a_real_constant() {
    for (condition, expected) in [
        ("x == 4 / 2", &[2][..]),
        ("x == 0.5", &[]),
        ("x != 0.5", &[-2, -1, 0, 1, 2]),
        ("-1.5 < x <= sqrt(2)", &[-1, 0, 1]),
        ("-1.5 <= x < 0.5", &[-1, 0]),
        ("-1.0 < x < 2.0", &[0, 1]),
        ("(x > 0) == 1.0", &[1, 2]),
        ("-1e300 < x < 1e300", &[-2, -1, 0, 1, 2]),
        ("x >= 1e300 or x == -1e19", &[]),
        ("1 div x != 0.5", &[-2, -1, 1, 2]),
        ("not (1 div x < 1e300)", &[0]),
    ] {
        assert_optimal("-2..2", &format!("constraint {condition};"), expected);
    }
    assert_optimal("1..9", "prefer x == 8 / 2 penalty 2 * (x < 6.5) + 1;", &[4]);
    assert_optimal("1..9", "maximize if x <= 9 / 2 then x else 0;", &[4]);
}

#[test]
fn an_integer_that_no_double_holds_is_compared_exactly() {
    let (domain, middle) = ("2 ^ 60 - 1..2 ^ 60 + 1", 1 << 60);
    assert_optimal(domain, "constraint x == 2.0 ^ 60;", &[middle]);
    assert_optimal(domain, "constraint x > 2.0 ^ 60;", &[middle + 1]);
    assert_optimal(domain, "factor x < x * 1.0;", &[middle - 1]);
    assert_optimal(domain, "constraint x == 2 ^ 60 and 2 ^ 60 + 1 > 2.0 ^ 60;", &[middle]);
}

#[test]
fn a_range_holds_only_whole_reals() {
    assert_optimal("1..4", "factor x / 2 in 0..x;", &[2, 4]);
    assert_optimal("1..2", "factor 0.5 in 0..x or 1e300 in 0..x;", &[]);
    assert_optimal("1..4", "factor x / 2 in 2..10 ^ 12;", &[4]);
    assert_optimal("1..2", "constraint (x == 1) == (0.5 in 0..10 ^ 12);", &[2]);
}

#[test]
fn a_list_that_is_not_there_has_no_size() {
    assert_optimal("0..3", "constraint size([[1, 2], [3, 4]][x]) == 2;", &[1, 2]);
    assert_optimal("1..2", "constraint count([[false], [true]][x * x]) < 2;", &[1]);
}

#[test]
fn an_automaton_reads_reals_and_tuples() {
    assert_optimal("1..3", "factor regular([x / 2], {(0, 0.5, 1), (0, 1.5, 1)}, 0, {1});", &[1, 3]);
    assert_optimal("1..3", "constraint regular([(x, 1)], {(0, (2, 1), 1), (0, (3, 0), 1)}, 0, {1});", &[2]);
    assert_optimal("1..2", "constraint x == 1 or regular([0.5], {(0, 0.5, 1)}, 0, {1});", &[1, 2]);
}
