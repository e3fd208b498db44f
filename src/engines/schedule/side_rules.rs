//! The rules that the project does not express, and an objective that is no makespan, by their plain definitions.

use std::rc::Rc;

use super::project::{Project, Time, Timing};
use crate::base::ScheduleParams;
use crate::graph::{Expr, ExprId, Exprs, Formula, Relation, Valuation, VarId};

/// No single rule counts as further from holding, so their sum cannot overflow.
const FARTHEST: i64 = 1 << 30;
/// The distance looks through so many levels of connectives.
const LEVELS: u32 = 3;

struct SideRule {
    condition: ExprId,
    /// Only of a rule that is short enough to be checked while a schedule is built.
    formula: Option<Formula>,
    activities: Vec<u32>,
}

pub(super) struct SideRules {
    project: Rc<Project>,
    rules: Vec<SideRule>,
    /// For each activity, the short rules that read it.
    short_rules: Vec<Vec<usize>>,
    /// All the rules, and the objective unless it is a makespan.
    whole: Formula,
    /// The activities that it reads.
    read: Vec<u32>,
    objective: Formula,
    /// The rules that read no start, and all of them together.
    on_choices: (Vec<ExprId>, Formula),
    /// The activities that the objective reads.
    pub(super) priced: Vec<u32>,
    assignment: Vec<i64>,
    valuation: Valuation,
    /// Expressions evaluated, until the owner takes the count.
    pub(super) steps: u64,
}

impl SideRules {
    pub(super) fn new(project: &Rc<Project>, params: &ScheduleParams) -> Self {
        let owners = |formula: &Formula| {
            let mut owners: Vec<_> =
                formula.scope.iter().filter_map(|it| project.owners[it.index()]).collect();
            owners.sort_unstable();
            owners.dedup();
            owners
        };
        let (mut rules, mut short_rules) = (Vec::new(), vec![Vec::new(); project.activities.len()]);
        let mut on_choices = Vec::new();
        for &condition in &project.side_rules {
            let formula = Formula::new(&project.exprs, &[condition]);
            let activities = owners(&formula);
            let is_start = |it: &VarId| {
                project.owners[it.index()]
                    .is_some_and(|owner| project.activities[owner as usize].start == Some(*it))
            };
            let is_timed = formula.scope.iter().any(is_start);
            on_choices.extend((!is_timed).then_some(condition));
            let formula = Some(formula).filter(|it| it.steps.len() <= params.schedule_short_rule);
            for &activity in activities.iter().filter(|_| is_timed && formula.is_some()) {
                short_rules[activity as usize].push(rules.len());
            }
            rules.push(SideRule { condition, formula, activities });
        }
        let mut roots = project.side_rules.clone();
        roots.extend((!project.has_makespan).then_some(project.objective.expr));
        let whole = Formula::new(&project.exprs, &roots);
        let objective = Formula::new(&project.exprs, &[project.objective.expr]);
        Self {
            project: Rc::clone(project),
            rules,
            short_rules,
            read: owners(&whole),
            whole,
            priced: owners(&objective),
            objective,
            on_choices: (on_choices.clone(), Formula::new(&project.exprs, &on_choices)),
            assignment: project.base.clone(),
            valuation: Valuation::new(&project.exprs),
            steps: 0,
        }
    }

    pub(super) fn watches(&self, activity: usize) -> bool {
        !self.short_rules[activity].is_empty()
    }

    /// Places an activity, and tells whether the short rules hold of which it is the last to be placed.
    pub(super) fn admit(&mut self, activity: usize, mode: u16, start: Time, positions: &[u32]) -> bool {
        self.project.assign(activity, mode, start, &mut self.assignment);
        self.short_rules[activity].iter().all(|&rule| {
            let SideRule { condition, formula, activities } = &self.rules[rule];
            self.steps += 1;
            let is_due = activities.iter().all(|&it| positions[it as usize] <= positions[activity]);
            formula.as_ref().filter(|_| is_due).is_none_or(|formula| {
                self.steps += formula.steps.len() as u64;
                formula.evaluate(&self.project.exprs, &self.assignment, &mut self.valuation);
                self.valuation.holds(*condition)
            })
        })
    }

    fn assign(&mut self, timing: &Timing) {
        for activity in self.read.iter().map(|&it| it as usize) {
            self.project.assign(
                activity,
                timing.modes[activity],
                timing.starts[activity],
                &mut self.assignment,
            );
        }
        self.steps += self.read.len() as u64 / 2;
    }

