#!/usr/bin/env python3
"""Runs the shards of `cspc solve` on a Dask cluster, and prints what `cspc merge` makes of them.

Dask reruns the shards of a worker that dies, and retries those that fail. Each worker needs cspc, the
model and its data under the paths that are given here. The exit status is that of `cspc merge`, 3
after Ctrl-C, and 2 after any failure.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

# Python exits with 1, which here means "no solution", on any exception that nothing catches. So Dask,
# which may be missing, is imported only below `main`.
if TYPE_CHECKING:
    from distributed import Client, LocalCluster

DONE, NO_SOLUTION, ERROR, STOPPED = range(4)


def solve(command: list[str], may_stop: bool) -> bytes:
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if run.returncode != DONE and not (may_stop and run.returncode == STOPPED):
        # The cause is at the end, after any solutions.
        cause = (run.stdout[-2000:] + run.stderr[-2000:]).decode(errors="replace")
        raise RuntimeError(f"`{' '.join(command)}` ended with status {run.returncode}\n{cause}")
    return run.stdout


def local_cluster(workers: int | None) -> LocalCluster:
    """One process for each core by default. It listens on the loopback interface only."""
    from distributed import LocalCluster

    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def run_shards(client: Client, options: argparse.Namespace) -> list[bytes]:
    from distributed import as_completed

    # A stop by the user's own time limit is a result. Any other is a reason to try again.
    may_stop = any(word.startswith("--time-limit") for word in options.solve)
    start = [options.cspc, "solve", "--threads", "1", "--format", "json", *options.solve, "--shard"]
    commands = [[*start, f"{index}/{options.shards}"] for index in range(1, options.shards + 1)]
    futures = client.map(solve, commands, may_stop=may_stop, retries=options.retries, pure=False)
    return [future.result() for future in as_completed(futures)]  # type: ignore[no-untyped-call]


def solve_and_merge(options: argparse.Namespace) -> int:
    from distributed import Client

    with ExitStack() as stack:
        cluster = options.scheduler or stack.enter_context(local_cluster(options.workers))
        client = stack.enter_context(Client(cluster))  # type: ignore[no-untyped-call]
        results = run_shards(client, options)
    merge = [options.cspc, "merge", "--format", options.format, "-"]
    status = subprocess.run(merge, input=b"".join(results), check=False).returncode
    if status not in (DONE, NO_SOLUTION, ERROR, STOPPED):
        raise RuntimeError(f"`{' '.join(merge)}` ended with status {status}")
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shards", type=int, default=64, help="how many parts (64)")
    parser.add_argument("--retries", type=int, default=3, help="for each shard that fails (3)")
    parser.add_argument("--cspc", default="cspc", help="the binary, here and on the workers")
    parser.add_argument("--format", default="text", choices=["text", "json", "jsonl"])
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--scheduler", metavar="ADDRESS", help="of a running cluster")
    place.add_argument("--workers", type=int, help="of a local cluster (one for each core)")
    parser.add_argument("solve", nargs="+", metavar="ARGUMENT", help="for `cspc solve`, after `--`")
    options = parser.parse_args()
    if options.shards < 1 or options.retries < 0 or (options.workers is not None and options.workers < 1):
        parser.error("--shards and --workers are 1 or more, and --retries is 0 or more")
    if "-" in options.solve:
        parser.error("the workers cannot read standard input; name a file in place of `-`")
    try:
        return solve_and_merge(options)
    except KeyboardInterrupt:
        return STOPPED
    except BaseException as error:  # noqa: BLE001 - a cancelled task raises what is no `Exception`
        with suppress(OSError):
            print(f"error: {type(error).__name__}: {error}", file=sys.stderr)
        return ERROR


if __name__ == "__main__":
    sys.exit(main())
