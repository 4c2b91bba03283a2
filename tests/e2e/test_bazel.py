"""The console and the testlogs of a real run of Bazel."""
import pytest

from harness import FIXTURES, fixture
from test_runner_logs import ERROR, LEAK, subjects_of

RUN = FIXTURES / "runners/bazel"


def ends(result):
    return {subject["name"].removeprefix("//:"): subject.get("end") for subject in result.results["subjects"]}


@pytest.mark.parametrize("part", [".", "console.log", "testlogs", "testlogs/leak/test.log", "testlogs/leak/test.xml"])
def test_each_copy_counts_once(memgate, part):
    result = memgate.check(RUN / part, "--format", "json")
    assert (result.status, result.metrics["leaks.bytes"], subjects_of(result)) == (1, 24, ["//:leak"])


def test_the_console_words_a_crash_like_a_failure(memgate):
    result = memgate.check(RUN / "console.log", "--format", "json")
    assert ends(result) == {"ok": "passed", "flaky": "passed", "hang": "timed out", "big": "not passed",
                            "crash": "not passed", "leak": "not passed", "shards": "not passed"}
    assert sorted(result.problems) == ["inconclusive", "truncated"]


def test_the_xml_tells_them_apart(memgate):
    assert ends(memgate.check(RUN, "--format", "json")) == {
        "ok": "passed", "flaky": "passed", "hang": "timed out", "big": "not passed", "crash": "died", "leak": "failed",
        "shards": "failed"}


@pytest.mark.parametrize("name, end", [("console.log", b"fine"), ("testlogs/ok/test.xml", b"]]>")])
def test_a_log_that_ends_within_a_test_is_truncated(memgate, name, end):
    log = fixture(f"runners/bazel/{name}")
    assert "truncated" in memgate.check_text(log[:log.index(end)]).problems


def test_a_test_that_does_not_build_is_cut_short(memgate):
    result = memgate.check_text("//rows:load_test                                FAILED TO BUILD\n")
    assert (result.status, result.subjects) == (3, {"//rows:load_test": "cut short"})


@pytest.mark.parametrize("shown", [[ERROR], [ERROR, "fine\n"]], ids=["errors", "all"])
def test_the_console_shows_a_flaky_tests_last_try(memgate, shown):
    """Synthetic. An accepted error that ends only an earlier try is no death."""
    def output(title, text):
        return f"{'=' * 20} Test output for {title}:\n{text}{'=' * 80}\n"

    log = output("//:shards (shard 1 of 2)", "") + "".join(output("//:flaky", text) for text in shown)
    result = memgate.check_text(f"{log}//:flaky      FLAKY, failed in 1 out of 2 in 0.2s\n", "--accept")
    assert (result.status, ends(result)["flaky"]) == (0, "passed")


def write_try(memgate, name, output, is_of):
    """Synthetic: the logs of another test, with this output."""
    for ending in ("log", "xml"):
        log = fixture(f"runners/bazel/testlogs/{is_of}/test.{ending}").decode().replace(f"//:{is_of}", "//:flaky")
        memgate.write(f"logs/flaky/{name}.{ending}", log.replace("-" * 77, f"{'-' * 77}\n{output}"))


def test_earlier_attempts_are_tries_of_one_run(memgate):
    write_try(memgate, "test_attempts/attempt_1", LEAK, "crash")
    write_try(memgate, "test_attempts/attempt_2", LEAK + ERROR, "crash")
    assert ends(memgate.check("logs", "--format", "json")) == {"flaky": "died"}
    write_try(memgate, "test", LEAK, "ok")
    result = memgate.check("logs", "--format", "json")
    assert result.has({"leaks.bytes": 64, "errors.count": 1})
    assert (result.status, ends(result), result.problems) == (1, {"flaky": "passed"}, [])
    assert memgate.merge("out/results.json", "--format", "json").essence == result.essence
    assert memgate.check("logs", "--accept").status == 0
