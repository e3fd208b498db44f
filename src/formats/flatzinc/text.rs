//! The parser of FlatZinc's text form.

use smallvec::SmallVec;

use super::annotations::Annotation;
use super::error::{Place, Problem, Result};
use super::items::{Declared, Items, Types, Value};
use super::lexer::{Lexer, Token};
use crate::base::Control;
use crate::graph::IntSet;

pub(super) fn parse<'a>(text: &'a str, control: &Control) -> Result<Items<'a>> {
    let (lexer, mut items) = (&mut Lexer::new(text)?, Items::default());
    while !lexer.eat(Token::Name("solve"))? {
        match lexer.token {
            _ if control.is_stopped() => return Err(Problem::Stopped.at(lexer.place())),
            Token::Name("constraint") => constraint(lexer, &mut items)?,
            Token::Name("var" | "array" | "int" | "bool" | "float" | "set") => {
                declaration(lexer, &mut items)?
            }
            Token::Name("predicate") => skip_predicate(lexer)?,
            _ => return Err(lexer.expected("a declaration, `constraint` or `solve`")),
        }
        lexer.symbol(b';')?;
    }
    solve(lexer, &mut items)?;
    lexer.symbol(b';')?;
    if lexer.token == Token::End { Ok(items) } else { Err(lexer.expected("nothing after the solve item")) }
}

/// A predicate is judged where it is used.
fn skip_predicate(lexer: &mut Lexer) -> Result<()> {
    while !matches!(lexer.token, Token::Symbol(b')' | b';') | Token::End) {
        lexer.advance()?;
    }
    lexer.symbol(b')')
}

fn declaration<'a>(lexer: &mut Lexer<'a>, items: &mut Items<'a>) -> Result<()> {
    let length = if lexer.eat(Token::Name("array"))? { Some(array_length(lexer)?) } else { None };
    let is_variable = lexer.eat(Token::Name("var"))?;
    let declared = match length {
        Some(0) => skip_type(lexer)?,
        _ if is_variable => variable_type(lexer)?,
        _ => parameter_type(lexer)?,
    };
    lexer.symbol(b':')?;
    let (name, place) = lexer.name()?;
    let (mut is_output, mut dimensions) = (false, None);
    while lexer.eat(Token::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        dimensions = items.dimensions(&annotation)?.or(dimensions);
        is_output |= dimensions.is_some() || matches!(annotation, Annotation::Name("output_var", _));
    }
    let mut given = None;
    if !is_variable || length.is_some() || lexer.token == Token::Symbol(b'=') {
        lexer.symbol(b'=')?;
        let value = value(lexer, items)?;
        let found = items.elements(&value).len();
        if value.is_array() != length.is_some() {
            return Err(Problem::DeclaredType(name.into()).at(place));
        } else if let Some(expected) = length.filter(|&length| length != found as i64) {
            return Err(Problem::Length { expected: expected.into(), found }.at(place));
        }
        given = Some(value);
    }
    let value = items.declare((name, place), declared, given)?;
    if is_output { items.show((name, place), value, dimensions) } else { Ok(()) }
}

/// Reads `[1..n] of`.
fn array_length(lexer: &mut Lexer) -> Result<i64> {
    lexer.symbol(b'[')?;
    if !(lexer.eat(Token::Int(1))? && lexer.eat(Token::Dots)?) {
        return Err(lexer.expected("an index range from 1"));
    }
    let length = lexer.int()?;
    lexer.symbol(b']')?;
    lexer.keyword("of").map(|()| length.max(0))
}

/// An empty array holds nothing that cspc could refuse, whatever its type.
fn skip_type(lexer: &mut Lexer) -> Result<Declared> {
    while !matches!(lexer.token, Token::Symbol(b':' | b';') | Token::End) {
        lexer.advance()?;
    }
    Ok(Declared { types: Types::default(), domain: None })
}

fn variable_type(lexer: &mut Lexer) -> Result<Declared> {
    let place = lexer.place();
    let types = match lexer.token {
        Token::Name("bool") => Types::BOOL,
        Token::Name("int") => Types::INT,
        Token::Name("set") => return Err(Problem::SetVariables.at(place)),
        Token::Name("float") => return Err(Problem::Floats.at(place)),
        Token::Name(_) => return Err(lexer.expected("a type")),
        _ => return Ok(Declared { types: Types::INT, domain: Some(domain(lexer)?) }),
    };
    lexer.advance().map(|()| Declared { types, domain: None })
}

fn parameter_type(lexer: &mut Lexer) -> Result<Declared> {
    let types = match lexer.token {
        Token::Name("bool") => Types::FIXED_BOOL,
        Token::Name("int") => Types::FIXED_INT,
        Token::Name("float") => Types::FLOAT.or(Types::FIXED_INT),
        Token::Name("set") => Types::SET,
        _ => return Err(lexer.expected("a type")),
    };
    lexer.advance()?;
    if types == Types::SET {
        lexer.keyword("of")?;
        lexer.keyword("int")?;
    }
    Ok(Declared { types, domain: None })
}

