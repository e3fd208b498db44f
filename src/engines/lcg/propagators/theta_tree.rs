//! The Θ-Λ tree (Vilím, Barták and Čepek 2004): the earliest end of a set of tasks, alone and with any one candidate added.

/// Earlier than any moment, and safe to add lengths to.
const NEVER: i64 = i64::MIN / 2;

#[derive(Clone, Copy)]
struct ThetaNode {
    length: i64,
    end: i64,
    /// The greatest values that adding one candidate can give.
    extended_length: i64,
    extended_end: i64,
}

const EMPTY: ThetaNode = ThetaNode { length: 0, end: NEVER, extended_length: 0, extended_end: NEVER };

/// How a task takes part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ThetaRole {
    Outside,
    Member,
    Candidate,
}

/// The leaves are the tasks, by ascending earliest start.
#[derive(Default)]
pub(super) struct ThetaTree {
    /// The children of node `i` are `2i` and `2i + 1`.
    nodes: Vec<ThetaNode>,
}

impl ThetaTree {
    pub(super) fn reset(&mut self, leaves: usize) {
        self.nodes.clear();
        self.nodes.resize(2 * leaves.next_power_of_two(), EMPTY);
    }

    fn first_leaf(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The length is positive.
    pub(super) fn set(&mut self, leaf: usize, role: ThetaRole, earliest: i64, length: i64) {
        let mut at = self.first_leaf() + leaf;
        let end = earliest + length;
        self.nodes[at] = match role {
            ThetaRole::Outside => EMPTY,
            ThetaRole::Member => ThetaNode { length, end, extended_length: length, extended_end: end },
            ThetaRole::Candidate => ThetaNode { extended_length: length, extended_end: end, ..EMPTY },
        };
        while at > 1 {
            at /= 2;
            let (left, right) = (self.nodes[2 * at], self.nodes[2 * at + 1]);
            self.nodes[at] = ThetaNode {
                length: left.length + right.length,
                end: right.end.max(left.end + right.length),
                extended_length: (left.extended_length + right.length)
                    .max(left.length + right.extended_length),
                extended_end: (right.extended_end)
                    .max(left.end + right.extended_length)
                    .max(left.extended_end + right.length),
            };
        }
    }

    pub(super) fn is_member(&self, leaf: usize) -> bool {
        self.nodes[self.first_leaf() + leaf].length > 0
    }

    /// When the members can all have ended.
    pub(super) fn end(&self) -> i64 {
        self.nodes[1].end
    }

    /// A candidate with which the members cannot end by a deadline that they meet alone.
    pub(super) fn overrunning_candidate(&self, deadline: i64) -> Option<usize> {
        if self.nodes[1].extended_end <= deadline {
            return None;
        }
        let (mut at, mut follows_end) = (1, true);
        while at < self.first_leaf() {
            let (node, left, right) = (self.nodes[at], self.nodes[2 * at], self.nodes[2 * at + 1]);
            let is_right = if !follows_end {
                node.extended_length == left.length + right.extended_length
            } else if node.extended_end == right.extended_end {
                true
            } else {
                follows_end = node.extended_end != left.end + right.extended_length;
                !follows_end
            };
            at = 2 * at + usize::from(is_right);
        }
        Some(at - self.first_leaf())
    }
}
