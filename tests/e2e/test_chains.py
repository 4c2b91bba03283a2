"""Chains of runs in which each gets the results of the one before. The logs are synthetic."""
import random

import pytest

from harness import kill_line
from synthetic import Run, allocating, ctest, googletest, lsan, timed

X, Y = "parse<load<main", "other<thing<main"
PEAK = "rules: [{metric: profile.peak_rss_bytes, max_increase: 5%}]\n"
NO_MORE = "rules: [{metric: leaks.bytes, max_increase: 0}]\n"
ALLOW = "allow: [inconclusive]\n"


def suite(*runs, layout="asan", folder=""):
    """Each run is a name, which is also its program, then its leaks and its tries."""
    files = ctest([Run(name, name, *rest) for name, *rest in runs], layout)
    return {folder + name: text for name, text in files.items()}


def apart(*runs):
    return suite(*runs, layout="log_path")


def unmarked(*runs, layout="asan"):
    """Without log_threads=1, so that only a report shows a leak check."""
    return ctest([Run(name, name, *rest) for name, *rest in runs], layout, log_threads=False)


LEAKS, CRASHES = ("a", {X: 10}, ("fail",)), ("a", {}, ("crash",))
# Each is a policy, the logs that are accepted, and then pairs of logs and their status.
CHAINS = {
    "a leak report in one job explains no crash in another": (
        "", suite(LEAKS, folder="asan/") | suite(("a",), folder="release/"),
        suite(LEAKS, folder="asan/") | suite(CRASHES, folder="release/"), 3),
    "a lost job fixes nothing": (
        "", both := suite(LEAKS, folder="asan/") | suite(("a",), folder="release/"),
        suite(("a",), folder="release/"), 0, both, 0),
    "a lost job with the only checker is missing": (
        "", suite(LEAKS, folder="asan/") | (plain := suite(("a",), folder="release/", layout="plain")), plain, 3),
    "a report stands in for the other tests, until the last leak is mended": (
        "", unmarked(("a", {X: 10}), ("b", {Y: 10})), unmarked(("a",), ("b", {Y: 10})), 0,
        unmarked(("a", {X: 10}), ("b", {Y: 10})), 1, unmarked(("a",), ("b",)), 3, suite(("a",), ("b",)), 0),
    "nothing stands in once a check was seen": (
        "", suite(("a",), ("b", {Y: 10})), unmarked(("a",), ("b", {Y: 10})), 3),
    "any leak checker will do": ("", suite(("a",)), suite(("a",), layout="valgrind"), 0, suite(("a",)), 0),
    "with log_path, a build without the sanitizer is missing": ("", apart(("a",)), suite(("a",), layout="plain"), 3),
    "a suppressed kill explains no crash": (
        "suppress: [{match: '*java*', reason: neighbour}]", suite(("a",)) | {"dmesg": kill_line()},
        suite(CRASHES) | {"dmesg": kill_line()}, 3),
    "a subset with an added test": (
        "", ctest([Run("a", "t a", {X: 10}), Run("b", "t b"), Run("c", "t c")], "asan"),
        ctest([Run("a", "t a", {X: 10}), Run("n", "t n", {X: 10})], "asan"), 0),
    "a suppression for one subject drops no other's leak": (
        "suppress: [{match: parse, subjects: a, reason: x}]", both := suite(("a", {X: 10}), ("b", {X: 10})),
        suite(("a", {X: 10})), 0, both, 0),
    "a budget for each process judges the logs in its scope": (
        "rules: [{metric: leaks.bytes, max: 100, each: true, sources: '**/b/**'}]",
        both := {"b/t.log": lsan({Y: 10}), "a/u.log": lsan({X: 5000})}, both | {"b/u.log": lsan({"z<main": 400})}, 1),
    "a new test that is killed sets no figure": (
        PEAK + ALLOW, old := timed("./a", 90000), old + timed("./b", 1000, 9), 0, old + timed("./b", 50000), 0,
        old + timed("./b", 60000), 1),
    "a program's new version does not compound": (
        PEAK, timed("./app-1", 100000), timed("./app-2", 104000), 0, timed("./app-3", 108000), 1),
    "a new test has no room from a test outside its rule": (
        "rules: [{metric: profile.peak_rss_bytes, max_increase: 5%, subjects: 'net*'}]",
        old := timed("./net_a", 10000) + timed("./big", 900000), old + timed("./net_b", 50000), 1,
        old + timed("./net_b", 10000), 0),
    "a larger process outside a rule's logs hides none within them": (
        "rules: [{metric: profile.peak_rss_bytes, max_increase: 5%, sources: '**/b/**'}]",
        old := {"a/t.txt": timed("./t", 900000), "b/t.txt": timed("./t", 10000)},
        old | {"b/t.txt": timed("./t", 50000)}, 1, old | {"a/t.txt": timed("./t", 990000)}, 0, old, 0),
    "an accepted rise of a total is the next run's baseline": (
        "rules: [{metric: valgrind.allocations, max_increase: 10%}]\n"
        "accept: [{metric: valgrind.allocations, up_to: 200, reason: a cache}]",
        allocating(100), allocating(201), 1, allocating(200), 0, allocating(220), 0, allocating(221), 1),
    "small rises of a total do not add up": (
        "rules: [{metric: valgrind.allocations, max_increase: 1%, ignore_below: 50}]",
        allocating(100), allocating(140), 0, allocating(180), 1),
    "each suppression of a fingerprint keeps to its tests": (
        "suppress: [{fingerprint: '97b16f37f57d842c', subjects: a, reason: x},"
        " {fingerprint: '97b16f37f57d842c', subjects: b, reason: x}]",
        suite(("a",), ("b",), ("c",)), suite(("a", {X: 10}), ("b", {X: 10}), ("c",)), 0,
        suite(("a",), ("b",), ("c", {X: 10})), 1),
    "a tolerance does not compound through a new test": (
        "tolerance: 10%", suite(("a", {X: 100})), suite(("a", {X: 100}), ("b", {X: 110})), 0,
        suite(("a", {X: 100}), ("b", {X: 121})), 1),
    "a swap under an increase rule stays green": (
        NO_MORE, suite(("a", {X: 100})), suite(("a", {Y: 90})), 0, suite(("a", {Y: 90})), 0, suite(("a", {Y: 91})), 1),
    "a scoped increase rule has no room from a test that did not run": (
        "rules: [{metric: leaks.bytes, max_increase: 0, subjects: 'net*'}]", suite(("net_a", {X: 100}), ("net_b",)),
        suite(("net_b", {Y: 90})), 1),
    "the room of a swapped leak goes with it": (
        NO_MORE, suite(("a", {X: 100})), suite(("a", {Y: 90})), 0, suite(("a",)), 0, suite(("a", {"z<main": 90})), 1),
    "a deleted test holds back no move": (
        "", suite(("a", {X: 100}), ("b", {X: 100})), suite(("a", {X: 100})), 0,
        suite(("a", {"parse2<load<main": 100})), 0, suite(("a", {"parse2<load<main": 50})), 0),
    "a callee's leak takes nothing over from its caller's": (
        "", suite(("a", {"run<main": 100, "parse<run<main": 10})),
        suite(("a", {"run<main": 40, "parse<run<main": 70})), 1,
        suite(("a", {"run<main": 50, "parse<run<main": 10, "header<handle<run<main": 50})), 1),
    "a test that fails without its report fixes nothing": (
        "", suite(LEAKS), suite(("a", {}, ("fail",))), 0, suite(LEAKS), 0),
    "inlining splits a leak while a test is added": (
        "", suite(("a", {X: 30})), suite(("a", {X: 20, "parse<helper<load<main": 10}), ("n", {X: 20})), 0),
    "a subset run hands on a move, and the others may follow it": (
        "", suite(("a", {X: 64}), ("b", {X: 64})), suite(("a", moved := {"parse2<load<main": 64})), 0,
        suite(("a", moved), ("b", moved)), 0, suite(("a", moved), ("b", moved | {X: 64})), 1),
    "a subset run hands on a move, and the others may stay": (
        "", suite(("a", {X: 64}), ("b", {X: 64})), suite(("a", moved)), 0, suite(("a", moved), ("b", {X: 64})), 0),
    "a wrapper comes above one leak that stays and one that shrinks": (
        "", suite(("a", {X: 100, Y: 50})), suite(("a", {f"counted<{Y}": 50, f"counted<{X}": 70})), 0),
    "a smaller leak in a callee is new": (
        "", suite(("a", {X: 100, Y: 50})), suite(("a", {Y: 50, f"token<{X}": 70})), 1),
    "a retry counts once": (NO_MORE, suite(LEAKS), suite(("a", {X: 10}, ("fail", "fail"))), 0),
    "a case moves to another program": (
        "", {"one.log": googletest(["A.a", "A.b"], {"A.a": 10}), "two.log": googletest(["B.a"])},
        {"one.log": googletest(["A.b"]), "two.log": googletest(["B.a", "A.a"], {"A.a": 10})}, 0),
    "an offset between cases is handed on": (
        "", googletest(["A.a", "A.b"], {"A.a": 10}), googletest(["A.a", "A.b"], {"A.b": 10}), 0,
        googletest(["A.b"], {"A.b": 10}), 0),
    "a leak whose stack is too short to show its case is its process's": (
        "", googletest(["A.a"], {None: 10}), googletest(["A.a", "A.b"], {None: 10}), 0,
        googletest(["A.a", "A.b", "A.c"], {None: 20}), 1),
    "inlining in one test only": (
        "", suite(("a", {"parse<helper<load<main": 10}), ("b", {"parse<helper<load<main": 10})),
        one := suite(("a", {X: 10}), ("b", {"parse<helper<load<main": 10})), 0, one, 0),
    "inlining splits a leak by test": (
        "", whole := suite(("a", {"new<run<main": 5}), ("b", {"new<run<main": 5})),
        suite(("a", {"new<fa<run<main": 5}), ("b", {"new<fb<run<main": 5})), 0, whole, 0),
    "a move in a subset leaves the other tests' leak": (
        "", suite(("a", {X: 10}), ("b", {X: 10})), suite(("a", {"parse<main": 10})), 0,
        suite(("a", {"parse<main": 10}), ("b", {X: 10})), 0),
    "a leak that is back has not moved": (
        "", lsan({"parse<run<main": 8, "run<main": 8}), lsan({"run<main": 8}), 0, lsan({"parse<run<main": 8}), 1),
    "with log_path, a retry hides a spread for one run at most": (
        "", apart(("a", {X: 10}), ("b",), ("c",)),
        apart(("a", {X: 10}), ("b", {X: 10}), ("c", {}, ("fail", "pass"))), 0,
        apart(("a", {X: 10}), ("b", {X: 10}), ("c",)), 1),
    "with log_path, a fix in one test leaves no room": (
        "", apart(("a", {X: 10}), ("b", {X: 10}), ("c",)), apart(("a", {X: 10}), ("b",), ("c",)), 0,
        apart(("a", {X: 10}), ("b",), ("c", {X: 10})), 1),
    "with log_path, lost files fix nothing": ("", apart(LEAKS), apart(("a", {}, ("fail",))), 0, apart(LEAKS), 0),
}


