//! Disjoint sets with path halving (Tarjan and van Leeuwen 1984), by which all components are found.

/// A partition of the numbers below a limit. The root of a class is its least member.
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub(crate) fn new(limit: usize) -> Self {
        Self((0..limit as u32).collect())
    }

    pub(crate) fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub(crate) fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// The components of a hypergraph, each ascending, in the order of their least members.
    pub(crate) fn components<'a>(limit: usize, scopes: impl Iterator<Item = &'a [usize]>) -> Vec<Vec<usize>> {
        let (mut sets, mut classes) = (Self::new(limit), vec![Vec::new(); limit]);
        scopes.flat_map(|scope| scope.windows(2)).for_each(|pair| sets.union(pair[0], pair[1]));
        (0..limit).for_each(|member| classes[sets.find(member)].push(member));
        classes.retain(|class| !class.is_empty());
        classes
    }
}
