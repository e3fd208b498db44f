//! The `cspc` command.

fn main() {}
