"""Any split and order of shards merges to the single run."""
import random

import pytest

from harness import FIXTURES, fixture, fixture_logs, kill_line, leak_report
from packing import tar

POLICY = """
rules:
  - {metric: leaks.bytes, max: 2 KiB}
  - {metric: oom.events, sources: "**/a/**", max: 2}
  - {metric: input.bytes, max_increase: 50%}
tolerance: 5%
suppress: [{match: f1, reason: test}]
require: [valgrind]
allow: [{problem: truncated, sources: "**/b/**"}]
"""


def write_logs(memgate, rng, folder):
    # The record of a command that failed can be no baseline.
    samples = [it for it in fixture_logs() if folder != "old" or it.parent.name != "record"]
    for index in range(rng.randint(1, 25)):
        log = rng.choice([rng.choice(samples).read_bytes(), kill_line(rng.randrange(4)).encode(),
                          leak_report(**{f"f{rng.randrange(5)}": rng.randint(1, 99)}).encode()])
        memgate.write(f"{folder}/{rng.choice('abc')}/{index}", tar({"in.log": log}) if rng.random() < 0.2 else log)


@pytest.mark.parametrize("seed", range(12))
def test_merged_shards_equal_one_run(memgate, seed):
    rng = random.Random(seed)
    write_logs(memgate, rng, "old")
    write_logs(memgate, rng, "logs")
    memgate.check("old", "--allow", "truncated", "--format", "json", out="base")
    terms = ["--policy", memgate.write("policy.yml", POLICY), "--baseline", "base/results.json", "--format", "json"]
    count = rng.randint(1, 6)
    parts = [memgate.check("logs", "--shard", f"{index}/{count}", "--format", "json", out=f"s{index}").out
             / "results.json" for index in range(1, count + 1)]
    rng.shuffle(parts)
    if count > 2:
        parts[:2] = [memgate.merge(*parts[:2], "--format", "json", out="early").out / "results.json"]
    merged, single = memgate.merge(*parts, *terms).results, memgate.check("logs", *terms).results
    assert merged | {"shards": []} == single


def test_shards_must_be_there_once_each(memgate):
    one, two = (memgate.check(FIXTURES / "kernel/clean.log", "--shard", f"{n}/2", out=f"s{n}") for n in (1, 2))
    assert (one.status, two.status) == (0, 0)
    assert memgate.merge("s1/results.json", "s2/results.json").status == 0
    assert "missing" in memgate.merge("s1/results.json").problems
    copy = memgate.write("copy.json", (one.out / "results.json").read_bytes())
    assert memgate.merge("s1/results.json", "s2/results.json", copy).status == 2


def test_unrelated_jobs_merge_and_one_event_counts_once(memgate):
    memgate.check_text(fixture("kernel/cgroup-kill.log") + leak_report(a=1).encode(), out="one")
    kill = fixture("kernel/cgroup-kill.log").splitlines(True)[-2]
    memgate.check_text(kill + leak_report(a=2).encode(), out="two")
    assert memgate.merge("one/results.json", "two/results.json").has({"oom.events": 1, "leaks.bytes": 3})


def test_merge_writes_the_reports_of_check(memgate):
    single = memgate.check(*fixture_logs()).out
    merged = memgate.merge(single / "results.json").out
    for name in ("results.json", "junit.xml", "summary.md"):
        assert (merged / name).read_bytes() == (single / name).read_bytes()


def shards_of(memgate, name, *arguments):
    return [memgate.check(*arguments, "--shard", f"{index}/2", "--format", "json", out=f"{name}{index}").out
            / "results.json" for index in (1, 2)]


def test_a_job_without_logs_stays_missing(memgate):
    (memgate.folder / "none").mkdir()
    memgate.check_text("fine\n", out="full")
    memgate.check("none", out="empty")
    assert memgate.merge("full/results.json", "empty/results.json", out="both").problems == ["missing"]
    assert memgate.merge("both/results.json").problems == ["missing"]
    assert memgate.merge("full/results.json", *shards_of(memgate, "empty", "none")).problems == ["missing"]


def test_sharded_jobs_may_name_their_logs_alike(memgate):
    parts = []
    for job, size in (("linux", 1), ("windows", 10)):
        for index in range(6):
            memgate.write(f"logs/{index}.log", leak_report(parse=size))
        parts += shards_of(memgate, job, "logs")
    whole = memgate.merge(*parts)
    assert (whole.metrics["leaks.bytes"], whole.problems) == (66, [])
    assert memgate.merge(*parts[:3]).problems == ["missing"]


def test_labels_tell_jobs_apart_whose_logs_are_the_same(memgate):
    memgate.write("logs/a.log", "")
    gcc, clang = (shards_of(memgate, job, "logs", "--label", job) for job in ("gcc", "clang"))
    assert memgate.merge(*gcc, *clang).status == 0
    assert memgate.merge(gcc[0], clang[1]).check("shards")["status"] == "warn"


def test_shards_must_include_the_same_files(memgate):
    memgate.write("logs/a.log", "fine\n")
    narrow, wide = shards_of(memgate, "narrow", "logs", "--include", "*.log"), shards_of(memgate, "wide", "logs")
    assert "missing" in memgate.merge(narrow[0], wide[1]).problems
