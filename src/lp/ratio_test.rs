//! The long-step ratio test (Fourer 1994; Koberstein 2005), with Harris's tolerance (1973) to favour large pivots.

/// A reduced cost may have the wrong sign by so much.
pub(super) const DUAL_TOLERANCE: f64 = 1e-9;

/// A variable that could enter the basis. Past its breakpoint, it moves to its other bound instead.
#[derive(Clone, Copy, Debug)]
pub(super) struct Breakpoint {
    pub(super) variable: u32,
    /// The dual step at which its reduced cost reaches 0.
    pub(super) ratio: f64,
    /// The magnitude of its entry in the pivot row.
    pub(super) pivot: f64,
    /// How much of the infeasibility it mends by moving to its other bound.
    pub(super) reach: f64,
}

/// Orders the breakpoints so that those to flip come first, and gives the position of the one to enter. `None` if
/// all together cannot mend the infeasibility.
pub(super) fn choose(breakpoints: &mut [Breakpoint], infeasibility: f64) -> Option<usize> {
    let by_ratio =
        |a: &Breakpoint, b: &Breakpoint| a.ratio.total_cmp(&b.ratio).then(b.pivot.total_cmp(&a.pivot));
    let (mut sorted, mut next, mut slope) = (0, 0, infeasibility);
    while slope > 0.0 || next == 0 {
        if next == sorted {
            let rest = &mut breakpoints[sorted..];
            let more = rest.len().min(8 + 4 * sorted);
            rest.select_nth_unstable_by(more.checked_sub(1)?, by_ratio);
            rest[..more].sort_unstable_by(by_ratio);
            sorted += more;
        }
        slope -= breakpoints[next].reach;
        next += 1;
    }
    let last = next - 1;
    let (mut largest, mut limit) = (last, f64::INFINITY);
    for at in last..sorted {
        let Breakpoint { ratio, pivot, .. } = breakpoints[at];
        if ratio > limit {
            break;
        }
        limit = limit.min(ratio + DUAL_TOLERANCE / pivot);
        largest = if pivot > breakpoints[largest].pivot { at } else { largest };
    }
    breakpoints.swap(last, largest);
    // A shorter step is better than a pivot that is small beside one that was passed.
    let floor = breakpoints[..=last].iter().fold(0.0, |most, it| it.pivot.max(most)).min(1.0) * 0.01;
    (0..=last).rfind(|&at| breakpoints[at].pivot >= floor)
}
