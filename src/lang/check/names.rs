//! Declares names and resolves their uses.

use super::error::CheckError;
use super::ir::{self, ExprKind, SlotId, Type};
use super::typed::{Traits, Typed};
use super::types::settled;
use super::{Checked, Checker, Facts, StatementContext, SymbolRole};
use crate::base::diagnostic::{Reported, Span};
use crate::lang::syntax::ast::{AstExpr, AstExprKind, Ident};

impl Checker<'_> {
    /// Binds a name in the innermost scope. After a clash nobody can tell which is meant, so it is faulty.
    pub(super) fn declare(
        &mut self,
        name: &Ident,
        role: SymbolRole,
        ty: Type,
        traits: Traits,
    ) -> Checked<SlotId> {
        let slot = SlotId(self.facts.len() as u32);
        let previous = self.scopes.bind(&name.text, slot).map(|slot| self.program.name(slot).span);
        let member = self.scopes.members.get(&name.text).filter(|_| self.scopes.is_global());
        let clash = previous.or(member.map(|owners| owners[0].1));
        let role = if clash.is_some() { SymbolRole::Faulty } else { role };
        self.program.names.push(ir::Symbol { text: name.text.clone(), span: name.span, ty });
        self.facts.push(Facts {
            role,
            traits,
            uses: 0,
            reads_data: role == SymbolRole::Param || self.findings.reads_data,
        });
        match clash {
            Some(first) => Err(self.redeclared(name, first)),
            None => Ok(slot),
        }
    }

    pub(super) fn redeclared(&mut self, name: &Ident, first: Span) -> Reported {
        self.fail(name.span, CheckError::Redeclared { name: name.text.clone(), first })
    }

    pub(super) fn declare_faulty(&mut self, name: &Ident) -> Reported {
        self.declare(name, SymbolRole::Faulty, Type::Unknown, Traits::default()).err().unwrap_or(Reported)
    }

    /// Runs `check` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter();
        let result = check(self);
        self.scopes.leave();
        result
    }

    /// The slot of a name that is not a member, counted as a use.
    pub(super) fn resolve(&mut self, name: &Ident) -> Checked<SlotId> {
        let Some(slot) = self.scopes.find(&name.text) else { return Err(self.unknown_name(name)) };
        self.note_use(name.span, self.program.name(slot).span);
        let facts = &mut self.facts[slot.0 as usize];
        facts.uses += 1;
        self.findings.reads_data |= facts.reads_data;
        if facts.role == SymbolRole::Faulty { Err(Reported) } else { Ok(slot) }
    }

    pub(super) fn reference(&mut self, name: &Ident, span: Span) -> Checked<Typed> {
        if self.scopes.find(&name.text).is_none() && self.scopes.members.contains_key(&name.text) {
            return Ok(self.bare_member(name, span));
        }
        let slot = self.resolve(name)?;
        let ty = self.program.name(slot).ty.clone();
        if self.place == StatementContext::Output {
            return Ok(Typed::constant(ExprKind::Slot(slot), span, settled(&ty)));
        }

        Ok(Typed::new(ExprKind::Slot(slot), span, ty, self.facts(slot).traits.clone()))
    }

    /// Lets the members that data gives be written bare from here on.
    pub(super) fn admit_members(&mut self, owner: SlotId, members: &[String]) {
        let span = self.program.name(owner).span;
        for member in members {
            let owners = self.scopes.members.entry(member.clone()).or_default();
            owners.extend(owners.iter().all(|it| it.0 != owner).then_some((owner, span)));
        }
    }

    /// The enums that list this member before it is used. A function's body does not see later ones.
    fn owners(&self, name: &Ident) -> Vec<SlotId> {
        let owners = self.scopes.members.get(&name.text).into_iter().flatten();
        owners.filter(|(_, listed)| *listed < name.span).map(|&(owner, _)| owner).collect()
    }

    /// A member of several enums stands as its name, of unknown type, until a conversion settles it.
    fn bare_member(&mut self, name: &Ident, span: Span) -> Typed {
        if let [owner] = self.owners(name)[..] {
            self.note_member(owner, &name.text, name.span);
            return Typed::constant(ExprKind::Member(owner, name.text.clone()), span, Type::Member(owner));
        }
        self.findings.ambiguous.insert(span, name.clone());
        Typed::constant(ExprKind::Str(name.text.as_str().into()), span, Type::Unknown)
    }

    /// Reports the shared members that nothing has settled.
    pub(super) fn settle_members(&mut self) -> Checked<()> {
        let mut result = Ok(());
        for name in std::mem::take(&mut self.findings.ambiguous).into_values() {
            let enums =
                self.owners(&name).into_iter().map(|owner| self.program.name(owner).text.clone()).collect();
            result = Err(self.fail(name.span, CheckError::AmbiguousMember { name: name.text, enums }));
        }
        result
    }

    pub(super) fn qualified_member(&mut self, owner: &Ident, member: &Ident, span: Span) -> Checked<Typed> {
        let slot = self.resolve(owner)?;
        let ty = &self.program.name(slot).ty;
        if matches!(ty, Type::Tuple(parts) if parts.names.is_some()) || *ty == Type::Unknown {
            return self.reference(owner, owner.span).and_then(|record| self.part_of(record, member, span));
        } else if self.facts(slot).role != SymbolRole::Enum {
            let help = self.translated(span).map(|(help, _)| help);
            return Err(self.fail_with(owner.span, CheckError::NotAnEnum(owner.text.clone()), help));
        }
        Ok(Typed::constant(self.member(slot, &member.text, member.span)?, span, Type::Member(slot)))
    }

    fn note_member(&mut self, owner: SlotId, name: &str, span: Span) {
        let listed = self.scopes.members.get(name).into_iter().flatten().find(|it| it.0 == owner);
        if let Some(&(_, declaration)) = listed {
            self.note_use(span, declaration);
        }
    }

    pub(super) fn member(&mut self, owner: SlotId, name: &str, span: Span) -> Checked<ExprKind> {
        self.note_member(owner, name, span);
        let listed = &self.enums[&owner];
        if listed.open || listed.members.contains(name) {
            return Ok(ExprKind::Member(owner, name.to_owned()));
        }
        let help = self.suggest(name, listed.members.iter().map(String::as_str));
        let ir::Symbol { text: owner, span: declared, .. } = self.program.name(owner).clone();
        Err(self.fail(span, CheckError::UnknownMember { name: name.to_owned(), owner, declared, help }))
    }

    fn unknown_name(&mut self, name: &Ident) -> Reported {
        let text = name.text.clone();
        if self.is_partial
            || self.scopes.doubtful.contains(&text)
            || !self.scopes.missing.insert(text.clone())
        {
            return Reported;
        }
        let error = if let Some(&declared) = self.scopes.anywhere.get(&text) {
            CheckError::UsedBeforeDeclaration { name: text, declared }
        } else if let Some(&slot) = self.scopes.ended.get(&text) {
            CheckError::OutOfScope { name: text, declared: self.program.name(slot).span }
        } else {
            match self.name_help(name) {
                None if self.is_function(&text) => CheckError::FunctionAsValue(text),
                help => CheckError::UnknownName { name: text, help, open_enum: self.open_enum() },
            }
        };
        self.fail(name.span, error)
    }

    /// A set of several names that exist nowhere is one mistake: their enum is missing.
    pub(super) fn refuse_undeclared_members(&mut self, items: &[AstExpr], span: Span) -> Checked<()> {
        let scopes = &self.scopes;
        let is_new = |text: &String| {
            scopes.find(text).is_none()
                && !scopes.anywhere.contains_key(text)
                && !scopes.doubtful.contains(text)
                && !scopes.missing.contains(text)
        };
        let undeclared = items.iter().map(|item| match &item.kind {
            AstExprKind::Name(name) if is_new(&name.text) => Some(name.text.clone()),
            _ => None,
        });
        match undeclared.collect::<Option<Vec<_>>>() {
            Some(names) if names.len() > 1 && self.open_enum().is_none() => {
                self.scopes.missing.extend(names.iter().cloned());
                Err(self.fail(span, CheckError::UndeclaredMembers(names)))
            }
            _ => Ok(()),
        }
    }

    /// The first enum whose members come from the data, for a name that may be one of them.
    fn open_enum(&self) -> Option<String> {
        let open = self.enums.iter().filter(|(_, listed)| listed.open).map(|(&slot, _)| slot);
        open.min_by_key(|slot| slot.0).map(|slot| self.program.name(slot).text.clone())
    }
}
