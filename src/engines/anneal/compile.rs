//! Compiles a graph into cells.
//!
//! An expression becomes a sum wherever it can: a function of one narrow cell is a table on that cell, a function of
//! a few is a table on the sum that numbers their joint values, and a connective is a table on a count. What is left
//! is worked out by its plain definition. Every expression must then be defined, which may lose solutions but adds
//! none.

use super::definitions::Definitions;
use super::drafts::{Aspect, CellDrafts, CellSource, GREATEST};
use super::sum::{CellId, CellSum};
use crate::base::AnnealParams;
use crate::graph::{Expr, ExprId, Exprs, Global, IntSet, Optional, Relation, Valuation};
use crate::presolve::{Fact, Presolved};

pub(super) struct CellCompiler<'a> {
    exprs: &'a Exprs,
    params: &'a AnnealParams,
    pub(super) drafts: CellDrafts,
    /// By expression. Each is made before its readers, if anything needs it.
    sums: Vec<Option<CellSum>>,
    valuation: Valuation,
}

impl<'a> CellCompiler<'a> {
    /// Compiles the rules, the variables and the `goals`. `None` if the graph does not suit.
    pub(super) fn run(
        graph: &Presolved<'a>,
        definitions: &Definitions,
        goals: &[ExprId],
        params: &'a AnnealParams,
    ) -> Option<Self> {
        let exprs = &graph.graph.exprs;
        let mut compiler = Self {
            exprs,
            params,
            drafts: CellDrafts::new(&graph.domains, params.anneal_most_terms),
            sums: vec![None; exprs.len()],
            valuation: Valuation::new(exprs),
        };
        let facts = graph.facts().iter().zip(&definitions.is_implied).filter(|it| !it.1).map(|it| *it.0);
        let mut is_needed = vec![false; exprs.len()];
        let mut need = |id: ExprId| is_needed[id.index()] = true;
        goals.iter().copied().for_each(&mut need);
        definitions.of.iter().flatten().flat_map(|it| &it.terms).for_each(|term| need(term.1));
        for fact in facts.clone() {
            if is_graded(exprs, fact) {
                exprs[fact.expr].for_each_operand(&mut need)
            } else {
                need(fact.expr)
            }
        }
        for id in exprs.ids().rev() {
            if is_needed[id.index()] {
                exprs[id].for_each_operand(|operand| is_needed[operand.index()] = true);
            }
        }
        for &id in &definitions.order {
            if (is_needed[id.index()] || exprs.as_variable(id).is_some()) && id != ExprId::UNDEFINED {
                let mut sum = compiler.compile(id, definitions)?;
                compiler.drafts.spend(sum.terms.len())?;
                if definitions.readers[id.index()] > 1 && sum.terms.len() > params.anneal_inlined_terms {
                    sum = compiler.drafts.gathered(&sum)?;
                }
                compiler.sums[id.index()] = Some(sum);
            }
        }
        facts.clone().try_for_each(|fact| compiler.require(fact))?;
        Some(compiler)
    }

    pub(super) fn sum(&self, id: ExprId) -> Option<&CellSum> {
        self.sums[id.index()].as_ref()
    }

    pub(super) fn linear(&self, terms: &[(i64, ExprId)], constant: i64) -> Option<CellSum> {
        let parts = terms.iter().map(|&(by, id)| Some((by, self.sum(id)?))).collect::<Option<Vec<_>>>()?;
        CellSum::combined(parts, constant)
    }

    fn compile(&mut self, id: ExprId, definitions: &Definitions) -> Option<CellSum> {
        let exprs = self.exprs;
        let counted = |parts: &[ExprId]| parts.iter().map(|&part| (1, part)).collect::<Vec<_>>();
        match exprs[id] {
            Expr::Const(value) => Some(CellSum::constant(value)),
            Expr::Var(variable) => {
                let domain = self.drafts.domains[variable.index()].clone();
                let Some(definition) = &definitions.of[variable.index()] else {
                    let cell = self.drafts.add(CellSource::Variable(variable), domain.bounds()?)?;
                    return Some(CellSum::affine(cell, 1, 0));
                };
                let sum = self.linear(&definition.terms, definition.constant)?;
                self.require_in(&sum, &domain).map(|()| sum)
            }
            Expr::Linear(ref terms, constant) => self.linear(terms, constant),
            Expr::Within(operand, low, high) => {
                let sum = self.sum(operand)?.clone();
                self.drafts.require(&sum, low, high).map(|()| sum)
            }
            Expr::Not(operand) => self.linear(&[(-1, operand)], 1),
            Expr::Or(ref parts) => {
                self.test(id, &self.linear(&counted(parts), 0)?, &IntSet::range(1, GREATEST))
            }
            Expr::And(ref parts) => {
                let all = IntSet::range(parts.len() as i64, GREATEST);
                self.test(id, &self.linear(&counted(parts), 0)?, &all)
            }
            Expr::Compare(relation, a, b) if let Some(difference) = self.linear(&[(1, a), (-1, b)], 0) => {
                self.test(id, &difference, &differences(relation))
            }
            Expr::CountDistinct(ref items) if let Some(counts) = self.value_counts(items) => {
                let used = counts.iter().map(|count| self.membership(count, &IntSet::range(1, GREATEST)));
                CellSum::combined(used.collect::<Option<Vec<_>>>()?.iter().map(|it| (1, it)), 0)
            }
            Expr::Real(_) => None,
            _ => self.apply(id),
        }
    }

