//! The tuned numbers of every engine but lazy clause generation.
//!
//! Sizes of representations, tolerances, the weights by which work is counted, and the limits on which a shard's
//! cubes or a trace depend are constants beside their code.

use super::numbers;

numbers! { SolveParams {
    solve_lcg_turn: u64 = 1 << 14, 32..=1 << 30,
        "The work of lazy clause generation's first turn: a few milliseconds.";
    solve_bitset_turn: u64 = 1 << 16, 1..=1 << 40, "The same for the bitset search, whose nodes are cheap.";
    solve_backtrack_turn: u64 = 1 << 8, 1..=1 << 40,
        "The same for backtracking, which wins only where solutions are easy.";
    solve_wcsp_turn: u64 = 1 << 15, 1..=1 << 40,
        "The same for the weighted search, on a sum that learning can bound too.";
    solve_wcsp_lead_turn: u64 = 1 << 19, 1..=1 << 40,
        "Its first turn on weights and tables, which learning bounds poorly.";
    solve_longest_turn: u64 = 1 << 15, 1 << 10..=1 << 40,
        "Turns double up to this, for engines that go on just where they paused.";
    solve_local_delay: u64 = 1 << 16, 0..=1 << 40,
        "In an optimisation, local search waits until learning has done this much work, which ends most small models.";
    solve_table_ratio: usize = 16, 0..=1 << 16,
        "A graph is mostly tables if it has so many entries for each expression.";
    solve_widest_backtracked: u64 = 1 << 12, 0..=1 << 62,
        "Backtracking steps through a domain's values, so on a wider one an operation may never end.";
    solve_few_assignments: u64 = 1 << 16, 0..=1 << 40,
        "A component with no more assignments is counted at once, on one thread.";
} }

numbers! { BacktrackParams {
    backtrack_batch: u64 = 64, 1..=1 << 16,
        "Operations are reported so many at a time, which spares the shared counter.";
    backtrack_shared_steps: i64 = 1 << 25, 1 << 25..=1 << 40,
        "Each factor lists all that it reads. Past this total, the search would outgrow its model.";
    backtrack_clique_pairs: usize = 1 << 21, 0..=1 << 26,
        "The pairs that all `all_different`s may be split into. One that does not fit stays whole.";
    backtrack_small_domain: u64 = 64, 4..=1 << 12,
        "Arc consistency pays only between domains of so many values. Larger ones are halved.";
    backtrack_choice_window: usize = 2048, 1..=1 << 30,
        "The variables that dom/wdeg compares, so that a node's cost does not grow with the model.";
    backtrack_longest_pruned: usize = 1024, 0..=1 << 15,
        "In a longer `all_different` only one item is pruned, as all would put n² changes on the trail.";
    backtrack_values_per_item: u64 = 4, 0..=64,
        "With more values for each item, none is likely to have just one place left.";
    backtrack_table_words: usize = 1 << 24, 0..=1 << 31,
        "The words that all tables of supports may take: 128 MB.";
    backtrack_largest_table: usize = 1 << 15, 0..=1 << 24,
        "The words of one such table. A larger one would be mostly unread.";
    backtrack_wide_questions: u64 = 1 << 14, 1 << 8..=1 << 24,
        "The ranges that bisection tries in a domain too wide to settle exactly.";
    backtrack_last_questions: u64 = 512, 0..=1 << 20,
        "The ranges tried for a factor's last open variable, which may settle the factor.";
    backtrack_shaving_questions: u64 = 64, 0..=1 << 20,
        "The ranges tried for each variable of a global that has no rule to narrow by.";
    backtrack_widest_shaved: usize = 40, 0..=1 << 20,
        "A global of more variables is only checked, as shaving is quadratic.";
    backtrack_patience: u32 = 64, 2..=1 << 10,
        "After so many improvements the gap is halved instead, as it may be 10^12 steps wide.";
    backtrack_most_boxes: usize = 1000, 0..=1 << 20,
        "Boxes are compared two by two, so only this many are looked at.";
    backtrack_weights_tried: u64 = 1024, 1..=1 << 20,
        "A weight with at most so many assignments left is bounded by trying them all.";
} }

