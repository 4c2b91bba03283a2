"""Real CTest, Meson and GoogleTest runs, as a maintainer meets them from one commit to the next."""
import functools
import shutil

import pytest

from harness import SANITIZED
from suites import Suites

LEAK = "parse=leak,print"
TITLE = "Leak in make_buffer"
# Valgrind's runs are slow, and give a sanitized memgate nothing new to read.
CHECKERS = ["asan"] if SANITIZED else ["asan", "valgrind"]
ONE_SECOND = {"ctest": "--timeout 1", "meson": "-t 0.01"}


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    return Suites(tmp_path_factory.mktemp("suites"))


def check(memgate, *arguments, **options):
    return memgate.check(*arguments, "--format", "json", **options)


def subjects_of(result):
    """Of the one leak."""
    (finding,) = [finding for finding in result.findings if finding["kind"] == "leak"]
    return sorted(place["subject"].removeprefix("shop:") for place in finding["where"])


def outcome_of(result, name):
    """Newer versions of Meson put the project before the name."""
    return result.subjects.get(name) or result.subjects[f"shop:{name}"]


def verdict(result):
    return result.status, result.statuses.get(TITLE), sorted(set(result.problems))


class Project:
    """One runner and checker, with a baseline in which the test `parse` leaks."""

    def __init__(self, memgate, suites, runner, checker):
        self.memgate, self.runner = memgate, runner
        self.run = functools.partial(getattr(suites, runner), checker)
        self.first = check(memgate, self.run(LEAK), "--write-baseline", "accepted.json")

    def judge(self, *plan, baseline="accepted.json", out="out", **options):
        return check(self.memgate, self.run(*plan, **options), "--baseline", baseline, out=out)

    def name(self, test):
        return f"Shop.{test}" if self.runner == "gtest" else test


@pytest.fixture(params=["ctest", "meson", "gtest"])
def project(request, memgate, suites):
    return Project(memgate, suites, request.param, "asan")


def test_a_leak_counts_once_and_names_its_test(project):
    assert verdict(project.first) == (1, "new", [])
    assert project.first.metrics["leaks.bytes"] == 64
    assert subjects_of(project.first) == [project.name("parse")]
    assert outcome_of(project.first, project.name("store")) == "finished"


def test_tests_come_and_go(project):
    assert verdict(project.judge(LEAK)) == (0, "known", [])
    assert verdict(project.judge(f"{LEAK} extra=leak", "parse store extra")) == (0, "known", [])
    assert verdict(project.judge(LEAK, "renamed store")) == (0, "known", [])
    assert verdict(project.judge(LEAK, "store")) == (0, "unchecked", [])


def test_a_test_that_merely_fails_is_no_problem(project):
    assert verdict(project.judge(f"{LEAK} store=print,fail")) == (0, "known", [])


def test_a_crash_fixes_nothing(project):
    crashed = project.judge("parse=crash", out="crashed")
    assert (crashed.status, crashed.statuses[TITLE]) == (3, "unchecked")
    assert outcome_of(crashed, project.name("parse")) == "cut short"
    assert verdict(project.judge(LEAK, baseline="crashed/results.json")) == (0, "known", [])


def test_a_time_out_fixes_nothing(project):
    if project.runner == "gtest":
        hung = project.judge("parse=leak,kill", "parse")
    else:
        hung = project.judge("parse=leak,hang", "parse", ONE_SECOND[project.runner])
    assert hung.status == 3
    assert hung.statuses[TITLE] != "fixed"
    assert outcome_of(hung, project.name("parse")) == "cut short"


def test_a_leak_spreads_is_fixed_and_returns(project):
    assert verdict(project.judge(f"{LEAK} store=leak")) == (1, "grown", [])
    assert verdict(project.judge("", out="fixed")) == (0, "fixed", [])
    assert verdict(project.judge(LEAK, baseline="fixed/results.json")) == (1, "new", [])


def test_ctest_retries_and_subsets(memgate, suites):
    project = Project(memgate, suites, "ctest", "asan")
    retried = project.judge(f"{LEAK} store=flaky", options="--repeat until-pass:2")
    assert verdict(retried) == (0, "known", [])
    assert retried.subjects["store"] == "finished"
    assert verdict(project.judge(LEAK, options="-R store", out="subset")) == (0, "unchecked", [])
    assert verdict(project.judge(LEAK, baseline="subset/results.json")) == (0, "known", [])


