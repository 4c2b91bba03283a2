"""`memgate run` beside other tools that record every stack. $MEMGATE_SUITES lists build folders of CTest projects."""
import json
import os
import re
import resource
import statistics
import subprocess
import sys
from pathlib import Path

from harness import BINARY, environment
from inputs import FOLDER
from timing import OUT, ROWS, RUNS, SECONDS_OF_A_SLOW_RUN

MEMCHECK = ["valgrind", "-q", "--leak-check=full"]
MASSIF = ["valgrind", "-q", "--tool=massif", "--massif-out-file=/dev/null"]


def cpu_seconds(command):
    """Of the command and all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=FOLDER,
                            env=environment()).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if status:
        sys.exit(f"status {status} from {command}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def recorded(*command):
    return [BINARY, "run", "--out", OUT, "--logs", FOLDER / "record", "--", *command]


def measure(work, command, *peers):
    """Prints a row for each peer: its name, its command, and the least ratio of its time to ours."""
    if not re.search(ROWS, work):
        return
    commands = [recorded(*command), *(peer[1] for peer in peers)]
    times = [[] for _ in commands]
    for _ in range(RUNS):
        for each, taken in zip(commands, times):
            if not taken or taken[0] < SECONDS_OF_A_SLOW_RUN:
                taken.append(cpu_seconds(each))
    ours, *theirs = map(statistics.median, times)
    for (name, _, must), seconds in zip(peers, theirs):
        goal = f"{round(must, 2):g}{'' if seconds / ours >= must else ', missed'}" if must else ""
        beside = f"{name}: {seconds * 1000:,.0f} ms | {seconds / ours:.2f}"
        print(f"| {work} | {ours * 1000:,.0f} ms | | {beside} | {goal} |", flush=True)


def beside_heaptrack(command, must):
    return "heaptrack", ["heaptrack", "-o", FOLDER / "heaptrack", *command], must


def wrapped(build, name, wrapper):
    """A CTest command for the same tests, each behind the wrapper."""
    listing = subprocess.run(["ctest", "--show-only=json-v1"], cwd=build, check=True, capture_output=True).stdout
    lines = []
    for number, test in enumerate(json.loads(listing)["tests"]):
        folder = next(it["value"] for it in test["properties"] if it["name"] == "WORKING_DIRECTORY")
        words = " ".join(f"[=[{word}]=]" for word in wrapper + test["command"])
        lines += [f"add_test({number} {words})",
                  f"set_tests_properties({number} PROPERTIES WORKING_DIRECTORY [=[{folder}]=])"]
    (FOLDER / name).mkdir(exist_ok=True)
    (FOLDER / name / "CTestTestfile.cmake").write_text("\n".join(lines))
    return ["ctest", "--test-dir", FOLDER / name]


def builds(variable):
    """The name of each CTest project in this variable, its build folder, and the command for its tests."""
    for folder in filter(None, os.environ.get(variable, "").split(":")):
        build = Path(folder).resolve()
        yield build.parent.name, build, ["ctest", "--test-dir", build]


def recording():
    """memgate run, in CPU time, with every stack and all reports"""
    FOLDER.mkdir(parents=True, exist_ok=True)
    trees = FOLDER / "trees"
    subprocess.run(["cc", "-O2", "-g", "-pthread", "-o", trees, Path(__file__).with_name("trees.c")], check=True)
    alone, threads, working = [trees, 150, 0, 1, 12], [trees, 152, 0, 4, 12], [trees, 30, 1500, 1, 12]
    measure("2.5 million allocations", alone, beside_heaptrack(alone, 5), ("Memcheck", MEMCHECK + alone, 10))
    measure("The same on four threads", threads, beside_heaptrack(threads, 3))
    measure("An allocation every 3 µs", working, ("plain", working, 1 / 1.3))
    measure("17 million live blocks", [trees, 1, 0, 1, 22], ("an eighth", recorded(trees, 1, 0, 1, 19), 1 / 9))
    loop = "for i in $(seq {}); do ./trees 1 0 1 1; done"
    measure("10,000 processes", ["sh", "-c", loop.format(10000)],
            ("a tenth", recorded("sh", "-c", loop.format(1000)), 1 / 11))
    for name, build, ctest in builds("MEMGATE_SUITES"):
        measure(f"The tests of {name}", ctest, ("plain", ctest, None),
                ("Memcheck", wrapped(build, "memcheck", MEMCHECK), 20),
                ("massif", wrapped(build, "massif", MASSIF), 20))
    for name, _, ctest in builds("MEMGATE_LONG_SUITES"):
        measure(f"The tests of {name}", ctest, ("plain", ctest, 1 / 3))
