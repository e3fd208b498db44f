//! `cspc check`.

use std::mem::ManuallyDrop;

use super::console::Console;
use super::exit::Exit;
use super::flags::ModelArguments;
use crate::report::write_check;

pub(super) fn run(arguments: &ModelArguments, console: &Console) -> Exit {
    // The process is about to end, which frees a large problem faster.
    let checked = match arguments.loader().check() {
        Ok(checked) => ManuallyDrop::new(checked),
        Err(error) => return console.fail(arguments.format, error.diagnostics()),
    };
    console.tell(arguments.format, &checked.warnings);
    console.write(|out| write_check(out, arguments.format, &checked));
    Exit::Done
}
