"""Times commands in turns, so that a busy moment hits memgate and its peer alike."""
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

from harness import BINARY, environment
from inputs import FOLDER

OUT = FOLDER / "out"
RUNS = int(os.environ.get("BENCH_RUNS", 11))
ROWS = os.environ.get("BENCH_ROWS", "")
SECONDS_OF_A_SLOW_RUN = 4


@dataclass
class Job:
    name: str
    command: list
    truth: dict = None


def check(*arguments, truth=None, command="check"):
    return Job(command, [BINARY, command, *arguments, "--out", OUT, "--quiet"], truth)


def show(*arguments):
    return Job("show", [BINARY, "show", *arguments])


def seconds_of(job):
    """Output goes to a file, because searchers stop early when it is the null device."""
    command, variables = list(map(str, job.command)), environment()
    # A CI job starts without the reports of the last one.
    shutil.rmtree(OUT, ignore_errors=True)
    with open(FOLDER / "stdout", "wb") as out:
        start = time.perf_counter()
        status = subprocess.run(command, stdout=out, cwd=FOLDER, env=variables).returncode
        seconds = time.perf_counter() - start
    if status not in (0, 1):
        sys.exit(f"status {status} from {job.command}")
    return seconds


def verify(job):
    """Returns the peak memory in MiB."""
    peak = FOLDER / "peak"
    seconds_of(Job(job.name, ["/usr/bin/time", "-q", "-f", "%M", "-o", peak, *job.command]))
    metrics = json.loads((OUT / "results.json").read_text())["metrics"] if job.truth else {}
    if wrong := {name: metrics.get(name) for name, value in (job.truth or {}).items() if metrics.get(name) != value}:
        sys.exit(f"wrong answer from {job.command}: {wrong}")
    return int(peak.read_text()) / 1024


def measure(work, ours, peer=None, must=None):
    """Prints a row. `must` is the least ratio of the peer's time to ours."""
    if not re.search(ROWS, work):
        return
    os.sync()
    memory, times = verify(ours), [[], []]
    for _ in range(RUNS):
        times[0].append(seconds_of(ours))
        if peer and not (times[1] and times[1][0] > SECONDS_OF_A_SLOW_RUN):
            times[1].append(seconds_of(peer))
    seconds = statistics.median(times[0])
    row = f"| {work} | {seconds * 1000:,.0f} ms | {memory:.0f} MiB |"
    if peer:
        ratio = statistics.median(times[1]) / seconds
        row += f" {peer.name}: {ratio * seconds * 1000:,.0f} ms | {ratio:.2f} |"
        row += f" {round(must, 2):g}{'' if ratio >= must else ', missed'} |" if must else " |"
    print(row + " | | |" * (not peer), flush=True)