    /// Adds to the violation, and sets the cost unless it is a makespan. The activities of broken rules are culprits.
    pub(super) fn judge(&mut self, timing: &mut Timing, culprits: &mut Vec<u32>) {
        if self.whole.steps.is_empty() {
            return;
        }
        self.assign(timing);
        self.steps += self.whole.steps.len() as u64;
        let Project { exprs, has_makespan, objective, .. } = &*self.project;
        self.whole.evaluate(exprs, &self.assignment, &mut self.valuation);
        for rule in self.rules.iter().filter(|it| !self.valuation.holds(it.condition)) {
            timing.fitness.violation += distance(exprs, &self.valuation, rule.condition, true, LEVELS);
            culprits.extend(&rule.activities);
        }
        if !has_makespan {
            let cost = objective.cost(&self.valuation);
            timing.fitness.cost = cost.unwrap_or(0);
            timing.fitness.violation += i64::from(cost.is_none());
        }
    }

    /// The violation of the rules that read no start.
    pub(super) fn mode_violation(&mut self, modes: &[u16]) -> i64 {
        let ((rules, formula), exprs) = (&self.on_choices, &self.project.exprs);
        if rules.is_empty() {
            return 0;
        }
        self.read
            .iter()
            .for_each(|&it| self.project.assign(it as usize, modes[it as usize], 0, &mut self.assignment));
        self.steps += (formula.steps.len() + self.read.len() / 2) as u64;
        formula.evaluate(exprs, &self.assignment, &mut self.valuation);
        rules.iter().map(|&it| distance(exprs, &self.valuation, it, true, LEVELS)).sum()
    }

    /// Of the schedule last judged: how much earlier activities could each start to mend a broken rule together.
    pub(super) fn remedies(&mut self) -> Vec<(usize, i64)> {
        let (Project { exprs, activities: all, .. }, mut remedies) = (&*self.project, Vec::new());
        let each =
            self.rules.iter().map(|it| (it, distance(exprs, &self.valuation, it.condition, true, LEVELS)));
        for (SideRule { condition, formula, activities }, before) in
            Vec::from_iter(each.filter(|it| it.1 > 0))
        {
            let gains = activities.iter().filter_map(|&activity| {
                let (activity, start) = (activity as usize, all[activity as usize].start?);
                let Some(formula) = formula else { return Some((activity, 1)) };
                self.steps += formula.steps.len() as u64;
                self.assignment[start.index()] -= 1;
                formula.evaluate(exprs, &self.assignment, &mut self.valuation);
                self.assignment[start.index()] += 1;
                Some((activity, before - distance(exprs, &self.valuation, *condition, true, LEVELS)))
            });
            let gains: Vec<_> = gains.filter(|it| it.1 > 0).collect();
            let total: i64 = gains.iter().map(|it| it.1).sum();
            remedies.extend(gains.iter().map(|it| (it.0, (before + total - 1) / total)));
        }
        remedies
    }

    /// The first of the candidates that would lower the cost if it started earlier.
    pub(super) fn costly(
        &mut self,
        timing: &Timing,
        mut candidates: impl Iterator<Item = u32>,
    ) -> Option<u32> {
        self.assign(timing);
        let Project { exprs, activities, objective, .. } = &*self.project;
        candidates.find(|&activity| {
            let Some(start) = activities[activity as usize].start else { return false };
            self.steps += self.objective.steps.len() as u64;
            self.assignment[start.index()] -= 1;
            self.objective.evaluate(exprs, &self.assignment, &mut self.valuation);
            self.assignment[start.index()] += 1;
            objective.cost(&self.valuation).is_some_and(|cost| cost < timing.fitness.cost)
        })
    }
}

/// About how far the operands must move for the condition to have this truth: 0 just if it has.
fn distance(exprs: &Exprs, valuation: &Valuation, condition: ExprId, truth: bool, levels: u32) -> i64 {
    if valuation.holds(condition) == truth {
        return 0;
    }
    let estimate = match &exprs[condition] {
        &Expr::Not(operand) if levels > 0 => Some(distance(exprs, valuation, operand, !truth, levels - 1)),
        expr @ (Expr::And(parts) | Expr::Or(parts)) if levels > 0 => {
            let each = parts.iter().map(|&part| distance(exprs, valuation, part, truth, levels - 1));
            if truth == matches!(expr, Expr::And(_)) { Some(each.sum()) } else { each.min() }
        }
        &Expr::Compare(relation, a, b) => valuation.int(a).zip(valuation.int(b)).map(|(a, b)| {
            let is_strict =
                matches!((relation, truth), (Relation::Less, true) | (Relation::LessOrEqual, false));
            a.abs_diff(b).min(FARTHEST as u64) as i64 + i64::from(is_strict)
        }),
        _ => None,
    };
    estimate.unwrap_or(1).clamp(1, FARTHEST)
}
