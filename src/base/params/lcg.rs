//! The tuned numbers of lazy clause generation.

use super::numbers;

numbers! { LcgParams {
} }
