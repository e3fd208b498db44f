"""Tries the page of `cspc solve --trace-html` in Chromium: python3 tests/browser/trace_page.py CSPC"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from chromium import SHIFT, Chromium

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
QUEENS = (EXAMPLES / "queens.csp").read_text()


class TracePage(unittest.TestCase):
    cspc: Path
    folder: Path
    tab: Chromium

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.tab = Chromium(cls.folder / "profile")
        cls.addClassCleanup(cls.tab.close)

    def open(self, model: str, flags: str = "") -> None:
        self.page = self.folder / f"{self.id()}.html"
        (self.folder / "model.csp").write_text(model)
        command = [str(self.cspc), "solve", "model.csp", "--trace-html", str(self.page), *flags.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.tab.open(self.page)

    def tearDown(self) -> None:
        self.assertEqual(self.tab.evaluate("document.readyState"), "complete")
        self.assertEqual(self.tab.problems, [])
        self.assertEqual(self.tab.requests, [self.page.as_uri()])

    def text(self, identifier: str) -> str:
        return self.tab.texts(f"#{identifier}")[0]

    def test_stepping_moves_the_board_the_tree_and_the_source(self) -> None:
        self.open(QUEENS, "-D n=4 --ac3")
        self.assertEqual((self.text("sentence"), len(self.tab.texts("#grid .cell"))), ("start", 16))
        for _ in range(3):
            self.tab.click("#forward")
        self.assertIn("remove 1, 2 from queen[2]: arc queen[2] -> queen[1]", self.text("sentence"))
        self.assertEqual(self.tab.texts("#grid .assigned"), ["1"])
        self.assertEqual(self.tab.texts("#grid .struck"), ["1", "2"])
        self.assertEqual(self.tab.texts("#tree text"), ["•", "1"])
        self.assertIn("constraint no_attack", self.tab.texts(".working")[0])
        self.tab.click("#back")
        self.assertEqual((self.text("sentence"), self.tab.texts("#grid .struck")), ("try queen[1] = 1", []))
        self.tab.click("#solution")
        self.assertEqual(self.tab.texts("#grid .assigned"), ["2", "4", "1", "3"])
        self.tab.click("#tree .fail rect")
        self.assertEqual(self.text("sentence"), "try queen[1] = 1")

    def test_the_first_call_of_ac3_removes_values(self) -> None:
        self.open("var x, y: 1..3;\nconstraint high: x > 1;\nconstraint rising: x < y;", "--ac3")
        self.tab.click("#forward")
        self.assertEqual(self.text("sentence"), "remove 1 from x: by high (line 2)")
        self.assertEqual(self.tab.texts("#grid .struck"), ["1"])
        self.assertIn("constraint high", self.tab.texts(".working")[0])
        self.tab.click("#forward")
        self.assertEqual(self.tab.texts("#grid .struck"), ["1", "2"])
        self.assertEqual(self.tab.texts("#tree text"), ["•"])

    def test_playing_pauses_and_runs_to_the_end(self) -> None:
        self.open(QUEENS, "--ac3")
        self.tab.click("#play")
        self.tab.wait_until("document.getElementById('scrub').value > 0")
        self.assertEqual(self.text("play"), "Pause")
        self.tab.click("#play")
        paused_at = self.text("counters")
        self.tab.evaluate("new Promise(done => setTimeout(done, 700))")
        self.assertEqual((self.text("play"), self.text("counters")), ("Play", paused_at))
        self.tab.press("End", *["ArrowLeft"] * 25, "+", "+", "+", " ")
        self.tab.wait_until("document.getElementById('forward').ariaDisabled === 'true'")
        self.assertIn("operation 769 of 769 · 92 solutions", self.text("counters"))
        self.assertEqual(self.text("play"), "Play")

    def test_keys_and_the_slider(self) -> None:
        self.open(QUEENS, "-D n=4")
        self.tab.press("ArrowLeft", *["ArrowRight"] * 4)
        self.assertIn("skip queen[2] = 1, 2", self.text("sentence"))
        self.assertEqual(self.tab.texts("#grid .ruledOut"), ["1", "3", "1", "4"])
        self.tab.press("ArrowLeft", modifiers=SHIFT)
        self.assertEqual(self.text("sentence"), "try queen[1] = 1")
        self.tab.press("s", "s")
        self.assertEqual(self.tab.texts("#grid .assigned"), ["3", "1", "4", "2"])
        self.tab.press("Home")
        self.assertEqual(self.text("sentence"), "start")
        self.tab.click("#scrub")
        self.assertRegex(self.text("counters"), "operation (8|9|10) of 17")

    def test_light_and_dark(self) -> None:
        self.open(QUEENS, "-D n=4")
        background = "getComputedStyle(document.body).backgroundColor"
        self.tab.prefer("light")
        light = self.tab.evaluate(background)
        self.tab.prefer("dark")
        self.assertNotEqual(self.tab.evaluate(background), light)
        self.tab.press("t")
        self.assertEqual(self.tab.evaluate(background), light)

    def test_names_from_data_stay_text(self) -> None:
        names = ["</script><script>console.error(1)</script>", "<!--<script>", '"><img src=x>', "&amp;"]
        (self.folder / "names.json").write_text(json.dumps({"Name": names}))
        model = (
            "enum Name; # </script><img>\nvar pick[Name]: Name;\nfor n in Name { constraint pick[n] == n; }"
        )
        self.open(model, "--data names.json")
        self.tab.press("s")
        for name, shown in zip(names, self.tab.texts("#grid .assigned"), strict=True):
            self.assertIn(name, shown.replace('\\"', '"'))
        self.assertIn("</script><img>", self.text("source"))
        self.assertEqual((len(self.tab.texts("script")), self.tab.texts("img")), (2, []))

    def test_wide_domains_keep_every_digit(self) -> None:
        self.open("var x, y: 0..2^61; constraint y > x + 2^60;")
        self.tab.press("ArrowRight", "ArrowRight")
        self.assertEqual(self.tab.texts(".wide > span"), [f"{2**60 + 1}..{2**61}"])
        self.tab.press("s")
        self.assertEqual(self.tab.texts(".wide b"), ["0", str(2**60 + 1)])

    def test_many_variables(self) -> None:
        self.open("var x[1..3000]: bool;")
        self.tab.press("End", "ArrowLeft")
        self.assertEqual(self.tab.texts(".row.current .name"), ["x[3000]"])
        self.assertEqual(self.text("window"), "100 of 3000 variables")

    def test_no_variables(self) -> None:
        self.open("solve all;")
        self.tab.press("End")
        self.assertEqual(
            (self.text("sentence"), self.text("grid")), ("solution", "The model has no variables.")
        )

    def test_an_optimisation_has_several_searches(self) -> None:
        self.open((EXAMPLES / "knapsack.csp").read_text(), "--all --mcv --ac3")
        self.tab.press("End")
        self.tab.press("s", modifiers=SHIFT)
        self.assertIn("solution with objective", self.text("sentence"))

    def test_a_cut_is_stated(self) -> None:
        self.open("var x, y: 1..200;", "--count")
        self.tab.press("End")
        self.assertIn("cut after its first 30,000 steps", self.tab.evaluate("document.body.innerText"))
        self.assertIn("of 40,201", self.text("counters"))


if __name__ == "__main__":
    TracePage.cspc = Path(sys.argv.pop(1)).resolve()
    unittest.main()
