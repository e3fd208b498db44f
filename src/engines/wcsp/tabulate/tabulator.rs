//! Evaluates expressions under each assignment of their variables.
//!
//! A sum, `and` or `or` of too many variables is cut off: a chain of auxiliary variables holds its running
//! totals, and the last of them stands for it. Each auxiliary is a function of the variables before it, so it
//! makes no new solution.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::WcspParams;
use crate::engines::wcsp::table::{CostTable, FORBIDDEN, place, union, volume};
use crate::graph::{Expr, ExprId, Graph, Valuation, for_each_tuple};

/// Some expressions, down to the variables and the expressions that are cut off.
#[derive(Default)]
pub(super) struct ExprRegion {
    /// Ascending.
    steps: Vec<ExprId>,
    /// Ascending, each with the expression that it gives a value.
    leaves: Vec<(usize, ExprId)>,
    pub(super) scope: Vec<usize>,
    /// The length of the longest list of options or of rows, which the model has paid for already.
    pub(super) longest_list: usize,
}

impl ExprRegion {
    pub(super) fn work(&self, sizes: &[usize]) -> usize {
        volume(&self.scope, sizes).saturating_mul(self.steps.len() + 1)
    }
}

pub(super) struct Auxiliary {
    scope: Vec<usize>,
    /// Its value for each assignment of the scope.
    values: Vec<usize>,
}

impl Auxiliary {
    pub(super) fn value(&self, sizes: &[usize], assignment: &[usize]) -> usize {
        self.values[place(&self.scope, sizes, assignment)]
    }

    pub(super) fn definition(&self, variable: usize, sizes: &[usize]) -> CostTable {
        let row = |&right: &usize| {
            (0..sizes[variable]).map(move |value| if value == right { 0 } else { FORBIDDEN })
        };
        CostTable {
            scope: [&self.scope[..], &[variable]].concat(),
            costs: self.values.iter().flat_map(row).collect(),
        }
    }
}

pub(super) struct Tabulator<'a> {
    graph: &'a Graph,
    params: &'a WcspParams,
    /// By variable, the graph's and then the auxiliaries: what each value stands for.
    pub(super) meanings: Vec<Vec<Option<i64>>>,
    pub(super) sizes: Vec<usize>,
    pub(super) auxiliaries: Vec<Auxiliary>,
    cuts: FxHashMap<ExprId, usize>,
    chain_entries: usize,
    valuation: Valuation,
}

impl<'a> Tabulator<'a> {
    pub(super) fn new(graph: &'a Graph, params: &'a WcspParams) -> Self {
        let meanings: Vec<Vec<_>> =
            graph.domains.iter().map(|domain| domain.iter().map(Some).collect()).collect();
        let (sizes, valuation) = (meanings.iter().map(Vec::len).collect(), Valuation::new(&graph.exprs));
        Self {
            graph,
            params,
            meanings,
            sizes,
            auxiliaries: Vec::new(),
            cuts: FxHashMap::default(),
            chain_entries: 0,
            valuation,
        }
    }

    pub(super) fn outline(&self, roots: &[ExprId]) -> ExprRegion {
        let (exprs, mut open, mut seen) = (&self.graph.exprs, roots.to_vec(), FxHashSet::default());
        let mut outline = ExprRegion::default();
        while let Some(id) = open.pop() {
            if exprs[id].is_constant() || !seen.insert(id) {
                continue;
            }
            if let Some(variable) =
                exprs.as_variable(id).map(|it| it.index()).or_else(|| self.cuts.get(&id).copied())
            {
                outline.leaves.push((variable, id));
                continue;
            }
            if let Expr::Element(_, options) = &exprs[id] {
                outline.longest_list = outline.longest_list.max(options.len());
            }
            outline.steps.push(id);
            exprs[id].for_each_operand(|operand| open.push(operand));
        }
        outline.steps.sort_unstable();
        outline.leaves.sort_unstable();
        outline.scope = outline.leaves.iter().map(|&(variable, _)| variable).collect();
        outline
    }

    /// Reads a result for each assignment of the scope, in dictionary order.
    pub(super) fn map<T>(&mut self, outline: &ExprRegion, read: impl Fn(&Valuation) -> T) -> Vec<T> {
        let mut results = Vec::with_capacity(volume(&outline.scope, &self.sizes));
        for_each_tuple(outline.scope.iter().map(|&variable| self.meanings[variable].iter()), |values| {
            outline
                .leaves
                .iter()
                .zip(values)
                .for_each(|(&(_, id), &&value)| self.valuation.assume(id, value));
            self.valuation.evaluate(&self.graph.exprs, outline.steps.iter().copied(), &[]);
            results.push(read(&self.valuation));
        });
        results
    }

    /// Cuts off the wide sums of an outline, the lowest first. `None` if one has too many totals.
    pub(super) fn cut_sums(&mut self, outline: &ExprRegion) -> Option<()> {
        for &id in &outline.steps {
            let unit = |parts: &[ExprId]| parts.iter().map(|&part| (1, part)).collect::<Vec<_>>();
            let (terms, first, join): (_, _, fn(i64, i64) -> Option<i64>) = match &self.graph.exprs[id] {
                Expr::Linear(terms, constant) => (terms.to_vec(), *constant, i64::checked_add),
                Expr::And(parts) => (unit(parts), 1, |a, b| Some(a.min(b))),
                Expr::Or(parts) => (unit(parts), 0, |a, b| Some(a.max(b))),
                _ => continue,
            };
            if volume(&self.outline(&[id]).scope, &self.sizes) > self.params.wcsp_uncut_sum {
                let mut total = self.add_auxiliary(Vec::new(), vec![Some(first)])?;
                for (coefficient, term) in terms {
                    total = self
                        .add_link(total, term, |total, value| join(total, value.checked_mul(coefficient)?))?;
                }
                self.cuts.insert(id, total);
            }
        }
        Some(())
    }

    /// An auxiliary for the total after one more term. `None` if it is too large, or `join` overflows.
    fn add_link(
        &mut self,
        total: usize,
        term: ExprId,
        join: impl Fn(i64, i64) -> Option<i64>,
    ) -> Option<usize> {
        let outline = self.outline(&[term]);
        let scope = union(&outline.scope, &[total]);
        if volume(&scope, &self.sizes) > self.params.wcsp_chain_link {
            return None;
        }
        // The total is the newest variable, so it is last in the scope.
        let mut results = Vec::new();
        for value in self.map(&outline, |valuation| valuation.int(term)) {
            for &before in &self.meanings[total] {
                let joined = before.zip(value).map(|(before, value)| join(before, value).ok_or(()));
                results.push(joined.transpose().ok()?);
            }
        }
        self.add_auxiliary(scope, results)
    }

    fn add_auxiliary(&mut self, scope: Vec<usize>, results: Vec<Option<i64>>) -> Option<usize> {
        let mut meanings = results.clone();
        meanings.sort_unstable();
        meanings.dedup();
        let entries = results.len() * meanings.len();
        self.chain_entries += entries;
        if entries > self.params.wcsp_chain_link || self.chain_entries > self.params.wcsp_chain_entries {
            return None;
        }
        let values = results.iter().map(|result| meanings.partition_point(|other| other < result)).collect();
        self.auxiliaries.push(Auxiliary { scope, values });
        self.sizes.push(meanings.len());
        self.meanings.push(meanings);
        Some(self.sizes.len() - 1)
    }
}
