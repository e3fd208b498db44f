//! Builds expressions from the grammar's pairs, and gives operators their precedence.

use pest::iterators::Pairs;

use super::ast::{Comparison, Expr, ExprKind, Name, Operator};
use super::error::{Mistake, SyntaxError};
use super::grammar::{Pair, Parts, Rule};
use super::nesting::DEEPEST;
use super::token::normalised;
use crate::base::diagnostic::{FileId, Span};

pub(super) type Built<T> = Result<T, Mistake>;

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
    Compare(Comparison),
    In { negated: bool },
    Range { inclusive: bool },
    Chain(Operator),
    Power,
}

impl Infix {
    fn of(rule: Rule) -> Self {
        match rule {
            Rule::IFF => Self::Iff,
            Rule::IMPLIES => Self::Implies,
            Rule::OR => Self::Or,
            Rule::AND => Self::And,
            Rule::equal => Self::Compare(Comparison::Equal),
            Rule::not_equal => Self::Compare(Comparison::NotEqual),
            Rule::less => Self::Compare(Comparison::Less),
            Rule::less_or_equal => Self::Compare(Comparison::LessOrEqual),
            Rule::greater => Self::Compare(Comparison::Greater),
            Rule::greater_or_equal => Self::Compare(Comparison::GreaterOrEqual),
            Rule::IN | Rule::not_in => Self::In { negated: rule == Rule::not_in },
            Rule::through | Rule::up_to => Self::Range { inclusive: rule == Rule::through },
            Rule::plus => Self::Chain(Operator::Add),
            Rule::minus => Self::Chain(Operator::Subtract),
            Rule::concatenate => Self::Chain(Operator::Concatenate),
            Rule::times => Self::Chain(Operator::Multiply),
            Rule::divide => Self::Chain(Operator::Divide),
            Rule::DIV => Self::Chain(Operator::Div),
            Rule::MOD => Self::Chain(Operator::Mod),
            _ => Self::Power,
        }
    }

    /// The operator's own precedence, and the loosest that its right operand may hold.
    fn precedences(self) -> (Precedence, Precedence) {
        match self {
            Self::Iff => (Precedence::Iff, Precedence::Implies),
            Self::Implies => (Precedence::Implies, Precedence::Implies),
            Self::Or => (Precedence::Or, Precedence::And),
            Self::And => (Precedence::And, Precedence::Comparison),
            Self::Compare(_) | Self::In { .. } => (Precedence::Comparison, Precedence::Range),
            Self::Range { .. } => (Precedence::Range, Precedence::Sum),
            Self::Chain(Operator::Add | Operator::Subtract | Operator::Concatenate) => {
                (Precedence::Sum, Precedence::Product)
            }
            Self::Chain(_) => (Precedence::Product, Precedence::Power),
            Self::Power => (Precedence::Power, Precedence::Power),
        }
    }

    fn chains(self) -> bool {
        match self {
            Self::Compare(comparison) => !matches!(comparison, Comparison::Equal | Comparison::NotEqual),
            Self::Or | Self::And | Self::Chain(_) => true,
            _ => false,
        }
    }

    fn apply(self, left: Expr, right: Expr) -> ExprKind {
        match self {
            Self::Iff => ExprKind::Iff(Box::new(left), Box::new(right)),
            Self::Implies => ExprKind::Implies(Box::new(left), Box::new(right)),
            Self::Or => ExprKind::Or(vec![left, right]),
            Self::And => ExprKind::And(vec![left, right]),
            Self::Compare(comparison) => ExprKind::Compare(Box::new(left), vec![(comparison, right)]),
            Self::In { negated } => {
                ExprKind::In { item: Box::new(left), container: Box::new(right), negated }
            }
            Self::Range { inclusive } => {
                ExprKind::Range { from: Box::new(left), to: Box::new(right), inclusive }
            }
            Self::Chain(operator) => ExprKind::Chain(Box::new(left), vec![(operator, right)]),
            Self::Power => ExprKind::Power(Box::new(left), Box::new(right)),
        }
    }

    /// Adds an operand to a run that an operator of the same precedence began.
    fn extend(self, run: &mut ExprKind, right: Expr) {
        match (self, run) {
            (Self::Compare(comparison), ExprKind::Compare(_, rest)) => rest.push((comparison, right)),
            (Self::Chain(operator), ExprKind::Chain(_, rest)) => rest.push((operator, right)),
            (_, ExprKind::And(operands) | ExprKind::Or(operands)) => operands.push(right),
            _ => unreachable!("only these operators chain"),
        }
    }
}

/// Builds the tree of one statement, whose text starts `offset` bytes into the file.
pub(super) struct Builder {
    file: FileId,
    offset: usize,
    depth: usize,
}

impl Builder {
    pub(super) fn new(file: FileId, offset: usize) -> Self {
        Self { file, offset, depth: 0 }
    }

    pub(super) fn span(&self, pair: &Pair) -> Span {
        let span = pair.as_span();
        Span::new(self.file, self.offset + span.start(), self.offset + span.end())
    }

