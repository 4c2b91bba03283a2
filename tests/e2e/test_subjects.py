"""Growth, proof and moves, subject by subject. The logs are synthetic."""
import json

import pytest

from harness import fixture, kill_line
from packing import gz
from synthetic import Run, checked, ctest, googletest, lsan, timed

BASE = ["--baseline", "base/results.json"]
LEAK = "parse<load<main"
ERROR = fixture("sanitizer/use-after-free.log").decode()


def suite(layout="asan", **tests):
    """Each test leaks so many bytes, or ends as the text says. A name's first letter is its program."""
    return ctest([Run(name, f"{name[0]} {name}", *([{LEAK: it} if it else {}] if isinstance(it, int) else [{}, (it,)]))
                  for name, it in tests.items()], layout)


def test_logs_that_differ_only_in_numbers_are_one_subject(judge):
    judge({"unit/worker.101.log": lsan({LEAK: 8}), "unit/worker.102.log.gz": gz(checked().encode())}, out="base")
    outcome = judge({"unit/worker.7.log": checked(), "unit/worker.80000.log": lsan({LEAK: 8})}, *BASE)
    assert (outcome.status, outcome.subjects) == (0, {"unit/worker.#.log": "finished"})
    for others, status, standing in [([], 0, "unchecked"), ([""], 3, "unchecked"), ([checked()], 0, "fixed")]:
        outcome = judge({f"unit/worker.{n}.log": text for n, text in enumerate([checked(), *others])}, *BASE)
        assert (outcome.status, outcome.statuses) == (status, {"Leak in parse": standing})


def test_a_plain_log_has_no_known_outcome_and_claims_no_leak_check(judge):
    outcome = judge("fine\n")
    assert (outcome.status, outcome.subjects) == (0, {"a.log": "unknown"})
    assert "no leak" not in (outcome.stdout + json.dumps(outcome.results)).lower()


def test_the_verdict_says_how_many_tests_were_checked(judge):
    logs = suite(a=0, b=0, c="crash")
    assert judge(logs).check("leak checks")["message"] == "2 of 3 tests were checked for leaks."


def test_a_renamed_test_replaces_the_old_one(judge):
    def logs(name, size):
        return ctest([Run(name, "a", {LEAK: size} if size else {})], "asan")

    judge(logs("old", 10), out="base")
    renamed = judge(logs("new", 10), *BASE, out="base")
    assert "new (was old)" in renamed.check("renamed subjects")["message"] and not renamed.results["gone_subjects"]
    assert judge(logs("new", 11), *BASE).status == 1
    assert judge(logs("new", 0), *BASE).statuses == {"Leak in parse": "fixed"}


def test_a_test_that_was_left_out_is_not_fixed_by_one_that_was_added(judge):
    judge(suite(ax=10, ay=0), out="base")
    assert judge(suite(ay=0, az=0), *BASE, out="base").statuses == {"Leak in parse": "unchecked"}
    assert judge(suite(ay=0, az=0), *BASE, out="base").statuses == {"Leak in parse": "unchecked"}
    assert judge(suite(ax=10, ay=0, az=0), *BASE).status == 0


def test_a_test_added_long_after_another_was_deleted_is_no_rename(judge):
    judge(suite(ax=10, ay=0), out="base")
    gone = judge(suite(ax=10), *BASE, out="base")
    assert (gone.status, gone.check("gone subjects")["status"]) == (0, "warn")
    assert judge(suite(ax=10, az=10), *BASE).status == 0


def test_a_temporary_path_in_the_arguments_hides_no_growth(judge):
    def night(number, small, large=90000):
        return timed(f"./run /t/{number}a", small) + timed(f"./run /t/{number}b", large)

    rule = ["--max-increase", "profile.peak_rss_bytes=5%"]
    judge(night(0, 10000), out="base")
    assert [judge(night(n, size), *BASE, *rule, out="base").status
            for n, size in enumerate((10300, 10490, 10600, 10600, 10000), 1)] == [0, 0, 1, 1, 0]
    assert not judge(night(9, 10000), *BASE).results["gone_subjects"]


@pytest.mark.parametrize("cases, leaks, status", [
    ("A B C", {"A": 10, "C": 50}, 0),
    ("A B C", {"B": 10, "C": 50}, 0),
    ("A B C", {"A": 10, "B": 10, "C": 50}, 1),
    ("A B C D", {"A": 10, "C": 50, "D": 50}, 0),
    ("A B C D", {"A": 10, "C": 50, "D": 500}, 1),
    ("Z B C", {"Z": 10, "C": 50}, 0),
    ("Z B C", {"Z": 61, "C": 50}, 1),
    ("Z B C", {"B": 10, "C": 50}, 1),
    ("A B", {"A": 10, "B": 10}, 1),
])
def test_the_cases_of_one_process_offset_each_other(judge, cases, leaks, status):
    def log(names, sizes):
        return googletest([f"S.{name}" for name in names.split()], {f"S.{name}": size for name, size in sizes.items()})

    base = judge(log("A B C", {"A": 10, "C": 50}), out="base")
    assert [place["subject"] for place in base.findings[0]["where"]] == ["S.C", "S.A"]
    assert judge(log(cases, leaks), *BASE, out="next").status == status
    assert judge(log(cases, leaks), "--baseline", "next/results.json").status == status


