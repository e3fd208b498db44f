#!/usr/bin/env python3
"""Compare the best objective that cspc and CP-SAT find in a fixed time, on generated instances.

    hard.py CSPC [--limit 10] [--threads 1 2] [--seeds 3] [--keep DIR]

All of them minimise. A star marks a value that was proved optimal. It needs `pip install ortools`.
"""

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from compare import HERE, timed

Data = dict[str, object]


def job_shop(size: int, random: Random) -> Data:
    """As Taillard's are: durations of 1 to 99, and a random route for each job."""
    return {
        "jobs": size,
        "machines": size,
        "machine": [random.sample(range(1, size + 1), size) for _ in range(size)],
        "duration": [[random.randint(1, 99) for _ in range(size)] for _ in range(size)],
    }


def tour(size: int, random: Random) -> Data:
    cities = [(random.random() * 4000, random.random() * 4000) for _ in range(size)]
    return {"n": size, "distance": [[round(math.dist(a, b)) for b in cities] for a in cities]}


def month(size: int, random: Random) -> Data:
    """The cover asks for nearly all the shifts that the contracts allow."""
    nurses, days = [f"nurse {number}" for number in range(1, size + 1)], range(1, 29)
    shares = [random.uniform(0.4, 0.55) if day % 7 in (6, 0) else random.uniform(0.6, 0.78) for day in days]
    return {
        "Nurse": nurses,
        "days_off": {nurse: sorted(random.sample(days, 2)) for nurse in nurses},
        "cover": [round(share * size) for share in shares],
        "requests": [
            [nurse, day, random.random() < 0.5, random.randint(1, 3)]
            for nurse in nurses
            for day in sorted(random.sample(days, 8))
        ],
    }


KINDS: list[tuple[str, Callable[[int, Random], Data], int]] = [
    ("jobshop", job_shop, 15),
    ("jobshop", job_shop, 20),
    ("tsp", tour, 100),
    ("roster", month, 60),
]


def best(command: list[object], limit: float) -> tuple[float, str]:
    """The objective, which is infinite without a solution, and its text."""
    result = json.loads(timed(command, limit + 10)[0])
    objective = result.get("objective")
    if objective is None:
        return math.inf, "none"
    value = objective[0] if isinstance(objective, list) else objective
    return value, f"{value}{'*' if result['status'] == 'optimal' else ' '}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cspc", type=Path)
    parser.add_argument("--limit", type=float, default=10)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--seeds", type=int, default=3, help="instances of each kind")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the instances")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = []
        for family, make, size in KINDS:
            for seed in range(1, options.seeds + 1):
                file = (options.keep or Path(scratch)) / f"{family}_{size}_{seed}.json"
                file.write_text(json.dumps(make(size, Random(seed))), encoding="utf-8")
                files.append((family, file))
        for threads in options.threads:
            flags = ["--threads", threads, "--time-limit", options.limit]
            margins = []
            for family, file in files:
                model = [HERE / "models" / f"{family}.csp", "--data", file, "--format", "json"]
                ours = best([options.cspc.resolve(), "solve", *model, *flags], options.limit)
                theirs = best([sys.executable, HERE / "cpsat_peer.py", family, file, *flags], options.limit)
                margins.append((ours[0] > theirs[0]) - (ours[0] < theirs[0]))
                print(f"{file.stem:16} cspc {ours[1]:>8}  CP-SAT {theirs[1]:>8}", flush=True)
            better, equal, worse = map(margins.count, (-1, 0, 1))
            print(f"threads {threads}: cspc better on {better}, equal on {equal}, worse on {worse}")


if __name__ == "__main__":
    main()
