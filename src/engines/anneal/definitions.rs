//! Finds the variables that follow from others, and the Booleans of which a fixed number hold.

use std::cmp::Reverse;

use crate::engines::lists::Lists;
use crate::graph::{Expr, ExprId, Exprs, Relation, VarId};
use crate::presolve::{Fact, LinearForm, Presolved};

/// A variable is `constant` plus the sum of `coefficient * operand`, by the fact at this position.
pub(super) struct Definition {
    pub(super) terms: Vec<(i64, ExprId)>,
    pub(super) constant: i64,
    pub(super) fact: usize,
}

/// Exactly `count` of these Booleans hold. None is defined, or in another such group.
pub(super) struct Cardinality {
    pub(super) members: Vec<VarId>,
    pub(super) count: usize,
}

pub(super) struct Definitions {
    /// By variable.
    pub(super) of: Vec<Option<Definition>>,
    /// Every expression, after its operands and its definition.
    pub(super) order: Vec<ExprId>,
    /// How many expressions and definitions read each expression.
    pub(super) readers: Vec<u32>,
    pub(super) cardinalities: Vec<Cardinality>,
    /// By fact, whether the definitions and the cardinalities imply it.
    pub(super) is_implied: Vec<bool>,
}

/// Terms and a constant whose sum is 0.
type ZeroSum = (Vec<(i64, ExprId)>, i64);

fn equation(exprs: &Exprs, fact: Fact) -> Option<ZeroSum> {
    let Expr::Compare(relation, left, right) = exprs[fact.expr] else { return None };
    (relation == if fact.holds { Relation::Equal } else { Relation::NotEqual }).then_some(())?;
    let (mut terms, mut constant) = (Vec::new(), 0);
    for (sign, side) in [(1, left), (-1, right)] {
        let form = LinearForm::expanded(exprs, sign, side)?;
        constant += form.constant;
        for (coefficient, operand) in form.terms {
            match exprs.as_constant(operand) {
                Some(value) => constant += coefficient * i128::from(value),
                None => terms.push((i64::try_from(coefficient).ok()?, operand)),
            }
        }
    }
    Some((terms, constant.try_into().ok()?))
}

fn is_boolean(exprs: &Exprs, id: ExprId) -> bool {
    exprs.as_variable(id).is_some() && exprs.range(id).low >= 0 && exprs.range(id).high <= 1
}

impl Definitions {
    /// `None` if the graph has more operands than `most`.
    pub(super) fn of(graph: &Presolved<'_>, most: usize) -> Option<Self> {
        let (exprs, facts) = (&graph.exprs, graph.facts());
        let equations: Vec<_> = facts.iter().map(|&fact| equation(exprs, fact)).collect();
        let mut found = Self {
            of: graph.domains.iter().map(|_| None).collect(),
            order: Vec::new(),
            readers: vec![0; exprs.len()],
            cardinalities: Vec::new(),
            is_implied: vec![false; facts.len()],
        };
        for (fact, equation) in equations.iter().enumerate() {
            equation.iter().for_each(|equation| found.define(exprs, equation, fact));
        }
        found.sort(exprs, most)?;
        found.of.iter().flatten().for_each(|it| found.is_implied[it.fact] = true);
        let mut is_taken = vec![false; graph.domains.len()];
        for (fact, equation) in equations.iter().enumerate() {
            if let Some(equation) = equation.as_ref().filter(|_| !found.is_implied[fact])
                && let Some(group) = found.cardinality(exprs, equation)
                && group.members.iter().all(|it| !is_taken[it.index()])
            {
                group.members.iter().for_each(|it| is_taken[it.index()] = true);
                found.cardinalities.push(group);
                found.is_implied[fact] = true;
            }
        }
        Some(found)
    }

