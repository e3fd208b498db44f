//! The UAI format: the domain sizes, every scope, and then a full table of weights for each.

use std::f64::consts::LN_10;

use rustc_hash::FxHashMap;

use super::error::{Malformed, WeightedResult};
use super::network::{Sizes, TableGraph};
use super::tokens::Tokens;
use super::{WeightedFile, evidence};
use crate::base::diagnostic::Diag;
use crate::graph::{Expr, ExprId, Exprs, Factor, Graph, Origin, Real, RealUnary};

const KIND: &str = "`MARKOV` or `BAYES`";
const WEIGHT: &str = "a weight";
/// Beyond this power of ten, a logarithm is too coarse to tell which weights tie.
const LARGEST_EXPONENT: f64 = 100_000.0;

pub(super) fn read(
    mut tokens: Tokens<'_>,
    evidence: Option<Tokens<'_>>,
    warnings: &mut Vec<Diag>,
) -> WeightedResult<WeightedFile> {
    // A Bayesian network is the product of its tables too, so the two kinds are read alike.
    let kind = tokens.word(KIND)?;
    if !["MARKOV", "BAYES"].iter().any(|known| known.eq_ignore_ascii_case(kind)) {
        return Err(tokens.unexpected(KIND));
    }
    let variables = tokens.natural("the number of variables")?;
    let sizes = Sizes::read(&mut tokens, variables, |tokens, what| tokens.natural(what))?;
    let tables = tokens.natural("the number of tables")?;
    let scopes = tokens.list(tables.unsigned_abs(), |tokens| {
        let arity = tokens.natural("the size of a scope")?;
        sizes.read_scope(tokens, arity.unsigned_abs())
    })?;
    let observed =
        evidence.map(|tokens| evidence::read(tokens, &sizes, warnings)).transpose()?.unwrap_or_default();
    let mut network = TableGraph::new(sizes, |variable| observed.get(&variable).copied(), &tokens)?;
    let mut weights = WeightPool::default();
    for (position, scope) in scopes.iter().enumerate() {
        let (found, needed) = (tokens.natural("the length of a table")?, network.sizes.entries(scope));
        if needed != Some(found) {
            return Err(tokens.error(Malformed::TableLength { found, needed }));
        }
        let entries = tokens.list(found.unsigned_abs(), |tokens| {
            network.check_size(tokens)?;
            weights.read(tokens, &mut network.graph.exprs)
        })?;
        let expr = network.lookup(scope, entries.into());
        network.graph.weights.push(Factor { expr, origin: Origin(position as u32) });
    }
    tokens.finish("the last of the tables that it counts")?;
    Ok(WeightedFile {
        graph: Graph { weighted: true, ..network.graph },
        cost_scopes: Vec::new(),
        sizes: network.sizes.0,
    })
}

/// The constants so far, by their bits, so that equal weights are one expression.
#[derive(Default)]
struct WeightPool {
    plain: FxHashMap<u64, ExprId>,
    /// Those that a double cannot hold in full, by their natural logarithm.
    extreme: FxHashMap<u64, ExprId>,
}

impl WeightPool {
    fn read(&mut self, tokens: &mut Tokens<'_>, exprs: &mut Exprs) -> WeightedResult<ExprId> {
        let word = tokens.word(WEIGHT)?;
        // The words `inf` and `nan` parse too, but end in no digit.
        let is_numeral = word.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let value =
            word.parse::<f64>().ok().filter(|_| is_numeral).ok_or_else(|| tokens.unexpected(WEIGHT))?;
        let extreme = if value.is_normal() { None } else { log10_of_numeral(word) };
        if value.is_sign_negative() && (value != 0.0 || extreme.is_some()) {
            return Err(tokens.error(Malformed::Negative(WEIGHT)));
        }
        let Some(log10) = extreme else {
            let constant = || exprs.add(Expr::Real(Real::Const(value.abs())));
            return Ok(*self.plain.entry(value.abs().to_bits()).or_insert_with(constant));
        };
        if log10.abs() > LARGEST_EXPONENT {
            return Err(tokens.error(Malformed::OutOfRange(WEIGHT)));
        }
        let logarithm = log10 * LN_10;
        Ok(*self.extreme.entry(logarithm.to_bits()).or_insert_with(|| {
            let power = exprs.add(Expr::Real(Real::Const(logarithm)));
            exprs.add(Expr::Real(Real::Unary(RealUnary::Exp, power)))
        }))
    }
}

/// Of the magnitude of a valid decimal numeral of any size; `None` if it is 0.
fn log10_of_numeral(numeral: &str) -> Option<f64> {
    let (digits, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
    let first = digits.find(|digit| matches!(digit, '1'..='9'))?;
    let point = digits.find('.').unwrap_or(digits.len());
    let places_before_point = point as f64 - first as f64 + f64::from(first > point);
    let fraction: f64 = format!("0.{}", digits[first..].replace('.', "")).parse().ok()?;
    Some(fraction.log10() + places_before_point + exponent.parse::<f64>().ok()?)
}
