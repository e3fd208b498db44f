//! The parser of FlatZinc's text form.

use smallvec::SmallVec;

use super::annotations::Annotation;
use super::error::{FznFault, FznResult};
use super::items::{FznItems, FznType, FznValue, Types};
use super::lexer::{FznToken, Lexer};
use crate::base::Control;
use crate::base::diagnostic::{FileId, Span};
use crate::graph::IntSet;

pub(super) fn parse<'a>(file: FileId, text: &'a str, control: &Control) -> FznResult<FznItems<'a>> {
    let (lexer, mut items) = (&mut Lexer::new(file, text)?, FznItems::default());
    while !lexer.eat(FznToken::Name("solve"))? {
        match lexer.token {
            _ if control.is_stopped() => return Err(FznFault::Stopped.at(lexer.place())),
            FznToken::Name("constraint") => constraint(lexer, &mut items)?,
            FznToken::Name("var" | "array" | "int" | "bool" | "float" | "set") => {
                declaration(lexer, &mut items)?
            }
            // A predicate is judged where it is used.
            FznToken::Name("predicate") => skip_to(lexer, b')').and_then(|()| lexer.symbol(b')'))?,
            _ => return Err(lexer.expected("a declaration, `constraint` or `solve`")),
        }
        lexer.symbol(b';')?;
    }
    solve(lexer, &mut items)?;
    lexer.symbol(b';')?;
    if lexer.token == FznToken::End { Ok(items) } else { Err(lexer.expected("nothing after the solve item")) }
}

/// Stops at the symbol, or at the end of the item.
fn skip_to(lexer: &mut Lexer, symbol: u8) -> FznResult<()> {
    while ![FznToken::Symbol(symbol), FznToken::Symbol(b';'), FznToken::End].contains(&lexer.token) {
        lexer.advance()?;
    }
    Ok(())
}

fn declaration<'a>(lexer: &mut Lexer<'a>, items: &mut FznItems<'a>) -> FznResult<()> {
    let length = if lexer.eat(FznToken::Name("array"))? { Some(array_length(lexer)?) } else { None };
    let is_variable = lexer.eat(FznToken::Name("var"))?;
    let declared = match length {
        // An empty array holds nothing that cspc could refuse, whatever its type.
        Some(0) => skip_to(lexer, b':').map(|()| FznType { types: Types::default(), domain: None })?,
        _ if is_variable => variable_type(lexer)?,
        _ => parameter_type(lexer)?,
    };
    lexer.symbol(b':')?;
    let (name, place) = lexer.name()?;
    let (mut is_output, mut dimensions) = (false, None);
    while lexer.eat(FznToken::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        dimensions = items.dimensions(&annotation)?.or(dimensions);
        is_output |= dimensions.is_some() || matches!(annotation, Annotation::Name("output_var", _));
    }
    let mut given = None;
    if !is_variable || length.is_some() || lexer.token == FznToken::Symbol(b'=') {
        lexer.symbol(b'=')?;
        let value = value(lexer, items)?;
        let found = items.elements(&value).len();
        if value.is_array() != length.is_some() {
            return Err(FznFault::DeclaredType(name.into()).at(place));
        } else if let Some(expected) = length.filter(|&length| length != found as i64) {
            return Err(FznFault::Length { expected: expected.into(), found }.at(place));
        }
        given = Some(value);
    }
    let value = items.declare((name, place), declared, given)?;
    if is_output { items.show((name, place), value, dimensions) } else { Ok(()) }
}

/// Reads `[1..n] of`.
fn array_length(lexer: &mut Lexer) -> FznResult<i64> {
    lexer.symbol(b'[')?;
    if !(lexer.eat(FznToken::Int(1))? && lexer.eat(FznToken::Dots)?) {
        return Err(lexer.expected("an index range from 1"));
    }
    let length = lexer.int()?;
    lexer.symbol(b']')?;
    lexer.keyword("of").map(|()| length.max(0))
}

fn variable_type(lexer: &mut Lexer) -> FznResult<FznType> {
    let place = lexer.place();
    let types = match lexer.token {
        FznToken::Name("bool") => Types::BOOL,
        FznToken::Name("int") => Types::INT,
        FznToken::Name("set") => return Err(FznFault::SetVariables.at(place)),
        FznToken::Name("float") => return Err(FznFault::Floats.at(place)),
        FznToken::Name(_) => return Err(lexer.expected("a type")),
        _ => return Ok(FznType { types: Types::INT, domain: Some(domain(lexer)?) }),
    };
    lexer.advance().map(|()| FznType { types, domain: None })
}

fn parameter_type(lexer: &mut Lexer) -> FznResult<FznType> {
    let types = match lexer.token {
        FznToken::Name("bool") => Types::FIXED_BOOL,
        FznToken::Name("int") => Types::FIXED_INT,
        FznToken::Name("float") => Types::FLOAT.or(Types::FIXED_INT),
        FznToken::Name("set") => Types::SET,
        _ => return Err(lexer.expected("a type")),
    };
    lexer.advance()?;
    if types == Types::SET {
        lexer.keyword("of")?;
        lexer.keyword("int")?;
    }
    Ok(FznType { types, domain: None })
}

