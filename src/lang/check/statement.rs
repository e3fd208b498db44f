//! Checks statements and blocks.

use super::error::{CheckError, Need};
use super::ir::{IrExpr, Statement, StatementKind, Type};
use super::loops::Header;
use super::scope::declared_names;
use super::typed::Typed;
use super::{Checked, Checker, Sightings, StatementContext, all};
use crate::base::diagnostic::{Reported, Span};
use crate::lang::syntax::ast::AstStatementKind as Written;
use crate::lang::syntax::ast::{AstExpr, AstStatement, Declarator, Ident};
use crate::lang::what_if::Amendments;

fn label_text(label: &Option<Ident>) -> Option<String> {
    label.as_ref().map(|label| label.text.clone())
}

/// The keyword of a statement that cannot stand in a block.
fn outermost_keyword(kind: &Written) -> Option<&'static str> {
    Some(match kind {
        Written::Enum { .. } => "enum",
        Written::Param { .. } => "param",
        Written::Var { .. } => "var",
        Written::Def { .. } => "def",
        Written::Objective { maximize: true, .. } => "maximize",
        Written::Objective { maximize: false, .. } => "minimize",
        Written::Solve { .. } => "solve",
        Written::Output { .. } => "output",
        Written::Include { .. } => "include",
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, written: &'a [AstStatement]) -> Vec<Statement> {
        let mut checked = Vec::new();
        for statement in written {
            let span = statement.span;
            match (&statement.kind, outermost_keyword(&statement.kind)) {
                (kind, Some(keyword)) if !self.scopes.is_global() => {
                    self.fail(span, CheckError::InsideBlock(keyword));
                    self.doubt(declared_names(kind));
                }
                (kind @ (Written::Factor { .. } | Written::Require { .. }), _) if self.in_collection_loop => {
                    let keyword = if matches!(kind, Written::Factor { .. }) { "factor" } else { "require" };
                    self.fail(span, CheckError::InsideCollectionLoop(keyword));
                }
                (Written::Param { declared, ty, default }, _) => {
                    for each in declared {
                        let kind = self.part(|this| this.param(each, ty, default.as_ref()));
                        checked.extend(kind.map(|kind| Statement { kind, span }));
                    }
                }
                (Written::Var { declared, collection, domain }, _) => {
                    for each in declared {
                        let kind = self.part(|this| this.variable(each, *collection, domain.as_ref()));
                        checked.extend(kind.map(|kind| Statement { kind, span }));
                    }
                }
                (kind, _) => {
                    let kind = self.part(|this| this.statement(kind, span));
                    checked.extend(kind.map(|kind| Statement { kind, span }));
                }
            }
        }
        checked
    }

    /// Checks a statement or a block's header, and then what was found in it as a whole.
    fn part<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let result = check(self).and_then(|checked| self.settle_members().map(|()| checked));
        self.place = StatementContext::Model;
        self.findings = Sightings::default();
        result
    }

    /// Notes if what has been checked of this statement, and of the headers around it, reads no data.
    pub(super) fn note_independence(&mut self, span: Span) {
        self.program
            .same_for_any_data
            .extend((!self.findings.reads_data && !self.in_data_branch).then_some(span));
    }

    /// Adds what the run asks beside the model, after all its statements.
    pub(super) fn amend(&mut self, amendments: &Amendments) {
        for condition in &amendments.with {
            let span = condition.span;
            let checked = self.part(|this| this.condition(condition));
            let rule = checked.map(|it| Statement {
                kind: StatementKind::Constraint { name: None, condition: it.expr },
                span,
            });
            self.program.statements.extend(rule);
        }
        let question = amendments.question.as_ref().map(|it| self.part(|this| this.condition(it)));
        self.program.question = question.and_then(Result::ok).map(|it| it.expr);
        amendments.without.iter().for_each(|label| self.drop_label(label));
    }

    /// Notes a statement that could not be checked, so that nothing which it may have provided is missed.
    fn doubt<'n>(&mut self, names: impl IntoIterator<Item = &'n Ident>) {
        self.scopes.doubtful.extend(names.into_iter().map(|name| name.text.clone()));
        self.goals.counted.insert(None);
        self.has_faulty_statement = true;
    }

    /// An error also stands for a statement that leaves nothing to compile.
    fn statement(&mut self, kind: &'a Written, span: Span) -> Checked<StatementKind> {
        match kind {
            Written::Enum { name, members, open } => self.enumeration(name, members, *open),
            Written::Param { .. } | Written::Var { .. } => {
                unreachable!("each name is a statement of its own")
            }
            Written::Let { pattern, indexes, value } => self.definition(pattern, indexes.as_ref(), value),
            Written::Def { name, arguments, body } => {
                self.define(name, arguments, body);
                Err(Reported)
            }
            Written::Require { condition, message } => self.require(condition, message.as_ref()),
            Written::Constraint { label, condition } => {
                let condition = self.condition(condition)?.expr;
                self.lint_rule(&condition);
                self.note_independence(span);
                Ok(StatementKind::Constraint { name: label_text(label), condition })
            }
            Written::Prefer { label, condition, price } => {
                let condition = self.condition(condition);
                let price = price.as_ref().map(|price| self.quantity(price)).transpose()?;
                if price.as_ref().is_some_and(|it| it.ty == Type::Real) {
                    self.goals.real.extend([None, label_text(label)]);
                }
                let price = price.map(|it| it.expr);
                Ok(StatementKind::Prefer { name: label_text(label), condition: condition?.expr, price })
            }
            Written::Factor { label, weight } => {
                self.goals.factor.get_or_insert(span);
                let weight = self.number(weight)?.expr;

                Ok(StatementKind::Factor { name: label_text(label), weight })
            }
            Written::Objective { maximize, value } => self.objective(*maximize, value, span),
            Written::Solve { all: every, over } => {
                let over = all(over.iter().map(|name| self.decision(name)));
                self.note_solve(span)?;
                Ok(StatementKind::Solve { all: *every, over: over? })
            }
            Written::Output { declared, value } => self.output(declared, value),
            Written::For { loops, body } => self.scoped(|this| {
                let (outside, loops) =
                    (this.in_collection_loop, this.part(|this| this.loops(loops, Header::Block)));
                this.in_collection_loop |= loops.as_ref().is_ok_and(|it| it.is_over_collection);
                let body = this.block(body);
                this.in_collection_loop = outside;
                Ok(StatementKind::For { loops: loops?.loops, body })
            }),
            Written::If { branches, otherwise } => {
                let outside = self.in_data_branch;
                let branches = all(branches.iter().map(|(condition, body)| {
                    let condition = self.part(|this| {
                        let condition = this.constant_as(condition, &Type::Bool, Need::BlockCondition);
                        this.in_data_branch |= this.findings.reads_data;
                        condition
                    });
                    let body = self.block(body);
                    Ok((condition?, body))
                }));
                let otherwise = self.block(otherwise);
                self.in_data_branch = outside;
                Ok(StatementKind::If { branches: branches?, otherwise })
            }
            Written::Empty | Written::Include { .. } => Err(Reported),
            Written::Faulty { names } => {
                self.doubt(names);
                Err(Reported)
            }
            Written::FaultyBlock { names, body } => self.faulty_block(names, body),
        }
    }

    /// An integer or a real.
    fn quantity(&mut self, value: &AstExpr) -> Checked<Typed> {
        let value = self.value(value)?;
        self.as_quantity(value)
    }

    fn as_quantity(&mut self, value: Typed) -> Checked<Typed> {
        if value.ty == Type::Real { Ok(value) } else { self.convert(value, &Type::Int) }
    }

    fn constant_as(&mut self, value: &AstExpr, ty: &Type, need: Need) -> Checked<IrExpr> {
        let value = self.value_as(value, ty)?;
        Ok(self.constant(value, need)?.expr)
    }

    fn require(&mut self, condition: &AstExpr, message: Option<&AstExpr>) -> Checked<StatementKind> {
        let condition = self.constant_as(condition, &Type::Bool, Need::Require);
        let message = message.map(|message| self.constant_as(message, &Type::Str, Need::Text)).transpose()?;
        Ok(StatementKind::Require { condition: condition?, message })
    }

    fn objective(&mut self, maximize: bool, value: &AstExpr, span: Span) -> Checked<StatementKind> {
        self.goals.objective.get_or_insert((span, if maximize { "maximize" } else { "minimize" }));
        self.place = StatementContext::Objective;
        let is_moment = |it: &Typed| matches!(it.ty, Type::Calendar(_));
        let value =
            self.value(value).and_then(|it| if is_moment(&it) { Ok(it) } else { self.as_quantity(it) });
        self.goals.counted.extend(self.findings.penalties.drain(..).chain(value.is_err().then_some(None)));
        Ok(StatementKind::Objective { maximize, value: value?.expr })
    }

    fn output(&mut self, declared: &Declarator, value: &AstExpr) -> Checked<StatementKind> {
        self.place = StatementContext::Output;
        let unique = self.note_output(&declared.name);
        let (indexes, value) = self.indexed(declared.indexes.as_ref(), |this, _| this.value(value))?;
        unique?;
        let name = declared.name.text.clone();
        Ok(StatementKind::Output {
            name,
            ty: indexes.type_of(value.ty),
            indexes: indexes.loops,
            value: value.expr,
        })
    }

    fn block(&mut self, body: &'a [AstStatement]) -> Vec<Statement> {
        let first_slot = self.facts.len();
        let checked = self.scoped(|this| this.statements(body));
        self.lint_block(body, first_slot);
        checked
    }

    fn faulty_block(&mut self, names: &[Ident], body: &'a [AstStatement]) -> Checked<StatementKind> {
        self.scoped(|this| {
            let distinct: indexmap::IndexMap<&str, &Ident> =
                names.iter().map(|name| (name.text.as_str(), name)).collect();
            for name in distinct.values() {
                this.declare_faulty(name);
            }
            this.block(body);
        });
        Err(Reported)
    }
}
