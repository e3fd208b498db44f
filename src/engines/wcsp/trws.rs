//! TRW-S, sequential tree-reweighted message passing (Kolmogorov 2006), here on whole costs and on tables of any
//! arity. It raises the bound toward that of the linear relaxation.
//!
//! Each variable in turn draws the least costs out of the tables that it shares with those before it, and
//! deals them to the tables that it shares with those after it. No assignment's total changes.

use super::effort::Effort;
use super::network::CostNetwork;
use super::table::{Cost, CostTable, FORBIDDEN, plus, volume};

/// The effort of one sweep.
pub(super) fn sweep_effort(network: &CostNetwork) -> u64 {
    network.tables.iter().map(|table| ((table.scope.len() - 1) * (4 * table.costs.len() + 50)) as u64).sum()
}

struct Trws<'a> {
    sizes: &'a [usize],
    /// Those of several variables.
    tables: Vec<CostTable>,
    /// By variable: the costs of its values, and its tables.
    own: Vec<Vec<Cost>>,
    readers: Vec<Vec<usize>>,
    floor: Cost,
}

/// An equivalent network, and the bound that its first variable's values now carry. The optimum is known to
/// lie between `known` and `best`.
pub(super) fn reparametrised(
    network: &CostNetwork,
    (known, best): (Cost, Cost),
    effort: &mut Effort<'_>,
) -> (CostNetwork, Cost) {
    let sizes = &network.sizes;
    let own = sizes.iter().map(|&size| vec![0; size]).collect();
    let mut all = Trws { sizes, tables: Vec::new(), own, readers: vec![Vec::new(); sizes.len()], floor: 0 };
    for table in &network.tables {
        if let [only] = table.scope[..] {
            all.own[only].clone_from(&table.costs);
        } else {
            table.scope.iter().for_each(|&variable| all.readers[variable].push(all.tables.len()));
            all.tables.push(table.clone());
        }
    }
    let (mut before, params) = (0, &effort.control.params().wcsp);
    while !effort.is_over() && all.floor < best {
        for sweep in 0..params.wcsp_trws_batch {
            all.sweep(sweep % 2 == 1);
            effort.spend(sweep_effort(network));
        }
        let gain = all.floor - std::mem::replace(&mut before, all.floor);
        if gain <= (best - all.floor) / params.wcsp_trws_gain
            || all.floor + gain / params.wcsp_trws_lag < known
        {
            break;
        }
    }
    let Trws { mut tables, mut own, floor, .. } = all;
    own[0].iter_mut().for_each(|cost| *cost = plus(*cost, floor));
    tables.extend(
        own.into_iter().enumerate().map(|(variable, costs)| CostTable { scope: vec![variable], costs }),
    );
    (CostNetwork { sizes: sizes.clone(), tables, ceiling: network.ceiling }, floor)
}

impl Trws<'_> {
    fn sweep(&mut self, is_backward: bool) {
        let (count, mut amounts) = (self.sizes.len(), Vec::new());
        for variable in (0..count).map(|step| if is_backward { count - 1 - step } else { step }) {
            // Whether a table has a variable before this one, and one after it.
            let sides = |table: &CostTable| {
                let (below, above) =
                    (table.scope[0] < variable, variable < table.scope[table.scope.len() - 1]);
                if is_backward { (above, below) } else { (below, above) }
            };
            let (own, mut behind, mut ahead) = (&mut self.own[variable], 0, 0);
            for &at in &self.readers[variable] {
                let (has_before, has_after) = sides(&self.tables[at]);
                (behind, ahead) = (behind + i64::from(has_before), ahead + i64::from(has_after));
                if has_before {
                    let run = run(&self.tables[at], variable, self.sizes);
                    least_by_value(&self.tables[at], run, own.len(), &mut amounts);
                    own.iter_mut().zip(&amounts).for_each(|(cost, &amount)| *cost = plus(*cost, amount));
                    amounts.iter_mut().for_each(|amount| *amount = -*amount);
                    add_by_value(&mut self.tables[at], run, &amounts);
                }
            }
            let least = own.iter().copied().min().unwrap_or(FORBIDDEN);
            self.floor = plus(self.floor, least);
            amounts.clear();
            for cost in own.iter_mut() {
                let share =
                    if *cost == FORBIDDEN { FORBIDDEN } else { (*cost - least) / behind.max(ahead).max(1) };
                *cost -= if share == FORBIDDEN { 0 } else { least + share * ahead };
                amounts.push(share);
            }
            for &at in &self.readers[variable] {
                if sides(&self.tables[at]).1 {
                    let run = run(&self.tables[at], variable, self.sizes);
                    add_by_value(&mut self.tables[at], run, &amounts);
                }
            }
        }
    }
}

/// How many entries in a row have the same value of the variable.
fn run(table: &CostTable, variable: usize, sizes: &[usize]) -> usize {
    volume(&table.scope[table.scope.partition_point(|&other| other <= variable)..], sizes)
}

fn least_by_value(table: &CostTable, run: usize, size: usize, least: &mut Vec<Cost>) {
    least.clear();
    least.resize(size, FORBIDDEN);
    for block in table.costs.chunks_exact(run * size) {
        for (least, costs) in least.iter_mut().zip(block.chunks_exact(run)) {
            *least = costs.iter().fold(*least, |least, &cost| least.min(cost));
        }
    }
}

/// What is forbidden stays so.
fn add_by_value(table: &mut CostTable, run: usize, amounts: &[Cost]) {
    for block in table.costs.chunks_exact_mut(run * amounts.len()) {
        for (costs, &amount) in block.chunks_exact_mut(run).zip(amounts) {
            costs
                .iter_mut()
                .for_each(|cost| *cost = if *cost == FORBIDDEN { FORBIDDEN } else { plus(*cost, amount) });
        }
    }
}
