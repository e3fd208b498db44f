//! What the fuzz targets share.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use cspc::{Cancel, Loader, Options};
use tempfile::NamedTempFile;

/// A model may ask for any amount of work, which is no fault.
const PATIENCE: Duration = Duration::from_millis(20);

/// A file, so that the bytes go through decoding too.
pub fn file_of(bytes: &[u8], extension: &str) -> NamedTempFile {
    let mut file = NamedTempFile::with_suffix(extension).expect("a temporary file");
    file.write_all(bytes).expect("room for the input");
    file
}

/// Loads and solves. Any error is fine, except one that blames cspc itself.
pub fn exercise(loader: Loader) {
    let (done, waiting) = mpsc::channel::<()>();
    let cancel = Cancel::default();
    let mut options = Options::default();
    options.cancel = cancel.clone();
    let loader = loader.cancel_by(&cancel);
    let timer = std::thread::spawn(move || {
        let _ = waiting.recv_timeout(PATIENCE);
        cancel.cancel();
    });
    let outcome = loader.load().and_then(|model| model.solve(&options, |_| ControlFlow::Continue(())));
    drop(done);
    timer.join().expect("the timer only waits");
    if let Err(error) = outcome {
        assert!(error.diagnostics().iter().all(|it| it.code != "internal-error"), "{error}");
    }
}
