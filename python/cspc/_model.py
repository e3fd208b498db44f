"""A model, and what can be asked of it."""

import json
import os
import warnings
from collections.abc import Generator, Iterator
from typing import Any, Unpack

from ._data import to_json
from ._native import Run
from ._options import Data, Job, Options, Path, Plan
from ._results import ModelError, ModelWarning, Report, Result, Solution

Line = dict[str, Any]


class Model:
    """A model without its data. It can be solved many times, from any threads.

    Each method raises `ModelError` for a mistake in the model or its data, and gives a `ModelWarning` for
    what is only suspect.
    """

    def __init__(self, text: str, name: str = "<model>") -> None:
        """`name` is what messages call it. Its extension may tell another format, such as `.fzn`."""
        if not isinstance(text, str):
            raise TypeError("`Model` takes the text of a model; `cspc.load` takes a path")
        self._open(name, text)

    def _open(self, name: str, text: str | None) -> None:
        self.name, self._text = name, text
        self._ask("read", None, {})

    def __repr__(self) -> str:
        return f"<cspc.Model {self.name!r}>"

    def solve(self, data: Data | None = None, **options: Unpack[Options]) -> Result:
        """Searches as `cspc solve` does. Having no solution is a status, and not an exception."""
        solutions: list[Solution] = []
        summary: Line = {}
        for item in self._search(data, options):
            if isinstance(item, Solution):
                solutions.append(item)
            else:
                summary |= item
        return Result(summary, solutions)

    def solutions(self, data: Data | None = None, **options: Unpack[Options]) -> Iterator[Solution]:
        """Gives the optimal solutions as they are found. Leaving the loop stops the search."""
        return (it for it in self._search(data, {"all": True, **options}) if isinstance(it, Solution))

    def count(self, data: Data | None = None, **options: Unpack[Options]) -> int:
        """The number of optimal solutions. It raises `TimeoutError` rather than give a count that is too low."""
        result = self.solve(data, **(options | {"count": True}))
        if not (result.complete or result.count == options.get("n")):
            raise TimeoutError(str(result))
        return result.count

    def check(self, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Looks for mistakes without solving, and lists the data that was read."""
        return self._ask("check", data, options)

    def explain(self, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Finds the constraints that conflict, and the fewest to drop."""
        return self._ask("explain", data, options)

    def verify(self, values: Plan, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Tells which rules a solution, a result, a file or a mapping of values breaks."""
        job = self._job("verify", data, options)
        job.fields["solution"] = job.hold_plan("values", values)
        return _report(job)

    def why(self, condition: str, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Tells whether a condition must hold, cannot hold, or has a price."""
        job = self._job("why", data, options)
        job.fields["condition"] = condition
        return _report(job)

    def compare(self, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Runs each search strategy, for ten seconds at most unless `time_limit` says otherwise."""
        return self._ask("compare", data, {"time_limit": 10, **options})

    def propagate(self, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Gives the `domains` that arc consistency leaves. With `trace`, the text lists each removal."""
        return self._ask("propagate", data, options)

    def marginals(self, data: Data | None = None, **options: Unpack[Options]) -> Report:
        """Gives the probability of each value of each variable, as `marginals`."""
        return self._ask("marginals", data, options)

    def _job(self, command: str, data: Data | None, options: Options) -> Job:
        job = Job(command, self.name, self._text)
        job.add_data(data)
        job.add_options(options)
        job.refuse_to_overwrite_inputs()
        return job

    def _ask(self, command: str, data: Data | None, options: Options) -> Report:
        return _report(self._job(command, data, options))

    def _search(self, data: Data | None, options: Options) -> Iterator[Solution | Line]:
        """The answers, and then the parts of the summary."""
        job, layout = self._job("solve", data, options), {}
        lines = _lines(job)
        try:
            for line in lines:
                match line["type"]:
                    case "layout":
                        layout = line
                    case "solution":
                        yield Solution(line, layout)
                    case "improved" if on_improved := options.get("on_improved"):
                        on_improved(Solution(line, layout))
                    case "step":
                        print(line["text"], end="")
                    case "file":
                        with open(job.targets[line["extension"]], "wb") as file:
                            file.write(line["text"].encode() if "text" in line else bytes(line["bytes"]))
                    case _:
                        yield line
        finally:
            lines.close()


def load(path: Path) -> Model:
    """The model in a file, which is read again at each call. It may also be FlatZinc, `.wcsp` or `.uai`."""
    model = Model.__new__(Model)
    model._open(os.path.abspath(path), None)
    return model


def _lines(job: Job) -> Generator[Line, None, None]:
    run = Run(to_json(job.fields))
    try:
        for line in (json.loads(text) for batch in run for text in batch.splitlines()):
            if line["type"] == "error":
                raise ModelError(line["text"], line["json"]["diagnostics"])
            if line["type"] == "report" and line["warnings"] and job.fields["command"] != "read":
                warnings.warn(f"\n{line['warnings']}", ModelWarning, stacklevel=4)
            yield line
            if line["type"] == "report":
                return
        raise RuntimeError("the solver ended without a result; please report this")
    finally:
        run.close()


def _report(job: Job) -> Report:
    *_, last = _lines(job)
    return Report(last["json"], last["text"])
