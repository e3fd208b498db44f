//! The tuned numbers of every engine but lazy clause generation.

use super::numbers;

numbers! { SolveParams {
} }

numbers! { PresolveParams {
} }

numbers! { BacktrackParams {
} }

numbers! { BitsetParams {
} }

numbers! { WcspParams {
} }

numbers! { LocalParams {
} }
