//! The lines of a job that solves.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::job::{Job, refusal};
use super::layout::layout;
use super::reply::{Mishap, conclude, written};
use crate::api::{Diagnostic, Found, Model, Options, Role, TraceStep, now};
use crate::report::{Closing, Format, SolveReport, TracePage, trace_line};

struct ReplyStream<'a> {
    job: &'a Job,
    out: &'a mut dyn Write,
    report: SolveReport,
    /// That of the last solution.
    layout: Json,
    files: Vec<(SolveReport, Vec<u8>)>,
    page: TracePage,
    failure: Option<io::Error>,
}

impl ReplyStream<'_> {
    fn solution(&mut self, found: &Found<'_>) -> io::Result<()> {
        self.files.iter_mut().try_for_each(|(report, bytes)| report.solution(bytes, found))?;
        if found.role() == Role::Improved && !self.job.improving {
            return Ok(());
        }
        let own = layout(found);
        if own != self.layout {
            writeln!(self.out, "{own}")?;
            self.layout = own;
        }
        if self.job.timelines {
            writeln!(self.out, "{}", json!({"type": "timelines", "rows": found.timelines()}))?;
        }
        self.report.solution(self.out, found).and_then(|()| self.out.flush())
    }

    fn step(&mut self, step: &TraceStep<'_>) -> io::Result<()> {
        if self.job.trace_html {
            self.page.add(step);
        }
        let Some(text) = self.job.trace.then(|| trace_line(step)).flatten() else { return Ok(()) };
        writeln!(self.out, "{}", json!({"type": "step", "text": text})).and_then(|()| self.out.flush())
    }

    fn go_on(&mut self, action: impl FnOnce(&mut Self) -> io::Result<()>) -> ControlFlow<()> {
        self.failure = self.failure.take().or_else(|| action(self).err());
        if self.failure.is_none() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Job {
    pub(super) fn solve(
        &self,
        model: &Model,
        options: &Options,
        started: Duration,
        out: &mut dyn Write,
    ) -> Result<(), Mishap> {
        let file = |extension: &String| {
            let report = SolveReport::for_extension(extension);
            report
                .map(|it| (it, Vec::new()))
                .ok_or_else(|| refusal("a result file's name ends in .xlsx, .csv, .json, .jsonl or .txt"))
        };
        let (files, loading) =
            (self.save.iter().map(file).collect::<Result<_, _>>()?, now().saturating_sub(started));
        let (report, page) = (SolveReport::new(Format::Jsonl, false, false), TracePage::default());
        let stream = RefCell::new(ReplyStream {
            job: self,
            out,
            report,
            layout: Json::Null,
            files,
            page,
            failure: None,
        });
        let on_found = |found: &Found<'_>| stream.borrow_mut().go_on(|it| it.solution(found));
        let on_step = |step: &TraceStep<'_>| match &mut *stream.borrow_mut() {
            stream if stream.page.is_cut() && !self.trace => ControlFlow::Break(()),
            stream => stream.go_on(|it| it.step(step)),
        };
        let summary = if self.trace || self.trace_html {
            model.trace(options, on_step, on_found)
        } else {
            model.search(options, on_found)
        }?;
        let ReplyStream { out, report, files, page, failure, .. } = stream.into_inner();
        failure.map_or(Ok(()), Err)?;
        let (mut closing, warnings) =
            (Closing::new(&summary), [model.warnings(), summary.warnings()].concat());
        (closing.loading, closing.total) = (loading, now().saturating_sub(started));
        if self.trace_html {
            write_file(out, "html", written(|out| page.write(out, model, Some(&summary)))?.into())?;
        }
        for (extension, (report, mut bytes)) in self.save.iter().zip(files) {
            report.close(&mut bytes, &closing, &warnings)?;
            write_file(out, extension, bytes)?;
        }
        Ok(close(report, &closing, &warnings, out)?)
    }
}

fn write_file(out: &mut dyn Write, extension: &str, bytes: Vec<u8>) -> io::Result<()> {
    let (key, content) = String::from_utf8(bytes)
        .map_or_else(|it| ("bytes", json!(it.into_bytes())), |it| ("text", json!(it)));
    writeln!(out, "{}", json!({"type": "file", "extension": extension, key: content}))
}

pub(super) fn close(
    report: SolveReport,
    closing: &Closing<'_>,
    warnings: &[Diagnostic],
    out: &mut dyn Write,
) -> io::Result<()> {
    report.close(out, closing, warnings)?;
    let text = written(|out| SolveReport::new(Format::Text, false, false).close(out, closing, warnings))?;
    conclude(out, "report", &text, "null", warnings)
}
