//! Lowers a factor graph to the solver.
