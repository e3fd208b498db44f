use std::sync::Arc;

use super::fixture::{Fixture, members_of, range};
use super::{DataType, ERROR_LIMIT};
use crate::base::diagnostic::Reported;
use crate::graph::random::for_all;
use crate::lang::check::ir::Type;
use crate::lang::value::{Set, Shape, Val};

fn set_of(kind: DataType) -> DataType {
    DataType::Set(Box::new(kind))
}

fn list_of(kind: DataType) -> DataType {
    DataType::List(Box::new(kind))
}

fn shift() -> DataType {
    DataType::Within(members_of("Shift", &["early", "night", "101", "café"]))
}

fn from_json(json: &str, shape: Option<&Shape>, kinds: &[DataType], has_default: bool) -> (String, Fixture) {
    let mut fixture = Fixture::default();
    let slot = fixture.parameter("p", &[], Type::Unknown);
    fixture.load(&[&format!("{{\"p\": {json}}}")], &[]);
    (fixture.read(slot, shape, kinds, has_default), fixture)
}

fn by_nurse_and_day() -> Shape {
    Shape::Dense(vec![members_of("Nurse", &["ann", "bob"]), range(0, 1)])
}

fn three_arcs() -> Shape {
    Shape::Sparse { rank: 2, keys: [1, 2, 1, 3, 2, 3].map(Val::Int).to_vec() }
}