    /// Solves for the variable that stands alone on its side, or else for the one that is by far the widest.
    fn define(&mut self, exprs: &Exprs, (terms, constant): &ZeroSum, fact: usize) {
        let width = |id: ExprId| exprs.range(id).high.abs_diff(exprs.range(id).low);
        let positive = terms.iter().filter(|it| it.0 > 0).count();
        let is_alone =
            |by: i64| terms.len() > 1 && if by > 0 { positive } else { terms.len() - positive } == 1;
        let is_widest = |id| terms.iter().all(|it| it.1 == id || width(it.1).saturating_mul(2) <= width(id));
        let is_open = |id| exprs.as_variable(id).is_some_and(|it| self.of[it.index()].is_none());
        let widest = terms.iter().map(|it| it.1).max_by_key(|&id| width(id)).filter(|&id| is_widest(id));
        let candidates = terms.iter().filter(|&&(by, id)| {
            by.unsigned_abs() == 1 && is_open(id) && terms.len() > 1 && (is_alone(by) || widest == Some(id))
        });
        let Some(&(sign, own)) = candidates.max_by_key(|it| (width(it.1), it.1)) else { return };
        let others = terms.iter().filter(|&&it| it != (sign, own));
        let others = others.map(|&(by, id)| Some((by.checked_mul(-sign)?, id))).collect::<Option<Vec<_>>>();
        if let (Some(variable), Some(others), Some(constant)) =
            (exprs.as_variable(own), others, constant.checked_mul(-sign))
            && others.len() + 1 == terms.len()
        {
            self.of[variable.index()] = Some(Definition { terms: others, constant, fact });
        }
    }

    /// Kahn's topological sort. Where definitions form a cycle, the earliest variable that waits loses its own.
    fn sort(&mut self, exprs: &Exprs, most: usize) -> Option<()> {
        let (mut edges, mut waiting) = (Vec::new(), vec![0_u32; exprs.len()]);
        let mut defined = Vec::new();
        for id in exprs.ids() {
            let mut read = |operand: ExprId| {
                if !exprs[operand].is_constant() {
                    edges.push((operand.index(), id));
                    waiting[id.index()] += 1;
                    self.readers[operand.index()] += 1;
                }
            };
            exprs[id].for_each_operand(&mut read);
            if let Some(definition) = exprs.as_variable(id).and_then(|it| self.of[it.index()].as_ref()) {
                definition.terms.iter().for_each(|term| read(term.1));
                defined.push(id);
            }
            (edges.len() <= most).then_some(())?;
        }
        let users = Lists::new(exprs.len(), edges.iter().copied());
        self.order.extend(exprs.ids().filter(|id| waiting[id.index()] == 0));
        defined.sort_unstable_by_key(|&id| Reverse(id));
        for at in 0..exprs.len() {
            while at == self.order.len() {
                let freed = defined.pop()?;
                if std::mem::take(&mut waiting[freed.index()]) > 0 {
                    self.of[exprs.as_variable(freed)?.index()] = None;
                    self.order.push(freed);
                }
            }
            for &user in users.of(self.order[at].index()) {
                let count = &mut waiting[user.index()];
                self.order.extend((*count == 1).then_some(user));
                *count = count.saturating_sub(1);
            }
        }
        Some(())
    }

    /// Looks through one layer of definitions, as in a count of counts.
    fn cardinality(&self, exprs: &Exprs, (terms, constant): &ZeroSum) -> Option<Cardinality> {
        let (sign, mut members) = (terms.first()?.0, Vec::new());
        for &(coefficient, id) in terms {
            let own = [(1, id)];
            let parts = match &self.of[exprs.as_variable(id)?.index()] {
                Some(definition) => (definition.constant == 0).then_some(&definition.terms[..])?,
                None => &own,
            };
            for &(by, part) in parts {
                let variable = exprs.as_variable(part).filter(|it| self.of[it.index()].is_none())?;
                (by == 1 && coefficient == sign && is_boolean(exprs, part))
                    .then(|| members.push(variable))?;
            }
        }
        members.sort_unstable();
        let count = usize::try_from(constant.checked_mul(-sign.signum())?).ok()?;
        (sign.unsigned_abs() == 1
            && members.is_sorted_by(|a, b| a < b)
            && (1..members.len()).contains(&count))
        .then_some(Cardinality { members, count })
    }
}
