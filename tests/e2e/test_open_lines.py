"""A test that prints without a line feed, a progress mark or another writer leaves a line open for the next message."""
import random
import re

import pytest

from harness import FIXTURES, fixture, leak_report
from test_runner_logs import ctest_verbose, last_test_log

OPEN_TEXTS = ["working", ".", "..F.", "Testing the parser... ", "50% done", "[3/12] Linking", "a == b", "it's", "(3)"]
LOGS = sorted(path for pattern in ("runners/cases/*.log", "runners/*-verbose.log", "runners/gtest-abort.log",
                                   "sanitizer/*.log", "valgrind/*.log") for path in FIXTURES.glob(pattern))
# Lines that come in one write with the line feed before them.
NEVER_SHARED = re.compile(rb"\S+\.py::|\[gw|scheduling|worker '|FAILED |\d+: |>>> |running \d|goroutine |\s+[/<]"
                          rb"|\s+\S+\(\)")


def opened(log, chooser, share):
    lines = log.splitlines(True)
    for number, line in enumerate(lines):
        if not NEVER_SHARED.match(line) and (not number or lines[number - 1].strip()) and chooser.random() < share:
            lines[number] = chooser.choice(OPEN_TEXTS).encode() + line
    return b"".join(lines)


@pytest.mark.parametrize("path", LOGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_text_before_any_line_changes_no_verdict(memgate, path):
    def verdict(log):
        result = memgate.check_text(log)
        return result.essence, result.subjects

    clean = verdict(path.read_bytes())
    for seed, share in enumerate([0.2, 0.5, 1, 1]):
        assert (seed, verdict(opened(path.read_bytes(), random.Random(seed), share))) == (seed, clean)


@pytest.mark.parametrize("name, status", [
    ("cargo-ok", 0), ("cargo-quiet-ok", 0), ("go-ok", 0), ("go-fail", 0), ("pytest-ok-n2", 0), ("pytest-ok-v-s", 0),
    ("cargo-crash", 3), ("cargo-quiet-crash", 3), ("cargo-exit", 3), ("go-hang", 3), ("go-kill", 3),
    ("go-quiet-kill", 3), ("pytest-kill-n2", 3), ("pytest-kill-v-n2", 3),
])
def test_the_verdicts_that_those_logs_keep(memgate, name, status):
    assert memgate.check_text(fixture(f"runners/cases/{name}.log")).status == status


@pytest.mark.parametrize("line, status", [
    ("workingmake: *** [Makefile:3: check] Error 134", 3), ("working./run.sh: line 3:  5391 Aborted          ./a", 3),
    ("Reason: TaskAborted", 0), ("status: Terminated", 0), ("ok 4 - names: Bus error", 0), ("\tSegmentation fault", 0),
    ("echo 'make: *** [Makefile:3: check] Error 134'", 0),
])
def test_behind_open_text_only_a_whole_message_tells_of_a_death(memgate, line, status):
    assert memgate.check_text(f"{line}\ncleaning up\n").status == status


@pytest.mark.parametrize("output", ["PASS\n", "selftest: PASS\n", "FAIL\n"])
def test_a_go_case_cannot_say_its_programs_last_word(memgate, output):
    result = memgate.check_text(f"=== RUN   TestStore\n{output}signal: killed\nFAIL\tshop\t0.1s\n")
    assert (result.status, result.subjects["TestStore"]) == (3, "cut short")


@pytest.mark.parametrize("outcome", ["workingok", "okworking", "one\ntwoFAILED"])
def test_a_rust_outcome_may_touch_the_output(memgate, outcome):
    cases = f"running 2 tests\ntest tests::a ... {outcome}\ntest tests::b ... {outcome}\n"
    assert set(memgate.check_text(f"{cases}\ntest result: ok. 2 passed\n").subjects.values()) == {"finished"}


@pytest.mark.parametrize("message, status", [
    ("ERROR: Can't open file: logs/asan.4623 (reason: 2)", 3),
    ('AddressSanitizer: CHECK failed: asan_thread.cpp:370 "((ptr)) != (0)" (0x0, 0x0) (tid=7)', 3),
    ("valgrind: ./parser: No such file or directory", 3),
    ("**7** new/new[] failed and should throw an exception, but Valgrind\n==7==    at 0x48: malloc (in a.so)", 1),
    ("Killed\nheaptrack stats:", 3),
    ("==7== Massif, a heap profiler\na == b==7== Process terminating with default action of signal 6", 3),
])
def test_a_tools_message_behind_open_text(memgate, message, status):
    for text in ("", "Testing the parser... "):
        assert memgate.check_text(f"{text}{message}\n").status == status


def test_a_stack_tells_ubsans_file_from_open_text(memgate):
    report = ("sum.c:12:14: runtime error: index 4 out of bounds for type 'int[4]'\n"
              "    #0 0x4011 in add /src/sum.c:12:14\n    #1 0x4022 in main /src/sum.c:90:3\n")
    assert memgate.check_text(f"working{report}").essence == memgate.check_text(report).essence


@pytest.mark.parametrize("output, status", [
    ("checking\nAborted\n", 3), ("checking\nKilled\n", 3), ("Aborted\nexpected 4, got 5\n", 0),
    ("checking\nTerminated\n", 0), ("upload Aborted\n", 0),
    ("set a handler for Bus error\n", 0),
])
def test_a_shell_around_a_test_tells_of_its_death(memgate, output, status):
    assert memgate.check_text(last_test_log("/bin/sh run-test /b/unit", output, result="Failed")).status == status


def test_a_shell_may_tell_of_the_abort_after_a_leak_check(memgate):
    log = last_test_log("/bin/sh run-test /b/unit", f"{leak_report(parse=64)}Aborted (core dumped)\n", result="Failed")
    assert memgate.check_text(log).problems == []


def test_a_shell_does_not_overrule_a_runner(memgate):
    assert memgate.check_text(ctest_verbose("Aborted", "***Failed")).subjects == {"outer": "finished"}
