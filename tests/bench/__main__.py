"""`make bench` prints the tables of docs/performance.md, which says how to choose tables and rows."""
import os
import sys
from pathlib import Path

import inputs
from costs import costs
from decorating import DECORATIONS
from profiles import profiles
from recording import recording
from runners import ctest_log
from timing import Job, check, measure, show
from torch_snapshots import torch

LITERALS = ("Allocation failed from", "ReportOOMError", "definitely lost", "LeakSanitizer", "AddressSanitizer",
            "invoked oom-killer", "Killed process", "unreferenced object", "OutOfMemoryError", "out of memory")
CTEST_LITERALS = ("LeakSanitizer", "AddressSanitizer", "definitely lost", "***Timeout", "***Exception")
NO_WORKBOOK = ("--format", "json,html,junit,sarif,markdown")


def as_options(literals):
    return [word for literal in literals for word in ("-e", literal)]


def ugrep(path, literals=LITERALS):
    return Job("ugrep", ["ugrep", "-z", "-r", "-F", "-c", *as_options(literals), path])


def of_pieces(truth):
    """What stays true of a log that is cut into files."""
    return {"tizenrt.failures": truth["tizenrt.failures"]}


def original(name, *arguments):
    """One of the three Python tools, from the folder in $MEMGATE_PEERS."""
    folder = os.environ.get("MEMGATE_PEERS")
    if not folder or not Path(folder, name).exists():
        print(f"Skipped {name}: MEMGATE_PEERS names no folder that has it.", file=sys.stderr)
        return None
    if name != "analyzer":
        return Job(name, [sys.executable, "-B", Path(folder, name).resolve(), *arguments])
    call = "import sys; sys.path[0] = sys.argv[1]; from analyzer.leaks import *; check_leaks(sys.argv[2], 'mark', 0)"
    return Job("check_leaks", [sys.executable, "-B", "-c", call, Path(folder).resolve(), *arguments])


def sparse():
    """100 MB of mostly ordinary log, all reports"""
    log, truth = inputs.generated(*inputs.SPARSE)
    for work, path, answers in [("One .gz", inputs.in_gz(log), truth),
                                ("1,000 .gz", inputs.loose(log, 1000), of_pieces(truth)),
                                ("tar.gz of 1,000", inputs.in_tar(log, 1000), of_pieces(truth)),
                                ("zip of 1,000", inputs.in_zip(log, 1000), of_pieces(truth))]:
        measure(work, check(path, truth=answers), ugrep(path), 2)
    files = inputs.loose(log, 1000)
    measure("1,000 .gz, no workbook", check(files, *NO_WORKBOOK), ugrep(files))
    log, truth = ctest_log()
    measure("`ctest -V` of 10,000 tests, .gz", check(log, truth=truth), ugrep(log, CTEST_LITERALS), 2)


def gigabyte():
    """1 GB of such log, all reports"""
    log, truth = inputs.generated(*inputs.SPARSE, mb=1000)
    one, files, archive = inputs.in_gz(log), inputs.loose(log, 10000), inputs.in_zip(log, 10000)
    for work, path, answers, peer, must in [
        ("One .gz", one, truth, Job("igzip -t", ["igzip", "-t", one]), 1 / 1.1),
        ("10,000 .gz", files, of_pieces(truth), ugrep(files), 3),
        ("zip of 10,000", archive, of_pieces(truth), ugrep(archive), 3),
    ]:
        measure(work, check(path, truth=answers), peer, must)
        measure(f"{work}, no workbook", check(path, *NO_WORKBOOK, truth=answers), peer)


def forms():
    """The same 100 MB in other forms"""
    log, truth = inputs.generated(*inputs.SPARSE)
    measure("Not compressed", check(log, truth=truth), Job("rg", ["rg", "-F", "-c", *as_options(LITERALS), log]))
    for tool in ("zstd", "xz"):
        path = inputs.compressed(log, tool)
        measure(tool, check(path, truth=truth), Job(f"{tool} -t", [tool, "-tq", path]))
    for name in ("github", "docker-in-job-log", "utf-16le"):
        path = inputs.derived(log, name, DECORATIONS[name])
        measure(f"{name}, {path.stat().st_size / 1e6:.0f} MB", check(path, truth=truth))
    measure("Only 10 KB", check(inputs.generated("noise", mb=0.01)[0]))


def dense():
    """Logs that are all events"""
    for options, tool, extra, must in [
        (("tizenrt", "--plain"), "heapfailanalyzer.py", ["--export", "export.xlsx"], 150),
        (("singlestore", "--plain"), "oom_parser.py", [], 50), (("memscope",), "analyzer", [], 40),
    ]:
        log, truth = inputs.generated(*options)
        measure(f"{options[0]}: show {' '.join(extra[:1])}", show(log, *extra), original(tool, log, *extra), must)
        measure(f"{options[0]}: check", check(log, truth=truth), show(log), 1 / 3)
    measure("memscope: check, .db", check(inputs.database(log), truth=truth), Job("CSV", check(log).command), 1 / 2)
    log, truth = inputs.generated("memscope", "--stacks")
    measure("memscope: check, with stacks", check(log, truth=truth))
    log, truth = inputs.generated("tizenrt", "--plain")
    measure("tizenrt: check, docker records", check(
        inputs.derived(log, "docker", lambda data: DECORATIONS["docker"](data, 16384)), truth=truth))
    xml = inputs.valgrind_xml()
    measure("Valgrind XML, 51 MiB: check, JSON", check(xml, "--format", "json", truth={"leaks.bytes": 352000}),
            Job("xmllint", ["xmllint", "--stream", "--noout", xml]))


def scale():
    """Ten times the work, against one time"""
    heap, dump = inputs.generated("tizenrt", "--plain")[0], inputs.generated("memscope")[0]
    small, large = (inputs.generated("noise", mb=mb)[0] for mb in (10, 100))
    for work, once, tenfold in [
        ("1 GB of heap tables", heap, inputs.repeated(heap, 10)),
        ("1 GB dump", dump, inputs.generated("memscope", mb=1000)[0]),
        ("100,000 files", inputs.loose(small, 10000, bytes), inputs.loose(large, 100000, bytes)),
        ("100,000 files in a zip", inputs.in_zip(small, 10000), inputs.in_zip(large, 100000)),
        ("100,000 findings", inputs.leaks(10000), inputs.leaks(100000)),
        ("100,000 steps", inputs.live_blocks(10000, 10000), inputs.live_blocks(10000, 100000)),
        ("1,000,000 live blocks", inputs.live_blocks(100000, 1000), inputs.live_blocks(1000000, 1000)),
    ]:
        measure(work, check(tenfold), Job("a tenth", check(once).command), 1 / 11)


SECTIONS = {section.__name__: section
            for section in (sparse, gigabyte, forms, dense, torch, profiles, recording, costs, scale)}
for section in (SECTIONS[name] for name in sys.argv[2:] or SECTIONS):
    print(f"\n## {section.__doc__}\n\n| Work | memgate | Peak memory | Beside | Ratio | Must reach |")
    print("|---|--:|--:|---|--:|---|", flush=True)
    section()
