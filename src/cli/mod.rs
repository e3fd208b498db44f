//! The `cspc` command.

mod arguments;
mod commands;
mod console;
mod destination;
mod examples;
mod exit;
mod flags;
mod format;
mod inference;
mod job;
mod minizinc;
mod protocol;
mod result_file;
mod solve;
mod solve_flags;
mod trace;
mod watch;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::api::Error;
use crate::report::Format;
use arguments::{Arguments, Command, MiniZincCommand};
use console::Console;
use exit::Exit;

/// The whole of the `cspc` command, which gives its exit status. `program` is the file that starts it. This is no
/// part of the library's API.
#[doc(hidden)]
pub fn run_command_line(program: io::Result<PathBuf>, mut words: Vec<OsString>) -> u8 {
    let is_solver_call = protocol::is_solver_call(&words);
    if is_solver_call {
        words.insert(1, "solve".into());
    }
    let (console, format) = (Console::new(), flags::guess_format(&words));
    let outcome = match Arguments::try_parse_from(&words).map(|arguments| arguments.command) {
        Ok(Command::Solve(mut arguments)) => {
            arguments.protocol.is_solver_call = is_solver_call;
            solve::run(&arguments, &console)
        }
        Ok(Command::Check(arguments)) => commands::check(&arguments, &console),
        Ok(Command::Explain(arguments)) => commands::explain(&arguments, &console),
        Ok(Command::Why(arguments)) => commands::why(&arguments, &console),
        Ok(Command::Propagate(arguments)) => inference::propagate(&arguments, &console),
        Ok(Command::Marginals(arguments)) => inference::marginals(&arguments, &console),
        Ok(Command::Compare(arguments)) => commands::compare(&arguments, &console),
        Ok(Command::Graph(arguments)) => Ok(commands::graph(&arguments, &console)),
        Ok(Command::Verify(arguments)) => commands::verify(&arguments, &console),
        Ok(Command::Merge(arguments)) => commands::merge(&arguments, &console),
        Ok(Command::Example { name }) => examples::run(name.as_deref(), &console),
        Ok(Command::Fmt(arguments)) => Ok(format::run(&arguments, &console)),
        Ok(Command::Lsp { .. }) => Ok(serve_editor(&console)),
        Ok(Command::Params) => Ok(commands::params(&console)),
        Ok(Command::Minizinc(MiniZincCommand::Install { dir })) => minizinc::install(program, dir, &console),
        Ok(Command::Completions { shell }) => Ok(print_completions(shell, &console)),
        Err(error) => Ok(reject(&error, format, &console)),
    };
    let exit = outcome.unwrap_or_else(|error| console.fail(format, error.diagnostics()));
    console.finish(exit) as u8
}

/// The protocol asks for the status 1 if the client leaves without a shutdown.
fn serve_editor(console: &Console) -> Exit {
    match crate::lsp::serve() {
        Ok(true) => Exit::Done,
        Ok(false) => Exit::NoSolution,
        Err(error) => {
            console.write_aside(&format!("error: the language server stopped: {error}\n"));
            Exit::Error
        }
    }
}

fn print_completions(shell: Shell, console: &Console) -> Exit {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "cspc", &mut script);
    console.write(|out| out.write_all(&script));
    Exit::Done
}

/// clap also delivers `--help` and `--version` as errors.
fn reject(error: &clap::Error, format: Format, console: &Console) -> Exit {
    if !format.lists_diagnostics() || !error.use_stderr() {
        // There is nowhere left to report a failure to print.
        let _ = error.print();
        return if error.use_stderr() { Exit::Error } else { Exit::Done };
    }
    let text = error.to_string();
    let mut paragraphs =
        text.split("\n\n").map(|lines| lines.split_whitespace().collect::<Vec<_>>().join(" "));
    let message = paragraphs.next().unwrap_or_default();
    let tip = paragraphs.find_map(|paragraph| paragraph.strip_prefix("tip: ").map(str::to_owned));
    let help = tip.as_deref().unwrap_or("`--help` lists the arguments");
    console.fail(format, Error::invalid_argument(message.trim_start_matches("error: "), help).diagnostics())
}
