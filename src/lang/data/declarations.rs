//! What a model lets data give, and what its other names are.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::shortened;
use super::error::SourceError;
use super::table::cell::{folded, spellings};
use crate::base::diagnostic::{Sources, Span, nearest};
use crate::lang::check::ir::{
    IrExpr, Loops, ParamType, Pattern, Program, SlotId, StatementKind, Symbol, Type,
};

#[derive(Clone, Copy)]
pub(super) enum DataRole<'a> {
    Enum {
        members: &'a [String],
        open: bool,
    },
    Parameter {
        indexes: Option<&'a Loops>,
        ty: &'a ParamType,
        has_default: bool,
    },
    /// A parameter or an enum whose statement has an error.
    Faulty,
    /// Only a solution gives it.
    Variable {
        indexes: Option<&'a Loops>,
    },
    Definition,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub(super) slot: SlotId,
    pub(super) name: &'a Symbol,
    pub(super) role: DataRole<'a>,
}

impl<'a> Declaration<'a> {
    /// The type of each index, none for a single value, and the type of an element.
    pub(super) fn layout(&self) -> (&'a [Type], &'a Type) {
        match (self.loops(), &self.name.ty) {
            (Some(_), Type::Array { indexes, element }) => (indexes, element),
            (_, ty) => (&[], ty),
        }
    }

    fn loops(&self) -> Option<&'a Loops> {
        if let DataRole::Parameter { indexes, .. } | DataRole::Variable { indexes } = self.role {
            indexes
        } else {
            None
        }
    }

    fn takes_data(&self) -> bool {
        !matches!(self.role, DataRole::Variable { .. } | DataRole::Definition)
    }

    pub(super) fn misspelt_as(&self, name: &str, span: Span) -> SourceError {
        let (meant, declaration) = (self.name.text.clone(), self.name.span);
        SourceError::Misspelt { span, name: shortened(name), meant, declaration }
    }

    pub(super) fn is_array(&self) -> bool {
        !self.layout().0.is_empty()
    }

    pub(super) fn is_enum(&self) -> bool {
        matches!(self.role, DataRole::Enum { .. })
    }

    pub(super) fn is_collection(&self) -> bool {
        matches!(self.name.ty, Type::Set(_) | Type::Array { .. })
    }

    pub(super) fn is_sparse(&self) -> bool {
        self.loops().is_some_and(|loops| loops.sparse)
    }

    /// The dimensions whose index set is the whole of an enum.
    pub(super) fn dimensions_over(&self, enumeration: SlotId) -> Vec<usize> {
        let clauses = match self.role {
            DataRole::Parameter { indexes: Some(loops), .. } if !loops.sparse => loops.clauses.as_slice(),
            _ => &[],
        };
        (0..clauses.len())
            .filter(|&dimension| clauses[dimension].source.slot() == Some(enumeration))
            .collect()
    }
}

/// The model's top-level names, in order.
pub(super) struct Declarations<'a> {
    program: &'a Program,
    by_name: IndexMap<&'a str, Declaration<'a>>,
    /// Only parameters and enums.
    by_folded: FxHashMap<String, Vec<Declaration<'a>>>,
    listed: Arc<FxHashSet<String>>,
}

