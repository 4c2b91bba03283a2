"""The checkers in the table of known messages, Helgrind and DRD, and whose frames are blamed."""
import pytest

from harness import fixture, leak_report
from programs import build, output


def found(outcome):
    """The bytes and the blamed line of each finding that is no note."""
    return {it["title"]: (it["bytes"], it.get("blame", {}).get("line", 0))
            for it in outcome.findings if it["kind"] != "note"}


@pytest.mark.parametrize("name, expected", [
    ("compute-sanitizer", {"compute-sanitizer found an error (Invalid __global__ write) in put": (0, 12),
                           "compute-sanitizer found a leak in Rows::reserve": (1024, 0)}),
    ("mssanitizer", {"mssanitizer found an error (out of bounds) in fill.cpp": (0, 12),
                     "mssanitizer found a leak in rows.cpp": (100, 14)}),
    ("dr-memory", {"Dr. Memory found an error (UNADDRESSABLE ACCESS beyond heap bounds) in Rows::put": (0, 20),
                   "Dr. Memory found a leak in Rows::grow": (32, 12),
                   "Dr. Memory counts leaks that it does not list": (32, 0)}),
    ("macos-leaks", {"macOS's leaks found a leak in rows_new": (2112, 12)}),
    ("miri", {"Miri found a leak in rows::load": (24, 12),
              "Miri found undefined behaviour (memory access failed) in rows::read": (0, 30)}),
    ("cpputest", {"CppUTest found an error (Deallocating non-allocated memory) in rows_test.cpp": (0, 11),
                  "CppUTest found an error (Allocation/deallocation type mismatch) in rows_test.cpp": (0, 10),
                  "CppUTest found an error (Memory corruption) in rows_test.cpp": (0, 9),
                  "CppUTest found a leak in rows_test.cpp": (34, 7)}),
])
def test_each_record_counts_once_with_its_size_and_place(memgate, name, expected):
    assert found(memgate.check_text(fixture(f"runtime/{name}.log"))) == expected


@pytest.mark.parametrize("log, expected", [
    ("C:\\my project\\rows.c(12) : {7} client block at 0x003E18D0, subtype c0, 24 bytes long.\n",
     {"MSVC's debug heap found a leak in rows.c": (24, 12)}),
    ("========= Leaked 1.048.576 bytes at 0x7f00\n========= LEAK SUMMARY: 1.048.576 bytes leaked in 1 allocations\n",
     {"compute-sanitizer found a leak": (1048576, 0)}),
    ("[00:00:01.000,000] <err> os: >>> ZEPHYR FATAL ERROR 2: Stack overflow on CPU 0\n"
     "[00:00:01.000,000] <err> os: Current thread: 0x20000100 (sensor)\n",
     {"A board's stack overflowed in sensor": (0, 0)}),
    ("~~Dr.M~~ Error #1: LEAK 4 bytes\n~~Dr.M~~ # 0 rows_new [rows.c:5]\n",
     {"Dr. Memory found a leak in rows_new": (4, 5)}),
    ("Error #1: LEAK 4 direct bytes + 0 indirect bytes\n# 0 rows.exe!rows_new (0x1 <rows.exe+0x1>)\n    rows.c:5\n"
     "# 1 rows.exe!main (0x2 <rows.exe+0x2>)\n    ??:0\n", {"Dr. Memory found a leak in rows_new": (4, 5)}),
    ("Guru Meditation Error: Core  0 panic'ed (Stack protection fault). \n\nDetected in task \"radio\" at 0x4200\n",
     {"A board's stack overflowed in radio": (0, 0)}),
    ("========= Invalid __local__ write of size 4\n=========     at void <unnamed>::put<float>(T1 *)+0x30 in a.cu:3\n",
     {"compute-sanitizer found an error (Invalid __local__ write) in put": (0, 3)}),
    ("  RowsTest.big:4->fill:9 » OutOfMemory Java heap space\n", {"JVM ran out of memory (Java heap space)": (0, 0)}),
    ("[INFO]   Run 1: RowsTest.big ? OutOfMemory\n", {"JVM ran out of memory": (0, 0)}),
    ("[ERROR]   RowsTest.big » OutOfMemory\n", {"JVM ran out of memory": (0, 0)}),
])
def test_other_forms(memgate, log, expected):
    assert found(memgate.check_text(log)) == expected


