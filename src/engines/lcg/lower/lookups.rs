//! Lookups and tables that share a long list.
//!
//! Their strong encodings cost the length of the list at each use. So the shortest uses get those, as far as an
//! allowance for the whole model goes, and the rest reason on bounds over one copy of the list.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::integers::Partial;
use super::sum::LinearSum;
use crate::base::LcgParams;
use crate::engines::lcg::propagators::{self, ConstantColumn};
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::{Expr, ExprId, Exprs, Global, Table};

/// Which uses are encoded.
#[derive(Default)]
struct Allowance {
    /// The total of the uses of each size.
    demand: BTreeMap<u64, u64>,
    largest: u64,
}

impl Allowance {
    fn ask(&mut self, size: u64) {
        *self.demand.entry(size).or_default() += size;
    }

    fn share_out(&mut self, most: u64) {
        let mut total = 0;
        let granted = self.demand.iter().take_while(|&(_, sum)| {
            total += sum;
            total <= most
        });
        self.largest = granted.last().map_or(0, |(&size, _)| size);
    }
}

/// One list of views, and the lookups in it.
enum List {
    Constants(Rc<ConstantColumn>),
    /// Each lookup is an index and a result. They are posted together, at the end.
    Variables(Vec<View>, Vec<[View; 2]>),
}

struct LookupOptions {
    values: List,
    bounds: (i64, i64),
    /// Whether each is defined, unless all are.
    defined: Option<List>,
}

/// Lists and tables are known by their address.
pub(super) struct Lookups {
    /// How many expressions have been counted.
    planned: usize,
    /// For lookups, and for tables.
    allowances: [Allowance; 2],
    most_encoded: u64,
    small: u64,
    few_uses: u64,
    cells_in_an_option: u64,
    table_uses: FxHashMap<*const Table, u64>,
    options: IndexMap<*const ExprId, LookupOptions>,
    columns: FxHashMap<*const Table, Rc<[Rc<ConstantColumn>]>>,
}

/// How many options a lookup can reach.
fn reach(exprs: &Exprs, index: ExprId, options: &[ExprId]) -> u64 {
    let range = exprs.range(index);
    range.high.min(options.len() as i64 - 1).saturating_sub(range.low.max(0) - 1).max(0) as u64
}

fn size_of_table(table: &Table, cells_in_an_option: u64) -> u64 {
    table
        .rows()
        .next()
        .map_or(0, |row| ((row.len() * table.rows().len()) as u64).div_ceil(cells_in_an_option))
}

impl Lookups {
    pub(super) fn new(params: &LcgParams) -> Self {
        Self {
            planned: 0,
            allowances: Default::default(),
            most_encoded: params.lookup_options,
            small: params.lookup_small,
            few_uses: params.table_few_uses,
            cells_in_an_option: params.lookup_cells,
            table_uses: FxHashMap::default(),
            options: IndexMap::new(),
            columns: FxHashMap::default(),
        }
    }

    /// Counts the expressions that are new since the last call.
    pub(super) fn plan(&mut self, exprs: &Exprs) {
        for id in exprs.ids_from(std::mem::replace(&mut self.planned, exprs.len())) {
            match &exprs[id] {
                Expr::Element(index, options) => self.allowances[0].ask(reach(exprs, *index, options)),
                Expr::Global(global) if let Global::Table(_, table) = &**global => {
                    *self.table_uses.entry(&raw const **table).or_default() += 1;
                    self.allowances[1].ask(size_of_table(table, self.cells_in_an_option));
                }
                _ => {}
            }
        }
        self.allowances.iter_mut().for_each(|it| it.share_out(self.most_encoded));
    }

    pub(super) fn encodes_element(&self, exprs: &Exprs, index: ExprId, options: &[ExprId]) -> bool {
        reach(exprs, index, options) <= self.allowances[0].largest.max(self.small)
    }

