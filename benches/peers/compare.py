#!/usr/bin/env python3
"""Time cspc beside its peer on public instances, one thread each, and check every answer.

    compare.py CSPC INSTANCES [FAMILY...] [--limit 20] [--threads N]

INSTANCES is a folder of data files with a table of them, answers.tsv. Its columns are `family` (a name in
models/, or `weighted` for .wcsp and .uai files), `file`, `kind` (`sat` if nothing is optimised) and
`answer` (the optimum, `satisfiable` or `unsatisfiable`).

The peer is CP-SAT (`pip install ortools`) or, for the weighted family, toulbar2 (Debian's package).
cspc and toulbar2 are timed as whole processes; CP-SAT by its own clock, without Python's start-up.
With --threads, cspc runs on N threads, and its peer is cspc on one.
The last line is the ratio of shifted geometric means, an unsolved instance costing twice the limit.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SHIFT = 0.01
"""Seconds added to each time, so that the quickest instances do not rule the mean."""


def timed(command: list[object], limit: float) -> tuple[str, float]:
    started = time.perf_counter()
    words = [str(word) for word in command]
    try:
        output = subprocess.run(words, capture_output=True, text=True, timeout=limit + 5, check=False).stdout
    except subprocess.TimeoutExpired:
        output = ""
    return output, time.perf_counter() - started


def run_cspc(
    cspc: Path, row: dict[str, str], file: Path, limit: float, threads: int
) -> tuple[float | None, bool]:
    """The seconds to a proved answer, if any, and whether the answer was wrong."""
    model = (
        [file] if row["family"] == "weighted" else [HERE / "models" / f"{row['family']}.csp", "--data", file]
    )
    output, seconds = timed(
        [cspc, "solve", *model, "--threads", threads, "--time-limit", limit, "--format", "json"], limit
    )
    result = json.loads(output or '{"status": "unknown"}')
    status = result["status"]
    if status == "unknown" or (status == "satisfiable" and row["kind"] != "sat"):
        return None, False
    if status != "optimal":
        return seconds, status != row["answer"]
    value = result["log10_weight"] if file.suffix == ".uai" else result["objective"][0]
    return seconds, abs(value - float(row["answer"])) > 1e-4


def run_peer(row: dict[str, str], file: Path, limit: float) -> float | None:
    if row["family"] == "weighted":
        output, seconds = timed(["toulbar2", file, f"-timer={math.ceil(limit)}"], limit)
        return seconds if "Optimum:" in output else None
    output, _ = timed(
        [sys.executable, HERE / "cpsat_peer.py", row["family"], file, "--time-limit", limit], limit
    )
    if not output:
        sys.exit("CP-SAT gave no answer: is ortools installed for this Python?")
    result = json.loads(output)
    return None if result["status"] in ("feasible", "unknown") else float(result["seconds"])


def mean(times: list[float | None], limit: float) -> float:
    return (
        math.exp(sum(math.log((2 * limit if t is None else t) + SHIFT) for t in times) / len(times)) - SHIFT
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cspc", type=Path)
    parser.add_argument("instances", type=Path)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--limit", type=float, default=20)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    if not (options.instances / "answers.tsv").is_file():
        parser.error(f"{options.instances} has no answers.tsv")
    ours, theirs, wrong = [], [], 0
    with (options.instances / "answers.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if options.families and row["family"] not in options.families:
                continue
            file = options.instances / row["file"]
            seconds, is_wrong = run_cspc(options.cspc.resolve(), row, file, options.limit, options.threads)
            ours.append(seconds)
            if options.threads == 1:
                theirs.append(run_peer(row, file, options.limit))
            else:
                theirs.append(run_cspc(options.cspc.resolve(), row, file, options.limit, 1)[0])
            wrong += is_wrong
            shown = ["unsolved" if t is None else f"{t:.3f}" for t in (ours[-1], theirs[-1])]
            print(
                f"{row['file']:30} cspc {shown[0]:>9}  peer {shown[1]:>9}{'  WRONG' * is_wrong}", flush=True
            )
    if not ours:
        parser.error("answers.tsv has no instance of those families")
    ratio = mean(ours, options.limit) / mean(theirs, options.limit)
    solved = [sum(t is not None for t in times) for times in (ours, theirs)]
    print(f"of {len(ours)}: cspc solved {solved[0]}, peer {solved[1]}; wrong {wrong}; ratio {ratio:.2f}")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