def test_a_summary_counts_the_errors_that_were_not_printed(memgate):
    log = fixture("runtime/compute-sanitizer.log").decode().replace("3 errors", "13 errors")
    log += "========= ERROR SUMMARY: 10 errors were not printed. Use --print-limit option to adjust\n"
    assert memgate.check_text(log).metrics["errors.count"] == 11


@pytest.mark.parametrize("begun, end", [
    ("========= COMPUTE-SANITIZER\n", "========= ERROR SUMMARY: 0 errors\n"),
    ("========= COMPUTE-SANITIZER\n", "========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)\n"),
    ("~~Dr.M~~ Dr. Memory version 2.6.0\n", "~~812~~ NO ERRORS FOUND:\n")])
def test_a_checker_that_began_must_end(memgate, begun, end):
    assert memgate.check_text(begun + end).status == 0
    assert memgate.check_text(begun + end + begun).problems == ["truncated"]


def test_a_checkers_leak_is_known_again_at_another_address_and_may_not_grow(memgate):
    log = fixture("runtime/macos-leaks.log").decode()
    memgate.check_text(log, "--accept", out="base")
    assert memgate.check_text(log.replace("0x1", "0x2"), "-b", "base/results.json").status == 0
    grown = log.replace("[2048]", "[4096]").replace("2112", "4160")
    assert list(memgate.check_text(grown, "-b", "base/results.json").statuses.values()) == ["grown"]


def passed(text):
    """CTest's console for one test with this output."""
    lines = "".join(f"1: {it}\n" for it in text.splitlines())
    return f"test 1\n    Start 1: rows\n\n1: Test command: /b/rows\n{lines}1/1 Test #1: rows ...   Passed    0.10 sec\n"


CUDA_END = "========= ERROR SUMMARY: 0 errors\n"
CUDA_LEAK = "========= Leaked 8 bytes at 0x7f00\n========= LEAK SUMMARY: 8 bytes leaked in 1 allocations\n"
MSVC_LEAK = "rows.c(12) : {7} normal block at 0x003E18D0, 24 bytes long.\n"
MAC_CLEAN = "Process 7: 0 leaks for 0 total leaked bytes.\n"


@pytest.mark.parametrize("wrap", [str, passed], ids=["log", "ctest"])
@pytest.mark.parametrize("before, now, status, exit_status", [
    (CUDA_LEAK, "========= LEAK SUMMARY: 0 bytes leaked in 0 allocations\n" + CUDA_END, "fixed", 0),
    (CUDA_LEAK, CUDA_END, "unchecked", 3),
    (CUDA_LEAK, "done\n", "unchecked", 3),
    (CUDA_LEAK, MAC_CLEAN, "unchecked", 0),
    ("========= Invalid __global__ read of size 4 bytes\n", CUDA_END, "fixed", 0),
    ("========= Invalid __global__ read of size 4 bytes\n", "========= RACECHECK SUMMARY: 0\n", "unchecked", 3),
    ("~~Dr.M~~ Error #1: LEAK 8 bytes\n", "0 unique, 0 total, 0 byte(s) of leak(s)\n", "fixed", 0),
    ("Process 7: 1 leak for 64 total leaked bytes.\n", MAC_CLEAN, "fixed", 0),
    ("Process 7: 1 leak for 64 total leaked bytes.\n", "done\n", "unchecked", 3),
    (MSVC_LEAK, "done\n", "unchecked", 0),
    ("error: memory leaked: alloc12 (Rust heap, size: 24, align: 8)\n", "done\n", "unchecked", 0),
    ("======    Direct leak of 100 byte(s)\n", "[mssanitizer] Start memcheck sanitizer on kernel k\n", "unchecked", 0),
    ("Deallocating non-allocated memory\n", "done\n", "unchecked", 0),
])
def test_a_finding_is_fixed_only_if_its_own_check_was_seen(memgate, wrap, before, now, status, exit_status):
    assert memgate.check_text(wrap(before), "--accept", out="base").status == 0
    outcome = memgate.check_text(wrap(now), "-b", "base/results.json")
    assert (list(outcome.statuses.values()), outcome.status) == ([status], exit_status)


