//! Makes the text of a small model from a source of choices.
//!
//! Each rule comes with an output that spells its expressions again, with every `let` written out. An output
//! is evaluated on constants, so it tells what the rule means without the graph.

use std::fmt::Write;

use super::grammar::{DECLARATIONS, KINDS, VARIABLES};
use crate::graph::random::Choices;

/// Variables get their least domain once a model has about so many assignments.
const MOST_ASSIGNMENTS: usize = 64;

/// What the output of a statement lists, for each of its rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The condition.
    Constraint,
    /// The condition and the price.
    Preference,
    /// The weight.
    Factor,
    /// The value, without the penalty.
    Objective { maximize: bool, adds_penalty: bool },
    /// The value of a `let`, and that of its expression.
    Definition,
}

pub(super) struct Generated {
    pub(super) text: String,
    /// One for each output, in order. The rule of output `r3` has the label `r3`.
    pub(super) roles: Vec<Role>,
    /// The names after `solve over`.
    pub(super) over: Vec<&'static str>,
}

/// An expression as the model writes it, and with its `let`s written out.
#[derive(Clone, Default)]
struct Spelled {
    short: String,
    full: String,
}

impl Spelled {
    fn push(&mut self, short: &str, full: &str) {
        self.short += short;
        self.full += full;
    }
}

struct Generator {
    choices: Choices,
    statements: String,
    roles: Vec<Role>,
    /// The `let`s and loop variables in scope, each with the letter of its kind.
    names: Vec<(char, Spelled)>,
    allows_reals: bool,
}

pub(super) fn generate(random: &Choices) -> Generated {
    let (statements, roles, names) = (String::new(), Vec::new(), Vec::new());
    let mut generator = Generator { choices: random.clone(), statements, roles, names, allows_reals: false };
    generator.body();
    generator.finish()
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '"').any(|word| word == name)
}

impl Generator {
    fn expression(&mut self, letter: char, depth: usize) -> Spelled {
        let mut spelled = Spelled::default();
        self.fill(letter, depth, &mut spelled);
        spelled
    }

    fn fill(&mut self, letter: char, depth: usize, out: &mut Spelled) {
        let named: Vec<_> = self.names.iter().filter(|it| it.0 == letter).map(|it| &it.1).collect();
        if !named.is_empty() && self.choices.one_in(3) {
            let name = self.choices.pick(&named);
            return out.push(&name.short, &name.full);
        }
        let kind = KINDS.iter().find(|kind| kind.letter == letter).expect("a known kind");
        let templates = match depth {
            0 => kind.leaves,
            _ if self.allows_reals && !kind.with_reals.is_empty() && self.choices.one_in(3) => {
                kind.with_reals
            }
            _ => kind.compounds,
        };
        let template = self.choices.pick(templates);
        let mut pieces = template.split('$');
        pieces.next().into_iter().for_each(|text| out.push(text, text));
        for piece in pieces {
            // A template that only names another kind passes its depth on.
            let below = if template.len() == 2 { depth } else { self.choices.usize(..depth.max(1)) };
            self.fill(char::from(piece.as_bytes()[0]), below, out);
            out.push(&piece[1..], &piece[1..]);
        }
    }

    fn any(&mut self, letter: char) -> Spelled {
        let depth = self.choices.pick(&[0, 1, 1, 2, 2, 2, 3, 3]);
        self.expression(letter, depth)
    }

    fn add(&mut self, role: Role, statement: &str, meaning: &str) {
        writeln!(self.statements, "{statement}\n    output r{} = {meaning};", self.roles.len()).unwrap();
        self.roles.push(role);
    }

    fn body(&mut self) {
        for _ in 0..self.choices.usize(..3) {
            self.definition();
        }
        for _ in 0..self.choices.pick(&[0, 1, 1, 1, 1, 2, 2, 3]) {
            self.rule(Role::Constraint);
        }
        match self.choices.usize(..6) {
            0 | 1 => {}
            2 => self.objectives(false),
            3 => {
                (0..=self.choices.usize(..3)).for_each(|_| self.rule(Role::Preference));
                if self.choices.one_in(2) {
                    self.objectives(true);
                }
            }
            _ => (0..=self.choices.usize(..2)).for_each(|_| self.rule(Role::Factor)),
        }
    }