    /// The condition `id`, which says that a sum lies in a set.
    fn test(&mut self, id: ExprId, sum: &CellSum, set: &IntSet) -> Option<CellSum> {
        self.membership(sum, set).or_else(|| self.plain(id, Aspect::Value))
    }

    /// Whether a sum lies in a set, as a table with few entries.
    fn membership(&mut self, sum: &CellSum, set: &IntSet) -> Option<CellSum> {
        let sum = self.drafts.gathered(sum)?;
        let Some(cell) = sum.sole_cell() else {
            return Some(CellSum::constant(set.contains(sum.constant).into()));
        };
        let (low, high) = self.drafts.bounds(cell);
        let inside = match sum.terms[..] {
            [(reading, scale)] if reading.equals.is_none() && high - low > 1 => {
                let (least, most) = self.drafts.sum_bounds(&sum)?;
                let reached = set.intersection(&IntSet::range(least, most));
                IntSet::from_ranges(
                    reached
                        .ranges()
                        .iter()
                        .map(|&(from, to)| {
                            let (from, to) = (from - sum.constant, to - sum.constant);
                            let (from, to) = if scale > 0 { (from, to) } else { (-to, -from) };
                            (-(-from).div_euclid(scale.abs()), to.div_euclid(scale.abs()))
                        })
                        .filter(|(from, to)| from <= to),
                )
            }
            _ => return self.tabulate(cell, &[&sum], |_, value| Some(set.contains(sum.at(value)).into())),
        };
        let outside = IntSet::range(low, high).difference(&inside);
        let (fewer, result) = if inside.len() <= outside.len() { (inside, 1) } else { (outside, 0) };
        let span = fewer.bounds().map_or(0, |(first, last)| last - first);
        (span < self.params.anneal_widest_table as i64).then(|| {
            CellSum::tabulated(cell, &Vec::from_iter(fewer.iter().map(|it| (it, result))), 1 - result)
        })
    }

    /// A function of the `inputs`, which read no other cell, as a table. Values at which it is undefined are
    /// forbidden. `None` if it would be too large.
    fn tabulate(
        &mut self,
        cell: CellId,
        inputs: &[&CellSum],
        mut function: impl FnMut(&mut Valuation, i64) -> Option<i64>,
    ) -> Option<CellSum> {
        let ((low, high), width) = (self.drafts.bounds(cell), self.drafts.width(cell));
        let readings = inputs.iter().flat_map(|it| &it.terms).map(|it| it.0.equals);
        let is_variable = matches!(self.drafts.cells[cell as usize].source, CellSource::Variable(_));
        let widest =
            if is_variable { self.params.anneal_widest_lookup } else { self.params.anneal_widest_table };
        let (values, other) = match readings.collect::<Option<Vec<_>>>() {
            Some(mut values) if 2 * values.len() < width => {
                values.sort_unstable();
                values.dedup();
                let other = (low..=high).find(|it| values.binary_search(it).is_err());
                (values, other)
            }
            _ => ((width <= widest).then(|| Vec::from_iter(low..=high))?, None),
        };
        self.drafts.spend(values.len() * inputs.len() / 4)?;
        let mut function = |value| function(&mut self.valuation, value).filter(|it| it.abs() <= GREATEST);
        let elsewhere = other.map(&mut function);
        let results: Vec<_> = values.iter().map(|&value| (value, function(value))).collect();
        let table = |of: &dyn Fn(Option<i64>) -> i64| {
            let results: Vec<_> = results.iter().map(|&(value, result)| (value, of(result))).collect();
            elsewhere.map_or_else(
                || sparsest(cell, &results),
                |it| Some(CellSum::tabulated(cell, &results, of(it))),
            )
        };
        let filler = results.iter().find_map(|it| it.1).or(elsewhere.flatten()).unwrap_or(0);
        self.drafts.require(&table(&|result| result.is_none().into())?, 0, 0)?;
        table(&|result| result.unwrap_or(filler))
    }

