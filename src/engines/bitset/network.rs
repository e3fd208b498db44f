//! A graph as domains and tables of allowed pairs, if its constraints are binary and the tables small.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::lanes;
use crate::base::Control;
use crate::graph::{Expr, ExprId, Formula, Global, Graph, IntSet, Valuation};
use crate::presolve::split::{Requirement, split};
use crate::presolve::{Presolved, UnionFind};

/// What a part costs besides its evaluations.
const STEPS_PER_PART: u64 = 100;
/// A node names its parent in 16 bits.
const MOST_STARTS: usize = u16::MAX as usize;

/// All the constraints on two variables.
pub(super) struct BinaryRelation {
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

pub(super) struct BinaryNetwork {
    /// The values of each variable that its own constraints allow, ascending. There may be none.
    pub(super) values: Vec<Vec<i64>>,
    /// At most one for two variables. Each forbids some pair.
    pub(super) links: Vec<BinaryRelation>,
    /// Whether a constraint on no variable fails.
    pub(super) contradictory: bool,
    pub(super) starts: Option<Starts>,
}

/// The parts of the constraints, those on fewest variables first, unless one is too wide or all too many.
fn small_parts(
    graph: &Presolved<'_>,
    except: Option<ExprId>,
    control: &Control,
) -> Option<Vec<(Requirement, Formula)>> {
    let (mut parts, mut steps, params) = (Vec::new(), 0, &control.params().bitset);
    for part in split(graph.clone()).parts().filter(|part| Some(part.rule) != except.map(Requirement::Holds))
    {
        let formula = part.rule.formula(&graph.exprs);
        if formula.scope.len() > 2 || control.is_stopped() {
            return None;
        }
        let cells: u64 = formula.scope.iter().map(|variable| graph.domains[variable.index()].len()).product();
        steps += STEPS_PER_PART + cells * formula.steps.len() as u64;
        if steps > params.bitset_most_steps {
            return None;
        }
        parts.push((part.rule, formula));
    }
    parts.sort_by_key(|(_, formula)| formula.scope.len());
    Some(parts)
}

impl BinaryNetwork {
    /// No domain has more than 64 values. Gives up, too, if the control is stopped.
    pub(super) fn new(presolved: Presolved<'_>, control: &Control) -> Option<Self> {
        let graph = presolved.graph;
        let starts = Starts::of_shard(graph);
        let parts = small_parts(&presolved, graph.shard_condition().filter(|_| starts.is_some()), control)?;
        let (exprs, mut domains) = (&graph.exprs, graph.domains.clone());
        let (mut assignment, mut valuation) = (vec![0; domains.len()], Valuation::new(exprs));
        let mut forbidden = FxHashMap::<(usize, usize), Vec<u64>>::default();
        let (mut contradictory, mut allowed) = (false, Vec::new());
        for (rule, formula) in &parts {
            if control.is_stopped() {
                return None;
            }
            allowed.clear();
            formula.for_each_assignment(exprs, &domains, &mut assignment, &mut valuation, |_, valuation| {
                allowed.push(rule.holds(valuation))
            });
            match formula.scope[..] {
                [] => contradictory |= !allowed[0],
                [only] => {
                    let kept = domains[only.index()].iter().zip(&allowed).filter(|it| *it.1).map(|it| it.0);
                    domains[only.index()] = kept.collect::<IntSet>();
                }
                [first, second, ..] => {
                    let [rows, columns] = [first, second].map(|it| domains[it.index()].len() as usize);
                    let table =
                        forbidden.entry((first.index(), second.index())).or_insert_with(|| vec![0; rows]);
                    for (bits, row) in table.iter_mut().zip(allowed.chunks(columns.max(1))) {
                        *bits |= row.iter().rev().fold(0, |bits, &holds| bits << 1 | u64::from(!holds));
                    }
                }
            }
        }
        let values: Vec<Vec<_>> = domains.iter().map(|domain| domain.iter().collect()).collect();
        let binding = forbidden.into_iter().filter(|(_, table)| table.iter().any(|&bits| bits != 0));
        let links = binding.map(|((first, second), table)| {
            let all = lanes::first_bits(values[second].len());
            BinaryRelation { first, second, allowed: table.into_iter().map(|bits| all & !bits).collect() }
        });
        Some(Self { links: links.collect(), values, contradictory, starts })
    }

    /// The order that settles ties between domains of one size: first the variable whose constraints
    /// forbid the greatest share of pairs, since it prunes most, and then the one declared first.
    pub(super) fn tightest_first(&self) -> Vec<usize> {
        let mut tightness = vec![0; self.values.len()];
        for BinaryRelation { first, second, allowed } in &self.links {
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
        let pairs: Vec<_> = self.links.iter().map(|link| [link.first, link.second]).collect();
        let scopes = pairs.iter().map(|pair| &pair[..]).chain(self.starts.iter().map(|it| &it.variables[..]));
        let mut groups = UnionFind::components(self.values.len(), scopes);
        groups.sort_by_key(Vec::len);
        groups
    }
}
