//! Readers for the files of other tools. Each lowers its format to the factor graph.

pub(crate) mod flatzinc;
pub(crate) mod weighted;
