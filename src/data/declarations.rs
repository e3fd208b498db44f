//! What a model lets data give, and what its other names are.

use indexmap::IndexMap;

use super::document::shortened;
use super::error::SourceError;
use crate::check::ir::{Expr, ExprKind, Loops, Name, Pattern, Program, Slot, StatementKind, Type};
use crate::diagnostic::{Sources, Span, nearest};

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    Enum {
        members: &'a [String],
        open: bool,
    },
    Parameter {
        indexes: Option<&'a Loops>,
    },
    /// A parameter or an enum whose statement has an error.
    Faulty,
    /// A name that data cannot give; holds what it is instead.
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) slot: Slot,
    pub(super) name: &'a Name,
    pub(super) role: Role<'a>,
}

impl<'a> Declaration<'a> {
    /// The type of each index, none for a single value, and the type of an element.
    pub(super) fn layout(&self) -> (&'a [Type], &'a Type) {
        match (self.role, &self.name.ty) {
            (Role::Parameter { indexes: Some(_) }, Type::Array { indexes, element }) => (indexes, element),
            (_, ty) => (&[], ty),
        }
    }

    pub(super) fn is_sparse(&self) -> bool {
        matches!(self.role, Role::Parameter { indexes: Some(loops) } if loops.sparse)
    }

    /// The dimensions whose index set is the whole of an enum.
    pub(super) fn dimensions_over(&self, enumeration: Slot) -> Vec<usize> {
        let clauses = match self.role {
            Role::Parameter { indexes: Some(loops) } if !loops.sparse => loops.clauses.as_slice(),
            _ => &[],
        };
        (0..clauses.len()).filter(|&dimension| is_name(&clauses[dimension].source, enumeration)).collect()
    }
}

fn is_name(expr: &Expr, name: Slot) -> bool {
    match &expr.kind {
        ExprKind::Slot(slot) => *slot == name,
        ExprKind::Convert(inner, _) => is_name(inner, name),
        _ => false,
    }
}

/// The model's top-level names, in order.
pub(super) struct Declarations<'a>(IndexMap<&'a str, Declaration<'a>>);

impl<'a> Declarations<'a> {
    pub(super) fn of(program: &'a Program, sources: &Sources) -> Self {
        let sound = program.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Enum { slot, members, open } => Some((*slot, Role::Enum { members, open: *open })),
            StatementKind::Param { slot, indexes, .. } => {
                Some((*slot, Role::Parameter { indexes: indexes.as_ref() }))
            }
            StatementKind::Var { slot, .. } => Some((*slot, Role::Other("a variable"))),
            StatementKind::Let { pattern: Pattern::Bind(slot), .. } => Some((*slot, Role::Other("a `let`"))),
            _ => None,
        });
        // A faulty statement leaves only its name behind, so the keyword in front tells what it was.
        let slots = (0..program.names.len() as u32).map(Slot);
        let faulty = slots.filter(|&slot| follows_data_keyword(program.name(slot).span, sources));
        let mut by_name = IndexMap::new();
        for (slot, role) in sound.chain(faulty.map(|slot| (slot, Role::Faulty))) {
            let name = program.name(slot);
            by_name.entry(name.text.as_str()).or_insert(Declaration { slot, name, role });
        }
        Self(by_name)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Declaration<'a>> {
        self.0.values().copied()
    }

    /// The parameter or enum with this name.
    pub(super) fn get(&self, name: &str) -> Option<Declaration<'a>> {
        self.0.get(name).copied().filter(|declaration| !matches!(declaration.role, Role::Other(_)))
    }

    /// The members that the model lists, if the type is an enum.
    pub(super) fn members_of(&self, ty: &Type) -> &'a [String] {
        match self.iter().find(|declared| *ty == Type::Member(declared.slot)) {
            Some(Declaration { role: Role::Enum { members, .. }, .. }) => members,
            _ => &[],
        }
    }

    pub(super) fn nearest(&self, name: &str) -> Option<Declaration<'a>> {
        self.get(nearest(name, self.0.keys().copied().filter(|name| self.get(name).is_some()))?)
    }

    /// Why data cannot give a name that `get` does not find.
    pub(super) fn refusal(&self, name: &str, span: Span) -> SourceError {
        match self.0.get(name) {
            Some(&Declaration { name: declared, role: Role::Other(what), .. }) => {
                SourceError::NotAParameter { span, name: name.to_owned(), what, declaration: declared.span }
            }
            _ => {
                let suggestion = self.nearest(name).map(|near| (near.name.text.clone(), near.name.span));
                SourceError::UnknownName { span, name: shortened(name), suggestion }
            }
        }
    }
}

fn follows_data_keyword(name: Span, sources: &Sources) -> bool {
    let before = sources.text(name.file)[..name.start as usize].trim_end();
    ["param", "enum"].iter().any(|keyword| before.ends_with(keyword))
}
