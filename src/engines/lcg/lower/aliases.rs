//! Declares the graph's variables. Those that `x == ±y + c` ties together share one of the solver's.

use smallvec::SmallVec;

use super::top::Fact;
use crate::engines::lcg::solver::{Solver, Var, View};
use crate::graph::{Expr, ExprId, Exprs, Graph, LIMIT, Relation};

/// Only variables within this distance of 0 are tied, so that every offset fits a view.
const FARTHEST_TIED: i128 = LIMIT as i128 / 4;

/// `sign * variable + offset`, on a variable of the graph.
#[derive(Clone, Copy, Debug)]
struct Link {
    variable: usize,
    sign: i128,
    offset: i128,
}

/// A union-find forest, joined by size.
struct Forest {
    parents: Vec<Link>,
    sizes: Vec<u32>,
}

impl Forest {
    fn new(size: usize) -> Self {
        let parents = (0..size).map(|variable| Link { variable, sign: 1, offset: 0 }).collect();
        Self { parents, sizes: vec![1; size] }
    }

    /// The same value, in terms of a root.
    fn rooted(&self, mut link: Link) -> Link {
        while let parent = self.parents[link.variable]
            && parent.variable != link.variable
        {
            let (sign, offset) = (link.sign * parent.sign, link.offset + link.sign * parent.offset);
            link = Link { variable: parent.variable, sign, offset };
        }
        link
    }

    /// Records that the two add up to 0.
    fn tie(&mut self, links: [Link; 2]) {
        let mut roots = links.map(|link| self.rooted(link));
        roots.sort_by_key(|root| self.sizes[root.variable]);
        let [child, parent] = roots;
        if child.variable != parent.variable {
            let (sign, offset) = (-child.sign * parent.sign, -child.sign * (child.offset + parent.offset));
            self.parents[child.variable] = Link { variable: parent.variable, sign, offset };
            self.sizes[parent.variable] += self.sizes[child.variable];
        }
    }
}

/// Two links that add up to 0, if the fact is an equation of that form.
fn as_tie(exprs: &Exprs, (id, holds): Fact) -> Option<[Link; 2]> {
    let (&Expr::Compare(Relation::Equal, left, right), true) = (&exprs[id], holds) else { return None };
    let (mut terms, mut offset) = (SmallVec::<[(i128, ExprId); 4]>::new(), 0);
    for (sign, side) in [(1, left), (-1, right)] {
        match exprs[side] {
            Expr::Const(value) => offset += sign * i128::from(value),
            Expr::Linear(ref inner, constant) if inner.len() <= 2 => {
                terms.extend(inner.iter().map(|&(by, operand)| (sign * i128::from(by), operand)));
                offset += sign * i128::from(constant);
            }
            _ => terms.push((sign, side)),
        }
    }
    let link = |(sign, id): (i128, ExprId), offset| {
        let range = exprs.range(id);
        let fits = sign.abs() == 1 && i128::from(range.high.max(-range.low)) <= FARTHEST_TIED;
        Some(Link { variable: exprs.as_variable(id).filter(|_| fits)?.index(), sign, offset })
    };
    let [first, second] = terms[..] else { return None };
    Some([link(first, offset)?, link(second, 0)?])
}

/// The equations are still to be posted. Those that the views already satisfy then cost nothing.
pub(super) fn declare_variables(graph: &Graph, facts: &[Fact], solver: &mut Solver) -> Vec<View> {
    let mut forest = Forest::new(graph.domains.len());
    facts.iter().filter_map(|&fact| as_tie(&graph.exprs, fact)).for_each(|links| forest.tie(links));
    let mut roots: Vec<Option<Var>> = vec![None; graph.domains.len()];
    let views = graph.domains.iter().enumerate().map(|(variable, domain)| {
        let own = Link { variable, sign: 1, offset: 0 };
        // A larger offset means that the equations have no solution.
        let link = Some(forest.rooted(own)).filter(|it| it.offset.abs() <= 2 * FARTHEST_TIED).unwrap_or(own);
        let var = *roots[link.variable].get_or_insert_with(|| {
            let (low, high) = graph.domains[link.variable].bounds().expect("a domain is not empty");
            solver.new_variable(low, high)
        });
        let view = View { var: if link.sign < 0 { -var } else { var }, offset: link.offset as i64 };
        if !domain.covers(solver.trail.lower(view), solver.trail.upper(view)) {
            solver.restrict(view, domain);
        }
        view
    });
    views.collect()
}
