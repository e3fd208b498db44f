"""Counts queens through the Dask driver on a local cluster, and kills one of its workers part way.

It also checks the driver's exit status when it loses its scheduler, and after other failures.

Usage: killed_worker.py CSPC [BOARD SIZE]
"""

import json
import os
import runpy
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from distributed import LocalCluster

ROOT = Path(__file__).resolve().parents[2]
DRIVER = ROOT / "scripts/dask_shards.py"
local_cluster = runpy.run_path(str(DRIVER))["local_cluster"]
SOLUTIONS = {8: 92, 10: 724, 12: 14200, 15: 2279184}
SHARDS = 64
PATIENCE = 300

# Stands in for cspc, and logs each call with the worker that made it. One shard fails at its first try,
# and one near the middle of the run waits, so that the kill cannot come too early or too late.
WRAPPER = """#!/bin/sh
[ "$1" = solve ] || exec {cspc} "$@"
for shard; do :; done
log={folder}/calls
echo "$shard $PPID" >>"$log"
if [ "$shard" = 5/{shards} ]; then
    mkdir {folder}/failed 2>/dev/null && exit 1
elif [ "$(wc -l <"$log")" -ge {half} ] && mkdir {folder}/once 2>/dev/null; then
    echo "$shard $PPID" >{folder}/once/note && mv {folder}/once/note {folder}/waiting
    while [ -e {folder}/waiting ]; do sleep 0.05; done
    exit 1
fi
{cspc} "$@" && echo "$shard" >>{folder}/finished
"""


def driver(cspc: Path, *arguments: str) -> list[str]:
    return [sys.executable, str(DRIVER), "--cspc", str(cspc), "--format", "json", *arguments]


def queens(size: int) -> list[str]:
    return ["--", str(ROOT / "examples/queens.csp"), "-D", f"n={size}", "--count"]


def wait_for(note: Path, run: subprocess.Popen[str] | subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not note.exists():
        assert run.poll() is None and time.monotonic() < deadline, f"the run never wrote {note.name}"
        time.sleep(0.01)


def kill_waiting_worker(cluster: LocalCluster, folder: Path, run: subprocess.Popen[bytes]) -> tuple[str, str]:
    """Gives the shard that was running, and the process of its worker."""
    wait_for(folder / "waiting", run)
    shard, worker = (folder / "waiting").read_text().split()
    assert int(worker) in [nanny.pid for nanny in cluster.workers.values()]
    os.kill(int(worker), signal.SIGKILL)
    finished = len(set((folder / "finished").read_text().split()))
    (folder / "waiting").unlink()
    assert 0 < finished < SHARDS
    print(f"killed a worker during shard {shard}, with {finished} shards finished")
    return shard, worker


def check_killed_worker(cspc: Path, size: int, folder: Path) -> None:
    wrapper = folder / "cspc"
    paths = {"cspc": shlex.quote(str(cspc)), "folder": shlex.quote(str(folder))}
    wrapper.write_text(WRAPPER.format(shards=SHARDS, half=SHARDS // 2, **paths))
    wrapper.chmod(0o755)
    with local_cluster(2) as cluster:
        options = ["--scheduler", cluster.scheduler_address, "--shards", str(SHARDS), *queens(size)]
        with subprocess.Popen(driver(wrapper, *options), stdout=subprocess.PIPE) as run:
            try:
                shard, worker = kill_waiting_worker(cluster, folder, run)
                output, _ = run.communicate(timeout=PATIENCE)
            finally:
                run.kill()
    assert run.returncode == 0
    calls = [line.split() for line in (folder / "calls").read_text().splitlines()]
    assert any(called == shard and caller != worker for called, caller in calls), "no other worker took over"
    assert sum(called == f"5/{SHARDS}" for called, _ in calls) > 1, "the failed shard was not retried"
    result = json.loads(output)
    assert (result["count"], result["complete"], result["stats"]["shards"]) == (SOLUTIONS[size], True, SHARDS)
    print(f"{len(calls)} runs of {SHARDS} shards merged to {result['count']} solutions")


def check_lost_scheduler(folder: Path) -> None:
    """The scheduler closes while a shard is running."""
    started, stand_in = folder / "started", folder / "slow"
    note = shlex.quote(str(started))
    stand_in.write_text(f"#!/bin/sh\ntouch {note}\nwhile [ -e {note} ]; do sleep 0.05; done\n")
    stand_in.chmod(0o755)
    with local_cluster(1) as cluster:
        command = driver(stand_in, "--scheduler", cluster.scheduler_address, "--shards", "1", *queens(8))
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            try:
                wait_for(started, run)
                cluster.sync(cluster.scheduler.close)
                output, errors = run.communicate(timeout=PATIENCE)
            finally:
                run.kill()
                started.unlink(missing_ok=True)
    assert (run.returncode, output) == (2, "") and "error: " in errors, (run.returncode, errors)


def check_failures_to_start(cspc: Path) -> None:
    python, *arguments = driver(cspc, *queens(8))
    without_dask = [python, "-I", "-S", *arguments]
    for command in [without_dask, driver(cspc, "--scheduler", "unknown://127.0.0.1", *queens(8))]:
        run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
        assert (run.returncode, run.stdout) == (2, "") and "error: " in run.stderr, run


def check_own_cluster(cspc: Path) -> None:
    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = driver(cspc, "--workers", "1", "--shards", "3", *arguments)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)

    none = run(*queens(3))
    assert (none.returncode, json.loads(none.stdout)["status"]) == (1, "unsatisfiable"), none
    wrong = run("--", str(ROOT / "examples/absent.csp"))
    assert (wrong.returncode, wrong.stdout) == (2, "") and "file-not-found" in wrong.stderr, wrong


if __name__ == "__main__":
    binary = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        check_killed_worker(binary, int(sys.argv[2]) if len(sys.argv) > 2 else 10, Path(scratch))
        check_lost_scheduler(Path(scratch))
    check_own_cluster(binary)
    check_failures_to_start(binary)
