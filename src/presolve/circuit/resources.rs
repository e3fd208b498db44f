//! Finds what grows along a circuit, such as a load or the time: rules `next[a] == b implies x[b] >= x[a] + amount`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::arcs::PricedCircuit;
use crate::graph::{Expr, ExprId, Exprs, Relation, VarId};
use crate::presolve::{Affine, Fact, LinearForm, Presolved, UnionFind};

/// Wider levels are left out, so that their sums fit in 64 bits.
const MOST_LEVEL: i64 = 1 << 60;

/// Its level rises on every arc between two customers. The other nodes are depots, of which there is at least one.
pub(super) struct Resource {
    pub(super) customers: Vec<usize>,
    /// By customer: its least and its greatest level.
    pub(super) windows: Vec<(i64, i64)>,
    /// By tail and head among the customers: the least rise, if the arc may be taken.
    pub(super) rises: Vec<Vec<Option<i64>>>,
}

/// `arc → Σ sign · variable + amount <= 0`, with opposite signs.
struct Link {
    arc: [usize; 2],
    terms: [(i128, VarId); 2],
    amount: i128,
}

/// A condition with its truth, with no `not` around it.
fn plain(exprs: &Exprs, id: ExprId, holds: bool) -> (ExprId, bool) {
    if let Expr::Not(inner) = exprs[id] { plain(exprs, inner, !holds) } else { (id, holds) }
}

/// The relation and the sides of a comparison with this truth. No side may be undefined.
fn comparison(exprs: &Exprs, (id, holds): (ExprId, bool)) -> Option<(Relation, ExprId, ExprId)> {
    let Expr::Compare(relation, a, b) = exprs[id] else { return None };
    let is_total = !exprs.range(a).partial && !exprs.range(b).partial;
    is_total.then_some(if holds { (relation, a, b) } else { (relation.negated_converse(), b, a) })
}

/// The arc that a condition says is not taken.
fn denied_arc(exprs: &Exprs, circuit: &PricedCircuit, condition: (ExprId, bool)) -> Option<[usize; 2]> {
    let (Relation::NotEqual, a, b) = comparison(exprs, condition)? else { return None };
    let (side, value) = exprs.as_constant(b).map(|it| (a, it)).or(exprs.as_constant(a).map(|it| (b, it)))?;
    let (variable, offset) = Affine::shift(exprs, side)?;
    circuit.arc(variable, value.checked_sub(offset)?)
}

/// The forms that a condition keeps from being positive.
fn inequalities(exprs: &Exprs, condition: (ExprId, bool), forms: &mut Vec<LinearForm>) {
    if let (Expr::And(parts), true) = (&exprs[condition.0], condition.1) {
        return parts.iter().for_each(|&part| inequalities(exprs, plain(exprs, part, true), forms));
    }
    match comparison(exprs, condition) {
        None | Some((Relation::NotEqual, ..)) => {}
        Some((Relation::Equal, a, b)) => {
            forms.extend([(a, b), (b, a)].map(|(a, b)| LinearForm::difference(exprs, a, b)))
        }
        Some((relation, a, b)) => {
            let form = LinearForm::difference(exprs, a, b);
            forms.push(LinearForm {
                constant: form.constant + i128::from(relation == Relation::Less),
                ..form
            });
        }
    }
}

/// Reads the links, and the bounds of each variable. It removes the arcs that a rule denies.
fn read_rules(graph: &Presolved<'_>, circuit: &mut PricedCircuit) -> (Vec<Link>, Vec<(i128, i128)>) {
    let (exprs, mut links, mut forms) = (&graph.exprs, Vec::new(), Vec::new());
    let bounds = graph.domains.iter().map(|it| it.bounds().expect("a domain is not empty"));
    let mut bounds: Vec<(i128, i128)> = bounds.map(|(low, high)| (low.into(), high.into())).collect();
    for &Fact { expr, holds, .. } in graph.facts() {
        if let Some([from, to]) = denied_arc(exprs, circuit, (expr, holds)) {
            circuit.costs.remove(from, to);
        }
        inequalities(exprs, (expr, holds), &mut forms);
        for LinearForm { terms, constant } in forms.drain(..) {
            let [(sign, operand)] = terms[..] else { continue };
            match (sign, exprs.as_variable(operand).map(|it| &mut bounds[it.index()])) {
                (1, Some((_, high))) => *high = (-constant).min(*high),
                (-1, Some((low, _))) => *low = constant.max(*low),
                _ => {}
            }
        }
        let ((Expr::Or(parts), true) | (Expr::And(parts), false)) = (&exprs[expr], holds) else { continue };
        let [a, b] = parts[..] else { continue };
        for [denial, rule] in [[a, b], [b, a]].map(|pair| pair.map(|it| plain(exprs, it, holds))) {
            let Some(arc) = denied_arc(exprs, circuit, denial) else { continue };
            inequalities(exprs, rule, &mut forms);
            links.extend(forms.drain(..).filter_map(|form| {
                let terms = form.as_pair(exprs).filter(|[a, b]| a.0.abs() == 1 && a.0 == -b.0)?;
                Some(Link { arc, terms, amount: form.constant })
            }));
        }
    }
    (links, bounds)
}

