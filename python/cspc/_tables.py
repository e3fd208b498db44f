"""An array of a solution as a DataFrame, or as HTML. A layout is the solver's account of its indexes."""

import datetime
from collections.abc import Callable, Iterator
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

Layout = dict[str, Any]
Key = tuple[Any, ...]

MOST_ROWS = 100
MOMENTS: dict[str, Callable[[str], Any]] = {
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "time": datetime.time.fromisoformat,
}


def _typed(value: Any, kind: str | None) -> Any:
    try:
        return MOMENTS[kind](value) if kind in MOMENTS and value is not None else value
    except ValueError:
        # A model's time may lie past midnight, and Python's may not.
        return value


def _dense(value: Any, axes: list[list[Any]]) -> Iterator[tuple[Key, Any]]:
    if not axes:
        yield (), value
        return
    for index, part in zip(axes[0], value.values() if isinstance(value, dict) else value, strict=True):
        yield from (((index, *rest), item) for rest, item in _dense(part, axes[1:]))


def _entries(value: Any, layout: Layout) -> list[tuple[Key, Any]]:
    found = _dense(value, layout["axes"]) if layout["axes"] else ((row[:-1], row[-1]) for row in value)
    return [
        (tuple(map(_typed, key, layout["index_kinds"])), _typed(item, layout["kind"])) for key, item in found
    ]


def _table(name: str, value: Any, layout: Layout) -> tuple[list[Key], list[Any], list[list[Any]]]:
    """The labels of the rows, those of the columns, and the cells."""
    if "axes" not in layout:
        if layout["kind"] == "record":
            return [(1,)], list(value), [list(value.values())]
        items = value if layout["kind"] == "set" else [_typed(value, layout["kind"])]
        return [(at,) for at in range(1, len(items) + 1)], [name], [[item] for item in items]
    entries = _entries(value, layout)
    if layout["kind"] == "record":
        parts = next(list(item) for _, item in entries if item is not None)
        return (
            [key for key, _ in entries],
            parts,
            [[(it or {}).get(part) for part in parts] for _, it in entries],
        )
    if len(layout["axes"] or ()) < 2 or not entries:
        return [key for key, _ in entries], [name], [[item] for _, item in entries]
    width = len(layout["axes"][-1])
    rows = [entries[at : at + width] for at in range(0, len(entries), width)]
    return (
        [row[0][0][:-1] for row in rows],
        [key[-1] for key, _ in rows[0]],
        [[it for _, it in row] for row in rows],
    )


def to_frame(name: str, value: Any, layout: Layout) -> "pandas.DataFrame":
    import pandas

    keys, columns, cells = _table(name, value, layout)
    depth = len(keys[0]) if keys else 1
    headings = [*layout.get("headings", []), *[None] * (depth + 1)]
    index = (
        pandas.MultiIndex.from_tuples(keys, names=headings[:depth])
        if depth > 1
        else pandas.Index([key[0] for key in keys], name=headings[0])
    )
    return pandas.DataFrame(cells, index, pandas.Index(columns, name=headings[depth]))


def to_html(name: str, value: Any, layout: Layout) -> str:
    def row(headings: Key | list[Any], cells: list[Any]) -> str:
        marked = [f"<th>{escape(str(it))}</th>" for it in headings]
        marked += [
            f'<td style="white-space: pre">{escape("-" if it is None else str(it))}</td>' for it in cells
        ]
        return f"<tr>{''.join(marked)}</tr>"

    if "axes" not in layout:
        return f"<pre>{escape(name)} = {escape(str(value))}</pre>"
    if layout["kind"] == "string" and isinstance(value, list) and len(layout["axes"] or ()) == 1:
        lines = "\n".join(map(str, value))
        return f"<pre>{escape(name)}:\n{escape(lines)}</pre>"
    keys, columns, cells = _table(name, value, layout)
    head = row([""] * (len(keys[0]) if keys else 0) + columns, [])
    body = "".join(map(row, keys[:MOST_ROWS], cells))
    cut = f" (the first {MOST_ROWS} of {len(keys)} rows)" if len(keys) > MOST_ROWS else ""
    return f"<table><caption>{escape(name)}{cut}</caption><thead>{head}</thead><tbody>{body}</tbody></table>"
