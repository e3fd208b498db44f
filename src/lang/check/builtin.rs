//! The built-in functions: their names, and the checks of all but the global constraints.

use super::error::{CheckError, Need};
use super::ir::{Builtin, ExprKind, Type};
use super::operator::arithmetic_type;
use super::typed::{Traits, Typed, expressions};
use super::types::{advice, element_of, is_number, is_ordered, list_of, set_of};
use super::{Checked, Checker, SymbolRole, all};
use crate::base::diagnostic::Span;

pub(super) fn find(name: &str) -> Option<Builtin> {
    let is_named = |usage: &str| usage.strip_prefix(name).is_some_and(|rest| rest.starts_with('('));
    Builtin::ROWS.iter().find(|(_, (usage, ..))| is_named(usage)).map(|row| row.0)
}

pub(crate) fn name_in(usage: &str) -> &str {
    usage.split('(').next().unwrap_or(usage)
}

/// Whether its first argument may have optional items.
fn takes_optional_items(builtin: Builtin) -> bool {
    use Builtin::{AllDifferent, Cumulative, NoOverlap, NoOverlap2d};
    builtin.is_aggregate() || matches!(builtin, AllDifferent | NoOverlap | NoOverlap2d | Cumulative)
}

/// Those that take this many arguments.
pub(super) fn names<'n>(arguments: usize) -> impl Iterator<Item = &'n str> {
    Builtin::ROWS
        .iter()
        .filter(move |(_, (_, counts, _))| counts.contains(&arguments))
        .map(|(_, (usage, ..))| name_in(usage))
}

/// The checked arguments of a call, and the type of its result.
pub(super) type Signature = (Vec<Typed>, Type);

