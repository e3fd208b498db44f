//! The best solution of the graph, and the translation between assignments and schedules.

use super::project::{FORWARD, Fitness, Project, Time, Timing};
use super::workbench::Workbench;
use crate::graph::{Formula, Graph, Valuation};

pub(super) struct BestPlan<'a> {
    graph: &'a Graph,
    /// Of the last solution that was reported or offered.
    costs: Option<Vec<i64>>,
    pub(super) solution: Vec<i64>,
    definitions: Formula,
    /// Of the project's expressions, which begin with the graph's.
    valuation: Valuation,
}

impl<'a> BestPlan<'a> {
    pub(super) fn new(graph: &'a Graph, project: &Project) -> Self {
        let definitions =
            Formula::new(&project.exprs, &Vec::from_iter(project.definitions.iter().map(|it| it.1)));
        Self {
            graph,
            costs: None,
            solution: Vec::new(),
            definitions,
            valuation: Valuation::new(&project.exprs),
        }
    }

    /// Keeps an assignment if it is a solution, and better than the last.
    pub(super) fn improve(&mut self, assignment: &[i64]) -> bool {
        if assignment == self.solution || !self.graph.is_solution(assignment, &mut self.valuation) {
            return false;
        }
        let costs: Option<Vec<_>> = self.graph.objectives.iter().map(|it| it.cost(&self.valuation)).collect();
        let is_better = costs.is_some() && (self.costs.is_none() || costs < self.costs);
        if is_better {
            (self.costs, self.solution) = (costs, assignment.to_vec());
        }
        is_better
    }

    pub(super) fn assignment(&mut self, project: &Project, timing: &Timing) -> Option<Vec<i64>> {
        let mut assignment = project.base.clone();
        for (activity, (&mode, &start)) in timing.modes.iter().zip(&timing.starts).enumerate() {
            project.assign(activity, mode, start, &mut assignment);
        }
        self.definitions.evaluate(&project.exprs, &assignment, &mut self.valuation);
        for &(variable, value) in &project.definitions {
            assignment[variable.index()] = self.valuation.int(value)?;
        }
        Some(assignment)
    }
}

/// The schedule of a solution, unless it lies beyond the project's horizon.
pub(super) fn timing_of(solution: &[i64], bench: &mut Workbench<'_>) -> Option<Timing> {
    let mut timing = Timing { fitness: Fitness::WORST, ..Timing::default() };
    for (activity, number) in bench.project.activities.iter().zip(0..) {
        let values: Vec<_> = activity.choices.iter().map(|it| solution[it.index()]).collect();
        let mode = activity.modes.iter().position(|it| it.values == values)?;
        let calendar = &activity.modes[mode].calendar;
        let start = Time::try_from(activity.start.map_or(0, |it| solution[it.index()])).ok();
        timing
            .starts
            .push(start.filter(|it| (calendar.release[FORWARD]..=calendar.deadline()).contains(it))?);
        timing.modes.push(mode as u16);
        timing.list.push(number);
    }
    bench.serial.sort(FORWARD, &mut timing);
    bench.serial.judge(&mut timing);
    Some(timing)
}
