//! The predicates that cspc knows, and the arguments that each takes.

use super::error::FznFault;
use super::items::{FznValue, Types};
use crate::graph::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FznKind {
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
    Function(FznOp),
    Global(GlobalKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FznOp {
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

impl FznOp {
    /// The result and the operands among the arguments.
    pub(super) fn split(self, arguments: &[FznValue]) -> (FznValue, &[FznValue]) {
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
pub(super) enum Reification {
    Plain,
    /// The Boolean is true exactly when the condition holds.
    Reified,
    /// The Boolean implies the condition.
    Implied,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Predicate {
    pub(super) kind: FznKind,
    pub(super) form: Reification,
}

impl Predicate {
    /// The predicate of this name, if the arguments fit it.
    pub(super) fn find(name: &str, arguments: &[FznValue]) -> Result<Self, FznFault> {
        let (base, mut form) = match (name.strip_suffix("_reif"), name.strip_suffix("_imp")) {
            (Some(base), _) => (base, Reification::Reified),
            (_, Some(base)) => (base, Reification::Implied),
            _ => (name, Reification::Plain),
        };
        let Some((kind, signature)) = signature(base) else {
            let has_floats = name.contains("float");
            return Err(if has_floats { FznFault::Floats } else { FznFault::UnknownPredicate(name.into()) });
        };
        // The connectives take their result without a suffix, as in `bool_and(a, b, r)`.
        let is_connective = matches!(kind, FznKind::And | FznKind::Or | FznKind::Xor);
        if is_connective && form == Reification::Plain && arguments.len() > signature.len() {
            form = Reification::Reified;
        }
        let expected = signature.len() + usize::from(form != Reification::Plain);
        if arguments.len() != expected {
            return Err(FznFault::Arity { name: name.into(), expected, found: arguments.len() });
        }
        for (index, (argument, letter)) in arguments.iter().zip(signature.bytes().chain(*b"b")).enumerate() {
            let (types, expected) = parameter(letter);
            if argument.is_array() != letter.is_ascii_uppercase() || !argument.element_types().within(types) {
                return Err(FznFault::ArgumentType { name: name.into(), position: index + 1, expected });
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

fn signature(name: &str) -> Option<(FznKind, &'static str)> {
    use FznKind::{Function, Global};
    Some(match name {
        "int_eq" => (FznKind::Compare(Relation::Equal), "ii"),
        "int_ne" => (FznKind::Compare(Relation::NotEqual), "ii"),
        "int_le" => (FznKind::Compare(Relation::LessOrEqual), "ii"),
        "int_lt" => (FznKind::Compare(Relation::Less), "ii"),
        "int_lin_eq" => (FznKind::Linear(Relation::Equal), "KIi"),
        "int_lin_ne" => (FznKind::Linear(Relation::NotEqual), "KIi"),
        "int_lin_le" => (FznKind::Linear(Relation::LessOrEqual), "KIi"),
        "int_lin_lt" => (FznKind::Linear(Relation::Less), "KIi"),
        "bool_eq" => (FznKind::BoolCompare(Relation::Equal), "bb"),
        "bool_not" | "bool_ne" => (FznKind::BoolCompare(Relation::NotEqual), "bb"),
        "bool_le" => (FznKind::BoolCompare(Relation::LessOrEqual), "bb"),
        "bool_lt" => (FznKind::BoolCompare(Relation::Less), "bb"),
        "bool_lin_eq" => (FznKind::Linear(Relation::Equal), "KBi"),
        "bool_lin_ne" => (FznKind::Linear(Relation::NotEqual), "KBi"),
        "bool_lin_le" => (FznKind::Linear(Relation::LessOrEqual), "KBi"),
        "bool_lin_lt" => (FznKind::Linear(Relation::Less), "KBi"),
        "bool_and" => (FznKind::And, "bb"),
        "bool_or" => (FznKind::Or, "bb"),
        "bool_xor" => (FznKind::Xor, "bb"),
        "array_bool_and" => (FznKind::And, "B"),
        "array_bool_or" => (FznKind::Or, "B"),
        "array_bool_xor" => (FznKind::Xor, "B"),
        "bool_clause" => (FznKind::Clause, "BB"),
        "set_in" => (FznKind::In, "is"),
        "bool2int" => (Function(FznOp::BoolToInt), "bi"),
        "int_abs" => (Function(FznOp::Abs), "ii"),
        "int_plus" => (Function(FznOp::Plus), "iii"),
        "int_times" => (Function(FznOp::Times), "iii"),
        "int_div" => (Function(FznOp::Div), "iii"),
        "int_mod" => (Function(FznOp::Mod), "iii"),
        "int_pow" => (Function(FznOp::Power), "iii"),
        "int_pow_fixed" => (Function(FznOp::Power), "iki"),
        "int_min" => (Function(FznOp::Min), "iii"),
        "int_max" => (Function(FznOp::Max), "iii"),
        "array_int_minimum" => (Function(FznOp::ArrayMin), "iI"),
        "array_int_maximum" => (Function(FznOp::ArrayMax), "iI"),
        // Every array in FlatZinc starts at 1, so a shift changes nothing.
        "array_int_element" | "array_var_int_element" | "array_var_int_element_nonshifted" => {
            (Function(FznOp::Element), "iIi")
        }
        "array_bool_element" | "array_var_bool_element" | "array_var_bool_element_nonshifted" => {
            (Function(FznOp::Element), "iBb")
        }
        "cspc_all_different" => (Global(GlobalKind::AllDifferent), "I"),
        "cspc_all_different_except_0" => (Global(GlobalKind::AllDifferentExceptZero), "I"),
        "cspc_table" => (Global(GlobalKind::Table), "XF"),
        "cspc_regular" => (Global(GlobalKind::Regular), "IkkKks"),
        "cspc_circuit" => (Global(GlobalKind::Circuit), "Ik"),
        "cspc_subcircuit" => (Global(GlobalKind::Subcircuit), "Ik"),
        "cspc_inverse" => (Global(GlobalKind::Inverse), "IkIk"),
        "cspc_lex_less" => (Global(GlobalKind::Lex { strict: true }), "XX"),
        "cspc_lex_less_eq" => (Global(GlobalKind::Lex { strict: false }), "XX"),
        "cspc_no_overlap" => (Global(GlobalKind::NoOverlap), "II"),
        "cspc_cumulative" => (Global(GlobalKind::Cumulative), "IIIi"),
        "cspc_no_overlap_2d" => (Global(GlobalKind::NoOverlap2d), "IIII"),
        _ => return None,
    })
}
