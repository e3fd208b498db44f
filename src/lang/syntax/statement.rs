//! Builds statements from the grammar's pairs.

use super::ast::{
    AstClause, AstExpr, AstExprKind, AstLoops, AstParamType, AstPattern, AstStatementKind as Kind,
    Declarator, Ident,
};
use super::error::SyntaxError;
use super::expression::{Built, TreeBuilder};
use super::grammar::{Children, Pair, Rule};
use crate::graph::CollectionKind;

/// A statement, or the header of a block up to its `{`.
pub(super) enum BlockItem {
    Simple(Kind),
    For(AstLoops),
    If(AstExpr),
    /// With a condition for `else if`.
    Else(Option<AstExpr>),
    /// The names that it may have meant to bind.
    FaultyHeader(Vec<Ident>),
}

impl TreeBuilder {
    pub(super) fn item(&mut self, pair: Pair) -> Built<BlockItem> {
        let (rule, parts) = (pair.as_rule(), &mut Children::of(pair));
        Ok(match rule {
            Rule::for_header => BlockItem::For(self.loops(parts.required())?),
            Rule::if_header => BlockItem::If(self.value(parts)?),
            Rule::else_header => BlockItem::Else(self.optional_expression(parts)?),
            _ => BlockItem::Simple(self.statement(parts)?),
        })
    }

    fn statement(&mut self, parts: &mut Children) -> Built<Kind> {
        Ok(match parts.required().as_rule() {
            Rule::ENUM => self.enumeration(parts),
            Rule::PARAM => {
                let (declared, ty) = (self.all_declared(parts)?, self.param_type(parts.required())?);
                match self.optional_expression(parts)? {
                    Some(default) if declared.len() > 1 => {
                        return Err(SyntaxError::SharedDefault.at(default.span));
                    }
                    default => Kind::Param { declared, ty, default },
                }
            }
            Rule::VAR => Kind::Var {
                declared: self.all_declared(parts)?,
                collection: parts.optional(Rule::collection).map(|word| match word.as_str() {
                    "set" => CollectionKind::Set,
                    "sequence" => CollectionKind::Sequence,
                    _ => CollectionKind::Permutation,
                }),
                domain: self.optional_expression(parts)?,
            },
            Rule::LET => self.definition(parts)?,
            Rule::DEF => Kind::Def {
                name: self.name(&parts.required()),
                arguments: self.names(parts),
                body: self.value(parts)?,
            },
            Rule::REQUIRE => {
                Kind::Require { condition: self.value(parts)?, message: self.optional_expression(parts)? }
            }
            Rule::CONSTRAINT => {
                Kind::Constraint { label: self.names(parts).pop(), condition: self.value(parts)? }
            }
            Rule::PREFER => Kind::Prefer {
                label: self.names(parts).pop(),
                condition: self.value(parts)?,
                price: self.optional_expression(parts)?,
            },
            Rule::FACTOR => Kind::Factor { label: self.names(parts).pop(), weight: self.value(parts)? },
            Rule::SOLVE => Kind::Solve { all: parts.optional(Rule::ALL).is_some(), over: self.names(parts) },
            Rule::OUTPUT => {
                Kind::Output { declared: self.declared(parts.required())?, value: self.value(parts)? }
            }
            Rule::INCLUDE => {
                let path = parts.required();
                match (self.span(&path), self.string(path)?) {
                    (_, AstExprKind::Str(path)) => Kind::Include { path },
                    (span, _) => return Err(SyntaxError::ComputedPath.at(span)),
                }
            }
            keyword => Kind::Objective { maximize: keyword == Rule::MAXIMIZE, value: self.value(parts)? },
        })
    }

    fn enumeration(&self, parts: &mut Children) -> Kind {
        let name = self.name(&parts.required());
        let listed = parts.is_at(Rule::assign);
        let members = self.names(parts);
        Kind::Enum { name, members, open: !listed || parts.optional(Rule::ellipsis).is_some() }
    }

    fn definition(&mut self, parts: &mut Children) -> Built<Kind> {
        let (pattern, indexes) = match parts.optional(Rule::declared) {
            Some(pair) => {
                self.declared(pair).map(|Declarator { name, indexes }| (AstPattern::Bind(name), indexes))?
            }
            None => (self.pattern(parts.required()), None),
        };
        Ok(Kind::Let { pattern, indexes, value: self.value(parts)? })
    }

    /// The expression that the grammar requires next.
    fn value(&mut self, parts: &mut Children) -> Built<AstExpr> {
        self.expression(parts.required())
    }

    fn optional_expression(&mut self, parts: &mut Children) -> Built<Option<AstExpr>> {
        parts.optional(Rule::expression).map(|pair| self.expression(pair)).transpose()
    }

    fn names(&self, parts: &mut Children) -> Vec<Ident> {
        std::iter::from_fn(|| parts.optional(Rule::name)).map(|pair| self.name(&pair)).collect()
    }

    fn all_declared(&mut self, parts: &mut Children) -> Built<Vec<Declarator>> {
        std::iter::from_fn(|| parts.optional(Rule::declared)).map(|pair| self.declared(pair)).collect()
    }

    fn declared(&mut self, pair: Pair) -> Built<Declarator> {
        let mut parts = Children::of(pair);
        let name = self.name(&parts.required());
        Ok(Declarator { name, indexes: parts.next().map(|pair| self.loops(pair)).transpose()? })
    }

    fn param_type(&mut self, pair: Pair) -> Built<AstParamType> {
        Ok(match pair.as_rule() {
            Rule::BOOL => AstParamType::Bool,
            Rule::INT => AstParamType::Int,
            Rule::REAL => AstParamType::Real,
            Rule::STRING => AstParamType::Str,
            Rule::set_type => AstParamType::Set(Box::new(self.param_type(Children::of(pair).required())?)),
            Rule::list_type => AstParamType::List(Box::new(self.param_type(Children::of(pair).required())?)),
            Rule::tuple_type => AstParamType::Tuple(
                Children::of(pair).map(|part| self.param_type(part)).collect::<Built<_>>()?,
            ),
            Rule::record_type => AstParamType::Tuple(self.record(pair, Self::param_type)?),
            _ => AstParamType::Within(self.expression(pair)?),
        })
    }

    pub(super) fn loops(&mut self, pair: Pair) -> Built<AstLoops> {
        let start = self.span(&pair);
        let clauses: Vec<AstClause> =
            Children::of(pair).map(|clause| self.clause(clause)).collect::<Built<_>>()?;
        let end = clauses.last().map_or(start, |last| last.filter.as_ref().unwrap_or(&last.source).span);
        Ok(AstLoops { clauses, span: start.to(end) })
    }

    fn clause(&mut self, pair: Pair) -> Built<AstClause> {
        let parts = &mut Children::of(pair);
        let pattern =
            if parts.is_at(Rule::expression) { AstPattern::Ignore } else { self.pattern(parts.required()) };
        let source = self.value(parts)?;
        Ok(AstClause { pattern, source, filter: self.optional_expression(parts)? })
    }

    fn pattern(&self, pair: Pair) -> AstPattern {
        match pair.as_rule() {
            Rule::name => AstPattern::Bind(self.name(&pair)),
            Rule::underscore => AstPattern::Ignore,
            _ => {
                let span = self.span(&pair);
                let mut parts: Vec<AstPattern> = Children::of(pair).map(|part| self.pattern(part)).collect();
                if parts.len() == 1 { parts.remove(0) } else { AstPattern::Tuple(parts, span) }
            }
        }
    }
}
