//! Tabu search on one critical path of the disjunctive graph (Nowicki and Smutnicki 1996), for a makespan.
//!
//! Resources that are no machines, and side rules, are left out of the graph. If there are any, a promising schedule is
//! decoded with them, and counts for what it is then worth. A side rule that it breaks makes activities urgent, which
//! wears off while the rule holds.

use super::block_moves::BlockMoves;
use super::critical_path::CriticalPath;
use super::disjunctive::{NO_TARGET, ShopGraph, ShopMove};
use super::mode_moves::try_modes;
use super::project::{BACKWARD, FORWARD, Fitness, LONG_AGO, Time, Timing};
use super::tabu_list::{MoveChoice, TabuAttribute, TabuList};
use super::workbench::Workbench;

pub(super) struct ShopTabu {
    graph: ShopGraph,
    /// Whether the graph leaves nothing out.
    is_exact: bool,
    tabu: TabuList,
    path: CriticalPath,
    block_moves: BlockMoves,
    /// The least target plus lateness of this run, under the present urgencies.
    record: Time,
    /// The best of this run. If the graph is exact, the cost is target plus lateness, and so covers the deadlines.
    pub(super) best: Timing,
    candidate: Timing,
    /// The iterations of the last progress and the last decoding.
    improved_at: u64,
    decoded_at: u64,
    /// When the urgencies last changed, if this run has any.
    steered_at: Option<u64>,
}

impl ShopTabu {
    pub(super) fn new(Workbench { project, params, .. }: &Workbench<'_>) -> Self {
        Self {
            graph: ShopGraph::new(project, params.schedule_lag_passes),
            is_exact: project.side_rules.is_empty() && project.resources.iter().all(|it| it.is_machine),
            tabu: TabuList::new(),
            path: CriticalPath::new(project.activities.len()),
            block_moves: BlockMoves::default(),
            record: 0,
            best: Timing::default(),
            candidate: Timing::default(),
            improved_at: 0,
            decoded_at: 0,
            steered_at: None,
        }
    }

    /// Begins a run, unless the list's orders break a maximal lag for good.
    pub(super) fn start(&mut self, timing: &Timing, bench: &mut Workbench<'_>) -> bool {
        self.steered_at = None;
        self.graph.urgencies.fill(LONG_AGO);
        let is_loaded = self.graph.load(&timing.list, &timing.modes);
        if is_loaded {
            self.tabu.iteration += 4 * bench.params.schedule_tenure + bench.params.schedule_mode_tenure;
            (self.record, self.best.fitness) = (Time::MAX, Fitness::WORST);
            self.follow_target(bench);
            self.note(bench);
        }
        bench.steps += std::mem::take(&mut self.graph.steps);
        is_loaded
    }

    /// Makes one move. False once the run has stalled.
    pub(super) fn iterate(&mut self, bench: &mut Workbench<'_>) -> bool {
        self.tabu.iteration += 1;
        self.follow_target(bench);
        let (graph, random) = (&self.graph, &mut bench.random);
        bench.steps += self.path.trace(graph, graph.latest(random), random);
        let mut choice = MoveChoice::new(&self.tabu, self.record - graph.target, random);
        self.block_moves.try_all(graph, &self.path, &mut choice);
        if !bench.flexible.is_empty() {
            self.path
                .nodes
                .iter()
                .for_each(|&activity| try_modes(&bench.project, graph, activity, &mut choice));
        }
        bench.steps += choice.steps;
        let Some(chosen) = choice.chosen() else { return false };
        self.make(chosen, bench);
        bench.steps += std::mem::take(&mut self.graph.steps);
        self.tabu.iteration - self.improved_at
            < bench.params.schedule_patience * self.graph.order.len() as u64
    }

    fn follow_target(&mut self, bench: &Workbench<'_>) {
        let target = bench.best.as_ref().map_or(NO_TARGET, |it| it.fitness.cost as Time - 1);
        if target != self.graph.target {
            // Urgencies that were measured against no target mean nothing beside one.
            if self.graph.target == NO_TARGET {
                self.graph.urgencies.fill(LONG_AGO);
            }
            self.graph.set_target(target);
        }
    }

