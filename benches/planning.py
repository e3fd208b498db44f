"""Follows the gap to the best known value over time, on planning problems of real size.

FOLDER holds `models/FAMILY.csp`, and `instances/answers.tsv` with the columns `family`, `file` and `best`.
Every model minimises. Means are taken within each family, and then over families.
"""

import argparse
import csv
import json
import math
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from measure import build_cspc

Curve = list[tuple[float, float]]


@dataclass(frozen=True)
class Run:
    best: int
    plans: list[tuple[float, int]]
    """The second and the objective of each."""
    bound: int
    seconds: float

    def gap(self, second: float = math.inf) -> float:
        costs = [cost for found, cost in self.plans if found <= second]
        return 100 * (costs[-1] - self.best) / costs[-1] if costs else 100.0

    @property
    def bound_gap(self) -> float:
        return 100 * (self.best - self.bound) / self.best


def follow(command: list[str], best: int) -> Run:
    started, plans, bound = time.perf_counter(), [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            record = json.loads(line)
            if record.get("objective"):
                plans.append((time.perf_counter() - started, record["objective"][0]))
            bound = plans[-1][1] if record.get("status") == "optimal" else record.get("bound", bound)
    return Run(best, plans, max(bound, 0), time.perf_counter() - started)


def plot(curve: Curve) -> str:
    """An SVG of percent against seconds. Both axes are logarithmic."""
    first, last = curve[0][0], curve[-1][0]

    def x(second: float) -> float:
        return round(60 + 480 * math.log(second / first) / math.log(last / first), 1)

    def y(gap: float) -> float:
        return round(20 + 100 * math.log10(100 / max(gap, 0.5)), 1)

    parts = ['<rect width="580" height="300" fill="white"/>']
    for gap in (1, 3, 10, 30, 100):
        parts.append(f'<path d="M60 {y(gap)}H540" stroke="#ddd"/>')
        parts.append(f'<text x="52" y="{y(gap) + 4}" text-anchor="end">{gap}%</text>')
    for second in (step * 10.0**power for power in range(-1, 4) for step in (1, 3)):
        if first <= second <= last:
            parts.append(f'<path d="M{x(second)} 20V250" stroke="#ddd"/>')
            parts.append(f'<text x="{x(second)}" y="270" text-anchor="middle">{second:g} s</text>')
    points = " ".join(f"{x(second)},{y(gap)}" for second, gap in curve)
    parts.append(f'<polyline points="{points}" fill="none" stroke="#05a" stroke-width="2"/>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 300" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("families", nargs="*")
    parser.add_argument("--cspc", type=Path, help="the binary; by default a release build is made")
    parser.add_argument("--limit", type=float, default=10)
    parser.add_argument("--threads", default="1")
    parser.add_argument("--without", action="append", default=[], metavar="METHOD", help="switch it off")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the mean gap against time")
    options = parser.parse_args()
    cspc = options.cspc or build_cspc()
    flags = ["--threads", options.threads, "--time-limit", str(options.limit), "--format", "jsonl"]
    flags += [f"--param={method}=false" for method in options.without]

    families: dict[str, list[Run]] = {}
    with (options.folder / "instances" / "answers.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        if row["family"] in options.families or not options.families:
            model = options.folder / "models" / f"{row['family']}.csp"
            data = options.folder / "instances" / row["file"]
            run = follow([str(cspc), "solve", str(model), "--data", str(data), *flags], int(row["best"]))
            families.setdefault(row["family"], []).append(run)
            first = run.plans[0][0] if run.plans else math.inf
            gaps = f"gap {run.gap():6.2f}  bound {run.bound_gap:6.2f}"
            print(f"{row['file']:28} {gaps}  first plan {first:5.2f} s  end {run.seconds:5.2f} s", flush=True)
    for family, runs in families.items():
        print(
            f"{family:28} gap {mean(r.gap() for r in runs):6.2f}  bound {mean(r.bound_gap for r in runs):6.2f}"
        )

    def overall(second: float) -> float:
        return mean(mean(run.gap(second) for run in runs) for runs in families.values())

    print(f"{'all':28} gap {overall(math.inf):6.2f}")
    if options.plot:
        seconds = [options.limit * 100 ** (step / 60 - 1) for step in range(61)]
        options.plot.write_text(plot([(second, overall(second)) for second in seconds]), encoding="utf-8")


if __name__ == "__main__":
    main()
