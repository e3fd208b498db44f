"""Weighted models: a grid in .csp against the same grid in .uai, and the growth of a chain."""

import json
import math
import random
import sys
import tempfile
from pathlib import Path

from measure import build_cspc, judge, show, side_by_side

SIDE = 10
GRID = """
param cells: int;
param field[1..cells, 0..1]: real;
param links: list of (int, int, real);
var spin[1..cells]: 0..1;
for cell in 1..cells { factor field[cell, spin[cell]]; }
for (a, b, bond) in links { factor if spin[a] == spin[b] then bond else 1.0 / bond; }
"""
CHAIN = """
param n: int;
var state[1..n]: 0..3;
for i in 1..n { factor if state[i] == i * i mod 7 mod 4 then 0.7 else 0.1; }
for i in 1..<n { factor if state[i] == state[i + 1] then 0.55 else 0.15; }
"""


def write_grids(folder: Path) -> None:
    """A spin glass, as grid.csp with grid.json and as grid.uai."""
    draw, cells = random.Random(1), SIDE * SIDE
    fields = [[math.exp(draw.uniform(-1, 1)) for _ in range(2)] for _ in range(cells)]
    pairs = [(a, a + 1) for a in range(cells) if (a + 1) % SIDE] + [
        (a, a + SIDE) for a in range(cells - SIDE)
    ]
    links = [(a, b, math.exp(draw.uniform(-10, 10))) for a, b in pairs]
    data = {"cells": cells, "field": fields, "links": [(a + 1, b + 1, bond) for a, b, bond in links]}
    (folder / "grid.csp").write_text(GRID)
    (folder / "grid.json").write_text(json.dumps(data))
    lines = ["MARKOV", str(cells), "2 " * cells, str(cells + len(links))]
    lines += [f"1 {cell}" for cell in range(cells)] + [f"2 {a} {b}" for a, b in pairs]
    lines += [f"2 {low} {high}" for low, high in fields]
    lines += [f"4 {bond} {1 / bond} {1 / bond} {bond}" for _, _, bond in links]
    (folder / "grid.uai").write_text("\n".join(lines) + "\n")


def compare_grids(cspc: Path, folder: Path) -> bool:
    write_grids(folder)
    files: list[list[str | Path]] = [
        [folder / "grid.csp", "--data", folder / "grid.json"],
        [folder / "grid.uai"],
    ]
    model, table = side_by_side([[cspc, "solve", *file, "--format", "json"] for file in files], 41)
    weights = [json.loads(run.output)["log10_weight"] for run in (model, table)]
    if not math.isclose(*weights):
        sys.exit(f"the optima differ: {weights}")
    show("grid.csp", model)
    show("grid.uai", table)
    ratio = model.seconds / table.seconds
    return judge(".csp against .uai", ratio, "at most 1.5", ratio <= 1.5)


def grow_chain(cspc: Path, folder: Path) -> bool:
    (folder / "chain.csp").write_text(CHAIN)
    lengths = (10_000, 100_000)
    short, long = side_by_side([[cspc, "solve", folder / "chain.csp", "-D", f"n={n}"] for n in lengths], 5)
    for length, run in zip(lengths, (short, long), strict=True):
        show(f"chain of {length}", run, f"{run.megabytes:.0f} MB")
    growth = max(long.seconds / short.seconds, long.megabytes / short.megabytes)
    return judge("growth in time or memory", growth, "at most 15", growth <= 15)


def main() -> int:
    cspc = Path(sys.argv[1]).resolve() if sys.argv[1:] else build_cspc()
    with tempfile.TemporaryDirectory() as folder:
        return int(not all([compare_grids(cspc, Path(folder)), grow_chain(cspc, Path(folder))]))


if __name__ == "__main__":
    sys.exit(main())
