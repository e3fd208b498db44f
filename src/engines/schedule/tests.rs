use std::rc::Rc;

use super::Schedule;
use super::disjunctive::{ShopGraph, ShopMove};
use super::profile::LoadProfile;
use super::project::{BACKWARD, FORWARD, Project};
use super::recognize::recognize;
use super::workbench::Workbench;
use crate::base::{Control, Params, ScheduleParams};
use crate::engines::lcg::Lcg;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{Choices, any_graph, far_graph, for_all, for_all_slow, noted};
use crate::graph::{
    Arithmetic, Expr, ExprId, Factor, Global, Graph, IntSet, Interval, Objective, Optional, Origin, Relation,
    Valuation,
};

const HORIZON: i64 = 400;

/// Writes small schedules, in the ways that models and FlatZinc files do.
struct Sketch<'a> {
    random: &'a Choices,
    graph: Graph,
    /// Every length is a multiple of this, so that both kinds of profile are used.
    scale: i64,
    tasks: Vec<Interval>,
}

impl<'a> Sketch<'a> {
    fn new(random: &'a Choices) -> Self {
        Self { random, graph: Graph::default(), scale: random.pick(&[1, 1, 30]), tasks: Vec::new() }
    }

    fn time(&mut self, most: i64) -> ExprId {
        self.graph.exprs.constant(self.scale * self.random.i64(1..=most))
    }

    fn time_variable(&mut self) -> ExprId {
        self.graph.add_variable(IntSet::range(0, self.scale * HORIZON))
    }

    fn require(&mut self, expr: ExprId) {
        self.graph.constraints.push(Factor { expr, origin: Origin(0) });
    }

    fn relate(&mut self, relation: Relation, a: ExprId, b: ExprId) {
        let condition = self.graph.exprs.compare(relation, a, b);
        self.require(condition);
    }

    fn global(&mut self, global: Global) {
        let condition = self.graph.exprs.global(global);
        self.require(condition);
    }

    fn end(&mut self, Interval { start, length }: Interval) -> ExprId {
        self.graph.exprs.linear(&[(1, start), (1, length)], 0)
    }

    fn before(&mut self, first: Interval, second: Interval) -> ExprId {
        let end = self.end(first);
        self.graph.exprs.compare(Relation::LessOrEqual, end, second.start)
    }

    fn add_task(&mut self, length: ExprId, after: Option<usize>) -> Interval {
        let task = Interval { start: self.time_variable(), length };
        if let Some(earlier) = after {
            let condition = self.before(self.tasks[earlier], task);
            self.require(condition);
        }
        self.tasks.push(task);
        task
    }

    fn shop(&mut self, is_flexible: bool, is_pairwise: bool) {
        let mut machines = vec![Vec::new(); 3];
        for _ in 0..self.random.usize(2..=3) {
            for step in 0..self.random.usize(2..=3) {
                let (machine, after) = (self.random.usize(..3), (step > 0).then(|| self.tasks.len() - 1));
                let lengths = [self.time(6), self.time(6)];
                if !is_flexible {
                    machines[machine].push(Optional::always(self.add_task(lengths[0], after)));
                    continue;
                }
                let choice = self.graph.add_variable(IntSet::range(0, 1));
                let length = self.graph.exprs.element(choice, lengths.into());
                let start = self.add_task(length, after).start;
                for (option, value) in [ExprId::FALSE, ExprId::TRUE].into_iter().enumerate() {
                    let when = self.graph.exprs.compare(Relation::Equal, choice, value);
                    let item = Interval { start, length: lengths[option] };
                    machines[(machine + option) % 3].push(Optional { when, item });
                }
            }
        }
        for tasks in machines {
            if !is_pairwise {
                self.global(Global::NoOverlap(tasks));
                continue;
            }
            for (a, b) in (0..tasks.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let orders = [(a, b), (b, a)].map(|(a, b)| self.before(tasks[a].item, tasks[b].item));
                let either = self.graph.exprs.or(&orders);
                self.require(either);
            }
        }
    }

    fn pool(&mut self) {
        let demands = (0..self.tasks.len()).map(|at| (self.tasks[at], self.random.i64(1..=3)));
        let demands: Vec<_> = demands.collect();
        let tasks =
            demands.into_iter().map(|(task, it)| Optional::always((task, self.graph.exprs.constant(it))));
        let (tasks, capacity) = (tasks.collect(), self.graph.exprs.constant(self.random.i64(3..=5)));
        self.global(Global::Cumulative { tasks, capacity });
    }