    fn encodes_table(&self, table: &Table) -> bool {
        size_of_table(table, self.cells_in_an_option) <= self.allowances[1].largest.max(self.small)
            || self.table_uses.get(&std::ptr::from_ref(table)).is_none_or(|&uses| uses <= self.few_uses)
    }
}

impl Lowering<'_> {
    fn list(&self, views: Vec<View>) -> List {
        match views.iter().map(|&view| self.solver.trail.fixed(view)).collect() {
            Some(values) => List::Constants(Rc::new(ConstantColumn::new(values))),
            None => List::Variables(views, Vec::new()),
        }
    }

    fn options(&mut self, options: &[ExprId]) -> LookupOptions {
        let (views, defined): (Vec<_>, Vec<_>) = options.iter().map(|&option| self.view(option)).unzip();
        let bounds = views.iter().map(|&view| self.bounds(view));
        let bounds = bounds.fold((i64::MAX, i64::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let defined = defined.iter().any(|&it| it != Literal::TRUE).then(|| {
            let indicators = defined.iter().map(|&it| self.solver.indicator(it)).collect();
            self.list(indicators)
        });
        LookupOptions { values: self.list(views), bounds, defined }
    }

    /// The option at an index that lies within the list.
    pub(super) fn shared_element(&mut self, id: ExprId, index: View, options: &[ExprId]) -> Partial {
        let key = options.as_ptr();
        if !self.lookups.options.contains_key(&key) {
            let new = self.options(options);
            self.lookups.options.insert(key, new);
        }
        let LookupOptions { bounds, ref defined, .. } = self.lookups.options[&key];
        let (result, flag) = match defined {
            Some(_) => (self.fresh(bounds.0.into(), bounds.1.into()), Some(self.fresh(0, 1))),
            None => (self.result(id, bounds), None),
        };
        let LookupOptions { values, defined, .. } = &mut self.lookups.options[&key];
        for (list, result) in [(values, result)].into_iter().chain(defined.as_mut().zip(flag)) {
            match list {
                List::Constants(column) => {
                    propagators::column_lookup(&mut self.solver, index, column, result);
                    if let Some(structure) = &mut self.structure {
                        structure.note_lookup(index, Rc::clone(&column.values), result);
                    }
                }
                List::Variables(_, lookups) => lookups.push([index, result]),
            }
        }
        let Some(defined) = flag.map(|flag| flag.at_least(1)) else {
            return Partial::new(result, Literal::TRUE);
        };
        // The stand-in of an option that is never defined may lie outside the lookup's range.
        let stand_in = LinearSum::constant(self.exprs.range(id).low);
        Partial::new(self.switch(defined, None, [&result.into(), &stand_in]), defined)
    }

    pub(super) fn post_shared_elements(&mut self) {
        for LookupOptions { values, defined, .. } in std::mem::take(&mut self.lookups.options).into_values() {
            for list in [Some(values), defined] {
                if let Some(List::Variables(options, lookups)) = list {
                    propagators::shared_element(&mut self.solver, &options, &lookups);
                }
            }
        }
    }

    /// A table that is not encoded gets a variable for the row, which each operand looks up in its column.
    pub(super) fn table(&mut self, operands: &[View], table: &Table) {
        let rows = table.rows().len() as u64;
        let values = operands.iter().map(|&view| self.solver.missing_literals(view).min(rows)).sum::<u64>();
        if rows <= self.lookups.small || self.lookups.encodes_table(table) && self.solver.can_afford(values) {
            return propagators::table(&mut self.solver, operands, table);
        }
        let column = |at: usize| Rc::new(ConstantColumn::new(table.rows().map(|row| row[at]).collect()));
        let columns = self.lookups.columns.entry(table);
        let columns = Rc::clone(columns.or_insert_with(|| (0..operands.len()).map(column).collect()));
        let row = self.fresh(0, i128::from(rows) - 1);
        for (column, &operand) in columns.iter().zip(operands) {
            propagators::column_lookup(&mut self.solver, row, column, operand);
        }
    }
}
