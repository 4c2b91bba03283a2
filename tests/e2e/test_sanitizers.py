"""UBSan, TSan, libFuzzer and Go's races, and reports that several processes print at once."""
import random
import re

import pytest

from harness import fixture, leak_report
from programs import build, output

STRICT = "analyzers: {sanitizer: {fail_on: [undefined, race]}}"


def run(sanitizers, faults, **variables):
    return output(build("undefined.c", f"-fsanitize={sanitizers}"), *faults.split(), **variables)


def notes(outcome):
    return sorted(finding["title"] for finding in outcome.findings if finding["kind"] == "note")


def fingerprints(outcome):
    return sorted(finding["fingerprint"] for finding in outcome.findings)


@pytest.mark.parametrize("sanitizers, faults, title", [
    ("undefined", "index", "Index out of bounds in undefined.c"),
    ("undefined", "odd", "Misaligned access in undefined.c"),
    ("undefined", "null", "Use of a null pointer in undefined.c"),
    ("address,undefined", "index", "Global-buffer-overflow in index_past_end"),
    ("address,undefined", "null", "SEGV in read_null"),
    ("thread", "freed", "Heap-use-after-free in read_freed"),
    ("thread", "null", "SEGV in read_null"),
])
def test_one_bad_access_is_one_error(memgate, sanitizers, faults, title):
    outcome = memgate.check_text(run(sanitizers, faults))
    assert (outcome.titles, outcome.metrics["errors.count"], outcome.problems) == ([title], 1, [])
    assert outcome.findings[0]["advice"]


@pytest.mark.parametrize("options", [{"UBSAN_OPTIONS": "print_stacktrace=1"}, {"ASAN_OPTIONS": "symbolize=0"}], ids=str)
def test_two_bad_accesses_are_two(memgate, options):
    assert memgate.check_text(run("address,undefined", "odd index", **options)).metrics["errors.count"] == 2


def test_only_an_error_that_ends_the_process_cuts_it_short(memgate):
    program = build("undefined.c", "-fsanitize=address", "-fsanitize-recover=address")
    logs = [output(program, "freed", ASAN_OPTIONS=f"halt_on_error={halts}", LSAN_OPTIONS="log_threads=1")
            for halts in (1, 0)]
    assert [list(memgate.check_text(log).subjects.values()) for log in logs] == [["cut short"], ["finished"]]


def test_a_crash_that_is_no_memory_error_is_inconclusive(memgate):
    outcome = memgate.check_text("==7== ERROR: libFuzzer: deadly signal\n    #0 0x1 in f a.c:1\n"
                                 "SUMMARY: libFuzzer: deadly signal\n")
    assert (outcome.titles, outcome.problems) == ([], ["inconclusive"])


def test_an_abort_that_the_runtime_explained_counts_once(memgate):
    outcome = memgate.check_text("terminate called after throwing an instance of 'std::bad_alloc'\n"
                                 "  what():  std::bad_alloc\nAddressSanitizer:DEADLYSIGNAL\n"
                                 "==7==ERROR: AddressSanitizer: ABRT on unknown address 0x1\n    #0 0x1 in f a.c:1\n"
                                 "SUMMARY: AddressSanitizer: ABRT a.c:1 in f\n==7==ABORTING\n")
    assert outcome.has({"oom.events": 1, "errors.count": 0}) and outcome.problems == []


def test_other_undefined_behaviour_fails_only_on_request(memgate):
    log = run("undefined", "overflow shift")
    outcome = memgate.check_text(log)
    assert (outcome.status, notes(outcome)) == (
        0, ["Invalid shift in undefined.c", "Signed integer overflow in undefined.c"])
    traced = memgate.check_text(run("undefined", "overflow shift", UBSAN_OPTIONS="print_stacktrace=1"))
    assert notes(traced) == ["Invalid shift in shift", "Signed integer overflow in overflow"]

    memgate.write("memgate.yml", STRICT)
    assert memgate.check_text(log, out="base").metrics["errors.count"] == 2
    shifted = re.sub(rb"\.c:(\d+)", rb".c:1\1", log)
    assert memgate.check_text(shifted * 2, "-b", "base/results.json").status == 0
    assert memgate.check_text(log + shifted, "-b", "base/results.json").status == 1


def overflow(place, operation="2147483647 + 1", function=None):
    return (f"sum.c:{place}: runtime error: signed integer overflow: {operation} cannot be represented in type 'int'\n"
            + (f"    #0 0x4011 in {function} /src/sum.c:{place}\n    #1 0x4022 in main /src/sum.c:90:3\n\n"
               if function else ""))


