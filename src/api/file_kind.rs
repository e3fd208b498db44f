//! Tells the format of a problem by its name.

use std::path::Path;

use super::{Code, Diagnostic, Error};

/// The formats in which a problem is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A model in cspc's language. Only this has data, outputs and rules to cite.
    Csp,
    /// `.fzn` or `.fzn.json`.
    FlatZinc,
    /// `.wcsp`: tables of costs.
    Wcsp,
    /// `.uai`: tables of weights.
    Uai,
}

impl FileKind {
    /// By the end of the name, in either case. Any other name is a model's.
    pub fn of(path: impl AsRef<Path>) -> Self {
        let name = path.as_ref().to_string_lossy().to_lowercase();
        match Path::new(&name).extension().and_then(|it| it.to_str()) {
            Some("wcsp") => Self::Wcsp,
            Some("uai") => Self::Uai,
            _ if name.ends_with(".fzn") || name.ends_with(".fzn.json") => Self::FlatZinc,
            _ => Self::Csp,
        }
    }

    /// Only a model has names by which a file could give values.
    pub(super) fn check_takes_solution(self) -> Result<(), Error> {
        let (file, help) = match self {
            Self::Csp => return Ok(()),
            Self::FlatZinc => {
                ("a FlatZinc file", "to check values for a MiniZinc model, give them to MiniZinc as data")
            }
            Self::Wcsp | Self::Uai => (
                "a `.wcsp` or `.uai` file",
                "to weigh an assignment of a `.uai` file, give it to `cspc solve` as `--evidence`",
            ),
        };
        Err(Error::invalid_argument(
            format!("a solution can be read only for a `.csp` model, not for {file}"),
            help,
        ))
    }
}

/// Names a kind of file that is neither a model nor a format that is read.
pub(super) fn refuse_other_tools(path: &Path) -> Result<(), Error> {
    const CONVERT: &str =
        "cspc reads `.csp` models, FlatZinc, `.wcsp` and `.uai`; convert the file to one of those";
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let (what, help) = match extension.to_lowercase().as_str() {
        "cfn" => ("a cost function network in toulbar2's JSON", CONVERT),
        "lg" => ("a UAI network with logarithms for weights", CONVERT),
        "cnf" | "dimacs" => ("a SAT problem", CONVERT),
        "wcnf" => ("a MaxSAT problem", CONVERT),
        "opb" | "wbo" | "qpbo" => ("a pseudo-Boolean problem", CONVERT),
        "lp" | "mps" => ("a linear or logic program", CONVERT),
        "xml" | "xcsp" | "xcsp3" => ("XML, such as XCSP", CONVERT),
        "smt" | "smt2" => ("an SMT-LIB script", CONVERT),
        "bif" | "xmlbif" | "erg" => ("a Bayesian network", CONVERT),
        "essence" | "eprime" => ("an Essence model", CONVERT),
        "mzn" | "dzn" => (
            "for MiniZinc",
            "run `cspc minizinc install` once, and then `minizinc --solver cspc` on the model",
        ),
        "evid" => {
            ("evidence for a `.uai` file", "name the `.uai` file, and give this one after `--evidence`")
        }
        "csv" | "tsv" => ("data", "name the model, and give this file after `--data`"),
        _ => return Ok(()),
    };
    let message = format!("`{}` is not a model: a `.{extension}` file is {what}", path.display());
    Err(Diagnostic::error(Code("unknown-format"), message).with_help(help).into())
}
