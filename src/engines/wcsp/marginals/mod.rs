//! Exact marginals by bucket elimination (Dechter 1999), on tables that list only their possible rows.
//!
//! Each row remembers the rows that it was made from. One pass back through that record shares the probability out,
//! as differentiation of an arithmetic circuit does (Darwiche 2003). Weights are held as logarithms, base 10.

mod parts;

use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::min_fill::EliminationOrder;
use crate::base::Control;
use crate::graph::{Graph, IntSet, Valuation};
use parts::{NarrowParts, PartRole};

/// What marginals are: for each value of each variable, its probability.
#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    /// Of the sum of all weights. It is minus infinity if there is no solution.
    pub(crate) log10_total: f64,
    /// In the order of the domains that were given.
    pub(crate) shares: Vec<Vec<f64>>,
}

pub(crate) fn log10_sum(a: f64, b: f64) -> f64 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    if low == f64::NEG_INFINITY {
        high
    } else {
        high + 10_f64.powf(low - high).ln_1p() * std::f64::consts::LOG10_E
    }
}

type RowKey = SmallVec<[i64; 6]>;

/// The terms of a cut expression that a table has added up.
#[derive(Clone, Copy)]
struct OpenTotal {
    variable: usize,
    terms: usize,
    span: i64,
}

/// A row has a value for each variable, and then one for each total.
#[derive(Default)]
struct SparseTable {
    variables: Vec<usize>,
    totals: Vec<OpenTotal>,
    rows: IndexSet<RowKey, FxBuildHasher>,
    /// The number of its first row among those of all tables.
    first: usize,
}

/// One way to make a row.
struct Derivation {
    row: u32,
    from: [u32; 2],
    weight: f64,
}

struct SumProduct<'a> {
    graph: &'a Graph,
    problem: NarrowParts<'a>,
    control: &'a Control,
    /// By variable, the parts that are yet to be applied and have no variable that goes earlier. Last come those with none.
    buckets: Vec<Vec<usize>>,
    /// By row.
    weights: Vec<f64>,
    derivations: Vec<Derivation>,
    /// How many more pairs of rows may be tried. A pair that is kept counts as several.
    allowance: usize,
    assignment: Vec<i64>,
    valuation: Valuation,
}

/// What a kept pair costs, for its memory.
const KEPT_COST: usize = 8;

