//! The weights of the rules, which rise while a rule is broken and fall back while none is, as in scaling and
//! smoothing (Hutter, Tompkins and Hoos 2002).

use super::drafts::CellSource;
use super::network::CellNetwork;
use super::sum::CellId;
use crate::base::AnnealParams;

/// Far more than any cost in temperatures, and far from overflow.
const HEAVIEST: f32 = 1e15;

pub(super) struct RuleWeights {
    /// The cells whose weights have risen, each with its least.
    raised: Vec<(CellId, f32)>,
    is_raised: Vec<bool>,
}

impl RuleWeights {
    /// Each cell starts at one price for a typical step of it.
    pub(super) fn new(network: &mut CellNetwork<'_>, params: &AnnealParams) -> Self {
        for (cell, source) in network.cells.iter_mut().zip(&network.sources) {
            let mut steps = match source {
                CellSource::Sum(terms) => terms.iter().map(|it| it.1.abs()).collect(),
                _ => Vec::new(),
            };
            steps.push(1);
            let middle = steps.len() / 2;
            cell.weight = params.anneal_least_weight / *steps.select_nth_unstable(middle).1 as f32;
        }
        Self { raised: Vec::new(), is_raised: vec![false; network.cells.len()] }
    }

    pub(super) fn adapt(&mut self, network: &mut CellNetwork<'_>, params: &AnnealParams) {
        network.steps += self.raised.len() as u64 / 4;
        let (broken, cells) = network.broken_cells();
        let fall = if broken.is_empty() { params.anneal_weight_fall } else { params.anneal_weight_drift };
        self.raised.retain(|&(at, least)| {
            let weight = &mut cells[at as usize].weight;
            *weight = least.max(*weight * (1.0 - fall));
            self.is_raised[at as usize] = *weight > least;
            *weight > least
        });
        for &at in broken {
            let weight = &mut cells[at as usize].weight;
            if !std::mem::replace(&mut self.is_raised[at as usize], true) {
                self.raised.push((at, *weight));
            }
            *weight = HEAVIEST.min(*weight * (1.0 + params.anneal_weight_rise));
        }
    }

    pub(super) fn reset(&mut self, network: &mut CellNetwork<'_>) {
        for (at, least) in self.raised.drain(..) {
            (network.cells[at as usize].weight, self.is_raised[at as usize]) = (least, false);
        }
    }
}
