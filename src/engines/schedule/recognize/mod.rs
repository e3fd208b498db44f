//! Finds the project in a graph, by its structure alone.
//!
//! What is not understood stays a side rule. The reading only steers the search: each solution is checked against the
//! graph before it is reported.

mod assembly;
mod inequalities;
mod modes;
mod resources;
mod roles;
mod substitution;
mod windows;

use rustc_hash::FxHashSet;

use super::project::{
    Activity, ActivityMode, LONG_AGO, LONGEST, Project, Renewable, StartWindow, Time, TimeLag,
};
use crate::base::ScheduleParams;
use crate::graph::{ExprId, Exprs, Formula, Graph, IntSet, Objective, Scopes, Valuation};
use crate::presolve::{LinearForm, Presolved};
use inequalities::{alternatives, inequalities, maximands, sum};
use resources::Disjunctions;
use roles::{Casting, VariableRole, as_resource, rivals};
use substitution::{Substitution, domain_conditions};

/// `None` if the graph is no schedule, or its times are too large.
pub(super) fn recognize(graph: &Presolved<'_>, params: &ScheduleParams) -> Option<Project> {
    let &Objective { maximize, expr: objective } = graph.objectives.first()?;
    let is_resource = |id| {
        as_resource(&graph.exprs, id).is_some()
            || alternatives(&graph.exprs, id).is_some_and(|it| rivals(&graph.exprs, &it).is_some())
    };
    graph.facts().iter().any(|it| it.holds && is_resource(it.expr)).then_some(())?;

    let mut exprs = graph.exprs.clone();
    let facts = graph.facts().iter().map(|it| if it.holds { it.expr } else { exprs.not(it.expr) });
    let mut facts: Vec<_> = facts.collect();
    let Casting { roles, activities, definitions: equations, .. } =
        Casting::of(graph, &exprs, &facts, params)?;
    let used: FxHashSet<_> = equations.iter().map(|it| it.1).collect();
    facts.retain(|it| !used.contains(it));
    let (mut substitution, mut definitions) = (Substitution::default(), Vec::new());
    for (variable, _, form) in equations {
        let value = substitution.define(&mut exprs, variable, &form)?;
        facts.extend(domain_conditions(&mut exprs, value, &graph.domains[variable.index()]));
        definitions.push((variable, value));
    }
    facts.iter_mut().for_each(|fact| *fact = substitution.apply(&mut exprs, *fact));
    let objective = Objective { maximize, expr: substitution.apply(&mut exprs, objective) };

    let mut reader = ProjectReader {
        graph,
        exprs: &exprs,
        params,
        scopes: Scopes::new(&exprs),
        roles,
        activities,
        windows: Vec::new(),
        lags: Vec::new(),
        resources: Vec::new(),
        assignment: graph.domains.iter().map(|it| it.ranges()[0].0).collect(),
        valuation: Valuation::new(&exprs),
        budget: params.schedule_reading_steps.saturating_add(8 * exprs.len()),
    };
    let side_rules = reader.read(facts)?;
    let has_makespan = reader.read_makespan(objective).is_some();
    reader.settle_modes()?;
    reader.sort_activities();
    let ProjectReader { activities, lags, resources, assignment: base, .. } = reader;
    let mut owners = vec![None; base.len()];
    for (activity, number) in activities.iter().zip(0..) {
        activity.start.iter().chain(&activity.choices).for_each(|it| owners[it.index()] = Some(number));
    }
    let project = Project {
        activities,
        lags,
        resources,
        has_makespan,
        exprs,
        objective,
        side_rules,
        definitions,
        owners,
        base,
    };
    let claims = project.claims().count();
    (claims >= 2 && project.side_rules.len() <= params.schedule_side_rules * claims).then_some(project)
}

fn as_time(value: i64) -> Option<Time> {
    Time::try_from(value).ok().filter(|it| (-LONGEST..=LONGEST).contains(it))
}

/// `start[activities[0]] - start[activities[1]] + rest`, where the rest depends only on their modes.
struct StartDifference {
    activities: [Option<usize>; 2],
    reads_mode: [bool; 2],
    rest: LinearForm,
    formula: Formula,
}

