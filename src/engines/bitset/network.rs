//! A graph as domains and tables of allowed pairs, if its constraints are binary and the tables small.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::lanes;
use crate::base::Control;
use crate::graph::{Expr, ExprId, Formula, Global, Graph, Valuation};
use crate::presolve::split::{Rule, split};

/// The most expression steps that filling the tables may evaluate: about a tenth of a second.
const MOST_STEPS: u64 = 1 << 25;
/// What a part costs besides its evaluations.
const STEPS_PER_PART: u64 = 100;
/// A node names its parent in 16 bits.
const MOST_STARTS: usize = u16::MAX as usize;

/// All the constraints on two variables.
pub(super) struct Link {
    pub(super) first: usize,
    pub(super) second: usize,
    /// For each value of `first`, a bit for each value of `second` that goes with it.
    pub(super) allowed: Vec<u64>,
}

/// The assignments to a few variables that the search starts from. There is at least one.
#[derive(Clone)]
pub(super) struct Starts {
    pub(super) variables: Vec<usize>,
    pub(super) rows: Vec<Vec<i64>>,
}

impl Starts {
    /// A shard's constraint, however many variables it has, if that lists its assignments.
    fn of_shard(graph: &Graph) -> Option<Self> {
        let Expr::Global(global) = &graph.exprs[graph.shard_condition()?] else { return None };
        let Global::Table(operands, table) = &**global else { return None };
        let variables = operands.iter().map(|&id| Some(graph.exprs.as_variable(id)?.index()));
        let rows: Vec<_> = table.rows().map(<[i64]>::to_vec).collect();
        (1..=MOST_STARTS)
            .contains(&rows.len())
            .then_some(Self { variables: variables.collect::<Option<_>>()?, rows })
    }
}

pub(super) struct Network {
    /// The values of each variable that its own constraints allow, ascending. There may be none.
    pub(super) values: Vec<Vec<i64>>,
    /// At most one for two variables. Each forbids some pair.
    pub(super) links: Vec<Link>,
    /// Whether a constraint on no variable fails.
    pub(super) contradictory: bool,
    pub(super) starts: Option<Starts>,
}

struct Evaluator<'a> {
    graph: &'a Graph,
    assignment: Vec<i64>,
    valuation: Valuation,
}

impl Evaluator<'_> {
    fn allows(&mut self, (rule, formula): &(Rule, Formula), values: &[i64]) -> bool {
        for (variable, &value) in formula.scope.iter().zip(values) {
            self.assignment[variable.index()] = value;
        }
        formula.evaluate(&self.graph.exprs, &self.assignment, &mut self.valuation);
        rule.holds(&self.valuation)
    }
}

/// The parts of the constraints, those on fewest variables first, unless one is too wide or all too many.
fn small_parts(graph: &Graph, except: Option<ExprId>, control: &Control) -> Option<Vec<(Rule, Formula)>> {
    let (mut parts, mut steps) = (Vec::new(), 0);
    for part in split(graph).parts().filter(|part| Some(part.rule) != except.map(Rule::Holds)) {
        let formula = part.rule.formula(&graph.exprs);
        if formula.scope.len() > 2 || control.is_stopped() {
            return None;
        }
        let cells: u64 = formula.scope.iter().map(|variable| graph.domains[variable.index()].len()).product();
        steps += STEPS_PER_PART + cells * formula.steps.len() as u64;
        if steps > MOST_STEPS {
            return None;
        }
        parts.push((part.rule, formula));
    }
    parts.sort_by_key(|(_, formula)| formula.scope.len());
    Some(parts)
}

impl Network {
    /// No domain has more than 64 values. Gives up, too, if the control is stopped.
    pub(super) fn new(graph: &Graph, control: &Control) -> Option<Self> {
        let starts = Starts::of_shard(graph);
        let parts = small_parts(graph, graph.shard_condition().filter(|_| starts.is_some()), control)?;
        let mut values: Vec<Vec<_>> = graph.domains.iter().map(|domain| domain.iter().collect()).collect();
        let mut evaluator =
            Evaluator { graph, assignment: vec![0; values.len()], valuation: Valuation::new(&graph.exprs) };
        let mut forbidden = FxHashMap::<(usize, usize), Vec<u64>>::default();
        let mut contradictory = false;
        for part in &parts {
            if control.is_stopped() {
                return None;
            }
            match part.1.scope[..] {
                [] => contradictory |= !evaluator.allows(part, &[]),
                [only] => values[only.index()].retain(|&value| evaluator.allows(part, &[value])),
                [first, second, ..] => {
                    let (firsts, seconds) = (&values[first.index()], &values[second.index()]);
                    let table = forbidden.entry((first.index(), second.index()));
                    for (bits, &value) in
                        table.or_insert_with(|| vec![0; firsts.len()]).iter_mut().zip(firsts)
                    {
                        for (bit, &other) in seconds.iter().enumerate() {
                            *bits |= u64::from(!evaluator.allows(part, &[value, other])) << bit;
                        }
                    }
                }
            }
        }
        let binding = forbidden.into_iter().filter(|(_, table)| table.iter().any(|&bits| bits != 0));
        let links = binding.map(|((first, second), table)| {
            let all = lanes::first_bits(values[second].len());
            Link { first, second, allowed: table.into_iter().map(|bits| all & !bits).collect() }
        });
        Some(Self { links: links.collect(), values, contradictory, starts })
    }

    /// The order that settles ties between domains of one size: first the variable whose constraints
    /// forbid the greatest share of pairs, since it prunes most, and then the one declared first.
    pub(super) fn tightest_first(&self) -> Vec<usize> {
        let mut tightness = vec![0; self.values.len()];
        for Link { first, second, allowed } in &self.links {
            let pairs = (allowed.len() * self.values[*second].len()) as u64;
            let kept: u64 = allowed.iter().map(|bits| u64::from(bits.count_ones())).sum();
            let share = ((pairs - kept) << u32::BITS) / pairs;
            tightness[*first] += share;
            tightness[*second] += share;
        }
        let mut order: Vec<_> = (0..self.values.len()).collect();
        order.sort_by_key(|&variable| Reverse(tightness[variable]));
        order
    }

    /// The groups of variables that links or the starts connect, smallest first.
    pub(super) fn components(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<_> = (0..self.values.len()).map(|variable| vec![variable]).collect();
        let mut group_of: Vec<_> = (0..self.values.len()).collect();
        let started =
            self.starts.iter().flat_map(|it| it.variables.windows(2)).map(|pair| (pair[0], pair[1]));
        for (first, second) in self.links.iter().map(|link| (link.first, link.second)).chain(started) {
            let (a, b) = (group_of[first], group_of[second]);
            if a != b {
                let moved = std::mem::take(&mut groups[a.max(b)]);
                moved.iter().for_each(|&variable| group_of[variable] = a.min(b));
                groups[a.min(b)].extend(moved);
            }
        }
        groups.retain(|group| !group.is_empty());
        groups.sort_by_key(Vec::len);
        groups
    }
}