def test_repeats_are_no_growth(memgate, suites):
    assert verdict(Project(memgate, suites, "ctest", "asan").judge(LEAK, options="--repeat until-pass:3"))[0] == 0
    assert verdict(Project(memgate, suites, "meson", "asan").judge(LEAK, "parse", "--repeat 2"))[0] == 0


@pytest.mark.parametrize("runner", ["ctest", "meson"])
def test_with_log_path_a_clean_run_leaves_no_file(memgate, suites, runner):
    run = functools.partial(getattr(suites, runner), "asan", ASAN_OPTIONS="log_path={out}/asan:exitcode=0")
    assert check(memgate, run(LEAK), "--write-baseline", "accepted.json").metrics["leaks.bytes"] == 64
    assert verdict(check(memgate, run(LEAK), "-b", "accepted.json")) == (0, "known", [])
    assert verdict(check(memgate, run(""), "-b", "accepted.json")) == (0, "fixed", [])
    assert verdict(check(memgate, run("parse=crash"), "-b", "accepted.json")) == (3, "unchecked", ["inconclusive"])


BOTH = f"{LEAK} store=leak"
COPIES = {
    "ctest -V": ("ctest", "asan", "-V -j2 --output-on-failure -T test --output-junit {out}/junit.xml",
                 ["console.log", "junit.xml", "Testing/*/Test.xml", "Testing/Temporary"]),
    "ctest --output-on-failure": ("ctest", "asan", "--output-on-failure", ["console.log", "Testing"]),
    "ctest memcheck asan": ("ctest", "asan", "-T memcheck",
                            ["Testing/Temporary", "Testing/*/DynamicAnalysis.xml", "Testing/*/*-Test.xml"]),
    "ctest memcheck valgrind": ("ctest", "valgrind", "-V",
                                ["Testing/Temporary", "Testing/*/DynamicAnalysis.xml", "Testing/*/*-Test.xml"]),
    "meson -v": ("meson", "asan", "-v", ["console.log", "meson-logs/*.txt", "meson-logs/*.json", "meson-logs/*.xml"]),
    "meson -v, one at a time": ("meson", "asan", "-v --num-processes 1", ["console.log"]),
    "meson --print-errorlogs": ("meson", "asan", "--print-errorlogs", ["console.log"]),
    "meson --setup": ("meson", "valgrind", "--setup quiet", ["meson-logs/*.txt", "meson-logs/*.json"]),
}


@pytest.mark.parametrize("name", [name for name, row in COPIES.items() if row[1] in CHECKERS])
def test_each_file_gives_the_figures_of_the_whole_folder(memgate, suites, name):
    runner, checker, options, parts = COPIES[name]
    folder = getattr(suites, runner)(checker, BOTH, options=options)
    for part in ["."] + parts:
        result = check(memgate, *(folder.glob(part) if part != "." else [folder]))
        assert (part, *verdict(result), result.metrics["leaks.bytes"]) == (part, 1, "new", [], 128)
        assert subjects_of(result) == ["parse", "store"]


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_record_and_its_report_may_be_in_different_shards(memgate, suites, checker):
    shutil.copytree(suites.ctest(checker, BOTH, options="-V" if checker == "valgrind" else "-T memcheck"),
                    memgate.folder / "logs")
    whole = check(memgate, "logs")
    shards = [f"shard-{number}" for number in range(1, 8)]
    for number, out in enumerate(shards, 1):
        check(memgate, "logs", "--shard", f"{number}/{len(shards)}", out=out)
    merged = memgate.merge(*(f"{out}/results.json" for out in shards), "--format", "json")
    assert merged.essence == whole.essence
    assert merged.results["subjects"] == whole.results["subjects"]
    assert subjects_of(merged) == ["parse", "store"]


@pytest.mark.parametrize("options, part", [("-V", "console.log"), ("-T test", "Testing")])
def test_ctest_tests_that_do_not_run(memgate, suites, options, part):
    folder = suites.ctest("asan", "doomed=fail store=skip", "parse store doomed disabled", options)
    assert check(memgate, folder / part).status == 0
    absent = check(memgate, suites.ctest("asan", "", "parse absent", options) / part)
    assert (absent.status, absent.subjects["absent"]) == (3, "cut short")


