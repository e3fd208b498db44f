//! The `cspc` command.

mod arguments;
mod check;
mod compare;
mod console;
mod destination;
mod examples;
mod explain;
mod graph;
mod job;
mod load;
mod merge;
mod minizinc;
mod protocol;
mod solve;
mod trace;
mod verify;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::stack::with_deep_stack;
use crate::graph::Graph;
use crate::report::{CsvReport, JsonLayout, JsonReport, Notes, Problem, Report, TextReport};
use crate::solve::Status;
use arguments::{Arguments, Command, Format, MiniZincCommand};
use console::Console;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    NoSolution = 1,
    Error = 2,
    Stopped = 3,
}

impl Exit {
    /// MiniZinc takes any status but 0 for a failure of the solver.
    fn for_caller(self, is_solver_call: bool) -> Self {
        if is_solver_call && self != Self::Error { Self::Done } else { self }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Satisfiable | Status::Optimal => Self::Done,
            Status::Unsatisfiable => Self::NoSolution,
            Status::Unknown => Self::Stopped,
        }
    }
}

/// The whole of the `cspc` binary. It is no part of the library's API.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let is_solver_call = protocol::is_solver_call(&words);
    if is_solver_call {
        words.insert(1, "solve".into());
    }
    let console = Console::new();
    let exit = match Arguments::try_parse_from(&words).map(|arguments| arguments.command) {
        Ok(Command::Solve(mut arguments)) => {
            arguments.protocol.is_solver_call = is_solver_call;
            with_deep_stack(|| solve::run(&arguments, &console))
        }
        Ok(Command::Check(arguments)) => with_deep_stack(|| check::run(&arguments, &console)),
        Ok(Command::Explain(arguments)) => with_deep_stack(|| explain::run(&arguments, &console)),
        Ok(Command::Compare(arguments)) => with_deep_stack(|| compare::run(&arguments, &console)),
        Ok(Command::Graph(arguments)) => with_deep_stack(|| graph::run(&arguments, &console)),
        Ok(Command::Verify(arguments)) => with_deep_stack(|| verify::run(&arguments, &console)),
        Ok(Command::Merge(arguments)) => merge::run(&arguments, &console),
        Ok(Command::Example { name }) => examples::run(name.as_deref(), &console),
        Ok(Command::Minizinc(MiniZincCommand::Install { dir })) => minizinc::install(dir, &console),
        Ok(Command::Completions { shell }) => print_completions(shell, &console),
        Err(error) => reject(&error, Format::guess(&words), &console),
    };
    ExitCode::from(console.finish(exit) as u8)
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
    let diagnostic = Diagnostic::error(Code("invalid-argument"), message.trim_start_matches("error: "))
        .help(tip.unwrap_or_else(|| "`--help` lists the arguments".to_owned()));
    fail_early(diagnostic, format, console)
}

/// Reports an error that points into no file.
fn fail_early(error: Diagnostic, format: Format, console: &Console) -> Exit {
    fail(Notes { diagnostics: &[error], sources: &Sources::default() }, format, console)
}

/// Reports errors that come before any solution.
fn fail(notes: Notes<'_>, format: Format, console: &Console) -> Exit {
    console.tell(format, notes);
    console.write(|out| format.report(false, false).fail(out, notes));
    Exit::Error
}

impl Format {
    fn report(self, numbered: bool, statistics: bool) -> Box<dyn Report> {
        match self {
            Self::Text => Box::new(TextReport::new(numbered, statistics)),
            Self::Csv => Box::new(CsvReport::new(statistics)),
            Self::Json => Box::new(JsonReport::new(JsonLayout::Document)),
            Self::Jsonl => Box::new(JsonReport::new(JsonLayout::Lines)),
        }
    }
}

/// The numbers of variables and of factors.
fn size(problem: &dyn Problem) -> (usize, usize) {
    let Graph { domains, constraints, weights, preferences, .. } = problem.graph();
    (domains.len(), constraints.len() + weights.len() + preferences.len() + problem.cost_scopes().len())
}
