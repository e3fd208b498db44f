//! Builds expressions from the grammar's pairs, and gives operators their precedence by precedence climbing
//! (Richards and Whitby-Strevens, 1979). Unlike there, a run of one precedence becomes one flat node.

use std::iter::Peekable;

use pest::iterators::Pairs;
use smallvec::SmallVec;

use super::ast::{AstExpr, AstExprKind, ChainOp, CompareOp, Ident, Parts};
use super::error::{Mistake, SyntaxError};
use super::grammar::{Children, Pair, Rule};
use super::nesting::DEEPEST;
use super::token::normalised;
use crate::base::diagnostic::{FileId, Span};

pub(super) type Built<T> = Result<T, Mistake>;

/// The operands and operators of one expression.
type Sequence<'a> = Peekable<Pairs<'a, Rule>>;

/// A chain of `else if` is written flat but evaluated nested, so this many count as one level.
const BRANCHES_PER_LEVEL: usize = 10;

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Step,
    Range,
    Sum,
    Product,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Iff,
    Implies,
    Or,
    And,
    Compare(CompareOp),
    In { negated: bool },
    Step,
    Range { inclusive: bool },
    Chain(ChainOp),
    Power,
}

impl Infix {
    fn of(pair: &Pair) -> Self {
        match pair.as_str() {
            "iff" => Self::Iff,
            "implies" => Self::Implies,
            "or" => Self::Or,
            "and" => Self::And,
            "==" => Self::Compare(CompareOp::Equal),
            "!=" => Self::Compare(CompareOp::NotEqual),
            "<" => Self::Compare(CompareOp::Less),
            "<=" => Self::Compare(CompareOp::LessOrEqual),
            ">" => Self::Compare(CompareOp::Greater),
            ">=" => Self::Compare(CompareOp::GreaterOrEqual),
            "step" => Self::Step,
            ".." => Self::Range { inclusive: true },
            "..<" => Self::Range { inclusive: false },
            "+" => Self::Chain(ChainOp::Add),
            "-" => Self::Chain(ChainOp::Subtract),
            "++" => Self::Chain(ChainOp::Concatenate),
            "*" => Self::Chain(ChainOp::Multiply),
            "/" => Self::Chain(ChainOp::Divide),
            "div" => Self::Chain(ChainOp::Div),
            "mod" => Self::Chain(ChainOp::Mod),
            "^" => Self::Power,
            _ => Self::In { negated: pair.as_rule() == Rule::not_in },
        }
    }

    /// The operator's own precedence, and the loosest that its right operand may hold.
    fn precedences(self) -> (Precedence, Precedence) {
        match self {
            Self::Iff => (Precedence::Iff, Precedence::Implies),
            Self::Implies => (Precedence::Implies, Precedence::Implies),
            Self::Or => (Precedence::Or, Precedence::And),
            Self::And => (Precedence::And, Precedence::Comparison),
            Self::Compare(_) | Self::In { .. } => (Precedence::Comparison, Precedence::Step),
            Self::Step => (Precedence::Step, Precedence::Sum),
            Self::Range { .. } => (Precedence::Range, Precedence::Sum),
            Self::Chain(ChainOp::Add | ChainOp::Subtract | ChainOp::Concatenate) => {
                (Precedence::Sum, Precedence::Product)
            }
            Self::Chain(_) => (Precedence::Product, Precedence::Power),
            Self::Power => (Precedence::Power, Precedence::Power),
        }
    }

    fn chains(self) -> bool {
        match self {
            Self::Compare(comparison) => !matches!(comparison, CompareOp::Equal | CompareOp::NotEqual),
            Self::Or | Self::And | Self::Chain(_) => true,
            _ => false,
        }
    }

    fn apply(self, left: AstExpr, right: AstExpr) -> AstExprKind {
        match self {
            Self::Iff => AstExprKind::Iff(Box::new(left), Box::new(right)),
            Self::Implies => AstExprKind::Implies(Box::new(left), Box::new(right)),
            Self::Or => AstExprKind::Or(vec![left, right]),
            Self::And => AstExprKind::And(vec![left, right]),
            Self::Compare(comparison) => AstExprKind::Compare(Box::new(left), vec![(comparison, right)]),
            Self::In { negated } => {
                AstExprKind::In { item: Box::new(left), container: Box::new(right), negated }
            }
            Self::Range { inclusive } => {
                AstExprKind::Range { from: Box::new(left), to: Box::new(right), inclusive }
            }
            Self::Chain(operator) => AstExprKind::Chain(Box::new(left), vec![(operator, right)]),
            Self::Step => AstExprKind::Stepped(Box::new(left), Box::new(right)),
            Self::Power => AstExprKind::Power(Box::new(left), Box::new(right)),
        }
    }