    fn project(&mut self) {
        for count in 0..self.random.usize(3..=7) {
            let (length, after) =
                (self.time(6), (count > 0 && self.random.bool()).then(|| self.random.usize(..count)));
            self.add_task(length, after);
        }
        self.random.rounds(1, 2).for_each(|_| self.pool());
    }

    /// The first `UNDERSTOOD` kinds leave no side rule.
    fn add_rule(&mut self, kind: u8) {
        let [a, b] = self.random.choose_multiple(self.tasks.clone(), 2)[..] else { unreachable!() };
        let (time, short, end) = (self.time(20), self.time(4), self.end(a));
        match kind {
            0 => self.relate(Relation::LessOrEqual, time, a.start),
            1 => self.relate(Relation::LessOrEqual, end, time),
            2 => self.relate(Relation::LessOrEqual, end, b.start),
            3 => {
                let latest = self.graph.exprs.linear(&[(1, end), (1, short)], 0);
                let relation = self.random.pick(&[Relation::Less, Relation::Equal]);
                self.relate(relation, b.start, latest);
            }
            4 => self.global(Global::NoOverlap(
                [a, b, Interval { start: time, length: short }].map(Optional::always).into(),
            )),
            5 => self.pool(),
            6 => {
                let period = self.graph.exprs.constant(5);
                let phase = self.graph.exprs.add(Expr::Arithmetic(Arithmetic::Mod, a.start, period));
                self.relate(Relation::LessOrEqual, phase, ExprId::TRUE);
            }
            7 => {
                let window = self.graph.exprs.is_in(end, IntSet::range(3 * self.scale, 9 * self.scale));
                let outside = self.graph.exprs.not(window);
                self.require(outside);
            }
            8 => self.relate(Relation::NotEqual, a.start, b.start),
            9 => self.relate(Relation::LessOrEqual, a.length, b.length),
            _ => {
                let total = self.graph.exprs.linear(&[(1, a.start), (1, b.start)], 0);
                self.relate(Relation::LessOrEqual, total, time);
            }
        }
    }

    /// All but the last kind are makespans.
    fn minimize(mut self, kind: u8) -> Graph {
        let ends: Vec<_> = self.tasks.clone().into_iter().map(|it| self.end(it)).collect();
        let last = self.graph.exprs.add(Expr::Max(ends.iter().copied().map(Optional::always).collect()));
        let expr = match kind {
            0 => last,
            1 | 2 => {
                let variable = self.time_variable();
                if kind == 1 {
                    self.relate(Relation::Equal, variable, last);
                } else {
                    ends.iter().for_each(|&end| self.relate(Relation::LessOrEqual, end, variable));
                }
                variable
            }
            _ => self
                .graph
                .exprs
                .linear(&Vec::from_iter(ends.iter().map(|&it| (self.random.i64(1..4), it))), 0),
        };
        self.graph.objectives.push(Objective { maximize: false, expr });
        noted(self.graph)
    }
}

const UNDERSTOOD: u8 = 8;
const RULES: u8 = 11;
const MAKESPANS: u8 = 3;

/// With up to two rules, and an objective, of the first so many kinds.
fn schedule(random: &Choices, rules: u8, objectives: u8) -> Graph {
    let mut sketch = Sketch::new(random);
    match random.u8(..4) {
        0 => sketch.project(),
        kind => sketch.shop(kind == 1, kind == 2),
    }
    random.rounds(0, 2).filter(|_| rules > 0).for_each(|_| sketch.add_rule(random.u8(..rules)));
    sketch.minimize(random.u8(..objectives))
}

/// Runs and epochs are short, so that a test sees many.
fn settings(seed: u64) -> Settings {
    let mut params = Params::default();
    params.schedule = ScheduleParams {
        schedule_patience: 2,
        schedule_relinking_size: 3,
        schedule_relinking_epoch: 5,
        schedule_genetic_size: 8,
        schedule_genetic_epoch: 10,
        schedule_cooling: 20,
        schedule_turn: 16,
        ..params.schedule
    };
    Settings { threads: 1, seed, control: Control::new(params) }
}

fn project_of(graph: &Graph) -> Option<Project> {
    recognize(&graph.into(), &ScheduleParams::default())
}