/// Reads `{a, b, ...}`. A set of floats gives `None`.
fn members(lexer: &mut Lexer) -> FznResult<Option<IntSet>> {
    let members: Vec<_> = lexer.collect(*b"{}", Lexer::int_or_float)?;
    let ranges: Option<Vec<_>> = members.into_iter().map(|member| member.zip(member)).collect();
    Ok(ranges.map(IntSet::from_ranges))
}

fn domain(lexer: &mut Lexer) -> FznResult<IntSet> {
    let place = lexer.place();
    if lexer.token == FznToken::Symbol(b'{') {
        return members(lexer)?.ok_or_else(|| FznFault::Floats.at(place));
    }
    let low = lexer.int()?;
    if lexer.eat(FznToken::Dots)? {
        Ok(IntSet::range(low, lexer.int()?))
    } else {
        Err(lexer.expected("`..`"))
    }
}

fn value(lexer: &mut Lexer, items: &mut FznItems) -> FznResult<FznValue> {
    if lexer.token != FznToken::Symbol(b'[') {
        return scalar(lexer, items);
    }
    let elements: SmallVec<[FznValue; 16]> = lexer.collect(*b"[]", |lexer| scalar(lexer, items))?;
    Ok(FznValue::Array(items.add_array(&elements)))
}

/// Any value but an array that is written out.
fn scalar(lexer: &mut Lexer, items: &mut FznItems) -> FznResult<FznValue> {
    let (token, place) = (lexer.token, lexer.place());
    if token == FznToken::Symbol(b'{') {
        return Ok(members(lexer)?.map_or(FznValue::Float, |set| items.add_set(set)));
    }
    lexer.advance()?;
    match token {
        FznToken::Int(low) if lexer.eat(FznToken::Dots)? => {
            Ok(items.add_set(IntSet::range(low, lexer.int()?)))
        }
        FznToken::Int(value) => Ok(FznValue::Int(value)),
        FznToken::Float if !lexer.eat(FznToken::Dots)? || lexer.eat(FznToken::Float)? => Ok(FznValue::Float),
        FznToken::Name("true") => Ok(FznValue::Bool(true)),
        FznToken::Name("false") => Ok(FznValue::Bool(false)),
        FznToken::Name(name) if lexer.token == FznToken::Symbol(b'[') => element(lexer, items, name, place),
        FznToken::Name(name) => items.look_up(name, place),
        _ => Err(FznFault::Expected("a value").at(place)),
    }
}

/// Reads the `[3]` of `name[3]`, which FlatZinc 1 allows.
fn element(lexer: &mut Lexer, items: &FznItems, name: &str, place: Span) -> FznResult<FznValue> {
    let FznValue::Array(array) = items.look_up(name, place)? else {
        return Err(FznFault::Expected("an array").at(place));
    };
    lexer.symbol(b'[')?;
    let index = lexer.int()?;
    lexer.symbol(b']')?;
    let found = usize::try_from(index - 1).ok().and_then(|at| items.slice(array).get(at));
    found.copied().ok_or_else(|| FznFault::Index(index).at(place))
}

fn annotation<'a>(lexer: &mut Lexer<'a>, items: &mut FznItems, depth: u32) -> FznResult<Annotation<'a>> {
    lexer.check_depth(depth)?;
    let mut inner = |lexer: &mut Lexer<'a>| annotation(lexer, items, depth + 1);
    match lexer.token {
        FznToken::Symbol(b'[') => lexer.collect(*b"[]", inner).map(Annotation::List),
        FznToken::Text(_) => lexer.advance().map(|()| Annotation::Text),
        FznToken::Name(name) if !matches!(name, "true" | "false") => {
            let (_, place) = lexer.name()?;
            Ok(match lexer.token {
                FznToken::Symbol(b'(') => Annotation::Call(name, place, lexer.collect(*b"()", &mut inner)?),
                FznToken::Symbol(b'[') => Annotation::Value(element(lexer, items, name, place)?),
                _ => Annotation::Name(name, place),
            })
        }
        _ => scalar(lexer, items).map(Annotation::Value),
    }
}

fn constraint(lexer: &mut Lexer, items: &mut FznItems) -> FznResult<()> {
    lexer.advance()?;
    let name = lexer.name()?;
    let arguments: SmallVec<[FznValue; 8]> = lexer.collect(*b"()", |lexer| value(lexer, items))?;
    let mut defines = None;
    while lexer.eat(FznToken::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        defines = items.defined_by(&annotation)?.or(defines);
    }
    items.constrain(name, &arguments, defines)
}

fn solve(lexer: &mut Lexer, items: &mut FznItems) -> FznResult<()> {
    while lexer.eat(FznToken::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        items.add_searches(&annotation)?;
    }
    match lexer.token {
        FznToken::Name("satisfy") => lexer.advance(),
        FznToken::Name(goal @ ("minimize" | "maximize")) => {
            lexer.advance()?;
            let place = lexer.place();
            let objective = value(lexer, items)?;
            items.optimize(objective, goal == "maximize", place)
        }
        _ => Err(lexer.expected("`satisfy`, `minimize` or `maximize`")),
    }
}