    /// Each distinct operand that is not a constant, on at most one cell.
    fn operands(&mut self, id: ExprId) -> Option<Vec<(ExprId, CellSum)>> {
        let mut ids = Vec::new();
        self.exprs[id].for_each_operand(|it| ids.extend((!self.exprs[it].is_constant()).then_some(it)));
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|it| Some((it, self.drafts.gathered(self.sums[it.index()].as_ref()?)?))).collect()
    }

    fn apply(&mut self, id: ExprId) -> Option<CellSum> {
        let operands = self.operands(id)?;
        self.jointly(id, &operands).or_else(|| self.plain(id, Aspect::Value))
    }

    /// As a table on the cell that numbers the joint values of the operands' cells.
    fn jointly(&mut self, id: ExprId, operands: &[(ExprId, CellSum)]) -> Option<CellSum> {
        let mut cells: Vec<_> = operands.iter().filter_map(|it| it.1.sole_cell()).collect();
        cells.sort_unstable();
        cells.dedup();
        let exprs = self.exprs;
        let result = |valuation: &mut Valuation, of_cell: &dyn Fn(CellId) -> i64| {
            for (operand, sum) in operands {
                valuation.assume(*operand, Some(sum.at(sum.sole_cell().map_or(0, of_cell))));
            }
            valuation.evaluate(exprs, std::iter::once(id), &[]);
            valuation.int(id)
        };
        match cells[..] {
            [] => return result(&mut self.valuation, &|_| 0).map(CellSum::constant),
            [cell] => {
                let inputs: Vec<_> = operands.iter().map(|it| &it.1).collect();
                return self.tabulate(cell, &inputs, |valuation, value| result(valuation, &|_| value));
            }
            _ => {}
        }
        let (mut digits, mut size) = (Vec::new(), 1_usize);
        for &cell in &cells {
            let (low, width) = (self.drafts.bounds(cell).0, self.drafts.width(cell));
            digits.push((cell, size as i64, low, width as i64));
            size = size.checked_mul(width).filter(|&size| size <= self.params.anneal_widest_table)?;
        }
        let places: Vec<_> = digits.iter().map(|it| (it.1, CellSum::affine(it.0, 1, -it.2))).collect();
        let number = self.drafts.view(&CellSum::combined(places.iter().map(|it| (it.0, &it.1)), 0)?)?;
        self.tabulate(number.cell, &[&CellSum::affine(number.cell, 1, 0)], |valuation, value| {
            result(valuation, &|cell| {
                let (_, place, low, width) = digits[digits.partition_point(|it| it.0 < cell)];
                low + (number.scale * value + number.offset) / place % width
            })
        })
    }

    fn plain(&mut self, id: ExprId, aspect: Aspect) -> Option<CellSum> {
        let range = self.exprs.range(id);
        if range.partial && aspect == Aspect::Value {
            let is_undefined = self.plain(id, Aspect::IsUndefined)?;
            self.drafts.require(&is_undefined, 0, 0).filter(|()| !range.is_empty())?;
        }
        let operands = self.operands(id)?;
        self.drafts.spend(operands.len())?;
        let operands = operands.iter().map(|(id, sum)| Some((*id, self.drafts.view(sum)?)));
        let source = CellSource::Plain { expr: id, aspect, operands: operands.collect::<Option<_>>()? };
        let bounds = match aspect {
            Aspect::Value => (range.low, range.high),
            Aspect::IsUndefined => (0, 1),
            Aspect::Shortfall => (0, u32::MAX.into()),
        };
        self.drafts.add(source, bounds).map(|cell| CellSum::affine(cell, 1, 0))
    }

    fn require_in(&mut self, sum: &CellSum, set: &IntSet) -> Option<()> {
        let (least, most) = self.drafts.sum_bounds(sum)?;
        let set = set.intersection(&IntSet::range(least, most));
        let (low, high) = set.bounds()?;
        self.drafts.require(sum, low, high)?;
        if set.ranges().len() == 1 {
            return Some(());
        }
        let is_hole = self.membership(sum, &IntSet::range(low, high).difference(&set))?;
        self.drafts.require(&is_hole, 0, 0)
    }

    fn require(&mut self, fact @ Fact { expr, holds, .. }: Fact) -> Option<()> {
        let exprs = self.exprs;
        match exprs[expr] {
            _ if !is_graded(exprs, fact) => {
                let sum = self.sum(expr)?.clone();
                self.drafts.require(&sum, holds.into(), holds.into())
            }
            Expr::Compare(relation, a, b) => {
                let (relation, a, b) =
                    if holds { (relation, a, b) } else { (relation.negated_converse(), b, a) };
                self.require_in(&self.linear(&[(1, a), (-1, b)], 0)?, &differences(relation))
            }
            Expr::Global(ref global) => {
                if let Global::AllDifferent(items) = &**global
                    && let Some(counts) = self.value_counts(items)
                {
                    return counts.iter().try_for_each(|count| self.drafts.require(count, 0, 1));
                }
                let shortfall = self.plain(expr, Aspect::Shortfall)?;
                self.drafts.require(&shortfall, 0, 0)
            }
            _ => {
                let mut literals = Vec::new();
                disjuncts(exprs, expr, holds, &mut literals);
                let denied = literals.iter().filter(|it| it.0 < 0).count();
                self.drafts.require(&self.linear(&literals, denied as i64)?, 1, GREATEST)
            }
        }
    }

    /// For each value, how many of the items have it.
    fn value_counts(&mut self, items: &[Optional<ExprId>]) -> Option<Vec<CellSum>> {
        let mut holders = Vec::new();
        for &Optional { when, item } in items {
            (when == ExprId::TRUE).then_some(())?;
            let sum = self.drafts.gathered(self.sums[item.index()].as_ref()?)?;
            let Some(cell) = sum.sole_cell() else {
                holders.push((sum.constant, CellSum::constant(1)));
                continue;
            };
            let ((low, high), width) = (self.drafts.bounds(cell), self.drafts.width(cell));
            (width <= self.params.anneal_widest_lookup).then(|| self.drafts.spend(width))??;
            holders.extend((low..=high).map(|at| (sum.at(at), CellSum::tabulated(cell, &[(at, 1)], 0))));
        }
        holders.sort_by_key(|it| it.0);
        holders
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| CellSum::combined(same.iter().map(|it| (1, &it.1)), 0))
            .collect()
    }
}

