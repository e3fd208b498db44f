//! `cspc params`.

use super::console::Console;
use super::exit::Exit;
use crate::api::{Parameter, Parameters};

pub(super) fn run(console: &Console) -> Exit {
    for Parameter { name, value, range, reason } in Parameters::default().list() {
        console.write(|out| writeln!(out, "{name}={value} ({range})\n    {reason}"));
    }
    Exit::Done
}
