//! Weights as integer costs: a table for a factor of few assignments, and evaluation for any other.

use std::cell::RefCell;
use std::f64::consts::LOG10_E;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::sum::LinearSum;
use super::{Lowering, WeightCost};
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Trail, View};
use crate::graph::{
    Expr, ExprId, Exprs, Formula, Graph, Real, RealBinary, RealUnary, Table, Valuation, WEIGHT_TIE,
};

/// The costs' magnitudes add up to at most this.
const TOTAL_MAGNITUDE: f64 = (1_u64 << 60) as f64;
/// Covers the error of doubles in scaling and adding numbers of that magnitude.
const FLOATING_ERROR: i64 = 1 << 12;
/// Exceeds the magnitude of the logarithm of every positive double.
const WIDEST_DOUBLE_LOG: f64 = 324.0;
/// Keeps the sum of the factors' magnitudes finite.
const WIDEST_LOG: f64 = 1e290;

/// The assignments of a factor's scope that have a weight, and the logarithm of each.
#[derive(Default)]
struct Rows {
    cells: Vec<i64>,
    logs: Vec<f64>,
}

#[derive(Default)]
pub(super) struct WeightTables {
    /// The weights that are plain conditions, and so constraints.
    conditions: Vec<ExprId>,
    soft: Vec<SoftWeight>,
    /// For the weights that have no rows.
    exprs: OnceLock<Arc<Exprs>>,
}

struct SoftWeight {
    expr: ExprId,
    formula: Arc<Formula>,
    rows: Option<Rows>,
    /// No logarithm is further from 0.
    magnitude: f64,
}

fn scaled(log: f64, scale: f64) -> i64 {
    (-log.clamp(-WIDEST_LOG, WIDEST_LOG) * scale).round() as i64
}

/// Follows the ways in which `Valuation::log10_weight` reaches beyond the range of a double.
fn log_magnitude(exprs: &Exprs, formula: &Formula, root: ExprId) -> f64 {
    let mut known = FxHashMap::default();
    let largest = |id| exprs.real_range(id).0.abs().max(exprs.real_range(id).1.abs());
    for &id in &formula.steps {
        let of = |operand: &ExprId| known.get(operand).copied().unwrap_or(WIDEST_DOUBLE_LOG);
        let magnitude = match &exprs[id] {
            Expr::Real(Real::Unary(RealUnary::Exp, power)) => largest(*power) * LOG10_E + 1.0,
            Expr::Real(Real::Binary(RealBinary::Multiply | RealBinary::Divide, a, b)) => of(a) + of(b),
            Expr::Real(Real::Binary(RealBinary::Power, a, b)) => of(a) * largest(*b),
            Expr::If(_, a, b) => of(a).max(of(b)),
            Expr::Element(_, options) => options.iter().map(of).fold(0.0, f64::max),
            _ => continue,
        };
        known.insert(id, magnitude.clamp(WIDEST_DOUBLE_LOG, WIDEST_LOG));
    }
    known.get(&root).copied().unwrap_or(WIDEST_DOUBLE_LOG)
}

/// Scratch space for evaluating factors.
struct WeightEvaluator {
    assignment: Vec<i64>,
    valuation: Valuation,
}

impl WeightEvaluator {
    fn tabulate(&mut self, graph: &Graph, formula: &Formula, expr: ExprId, most_steps: u64) -> Option<Rows> {
        let sizes = formula.scope.iter().map(|variable| graph.domains[variable.index()].len());
        if sizes.fold(formula.steps.len() as u64, u64::saturating_mul) > most_steps {
            return None;
        }
        let mut rows = Rows::default();
        formula.for_each_assignment(
            &graph.exprs,
            &graph.domains,
            &mut self.assignment,
            &mut self.valuation,
            |values, valuation| {
                if let Some(log) = valuation.log10_weight(&graph.exprs, expr) {
                    rows.cells.extend(formula.scope.iter().map(|variable| values[variable.index()]));
                    rows.logs.push(log);
                }
            },
        );
        Some(rows)
    }
}

