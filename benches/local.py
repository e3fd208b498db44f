"""Times local search on a million queens, and on colouring a large sparse graph."""

import random
import sys
import tempfile
from pathlib import Path

from measure import Command, build_cspc, judge, measure, show, timing_parser

QUEENS = """
param n: int;
var queen[1..n]: 1..n;
constraint all_different(queen);
constraint all_different(queen[row] + row for row in 1..n);
constraint all_different(queen[row] - row for row in 1..n);
"""

COLOURING = """
param nodes: int;
param colours: int;
param edges: list of (int, int);
var colour[1..nodes]: 1..colours;
for (a, b) in edges { constraint colour[a] != colour[b]; }
"""

# Nodes, edges and colours. A greedy colouring of these graphs needs more colours.
GRAPHS = [(300_000, 600_000, 3), (200_000, 750_000, 4), (100_000, 1_250_000, 8)]


def write_graph(path: Path, nodes: int, edges: int, colours: int, seed: int) -> None:
    """Random edges between the classes of a hidden colouring, so there is a solution."""
    generator = random.Random(seed)
    hidden = [generator.randrange(colours) for _ in range(nodes)]
    # Edge by edge, since a child's peak memory is never below this script's.
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"nodes": {nodes}, "colours": {colours}, "edges": [')
        written = 0
        while written < edges:
            a, b = generator.randrange(nodes), generator.randrange(nodes)
            if hidden[a] != hidden[b]:
                file.write(f"{',' if written else ''}[{a + 1},{b + 1}]")
                written += 1
        file.write("]}")


def median_run(name: str, command: Command, rounds: int) -> tuple[float, float]:
    """Seconds and megabytes. Exit status 0 means a solution that cspc has verified."""
    runs = sorted((measure(command) for _ in range(rounds)), key=lambda run: run.seconds)
    megabytes = max(run.megabytes for run in runs)
    show(name, runs[rounds // 2], f"{megabytes:.0f} MB")
    return runs[rounds // 2].seconds, megabytes


def time_queens(cspc: Path, rounds: int, scratch: Path) -> list[bool]:
    print("queens")
    model = scratch / "queens.csp"
    model.write_text(QUEENS, encoding="utf-8")
    (small, _), (large, megabytes) = (
        median_run(f"n = {n:,}", [cspc, "solve", model, "-D", f"n={n}"], rounds) for n in (10**5, 10**6)
    )
    return [
        judge("seconds", large, "under 10", large < 10),
        judge("megabytes", megabytes, "under 2000", megabytes < 2000),
        judge("growth of time", large / small, "at most 15", large / small <= 15),
    ]


def time_colouring(cspc: Path, rounds: int, seed: int, scratch: Path) -> None:
    print("colouring: nodes, edges, colours")
    model, data = scratch / "colouring.csp", scratch / "graph.json"
    model.write_text(COLOURING, encoding="utf-8")
    for nodes, edges, colours in GRAPHS:
        write_graph(data, nodes, edges, colours, seed)
        command: Command = [cspc, "solve", model, "--data", data, "--time-limit", "2m"]
        median_run(f"{nodes:,}  {edges:,}  {colours}", command, rounds)


def main() -> int:
    parser = timing_parser(__doc__, rounds=3)
    parser.add_argument("--seed", type=int, default=1, help="the seed of the graphs")
    options = parser.parse_args()
    cspc = options.cspc.resolve() if options.cspc else build_cspc()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = time_queens(cspc, options.rounds, Path(scratch))
        time_colouring(cspc, options.rounds, options.seed, Path(scratch))
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
