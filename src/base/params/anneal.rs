//! The tuned numbers of simulated annealing.

use super::numbers;

numbers! { AnnealParams {
    anneal_first_merit: f64 = 1.5, 0.01..=100.0, "Its work for each unit of learning's, in its first run.";
    anneal_most_merit: f64 = 10.0, 0.01..=100.0, "The same while its runs improve, and no other engine is ahead.";
    anneal_fading_work: f64 = 4e6, 1.0..=1e18, "That is halved after so much work, and goes on falling toward 1.";
    anneal_least_merit: f64 = 0.03, 0.01..=100.0, "The same after long failure.";
    anneal_stall_loss: f64 = 2.0, 1.0..=100.0, "A run that does not beat the runs before divides its share by this.";
    anneal_tight_gap: f64 = 0.15, 0.0..=1e9, "Once the bound is within this share of the best cost, its lag is measured against that gap.";
    anneal_narrow_gap: f64 = 0.01, 1e-9..=1.0, "A bound within this share of the best cost is near.";
    anneal_narrow_merit: f64 = 1.0, 0.01..=100.0, "Its work for each unit of learning's at most, once the bound is near.";
    anneal_patience: u64 = 1 << 17, 1..=1 << 40, "Where the cost is a rule, so much work in vain quarters its share.";
    anneal_fast_pace: f64 = 0.015, 0.0..=1.0, "A bound that closes this share of the gap in a turn is rising fast.";
    anneal_pace_memory: f64 = 0.7, 0.0..=1.0, "Such a rise counts for this much a turn later.";
    anneal_yielding_merit: f64 = 0.3, 0.01..=100.0, "Its work for each unit of learning's while the bound rises fast, and in its first run on yes or no.";
    anneal_most_terms: usize = 1 << 23, 0..=1 << 28, "A network of more terms would take too long to build.";
    anneal_inlined_terms: usize = 4, 1..=64, "A longer sum with several readers gets a cell of its own.";
    anneal_widest_table: usize = 1100, 4..=1 << 16, "A function of more joint values is not made a table.";
    anneal_widest_lookup: usize = 1 << 12, 4..=1 << 20, "The same for a function of one variable.";
    anneal_directions: usize = 3, 0..=8, "Moves follow the lines of so many strides.";
    anneal_longest_run: u32 = 7, 2..=64, "So many neighbours in an array may be exchanged at once.";
    anneal_longest_chain: u32 = 3, 0..=16, "So many decisions may make way in a Kempe chain.";
    anneal_return_reward: f64 = 0.2, 0.0..=1.0, "A move back to a recent value leads nowhere new, so it counts for this much.";
    anneal_greed: f64 = 0.8, 0.0..=4.0, "A kind of move is drawn in proportion to this power of its success.";
    anneal_move_memory: f64 = 0.9, 0.0..=1.0, "So much of its record is kept each time that the odds are set.";
    anneal_adapt_sweeps: u64 = 32, 1..=1 << 20, "The odds are set after so many sweeps.";
    anneal_level_reward: f64 = 0.05, 0.0..=1.0, "The success of a kept move that changes no energy.";
    anneal_most_reward: f64 = 3.0, 1.0..=1e6, "Otherwise it is the change in temperatures, up to this.";
    anneal_focus: f32 = 0.5, 0.0..=1.0, "This share of the moves starts at a variable of a broken rule.";
    anneal_mending_focus: f32 = 0.9, 0.0..=1.0, "The same while the cost has no price.";
    anneal_visit_moves: u64 = 20, 1..=1 << 10, "So many moves in a row start at one variable, whose cells are then in the cache.";
    anneal_shortest_sweep: u64 = 256, 1..=1 << 20, "The weights change after a sweep, which has a move for each decision but at least so many.";
    anneal_longest_sweep: u64 = 1 << 12, 1..=1 << 20, "It has at most so many.";
    anneal_leaving: f64 = 0.25, 0.0..=0.99, "So much of a run must pass before the solutions in it count as its own.";
    anneal_least_weight: f32 = 8.0, 0.01..=1e6, "The least price of breaking a rule by a typical step, in temperatures.";
    anneal_weight_rise: f32 = 0.05, 0.0..=10.0, "A broken rule's weight rises by this share in each sweep.";
    anneal_weight_fall: f32 = 0.005, 0.0..=1.0, "All fall by this share after a sweep that ends with none broken.";
    anneal_weight_drift: f32 = 0.0005, 0.0..=1.0, "They fall by this share after any other sweep.";
    anneal_rule_cooling: f64 = 0.6, 0.0..=1.0, "In temperatures, rules get dearer by this power of the cooling.";
    anneal_whole_moves: u32 = 5, 0..=20, "One move in 2 to this power is never cut short for the rules that it breaks.";
    anneal_peak_memory: f32 = 0.99, 0.0..=1.0, "The price at which the others are cut short fades by this in each sweep.";
    anneal_priced_share: f64 = 0.5, 0.0..=2.0, "If fewer of the decisions bear on the cost, beating it is a rule.";
    anneal_samples: usize = 2000, 1..=1 << 20, "So many random moves show the sizes of changes in cost.";
    anneal_small_share: f64 = 0.02, 0.0..=0.99, "A small change is larger than this share of them.";
    anneal_large_share: f64 = 0.9, 0.0..=0.99, "The same for a large one.";
    anneal_warm: f64 = 0.13, 1e-6..=1e3, "The temperature at which a rule's weight counts as it is, in large changes.";
    anneal_hot: f64 = 2.0, 1.0..=1e3, "A run starts so many times hotter.";
    anneal_cold: f64 = 0.11, 1e-6..=1e3, "The temperature at which it ends, in small changes.";
    anneal_first_run: u64 = 1 << 15, 1..=1 << 40, "The least work of the first run.";
    anneal_first_run_by_size: u64 = 48, 0..=1 << 20, "The same for each decision.";
    anneal_growth: f64 = 3.0, 1.0..=100.0, "Each run is so many times as long as the last.";
    anneal_stretch: f64 = 60.0, 0.0..=1e9, "The next run is the last if the time left is less than so many times this one's.";
    anneal_repeatable: u64 = 1 << 16, 0..=1 << 40, "No run follows the clock before one of this much work has ended.";
    anneal_spare_time: f64 = 0.025, 0.0..=0.9, "The last run leaves this share of its time, in which the others polish its result.";
    anneal_fluid: f64 = 0.01, 1e-9..=1.0, "It cools twice as fast while this share of the random changes is kept though it costs more.";
    anneal_most_haste: f64 = 5.0, 1.0..=100.0, "It never cools more than so many times as fast.";
} }
