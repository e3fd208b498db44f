import json
import signal
import subprocess
import sys
import threading
from datetime import timedelta
from itertools import islice

import cspc
import openpyxl
import pytest

SPLIT = "param total: int = 7; var x, y: 1..9; constraint sum: x + y == total; maximize x * y;"


def test_a_result_has_a_status_an_objective_and_solutions():
    result = cspc.Model(SPLIT).solve({"total": 8}, time_limit=timedelta(minutes=5), threads=2)
    assert (result.status, result.objective, result.bound) == ("optimal", [16], None)
    assert result.solutions == [{"x": 4, "y": 4}]
    assert str(result).startswith("1 optimal solution with objective 16")
    assert cspc.Model(SPLIT).solve({"total": 1}).status == "unsatisfiable"


def test_counting(example):
    assert example("queens").count({"n": 8}) == 92
    assert cspc.Model("var _x[1..100]: bool;").count() == 2**100


def test_a_count_that_is_cut_short_is_not_given(endless):
    with pytest.raises(TimeoutError):
        endless.count(time_limit=0.2)


def test_the_textbook_strategies_are_keywords(example, capsys, tmp_path):
    assert example("queens").solve(ac3=True).stats["operations"] == 769
    example("queens").solve({"n": 4}, n=1, mcv=True, trace=True, trace_html=tmp_path / "page.html")
    assert "try queen[1] = 2" in capsys.readouterr().out
    assert "<title>cspc trace</title>" in (tmp_path / "page.html").read_text()


def test_solutions_are_lazy(endless):
    boards = [it["queen"] for it in islice(endless.solutions(), 3)]
    assert [sorted(board) for board in boards] == [list(range(1, 41))] * 3


def test_each_improvement_is_told(example):
    seen = []
    result = example("knapsack").solve(on_improved=lambda it: seen.append(it.objective))
    assert seen == sorted(seen)
    assert seen[-1] == result.objective


def test_an_exception_in_the_callback_ends_the_search(example):
    with pytest.raises(ZeroDivisionError):
        example("knapsack").solve(on_improved=lambda _: 1 / 0)


def test_a_mistake_is_drawn_and_listed():
    with pytest.raises(cspc.ModelError, match="did you mean `queen`") as caught:
        cspc.Model("var queen: 1..8;\nconstraint quen > 1;")
    assert [(it["code"], it["line"], it["column"]) for it in caught.value.diagnostics] == [
        ("unknown-name", 2, 12)
    ]


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"timelimit": 1}, TypeError),
        ({"time_limit": -1}, cspc.ModelError),
        ({"threads": -1}, cspc.ModelError),
        ({"engine": "fast"}, cspc.ModelError),
        ({"engine": "learn", "ac3": True}, cspc.ModelError),
        ({"max_changes": 1}, cspc.ModelError),
        ({"params": {"lsn": False}}, cspc.ModelError),
        ({"output": "plan.pdf"}, cspc.ModelError),
    ],
)
def test_a_wrong_option_is_refused(options, error):
    with pytest.raises(error):
        cspc.Model(SPLIT).solve(**options)


def test_what_is_suspect_is_a_warning():
    with pytest.warns(cspc.ModelWarning, match="never used"):
        cspc.Model("var x: 1..2;").solve()


def test_explain_verify_and_why(example):
    roster = example("roster")
    explanation = roster.explain({"most_nights": 1})
    assert {it["name"] for it in explanation.conflict} == {"cover", "nights"}
    assert "cannot all hold" in str(explanation)
    model = cspc.Model(SPLIT)
    assert model.verify(model.solve()).status == "valid"
    assert [it["name"] for it in model.verify({"x": 1, "y": 1}, {"total": 3}).violated] == ["sum"]
    assert [model.why(it).answer for it in ("x < 7", "x == 7", "x == 1")] == ["forced", "impossible", "worse"]
    assert model.check({"total": 3}).data["total"]["first"] == ["3"]
    assert {it["count"] for it in model.compare(all=True).strategies} == {2}


def test_the_best_few_propagation_and_marginals():
    assert [it.objective for it in cspc.Model(SPLIT).solve(best=3).solutions] == [[12], [12], [10]]
    model = cspc.Model("var x, y: 1..3; constraint x < y;")
    assert model.propagate(with_="y == 2").domains == {"x": [1], "y": [2]}
    assert "remove 3 from x" in str(model.propagate(trace=True))
    assert model.marginals().marginals["x"] == pytest.approx({"1": 2 / 3, "2": 1 / 3, "3": 0})
    assert model.solve(mrv=True, backjump=True).stats["strategies"] == ["mcv", "backjump"]


def test_planning_again(example, workbook, tmp_path):
    ward = example("ward")
    plan = ward.solve(workbook, output=tmp_path / "plan.xlsx")
    assert "shift" in openpyxl.load_workbook(tmp_path / "plan.xlsx").sheetnames
    nurse, days = "Finn", plan.solutions[0]["shift"]["Finn"]
    day = next(day for day, shift in days.items() if shift != "off")
    for earlier in (plan, tmp_path / "plan.xlsx"):
        again = ward.solve(
            workbook, with_=f'shift[{nurse}, "{day}"] == off', near=earlier, max_changes="least"
        )
        assert again.solutions[0]["shift"][nurse][day] == "off"
        assert 2 <= len(again.solutions[0].changes) <= 6
    with pytest.raises(ValueError, match="is read by this call"):
        ward.solve(workbook, near=tmp_path / "plan.xlsx", output=tmp_path / "plan.xlsx")


def test_two_threads_solve_at_once(endless, example):
    # The first search is still running when the second ends.
    first, counts = endless.solutions(threads=1), []
    next(first)
    threads = [
        threading.Thread(target=lambda n=n: counts.append(example("queens").count({"n": n}))) for n in (8, 9)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(counts) == [92, 352]
    assert len(next(first)["queen"]) == 40


def test_ctrl_c_raises_while_python_runs_beside_the_search(endless):
    # A shell starts a background job with the signal ignored, and Python then leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only raise the signal if the search has let go of the interpreter.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        endless.count()


def test_the_command_comes_with_the_package(example):
    command = [sys.executable, "-m", "cspc", "solve", example("queens").name, "--count", "--format", "json"]
    assert json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["count"] == 92
    assert subprocess.run([*command, "-D", "n=3"], check=False, capture_output=True).returncode == 1
