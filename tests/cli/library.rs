//! The library's API.

use std::ops::ControlFlow;
use std::time::Duration;

use cspc::{Cancel, Loader, Model, Options, Solutions, Status, Value};

fn load(text: &str) -> Model {
    Loader::text("model.csp", text).load().unwrap()
}

fn options(solutions: Solutions) -> Options {
    let mut options = Options::default();
    options.solutions = solutions;
    options
}

#[test]
fn data_goes_in_and_values_come_out() {
    let text = "enum Side; param low: int; var x[Side]: low..low; output total = sum(x);";
    let loader =
        Loader::text("model.csp", text).data_text("data.json", r#"{"Side": ["a", "b"], "spare": 1}"#);
    let model = loader.define("low", 4).load().unwrap();
    assert_eq!(model.warnings().len(), 1);
    let mut solutions = Vec::new();
    let keep = |solution| {
        solutions.push(solution);
        ControlFlow::Continue(())
    };
    model.solve(&Options::default(), keep).unwrap();
    assert_eq!(solutions[0].output("total"), Some(&Value::Int(8)));
    let Some(Value::Array(x)) = solutions[0].value("x") else { panic!("{solutions:?}") };
    assert_eq!(x.entries().last(), Some((&[Value::Member("b".to_owned())][..], &Value::Int(4))));
}

#[test]
fn an_error_has_its_place() {
    let error = Loader::text("model.csp", "\nvar x: 1..n;").load().unwrap_err();
    let place = error.diagnostics()[0].location.clone().unwrap();
    assert_eq!((place.file.as_str(), place.line, place.column), ("model.csp", 2, 11));
    assert!(error.to_string().contains("var x: 1..n;"));
}

#[test]
fn a_count_may_pass_64_bits() {
    let summary = load("var x[1..20]: 0..9;").solve(&options(Solutions::Count), |_| unreachable!()).unwrap();
    assert_eq!((summary.count(), summary.count_in_decimal()), (None, 10_u128.pow(20).to_string()));
}

#[test]
fn the_callback_or_a_cancel_ends_the_search() {
    let (model, options) = (load("var x[1..30]: 0..9;"), options(Solutions::All));
    let declined = model.solve(&options, |_| ControlFlow::Break(())).unwrap();
    let cancel = |_| {
        options.cancel.cancel();
        ControlFlow::Continue(())
    };
    for summary in [declined, model.solve(&options, cancel).unwrap()] {
        assert_eq!(
            (summary.status(), summary.count(), summary.is_complete()),
            (Status::Satisfiable, Some(1), false)
        );
    }
}

#[test]
fn a_time_limit_ends_only_its_own_search() {
    let mut options = options(Solutions::All);
    options.time_limit = Some(Duration::from_millis(1));
    assert!(
        !load("var x[1..30]: 0..9;").solve(&options, |_| ControlFlow::Continue(())).unwrap().is_complete()
    );
    options.time_limit = None;
    assert_eq!(
        load("var x: 0..9;").solve(&options, |_| ControlFlow::Continue(())).unwrap().count(),
        Some(10)
    );
}

#[test]
fn loading_can_be_cancelled() {
    let cancel = Cancel::default();
    cancel.cancel();
    let text = "var x: 0..9; for i in 1..1_000_000 { constraint x != -i; }";
    let error = Loader::text("model.csp", text).cancel_by(&cancel).load().unwrap_err();
    assert_eq!(error.diagnostics()[0].code, "cancelled");
}

#[test]
fn a_deep_model_needs_no_stack_from_its_caller() {
    let steps: String = (1..=2000).map(|i| format!("let a{i} = (a{} * 3 + x) mod 7;", i - 1)).collect();
    let text = format!("var x: 0..6; let a0 = x; {steps} constraint a2000 == 0;");
    let expected = (0..7).filter(|&x| (0..2000).fold(x, |a, _| (a * 3 + x) % 7) == 0).count() as u64;
    let count = move || load(&text).solve(&options(Solutions::Count), |_| unreachable!()).unwrap().count();
    let thread = std::thread::Builder::new().stack_size(64 << 10).spawn(count).unwrap();
    assert_eq!(thread.join().unwrap(), Some(expected));
}

#[test]
fn a_data_file_is_read_in_the_encoding_that_is_named() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    std::fs::write(&file, b"city,Malm\xf6\n").unwrap();
    let loader =
        Loader::text("model.csp", r#"param city: string; require city == "Malmö";"#).data_file(file.path());
    let code = |loader: Loader| loader.load().err().map(|error| error.diagnostics()[0].code);
    assert_eq!(code(loader.clone().encoding("windows-1252")), None);
    assert_eq!(code(loader.clone().encoding("klingon")), Some("invalid-argument"));
    assert_eq!(code(loader), Some("invalid-encoding"));
}
