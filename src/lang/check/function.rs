//! Checks `def`s: once where they stand, and again for each kind of call.

use rustc_hash::FxHashMap;

use super::builtin;
use super::error::{CheckError, CheckLimit};
use super::goal::Counted;
use super::ir::{Builtin, DefInstance, ExprKind, Type};
use super::scope::NameMap;
use super::typed::{Traits, Typed, expressions};
use super::{Checked, Checker, Sightings, StatementContext, SymbolRole, all};
use crate::base::diagnostic::{Diag, Reported, Span};
use crate::lang::syntax::ast::{AstExpr, Ident};

#[derive(Default)]
pub(super) struct Functions<'a> {
    definitions: NameMap<Def<'a>>,
    instances: FxHashMap<InstanceKey, Checked<Instance>>,
    /// The calls whose bodies are being checked, outermost first.
    calls: Vec<Ident>,
    /// The function being declared, and the greatest height among those that it calls.
    declaring: Option<(&'a Ident, usize)>,
}

#[derive(Clone, Copy)]
struct Def<'a> {
    name: &'a Ident,
    arguments: &'a [Ident],
    /// An error if the body is wrong whatever the arguments.
    body: Checked<&'a AstExpr>,
    /// The length of the longest chain of calls that starts with this function.
    height: usize,
}

/// Everything about a call that the check of the body depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct InstanceKey {
    definition: Span,
    arguments: Vec<(Type, Traits)>,
    place: StatementContext,
}

#[derive(Clone)]
struct Instance {
    function: usize,
    ty: Type,
    traits: Traits,
    reads_data: bool,
    penalties: Vec<Counted>,
}

