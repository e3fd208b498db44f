//! The tuned numbers of lazy clause generation.

use super::numbers;

numbers! { LcgParams {
    // Restarts and branching.
    restart_unit: u64 = 50, 2..=1 << 20, "The conflicts in one unit of the Luby sequence of restarts.";
    restart_slowdown: u64 = 4, 1..=1000, "Some threads restart so many times less often, and some twice as often, so that their searches differ.";
    first_trusted_run: u64 = 2000, 1..=1 << 40, "A model's own order, if it is good at all, often needs no more conflicts than this.";
    lbd_smoothing: f64 = 0.01, 0.0..=1.0, "The weight of the newest clause in the average LBD of a way to branch.";
    rephase_restarts: u64 = 8, 1..=1 << 20, "The fullest assignment gives the phases for so many restarts.";
    vsids_share_guided: f64 = 0.25, 0.01..=100.0, "The conflicts that VSIDS gets for each of a strong relaxation, if their clauses are equally good.";
    vsids_share_guessed: f64 = 12.0, 0.01..=100.0, "The same for each conflict of an order that the solver guessed.";
    vsids_share_given: f64 = 8.0, 0.01..=100.0, "The same for each conflict of an order that the model gave.";
    vsids_least_factor: f64 = 0.25, 0.01..=1.0, "Worse clauses cut the share of VSIDS to no less than this part.";
    vsids_most_factor: f64 = 8.0, 1.0..=100.0, "Better clauses multiply the share of VSIDS by no more than this.";
    vsids_decay: f64 = 0.975, 0.5..=1.0, "What a conflict leaves of each score. Less makes the search more local.";
    vsids_slow_decay: f64 = 0.99, 0.5..=1.0, "The decay on even threads besides the first, so that their searches differ.";
    vsids_fast_decay: f64 = 0.95, 0.5..=1.0, "The decay on odd threads.";
    contrary_vsids_levels: usize = 6, 0..=1000, "Odd threads flip so many first decisions of VSIDS, which only starts solvers alike.";
    contrary_guided_levels: usize = 48, 0..=1000, "They flip more of a relaxation, which leads every solver down the same tree.";
    branch_widest_stepped: u64 = 1 << 14, 1..=1 << 20, "In the turns of VSIDS a wider domain is halved, as trying its values one by one might never end.";
    branch_widest_stepped_when_lost: u64 = 64, 1..=1 << 20, "The same after many restarts without a solution.";
    branch_most_compared: usize = 1000, 1..=1 << 30, "An order compares at most so many open variables for one decision.";
    branch_widest_early: u64 = 1 << 10, 1..=1 << 63, "A variable with a wider domain is decided only after all Booleans.";
    branch_widest_counted: u64 = 128, 1..=4096, "The values of a wider domain are not counted; its width stands in.";
    hint_release: usize = 8, 1..=1000, "A restart lets go of one in so many of the hinted values that are still followed.";
    hint_most_blamed: usize = 1000, 1..=1 << 30, "A rule that a hint breaks casts doubt on at most so many variables.";

    // Learning and forgetting.
    minimise_depth: u32 = 24, 0..=200, "Minimising a learned clause gives up below this depth.";
    minimise_literals: usize = 1 << 20, 0..=1 << 30, "It also gives up after so many literals of reasons, as a long sum would make it quadratic.";
    reduce_first_limit: usize = 4000, 16..=1 << 24, "Half of the learned clauses go when there are first so many.";
    reduce_limit_step: usize = 500, 0..=1 << 24, "Each reduction raises that limit by so much.";
    reduce_last_limit: usize = 60_000, 16..=1 << 24, "The limit stops here, which bounds the memory of a long search.";
    reduce_most_atoms: usize = 16 << 20, 1024..=1 << 28, "Clauses also go when their total length reaches this.";
    reduce_first_atom_limit: usize = 100_000, 0..=1 << 30, "Unused atoms are freed when there are so many in all, and again at each doubling.";
    clause_decay: f32 = 0.999, 0.5..=1.0, "What a conflict leaves of the activity of each learned clause.";
    core_lbd: u32 = 2, 0..=1000, "A clause of no greater LBD is kept before all others.";
    tier2_lbd: u32 = 6, 0..=1000, "A clause of no greater LBD is kept while it is in use.";
    cycle_check_first: usize = 1 << 10, 16..=1 << 12, "After so many events in one propagation, and at each doubling, it looks for bounds that raise each other.";
    cycle_check_longest: usize = 1 << 16, 1 << 12..=1 << 20, "The doubling stops here, so that a request to stop is soon seen.";
    condense_rises: usize = 1 << 10, 16..=1 << 20, "A level in which one bound has risen so often is condensed, to save memory.";
    comfortable_bytes: u64 = 1 << 30, 0..=1 << 30, "Beyond this, constraints that can do without literals for values do so.";
    always_affordable: u64 = 1 << 10, 64..=1 << 12, "There is always room for so many literals for values.";
    portfolio_bytes: u64 = 3 << 30, 0..=1 << 40, "Further solvers of the same model are made only while all of them fit in this.";

    // The portfolio. Work is in units of about 2 µs, and the size of a model is its number of signed variables.
    portfolio_turn: u64 = 50, 1..=1 << 30, "The conflicts between two visits to the pool.";
    portfolio_alone: u64 = 1 << 13, 0..=1 << 62, "The first search is alone for so much work, so that a short run repeats on any machine.";
    portfolio_alone_by_size: u64 = 2, 0..=1 << 20, "It is alone for so much more for each unit of size, so that a large model is not lowered twice for nothing.";
    portfolio_set_up_by_size: u64 = 4, 0..=1 << 20, "Another method on the same thread waits so much more for each unit of size, to pay for its lowering.";
    portfolio_own_course: u64 = 1 << 22, 0..=1 << 62, "In a race for any solution the first search takes in no clauses for so much work, so that threads can only add luck.";
    portfolio_patience: f64 = 5000.0, 1.0..=1e12, "A method that has never succeeded is down to a quarter of its share after so much work.";
    portfolio_size: usize = 1 << 23, 0..=1 << 30, "Each thread has solvers of its own, so the further threads are this over the size, but at least one.";
    exchange_lbd: u32 = 3, 0..=100, "A clause of no greater LBD is always worth sending.";
    exchange_pair_lbd: u32 = 8, 0..=100, "Two threads that seek a proof gain from clauses up to this LBD. More threads divide it, so that none is swamped.";
    exchange_length: usize = 5, 0..=1000, "A clause that is sent has at most so many literals for each unit of the LBD allowed.";
    exchange_backlog: usize = 1 << 14, 0..=1 << 24, "A search that falls further behind than so many clauses misses the oldest.";
    leap_conflicts: u64 = 30, 1..=1 << 20, "A leap toward a much better solution is given up after so many conflicts, and grows after a solution that needed fewer.";
    leap_shrink: i64 = 4, 2..=1000, "A leap that is given up is divided by this.";

    // Core-guided search. A share is the work for each unit that branch and bound does.
    oll_least_share: f64 = 0.03, 0.001..=100.0, "The share of core-guided search after long failure.";
    oll_most_share: f64 = 1.0, 0.001..=100.0, "Its share just after a success.";
    oll_gap_parts: i128 = 8, 1..=1000, "It counts as a success to close one part in so many of the gap.";
    oll_turns: u64 = 10, 1..=1000, "The search for a core gets the conflicts of so many turns, as it starts again from the root.";
    oll_trim_conflicts: u64 = 100, 1..=1 << 20, "A core is searched again, in the other order, for as long as that shrinks it within so many conflicts.";

    // Large-neighbourhood search.
    leaps_delay: u64 = 1 << 19, 0..=1 << 62, "Leaps wait for so much work, as they are for a search that has stalled.";
    leaps_least_share: f64 = 0.2, 0.001..=100.0, "Their share after long failure.";
    leaps_most_share: f64 = 1.5, 0.001..=100.0, "Their share just after a success.";
    leaps_reach: f64 = 0.7, 0.0..=1.0, "A leap goes at most this part of the way to the bound.";
    leaps_conflicts: u64 = 1000, 1..=1 << 40, "It gets so many conflicts, and an eighth of all those before it.";
    subproblem_fewest: usize = 150, 0..=1 << 30, "A model of fewer variables is no larger than a subproblem would be.";
    subproblem_delay: u64 = 1 << 15, 0..=1 << 62, "Subproblems wait for so much work, as they add nothing to a quick proof.";
    subproblem_least_share: f64 = 0.1, 0.001..=100.0, "Their share after long failure.";
    subproblem_narrow_share: f64 = 2.0, 0.001..=100.0, "The same once the bound is near the best cost.";
    subproblem_narrow_gap: f64 = 0.01, 0.0..=1e9, "A bound within this share of the best cost is near.";
    subproblem_most_share: f64 = 10.0, 0.001..=100.0, "Their share just after a success.";
    subproblem_conflict_work: f64 = 1500.0, 1.0..=1e6, "A subproblem gets so much work for each conflict that a round in place would.";
    lns_delay: u64 = 1 << 17, 0..=1 << 62, "It waits for so much more work, as it adds nothing to a quick proof.";
    lns_least_share: f64 = 0.07, 0.001..=100.0, "Its share on even threads after long failure.";
    lns_most_share: f64 = 2.0, 0.001..=100.0, "Its share there just after a success.";
    lns_odd_least_share: f64 = 0.25, 0.001..=100.0, "Its share after long failure on odd threads, which lean toward it.";
    lns_odd_most_share: f64 = 8.0, 0.001..=100.0, "Its share there just after a success.";
    lns_long_work: u64 = 1 << 16, 0..=1 << 62, "Once it has done so much work there is no quick proof, and every thread gives it as much as the odd ones.";
    lns_least_conflicts: f64 = 50.0, 1.0..=1000.0, "The conflicts of a round at first, and while better solutions are easy.";
    lns_most_conflicts: f64 = 5000.0, 1000.0..=1e6, "The conflicts of a round after long failure.";
    lns_conflicts_shrink: f64 = 0.9, 0.1..=1.0, "A better solution multiplies the conflicts of a round by this.";
    lns_conflicts_growth: f64 = 1.003, 1.0..=10.0, "A round without one multiplies them by this.";
    lns_most_solutions: usize = 20, 1..=1000, "One round ends after so many solutions, as each may be better by just one unit.";
    lns_sideways_after: u32 = 10, 0..=1 << 30, "After so many rounds with no better solution, some move to one that is just as good.";
    lns_sideways_share: f64 = 0.3, 0.0..=1.0, "The share of the rounds that then do so.";
    lns_first_size: f64 = 0.15, 0.001..=0.99, "The share of the variables that an operator frees at first.";
    lns_most_size: f64 = 0.98, 0.001..=0.99, "The greatest share that it frees.";
    lns_first_step: f64 = 0.5, 0.0..=10.0, "A round changes the odds of being freed by this part, over the root of the rounds so far.";
    lns_least_step: f64 = 0.04, 0.0..=10.0, "The step stays above this, so that the size can follow the search.";
    lns_first_merit: f64 = 0.5, 0.0..=1.0, "The rate of success that an untried operator is credited with.";
    lns_least_merit: f64 = 0.02, 0.0..=1.0, "Added to each rate, to keep an operator that fails in the draw.";
    lns_merit_smoothing: f64 = 0.1, 0.0..=1.0, "The weight of the newest round in that rate.";
    lns_pairs_compared: usize = 6, 1..=1000, "A sideways change of order is the closest pair of so many.";
    lns_advance_bits: u32 = 6, 1..=30, "A kept task of a `cumulative` may start earlier by a power of 2 with an exponent below this.";
    lns_scope_entries: usize = 1 << 22, 0..=1 << 26, "Scopes are gathered until they have so many variables in all.";
    lns_families: usize = 3, 0..=100, "So many families of scopes, such as rows and columns, get operators of their own.";
    lns_smallest_scope: usize = 4, 2..=1000, "A smaller scope is in no family.";
    lns_family_percent: usize = 75, 0..=100, "A family takes in the next smaller size of scope if that is at least so many hundredths of the last.";
    lns_fan_out: usize = 3, 0..=100, "A connected neighbourhood grows through so many scopes of each variable.";

    // Relaxations and tours.
    relax_credit: f64 = 10_000.0, 0.0..=1e12, "The work that a relaxation may save up, which is enough for a first dive.";
    relax_weak_credit: f64 = 0.3, 0.0..=1.0, "The part of that which even a weak one may save up.";
    relax_work_between: f64 = 4.0, 0.0..=1e6, "About what the rest of the solver does between two calls of a relaxation.";
    relax_conflict_credit: f64 = 30.0, 0.0..=1e6, "The work that a relaxation earns by finding a conflict.";
    relax_strong: f64 = 0.8, 0.0..=1.0, "The search follows a relaxation that closes this part of the gap at the root.";
    relax_least_share: f64 = 0.01, 0.0..=0.99, "Even the weakest relaxation gets this part of the work, as it may grow stronger.";
    goal_expansion_depth: usize = 8, 0..=8, "A goal is written out as a sum through so many layers of equations.";
    held_karp_nodes: usize = 300, 0..=300, "A larger tour would spend too long on the literals of its edges.";
    held_karp_doubt: i32 = 4, 0..=100, "Its part of the work is its strength to this power. Learning is so weak on tours that a loose bound deserves most.";
    held_karp_momentum: f64 = 0.5, 0.0..=0.9, "So much of the last direction damps the zigzag of the subgradient steps.";
    held_karp_least_stride: f64 = 0.002, 0.0..=1.0, "An ascent ends when its steps are down to this part of the gap.";
    held_karp_rounds: usize = 8, 1..=1000, "The rounds of an ascent below the root, which starts from its parent's penalties.";
    held_karp_patience: usize = 2, 1..=1000, "The stride is halved after so many rounds with no better bound.";
    held_karp_root_rounds: usize = 50, 0..=10_000, "The first ascent at the root has so many more rounds.";
    held_karp_node_rounds: usize = 10, 0..=1000, "It also has so many more for each node.";
    held_karp_root_patience: usize = 50, 1..=10_000, "So many further rounds at the root add one to the patience.";
    held_karp_root_decay: f64 = 0.666_666_666_7, 0.0..=1.0, "Each ascent at the root has this part of the further rounds of the last.";
    tour_nodes: usize = 1024, 0..=1024, "The table of costs for a tour of more nodes would be too large.";

    // Lowering.
    count_distinct_values: u64 = 64, 0..=1024, "Distinct values are counted value by value if the items have at most so many each, or fewer than there are items.";
    lookup_options: u64 = 3 << 19, 0..=3 << 20, "The options that encoded lookups may have in all. It is enough for a tour of 1,024 nodes and half as much again.";
    lookup_small: u64 = 16, 0..=1024, "A lookup or table of this size is encoded, however many there are.";
    lookup_cells: u64 = 16, 1..=1024, "So many cells of a table cost about as much as one option.";
    table_few_uses: u64 = 4, 0..=64, "A table with no more uses is encoded, as that costs only a few times its own size.";
    all_different_rounds: usize = 3, 0..=100, "Fixed values are taken from their neighbours' domains at most so many times over.";
    grid_cells: u64 = 1024, 0..=1 << 14, "An index into a grid of at most so many cells is tied to its row and column value by value.";
    longest_copied_sum: usize = 4, 1..=64, "A longer sum gets a variable of its own if several expressions read it.";
    precedence_steps: usize = 200, 0..=10_000, "The search for a chain between two variables follows at most so many inequalities.";
    widest_channelled: u64 = 128, 0..=1024, "An equation of two variables links their values too, if neither spans more than this.";
    member_values: u64 = 64, 0..=1024, "Membership is stated value by value, as well as by bounds, for a domain of at most this size.";
    clique_budget: usize = 5_000_000, 0..=1 << 30, "Each of the two passes that seek cliques of `!=` may look at so many neighbours.";
    clique_smallest_first: usize = 3, 3..=1000, "If the largest clique is smaller, the pairs stay as they are.";
    clique_smallest_further: usize = 4, 3..=1000, "A further clique is worth an `all_different` from this size on.";
    weight_table_steps: u64 = 1 << 20, 0..=1 << 24, "A weight is tabulated if that takes at most so many evaluations of an expression.";
    weight_table_rows: usize = 1 << 21, 0..=1 << 22, "Weights are tabulated while the tables so far have fewer rows than this.";

    // Propagators.
    all_different_small: u64 = 256, 0..=4096, "A domain gets literals if it has at most so many values, or twice as many as there are items.";
    all_different_plain: usize = 64, 0..=1 << 20, "In a permutation of no more items, Hall intervals find too little that the clauses miss.";
    all_different_eager: usize = 1024, 0..=1 << 14, "Hall intervals move every item for each that is fixed, so more items than this get them only at the root.";
    matching_fewest: usize = 3, 3..=65, "With fewer items, a Hall set tells nothing new.";
    at_most_one_paired: usize = 16, 1..=256, "At most one of so few literals is a clause for each pair.";
    one_hot_values: u64 = 64, 0..=1024, "A one-hot encoding scans all the values at each run, so it is for at most so many.";
    constraint_literals: u64 = 1 << 20, 1 << 10..=1 << 21, "One constraint makes at most so many literals for values.";
    not_equal_in_clauses: u64 = 64, 0..=1024, "A `!=` of two terms becomes clauses up to this width. Literals are shared among constraints, and clauses are not.";
    not_equal_pair_width: u64 = 512, 0..=4096, "Up to this width its terms get literals for their values.";
    not_equal_sum_width: u64 = 64, 0..=1024, "The same for a `!=` of more terms.";
    not_equal_headroom: u64 = 64, 1..=1024, "A wider term gets literals only if there is room for so many times as many.";
    element_result_width: u64 = 64, 0..=1024, "A result no wider than this, or than its table is long, gets a literal for each value.";
    element_channels: u64 = 1024, 0..=1 << 16, "Values pass between variable options and the result if there are at most so many pairs of the two.";
    table_cells_in_clauses: usize = 1 << 16, 0..=1 << 22, "A table of more cells gets a propagator in place of clauses.";
    regular_moves_in_clauses: usize = 1 << 20, 0..=1 << 21, "An unrolled automaton of more arcs gets a propagator in place of clauses.";
    widest_creeping: u64 = 1 << 16, 1 << 8..=1 << 20, "Bounds that move by single steps through a wider domain take too long to meet.";
    smallest_cut: u64 = 64, 2..=1024, "A wide maximum or element loses at least one part in so many of its domain, or nothing.";
    paired_tasks: usize = 200, 0..=1000, "More tasks get a timetable in place of a Boolean for each pair.";
    eager_tasks: usize = 2048, 0..=1 << 14, "A placed task can move all others, so more tasks than this move lazily, and their sets are studied only at the root.";
    energy_ends: usize = 64, 1..=1 << 14, "Overload checking takes quadratic time, so it tries at most so many ends of spans.";
    backoff_runs: u32 = 8, 1..=1 << 14, "Each so many fruitless runs of a redundant propagator lengthen its pause by one call.";
    backoff_longest: u32 = 256, 0..=1 << 14, "Its longest pause, in calls.";

    // Explaining why there is no solution.
    mus_first_turn: u64 = 500, 1..=1 << 30, "The conflicts that each of the two solvers first gets for a question. They double in each round.";
    mus_guess_conflicts: u64 = 1000, 0..=1 << 40, "What a question may cost whose answer is not needed for a minimal conflict.";
    mus_growth_percent: usize = 50, 0..=1000, "A conflict may have so many hundredths more rules if that spares a statement.";
    repair_most_conflicts: usize = 50, 1..=1 << 20, "The search for rules to drop starts from at most so many disjoint conflicts.";
    repair_conflicts: u64 = 50_000, 0..=1 << 62, "Its core-guided step may spend so many conflicts.";
    repair_work: u64 = 2_000_000, 8..=1 << 62, "Each of its other steps may spend so much work, unless a time limit allows more.";

    // The linear relaxation.
    lp_most_size: usize = 4_000_000, 0..=1 << 30, "The nonzeros that the relaxation may have. Rules beyond them are left out of it.";
    lp_delay: u64 = 1 << 16, 0..=1 << 40, "Unless the objective is a sum, it waits so much work, as it then seldom adds to a quick proof.";
    lp_delay_by_size: u64 = 4, 0..=1 << 20, "It then waits so much more for each 16 terms of the model, to pay for setting it up.";
    lp_part_model_size: u64 = 1 << 17, 0..=1 << 40, "In a model of at most this size, the first search has the rows of the relaxation that are on the objective's columns.";
    lp_part_doubt: i32 = 2, 1..=100, "Their share of its work is the part of the gap that they close at the root, to this power.";
    lp_part_size: usize = 10_000, 0..=1 << 30, "It goes without them if they have more nonzeros.";
    lp_solve_work: u64 = 10_000, 1..=1 << 30, "The work of a solve at the root before other methods get a turn. One in the tree may take 16 times as much.";
    lp_conflict_work: u64 = 20, 1..=1 << 20, "Where each node solves it, an allowance of one conflict stands for so much work.";
    lp_doubt: i32 = 24, 1..=100, "Beside another search, it gets a share of its strength to this power: learning does better unless it is very tight.";
    lp_weak_share: f64 = 0.03, 0.001..=100.0, "The share of branch and cut after long failure.";
    lp_strong_share: f64 = 3.0, 0.001..=100.0, "The same if the relaxation is strong and small.";
    lp_most_share: f64 = 5.0, 0.001..=100.0, "Its share just after a success.";
    lp_first_share: f64 = 24.0, 0.001..=100.0, "Its share until its first dive and its first cuts are done.";
    lp_fading_work: f64 = 4e5, 1.0..=1e18, "That share is halved after so much work, and goes on falling, so that learning is not starved.";
    lp_first_work: u64 = 1 << 21, 0..=1 << 40, "That share ends after so much work in any case.";
    lp_idle_work: u64 = 3 << 16, 0..=1 << 40, "It also ends after so much work in which the best bound has hardly risen.";
    lp_idle_share: f64 = 0.3, 0.001..=100.0, "The rest of that first work then goes at this share.";
    lp_gap_parts: f64 = 100.0, 1.0..=1e9, "It counts as a success to close one part in so many of the gap.";
    lp_narrow_gap: f64 = 0.25, 0.0..=1e9, "A relaxation is strong only if its bound is within this share of the best cost.";
    lp_most_searched: usize = 10_000, 0..=1 << 30, "With more open columns, a node costs too much for a tree search to pay.";
    lp_stage_work: u64 = 10_000, 1..=1 << 30, "The work of a dive, a neighbourhood or a probe in the first round. It doubles with each.";
    lp_tree_turns: u64 = 4, 1..=1 << 10, "The whole tree gets so many times as much.";
    lp_dive_conflicts: u64 = 20, 1..=1 << 30, "A dive is given up after so many conflicts.";
    lp_cut_rounds: usize = 200, 0..=1 << 20, "The most rounds of cuts in a row.";
    lp_cut_patience: usize = 3, 1..=1000, "Cutting stops if so many rounds gain too little.";
    lp_cut_gain: f64 = 0.02, 0.0..=1.0, "The share of the gap that those rounds must close.";
    lp_reliability: u32 = 2, 0..=1000, "A pseudo-cost is trusted once it rests on so many branches.";
    lp_strong_trials: usize = 8, 1..=1000, "The most columns that are tried for one decision.";
    lp_strong_pivots: u64 = 30, 1..=1 << 20, "The most pivots for one side of such a trial.";
} }
