//! Swaps in a graph of terms, by individualisation and colour refinement (McKay 1981). Unlike there, nothing
//! backtracks: points that still look alike are paired in order, as the rows of an array would be.
//!
//! Colours are hashes, and only suggest. Each swap is then checked exactly.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::Control;
use crate::presolve::UnionFind;

/// A vertex that so many failed tries would have moved starts no other.
const MOST_FAILURES: u8 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term {
    pub(super) label: u32,
    /// Ascending: a role, such as a position or a coefficient, and an earlier vertex.
    pub(super) edges: SmallVec<[(i64, u32); 2]>,
}

/// The points come first, and the root last.
#[derive(Debug, Default)]
pub(super) struct TermGraph {
    pub(super) vertices: Vec<Term>,
    pub(super) points: usize,
    pub(super) edges: usize,
    /// The vertices that are not points.
    pub(super) numbers: FxHashMap<Term, u32>,
}

impl Term {
    pub(super) fn new(label: u32, edges: impl IntoIterator<Item = (i64, u32)>) -> Self {
        let mut edges: SmallVec<_> = edges.into_iter().collect();
        edges.sort_unstable();
        Self { label, edges }
    }
}

/// Visits automorphisms that are their own inverses, as the image of each vertex. Gives the steps taken.
pub(super) fn for_each_swap(
    graph: &TermGraph,
    most_steps: usize,
    control: &Control,
    visit: &mut dyn FnMut(&[u32]),
) -> usize {
    let (count, rounds) = (graph.vertices.len(), control.params().reductions.symmetry_rounds);
    let (cost, root) = (2 * rounds * (graph.edges + count), count - 1);
    let labels = graph.vertices.iter().map(|it| mix(it.label.into(), 0)).collect();
    let colours = graph.refined(labels, 2 * rounds);
    let mut sorted: Vec<_> = (0..count).collect();
    sorted.sort_unstable_by_key(|&it| (colours[it], it));
    // A small cell stands for large things, such as whole rows, and their swaps settle the cells of their parts.
    let mut cells: Vec<_> = sorted.chunk_by(|&a, &b| colours[a] == colours[b]).collect();
    cells.retain(|cell| cell.len() > 1);
    cells.sort_unstable_by_key(|cell| (cell.len(), cell[0]));
    let marked = |vertex: usize| {
        let mut colours = colours.clone();
        colours[vertex] = mix(colours[vertex], 1);
        (vertex, graph.refined(colours, rounds))
    };
    let (mut orbits, mut failures, mut steps) = (UnionFind::new(count), vec![0_u8; count], 3 * cost);
    let mut last: Option<(usize, Vec<u64>)> = None;
    for (cell, pair) in cells.iter().flat_map(|cell| cell.windows(2).map(move |pair| (cell, pair))) {
        if steps > most_steps || control.is_cancelled() {
            break;
        } else if failures[pair[0]] >= MOST_FAILURES || orbits.find(pair[0]) == orbits.find(pair[1]) {
            continue;
        }
        let (_, left) = last.take().filter(|it| it.0 == pair[0]).unwrap_or_else(|| marked(pair[0]));
        let (_, right) = last.insert(marked(pair[1]));
        steps += 2 * cost;
        let mut fail = |vertex: usize| failures[vertex] = failures[vertex].saturating_add(1);
        if left[root] != right[root] {
            cell.iter().copied().for_each(fail);
        } else if let Some(images) = graph.pair_points(&left, right).and_then(|it| graph.extend(it)) {
            images.iter().enumerate().for_each(|(vertex, &image)| orbits.union(vertex, image as usize));
            visit(&images);
        } else {
            (0..count).filter(|&it| left[it] != right[it]).for_each(&mut fail);
        }
    }
    steps
}

fn mix(colour: u64, other: u64) -> u64 {
    let product = u128::from(colour ^ 0x9e37_79b9_7f4a_7c15)
        * u128::from(other.wrapping_mul(0xbf58_476d_1ce4_e5b9) ^ 0x94d0_49bb_1331_11eb);
    (product >> 64) as u64 ^ product as u64
}

impl TermGraph {
    /// Each round passes the colours from the root down to the points, and up again.
    fn refined(&self, mut colours: Vec<u64>, rounds: usize) -> Vec<u64> {
        let mut from_above = vec![0_u64; colours.len()];
        for _ in 0..rounds {
            for (at, vertex) in self.vertices.iter().enumerate().rev() {
                colours[at] = mix(colours[at], std::mem::take(&mut from_above[at]));
                for &(role, operand) in &vertex.edges {
                    let sum = &mut from_above[operand as usize];
                    *sum = sum.wrapping_add(mix(colours[at], role as u64));
                }
            }
            for (at, vertex) in self.vertices.iter().enumerate() {
                let below = vertex.edges.iter().map(|&(role, it)| mix(colours[it as usize], role as u64));
                colours[at] = mix(colours[at], below.fold(0, u64::wrapping_add));
            }
        }
        colours
    }

    /// A permutation of the points that turns one colouring into the other, moves the fewest, and is its own inverse.
    fn pair_points(&self, left: &[u64], right: &[u64]) -> Option<Vec<u32>> {
        let moved: Vec<_> = (0..self.points).filter(|&it| left[it] != right[it]).collect();
        let [sources, targets] = [left, right].map(|colours| {
            let mut sorted = moved.clone();
            sorted.sort_by_key(|&it| colours[it]);
            sorted
        });
        let mut images: Vec<_> = (0..self.points as u32).collect();
        for (source, target) in sources.into_iter().zip(targets) {
            images[source] = (left[source] == right[target]).then_some(target as u32)?;
        }
        moved.iter().all(|&it| images[images[it] as usize] as usize == it).then_some(images)
    }

    /// Adds the images of the other vertices to those of the points. `None` unless that is an automorphism.
    fn extend(&self, mut images: Vec<u32>) -> Option<Vec<u32>> {
        for (at, vertex) in self.vertices.iter().enumerate() {
            let is_still = vertex.edges.iter().all(|edge| images[edge.1 as usize] == edge.1);
            let image = || {
                Term::new(vertex.label, vertex.edges.iter().map(|&(role, it)| (role, images[it as usize])))
            };
            if at < self.points {
                (image() == self.vertices[images[at] as usize]).then_some(())?;
            } else {
                images.push(if is_still { at as u32 } else { *self.numbers.get(&image())? });
            }
        }
        (images.last() == Some(&(images.len() as u32 - 1))).then_some(images)
    }
}
