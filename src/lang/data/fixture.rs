//! Runs data against a model, for tests.

use std::sync::Arc;

use super::{Data, DataInputs, DataType, ParamSpec};
use crate::base::diagnostic::{Diag, Reported, Sources, Span};
use crate::base::input::Input;
use crate::lang::check::ir::{
    ExprKind, IfUndefined, IrExpr, LoopClause, Loops, ParamType, Pattern, Program, SlotId, Statement,
    StatementKind, Symbol, Type,
};
use crate::lang::value::{Enumeration, Set, Shape, Val};

#[derive(Default)]
pub(super) struct Fixture {
    program: Program,
    sources: Sources,
    pub(super) data: Data,
    pub(super) diagnostics: Vec<Diag>,
}

impl Fixture {
    /// Adds a name with no statement, as a faulty statement leaves it.
    pub(super) fn name(&mut self, keyword: &str, name: &str, ty: Type) -> SlotId {
        let text = format!("{keyword} {name}");
        let span = Span::new(self.sources.add("model.csp", text.clone()), keyword.len() + 1, text.len());
        self.program.names.push(Symbol { text: name.to_owned(), span, ty });
        SlotId(self.program.names.len() as u32 - 1)
    }

    fn state(&mut self, slot: SlotId, kind: StatementKind) -> SlotId {
        self.program.statements.push(Statement { kind, span: self.program.name(slot).span });
        slot
    }

    pub(super) fn enumeration(&mut self, name: &str, members: &[&str], open: bool) -> SlotId {
        let slot = SlotId(self.program.names.len() as u32);
        self.name("enum", name, Type::Set(Box::new(Type::Member(slot))));
        let members = members.iter().map(|&member| member.to_owned()).collect();
        self.state(slot, StatementKind::Enum { slot, members, open })
    }

    /// Data takes types from the names and from `ParamSpec`, so the statement's own type does not matter.
    pub(super) fn parameter(&mut self, name: &str, indexes: &[Type], element: Type) -> SlotId {
        let array = Type::Array { indexes: indexes.to_vec(), element: Box::new(element.clone()) };
        let slot = self.name("param", name, if indexes.is_empty() { element } else { array });
        let span = self.program.name(slot).span;
        let clause = |index: &Type| {
            let kind =
                if let Type::Member(of) = index { ExprKind::Slot(*of) } else { ExprKind::Set(Vec::new()) };
            let source = IrExpr { kind, span, if_undefined: IfUndefined::Error };
            LoopClause { pattern: Pattern::Ignore, source, filter: None, is_over_collection: false }
        };
        let loops = Loops { clauses: indexes.iter().map(clause).collect(), sparse: false, span };
        let indexes = (!indexes.is_empty()).then_some(loops);
        self.state(slot, StatementKind::Param { slot, indexes, ty: ParamType::Int, default: None })
    }

    pub(super) fn load(&mut self, files: &[&str], defines: &[&str]) {
        let file = |&text: &&str| Input::Text { name: "data.json".to_owned(), text: text.to_owned() };
        let defines = defines.iter().map(|&define| define.to_owned()).collect();
        let inputs = DataInputs { defines, files: files.iter().map(file).collect(), ..DataInputs::default() };
        self.diagnostics.clear();
        self.data = Data::load(&self.program, &inputs, &mut self.sources, &mut self.diagnostics);
    }

    pub(super) fn members(&self, slot: SlotId) -> Result<Option<String>, Reported> {
        Ok(self.data.members(slot)?.map(|members| members.join(" ")))
    }

    /// The elements, with `_` for a default; or `absent`; or what has been reported.
    pub(super) fn read(
        &mut self,
        slot: SlotId,
        shape: Option<&Shape>,
        kinds: &[DataType],
        has_default: bool,
    ) -> String {
        let wanted = ParamSpec { slot, shape, kinds, has_default };
        let show = |value: &Option<Val>| value.as_ref().map_or("_".to_owned(), Val::quoted);
        match self.data.parameter(&wanted, &self.sources, &mut self.diagnostics) {
            Ok(Some(values)) => values.iter().map(show).collect::<Vec<_>>().join(" "),
            Ok(None) => "absent".to_owned(),
            Err(Reported) => self.reports(),
        }
    }

    /// The code of each diagnostic, with the text that it points at.
    pub(super) fn reports(&self) -> String {
        let report = |diagnostic: &Diag| {
            format!("{} at {}", diagnostic.code.0, self.sources.snippet(diagnostic.labels[0].span))
        };
        self.diagnostics.iter().map(report).collect::<Vec<_>>().join("; ")
    }
}

pub(super) fn members_of(name: &str, members: &[&str]) -> Arc<Set> {
    let members = members.iter().map(|&member| member.to_owned()).collect();
    Arc::new(Set::all_members(Arc::new(Enumeration { name: name.to_owned(), members })))
}

pub(super) fn range(low: i64, high: i64) -> Arc<Set> {
    Arc::new(Set::range(low, high))
}