@pytest.mark.parametrize("plan", ["parse=crash store=assert", "parse=dangle,crash store=dangle,kill",
                                  "parse=announce,crash store=announce,kill"])
def test_a_sanitized_crash_under_ctest_memcheck_is_no_mere_failure(memgate, suites, plan):
    folder = suites.ctest("asan", plan, options="-T memcheck")
    for part in (folder, folder / "Testing/Temporary"):
        assert check(memgate, part).subjects == {"parse": "cut short", "store": "cut short"}


def test_meson_expects_some_crashes(memgate, suites):
    folder = suites.meson("asan", "doomed=crash", "parse doomed")
    for part in (".", "console.log", "meson-logs/testlog.txt", "meson-logs/testlog.json"):
        assert check(memgate, folder / part).status == 0


def test_mesons_junit_file_alone_proves_no_fix(memgate, suites):
    project = Project(memgate, suites, "meson", "asan")
    for folder in (project.run("parse=leak,hang", "parse", ONE_SECOND["meson"]), project.run("")):
        result = check(memgate, folder / "meson-logs/testlog.junit.xml", "-b", "accepted.json")
        # Newer versions of Meson tell of the time-out there, which is one more problem.
        assert verdict(result)[:2] == (3, "unchecked") and "missing" in result.problems
        assert verdict(memgate.merge("out/results.json", "-b", "accepted.json")) == verdict(result)
    for other in ("console.log", "meson-logs/testlog.txt", "meson-logs/testlog.json"):
        result = check(memgate, folder / "meson-logs/testlog.junit.xml", folder / other, "-b", "accepted.json")
        assert verdict(result) == (0, "fixed", []) and "meson-logs" not in result.stdout


@pytest.mark.parametrize("output, status", [
    ("1..0 # SKIP no network\n", "unchecked"), ("1..2\nok 1 # skip\nok 2 store # SKIP no disk\n", "unchecked"),
    ("1..2\nok 1 # SKIP\nok 2 store #7\n", "fixed"),
])
def test_a_tap_test_that_skips_all_fixes_nothing(memgate, suites, output, status):
    log = "meson-logs/testlog.txt"
    check(memgate, suites.meson("asan", "tap-unit=leak", "tap-unit") / log, "--accept", out="base")
    today = suites.meson("asan", "tap-unit=skip", "tap-unit parse", SKIPPED=output) / log
    assert verdict(check(memgate, today, "-b", "base/results.json")) == (0, status, [])


def test_mesons_junit_file_casts_no_doubt_on_its_folder(memgate, suites):
    """It gives no outcome for these protocols, and a pass after a round time may be a time-out."""
    folder = suites.meson("asan", "", "tap cases-by-protocol one-second")
    result = check(memgate, folder / "meson-logs")
    assert [outcome_of(result, name) for name in ("tap", "cases-by-protocol", "one-second")] == ["finished"] * 3
    assert (result.status, "Warning" in result.stdout) == (0, False)


def test_an_accepted_leak_must_not_abort_its_test(memgate, suites):
    """Meson asks for this from version 1.3 on."""
    folder = suites.meson("asan", LEAK, ASAN_OPTIONS="abort_on_error=1")
    assert verdict(check(memgate, folder)) == (1, "new", [])
    accepted = check(memgate, folder, "--accept")
    assert (accepted.status, "exitcode=0 beside abort_on_error=1" in accepted.stdout) == (3, True)
    outlived = suites.meson("asan", LEAK, ASAN_OPTIONS="abort_on_error=1:exitcode=0")
    assert check(memgate, outlived, "--accept").status == 0


def test_output_that_ctest_shortens_proves_nothing(memgate, suites):
    run = functools.partial(suites.ctest, "asan", options="-T test", ASAN_OPTIONS="exitcode=0")
    folder = run("parse=leak,chatter")
    assert check(memgate, folder, "--write-baseline", "accepted.json").metrics["leaks.bytes"] == 64
    assert verdict(check(memgate, *folder.glob("Testing/*/Test.xml"), "-b", "accepted.json"))[1] == "unchecked"


def test_output_on_failure_proves_no_fix(memgate, suites):
    clean = suites.ctest("asan", options="--output-on-failure") / "console.log"
    check(memgate, suites.ctest("asan", BOTH, options="--output-on-failure"), "--write-baseline", "accepted.json")
    assert check(memgate, clean, "-b", "accepted.json").statuses[TITLE] == "unchecked"