impl SumProduct<'_> {
    /// The values of a variable, or with `None` one empty row.
    fn leaf(&mut self, variable: Option<usize>) -> Option<SparseTable> {
        let size = variable.map_or(1, |it| self.problem.domains[it].len());
        self.allowance = self.allowance.checked_sub(size.try_into().ok()?)?;
        let rows = variable.map_or_else(
            || [RowKey::new()].into_iter().collect(),
            |it| self.problem.domains[it].iter().map(|value| RowKey::from_elem(value, 1)).collect(),
        );
        let table = SparseTable {
            variables: variable.into_iter().collect(),
            totals: Vec::new(),
            rows,
            first: self.weights.len(),
        };
        self.weights.resize(table.first + table.rows.len(), 0.0);
        Some(table)
    }

    /// Takes the parts that these variables are enough for.
    fn take_parts(&mut self, variables: &[usize]) -> Vec<usize> {
        let is_covered =
            |part: &mut usize| self.problem.parts[*part].scope.iter().all(|it| variables.contains(it));
        let (mut taken, constants) = (Vec::new(), self.buckets.len() - 1);
        for &bucket in variables.iter().chain(variables.is_empty().then_some(&constants)) {
            taken.extend(self.buckets[bucket].extract_if(.., is_covered));
        }
        taken
    }

    /// Joins two tables, applies every part that it can, and sums a variable out if one is given.
    fn join(
        &mut self,
        left: &SparseTable,
        right: &SparseTable,
        summed: Option<usize>,
    ) -> Option<SparseTable> {
        let mut variables = left.variables.clone();
        variables.extend(right.variables.iter().filter(|it| !left.variables.contains(it)));
        let parts = self.take_parts(&variables);
        variables.retain(|&it| Some(it) != summed);
        let mut totals = Vec::<OpenTotal>::new();
        let mut place = |added: OpenTotal| {
            let at = totals.iter().position(|it| it.variable == added.variable).unwrap_or_else(|| {
                totals.push(OpenTotal { terms: 0, span: 0, ..added });
                totals.len() - 1
            });
            (totals[at].terms, totals[at].span) =
                (totals[at].terms + added.terms, totals[at].span + added.span);
            at
        };
        let places = [left, right].map(|table| Vec::from_iter(table.totals.iter().map(|&it| place(it))));
        let parts =
            Vec::from_iter(parts.into_iter().map(|at| &self.problem.parts[at]).map(|part| match part.role {
                PartRole::Term { total, span, .. } => {
                    (part, place(OpenTotal { variable: total, terms: 1, span }))
                }
                _ => (part, 0),
            }));
        let whole = |it: &OpenTotal| self.problem.totals[&it.variable];
        // The terms to come must be able to make up the rest, and each total has twice its span in all.
        let windows = Vec::from_iter(totals.iter().map(|it| it.span - whole(it).span..=whole(it).span));
        let open =
            Vec::from_iter((0..totals.len()).filter(|&at| totals[at].terms < whole(&totals[at]).terms));
        let mut joined = SparseTable {
            variables,
            totals: open.iter().map(|&at| totals[at]).collect(),
            first: self.weights.len(),
            ..SparseTable::default()
        };
        let shared =
            Vec::from_iter(right.variables.iter().enumerate().filter(|it| left.variables.contains(it.1)));
        let mut partners = FxHashMap::<RowKey, Vec<usize>>::default();
        right.rows.iter().enumerate().for_each(|(at, row)| {
            partners.entry(shared.iter().map(|it| row[it.0]).collect()).or_default().push(at)
        });
        let (exprs, mut sums) = (&self.graph.exprs, vec![0; totals.len()]);
        for (own, row) in left.rows.iter().enumerate() {
            (!self.control.is_stopped()).then_some(())?;
            left.variables.iter().zip(row).for_each(|(&it, &value)| self.assignment[it] = value);
            let key: RowKey = shared.iter().map(|it| self.assignment[*it.1]).collect();
            'pairs: for &other in partners.get(&key).into_iter().flatten() {
                self.allowance = self.allowance.checked_sub(1 + parts.len() / 4)?;
                right
                    .variables
                    .iter()
                    .zip(&right.rows[other])
                    .for_each(|(&it, &value)| self.assignment[it] = value);
                sums.fill(0);
                for (places, cells) in places
                    .iter()
                    .zip([&row[left.variables.len()..], &right.rows[other][right.variables.len()..]])
                {
                    places.iter().zip(cells).for_each(|(&at, cell)| sums[at] += cell);
                }
                let from = [left.first + own, right.first + other];
                let mut weight = self.weights[from[0]] + self.weights[from[1]];
                for &(part, at) in &parts {
                    self.problem.evaluate(part, &self.assignment, &mut self.valuation);
                    match part.role {
                        PartRole::Rule(rule) if rule.holds(&self.valuation) => {}
                        PartRole::Weight(id) if let Some(factor) = self.valuation.log10_weight(exprs, id) => {
                            weight += factor
                        }
                        PartRole::Term { total, coefficient, operand, least, .. } => {
                            let value =
                                operand.map_or(Some(self.assignment[total]), |it| self.valuation.int(it))?;
                            sums[at] += (coefficient * i128::from(value) - least) as i64;
                        }
                        _ => continue 'pairs,
                    }
                }
                if windows.iter().zip(&sums).all(|(window, sum)| window.contains(sum)) {
                    let key: RowKey = joined
                        .variables
                        .iter()
                        .map(|&it| self.assignment[it])
                        .chain(open.iter().map(|&at| sums[at]))
                        .collect();
                    self.allowance = self.allowance.checked_sub(KEPT_COST + key.len() / 4)?;
                    let row = joined.first + joined.rows.insert_full(key).0;
                    self.weights.resize(self.weights.len().max(row + 1), f64::NEG_INFINITY);
                    self.weights[row] = log10_sum(self.weights[row], weight);
                    self.derivations.push(Derivation {
                        row: row as u32,
                        from: from.map(|it| it as u32),
                        weight,
                    });
                }
            }
        }
        Some(joined)
    }

    /// Also gives the number of the first row of the variable's own table, which each solution is made from just once.
    fn eliminate(&mut self, variable: usize, mut tables: Vec<SparseTable>) -> Option<(SparseTable, usize)> {
        let mut table = self.leaf(Some(variable))?;
        let own = table.first;
        tables.sort_by_key(|it| it.variables.len());
        loop {
            let has = |it: &usize| table.variables.contains(it);
            let mut missing = self.buckets[variable]
                .iter()
                .flat_map(|&part| &self.problem.parts[part].scope)
                .filter(|it| !has(it))
                .copied();
            let next = missing.next();
            let is_one_missing = missing.all(|it| Some(it) == next);
            let (other, is_last) = match tables.pop() {
                Some(other) => (other, tables.is_empty() && next.is_none()),
                None => (self.leaf(next)?, is_one_missing),
            };
            table = self.join(&table, &other, is_last.then_some(variable))?;
            if is_last {
                return Some((table, own));
            }
        }
    }

    /// The probability of each row, given the one row of the last table.
    fn share_out(&self, root: usize) -> Vec<f64> {
        let mut shares = vec![0.0; self.weights.len()];
        shares[root] = 1.0;
        for &Derivation { row, from, weight } in self.derivations.iter().rev() {
            let share = shares[row as usize] * 10_f64.powf(weight - self.weights[row as usize]);
            from.into_iter().for_each(|it| shares[it as usize] += share);
        }
        shares
    }
}

