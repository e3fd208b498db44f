//! The parser of FlatZinc's JSON form. It streams, and keeps the place of each item for errors.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::annotations::Annotation;
use super::error::{FznFault, FznResult};
use super::items::{FznItems, FznType, FznValue, Key, Types};
use super::lexer::{FznToken, Lexer};
use crate::base::Control;
use crate::base::diagnostic::{FileId, Span};
use crate::graph::IntSet;

/// Each needs only those before it. MiniZinc writes them in this order; one that comes early is read twice.
const SECTIONS: [&str; 5] = ["variables", "arrays", "constraints", "output", "solve"];

struct Parser<'a, 'b> {
    items: FznItems<'a>,
    dimensions: FxHashMap<&'a str, Vec<(i64, i64)>>,
    control: &'b Control,
}

pub(super) fn parse<'a>(file: FileId, text: &'a str, control: &Control) -> FznResult<FznItems<'a>> {
    let lexer = &mut Lexer::new(file, text)?;
    let opening = lexer.place();
    let mut parser = Parser { items: FznItems::default(), dimensions: FxHashMap::default(), control };
    let mut starts = SECTIONS.map(|_| None);
    let mut done = 0;
    object(lexer, |lexer, (key, place)| {
        let Some(section) = SECTIONS.iter().position(|&it| it == key) else { return skip(lexer, 0) };
        if starts[section].replace(lexer.clone()).is_some() {
            return Err(FznFault::Repeated(key.into()).at(place));
        } else if section > done {
            return skip(lexer, 0);
        }
        done += 1;
        parser.section(key, lexer)
    })?;
    if lexer.token != FznToken::End {
        return Err(lexer.expected("nothing after the model"));
    }
    for (key, start) in SECTIONS.into_iter().zip(starts).skip(done) {
        match start {
            Some(mut lexer) => parser.section(key, &mut lexer)?,
            None if matches!(key, "arrays" | "output") => {}
            None => return Err(FznFault::Missing(key).at(opening)),
        }
    }
    Ok(parser.items)
}

/// Calls `each` with every key, to read its value.
fn object<'a>(
    lexer: &mut Lexer<'a>,
    mut each: impl FnMut(&mut Lexer<'a>, Key<'a>) -> FznResult<()>,
) -> FznResult<()> {
    lexer.list(*b"{}", |lexer| {
        let key = lexer.string()?;
        lexer.symbol(b':')?;
        each(lexer, key)
    })
}

fn skip(lexer: &mut Lexer, depth: u32) -> FznResult<()> {
    lexer.check_depth(depth)?;
    match lexer.token {
        FznToken::Symbol(b'{') => object(lexer, |lexer, _| skip(lexer, depth + 1)),
        FznToken::Symbol(b'[') => lexer.list(*b"[]", |lexer| skip(lexer, depth + 1)),
        FznToken::Int(_)
        | FznToken::Float
        | FznToken::Text(_)
        | FznToken::Name("true" | "false" | "null") => lexer.advance(),
        _ => Err(lexer.expected("a value")),
    }
}

/// Reads `[[low, high], ...]`. A set of floats gives `None`.
fn ranges(lexer: &mut Lexer) -> FznResult<Option<IntSet>> {
    let ranges: SmallVec<[_; 2]> = lexer.collect(*b"[]", |lexer| {
        lexer.symbol(b'[')?;
        let low = lexer.int_or_float()?;
        lexer.symbol(b',')?;
        let high = lexer.int_or_float()?;
        lexer.symbol(b']').map(|()| low.zip(high))
    })?;
    Ok(ranges.into_iter().collect::<Option<SmallVec<[_; 2]>>>().map(IntSet::from_ranges))
}

fn variable_type(lexer: &mut Lexer) -> FznResult<Types> {
    match lexer.string()? {
        ("int", _) => Ok(Types::INT),
        ("bool", _) => Ok(Types::BOOL),
        ("float", place) => Err(FznFault::Floats.at(place)),
        ("set of int" | "set", place) => Err(FznFault::SetVariables.at(place)),
        (_, place) => Err(FznFault::Expected("a type").at(place)),
    }
}

