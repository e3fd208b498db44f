//! The arguments that several commands share.

use std::ffi::OsString;
use std::num::{IntErrorKind, NonZeroUsize, ParseIntError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use crate::api::{ChangeLimit, Error, FileKind, Input, Loader, Options, Solutions};
use crate::report::Format;

#[derive(Debug, Args)]
pub(super) struct ModelArguments {
    /// The model, a FlatZinc file (.fzn or .fzn.json), a .wcsp or .uai file, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Give a parameter or one element a value; NAME=@FILE reads it from a file, and NAME=@FILE#SHEET from a sheet
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Read parameters from JSON, CSV or a workbook; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    data: Vec<PathBuf>,
    /// Add a constraint in the model's own names; may be repeated
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    with: Vec<String>,
    /// Drop the constraints and preferences of this label; may be repeated
    #[arg(long, value_name = "LABEL")]
    without: Vec<String>,
    /// The encoding of data files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = Loader::known_encoding)]
    encoding: Option<String>,
    /// The format of data on standard input [default: json], or in a file with an unknown extension
    #[arg(long, value_name = "FORMAT", value_parser = ["json", "csv"])]
    data_format: Option<String>,
    /// Hold variables of a .uai file to the observed values in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    evidence: Option<PathBuf>,
    /// The form of the results
    #[arg(long, default_value = "text", value_parser = formats(["text", "json", "jsonl", "csv"]))]
    pub(super) format: Format,
}

#[derive(Debug, Args)]
pub(super) struct WantedFlags {
    /// Find every optimal solution
    #[arg(long)]
    pub(super) all: bool,
    /// Find at most N optimal solutions; 0 means all
    #[arg(short = 'n', value_name = "N", value_parser = whole::<u64>, allow_negative_numbers = true)]
    limit: Option<u64>,
    /// Only count the optimal solutions
    #[arg(long)]
    pub(super) count: bool,
}

#[derive(Debug, Args)]
pub(super) struct ParamFlags {
    /// Set a parameter of the solver, for an experiment; `cspc params` lists them
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = setting)]
    params: Vec<(String, String)>,
}

#[derive(Debug, Args)]
pub(super) struct ThreadFlags {
    /// Use at most N threads; 0 means all cores
    #[arg(short = 'p', long, value_name = "N", default_value_t = 0, value_parser = whole::<usize>, allow_negative_numbers = true)]
    threads: usize,
    #[command(flatten)]
    params: ParamFlags,
}

impl ModelArguments {
    pub(super) fn is_flatzinc(&self) -> bool {
        FileKind::of(&self.file) == FileKind::FlatZinc
    }

    pub(super) fn loader(&self) -> Loader {
        let loader = self.defines.iter().fold(Loader::new(input(&self.file)), Loader::definition);
        let loader = self.data.iter().map(|path| input(path)).fold(loader, Loader::data);
        let loader = self.without.iter().fold(self.with.iter().fold(loader, Loader::with), Loader::without);
        let loader = self.encoding.iter().fold(loader, Loader::encoding);
        let loader = self.data_format.iter().fold(loader, Loader::data_format);
        self.evidence.iter().map(|path| input(path)).fold(loader, Loader::evidence)
    }
}

impl WantedFlags {
    pub(super) fn solutions(&self) -> Solutions {
        Solutions::of_flags(self.all, self.limit, self.count)
    }
}

impl ThreadFlags {
    pub(super) fn options(&self) -> Result<Options, Error> {
        Ok(Options { threads: NonZeroUsize::new(self.threads), ..self.params.options()? })
    }
}

impl ParamFlags {
    /// The default options with these parameters.
    pub(super) fn options(&self) -> Result<Options, Error> {
        let mut options = Options::default();
        self.params.iter().try_for_each(|(name, value)| options.params.set(name, value))?;
        Ok(options)
    }
}

pub(super) fn input(path: &Path) -> Input {
    if path == Path::new("-") { Input::Stdin } else { Input::File(path.to_owned()) }
}

fn format_named(name: &str) -> Option<Format> {
    match name {
        "text" | "dot" => Some(Format::Text),
        "json" => Some(Format::Json),
        "jsonl" => Some(Format::Jsonl),
        "csv" => Some(Format::Csv),
        _ => None,
    }
}

pub(super) fn formats(
    names: impl IntoIterator<Item: Into<PossibleValue>>,
) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(names).try_map(|name| format_named(&name).ok_or("expected a format"))
}

/// The format that a command line asks for, even if clap rejects the rest of it.
pub(super) fn guess_format(words: &[OsString]) -> Format {
    let named = words.windows(2).rev().find_map(|pair| {
        let word = pair[1].to_str()?;
        format_named(if pair[0] == "--format" { word } else { word.strip_prefix("--format=")? })
    });
    named.unwrap_or(Format::Text)
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as lns=false")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub(super) fn whole<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => "the number is too large",
        _ => "expected a whole number, or 0 for all",
    })
}

/// A bare number of 1 or more could be meant as a percentage or not.
pub(super) fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().ok().map(|it: f64| it / 100.0),
        None => text.parse().ok().filter(|&it| it < 1.0),
    };
    share.filter(|it| (0.0..f64::INFINITY).contains(it)).ok_or("expected a share such as 1% or 0.01")
}

pub(super) fn change_limit(text: &str) -> Result<ChangeLimit, &'static str> {
    let most = text.parse().map(ChangeLimit::AtMost).or(Err("expected a whole number, or `least`"));
    if text == "least" { Ok(ChangeLimit::Least) } else { most }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a time such as 30s, 500ms or 2m, or a number of seconds, 0 or more";
    match text.parse::<f64>() {
        // A limit too long to represent is never reached.
        Ok(seconds) if seconds >= 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        Ok(_) => Err(EXPECTED),
        Err(_) => humantime::parse_duration(text).map_err(|_| EXPECTED),
    }
}