def test_a_stack_too_short_to_show_its_case_changes_nothing(judge):
    judge(googletest(["S.A", "S.B"], {"S.A": 10}), out="base")
    assert judge(googletest(["S.A", "S.B"], {None: 10}), *BASE).status == 0
    assert judge(googletest(["S.A", "S.B"], {None: 10}), *BASE, out="base").status == 0
    assert [judge(googletest(["S.Z", "S.B"], {None: size}), *BASE).status for size in (10, 11)] == [0, 1]


@pytest.mark.parametrize("case", ["S.A", None])
def test_a_filter_fixes_nothing(judge, case):
    judge(googletest(["S.A", "S.B"], {case: 10}), out="base")
    for _ in range(2):
        assert judge(googletest(["S.B"]) + checked(), *BASE, out="base").statuses == {"Leak in parse": "unchecked"}
    assert judge(googletest(["S.A", "S.B"]) + checked(), *BASE).statuses == {"Leak in parse": "fixed"}


def test_log_path(judge):
    judge(suite("log_path", a=10, b=0), out="base")
    for tests, status, standing in [
        (dict(a=10, b=0), 0, "known"), (dict(a=0, b=0), 0, "fixed"), (dict(b=0), 0, "unchecked"),
        (dict(a="hang", b=0), 3, "unchecked"), (dict(a=10, b=10), 1, "grown"), (dict(a=10, b=0, c=10), 0, "known"),
    ]:
        outcome = judge(suite("log_path", **tests), *BASE)
        assert (outcome.status, outcome.statuses["Leak in parse"]) == (status, standing), tests
    judge(suite("log_path", a=10, b=0, c=10), *BASE, out="base")
    assert judge(suite("log_path", a=10, b=0, c=10), *BASE).status == 0


def test_a_known_death_in_another_log_explains_no_crash(judge):
    logs = suite("log_path", a="crash", b=0) | {"asan.1": ERROR}
    policy = "allow: [{problem: inconclusive, subjects: %s}]"
    assert judge(logs, "--accept").status == 3
    assert judge(logs, "--accept", policy=policy % "[a, 'asan.#']", out="base").status == 0
    assert judge(logs | suite("log_path", a="crash", b="crash"), *BASE, policy=policy % "[a, 'asan.#']").status == 3
    assert judge(suite(a="hang") | {"dmesg": kill_line()}, "--max", "oom.events=1").status == 3


def test_a_console_without_the_output_of_passing_tests_proves_nothing(judge):
    judge(suite(a=10), out="base")
    quiet = judge(suite(a=0)["console.txt"], *BASE)
    assert (quiet.problems, quiet.statuses) == (["missing"], {"Leak in parse": "unchecked"})
    assert "inconclusive" in judge(suite(a="fail")["console.txt"], *BASE).problems
    assert judge(suite(a="fail"), *BASE).status == 0


def test_a_copy_in_the_same_log_is_no_later_try(judge):
    files = suite(a="hang")
    assert judge(files["console.txt"] + files["Testing/Temporary/LastTest.log"]).problems == ["inconclusive"]


def test_a_run_without_any_test_is_missing(judge):
    judge(suite(a=0), out="base")
    assert judge(checked(), *BASE).problems == ["missing"]
    assert judge("building\n", *BASE, "--accept").status == 0
    assert judge("No tests were found!!!\n", *BASE, "--accept").problems == ["inconclusive"]


def test_a_lost_valgrind_log_is_missing(judge):
    files = suite("valgrind", a=0, b=0)
    assert judge(files, "--require", "valgrind").status == 0
    del files["Testing/Temporary/MemoryChecker.2.log"]
    assert [(it["kind"], it["subject"]) for it in judge(files).results["problems"]] == [("missing", "b")]