fn costs(graph: &Graph, solution: &[i64]) -> Vec<Option<i64>> {
    let mut valuation = Valuation::new(&graph.exprs);
    assert!(graph.is_solution(solution, &mut valuation), "{solution:?}");
    graph.objectives.iter().map(|it| it.cost(&valuation)).collect()
}

/// The improving solutions of the learning engine, of which the last is optimal.
fn learned(graph: &Graph) -> Vec<Vec<i64>> {
    let mut found = Vec::new();
    let ending = Lcg::new(graph, &settings(0)).optimize(&mut |progress| {
        if let Progress::Improved(solution) = progress {
            found.push(solution.to_vec());
        }
    });
    assert_eq!(ending, Ending::Exhausted);
    found
}

/// Checks that each report is a solution, and better than the last of `found`.
fn take_turn(graph: &Graph, engine: &mut Schedule<'_>, work: u64, found: &mut Vec<Vec<i64>>) {
    engine.settings.control.limit_turn(Some(work));
    let ending = engine.optimize(&mut |progress| {
        let Progress::Improved(solution) = progress else { panic!("it proves no bound") };
        let new = costs(graph, solution);
        assert!(found.last().is_none_or(|last| new < costs(graph, last)));
        found.push(solution.to_vec());
    });
    assert_eq!(ending, Ending::Stopped);
}

#[test]
fn reports_are_solutions_that_improve_on_those_reported_and_offered() {
    for_all(150, |random| {
        let (graph, settings) = (schedule(random, RULES, MAKESPANS + 1), settings(random.seed()));
        let Some(mut engine) = Schedule::new(&graph, &settings) else { return };
        let mut found = Vec::new();
        for offer in learned(&graph).into_iter().rev().take(3).rev() {
            if found.last().is_none_or(|last: &Vec<_>| costs(&graph, &offer) < costs(&graph, last)) {
                engine.offer(&offer);
                found.push(offer);
            }
            take_turn(&graph, &mut engine, 30, &mut found);
        }
    });
}

#[test]
fn any_graph_is_refused_or_searched_soundly() {
    for_all(1000, |random| {
        let graph = if random.bool() { Some(any_graph(random)) } else { far_graph(random) };
        let (Some(mut graph), settings) = (graph, settings(random.seed())) else { return };
        let variables: Vec<_> =
            graph.exprs.ids().filter(|&it| graph.exprs.as_variable(it).is_some()).collect();
        let tasks =
            variables.iter().take(2).map(|&start| Optional::always(Interval { start, length: ExprId::TRUE }));
        let expr = graph.exprs.global(Global::NoOverlap(tasks.collect()));
        graph.constraints.push(Factor { expr, origin: Origin(0) });
        graph.objectives.extend(
            variables.first().filter(|_| !graph.weighted).map(|&expr| Objective { maximize: false, expr }),
        );
        if let Some(mut engine) = Schedule::new(&graph, &settings) {
            take_turn(&graph, &mut engine, 30, &mut Vec::new());
        }
    });
}

#[test]
fn small_schedules_reach_the_optimum_that_learning_proves() {
    for_all(200, |random| {
        let (graph, settings) = (schedule(random, RULES, MAKESPANS + 1), settings(random.seed()));
        let Some(optimum) = learned(&graph).pop().map(|it| costs(&graph, &it)) else { return };
        let Some(mut engine) = Schedule::new(&graph, &settings) else { return };
        let mut found = Vec::new();
        let is_reached = (0..1000).any(|_| {
            take_turn(&graph, &mut engine, 16, &mut found);
            found.last().is_some_and(|it| costs(&graph, it) == optimum)
        });
        assert!(is_reached, "{optimum:?} against {:?}", found.last().map(|it| costs(&graph, it)));
    });
}

#[test]
fn a_search_with_the_same_seed_and_turns_repeats() {
    for_all_slow(20, |random| {
        let (graph, seed) = (schedule(random, RULES, MAKESPANS + 1), random.seed());
        let [first, second] = [random.pick(&[1, 200]); 2].map(|turn| {
            let settings = settings(seed);
            let mut engine = Schedule::new(&graph, &settings)?;
            while settings.control.work() < 200 {
                take_turn(&graph, &mut engine, turn, &mut Vec::new());
            }
            Some((engine.bench.random.get_seed(), engine.plan.solution))
        });
        assert_eq!(first, second);
    });
}

