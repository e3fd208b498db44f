//! Partial evaluation: what is left of an expression when its one link has a value.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::RouteRule;
use super::reach::{LinkReading, LinksRead};
use crate::graph::{Expr, ExprId, Exprs, Relation, Valuation, VarId};

/// One expression is not followed through more, as shared parts would be met again and again.
const MOST_VISITS: u32 = 64;

/// `Σ coefficient · variable + constant`
#[derive(Clone, Debug, Default)]
pub(super) struct LevelForm {
    pub(super) terms: SmallVec<[(i64, VarId); 2]>,
    pub(super) constant: i128,
}

/// What a rule comes to. It always implies that the forms found are at most 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Residue {
    Broken,
    /// It says more than the forms do.
    Loose,
    Exact,
}

/// Why an expression is no form.
enum NoForm {
    Undefined,
    Unknown,
}

pub(super) struct PartialEvaluator<'a> {
    exprs: &'a Exprs,
    readings: &'a [LinkReading],
    /// By variable: whether it gives the order, and so is no level.
    is_order: &'a [bool],
    valuation: Valuation,
    assignment: Vec<i64>,
    /// The parts of the present expression that read no variable but its link, ascending.
    parts: Vec<ExprId>,
    /// By list of options: those of them that are such parts.
    lists: FxHashMap<*const ExprId, Vec<ExprId>>,
    visits: u32,
}

impl<'a> PartialEvaluator<'a> {
    pub(super) fn new(exprs: &'a Exprs, readings: &'a [LinkReading], is_order: &'a [bool]) -> Self {
        let (valuation, assignment) = (Valuation::new(exprs), vec![0; is_order.len()]);
        Self {
            exprs,
            readings,
            is_order,
            valuation,
            assignment,
            parts: Vec::new(),
            lists: FxHashMap::default(),
            visits: 0,
        }
    }

    /// Turns to an expression that reads at most one link.
    pub(super) fn focus(&mut self, root: ExprId) {
        let (exprs, readings) = (self.exprs, self.readings);
        let (mut waiting, mut seen) = (vec![root], FxHashSet::default());
        self.parts.clear();
        while let Some(id) = waiting.pop() {
            if exprs[id].is_constant() || !seen.insert(id) {
                continue;
            }
            self.parts.extend((!readings[id.index()].has_other_variables).then_some(id));
            match &exprs[id] {
                Expr::Element(index, options) => {
                    let open = || {
                        options
                            .iter()
                            .copied()
                            .filter(|&it| {
                                !matches!(exprs[it], Expr::Const(_) | Expr::Var(_))
                                    || readings[it.index()].links != LinksRead::None
                            })
                            .collect()
                    };
                    waiting.extend(
                        self.lists.entry(options.as_ptr()).or_insert_with(open).iter().chain([index]),
                    );
                }
                expr => expr.for_each_operand(|operand| waiting.push(operand)),
            }
        }
        self.parts.sort_unstable();
    }

    pub(super) fn assign(&mut self, link: VarId, value: i64) {
        (self.assignment[link.index()], self.visits) = (value, 0);
        self.valuation.evaluate(self.exprs, self.parts.iter().copied(), &self.assignment);
    }

    /// Of an expression that reads no other variable.
    pub(super) fn number(&self, id: ExprId) -> Option<i64> {
        self.valuation.int(id)
    }

    fn is_number(&self, id: ExprId) -> bool {
        !self.readings[id.index()].has_other_variables
    }

    /// Adds a multiple of an expression to a form.
    fn add(&mut self, form: &mut LevelForm, by: i64, id: ExprId) -> Result<(), NoForm> {
        self.visits += 1;
        match self.exprs[id] {
            _ if self.visits > MOST_VISITS || by.unsigned_abs() > 1 << 20 => return Err(NoForm::Unknown),
            _ if self.is_number(id) => {
                form.constant += i128::from(by) * i128::from(self.number(id).ok_or(NoForm::Undefined)?)
            }
            Expr::Var(variable) if !self.is_order[variable.index()] => {
                match form.terms.iter_mut().find(|it| it.1 == variable) {
                    Some(term) => term.0 += by,
                    None => form.terms.push((by, variable)),
                }
            }
            Expr::Linear(ref terms, offset) => {
                form.constant += i128::from(by) * i128::from(offset);
                terms.iter().try_for_each(|&(own, term)| self.add(form, by.saturating_mul(own), term))?;
            }
            Expr::Element(index, ref options) if self.is_number(index) => {
                self.add(form, by, self.valuation.chosen(index, options).ok_or(NoForm::Undefined)?)?;
            }
            Expr::If(test, then, otherwise) if self.is_number(test) => {
                self.add(form, by, if self.valuation.holds(test) { then } else { otherwise })?;
            }
            _ => return Err(NoForm::Unknown),
        }
        Ok(())
    }

