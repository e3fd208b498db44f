//! The tuned numbers of the search for routes, and of their bounds.

use super::numbers;

numbers! { RoutingParams {
    routing_most_nodes: usize = 4096, 0..=4096, "The tables of costs for more stops would be too large.";
    routing_most_cells: usize = 1 << 26, 0..=1 << 28, "So would those of vehicles that differ, beyond so many arcs in all.";
    routing_most_operands: usize = 1 << 24, 0..=1 << 28, "Side rules with more operands would be too slow to follow.";
    routing_most_studied: usize = 1 << 16, 0..=1 << 24, "The stops that each side rule speaks of are sought if there are no more rules.";
    routing_lead: f64 = 3.0, 0.0..=1e6, "The complete searches wait for so much work for each arc of each vehicle, as setting them up takes long.";
    routing_most_merit: f64 = 20.0, 0.01..=100.0, "Its work for each unit of learning's, while its runs improve.";
    routing_unpriced_merit: f64 = 2.0, 0.01..=100.0, "The same if the arcs have no costs to guide it.";
    routing_least_merit: f64 = 0.05, 0.01..=100.0, "The same after long failure.";
    routing_stall_loss: f64 = 2.5, 1.0..=100.0, "A run that finds nothing better divides its share by this.";
    routing_first_run: f64 = 4.0, 0.0..=1e9, "The work of the first run is this times the number of stops to the power 1.5.";
    routing_batch: u64 = 64, 1..=1 << 16, "The temperature and the prices change after so much work.";
    routing_check_ratio: u64 = 24, 0..=1 << 16, "A better plan is checked and reported only after so many times the work of that.";
    routing_hot: f64 = 0.7, 1e-6..=1e3, "A run starts at this temperature, in typical legs.";
    routing_cold: f64 = 0.02, 1e-6..=1e3, "It ends at this.";
    routing_side_scale: f64 = 0.15, 1e-6..=1e3, "Where the arcs have no costs, this part of a typical move's change stands for a leg.";
    routing_price_rise: f64 = 0.05, 0.0..=10.0, "A fault gets dearer by this share after each batch that ends with it.";
    routing_price_fall: f64 = 0.03, 0.0..=0.9, "It gets cheaper by this share after any other.";
    routing_first_side_price: f64 = 10.0, 1e-6..=1e9, "A broken side rule first costs so many legs.";
    routing_most_weight: f64 = 4.0, 1.0..=1e6, "One that stays broken comes to cost so many times as much as the others.";
    routing_neighbours: usize = 100, 1..=4096, "A ruin spreads to at most so many stops nearest its first.";
    routing_removed: f64 = 10.0, 1.0..=1000.0, "It takes out about so many.";
    routing_longest_string: f64 = 10.0, 1.0..=1000.0, "It takes at most so many in a row.";
    routing_split_share: f64 = 0.5, 0.0..=1.0, "This share of the strings spares some stops in the middle.";
    routing_most_spared: usize = 30, 1..=4096, "It spares at most so many.";
    routing_blink: f32 = 0.01, 0.0..=0.9, "An insertion overlooks this share of the places.";
    routing_bold_share: f64 = 0.2, 0.0..=1.0, "This share of the rounds also inserts stops that do not pay by themselves.";
    routing_trials: usize = 12, 1..=1000, "At most so many places for a stop are tried on the side rules.";
    routing_route_trials: usize = 3, 1..=1000, "At most so many of them are on one route, or three times that beside a partner.";
    routing_move_share: f64 = 0.1, 0.0..=1.0, "This share of the work goes to small moves.";
    routing_side_move_share: f64 = 0.3, 0.0..=1.0, "The same while side rules are evaluated.";
    routing_move_neighbours: usize = 12, 1..=4096, "A small move joins a stop to one of so many nearest.";
    routing_far_share: f64 = 0.05, 0.0..=1.0, "This share of them takes it to the start of any route.";
    routing_vary_share: f64 = 0.2, 0.0..=1.0, "This share changes a free variable of a side cost.";
    routing_mending: usize = 2, 0..=1000, "After each change, free variables get so many tries for each broken side rule.";
    routing_final_mending: usize = 30, 0..=1000, "The same when a best plan is made a solution.";

    // One long tour.
    tour_neighbours: usize = 8, 1..=1024, "A move joins a node to one of so many nearest.";
    tour_depth: usize = 12, 0..=1000, "A chain has at most so many further links.";
    tour_kick_length: usize = 50, 1..=1024, "A kick moves paths of at most so many nodes, so that little is left to mend.";
    tour_hot: f64 = 0.15, 1e-6..=1e3, "A run starts at this temperature, in typical legs.";
    tour_cold: f64 = 0.03, 1e-6..=1e3, "It ends at this.";

    // Branch and cut on the arcs.
    route_cuts_most_columns: usize = 25_000, 0..=1 << 24, "With more arcs, the relaxation would take too long.";
    route_cuts_merit: f64 = 3.0, 0.01..=100.0, "Its work for each unit of learning's, if the gap is as good as closed.";
    route_cuts_gap: f64 = 0.02, 1e-9..=1e3, "At this gap it gets half of that, and with a wider one much less.";
    route_cuts_rounds: usize = 4, 1..=1000, "A node below the root gets so many rounds of cuts.";
    route_cuts_trials: usize = 6, 1..=1000, "So many arcs are tried for each branch.";
} }
