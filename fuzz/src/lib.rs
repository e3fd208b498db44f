//! What the fuzz targets share.

use std::io::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;
use std::sync::{LazyLock, Mutex, Once};
use std::thread;
use std::time::Duration;

use cspc::{Cancel, Error, Input, Loader, Options, Solutions};
use tempfile::NamedTempFile;

/// An input may ask for any amount of work, which is no fault. It gets from one to two times this long.
const PATIENCE: Duration = Duration::from_millis(5);

/// A file, so that the bytes go through decoding too.
pub fn file_of(bytes: &[u8], extension: &str) -> NamedTempFile {
    let mut file = NamedTempFile::with_suffix(extension).expect("a temporary file");
    file.write_all(bytes).expect("room for the input");
    file
}

/// Loads a model, and looks for a few solutions on one thread.
pub fn exercise(loader: Loader) {
    look_for(3, loader);
}

fn look_for(solutions: u64, loader: Loader) {
    let mut options = Options::default();
    options.cancel = deadline();
    options.threads = Some(NonZeroUsize::MIN);
    options.solutions = NonZeroU64::new(solutions).map_or(Solutions::All, Solutions::AtMost);
    let model = loader.cancel_by(&options.cancel).load();
    assert_blameless(model.and_then(|model| model.solve(&options, |_| ControlFlow::Continue(()))));
}

/// The same for FlatZinc, WCSP or UAI, as the name's extension says.
pub fn exercise_foreign(name: &str, text: &str, evidence: Option<&str>) {
    let evidence = evidence.map(|text| Input::text("evidence", text));
    let loader = evidence.into_iter().fold(Loader::text(name, text), Loader::evidence);
    // Other engines run for one solution than for several.
    look_for(1 + text.len() as u64 % 3, loader);
}

/// Any error is fine, except one that blames cspc itself.
fn assert_blameless<T>(outcome: Result<T, Error>) {
    if let Err(error) = outcome {
        assert!(error.diagnostics().iter().all(|it| it.code != "internal-error"), "{error}");
    }
}

/// One thread times all inputs, since starting a thread can cost more than an input does.
fn deadline() -> Cancel {
    static LATEST: LazyLock<Mutex<Cancel>> = LazyLock::new(Mutex::default);
    static WATCH: Once = Once::new();
    let latest = || LATEST.lock().expect("nothing panics while it holds the lock");
    let cancel = Cancel::default();
    *latest() = cancel.clone();
    WATCH.call_once(|| {
        thread::spawn(move || {
            loop {
                let running = latest().clone();
                thread::sleep(PATIENCE);
                running.cancel();
            }
        });
    });
    cancel
}