struct ProjectReader<'a> {
    graph: &'a Graph,
    exprs: &'a Exprs,
    params: &'a ScheduleParams,
    scopes: Scopes<'a>,
    roles: Vec<VariableRole>,
    activities: Vec<Activity>,
    /// The starts that each mode of each activity may have.
    windows: Vec<Vec<IntSet>>,
    lags: Vec<TimeLag>,
    resources: Vec<Renewable>,
    assignment: Vec<i64>,
    valuation: Valuation,
    /// The steps left for the parts of the reading that can outgrow the graph.
    budget: usize,
}

impl ProjectReader<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget.checked_sub(steps).map(|left| self.budget = left)
    }

    /// Gives the side rules.
    fn read(&mut self, facts: Vec<ExprId>) -> Option<Vec<ExprId>> {
        let (mut on_choices, mut on_start) = (vec![Vec::new(); self.activities.len()], Vec::new());
        let (mut globals, mut others) = (Vec::new(), Vec::new());
        for fact in facts {
            let scope = self.scopes.of(&[fact]);
            self.spend(scope.len())?;
            let roles = scope.iter().map(|it| self.roles[it.index()]);
            let mut owners = roles.clone().filter_map(|role| match role {
                VariableRole::Start(activity) | VariableRole::Choice(activity) => Some(activity),
                _ => None,
            });
            let Some(first) = owners.next() else { continue };
            let is_alone = owners.all(|it| it == first);
            match as_resource(self.exprs, fact) {
                Some(resource) => globals.push((fact, resource)),
                None if !is_alone => others.push(fact),
                None if roles.clone().any(|it| it == VariableRole::Start(first)) => {
                    on_start.push((first, fact))
                }
                None => on_choices[first].push(fact),
            }
        }
        on_choices.iter().enumerate().try_for_each(|(activity, rules)| self.read_modes(activity, rules))?;

        let (mut side_rules, mut disjunctions) = (Vec::new(), Disjunctions::default());
        for (fact, (tasks, capacity)) in globals {
            side_rules.extend(self.read_resource(&tasks, capacity).is_none().then_some(fact));
        }
        let unread_resources = side_rules.len();
        let reach = self.params.schedule_reading_steps / on_start.len().max(32);
        for (activity, fact) in on_start {
            if self.read_lags(fact).is_none() && !self.read_windows(activity, fact, reach) {
                side_rules.push(fact);
            }
        }
        for fact in others {
            if self.read_lags(fact).is_none() && self.read_disjunction(fact, &mut disjunctions).is_none() {
                side_rules.push(fact);
            }
        }
        self.add_cliques(disjunctions)?;
        (unread_resources <= self.resources.len()).then_some(side_rules)
    }

    fn read_modes(&mut self, activity: usize, rules: &[ExprId]) -> Option<()> {
        // Narrow choices, such as a machine, tend to decide the wide ones, such as a length.
        let mut choices = std::mem::take(&mut self.activities[activity].choices);
        choices.sort_by_key(|it| self.graph.domains[it.index()].len());
        let mode = |values| ActivityMode {
            values,
            claims: Vec::new(),
            calendar: StartWindow::default(),
            tail: LONG_AGO,
        };
        let modes: Vec<_> = self.list_modes(&choices, rules)?.into_iter().map(mode).collect();
        let start = self.activities[activity].start;
        let windows = start.map_or(IntSet::range(0, LONGEST.into()), |it| {
            self.graph.domains[it.index()].intersection(&IntSet::range((-LONGEST).into(), LONGEST.into()))
        });
        self.windows.push(vec![windows; modes.len()]);
        self.activities[activity] = Activity { start, choices, modes };
        (!self.activities[activity].modes.is_empty()).then_some(())
    }

    fn mode_count(&self, activity: Option<usize>) -> usize {
        activity.map_or(1, |it| self.activities[it].modes.len())
    }

    /// Assigns an activity's choices.
    fn enter(&mut self, activity: usize, mode: usize) {
        let Activity { choices, modes, .. } = &self.activities[activity];
        choices.iter().zip(&modes[mode].values).for_each(|(it, &value)| self.assignment[it.index()] = value);
    }

    /// Whether the modes of these activities decide the expressions.
    fn only_reads(&mut self, ids: &[ExprId], activities: [Option<usize>; 2]) -> bool {
        self.scopes.of(ids).iter().all(|it| match self.roles[it.index()] {
            VariableRole::Choice(owner) => activities.contains(&Some(owner)),
            role => role == VariableRole::Fixed,
        })
    }

    fn difference(&mut self, form: &LinearForm) -> Option<StartDifference> {
        let (mut activities, mut rest) =
            ([None; 2], LinearForm { constant: form.constant, ..LinearForm::default() });
        for &(by, operand) in &form.terms {
            match self.exprs.as_variable(operand).map(|it| self.roles[it.index()]) {
                Some(VariableRole::Start(activity)) if by.abs() == 1 => {
                    activities[usize::from(by < 0)].replace(activity).is_none().then_some(())?;
                }
                _ => rest.terms.push((by, operand)),
            }
        }
        let operands: Vec<_> = rest.terms.iter().map(|it| it.1).collect();
        self.only_reads(&operands, activities).then_some(())?;
        let formula = Formula::new(self.exprs, &operands);
        let is_read = |activity| {
            formula.scope.iter().any(|it| self.roles[it.index()] == VariableRole::Choice(activity))
        };
        Some(StartDifference {
            activities,
            reads_mode: activities.map(|it| it.is_some_and(is_read)),
            rest,
            formula,
        })
    }

    /// Leaves the activities in these modes.
    fn rest(&mut self, difference: &StartDifference, modes: [usize; 2]) -> Option<i64> {
        for (activity, mode) in difference.activities.into_iter().zip(modes) {
            activity.into_iter().for_each(|activity| self.enter(activity, mode));
        }
        difference.formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
        let total =
            difference.rest.terms.iter().try_fold(difference.rest.constant, |total, &(by, operand)| {
                total.checked_add(by * i128::from(self.valuation.int(operand)?))
            });
        total?.try_into().ok()
    }

    /// Reads lags, releases and deadlines. Those that were read before a failure are still implied by the rule.
    fn read_lags(&mut self, rule: ExprId) -> Option<()> {
        for form in inequalities(self.exprs, rule)? {
            for form in maximands(self.exprs, form)? {
                let difference = self.difference(&form)?;
                match difference.activities {
                    [Some(from), Some(to)] => self.add_lag(from, to, &difference)?,
                    [Some(activity), None] | [None, Some(activity)] => {
                        self.add_limit(activity, &difference)?
                    }
                    [None, None] => {}
                }
            }
        }
        Some(())
    }

    fn add_lag(&mut self, from: usize, to: usize, difference: &StartDifference) -> Option<()> {
        let [rows, columns] = [0, 1]
            .map(|end| self.mode_count(difference.activities[end].filter(|_| difference.reads_mode[end])));
        self.spend(rows * columns)?;
        let lags =
            (0..rows * columns).map(|at| as_time(self.rest(difference, [at / columns, at % columns])?));
        let lags = lags.collect::<Option<_>>()?;
        let strides = [if rows > 1 { columns } else { 0 }, usize::from(columns > 1)];
        self.lags.push(TimeLag { from, to, lags, strides, is_precedence: true });
        Some(())
    }

    fn add_limit(&mut self, activity: usize, difference: &StartDifference) -> Option<()> {
        let longest = i64::from(LONGEST);
        for mode in 0..self.mode_count(Some(activity)) {
            let rest = self.rest(difference, [mode; 2])?.clamp(-2 * longest, 2 * longest);
            let is_deadline = difference.activities[0].is_some();
            let (low, high) = if is_deadline { (1 - rest, longest) } else { (-longest, rest - 1) };
            self.forbid(activity, mode, &IntSet::range(low, high));
        }
        Some(())
    }

    /// Sets the tails, if the objective is a makespan.
    fn read_makespan(&mut self, objective: Objective) -> Option<()> {
        let mut cost = sum(self.exprs, &[(if objective.maximize { -1 } else { 1 }, objective.expr)], 0)?;
        if let [(scale, _)] = &mut cost.terms[..] {
            (*scale, cost.constant) = (scale.signum(), 0);
        }
        let mut tails = Vec::new();
        for form in maximands(self.exprs, cost)? {
            let difference = self.difference(&form)?;
            let [owner, None] = difference.activities else { return None };
            let Some(activity) = owner else { continue };
            for mode in 0..self.mode_count(owner) {
                tails.push((activity, mode, as_time(self.rest(&difference, [mode, 0])?)?));
            }
        }
        for &(activity, mode, tail) in &tails {
            let known = &mut self.activities[activity].modes[mode].tail;
            *known = tail.max(*known);
        }
        (!tails.is_empty()).then_some(())
    }
}
