//! The tuned numbers of local search for schedules.

use super::numbers;

numbers! { ScheduleParams {
    // Reading the graph.
    schedule_most_modes: usize = 256, 1..=1 << 10, "A graph is no schedule if a task's choices have more combinations.";
    schedule_free_values: u64 = 16, 1..=256, "A variable of no task is searched as a choice if it has no more values. A wider one is kept low.";
    schedule_reading_steps: usize = 1 << 25, 0..=1 << 31, "The most evaluations for listing modes, and for trying rules at each time.";
    schedule_side_rules: usize = 16, 0..=1 << 20, "A graph is no schedule if it has more other rules for each claim on a resource.";

    // Its share of the work, in units of about 2 µs.
    schedule_few_variables: usize = 200, 0..=1 << 30, "A graph with fewer variables, or with a hint, is first left to the other engines.";
    schedule_most_merit: f64 = 4.0, 0.01..=100.0, "Its merit just after an improvement.";
    schedule_least_merit: f64 = 0.1, 0.01..=100.0, "Its merit after long failure.";
    schedule_merit_decay: f64 = 0.8, 0.0..=1.0, "Each better solution from another engine multiplies its merit by this, as does each turn before its first.";
    schedule_stall: f64 = 1e-4, 0.0..=1e6, "A stall of so much work, times the fourth power of the count of claims, halves its merit.";
    schedule_longest_stall: f64 = 5e6, 1e3..=1e15, "So does a stall of this much work, unless the last improvement took more.";
    schedule_turn: u64 = 1 << 13, 1..=1 << 40, "The work of a turn of one of its own searches, if several suit.";
    schedule_second_weight: f64 = 0.3, 0.001..=100.0, "The shares of all but the most promising search are multiplied by this.";
    schedule_share_decay: f64 = 0.7, 0.01..=1.0, "A turn with an improvement multiplies the shares of the other searches by this.";
    schedule_least_share: f64 = 0.25, 0.001..=1.0, "No search has a smaller share, where the last to improve has 1.";

    // Decoding.
    schedule_dense_length: i64 = 24, 0..=1 << 10, "If claims are no longer on average, a resource keeps a load for each time.";
    schedule_short_rule: usize = 64, 0..=1 << 20, "A rule of no more expressions is obeyed while a list is decoded, by starting later.";
    schedule_unscheduling: usize = 8, 0..=1 << 10, "To mend maximal lags, each activity may be taken back so many times on average.";
    schedule_noise: f64 = 0.5, 0.0..=4.0, "A random list moves each latest start by up to this part of the schedule's length.";

    // Tabu search and path relinking.
    schedule_tenure: u64 = 3, 1..=1 << 10, "A reversed pair stays so for between one and four times so many iterations.";
    schedule_mode_tenure: u64 = 10, 0..=1 << 10, "A mode that was left is tabu for so many more.";
    schedule_patience: u64 = 25, 1..=1 << 20, "A run ends after so many iterations for each activity with no improvement.";
    schedule_lag_passes: usize = 12, 1..=1 << 10, "A move is refused if maximal lags still delay activities after so many passes.";
    schedule_decoding_period: u64 = 8, 1..=1 << 20, "If the graph leaves something out, a schedule that sets no record is decoded once in so many iterations.";
    schedule_steering_period: u64 = 16, 1..=1 << 20, "Broken side rules change the urgencies once in so many iterations.";
    schedule_easing: f64 = 0.001, 0.0..=1.0, "After two such periods with none broken, the urgencies fall by this part of the makespan.";
    schedule_relinking_size: usize = 6, 2..=1 << 10, "The first population of path relinking.";
    schedule_relinking_epoch: u64 = 60, 1..=1 << 30, "The runs of its first epoch.";
    schedule_relinking_spread: f64 = 0.3, 0.0..=1.0, "Its members at first keep this part of the founders' distance.";

    // The genetic algorithm.
    schedule_genetic_size: usize = 80, 2..=1 << 16, "The first population of the genetic algorithm.";
    schedule_genetic_epoch: u64 = 1500, 1..=1 << 30, "The children of its first epoch, for each activity.";
    schedule_genetic_spread: f64 = 0.4, 0.0..=1.0, "Its members at first keep this part of the founders' distance.";
    schedule_tournament: usize = 2, 1..=100, "A parent is the best of so many members.";
    schedule_peak_trials: usize = 3, 1..=100, "A peak is the busiest of so many windows.";
    schedule_mutations: usize = 2, 0..=100, "A child has up to so many activities shifted.";

    // Annealing.
    schedule_cooling: u64 = 40, 1..=1 << 30, "The moves of the first cooling, for each activity.";
    schedule_first_heat: f64 = 0.3, 1e-6..=100.0, "The first temperature, as a part of the median loss by a move.";
    schedule_last_heat: f64 = 0.03, 1e-6..=100.0, "The last temperature, likewise.";
    schedule_critical_moves: f64 = 0.8, 0.0..=1.0, "This part of the moves is on the waits that lead to a costly or late activity.";
} }
