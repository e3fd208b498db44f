//! Gaussian elimination modulo small primes. Equations that contradict each other there have no solution in integers,
//! though they may well have one in fractions.

use rustc_hash::FxHashMap;

use super::IntegerProgram;

const PRIMES: [i64; 4] = [2, 3, 5, 7];
/// A step handles one term. So many make a unit of work.
const STEPS_IN_A_UNIT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParityVerdict {
    Refuted,
    Consistent,
    /// The work allowed has been spent.
    Unfinished,
}

/// `Σ coefficient · column == total`. The columns are ascending, and no coefficient is 0.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Equation {
    terms: Vec<(u32, i64)>,
    total: i64,
}

impl IntegerProgram {
    /// Does about so much work at most, and also gives the work done.
    pub(crate) fn check_parity(&self, work: u64) -> (ParityVerdict, u64) {
        let (equations, mut steps) = (self.equations(), 0);
        let most = work.saturating_mul(STEPS_IN_A_UNIT);
        let mut verdicts = PRIMES.iter().map(|&prime| eliminate(&equations, prime, &mut steps, most));
        let verdict = verdicts.find(|&it| it != ParityVerdict::Consistent);
        let read = self.rows.iter().map(|row| row.terms.len() as u64).sum::<u64>();
        (verdict.unwrap_or(ParityVerdict::Consistent), (read + steps).div_ceil(STEPS_IN_A_UNIT))
    }

    /// The sums of open columns that the rows and bounds leave one value, shortest first. The two sides may come from
    /// different rows.
    fn equations(&self) -> Vec<Equation> {
        let mut ranges = FxHashMap::<Vec<(u32, i64)>, (i64, i64)>::default();
        for row in &self.rows {
            let bounds = |column: u32| self.bounds[column as usize];
            let (fixed, mut open): (Vec<(u32, i64)>, Vec<_>) =
                row.terms.iter().copied().partition(|&(column, _)| bounds(column).0 == bounds(column).1);
            let constant: i64 = fixed.iter().map(|&(column, by)| by * bounds(column).0).sum();
            let (least, most) = row.activity(&self.bounds);
            let (mut low, mut high) = (row.low.max(least) - constant, row.high.min(most) - constant);
            if open.first().is_some_and(|term| term.1 < 0) {
                open.iter_mut().for_each(|term| term.1 = -term.1);
                (low, high) = (-high, -low);
            }
            let range = ranges.entry(open).or_insert((low, high));
            *range = (range.0.max(low), range.1.min(high));
        }
        let tight = ranges.into_iter().filter(|(_, range)| range.0 == range.1);
        let mut equations: Vec<_> = tight.map(|(terms, (total, _))| Equation { terms, total }).collect();
        equations.sort_unstable_by(|a, b| (a.terms.len(), a).cmp(&(b.terms.len(), b)));
        equations
    }
}

/// Brings the equations to echelon form, each with its last column as the pivot.
fn eliminate(equations: &[Equation], prime: i64, steps: &mut u64, most: u64) -> ParityVerdict {
    let mut pivots = FxHashMap::<u32, Equation>::default();
    for equation in equations {
        let terms = equation.terms.iter().map(|&(column, by)| (column, by.rem_euclid(prime)));
        let terms = terms.filter(|term| term.1 != 0).collect();
        let mut rest = Equation { terms, total: equation.total.rem_euclid(prime) };
        *steps += equation.terms.len() as u64;
        while let Some(pivot) = rest.terms.last().and_then(|term| pivots.get(&term.0)) {
            *steps += (rest.terms.len() + pivot.terms.len()) as u64;
            if *steps > most {
                return ParityVerdict::Unfinished;
            }
            rest = rest.cancelled_by(pivot, prime);
        }
        match rest.terms.last() {
            Some(&(column, _)) => drop(pivots.insert(column, rest)),
            None if rest.total != 0 => return ParityVerdict::Refuted,
            None => {}
        }
    }
    ParityVerdict::Consistent
}

impl Equation {
    /// Adds the multiple of the pivot that removes the last column, which they share.
    fn cancelled_by(&self, pivot: &Self, prime: i64) -> Self {
        let [own, other] = [self, pivot].map(|it| it.terms[it.terms.len() - 1].1);
        let factor = (1..prime).find(|it| (own + it * other) % prime == 0).expect("a residue has an inverse");
        let mut terms = Vec::with_capacity(self.terms.len() + pivot.terms.len());
        let mut rest = self.terms.iter().copied().peekable();
        for &(column, by) in &pivot.terms {
            terms.extend(std::iter::from_fn(|| rest.next_if(|term| term.0 < column)));
            let sum = (rest.next_if(|term| term.0 == column).map_or(0, |term| term.1) + factor * by) % prime;
            terms.extend((sum != 0).then_some((column, sum)));
        }
        Self { terms, total: (self.total + factor * pivot.total) % prime }
    }
}
