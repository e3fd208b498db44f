//! The WCSP format: a header, the domain sizes, and cost functions as a default and its exceptions.

mod lower;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::WeightedFile;
use super::error::{Malformed, WeightedResult};
use super::network::{Sizes, TableGraph};
use super::tokens::Tokens;
use crate::graph::{Origin, VarId};
use lower::WcspLowering;

const DEFAULT: &str = "a default cost";
/// The format asks that a shared function and its repeats have one default, but files in use break that.
/// They rely on toulbar2, where a repeat up to this arity takes the shared default, and a wider one its own.
const LARGEST_ARITY_SHARED_WHOLE: u64 = 3;

/// `None` is a cost at or above the upper bound, which forbids its tuple.
type TupleCost = Option<i64>;

struct CostFunction {
    scope: Vec<usize>,
    default: TupleCost,
    tuples: Rc<Tuples>,
}

/// In file order. If a tuple is listed twice, the later cost counts.
#[derive(Default)]
struct Tuples {
    /// A value for each place of the scope, tuple after tuple.
    values: Vec<i64>,
    costs: Vec<TupleCost>,
}

impl CostFunction {
    /// Its variables, ascending and distinct, unless all that it does is forbid.
    fn charged_scope(&self) -> Option<Vec<VarId>> {
        let charges = self.tuples.costs.iter().chain([&self.default]).any(|&cost| cost > Some(0));
        let scope = self.scope.iter().map(|&variable| VarId(variable as u32));
        charges.then(|| BTreeSet::from_iter(scope).into_iter().collect())
    }

    fn rows(&self) -> impl Iterator<Item = (&[i64], TupleCost)> {
        let (arity, Tuples { values, costs }) = (self.scope.len(), &*self.tuples);
        costs.iter().enumerate().map(move |(row, &cost)| (&values[row * arity..][..arity], cost))
    }
}

pub(super) fn read(mut tokens: Tokens<'_>) -> WeightedResult<WeightedFile> {
    tokens.word("the name of the problem")?;
    let variables = tokens.natural("the number of variables")?;
    tokens.integer("the largest domain size")?;
    let functions = tokens.natural("the number of cost functions")?;
    let upper_bound = tokens.natural("the upper bound")?;
    // A negative size asks for the same values, stored as an interval.
    let sizes =
        Sizes::read(&mut tokens, variables, |tokens, what| Ok(tokens.integer(what)?.saturating_abs()))?;
    let mut lowering = WcspLowering::new(TableGraph::new(sizes, |_| None, &tokens)?);
    let mut reader = WcspReader { tokens, upper_bound, shared: Vec::new() };
    let mut cost_scopes = Vec::new();
    for position in 0..functions {
        let arity = reader.tokens.integer("the arity of a cost function")?;
        let start = reader.tokens.span();
        let function = reader.function(arity.unsigned_abs(), &lowering.network.sizes)?;
        lowering.add(&function, Origin(position as u32)).map_err(|problem| problem.at(start))?;
        lowering.network.check_size(&reader.tokens)?;
        cost_scopes.extend(function.charged_scope());
        if arity < 0 {
            reader.shared.push(function);
        }
    }
    reader.tokens.finish("the last of the cost functions that its header counts")?;
    let sizes = lowering.network.sizes.0.clone();
    Ok(WeightedFile { graph: lowering.finish(upper_bound, Origin(functions as u32)), cost_scopes, sizes })
}

struct WcspReader<'a> {
    tokens: Tokens<'a>,
    upper_bound: i64,
    /// The functions with a negative arity, which later ones may repeat on other variables.
    shared: Vec<CostFunction>,
}

impl WcspReader<'_> {
    fn function(&mut self, arity: u64, sizes: &Sizes) -> WeightedResult<CostFunction> {
        let scope = sizes.read_scope(&mut self.tokens, arity)?;
        let default = self.default_cost()?;
        let count = self.tokens.integer("the number of tuples")?;
        if count >= 0 {
            let tuples = Rc::new(self.tuples(count, &scope, sizes)?);
            return Ok(CostFunction { scope, default, tuples });
        }
        let shared = self.shared(count.unsigned_abs(), &scope, sizes)?;
        let default = if arity <= LARGEST_ARITY_SHARED_WHOLE { shared.default } else { default };
        Ok(CostFunction { scope, default, tuples: shared.tuples.clone() })
    }

    fn cost(&self, number: i64) -> TupleCost {
        (number < self.upper_bound).then_some(number)
    }

    /// In its place, -1 announces a function that is given by a keyword.
    fn default_cost(&mut self) -> WeightedResult<TupleCost> {
        let number = self.tokens.integer(DEFAULT)?;
        if number >= 0 {
            return Ok(self.cost(number));
        }
        let negative = self.tokens.error(Malformed::Negative(DEFAULT));
        if number == -1 && self.tokens.word("the keyword of a cost function")?.parse::<f64>().is_err() {
            return Err(self.tokens.error(Malformed::Keyword(self.tokens.quote())));
        }
        Err(negative)
    }

    fn tuples(&mut self, count: i64, scope: &[usize], sizes: &Sizes) -> WeightedResult<Tuples> {
        let mut tuples = Tuples::default();
        for _ in 0..count {
            for &variable in scope {
                tuples.values.push(sizes.read_value(&mut self.tokens, variable)?);
            }
            let number = self.tokens.natural("the cost of a tuple")?;
            tuples.costs.push(self.cost(number));
        }
        Ok(tuples)
    }

    /// `number` counts from 1.
    fn shared(&self, number: u64, scope: &[usize], sizes: &Sizes) -> WeightedResult<&CostFunction> {
        let shared = usize::try_from(number - 1).ok().and_then(|position| self.shared.get(position));
        let shared = shared.ok_or_else(|| self.tokens.error(Malformed::NoSuchShared(number)))?;
        let size = |&variable: &usize| sizes.of(variable);
        if shared.scope.iter().map(size).eq(scope.iter().map(size)) {
            Ok(shared)
        } else {
            Err(self.tokens.error(Malformed::UnlikeShared(number)))
        }
    }
}
