import datetime
import enum
from decimal import Decimal

import cspc
import numpy
import pandas
import pytest
from IPython.core.interactiveshell import InteractiveShell

MARCH_1 = datetime.date(2027, 3, 1)
HOURS = "enum Nurse; enum Ward; param hours[Nurse, Ward]: int = 0; output out = hours;"
GRID = {"ann": {"east": 1, "west": 2}, "bob": {"east": 3, "west": 4}}
LABELS = {"Nurse": ["ann", "bob"], "Ward": ("east", "west")}
LONG = pandas.DataFrame(
    {"Ward": ["east", "west"] * 2, "Nurse": ["ann", "ann", "bob", "bob"], "hours": [1, 2, 3, 4]}
)
Colour = enum.Enum("Colour", ["red", "blue"])


def echo(declarations, value):
    return cspc.Model(f"{declarations}; output out = p;").solve({"p": value}).solutions[0]["out"]


@pytest.mark.parametrize(
    ("declarations", "value", "expected"),
    [
        ("param p: int", numpy.int64(2**60 + 1), 2**60 + 1),
        ("param p: bool", numpy.True_, True),
        ("param p: string", '@é "q"', '@é "q"'),
        ("param p: real", numpy.float32(0.1), 0.1),
        ("param p: date", MARCH_1, "2027-03-01"),
        ("param p: date", pandas.Timestamp(MARCH_1), "2027-03-01"),
        ("param p: list of date", numpy.array([MARCH_1], "datetime64[ns]"), ["2027-03-01"]),
        ("param p: list of date", pandas.date_range(MARCH_1, periods=2), ["2027-03-01", "2027-03-02"]),
        ("param p: time", datetime.time(9, 30), "09:30"),
        ("param p: set of int", {3, 1}, [1, 3]),
        ("param p: list of int", range(2), [0, 1]),
        ("param p[1..2, 1..2]: int", numpy.arange(4).reshape(2, 2), [[0, 1], [2, 3]]),
        ("param p[1..2, 1..2]: int", pandas.DataFrame([[0, 1], [2, 3]]), [[0, 1], [2, 3]]),
        ("param p[1..2]: int = 9", pandas.Series([1, None]), [1, 9]),
        ("param p[1..2]: int", pandas.Series([5, 6], index=[2, 1]), [6, 5]),
        (
            "enum C = {red, blue}; param p[C]: C",
            {Colour.blue: Colour.red, "red": "blue"},
            {"red": "blue", "blue": "red"},
        ),
        (
            "param p: list of (a: int, b: date)",
            pandas.DataFrame({"b": [pandas.Timestamp(MARCH_1)], "a": [1]}),
            [{"a": 1, "b": "2027-03-01"}],
        ),
        (
            "param p: list of (int, int)",
            LONG.assign(a=7)[["a", "hours"]].query("hours > 2"),
            [[7, 3], [7, 4]],
        ),
    ],
)
def test_values_arrive_as_they_are(declarations, value, expected):
    assert echo(declarations, value) == expected


def test_a_decimal_is_exact():
    model = cspc.Model("param p: real; var x: 1..9; constraint p * x == 0.3 + 0.000000000000000003;")
    assert model.solve({"p": Decimal("0.100000000000000001")}).solutions == [{"x": 3}]


@pytest.mark.parametrize(
    "hours",
    [
        GRID,
        {(nurse, ward): it for nurse, row in GRID.items() for ward, it in row.items()},
        pandas.DataFrame(GRID).T,
        LONG,
        LONG.set_index(["Nurse", "Ward"])["hours"],
        LONG.pivot(index="Ward", columns="Nurse", values="hours"),
    ],
)
def test_every_form_of_a_table_gives_the_same_array(hours):
    assert cspc.Model(HOURS).solve(LABELS | {"hours": hours}).solutions[0]["out"] == GRID


def test_data_may_be_files_and_tables_together(tmp_path):
    (tmp_path / "wards.json").write_text('{"Ward": ["east", "west"]}')
    data = [tmp_path / "wards.json", LONG, {"Nurse": ["ann", "bob"]}]
    assert cspc.Model(HOURS).solve(data).solutions[0]["out"] == GRID


@pytest.mark.parametrize(
    ("data", "error"),
    [
        ({"q": 1}, cspc.ModelError),
        ({"p": 1.5}, cspc.ModelError),
        ({"p": 2**70}, cspc.ModelError),
        ({"p": float("inf")}, ValueError),
        ({"p": object()}, TypeError),
        ({"p": numpy.timedelta64(1, "D")}, TypeError),
        ({"p": pandas.Series([1, 2], index=["a", "a"])}, ValueError),
        (12, TypeError),
    ],
)
def test_wrong_data_is_refused(data, error):
    with pytest.raises(error):
        cspc.Model("param p: int = 1; output out = p;").solve(data)


def test_a_frame_is_labelled_by_the_indexes(example, workbook):
    ward = example("ward")
    result = ward.solve(workbook)
    frame = result.frame("shift")
    assert (frame.index.name, frame.columns.name, frame.columns[0]) == ("Nurse", "Days", MARCH_1)
    assert frame.loc[frame.index[0], MARCH_1] == result.solutions[0]["shift"][frame.index[0]]["2027-03-01"]
    assert ward.verify({"shift": frame}, workbook).status == "valid"
    frame[MARCH_1] = "off"
    assert {it["name"] for it in ward.verify({"shift": frame}, workbook).violated} == {"cover"}


def test_frames_of_other_shapes():
    text = """output line[i in -1..0] = i * 2; output sparse[i in 1..2, j in i..2] = i + j; output none = [1][2..1];
        output cube[i in 1..2, j in 1..1, k in 0..1] = i + k; output parts = [(a: 1, b: "x")]; output one = 5;"""
    frame = cspc.Model(text).solve().frame
    assert frame("line")["line"].to_dict() == {-1: -2, 0: 0}
    assert frame("sparse")["sparse"].to_dict() == {(1, 1): 2, (1, 2): 3, (2, 2): 4}
    assert frame("cube").loc[(2, 1), 1] == 3
    assert frame("parts").to_dict("records") == [{"a": 1, "b": "x"}]
    assert (frame("one").iloc[0, 0], len(frame("none"))) == (5, 0)


def test_a_notebook_solves_a_cell_and_shows_text_as_text():
    shell = InteractiveShell.instance()
    shell.run_cell("%load_ext cspc\nnames = ['<b>x</b>', 'y']")
    cell = (
        "%%cspc {'Name': names}, all=True\nenum Name; var pick[Name]: Name; constraint all_different(pick);"
    )
    result = shell.run_cell(cell).result
    assert result.count == 2
    assert "<th>&lt;b&gt;x&lt;/b&gt;</th>" in result._repr_html_()