@pytest.mark.parametrize("wrap", [str, passed], ids=["log", "ctest"])
def test_accept_drops_the_last_leak_of_a_checker_that_is_silent_when_clean(memgate, wrap):
    memgate.check_text(wrap(MSVC_LEAK), "--accept", out="base")
    memgate.check_text(wrap("done\n"), "-b", "base/results.json", "--accept", out="mended")
    assert memgate.check_text(wrap(MSVC_LEAK), "-b", "mended/results.json").status == 1


def test_a_checker_can_be_required_if_it_speaks_when_clean(memgate):
    assert memgate.check_text(CUDA_END, "--require", "compute-sanitizer").status == 0
    assert memgate.check_text(CUDA_END, "--require", "drmemory").problems == ["missing"]
    assert memgate.check_text(CUDA_END, "--require", "miri").status == 2


@pytest.mark.parametrize("line", ["Error: process didn't terminate successfully", "Internal Sanitizer Error: no room"])
def test_a_clean_summary_does_not_hide_a_death_or_a_gap(memgate, line):
    log = f"========= COMPUTE-SANITIZER\n========= {line}\n{CUDA_END}"
    assert memgate.check_text(log).problems == ["inconclusive"]


def test_helgrind_and_memcheck_do_not_stand_for_each_other(memgate):
    def run(banner, record=""):
        record = record and f"==7== {record}\n==7==    at 0x1: f (a.c:1)\n==7== \n"
        return (f"==7== {banner} error detector\n==7== Command: ./rows\n{record}"
                f"==7== ERROR SUMMARY: {int(bool(record))} errors from {int(bool(record))} contexts\n")

    memgate.write("memgate.yml", "analyzers: {valgrind: {fail_on: [race]}}\n")
    tools = {"helgrind": ("Helgrind, a thread", "Possible data race during read"),
             "valgrind": ("Memcheck, a memory", "Invalid read of size 4")}
    clean = {"helgrind": run(tools["helgrind"][0]),
             "valgrind": run(tools["valgrind"][0]).replace("==7== ERROR", "==7== HEAP SUMMARY:\n==7== All heap blocks "
                                                           "were freed -- no leaks are possible\n==7== ERROR")}
    for name, found_by in tools.items():
        memgate.check_text(run(*found_by), "--accept", out=name)
        for other, log in clean.items():
            assert memgate.check_text(log, "--require", name).status == (0 if other == name else 3)
            statuses = memgate.check_text(log, "-b", f"{name}/results.json").statuses
            assert list(statuses.values()) == ["fixed" if other == name else "unchecked"]


REPORTS = {
    "asan": "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n    #0 0x1 in @ a.c:1\n\n"
            "SUMMARY: AddressSanitizer: heap-use-after-free a.c:1 in @\n",
    "msan": "==7==WARNING: MemorySanitizer: use-of-uninitialized-value\n    #0 0x1 in @ a.c:1\n\n"
            "SUMMARY: MemorySanitizer: use-of-uninitialized-value a.c:1 in @\n",
    "tsan": "WARNING: ThreadSanitizer: thread leak (pid=7)\n    #0 @ a.c:1 (rows+0x1)\n\n"
            "SUMMARY: ThreadSanitizer: thread leak a.c:1 in @\n",
    "ubsan": "@.c:4:7: runtime error: shift exponent 40 is too large for 32-bit type 'int'\n"}


@pytest.mark.parametrize("name", REPORTS)
def test_one_sanitizer_does_not_stand_for_another(memgate, name):
    def status_with(log):
        fixed_or_not = memgate.check_text(passed(log), "-b", "base/results.json").statuses
        return [fixed_or_not[title] for title in base.titles]

    memgate.write("memgate.yml", "analyzers: {sanitizer: {fail_on: [race, undefined]}}\n")
    one = REPORTS[name].replace("@", "load")
    base = memgate.check_text(passed(one), "--accept", out="base")
    assert status_with("==8==Processing thread 7.\n") == ["fixed" if name == "asan" else "unchecked"]
    for other in REPORTS.keys() - {name}:
        assert status_with(REPORTS[other].replace("@", "save")) == ["unchecked"]
    memgate.check_text(passed("==8==Processing thread 7.\n"), "-b", "base/results.json", "--accept", out="mended")
    assert memgate.check_text(passed(one), "-b", "mended/results.json").status == 1


