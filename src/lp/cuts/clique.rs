//! Clique cuts (Padberg 1973) from a graph of the bits that exclude each other (Atamtürk, Nemhauser and Savelsbergh
//! 2000). Cliques are grown greedily, by the values at the optimum.

use super::Optimum;
use crate::lp::{Bit, INTEGRALITY, IntegerProgram, Row};

/// One round of separation takes at most so many steps.
const MOST_STEPS: usize = 20_000_000;

/// Held as the at-most-ones that the rows imply, as their pairs would take quadratic space.
#[derive(Debug, Default)]
pub(super) struct ConflictGraph {
    cliques: Vec<Vec<u32>>,
    /// By node: the cliques that hold it.
    memberships: Vec<Vec<u32>>,
}

fn node(bit: Bit) -> u32 {
    2 * bit.column + u32::from(bit.is_negated)
}

fn bit(node: u32) -> Bit {
    Bit { column: node / 2, is_negated: node % 2 == 1 }
}

impl ConflictGraph {
    pub(super) fn new(program: &IntegerProgram) -> Self {
        let mut graph = Self { cliques: Vec::new(), memberships: vec![Vec::new(); 2 * program.bounds.len()] };
        for (row, side) in program.rows.iter().flat_map(|row| row.sides().map(move |side| (row, side))) {
            let (mut items, room) = row.knapsack(side, &program.bounds);
            items.sort_unstable_by_key(|item| -item.1);
            let size = 1 + items.windows(2).take_while(|pair| pair[0].1 + pair[1].1 > room).count();
            if size > 1 {
                let nodes: Vec<_> = items[..size].iter().map(|item| node(item.0)).collect();
                nodes.iter().for_each(|&it| graph.memberships[it as usize].push(graph.cliques.len() as u32));
                graph.cliques.push(nodes);
            }
        }
        graph
    }

    /// With repeats, and with the node itself.
    fn neighbours(&self, node: u32) -> impl Iterator<Item = u32> {
        self.memberships[node as usize].iter().flat_map(|&clique| &self.cliques[clique as usize]).copied()
    }

    pub(super) fn separate(&self, optimum: Optimum<'_>, cuts: &mut Vec<Row>, steps: &mut usize) {
        let value = |node: u32| bit(node).value(optimum.point);
        let is_seed = |&node: &u32| {
            self.memberships[node as usize].len() > 1
                && (INTEGRALITY..1.0 - INTEGRALITY).contains(&value(node))
        };
        let mut seeds: Vec<_> = (0..self.memberships.len() as u32).filter(is_seed).collect();
        seeds.sort_by(|&a, &b| value(b).total_cmp(&value(a)));
        let (mut marks, mut round, end) = (vec![0_u32; self.memberships.len()], 0, *steps + MOST_STEPS);
        let mut uses = vec![0_u8; marks.len()];
        for seed in seeds {
            if *steps > end {
                break;
            }
            // Nodes that this round's cuts hold go last among equals, so that the next cut is another one.
            let mut candidates: Vec<_> = self.neighbours(seed).filter(|&it| it != seed).collect();
            *steps += 40 * candidates.len();
            let rank = |node: u32| ((value(node) * 1e6).round() as i64, !uses[node as usize], node);
            candidates.sort_unstable_by_key(|&node| rank(node));
            candidates.dedup();
            let (mut clique, mut weight) = (vec![seed], value(seed));
            while let Some(next) = candidates.pop().filter(|&it| weight > 1.0 || value(it) > INTEGRALITY) {
                round += 1;
                self.neighbours(next).for_each(|it| (marks[it as usize], *steps) = (round, *steps + 2));
                candidates.retain(|&it| marks[it as usize] == round);
                weight += value(next);
                clique.push(next);
            }
            if weight > 1.0 + INTEGRALITY {
                clique.iter().for_each(|&it| uses[it as usize] = uses[it as usize].saturating_add(1));
                cuts.extend(Row::of_bits(clique.into_iter().map(|it| (bit(it), 1)), 1, optimum.bounds));
            }
        }
    }
}
