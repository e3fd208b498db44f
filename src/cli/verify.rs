//! `cspc verify`.

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::{Console, palette};
use super::exit::Exit;
use super::flags::{ModelArguments, input};
use crate::report::write_verification;

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.index(1).help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct VerifyArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// What `solve` printed as JSON, an object keyed by variable, or - for standard input
    #[arg(value_name = "SOLUTION.json", value_hint = ValueHint::FilePath, index = 2)]
    solution: PathBuf,
}

pub(super) fn run(arguments: &VerifyArguments, console: &Console) -> Exit {
    let (loader, format, solution) =
        (arguments.model.loader(), arguments.model.format, input(&arguments.solution));
    let model = match loader.check_solution(&solution).and_then(|()| loader.load()) {
        Ok(model) => model,
        Err(error) => return console.fail(format, error.diagnostics()),
    };
    let found = match model.verify(&solution) {
        Ok(found) => found,
        Err(error) => return console.fail(format, &[model.warnings(), error.diagnostics()].concat()),
    };
    console.tell(format, &[model.warnings(), &found.warnings].concat());
    console.write(|out| write_verification(out, format, &model, &found, palette(&io::stdout())));
    if found.is_valid() { Exit::Done } else { Exit::NoSolution }
}
