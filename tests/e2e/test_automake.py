"""Real runs of automake's test harness."""
import functools
import shutil

import pytest

from suites import ASAN, SOURCE, Suites, build
from test_runners import LEAK, check, subjects_of, verdict

CONFIGURE = """AC_INIT([shop], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
MAKEFILE = """check_PROGRAMS = unit
TESTS = parse.test store.test doomed.test
XFAIL_TESTS = doomed.test
TEST_EXTENSIONS = .test .tap
TAP_LOG_DRIVER = AM_TAP_AWK=awk $(SHELL) $(srcdir)/tap-driver.sh
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("automake")
    project, suites = folder / "project", Suites(folder)
    project.mkdir()
    for name in ("plan.h", "unit.c"):
        shutil.copy(SOURCE / name, project)
    (project / "configure.ac").write_text(CONFIGURE)
    (project / "Makefile.am").write_text(MAKEFILE)
    for name in ("parse.test", "store.test", "doomed.test", "cases.tap"):
        cases = "echo 1..2; echo ok 1; echo 'ok 2 # SKIP'\n" if name == "cases.tap" else ""
        (project / name).write_text(f"#!/bin/sh\n{cases}exec ./unit {name.split('.')[0]}\n")
        (project / name).chmod(0o755)
    build("autoreconf", "-i", cwd=project)
    build("./configure", f"CFLAGS=-g {ASAN}", "--disable-dependency-tracking", cwd=project)

    @functools.cache
    def make_check(plan, *options, **env):
        out = suites.record(["make", "check", *options], project, f"doomed=crash {plan}", **env)
        for path in [*project.glob("*.log"), *project.glob("*.trs")]:
            if path.name != "config.log":
                shutil.move(path, out)
        return out

    return make_check


@pytest.mark.parametrize("part", [".", "parse.log", "test-suite.log", "console.log"])
def test_each_copy_counts_once(memgate, run, part):
    folder = run(f"{LEAK},dangle", "VERBOSE=1")
    result = check(memgate, folder / part)
    assert (*verdict(result), result.metrics["leaks.bytes"], subjects_of(result)) == (1, "new", [], 64, ["parse.test"])


@pytest.mark.parametrize("plan, expected", [
    (LEAK, (0, "known", [])), ("", (0, "fixed", [])), (f"{LEAK} store=leak", (1, "grown", [])),
    ("parse=kill", (3, "unchecked", ["inconclusive"])), ("parse=skip", (0, "unchecked", [])),
    (f"{LEAK} store=fail", (0, "known", [])),
])
def test_against_an_accepted_leak(memgate, run, plan, expected):
    check(memgate, run(LEAK), "--write-baseline", "accepted.json")
    result = check(memgate, run(plan), "-b", "accepted.json")
    assert (verdict(result), sorted(result.subjects)) == (expected, ["doomed.test", "parse.test", "store.test"])
    assert verdict(memgate.merge("out/results.json", "-b", "accepted.json", "--format", "json")) == expected


def test_an_error_that_ends_a_test_is_its_death(memgate, run):
    result = check(memgate, run("parse=overrun") / "parse.log", "--accept")
    assert (result.status, result.subjects) == (3, {"parse.test": "cut short"})


def test_logs_that_a_job_prints_one_after_another(memgate, run):
    folder = run(f"{LEAK} store=leak")
    logs = [(folder / f"{name}.log").read_bytes() for name in ("parse", "doomed", "store")]
    result = memgate.check_text(b"".join(logs))
    assert (result.metrics["leaks.bytes"], subjects_of(result)) == (128, ["parse.test", "store.test"])


def test_cases_are_of_the_test_that_the_last_line_names(memgate):
    log = "[==========] Running 1 test from 1 test suite.\n[ RUN      ] A.b\nFAIL unit (exit status: 134)\n"
    result = memgate.check_text(log)
    assert (result.subjects, result.problems) == ({"unit": "cut short", "A.b": "cut short"}, ["inconclusive"])


def test_a_console_without_its_totals_is_truncated(memgate, run):
    console = (run("") / "console.log").read_text()
    assert memgate.check_text(console).problems == []
    assert memgate.check_text(console[:console.index("XFAIL: ")]).problems == ["truncated"]


def test_a_tap_test_that_crashes(memgate, run):
    for plan, status, outcome in (("", 0, "finished"), ("cases=crash", 3, "cut short")):
        folder = run(plan, "TESTS=cases.tap")
        result = check(memgate, folder / "console.log", folder / "test-suite.log")
        assert (result.status, result.subjects) == (status, {"cases.tap": outcome})


@pytest.mark.parametrize("part", [".", "cases.log", "test-suite.log"])
def test_each_copy_of_a_tap_test_counts_once(memgate, run, part):
    result = check(memgate, run("cases=leak", "TESTS=cases.tap") / part)
    assert (*verdict(result), result.metrics["leaks.bytes"], subjects_of(result)) == (1, "new", [], 64, ["cases.tap"])


def test_a_tap_tests_own_log_tells_its_end(memgate, run):
    check(memgate, run("cases=leak", "TESTS=cases.tap"), "--write-baseline", "accepted.json")
    log = (run("", "TESTS=cases.tap") / "cases.log").read_text()
    assert verdict(memgate.check_text(log, "-b", "accepted.json")) == (0, "fixed", [])
    assert verdict(memgate.check_text(log.replace("1..2", "1..3"), "-b", "accepted.json"))[:2] == (3, "unchecked")
    assert check(memgate, run("cases=crash", "TESTS=cases.tap") / "cases.log").subjects == {"cases.tap": "cut short"}


def test_a_tap_test_that_bails_out_has_not_passed(memgate):
    log = "1..1\nok 1\nPASS: cases.tap 1\n"
    memgate.check_text(log, out="passed")
    bailed = f"{log}Bail out! no disk\nERROR: cases.tap - Bail out! no disk\n"
    assert memgate.check_text(bailed, "-b", "passed/results.json").problems == ["inconclusive"]