/// Whether a fact becomes a rule on its operands, which tells how far it is from holding.
fn is_graded(exprs: &Exprs, Fact { expr, holds, .. }: Fact) -> bool {
    match exprs[expr] {
        Expr::Compare(_, a, b) => a != ExprId::UNDEFINED && b != ExprId::UNDEFINED,
        Expr::Or(_) | Expr::Global(_) => holds,
        Expr::And(_) => !holds,
        _ => false,
    }
}

/// The conditions of which one must be as its sign says, for `id` to have this truth.
fn disjuncts(exprs: &Exprs, id: ExprId, truth: bool, literals: &mut Vec<(i64, ExprId)>) {
    match (&exprs[id], truth) {
        // Only the top may be long, so a shared condition is not written out again and again.
        (Expr::Or(parts), true) | (Expr::And(parts), false) if literals.len() < 4 => {
            parts.iter().for_each(|&part| disjuncts(exprs, part, truth, literals));
        }
        (&Expr::Not(operand), _) => disjuncts(exprs, operand, !truth, literals),
        _ => literals.push((if truth { 1 } else { -1 }, id)),
    }
}

/// The values of `a - b` for which `a` stands in the relation to `b`.
fn differences(relation: Relation) -> IntSet {
    match relation {
        Relation::Equal => IntSet::range(0, 0),
        Relation::NotEqual => IntSet::from_ranges([(-GREATEST, -1), (1, GREATEST)]),
        Relation::Less => IntSet::range(-GREATEST, -1),
        Relation::LessOrEqual => IntSet::range(-GREATEST, 0),
    }
}

/// A table with a result for every value of its cell, in the fewest terms. Equal tables get equal terms.
fn sparsest(cell: CellId, results: &[(i64, i64)]) -> Option<CellSum> {
    if let [(first, start), (_, next), ..] = *results
        && results.windows(2).all(|pair| pair[1].1 - pair[0].1 == next - start)
        && next != start
    {
        return Some(CellSum::affine(
            cell,
            next - start,
            start.checked_sub(first.checked_mul(next - start)?)?,
        ));
    }
    let mut sorted: Vec<_> = results.iter().map(|&(value, result)| (result, value)).collect();
    sorted.sort_unstable();
    let commonest = sorted.chunk_by(|a, b| a.0 == b.0).max_by_key(|same| (same.len(), -same[0].1))?;
    Some(CellSum::tabulated(cell, results, commonest[0].0))
}
