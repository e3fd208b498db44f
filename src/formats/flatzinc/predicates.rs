//! The predicates that cspc knows, and the arguments that each takes.

use super::error::Problem;
use super::items::{Types, Value};
use crate::graph::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Compare(Relation),
    BoolCompare(Relation),
    Linear(Relation),
    In,
    /// Of all the arguments, be they arrays or not.
    And,
    Or,
    Xor,
    Clause,
    /// One argument is a function of the others.
    Function(Function),
    Global(GlobalKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    BoolToInt,
    Abs,
    Plus,
    Times,
    Div,
    Mod,
    Power,
    Min,
    Max,
    ArrayMin,
    ArrayMax,
    Element,
}

impl Function {
    /// The result and the operands among the arguments.
    pub(super) fn split(self, arguments: &[Value]) -> (Value, &[Value]) {
        match self {
            Self::ArrayMin | Self::ArrayMax => (arguments[0], &arguments[1..]),
            _ => (arguments[arguments.len() - 1], &arguments[..arguments.len() - 1]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GlobalKind {
    AllDifferent,
    AllDifferentExceptZero,
    Table,
    Regular,
    Circuit,
    Subcircuit,
    Inverse,
    Lex { strict: bool },
    NoOverlap,
    Cumulative,
    NoOverlap2d,
}

/// Each form but the plain one has a Boolean as a further, last argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// The Boolean is true exactly when the condition holds.
    Reified,
    /// The Boolean implies the condition.
    Implied,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Predicate {
    pub(super) kind: Kind,
    pub(super) form: Form,
}

impl Predicate {
    /// The predicate of this name, if the arguments fit it.
    pub(super) fn find(name: &str, arguments: &[Value]) -> Result<Self, Problem> {
        let (base, mut form) = match (name.strip_suffix("_reif"), name.strip_suffix("_imp")) {
            (Some(base), _) => (base, Form::Reified),
            (_, Some(base)) => (base, Form::Implied),
            _ => (name, Form::Plain),
        };
        let Some((kind, signature)) = condition(base).or_else(|| function(base)).or_else(|| global(base))
        else {
            let has_floats = name.contains("float");
            return Err(if has_floats { Problem::Floats } else { Problem::UnknownPredicate(name.into()) });
        };
        // The connectives take their result without a suffix, as in `bool_and(a, b, r)`.
        let is_connective = matches!(kind, Kind::And | Kind::Or | Kind::Xor);
        if is_connective && form == Form::Plain && arguments.len() > signature.len() {
            form = Form::Reified;
        }
        let expected = signature.len() + usize::from(form != Form::Plain);
        if arguments.len() != expected {
            return Err(Problem::Arity { name: name.into(), expected, found: arguments.len() });
        }
        for (index, (argument, letter)) in arguments.iter().zip(signature.bytes().chain(*b"b")).enumerate() {
            let (types, expected) = parameter(letter);
            if argument.is_array() != letter.is_ascii_uppercase() || !argument.element_types().within(types) {
                return Err(Problem::ArgumentType { name: name.into(), position: index + 1, expected });
            }
        }
        Ok(Self { kind, form })
    }
}

/// The meaning of a letter in a signature. A capital is an array.
fn parameter(letter: u8) -> (Types, &'static str) {
    match letter {
        b'i' => (Types::INT, "an integer"),
        b'b' => (Types::BOOL, "a Boolean"),
        b'k' => (Types::FIXED_INT, "a fixed integer"),
        b's' => (Types::SET, "a fixed set of integers"),
        b'I' => (Types::INT, "an array of integers"),
        b'B' => (Types::BOOL, "an array of Booleans"),
        b'K' => (Types::FIXED_INT, "an array of fixed integers"),
        b'F' => (Types::FIXED_INT.or(Types::FIXED_BOOL), "an array of fixed integers or Booleans"),
        _ => (Types::INT_OR_BOOL, "an array of integers or Booleans"),
    }
}

fn condition(name: &str) -> Option<(Kind, &'static str)> {
    Some(match name {
        "int_eq" => (Kind::Compare(Relation::Equal), "ii"),
        "int_ne" => (Kind::Compare(Relation::NotEqual), "ii"),
        "int_le" => (Kind::Compare(Relation::LessOrEqual), "ii"),
        "int_lt" => (Kind::Compare(Relation::Less), "ii"),
        "int_lin_eq" => (Kind::Linear(Relation::Equal), "KIi"),
        "int_lin_ne" => (Kind::Linear(Relation::NotEqual), "KIi"),
        "int_lin_le" => (Kind::Linear(Relation::LessOrEqual), "KIi"),
        "int_lin_lt" => (Kind::Linear(Relation::Less), "KIi"),
        "bool_eq" => (Kind::BoolCompare(Relation::Equal), "bb"),
        "bool_not" | "bool_ne" => (Kind::BoolCompare(Relation::NotEqual), "bb"),
        "bool_le" => (Kind::BoolCompare(Relation::LessOrEqual), "bb"),
        "bool_lt" => (Kind::BoolCompare(Relation::Less), "bb"),
        "bool_lin_eq" => (Kind::Linear(Relation::Equal), "KBi"),
        "bool_lin_ne" => (Kind::Linear(Relation::NotEqual), "KBi"),
        "bool_lin_le" => (Kind::Linear(Relation::LessOrEqual), "KBi"),
        "bool_lin_lt" => (Kind::Linear(Relation::Less), "KBi"),
        "bool_and" => (Kind::And, "bb"),
        "bool_or" => (Kind::Or, "bb"),
        "bool_xor" => (Kind::Xor, "bb"),
        "array_bool_and" => (Kind::And, "B"),
        "array_bool_or" => (Kind::Or, "B"),
        "array_bool_xor" => (Kind::Xor, "B"),
        "bool_clause" => (Kind::Clause, "BB"),
        "set_in" => (Kind::In, "is"),
        _ => return None,
    })
}

fn function(name: &str) -> Option<(Kind, &'static str)> {
    let (function, signature) = match name {
        "bool2int" => (Function::BoolToInt, "bi"),
        "int_abs" => (Function::Abs, "ii"),
        "int_plus" => (Function::Plus, "iii"),
        "int_times" => (Function::Times, "iii"),
        "int_div" => (Function::Div, "iii"),
        "int_mod" => (Function::Mod, "iii"),
        "int_pow" => (Function::Power, "iii"),
        "int_pow_fixed" => (Function::Power, "iki"),
        "int_min" => (Function::Min, "iii"),
        "int_max" => (Function::Max, "iii"),
        "array_int_minimum" => (Function::ArrayMin, "iI"),
        "array_int_maximum" => (Function::ArrayMax, "iI"),
        // Every array in FlatZinc starts at 1, so a shift changes nothing.
        "array_int_element" | "array_var_int_element" | "array_var_int_element_nonshifted" => {
            (Function::Element, "iIi")
        }
        "array_bool_element" | "array_var_bool_element" | "array_var_bool_element_nonshifted" => {
            (Function::Element, "iBb")
        }
        _ => return None,
    };
    Some((Kind::Function(function), signature))
}

fn global(name: &str) -> Option<(Kind, &'static str)> {
    let (global, signature) = match name.strip_prefix("cspc_")? {
        "all_different" => (GlobalKind::AllDifferent, "I"),
        "all_different_except_0" => (GlobalKind::AllDifferentExceptZero, "I"),
        "table" => (GlobalKind::Table, "XF"),
        "regular" => (GlobalKind::Regular, "IkkKks"),
        "circuit" => (GlobalKind::Circuit, "Ik"),
        "subcircuit" => (GlobalKind::Subcircuit, "Ik"),
        "inverse" => (GlobalKind::Inverse, "IkIk"),
        "lex_less" => (GlobalKind::Lex { strict: true }, "XX"),
        "lex_less_eq" => (GlobalKind::Lex { strict: false }, "XX"),
        "no_overlap" => (GlobalKind::NoOverlap, "II"),
        "cumulative" => (GlobalKind::Cumulative, "IIIi"),
        "no_overlap_2d" => (GlobalKind::NoOverlap2d, "IIII"),
        _ => return None,
    };
    Some((Kind::Global(global), signature))
}