impl Functions<'_> {
    /// Labels the calls that led to an error in a body: the one in the model, and the last.
    pub(super) fn with_calls(&self, diagnostic: Diag) -> Diag {
        let calls = self.calls.first().into_iter().chain(self.calls.iter().skip(1).next_back());
        calls.fold(diagnostic, |diagnostic, call| {
            diagnostic.label(call.span, format!("in this call of `{}`", call.text))
        })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn is_function(&self, name: &str) -> bool {
        self.functions.definitions.contains_key(name) || builtin::find(name).is_some()
    }

    /// Checks all that does not depend on the arguments, in the place that allows the most.
    pub(super) fn define(&mut self, name: &'a Ident, arguments: &'a [Ident], body: &'a AstExpr) {
        let errors_before = self.diagnostics.len();
        self.functions.declaring = Some((name, 0));
        self.place = StatementContext::Output;
        self.scoped(|this| {
            for argument in arguments {
                this.declare_faulty(argument);
            }
            this.expression(body).and_then(|_| this.settle_members()).is_ok()
        });
        let height = self.functions.declaring.take().map_or(0, |(_, height)| height) + 1;
        if let Some(first) = self.functions.definitions.get(&name.text) {
            self.redeclared(name, first.name.span);
        } else if builtin::find(&name.text).is_some_and(|it| !it.may_be_hidden()) {
            self.fail(name.span, CheckError::BuiltinRedefined(name.text.clone()));
        } else if height == CheckLimit::Calls.most() + 1 {
            self.fail(name.span, CheckError::Beyond(CheckLimit::Calls));
        }
        let sound = self.diagnostics.len() == errors_before && height <= CheckLimit::Calls.most();
        let body = if sound { Ok(body) } else { Err(Reported) };
        self.functions.definitions.insert(name.text.clone(), Def { name, arguments, body, height });
    }

    pub(super) fn call(&mut self, name: &Ident, arguments: &[AstExpr], span: Span) -> Checked<Typed> {
        let definition = self.functions.definitions.get(&name.text).copied();
        definition.into_iter().for_each(|it| self.note_use(name.span, it.name.span));
        self.lint_call(name, arguments);
        if builtin::find(&name.text) == Some(Builtin::Penalty) {
            return self.penalty(arguments, span);
        }
        let count = arguments.len();
        // A rewrite of the whole call mends the calls inside it too.
        if !self.is_function(&name.text) && self.translated(span).is_some_and(|(_, whole)| whole) {
            return Err(self.unknown_function(name, count, span));
        }
        let arguments = all(arguments.iter().map(|argument| self.expression(argument)));
        match (definition, builtin::find(&name.text)) {
            (Some(definition), _) => {
                if let Some((_, height)) = &mut self.functions.declaring {
                    *height = definition.height.max(*height);
                }
                self.call_defined(definition, name, arguments?, span)
            }
            (None, Some(builtin)) => self.call_builtin(builtin, arguments?, span),
            (None, None) => Err(self.unknown_function(name, count, span)),
        }
    }

    fn unknown_function(&mut self, name: &Ident, arguments: usize, call: Span) -> Reported {
        let text = name.text.clone();
        let error = if self.functions.declaring.is_some_and(|(declared, _)| declared.text == text) {
            CheckError::Recursive(text)
        } else if self.is_partial || self.scopes.doubtful.contains(&text) {
            return Reported;
        } else if let Some(&declared) = self.scopes.functions_anywhere.get(&text) {
            CheckError::UsedBeforeDeclaration { name: text, declared }
        } else if let Some(slot) = self.scopes.find(&text) {
            let written = self.written(Span { start: name.span.end, ..call });
            let inner = written
                .split_once('(')
                .and_then(|(_, rest)| rest.rsplit_once(')'))
                .map_or("...", |(inner, _)| inner);
            let help = match self.program.name(slot).ty {
                Type::Array { .. } => format!("write `{text}[{inner}]` for an element"),
                Type::Int | Type::Real => format!("write `{text} * ({inner})` for a product"),
                _ => format!("remove the parentheses, or define a function with `def {text}(x) = ...;`"),
            };
            CheckError::ValueAsFunction { name: text, help }
        } else {
            let defined =
                self.functions.definitions.iter().filter(|(_, each)| each.arguments.len() == arguments);
            let help = self
                .suggest(&text, defined.map(|(name, _)| name.as_str()))
                .or_else(|| self.translated(call).map(|(help, _)| help))
                .or_else(|| self.suggest(&text, builtin::names(arguments)));
            CheckError::UnknownFunction { name: text, help }
        };
        // As with values, a missing function is one mistake however often it is called.
        if self.scopes.missing.insert(format!("{}()", name.text)) {
            self.fail(name.span, error)
        } else {
            Reported
        }
    }

    fn call_defined(
        &mut self,
        definition: Def,
        call: &Ident,
        arguments: Vec<Typed>,
        span: Span,
    ) -> Checked<Typed> {
        definition.body?;
        if arguments.len() != definition.arguments.len() {
            let names: Vec<&str> =
                definition.arguments.iter().map(|argument| argument.text.as_str()).collect();
            let usage = format!("{}({})", call.text, names.join(", "));
            let error = CheckError::ArgumentCount { name: call.text.clone(), given: arguments.len(), usage };
            return Err(self.report(error.into_diagnostic(span).label(definition.name.span, "defined here")));
        }
        let kinds = arguments.iter().map(|argument| (argument.ty.clone(), argument.traits.clone())).collect();
        let signature = InstanceKey { definition: definition.name.span, arguments: kinds, place: self.place };
        let instance = match self.functions.instances.get(&signature) {
            Some(known) => known.clone(),
            None if self.functions.instances.len() >= CheckLimit::Instances.most() => {
                let outermost = self.functions.calls.first().unwrap_or(call).span;
                return Err(self.fail(outermost, CheckError::Beyond(CheckLimit::Instances)));
            }
            None => {
                let instance = self.instantiate(definition, call, &signature);
                self.functions.instances.insert(signature, instance.clone());
                instance
            }
        }?;
        self.findings.penalties.extend(instance.penalties);
        self.findings.reads_data |= instance.reads_data;
        let kind = ExprKind::Call(instance.function, expressions(arguments));
        Ok(Typed::new(kind, span, instance.ty, instance.traits))
    }

    /// Checks the body for one signature, out of sight of the caller's local names.
    fn instantiate(&mut self, definition: Def, call: &Ident, signature: &InstanceKey) -> Checked<Instance> {
        let outer_locals = std::mem::take(&mut self.scopes.locals);
        let outer_findings = std::mem::take(&mut self.findings);
        self.functions.calls.push(call.clone());
        let checked = self.scoped(|this| {
            let arguments = definition.arguments.iter().zip(signature.arguments.iter().cloned());
            let slots = all(
                arguments.map(|(name, (ty, traits))| this.declare(name, SymbolRole::Binding, ty, traits))
            )?;
            let body = this.expression(definition.body?)?;
            this.settle_members().map(|()| (slots, body))
        });
        self.functions.calls.pop();
        self.scopes.locals = outer_locals;
        let Sightings { reads_data, mut penalties, .. } =
            std::mem::replace(&mut self.findings, outer_findings);
        let (arguments, Typed { expr, ty, traits }) = checked?;
        let function = self.program.functions.len();
        self.program.functions.push(DefInstance { arguments, body: expr });
        penalties.sort();
        penalties.dedup();
        Ok(Instance { function, ty, traits, reads_data, penalties })
    }
}