    /// Adds an operand to a run that an operator of the same precedence began.
    fn extend(self, run: &mut AstExprKind, right: AstExpr) {
        match (self, run) {
            (Self::Compare(comparison), AstExprKind::Compare(_, rest)) => rest.push((comparison, right)),
            (Self::Chain(operator), AstExprKind::Chain(_, rest)) => rest.push((operator, right)),
            (_, AstExprKind::And(operands) | AstExprKind::Or(operands)) => operands.push(right),
            _ => unreachable!("only these operators chain"),
        }
    }
}

/// Builds the tree of one statement, whose text starts `offset` bytes into the file.
pub(super) struct TreeBuilder {
    file: FileId,
    offset: usize,
    depth: usize,
}

impl TreeBuilder {
    pub(super) fn new(file: FileId, offset: usize) -> Self {
        Self { file, offset, depth: 0 }
    }

    pub(super) fn span(&self, pair: &Pair) -> Span {
        let span = pair.as_span();
        Span::new(self.file, self.offset + span.start(), self.offset + span.end())
    }

    pub(super) fn name(&self, pair: &Pair) -> Ident {
        Ident { text: normalised(pair.as_str()), span: self.span(pair) }
    }

    fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        build: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<T> {
        // The outermost expression is not nested in anything.
        if self.depth + levels > DEEPEST + 1 {
            return Err(SyntaxError::TooDeep.at(Span { end: span.start, ..span }));
        }
        self.depth += levels;
        let built = build(self);
        self.depth -= levels;
        built
    }

    pub(super) fn expression(&mut self, pair: Pair) -> Built<AstExpr> {
        self.nested(1, self.span(&pair), |this| {
            this.operators(&mut pair.into_inner().peekable(), Precedence::Iff)
        })
    }

    /// Precedence climbing: reads operands for as long as the operators are at least as tight as `loosest`.
    fn operators(&mut self, run: &mut Sequence, loosest: Precedence) -> Built<AstExpr> {
        let mut left = self.operand(run)?;
        let mut previous: Option<(Infix, &str)> = None;
        while let Some(pair) = run.next_if(|pair| Infix::of(pair).precedences().0 >= loosest) {
            let infix = Infix::of(&pair);
            if matches!(infix, Infix::Step) && !matches!(left.kind, AstExprKind::Range { .. }) {
                return Err(SyntaxError::StrayStep.at(self.span(&pair)));
            }
            let (precedence, right_precedence) = infix.precedences();
            let levels = usize::from(precedence == right_precedence);
            let right =
                self.nested(levels, self.span(&pair), |this| this.operators(run, right_precedence))?;
            let span = left.span.to(right.span);
            match previous.filter(|(previous, _)| previous.precedences().0 == precedence) {
                Some((previous, written)) if !infix.chains() || !previous.chains() => {
                    let error = match (written, pair.as_str()) {
                        ("!=", "!=") => SyntaxError::ChainedNotEqual,
                        (first, second) => {
                            SyntaxError::Chained { first: first.into(), second: second.into() }
                        }
                    };
                    return Err(error.at(self.span(&pair)));
                }
                Some(_) => infix.extend(&mut left.kind, right),
                None => left = AstExpr { kind: infix.apply(left, right), span },
            }
            left.span = span;
            previous = Some((infix, pair.as_str()));
        }
        Ok(left)
    }

    fn operand(&mut self, run: &mut Sequence) -> Built<AstExpr> {
        let pair = run.next().expect("the grammar puts an operand after each operator");
        let start = self.span(&pair);
        let (loosest, wrap): (_, fn(Box<AstExpr>) -> AstExprKind) = match pair.as_rule() {
            Rule::NOT => (Precedence::Comparison, AstExprKind::Not),
            Rule::minus => (Precedence::Power, AstExprKind::Negate),
            _ => return self.subscripted(pair, run),
        };
        let inner = self.nested(1, start, |this| this.operators(run, loosest))?;
        Ok(AstExpr { span: start.to(inner.span), kind: wrap(Box::new(inner)) })
    }

