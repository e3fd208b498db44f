//! Brings heads, tails and the lateness up to date.

use super::ShopGraph;
use super::longest_paths::{LongestPaths, ShopNode};
use crate::engines::schedule::project::{BACKWARD, FORWARD, LONG_AGO, LONGEST, Time};

impl ShopGraph {
    pub(super) fn update(&mut self) -> bool {
        let [first, last] = [FORWARD, BACKWARD].map(|direction| {
            let stale = self.paths[direction].stale.drain(..).map(|it| self.positions[it as usize] as usize);
            let count = self.order.len();
            stale.map(|it| if direction == FORWARD { it } else { count - 1 - it }).min().unwrap_or(count)
        });
        if !self.update_times(FORWARD, first) {
            return false;
        }
        let before = self.lateness;
        self.measure_lateness();
        // Tails only guide, so it does no harm if they have not settled.
        self.update_times(BACKWARD, if self.has_gaps && before != self.lateness { 0 } else { last });
        true
    }

    /// Target plus lateness, without the urgencies. It is the makespan, unless a deadline is the tighter.
    pub(in crate::engines::schedule) fn makespan(&self) -> Time {
        let each = self.finals.iter().map(|&it| {
            let mode = self.project.mode(it, self.modes[it]);
            self.paths[FORWARD].times[it] + mode.tail.max(self.target - mode.calendar.deadline())
        });
        each.max().unwrap_or(0)
    }

    pub(super) fn measure_lateness(&mut self) {
        let [heads, tails] = &self.paths;
        self.lateness = self.finals.iter().map(|&it| heads.times[it] + tails.release(it)).max().unwrap_or(0);
        self.steps += self.finals.len() as u64;
    }

    /// So many times, in the order of the direction, are right unless there are maximal lags. Those are followed by
    /// further passes, as in Bellman and Ford's algorithm. False if they do not settle.
    pub(super) fn update_times(&mut self, direction: usize, mut right: usize) -> bool {
        if self.maximal_lags.is_empty() {
            self.pass(direction, right);
            return true;
        }
        self.paths[direction].times.fill(LONG_AGO);
        right = 0;
        for _ in 0..self.most_passes {
            self.pass(direction, right);
            let (times, count) = (&mut self.paths[direction].times, self.order.len());
            right = count;
            // Taken against the direction, a chain of these lags needs one pass and not one for each.
            let lags = self.maximal_lags.len();
            for at in (0..lags).map(|it| if direction == FORWARD { lags - 1 - it } else { it }) {
                let lag = &self.project.lags[self.maximal_lags[at]];
                let (first, waiting) = lag.ends(direction);
                let needed = times[first] + lag.under(&self.modes);
                if needed > 4 * LONGEST {
                    return false;
                } else if needed > times[waiting] {
                    times[waiting] = needed;
                    let position = self.positions[waiting] as usize;
                    right = right.min(if direction == FORWARD { position } else { count - 1 - position });
                }
            }
            self.steps += 3 * self.maximal_lags.len() as u64;
            if right == count {
                return true;
            }
        }
        false
    }

    fn pass(&mut self, direction: usize, right: usize) {
        let mut times = std::mem::take(&mut self.paths[direction].times);
        let count = self.order.len() - right;
        self.steps += 2 * count as u64
            + if direction == FORWARD {
                self.relax(FORWARD, self.order[right..].iter(), &mut times)
            } else {
                self.relax(BACKWARD, self.order[..count].iter().rev(), &mut times)
            };
        self.paths[direction].times = times;
    }

    /// The innermost loop of the search. Gives the steps beyond those that a plain node takes.
    fn relax<'a>(&self, direction: usize, order: impl Iterator<Item = &'a u32>, times: &mut [Time]) -> u64 {
        let LongestPaths { nodes, more, .. } = &self.paths[direction];
        let (nodes, mut steps) = (&nodes[..times.len() - 1], 0);
        for &node in order {
            let node = node as usize;
            let ShopNode { edges: [a, b], release, is_plain } = &nodes[node];
            let mut time = (times[a.node as usize] + a.lag).max(times[b.node as usize] + b.lag).max(*release);
            if !is_plain {
                for edge in &more[node] {
                    time = time.max(times[edge.node as usize] + edge.lag);
                }
                if self.has_gaps {
                    time = self.skip_gap(direction, node, self.modes[node], time);
                }
                steps += 3 + more[node].len() as u64 + 6 * u64::from(self.has_gaps);
            }
            times[node] = time;
        }
        steps
    }
}