@pytest.mark.parametrize("body, title", [("", "Leak in load"), ("drop(p); drop(p);", "Double free in drop")])
def test_memgate_run_blames_past_wrappers_too(memgate, body, title):
    source = memgate.write("rows.c", "#include <stdlib.h>\nvoid *rows_malloc(size_t n) { return malloc(n); }\n"
                           "void rows_free(void *p) { free(p); }\nvoid drop(void *p) { rows_free(p); }\n"
                           "void load(void) { for (int i = 0; i < 9; i++) { void *p = rows_malloc(8); %s } }\n"
                           "int main(void) { load(); }\n" % body)
    output("cc", "-g", "-o", memgate.folder / "rows", memgate.folder / source)
    assert memgate.run("run", "--out", "out", "--", "./rows", out="out").titles == [title]


def test_clean_runs_and_mentions_pass(memgate):
    outcome = memgate.check_text("""\
+ compute-sanitizer --leak-check full ./rows && drmemory -- rows.exe && leaks --atExit -- ./rows
========= COMPUTE-SANITIZER
========= LEAK SUMMARY: 0 bytes leaked in 0 allocations
========= ERROR SUMMARY: 0 errors
[mssanitizer] Sanitizer finished on kernel fill. No error detected.
~~Dr.M~~ NO ERRORS FOUND:
~~Dr.M~~       0 unique,     0 total unaddressable access(es)
~~Dr.M~~       0 unique,     0 total,      0 byte(s) of leak(s)
Potential Error #1: UNINITIALIZED READ: reading register eax
Error #2: REACHABLE LEAK 8 direct bytes 0x10-0x18 + 0 indirect bytes
Process 4100: 0 leaks for 0 total leaked bytes.
HEAD is now at 1f2e3d4 Fix CORRUPT HEAP: Bad tail at 0x3ffb0010
Miri says error: Undefined Behavior: when a pointer dangles, and CppUTest says Memory leak(s) found.
grep -q "Detected memory leaks!" out.txt
>>> ZEPHYR FATAL ERROR 3: Kernel oops on CPU 0
  RowsTest.big throws OutOfMemory when full
""")
    assert (outcome.status, outcome.findings) == (0, [])


@pytest.mark.parametrize("options", [["--tool=helgrind"], ["--tool=helgrind", "-q"], ["--tool=drd", "-q"],
                                     ["--tool=helgrind", "--xml=yes", "--xml-fd=2"],
                                     ["--tool=drd", "--xml=yes", "--xml-fd=2"]], ids=" ".join)
def test_races_are_notes_unless_the_policy_fails_on_them(memgate, options):
    log = output("valgrind", *options, build("threads.c", "-pthread"))
    outcome = memgate.check_text(log)
    assert (outcome.status, sorted(outcome.statuses)) == (0, ["Data race in bump", "Misuse of threads in main"])
    assert "valgrind.definitely_lost_bytes" not in outcome.metrics
    memgate.write("memgate.yml", "analyzers: {valgrind: {fail_on: [race]}}\n")
    outcome = memgate.check_text(log)
    assert (outcome.status, outcome.metrics["errors.count"], outcome.problems) == (1, 2, [])


@pytest.mark.parametrize("suite, pid, status", [("RowsDeathTest", 8, 0), ("RowsDeathTest", 7, 3), ("RowsTest", 8, 1)])
def test_a_bad_access_that_ends_a_death_tests_child_is_a_note(memgate, suite, pid, status):
    frame = f"=={pid}==    at 0x1: {suite}_Null_Test::TestBody() (rows_test.cc:4)\n=={pid}== \n"
    log = (f"==7== Memcheck, a memory error detector\n==7== Command: ./rows\n=={pid}== Invalid read of size 4\n{frame}"
           f"=={pid}== Process terminating with default action of signal 11 (SIGSEGV)\n{frame}")
    log += "".join(f"=={it}== ERROR SUMMARY: 0 errors from 0 contexts\n" for it in sorted({7, pid}, reverse=True))
    assert memgate.check_text(log).status == status


