//! Puts each step into a sentence, in the model's own terms.

use crate::api::text::{counted, shortened};
use crate::api::{Model, Score};
use crate::engines::backtrack::{Aim, Cause, Failure, Reason, Removal, Step, Target};
use crate::graph::{IntSet, LIMIT, Origin, Valuation, VarId};
use crate::lang::value::Sort;

/// The most values or ranges, constraints, and variables of a solution that one sentence lists.
const MOST_VALUES: usize = 64;
const MOST_RULES: usize = 4;
const MOST_ASSIGNED: usize = 12;
/// A longer run of values is written `first..last`.
const LONGEST_SPELT_OUT: u64 = 4;
/// The characters of a citation, which is long if a constraint has no name.
const LONGEST_CITATION: usize = 120;

pub(super) struct Narrator<'a>(pub(super) &'a Model);

impl Narrator<'_> {
    /// `None` for what the textbook does not count as a step.
    pub(super) fn sentence(&self, step: Step<'_>) -> Option<String> {
        let name = |variable| self.name(variable);
        Some(match step {
            Step::Start { aim, .. } => self.start(aim),
            Step::Choose { variable, left, reason } => {
                format!("choose {}: {}", name(variable), describe_reason(reason, left))
            }
            Step::Order { variable, ranking } => self.order(variable, ranking),
            Step::Try { variable, values, .. } => format!("try {}", self.assignment(variable, values)),
            Step::Skip { variable, values, failure } => {
                format!("skip {} = {}: {}", name(variable), self.values(variable, values), self.skip(failure))
            }
            Step::Remove(removal) => self.removal(removal),
            Step::RuleOut(_) => return None,
            Step::Fail(Failure { starved: Some(variable), .. }) => {
                format!("dead end: {} has no value left", name(*variable))
            }
            Step::Fail(Failure { cause, .. }) => format!("dead end: cannot meet {}", self.cause(cause)),
            Step::Return { variable, is_dead_end: true } => {
                format!("dead end: no value of {} fits", name(variable))
            }
            Step::Return { variable, .. } => format!("go back: {} has no more values", name(variable)),
            Step::Jump { variable, conflicts } => {
                let blamed = listed(conflicts.iter().map(|&it| name(it)), MOST_ASSIGNED, ", ");
                format!("jump over {}: it is not in the conflict set {{{blamed}}}", name(variable))
            }
            Step::Solution(assignment) => self.solution(assignment),
        })
    }

    fn name(&self, variable: VarId) -> String {
        self.0.problem().variable_name(variable)
    }

    fn start(&self, aim: Aim) -> String {
        match aim {
            Aim::Solutions => "start".to_owned(),
            Aim::Ties => "start again, for the solutions that tie with the best".to_owned(),
            Aim::Heavier => "start, to maximize the weight".to_owned(),
            Aim::Objective(target) => {
                let maximize = self.0.graph().objectives[target.objective].maximize;
                let verb = if maximize { "maximize" } else { "minimize" };
                format!("start, to {verb} {}", self.target(target))
            }
        }
    }

    fn order(&self, variable: VarId, ranking: &[(i64, u128)]) -> String {
        let each = ranking
            .iter()
            .map(|&(value, left)| format!("{} ({left})", self.0.problem().value_name(variable, value)));
        let name = self.name(variable);
        format!("order {name} by the values left to its neighbours: {}", listed(each, MOST_VALUES, ", "))
    }

    fn skip(&self, Failure { cause, starved }: &Failure) -> String {
        match starved {
            Some(variable) => {
                format!("leaves {} no value, by {}", self.name(*variable), self.cause(cause))
            }
            None => format!("breaks {}", self.cause(cause)),
        }
    }

    fn removal(&self, Removal { variable, values, against, cause, .. }: &Removal) -> String {
        let name = self.name(*variable);
        let arc = against.map(|other| format!("arc {name} -> {}, ", self.name(other)));
        let values = self.values(*variable, values);
        format!("remove {values} from {name}: {}by {}", arc.unwrap_or_default(), self.cause(cause))
    }

    fn solution(&self, assignment: &[i64]) -> String {
        let graph = self.0.graph();
        let mut sentence = "solution".to_owned();
        if graph.optimizes()
            && let Some(score) = Score::of(graph, &Valuation::of(&graph.exprs, assignment))
        {
            sentence += &format!(" with {score}");
        }
        let each = assignment.iter().enumerate();
        let each =
            each.map(|(index, &value)| self.assignment(VarId(index as u32), &IntSet::range(value, value)));
        let separator = if assignment.is_empty() { "" } else { ": " };
        sentence + separator + &listed(each, MOST_ASSIGNED, ", ")
    }

    fn assignment(&self, variable: VarId, values: &IntSet) -> String {
        let relation = if values.len() == 1 { "=" } else { "in" };
        format!("{} {relation} {}", self.name(variable), self.values(variable, values))
    }

    fn values(&self, variable: VarId, values: &IntSet) -> String {
        let name = |value| self.0.problem().value_name(variable, value);
        let each = values.ranges().iter().map(|&(low, high)| {
            if high.abs_diff(low) < LONGEST_SPELT_OUT {
                (low..=high).map(name).collect::<Vec<_>>().join(", ")
            } else {
                format!("{}..{}", name(low), name(high))
            }
        });
        listed(each, MOST_VALUES, ", ")
    }

    fn cause(&self, cause: &Cause) -> String {
        match cause {
            Cause::Rules(origins) => {
                listed(origins.iter().map(|&it| self.rule(it)), MOST_RULES, " together with ")
            }
            Cause::Objective(target) => format!("the bound on {}", self.target(*target)),
            Cause::Weight(None) => "the bound on the weight".to_owned(),
            Cause::Weight(Some(origin)) => format!("the bound on the weight, at {}", self.rule(*origin)),
            Cause::Various => "various constraints, in too many steps to list".to_owned(),
        }
    }

    fn target(&self, Target { objective, low, high }: Target) -> String {
        let is_alone = self.0.graph().objectives.len() == 1;
        let name = if is_alone { "the objective".to_owned() } else { format!("objective {}", objective + 1) };
        let sort = self.0.graph().units.get(objective).map_or(Sort::Int, |&unit| unit.into());
        let (ends, low, high) = ((low > -LIMIT, high < LIMIT), sort.decode(low), sort.decode(high));
        match ends {
            _ if low == high => format!("{name} (exactly {low})"),
            (true, true) => format!("{name} ({low} to {high})"),
            (true, false) => format!("{name} (at least {low})"),
            (false, true) => format!("{name} (at most {high})"),
            (false, false) => name,
        }
    }

    fn rule(&self, origin: Origin) -> String {
        let Some(citation) = self.0.cite(origin) else { return format!("constraint {}", origin.0 + 1) };
        format!("{} ({})", shortened(&citation.to_string(), LONGEST_CITATION), citation.place())
    }
}

fn describe_reason(reason: Reason, left: u64) -> String {
    match reason {
        Reason::First => "the first unassigned variable".to_owned(),
        Reason::FirstOfOver => "the first unassigned variable of `solve over`".to_owned(),
        Reason::Degree { neighbours, ties: None } => {
            format!("{}, the most", counted(neighbours, "unassigned neighbour"))
        }
        Reason::Degree { neighbours, ties: Some(ties) } => {
            let (left, neighbours) = (counted(left, "value"), counted(neighbours, "unassigned neighbour"));
            format!("{left} left, and {neighbours}, the most of the {} with the fewest values", ties + 1)
        }
        Reason::Fewest { ties: 0 } => format!("{} left, the fewest", counted(left, "value")),
        Reason::Fewest { ties } => {
            format!("{} left, the first of {} with the fewest", counted(left, "value"), ties + 1)
        }
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>, most: usize, separator: &str) -> String {
    let more = items.len().saturating_sub(most);
    let shown = items.take(most).collect::<Vec<_>>().join(separator);
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
