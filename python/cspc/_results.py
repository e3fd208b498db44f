"""What the solver gives back."""

from html import escape
from typing import TYPE_CHECKING, Any

from ._tables import to_frame, to_html

if TYPE_CHECKING:
    import pandas

# A notebook shows so many solutions of a result.
MOST_SHOWN = 10


class ModelError(Exception):
    """A mistake in a model, its data or the options. Its text is what the command would draw."""

    def __init__(self, text: str, diagnostics: list[dict[str, Any]]) -> None:
        super().__init__(text, diagnostics)
        self.diagnostics = diagnostics
        """Each with its `severity`, `code`, `message`, `help`, `file`, `line` and `column`."""

    def __str__(self) -> str:
        return str(self.args[0])

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of Python's own frames."""
        return [str(self)]


class ModelWarning(UserWarning):
    """Something suspect in a model or its data."""


class Solution(dict[str, Any]):
    """The variables and the outputs by name, shaped as in JSON. An output hides a variable of its name."""

    def __init__(self, line: dict[str, Any], layout: dict[str, Any]) -> None:
        self.variables: dict[str, Any] = line["values"]
        self.outputs: dict[str, Any] = line.get("output", {})
        self.objective: list[Any] | None = line.get("objective")
        self.weight: float | None = line.get("weight")
        self.log10_weight: float | None = line.get("log10_weight")
        self.broken: list[dict[str, Any]] = line.get("broken", [])
        self.penalties: dict[str, float] = line.get("penalties", {})
        self.changes: list[dict[str, Any]] = line.get("changes", [])
        self.seconds: float | None = line.get("seconds")
        """When it was found, if it is given to `on_improved`."""
        self.bound: Any = line.get("bound")
        """What was proved by then."""
        self._layout = layout["values"] | layout["output"]
        super().__init__(self.variables | self.outputs)

    def frame(self, name: str) -> "pandas.DataFrame":
        """An array as a table that is labelled by its indexes. The last of several runs across."""
        return to_frame(name, self[name], self._layout[name])

    def _repr_html_(self) -> str:
        return "".join(
            to_html(name, self[name], self._layout[name]) for name in self.outputs or self.variables
        )


class Result:
    """How a search ended, with the solutions that were asked for."""

    def __init__(self, summary: dict[str, Any], solutions: list[Solution]) -> None:
        self.status: str = summary["status"]
        """`optimal`, `satisfiable`, `unsatisfiable` or `unknown`."""
        self.solutions = solutions
        self.count: int = summary["count"]
        self.complete: bool = summary["complete"]
        """Whether there are no other optimal solutions."""
        self.objective: list[Any] | None = summary.get("objective")
        self.bound: Any = summary.get("bound")
        """No solution's first objective is better. It is None once the optimum is proved."""
        self.weight: float | None = summary.get("weight")
        self.log10_weight: float | None = summary.get("log10_weight")
        self.stats: dict[str, Any] = summary["stats"]
        self.diagnostics: list[dict[str, Any]] = summary.get("diagnostics", [])
        self._text: str = summary["text"]

    def frame(self, name: str, solution: int = 0) -> "pandas.DataFrame":
        """`Solution.frame` of the first solution, or of the one at that position."""
        if not self.solutions:
            raise LookupError(f"the result has no solution: {self}")
        return self.solutions[solution].frame(name)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<cspc.Result: {self._text}>"

    def _repr_html_(self) -> str:
        shown = [it._repr_html_() for it in self.solutions[:MOST_SHOWN]]
        more = f" The first {MOST_SHOWN} are shown." if len(self.solutions) > MOST_SHOWN else ""
        return f"<p><b>{escape(self._text)}.</b>{more}</p>{'<hr>'.join(shown)}"


class Report(dict[str, Any]):
    """A command's JSON, whose keys are attributes too. It prints as the command's text."""

    def __init__(self, fields: dict[str, Any], text: str) -> None:
        super().__init__(fields)
        self._text = text

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this report has no `{name}`, but has {', '.join(self)}")
        return self[name]

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self._text)}</pre>"
