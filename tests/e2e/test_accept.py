"""--accept, --accept-only, --history and --changed, and baselines that are lost. The logs are synthetic."""
import json

import pytest

from harness import fixture, leak_report
from packing import gz
from synthetic import timed

BASE = ["--baseline", "base/results.json"]
LOST = ["--baseline", "lost.json", "--baseline-optional"]
PEAK = ["--max-increase", "profile.peak_rss_bytes=5%"]
ERROR = fixture("sanitizer/use-after-free.log").decode()


def test_adopting_is_one_command_that_says_what_it_took(judge):
    first = judge(leak_report(a=1, b=2), "--accept", "--write-baseline", "kept.json", "--max-increase", "leaks.bytes=0")
    assert first.status == 0 and "Accepted 2 findings" in first.stdout
    assert [judge(leak_report(a=1, b=size), "--baseline", "kept.json").status for size in (2, 3)] == [0, 1]


def test_logs_with_a_problem_are_not_accepted(judge, memgate):
    judge(leak_report(a=1), out="base")
    logs = {"a.log": leak_report(a=2), "b.gz": gz(b"text\n" * 99)[:-6]}
    assert judge(logs, *BASE, "--accept", "--write-baseline", "kept.json", out="base").status == 3
    assert not (memgate.folder / "kept.json").exists() and judge(leak_report(a=2), *BASE).status == 1


def test_accepting_a_crash_keeps_the_leaks_that_it_hid(judge):
    judge(leak_report(a=1), out="base")
    assert judge(ERROR, *BASE, "--accept").problems == ["inconclusive"]
    assert judge(ERROR, *BASE, "--accept", "--allow", "inconclusive", out="base").status == 0
    assert judge(leak_report(a=1), *BASE).status == 0


def test_accept_only_takes_one_finding_or_metric(judge):
    judge(leak_report(a=1) + timed("./x", 1000), out="base")
    worse = leak_report(a=2, b=1) + timed("./x", 2000)
    fingerprints = {it["title"][-1]: it["fingerprint"] for it in judge(worse).findings}
    one = judge(worse, *BASE, *PEAK, "--accept-only", fingerprints["b"], out="base")
    assert (one.status, one.statuses) == (1, {"Leak in a": "grown", "Leak in b": "known"})
    assert judge(worse, *BASE, *PEAK, "--accept-only", "leaks.bytes", out="base").status == 1
    assert judge(worse, *BASE, out="base").status == 0
    assert judge(worse, *BASE, *PEAK, "--accept-only", "profile.peak_rss_bytes", out="base").status == 0
    assert judge(worse, *BASE, *PEAK, "--max-increase", "leaks.bytes=0").status == 0
    assert "no finding" in judge(worse, *BASE, "--accept-only", "0" * 16).stdout


@pytest.mark.parametrize("options", [["--accept-only", "leaks.byte"], ["--accept-only", "12ab"],
                                     ["--accept", "--shard", "1/2"], ["--changed", "absent"]])
def test_mistakes_are_status_2(judge, options):
    assert judge("fine\n", *options).status == 2


def test_a_lost_baseline_stays_lost_until_it_is_accepted(judge):
    lost = judge(timed("./x", 1000), *LOST, *PEAK, "--label", "night-1", out="base")
    assert (lost.status, lost.problems, lost.results["accepted"]) == (3, ["missing"], None)
    assert "accept this run" in lost.results["problems"][0]["message"]
    assert judge(timed("./x", 1000), *BASE, *PEAK).status == 2
    assert judge(timed("./x", 1000), *BASE, "--baseline-optional", *PEAK, out="base").status == 3
    accepted = judge(timed("./x", 1000), *BASE, *PEAK, "--accept", out="base")
    assert accepted.status == 0 and accepted.results["history"][0]["label"] == "night-1"
    assert judge(timed("./x", 1000), *BASE, *PEAK).status == 0


def test_a_committed_baseline_gets_trends_and_says_when_it_is_slack(judge):
    judge(leak_report(a=1, b=1), "--write-baseline", "kept.json")
    terms = ["--baseline", "kept.json", "--history", "night/results.json"]
    for night in "123":
        outcome = judge(leak_report(a=1, **{"c": 5} if night > "1" else {}), *terms, "--label", night, out="night")
    assert [run["label"] for run in outcome.results["history"]] == ["baseline", "1", "2"]
    assert outcome.status == 1 and outcome.findings[0]["since_run"] == 3 and "tightened" in outcome.stdout


def test_a_change_to_the_gate_itself_is_announced(judge, memgate):
    judge("fine\n", "--write-baseline", "kept.json")
    changed = memgate.write("changed", "src/a.c\r\nci/kept.json\r\nmemgate.yml\r\n")
    outcome = judge("fine\n", "--baseline", "kept.json", "--changed", changed)
    assert [check["name"] for check in outcome.results["checks"] if check["kind"] == "notice"] == [
        "changed baseline", "changed policy"]


def test_the_hint_to_accept_lasts_with_a_written_baseline(judge, memgate):
    judge(leak_report(a=1), "--write-baseline", "baseline.json", out="base")
    assert "--write-baseline" in judge(leak_report(b=2), "--baseline", "baseline.json").stdout
    assert "--write-baseline" not in judge(leak_report(b=2), "--baseline", "base/results.json").stdout


def test_a_large_baseline_is_read_beside_the_logs(judge, memgate):
    results = json.dumps(judge(leak_report(a=1), out="base").results) + " " * (2 << 20)
    for text, leaks, status in [(results, {"a": 1}, 0), (results, {"b": 1}, 1), (results + "]", {"a": 1}, 2)]:
        assert judge(leak_report(**leaks), "-j", "2", "--baseline", memgate.write("large.json", text)).status == status


def test_stored_files_may_be_reformatted_but_must_be_json(judge, memgate):
    results = judge(leak_report(a=1), out="base").results
    memgate.write("sorted.json", json.dumps(results, sort_keys=True, indent=4).encode("utf-8-sig"))
    assert judge(leak_report(a=1), "--baseline", "sorted.json").status == 0
    assert memgate.merge("sorted.json").findings == results["findings"]
    memgate.write("bad.json", json.dumps(results).replace('"shards": []', '"shards": [}not json{]'))
    assert judge(leak_report(a=1), "--baseline", "bad.json").status == 2
