//! The rows and columns of a model's arrays, found from its sums.
//!
//! A *line* is the variables that one sum reads. Its *stride* is the step between their decisions, or, if they belong
//! to the same tokens, between their positions. The commonest strides are those of the arrays' indexes.

use std::cmp::Reverse;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::decisions::Decisions;
use super::drafts::CellSource;
use super::sum::CellId;
use crate::base::greatest_common_divisor;
use crate::engines::lists::Lists;

/// The lines of one stride.
pub(super) struct LineDirection {
    /// Whether they run through the positions of tokens.
    pub(super) is_within: bool,
    pub(super) stride: u32,
    /// Line after line: the positions if they are within, and else the cells.
    members: Vec<u32>,
    /// By cell, where each of its lines starts and ends.
    through: Lists<(u32, u32)>,
}

impl LineDirection {
    /// At most so many, the commonest first.
    pub(super) fn all(sources: &[CellSource], decisions: &Decisions, most: usize) -> Vec<Self> {
        let (mut seen, mut by_stride) = (FxHashSet::default(), FxHashMap::<_, Vec<Vec<_>>>::default());
        for source in sources {
            let CellSource::Sum(terms) = source else { continue };
            let owner = |cell: CellId| decisions.owners[cell as usize];
            let family = |cell: CellId| decisions.all[owner(cell).first as usize].family;
            let mut cells: Vec<_> =
                terms.iter().map(|it| it.0.cell).filter(|&it| owner(it).count > 0).collect();
            cells.dedup();
            cells.sort_by_key(|&it| family(it));
            for line in cells.chunk_by(|&a, &b| family(a) == family(b)).filter(|line| line.len() > 1) {
                let is_within = line.iter().all(|&it| owner(it).first == owner(line[0]).first);
                let index =
                    |it| i128::from(owner(it).position.filter(|_| is_within).unwrap_or(owner(it).first));
                let stride = greatest_common_divisor(line.iter().map(|&it| index(it) - index(line[0])));
                if seen.insert(line.to_vec()) {
                    by_stride.entry((is_within, stride as u32)).or_default().push(line.to_vec());
                }
            }
        }
        let mut ranked = Vec::from_iter(by_stride);
        ranked.sort_by_cached_key(|(key, lines)| (Reverse(lines.iter().map(Vec::len).sum::<usize>()), *key));
        let directions = ranked.into_iter().take(most).map(|((is_within, stride), lines)| {
            let (mut members, mut through) = (Vec::new(), Vec::new());
            for line in lines {
                let span = (members.len() as u32, (members.len() + line.len()) as u32);
                through.extend(line.iter().map(|&cell| (cell as usize, span)));
                let position = |cell: CellId| decisions.owners[cell as usize].position.filter(|_| is_within);
                members.extend(line.iter().map(|&cell| position(cell).unwrap_or(cell)));
            }
            Self { is_within, stride, members, through: Lists::new(sources.len(), through.iter().copied()) }
        });
        directions.collect()
    }

    /// A member of a line through this cell, and perhaps its own.
    pub(super) fn sibling(&self, cell: CellId, random: &mut Rng) -> Option<u32> {
        let &(start, end) = random.choice(self.through.of(cell as usize))?;
        Some(self.members[random.u32(start..end) as usize])
    }
}
