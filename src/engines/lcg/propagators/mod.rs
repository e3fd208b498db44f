//! Constraints that clauses and linear inequalities cannot express well, one to a file.

#[cfg(test)]
mod arithmetic_tests;
#[cfg(test)]
mod harness;
#[cfg(test)]
mod scheduling_tests;

mod absolute;
mod all_different;
mod arithmetic;
mod at_most_one;
mod backoff;
mod circuit;
mod column;
mod connected;
mod cumulative;
mod distinct;
mod edge_finding;
mod element;
mod energy;
mod floor_division;
mod hall;
mod inverse;
mod lex;
mod matching;
mod maximum;
mod no_overlap;
mod no_overlap_2d;
mod not_equal;
mod one_hot;
mod operand;
mod product;
mod reach;
mod regular;
mod shared_element;
mod strongly_connected;
mod table;
mod task;
mod theta_tree;
mod timetable;

pub(super) use absolute::absolute;
pub(super) use all_different::all_different;
pub(super) use circuit::{circuit, subcircuit};
pub(super) use column::{ConstantColumn, column_lookup};
pub(super) use connected::connected;
pub(super) use cumulative::cumulative;
pub(super) use element::element;
pub(super) use floor_division::floor_division;
pub(super) use inverse::inverse;
pub(super) use lex::lex;
pub(super) use maximum::maximum;
pub(super) use no_overlap::no_overlap;
pub(super) use no_overlap_2d::no_overlap_2d;
pub(super) use not_equal::not_equal;
pub(super) use product::product;
pub(super) use regular::regular;
pub(super) use shared_element::shared_element;
pub(super) use table::table;
pub(super) use task::Task;