numbers! { BitsetParams {
    bitset_most_blocks: usize = 32, 0..=32,
        "A node of more blocks costs more to copy than a trail costs to undo.";
    bitset_solo_operations: u64 = 1 << 19, 0..=1 << 40,
        "Further threads start after so many nodes, so a short run repeats exactly.";
    bitset_most_steps: u64 = 1 << 25, 0..=1 << 32,
        "The evaluations that filling the tables may take: about 0.1 s.";
    bitset_batch_blocks: usize = 512, 1..=1 << 12,
        "The blocks in a full batch. Two levels then fit the first-level cache.";
    bitset_tree_blocks: usize = 1 << 15, 1 << 10..=1 << 24,
        "The blocks in all levels together, as threads hold many trees.";
    bitset_batch_growth: u64 = 256, 1..=1 << 20,
        "Batches grow by a node for so many visited, so little is wasted before an early solution.";
    bitset_slice_blocks: usize = 1 << 15, 1..=1 << 20,
        "A slice of work ends after so many blocks: tens of microseconds.";
    bitset_slice_rows: usize = 1 << 14, 1..=1 << 20, "It also ends once its solutions take so many rows.";
    bitset_waiting_rows: usize = 1 << 16, 1..=1 << 24,
        "A job rests while so many rows of solutions wait, so memory stays flat.";
    bitset_spare_jobs: usize = 32, 0..=1 << 10,
        "Room for the resting jobs that halving leaves, besides two for each worker.";
    bitset_slices_per_turn: usize = 8, 1..=1 << 10,
        "Workers visit the list of jobs after so many slices, to keep its lock quiet.";
} }

