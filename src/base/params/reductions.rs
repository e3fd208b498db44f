//! The tuned numbers of the reductions.

use super::numbers;

numbers! { ReductionParams {
    reduction_delay: u64 = 1 << 15, 0..=1 << 62, "Probing, parity and symmetry wait for so much work of the first search, so that an easy model pays nothing for them.";
    reduction_delay_by_size: u64 = 4, 0..=1 << 20, "They wait so much more for each unit of the graph's size, as their cost grows with it.";
    reduction_least_work: u64 = 1 << 10, 1..=1 << 20, "A turn of probing or of parity may do at least so much work.";
    reduction_share: f64 = 0.04, 0.0..=1.0, "Such a turn may do this share of the work so far. The next comes after four times that work.";
    parity_explain_turn: u64 = 1 << 9, 0..=1 << 30, "`explain` tries parity on a question that has lasted a turn of so many conflicts.";
    symmetry_widest: u64 = 1 << 10, 0..=1 << 16, "The values of a variable that has more are not interchanged.";
    symmetry_rounds: usize = 3, 1..=20, "The sweeps of colour refinement, down the graph and up again, that tell what moves with a vertex.";
    symmetry_passes: usize = 4000, 0..=1 << 20, "The search for symmetries may take so many steps for each edge of the graph.";
    symmetry_most_steps: usize = 1 << 26, 0..=1 << 30, "It may take so many in all. Symmetry seldom brings the proof for a larger model within reach.";
    symmetry_fewest: usize = 3, 1..=1 << 20, "Fewer swaps than this do not pay for a solver of their own.";
    dominance_fewest: f64 = 0.1, 0.0..=1.0, "Nor does fixing less than this share of the variables.";
    reduced_least_share: f64 = 0.25, 0.001..=100.0, "The reduced problem's work for each unit of the first search's, after long failure.";
    reduced_most_share: f64 = 1.0, 0.001..=100.0, "Its share just after a success.";
} }
