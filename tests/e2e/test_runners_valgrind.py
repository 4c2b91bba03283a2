"""Real CTest and Meson runs under Valgrind."""
import pytest

from harness import SANITIZED
from suites import Suites
from test_runners import LEAK, TITLE, Project, check, subjects_of, verdict

pytestmark = pytest.mark.skipif(SANITIZED, reason="they give a sanitized memgate nothing new to read")


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    return Suites(tmp_path_factory.mktemp("suites"))


@pytest.mark.parametrize("runner", ["ctest", "meson"])
def test_under_valgrind_a_leak_is_named_outlives_a_crash_and_is_fixed(memgate, suites, runner):
    project = Project(memgate, suites, runner, "valgrind")
    assert (*verdict(project.first), subjects_of(project.first)) == (1, "new", [], [project.name("parse")])
    assert verdict(project.judge("parse=kill", "parse"))[:2] == (3, "unchecked")
    assert verdict(project.judge("", "parse")) == (0, "fixed", [])


def test_a_lost_report_fixes_nothing(memgate, suites):
    project = Project(memgate, suites, "ctest", "valgrind")
    result = check(memgate, *project.run(LEAK).glob("Testing/Temporary/Last*"), "-b", "accepted.json")
    assert (result.status, result.statuses[TITLE]) == (3, "unchecked")


def test_mesons_logs_show_valgrind_opts(memgate, suites):
    folder = suites.meson("valgrind", f"{LEAK},fail", "parse", "--setup bare", VALGRIND_OPTS="--leak-check=full")
    assert verdict(check(memgate, folder)) == (1, "new", [])


def test_a_crash_under_quiet_valgrind_is_not_ended_by_its_leak_check(memgate, suites):
    project = Project(memgate, suites, "ctest", "valgrind")
    result = check(memgate, project.run("parse=leak,crash") / "Testing/Temporary", "-b", "accepted.json")
    assert (result.status, result.problems) == (3, ["inconclusive"])


@pytest.mark.parametrize("variable, expected", [("--leak-check=full", (1, "new", [])),
                                                ("--num-callers=9", (3, None, ["inconclusive"]))])
def test_ctests_environment_may_turn_valgrinds_leak_check_on(memgate, suites, variable, expected):
    folder = suites.ctest("valgrind", LEAK, options="--overwrite MemoryCheckCommandOptions=-q",
                          TEST_VARIABLES=f"VALGRIND_OPTS={variable}")
    assert verdict(check(memgate, folder)) == expected
    assert verdict(memgate.merge("out/results.json", "--format", "json")) == expected
