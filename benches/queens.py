#!/usr/bin/env python3
"""N-Queens beside a hand-written bitmask program and MiniZinc. Exits with 1 if a target is missed."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, Command, build_cspc, judge, show, side_by_side

MODEL = ROOT / "examples" / "queens.csp"
PEERS = ROOT / "benches" / "peers"
MINIZINC: Command = ["minizinc", "--solver", "gecode", PEERS / "queens.mzn"]


def require_agreement(*counts: int) -> None:
    if len(set(counts)) != 1:
        sys.exit(f"the programs disagree on the number of solutions: {counts}")


def counting(cspc: Path, rounds: int, scratch: Path) -> list[bool]:
    print("Counting the solutions for n = 15")
    program = scratch / "queens_bitmask"
    subprocess.run(["rustc", "-O", PEERS / "queens_bitmask.rs", "-o", program], check=True)
    count: Command = [cspc, "solve", MODEL, "-D", "n=15", "--count", "--format", "json", "--threads"]
    bitmask, one, two = side_by_side([[program, "15"], [*count, "1"], [*count, "2"]], rounds)
    require_agreement(int(bitmask.output), *(json.loads(run.output)["count"] for run in (one, two)))
    show("bitmask program", bitmask)
    show("cspc, one thread", one)
    show("cspc, two threads", two)
    share, gain = one.seconds / bitmask.seconds, one.seconds / two.seconds
    return [
        judge("one thread / bitmask", share, "at most 1", share <= 1),
        judge("one thread / two threads", gain, "at least 1.7", gain >= 1.7),
    ]


def end_to_end(cspc: Path, rounds: int, _: Path) -> list[bool]:
    print("Printing all solutions for n = 8")
    own, peer = side_by_side([[cspc, "solve", MODEL], [*MINIZINC, "-a", "-D", "n=8"]], rounds * 5)
    require_agreement(own.output.count("Solution "), peer.output.count("----------"), 92)
    show("MiniZinc with Gecode", peer)
    show("cspc", own)
    gain = peer.seconds / own.seconds
    return [judge("MiniZinc / cspc", gain, "over 20", gain > 20)]


def compiling(cspc: Path, rounds: int, scratch: Path) -> list[bool]:
    print("Compiling for n = 300")
    flatten: Command = [*MINIZINC, "-c", "-D", "n=300", "--no-output-ozn", "--fzn", scratch / "queens.fzn"]
    own, peer = side_by_side([[cspc, "check", MODEL, "-D", "n=300"], flatten], rounds)
    show("MiniZinc flattening", peer)
    show("cspc check", own)
    gain = peer.seconds / own.seconds
    return [judge("MiniZinc / cspc", gain, "at least 10", gain >= 10)]


def scaling(cspc: Path, rounds: int, _: Path) -> list[bool]:
    print("Checking as n grows")
    sizes = [250, 500, 1000]
    runs = side_by_side([[cspc, "check", MODEL, "-D", f"n={n}"] for n in sizes], rounds)
    constraints = [n * (n - 1) // 2 for n in sizes]
    for n, number, run in zip(sizes, constraints, runs, strict=True):
        show(f"n = {n}, {number} constraints", run, f"{run.megabytes:.0f} MB")
    first, last = runs[0], runs[-1]
    growth = constraints[-1] / constraints[0]
    time, memory = last.seconds / first.seconds / growth, last.megabytes / first.megabytes / growth
    return [
        judge("MB at n = 1000", last.megabytes, "under 400", last.megabytes < 400),
        judge("time per constraint, 1000 / 250", time, "at most 1.5", time <= 1.5),
        judge("bytes per constraint, 1000 / 250", memory, "at most 1.5", memory <= 1.5),
    ]


PARTS = {part.__name__: part for part in (counting, end_to_end, compiling, scaling)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cspc", type=Path, help="the binary; by default a release build is made")
    parser.add_argument("--rounds", type=int, default=5, help="the median of so many runs is shown")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if {"end_to_end", "compiling"} & set(options.only) and not shutil.which("minizinc"):
        parser.error("minizinc is not installed; `--only counting scaling` runs without it")
    cspc = options.cspc.resolve() if options.cspc else build_cspc()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [met for name in options.only for met in PARTS[name](cspc, options.rounds, Path(scratch))]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
