//! `cspc fmt`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::console::Console;
use super::destination::Destination;
use super::exit::Exit;
use crate::api::text::one_line;
use crate::api::{Code, Diagnostic, Error, Input, format_model};
use crate::report::Format;

#[derive(Debug, Args)]
pub(super) struct FormatArguments {
    /// The models, or - to read standard input and write standard output
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and list the files that would change
    #[arg(long)]
    check: bool,
}

/// Goes on after a file with errors, which it leaves as it is.
pub(super) fn run(FormatArguments { files, check }: &FormatArguments, console: &Console) -> Exit {
    let exits = files.iter().map(|path| {
        format_file(path, *check, console)
            .unwrap_or_else(|error| console.fail(Format::Text, error.diagnostics()))
    });
    exits.max_by_key(|&exit| exit as u8).unwrap_or(Exit::Done)
}

fn format_file(path: &Path, only_checks: bool, console: &Console) -> Result<Exit, Error> {
    let input = super::flags::input(path);
    let (text, is_changed) = format_model(&input)?;
    if only_checks && is_changed {
        console.write(|out| writeln!(out, "{} is not formatted", one_line(&input.name())));
        return Ok(Exit::NoSolution);
    } else if matches!(input, Input::Stdin) && !only_checks {
        console.write(|out| out.write_all(text.as_bytes()));
    } else if is_changed {
        // It has just been read as a model, so it is of the right kind.
        Destination::new(path, &|_, _| true)
            .and_then(|it| it.write(|out| out.write_all(text.as_bytes())))
            .map_err(|error| {
                Diagnostic::error(
                    Code("unwritable-output"),
                    format!("cannot write `{}`: {error}", path.display()),
                )
                .with_help("check that you may write to the file and to its folder")
            })?;
    }
    Ok(Exit::Done)
}
