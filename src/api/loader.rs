//! Gathers a problem and its data, and reads them.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::SharedTexts;
use super::file_kind::refuse_other_tools;
use super::problem::LoadedProblem;
use super::{Cancel, ChangeLimit, Diagnostic, Error, FileKind, Files, Input, Model};
use crate::base::diagnostic::{Code, Diag, Sources};
use crate::base::stack::with_deep_stack;
use crate::base::{Params, input};
use crate::formats::{flatzinc, weighted};
use crate::lang;
use crate::lang::compile::{Incomplete, MissingData};
use crate::lang::data::{DataFormat, DataInputs, Purpose};
use crate::lang::what_if::WhatIf;

/// Names a problem and its data. Nothing is read before [`Loader::load`] or [`Loader::check`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    model: Input,
    data: DataInputs,
    encoding: Option<String>,
    data_format: Option<String>,
    evidence: Option<Input>,
    hint: Option<Input>,
    what_if: WhatIf,
    near: Option<(Input, ChangeLimit)>,
    free_search: bool,
    files: Option<Arc<dyn Files>>,
    cancel: Cancel,
}

/// A model in which [`Loader::check`] found no error.
#[derive(Debug)]
#[non_exhaustive]
pub struct CheckedModel {
    /// What messages call it.
    pub name: String,
    /// What is suspect, in order of place.
    pub warnings: Vec<Diagnostic>,
    /// Whether any data was given.
    pub has_data: bool,
    /// `None` if it needs data, and was given none.
    pub model: Option<Model>,
}

impl Loader {
    /// A problem in the format that [its name tells](FileKind::of).
    pub fn new(model: Input) -> Self {
        let (data, cancel, what_if, near) = Default::default();
        let (encoding, data_format, evidence, hint, files) = Default::default();
        Self {
            model,
            data,
            encoding,
            data_format,
            evidence,
            hint,
            what_if,
            near,
            free_search: false,
            files,
            cancel,
        }
    }

