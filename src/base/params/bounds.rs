//! The tuned numbers of the bounds.

use super::numbers;

numbers! { BoundParams {
    // Objective probing. Work is in units of about 2 µs.
    probe_most_terms: usize = 4, 0..=1000, "An objective that is a longer sum is left to cores and the linear relaxation.";
    probe_bisection_delay: u64 = 1 << 14, 0..=1 << 62, "The first search bisects on propagation alone after so much work.";
    probe_delay: u64 = 1 << 16, 0..=1 << 62, "Probing by search waits for so much more work, as it adds nothing to a quick proof.";
    probe_least_share: f64 = 0.1, 0.001..=100.0, "Its work for each unit that branch and bound does, after long failure.";
    probe_most_share: f64 = 1.0, 0.001..=100.0, "The same just after a success.";
    probe_gap_parts: u64 = 32, 1..=1000, "It counts as a success to close one part in so many of the gap.";
    probe_first_work: u64 = 5000, 1..=1 << 40, "The work for refuting one value. It doubles whenever a leap is given up.";
    shaving_share: f64 = 0.25, 0.0..=1000.0, "The work of shaving for each unit that a probe's search does.";
    shaving_parts: u64 = 8, 2..=1000, "Shaving tries to cut one part in so many off a domain.";

    // Cliques.
    max_clique_steps: usize = 1000, 0..=1 << 20, "The exact search for a clique gets so many steps for each edge.";
    max_clique_most_steps: usize = 30_000_000, 0..=1 << 30, "It gets no more than so many in all.";
    max_clique_edges: usize = 1 << 20, 0..=1 << 24, "It sees the pairs of each `all_different` while they are no more than this in all.";
    counted_groups: usize = 16, 0..=1000, "A count of distinct values is compared with so many of the largest sets that must differ.";

    // Routes.
    tree_phases: usize = 8, 0..=1000, "The ascent of a large tour's 1-tree bound looks at all edges after each of so many phases.";
    tree_rounds: usize = 100, 1..=1 << 20, "The rounds of one phase.";
    tree_patience: usize = 20, 1..=1 << 20, "The stride is halved after so many rounds with no better bound.";
    tree_stride_decay: f64 = 0.6, 0.0..=1.0, "Each phase starts with this part of the last one's stride.";
    tree_gap_parts: i64 = 4, 1..=1000, "The first steps aim to gain one part in twice so many of the first tree's cost.";
    tree_neighbours: usize = 5, 2..=1000, "Each phase adds so many of the lightest edges at each node.";
    route_delay: u64 = 25, 0..=1 << 20, "The bounds on routes wait for so much work for each arc, as they add nothing to a quick proof.";
    route_most_delay: u64 = 1 << 13, 0..=1 << 62, "They wait for no more than so much in all.";
    route_resources: usize = 4, 0..=100, "It tries at most so many resources, such as load and time.";
    route_trial_parts: u64 = 8, 1..=1000, "Each gets one part in so many of the rounds and steps, and the best gets the rest.";
    route_levels: i64 = 256, 1..=1 << 13, "A resource is rounded to about so many levels, or to its least rise if that is finer.";
    route_rounds: u64 = 600, 0..=1 << 30, "The most rounds of the ascent.";
    route_steps: u64 = 500_000_000, 0..=1 << 50, "The most extensions of a path in all rounds.";
    route_round_steps: u64 = 300_000_000, 0..=1 << 50, "A round that needs more is given up.";
    route_near_legs: usize = 8, 1..=1000, "Most rounds take only about so many legs from each customer, twice over.";
    route_near_rounds: u64 = 40, 1..=1 << 30, "At least so many such rounds lie between two on all legs.";
    route_least_weight: f64 = 0.02, 0.0..=1.0, "The least weight of the newest subgradient in the direction.";
    route_most_weight: f64 = 0.3, 0.0..=1.0, "Its greatest weight.";
    route_step_growth: f64 = 1.3, 1.0..=2.0, "A better bound multiplies the step by this.";
    route_step_shrink: f64 = 0.93, 0.1..=1.0, "Any other round multiplies it by this.";
} }
