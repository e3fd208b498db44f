//! Linear inequalities over all the integers: the bounds that one gives, and what follows from several.
//!
//! The latter is Fourier-Motzkin elimination (Fourier, 1827; Motzkin, 1936). Each row is tightened for integers as in
//! the Omega test (Pugh, 1991), and elimination stops after a fixed amount of work, so it may miss a bound.

use std::collections::BTreeMap;

use super::super::builtins::fixed;
use super::super::items::FznValue;
use super::infer::Store;
use crate::base::greatest_common_divisor;
use crate::graph::Bounds;

/// Elimination can take exponential time, so it ends after handling so many terms.
const MOST_WORK: usize = 1 << 18;
/// A row with a larger number is dropped, which leaves room to negate and to round.
const LARGEST: u128 = 1 << 125;

/// Each is a variable and its coefficient.
type RowTerms = Vec<(usize, i128)>;

/// The sum is at most `most`. Invariant: the variables ascend, and the coefficients are coprime and not 0.
#[derive(Clone)]
pub(super) struct IntRow {
    pub(super) terms: RowTerms,
    most: i128,
}

impl IntRow {
    /// `sign` times the sum is at most `most`. `None`, here and below, if the numbers are too large.
    pub(super) fn of(sum: &[(i64, FznValue)], sign: i128, mut most: i128) -> Option<Self> {
        let mut terms = Vec::new();
        for &(coefficient, operand) in sum {
            let coefficient = sign * i128::from(coefficient);
            match operand.variable() {
                Some(index) => terms.push((index, coefficient)),
                None => most = most.checked_sub(coefficient * i128::from(fixed(operand)))?,
            }
        }
        Self::new(terms, most)
    }

    fn new(mut given: RowTerms, most: i128) -> Option<Self> {
        given.sort_unstable();
        let mut terms = RowTerms::new();
        for same in given.chunk_by(|a, b| a.0 == b.0) {
            let coefficient = same.iter().try_fold(0_i128, |sum, term| sum.checked_add(term.1))?;
            terms.extend((coefficient != 0).then_some((same[0].0, coefficient)));
        }
        if terms.iter().map(|term| term.1).chain([most]).any(|it| it.unsigned_abs() > LARGEST) {
            return None;
        }
        let divisor = greatest_common_divisor(terms.iter().map(|term| term.1)).max(1);
        terms.iter_mut().for_each(|term| term.1 /= divisor);
        Some(Self { terms, most: most.div_euclid(divisor) })
    }

    /// `None` if the row cannot hold.
    pub(super) fn narrow(&self, store: &mut Store) -> Option<()> {
        let (mut slack, mut endless) = (self.most, None);
        for &term in &self.terms {
            match least(term, &store.bounds).and_then(|least| slack.checked_sub(least)) {
                Some(rest) => slack = rest,
                None if endless.replace(term).is_some() => return Some(()),
                None => {}
            }
        }
        match endless {
            Some((index, coefficient)) => {
                let end = slack.div_euclid(coefficient.abs());
                let bounds = if coefficient > 0 {
                    Bounds::at_most(end)
                } else {
                    Bounds::at_least(end.saturating_neg())
                };
                store.narrow_variable(index, bounds)
            }
            None if slack < 0 => None,
            None => self.terms.iter().try_for_each(|&(index, coefficient)| {
                let (Bounds { low, high }, room) = (store.bounds[index], slack / coefficient.abs());
                let bounds = match coefficient > 0 {
                    true => Bounds::at_most(low.saturating_add(room)),
                    false => Bounds::at_least(high.saturating_sub(room)),
                };
                store.narrow_variable(index, bounds)
            }),
        }
    }

    /// The row on the variables with an infinite end, with each other term at its least.
    fn on_infinite(&self, bounds: &[Bounds]) -> Option<Self> {
        let (finite, terms): (RowTerms, RowTerms) =
            self.terms.iter().partition(|term| bounds[term.0].is_finite());
        let most = finite.into_iter().try_fold(self.most, |most, it| most.checked_sub(least(it, bounds)?))?;
        Self::new(terms, most)
    }

