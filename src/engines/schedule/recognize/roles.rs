//! Tells what each variable is to a schedule: a start, a choice that goes with one, or a function of the others.

use super::inequalities::{alternatives, inequalities, sum};
use crate::base::ScheduleParams;
use crate::engines::schedule::project::Activity;
use crate::graph::{Expr, ExprId, Exprs, Global, Graph, Interval, Optional, Relation, Scopes, VarId};
use crate::presolve::LinearForm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VariableRole {
    Unknown,
    Fixed,
    Start(usize),
    Choice(usize),
    /// A choice that several activities depend on.
    Shared,
    Defined,
}

/// A task of a `no_overlap` or `cumulative`, with its demand.
pub(super) type ResourceTask = Optional<(Interval, ExprId)>;

/// The tasks and the capacity of a condition that is a resource.
pub(super) fn as_resource(exprs: &Exprs, condition: ExprId) -> Option<(Vec<ResourceTask>, ExprId)> {
    let Expr::Global(global) = &exprs[condition] else { return None };
    match &**global {
        Global::NoOverlap(tasks) => {
            let unit = |it: &Optional<Interval>| Optional { when: it.when, item: (it.item, ExprId::TRUE) };
            Some((tasks.iter().map(unit).collect(), ExprId::TRUE))
        }
        Global::Cumulative { tasks, capacity } => Some((tasks.clone(), *capacity)),
        _ => None,
    }
}

/// The variables `a` and `b` of `a + .. <= b or b + .. <= a`.
pub(super) fn rivals(exprs: &Exprs, [p, q]: &[LinearForm; 2]) -> Option<[VarId; 2]> {
    let find = |sign: i128| {
        let mut opposed = p.terms.iter().filter(|it| it.0 == sign && q.terms.contains(&(-sign, it.1)));
        opposed.find_map(|it| exprs.as_variable(it.1))
    };
    Some([find(1)?, find(-1)?])
}

pub(super) struct Casting<'a> {
    graph: &'a Graph,
    exprs: &'a Exprs,
    scopes: Scopes<'a>,
    pub(super) roles: Vec<VariableRole>,
    /// They have no modes yet.
    pub(super) activities: Vec<Activity>,
    /// A variable, the fact that defines it and its value. Each reads only those before it.
    pub(super) definitions: Vec<(VarId, ExprId, LinearForm)>,
}

impl<'a> Casting<'a> {
    /// Afterwards no variable is `Unknown` or `Shared`. `None` if the facts read too many variables in all.
    pub(super) fn of(
        graph: &'a Graph,
        exprs: &'a Exprs,
        facts: &[ExprId],
        params: &ScheduleParams,
    ) -> Option<Self> {
        let role = |size| if size == 1 { VariableRole::Fixed } else { VariableRole::Unknown };
        let mut casting = Self {
            graph,
            exprs,
            scopes: Scopes::new(exprs),
            roles: graph.domains.iter().map(|it| role(it.len())).collect(),
            activities: Vec::new(),
            definitions: Vec::new(),
        };
        let others = casting.cast_tasks(facts);
        let mut room = exprs.len() + params.schedule_reading_steps / 16;
        let others = others.into_iter().map(|fact| {
            let scope = casting.scopes.of(&[fact]);
            room = room.checked_sub(scope.len().saturating_sub(4))?;
            Some((fact, scope))
        });
        let others: Vec<_> = others.collect::<Option<_>>()?;
        casting.add_tied_choices(&others, params);
        casting.cast_the_rest(&others, params);
        for (variable, role) in (0..).map(VarId).zip(&casting.roles) {
            if let &VariableRole::Choice(activity) = role {
                casting.activities[activity].choices.push(variable);
            }
        }
        Some(casting)
    }

    fn add_activity(&mut self, variable: VarId, is_start: bool) {
        let role = if is_start { VariableRole::Start } else { VariableRole::Choice };
        self.roles[variable.index()] = role(self.activities.len());
        self.activities.push(Activity { start: is_start.then_some(variable), ..Activity::default() });
    }

    /// Finds the starts of tasks and what else the tasks read. Gives the facts that are no resources.
    fn cast_tasks(&mut self, facts: &[ExprId]) -> Vec<ExprId> {
        let (exprs, mut tasks, mut others) = (self.exprs, Vec::new(), Vec::new());
        for &fact in facts {
            if let Some((list, _)) = as_resource(exprs, fact) {
                for Optional { when, item: (Interval { start, length }, demand) } in list {
                    let terms = sum(exprs, &[(1, start)], 0).unwrap_or_default().terms;
                    let plain = terms.iter().filter(|it| it.0 == 1).filter_map(|it| exprs.as_variable(it.1));
                    let widest = plain.max_by_key(|it| self.graph.domains[it.index()].len());
                    tasks.extend(widest.map(|it| (it, vec![when, start, length, demand])));
                }
            } else if let Some(forms) = alternatives(exprs, fact)
                && let Some(starts) = rivals(exprs, &forms)
            {
                let operands = |form: &LinearForm| form.terms.iter().map(|it| it.1).collect();
                tasks.extend(starts.into_iter().zip(forms.iter().map(operands)));
            } else {
                others.push(fact);
            }
        }
        for &(start, _) in &tasks {
            if self.roles[start.index()] == VariableRole::Unknown {
                self.add_activity(start, true);
            }
        }
        for (start, operands) in tasks {
            let VariableRole::Start(activity) = self.roles[start.index()] else { continue };
            for variable in self.scopes.of(&operands) {
                let role = &mut self.roles[variable.index()];
                *role = match *role {
                    VariableRole::Unknown => VariableRole::Choice(activity),
                    VariableRole::Choice(other) if other != activity => VariableRole::Shared,
                    known => known,
                };
            }
        }
        others
    }