@pytest.mark.parametrize("runner, options", [("ctest", "-V -j2"), ("meson", "-v")])
def test_cases_within_a_runner(memgate, suites, runner, options):
    run = functools.partial(getattr(suites, runner), "asan", tests="cases store", options=options)
    folder = run("extra=leak fit=leak holds=leak")
    for part in (folder, folder / "console.log"):
        result = check(memgate, part)
        assert verdict(result) == (1, "new", [])
        names = subjects_of(result)
        assert len(names) == 3
        assert all(any(case in name for name in names) for case in ("Shop.extra", "Sizes.fit/0", "Typed/0.holds"))
    crashed = check(memgate, run("extra=crash"))
    assert crashed.status == 3
    assert [name for name, outcome in crashed.subjects.items() if "Shop.extra" in name and outcome == "cut short"]


def test_gtest_repeats_and_shards(memgate, suites):
    repeated = check(memgate, suites.gtest("asan", LEAK, "parse skips aborts", "--gtest_repeat=2"))
    assert (*verdict(repeated), subjects_of(repeated)) == (1, "new", [], ["Shop.parse"])
    project = Project(memgate, suites, "gtest", "asan")
    shards = [project.run(LEAK, GTEST_TOTAL_SHARDS=2, GTEST_SHARD_INDEX=index) for index in (0, 1)]
    assert verdict(check(memgate, *shards, "-b", "accepted.json")) == (0, "known", [])


@pytest.mark.parametrize("checker", CHECKERS)
def test_a_death_test_is_no_crash(memgate, suites, checker):
    result = check(memgate, suites.gtest(checker, "", "parse aborts"))
    assert (result.problems, result.subjects["ShopDeathTest.aborts"]) == ([], "finished")


@pytest.mark.parametrize("checker", CHECKERS)
def test_the_memcheck_console_needs_the_reports(memgate, suites, checker):
    folder = suites.ctest(checker, LEAK, options="" if checker == "valgrind" else "-T memcheck")
    assert verdict(check(memgate, folder / "console.log")) == (3, None, ["inconclusive"])
    result = check(memgate, folder / "console.log", *folder.glob("Testing/Temporary/MemoryChecker.*"))
    assert (*verdict(result), subjects_of(result)) == (1, "new", [], ["parse"])


@pytest.mark.parametrize("runner", ["ctest", "meson", "gtest"])
def test_a_second_call_in_one_log_is_a_retry(memgate, suites, runner):
    def console(plan, tests="parse store"):
        return (getattr(suites, runner)("asan", plan, tests) / "console.log").read_bytes()

    assert memgate.check_text(console("parse=crash") + console("")).status == 0
    assert memgate.check_text(console("parse=crash") + console("", "store")).status == 3
    assert memgate.check_text(console("") + console("parse=crash")).status == 3


def test_the_memcheck_console_hides_a_sanitized_crash(memgate, suites):
    run = functools.partial(suites.ctest, "asan", options="-T memcheck")
    check(memgate, run(LEAK), "--write-baseline", "accepted.json")
    result = check(memgate, run("parse=crash store=crash") / "console.log", "-b", "accepted.json")
    assert verdict(result) == (3, "unchecked", ["inconclusive", "missing"])


@pytest.mark.parametrize("runner, options, part", [("ctest", "", "console.log"), ("ctest", "-V", "console.log"),
                                                   ("meson", "", "console.log"), ("meson", "-v", "console.log"),
                                                   ("meson", "", "meson-logs/testlog.txt")])
def test_another_build_in_one_log_is_no_retry(memgate, suites, runner, options, part):
    run = functools.partial(getattr(suites, runner), "asan", options=options)
    crashed = (run("parse=assert") / part).read_text()
    other = (run("") / part).read_text().replace(f"/{runner.replace('ctest', 'cmake')}-asan", "/release")
    assert memgate.check_text(other + other).status == 0
    result = memgate.check_text(crashed + other)
    assert (result.status, outcome_of(result, "parse")) == (3, "cut short")
    assert memgate.merge("out/results.json", "--format", "json").status == 3


