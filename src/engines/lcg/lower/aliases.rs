//! Declares the graph's variables. Those that `x == ±y + c` ties together share one of the solver's.

use crate::engines::lcg::solver::{Solver, Var, View};
use crate::graph::{Expr, ExprId, Exprs, Graph, LIMIT, Relation};
use crate::presolve::{Fact, LinearForm, Presolved};

/// Only variables within this distance of 0 are tied, so that every offset fits a view.
const FARTHEST_TIED: i128 = LIMIT as i128 / 4;

/// `sign * variable + offset`, on a variable of the graph.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alias {
    variable: usize,
    sign: i128,
    offset: i128,
}

/// A union-find forest, joined by size.
struct Forest {
    parents: Vec<Alias>,
    sizes: Vec<u32>,
}

impl Forest {
    fn new(size: usize) -> Self {
        let parents = (0..size).map(|variable| Alias { variable, sign: 1, offset: 0 }).collect();
        Self { parents, sizes: vec![1; size] }
    }

    /// The same value, in terms of a root.
    fn rooted(&self, mut link: Alias) -> Alias {
        while let parent = self.parents[link.variable]
            && parent.variable != link.variable
        {
            let (sign, offset) = (link.sign * parent.sign, link.offset + link.sign * parent.offset);
            link = Alias { variable: parent.variable, sign, offset };
        }
        link
    }

    /// Records that the two add up to 0.
    fn tie(&mut self, links: [Alias; 2]) {
        let mut roots = links.map(|link| self.rooted(link));
        roots.sort_by_key(|root| self.sizes[root.variable]);
        let [child, parent] = roots;
        if child.variable != parent.variable {
            let (sign, offset) = (-child.sign * parent.sign, -child.sign * (child.offset + parent.offset));
            self.parents[child.variable] = Alias { variable: parent.variable, sign, offset };
            self.sizes[parent.variable] += self.sizes[child.variable];
        }
    }
}

/// Two links that add up to 0, if the fact is an equation of that form.
fn as_tie(exprs: &Exprs, Fact { expr: id, holds, .. }: Fact) -> Option<[Alias; 2]> {
    let (&Expr::Compare(Relation::Equal, left, right), true) = (&exprs[id], holds) else { return None };
    let LinearForm { terms, constant } = LinearForm::difference(exprs, left, right);
    let link = |(sign, id): (i128, ExprId), offset| {
        let range = exprs.range(id);
        let fits = sign.abs() == 1 && i128::from(range.high.max(-range.low)) <= FARTHEST_TIED;
        Some(Alias { variable: exprs.as_variable(id).filter(|_| fits)?.index(), sign, offset })
    };
    let [first, second] = terms[..] else { return None };
    Some([link(first, constant)?, link(second, 0)?])
}

/// Each variable of the graph, in terms of the one that stands for it.
pub(super) fn find(graph: &Presolved<'_>) -> Vec<Alias> {
    let mut forest = Forest::new(graph.domains.len());
    graph.facts().iter().filter_map(|&fact| as_tie(&graph.exprs, fact)).for_each(|links| forest.tie(links));
    let variables = (0..graph.domains.len()).map(|variable| Alias { variable, sign: 1, offset: 0 });
    // A larger offset means that the equations have no solution.
    let is_near = |it: &Alias| it.offset.abs() <= 2 * FARTHEST_TIED;
    variables.map(|own| Some(forest.rooted(own)).filter(is_near).unwrap_or(own)).collect()
}

/// The equations are still to be posted. Those that the views already satisfy then cost nothing.
pub(super) fn declare_variables(graph: &Graph, aliases: &[Alias], solver: &mut Solver) -> Vec<View> {
    let mut roots: Vec<Option<Var>> = vec![None; graph.domains.len()];
    let views = graph.domains.iter().zip(aliases).map(|(domain, link)| {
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