numbers! { WcspParams {
    wcsp_and_or_turn: u64 = 1 << 20, 1..=1 << 22,
        "The effort of AND/OR search's first turn, in steps of about 1 ns.";
    wcsp_edac_turn: u64 = 1 << 20, 1..=1 << 22, "The same for soft arc consistency.";
    wcsp_report_effort: u64 = 1 << 26, 1 << 10..=1 << 40,
        "Soft arc consistency pauses after so much effort, to report.";
    wcsp_report_ratio: u64 = 100, 0..=1 << 20,
        "A report reads the graph, so it waits for this effort for each expression.";
    wcsp_room: usize = 1 << 26, 0..=1 << 30,
        "The entries of the tables that elimination and mini-buckets make: 512 MB.";
    wcsp_elimination_work: f64 = 4096.0, 0.0..=1e12,
        "A part is eliminated at once if that visits no more assignments for each variable.";
    wcsp_counting_work: f64 = 1e9, 0.0..=1e12,
        "Counting by elimination beats listing, so it may visit so many.";
    wcsp_two_neighbours: usize = 1 << 17, 0..=1 << 26,
        "A variable of two neighbours is eliminated if the three have no more assignments.";
    wcsp_wide_gap: i64 = 3, 1..=100, "A search whose gap is so many times as wide gets the handicap twice.";
    wcsp_handicap: u64 = 4, 1..=64, "The search with the weaker bound gets so many times less effort.";
    wcsp_trws_start: u64 = 8, 0..=1 << 20, "TRW-S runs once, at the first turn as long as so many sweeps.";
    wcsp_trws_sweeps: u64 = 300, 0..=1 << 16, "It makes at most so many sweeps, as it converges slowly.";
    wcsp_largest_bucket: usize = 1 << 26, 1..=1 << 30, "No mini-bucket has more assignments.";
    wcsp_bucket_passes: usize = 64, 1..=1 << 16,
        "The first guess at a mini-bucket's size is a variable's share of the turn over this.";
    wcsp_exact_bonus: usize = 4, 1..=1 << 10, "Exact buckets end the search, so they may take so many turns.";
    wcsp_cache_share: usize = 8, 1..=1 << 10,
        "AND/OR search remembers one result for so many entries of room.";
    wcsp_order_share: u64 = 8, 2..=1 << 10,
        "One part in so many of its turn seeks a better order of elimination.";
    wcsp_order_gain: f64 = 0.8, 0.0..=0.99,
        "A new order forfeits what is remembered, so it must cut the work to this.";
    wcsp_low_noise: u64 = 20, 0..=1000,
        "A third of the orders misjudge fills by up to this percentage, to differ.";
    wcsp_high_noise: u64 = 50, 0..=1000, "Another third do so by up to this.";
    wcsp_buckets_tried: usize = 32, 1..=1 << 16,
        "A table tries to join only the latest mini-buckets, lest time be quadratic.";
    wcsp_trws_batch: usize = 10, 1..=100, "TRW-S judges its gain after so many sweeps.";
    wcsp_trws_gain: i64 = 50, 1..=1 << 20,
        "It ends when they close less than one part in so many of the gap.";
    wcsp_trws_lag: i64 = 4, 1..=100,
        "It also ends if it lags the known bound by one part in so many of that gain.";
    wcsp_fill_neighbours: usize = 64, 0..=1 << 10,
        "A variable with more neighbours could never be eliminated, so its fill is not worked out.";
    wcsp_fill_steps: u64 = 1 << 26, 0..=1 << 40,
        "A large and wide graph gains little from a careful order after so many steps.";
    wcsp_fill_neighbours_late: usize = 12, 0..=1 << 10, "The limit on neighbours from then on.";
    wcsp_edac_moves: usize = 30, 0..=1 << 16,
        "With fine costs a fixed point may be far, so a propagation makes so many moves for each table.";
    wcsp_wide_entries: usize = 256, 0..=1 << 20,
        "A table of three or more open variables waits until it has so few entries left.";
    wcsp_values_tried: usize = 10, 1..=1 << 12,
        "A larger domain is halved, and a smaller one tried by value.";
    wcsp_choice_window: usize = 2000, 1..=1 << 30,
        "The variables compared for a decision, so that a node's cost is bounded.";
    wcsp_probe_backtracks: u64 = 1 << 14, 1..=1 << 40,
        "The most backtracks of a probe, after which the bound may rise.";
    wcsp_open_nodes: usize = 1 << 20, 0..=1 << 30,
        "With more open nodes, probes run for as long as they may, which bounds memory.";
    wcsp_replay_share: u64 = 10, 1..=1 << 10,
        "Probes lengthen when more than one node in so many is a replayed decision.";
    wcsp_most_different: usize = 16, 0..=1 << 10,
        "A longer `all_different` is better left to learning, which bounds an objective too.";
    wcsp_most_different_weighted: usize = 100, 0..=1 << 10, "The same beside weights.";
    wcsp_most_values: u64 = 1 << 12, 0..=1 << 16, "A graph with a larger domain does not suit tables.";
    wcsp_most_values_in_all: u64 = 1 << 22, 0..=1 << 28,
        "Each value has a meaning, a cost and supports, in each search.";
    wcsp_narrow_table: usize = 1 << 20, 0..=1 << 26,
        "The entries of a table of up to three variables, or of a weight.";
    wcsp_wide_table: usize = 1 << 12, 0..=1 << 26,
        "Those of any other, as such rules propagate better than their tables.";
    wcsp_most_entries: usize = 1 << 26, 0..=1 << 30, "The entries of all tables: 512 MB.";
    wcsp_tabulation_work: usize = 1 << 28, 0..=1 << 31, "The evaluations that filling them may take.";
    wcsp_uncut_sum: usize = 256, 1..=1 << 20,
        "In a term that is too wide, a sum of more assignments becomes a chain.";
    wcsp_chain_link: usize = 1 << 20, 0..=1 << 24, "The entries of one table of such a chain.";
    wcsp_chain_entries: usize = 1 << 24, 0..=1 << 30, "The entries of all chains.";
} }

