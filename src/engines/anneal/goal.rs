//! The cells that show an assignment's cost.

use super::compile::CellCompiler;
use super::definitions::Definitions;
use super::network::CellNetwork;
use super::sum::{CellId, CellSum};
use crate::graph::{Expr, ExprId, Graph};

/// The cost is the greatest of these sums, each as terms of `coefficient * operand`.
pub(super) struct CostSums(Vec<Vec<(i64, ExprId)>>);

/// The cost is the greatest of these cells, each plus its offset. With none, it is 0.
pub(super) struct CostCells(pub(super) Vec<(CellId, i64)>);

impl CostSums {
    /// Several objectives become one, in which each outweighs all the later ones. `None` if that overflows.
    pub(super) fn of(Graph { exprs, objectives, .. }: &Graph, definitions: &Definitions) -> Option<Self> {
        let (mut terms, mut factor) = (Vec::new(), 1_i64);
        for (at, objective) in objectives.iter().enumerate().rev() {
            terms.push((if objective.maximize { -factor } else { factor }, objective.expr));
            if at > 0 {
                let range = exprs.range(objective.expr);
                factor = factor.checked_mul(range.high.checked_sub(range.low)?.checked_add(1)?.max(1))?;
            }
        }
        if let [(sign, mut id)] = terms[..] {
            while let Some(definition) =
                exprs.as_variable(id).and_then(|it| definitions.of[it.index()].as_ref())
                && let ([(1, alias)], 0) = (&definition.terms[..], definition.constant)
            {
                id = *alias;
            }
            if let (Expr::Max(items), 1) | (Expr::Min(items), -1) = (&exprs[id], sign)
                && items.iter().all(|it| it.when == ExprId::TRUE)
            {
                return Some(Self(items.iter().map(|it| vec![(sign, it.item)]).collect()));
            }
        }
        Some(Self(Vec::from_iter((!terms.is_empty()).then_some(terms))))
    }

    pub(super) fn operands(&self) -> Vec<ExprId> {
        self.0.iter().flatten().map(|term| term.1).collect()
    }

    pub(super) fn at(&self, value: impl Fn(ExprId) -> Option<i64>) -> Option<i128> {
        let sum = |terms: &Vec<(i64, ExprId)>| -> Option<i128> {
            terms.iter().map(|&(by, id)| Some(i128::from(by) * i128::from(value(id)?))).sum()
        };
        self.0.iter().map(sum).reduce(|a, b| Some(a?.max(b?))).unwrap_or(Some(0))
    }

    pub(super) fn compile(&self, compiler: &mut CellCompiler<'_>) -> Option<CostCells> {
        let cells = self.0.iter().map(|terms| {
            let sum @ CellSum { constant, .. } = compiler.linear(terms, 0)?;
            compiler.drafts.sum_bounds(&sum)?;
            Some((compiler.drafts.own_cell(sum.terms.to_vec())?, constant))
        });
        cells.collect::<Option<_>>().map(CostCells)
    }
}

impl CostCells {
    pub(super) fn value(&self, network: &CellNetwork<'_>) -> i64 {
        self.0.iter().map(|&(cell, offset)| network.cells[cell as usize].value + offset).max().unwrap_or(0)
    }

    /// Makes it a rule that the cost be less.
    pub(super) fn require_below(&self, cost: i64, network: &mut CellNetwork<'_>) {
        self.0.iter().for_each(|&(cell, offset)| network.allow_at_most(cell, cost - 1 - offset));
    }
}
