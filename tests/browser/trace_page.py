"""Tries the page of `cspc solve --trace-html` in Chromium: python3 tests/browser/trace_page.py CSPC"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUEENS = (EXAMPLES / "queens.csp").read_text()
# Only a hang reaches this.
PATIENCE_MILLISECONDS = 120_000


class TracePage(unittest.TestCase):
    cspc: Path
    folder: Path
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = cls.enterClassContext(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"), timeout=PATIENCE_MILLISECONDS
        )
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.problems: list[str] = []
        self.requests: list[str] = []
        self.tab = self.browser.new_page(viewport={"width": 1200, "height": 700})
        self.addCleanup(self.tab.close)
        self.tab.set_default_timeout(PATIENCE_MILLISECONDS)
        self.tab.on("console", lambda message: self.problems.append(message.text))
        self.tab.on("pageerror", lambda error: self.problems.append(error.message))
        self.tab.on("request", lambda request: self.requests.append(request.url))

    def open(self, model: str, flags: str = "") -> None:
        self.page = self.folder / f"{self.id()}.html"
        (self.folder / "model.csp").write_text(model)
        command = [str(self.cspc), "solve", "model.csp", "--trace-html", str(self.page), *flags.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.tab.goto(self.page.as_uri())

    def tearDown(self) -> None:
        self.assertEqual(self.tab.evaluate("document.readyState"), "complete")
        self.assertEqual(self.problems, [])
        self.assertEqual(self.requests, [self.page.as_uri()])

    def press(self, *keys: str) -> None:
        for key in keys:
            self.tab.keyboard.press(key)

    def texts(self, selector: str) -> list[str]:
        return self.tab.locator(selector).all_text_contents()

    def text(self, identifier: str) -> str:
        return self.texts(f"#{identifier}")[0]

    def test_stepping_moves_the_board_the_tree_and_the_source(self) -> None:
        self.open(QUEENS, "-D n=4 --ac3")
        self.assertEqual((self.text("sentence"), len(self.texts("#grid .cell"))), ("start", 16))
        for _ in range(3):
            self.tab.click("#forward")
        self.assertIn("remove 1, 2 from queen[2]: arc queen[2] -> queen[1]", self.text("sentence"))
        self.assertEqual(self.texts("#grid .assigned"), ["1"])
        self.assertEqual(self.texts("#grid .struck"), ["1", "2"])
        self.assertEqual(self.texts("#tree text"), ["•", "1"])
        self.assertIn("constraint no_attack", self.texts(".working")[0])
        self.tab.click("#back")
        self.assertEqual((self.text("sentence"), self.texts("#grid .struck")), ("try queen[1] = 1", []))
        self.tab.click("#solution")
        self.assertEqual(self.texts("#grid .assigned"), ["2", "4", "1", "3"])
        self.tab.click("#tree .fail")
        self.assertEqual(self.text("sentence"), "try queen[1] = 1")

    def test_the_first_call_of_ac3_removes_values(self) -> None:
        self.open("var x, y: 1..3;\nconstraint high: x > 1;\nconstraint rising: x < y;", "--ac3")
        self.tab.click("#forward")
        self.assertEqual(self.text("sentence"), "remove 1 from x: by high (line 2)")
        self.assertEqual(self.texts("#grid .struck"), ["1"])
        self.assertIn("constraint high", self.texts(".working")[0])
        self.tab.click("#forward")
        self.assertEqual(self.texts("#grid .struck"), ["1", "2"])
        self.assertEqual(self.texts("#tree text"), ["•"])

    def test_playing_pauses_and_runs_to_the_end(self) -> None:
        self.open(QUEENS, "--ac3")
        self.tab.click("#play")
        self.tab.wait_for_function("() => document.getElementById('scrub').value > 0")
        self.assertEqual(self.text("play"), "Pause")
        self.tab.click("#play")
        paused_at = self.text("counters")
        self.tab.wait_for_timeout(700)
        self.assertEqual((self.text("play"), self.text("counters")), ("Play", paused_at))
        self.press("End", *["ArrowLeft"] * 25, "+", "+", "+", " ")
        self.tab.wait_for_function("() => document.getElementById('forward').ariaDisabled === 'true'")
        self.assertIn("operation 769 of 769 · 92 solutions", self.text("counters"))
        self.assertEqual(self.text("play"), "Play")

    def test_keys_and_the_slider(self) -> None:
        self.open(QUEENS, "-D n=4")
        self.press("ArrowLeft", *["ArrowRight"] * 4)
        self.assertIn("skip queen[2] = 1, 2", self.text("sentence"))
        self.assertEqual(self.texts("#grid .ruledOut"), ["1", "3", "1", "4"])
        self.press("Shift+ArrowLeft")
        self.assertEqual(self.text("sentence"), "try queen[1] = 1")
        self.press("s", "s")
        self.assertEqual(self.texts("#grid .assigned"), ["3", "1", "4", "2"])
        self.press("Home")
        self.assertEqual(self.text("sentence"), "start")
        self.tab.click("#scrub")
        self.assertRegex(self.text("counters"), "operation (8|9|10) of 17")

    def test_light_and_dark(self) -> None:
        self.open(QUEENS, "-D n=4")
        background = "getComputedStyle(document.body).backgroundColor"
        self.tab.emulate_media(color_scheme="light")
        light = self.tab.evaluate(background)
        self.tab.emulate_media(color_scheme="dark")
        self.assertNotEqual(self.tab.evaluate(background), light)
        self.press("t")
        self.assertEqual(self.tab.evaluate(background), light)

    def test_names_from_data_stay_text(self) -> None:
        names = ["</script><script>console.error(1)</script>", "<!--<script>", '"><img src=x>', "&amp;"]
        (self.folder / "names.json").write_text(json.dumps({"Name": names}))
        model = (
            "enum Name; # </script><img>\nvar pick[Name]: Name;\nfor n in Name { constraint pick[n] == n; }"
        )
        self.open(model, "--data names.json")
        self.press("s")
        for name, shown in zip(names, self.texts("#grid .assigned"), strict=True):
            self.assertIn(name, shown.replace('\\"', '"'))
        self.assertIn("</script><img>", self.text("source"))
        self.assertEqual((len(self.texts("script")), self.texts("img")), (2, []))

    def test_wide_domains_keep_every_digit(self) -> None:
        self.open("var x, y: 0..2^61; constraint y > x + 2^60;")
        self.press("ArrowRight", "ArrowRight")
        self.assertEqual(self.texts(".wide > span"), [f"{2**60 + 1}..{2**61}"])
        self.press("s")
        self.assertEqual(self.texts(".wide b"), ["0", str(2**60 + 1)])

    def test_many_variables(self) -> None:
        self.open("var x[1..3000]: bool;")
        self.press("End", "ArrowLeft")
        self.assertEqual(self.texts(".row.current .name"), ["x[3000]"])
        self.assertEqual(self.text("window"), "100 of 3000 variables")

    def test_no_variables(self) -> None:
        self.open("solve all;")
        self.press("End")
        self.assertEqual(
            (self.text("sentence"), self.text("grid")), ("solution", "The model has no variables.")
        )

    def test_an_optimisation_has_several_searches(self) -> None:
        self.open((EXAMPLES / "knapsack.csp").read_text(), "--all --mcv --ac3")
        self.press("End")
        self.press("Shift+s")
        self.assertIn("solution with objective", self.text("sentence"))

    def test_a_cut_is_stated(self) -> None:
        self.open("var x, y: 1..200;", "--count")
        self.press("End")
        self.assertIn("cut after its first 30,000 steps", self.tab.evaluate("document.body.innerText"))
        self.assertIn("of 40,201", self.text("counters"))


if __name__ == "__main__":
    TracePage.cspc = Path(sys.argv.pop(1)).resolve()
    unittest.main()
