//! What both formats share: numbered variables, scopes, and tables with the last variable fastest.

use std::sync::Arc;

use super::error::{Malformed, WeightedResult};
use super::tokens::Tokens;
use crate::graph::{ExprId, Graph, IntSet, LIMIT};

/// In the units of `Exprs::size`, as for a model.
const LARGEST_GRAPH: u64 = 80_000_000;

/// The size of each variable's domain, from 1 to `LIMIT`.
pub(super) struct Sizes(pub(super) Vec<i64>);

impl Sizes {
    pub(super) fn read(
        tokens: &mut Tokens<'_>,
        count: i64,
        size: impl Fn(&mut Tokens<'_>, &'static str) -> WeightedResult<i64>,
    ) -> WeightedResult<Self> {
        const WHAT: &str = "a domain size";
        let sizes = tokens.list(count.unsigned_abs(), |tokens| match size(tokens, WHAT)? {
            0 => Err(tokens.error(Malformed::EmptyDomain)),
            size @ ..=LIMIT => Ok(size),
            _ => Err(tokens.error(Malformed::OutOfRange(WHAT))),
        });
        sizes.map(Self)
    }

    pub(super) fn of(&self, variable: usize) -> i64 {
        self.0[variable]
    }

    pub(super) fn read_variable(&self, tokens: &mut Tokens<'_>) -> WeightedResult<usize> {
        let (variable, count) = (tokens.integer("the number of a variable")?, self.0.len());
        let known = usize::try_from(variable).ok().filter(|&variable| variable < count);
        known.ok_or_else(|| tokens.error(Malformed::NoSuchVariable { variable, count }))
    }

    pub(super) fn read_value(&self, tokens: &mut Tokens<'_>, variable: usize) -> WeightedResult<i64> {
        let (value, size) = (tokens.integer("the value of a variable")?, self.of(variable));
        let known = (0..size).contains(&value).then_some(value);
        known.ok_or_else(|| tokens.error(Malformed::NoSuchValue { variable, value, size }))
    }

    pub(super) fn read_scope(&self, tokens: &mut Tokens<'_>, arity: u64) -> WeightedResult<Vec<usize>> {
        tokens.list(arity, |tokens| self.read_variable(tokens))
    }

    /// The length of a full table, unless it overflows.
    pub(super) fn entries(&self, scope: &[usize]) -> Option<i64> {
        scope.iter().try_fold(1_i64, |product, &variable| product.checked_mul(self.of(variable)))
    }
}

pub(super) struct TableGraph {
    pub(super) graph: Graph,
    pub(super) sizes: Sizes,
    variables: Vec<ExprId>,
}

impl TableGraph {
    /// `observed` gives the one value that a variable is held to, if any.
    pub(super) fn new(
        sizes: Sizes,
        observed: impl Fn(usize) -> Option<i64>,
        tokens: &Tokens<'_>,
    ) -> WeightedResult<Self> {
        let mut network = Self { graph: Graph::default(), sizes, variables: Vec::new() };
        for variable in 0..network.sizes.0.len() {
            let (low, high) = observed(variable).map_or((0, network.sizes.of(variable) - 1), |it| (it, it));
            network.variables.push(network.graph.add_variable(IntSet::range(low, high)));
            network.check_size(tokens)?;
        }
        Ok(network)
    }

    pub(super) fn check_size(&self, tokens: &Tokens<'_>) -> WeightedResult<()> {
        if self.graph.exprs.size() > LARGEST_GRAPH {
            Err(tokens.error(Malformed::GraphTooLarge))
        } else {
            Ok(())
        }
    }

    pub(super) fn operands(&self, scope: &[usize]) -> Vec<ExprId> {
        scope.iter().map(|&variable| self.variables[variable]).collect()
    }

    /// The entry of a full table that the values of its scope select.
    pub(super) fn lookup(&mut self, scope: &[usize], entries: Arc<[ExprId]>) -> ExprId {
        let mut stride = entries.len() as i64;
        let mut terms: Vec<(i64, ExprId)> = Vec::new();
        // A variable of one value adds nothing to the index, and at most 63 others fit in a scope.
        for &variable in scope.iter().filter(|&&variable| self.sizes.of(variable) > 1) {
            stride /= self.sizes.of(variable);
            let operand = self.variables[variable];
            match terms.iter_mut().find(|term| term.1 == operand) {
                Some(repeated) => repeated.0 += stride,
                None => terms.push((stride, operand)),
            }
        }
        let index = self.graph.exprs.linear(&terms, 0);
        self.graph.exprs.element(index, entries)
    }
}
