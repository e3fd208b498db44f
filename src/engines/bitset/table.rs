//! The constraints as rows of lanes: a row for each value of each variable, with what that value allows.

use super::kernel::{Instructions, Kernel};
use super::lanes::{self, Block, Width};
use super::network::{BinaryNetwork, Starts};
use crate::base::BitsetParams;

pub(super) struct SupportMatrix {
    /// `width.bits()` rows for each lane, then one that allows everything. A row empties its own lane.
    rows: Vec<Block>,
    blocks: usize,
    width: Width,
    kernel: Kernel,
    /// The variable in each lane.
    variables: Vec<usize>,
    /// The lane of each variable.
    lanes: Vec<usize>,
    /// The values of each variable that its bits stand for.
    values: Vec<Vec<i64>>,
    starts: Option<Starts>,
    pub(super) params: BitsetParams,
}

impl SupportMatrix {
    /// `width` holds every domain.
    pub(super) fn new(
        network: &BinaryNetwork,
        width: Width,
        instructions: Instructions,
        params: &BitsetParams,
    ) -> Self {
        let variables = network.tightest_first();
        let mut lanes = vec![0; variables.len()];
        for (lane, &variable) in variables.iter().enumerate() {
            lanes[variable] = lane;
        }
        let blocks = width.blocks(variables.len());
        let mut table = Self {
            rows: vec![Block([u8::MAX; _]); (variables.len() * width.bits() + 1) * blocks],
            blocks,
            width,
            kernel: instructions.kernel(width, blocks),
            variables,
            lanes,
            values: network.values.clone(),
            starts: network.starts.clone(),
            params: params.clone(),
        };
        for (variable, values) in network.values.iter().enumerate() {
            (0..values.len()).for_each(|value| table.allow(variable, value, variable, 0));
        }
        for link in &network.links {
            let mut transposed = vec![0; network.values[link.second].len()];
            for (value, &allowed) in link.allowed.iter().enumerate() {
                table.allow(link.first, value, link.second, allowed);
                lanes::members(allowed).for_each(|other| transposed[other] |= 1 << value);
            }
            for (value, &allowed) in transposed.iter().enumerate() {
                table.allow(link.second, value, link.first, allowed);
            }
        }
        table
    }

    fn allow(&mut self, variable: usize, value: usize, other: usize, allowed: u64) {
        let row = self.lanes[variable] * self.width.bits() + value;
        self.width.write(&mut self.rows[row * self.blocks..], self.lanes[other], allowed);
    }

    pub(super) fn rows(&self) -> &[Block] {
        &self.rows
    }

    /// The blocks in a row.
    pub(super) fn blocks(&self) -> usize {
        self.blocks
    }

    pub(super) fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The row that allows everything.
    pub(super) fn neutral_row(&self) -> usize {
        self.variables.len() * self.width.bits()
    }

    /// How many roots the search of these variables has, and the domains of each in turn.
    pub(super) fn roots(&self, variables: &[usize]) -> (usize, Vec<Block>) {
        // Every other lane is empty.
        let mut whole = vec![Block::default(); self.blocks];
        for &variable in variables {
            self.width.write(
                &mut whole,
                self.lanes[variable],
                lanes::first_bits(self.values[variable].len()),
            );
        }
        let Some(starts) = self.starts.as_ref().filter(|it| variables.contains(&it.variables[0])) else {
            return (1, whole);
        };
        let mut roots = whole.repeat(starts.rows.len());
        for (root, row) in roots.chunks_mut(self.blocks).zip(&starts.rows) {
            for (&variable, value) in starts.variables.iter().zip(row) {
                let only = self.values[variable].binary_search(value).map_or(0, |bit| 1 << bit);
                self.width.write(root, self.lanes[variable], only);
            }
        }
        (starts.rows.len(), roots)
    }

    /// Gives the row's variable the row's value.
    pub(super) fn assign(&self, row: u16, assignment: &mut [i64]) {
        let (row, bits) = (usize::from(row), self.width.bits());
        let variable = self.variables[row >> bits.ilog2()];
        assignment[variable] = self.values[variable][row & (bits - 1)];
    }
}