@pytest.mark.parametrize("before, now, statuses", [
    ({"a<b<main": 8}, {"z<b<main": 8}, ["known"]),
    ({"a<b<main": 8}, {"a<z<main": 8}, ["known"]),
    ({"a@x.c<b@x.c<main": 8}, {"a@y.c<b@y.c<main": 8}, ["known"]),
    ({"a<b<main": 8}, {"a<main": 8}, ["known"]),
    ({"a<b<main": 8}, {"b<main": 8}, ["known"]),
    ({"a<main": 8}, {"a<b<main": 9}, ["grown"]),
    ({"a<b<c<d<e<f<g<main": 8}, {"a<c<d<e<f<g<main": 8}, ["known"]),
    ({"a<b<main": 8, "a<c<main": 4}, {"a<main": 12}, ["known"]),
    ({"a<main": 12}, {"a<b<main": 8, "a<c<main": 4}, ["known", "known"]),
    ({"a<b<c<main": 8, "a<b<d<main": 8}, {"w<a<b<c<main": 8, "w<a<b<d<main": 8}, ["known"]),
    ({"w<a<b<c<main": 8, "w<a<b<d<main": 8}, {"a<b<c<main": 8, "a<b<d<main": 8}, ["known", "known"]),
    ({"a<main": 12}, {"a<b<main": 8, "a<c<main": 5}, ["fixed", "new", "new"]),
    ({"a<b<main": 8, "a<main": 4}, {"a<main": 12}, ["known"]),
    ({"a<main": 12}, {"a<b<main": 8, "a<main": 4}, ["known", "known"]),
    ({"a<main": 12}, {"a<b<main": 1, "a<main": 4}, ["known", "new"]),
    ({"run<main": 4096}, {"a<b<run<main": 64}, ["fixed", "new"]),
    ({"a<main": 4096}, {"a<b<main": 64}, ["fixed", "new"]),
    ({"a<b<main": 8}, {"a<z<main": 7}, ["fixed", "new"]),
    ({"a<b<main": 8}, {"y<z<main": 8}, ["fixed", "new"]),
    ({"main": 8}, {"a<main": 7}, ["fixed", "new"]),
    ({"a<b<main": 8, "x<c<main": 1}, {"a<c<main": 8, "x<c<main": 1}, ["fixed", "known", "new"]),
])
def test_a_move_needs_evidence(judge, before, now, statuses):
    judge(lsan(before), out="base")
    outcome = judge(lsan(now), *BASE, out="base")
    assert sorted(finding["status"] for finding in outcome.findings) == statuses
    assert judge(lsan(now), *BASE).status == outcome.status
    assert "new" in statuses or "moved, with" in outcome.stdout


def test_a_move_stays_in_its_subject(judge):
    judge({"a.log": lsan({"a<b<main": 8}), "b.log": ""}, out="base")
    assert judge({"a.log": "", "b.log": lsan({"z<b<main": 8})}, *BASE).status == 1


def test_a_crash_leaves_no_room_under_an_increase_rule(judge):
    judge(suite(a=1000, b=0), out="base")
    logs = ctest([Run("b", "b b", {"other<main": 10})], "asan")
    assert judge(logs, *BASE, "--max-increase", "leaks.bytes=0").status == 1


def test_a_message_tells_findings_of_one_title_apart(judge):
    outcome = judge(lsan({"new_item<parse<main": 128, "new_item<render<main": 64, "load<main": 8}),
                    "--max", "leaks.bytes=1")
    assert ('"Leak in new_item, called by parse" (128 B), "Leak in new_item, called by render" (64 B) and '
            '"Leak in load" (8 B)') in outcome.check("leaks.bytes")["message"]


@pytest.mark.parametrize("policy, status", [
    ("", 1),
    ("suppress: [{match: parse, subjects: 'a*', reason: x}]", 1),
    ("suppress: [{match: parse, subjects: '[ab]', reason: x}]", 3),
    ("rules: [{metric: leaks.bytes, max: 20, each: true}]\nallow: [{problem: inconclusive, subjects: c}]", 0),
    ("rules: [{metric: leaks.bytes, max: 20, each: true}]\nallow: [{problem: inconclusive, subjects: b}]", 3),
    ("rules: [{metric: leaks.bytes, max: 19, each: true}]", 1),
    ("rules: [{metric: leaks.bytes, max: 20, subjects: b}]", 1),
    ("rules: [{metric: leaks.bytes, max: 30, subjects: '[ab]'}]\nallow: [inconclusive]", 0),
    ("rules: [{metric: leaks.bytes, max: 30}]\nallow: [inconclusive]\nrequire: [{subjects: '?', at_least: 2}]", 0),
    ("rules: [{metric: leaks.bytes, max: 30}]\nallow: [inconclusive]\nrequire: [{subjects: c}]", 3),
])
def test_the_policy_takes_subjects(judge, policy, status):
    assert judge(suite(a=10, b=20, c="hang"), policy=policy).status == status


def test_a_written_baseline_is_small_and_diffs_well(judge, memgate):
    def written(tests):
        judge(suite(**tests), "--write-baseline", "baseline.json")
        return (memgate.folder / "baseline.json").read_text()

    tests = {f"test_{'abcdefghij'[n % 10]}{n}": 10 for n in range(2000)} | {"clean": 0, "worse": 20}
    text = written(tests)
    assert len(text) < 180 * len(tests) and json.loads(text)["version"] == 3
    for change, status in [({}, 0), ({"clean": 10}, 1), ({"test_a0": 20}, 1)]:
        assert judge(suite(**tests | change), "--baseline", "baseline.json").status == status
    changed = set(written(tests | {"test_added": 10}).splitlines()) - set(text.splitlines())
    assert len(changed) <= 5
