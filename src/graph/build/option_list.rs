//! What is worked out once for a list of options, so that a lookup in it does not cost its length.

use std::sync::Arc;

use crate::graph::real_range::RealRange;
use crate::graph::{ExprId, Exprs, Range};

/// The options in a block.
const BLOCK: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct OptionList {
    options: Arc<[ExprId]>,
    /// Of the deepest option.
    pub(super) depth: u32,
    pub(super) real_range: Option<RealRange>,
    /// The hull of each whole block.
    blocks: Vec<Range>,
}

impl OptionList {
    pub(super) fn new(options: Arc<[ExprId]>, exprs: &Exprs) -> Self {
        let depth = options.iter().map(|&option| exprs.depth(option)).max().unwrap_or(0);
        let hull = |block: &[ExprId]| block.iter().map(|&option| exprs.range(option)).reduce(Range::hull);
        let blocks = options.chunks_exact(BLOCK).filter_map(hull).collect();
        Self { real_range: exprs.real_hull(&options), options, depth, blocks }
    }

    /// The range of the option at an index.
    pub(super) fn range_at(&self, index: Range, range: impl Fn(ExprId) -> Range) -> Range {
        let index = index.within(0, self.options.len() as i64 - 1);
        if index.is_empty() {
            return Range::UNDEFINED;
        }
        let (first, end) = (index.low as usize, index.high as usize + 1);
        let inner_first = first.next_multiple_of(BLOCK).min(end);
        let inner_end = (end - end % BLOCK).max(inner_first);
        let edges = self.options[first..inner_first].iter().chain(&self.options[inner_end..end]);
        let blocks = self.blocks[inner_first / BLOCK..inner_end / BLOCK].iter().copied();
        let hull = edges.map(|&option| range(option)).chain(blocks).reduce(Range::hull);
        hull.unwrap_or(Range::UNDEFINED).or_undefined(index.partial)
    }
}

#[test]
fn a_lookup_has_the_range_of_its_plain_definition() {
    use crate::graph::random::{Choices, for_all};

    let (mut graph, random) = (crate::graph::Graph::default(), Choices::with_seed(0));
    let mut options: Vec<_> = (0..1100).map(|_| graph.exprs.constant(random.i64(..) >> 8)).collect();
    options[700] = ExprId::UNDEFINED;
    let options = graph.exprs.options(options.into());
    for_all(300, |random| {
        let low = random.i64(-20..1120);
        let index = graph.add_variable(crate::graph::IntSet::range(low, low + random.i64(0..900)));
        let id = graph.exprs.element(index, options.clone());
        assert_eq!(graph.exprs.range(id), Range::of(&graph.exprs[id], |it| graph.exprs.range(it)));
    });
}
