//! Columns for the values of a variable, and functions of one or two variables as sums of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Form, Linearizer, Meaning};
use crate::graph::{Expr, ExprId, Formula, IntSet, Relation, VarId};
use crate::presolve::{Affine, SmallScope};

/// No variable of more values gets columns for them.
const WIDEST_ENCODED: u64 = 2048;
/// A function of two variables is tabulated up to this size.
const LARGEST_PAIR_TABLE: u64 = 1 << 12;
/// Evaluating an expression costs this share of a nonzero.
const EVALUATIONS_PER_NONZERO: usize = 16;

/// Exactly one of a variable's values is taken. Of two values, only the greater has a column.
#[derive(Clone, Debug)]
pub(super) struct Encoding {
    values: Rc<[i64]>,
    first_column: u32,
}

impl Encoding {
    /// The form that is 1 if the variable has the value of this rank.
    pub(super) fn indicator(&self, rank: usize) -> Form {
        match self.values.len() {
            1 => Form::constant(1),
            2 => Form::column(self.first_column).signed(rank == 1),
            _ => Form::column(self.first_column + rank as u32),
        }
    }

    /// The form with these results for the values. The commonest becomes its constant, which keeps it short.
    pub(super) fn form(&self, results: &[i64]) -> Form {
        let mut counts = FxHashMap::<i64, usize>::default();
        results.iter().for_each(|&result| *counts.entry(result).or_default() += 1);
        let skipped = usize::from(results.len() <= 2);
        let base = counts.into_iter().find(|it| 2 * it.1 > results.len()).map_or(0, |it| it.0);
        let constant = i128::from(if skipped == 1 { results[0] } else { base });
        let terms = (self.first_column..).zip(results[skipped..].iter().map(|&it| i128::from(it) - constant));
        Form { terms: terms.filter(|term| term.1 != 0).collect(), constant }
    }
}

/// An expression's result for each value of its one variable.
pub(super) struct UnaryTable {
    pub(super) encoding: Encoding,
    pub(super) results: Vec<Option<i64>>,
}

/// The encodings of the rows and of the columns, and the rows.
type PairTable = ([Encoding; 2], Vec<Vec<Option<i64>>>);

