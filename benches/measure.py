"""Times whole processes, side by side."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    """Peak resident memory, which on Linux is never below that of this script."""
    output: str


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def timing_parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cspc", type=Path, help="the binary; by default a release build is made")
    parser.add_argument("--rounds", type=positive, default=rounds, help="the median of so many runs is shown")
    return parser


def build_cspc() -> Path:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "cspc"


def measure(command: Command) -> Measurement:
    """Runs a command once. It must succeed."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        redirect = [(os.POSIX_SPAWN_DUP2, output.fileno(), 1)]
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=redirect), 0)
        seconds = time.perf_counter() - started
        if status != 0:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
        output.seek(0)
        return Measurement(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def side_by_side(commands: Sequence[Command], rounds: int) -> list[Measurement]:
    """The median time and the greatest memory of each. They take turns, so drift touches all alike."""
    turns = [[measure(command) for command in commands] for _ in range(rounds)]
    return [
        Measurement(
            statistics.median(run.seconds for run in runs),
            max(run.megabytes for run in runs),
            runs[-1].output,
        )
        for runs in zip(*turns, strict=True)
    ]


def show(name: str, measurement: Measurement, remark: str = "") -> None:
    print(f"  {name:<32} {measurement.seconds * 1000:>10.1f} ms  {remark}".rstrip(), flush=True)


def judge(name: str, figure: float, target: str, is_met: bool) -> bool:
    print(f"  {name:<32} {figure:>10.2f}     target {target}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met