impl<'a> Parser<'a, '_> {
    fn section(&mut self, key: &str, lexer: &mut Lexer<'a>) -> FznResult<()> {
        match key {
            "variables" => self.variables(lexer),
            "arrays" => object(lexer, |lexer, name| self.array(lexer, name)),
            "constraints" => lexer.list(*b"[]", |lexer| self.constraint(lexer)),
            "output" => lexer.list(*b"[]", |lexer| {
                let (name, place) = lexer.string()?;
                let value = self.items.look_up(name, place)?;
                self.items.show((name, place), value, self.dimensions.get(name).cloned())
            }),
            _ => self.solve(lexer),
        }
    }

    fn check_stop(&self, place: Span) -> FznResult<()> {
        if self.control.is_stopped() { Err(FznFault::Stopped.at(place)) } else { Ok(()) }
    }

    fn variables(&mut self, lexer: &mut Lexer<'a>) -> FznResult<()> {
        // An alias may come before the variable that it stands for.
        let mut aliases = Vec::new();
        object(lexer, |lexer, name| {
            self.check_stop(name.1)?;
            let (mut types, mut domain, mut value) = (None, None, None);
            object(lexer, |lexer, (key, place)| match key {
                "type" => variable_type(lexer).map(|it| types = Some(it)),
                "domain" => {
                    ranges(lexer)?.map(|it| domain = Some(it)).ok_or_else(|| FznFault::Floats.at(place))
                }
                "rhs" => self.annotation(lexer, 0).map(|it| value = Some(it)),
                _ => skip(lexer, 0),
            })?;
            let types = types.ok_or_else(|| FznFault::Missing("type").at(name.1))?;
            match value {
                Some(value) => aliases.push((name, FznType { types, domain }, value)),
                None => _ = self.items.declare(name, FznType { types, domain }, None)?,
            }
            Ok(())
        })?;
        self.declare_aliases(aliases)
    }

    /// Declares each alias after the one that it names, without recursion, since a chain may be long.
    fn declare_aliases(&mut self, aliases: Vec<(Key<'a>, FznType, Annotation<'a>)>) -> FznResult<()> {
        let positions: FxHashMap<&str, usize> =
            aliases.iter().enumerate().map(|(position, ((name, _), ..))| (*name, position)).collect();
        let mut waiting: Vec<_> = aliases.into_iter().map(Some).collect();
        let mut chain = Vec::new();
        for first in 0..waiting.len() {
            let mut next = Some(first);
            while let Some(alias) = next.and_then(|position| waiting[position].take()) {
                next = match alias.2 {
                    Annotation::Name(target, _) => positions.get(target).copied(),
                    _ => None,
                };
                chain.push(alias);
            }
            while let Some((name, declared, value)) = chain.pop() {
                if let Annotation::Name(target, place) = value
                    && positions.contains_key(target)
                    && !self.items.names.contains_key(target)
                {
                    return Err(FznFault::CircularAlias(target.into()).at(place));
                }
                let value = self.items.argument(&value, name.1)?;
                self.items.declare(name, declared, Some(value))?;
            }
        }
        Ok(())
    }

    fn array(&mut self, lexer: &mut Lexer<'a>, (name, place): Key<'a>) -> FznResult<()> {
        self.check_stop(place)?;
        let mut array = None;
        object(lexer, |lexer, (key, _)| match key {
            "a" => self.elements(lexer).map(|it| array = Some(it)),
            "ann" => lexer.list(*b"[]", |lexer| {
                let annotation = self.annotation(lexer, 0)?;
                self.dimensions.extend(self.items.dimensions(&annotation)?.map(|it| (name, it)));
                Ok(())
            }),
            _ => skip(lexer, 0),
        })?;
        self.items.bind(name, place, array.ok_or_else(|| FznFault::Missing("a").at(place))?).map(drop)
    }

    fn constraint(&mut self, lexer: &mut Lexer<'a>) -> FznResult<()> {
        let opening = lexer.place();
        self.check_stop(opening)?;
        let (mut name, mut arguments, mut defines) = (None, SmallVec::<[FznValue; 8]>::new(), None);
        object(lexer, |lexer, (key, _)| match key {
            "id" => lexer.string().map(|it| name = Some(it)),
            "args" => lexer.collect(*b"[]", |lexer| self.value(lexer)).map(|it| arguments = it),
            "defines" => self.value(lexer).map(|it| defines = self.items.elements(&it).first().copied()),
            _ => skip(lexer, 0),
        })?;
        self.items.constrain(name.ok_or_else(|| FznFault::Missing("id").at(opening))?, &arguments, defines)
    }

    fn solve(&mut self, lexer: &mut Lexer<'a>) -> FznResult<()> {
        let opening = lexer.place();
        let (mut method, mut objective) = (None, None);
        object(lexer, |lexer, (key, place)| match key {
            "method" => lexer.string().map(|it| method = Some(it)),
            "objective" => self.value(lexer).map(|it| objective = Some((it, place))),
            "ann" => self.annotation(lexer, 0).and_then(|it| self.items.add_searches(&it)),
            _ => skip(lexer, 0),
        })?;
        match method.ok_or_else(|| FznFault::Missing("method").at(opening))? {
            ("satisfy", _) => Ok(()),
            (goal @ ("minimize" | "maximize"), _) => {
                let (value, place) = objective.ok_or_else(|| FznFault::Missing("objective").at(opening))?;
                self.items.optimize(value, goal == "maximize", place)
            }
            (_, place) => Err(FznFault::Expected("`satisfy`, `minimize` or `maximize`").at(place)),
        }
    }

    fn value(&mut self, lexer: &mut Lexer<'a>) -> FznResult<FznValue> {
        if lexer.token == FznToken::Symbol(b'[') { self.elements(lexer) } else { self.scalar(lexer) }
    }

    fn elements(&mut self, lexer: &mut Lexer<'a>) -> FznResult<FznValue> {
        let elements: SmallVec<[FznValue; 16]> = lexer.collect(*b"[]", |lexer| self.scalar(lexer))?;
        Ok(FznValue::Array(self.items.add_array(&elements)))
    }

    fn scalar(&mut self, lexer: &mut Lexer<'a>) -> FznResult<FznValue> {
        let place = lexer.place();
        let value = match lexer.token {
            FznToken::Int(value) => FznValue::Int(value),
            FznToken::Float => FznValue::Float,
            FznToken::Name(word @ ("true" | "false")) => FznValue::Bool(word == "true"),
            FznToken::Text(name) => self.items.look_up(name, place)?,
            FznToken::Symbol(b'{') => match self.compound(lexer, 0)? {
                Annotation::Value(set) => return Ok(set),
                _ => return Err(FznFault::Expected("a set").at(place)),
            },
            _ => return Err(FznFault::Expected("a value").at(place)),
        };
        lexer.advance().map(|()| value)
    }

    fn annotation(&mut self, lexer: &mut Lexer<'a>, depth: u32) -> FznResult<Annotation<'a>> {
        lexer.check_depth(depth)?;
        match lexer.token {
            FznToken::Text(_) => lexer.string().map(|(name, place)| Annotation::Name(name, place)),
            FznToken::Symbol(b'[') => self.annotations(lexer, depth).map(Annotation::List),
            FznToken::Symbol(b'{') => self.compound(lexer, depth),
            _ => self.scalar(lexer).map(Annotation::Value),
        }
    }

    fn annotations(&mut self, lexer: &mut Lexer<'a>, depth: u32) -> FznResult<Vec<Annotation<'a>>> {
        lexer.collect(*b"[]", |lexer| self.annotation(lexer, depth + 1))
    }

    /// Reads an object that is a set, a string or a call.
    fn compound(&mut self, lexer: &mut Lexer<'a>, depth: u32) -> FznResult<Annotation<'a>> {
        let (mut set, mut name, mut arguments) = (None, None, Vec::new());
        object(lexer, |lexer, (key, _)| match key {
            "set" => ranges(lexer).map(|it| set = Some(it)),
            "id" => lexer.string().map(|it| name = Some(it)),
            "args" => self.annotations(lexer, depth).map(|it| arguments = it),
            _ => skip(lexer, depth),
        })?;
        Ok(match (set, name) {
            (Some(set), _) => Annotation::Value(set.map_or(FznValue::Float, |set| self.items.add_set(set))),
            (None, Some((name, place))) => Annotation::Call(name, place, arguments),
            (None, None) => Annotation::Text,
        })
    }
}
