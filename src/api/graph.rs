//! The factor graph, as it is before any engine splits or merges its factors.

use super::{Citation, Model, Value};
use crate::graph::{ExprId, Factor, Graph, Scopes, VarId};
use crate::lang::value::Sort;

/// The values or ranges that a description lists of a domain.
const MOST_LISTED: usize = 6;

/// One variable, or one of those that stand for a set or a sequence. The graph knows each of its values by an integer, its *code*.
#[derive(Clone, Copy, Debug)]
pub struct VariableNode<'a> {
    model: &'a Model,
    id: VarId,
}

/// A factor or an objective, with its edges.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FactorNode {
    /// What it does.
    pub kind: FactorKind,
    /// Only the factors of a `.csp` model have one.
    pub citation: Option<Citation>,
    /// The ids of its variables.
    pub scope: Vec<usize>,
}

/// What a factor or an objective does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FactorKind {
    /// A `constraint`.
    Constraint,
    /// A `factor`.
    Weight,
    /// A `prefer`.
    Preference,
    /// A cost function of a `.wcsp` file.
    Cost,
    /// A `minimize`.
    Minimize,
    /// A `maximize`.
    Maximize,
}

impl Model {
    /// The variables, by ascending id.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = VariableNode<'_>> {
        (0..self.graph().domains.len()).map(|id| self.variable(id))
    }

    /// The variable with this id.
    ///
    /// # Panics
    /// If there are not that many.
    pub fn variable(&self, id: usize) -> VariableNode<'_> {
        assert!(id < self.graph().domains.len(), "the model has no variable {id}");
        VariableNode { model: self, id: VarId(id as u32) }
    }

    /// The length of [`Model::factors`], with no walk through the expressions.
    pub fn factor_count(&self) -> usize {
        let Graph { weights, preferences, .. } = self.graph();
        self.stated_constraints().count()
            + weights.len()
            + preferences.len()
            + self.problem().cost_scopes().len()
    }

    /// Those that make variables stand for a collection belong to its domain.
    fn stated_constraints(&self) -> impl Iterator<Item = &Factor> {
        self.graph().constraints.iter().filter(|it| !self.graph().is_structural(it.origin))
    }

    /// Constraints, then weights, preferences and cost functions.
    pub fn factors(&self) -> impl Iterator<Item = FactorNode> {
        let Graph { exprs, weights, preferences, .. } = self.graph();
        let constraints =
            self.stated_constraints().map(|it| (FactorKind::Constraint, it.origin, [it.expr, ExprId::TRUE]));
        let weights = weights.iter().map(|it| (FactorKind::Weight, it.origin, [it.expr, ExprId::TRUE]));
        let preferences =
            preferences.iter().map(|it| (FactorKind::Preference, it.origin, [it.condition, it.price]));
        let mut scopes = Scopes::new(exprs);
        let stated = constraints.chain(weights).chain(preferences);
        let stated =
            stated.map(move |(kind, origin, roots)| node(kind, self.cite(origin), &scopes.of(&roots)));
        stated.chain(self.problem().cost_scopes().iter().map(|scope| node(FactorKind::Cost, None, scope)))
    }

    /// The objectives, the most important first.
    pub fn objectives(&self) -> impl Iterator<Item = FactorNode> {
        let mut scopes = Scopes::new(&self.graph().exprs);
        self.graph().objectives.iter().map(move |objective| {
            let kind = if objective.maximize { FactorKind::Maximize } else { FactorKind::Minimize };
            node(kind, None, &scopes.of(&[objective.expr]))
        })
    }
}

fn node(kind: FactorKind, citation: Option<Citation>, scope: &[VarId]) -> FactorNode {
    FactorNode { kind, citation, scope: scope.iter().map(|variable| variable.index()).collect() }
}

impl<'a> VariableNode<'a> {
    /// Its position in the order of declaration, from 0.
    pub fn id(self) -> usize {
        self.id.index()
    }

    /// Such as `queen[3]`. It may hold any character, since data can name members.
    pub fn name(self) -> String {
        self.model.problem().variable_name(self.id)
    }

    /// The name of its array and its indexes there, if it is an element of one in a `.csp` model.
    pub fn element(self) -> Option<(&'a str, Vec<Value>)> {
        let (array, key) = self.model.compiled()?.element_key(self.id)?;
        Some((array, key.iter().map(Value::new).collect()))
    }

    /// The number of its values.
    pub fn size(self) -> u64 {
        self.model.graph().domains[self.id()].len()
    }

    /// Their codes, as ascending ranges that include both ends.
    pub fn ranges(self) -> &'a [(i64, i64)] {
        self.model.graph().domains[self.id()].ranges()
    }

    /// Whether its values are integers, and so their own codes.
    pub fn is_integer(self) -> bool {
        matches!(self.model.problem().sort(self.id), Sort::Int)
    }

    /// Its values, ascending.
    pub fn values(self) -> impl Iterator<Item = Value> {
        self.model.graph().domains[self.id()].iter().map(move |code| self.value(code))
    }

    /// The value that a code stands for.
    ///
    /// # Panics
    /// It may, if the code lies beyond the ends of [`VariableNode::ranges`].
    pub fn value(self, code: i64) -> Value {
        Value::new(&self.model.problem().sort(self.id).decode(code))
    }

    /// Such as `1..9`, `{1, 5..9}`, `Colour` or `{red, green}`.
    pub fn describe_domain(self) -> String {
        let range =
            |&(low, high): &(i64, i64)| if low == high { low.to_string() } else { format!("{low}..{high}") };
        let mut parts: Vec<_> = match (self.model.problem().sort(self.id), self.ranges()) {
            (Sort::Bool, [(0, 1)]) => return "bool".to_owned(),
            (Sort::Member(all), _) if self.size() == all.members.len() as u64 => return all.name.clone(),
            (Sort::Int, [only]) => return range(only),
            (Sort::Int, ranges) => ranges.iter().take(MOST_LISTED + 1).map(range).collect(),
            _ => self.values().take(MOST_LISTED + 1).map(|value| value.quoted()).collect(),
        };
        if let Some(extra) = parts.get_mut(MOST_LISTED) {
            *extra = "...".to_owned();
        }
        format!("{{{}}}", parts.join(", "))
    }
}