    /// A variable that a rule ties to the choices of one activity alone, as a length to a machine, is one of them.
    fn add_tied_choices(&mut self, facts: &[(ExprId, Vec<VarId>)], params: &ScheduleParams) {
        // Such ties are short: a length, the mode that decides it, the mode's price.
        for (fact, scope) in facts.iter().cycle().take(3 * facts.len()) {
            let is_open = |it: &&VarId| self.roles[it.index()] == VariableRole::Unknown;
            let mut known = scope.iter().map(|it| self.roles[it.index()]);
            let Some(owner) = known.clone().find(|it| matches!(it, VariableRole::Choice(_))) else {
                continue;
            };
            let open: Vec<_> = scope.iter().filter(is_open).collect();
            if known.all(|it| it == owner || matches!(it, VariableRole::Unknown | VariableRole::Fixed))
                && !matches!(self.exprs[*fact], Expr::Compare(Relation::Less | Relation::LessOrEqual, ..))
                && scope.len() <= params.schedule_most_modes
            {
                open.into_iter().for_each(|it| self.roles[it.index()] = owner);
            }
        }
    }

    /// An equation defines its last unknown. Any other variable is an event if something bounds it in time.
    fn cast_the_rest(&mut self, facts: &[(ExprId, Vec<VarId>)], params: &ScheduleParams) {
        let is_open = |role| matches!(role, VariableRole::Unknown | VariableRole::Shared);
        let (mut equations, mut is_timed) =
            (vec![Vec::new(); self.roles.len()], vec![false; self.roles.len()]);
        let mut unknowns = vec![0; facts.len()];
        for (at, (fact, scope)) in facts.iter().enumerate() {
            let open = scope.iter().filter(|it| is_open(self.roles[it.index()]));
            if matches!(self.exprs[*fact], Expr::Compare(Relation::Equal, ..)) {
                unknowns[at] = open.inspect(|it| equations[it.index()].push(at)).count();
            } else if scope.iter().any(|it| matches!(self.roles[it.index()], VariableRole::Start(_)))
                && inequalities(self.exprs, *fact).is_some()
            {
                open.for_each(|it| is_timed[it.index()] = true);
            }
        }
        let mut ready: Vec<_> = (0..facts.len()).filter(|&at| unknowns[at] == 1).collect();
        let mut waiting: Vec<_> = (0..self.roles.len()).collect();
        waiting.sort_by_key(|&it| (!is_timed[it], self.graph.domains[it].len()));
        let mut waiting = waiting.into_iter();
        loop {
            let settled = if let Some(at) = ready.pop() {
                let (fact, scope) = &facts[at];
                let last = scope.iter().find(|it| is_open(self.roles[it.index()]));
                let Some(&variable) = last.filter(|&&it| self.define(it, *fact)) else { continue };
                variable.index()
            } else if let Some(index) = waiting.find(|&it| is_open(self.roles[it])) {
                let is_wide = self.graph.domains[index].len() > params.schedule_free_values;
                self.add_activity(VarId(index as u32), is_timed[index] || is_wide);
                index
            } else {
                return;
            };
            for &at in &equations[settled] {
                unknowns[at] -= 1;
                ready.extend((unknowns[at] == 1).then_some(at));
            }
        }
    }

    /// Solves an equation for a variable, if it occurs just once, with a coefficient of ±1.
    fn define(&mut self, variable: VarId, equation: ExprId) -> bool {
        let Some(mut form) = inequalities(self.exprs, equation).and_then(|mut it| it.pop()) else {
            return false;
        };
        let is_it =
            |&(by, id): &(i128, ExprId)| by.abs() == 1 && self.exprs.as_variable(id) == Some(variable);
        let Some(at) = form.terms.iter().position(is_it) else { return false };
        let sign = -form.terms.remove(at).0;
        form.terms.iter_mut().for_each(|term| term.0 *= sign);
        form.constant *= sign;
        if self.scopes.of(&Vec::from_iter(form.terms.iter().map(|it| it.1))).contains(&variable) {
            return false;
        }
        self.roles[variable.index()] = VariableRole::Defined;
        self.definitions.push((variable, equation, form));
        true
    }
}
