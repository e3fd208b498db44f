"""Turns the arguments of a call into a job for the solver."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypedDict

from ._data import is_a, is_table, to_csv, to_json
from ._results import Result, Solution

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = Mapping[str, Any] | Path | Sequence[Mapping[str, Any] | Path] | Any
"""Values by name, a file, a DataFrame to read as a table, or a list of those."""
Plan: TypeAlias = Result | Mapping[str, Any] | Path

STRATEGIES = ("mcv", "lcv", "forward_check", "ac3", "degree", "backjump", "mrv", "fc", "mac")


class Options(TypedDict, total=False):
    """The options of `cspc solve`, with `_` for `-`."""

    all: bool
    n: int | None
    count: bool
    best: int | None
    time_limit: float | timedelta | None
    gap: float | None
    threads: int | None
    seed: int
    engine: Literal["auto", "backtrack", "learn", "local"]
    mcv: bool
    lcv: bool
    forward_check: bool
    ac3: bool
    degree: bool
    backjump: bool
    mrv: bool
    fc: bool
    mac: bool
    with_: str | Iterable[str]
    without: str | Iterable[str]
    hint: Plan | None
    near: Plan | None
    max_changes: int | Literal["least"] | None
    shard: str | None
    params: Mapping[str, bool | float]
    encoding: str | None
    data_format: Literal["json", "csv"] | None
    evidence: Path | None
    output: Path | None
    trace: bool
    trace_html: Path | None
    on_improved: Callable[[Solution], object] | None


class Job:
    """`fields` are those of the Rust type `cspc::request::Job`."""

    def __init__(self, command: str, model: str, text: str | None) -> None:
        self.files = {} if text is None else {model: text}
        self.fields: dict[str, Any] = {"command": command, "model": model, "files": self.files, "disk": True}
        self.fields |= {"data": [], "define": [], "strategies": [], "save": []}
        self.targets: dict[str, str] = {}
        """The files to write, by the solver's word for their kind."""

    def hold(self, name: str, text: str) -> str:
        while name in self.files:
            name = f"+{name}"
        self.files[name] = text
        return name

    def add_data(self, data: Data | None) -> None:
        if isinstance(data, str | os.PathLike):
            self.fields["data"].append(os.fspath(data))
        elif is_table(data):
            self.fields["data"].append(self.hold("<table>.csv", to_csv(data)))
        elif isinstance(data, Mapping):
            for name, value in data.items():
                self.fields["define"].append(f"{name}=@{self.hold_value(name, value)}")
        elif isinstance(data, list | tuple):
            for part in data:
                self.add_data(part)
        elif data is not None:
            raise TypeError(
                f"data is a mapping, a path, a DataFrame or a list of those, not {type(data).__name__}"
            )

    def hold_value(self, name: str, value: Any) -> str:
        if isinstance(value, os.PathLike):
            return str(os.fspath(value))
        if is_table(value):
            return self.hold(f"<{name}>.csv", to_csv(value))
        return self.hold(f"<{name}>.json", to_json({name: value}))

    def hold_plan(self, name: str, plan: Plan) -> str:
        if isinstance(plan, str | os.PathLike):
            return os.fspath(plan)
        if isinstance(plan, Result):
            if not plan.solutions:
                raise ValueError(f"the result that is given as `{name}` has no solution")
            plan = plan.solutions[0]
        values = plan.variables if isinstance(plan, Solution) else plan
        labelled = {
            key: it.stack() if is_a(it, "pandas", "DataFrame") and is_table(it) else it
            for key, it in values.items()
        }
        return self.hold(f"<{name}>.json", to_json(labelled))

    def add_options(self, options: Options) -> None:
        value: Any
        for name, value in options.items():
            if name not in Options.__annotations__:
                raise TypeError(f"there is no option `{name}`")
            if value is None or name == "on_improved":
                self.fields["improving"] = options.get("on_improved") is not None
            elif name in STRATEGIES:
                self.fields["strategies"] += [name.replace("_", "-")] if value else []
            elif name in ("with_", "without"):
                self.fields[name.rstrip("_")] = [value] if isinstance(value, str) else list(value)
            elif name in ("hint", "near"):
                self.fields[name] = self.hold_plan(name, value)
            elif name == "output":
                self.fields["save"] = [os.path.splitext(value)[1][1:].lower()]
                self.targets[self.fields["save"][0]] = os.fspath(value)
            elif name == "trace_html":
                if not os.fspath(value).lower().endswith((".html", ".htm")):
                    raise ValueError("the name in `trace_html` must end in .html")
                self.fields[name], self.targets["html"] = True, os.fspath(value)
            elif isinstance(value, timedelta):
                self.fields[name] = value.total_seconds()
            else:
                self.fields[name] = os.fspath(value) if isinstance(value, os.PathLike) else value

    def refuse_to_overwrite_inputs(self) -> None:
        named = [it.partition("=@")[2] for it in self.fields["define"]]
        inputs = [self.fields["model"], *self.fields["data"], *named, *(it.partition("#")[0] for it in named)]
        inputs += [self.fields[name] for name in ("hint", "near", "evidence") if name in self.fields]
        for target in filter(os.path.exists, self.targets.values()):
            if any(os.path.samefile(target, it) for it in filter(os.path.exists, inputs)):
                raise ValueError(f"`{target}` is read by this call, and cannot take its result too")