impl Lowering<'_> {
    pub(super) fn cost(&mut self, graph: &Graph, cache: &OnceLock<WeightTables>) -> WeightCost {
        let valuation = Valuation::new(&graph.exprs);
        let mut evaluator = WeightEvaluator { assignment: vec![0; graph.domains.len()], valuation };
        // Tables that a cancellation cuts short are never used, as it ends the run.
        let WeightTables { conditions, soft: weights, exprs } =
            cache.get_or_init(|| self.weight_tables(graph, &mut evaluator));
        conditions.iter().for_each(|&condition| self.require(condition, true));
        let scale = TOTAL_MAGNITUDE / weights.iter().map(|it| it.magnitude).sum::<f64>().max(1.0);
        let tolerance = (WEIGHT_TIE * scale).ceil() as i64 + weights.len() as i64 + FLOATING_ERROR;
        let (evaluator, mut costs) = (Rc::new(RefCell::new(evaluator)), Vec::new());
        for &SoftWeight { expr, ref formula, ref rows, magnitude } in weights {
            if self.is_cancelled() {
                break;
            }
            let scope: Vec<_> = formula.scope.iter().map(|it| self.variables[it.index()]).collect();
            costs.push(LinearSum::from(if let Some(rows) = rows {
                self.tabulated_cost(scope, rows, scale)
            } else {
                let cost = self.fresh(scaled(magnitude, scale).into(), scaled(-magnitude, scale).into());
                let exprs = Arc::clone(exprs.get_or_init(|| Arc::new(graph.exprs.clone())));
                let (evaluator, formula) = (Rc::clone(&evaluator), Arc::clone(formula));
                let triggers = scope.iter().flat_map(|view| [view.var, -view.var]).collect();
                self.solver.add_propagator(
                    triggers,
                    Priority::Cheap,
                    Evaluated { exprs, evaluator, expr, formula, scope, scale, cost },
                );
                cost
            }));
        }
        let total = LinearSum::combine(costs.iter().map(|cost| (1, cost)), &self.solver.trail);
        WeightCost { total: self.view_of(&total), tolerance }
    }

    fn weight_tables(&self, graph: &Graph, evaluator: &mut WeightEvaluator) -> WeightTables {
        let (exprs, params, mut tables, mut all_rows) =
            (&graph.exprs, self.solver.params(), WeightTables::default(), 0);
        for expr in graph.weights.iter().map(|weight| weight.expr) {
            if self.is_cancelled() {
                break;
            }
            let formula = Formula::new(exprs, &[expr]);
            let is_real = |&id: &ExprId| exprs.is_real(id) || matches!(exprs[id], Expr::Real(_));
            if self.is_boolean(expr) && !formula.steps.iter().chain([&expr]).any(is_real) {
                tables.conditions.push(expr);
                continue;
            }
            let rows = if all_rows < params.weight_table_rows {
                evaluator.tabulate(graph, &formula, expr, params.weight_table_steps)
            } else {
                None
            };
            all_rows += rows.as_ref().map_or(0, |rows| rows.logs.len());
            let magnitude = match &rows {
                Some(rows) => rows.logs.iter().fold(0.0, |most, log| log.abs().clamp(most, WIDEST_LOG)),
                None => log_magnitude(exprs, &formula, expr),
            };
            tables.soft.push(SoftWeight { expr, formula: formula.into(), rows, magnitude });
        }
        tables
    }

    /// The table gives the rank of the cost, which has a small domain, and the rank gives the cost.
    fn tabulated_cost(&mut self, mut scope: Vec<View>, rows: &Rows, scale: f64) -> View {
        let mut costs: Vec<_> = rows.logs.iter().map(|&log| scaled(log, scale)).collect();
        costs.sort_unstable();
        costs.dedup();
        let Some((&least, &most)) = costs.first().zip(costs.last()) else {
            self.solver.add_clause([]);
            return View::constant(0);
        };
        let (arity, mut cells) = (scope.len(), Vec::new());
        for (row, &log) in rows.logs.iter().enumerate() {
            cells.extend_from_slice(&rows.cells[row * arity..][..arity]);
            cells.push(costs.partition_point(|&cost| cost < scaled(log, scale)) as i64);
        }
        let (rank, cost) = (self.fresh(0, costs.len() as i128 - 1), self.fresh(least.into(), most.into()));
        scope.push(rank);
        propagators::table(&mut self.solver, &scope, &Table::new(arity + 1, &cells));
        let options: Vec<_> = costs.into_iter().map(View::constant).collect();
        propagators::element(&mut self.solver, rank, &options, cost);
        cost
    }
}

/// `cost == scaled(log10(weight))`, found by evaluating the weight once its whole scope is fixed.
struct Evaluated {
    exprs: Arc<Exprs>,
    evaluator: Rc<RefCell<WeightEvaluator>>,
    expr: ExprId,
    formula: Arc<Formula>,
    scope: Vec<View>,
    scale: f64,
    cost: View,
}

impl Propagator for Evaluated {
    fn propagate(&mut self, trail: &mut Trail, _changed: &[u32]) -> Result<(), Conflict> {
        if self.scope.iter().any(|&view| trail.fixed(view).is_none()) {
            return Ok(());
        }
        let WeightEvaluator { assignment, valuation } = &mut *self.evaluator.borrow_mut();
        let mut reason = Vec::<Literal>::new();
        for (variable, &view) in self.formula.scope.iter().zip(&self.scope) {
            let value = trail.lower(view);
            assignment[variable.index()] = value;
            reason.extend([view.at_least(value), view.at_most(value)]);
        }
        self.formula.evaluate(&self.exprs, assignment, valuation);
        let Some(log) = valuation.log10_weight(&self.exprs, self.expr) else { return trail.fail(reason) };
        let cost = scaled(log, self.scale);
        trail.infer(self.cost.at_least(cost), reason.iter().copied())?;
        trail.infer(self.cost.at_most(cost), reason)
    }
}
