//! `result = values[index]` on bounds, for a long list of constants that many lookups share.
//!
//! A lookup has no literals and no copy of the list. A segment tree of least and greatest values finds the
//! result's bounds, and the next position whose value lies within them.

use std::rc::Rc;

use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};

/// A least and a greatest value.
type Hull = (i64, i64);

const EMPTY: Hull = (i64::MAX, i64::MIN);

fn joined(a: Hull, b: Hull) -> Hull {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(crate) struct ConstantColumn {
    pub(crate) values: Rc<[i64]>,
    /// The inner nodes. The root is 1, and the children of `k` are `2k` and `2k + 1`. The values follow as leaves.
    hulls: Vec<Hull>,
}

/// A search for the first position of `from..=to`, or the last, whose value lies in a range.
struct Scan {
    from: usize,
    to: usize,
    is_backward: bool,
    wanted: Hull,
    /// The nearest values below and above the range among those that were passed over.
    missed: [Option<i64>; 2],
}

impl ConstantColumn {
    pub(crate) fn new(values: Rc<[i64]>) -> Self {
        let mut column = Self { hulls: vec![EMPTY; values.len().next_power_of_two()], values };
        for node in (1..column.hulls.len()).rev() {
            column.hulls[node] = joined(column.hull(2 * node), column.hull(2 * node + 1));
        }
        column
    }

    fn hull(&self, node: usize) -> Hull {
        match node.checked_sub(self.hulls.len()) {
            Some(at) => self.values.get(at).map_or(EMPTY, |&value| (value, value)),
            None => self.hulls[node],
        }
    }

    fn hull_between(&self, from: usize, to: usize) -> Hull {
        let (mut first, mut end, mut hull) = (from + self.hulls.len(), to + 1 + self.hulls.len(), EMPTY);
        while first < end {
            if first % 2 == 1 {
                hull = joined(hull, self.hull(first));
            }
            if end % 2 == 1 {
                hull = joined(hull, self.hull(end - 1));
            }
            (first, end) = (first.div_ceil(2), end / 2);
        }
        hull
    }

    /// The node holds `width` positions from `first`.
    fn find(&self, scan: &mut Scan, node: usize, first: usize, width: usize) -> Option<usize> {
        if first > scan.to || first + width <= scan.from {
            return None;
        }
        let (least, most) = self.hull(node);
        if most < scan.wanted.0 {
            scan.missed[0] = scan.missed[0].max(Some(most));
            return None;
        }
        if least > scan.wanted.1 {
            scan.missed[1] = Some(scan.missed[1].map_or(least, |above| above.min(least)));
            return None;
        }
        if width == 1 {
            return Some(first);
        }
        let (half, sides) = (width / 2, if scan.is_backward { [1, 0] } else { [0, 1] });
        sides.into_iter().find_map(|side| self.find(scan, 2 * node + side, first + side * half, half))
    }
}

/// Positions count from 0, and the index is kept to them.
pub(crate) fn column_lookup(solver: &mut Solver, index: View, column: &Rc<ConstantColumn>, result: View) {
    solver.add_clause([index.at_least(0)]);
    solver.add_clause([index.at_most(column.values.len() as i64 - 1)]);
    let triggers = vec![index.var, -index.var, result.var, -result.var];
    let propagator = ColumnLookup { index, column: Rc::clone(column), result };
    solver.add_propagator(triggers, Priority::Cheap, propagator);
}

struct ColumnLookup {
    index: View,
    column: Rc<ConstantColumn>,
    result: View,
}

impl ColumnLookup {
    fn narrow_index(&self, trail: &mut Trail, is_backward: bool) -> Result<(), Conflict> {
        let Self { index, result, .. } = *self;
        let (from, to) = (trail.lower(index), trail.upper(index));
        let wanted = (trail.lower(result), trail.upper(result));
        let start = if is_backward { to } else { from };
        if (wanted.0..=wanted.1).contains(&self.column.values[start as usize]) {
            return Ok(());
        }
        let mut scan = Scan { from: from as usize, to: to as usize, is_backward, wanted, missed: [None; 2] };
        let found = self.column.find(&mut scan, 1, 0, self.column.hulls.len()).map(|at| at as i64);
        let (old, new): (Literal, Literal) = match is_backward {
            true => (index.at_most(to), index.at_most(found.unwrap_or(from - 1))),
            false => (index.at_least(from), index.at_least(found.unwrap_or(to + 1))),
        };
        let [below, above] = scan.missed;
        let bounds = [below.map(|it| result.at_least(it + 1)), above.map(|it| result.at_most(it - 1))];
        trail.infer(new, bounds.into_iter().flatten().chain([old]))
    }
}

impl Propagator for ColumnLookup {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        self.narrow_index(trail, false)?;
        self.narrow_index(trail, true)?;
        let (from, to) = (trail.lower(self.index), trail.upper(self.index));
        let (least, most) = self.column.hull_between(from as usize, to as usize);
        let reason = [self.index.at_least(from), self.index.at_most(to)];
        trail.infer(self.result.at_least(least), reason)?;
        trail.infer(self.result.at_most(most), reason)
    }
}

#[test]
fn it_meets_its_definition() {
    super::harness::check(|maker| {
        let values: Rc<[i64]> = (0..maker.random.usize(1..10)).map(|_| maker.random.i64(-3..=4)).collect();
        let (index, result) = (maker.within(-1, 9), maker.view());
        column_lookup(&mut maker.solver, index, &Rc::new(ConstantColumn::new(values.clone())), result);
        move |it| {
            let chosen = usize::try_from(it.of(index)).ok().and_then(|at| values.get(at));
            chosen.is_some_and(|&value| it.of(result) == value.into())
        }
    });
}