@pytest.mark.parametrize("name", CHAINS)
def test_a_chain(judge, name):
    policy, accepted, *steps = CHAINS[name]
    assert judge(accepted, "--accept", policy=policy, out="last").status == 0
    statuses = [judge(logs, "--baseline", "last/results.json", policy=policy, out="last").status for logs in steps[::2]]
    assert statuses == steps[1::2]


def test_accepting_a_night_that_hung_forgets_nothing(judge):
    def run(logs, *options):
        return judge(logs, "--baseline", "last/results.json", *options, policy=PEAK + ALLOW, out="last").status

    judge(suite(LEAKS, ("b",)) | {"t.txt": timed("./t", 90000)}, out="last")
    assert run(suite(LEAKS, ("b", {}, ("hang",))) | {"t.txt": timed("./t", 1000, 9)}, "--accept") == 0
    assert run(suite(LEAKS, ("b", {X: 10})) | {"t.txt": timed("./t", 90000)}) == 1
    assert run(suite(LEAKS, ("b",)) | {"t.txt": timed("./t", 90000)}) == 0


def test_accepting_a_part_does_not_replace_a_lost_baseline(judge):
    outcome = judge(timed("./t", 90000) + lsan({X: 1}), "--baseline", "lost.json", "--baseline-optional",
                    "--accept-only", "leaks.bytes", policy=PEAK)
    assert (outcome.status, outcome.results["accepted"]) == (3, None)


def test_a_regression_that_comes_and_goes_is_never_taken_for_noise(judge):
    rng, policy = random.Random(1), "rules: [{metric: profile.peak_rss_bytes, max_increase: auto}]"
    judge(timed("./t", 500000), out="last")
    for night in range(1, 50):
        is_bad = night > 10 and night % 3 == 0
        log = timed("./t", round(rng.gauss(750000 if is_bad else 500000, 5000)))
        assert judge(log, "--baseline", "last/results.json", policy=policy, out="last").status == is_bad, night


def test_the_figures_of_a_subset_are_lower_bounds_until_its_tests_have_long_been_gone(memgate):
    def run(name, files, *arguments):
        for path, text in files.items():
            memgate.write(f"{name}/{path}", text)
        return memgate.check(name, "--format", "json", *arguments, out=f"{name}-out").results

    run("whole", suite(("a", {X: 500}), ("b", {Y: 7})), "--accept")
    subset = run("subset", suite(("b", {Y: 7})), "--baseline", "whole-out/results.json")
    assert (subset["verdict"], subset.get("unproven")) == ("pass", True)
    assert not run("later", suite(("b", {Y: 7})), "--baseline", "subset-out/results.json").get("unproven")