impl<'a> Declarations<'a> {
    pub(super) fn of(program: &'a Program, sources: &Sources) -> Self {
        let sound = program.statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Enum { slot, members, open } => {
                Some((*slot, DataRole::Enum { members, open: *open }))
            }
            StatementKind::Param { slot, indexes, ty, default } => Some((
                *slot,
                DataRole::Parameter { indexes: indexes.as_ref(), ty, has_default: default.is_some() },
            )),
            StatementKind::Var { slot, indexes, .. } => {
                Some((*slot, DataRole::Variable { indexes: indexes.as_ref() }))
            }
            StatementKind::Let { pattern: Pattern::Bind(slot), .. } => Some((*slot, DataRole::Definition)),
            _ => None,
        });
        // A faulty statement leaves only its name behind, so the keyword in front tells what it was.
        let slots = (0..program.names.len() as u32).map(SlotId);
        let faulty = slots.filter(|&slot| follows_data_keyword(program.name(slot).span, sources));
        let mut by_name = IndexMap::new();
        for (slot, role) in sound.chain(faulty.map(|slot| (slot, DataRole::Faulty))) {
            let name = program.name(slot);
            by_name.entry(name.text.as_str()).or_insert(Declaration { slot, name, role });
        }
        let (mut by_folded, mut listed) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for &declared in by_name.values().filter(|declared| declared.takes_data()) {
            by_folded.entry(folded(&declared.name.text)).or_default().push(declared);
            if let DataRole::Enum { members, .. } = declared.role {
                listed.extend(members.iter().map(|member| folded(member)));
            }
        }
        Self { program, by_name, by_folded, listed: Arc::new(listed) }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Declaration<'a>> {
        self.by_name.values().copied()
    }

    /// The parameter or enum with this name.
    pub(super) fn get(&self, name: &str) -> Option<Declaration<'a>> {
        self.by_name.get(name).copied().filter(Declaration::takes_data)
    }

    /// The parameters that a header may mean, or failing those the enums: `Shift` may head `shift`.
    /// A plural counts only where nothing else matches.
    pub(super) fn headed(&self, header: &str) -> Vec<Declaration<'a>> {
        let loose = spellings(&folded(header)).find_map(|name| self.by_folded.get(&name));
        let mut matches = loose.cloned().unwrap_or_default();
        if !matches.iter().all(Declaration::is_enum) {
            matches.retain(|it| !it.is_enum());
        }
        if matches.iter().any(|it| it.name.text == header) {
            matches.retain(|it| it.name.text == header);
        }
        matches
    }

    /// The members of all enums that the model lists, folded.
    pub(super) fn listed_members(&self) -> Arc<FxHashSet<String>> {
        self.listed.clone()
    }

    pub(super) fn name_of(&self, expr: &IrExpr) -> Option<&'a str> {
        Some(&self.program.name(expr.slot()?).text)
    }

    /// For each dimension of an array, the name of its index and that of its set.
    pub(super) fn index_names(&self, array: &Declaration<'_>) -> Vec<(Option<&'a str>, Option<&'a str>)> {
        let Some(loops) = array.loops() else { return Vec::new() };
        let names = loops.index_names(self.program);
        // A set of tuples that no pattern takes apart leaves its dimensions without names.
        let rank = array.layout().0.len();
        if names.len() == rank { names } else { vec![(None, None); rank] }
    }

    /// The candidate that an unknown name in a file may be a slip for. A unit, as in `length (days)`, is none
    /// of the name, and the shortest names are near each other by chance.
    pub(super) fn slip_of(
        &self,
        name: &str,
        is_candidate: impl Fn(&Declaration<'a>) -> bool,
    ) -> Option<Declaration<'a>> {
        let bare = name.split(['(', '[']).next()?.trim().trim_end_matches([':', '?', '*']);
        let is_comparable = |other: &str| bare.len().min(other.len()) > 2 || bare.eq_ignore_ascii_case(other);
        let candidates = self.iter().filter(|it| it.takes_data() && is_candidate(it));
        let names = candidates.map(|it| it.name.text.as_str());
        self.get(nearest(bare, names.filter(|other| is_comparable(other)))?)
    }

    pub(super) fn nearest(&self, name: &str) -> Option<Declaration<'a>> {
        self.get(nearest(name, self.by_name.keys().copied().filter(|name| self.get(name).is_some()))?)
    }

    /// Why data cannot give a name that `get` does not find.
    pub(super) fn refusal(&self, name: &str, span: Span) -> SourceError {
        match self.by_name.get(name) {
            Some(&Declaration { name: declared, role, .. }) => {
                let what = if matches!(role, DataRole::Definition) { "a `let`" } else { "a variable" };
                SourceError::NotAParameter { span, name: name.to_owned(), what, declaration: declared.span }
            }
            _ => match self.nearest(name) {
                Some(near) => near.misspelt_as(name, span),
                None => SourceError::UnknownName { span, name: shortened(name) },
            },
        }
    }
}

fn follows_data_keyword(name: Span, sources: &Sources) -> bool {
    let before = sources.text(name.file)[..name.start as usize].trim_end();
    ["param", "enum"].iter().any(|keyword| before.ends_with(keyword))
}
