//! Builds statements from the grammar's pairs.

use super::ast::{Clause, Declared, Expr, Loops, Name, ParamType, Pattern, StatementKind};
use super::expression::{Builder, Built};
use super::grammar::{Pair, Parts, Rule};

/// A statement, or the header of a block up to its `{`.
pub(super) enum Item {
    Simple(StatementKind),
    For(Loops),
    If(Expr),
    /// With a condition for `else if`.
    Else(Option<Expr>),
    /// The names that it may have meant to bind.
    FaultyHeader(Vec<Name>),
}

impl Builder {
    pub(super) fn item(&mut self, pair: Pair) -> Built<Item> {
        let rule = pair.as_rule();
        let mut parts = Parts::of(pair);
        Ok(match rule {
            Rule::for_header => Item::For(self.loops(parts.required())?),
            Rule::if_header => Item::If(self.expression(parts.required())?),
            Rule::else_header => Item::Else(self.optional_expression(&mut parts)?),
            _ => Item::Simple(self.statement(parts)?),
        })
    }

    fn statement(&mut self, mut parts: Parts) -> Built<StatementKind> {
        let parts = &mut parts;
        Ok(match parts.required().as_rule() {
            Rule::ENUM => self.enumeration(parts),
            Rule::PARAM => StatementKind::Param {
                declared: self.declared(parts.required())?,
                ty: self.param_type(parts.required())?,
                default: self.optional_expression(parts)?,
            },
            Rule::VAR => StatementKind::Var {
                declared: std::iter::from_fn(|| parts.optional(Rule::declared))
                    .map(|pair| self.declared(pair))
                    .collect::<Built<_>>()?,
                domain: self.optional_expression(parts)?,
            },
            Rule::LET => self.definition(parts)?,
            Rule::DEF => StatementKind::Def {
                name: self.name(&parts.required()),
                arguments: self.names(parts),
                body: self.expression(parts.required())?,
            },
            Rule::REQUIRE => StatementKind::Require {
                condition: self.expression(parts.required())?,
                message: self.optional_expression(parts)?,
            },
            Rule::CONSTRAINT => StatementKind::Constraint {
                label: self.names(parts).pop(),
                condition: self.expression(parts.required())?,
            },
            Rule::PREFER => StatementKind::Prefer {
                label: self.names(parts).pop(),
                condition: self.expression(parts.required())?,
                price: self.optional_expression(parts)?,
            },
            Rule::FACTOR => StatementKind::Factor {
                label: self.names(parts).pop(),
                weight: self.expression(parts.required())?,
            },
            Rule::SOLVE => {
                StatementKind::Solve { all: parts.optional(Rule::ALL).is_some(), over: self.names(parts) }
            }
            Rule::OUTPUT => StatementKind::Output {
                declared: self.declared(parts.required())?,
                value: self.expression(parts.required())?,
            },
            keyword => StatementKind::Objective {
                maximize: keyword == Rule::MAXIMIZE,
                value: self.expression(parts.required())?,
            },
        })
    }

    fn enumeration(&self, parts: &mut Parts) -> StatementKind {
        let name = self.name(&parts.required());
        let listed = parts.is_at(Rule::assign);
        let members = self.names(parts);
        StatementKind::Enum { name, members, open: !listed || parts.optional(Rule::ellipsis).is_some() }
    }

    fn definition(&mut self, parts: &mut Parts) -> Built<StatementKind> {
        let (pattern, indexes) = match parts.optional(Rule::declared) {
            Some(pair) => {
                self.declared(pair).map(|Declared { name, indexes }| (Pattern::Bind(name), indexes))?
            }
            None => (self.pattern(parts.required()), None),
        };
        Ok(StatementKind::Let { pattern, indexes, value: self.expression(parts.required())? })
    }

    fn optional_expression(&mut self, parts: &mut Parts) -> Built<Option<Expr>> {
        parts.optional(Rule::expression).map(|pair| self.expression(pair)).transpose()
    }

    fn names(&self, parts: &mut Parts) -> Vec<Name> {
        std::iter::from_fn(|| parts.optional(Rule::name)).map(|pair| self.name(&pair)).collect()
    }

    fn declared(&mut self, pair: Pair) -> Built<Declared> {
        let mut parts = Parts::of(pair);
        let name = self.name(&parts.required());
        Ok(Declared { name, indexes: parts.next().map(|pair| self.loops(pair)).transpose()? })
    }

    fn param_type(&mut self, pair: Pair) -> Built<ParamType> {
        Ok(match pair.as_rule() {
            Rule::BOOL => ParamType::Bool,
            Rule::INT => ParamType::Int,
            Rule::REAL => ParamType::Real,
            Rule::STRING => ParamType::Str,
            Rule::set_type => ParamType::Set(Box::new(self.param_type(Parts::of(pair).required())?)),
            Rule::list_type => ParamType::List(Box::new(self.param_type(Parts::of(pair).required())?)),
            Rule::tuple_type => {
                ParamType::Tuple(Parts::of(pair).map(|part| self.param_type(part)).collect::<Built<_>>()?)
            }
            _ => ParamType::Within(self.expression(pair)?),
        })
    }

    pub(super) fn loops(&mut self, pair: Pair) -> Built<Loops> {
        let start = self.span(&pair);
        let clauses: Vec<Clause> = Parts::of(pair).map(|clause| self.clause(clause)).collect::<Built<_>>()?;
        let end = clauses.last().map_or(start, |last| last.filter.as_ref().unwrap_or(&last.source).span);
        Ok(Loops { clauses, span: start.to(end) })
    }

    fn clause(&mut self, pair: Pair) -> Built<Clause> {
        let mut parts = Parts::of(pair);
        let pattern =
            if parts.is_at(Rule::expression) { Pattern::Ignore } else { self.pattern(parts.required()) };
        let source = self.expression(parts.required())?;
        Ok(Clause { pattern, source, filter: self.optional_expression(&mut parts)? })
    }

    fn pattern(&self, pair: Pair) -> Pattern {
        match pair.as_rule() {
            Rule::name => Pattern::Bind(self.name(&pair)),
            Rule::underscore => Pattern::Ignore,
            _ => {
                let span = self.span(&pair);
                let mut parts: Vec<Pattern> = Parts::of(pair).map(|part| self.pattern(part)).collect();
                if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, span) }
            }
        }
    }
}