/// The domains have every value that a solution has. `None` if it is stopped, or would try more pairs of rows than
/// the allowance, which is below 2^32.
pub(crate) fn by_elimination(
    graph: &Graph,
    domains: &[IntSet],
    allowance: usize,
    control: &Control,
) -> Option<Distribution> {
    let problem = NarrowParts::of(graph, domains, allowance / KEPT_COST)?;
    let sizes = Vec::from_iter(problem.domains.iter().map(|it| it.len() as usize));
    let pairs =
        problem.parts.iter().map(|it| it.scope.len().saturating_pow(2)).fold(0, usize::saturating_add);
    (pairs <= allowance).then_some(())?;
    let (order, _) = EliminationOrder::of_scopes(
        &sizes,
        problem.parts.iter().map(|it| &it.scope[..]),
        0,
        &mut Rng::with_seed(0),
        control,
    );
    let mut turns = vec![0; sizes.len()];
    order.variables.iter().rev().enumerate().for_each(|(turn, &it)| turns[it] = turn);
    let bucket = |scope: &[usize]| scope.iter().copied().min_by_key(|&it| turns[it]).unwrap_or(sizes.len());
    let mut buckets = vec![Vec::new(); sizes.len() + 1];
    problem.parts.iter().enumerate().for_each(|(at, part)| buckets[bucket(&part.scope)].push(at));
    let assignment = problem.domains.iter().filter_map(|it| Some(it.bounds()?.0)).collect();
    let (weights, derivations, valuation) = (Vec::new(), Vec::new(), Valuation::new(&graph.exprs));
    let mut run = SumProduct {
        graph,
        problem,
        control,
        buckets,
        weights,
        derivations,
        allowance,
        assignment,
        valuation,
    };
    let (mut messages, mut firsts) = (Vec::from_iter(sizes.iter().map(|_| Vec::new())), vec![0; sizes.len()]);
    let (unit, other) = (run.leaf(None)?, run.leaf(None)?);
    let mut root = run.join(&unit, &other, None)?;
    for &variable in order.variables.iter().rev() {
        let table;
        (table, firsts[variable]) = run.eliminate(variable, std::mem::take(&mut messages[variable]))?;
        match messages.get_mut(bucket(&table.variables)) {
            Some(waiting) => waiting.push(table),
            None => root = run.join(&root, &table, None)?,
        }
    }
    if root.rows.is_empty() {
        return Some(Distribution { log10_total: f64::NEG_INFINITY, shares: Vec::new() });
    }
    let all = run.share_out(root.first);
    let shares = (0..domains.len()).map(|it| all[firsts[it]..][..sizes[it]].to_vec()).collect();
    Some(Distribution { log10_total: run.weights[root.first], shares })
}
