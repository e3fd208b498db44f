//! The order of branching that a model's structure suggests.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::engines::lcg::solver::{Literal, Trust};
use crate::graph::{Arithmetic, Branching, Choice, Expr, ExprId, Graph, Relation, Selection};

/// By variable: roughly, how much the first objective improves as the variable rises.
fn gains(graph: &Graph) -> Vec<f32> {
    let mut by_variable = vec![0.0; graph.domains.len()];
    let Some(objective) = graph.objectives.first() else { return by_variable };
    let mut gains = vec![0.0_f32; graph.exprs.len()];
    gains[objective.expr.index()] = if objective.maximize { 1.0 } else { -1.0 };
    for id in graph.exprs.ids().rev() {
        let gain = gains[id.index()];
        let mut pass = |operand: ExprId, slope: f32| gains[operand.index()] += slope * gain;
        let middle = |id| graph.exprs.range(id).low as f32 / 2.0 + graph.exprs.range(id).high as f32 / 2.0;
        match graph.exprs[id] {
            _ if gain == 0.0 => {}
            Expr::Var(variable) => by_variable[variable.index()] = gain,
            Expr::Linear(ref terms, _) => terms.iter().for_each(|&(by, operand)| pass(operand, by as f32)),
            Expr::Min(ref items) | Expr::Max(ref items) => items.iter().for_each(|it| pass(it.item, 1.0)),
            Expr::And(ref parts) | Expr::Or(ref parts) => parts.iter().for_each(|&part| pass(part, 1.0)),
            Expr::Within(operand, ..) | Expr::Arithmetic(Arithmetic::Div | Arithmetic::Power, operand, _) => {
                pass(operand, 1.0);
            }
            Expr::Not(operand) => pass(operand, -1.0),
            Expr::Arithmetic(Arithmetic::Multiply, a, b) => {
                pass(a, middle(b));
                pass(b, middle(a));
            }
            Expr::If(test, then, otherwise) => {
                pass(test, middle(then) - middle(otherwise));
                pass(then, 0.5);
                pass(otherwise, 0.5);
            }
            Expr::Compare(Relation::Less | Relation::LessOrEqual, a, b) => {
                pass(a, -1.0);
                pass(b, 1.0);
            }
            _ => {}
        }
    }
    by_variable
}

impl Lowering<'_> {
    /// The model's own branchings; then tasks from the earliest; and then the variables, each from the end
    /// that favours the first objective.
    pub(super) fn add_orders(&mut self, graph: &Graph) {
        for Branching { on, selection, choice } in &graph.branchings {
            let views: Vec<_> = on.iter().map(|&id| self.operand(Literal::TRUE, id)).collect();
            self.solver.add_order(&views, *selection, *choice);
            self.solver.trust_orders(if graph.keeps_to_branchings { Trust::Total } else { Trust::Some });
        }
        let mut seen = FxHashSet::default();
        self.task_starts.retain(|start| seen.insert(start.var));
        if !self.task_starts.is_empty() {
            self.solver.add_order(&self.task_starts, Selection::LeastLowerBound, Choice::Least);
        }
        let oriented =
            self.variables.iter().zip(gains(graph)).map(|(&it, gain)| if gain > 0.0 { -it } else { it });
        self.solver.add_last_orders(oriented.collect());
    }
}
