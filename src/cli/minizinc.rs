//! `cspc minizinc install`: makes this binary known to MiniZinc.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::json;

use super::console::Console;
use super::destination::{Destination, IsSameKind};
use super::exit::Exit;
use crate::api::{Code, Diagnostic, Error};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const SOLVER_ID: &str = "org.cspc.cspc";

macro_rules! embedded {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../minizinc/library/", $name)))),*]
    };
}

/// The name and the text of each file.
const LIBRARY: &[(&str, &str)] = embedded![
    "cspc.mzn",
    "fzn_all_different_int.mzn",
    "fzn_alldifferent_except.mzn",
    "fzn_alldifferent_except_0.mzn",
    "fzn_circuit.mzn",
    "fzn_cumulative.mzn",
    "fzn_diffn.mzn",
    "fzn_diffn_nonstrict.mzn",
    "fzn_disjunctive.mzn",
    "fzn_disjunctive_strict.mzn",
    "fzn_inverse.mzn",
    "fzn_lex_less_bool.mzn",
    "fzn_lex_less_int.mzn",
    "fzn_lex_lesseq_bool.mzn",
    "fzn_lex_lesseq_int.mzn",
    "fzn_regular.mzn",
    "fzn_regular_set.mzn",
    "fzn_subcircuit.mzn",
    "fzn_table_bool.mzn",
    "fzn_table_int.mzn",
    "redefinitions-2.0.mzn",
    "redefinitions-2.2.1.mzn",
    "redefinitions.mzn",
];

fn failure(message: String, help: &str) -> Error {
    Diagnostic::error(Code("install-failed"), message).with_help(help).into()
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    let message = format!("cannot write `{}`: {cause}", path.display());
    failure(message, "name a folder that you may write to with `--dir`")
}

pub(super) fn install(
    program: io::Result<PathBuf>,
    folder: Option<PathBuf>,
    console: &Console,
) -> Result<Exit, Error> {
    let advice = match folder {
        Some(_) => "With that folder in MZN_SOLVER_PATH, run",
        None => "Run",
    };
    let no_home =
        || failure("cannot find your home folder".into(), "name MiniZinc's solver folder with `--dir`");
    let configuration = write_files(program, &folder.or_else(user_folder).ok_or_else(no_home)?)?;
    let path = configuration.display();
    console.write(|out| writeln!(out, "Wrote {path}\n{advice}: minizinc --solver cspc model.mzn"));
    Ok(Exit::Done)
}

/// Where MiniZinc looks for the user's own solvers.
fn user_folder() -> Option<PathBuf> {
    let settings = if cfg!(windows) {
        PathBuf::from(env::var_os("APPDATA")?).join("MiniZinc")
    } else {
        env::home_dir()?.join(".minizinc")
    };
    Some(settings.join("solvers"))
}

/// Gives the path of the configuration, which is written last so that it never names half a library.
fn write_files(program: io::Result<PathBuf>, folder: &Path) -> Result<PathBuf, Error> {
    let executable = executable(program).map_err(|cause| {
        let message = format!("cannot tell MiniZinc where cspc is: {cause}");
        failure(message, "move cspc to a folder with a plain name, and run it from there")
    })?;
    // A folder for each version, so that no file of an older library stays in force.
    let library_name = format!("cspc-{VERSION}-library");
    let library = folder.join(&library_name);
    fs::create_dir_all(&library).map_err(|cause| unwritable(&library, &cause))?;
    for (name, text) in LIBRARY {
        // The folder is cspc's own, but what a link in it leads to is not.
        write(library.join(name), text, &|file, _| file == library.join(name))?;
    }
    write(folder.join("cspc.msc"), &configuration(&executable, &library_name), &|_, text| {
        text.contains(SOLVER_ID)
    })
}

fn executable(program: io::Result<PathBuf>) -> io::Result<String> {
    let path = program?.into_os_string();
    path.into_string().map_err(|_| io::Error::other("its path is not valid UTF-8"))
}

fn write(path: PathBuf, text: &str, is_same_kind: IsSameKind<'_>) -> Result<PathBuf, Error> {
    let written =
        Destination::new(&path, is_same_kind).and_then(|it| it.write(|out| out.write_all(text.as_bytes())));
    written.map_err(|cause| unwritable(&path, &cause)).map(|()| path)
}

/// `library` is relative to the file. MiniZinc silently drops a flag that `stdFlags` omits.
fn configuration(executable: &str, library: &str) -> String {
    let fields = json!({
        "id": SOLVER_ID,
        "name": "cspc",
        "description": "A clause-learning solver for integer and Boolean constraints",
        "version": VERSION,
        "executable": executable,
        "mznlib": library,
        "tags": ["cp", "lcg", "int"],
        "stdFlags": ["-a", "-i", "-n", "-f", "-p", "-r", "-s", "-t", "-v"],
        "supportsFzn": true,
        "needsSolns2Out": true,
    });
    format!("{fields:#}\n")
}
