//! Constraints that clauses and linear inequalities cannot express well, one to a file.

#[cfg(test)]
mod harness;
