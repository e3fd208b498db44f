//! Standard output, standard error and the progress line, which may all share one terminal.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use super::exit::Exit;
use crate::api::{Diagnostic, Palette, render_diagnostics};
use crate::report::{Format, SolveReport};

const BUFFER_SIZE: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Console(Arc<Mutex<Streams>>);

struct Streams {
    out: BufWriter<Stdout>,
    out_is_terminal: bool,
    /// Whether the results end in an unfinished line, which a progress line would overwrite.
    mid_line: bool,
    /// After the first failure nothing more is written.
    failure: Option<io::Error>,
    progress: Option<ProgressBar>,
}

impl Console {
    pub(super) fn new() -> Self {
        Self(Arc::new(Mutex::new(Streams {
            out: BufWriter::with_capacity(BUFFER_SIZE, io::stdout()),
            out_is_terminal: io::stdout().is_terminal(),
            mid_line: false,
            failure: None,
            progress: None,
        })))
    }

    fn streams(&self) -> MutexGuard<'_, Streams> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds to the results. A failure is kept for `is_closed` and `finish`.
    pub(super) fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let mut streams = self.streams();
        if streams.failure.is_some() {
            return;
        }
        if streams.out_is_terminal {
            streams.clear_progress();
        }
        streams.failure = write(&mut streams.out).err();
        streams.mid_line = streams.out.buffer().last() != Some(&b'\n');
    }

    pub(super) fn is_closed(&self) -> bool {
        self.streams().failure.is_some()
    }

    pub(super) fn flush(&self) {
        self.streams().flush();
    }

    /// Draws diagnostics on standard error, unless the format lists them among its results.
    pub(super) fn tell(&self, format: Format, notes: &[Diagnostic]) {
        if !format.lists_diagnostics() && !notes.is_empty() {
            self.streams().complain(&render_diagnostics(notes, palette(&io::stderr())));
        }
    }

    /// Reports errors that come before any solution.
    pub(super) fn fail(&self, format: Format, notes: &[Diagnostic]) -> Exit {
        self.tell(format, notes);
        self.write(|out| SolveReport::new(format, false, false).fail(out, notes));
        Exit::Error
    }

    /// Adds a line to standard error, as a FlatZinc comment.
    pub(super) fn log(&self, line: &str) {
        self.streams().complain(&format!("% {line}\n"));
    }

    /// Adds to standard error, and tells whether that worked.
    pub(super) fn write_aside(&self, text: &str) -> bool {
        let mut streams = self.streams();
        streams.clear_progress();
        io::stderr().write_all(text.as_bytes()).is_ok()
    }

    pub(super) fn show_progress(&self, message: String) {
        let mut streams = self.streams();
        streams.flush();
        if has_screen(&io::stderr()) && !(streams.out_is_terminal && streams.mid_line) {
            streams.progress.get_or_insert_with(progress_line).set_message(message);
        }
    }

    pub(super) fn clear_progress(&self) {
        self.streams().clear_progress();
    }

    /// The status to exit with, once all is written. A reader that has left is no error.
    pub(super) fn finish(&self, exit: Exit) -> Exit {
        let mut streams = self.streams();
        streams.clear_progress();
        streams.flush();
        match streams.failure.as_ref().filter(|failure| failure.kind() != ErrorKind::BrokenPipe) {
            Some(failure) => {
                let message = format!("error: cannot write the results: {failure}\n");
                streams.complain(&message);
                Exit::Error
            }
            None => exit,
        }
    }
}

impl Streams {
    fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.out.flush().err();
        }
    }

    fn clear_progress(&mut self) {
        if let Some(line) = self.progress.take() {
            line.finish_and_clear();
        }
    }

    fn complain(&mut self, text: &str) {
        self.clear_progress();
        self.flush();
        // There is nowhere left to report a failure of standard error.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

pub(super) fn palette(stream: &impl IsTerminal) -> Palette {
    let wants_color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if wants_color && has_screen(stream) { Palette::Colored } else { Palette::Plain }
}

/// Whether a stream is a terminal that can show colour and redraw a line.
fn has_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

fn progress_line() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::new_spinner().with_style(style)
}