@pytest.mark.parametrize("before, after, status", [
    (overflow("12:14"), overflow("40:14", "2147483640 + 9"), 0),
    (overflow("12:14"), overflow("40:9"), 1),
    (overflow("12:14"), overflow("12:18"), 0),
    (overflow("12:14"), overflow("12:18", "2147483647 * 2"), 1),
    (overflow("12:14"), overflow("40:14", "2147483647 * 2"), 1),
    (overflow("12:14"), overflow("12:14") + overflow("12:30"), 1),
    (overflow("12:14", function="add"), overflow("40:18", function="add"), 0),
    (overflow("12:14", function="add"), overflow("40:14", function="total"), 1),
], ids=["shifted", "column", "sideways", "sideways and other", "operator", "same line", "indented", "function"])
def test_a_fixed_site_of_undefined_behaviour_excuses_no_other(memgate, before, after, status):
    memgate.write("memgate.yml", STRICT)
    memgate.check_text(before, "--accept", out="base")
    assert memgate.check_text(after, "-b", "base/results.json").status == status


def test_a_race_is_the_same_in_either_order(memgate):
    logs = [run("thread", order) for order in ("race", "reversed")]
    first, second = map(memgate.check_text, logs)
    assert first.status == 0 and len(notes(first)) == 1
    assert (notes(first), fingerprints(first)) == (notes(second), fingerprints(second))
    memgate.write("memgate.yml", STRICT)
    assert memgate.check_text(logs[0]).titles == notes(first)


def test_go_races_blame_the_project(memgate):
    log = fixture("sanitizer/clean-but-go-races.log")
    assert memgate.check_text(log).status == 0
    memgate.write("memgate.yml", STRICT)
    outcome = memgate.check_text(log)
    assert outcome.problems == [] and outcome.titles
    assert all("shop." in title for title in outcome.titles)


def test_an_allocator_that_fails_is_no_error(memgate):
    outcome = memgate.check_text(run("address,undefined", "huge"))
    assert outcome.titles == ["Out of memory in ask_too_much"] and outcome.has({"oom.events": 1, "errors.count": 0})


CHECK = '==7==AddressSanitizer CHECK failed: posix.cc:61 "((0)) != (0)" (0x0, 0x0)\n'


@pytest.mark.parametrize("log, titles, problems", [
    ("==7==ERROR: AddressSanitizer failed to allocate 0x2000 (8192) bytes of Arena (error code: 12)\n" + CHECK,
     ["Out of memory"], []),
    ("==7==ERROR: AddressSanitizer: out of memory: failed to allocate 0x2000 (8192) bytes of Arena (error code: 12)\n"
     "ERROR: Failed to mmap\n", ["Out of memory"], []),
    ("==7==WARNING: AddressSanitizer failed to allocate 0x2b bytes\n"
     "==7==AddressSanitizer's allocator is terminating the process instead of returning 0\n" + CHECK,
     ["Out of memory"], []),
    ("==7==WARNING: AddressSanitizer failed to allocate 0x2b bytes\n", [], []),
    ("==7== ERROR: libFuzzer: out-of-memory (used: 2114Mb; limit: 2048Mb)\n24 byte(s) (99%) in 1 allocation(s)\n"
     "    #0 0x1 in sampled a.c:1\nSUMMARY: libFuzzer: out-of-memory\n", ["Out of memory"], []),
    ("SUMMARY: AddressSanitizer: allocation-size-too-big a.c:1 in malloc\n", ["Out of memory"], []),
    ("==7==ERROR: AddressSanitizer failed to allocate 0xdfff0001000 (15392894357504) bytes at address 2008 "
     "(errno: 12)\n", [], ["inconclusive"]),
    ("FATAL: ThreadSanitizer: unexpected memory mapping 0x7d81-0x7d82\n", [], ["inconclusive"]),
    ("WARNING: ThreadSanitizer: memory layout is incompatible, possibly due to high-entropy ASLR.\n", [], []),
    ("AddressSanitizer:DEADLYSIGNAL\n", [], ["inconclusive"]),
    ("ERROR: Can't open file: settings.json\n", [], []),
    ("panic: runtime error: index out of range [4] with length 4\n    a_test.go:9: runtime error: division by zero\n"
     'expect("a.c:1:2: runtime error: load of null pointer of type int")\n', [], []),
    ("C:\\src\\a.cpp(4,7): runtime error: store to null pointer of type 'int'\n",
     ["Use of a null pointer in a.cpp"], []),
    ("WARNING: ThreadSanitizer: heap-use-after-free (pid=7)\n", ["Heap-use-after-free"], ["truncated"]),
    ("WARNING: ThreadSanitizer: data race (pid=7)\n", [], []),
])
def test_other_forms(memgate, log, titles, problems):
    outcome = memgate.check_text(log)
    assert (outcome.titles, outcome.problems) == (titles, problems)


def writes(pid, leaks, frame_by_frame):
    """What one process gives to write(2). Older runtimes write each frame by itself."""
    yield f"\n=================================================================\n=={pid}==ERROR: LeakSanitizer: " \
          "detected memory leaks\n\n"
    for name, size in leaks.items():
        yield f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
        functions = ["malloc", name, *[f"{name}_{depth}" for depth in range(size % 3)], "main"]
        frames = [f"    #{i} 0x{i + 1}0 in {function} app.c:4\n" for i, function in enumerate(functions)] + ["\n"]
        yield from frames if frame_by_frame else ["".join(frames)]
    yield f"SUMMARY: AddressSanitizer: {sum(leaks.values())} byte(s) leaked in {len(leaks)} allocation(s).\n"


