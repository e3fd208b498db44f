//! Which declaration each name refers to.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::ir::SlotId;
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{AstStatement, AstStatementKind, Ident};

/// Ordered, so that suggestions are repeatable.
pub(super) type NameMap<T> = IndexMap<String, T, FxBuildHasher>;

#[derive(Default)]
pub(super) struct SymbolTable {
    pub(super) globals: NameMap<SlotId>,
    pub(super) locals: Locals,
    /// For each member's name, the enums that have it and where they list it.
    pub(super) members: NameMap<Vec<(SlotId, Span)>>,
    /// The first declaration of each value at the top of the model, including those not yet reached.
    pub(super) anywhere: FxHashMap<String, Span>,
    /// The same for functions.
    pub(super) functions_anywhere: FxHashMap<String, Span>,
    /// The latest declaration of each local name whose scope has ended.
    pub(super) ended: FxHashMap<String, SlotId>,
    /// Names that statements with syntax errors may have meant to declare.
    pub(super) doubtful: FxHashSet<String>,
    /// A missing declaration is one mistake, however often the name is used.
    pub(super) missing: FxHashSet<String>,
}

/// The names bound by the blocks, generators and function around an expression.
#[derive(Default)]
pub(super) struct Locals {
    /// Each name's bindings with their levels, innermost last.
    bindings: NameMap<Vec<(SlotId, usize)>>,
    /// For each open scope, the positions in `bindings` of the names that it binds.
    levels: Vec<Vec<usize>>,
}

impl SymbolTable {
    pub(super) fn new(statements: &[AstStatement]) -> Self {
        let mut scopes = Self::default();
        for statement in statements.iter().rev() {
            let is_function = matches!(statement.kind, AstStatementKind::Def { .. });
            let table = if is_function { &mut scopes.functions_anywhere } else { &mut scopes.anywhere };
            table.extend(
                declared_names(&statement.kind).into_iter().map(|name| (name.text.clone(), name.span)),
            );
        }
        scopes
    }

    pub(super) fn is_global(&self) -> bool {
        self.locals.levels.is_empty()
    }

    pub(super) fn enter(&mut self) {
        self.locals.levels.push(Vec::new());
    }

    pub(super) fn leave(&mut self) {
        for position in self.locals.levels.pop().unwrap_or_default() {
            if let Some((name, bindings)) = self.locals.bindings.get_index_mut(position)
                && let Some((slot, _)) = bindings.pop()
            {
                self.ended.insert(name.clone(), slot);
            }
        }
    }

    /// Binds a name in the innermost scope, and gives the slot that it had there before.
    pub(super) fn bind(&mut self, name: &str, slot: SlotId) -> Option<SlotId> {
        let level = self.locals.levels.len();
        let Some(bound) = self.locals.levels.last_mut() else {
            return self.globals.insert(name.to_owned(), slot);
        };
        let entry = self.locals.bindings.entry(name.to_owned());
        bound.push(entry.index());
        let bindings = entry.or_default();
        let previous = bindings.last().filter(|&&(_, bound_at)| bound_at == level).map(|&(slot, _)| slot);
        bindings.push((slot, level));
        previous
    }

    pub(super) fn find(&self, name: &str) -> Option<SlotId> {
        let local = self.locals.bindings.get(name).and_then(|bindings| bindings.last());
        local.map(|&(slot, _)| slot).or_else(|| self.globals.get(name).copied())
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = &str> {
        let locals = self.locals.bindings.iter().filter(|(_, bindings)| !bindings.is_empty());
        locals.map(|(name, _)| name).chain(self.globals.keys()).chain(self.members.keys()).map(String::as_str)
    }
}

pub(super) fn declared_names(statement: &AstStatementKind) -> Vec<&Ident> {
    match statement {
        AstStatementKind::Enum { name, members, .. } => members.iter().chain([name]).collect(),
        AstStatementKind::Param { declared, .. } | AstStatementKind::Var { declared, .. } => {
            declared.iter().map(|each| &each.name).collect()
        }
        AstStatementKind::Let { pattern, .. } => pattern.names(),
        AstStatementKind::Def { name, .. } => vec![name],
        _ => Vec::new(),
    }
}
