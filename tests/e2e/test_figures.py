"""Rules on each subject's figures, and noise. The logs are synthetic."""
import random

import pytest

from synthetic import timed

BASE = ["--baseline", "base/results.json"]
RSS = "profile.peak_rss_bytes"
AUTO = ["--max-increase", f"{RSS}=auto"]


def night(**kib):
    return "".join(timed(f"./{name}", round(size)) for name, size in kib.items())


def test_a_small_subject_does_not_hide_behind_a_large_one(judge):
    judge(night(small=12288, large=900000), out="base")
    assert judge(night(small=20480, large=900000), *BASE).status == 0
    outcome = judge(night(small=20480, large=900000), *BASE, "--max-increase", f"{RSS}=5%")
    assert outcome.status == 1 and "small has a resident peak of 20 MiB, up 67% from 12 MiB" in outcome.stdout


def test_a_new_subject_is_held_to_the_highest_figure_and_then_to_its_own(judge):
    rule = ["--max-increase", f"{RSS}=5%"]
    judge(night(old=9000), out="base")
    assert judge(night(old=9000, new=9500), *BASE, *rule, out="base").status == 1
    assert judge(night(old=9000, new=1000), *BASE, *rule, out="base").status == 0
    assert judge(night(old=9000, new=2000), *BASE, *rule).status == 1


def test_a_killed_command_is_no_improvement_and_no_sample(judge):
    judge(night(x=9000), out="base")
    killed = judge(timed("./x", 100, signal=9), *BASE, *AUTO, out="base")
    assert (killed.status, killed.results["series"][0]["samples"]) == (3, [9000 * 1024, None])


@pytest.mark.parametrize("rule, status", [
    ("min: 9000 KiB", 0), ("min: 9001 KiB", 1), ("min: 1001 KiB, each: true", 1), ("min: 1000 KiB, each: true", 0),
    ("max: 1000 KiB, subjects: a", 0), ("max: 1000 KiB, subjects: b", 1), ("max: 1 GiB, subjects: c", 3),
    ("min: 2, max: 1", 2),
])
def test_min_each_and_subjects(judge, rule, status):
    assert judge(night(a=1000, b=9000), policy=f"rules: [{{metric: {RSS}, {rule}}}]").status == status


@pytest.mark.parametrize("committed", [False, True])
def test_auto_catches_a_creep_and_says_since_when(judge, committed):
    rng = random.Random(5)
    terms = ["--baseline", "kept.json", "--history", "base/results.json"] if committed else BASE
    statuses = []
    judge(night(steady=800000, creeps=500000), "--accept", "--write-baseline", "kept.json", out="base")
    for number in range(1, 56):
        sizes = night(steady=rng.gauss(800000, 8000), creeps=rng.gauss(500000, 5000) * 1.003 ** max(number - 15, 0))
        outcome = judge(sizes, *terms, *AUTO, "--label", f"night-{number}", out="base")
        statuses.append(outcome.status)
    assert not any(statuses[:15]) and 1 in statuses[:45] and all(statuses[45:])
    assert "rising since night-" in outcome.stdout and "steady" not in outcome.check(f"{RSS} increase")["message"]
    assert judge(sizes, *terms, *AUTO, "--accept", "--write-baseline", "kept.json", out="base").status == 0
    assert judge(sizes, *terms, *AUTO).status == 0


def test_auto_allows_a_quarter_until_there_is_a_history(judge):
    judge(night(x=100000), out="base")
    assert [judge(night(x=size), *BASE, *AUTO).status for size in (125000, 125001)] == [0, 1]


def test_a_rule_without_a_figure_points_to_the_test_that_died(memgate):
    memgate.write("logs/ctest.log", "Test project /b\n    Start 1: load\n"
                  "1/1 Test #1: load .............***Exception: SegFault  0.01 sec\n\n"
                  "0% tests passed, 1 tests failed out of 1\n")
    outcome = memgate.check("logs", "--max", "profile.peak_heap_bytes=1MiB")
    assert outcome.status == 3 and "see first why load did not pass" in outcome.stdout
    assert "collect that" not in outcome.stdout
