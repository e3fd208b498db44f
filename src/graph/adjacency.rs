//! The constant edges of `connected`.

/// An undirected graph without loops or repeated edges, on the nodes `0..n`.
#[derive(Debug)]
pub(crate) struct Adjacency(Vec<Vec<usize>>);

impl Adjacency {
    pub(crate) fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut lists = vec![Vec::new(); nodes];
        for (a, b) in edges.into_iter().filter(|(a, b)| a != b) {
            lists[a].push(b);
            lists[b].push(a);
        }
        for list in &mut lists {
            list.sort_unstable();
            list.dedup();
        }
        Self(lists)
    }

    pub(crate) fn neighbours(&self, node: usize) -> &[usize] {
        &self.0[node]
    }

    /// Each counts twice.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(node, list)| list.iter().map(move |&other| (node, other)))
    }

    /// Marks the root, and all that it reaches through open nodes that are not marked yet.
    pub(crate) fn spread(&self, root: usize, is_open: impl Fn(usize) -> bool, is_reached: &mut [bool]) {
        let mut waiting = vec![root];
        is_reached[root] = true;
        while let Some(node) = waiting.pop() {
            let next = self.0[node]
                .iter()
                .filter(|&&it| is_open(it) && !std::mem::replace(&mut is_reached[it], true));
            waiting.extend(next);
        }
    }

    /// Into how many pieces the chosen nodes fall, if paths may pass any open node.
    pub(crate) fn pieces(&self, is_chosen: impl Fn(usize) -> bool, is_open: impl Fn(usize) -> bool) -> usize {
        let (mut is_reached, mut pieces) = (vec![false; self.0.len()], 0);
        for node in 0..self.0.len() {
            if !is_reached[node] && is_chosen(node) {
                self.spread(node, &is_open, &mut is_reached);
                pieces += 1;
            }
        }
        pieces
    }
}
