//! Lifts a capacity onto the column that switches its items off. If `y == 0` forces every `x` to 0, then
//! `Σ weight · x <= capacity` becomes `Σ weight · x <= capacity · y`: a bin holds nothing unless it counts as used.

use smallvec::SmallVec;

use crate::lp::IntegerProgram;

/// So many switches are noted for one column.
const MOST_SWITCHES: usize = 4;

pub(super) fn lift(IntegerProgram { bounds, rows, .. }: &mut IntegerProgram) {
    let is_item = |&(column, by): &(u32, i64)| by > 0 && bounds[column as usize].0 == 0;
    let mut switches = vec![SmallVec::<[u32; MOST_SWITCHES]>::new(); bounds.len()];
    for row in &*rows {
        for (sign, _) in row.sides().filter(|side| side.1 == 0) {
            let terms = || row.terms.iter().map(|&(column, by)| (column, sign * by));
            let mut others = terms().filter(|term| !is_item(term));
            if let (Some((switch, ..0)), None) = (others.next(), others.next())
                && bounds[switch as usize] == (0, 1)
            {
                for (column, _) in terms().filter(is_item) {
                    let known = &mut switches[column as usize];
                    known.extend((known.len() < MOST_SWITCHES).then_some(switch));
                }
            }
        }
    }
    for row in
        rows.iter_mut().filter(|row| row.low == i64::MIN && row.high > 0 && row.terms.iter().all(is_item))
    {
        let is_common =
            |switch: &&u32| row.terms.iter().all(|term| switches[term.0 as usize].contains(switch));
        if let Some(&switch) =
            row.terms.first().and_then(|first| switches[first.0 as usize].iter().find(is_common))
        {
            let capacity = std::mem::take(&mut row.high);
            row.terms.insert(row.terms.partition_point(|term| term.0 < switch), (switch, -capacity));
        }
    }
}
