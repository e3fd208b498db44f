//! Loads the file that a command names, whichever kind it is.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::protocol::is_flatzinc;
use crate::base::Control;
use crate::base::diagnostic::{Code, Diagnostic, Reported, Sources};
use crate::base::input::Input;
use crate::formats::flatzinc;
use crate::formats::weighted::{self, Kind};
use crate::lang::compile::{Incomplete, MissingData};
use crate::lang::data::{DataInputs, Purpose};
use crate::lang::{self, Loaded};
use crate::report::{Notes, Problem};

pub(super) struct Opened {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    pub(super) problem: Result<Box<dyn Problem>, Incomplete>,
}

/// How to load: `missing` and `hint` concern only models, `free_search` only FlatZinc, and
/// `evidence` only `.uai` files.
#[derive(Clone, Copy)]
pub(super) struct Loading<'a> {
    pub(super) missing: MissingData,
    pub(super) free_search: bool,
    pub(super) hint: Option<&'a Input>,
    pub(super) evidence: Option<&'a Input>,
}

impl Opened {
    /// What a reader of another tool's format gave. With neither a problem nor an error, it was stopped.
    fn foreign(
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
        problem: Option<impl Problem + 'static>,
    ) -> Self {
        let problem = match problem {
            Some(problem) => Ok(Box::new(problem) as Box<dyn Problem>),
            None if diagnostics.iter().any(Diagnostic::is_error) => Err(Incomplete::Faulty),
            None => Err(Incomplete::Stopped),
        };
        Self { sources, diagnostics, problem }
    }

    pub(super) fn notes(&self) -> Notes<'_> {
        Notes { diagnostics: &self.diagnostics, sources: &self.sources }
    }
}

/// The result is never dropped: the process is about to end, which frees a large problem faster.
pub(super) fn load(
    file: &Input,
    data: &DataInputs,
    how: Loading<'_>,
    control: &Control,
) -> ManuallyDrop<Opened> {
    if is_flatzinc(file.name()) {
        return ManuallyDrop::new(load_flatzinc(file, how.free_search, control));
    }
    if let Some(kind) = Kind::of(file.name()) {
        return ManuallyDrop::new(load_weighted(kind, file, how.evidence, control));
    }
    let Loaded { mut sources, mut diagnostics, mut compiled } = lang::load(file, data, how.missing, control);
    if let (Ok(model), Some(hint)) = (&mut compiled, how.hint) {
        match model.read_assignment(hint, Purpose::Hint, &mut sources, &mut diagnostics) {
            Ok(assignment) => model.graph.hint = assignment.codes,
            Err(Reported) => compiled = Err(Incomplete::Faulty),
        }
    }
    let problem = compiled.map(|model| Box::new(model) as Box<dyn Problem>);
    ManuallyDrop::new(Opened { sources, diagnostics, problem })
}

fn load_flatzinc(file: &Input, free_search: bool, control: &Control) -> Opened {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = file.read(&mut sources).map_err(|error| diagnostics.push(error)).ok();
    let mut problem =
        file.and_then(|file| flatzinc::read(file, sources.text(file), control, &mut diagnostics));
    if let Some(problem) = &mut problem {
        problem.graph.keeps_to_branchings = !free_search && !problem.graph.branchings.is_empty();
    }
    Opened::foreign(sources, diagnostics, problem)
}

fn load_weighted(kind: Kind, file: &Input, evidence: Option<&Input>, control: &Control) -> Opened {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let passed_over = (kind == Kind::Uai && evidence.is_none()).then(|| evidence_beside(file)).flatten();
    let mut read = |input: &Input| input.read(&mut sources).map_err(|error| diagnostics.push(error)).ok();
    let (file, evidence) = (read(file), evidence.and_then(read));
    let problem = file
        .filter(|_| diagnostics.is_empty())
        .and_then(|file| weighted::read(kind, file, evidence, &sources, control, &mut diagnostics));
    diagnostics.extend(passed_over);
    Opened::foreign(sources, diagnostics, problem)
}

/// Other solvers read `NAME.uai.evid` unasked, so their users expect that it counts.
fn evidence_beside(file: &Input) -> Option<Diagnostic> {
    let Input::File(path) = file else { return None };
    let beside: [PathBuf; 2] = [path.with_added_extension("evid"), path.with_extension("evid")];
    let name = beside.iter().find(|path| path.is_file())?.display();
    let warning =
        Diagnostic::warning(Code("unread-evidence"), format!("the evidence in `{name}` is not read"));
    Some(warning.help(format!("to hold its variables to their observed values, add `--evidence {name}`")))
}

/// Names a kind of file that is neither a model nor a format that is read.
pub(super) fn refuse_other_tools(path: &Path) -> Result<(), Diagnostic> {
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
    Err(Diagnostic::error(Code("unknown-format"), message).help(help))
}
