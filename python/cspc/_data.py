"""Writes Python's values as the JSON and CSV that the solver reads. NumPy and pandas are never imported."""

import dataclasses
import datetime
import enum
import json
import math
import sys
from collections.abc import Iterable, KeysView, Mapping
from collections.abc import Set as AbstractSet
from decimal import Decimal
from typing import Any


def is_a(value: object, module: str, *names: str) -> bool:
    """A value cannot come from a module that has not been loaded."""
    return module in sys.modules and isinstance(
        value, tuple(getattr(sys.modules[module], it) for it in names)
    )


def is_table(value: Any) -> bool:
    """Whether it is a DataFrame with labels, and not a bare matrix."""
    return is_a(value, "pandas", "DataFrame") and not (_is_bare(value.index) and _is_bare(value.columns))


def _is_bare(axis: Any) -> bool:
    return is_a(axis, "pandas", "RangeIndex") and axis.name is None and axis.start == 0


def to_csv(frame: Any) -> str:
    def cell(value: Any) -> Any:
        value = _plain(value)
        if isinstance(value, list):
            return " ".join(str(cell(item)) for item in value)
        return value

    objects = {name: kind for name, kind in frame.dtypes.items() if kind.kind == "O"}
    shown = frame.apply(lambda column: column.map(cell) if column.name in objects else column)
    # Filtering and sorting leave row numbers that are no data.
    index = frame.index
    is_numbered = index.name is None and index.nlevels == 1 and index.dtype.kind in "iu"
    has_headings = all(isinstance(name, str) for name in frame.columns)
    return str((shown if objects and len(frame) else frame).to_csv(index=not (is_numbered and has_headings)))


def _plain(value: Any) -> Any:
    """The value as None, a bool, a number, a string, a list or a dict. Its parts are left as they are."""
    if is_a(value, "numpy", "ndarray", "generic"):
        return _from_numpy(value)
    if "pandas" in sys.modules and (value is sys.modules["pandas"].NA or value is sys.modules["pandas"].NaT):
        return None
    if is_a(value, "pandas", "Series") and not _is_bare(value.index):
        return _nested(zip(value.index, value.array, strict=True))
    if is_a(value, "pandas", "Series", "Index"):
        return list(value.array)
    if is_a(value, "pandas", "DataFrame"):
        return _plain(value.to_numpy())
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, Mapping):
        return _nested(value.items())
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, AbstractSet) and not isinstance(value, KeysView):
        # The order of an enum's members must not change from run to run.
        return sorted(value, key=lambda item: (type(item).__name__, _plain(item)))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    if value is None or isinstance(value, bool | int | float | Decimal | str):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be data")


def _from_numpy(value: Any) -> Any:
    if value.ndim > 0:
        return list(value)
    if value.dtype.kind in "fM" and sys.modules["numpy"].isnan(value):
        return None
    if value.dtype.kind == "M":
        return value.astype("datetime64[us]").item().isoformat()
    if value.dtype.kind == "m":
        raise TypeError("a duration cannot be data; give a whole number of days or minutes")
    # The shortest digits that give the number in its own precision.
    return Decimal(str(value)) if value.dtype.kind == "f" else _plain(value.item())


def _nested(items: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """A key that is a tuple has an index for each dimension."""
    whole: dict[str, Any] = {}
    for key, value in items:
        *outer, last = [_key(part) for part in (key if isinstance(key, tuple) else (key,))]
        level = whole
        for part in outer:
            level = level.setdefault(part, {})
        if last in level:
            raise ValueError(f"the data has two values for the index {key!r}")
        level[last] = value
    return whole


def _key(index: Any) -> str:
    plain = _plain(index)
    return plain if isinstance(plain, str) else to_json(plain)


def to_json(value: Any) -> str:
    """Unlike `json.dumps`, it keeps every digit of a Decimal."""
    plain = value if type(value) in (int, str, bool) else _plain(value)
    if isinstance(plain, list):
        return f"[{', '.join(map(to_json, plain))}]"
    if isinstance(plain, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {to_json(item)}" for key, item in plain.items()) + "}"
    if isinstance(plain, Decimal | float) and not math.isfinite(plain):
        raise ValueError(f"{plain} cannot be data")
    return str(plain) if isinstance(plain, Decimal) else json.dumps(plain, ensure_ascii=False)