#[test]
fn usual_rules_and_makespans_are_understood() {
    for_all(300, |random| {
        let graph = schedule(random, UNDERSTOOD, MAKESPANS);
        let Some(project) = project_of(&graph) else { return };
        assert!(project.has_makespan);
        // A variable that equals the makespan may have a least value.
        assert!(project.side_rules.len() <= project.definitions.len(), "{:?}", project.side_rules);
    });
}

#[test]
fn pairwise_disjunctions_become_one_machine_and_long_times_are_refused() {
    let of_length = |length| {
        let random = Choices::with_seed(0);
        let mut sketch = Sketch { scale: length, ..Sketch::new(&random) };
        let length = sketch.time(1);
        let tasks = [(); 4].map(|()| sketch.add_task(length, None));
        for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (tasks[a], tasks[b]))) {
            let orders = [sketch.before(a, b), sketch.before(b, a)];
            let either = sketch.graph.exprs.or(&orders);
            sketch.require(either);
        }
        project_of(&sketch.minimize(0)).map(|it| Vec::from_iter(it.resources.iter().map(|it| it.is_machine)))
    };
    assert_eq!([of_length(3), of_length(1 << 24), of_length(1 << 40)], [Some(vec![true]), None, None]);
}

#[test]
fn heads_and_tails_after_moves_equal_fresh_ones() {
    for_all(300, |random| {
        let (graph, params) = (schedule(random, UNDERSTOOD, MAKESPANS), ScheduleParams::default());
        let Some(project) = project_of(&graph) else { return };
        let mut bench = Workbench::new(project, &params, random.seed());
        let (timing, project) = (bench.random_timing(), Rc::clone(&bench.project));
        let [mut moved, mut fresh] = [(); 2].map(|()| ShopGraph::new(&project, 100));
        if !moved.load(&timing.list, &timing.modes) {
            return;
        }
        for _ in random.rounds(1, 20) {
            let activity = random.usize(..project.activities.len());
            let mode = random.usize(..project.activities[activity].modes.len()) as u16;
            let Some(seat) = random.choice(moved.seats(activity, mode)) else { continue };
            let others =
                moved.sequences[seat.machine as usize].iter().filter(|it| it.activity != seat.activity);
            let (seat, place) = (seat.number.into(), random.usize(..=others.count()));
            moved.apply(ShopMove { activity, mode, seat, place, is_followed: random.bool() });
            if random.one_in(4) {
                moved.sort();
                moved.set_target(random.i64(0..100) as i32);
            }
            assert!(fresh.load(&moved.order, &moved.modes));
            fresh.set_target(moved.target);
            for direction in [FORWARD, BACKWARD] {
                assert_eq!(moved.paths[direction].times, fresh.paths[direction].times);
            }
            let [heads, tails] = &moved.paths;
            let each = (0..timing.list.len()).map(|it| heads.times[it] + tails.release(it));
            assert_eq!(each.max(), Some(moved.lateness));
        }
    });
}

#[test]
fn a_profile_finds_the_first_time_that_fits() {
    for_all(300, |random| {
        let (mut profile, mut loads) = (LoadProfile::new(random.bool()), [[0; 2]; 100]);
        let capacities = [random.u32(1..9), random.u32(1..9)];
        let shifts = capacities.map(|it| profile.add_field(it).unwrap());
        profile.clear(0);
        for _ in random.rounds(1, 12) {
            let (ready, length) = (random.usize(..10), random.usize(1..6));
            let demands = capacities.map(|it| random.u32(..=it));
            let word = (0..2).map(|it| u64::from(demands[it]) << shifts[it]).sum::<u64>();
            let fits = |load: &[u32; 2]| (0..2).all(|it| load[it] + demands[it] <= capacities[it]);
            let start = (ready..).find(|&it| loads[it..it + length].iter().all(fits)).unwrap();
            assert_eq!(profile.earliest_fit(ready as i32, length as i32, word), start as i32);
            profile.book(start as i32, (start + length) as i32, word);
            if random.one_in(4) {
                profile.book(start as i32, (start + length) as i32, word.wrapping_neg());
            } else {
                loads[start..start + length]
                    .iter_mut()
                    .for_each(|it| *it = [0, 1].map(|at| it[at] + demands[at]));
            }
        }
    });
}