/// Reads `{a, b, ...}`. A set of floats gives `None`.
fn members(lexer: &mut Lexer) -> Result<Option<IntSet>> {
    let members: Vec<_> = lexer.collect(*b"{}", Lexer::int_or_float)?;
    let ranges: Option<Vec<_>> = members.into_iter().map(|member| member.zip(member)).collect();
    Ok(ranges.map(IntSet::from_ranges))
}

fn domain(lexer: &mut Lexer) -> Result<IntSet> {
    let place = lexer.place();
    if lexer.token == Token::Symbol(b'{') {
        return members(lexer)?.ok_or_else(|| Problem::Floats.at(place));
    }
    let low = lexer.int()?;
    if lexer.eat(Token::Dots)? { Ok(IntSet::range(low, lexer.int()?)) } else { Err(lexer.expected("`..`")) }
}

fn value(lexer: &mut Lexer, items: &mut Items) -> Result<Value> {
    if lexer.token != Token::Symbol(b'[') {
        return scalar(lexer, items);
    }
    let elements: SmallVec<[Value; 16]> = lexer.collect(*b"[]", |lexer| scalar(lexer, items))?;
    Ok(Value::Array(items.add_array(&elements)))
}

/// Any value but an array that is written out.
fn scalar(lexer: &mut Lexer, items: &mut Items) -> Result<Value> {
    let (token, place) = (lexer.token, lexer.place());
    if token == Token::Symbol(b'{') {
        return Ok(members(lexer)?.map_or(Value::Float, |set| items.add_set(set)));
    }
    lexer.advance()?;
    match token {
        Token::Int(low) if lexer.eat(Token::Dots)? => Ok(items.add_set(IntSet::range(low, lexer.int()?))),
        Token::Int(value) => Ok(Value::Int(value)),
        Token::Float if !lexer.eat(Token::Dots)? || lexer.eat(Token::Float)? => Ok(Value::Float),
        Token::Name("true") => Ok(Value::Bool(true)),
        Token::Name("false") => Ok(Value::Bool(false)),
        Token::Name(name) if lexer.token == Token::Symbol(b'[') => element(lexer, items, name, place),
        Token::Name(name) => items.look_up(name, place),
        _ => Err(Problem::Expected("a value").at(place)),
    }
}

/// Reads the `[3]` of `name[3]`, which FlatZinc 1 allows.
fn element(lexer: &mut Lexer, items: &Items, name: &str, place: Place) -> Result<Value> {
    let Value::Array(array) = items.look_up(name, place)? else {
        return Err(Problem::Expected("an array").at(place));
    };
    lexer.symbol(b'[')?;
    let index = lexer.int()?;
    lexer.symbol(b']')?;
    let found = usize::try_from(index - 1).ok().and_then(|at| items.slice(array).get(at));
    found.copied().ok_or_else(|| Problem::Index(index).at(place))
}

fn annotation<'a>(lexer: &mut Lexer<'a>, items: &mut Items, depth: u32) -> Result<Annotation<'a>> {
    lexer.check_depth(depth)?;
    let mut inner = |lexer: &mut Lexer<'a>| annotation(lexer, items, depth + 1);
    match lexer.token {
        Token::Symbol(b'[') => lexer.collect(*b"[]", inner).map(Annotation::List),
        Token::Text(_) => lexer.advance().map(|()| Annotation::Text),
        Token::Name(name) if !matches!(name, "true" | "false") => {
            let (_, place) = lexer.name()?;
            Ok(match lexer.token {
                Token::Symbol(b'(') => Annotation::Call(name, place, lexer.collect(*b"()", &mut inner)?),
                Token::Symbol(b'[') => Annotation::Value(element(lexer, items, name, place)?),
                _ => Annotation::Name(name, place),
            })
        }
        _ => scalar(lexer, items).map(Annotation::Value),
    }
}

fn constraint(lexer: &mut Lexer, items: &mut Items) -> Result<()> {
    lexer.advance()?;
    let name = lexer.name()?;
    let arguments: SmallVec<[Value; 8]> = lexer.collect(*b"()", |lexer| value(lexer, items))?;
    let mut defines = None;
    while lexer.eat(Token::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        defines = items.defined_by(&annotation)?.or(defines);
    }
    items.constrain(name, &arguments, defines)
}

fn solve(lexer: &mut Lexer, items: &mut Items) -> Result<()> {
    while lexer.eat(Token::Colons)? {
        let annotation = annotation(lexer, items, 0)?;
        items.add_searches(&annotation)?;
    }
    match lexer.token {
        Token::Name("satisfy") => lexer.advance(),
        Token::Name(goal @ ("minimize" | "maximize")) => {
            lexer.advance()?;
            let place = lexer.place();
            let objective = value(lexer, items)?;
            items.optimize(objective, goal == "maximize", place)
        }
        _ => Err(lexer.expected("`satisfy`, `minimize` or `maximize`")),
    }
}
