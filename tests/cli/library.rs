//! The library's API.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use cspc::report::{Closing, Format, SolveReport};
use cspc::{
    Cancel, EngineKind, FactorKind, Files, Input, Loader, Model, Options, Role, Shard, Solutions, Status,
    StepKind, Summary, Textbook, TrialEnd, Value,
};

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

fn queens() -> Model {
    Loader::text("queens.csp", include_str!("../../examples/queens.csp")).define("n", 4).load().unwrap()
}

fn run(model: &Model, options: &Options) -> Summary {
    model.solve(options, |_| ControlFlow::Continue(())).unwrap()
}

fn with_ac3() -> Options {
    let (mut options, mut strategies) = (options(Solutions::All), Textbook::default());
    strategies.ac3 = true;
    options.engine = EngineKind::Textbook(strategies);
    options
}

#[test]
fn a_model_and_its_results_may_cross_threads_and_panics() {
    fn is_shareable<T: Send + Sync + std::panic::UnwindSafe>() {}
    is_shareable::<(Loader, Options, cspc::Error, cspc::Solution, Summary)>();
    let model = queens();
    let count = || run(&model, &options(Solutions::All)).count();
    assert_eq!(std::thread::scope(|scope| scope.spawn(count).join().unwrap()), Some(2));
}

#[test]
fn the_name_tells_the_format() {
    let count = |loader: Loader| run(&loader.load().unwrap(), &options(Solutions::Count)).count();
    assert_eq!(count(Loader::text("a.fzn", "var 1..3: x :: output_var;\nsolve satisfy;\n")), Some(3));
    assert_eq!(count(Loader::text("a.wcsp", "a 1 3 1 9\n3\n1 0 0 1\n2 5\n")), Some(2));
    let network = Loader::text("a.uai", "MARKOV\n1\n2\n1\n1 0\n2\n0.25 0.75\n");
    let weight =
        |loader: Loader| run(&loader.load().unwrap(), &Options::default()).score().weight.unwrap().value;
    assert_eq!(weight(network.clone()), Some(0.75));
    assert_eq!(weight(network.evidence(Input::text("seen", "1 0 0\n"))), Some(0.25));
}

