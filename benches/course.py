"""Marginals of a long chain and of expert Minesweeper positions, and pentomino tilings beside CP-SAT."""

import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, build_cspc, judge, measure, show, side_by_side, timing_parser
from ortools.sat.python import cp_model
from weighted import CHAIN

Cell = tuple[int, int]
ROWS, COLUMNS, MINES = 16, 30, 99
PIECES = ".##/##./.#. ##### ####/#... ###./..## ###/##. ###/.#./.#. #.#/### ###/#../#.. #../##./.## .#./###/.#. ####/.#.. ##./.#./.##"


def position(seed: int, opened: int) -> list[str]:
    """Random safe cells are clicked until so many are open."""
    draw = random.Random(seed)
    cells = [(r, c) for r in range(ROWS) for c in range(COLUMNS)]
    mines, shown = set(draw.sample(cells, MINES)), dict[Cell, int]()

    def around(r: int, c: int) -> list[Cell]:
        return [(a, b) for a, b in cells if max(abs(a - r), abs(b - c)) == 1]

    while len(shown) < opened:
        waiting = [draw.choice([it for it in cells if it not in mines])]
        while waiting:
            cell = waiting.pop()
            if cell not in shown:
                shown[cell] = len(mines.intersection(around(*cell)))
                waiting += around(*cell) if shown[cell] == 0 else []
    return ["".join(str(shown.get((r, c), "?")) for c in range(COLUMNS)) for r in range(ROWS)]


def sweep(cspc: Path, folder: Path) -> bool:
    seconds = []
    for seed in range(12):
        data = {"mines": MINES, "board": position(seed, 40 + 25 * seed)}
        (folder / "board.json").write_text(json.dumps(data))
        model = ROOT / "examples" / "minesweeper.csp"
        run = measure([cspc, "marginals", model, "--data", folder / "board.json", "--format", "json"])
        expected = sum(cell["true"] for row in json.loads(run.output)["marginals"]["mine"] for cell in row)
        if abs(expected - MINES) > 1e-6:
            sys.exit(f"the risks add up to {expected}")
        seconds.append(run.seconds)
    print(f"  Minesweeper, the median of {len(seconds)}: {statistics.median(seconds):.2f} s")
    return judge("Minesweeper, the slowest", max(seconds), "under 2 s", max(seconds) < 2)


def placements(picture: str) -> set[frozenset[Cell]]:
    cells = [(r, c) for r, row in enumerate(picture.split("/")) for c, it in enumerate(row) if it == "#"]
    turns = [[(u * r, v * c) for r, c in cells] for u in (-1, 1) for v in (-1, 1)]
    turns += [[(c, r) for r, c in turn] for turn in turns]
    moved = (
        frozenset((r + a, c + b) for r, c in turn) for turn in turns for a in range(7) for b in range(24)
    )
    return {way for way in moved if all(0 <= r < 3 and 0 <= c < 20 for r, c in way)}


class Tally(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def tile_by_cpsat() -> float:
    """The seconds of the search alone, with a Boolean for each placement."""
    model, covers = cp_model.CpModel(), dict[Cell, list[cp_model.IntVar]]()
    for picture in PIECES.split():
        ways = {way: model.new_bool_var("") for way in sorted(placements(picture), key=sorted)}
        model.add_exactly_one(ways.values())
        for way, is_taken in ways.items():
            for cell in way:
                covers.setdefault(cell, []).append(is_taken)
    for choices in covers.values():
        model.add_exactly_one(choices)
    solver, tally, started = cp_model.CpSolver(), Tally(), time.perf_counter()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    solver.solve(model, tally)
    if tally.count != 8:
        sys.exit(f"CP-SAT counts {tally.count} tilings")
    return time.perf_counter() - started


def tile(cspc: Path, rounds: int) -> bool:
    command: list[str | Path] = [cspc, "solve", ROOT / "examples" / "pentominoes.csp", "--count", "-p", "1"]
    turns = [(measure(command), tile_by_cpsat()) for _ in range(rounds)]
    if not turns[0][0].output.startswith("8 solutions"):
        sys.exit(turns[0][0].output)
    ours, theirs = statistics.median(it[0].seconds for it in turns), statistics.median(it[1] for it in turns)
    print(f"  pentominoes: cspc {ours:.3f} s, CP-SAT {theirs:.3f} s")
    return judge("pentominoes against CP-SAT", ours / theirs, "at most 1", ours <= theirs)


def main() -> int:
    options = timing_parser(__doc__, 3).parse_args()
    cspc = options.cspc or build_cspc()
    with tempfile.TemporaryDirectory() as name:
        chain = Path(name) / "chain.csp"
        chain.write_text(CHAIN)
        [run] = side_by_side([[cspc, "marginals", chain, "-D", "n=10000"]], options.rounds)
        show("marginals of a chain of 10,000", run)
        return int(not all([run.seconds < 1, sweep(cspc, Path(name)), tile(cspc, options.rounds)]))


if __name__ == "__main__":
    sys.exit(main())