    fn definition(&mut self) {
        let (letter, name) = (self.choices.pick(b"ICICMSTLHOBR").into(), format!("d{}", self.roles.len()));
        let Spelled { short, full } = self.any(letter);
        let (statement, short) = match letter {
            'I' | 'M' if self.choices.one_in(4) => {
                (format!("let {name}[1..2] = {short};"), format!("{name}[2]"))
            }
            'I' if self.choices.one_in(4) => (format!("let ({name}, _) = ({short}, 0.5);"), name),
            _ => (format!("let {name} = {short};"), name),
        };
        self.add(Role::Definition, &statement, &format!("[({short}, {full})]"));
        self.names.push((letter, Spelled { short, full }));
    }

    /// Perhaps inside a `for`, an `if` or both, and after a `let` of that block.
    fn rule(&mut self, role: Role) {
        let outer = self.names.len();
        let (mut opening, mut closing, mut rounds) = (String::new(), String::new(), "_ in 1..1".to_owned());
        if self.choices.one_in(4) {
            let set = self.expression('E', 1);
            (opening, closing) = (format!("for i in {} {{ ", set.short), " }".to_owned());
            rounds = format!("i in {}", set.full);
            self.names.push(('K', Spelled { short: "i".to_owned(), full: "i".to_owned() }));
        }
        if self.choices.one_in(8) {
            let (a, b) = (self.expression('K', 0), self.expression('Q', 0));
            write!(opening, "if {} < {} {{ require true; }} else {{ ", a.short, b.short).unwrap();
            write!(rounds, " where {} >= {}", a.full, b.full).unwrap();
            closing += " }";
        }
        if !opening.is_empty() && self.choices.one_in(2) {
            let Spelled { short, full } = self.expression('I', 1);
            write!(opening, "let inner = {short}; ").unwrap();
            self.names.push(('I', Spelled { short: "inner".to_owned(), full }));
        }
        self.allows_reals = role == Role::Factor;
        let Spelled { mut short, mut full } = self.any(if role == Role::Factor { 'W' } else { 'C' });
        self.allows_reals = false;
        let keyword = match role {
            Role::Preference => {
                let price = self.choices.one_in(2).then(|| self.any('N'));
                short.extend(price.iter().map(|it| format!(" penalty {}", it.short)));
                full = format!("({full}, {})", price.map_or("1".to_owned(), |it| it.full));
                "prefer"
            }
            Role::Factor => "factor",
            _ => "constraint",
        };
        let statement = format!("{opening}{keyword} r{}: {short};{closing}", self.roles.len());
        self.add(role, &statement, &format!("[{full} for {rounds}]"));
        self.names.truncate(outer);
    }

    fn objectives(&mut self, has_preferences: bool) {
        let count = 1 + self.choices.usize(..2);
        let with_penalty = has_preferences.then(|| self.choices.usize(..count));
        for at in 0..count {
            let (maximize, adds_penalty) = (self.choices.one_in(2), with_penalty == Some(at));
            let letter = self.choices.pick(&['I', 'I', 'N', 'C']);
            let Spelled { short, full } = self.any(letter);
            let keyword = if maximize { "maximize" } else { "minimize" };
            let penalty = if adds_penalty { " + penalty()" } else { "" };
            let role = Role::Objective { maximize, adds_penalty };
            self.add(role, &format!("{keyword} {short}{penalty};"), &format!("[{full}]"));
        }
    }

    /// Declares what the statements mention.
    fn finish(self) -> Generated {
        let used = DECLARATIONS.iter().filter(|(name, _)| mentions(&self.statements, name));
        let rest: String = used.flat_map(|it| [it.1, "\n"]).chain([&*self.statements]).collect();
        let mut variables: Vec<_> = VARIABLES.iter().filter(|it| mentions(&rest, it.0)).collect();
        let first = self.choices.usize(..variables.len().max(1));
        variables.rotate_left(first);
        let (mut text, mut over) = ("enum Size = {small, medium, large};\n".to_owned(), Vec::new());
        let (mut assignments, has_over) = (1, self.choices.one_in(4));
        for &(name, indexes, elements, domains) in variables {
            let fitting =
                domains[1..].iter().filter(|it| assignments * it.1.pow(elements) <= MOST_ASSIGNMENTS);
            let fitting: Vec<_> = fitting.collect();
            let (domain, size) = if fitting.is_empty() { domains[0] } else { *self.choices.pick(&fitting) };
            assignments *= size.pow(elements);
            writeln!(text, "var {name}{indexes}: {domain};").unwrap();
            over.extend((has_over && self.choices.one_in(2)).then_some(name));
        }
        text += &rest;
        if !over.is_empty() {
            writeln!(text, "solve all over {};", over.join(", ")).unwrap();
        }
        Generated { text, roles: self.roles, over }
    }
}