    fn coefficient(&self, variable: usize) -> i128 {
        self.terms.binary_search_by_key(&variable, |term| term.0).map_or(0, |at| self.terms[at].1)
    }

    /// The sum of multiples of two rows in which the variable cancels.
    fn combined(&self, other: &Self, variable: usize) -> Option<Self> {
        let (mut terms, mut most) = (RowTerms::new(), 0_i128);
        for (row, by) in
            [(self, other.coefficient(variable).abs()), (other, self.coefficient(variable).abs())]
        {
            for &(index, coefficient) in &row.terms {
                terms.push((index, coefficient.checked_mul(by)?));
            }
            most = most.checked_add(row.most.checked_mul(by)?)?;
        }
        Self::new(terms, most)
    }
}

/// The least value of a term, if it has one.
fn least((index, coefficient): (usize, i128), bounds: &[Bounds]) -> Option<i128> {
    let end = if coefficient > 0 { bounds[index].low } else { bounds[index].high };
    coefficient.checked_mul(end).filter(|_| end.abs() != Bounds::INFINITY)
}

/// The rows that Fourier-Motzkin elimination derives on the variables with an infinite end. Propagation on them
/// bounds what only several rows together do, as `x + y = 9` and `x - y = 1`.
pub(super) fn eliminate<'a>(rows: impl Iterator<Item = &'a IntRow>, bounds: &[Bounds]) -> Vec<IntRow> {
    let ends = bounds.iter().enumerate().filter(|(_, it)| !it.is_finite()).flat_map(|(index, it)| {
        [(1, it.high), (-1, -it.low)].map(|(sign, most)| IntRow::new(vec![(index, sign)], most))
    });
    let mut system = BTreeMap::new();
    for row in rows.map(|row| row.on_infinite(bounds)).chain(ends).flatten() {
        insert(&mut system, &row);
    }
    let (mut implied, mut work) = (Vec::new(), 0);
    while let Some(variable) = cheapest(&system) {
        work += system.keys().map(Vec::len).sum::<usize>();
        let taken = system.extract_if(.., |terms, _| terms.iter().any(|term| term.0 == variable));
        let (above, below): (Vec<_>, Vec<_>) =
            taken.map(|(terms, most)| IntRow { terms, most }).partition(|row| row.coefficient(variable) > 0);
        let equation = find_equation(&above, &below);
        let pairs = (0..above.len()).flat_map(|a| (0..below.len()).map(move |b| (a, b)));
        for (a, b) in pairs {
            work += above[a].terms.len() + below[b].terms.len();
            if work > MOST_WORK {
                return implied;
            }
            // Substituting by an equation bounds as much as all the pairs would.
            if equation.is_none_or(|pair| a == pair.0 || b == pair.1)
                && let Some(row) = above[a].combined(&below[b], variable)
            {
                insert(&mut system, &row);
                implied.push(row);
            }
        }
        if work > MOST_WORK {
            break;
        }
    }
    implied
}

/// Keeps the tighter of two rows with the same terms.
fn insert(system: &mut BTreeMap<RowTerms, i128>, row: &IntRow) {
    system.entry(row.terms.clone()).and_modify(|most| *most = row.most.min(*most)).or_insert(row.most);
}

/// The variable whose elimination makes the fewest rows.
fn cheapest(system: &BTreeMap<RowTerms, i128>) -> Option<usize> {
    let mut signs = BTreeMap::<usize, [usize; 2]>::new();
    for &(index, coefficient) in system.keys().flatten() {
        signs.entry(index).or_default()[usize::from(coefficient > 0)] += 1;
    }
    signs.into_iter().min_by_key(|&(_, [below, above])| below * above).map(|(index, _)| index)
}

/// The positions of two rows that limit one sum from both sides. The rows are in the order of their terms.
fn find_equation(above: &[IntRow], below: &[IntRow]) -> Option<(usize, usize)> {
    above.iter().enumerate().find_map(|(a, row)| {
        let opposite: RowTerms =
            row.terms.iter().map(|&(index, coefficient)| (index, -coefficient)).collect();
        Some((a, below.binary_search_by(|other| other.terms.cmp(&opposite)).ok()?))
    })
}
