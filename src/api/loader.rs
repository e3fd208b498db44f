//! Gathers a model and its data.

use std::fmt::Display;
use std::path::PathBuf;

use super::{Cancel, Error, Model};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::input::{self, Input};
use crate::base::stack::with_deep_stack;
use crate::lang::compile::{Incomplete, MissingData};
use crate::lang::data::DataInputs;
use crate::lang::{Loaded, load};

/// Names a model and its data. Nothing is read before [`Loader::load`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Loader {
    model: Input,
    defines: Vec<String>,
    files: Vec<Input>,
    encoding: Option<String>,
    cancel: Cancel,
}

impl Loader {
    fn new(model: Input) -> Self {
        Self { model, defines: Vec::new(), files: Vec::new(), encoding: None, cancel: Cancel::default() }
    }

    /// A model in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Input::File(path.into()))
    }

    /// A model in memory, and what diagnostics are to call it.
    pub fn text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(Input::Text { name: name.into(), text: text.into() })
    }

    /// Gives a parameter a value, as `-D NAME=VALUE` does. A value that starts with `@` names a file to read.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.defines.push(format!("{name}={value}"));
        self
    }

    /// Adds a data file, as `--data` does.
    pub fn data_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(Input::File(path.into()));
        self
    }

    /// Adds data in memory, to be read as a file of that name would be.
    pub fn data_text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.push(Input::Text { name: name.into(), text: text.into() });
        self
    }

    /// Names the encoding of the data files that have no byte-order mark, as `--encoding` does: by a WHATWG
    /// label such as `windows-1252`. Without it they must be UTF-8.
    pub fn encoding(mut self, label: impl Into<String>) -> Self {
        self.encoding = Some(label.into());
        self
    }

    /// Lets `cancel` end the loading, with an error whose code is `cancelled`.
    pub fn cancel_by(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Reads, checks and compiles the model.
    ///
    /// # Errors
    /// Every mistake in the model and its data.
    pub fn load(self) -> Result<Model, Error> {
        let encoding = self.encoding.as_deref().map(input::encoding).transpose().map_err(|help| {
            let error = Diagnostic::error(Code("invalid-argument"), "the encoding is unknown").help(help);
            Error::new(&[error], &Sources::default())
        })?;
        let data = DataInputs { defines: self.defines, files: self.files, encoding, format: None };
        let Loaded { sources, mut diagnostics, compiled } =
            with_deep_stack(|| load(&self.model, &data, MissingData::Error, &self.cancel.control()));
        if let Err(Incomplete::Stopped) = compiled {
            diagnostics.push(Diagnostic::error(Code("cancelled"), "the loading of the model was cancelled"));
        }
        match compiled {
            Ok(compiled) => Ok(Model::new(compiled, sources, &diagnostics)),
            Err(_) => Err(Error::new(&diagnostics, &sources)),
        }
    }
}