#[test]
fn a_check_needs_no_data_and_lists_any_that_it_has() {
    let loader = Loader::text("model.csp", "param n: int; var x: 1..n;");
    assert!(loader.clone().check().unwrap().model.is_none());
    let model = loader.data_text("sizes", r#"{"n": 3}"#).data_format("json").check().unwrap().model.unwrap();
    let (name, entry) = &model.data()[0];
    assert_eq!((*name, entry.source, entry.first.join(",").as_str()), ("n", "sizes", "3"));
}

#[derive(Debug)]
struct TwoFiles;

impl Files for TwoFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path.to_str() {
            Some("model.csp") => Ok("param n: int; var x: 1..n;".into()),
            Some("n.json") => Ok("7".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

#[test]
fn every_path_is_read_through_the_callers_files() {
    let loader = Loader::file("model.csp").files(TwoFiles).define("n", "@n.json");
    assert_eq!(run(&loader.clone().load().unwrap(), &options(Solutions::Count)).count(), Some(7));
    let on_disk = loader.data_file(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).load().unwrap_err();
    assert!(on_disk.diagnostics().iter().any(|it| it.code == "file-not-found"), "{on_disk}");
}

#[test]
fn the_textbook_search_is_counted_traced_and_compared() {
    let (model, mut operations) = (queens(), Vec::new());
    let summary = run(&model, &with_ac3());
    assert_eq!((summary.operations(), summary.strategies()), (11, &["ac3"][..]));
    let hear = |step: &cspc::TraceStep<'_>| {
        operations.extend(step.operation.map(|_| (step.kind, step.sentence().unwrap())));
        ControlFlow::Continue(())
    };
    model.trace(&with_ac3(), hear, |_| ControlFlow::Continue(())).unwrap();
    assert_eq!((operations.len(), &operations[1]), (11, &(StepKind::Try, "try queen[1] = 1".to_owned())));
    let trials = model.compare(&options(Solutions::All)).unwrap();
    assert!(trials.iter().all(|trial| trial.end == TrialEnd::Finished && trial.summary.count() == Some(2)));
    assert_eq!((trials[3].name, trials[3].summary.operations()), ("ac3", 11));
}

#[test]
fn improving_solutions_lead_to_the_answer() {
    let (model, mut seen) = (load("var x: 1..4; maximize x; output twice = 2 * x;"), Vec::new());
    let mut options = Options::default();
    options.engine = EngineKind::Textbook(Textbook::default());
    let keep = |found: &cspc::Found<'_>| {
        seen.push((found.role(), found.outputs().unwrap()[0].1.clone()));
        ControlFlow::Continue(())
    };
    model.search(&options, keep).unwrap();
    assert!(seen.ends_with(&[(Role::Improved, Value::Int(8)), (Role::Answer, Value::Int(8))]), "{seen:?}");
}

#[test]
fn a_hint_is_followed_but_not_by_the_textbook_search() {
    let hint = Input::text("hint.json", r#"{"x": 6}"#);
    let (model, mut first) = (Loader::text("model.csp", "var x: 1..9;").hint(hint).load().unwrap(), None);
    let keep = |solution: cspc::Solution| {
        first = solution.value("x").cloned();
        ControlFlow::Continue(())
    };
    model.solve(&Options::default(), keep).unwrap();
    assert_eq!(first, Some(Value::Int(6)));
    let refusal = model.solve(&with_ac3(), |_| unreachable!()).unwrap_err();
    assert_eq!(refusal.diagnostics()[0].code, "invalid-argument");
}

#[test]
fn a_conflict_a_violation_and_a_factor_cite_their_rules() {
    let model = load("var x, y: 1..3;\nconstraint x < y;\nconstraint x != 2;\nconstraint y < x;");
    let explanation = model.explain(&Options::default()).unwrap();
    let lines: Vec<_> = explanation.conflict.iter().map(|rule| rule.location().line).collect();
    assert_eq!((explanation.status, lines, explanation.drop_bound), (Status::Unsatisfiable, vec![2, 4], 1));
    let found = model.verify(&Input::text("values.json", r#"{"x": 1, "y": 3}"#)).unwrap();
    let [only] = &found.violated[..] else { panic!("{found:?}") };
    assert_eq!(only.citation.text(), "constraint y < x;");
    assert!(only.values().any(|it| it == ("y".to_owned(), Value::Int(3))));
    let factors: Vec<_> = model.factors().map(|it| (it.kind, it.scope)).collect();
    assert!(factors.contains(&(FactorKind::Constraint, vec![0, 1])), "{factors:?}");
    assert_eq!((model.variable(1).name().as_str(), model.variable(1).ranges()), ("y", &[(1, 3)][..]));
}

#[test]
fn shards_are_saved_and_merged() {
    let save = |index| {
        let (mut options, mut json) = (options(Solutions::All), Vec::new());
        options.shard = Shard::new(index, 3);
        let mut report = SolveReport::new(Format::Json, false, false);
        let write = |found: &cspc::Found<'_>| {
            report.solution(&mut json, found).unwrap();
            ControlFlow::Continue(())
        };
        let summary = queens().search(&options, write).unwrap();
        report.close(&mut json, &Closing::new(&summary), &[]).unwrap();
        Input::text("shard.json", String::from_utf8(json).unwrap())
    };
    let results = [1, 2, 3].map(save);
    let merged = cspc::merge(&results, None).unwrap();
    assert_eq!(
        (merged.summary.count(), merged.summary.is_complete(), merged.solutions.len()),
        (Some(2), true, 2)
    );
    assert_eq!(cspc::merge(&results[1..], None).unwrap_err().diagnostics()[0].code, "missing-shard");
}

#[test]
fn parameters_are_set_by_name() {
    let mut options = options(Solutions::Count);
    options.params.set("bitset", false).unwrap();
    assert!(options.params.list().iter().any(|it| (it.name, it.value.as_str()) == ("bitset", "false")));
    assert!(options.params.set("bitest", false).unwrap_err().to_string().contains("`bitset`"));
    assert_eq!(run(&queens(), &options).count(), Some(2));
}

#[test]
fn a_column_counts_characters_on_a_long_line() {
    for length in [0, 506, 507, 508, 3000] {
        let text = format!("\nlet s = \"{}\"; var x: 1..n;", "é".repeat(length));
        let error = Loader::text("model.csp", text).load().unwrap_err();
        let place = error.diagnostics().iter().find(|it| it.is_error).unwrap().location.clone().unwrap();
        assert_eq!((place.line, place.column), (2, length + 23));
    }
}