impl Linearizer<'_> {
    pub(super) fn only_variable(&self, id: ExprId) -> Option<VarId> {
        if let SmallScope::One(variable) = self.graph.small_scope(id) { Some(variable) } else { None }
    }

    pub(super) fn size(&self, variable: VarId) -> u64 {
        self.domains[variable.index()].len()
    }

    pub(super) fn may_encode(&self, variable: VarId) -> bool {
        self.size(variable) <= WIDEST_ENCODED
    }

    /// Takes a rule on one variable into its domain, unless that is too wide or would be left empty.
    pub(super) fn narrow_by(&mut self, id: ExprId, holds: bool) -> bool {
        let Some(variable) = self.only_variable(id).filter(|&it| self.may_encode(it)) else { return false };
        let Some(results) = self.tabulate(id, &[variable]) else { return false };
        let domain = &mut self.domains[variable.index()];
        let kept: IntSet =
            domain.iter().zip(results).filter(|it| it.1 == Some(holds.into())).map(|it| it.0).collect();
        kept.bounds().map(|_| *domain = kept).is_some()
    }

    /// In dictionary order of the scope's values.
    fn tabulate(&mut self, id: ExprId, scope: &[VarId]) -> Option<Vec<Option<i64>>> {
        let formula = Formula::new(&self.graph.exprs, &[id]);
        let cells = scope.iter().map(|&variable| self.size(variable) as usize).product::<usize>();
        self.spend(cells * formula.steps.len() / EVALUATIONS_PER_NONZERO)?;
        let mut results = Vec::with_capacity(cells);
        let Self { graph, domains, assignment, valuation, .. } = self;
        formula.for_each_assignment(&graph.exprs, domains, assignment, valuation, |_, it| {
            results.push(it.int(id))
        });
        Some(results)
    }

    pub(super) fn encode(&mut self, variable: VarId) -> Option<Encoding> {
        if let Some(known) = self.encodings.get(&variable) {
            return Some(known.clone());
        }
        let size = Some(self.size(variable))
            .filter(|&size| size <= WIDEST_ENCODED && 8 * size <= self.room as u64)?;
        let values: Rc<[i64]> = self.domains[variable.index()].iter().collect();
        let encoding = Encoding { values, first_column: self.definitions.len() as u32 };
        for &value in &encoding.values[usize::from(size <= 2)..] {
            self.new_column((0, 1), Meaning::Equals(variable, value))?;
        }
        if size > 2 {
            let terms =
                (encoding.first_column..self.definitions.len() as u32).map(|column| (column, 1)).collect();
            self.add_row(&Form { terms, constant: -1 }, true)?;
        }
        self.encodings.insert(variable, encoding.clone());
        Some(encoding)
    }

    /// A sum of the value columns if there are any, which then need no row to tie them to one more.
    pub(super) fn variable_form(&mut self, variable: VarId, id: ExprId) -> Option<Form> {
        if self.size(variable) <= 2 {
            let encoding = self.encode(variable)?;
            return self.total([&encoding.form(&encoding.values)]);
        }
        let (low, high) = self.domains[variable.index()].bounds()?;
        let column = self.new_column((low.into(), high.into()), Meaning::Value(id))?;
        self.integers.insert(variable, column);
        Some(Form::column(column))
    }

    /// Ties each variable's own column to those of its values, where it has both.
    pub(super) fn link_encodings(&mut self) {
        let integers: BTreeMap<_, _> = std::mem::take(&mut self.integers).into_iter().collect();
        for (variable, column) in integers {
            let link = self.encodings.get(&variable).map(|it| it.form(&it.values));
            if let Some(link) = link.and_then(|it| self.difference(&it, &Form::column(column))) {
                self.add_row(&link, true);
            }
        }
    }

    pub(super) fn unary_table(&mut self, id: ExprId) -> Option<UnaryTable> {
        let variable = self.only_variable(id)?;
        let encoding = self.encode(variable)?;
        Some(UnaryTable { results: self.tabulate(id, &[variable])?, encoding })
    }

    /// The form of a function of one variable.
    pub(super) fn tabulated(&mut self, id: ExprId) -> Option<Form> {
        // The commonest one by far needs no table.
        if let Expr::Compare(relation @ (Relation::Equal | Relation::NotEqual), a, b) = self.graph.exprs[id]
            && let Some(value) = self.graph.exprs.as_constant(b)
            && let Some(affine) = Affine::of(&self.graph.exprs, a)
        {
            let (encoding, (low, high)) = (self.encode(affine.variable)?, affine.preimage(value, value));
            let rank = encoding.values.binary_search(&low).ok().filter(|_| low == high);
            return Some(
                rank.map_or(Form::default(), |it| encoding.indicator(it)).signed(relation == Relation::Equal),
            );
        }
        let UnaryTable { encoding, results } = self.unary_table(id)?;
        let stand_in = results.iter().flatten().copied().min()?;
        self.total([&encoding.form(&results.iter().map(|it| it.unwrap_or(stand_in)).collect::<Vec<_>>())])
    }

    /// For a constant or a function of one variable: each result, with the form that is 1 when it has that result.
    pub(super) fn indicators(&mut self, id: ExprId) -> Option<BTreeMap<i64, Form>> {
        if let Some(value) = self.graph.exprs.range(id).fixed() {
            return Some([(value, Form::constant(1))].into());
        }
        let UnaryTable { encoding, results } = self.unary_table(id)?;
        self.spend(results.len())?;
        let mut indicators = BTreeMap::<i64, Form>::new();
        for (rank, result) in results.into_iter().enumerate().filter_map(|(rank, it)| Some((rank, it?))) {
            let indicator = indicators.entry(result).or_default();
            *indicator = self.total([&*indicator, &encoding.indicator(rank)])?;
        }
        Some(indicators)
    }

    /// A function of two variables as a matrix, both ways round.
    pub(super) fn pair_tables(&mut self, id: ExprId) -> Option<[PairTable; 2]> {
        let SmallScope::Two(a, b) = self.graph.small_scope(id) else { return None };
        (self.size(a).saturating_mul(self.size(b)) <= LARGEST_PAIR_TABLE).then_some(())?;
        let (first, second, cells) = (self.encode(a)?, self.encode(b)?, self.tabulate(id, &[a, b])?);
        let width = second.values.len();
        let columns = (0..width).map(|at| cells.iter().skip(at).step_by(width).copied().collect()).collect();
        let rows = cells.chunks(width).map(<[_]>::to_vec).collect();
        Some([([first.clone(), second.clone()], rows), ([second, first], columns)])
    }

    /// A rule on two variables. The values of one that forbid the same values of the other share a row with those.
    pub(super) fn enforce_pair(&mut self, unless: &Form, id: ExprId, holds: bool) -> Option<()> {
        for ([own, other], rows) in self.pair_tables(id)? {
            let forbids =
                |row: &Vec<Option<i64>>| row.iter().map(|&it| i64::from(it != Some(holds.into()))).collect();
            let rows: Vec<Vec<i64>> = rows.iter().map(forbids).collect();
            for (_, row) in
                rows.iter().enumerate().filter(|&(at, row)| row.contains(&1) && !rows[..at].contains(row))
            {
                let covers = |it: &Vec<i64>| i64::from(it.iter().zip(row).all(|(own, needed)| own >= needed));
                let alike = own.form(&rows.iter().map(covers).collect::<Vec<_>>());
                self.add_implied(unless, &self.total([&alike, &other.form(row)])?.plus(-1))?;
            }
        }
        Some(())
    }
}