numbers! { LocalParams {
    local_progress: u128 = 32, 2..=1 << 20,
        "The violation must fall by one part in so many to count as progress.";
    local_report_share: u64 = 8, 1..=1 << 20,
        "A report reads the graph, so one waits a unit of work for so many expressions.";
    local_groups_tried: usize = 8, 0..=1 << 10,
        "So many of a variable's `all_different`s are tried for a tight one.";
    local_dense_span: u64 = 8, 0..=64,
        "With more values for each item, an `all_different` counts them in a hash map.";
    local_tight_percent: usize = 150, 0..=800,
        "With no more values for 100 items, the empty ones are too rare to meet by chance, and are listed.";
    local_few_operands: usize = 2, 0..=16,
        "An expression with no more operands is worked out afresh, with no running total.";
    local_longest_look: usize = 256, 1..=1 << 16, "So many operands are looked at for one that can help.";
    local_blind_odds: u8 = 32, 1..=255,
        "Once in so many times any operand will do, so no variable is out of reach.";
    local_long_agenda: usize = 256, 64..=1 << 30,
        "With more broken rules the newest are preferred, as their counts are in the cache.";
    local_newest: usize = 4, 1..=64, "So many count as the newest.";
    local_old_odds: u8 = 8, 1..=255, "Once in so many times any broken rule is drawn all the same.";
    local_levels: u32 = 4, 1..=6, "Distances are combined through so many levels of connectives.";
    local_few_parts: usize = 6, 0..=32, "A connective of more parts only counts those that fail.";
    local_descents: usize = 8, 1..=64, "So many descents look for the variables to blame for a condition.";
    local_item_descents: usize = 2, 1..=64, "The same for a clash in an `all_different`.";
    local_gap_descents: usize = 4, 1..=64, "The same for two variables that must stay apart.";
    local_stuck_weight: u32 = 8, 0..=1 << 20, "A rule of more weight is stuck.";
    local_shake_odds: u32 = 32, 1..=1 << 20, "One try in so many to mend a stuck rule ends in a random move.";
    local_item_odds: u8 = 32, 1..=255,
        "One level move in so many is refused for a clash, lest the walk circle in a trap.";
    local_gap_odds: u8 = 10, 1..=255, "The same for two variables that must stay apart.";
    local_narrow: usize = 128, 16..=1 << 16, "A domain that spans no more values has all of them priced.";
    local_values_per_gap: usize = 4, 2..=64,
        "So has one with no more for each disequality, as one pass prices them all.";
    local_samples: usize = 48, 1..=1 << 12, "So many values of a wider domain are priced.";
    local_trials: usize = 12, 1..=1 << 10,
        "So many of the cheapest values are tried on the other rules, which is dearer.";
    local_partners: usize = 6, 0..=1 << 10, "So many variables are tried for an exchange of values.";
    local_memory: usize = 10, 1..=1 << 16,
        "The rises of weight in force. Too few leave traps, and too many mislead.";
    local_memory_percent: usize = 250, 0..=1000, "So many more stay for 100 broken rules.";
    local_spell: u64 = 256, 1..=1 << 30,
        "Deep traps need more, so the memory doubles for spells of so many rises.";
    local_doublings: u32 = 5, 0..=10, "It doubles at most so often.";
    local_long_stall: u64 = 1 << 21, 1..=1 << 40,
        "The work without progress after which local search on its own gives up.";
    local_stall_per_assignment: u64 = 1 << 10, 1..=1 << 20,
        "A tiny model gets no more for each of its assignments.";
    local_stall_per_expression: u64 = 4, 0..=1 << 10, "A huge one gets at least this for each expression.";
    local_large: u64 = 50_000, 1 << 10..=1 << 40,
        "From this size on, a complete search takes longer to set up than local search to try.";
    local_many_variables: usize = 20_000, 0..=1 << 30,
        "On an optimisation of fewer variables, the complete searches improve faster.";
    local_lead_turn: u64 = 8, 1..=1 << 10, "When it goes first, its turn is so many times that size.";
    local_lead_stall: u64 = 16, 1..=1 << 10, "It then stalls for at most half of this for each expression.";
    local_rival_turn: u64 = 2, 0..=1 << 10,
        "The others' first turns are then at least this for each expression.";
    local_share: u64 = 4, 1..=32, "Otherwise its turn is one part in so many of learning's.";
    local_poor_share: u64 = 32, 1..=32, "The same on a model that does not promise well.";
    local_poor_wait: u64 = 16, 0..=1 << 10, "There it first waits for this much work for each expression.";
    local_stall_share: u64 = 32, 1..=1 << 10, "Its first stall is one part in so many of learning's turn.";
    local_most_merit: f64 = 3.0, 0.01..=100.0,
        "In an optimisation, its work for each unit of learning's just after it has found a solution.";
    local_least_merit: f64 = 0.1, 0.01..=100.0, "The same after long failure.";
    local_patience: u64 = 1 << 18, 1..=1 << 40, "The work of failure that halves its share, at first.";
    local_variables_per_equation: usize = 4, 0..=1 << 10,
        "With fewer variables for each equation, a model does not promise well.";
} }