    /// A problem in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Input::File(path.into()))
    }

    /// A problem in memory, and what diagnostics are to call it.
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(Input::text(name, text))
    }

    /// Gives a parameter a value, as `-D NAME=VALUE` does. A value that starts with `@` names a file to read.
    pub fn define(self, name: &str, value: impl Display) -> Self {
        self.definition(format!("{name}={value}"))
    }

    /// The same from the text `NAME=VALUE`.
    pub fn definition(mut self, text: impl Into<String>) -> Self {
        self.data.defines.push(text.into());
        self
    }

    /// Adds data, as `--data` does.
    pub fn data(mut self, input: Input) -> Self {
        self.data.files.push(input);
        self
    }

    /// Adds a data file.
    pub fn data_file(self, path: impl Into<PathBuf>) -> Self {
        self.data(Input::File(path.into()))
    }

    /// Adds data in memory, to be read as a file of that name would be.
    pub fn data_text(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.data(Input::text(name, text))
    }

    /// Names the encoding of the data files that have no byte-order mark, as `--encoding` does: by a WHATWG
    /// label such as `windows-1252`. Without it they must be UTF-8.
    pub fn encoding(self, label: impl Into<String>) -> Self {
        Self { encoding: Some(label.into()), ..self }
    }

    /// Names the format of the data whose names do not tell it: `json` or `csv`.
    pub fn data_format(self, name: impl Into<String>) -> Self {
        Self { data_format: Some(name.into()), ..self }
    }

    /// Holds variables of a `.uai` file to their observed values.
    pub fn evidence(self, input: Input) -> Self {
        Self { evidence: Some(input), ..self }
    }

    /// Adds a constraint in the model's own names, as `--with` does.
    pub fn with(mut self, condition: impl Into<String>) -> Self {
        self.what_if.with.push(condition.into());
        self
    }

    /// Drops the rules of a label, as `--without` does.
    pub fn without(mut self, label: impl Into<String>) -> Self {
        self.what_if.without.push(label.into());
        self
    }

    /// Names the condition that [`Model::why`] is to answer for.
    pub fn ask(mut self, condition: impl Into<String>) -> Self {
        self.what_if.question = Some(condition.into());
        self
    }

    /// Seeks solutions that change few variables of an earlier plan, as `--near` and `--max-changes` do.
    pub fn near(self, plan: Input, limit: ChangeLimit) -> Self {
        Self { near: Some((plan, limit)), ..self }
    }

    /// Starts each search from a solution in JSON or in a workbook, whole or partial, valid or not.
    pub fn hint(self, input: Input) -> Self {
        Self { hint: Some(input), ..self }
    }

    /// Whether the search annotations of a FlatZinc file are only advice. By default they are followed.
    pub fn free_search(self, free_search: bool) -> Self {
        Self { free_search, ..self }
    }

    /// Reads every path through `files`, and none from the disk.
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Some(Arc::new(files)), ..self }
    }

    /// Lets `cancel` end the loading, with an error whose code is `cancelled`.
    pub fn cancel_by(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Reads, checks and compiles the problem.
    ///
    /// # Errors
    /// Every mistake in it and its data.
    pub fn load(self) -> Result<Model, Error> {
        Ok(self.open(MissingData::Error)?.model.expect("missing data is an error"))
    }

    /// The same, but a model that is given no data at all is checked as far as it can be without.
    ///
    /// # Errors
    /// Every mistake that is found.
    pub fn check(self) -> Result<CheckedModel, Error> {
        let missing = if self.has_data() { MissingData::Error } else { MissingData::Allowed };
        self.open(missing)
    }

    /// Refuses, before anything is read, a solution that could not be read after the model.
    pub(crate) fn check_solution(&self, solution: &Input) -> Result<(), Error> {
        self.kind().check_takes_solution()?;
        let help = "give `-` for one of the model, the data and the solution, and name files for the others";
        let is_stdin = |input: &&Input| matches!(input, Input::Stdin);
        check_stdin(self.inputs().find(is_stdin).into_iter().chain([solution]), help)
    }

    /// For a parser of arguments, which refuses an unknown label in its own way.
    #[cfg(feature = "cli")]
    pub(crate) fn known_encoding(label: &str) -> Result<String, &'static str> {
        input::encoding(label).map(|_| label.to_owned())
    }

    fn kind(&self) -> FileKind {
        FileKind::of(self.model.name())
    }

    fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.data.files.iter().chain([&self.model])
    }

    fn has_data(&self) -> bool {
        !(self.data.defines.is_empty() && self.data.files.is_empty())
    }

    /// Refuses the inputs that do not go together.
    fn validate(&self) -> Result<(), Error> {
        let solutions = self.hint.iter().chain(self.near.as_ref().map(|it| &it.0));
        solutions.clone().try_for_each(|solution| self.check_solution(solution))?;
        check_stdin(solutions, "give `-` for the hint or for the plan, and name a file for the other")?;
        if let Input::File(path) = &self.model {
            refuse_other_tools(path)?;
        }
        check_stdin(
            self.inputs(),
            "give `-` for the model or for one `--data`, and name a file for the others",
        )?;
        let (message, help) = match self.kind() {
            FileKind::FlatZinc if self.has_data() => {
                ("a FlatZinc file takes no data", "give the data to MiniZinc, when it makes the file")
            }
            FileKind::Wcsp | FileKind::Uai if self.has_data() => (
                "a `.wcsp` or `.uai` file takes no data",
                "leave out `-D` and `--data`; `--evidence` fixes variables of a `.uai` file",
            ),
            kind if kind != FileKind::Csp && !self.what_if.is_empty() => (
                "only a `.csp` model has the names and labels that `why`, `--with` and `--without` refer to",
                "change the file itself, and solve it again",
            ),
            kind if self.evidence.is_some() && kind != FileKind::Uai => (
                "`--evidence` is only for a `.uai` file",
                "leave it out; in a model, a `constraint` fixes a variable",
            ),
            _ => return Ok(()),
        };
        Err(Error::invalid_argument(message, help))
    }

    fn open(mut self, missing: MissingData) -> Result<CheckedModel, Error> {
        self.validate()?;
        let encoding = self.encoding.as_deref().map(input::encoding).transpose();
        self.data.encoding =
            encoding.map_err(|help| Error::invalid_argument("the encoding is unknown", help))?;
        self.data.format = match self.data_format.as_deref() {
            None => None,
            Some("json") => Some(DataFormat::Json),
            Some("csv") => Some(DataFormat::Csv),
            _ => return Err(Error::invalid_argument("the data format is unknown", "expected json or csv")),
        };
        let (mut sources, mut diagnostics) = (Sources::new(self.files.clone()), Vec::new());
        let mut decisive_texts = usize::MAX;
        let problem =
            with_deep_stack(|| self.read(missing, &mut decisive_texts, &mut sources, &mut diagnostics));
        let texts = SharedTexts(Arc::new(sources));
        let problem = match problem {
            Ok(problem) => Some(problem),
            Err(Incomplete::NeedsData) => None,
            Err(_) => {
                // With neither a problem nor an error, the reader was stopped.
                if !diagnostics.iter().any(Diag::is_error) {
                    let message = "the loading of the model was cancelled";
                    diagnostics.push(Diag::error(Code("cancelled"), message));
                }
                return Err(texts.error(diagnostics));
            }
        };
        let (warnings, kind, is_hinted) =
            (texts.attach(diagnostics), self.kind(), self.hint.is_some() || self.near.is_some());
        let model = problem.map(|it| Model {
            problem: Some(it),
            kind,
            is_hinted,
            decisive_texts,
            texts,
            warnings: warnings.clone(),
        });
        Ok(CheckedModel { name: self.model.name(), warnings, has_data: self.has_data(), model })
    }

    fn read(
        &self,
        missing: MissingData,
        decisive_texts: &mut usize,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<LoadedProblem, Incomplete> {
        let control = self.cancel.control(Params::default());
        if self.kind() == FileKind::Csp {
            let mut model =
                lang::load(&self.model, &self.data, &self.what_if, missing, &control, sources, diagnostics)?;
            if let Some((plan, limit)) = &self.near {
                if model.graph.weighted {
                    let error = Diag::error(
                        Code("mixed-goals"),
                        "`--near` does not go with a model that has a `factor`",
                    );
                    diagnostics.push(error.help(
                        "rank solutions with `prefer` or an objective, or start from the plan with `--hint`",
                    ));
                    return Err(Incomplete::Faulty);
                }
                model.stay_near(plan, *limit, sources, diagnostics).or(Err(Incomplete::Faulty))?;
            }
            *decisive_texts = sources.texts().len();
            if let Some(hint) = &self.hint {
                let assignment = model.read_assignment(hint, Purpose::Hint, sources, diagnostics);
                model.graph.hint = assignment.or(Err(Incomplete::Faulty))?.codes;
            }
            return Ok(LoadedProblem::Csp(Box::new(model)));
        }
        let mut read = |input: &Input| input.read(sources).map_err(|error| diagnostics.push(error)).ok();
        let (file, evidence) = (read(&self.model), self.evidence.as_ref().and_then(read));
        let problem = file.filter(|_| diagnostics.is_empty()).and_then(|file| {
            if self.kind() != FileKind::FlatZinc {
                let kind =
                    if self.kind() == FileKind::Uai { weighted::Kind::Uai } else { weighted::Kind::Wcsp };
                let read = weighted::read(kind, file, evidence, sources, &control, diagnostics)?;
                return Some(LoadedProblem::Weighted(Box::new(read)));
            }
            let mut read = flatzinc::read(file, sources.text(file), &control, diagnostics)?;
            read.graph.keeps_to_branchings = !self.free_search && !read.graph.branchings.is_empty();
            Some(LoadedProblem::FlatZinc(Box::new(read)))
        });
        diagnostics.extend(self.unread_evidence(sources.store()));
        problem.ok_or(Incomplete::Faulty)
    }

    /// Other solvers read `NAME.uai.evid` unasked, so their users expect that it counts.
    fn unread_evidence(&self, files: &dyn Files) -> Option<Diag> {
        let (Input::File(path), FileKind::Uai, None) = (&self.model, self.kind(), &self.evidence) else {
            return None;
        };
        let beside = [path.with_added_extension("evid"), path.with_extension("evid")];
        let name = beside.iter().find(|path| files.exists(path))?.display();
        let message = format!("the evidence in `{name}` is not read");
        let help = format!("to hold its variables to their observed values, add `--evidence {name}`");
        Some(Diag::warning(Code("unread-evidence"), message).help(help))
    }
}

pub(super) fn check_stdin<'a>(inputs: impl Iterator<Item = &'a Input>, help: &str) -> Result<(), Error> {
    match inputs.filter(|input| matches!(input, Input::Stdin)).nth(1) {
        Some(_) => Err(Error::invalid_argument("standard input can be read only once", help)),
        None => Ok(()),
    }
}
