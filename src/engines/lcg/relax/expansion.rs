//! Writes a goal as a sum, through the equations that define it and its parts.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engines::lcg::lower::{LinearSum, Structure};
use crate::engines::lcg::solver::{Trail, Var, View};

pub(crate) struct Expansion {
    /// Equal to the goal in every solution.
    pub(crate) sum: LinearSum,
    /// The unsigned variables that were replaced on the way.
    pub(crate) defined: FxHashSet<Var>,
}

fn span(&(coefficient, var): &(i128, Var), trail: &Trail) -> i128 {
    coefficient.abs() * i128::from(trail.upper(var).abs_diff(trail.lower(var)))
}

/// An equation is read as defining its widest term, if that has a coefficient of ±1. Of several, the first counts.
fn definitions<'a>(structure: &'a Structure, trail: &Trail) -> FxHashMap<Var, (usize, i128, &'a LinearSum)> {
    let mut definitions = FxHashMap::default();
    for (at, row) in structure.equations.iter().enumerate() {
        let widest = row.terms.iter().map(|term| span(term, trail)).max();
        for &(sign, var) in row.terms.iter().filter(|it| it.0.abs() == 1 && Some(span(it, trail)) == widest) {
            definitions.entry(var).or_insert((at, sign, row));
        }
    }
    definitions
}

impl Expansion {
    pub(super) fn of(goal: View, structure: &Structure, trail: &Trail) -> Self {
        let definitions = definitions(structure, trail);
        let mut sum = LinearSum::combine([(1, &goal.into())], trail);
        let (mut defined, mut used) = (FxHashSet::default(), FxHashSet::default());
        for depth in 0..trail.params().goal_expansion_depth {
            let (mut parts, mut replaced) = (vec![(1, &sum)], Vec::new());
            for &(coefficient, var) in &sum.terms {
                let Some(&(row, sign, equation)) = definitions.get(&var) else { continue };
                if (depth == 0 || loses_no_bound(var, coefficient, sign, equation, trail)) && used.insert(row)
                {
                    parts.push((-coefficient * sign, equation));
                    replaced.push(var);
                }
            }
            let longer = LinearSum::combine(parts, trail);
            if replaced.is_empty() || !longer.is_modest(trail) {
                break;
            }
            defined.extend(replaced);
            sum = longer;
        }
        Self { sum, defined }
    }

    pub(super) fn is_modest(&self, goal: View, trail: &Trail) -> bool {
        self.sum.is_modest(trail) && LinearSum::from(goal).is_modest(trail)
    }

    /// Each term as a weight above 0 and a view.
    pub(crate) fn weighted(&self) -> impl Iterator<Item = (i64, View)> {
        self.sum
            .terms
            .iter()
            .map(|&(by, var)| (by.unsigned_abs() as i64, if by < 0 { -var } else { var }.into()))
    }
}

/// Whether the other terms of its equation keep a variable as far from the cheap side as its own bound does.
fn loses_no_bound(var: Var, coefficient: i128, sign: i128, equation: &LinearSum, trail: &Trail) -> bool {
    let others = LinearSum::combine([(1, &View::from(var).into()), (-sign, equation)], trail);
    let (low, high) = others.bounds(trail);
    if coefficient > 0 { low >= trail.lower(var).into() } else { high <= trail.upper(var).into() }
}
