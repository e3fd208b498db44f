//! Tells the expressions that read at most two variables, and which.

use rustc_hash::FxHashMap;

use crate::graph::{Expr, Exprs, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SmallScope {
    Empty,
    One(VarId),
    /// In ascending order.
    Two(VarId, VarId),
    Many,
}

impl SmallScope {
    /// By expression. A list of options is read once, however many lookups share it.
    pub(super) fn of_each(exprs: &Exprs) -> Vec<Self> {
        let (mut scopes, mut lists) = (Vec::<Self>::with_capacity(exprs.len()), FxHashMap::default());
        for id in exprs.ids() {
            let mut scope = exprs.as_variable(id).map_or(Self::Empty, Self::One);
            if let Expr::Element(index, options) = &exprs[id] {
                let of_list = || options.iter().fold(Self::Empty, |all, it| all.union(scopes[it.index()]));
                scope = scopes[index.index()].union(*lists.entry(options.as_ptr()).or_insert_with(of_list));
            } else {
                exprs[id].for_each_operand(|operand| scope = scope.union(scopes[operand.index()]));
            }
            scopes.push(scope);
        }
        scopes
    }

    fn with(self, variable: VarId) -> Self {
        match self {
            Self::Empty => Self::One(variable),
            Self::One(own) if own == variable => self,
            Self::One(own) => Self::Two(own.min(variable), own.max(variable)),
            Self::Two(a, b) if a == variable || b == variable => self,
            _ => Self::Many,
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        match other {
            Self::Empty => self,
            Self::One(variable) => self.with(variable),
            Self::Two(a, b) => self.with(a).with(b),
            Self::Many => other,
        }
    }
}
