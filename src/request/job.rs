//! What a host asks for.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Deserialize;

use crate::api::{
    Cancel, ChangeLimit, EngineKind, Error, Input, Loader, MemoryFiles, Options, Solutions, Textbook,
};

/// A command with its options. Each field that names a file may name one of `files`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Job {
    pub(super) command: JobCommand,
    model: String,
    files: BTreeMap<String, FileContent>,
    /// Whether other files may be read from the disk.
    disk: bool,
    data: Vec<String>,
    define: Vec<String>,
    encoding: Option<String>,
    data_format: Option<String>,
    evidence: Option<String>,
    with: Vec<String>,
    without: Vec<String>,
    hint: Option<String>,
    near: Option<String>,
    max_changes: Option<Changes>,
    /// What `why` asks about.
    condition: Option<String>,
    /// What `verify` judges.
    pub(super) solution: String,
    all: bool,
    n: Option<u64>,
    count: bool,
    best: Option<std::num::NonZeroU64>,
    /// In seconds.
    time_limit: Option<f64>,
    gap: Option<f64>,
    threads: usize,
    seed: u64,
    engine: EngineWord,
    strategies: Vec<String>,
    shard: Option<String>,
    params: BTreeMap<String, serde_json::Value>,
    /// Whether to tell of the solutions on the way to the optimum.
    pub(super) improving: bool,
    pub(super) trace: bool,
    pub(super) trace_html: bool,
    pub(super) timelines: bool,
    /// The extensions of the result files to make.
    pub(super) save: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(super) enum JobCommand {
    #[default]
    Solve,
    Check,
    /// As `Check`, but only of syntax, names and types, which no data can mend.
    Read,
    Explain,
    Why,
    Verify,
    Compare,
    Propagate,
    Marginals,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of bytes")]
enum FileContent {
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "`max_changes` is a whole number, or `least`")]
enum Changes {
    AtMost(u64),
    Word(String),
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum EngineWord {
    #[default]
    Auto,
    Backtrack,
    Learn,
    Local,
}

pub(super) fn refusal(message: impl Into<String>) -> Error {
    Error::invalid_argument(
        message,
        "the options are those of the command line, which `cspc solve --help` lists",
    )
}

pub(super) fn file(name: &String) -> Input {
    Input::File(name.into())
}

impl Job {
    pub(super) fn parse(json: &str) -> Result<Self, Error> {
        // A line and a column in the host's JSON would mean nothing to its user.
        serde_json::from_str(json)
            .and_then(serde_json::from_value)
            .map_err(|error| refusal(error.to_string()))
    }

    pub(super) fn model(&self) -> Input {
        file(&self.model)
    }

    pub(super) fn files(&self) -> MemoryFiles {
        let mut files = if self.disk { MemoryFiles::over_disk() } else { MemoryFiles::default() };
        for (name, content) in &self.files {
            match content {
                // The byte-order mark keeps `encoding` from applying to what is text already.
                FileContent::Text(text) => {
                    files.insert(name, format!("\u{feff}{}", text.trim_start_matches('\u{feff}')))
                }
                FileContent::Bytes(bytes) => files.insert(name, bytes.clone()),
            }
        }
        files
    }

    pub(super) fn loader(&self, cancel: &Cancel) -> Result<Loader, Error> {
        let limit = match (&self.max_changes, &self.near) {
            (None, _) => ChangeLimit::Any,
            (Some(_), None) => return Err(refusal("`max_changes` needs an earlier plan in `near`")),
            (Some(Changes::AtMost(most)), _) => ChangeLimit::AtMost(*most),
            (Some(Changes::Word(word)), _) if word == "least" => ChangeLimit::Least,
            _ => return Err(refusal("`max_changes` is a whole number, or `least`")),
        };
        let mut loader = Loader::new(self.model()).files(self.files()).cancel_by(cancel);
        loader = self
            .data
            .iter()
            .map(file)
            .fold(self.define.iter().fold(loader, Loader::definition), Loader::data);
        loader = self.without.iter().fold(self.with.iter().fold(loader, Loader::with), Loader::without);
        loader = self
            .data_format
            .iter()
            .fold(self.encoding.iter().fold(loader, Loader::encoding), Loader::data_format);
        loader = self.evidence.iter().map(file).fold(loader, Loader::evidence);
        loader = self.hint.iter().map(file).fold(loader, Loader::hint);
        loader = self.near.iter().fold(loader, |loader, plan| loader.near(file(plan), limit));
        Ok(self.condition.iter().fold(loader, Loader::ask))
    }

    pub(super) fn options(&self, cancel: &Cancel) -> Result<Options, Error> {
        if [self.time_limit, self.gap].into_iter().flatten().any(|it| it < 0.0) {
            return Err(refusal("`time_limit` and `gap` cannot be negative"));
        }
        let engine = match self.engine {
            EngineWord::Auto => EngineKind::Auto,
            EngineWord::Backtrack => EngineKind::Backtrack,
            EngineWord::Learn => EngineKind::Learn,
            EngineWord::Local => EngineKind::Local,
        };
        let textbook = Textbook::named(self.strategies.iter().map(String::as_str))?;
        let mut options = Options {
            solutions: match self.best {
                Some(_) if self.count => {
                    return Err(refusal("`best` lists solutions, and cannot count them"));
                }
                Some(count) => Solutions::Best(count),
                None => Solutions::of_flags(self.all, self.n, self.count),
            },
            time_limit: self.time_limit.map(|it| Duration::try_from_secs_f64(it).unwrap_or(Duration::MAX)),
            gap: self.gap,
            threads: NonZeroUsize::new(self.threads),
            seed: self.seed,
            cancel: cancel.clone(),
            engine: engine.with_strategies(textbook)?,
            shard: self.shard.as_deref().map(str::parse).transpose().map_err(refusal)?,
            ..Options::default()
        };
        for (name, value) in &self.params {
            options.params.set(name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        }
        Ok(options)
    }
}