    fn subscripted(&mut self, primary: Pair, run: &mut Sequence) -> Built<AstExpr> {
        let suffix = run.next_if(|pair| matches!(pair.as_rule(), Rule::name | Rule::arguments));
        let subscripts: SmallVec<[Pair; 1]> =
            std::iter::from_fn(|| run.next_if(|pair| matches!(pair.as_rule(), Rule::subscript | Rule::part)))
                .collect();
        self.nested(subscripts.len().saturating_sub(1), self.span(&primary), |this| {
            let mut array = match suffix {
                Some(suffix) => this.call_or_member(this.name(&primary), suffix)?,
                None => this.primary(primary)?,
            };
            for subscript in subscripts {
                let span = array.span.to(this.span(&subscript));
                if subscript.as_rule() == Rule::part {
                    let part = this.name(&Children::of(subscript).required());
                    array = AstExpr { kind: AstExprKind::Part(Box::new(array), part), span };
                    continue;
                }
                let indexes = Children::of(subscript)
                    .map(|index| {
                        (index.as_rule() == Rule::expression).then(|| this.expression(index)).transpose()
                    })
                    .collect::<Built<_>>()?;
                array = AstExpr { kind: AstExprKind::Index(Box::new(array), indexes), span };
            }
            Ok(array)
        })
    }

    fn primary(&mut self, pair: Pair) -> Built<AstExpr> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name => AstExprKind::Name(self.name(&pair)),
            Rule::conditional => return self.conditional(pair),
            Rule::number => self.number(&pair)?,
            Rule::string => self.string(pair)?,
            Rule::list => self.items(pair)?,
            Rule::record => AstExprKind::Record(self.record(pair, Self::expression)?),
            Rule::set => match self.items(pair)? {
                AstExprKind::ListGenerator(item, loops) => AstExprKind::SetGenerator(item, loops),
                AstExprKind::List(items) => AstExprKind::Set(items),
                other => other,
            },
            Rule::parenthesised => {
                let mut parts = self.expressions(Children::of(pair))?;
                if parts.len() == 1 { parts.remove(0).kind } else { AstExprKind::Tuple(parts) }
            }
            rule => AstExprKind::Bool(rule == Rule::TRUE),
        };
        Ok(AstExpr { kind, span })
    }

    /// Names, each with what `build` makes of the pair after it.
    pub(super) fn record<T>(
        &mut self,
        pair: Pair,
        build: fn(&mut Self, Pair) -> Built<T>,
    ) -> Built<Parts<T>> {
        let (mut children, mut names, mut items) =
            (Children::of(pair), indexmap::IndexSet::new(), Vec::new());
        while let Some(name) = children.next().map(|pair| self.name(&pair)) {
            if !names.insert(name.text.clone()) {
                return Err(SyntaxError::PartTwice(name.text).at(name.span));
            }
            items.push(build(self, children.required())?);
        }
        Ok(Parts { items, names: Some(names.into_iter().collect()) })
    }

    fn expressions(&mut self, parts: Children) -> Built<Vec<AstExpr>> {
        parts.map(|part| self.expression(part)).collect()
    }

    /// What stands between a pair of brackets, as a list or a list's generator.
    fn items(&mut self, pair: Pair) -> Built<AstExprKind> {
        let mut parts = Children::of(pair);
        let Some(first) = parts.next() else { return Ok(AstExprKind::List(Vec::new())) };
        let first = self.expression(first)?;
        if let Some(loops) = parts.optional(Rule::loops) {
            return Ok(AstExprKind::ListGenerator(Box::new(first), Box::new(self.loops(loops)?)));
        }
        Ok(AstExprKind::List(std::iter::once(first).chain(self.expressions(parts)?).collect()))
    }

    fn call_or_member(&mut self, name: Ident, suffix: Pair) -> Built<AstExpr> {
        let span = name.span.to(self.span(&suffix));
        if suffix.as_rule() == Rule::name {
            let kind = AstExprKind::Member { owner: name, member: self.name(&suffix) };
            return Ok(AstExpr { kind, span });
        }
        let arguments = match self.items(suffix)? {
            AstExprKind::ListGenerator(item, loops) => {
                let span = item.span.to(loops.span);
                vec![AstExpr { kind: AstExprKind::ListGenerator(item, loops), span }]
            }
            AstExprKind::List(arguments) => arguments,
            _ => Vec::new(),
        };
        Ok(AstExpr { kind: AstExprKind::Call(name, arguments), span })
    }

    fn conditional(&mut self, pair: Pair) -> Built<AstExpr> {
        let start = self.span(&pair);
        let mut parts: Vec<Pair> = Children::of(pair).collect();
        let last = parts.pop().expect("the grammar requires an else part");
        self.nested(parts.len() / 2 / BRANCHES_PER_LEVEL, start, |this| {
            let branches = parts
                .chunks_exact(2)
                .map(|branch| Ok((this.expression(branch[0].clone())?, this.expression(branch[1].clone())?)))
                .collect::<Built<_>>()?;
            let otherwise = Box::new(this.expression(last)?);
            Ok(AstExpr { span: start.to(otherwise.span), kind: AstExprKind::If { branches, otherwise } })
        })
    }
}