def mixed(chance, processes):
    switches = chance.choice([0.03, 0.1, 0.5])
    pending, log = [list(process) for process in processes], []
    while pending:
        log.append(pending[0].pop(0))
        pending = [rest for rest in pending if rest]
        if chance.random() < switches:
            chance.shuffle(pending)
    return "".join(log)


@pytest.mark.parametrize("frame_by_frame", [False, True])
def test_mixed_reports_invent_nothing_and_hide_nothing(memgate, frame_by_frame):
    programs = [{f"leak_{pid}_{i}": 100 * pid + i for i in range(3)} for pid in (1, 2, 3, 4)]

    def printed():
        return [writes(pid, leaks, frame_by_frame) for pid, leaks in enumerate(programs, 1)]

    def found(outcome):
        return {finding["fingerprint"]: finding["bytes"] for finding in outcome.findings}

    truth = found(memgate.check_text("".join(text for process in printed() for text in process)))
    told_apart = 0
    for seed in range(40):
        outcome = memgate.check_text(mixed(random.Random(seed), printed()))
        if outcome.problems:
            assert set(outcome.problems) == {"inconclusive"} and "log_path" in outcome.stdout, seed
            assert found(outcome).items() <= truth.items(), seed
        else:
            assert found(outcome) == truth, seed
            told_apart += 1
    assert 0 < told_apart < 40


def test_an_error_amid_another_report_is_inconclusive(memgate):
    error = fixture("sanitizer/use-after-free.log").decode()
    before, after = error.split("    #0", 1)
    outcome = memgate.check_text(before + leak_report(other=5) + "    #0" + after)
    assert (outcome.status, outcome.findings, outcome.problems) == (3, [], ["inconclusive"])


@pytest.mark.parametrize("line", ["a.c:1:2: runtime error: division by zero",
                                  "==9==AddressSanitizer: hard rss limit exhausted (50Mb vs 52Mb)"])
def test_one_line_of_another_process_disturbs_no_leak(memgate, line):
    outcome = memgate.check_text(leak_report(grow=5).replace("from:\n", f"from:\n{line}\n"))
    assert ("Leak in grow" in outcome.titles, len(outcome.findings), outcome.problems) == (True, 2, [])


def test_a_report_after_a_cut_one_is_read(memgate):
    cut = leak_report(1, first=5).split("SUMMARY")[0]
    outcome = memgate.check_text(cut + leak_report(2, second=7))
    assert (outcome.titles, outcome.problems) == (["Leak in first", "Leak in second"], ["truncated"])


def test_a_leak_check_of_many_threads_is_one_process(memgate):
    threads = "".join(f"==9==Processing thread {thread}.\n==9==TLS at 0x7f10-0x7f20.\n" for thread in (7, 8))
    (source,) = memgate.check_text(threads + leak_report(parse=64), "--require", "sanitizer").results["sources"]
    assert [(it["end"], it["leak_check"]) for it in source["observations"]] == [("passed", "seen")]


@pytest.mark.parametrize("suite, console, status", [
    ("CartDeathTest", "[       OK ] CartDeathTest.Null (9 ms)\n[==========] 1 test from 1 test suite ran.\n", 0),
    ("CartDeathTest", "", 3), ("CartDeathTest", None, 3), ("Cart", None, 1),
], ids=["child", "parent", "either", "no death test"])
def test_only_googletest_shows_that_an_error_was_a_childs(memgate, suite, console, status):
    report = ("==7==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000\n"
              f"    #0 0x4da01b in add src/cart.cc:9\n    #1 0x4da02b in {suite}_Null_Test::TestBody() src/t.cc:4\n\n"
              "SUMMARY: AddressSanitizer: SEGV src/cart.cc:9 in add\n==7==ABORTING\n")
    memgate.write("logs/asan.71", report)
    if console is not None:
        memgate.write("logs/tests.log", "[==========] Running 1 test from 1 test suite.\n"
                                        f"[ RUN      ] {suite}.Null\n{console}")
    outcome = memgate.check("logs", "--format", "json")
    assert (outcome.status, len(outcome.findings)) == (status, 1)
    assert memgate.merge("out/results.json").status == status


@pytest.mark.parametrize("name, is_report", [
    ("asan.4121", True), ("ubsan.parser.17", True), ("MemoryChecker.2.log.4121", True),
    ("asan.log", False), ("asan.1", False), ("job.4121", False),
])
def test_a_report_file_that_could_not_be_written(memgate, name, is_report):
    report = f"\n{'=' * 65}\n{leak_report(parse=64)}"
    for length in (0, 1, 40, 67, 72, 85):
        result = memgate.check(memgate.write(name, report[:length]), "--format", "json")
        assert (length, result.problems) == (length, ["truncated"] if is_report else [])
    assert memgate.check(memgate.write(name, report), "--format", "json").problems == []