    /// Adds the forms that a rule keeps from being positive.
    pub(super) fn residue(&mut self, (id, holds): RouteRule, forms: &mut Vec<LevelForm>) -> Residue {
        let decided = |truth: bool| if truth == holds { Residue::Exact } else { Residue::Broken };
        self.visits += 1;
        match (&self.exprs[id], holds) {
            _ if self.is_number(id) => decided(self.valuation.holds(id)),
            _ if self.visits > MOST_VISITS => Residue::Loose,
            (&Expr::Not(inner), _) => self.residue((inner, !holds), forms),
            (Expr::And(parts), true) | (Expr::Or(parts), false) => {
                parts.iter().map(|&part| self.residue((part, holds), forms)).min().unwrap_or(Residue::Exact)
            }
            (Expr::Or(parts), true) | (Expr::And(parts), false) => self.one_of(parts, holds, forms),
            (&Expr::Compare(relation, a, b), _) => {
                let (relation, a, b) =
                    if holds { (relation, a, b) } else { (relation.negated_converse(), b, a) };
                let mut form =
                    LevelForm { constant: (relation == Relation::Less).into(), ..LevelForm::default() };
                match self.add(&mut form, 1, a).and_then(|()| self.add(&mut form, -1, b)) {
                    Err(NoForm::Undefined) => decided(false),
                    Ok(()) if relation != Relation::NotEqual => {
                        at_most_zero(form, relation == Relation::Equal, forms)
                    }
                    _ => Residue::Loose,
                }
            }
            (&Expr::In(operand, ref set), true) if let Some((low, high)) = set.bounds() => {
                let (mut below, mut above) =
                    [low, -high].map(|it| LevelForm { constant: it.into(), ..LevelForm::default() }).into();
                match self.add(&mut below, -1, operand).and_then(|()| self.add(&mut above, 1, operand)) {
                    Err(NoForm::Undefined) => Residue::Broken,
                    Err(NoForm::Unknown) => Residue::Loose,
                    Ok(()) => {
                        let most = if set.ranges().len() == 1 { Residue::Exact } else { Residue::Loose };
                        at_most_zero(below, false, forms).min(at_most_zero(above, false, forms)).min(most)
                    }
                }
            }
            _ => Residue::Loose,
        }
    }

    fn one_of(&mut self, parts: &[ExprId], holds: bool, forms: &mut Vec<LevelForm>) -> Residue {
        let (first, mut open, mut last) = (forms.len(), 0, Residue::Broken);
        for &part in parts {
            let before = forms.len();
            match self.residue((part, holds), forms) {
                Residue::Broken => forms.truncate(before),
                Residue::Exact if forms.len() == before => {
                    forms.truncate(first);
                    return Residue::Exact;
                }
                residue => (open, last) = (open + 1, residue),
            }
        }
        if open > 1 {
            forms.truncate(first);
            return Residue::Loose;
        }
        last
    }
}

fn at_most_zero(mut form: LevelForm, is_equation: bool, forms: &mut Vec<LevelForm>) -> Residue {
    form.terms.retain(|term| term.0 != 0);
    if form.terms.is_empty() {
        return if form.constant == 0 || (form.constant < 0 && !is_equation) {
            Residue::Exact
        } else {
            Residue::Broken
        };
    }
    let terms = form.terms.iter().map(|&(by, variable)| (-by, variable));
    forms.extend(is_equation.then(|| LevelForm { terms: terms.collect(), constant: -form.constant }));
    forms.push(form);
    Residue::Exact
}