#[test]
fn single_values_take_their_declared_type() {
    let pairs = [(1, 2), (2, 3)].map(|(a, b)| Val::Tuple([Val::Int(a), Val::Int(b)].into()));
    let arc = DataType::Within(Arc::new(Set::from_values(pairs.to_vec())));
    for (json, kind, expected) in [
        ("12.0", DataType::Int, "12"),
        ("3", DataType::Real, "3.0"),
        (r#""a\"\u00e9""#, DataType::Str, r#""a\"é""#),
        ("101", shift(), "101"),
        ("\"cafe\u{301}\"", shift(), "café"),
        ("[3, 1, 3]", set_of(DataType::Int), "{1, 3}"),
        ("[[2, 1, 2], []]", list_of(list_of(DataType::Int)), "[[2, 1, 2], []]"),
        (
            r#"["night", true]"#,
            DataType::Tuple([shift(), DataType::Bool].into_iter().collect()),
            "(night, true)",
        ),
        ("[2, 3]", arc.clone(), "(2, 3)"),
        ("[3, 2]", arc, "data-out-of-range at [3, 2]"),
        ("2.5", DataType::Int, "data-type at 2.5"),
        ("\"12\"", DataType::Int, "data-type at \"12\""),
        ("1", DataType::Bool, "data-type at 1"),
        ("null", DataType::Int, "data-type at null"),
        ("1e19", DataType::Int, "data-too-large at 1e19"),
        ("1", DataType::Within(range(1, 0)), "data-out-of-range at 1"),
        ("[1]", DataType::Tuple([DataType::Int, DataType::Int].into_iter().collect()), "data-length at [1]"),
        (
            "[4, 1, 5]",
            list_of(DataType::Within(range(1, 3))),
            "data-out-of-range at 4; data-out-of-range at 5",
        ),
    ] {
        assert_eq!(from_json(json, None, &[kind], false).0, expected, "{json}");
    }
}

#[test]
fn a_dense_array_mixes_lists_and_objects() {
    for (json, has_default, expected) in [
        ("[[1, 2], [3, 4]]", false, "1 2 3 4"),
        (r#"{"bob": [6, 7], "ann": {"1": 5}}"#, true, "_ 5 6 7"),
        ("[null, [null, 4]]", true, "_ _ _ 4"),
        ("[[1, null], [3, 4]]", false, "missing-element at null"),
        (r#"{"bob": [6, 7]}"#, false, r#"missing-element at {"bob": [6, 7]}"#),
        (r#"{"bbo": [6, 7], "ann": [1, 2]}"#, false, r#"data-unknown-member at "bbo""#),
        (r#"[{"0": 1, "00": 2}, [3, 4]]"#, true, r#"given-twice at "00""#),
        (r#"[{"2": 1}, [3, 4]]"#, true, r#"data-out-of-range at "2""#),
        ("[[1, 2], [3]]", true, "data-length at [3]"),
        ("[1, [3, 4]]", true, "data-type at 1"),
    ] {
        assert_eq!(
            from_json(json, Some(&by_nurse_and_day()), &[DataType::Int], has_default).0,
            expected,
            "{json}"
        );
    }
}

#[test]
fn a_sparse_array_takes_rows_or_objects() {
    for (json, has_default, expected) in [
        ("[[2, 3, 30], [1, 2, 10], [1, 3, 20]]", false, "10 20 30"),
        ("[[1, 3, 20]]", true, "_ 20 _"),
        (r#"{"2": {"3": 30}, "1": [10, 20]}"#, false, "10 20 30"),
        ("[[1, 3, 20]]", false, "missing-element at [[1, 3, 20]]"),
        ("[[3, 1, 20]]", true, "data-index at [3, 1, 20]"),
        ("[[1, 3, 20], [1, 3, 21]]", true, "given-twice at [1, 3, 21]"),
        ("[[1, 3]]", true, "data-row at [1, 3]"),
    ] {
        assert_eq!(from_json(json, Some(&three_arcs()), &[DataType::Int], has_default).0, expected, "{json}");
    }
}

#[test]
fn each_element_may_have_its_own_set() {
    let shape = Shape::Dense(vec![range(1, 2)]);
    let kinds = [DataType::Within(range(1, 1)), DataType::Within(range(1, 2))];
    assert_eq!(from_json("[1, 2]", Some(&shape), &kinds, false).0, "1 2");
    assert_eq!(from_json("[2, 1]", Some(&shape), &kinds, false).0, "data-out-of-range at 2");
}

#[test]
fn an_error_names_the_element_and_suggests_a_member() {
    let json = r#"{"bob": {"1": ["early", "nihgt"]}}"#;
    let (_, fixture) = from_json(json, Some(&by_nurse_and_day()), &[list_of(shift())], true);
    let [error] = fixture.diagnostics.as_slice() else { panic!("{:?}", fixture.diagnostics) };
    assert_eq!(error.message, "`nihgt`, given for `p[bob, 1][2]`, is not a member of `Shift`");
    assert_eq!(error.help.as_deref(), Some("did you mean `night`?"));
    assert_eq!(error.labels[1].text, "declared here");
}

#[test]
fn errors_are_capped() {
    let (_, fixture) = from_json(&format!("{:?}", [0.5; 100]), None, &[list_of(DataType::Int)], false);
    assert_eq!(fixture.diagnostics.len(), ERROR_LIMIT);
}

#[test]
fn malformed_json_is_located_and_hides_what_is_missing() {
    for (json, expected) in [
        ("two", "w"),
        ("NaN", "N"),
        ("[1, 2,]", "]"),
        ("[1 22]", "2"),
        ("'a'", "'"),
        ("1 // one", "/"),
        ("{key: 1}", "k"),
        ("“a”", "“"),
        (r#""\ud800""#, r#""\ud800""#),
    ] {
        assert_eq!(
            from_json(json, None, &[DataType::Int], true).0,
            format!("malformed-json at {expected}"),
            "{json}"
        );
    }
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert_eq!(from_json(&deep, None, &[DataType::Int], true).0, "data-too-deep at [");
}

#[test]
fn mutated_json_gives_values_or_a_located_error() {
    let sound = r#"{"ann": {"0": [["café", 1.0e1]], "1": null}, "bob": [[], [["e\u0061rly", -2]]]}"#;
    let alphabet: Vec<char> = "[]{}\",:\\ \n-.e0ué設t".chars().collect();
    let kinds = [set_of(DataType::Tuple([shift(), DataType::Int].into_iter().collect()))];
    for_all(1500, |random| {
        let mut text: Vec<char> = sound.chars().collect();
        for _ in random.rounds(1, 3) {
            let at = random.usize(..text.len());
            let inserted = random.choice(&alphabet).copied().filter(|_| random.bool());
            text.splice(at..at + random.usize(..2), inserted);
        }
        let json = String::from_iter(text);
        let (read, fixture) = from_json(&json, Some(&by_nurse_and_day()), &kinds, true);
        assert!(!read.is_empty(), "{json}");
        assert!(fixture.diagnostics.iter().all(|error| error.help.is_some()), "{json}");
    });
}

#[test]
fn members_come_from_a_list_then_from_keys_then_from_uses() {
    let mut fixture = Fixture::default();
    let guest = fixture.enumeration("Guest", &[], true);
    let dish = fixture.enumeration("Dish", &["none"], true);
    fixture.parameter("host", &[], Type::Member(guest));
    fixture.parameter("age", &[Type::Member(guest)], Type::Int);
    fixture.parameter("order", &[Type::Int, Type::Member(guest)], Type::Member(dish));
    let orders = r#""order": [{"zoe": "soup"}, {"abe": "fish", "zoe": "none"}]"#;
    for (json, guests, dishes) in [
        (
            format!(r#"{{"host": "max", {orders}, "age": {{"eve": 1}}}}"#),
            Some("zoe abe"),
            Some("none soup fish"),
        ),
        (format!(r#"{{{orders}, "Guest": [2, 1], "Dish": ["pie", "none"]}}"#), Some("2 1"), Some("none pie")),
        (r#"{"age": [30], "host": "max"}"#.to_owned(), Some("max"), None),
    ] {
        fixture.load(&[&json], &[]);
        assert_eq!(fixture.members(guest).unwrap().as_deref(), guests, "{json}");
        assert_eq!(fixture.members(dish).unwrap().as_deref(), dishes, "{json}");
    }
    fixture.load(&["{"], &[]);
    assert_eq!(fixture.members(guest), Err(Reported));
}

#[test]
fn a_list_of_members_is_checked() {
    let mut fixture = Fixture::default();
    fixture.enumeration("Open", &[], true);
    fixture.enumeration("Closed", &["a", "b"], false);
    for (json, expected) in [
        (r#"{"Closed": ["a", "b"]}"#, ""),
        (r#"{"Closed": ["b", "a"]}"#, r#"closed-enum at ["b", "a"]"#),
        (r#"{"Open": ["1", 1]}"#, "given-twice at 1"),
        (r#"{"Open": [null]}"#, "data-type at null"),
    ] {
        fixture.load(&[json], &[]);
        assert_eq!(fixture.reports(), expected);
    }
}

#[test]
fn a_define_overrides_a_file_and_equals_clash() {
    let mut fixture = Fixture::default();
    let budget = fixture.parameter("budget", &[], Type::Int);
    fixture.name("param", "faulty", Type::Unknown);
    let file = r#"{"budget": 1}"#;
    let cases: [(&[&str], &[&str], &str); 9] = [
        (&[], &[], "absent"),
        (&[file], &["budget=2"], "2"),
        (&[file, file], &[], r#"given-twice at "budget""#),
        (&[], &["budget=2", "budget=3"], "given-twice at budget"),
        (&[], &["budgte=2"], "unknown-data-name at budgte"),
        (&[], &["budget"], "malformed-define at budget"),
        (&[], &["budget="], "malformed-define at budget="),
        (&["[1]"], &[], "data-not-an-object at [1]"),
        (&[], &["faulty=1"], "absent"),
    ];
    for (files, defines, expected) in cases {
        fixture.load(files, defines);
        assert_eq!(fixture.read(budget, None, &[DataType::Int], false), expected);
    }
    assert_eq!(fixture.reports(), "");
    fixture.load(&[r#"{"budgte": 1}"#], &[]);
    assert!(fixture.diagnostics[0].is_error());
    assert_eq!(fixture.diagnostics[0].help.as_deref(), Some("did you mean `budget`?"));
}

#[test]
fn a_file_for_one_parameter_may_be_keyed_by_its_name() {
    let mut fixture = Fixture::default();
    let fee = fixture.enumeration("Fee", &["cost"], false);
    let cost = fixture.parameter("cost", &[Type::Member(fee)], Type::Int);
    let shape = Shape::Dense(vec![members_of("Fee", &["cost"])]);
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    for json in ["[4]", r#"{"cost": 4}"#, r#"{"cost": [4]}"#, r#"{"cost": {"cost": 4}}"#] {
        std::fs::write(&file, json).unwrap();
        fixture.load(&[], &[&format!("cost=@{}", file.path().display())]);
        assert_eq!(fixture.read(cost, Some(&shape), &[DataType::Int], false), "4", "{json}");
    }
}

#[test]
fn a_define_is_a_constant_or_bare_text() {
    // The enum is the fixture's first name.
    let member = Type::Member(crate::lang::check::ir::SlotId(0));
    let members = Type::Set(Box::new(member.clone()));
    for (value, ty, kind, expected) in [
        ("-7 div 2 + 2^3 * 1_000", Type::Int, DataType::Int, "7996"),
        ("-1/4", Type::Real, DataType::Real, "-0.25"),
        ("true", Type::Bool, DataType::Bool, "true"),
        ("New York", Type::Str, DataType::Str, "\"New York\""),
        ("012", Type::Str, DataType::Str, "\"012\""),
        ("a=b", Type::Str, DataType::Str, "\"a=b\""),
        (r#""@a\tb""#, Type::Str, DataType::Str, r#""@a\tb""#),
        ("101", member.clone(), shift(), "101"),
        ("Shift.night", member.clone(), shift(), "night"),
        ("{night, \"café\", Shift.early}", members.clone(), set_of(shift()), "{early, night, café}"),
        ("early..night", members, set_of(shift()), "{early, night}"),
        ("1..<4", Type::Unknown, set_of(DataType::Within(range(1, 3))), "{1, 2, 3}"),
        (
            "[(1, a)]",
            Type::Unknown,
            list_of(DataType::Tuple([DataType::Int, DataType::Str].into_iter().collect())),
            "[(1, a)]",
        ),
        (
            "1..10^15",
            Type::Unknown,
            set_of(DataType::Within(range(1, 1 << 40))),
            "data-out-of-range at 1..10^15",
        ),
        ("Other.night", member, shift(), "data-type at Other"),
        ("eight", Type::Int, DataType::Int, "data-type at eight"),
        ("2^63", Type::Int, DataType::Int, "define-arithmetic at 2^63"),
        ("1 mod 0", Type::Int, DataType::Int, "define-arithmetic at 1 mod 0"),
        ("1 + abs(2)", Type::Int, DataType::Int, "define-not-constant at abs(2)"),
    ] {
        let mut fixture = Fixture::default();
        fixture.enumeration("Shift", &[], true);
        fixture.enumeration("Other", &["night"], false);
        let slot = fixture.parameter("p", &[], ty);
        fixture.load(&[], &[&format!("p={value}")]);
        assert_eq!(fixture.read(slot, None, &[kind], false), expected, "{value}");
    }
}

#[test]
fn a_misfit_is_the_first_part_outside_its_set() {
    let kind =
        DataType::Tuple([DataType::Int, set_of(DataType::Within(range(1, 1 << 50)))].into_iter().collect());
    let misfit = |low, high| {
        let value = Val::Tuple([Val::Int(0), Set::range(low, high).into()].into());
        kind.misfit(&value).and_then(|(part, _)| part.as_int())
    };
    assert_eq!([misfit(1, 1 << 50), misfit(0, 5), misfit(1, 1 << 60)], [None, Some(0), Some((1 << 50) + 1)]);
}
