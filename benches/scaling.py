"""Checks that the time and memory to load a model grow in proportion to its size."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Command, build_cspc, judge, show, side_by_side, timing_parser

GROWTH = 10
TOLERANCE = 1.5


def written(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def long_sum(terms: int, stem: Path) -> Command:
    total = " + ".join(f"{term % 7 + 1} * x[{term}]" for term in range(1, terms + 1))
    return [written(stem, f"var x[1..{terms}]: 0..9;\nconstraint {total} == {terms};\n")]


def declarations(lines: int, stem: Path) -> Command:
    groups = (
        f"param p{n}: int = {n};\nvar x{n}: 0..9;\nlet y{n} = x{n} + p{n};\nconstraint y{n} != {n + 1};\n"
        for n in range(lines // 4)
    )
    return [written(stem, "".join(groups))]


def constraints(lines: int, stem: Path) -> Command:
    rules = "".join(f"constraint x[{n}] != x[{n + 1}] + {n % 5};\n" for n in range(1, lines))
    return [written(stem, f"var x[1..{lines}]: 0..9;\n{rules}")]


def json_data(size: int, stem: Path) -> Command:
    row = json.dumps([100_000 + column * 37 for column in range(1000)])
    rows = size // len(row)
    data = stem.with_suffix(".json")
    # Row by row, since a child's peak memory is never below this script's.
    with data.open("w", encoding="utf-8") as file:
        file.write(f'{{"n": {rows}, "cost": [{row}')
        file.writelines(f",{row}" for _ in range(rows - 1))
        file.write("]}")
    model = "param n: int; param cost[1..n, 1..1000]: int; var x: 0..9; constraint x != sum(cost) mod 10;"
    return [written(stem, model), "--data", data]


CASES: list[tuple[Callable[[int, Path], Command], int, str]] = [
    (long_sum, 100_000, "terms"),
    (declarations, 100_000, "lines"),
    (constraints, 100_000, "lines"),
    (json_data, 50_000_000, "bytes"),
]


def compare(cspc: Path, rounds: int, scratch: Path) -> list[bool]:
    verdicts = []
    for make, full, unit in CASES:
        print(make.__name__)
        sizes = (full // GROWTH, full)
        commands = [[cspc, "check", *make(size, scratch / f"{size}.csp")] for size in sizes]
        small, large = side_by_side(commands, rounds)
        for size, measurement in zip(sizes, (small, large), strict=True):
            show(f"{size:,} {unit}", measurement, f"{measurement.megabytes:.0f} MB")
        growths = {"time": large.seconds / small.seconds, "memory": large.megabytes / small.megabytes}
        most = GROWTH * TOLERANCE
        for name, growth in growths.items():
            verdicts.append(judge(f"growth of {name}", growth, f"at most {most:g}", growth <= most))
    return verdicts


def main() -> int:
    parser = timing_parser(__doc__, rounds=5)
    options = parser.parse_args()
    cspc = options.cspc.resolve() if options.cspc else build_cspc()
    with tempfile.TemporaryDirectory() as scratch:
        return int(not all(compare(cspc, options.rounds, Path(scratch))))


if __name__ == "__main__":
    sys.exit(main())
