//! The tokens of FlatZinc, which include those of JSON.

use super::error::{FznError, FznFault, FznResult};
use crate::base::diagnostic::{FileId, Span};
use crate::graph::LIMIT;

/// The parsers recurse on annotations, and on nothing else.
const DEEPEST_NESTING: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FznToken<'a> {
    Name(&'a str),
    /// Within `±LIMIT`.
    Int(i64),
    Float,
    /// What stands between the quotes, with its escapes as written.
    Text(&'a str),
    Symbol(u8),
    /// `..`
    Dots,
    /// `::`
    Colons,
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    /// The next token to be taken, which lies at `start..end`.
    pub(super) token: FznToken<'a>,
    start: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(file: FileId, text: &'a str) -> FznResult<Self> {
        let mut lexer = Self { file, text, token: FznToken::End, start: 0, end: 0 };
        lexer.advance()?;
        Ok(lexer)
    }

    pub(super) fn place(&self) -> Span {
        Span::new(self.file, self.start, self.end)
    }

    pub(super) fn expected(&self, what: &'static str) -> FznError {
        FznFault::Expected(what).at(self.place())
    }

    pub(super) fn check_depth(&self, depth: u32) -> FznResult<()> {
        if depth > DEEPEST_NESTING { Err(FznFault::TooDeep.at(self.place())) } else { Ok(()) }
    }

    /// Takes the token if it is next.
    #[inline]
    pub(super) fn eat(&mut self, token: FznToken) -> FznResult<bool> {
        let found = self.token == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    #[inline]
    pub(super) fn symbol(&mut self, symbol: u8) -> FznResult<()> {
        if self.token == FznToken::Symbol(symbol) {
            return self.advance();
        }
        Err(FznFault::ExpectedWord(char::from(symbol).into()).at(self.place()))
    }

    pub(super) fn keyword(&mut self, word: &str) -> FznResult<()> {
        if self.token == FznToken::Name(word) {
            return self.advance();
        }
        Err(FznFault::ExpectedWord(word.into()).at(self.place()))
    }

    pub(super) fn name(&mut self) -> FznResult<(&'a str, Span)> {
        let (FznToken::Name(name), place) = (self.token, self.place()) else {
            return Err(self.expected("a name"));
        };
        self.advance().map(|()| (name, place))
    }

    pub(super) fn string(&mut self) -> FznResult<(&'a str, Span)> {
        let (FznToken::Text(text), place) = (self.token, self.place()) else {
            return Err(self.expected("a string"));
        };
        self.advance().map(|()| (text, place))
    }

    pub(super) fn int(&mut self) -> FznResult<i64> {
        match self.token {
            FznToken::Int(value) => self.advance().map(|()| value),
            FznToken::Float => Err(FznFault::Floats.at(self.place())),
            _ => Err(self.expected("an integer")),
        }
    }

    /// A float gives `None`.
    pub(super) fn int_or_float(&mut self) -> FznResult<Option<i64>> {
        if self.eat(FznToken::Float)? { Ok(None) } else { self.int().map(Some) }
    }

    /// Calls `each` for the elements between the brackets. A comma may follow the last.
    pub(super) fn list(
        &mut self,
        [open, close]: [u8; 2],
        mut each: impl FnMut(&mut Self) -> FznResult<()>,
    ) -> FznResult<()> {
        self.symbol(open)?;
        while self.token != FznToken::Symbol(close) {
            each(self)?;
            if !self.eat(FznToken::Symbol(b','))? {
                break;
            }
        }
        self.symbol(close)
    }

    pub(super) fn collect<T, List: Default + Extend<T>>(
        &mut self,
        brackets: [u8; 2],
        mut each: impl FnMut(&mut Self) -> FznResult<T>,
    ) -> FznResult<List> {
        let mut list = List::default();
        self.list(brackets, |lexer| each(lexer).map(|element| list.extend([element])))?;
        Ok(list)
    }

    pub(super) fn advance(&mut self) -> FznResult<()> {
        self.skip_while(|byte| byte.is_ascii_whitespace());
        while self.peek(0) == b'%' {
            self.skip_while(|byte| byte != b'\n');
            self.skip_while(|byte| byte.is_ascii_whitespace());
        }
        self.start = self.end;
        self.token = match self.peek(0) {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => match self.word() {
                "infinity" => FznToken::Int(LIMIT),
                name => FznToken::Name(name),
            },
            b'0'..=b'9' | b'-' | b'+' => self.number()?,
            b'"' => self.quoted()?,
            b'.' if self.peek(1) == b'.' => self.take(2, FznToken::Dots),
            b':' if self.peek(1) == b':' => self.take(2, FznToken::Colons),
            byte if byte.is_ascii_punctuation() => self.take(1, FznToken::Symbol(byte)),
            _ => match self.text[self.end..].chars().next() {
                None => FznToken::End,
                Some(other) => {
                    self.end += other.len_utf8();
                    return Err(self.expected("a name, a number or punctuation"));
                }
            },
        };
        Ok(())
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.end + ahead).copied().unwrap_or(0)
    }

    fn take(&mut self, length: usize, token: FznToken<'a>) -> FznToken<'a> {
        self.end += length;
        token
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let from = self.end;
        self.end += self.text.as_bytes()[from..].iter().take_while(|&&byte| wanted(byte)).count();
        &self.text[from..self.end]
    }

    fn word(&mut self) -> &'a str {
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    fn number(&mut self) -> FznResult<FznToken<'a>> {
        let sign = if self.peek(0) == b'-' { -1 } else { 1 };
        self.end += usize::from(!self.peek(0).is_ascii_digit());
        let radix = match (self.peek(0), self.peek(1)) {
            (b'0', b'x') => 16,
            (b'0', b'o') => 8,
            _ => 10,
        };
        self.end += if radix == 10 { 0 } else { 2 };
        let digits = self.skip_while(|byte| char::from(byte).is_digit(radix));
        if digits.is_empty() {
            let is_infinite = radix == 10 && self.word() == "infinity";
            return is_infinite
                .then_some(FznToken::Int(sign * LIMIT))
                .ok_or_else(|| self.expected("a number"));
        }
        if radix == 10 && self.skip_float_tail() {
            return Ok(FznToken::Float);
        }
        match i64::from_str_radix(digits, radix) {
            Ok(magnitude) if magnitude <= LIMIT => Ok(FznToken::Int(sign * magnitude)),
            _ => Err(FznFault::TooLarge.at(self.place())),
        }
    }

    /// Skips a fraction and an exponent, and tells whether there was either.
    fn skip_float_tail(&mut self) -> bool {
        let from = self.end;
        if self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            self.end += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        if matches!(self.peek(0), b'e' | b'E') {
            let marks = 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
            if self.peek(marks).is_ascii_digit() {
                self.end += marks;
                self.skip_while(|byte| byte.is_ascii_digit());
            }
        }
        self.end > from
    }

    fn quoted(&mut self) -> FznResult<FznToken<'a>> {
        self.end += 1;
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.peek(0) {
                b'"' => return Ok(self.take(1, FznToken::Text(&self.text[self.start + 1..self.end]))),
                b'\\' => self.end += 1 + usize::from(matches!(self.peek(1), b'"' | b'\\')),
                _ => return Err(FznFault::UnclosedString.at(self.place())),
            }
        }
    }
}
