//! `cspc solve --trace` and `--trace-html`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::console::Console;
use super::destination::{Destination, refuse_clash};

use crate::api::{Cancel, Code, Diagnostic, Error, FileKind, Model, Summary, TraceStep};
use crate::report::{Format, TracePage, trace_line};

#[derive(Debug, Args)]
pub(super) struct TraceFlags {
    /// Print the search step by step (to standard error, unless the format is text)
    #[arg(long, help_heading = TRACING)]
    trace: bool,
    /// Write a page on which to step and play through the search
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = TRACING)]
    trace_html: Option<PathBuf>,
}

const TRACING: &str = "Tracing (each implies --engine backtrack)";

impl TraceFlags {
    pub(super) fn are_given(&self) -> bool {
        self.trace || self.trace_html.is_some()
    }
}

#[derive(Clone, Copy)]
enum Stream {
    Results,
    /// Standard error, so that programs can still read the results.
    Aside,
}

/// Takes the steps of one search to wherever the flags ask.
pub(super) struct Tracer<'a> {
    cancel: &'a Cancel,
    console: &'a Console,
    text: Option<Stream>,
    page: Option<(TracePage, &'a Path, Destination<'static>)>,
}

impl<'a> Tracer<'a> {
    /// Checks the page's file, so that no search is spent on one that cannot be written.
    pub(super) fn new(
        flags: &'a TraceFlags,
        format: Format,
        model: &Model,
        cancel: &'a Cancel,
        console: &'a Console,
    ) -> Result<Self, Error> {
        let is_for_people = format == Format::Text && model.kind() == FileKind::Csp;
        let text = flags.trace.then_some(if is_for_people { Stream::Results } else { Stream::Aside });
        let page = match &flags.trace_html {
            Some(path) => Some((TracePage::default(), path.as_path(), destination(path, model)?)),
            None => None,
        };
        Ok(Self { cancel, console, text, page })
    }

    /// Breaks once no more steps are wanted.
    pub(super) fn hear(&mut self, step: &TraceStep<'_>) -> ControlFlow<()> {
        if let Some(stream) = self.text
            && let Some(line) = trace_line(step)
            && !self.print(stream, &line)
        {
            self.text = None;
            self.cancel.cancel();
        }
        if let Some((page, ..)) = &mut self.page {
            page.add(step);
        }
        let wants_more = self.text.is_some() || self.page.as_ref().is_some_and(|(page, ..)| !page.is_cut());
        if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    /// Whether anybody is still reading.
    fn print(&self, stream: Stream, line: &str) -> bool {
        match stream {
            Stream::Results => {
                self.console.write(|out| out.write_all(line.as_bytes()));
                !self.console.is_closed()
            }
            Stream::Aside => self.console.write_aside(line),
        }
    }

    /// Writes the page, and gives what there is to say about it.
    pub(super) fn finish(self, model: &Model, summary: Option<&Summary>) -> Option<Diagnostic> {
        let (page, path, destination) = self.page?;
        let warning = page.is_cut().then(|| {
            let message = format!("the page shows only the first {} steps of the search", page.steps());
            let help = "trace a smaller model or ask for fewer solutions; `--trace` prints every step";
            Diagnostic::warning(Code("trace-cut"), message).with_help(help)
        });
        let written = destination.write(|out| page.write(out, model, summary));
        written.err().map(|error| unwritable(path, &error.to_string())).or(warning)
    }
}

fn destination(path: &Path, model: &Model) -> Result<Destination<'static>, Error> {
    refuse_clash(path, model).map_err(|reason| unwritable(path, reason))?;
    Destination::new(path, &is_web_page).map_err(|error| unwritable(path, &error.to_string()).into())
}

/// Name and text must agree, as some workbooks are HTML inside. An earlier trace may have any name.
fn is_web_page(path: &Path, opening: &str) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_named_so = ["html", "htm"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    (is_named_so && opening.trim_start_matches('\u{feff}').trim_start().starts_with('<'))
        || TracePage::starts(opening)
}

fn unwritable(path: &Path, reason: &str) -> Diagnostic {
    let message = format!("cannot write the page to `{}`: {reason}", path.display());
    let help =
        "give `--trace-html` a file of its own, such as `trace.html`, in a folder that you can write to";
    Diagnostic::error(Code("unwritable-trace"), message).with_help(help)
}
