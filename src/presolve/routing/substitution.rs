//! Writes out the variables that only name an expression, as most of FlatZinc's do.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::RouteRule;
use super::frames::Orders;
use crate::graph::{Expr, ExprId, Exprs, Graph, Optional, Relation, VarId};
use crate::presolve::{Fact, LinearForm};

/// A longer chain of definitions is cut, as it is followed by recursion.
const DEEPEST: usize = 1000;

/// The model on the variables that are left. Its optimum is the graph's.
pub(super) struct Substituted<'a> {
    pub(super) exprs: Cow<'a, Exprs>,
    pub(super) defined: Vec<(VarId, ExprId)>,
    pub(super) rules: Vec<RouteRule>,
    /// Each with -1 if it is maximised.
    pub(super) objectives: Vec<(i64, ExprId)>,
}

/// The sum that a variable equals, or is at least, by the fact at this position.
struct Solved {
    terms: Vec<(i64, ExprId)>,
    constant: i64,
    fact: usize,
}

enum Naming {
    Equal(Solved),
    /// It only costs, so it is the greatest of its lower bounds.
    Greatest(Vec<Solved>),
}

/// A comparison that holds, as a form that is 0 or at most 0.
pub(super) fn comparison(exprs: &Exprs, (id, holds): RouteRule) -> Option<(LinearForm, bool)> {
    let Expr::Compare(relation, a, b) = exprs[id] else { return None };
    (holds || !(exprs.range(a).partial || exprs.range(b).partial)).then_some(())?;
    let (relation, a, b) = if holds { (relation, a, b) } else { (relation.negated_converse(), b, a) };
    (relation != Relation::NotEqual).then_some(())?;
    let (mut form, right) = (LinearForm::expanded(exprs, 1, a)?, LinearForm::expanded(exprs, -1, b)?);
    form.constant += right.constant + i128::from(relation == Relation::Less);
    form.terms.extend(right.terms);
    form.terms.retain(|&mut (by, id)| {
        exprs.as_constant(id).inspect(|&it| form.constant += by * i128::from(it)).is_none()
    });
    Some((form, relation == Relation::Equal))
}

/// For the term at this position, whose coefficient is 1 or -1.
fn solved(form: &LinearForm, own: usize, fact: usize) -> Option<Solved> {
    let (sign, id) = form.terms[own];
    let others = form
        .terms
        .iter()
        .filter(|it| it.1 != id)
        .map(|&(by, id)| Some((i64::try_from(-sign * by).ok()?, id)));
    let terms = others.collect::<Option<Vec<_>>>().filter(|it| it.len() + 1 == form.terms.len())?;
    Some(Solved { terms, constant: crate::graph::within_limit(-sign * form.constant)?, fact })
}

/// By expression: whether one of the roots reads it.
pub(crate) fn reached_from(exprs: &Exprs, roots: impl IntoIterator<Item = ExprId>) -> Vec<bool> {
    let (mut is_reached, mut lists) = (vec![false; exprs.len()], FxHashSet::default());
    roots.into_iter().for_each(|id| is_reached[id.index()] = true);
    for id in exprs.ids().rev() {
        match &exprs[id] {
            _ if !is_reached[id.index()] => {}
            Expr::Element(index, options) if !lists.insert(options.as_ptr()) => {
                is_reached[index.index()] = true
            }
            expr => expr.for_each_operand(|operand| is_reached[operand.index()] = true),
        }
    }
    is_reached
}

fn namings(graph: &Graph, Orders { facts, is_order, .. }: &Orders) -> FxHashMap<ExprId, Naming> {
    let exprs = &graph.exprs;
    // A variable that is looked up, as in `load[next[i]]`, is a level.
    let (mut is_kept, mut lists) = (is_order.clone(), FxHashSet::default());
    for id in exprs.ids() {
        if let Expr::Element(_, options) = &exprs[id]
            && lists.insert(options.as_ptr())
        {
            options.iter().filter_map(|&it| exprs.as_variable(it)).for_each(|it| is_kept[it.index()] = true);
        }
    }
    let is_open = |id: ExprId| exprs.as_variable(id).is_some_and(|it| !is_kept[it.index()]);
    let forms =
        facts.iter().enumerate().filter_map(|(at, it)| Some((at, comparison(exprs, (it.expr, it.holds))?)));
    let (mut equations, inequalities): (Vec<_>, Vec<_>) =
        forms.filter(|it| it.1.0.terms.len() > 1).partition(|it| it.1.1);
    // The name of a function comes before a term of a sum.
    equations.sort_by_key(|(_, (form, _))| form.terms.iter().all(|it| exprs.as_variable(it.1).is_some()));
    let mut found = FxHashMap::default();
    for (fact, (form, _)) in equations {
        let open = form
            .terms
            .iter()
            .enumerate()
            .filter(|(_, (by, id))| by.abs() == 1 && is_open(*id) && !found.contains_key(id));
        let widest = open.max_by_key(|(_, (_, id))| exprs.range(*id).high.abs_diff(exprs.range(*id).low));
        found.extend(widest.and_then(|(at, &(_, id))| Some((id, Naming::Equal(solved(&form, at, fact)?)))));
    }
    let [objective] = graph.objectives[..] else { return found };
    let Some(cost) = LinearForm::expanded(exprs, if objective.maximize { -1 } else { 1 }, objective.expr)
    else {
        return found;
    };
    let is_costly = |&(by, id): &(i128, ExprId)| by > 0 && is_open(id) && !found.contains_key(&id);
    let mut floors: FxHashMap<_, Vec<Solved>> =
        cost.terms.iter().filter(|it| is_costly(it)).map(|it| (it.1, Vec::new())).collect();
    let mut roots: Vec<_> = facts.iter().map(|it| it.expr).collect();
    roots.extend(cost.terms.iter().filter(|it| !is_costly(it)).map(|it| it.1));
    for (fact, (form, _)) in inequalities {
        let own = form.terms.iter().position(|(by, id)| *by == -1 && floors.contains_key(id));
        if let Some((own, floor)) = own.and_then(|at| Some((form.terms[at].1, solved(&form, at, fact)?))) {
            roots[fact] = ExprId::TRUE;
            roots.extend(floor.terms.iter().map(|it| it.1));
            floors.entry(own).or_default().push(floor);
        }
    }
    let is_read = reached_from(exprs, roots);
    let has_no_gap =
        |id| exprs.as_variable(id).is_some_and(|it| graph.domains[it.index()].ranges().len() == 1);
    floors.retain(|&id, floors| !is_read[id.index()] && !floors.is_empty() && has_no_gap(id));
    found.extend(floors.into_iter().map(|(id, floors)| (id, Naming::Greatest(floors))));
    found
}