/// It also removes the arcs that a rule denies, or on which a level would pass its bounds.
pub(super) fn find(graph: &Presolved<'_>, circuit: &mut PricedCircuit) -> Vec<Resource> {
    let (links, bounds) = read_rules(graph, circuit);
    let window = |(sign, variable): (i128, VarId)| {
        let (low, high) = bounds[variable.index()];
        if sign > 0 { (low, high) } else { (-high, -low) }
    };
    // A variable belongs to the node that all its links have in common.
    let (mut owners, mut classes) = (FxHashMap::default(), UnionFind::new(bounds.len()));
    for &Link { arc, terms, amount } in &links {
        if window(terms[0]).0 + window(terms[1]).0 + amount > 0 {
            circuit.costs.remove(arc[0], arc[1]);
        }
        classes.union(terms[0].1.index(), terms[1].1.index());
        for (_, variable) in terms {
            owners.entry(variable).or_insert_with(|| arc.to_vec()).retain(|node| arc.contains(node));
        }
    }
    // By class and sign: the variable of each node, and the amount of each arc.
    let mut found = BTreeMap::<_, (BTreeMap<usize, VarId>, FxHashMap<[usize; 2], i128>)>::new();
    for &Link { arc, terms: [a, b], amount } in &links {
        let is_owner = |end: usize, variable: VarId| owners[&variable].contains(&arc[end]);
        let mut ways = [[a, b], [b, a]].into_iter();
        let Some([tail, head]) = ways.find(|[tail, head]| is_owner(0, tail.1) && is_owner(1, head.1)) else {
            continue;
        };
        let (levels, amounts) = found.entry((classes.find(tail.1.index()), tail.0)).or_default();
        if *levels.entry(arc[0]).or_insert(tail.1) == tail.1
            && *levels.entry(arc[1]).or_insert(head.1) == head.1
        {
            amounts.entry(arc).and_modify(|it| *it = amount.max(*it)).or_insert(amount);
        }
    }
    let resources = found.into_iter().filter_map(|((_, sign), (levels, amounts))| {
        let levels = levels.into_iter().map(|(node, variable)| (node, window((sign, variable))));
        let is_modest =
            |(_, (low, high)): &(usize, (i128, i128))| low.abs().max(high.abs()) <= MOST_LEVEL.into();
        resource(circuit, levels.filter(is_modest).collect(), &amounts)
    });
    resources.collect()
}

/// `None` unless most nodes are customers.
fn resource(
    circuit: &PricedCircuit,
    mut levels: Vec<(usize, (i128, i128))>,
    amounts: &FxHashMap<[usize; 2], i128>,
) -> Option<Resource> {
    // Two windows alone may force a rise, and then the rule has often been simplified away.
    let rise = |&(from, (_, high)): &(usize, (i128, i128)), &(to, (low, _)): &(usize, (i128, i128))| {
        let least = amounts.get(&[from, to]).map_or(low - high, |&amount| amount.max(low - high));
        circuit.costs.get(from, to).map(|_| least.clamp(0, (4 * MOST_LEVEL).into()) as i64)
    };
    let all = levels.clone();
    levels.retain(|head| all.iter().all(|tail| rise(tail, head) != Some(0)));
    (2 * levels.len() > circuit.costs.size && levels.len() < circuit.costs.size).then(|| Resource {
        customers: levels.iter().map(|it| it.0).collect(),
        windows: levels.iter().map(|&(_, (low, high))| (low as i64, high as i64)).collect(),
        rises: levels.iter().map(|tail| levels.iter().map(|head| rise(tail, head)).collect()).collect(),
    })
}
