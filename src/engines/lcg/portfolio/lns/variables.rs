//! The variables that a neighbourhood may free, and what it keeps of the others.

use fastrand::Rng;
use indexmap::IndexSet;

use crate::engines::lcg::portfolio::pooled_solver::PooledSolver;
use crate::engines::lcg::solver::{Literal, Snapshot, Trail, Var};
use crate::graph::{Graph, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FixingStyle {
    /// Each variable keeps its value.
    Values,
    /// A variable that has ties keeps only those. Tasks can then slide, and the paths of a tour can turn round.
    Ties,
}

/// How a variable is kept in the style of ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hold {
    ByValue,
    ByTies,
    /// No ties order the tasks of a `cumulative`, so each stays at its time or a little before.
    NoLater,
}

/// A literal on two variables: that one task is before another, or that two nodes of a tour are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tie {
    literal: Literal,
    ends: [usize; 2],
}

pub(super) struct LnsVariables {
    /// Unsigned, in the order of their declarations. Elsewhere a variable is its place here.
    pub(super) variables: IndexSet<Var>,
    holds: Vec<Hold>,
    ties: Vec<Tie>,
    /// Whether keeping values would leave nothing to gain.
    needs_ties: bool,
    advance_bits: u32,
}

/// The variables that the model decides, if it tells them from those that follow from them.
fn decided(graph: &Graph) -> Vec<VarId> {
    let branched = graph.branchings.iter().flat_map(|branching| &branching.on);
    let branched: Vec<_> = branched.filter_map(|&id| graph.exprs.as_variable(id)).collect();
    if branched.len() > 1 { branched } else { (0..graph.domains.len() as u32).map(VarId).collect() }
}

impl LnsVariables {
    pub(super) fn new(graph: &Graph, PooledSolver { lowered, goal, structure, .. }: &PooledSolver) -> Self {
        let solver = &lowered.solver;
        let follows = |var: &Var| {
            *var == goal.view.var.unsigned()
                || goal.expansion.defined.contains(var)
                || structure.lookups.contains_key(var)
        };
        let variables =
            decided(graph).into_iter().map(|variable| lowered.variables[variable.index()].var.unsigned());
        let variables: IndexSet<_> =
            variables.filter(|var| solver.trail.fixed(*var).is_none() && !follows(var)).collect();
        let place = |var: Var| variables.get_index_of(&var.unsigned());
        let links = goal.tour.iter().flat_map(|tour| {
            tour.links
                .iter()
                .map(|&(literal, [a, b])| (literal, tour.successors[a].var, tour.successors[b].var))
        });
        let tie = |(literal, a, b)| Some(Tie { literal, ends: [place(a)?, place(b)?] });
        let mut ties: Vec<_> = solver.conditional_orders().chain(links).filter_map(tie).collect();
        ties.sort_unstable();
        ties.dedup_by_key(|tie| tie.literal);
        let mut holds = vec![Hold::ByValue; variables.len()];
        ties.iter().flat_map(|tie| tie.ends).for_each(|end| holds[end] = Hold::ByTies);
        structure
            .loading_starts
            .iter()
            .filter_map(|&start| place(start))
            .for_each(|at| holds[at] = Hold::NoLater);
        let needs_ties = structure.has_tasks || goal.tour.is_some();
        Self { variables, holds, ties, needs_ties, advance_bits: solver.params().lns_advance_bits }
    }

    pub(super) fn styles(&self) -> Vec<FixingStyle> {
        match (self.holds.iter().any(|&hold| hold != Hold::ByValue), self.needs_ties) {
            (false, _) => vec![FixingStyle::Values],
            (true, false) => vec![FixingStyle::Values, FixingStyle::Ties],
            (true, true) => vec![FixingStyle::Ties],
        }
    }

    /// Literals of the solution that speak of no free variable.
    pub(super) fn kept(
        &self,
        style: FixingStyle,
        is_free: &[bool],
        solution: &Snapshot,
        random: &mut Rng,
    ) -> Vec<Literal> {
        let (mut kept, advance) = (Vec::new(), 1 << random.u32(..self.advance_bits));
        for ((&var, &hold), _) in
            self.variables.iter().zip(&self.holds).zip(is_free).filter(|(_, is_free)| !**is_free)
        {
            let value = solution.value(var.into());
            match (style, hold) {
                (FixingStyle::Values, _) | (_, Hold::ByValue) => {
                    kept.extend([var.at_least(value), var.at_most(value)])
                }
                (FixingStyle::Ties, Hold::NoLater) => {
                    kept.extend([var.at_least(value - advance), var.at_most(value)])
                }
                (FixingStyle::Ties, Hold::ByTies) => {}
            }
        }
        if style == FixingStyle::Ties {
            let ties = self.ties.iter().filter(|tie| !is_free[tie.ends[0]] && !is_free[tie.ends[1]]);
            kept.extend(ties.map(|tie| tie.literal).filter(|&literal| solution.holds(literal)));
        }
        kept
    }

    /// A literal on some free variable that the solution does not meet.
    pub(super) fn change(
        &self,
        style: FixingStyle,
        is_free: &[bool],
        solution: &Snapshot,
        trail: &Trail,
        random: &mut Rng,
    ) -> Option<Literal> {
        let value = |at: usize| solution.value(self.variables[at].into());
        if style == FixingStyle::Ties {
            let loose =
                |tie: &&Tie| (is_free[tie.ends[0]] || is_free[tie.ends[1]]) && solution.holds(tie.literal);
            let ties =
                random.choose_multiple(self.ties.iter().filter(loose), trail.params().lns_pairs_compared);
            if let Some(tie) =
                ties.into_iter().min_by_key(|tie| value(tie.ends[0]).abs_diff(value(tie.ends[1])))
            {
                return Some(!tie.literal);
            }
        }
        let at = *random.choose_multiple((0..is_free.len()).filter(|&at| is_free[at]), 1).first()?;
        let sides = [self.variables[at].at_least(value(at)), self.variables[at].at_most(value(at))];
        random
            .choose_multiple(sides.into_iter().filter(|&side| !trail.is_true(side)), 1)
            .first()
            .map(|&side| !side)
    }
}
