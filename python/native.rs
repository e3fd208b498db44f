//! `cspc._native`: runs the jobs of `cspc::request` on threads of their own, so that Python stays responsive.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use cspc::Cancel;
use cspc::request::Job;
use pyo3::prelude::*;

/// Python's signal handlers run this often during a wait.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// The search waits when it is so many solutions ahead of its reader.
const READ_AHEAD: usize = 64;

/// Sends what has been written at each flush.
struct Pipe {
    pending: Vec<u8>,
    sender: SyncSender<Vec<u8>>,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sender.send(std::mem::take(&mut self.pending)).or(Err(io::ErrorKind::BrokenPipe.into()))
    }
}

/// A running job. It is an iterator of whole lines, some at a time.
#[pyclass(frozen)]
struct Run {
    lines: Mutex<Receiver<Vec<u8>>>,
    cancel: Cancel,
}

#[pymethods]
impl Run {
    #[new]
    fn new(job: String) -> io::Result<Self> {
        let ((sender, lines), cancel) = (mpsc::sync_channel(READ_AHEAD), Cancel::default());
        let own = cancel.clone();
        thread::Builder::new()
            .spawn(move || Job::reply(&job, &own, &mut Pipe { pending: Vec::new(), sender }))?;
        Ok(Self { lines: Mutex::new(lines), cancel })
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&self, python: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        loop {
            python.check_signals()?;
            let wait =
                || self.lines.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(SIGNAL_INTERVAL);
            match python.detach(wait) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Ok(received.ok()),
            }
        }
    }

    /// Stops the job, which reports nothing more.
    fn close(&self) {
        self.cancel.cancel();
        *self.lines.lock().unwrap_or_else(PoisonError::into_inner) = mpsc::sync_channel(0).1;
    }
}

#[pyfunction]
fn command(python: Python<'_>, program: PathBuf, words: Vec<OsString>) -> u8 {
    python.detach(|| cspc::run_command_line(Ok(program), words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Run, command};
}
