//! Propagates inequalities that a relaxation derives on the way, and keeps each while its inferences stand.
//!
//! With the goal as one of its terms, such a *cut* gives both the bound and reduced-cost fixing (Focacci, Lodi
//! and Milano 1999).

use crate::engines::lcg::solver::{Conflict, Literal, Trail, TrailedInt, Var};

/// A term that is above its bound at the root.
#[derive(Clone, Copy, Debug)]
struct CutCause {
    coefficient: i64,
    bound: Literal,
    /// The coefficient times the rise.
    gain: i128,
}

#[derive(Clone, Copy, Debug)]
struct CutInference {
    /// A range of `causes`, least gain first.
    causes: [u32; 2],
    slack: i128,
    /// Of the term that was bounded.
    coefficient: i64,
    lower: i64,
}

#[derive(Debug)]
pub(super) struct Cuts {
    /// Its lower bound is raised at the root only. Elsewhere that would cost a reason at each node, and prune nothing.
    goal: Var,
    causes: Vec<CutCause>,
    /// By hint.
    inferences: Vec<CutInference>,
    /// How many inferences backtracking has left.
    standing: TrailedInt,
    /// Coefficients are above 0.
    terms: Vec<(i64, Var)>,
}

impl Cuts {
    pub(super) fn new(goal: Var, trail: &mut Trail) -> Self {
        Self {
            goal,
            causes: Vec::new(),
            inferences: Vec::new(),
            standing: trail.new_cell(0),
            terms: Vec::new(),
        }
    }

    /// Propagates `Σ coefficient · var <= limit`, which every solution meets, and which fits in 127 bits.
    pub(super) fn impose(
        &mut self,
        trail: &mut Trail,
        terms: impl Iterator<Item = (i64, Var)>,
        limit: i128,
    ) -> Result<(), Conflict> {
        self.inferences.truncate(trail.read(self.standing) as usize);
        self.causes.truncate(self.inferences.last().map_or(0, |last| last.causes[1] as usize));
        self.terms.clear();
        let mut slack = limit;
        for (coefficient, var) in terms.filter(|term| term.0 != 0) {
            let (coefficient, var) = (coefficient.abs(), if coefficient < 0 { -var } else { var });
            slack -= i128::from(coefficient) * i128::from(trail.lower(var));
            self.terms.push((coefficient, var));
        }
        let first = self.inferences.len();
        let mut bounds = Vec::new();
        let mut note = |bound, coefficient, lower| {
            bounds.push(bound);
            self.inferences.push(CutInference { causes: [0, 0], slack, coefficient, lower });
        };
        if slack < 0 {
            note(Literal::FALSE, 0, 0);
        }
        for &(coefficient, var) in self.terms.iter().filter(|_| slack >= 0) {
            let lower = trail.lower(var);
            if i128::from(coefficient) * i128::from(trail.upper(var).abs_diff(lower)) > slack
                && (var != -self.goal || trail.level() == 0)
            {
                note(var.at_most(lower + (slack / i128::from(coefficient)) as i64), coefficient, lower);
            }
        }
        if trail.level() == 0 {
            return bounds.into_iter().try_for_each(|bound| trail.infer(bound, []));
        }
        if !bounds.is_empty() {
            let causes = self.store_causes(trail);
            self.inferences[first..].iter_mut().for_each(|inference| inference.causes = causes);
            trail.write(self.standing, self.inferences.len() as i64);
        }
        (first as u32..).zip(bounds).try_for_each(|(hint, bound)| trail.infer_lazily(bound, hint))
    }

    fn store_causes(&mut self, trail: &Trail) -> [u32; 2] {
        let start = self.causes.len();
        self.causes.extend(self.terms.iter().filter_map(|&(coefficient, var)| {
            let (lower, root) = (trail.lower(var), trail.root_lower(var));
            let gain = i128::from(coefficient) * i128::from(lower.abs_diff(root));
            (lower > root).then_some(CutCause { coefficient, bound: var.at_least(lower), gain })
        }));
        self.causes[start..].sort_unstable_by_key(|cause| cause.gain);
        [start as u32, self.causes.len() as u32]
    }

    /// Leaves out as many causes as the inference can spare.
    pub(super) fn explain(&self, wanted: Literal, hint: u32, reason: &mut Vec<Literal>) {
        let CutInference { causes: [start, end], slack, coefficient, lower } = self.inferences[hint as usize];
        let mut spare = i128::from(coefficient) * i128::from((!wanted).least - lower) - slack - 1;
        debug_assert!(spare >= 0);
        for &CutCause { coefficient, mut bound, gain } in &self.causes[start as usize..end as usize] {
            if gain <= spare {
                spare -= gain;
                continue;
            }
            if spare >= coefficient.into() {
                bound.least -= (spare / i128::from(coefficient)) as i64;
                spare %= i128::from(coefficient);
            }
            reason.push(bound);
        }
    }
}
