"""The playground, as `npm run build` leaves it in web/dist."""

import functools
import json
import math
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
# Its optimum cannot be proved in the time of a test.
RULER = """var mark[1..16]: 0..400;
constraint increasing(mark) and all_different(mark[j] - mark[i] for i in 1..16, j in i + 1..16);
minimize mark[16];"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.querySelector(".cm-content").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="session")
def origin():
    handler = functools.partial(SimpleHTTPRequestHandler, directory=ROOT / "web" / "dist")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def page(context, origin):
    page = context.new_page()
    page.goto(origin)
    expect(page.locator(".cm-content")).to_contain_text("queen")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [it for it in context.addresses if not it.startswith((origin, f"blob:{origin}"))] == []


def write(page, text):
    page.click(".cm-content")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def run(page, command, verdict):
    page.click(f"#{command}")
    expect(page.locator("#status")).to_contain_text(verdict)


def test_queens_are_solved_counted_compared_and_traced(page):
    page.check("[name=ac3]")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_contain_text("92 solutions, 769 operations")
    expect(page.locator(".board td", has_text="♛")).to_have_count(8)
    page.click("#earlier")
    expect(page.locator("#results")).to_contain_text("Solution 92 of 92")
    page.fill("#defines", "n=6")
    run(page, "count", "4 solutions")
    run(page, "compare", "Done")
    expect(page.locator("#results tr", has_text="mcv+ac3")).to_contain_text("ms")
    run(page, "trace", "4 solutions")
    frame = page.frame_locator("iframe")
    frame.locator("#solution").click()
    expect(frame.locator("#sentence")).to_contain_text("solution: queen[1] = 2")


def test_propagation_marginals_and_the_best_few(page):
    write(page, "var x, y: 1..3; constraint x < y; factor y;")
    run(page, "propagate", "Done")
    expect(page.locator("pre.report")).to_contain_text("x = {1, 2}")
    run(page, "marginals", "Done")
    expect(page.locator("pre.report")).to_contain_text("Total weight: 8")
    page.select_option("[name=n]", "best")
    run(page, "solve", "The best 3 solutions")


def test_counts_are_right_at_each_width_of_domain(page):
    for values in (8, 12, 20, 40):
        write(page, f"var x[1..4]: 1..{values}; for i in 1..3 {{ constraint x[i] < x[i + 1]; }}")
        run(page, "count", f"{math.comb(values, 4)} solutions")


def test_every_example_is_in_the_menu(page):
    offered = page.locator("#examples option").evaluate_all("(all) => all.slice(1).map((it) => it.value)")
    assert sorted(offered) == sorted(it.name for it in (ROOT / "examples").glob("*.csp"))


def test_a_mistake_is_marked_and_its_fix_mends_it(page):
    write(page, 'var queen: 1..3; constraint "😀" != "" and quen > 2;')
    expect(page.locator(".cm-lintRange-error")).to_have_text("quen")
    run(page, "solve", "There is a mistake")
    expect(page.locator("pre.error")).to_contain_text("did you mean `queen`?")
    page.hover(".cm-lintRange-error")
    page.click(".cm-diagnosticAction")
    expect(page.locator(".cm-lintRange-error")).to_have_count(0)
    run(page, "solve", "1 solution")
    expect(page.locator("#solution")).to_have_text("queen = 3")


def test_completion_and_formatting(page):
    write(page, "var  x[1..2]:1..2;constraint ")
    page.keyboard.type("all_di")
    page.click(".cm-tooltip-autocomplete li:has-text('all_different')")
    page.keyboard.insert_text("( x );")
    page.click("#format")
    expect(page.locator(".cm-line")).to_have_text(["var x[1..2]: 1..2;", "constraint all_different(x);", ""])


def test_stop_keeps_the_best_so_far(page):
    write(page, RULER)
    page.select_option("[name=seconds]", "")
    run(page, "solve", "the best so far")
    expect(page.locator(".chart")).to_contain_text("objective")
    run(page, "stop", "Stopped. This is the best so far")
    with page.expect_download() as started:
        page.click("#download-json")
    [best] = json.loads(started.value.path().read_text())["solutions"]
    assert best["objective"] == best["values"]["mark"][-1:]
    expect(page.locator("#solution")).to_contain_text(f"objective = {best['objective'][0]}")


def test_the_time_limit_ends_a_search(page):
    write(page, RULER)
    page.select_option("[name=seconds]", "2")
    run(page, "solve", "Stopped")


def test_a_schedule_is_a_chart_and_a_conflict_is_explained(page):
    page.select_option("#examples", "job_shop.csp")
    run(page, "solve", "optimal")
    expect(page.locator(".task")).to_have_count(8)
    page.fill("#defines", "deadline=8")
    run(page, "explain", "Done")
    expect(page.locator("pre.report")).to_contain_text("cannot all hold")


def test_a_workbook_comes_with_its_example(page):
    page.select_option("#examples", "ward.csp")
    run(page, "solve", "objective")
    expect(page.locator("#solution thead").first).to_contain_text("2027-03-01")


def test_dropped_data_stays_text_and_survives_a_reload_and_an_address(page, browser):
    write(page, "enum Task; param hours[Task]: int; output long[t in Task] = hours[t] + 2^60;")
    page.evaluate(DROP, ["tasks.csv", "Task,hours\n<img src=x>,3\n=1+1,5\n"])
    expect(page.locator("#files")).to_contain_text("tasks.csv")
    run(page, "solve", "1 solution")
    cells = ["<img src=x>", str(2**60 + 3), "=1+1", str(2**60 + 5)]
    page.reload()
    expect(page.locator("#solution tbody :is(th, td)")).to_have_text(cells)
    with page.expect_download() as started:
        page.click("#download-csv")
    assert "'=1+1" in started.value.path().read_text()
    page.click("#share")
    expect(page.locator("#notice")).to_contain_text("address now holds")
    with browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        other.goto(page.url[:-9])
        expect(other.locator("#notice")).to_contain_text("cut short")
        other.goto(page.url)
        expect(other.locator("#files")).to_contain_text("tasks.csv")
        run(other, "solve", "1 solution")
        expect(other.locator("#solution tbody :is(th, td)")).to_have_text(cells)
        write(other, "var edited: bool;")
        other.reload()
        expect(other.locator(".cm-content")).to_have_text("var edited: bool;")


def test_dark_mode(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.click("#theme")
    assert page.evaluate(background) == light
