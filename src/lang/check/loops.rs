//! Checks loops, index sets and patterns, and binds their names.

use super::error::{CheckError, Need};
use super::ir::{LoopClause, Loops, Pattern, Type};

use super::typed::{Traits, Typed};
use super::types::{element_of, is_ordered, spread};
use super::{Checked, Checker, SymbolRole, all};
use crate::base::diagnostic::{Diag, Reported};
use crate::lang::syntax::ast::{AstClause, AstExpr, AstLoops, AstPattern};

/// Where a list of clauses stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Header {
    Block,
    Generator,
    Declaration,
}

pub(super) struct CheckedLoops {
    pub(super) loops: Loops,
    /// A `where` depends on variables.
    pub(super) optional: bool,
    pub(super) is_over_collection: bool,
    /// The first `where` that depends on variables.
    variable_filter: Option<Diag>,
    /// For a declaration, the index type of each dimension.
    pub(super) dimensions: Vec<Type>,
    /// Of the names that the clauses bind.
    first_slot: usize,
}

impl Checker<'_> {
    /// Binds the loops' names in the current scope, even if it fails.
    pub(super) fn loops(&mut self, written: &AstLoops, header: Header) -> Checked<CheckedLoops> {
        let loops = Loops { clauses: Vec::new(), sparse: false, span: written.span };
        let first_slot = self.facts.len();
        let mut checked = CheckedLoops {
            loops,
            optional: false,
            is_over_collection: false,
            variable_filter: None,
            dimensions: Vec::new(),
            first_slot,
        };
        let clauses = all(written.clauses.iter().map(|it| self.clause(it, header, &mut checked)));
        if header == Header::Block
            && !(checked.is_over_collection || self.in_collection_loop)
            && let Some(error) = checked.variable_filter.take()
        {
            return Err(self.report(error));
        }
        checked.loops.clauses = clauses?;
        if header == Header::Block {
            self.note_independence(written.span);
        }
        Ok(checked)
    }

    /// How often the names in a range of slots have been used.
    pub(super) fn uses(&self, slots: std::ops::Range<usize>) -> usize {
        self.facts[slots].iter().map(|facts| facts.uses).sum()
    }

    fn clause(
        &mut self,
        clause: &AstClause,
        header: Header,
        checked: &mut CheckedLoops,
    ) -> Checked<LoopClause> {
        let source = if header == Header::Declaration {
            self.index_set(clause, checked)
        } else {
            self.loop_source(&clause.source)
        };
        let is_over_collection = source.as_ref().is_ok_and(|it| matches!(it.ty, Type::Collection(..)));
        checked.is_over_collection |= is_over_collection;
        let pattern = match &source {
            Ok(Typed { ty: Type::Collection(_, element), .. }) => {
                self.bind(&clause.pattern, element, &Traits::varying(true))
            }
            Ok(source) => {
                let element = element_of(&source.ty).unwrap_or(&Type::Unknown);
                self.bind(&clause.pattern, element, &source.traits)
            }
            Err(Reported) => Err(self.bind_faulty(&clause.pattern)),
        };
        let filter = clause.filter.as_ref().map(|filter| self.filter(filter, header)).transpose()?;
        if let Some(filter) = filter.as_ref().filter(|it| it.varies()) {
            let error = CheckError::NotConstant(Need::BlockCondition).into_diagnostic(filter.expr.span);
            checked.variable_filter.get_or_insert(self.with_declaration(error, &filter.expr));
            checked.optional = true;
        }
        let filter = filter.map(|filter| filter.expr);
        Ok(LoopClause { pattern: pattern?, source: source?.expr, is_over_collection, filter })
    }

    fn filter(&mut self, filter: &AstExpr, header: Header) -> Checked<Typed> {
        let condition = self.condition(filter)?;
        if header == Header::Declaration { self.constant(condition, Need::IndexSet) } else { Ok(condition) }
    }

    fn loop_source(&mut self, source: &AstExpr) -> Checked<Typed> {
        let source = self.expression(source)?;
        if matches!(source.ty, Type::Collection(..)) {
            return self.plain(source);
        } else if element_of(&source.ty).is_none() {
            let help = &self.set_help(&source);
            return Err(self.mismatch(&source, "a set or an array to loop over", help));
        }
        if source.traits.chosen || matches!(source.ty, Type::Set(_)) && source.varies() {
            return Err(self.fail_at(&source, CheckError::NotConstant(Need::Range)));
        }
        self.plain(source)
    }

    fn index_set(&mut self, clause: &AstClause, checked: &mut CheckedLoops) -> Checked<Typed> {
        let earlier_names = checked.first_slot..self.facts.len();
        let uses_before = self.uses(earlier_names.clone());
        let set = self.expression(&clause.source)?;
        let set = self.constant_set(set, Need::IndexSet)?;
        let dimensions = spread(element_of(&set.ty).unwrap_or(&Type::Unknown));
        if dimensions.iter().any(|index| *index == Type::Real || !is_ordered(index)) {
            let expected = "a set of integers, members, strings or tuples of them";
            return Err(self.mismatch(&set, expected, "number the elements, and index by `1..n`"));
        }
        checked.loops.sparse |=
            dimensions.len() > 1 || clause.filter.is_some() || self.uses(earlier_names) > uses_before;
        checked
            .dimensions
            .extend(dimensions.into_iter().map(|ty| if ty == Type::Unknown { Type::Int } else { ty }));
        Ok(set)
    }

    /// Binds a pattern's names to the parts of a value, or as faulty if it has other parts.
    pub(super) fn bind(&mut self, pattern: &AstPattern, ty: &Type, traits: &Traits) -> Checked<Pattern> {
        let (parts, span) = match pattern {
            AstPattern::Ignore => return Ok(Pattern::Ignore),
            AstPattern::Bind(name) => {
                return Ok(Pattern::Bind(self.declare(
                    name,
                    SymbolRole::Binding,
                    ty.clone(),
                    traits.clone(),
                )?));
            }
            AstPattern::Tuple(parts, span) => (parts, *span),
        };
        let types = match ty {
            Type::Tuple(types) if types.len() == parts.len() => types.to_vec(),
            Type::Unknown => vec![Type::Unknown; parts.len()],
            _ => {
                self.bind_faulty(pattern);
                let error = CheckError::PatternMismatch { parts: parts.len(), found: self.describe(ty) };
                return Err(self.fail(span, error));
            }
        };
        let bound = parts.iter().zip(&types).enumerate().map(|(at, (part, ty))| {
            let dependence = traits.dependence.part(at).clone();
            let chosen = traits.chosen && !is_ordered(ty);
            self.bind(part, ty, &Traits { dependence, optional: false, chosen })
        });
        all(bound).map(Pattern::Tuple)
    }

    pub(super) fn bind_faulty(&mut self, pattern: &AstPattern) -> Reported {
        for name in pattern.names() {
            self.declare_faulty(name);
        }
        Reported
    }
}