def test_a_quiet_valgrind_fails_an_open_descriptor(memgate):
    log = output("valgrind", "-q", "--track-fds=yes", build("threads.c", "-pthread"))
    assert memgate.check_text(log).titles == ["Open file descriptor in open_rows"]


@pytest.mark.parametrize("closing, status", [("", 0), ("==7== Rerun with --leak-check=full to see details\n", 1)])
def test_possible_losses_that_a_full_check_hides_are_a_note(memgate, closing, status):
    log = ("==7== Memcheck, a memory error detector\n==7== HEAP SUMMARY:\n==7== LEAK SUMMARY:\n"
           f"==7==      possibly lost: 48 bytes in 1 blocks\n{closing}==7== ERROR SUMMARY: 1 errors from 1 contexts\n")
    assert memgate.check_text(log).status == status


@pytest.mark.parametrize("free, blamed", [("yaml_free", "drop"), ("list_free", "list_free")])
def test_a_free_is_passed_over_only_beside_its_malloc(memgate, free, blamed):
    log = ("==7== Invalid free() / delete / delete[] / realloc()\n==7==    at 0x1: free (vg_replace_malloc.c:872)\n"
           f"==7==    by 0x2: {free} (api.c:53)\n==7==    by 0x3: drop (parser.c:9)\n"
           "==7==  Block was alloc'd at\n==7==    at 0x4: malloc (vg_replace_malloc.c:381)\n"
           "==7==    by 0x5: yaml_malloc (api.c:33)\n==7== \n")
    assert memgate.check_text(log).titles == [f"Invalid free() in {blamed}"]


@pytest.mark.parametrize("place, blame", [
    ("Rows::add(int, int) D:\\my project\\rows.cpp:17:3", {"file": "D:\\my project\\rows.cpp", "line": 17}),
    ("Rows::add(int, int) (C:\\Program Files (x86)\\rows.dll+0x10)", {"module": "C:\\Program Files (x86)\\rows.dll"}),
    ("Rows::add(int, int) rows.cc:?", {"file": "rows.cc"}),
])
def test_a_place_may_have_blanks_or_no_line(memgate, place, blame):
    (finding,) = memgate.check_text(leak_report(f=1).replace("f src/app.c:4", place)).findings
    assert finding["blame"] == {"function": "Rows::add(int, int)"} | blame


SHORT_TIME = ("0.31user 0.02system 0:00.34elapsed 99%CPU (0avgtext+0avgdata 5120maxresident)k\n"
              "0inputs+0outputs (0major+71minor)pagefaults 0swaps\n")


@pytest.mark.parametrize("log, status, outcome", [
    (SHORT_TIME, 0, "finished"), ("Command terminated by signal 9\n" + SHORT_TIME, 3, "cut short"),
    ("Command exited with non-zero status 127\n" + SHORT_TIME, 3, "cut short"),
    (SHORT_TIME.splitlines()[0], 0, "unknown")])
def test_gnu_times_default_form(memgate, log, status, outcome):
    checked = memgate.check_text(log)
    assert (checked.status, checked.subjects) == (status, {"test.log": outcome})
    assert checked.metrics["profile.peak_rss_bytes"] == 5120 * 1024


@pytest.mark.parametrize("top", ["__internal_syscall_cancel (cancellation.c:64)",
                                 "__syscall_cancel_arch (syscall_cancel.S:56)"])
def test_the_system_calls_of_glibc_2_41_are_not_blamed(memgate, top):
    log = ("==7== Syscall param write(buf) points to uninitialised byte(s)\n"
           f"==7==    at 0x48EE3A7: {top}\n"
           "==7==    by 0x48EE3CC: __syscall_cancel (cancellation.c:75)\n"
           "==7==    by 0x4963875: write (write.c:26)\n"
           "==7==    by 0x10919D: save_rows (a.c:4)\n==7== \n")
    assert memgate.check_text(log).titles == ["Syscall param write(buf) points to uninitialised byte(s) in save_rows"]
