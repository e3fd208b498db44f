//! The clause-learning engine.
#![allow(dead_code, unused_imports)]

mod lower;
mod propagators;
mod solver;