impl Checker<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: Vec<Typed>,
        span: Span,
    ) -> Checked<Typed> {
        let (usage, counts, _) = builtin.row();
        if !counts.contains(&arguments.len()) || (builtin == Builtin::Legs && arguments.len() == 2) {
            let (name, usage) = (name_in(usage).to_owned(), (*usage).to_owned());
            let help = match &arguments[..] {
                [first, .., last] if builtin == Builtin::Count && first.ty == Type::Bool => {
                    Some(format!("write `count([{}])`", self.written(first.expr.span.to(last.expr.span))))
                }
                _ => self.translated(span).map(|(help, _)| help),
            };
            let error = CheckError::ArgumentCount { name, given: arguments.len(), usage };
            return Err(self.fail_with(span, error, help));
        }
        let several = matches!(builtin, Builtin::Min | Builtin::Max) && arguments.len() > 1;
        let mut arguments = all(arguments.into_iter().enumerate().map(|(at, argument)| {
            let takes_items = at == 0 && !several && takes_optional_items(builtin);
            let argument = if takes_items { self.as_items(argument)? } else { argument };
            let allowed =
                (takes_items || (builtin, at) == (Builtin::Connected, 1)) && argument.traits.optional;
            if allowed { Ok(argument) } else { self.plain(argument) }
        }))?;
        if several {
            arguments = vec![self.list(arguments, span)?];
        }
        let (arguments, ty) = self.signature(builtin, arguments)?;
        let traits = match builtin {
            Builtin::Size if matches!(arguments[0].ty, Type::Collection(..)) => Traits::varying(true),
            Builtin::Size | Builtin::Indexes if arguments[0].ty != Type::Str => {
                Traits::varying(arguments[0].traits.chosen)
            }
            Builtin::Reverse => arguments[0].traits.clone(),
            Builtin::Sort => Traits { chosen: arguments[0].traits.chosen, ..Traits::computed(&arguments) },

            _ => Traits::computed(&arguments),
        };
        Ok(Typed::new(ExprKind::Builtin(builtin, expressions(arguments), ty.clone()), span, ty, traits))
    }

    fn signature(&mut self, builtin: Builtin, mut arguments: Vec<Typed>) -> Checked<Signature> {
        let on_collection = arguments.iter().any(|it| matches!(it.ty, Type::Collection(..)));
        let ty = match builtin {
            Builtin::Size if on_collection || arguments[0].ty == Type::Str => Type::Int,
            Builtin::Union | Builtin::Intersection | Builtin::Difference if on_collection => {
                return self.set_operation(arguments);
            }
            Builtin::Subset => return self.subset(arguments),
            Builtin::Disjoint | Builtin::Partition => {
                self.expect_collections(&arguments[0]).map(|()| Type::Bool)?
            }
            Builtin::First | Builtin::Last | Builtin::Position | Builtin::Legs => {
                return self.sequence_function(builtin, arguments);
            }
            Builtin::Sum | Builtin::Product => {
                arithmetic_type(self.elements(&arguments[0], "numbers", is_number)?)
            }
            Builtin::Min | Builtin::Max => {
                let element = self.single_values(&arguments[0])?;
                let ty = if *element == Type::Bool { Type::Int } else { element.clone() };
                return Ok((vec![self.convert_elements(arguments.remove(0), ty.clone())?], ty));
            }
            Builtin::Count => self.conditions(&arguments[0]).map(|()| Type::Int)?,
            Builtin::Forall | Builtin::Exists => self.conditions(&arguments[0]).map(|()| Type::Bool)?,
            Builtin::CountDistinct => self.single_values(&arguments[0]).map(|_| Type::Int)?,
            Builtin::Size => self.elements(&arguments[0], "values", |_| true).map(|_| Type::Int)?,
            Builtin::Indexes => self.index_set_type(&arguments[0])?,
            Builtin::Union | Builtin::Intersection | Builtin::Difference => {
                let sets = all(arguments.into_iter().map(|set| self.constant_set(set, Need::Set)))?;
                return self.unified(sets);
            }
            Builtin::Ord => self.member_type(&arguments[0]).map(|_| Type::Int)?,
            Builtin::Next | Builtin::Prev => self.member_type(&arguments[0])?,
            Builtin::Abs => self.expect_number(&arguments[0]).map(|()| arithmetic_type(&arguments[0].ty))?,
            Builtin::Round if arguments.len() == 2 => {
                let digits = arguments.remove(1);
                self.expect_number(&arguments[0])?;
                let digits = self.convert(digits, &Type::Int)?;
                arguments.push(self.constant(digits, Need::Digits)?);
                Type::Real
            }
            Builtin::Round | Builtin::Floor | Builtin::Ceil => {
                self.expect_number(&arguments[0]).map(|()| Type::Int)?
            }
            Builtin::Sqrt | Builtin::Exp | Builtin::Log => {
                self.expect_number(&arguments[0]).map(|()| Type::Real)?
            }
            Builtin::Reverse => list_of(self.elements(&arguments[0], "values", |_| true)?.clone()),
            Builtin::Sort => {
                let element = self.single_values(&arguments[0])?;
                let ty = if *element == Type::Bool { Type::Int } else { element.clone() };
                return Ok((vec![self.convert_elements(arguments.remove(0), ty.clone())?], list_of(ty)));
            }
            Builtin::Argmin | Builtin::Argmax => self.ranked_index(builtin, &arguments[0])?,
            Builtin::Int if is_number(&arguments[0].ty) && arguments[0].ty != Type::Unknown => {
                let help = match arguments[0].ty {
                    Type::Bool => "write `($x)`: a condition counts as 0 or 1 as it is",
                    _ => "`int` reads digits from a string; write `floor($x)` or `round($x)` for a number",
                };
                return Err(self.mismatch(&arguments[0], "a string", help));
            }
            Builtin::Join | Builtin::Chars | Builtin::Split | Builtin::Int => {
                return self.text_function(builtin, arguments);
            }
            Builtin::Cycle => return self.cycle(arguments),
            _ if builtin.is_of_calendar() => return self.calendar_function(builtin, arguments),
            _ => return Ok((self.global(builtin, arguments)?, Type::Bool)),
        };
        Ok((arguments, ty))
    }

    /// The element type of a set or an array whose elements are of the kind that `accepts` tests for.
    pub(super) fn elements<'t>(
        &mut self,
        xs: &'t Typed,
        kind: &str,
        accepts: fn(&Type) -> bool,
    ) -> Checked<&'t Type> {
        let help = match element_of(&xs.ty) {
            Some(element) if accepts(element) => return Ok(element),
            None if matches!(xs.ty, Type::Collection(..)) => {
                "variables decide how many elements it has; say it of each, as in `forall(a < b for (a, b) in legs($x))`"
            }
            Some(Type::Array { .. } | Type::Collection(..)) => {
                "loop over the inner lists too, as in `v for row in rows, v in row`"
            }
            Some(_) if kind == "conditions" => "test each element, as in `v > 0 for v in $x`",
            Some(element) => advice(element, &Type::Int),
            None if xs.ty == Type::Str => "`chars(s)` gives a list of a string's characters",
            None if matches!(xs.expr.kind, ExprKind::Slot(slot) if self.facts(slot).role == SymbolRole::Binding) => {
                "pass an array, a list or a generator; a loop over an array gives single elements, so take a row as `a[r, _]`"
            }
            None => {
                "pass a whole array, a list such as `[a, b]`, or a generator such as `x[i] for i in 1..n`"
            }
        };
        Err(self.mismatch(xs, format!("an array, a set or a generator of {kind}"), help))
    }

    pub(super) fn single_values<'t>(&mut self, xs: &'t Typed) -> Checked<&'t Type> {
        self.elements(xs, "numbers, members or strings", is_ordered)
    }

    pub(super) fn conditions(&mut self, xs: &Typed) -> Checked<()> {
        self.elements(xs, "conditions", |element| matches!(element, Type::Bool | Type::Unknown)).map(|_| ())
    }

    fn ranked_index(&mut self, builtin: Builtin, array: &Typed) -> Checked<Type> {
        self.single_values(array)?;
        match &array.ty {
            Type::Array { indexes, .. } if indexes.len() == 1 => Ok(indexes[0].clone()),
            Type::Unknown => Ok(Type::Unknown),
            _ => {
                let expected = format!("a one-dimensional array for `{}`", name_in(builtin.row().0));
                Err(self.mismatch(
                    array,
                    expected,
                    "take a row, as in `$x[r, _]`, or make a list, as in `[v for v in $x]`",
                ))
            }
        }
    }

    pub(super) fn index_set_type(&mut self, array: &Typed) -> Checked<Type> {
        match &array.ty {
            Type::Array { indexes, .. } if indexes.len() == 1 => Ok(set_of(indexes[0].clone())),
            Type::Array { indexes, .. } => Ok(set_of(Type::Tuple(indexes.iter().cloned().collect()))),
            Type::Unknown => Ok(set_of(Type::Unknown)),
            _ => Err(self.mismatch(
                array,
                "an array",
                "only arrays and lists have indexes; loop over a set itself",
            )),
        }
    }

    fn member_type(&mut self, value: &Typed) -> Checked<Type> {
        let help = match value.ty {
            Type::Member(_) | Type::Unknown => return Ok(value.ty.clone()),
            Type::Str => "name the enum too, as in `Color.red`",
            _ => "this function works on an enum's members; for an integer, write `x + 1` or `x - 1`",
        };
        Err(self.mismatch(value, "a member of an enum", help))
    }

    fn text_function(&mut self, builtin: Builtin, arguments: Vec<Typed>) -> Checked<Signature> {
        let (strings, ty) = if builtin == Builtin::Join {
            self.elements(&arguments[0], "values", |_| true)?;
            (&arguments[1..], Type::Str)
        } else {
            (&arguments[..], if builtin == Builtin::Int { Type::Int } else { list_of(Type::Str) })
        };
        strings.iter().try_for_each(|string| self.expect(string, &Type::Str))?;
        Ok((all(arguments.into_iter().map(|argument| self.constant(argument, Need::Text)))?, ty))
    }

    fn cycle(&mut self, mut arguments: Vec<Typed>) -> Checked<Signature> {
        let (successor, index) = self.successor(arguments.remove(0))?;
        let first = self.convert(arguments.remove(0), &index)?;
        Ok((vec![self.constant(successor, Need::Cycle)?, self.constant(first, Need::Cycle)?], list_of(index)))
    }
}
