//! Cuts a graph into shards, which share no solution and together hold them all.
//!
//! `cubes` cuts the domains into many small boxes, in the `order` of variables and without those that `prune`
//! finds empty. They are dealt out, and a shard is the graph with one more constraint: to lie in a cube of its own.
//! Nothing here reads a setting, a clock, a real number or a hash table's order, so every machine cuts alike.

mod cubes;
mod label;
mod links;
mod order;
mod prune;
#[cfg(test)]
mod tests;
mod ties;

use std::str::FromStr;

use crate::base::diagnostic::grouped;
use crate::graph::{ExprId, Factor, Global, Graph, IntSet, Origin, Table, VarId};
use cubes::{Cubes, Ends};
pub(crate) use label::{Direction, FORMAT, ShardLabel};

/// Raise it with any change that moves a solution to another shard.
const METHOD: u32 = 1;
const MOST_SHARDS: u32 = 1 << 16;
/// Cubes differ much in size, and so many for each shard even that out.
const CUBES_PER_SHARD: usize = 16;

/// One of several parts of a search, which share no solution and together hold them all. It parses from `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Invariant: `1 <= index <= of <= MOST_SHARDS`.
    pub(crate) index: u32,
    pub(crate) of: u32,
}

/// What one shard has to search.
pub(crate) struct Portion {
    /// Variables and expressions keep their numbers.
    pub(crate) graph: Graph,
    /// Of all the cubes, so it is the same for every shard.
    digest: u64,
}

impl Shard {
    /// Part `index` of `of`. `None` unless `1 <= index <= of <= 65536`.
    pub fn new(index: u32, of: u32) -> Option<Self> {
        ((1..=of).contains(&index) && of <= MOST_SHARDS).then_some(Self { index, of })
    }

    /// Its number, from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many shards there are.
    pub fn of(self) -> u32 {
        self.of
    }

    pub(crate) fn portion(self, whole: &Graph) -> Portion {
        let cubes = Cubes::new(whole, if self.of == 1 { 1 } else { self.of as usize * CUBES_PER_SHARD });
        let scope = cubes.scope();
        let own = (0..cubes.len()).filter(|&cube| self.owns(cube));
        let own: Vec<_> = own.map(|cube| cubes.bounds(cube, &scope)).collect();
        let mut graph = whole.clone();
        match scope[..] {
            _ if own.is_empty() => {
                graph.constraints.push(Factor { expr: ExprId::FALSE, origin: Origin::SHARD })
            }
            [] => {}
            // Without a constraint, a variable that nothing reads is still counted at once.
            [only] => graph.narrow(only, &IntSet::from_ranges(own.iter().map(|bounds| bounds[0]))),
            _ => {
                let expr = membership(&mut graph, &scope, &own);
                graph.constraints.push(Factor { expr, origin: Origin::SHARD });
            }
        }
        Portion { graph, digest: cubes.digest() }
    }

    /// Neighbouring cubes are alike, so each round of the deal gives one to each shard. It starts at another shard
    /// each time, or else a shard could get the same last values in all of its cubes.
    fn owns(self, cube: usize) -> bool {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let (cube, shards) = (cube as u64, u64::from(self.of));
        let first = (((cube / shards).wrapping_mul(GOLDEN_RATIO) >> 32) * shards) >> 32;
        (first + cube) % shards + 1 == u64::from(self.index)
    }
}

/// The condition that the variables of the ascending `scope` lie in one of the cubes.
fn membership(graph: &mut Graph, scope: &[VarId], cubes: &[Vec<Ends>]) -> ExprId {
    let exprs = &mut graph.exprs;
    let is_in_scope = |&id: &ExprId| exprs.as_variable(id).is_some_and(|it| scope.binary_search(&it).is_ok());
    let operands: Vec<_> = exprs.ids().filter(is_in_scope).collect();
    if cubes.iter().flatten().all(|(low, high)| low == high) {
        let cells: Vec<_> = cubes.iter().flatten().map(|&(value, _)| value).collect();
        let table = exprs.table(Table::new(scope.len(), &cells));
        return exprs.global(Global::Table(operands, table));
    }
    let options = cubes.iter().map(|cube| {
        let sides = operands.iter().zip(cube);
        let sides: Vec<_> =
            sides.map(|(&id, &(low, high))| exprs.is_in(id, IntSet::range(low, high))).collect();
        exprs.and(&sides)
    });
    let options: Vec<_> = options.collect();
    exprs.or(&options)
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read =
            || text.split_once('/').and_then(|(index, of)| Self::new(index.parse().ok()?, of.parse().ok()?));
        read().ok_or_else(|| {
            let most = grouped(MOST_SHARDS.into());
            format!("expected K/N such as 3/64, with K from 1 to N, and N at most {most}")
        })
    }
}
