"""The page of `cspc solve --trace-html`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUEENS, SUDOKU = ((EXAMPLES / f"{name}.csp").read_text() for name in ("queens", "sudoku"))

CONTRAST = """(cell) => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((it) => ((it / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const { color, backgroundColor } = getComputedStyle(cell);
  return Math.max(light(color) / light(backgroundColor), light(backgroundColor) / light(color));
}"""
IS_WHOLE = "(it) => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth"


class Trace:
    def __init__(self, tab, folder):
        self.tab, self.folder = tab, folder

    def open(self, model, flags=""):
        (self.folder / "model.csp").write_text(model)
        command = [os.environ["CSPC"], "solve", "model.csp", "--trace-html", "page.html", *flags.split()]
        assert subprocess.run(command, cwd=self.folder, check=False, capture_output=True).returncode in (0, 1)
        self.tab.goto((self.folder / "page.html").as_uri())

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def texts(self, selector):
        return self.tab.locator(selector).all_text_contents()

    def __getitem__(self, identifier):
        return self.texts(f"#{identifier}")[0]


@pytest.fixture
def page(context, tmp_path):
    yield Trace(context.new_page(), tmp_path)
    assert set(context.addresses) == {(tmp_path / "page.html").as_uri()}


def test_stepping_moves_the_board_the_tree_and_the_source(page):
    page.open(QUEENS, "-D n=4 --ac3")
    assert (page["sentence"], len(page.texts("#grid .cell"))) == ("start", 16)
    for _ in range(3):
        page.tab.click("#forward")
    assert "remove 1, 2 from queen[2]: arc queen[2] -> queen[1]" in page["sentence"]
    assert (page.texts("#grid .assigned"), page.texts("#grid .struck")) == (["1"], ["1", "2"])
    assert page.texts("#tree text") == ["•", "1"]
    assert "constraint no_attack" in page.texts(".working")[0]
    page.tab.click("#back")
    assert (page["sentence"], page.texts("#grid .struck")) == ("try queen[1] = 1", [])
    page.tab.click("#solution")
    assert page.texts("#grid .assigned") == ["2", "4", "1", "3"]


def test_a_click_on_a_dead_end_or_a_solution_shows_it(page):
    page.open(QUEENS, "-D n=4 --ac3")
    page.press("End")
    page.tab.locator("#tree .solution").last.click()
    assert page["sentence"].startswith("solution: queen[1] = 3")
    page.tab.locator("#tree .fail").first.click()
    assert page["sentence"].startswith("dead end")


def test_nodes_answer_a_click_or_a_key_and_nothing_else(page):
    page.open(QUEENS, "-D n=4 --ac3")
    page.press("s")
    node, before = page.tab.locator("#tree .fail"), page["sentence"]
    node.click(button="right")
    node.dispatch_event("pointerdown")
    assert page["sentence"] == before
    page.tab.focus("#speed")
    for _ in range(6):
        if page.tab.evaluate("document.activeElement.matches('#tree .fail')"):
            break
        page.press("Tab")
    page.press(" ")
    assert (page["sentence"][:8], page["play"]) == ("dead end", "Play")
    page.tab.focus("#first")
    page.press(" ")
    assert (page["sentence"], page["play"]) == ("start", "Play")


def test_the_address_follows_the_step(page):
    page.open(QUEENS, "-D n=4")
    page.press(*["ArrowRight"] * 4)
    sentence = page["sentence"]
    expect(page.tab).to_have_url(re.compile("#5$"))
    page.tab.reload()
    assert page["sentence"] == sentence


def test_the_sentence_is_whole_and_the_controls_stay_put(page):
    page.open(QUEENS, "--ac3")
    places = set()
    for keys in (["Home"], *[["ArrowRight"]] * 12, ["s"], ["End"]):
        page.press(*keys)
        assert page.tab.locator("#sentence").evaluate(IS_WHOLE), page["sentence"]
        places.add(str([page.tab.locator(it).bounding_box() for it in ("#forward", "#theme")]))
    assert len(places) == 1
    page.tab.locator("#source").scroll_into_view_if_needed()
    expect(page.tab.locator("#forward")).to_be_in_viewport()
    expect(page.tab.locator("#sentence")).to_be_in_viewport()


def test_sudoku_is_a_grid_that_heeds_its_clues(page):
    page.open(SUDOKU, "--mcv")
    page.press("ArrowRight")
    assert "cell[1, 2]: 1 value left" in page["sentence"]
    assert page.texts(".square.current .cell:visible") == ["6"]
    corners = [
        page.tab.locator(f'.square[title="cell[{it}]"]').bounding_box() for it in ("1, 1", "1, 9", "9, 1")
    ]
    assert (corners[0]["y"], corners[0]["x"]) == (corners[1]["y"], corners[2]["x"])


def test_a_step_makes_no_cell_again(page):
    page.open(SUDOKU, "--mcv --ac3")
    cell = page.tab.locator("#grid .cell").first.element_handle()
    page.press("ArrowRight", "s")
    assert cell.evaluate("(it) => it.isConnected")


def test_a_wide_board_shows_the_value_at_work_and_keeps_its_scrolling(page):
    page.open("var x, y: 1..40; constraint x == 40 and y != x;")
    page.press(*["ArrowRight"] * 3)
    assert page["sentence"] == "try x = 40"
    expect(page.tab.locator("#grid .assigned")).to_be_in_viewport(ratio=1)
    scrolled = page.tab.locator("#grid").evaluate("(it) => it.scrollLeft")
    page.press("ArrowRight")
    assert page.tab.locator("#grid").evaluate("(it) => it.scrollLeft") == scrolled > 0


def test_long_names_can_be_told_apart(page):
    wards = ", ".join(f"department_of_surgery_{it}" for it in ("east", "west"))
    page.open(
        f"enum Ward = {{{wards}}}; var who_stands_in_for[Ward]: Ward; constraint all_different(who_stands_in_for);"
    )
    page.press("s")
    assert all(it.evaluate(IS_WHOLE) for it in page.tab.locator("#grid .name, #grid .cell").all())
    assert page.texts("#tree text")[1:] == wards.split(", ")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_greyed_values_can_be_read(page, scheme):
    page.tab.emulate_media(color_scheme=scheme)
    page.open(QUEENS, "-D n=4 --ac3")
    page.press(*["ArrowRight"] * 5)
    for style in ("unused", "removed"):
        assert page.tab.locator(f"#grid .{style}").first.evaluate(CONTRAST) >= 4.5
    background = page.tab.evaluate("getComputedStyle(document.body).backgroundColor")
    page.press("t")
    assert page.tab.evaluate("getComputedStyle(document.body).backgroundColor") != background


def test_the_last_step_is_the_verdict(page):
    page.open("var x, y: 1..4; constraint x + y == 5; maximize x * y;", "--all --ac3")
    page.press("End")
    assert page["sentence"] == "2 optimal solutions with objective 6"
    assert page.texts("#grid .assigned") == ["3", "2"]
    page.tab.goto("about:blank")
    page.open(QUEENS, "-D n=3")
    page.press("End")
    assert page["sentence"] == "No solution"


def test_the_first_call_of_ac3_removes_values(page):
    page.open("var x, y: 1..3;\nconstraint high: x > 1;\nconstraint rising: x < y;", "--ac3")
    page.press("ArrowRight")
    assert (page["sentence"], page.texts("#grid .struck")) == ("remove 1 from x: by high (line 2)", ["1"])
    assert "constraint high" in page.texts(".working")[0]


def test_playing_pauses_and_runs_to_the_end(page):
    page.open(QUEENS, "--ac3")
    page.tab.click("#play")
    page.tab.wait_for_function("() => document.getElementById('scrub').value > 0")
    assert page["play"] == "Pause"
    page.tab.click("#play")
    paused_at = page["counters"]
    page.tab.wait_for_timeout(700)
    assert (page["play"], page["counters"]) == ("Play", paused_at)
    page.press("End", *["ArrowLeft"] * 25, "+", "+", "+", " ")
    expect(page.tab.locator("#sentence")).to_have_text("92 solutions")
    assert ("operation 769 of 769" in page["counters"], page["play"]) == (True, "Play")


def test_keys_and_the_slider(page):
    page.open(QUEENS, "-D n=4")
    page.press("ArrowLeft", *["ArrowRight"] * 4)
    assert "skip queen[2] = 1, 2" in page["sentence"]
    assert page.texts("#grid .ruledOut") == ["1", "3", "1", "4"]
    page.press("Shift+ArrowLeft")
    assert page["sentence"] == "try queen[1] = 1"
    page.press("s", "s")
    assert page.texts("#grid .assigned") == ["3", "1", "4", "2"]
    page.tab.click("#scrub")
    assert re.search("operation (8|9|10) of 17", page["counters"])


def test_names_from_data_stay_text(page):
    names = ["</script><script>console.error(1)</script>", "<!--<script>", '"><img src=x>', "&amp;"]
    (page.folder / "names.json").write_text(json.dumps({"Name": names}))
    model = "enum Name; # </script><img>\nvar pick[Name]: Name;\nfor n in Name { constraint pick[n] == n; }"
    page.open(model, "--data names.json")
    page.press("s")
    for name, shown in zip(names, page.texts("#grid .assigned"), strict=True):
        assert name in shown.replace('\\"', '"')
    assert "</script><img>" in page["source"]
    assert (len(page.texts("script")), page.texts("img")) == (2, [])


def test_wide_domains_keep_every_digit(page):
    page.open("var x, y: 0..2^61; constraint y > x + 2^60;")
    page.press("ArrowRight", "ArrowRight")
    assert page.texts(".wide > span") == [f"{2**60 + 1}..{2**61}"]
    page.press("s")
    assert page.texts(".wide b") == ["0", str(2**60 + 1)]


def test_many_variables(page):
    page.open("var x[1..3000]: bool;")
    page.press("End", "ArrowLeft", "ArrowLeft")
    assert (page.texts(".row.current .name"), page["window"]) == (["x[3000]"], "100 of 3000 variables")


def test_no_variables(page):
    page.open("solve all;")
    page.press("End")
    assert (page["sentence"], page["grid"]) == ("1 solution", "The model has no variables.")


def test_a_cut_is_stated(page):
    page.open("var x, y: 1..200;", "--count")
    page.press("End")
    assert "cut after its first 30,000 steps" in page["notice"]
    assert "of 40,201" in page["counters"]