struct LinkSubstitution<'a> {
    graph: &'a Graph,
    exprs: Exprs,
    /// Those that are still to be followed.
    namings: FxHashMap<ExprId, Naming>,
    images: Vec<Option<ExprId>>,
    lists: FxHashMap<*const ExprId, Arc<[ExprId]>>,
    defined: Vec<(VarId, ExprId)>,
    is_absorbed: Vec<bool>,
}

impl LinkSubstitution<'_> {
    fn image(&mut self, id: ExprId, depth: usize) -> ExprId {
        if let Some(known) = self.images[id.index()] {
            return known;
        }
        let image = match &self.graph.exprs[id] {
            &Expr::Var(variable) => self.definition(id, variable, depth).unwrap_or(id),
            Expr::Element(index, options) => {
                let known = self.lists.get(&options.as_ptr()).cloned();
                let list =
                    known.unwrap_or_else(|| options.iter().map(|&it| self.image(it, depth + 1)).collect());
                let (list, position) = (self.exprs.options(list), self.image(*index, depth + 1));
                self.lists.insert(options.as_ptr(), list.clone());
                if position == *index && Arc::ptr_eq(&list, options) {
                    id
                } else {
                    self.exprs.element(position, list)
                }
            }
            expr => {
                let mut is_same = true;
                expr.for_each_operand(|operand| is_same &= self.image(operand, depth + 1) == operand);
                let images = &self.images;
                if is_same {
                    id
                } else {
                    self.exprs.add(expr.clone().map_operands(|it| images[it.index()].unwrap_or(it)))
                }
            }
        };
        *self.images[id.index()].get_or_insert(image)
    }

    /// `None` if it has none. One that is met again on the way has got itself as its image, and so has none.
    fn definition(&mut self, id: ExprId, variable: VarId, depth: usize) -> Option<ExprId> {
        let naming = self.namings.remove(&id).filter(|_| depth < DEEPEST)?;
        let sums = match &naming {
            Naming::Equal(sum) => std::slice::from_ref(sum),
            Naming::Greatest(sums) => sums,
        };
        let mut images = Vec::new();
        for Solved { terms, constant, .. } in sums {
            let terms: Vec<_> = terms.iter().map(|&(by, term)| (by, self.image(term, depth + 1))).collect();
            images.push(self.exprs.linear(&terms, *constant));
        }
        let (least, mut image) = (self.graph.exprs.range(id).low, images[0]);
        if matches!(naming, Naming::Greatest(_)) && (images.len() > 1 || self.exprs.range(image).low < least)
        {
            images.push(self.exprs.constant(least));
            image = self.exprs.add(Expr::Max(images.into_iter().map(Optional::always).collect()));
        }
        let is_sound =
            !self.exprs.range(image).exceeds_limit() && (self.exprs.depth(image) as usize) < DEEPEST;
        (is_sound && self.images[id.index()].is_none()).then(|| {
            sums.iter().for_each(|sum| self.is_absorbed[sum.fact] = true);
            self.defined.push((variable, image));
            image
        })
    }
}

pub(super) fn substitute<'a>(graph: &'a Graph, orders: &Orders) -> Substituted<'a> {
    let (namings, facts) = (namings(graph, orders), &orders.facts);
    let sign = |maximize: bool| if maximize { -1 } else { 1 };
    if namings.is_empty() {
        let objectives = graph.objectives.iter().map(|it| (sign(it.maximize), it.expr)).collect();
        let rules = facts.iter().map(|it| (it.expr, it.holds)).collect();
        return Substituted { exprs: Cow::Borrowed(&graph.exprs), defined: Vec::new(), rules, objectives };
    }
    let (exprs, images, is_absorbed) =
        (graph.exprs.clone(), vec![None; graph.exprs.len()], vec![false; facts.len()]);
    let mut it = LinkSubstitution {
        graph,
        exprs,
        namings,
        images,
        lists: FxHashMap::default(),
        defined: Vec::new(),
        is_absorbed,
    };
    let images: Vec<_> = graph.exprs.ids().map(|id| it.image(id, 0)).collect();
    let LinkSubstitution { mut exprs, defined, is_absorbed, .. } = it;
    let kept = facts.iter().zip(is_absorbed).filter(|it| !it.1);
    let mut rules: Vec<_> =
        kept.map(|(&Fact { expr, holds, .. }, _)| (images[expr.index()], holds)).collect();
    for &(variable, image) in &defined {
        let fits = exprs.is_in(image, graph.domains[variable.index()].clone());
        rules.extend((exprs.range(fits).low == 0).then_some((fits, true)));
    }
    let objectives = graph.objectives.iter().map(|it| (sign(it.maximize), images[it.expr.index()])).collect();
    Substituted { exprs: Cow::Owned(exprs), defined, rules, objectives }
}
