//! Cuts the domains into cubes, one variable at a time, until there are enough.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::links::Incidence;
use super::order::{CutOrder, NARROW};
use super::prune::Pruner;
use crate::graph::{Graph, IntSet, VarId};
use crate::presolve::Presolved;

/// Cutting a narrow domain into single values may overshoot the target, but not this.
const MOST_CUBES: usize = 1 << 21;

/// The least and the greatest of a run of a domain's values.
pub(super) type Ends = (i64, i64);

struct CubePiece {
    /// A position in the level above.
    parent: usize,
    bounds: Ends,
}

/// Cuts every cube of the level above along one variable.
struct CutLevel {
    variable: VarId,
    /// In the order of their parents.
    pieces: Vec<CubePiece>,
}

/// A tree whose leaves are the cubes. They are disjoint, and every solution lies in one.
pub(super) struct Cubes {
    levels: Vec<CutLevel>,
}

impl Cubes {
    /// There are fewer than `target` only if each is one assignment of the variables that tell solutions apart.
    pub(super) fn new(graph: &Graph, target: usize) -> Self {
        let presolved = Presolved::from(graph);
        let links = Incidence::new(&presolved);
        let (mut order, mut pruner) = (CutOrder::new(&presolved, &links), Pruner::new(graph));
        let mut cubes = Self { levels: Vec::new() };
        while (1..target).contains(&cubes.len())
            && let Some((variable, is_free)) = order.next()
        {
            let domain = &graph.domains[variable.index()];
            // Tied to other variables, all of its values would have to be counted one by one.
            if is_free && domain.len() >= target as u64 {
                cubes.levels.clear();
            }
            // Choosing the variable reads them all.
            pruner.spend(graph.domains.len());
            let pieces = cubes.cut(variable, domain, target, &links, &mut pruner);
            order.record_cut(variable, pieces.iter().all(|it| it.bounds.0 == it.bounds.1), &links);
            cubes.levels.push(CutLevel { variable, pieces });
        }
        cubes
    }

    pub(super) fn len(&self) -> usize {
        self.levels.last().map_or(1, |level| level.pieces.len())
    }

    /// The cuts that made a cube, the last first.
    fn path(&self, mut cube: usize) -> impl Iterator<Item = (VarId, Ends)> {
        self.levels.iter().rev().map(move |level| {
            let piece = &level.pieces[cube];
            cube = piece.parent;
            (level.variable, piece.bounds)
        })
    }

    fn last_cut(&self, cube: usize, variable: VarId) -> Option<Ends> {
        self.path(cube).find(|&(cut, _)| cut == variable).map(|(_, bounds)| bounds)
    }

    fn cut(
        &self,
        variable: VarId,
        domain: &IntSet,
        target: usize,
        links: &Incidence,
        pruner: &mut Pruner<'_>,
    ) -> Vec<CubePiece> {
        let [alone, shared] = pruner.tests(variable, links);
        let was_cut = self.levels.iter().any(|level| level.variable == variable);
        let (mut known, mut pieces, mut path) = (FxHashMap::default(), Vec::new(), Vec::new());
        for parent in 0..self.len() {
            if pruner.spend(self.levels.len()) {
                path.extend(self.path(parent));
                path.drain(..).rev().for_each(|(variable, bounds)| pruner.set(variable, bounds));
            }
            let mut passes = |test, bounds| {
                pruner.set(variable, bounds);
                pruner.passes(test)
            };
            let within = was_cut.then(|| self.last_cut(parent, variable)).flatten();
            let runs = known.entry(within).or_insert_with(|| {
                let (low, high) = within.unwrap_or((i64::MIN, i64::MAX));
                let mut runs = self.runs(&domain.intersection(&IntSet::range(low, high)), target);
                runs.retain(|&bounds| passes(&alone, bounds));
                runs
            });
            let live = runs.iter().filter(|&&bounds| passes(&shared, bounds));
            pieces.extend(live.map(|&bounds| CubePiece { parent, bounds }));
        }
        pieces
    }

    /// Cuts values into runs of nearly equal length: single ones, or as many as it takes to reach the target.
    fn runs(&self, values: &IntSet, target: usize) -> Vec<Ends> {
        let size = values.len();
        let is_narrow = size <= NARROW && self.len() * size as usize <= MOST_CUBES;
        let count = if is_narrow { size } else { size.min(target.div_ceil(self.len()) as u64) };
        let (mut ranges, mut passed) = (values.ranges(), 0);
        // Is asked for positions in ascending order.
        let mut value_at = |position: u64| loop {
            let (low, high) = ranges[0];
            if position - passed <= high.abs_diff(low) {
                return low.wrapping_add_unsigned(position - passed);
            }
            passed += high.abs_diff(low) + 1;
            ranges = &ranges[1..];
        };
        let start = |run: u64| (u128::from(size) * u128::from(run) / u128::from(count)) as u64;
        (0..count).map(|run| (value_at(start(run)), value_at(start(run + 1) - 1))).collect()
    }

    /// The variables that tell the cubes apart, ascending. A level that left no cube two pieces only repeats what
    /// the constraints say.
    pub(super) fn scope(&self) -> Vec<VarId> {
        let forks = |level: &&CutLevel| level.pieces.windows(2).any(|pair| pair[0].parent == pair[1].parent);
        let mut scope: Vec<_> = self.levels.iter().filter(forks).map(|level| level.variable).collect();
        scope.sort_unstable();
        scope.dedup();
        scope
    }

    pub(super) fn bounds(&self, cube: usize, scope: &[VarId]) -> Vec<Ends> {
        scope.iter().map(|&it| self.last_cut(cube, it).expect("the scope has been cut")).collect()
    }

    pub(super) fn digest(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        let mut add = |number: i64| hasher.update(&number.to_le_bytes());
        for CutLevel { variable, pieces } in &self.levels {
            [variable.0.into(), pieces.len() as i64].into_iter().for_each(&mut add);
            pieces.iter().flat_map(|it| [it.parent as i64, it.bounds.0, it.bounds.1]).for_each(&mut add);
        }
        hasher.digest()
    }
}