    pub(super) fn name(&self, pair: &Pair) -> Name {
        Name { text: normalised(pair.as_str()), span: self.span(pair) }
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

    pub(super) fn expression(&mut self, pair: Pair) -> Built<Expr> {
        self.nested(1, self.span(&pair), |this| this.operators(&mut pair.into_inner(), Precedence::Iff))
    }

    /// Precedence climbing: reads operands for as long as the operators are at least as tight as `loosest`.
    fn operators(&mut self, run: &mut Pairs<Rule>, loosest: Precedence) -> Built<Expr> {
        let mut left = self.operand(run)?;
        let mut previous: Option<Pair> = None;
        while let Some(pair) = run.peek() {
            let infix = Infix::of(pair.as_rule());
            let (precedence, right_precedence) = infix.precedences();
            if precedence < loosest {
                break;
            }
            run.next();
            let levels = usize::from(precedence == right_precedence);
            let right =
                self.nested(levels, self.span(&pair), |this| this.operators(run, right_precedence))?;
            let span = left.span.to(right.span);
            match previous.filter(|previous| Infix::of(previous.as_rule()).precedences().0 == precedence) {
                Some(previous) if !infix.chains() || !Infix::of(previous.as_rule()).chains() => {
                    let (first, second) = (previous.as_str().to_owned(), pair.as_str().to_owned());
                    return Err(SyntaxError::Chained { first, second }.at(self.span(&pair)));
                }
                Some(_) => infix.extend(&mut left.kind, right),
                None => left = Expr { kind: infix.apply(left, right), span },
            }
            left.span = span;
            previous = Some(pair);
        }
        Ok(left)
    }

    fn operand(&mut self, run: &mut Pairs<Rule>) -> Built<Expr> {
        let pair = run.next().expect("the grammar puts an operand after each operator");
        let start = self.span(&pair);
        let (loosest, wrap): (_, fn(Box<Expr>) -> ExprKind) = match pair.as_rule() {
            Rule::NOT => (Precedence::Comparison, ExprKind::Not),
            Rule::minus => (Precedence::Power, ExprKind::Negate),
            _ => return self.subscripted(pair, run),
        };
        let inner = self.nested(1, start, |this| this.operators(run, loosest))?;
        Ok(Expr { span: start.to(inner.span), kind: wrap(Box::new(inner)) })
    }

    fn subscripted(&mut self, primary: Pair, run: &mut Pairs<Rule>) -> Built<Expr> {
        let mut subscripts = Vec::new();
        while run.peek().is_some_and(|pair| pair.as_rule() == Rule::subscript) {
            subscripts.extend(run.next());
        }
        self.nested(subscripts.len().saturating_sub(1), self.span(&primary), |this| {
            let mut array = this.primary(primary)?;
            for subscript in subscripts {
                let span = array.span.to(this.span(&subscript));
                let indexes = Parts::of(subscript)
                    .map(|index| {
                        (index.as_rule() == Rule::expression).then(|| this.expression(index)).transpose()
                    })
                    .collect::<Built<_>>()?;
                array = Expr { kind: ExprKind::Index(Box::new(array), indexes), span };
            }
            Ok(array)
        })
    }

    fn primary(&mut self, pair: Pair) -> Built<Expr> {
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::reference => return self.reference(pair),
            Rule::conditional => return self.conditional(pair),
            Rule::integer => self.integer(&pair)?,
            Rule::real => self.real(&pair)?,
            Rule::string => self.string(pair)?,
            Rule::list => self.items(pair)?,
            Rule::set => match self.items(pair)? {
                ExprKind::ListGenerator(item, loops) => ExprKind::SetGenerator(item, loops),
                ExprKind::List(items) => ExprKind::Set(items),
                other => other,
            },
            Rule::parenthesised => {
                let mut parts = self.expressions(Parts::of(pair))?;
                if parts.len() == 1 { parts.remove(0).kind } else { ExprKind::Tuple(parts) }
            }
            rule => ExprKind::Bool(rule == Rule::TRUE),
        };
        Ok(Expr { kind, span })
    }

    fn expressions(&mut self, parts: Parts) -> Built<Vec<Expr>> {
        parts.map(|part| self.expression(part)).collect()
    }

    /// What stands between a pair of brackets, as a list or a list's generator.
    fn items(&mut self, pair: Pair) -> Built<ExprKind> {
        let mut parts = Parts::of(pair);
        let Some(first) = parts.next() else { return Ok(ExprKind::List(Vec::new())) };
        let first = self.expression(first)?;
        if let Some(loops) = parts.optional(Rule::loops) {
            return Ok(ExprKind::ListGenerator(Box::new(first), Box::new(self.loops(loops)?)));
        }
        Ok(ExprKind::List(std::iter::once(first).chain(self.expressions(parts)?).collect()))
    }

    fn reference(&mut self, pair: Pair) -> Built<Expr> {
        let mut parts = Parts::of(pair);
        let name = self.name(&parts.required());
        let Some(suffix) = parts.next() else {
            return Ok(Expr { span: name.span, kind: ExprKind::Name(name) });
        };
        let span = name.span.to(self.span(&suffix));
        if suffix.as_rule() == Rule::name {
            return Ok(Expr { kind: ExprKind::Member { owner: name, member: self.name(&suffix) }, span });
        }
        let arguments = match self.items(suffix)? {
            ExprKind::ListGenerator(item, loops) => {
                vec![Expr { span: item.span.to(loops.span), kind: ExprKind::ListGenerator(item, loops) }]
            }
            ExprKind::List(arguments) => arguments,
            _ => Vec::new(),
        };
        Ok(Expr { kind: ExprKind::Call(name, arguments), span })
    }

    fn conditional(&mut self, pair: Pair) -> Built<Expr> {
        let start = self.span(&pair);
        let mut parts: Vec<Pair> = Parts::of(pair).collect();
        let last = parts.pop().expect("the grammar requires an else part");
        self.nested(parts.len() / 2 / BRANCHES_PER_LEVEL, start, |this| {
            let branches = parts
                .chunks_exact(2)
                .map(|branch| Ok((this.expression(branch[0].clone())?, this.expression(branch[1].clone())?)))
                .collect::<Built<_>>()?;
            let otherwise = Box::new(this.expression(last)?);
            Ok(Expr { span: start.to(otherwise.span), kind: ExprKind::If { branches, otherwise } })
        })
    }
}