def test_a_killed_run_is_not_ended_by_the_next(memgate, suites):
    for folder, last in ((suites.meson("asan", ""), "Ok: "), (suites.ctest("asan", options="-T memcheck"), "100% ")):
        console = (folder / "console.log").read_text()
        assert memgate.check_text(console[:console.index(last)] + console).problems == ["truncated"]


@pytest.mark.parametrize("runner, options, env, parts", [
    ("ctest", "-V -T test", {"TEST_VARIABLES": "ASAN_OPTIONS=detect_leaks=0"}, ["console.log", "Testing/*/Test.xml"]),
    ("ctest", "-T memcheck", {"TEST_VARIABLES": "LSAN_OPTIONS=detect_leaks=false"}, ["Testing"]),
    ("meson", "", {"ASAN_OPTIONS": "detect_leaks=1:leak_check_at_exit=0"}, ["meson-logs/*.txt", "meson-logs/*.json"]),
    ("meson", "-v --setup lax", {}, ["console.log", "meson-logs/*.txt", "meson-logs/*.json"]),
    ("meson", "", {"ASAN_OPTIONS": "detect_leaks=0", "A": "two\nlines"}, ["meson-logs/*.txt"]),
])
def test_a_leak_check_that_is_off_fixes_nothing(memgate, suites, runner, options, env, parts):
    project = Project(memgate, suites, runner, "asan")
    folder = project.run(LEAK, options=options, **env)
    for paths in [[folder]] + [folder.glob(part) for part in parts]:
        result = check(memgate, *paths, "-b", "accepted.json")
        assert verdict(result) == (3, "unchecked", ["missing"])
    assert verdict(memgate.merge("out/results.json", "-b", "accepted.json"))[1] == "unchecked"


def test_a_leak_check_that_is_off_proves_nothing_by_log_path(memgate, suites):
    run = functools.partial(suites.meson, "asan", LEAK)
    check(memgate, run(ASAN_OPTIONS="log_path={out}/asan:exitcode=0"), "--write-baseline", "accepted.json")
    result = check(memgate, run(ASAN_OPTIONS="log_path={out}/asan:detect_leaks=0"), "-b", "accepted.json")
    assert verdict(result) == (3, "unchecked", ["missing"])


def test_a_test_may_turn_the_leak_check_on_again(memgate, suites):
    project = Project(memgate, suites, "meson", "asan")
    assert verdict(project.judge("", options="--setup strict", ASAN_OPTIONS="detect_leaks=0")) == (0, "fixed", [])


def test_a_crash_with_gtest_brief_fixes_nothing(memgate, suites):
    run = functools.partial(suites.gtest, "asan", options="--gtest_brief=1")
    check(memgate, run(LEAK), "--write-baseline", "accepted.json")
    assert verdict(check(memgate, run("store=crash"), "-b", "accepted.json")) == (3, "unchecked", ["missing"])
    assert verdict(check(memgate, run(f"{LEAK} store=fail"), "-b", "accepted.json")) == (0, "known", [])
    assert verdict(check(memgate, run("parse=fail"), "-b", "accepted.json")) == (0, "unchecked", [])
    for options in ("--gtest_list_tests", "--help"):
        log = b"".join((each / "console.log").read_bytes() for each in (run("", options=options), run("")))
        memgate.write("listed/console.log", log)
        assert verdict(check(memgate, "listed", "-b", "accepted.json")) == (0, "fixed", [])


@pytest.mark.parametrize("options", ["", "-T test --output-junit {out}/junit.xml", "-T memcheck"])
def test_a_run_of_no_tests_is_inconclusive(memgate, suites, options):
    folder = suites.ctest("asan", options=f"{options} -R nothing")
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "CTestCostData.txt"]
    for path in [folder, *files]:
        result = check(memgate, path)
        assert (path, result.status, result.problems, result.subjects) == (path, 3, ["inconclusive"], {})
    assert memgate.merge("out/results.json").status == 3
    beside = check(memgate, folder, suites.ctest("asan"))
    assert (beside.status, sorted(beside.subjects)) == (0, ["parse", "store"])


def test_an_error_under_exitcode_0_overrules_the_runner(memgate, suites):
    folder = suites.ctest("asan", "parse=overrun", ASAN_OPTIONS="exitcode=0")
    assert "100% tests passed" in (folder / "console.log").read_text()
    accepted = check(memgate, folder, "--accept")
    assert (accepted.status, accepted.subjects["parse"]) == (3, "cut short")