    fn make(&mut self, chosen: ShopMove, bench: &mut Workbench<'_>) {
        let ShopMove { activity, mode, seat, place, .. } = chosen;
        let tenure = bench.random.u64(bench.params.schedule_tenure..=4 * bench.params.schedule_tenure);
        let (old_mode, record) = (self.graph.modes[activity], self.record);
        let shifted = self.graph.seats(activity, mode).get(seat).filter(|_| mode == old_mode);
        let origin = shifted.map(|it| (it.machine as usize, self.graph.place_of(it)));
        if mode != old_mode && !self.admits_mode(activity, mode, bench) {
            self.tabu.forbid(TabuAttribute::mode(activity, mode), tenure + bench.params.schedule_mode_tenure);
            return self.tabu.forbid(TabuAttribute::whole(chosen), 2 * tenure);
        } else if !self.graph.apply(chosen) {
            return self.tabu.forbid(TabuAttribute::whole(chosen), 2 * tenure);
        }
        let mut was_tabu = false;
        if let Some((machine, from)) = origin {
            let (direction, passed) =
                if from < place { (FORWARD, from..place) } else { (BACKWARD, place + 1..from + 1) };
            for other in self.graph.sequences[machine][passed].iter().map(|it| it.activity as usize) {
                was_tabu |= self.tabu.forbids(TabuAttribute::order(direction, other, activity));
                self.tabu.forbid(TabuAttribute::order(direction, activity, other), tenure);
            }
        } else {
            was_tabu = self.tabu.forbids(TabuAttribute::mode(activity, mode));
            self.tabu
                .forbid(TabuAttribute::mode(activity, old_mode), tenure + bench.params.schedule_mode_tenure);
        }
        self.note(bench);
        // An estimate that promised a record in vain would promise it again.
        if was_tabu && self.record == record {
            self.tabu.forbid(TabuAttribute::whole(chosen), tenure);
        }
    }

    /// Whether the side rules on choices would be no further from holding.
    fn admits_mode(&mut self, activity: usize, mode: u16, bench: &mut Workbench<'_>) -> bool {
        let (rules, modes) = (&mut bench.serial.side_rules, &mut self.candidate.modes);
        modes.clone_from(&self.graph.modes);
        modes[activity] = mode;
        let violation = rules.mode_violation(modes);
        violation == 0 || violation <= rules.mode_violation(&self.graph.modes)
    }

    /// Judges the present schedule if it may be the best of the run, and steers by what it breaks.
    fn note(&mut self, bench: &mut Workbench<'_>) {
        let (params, now) = (bench.params, self.tabu.iteration);
        let value = self.graph.target + self.graph.lateness;
        let is_record = value < self.record;
        self.record = self.record.min(value);
        if is_record && self.steered_at.is_none() {
            self.improved_at = now;
        }
        let makespan = if self.steered_at.is_some() { self.graph.makespan() } else { value };
        let hope = Fitness { violation: 0, cost: makespan.into() };
        let is_due = self.is_exact || is_record || now >= self.decoded_at + params.schedule_decoding_period;
        let is_broken = hope < self.best.fitness && is_due && self.judge(hope, bench).violation > 0;
        let periods = self.steered_at.map(|then| (now - then) / params.schedule_steering_period);
        if is_broken && periods != Some(0) {
            self.hurry(makespan, bench);
        } else if periods >= Some(2) {
            let ease = 1
                + (makespan.min(self.best.fitness.cost as Time).abs() as f64 * params.schedule_easing)
                    as Time;
            self.graph.urgencies.iter_mut().for_each(|it| *it = LONG_AGO.max(*it - ease));
            self.note_urgencies();
        }
    }

    /// Keeps the present schedule if it is the best of the run, and submits it if it may be the best of all.
    fn judge(&mut self, hope: Fitness, bench: &mut Workbench<'_>) -> Fitness {
        let candidate = &mut self.candidate;
        self.graph.store(candidate);
        candidate.fitness = hope;
        if !self.is_exact {
            self.decoded_at = self.tabu.iteration;
            bench.serial.sort(FORWARD, candidate);
            bench.serial.decode(candidate);
            bench.submit(candidate);
        } else if self.graph.lateness <= 0 {
            bench.serial.judge(candidate);
            bench.submit(candidate);
        }
        let fitness = candidate.fitness;
        if fitness < self.best.fitness {
            std::mem::swap(candidate, &mut self.best);
            self.improved_at = self.tabu.iteration;
        }
        fitness
    }

    /// Makes the activities critical that could mend a side rule, which the last decoded schedule broke.
    fn hurry(&mut self, makespan: Time, bench: &mut Workbench<'_>) {
        let remedies = bench.serial.side_rules.remedies();
        for &(activity, advance) in &remedies {
            let tail = i64::from(makespan - self.graph.paths[FORWARD].times[activity]) + advance;
            self.graph.urgencies[activity] = tail.min((2 * NO_TARGET).into()) as Time;
        }
        if !remedies.is_empty() {
            self.note_urgencies();
        }
    }

    fn note_urgencies(&mut self) {
        self.graph.set_target(self.graph.target);
        (self.steered_at, self.record) = (Some(self.tabu.iteration), self.graph.target + self.graph.lateness);
    }
}
