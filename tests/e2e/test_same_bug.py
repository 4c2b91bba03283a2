"""Paths, renames, `accept`, and damage that must make no finding. The logs are synthetic."""
import json
import os
import random
import zlib

import pytest

from baselines import as_version_1
from synthetic import Run, checked, ctest, googletest, lsan, timed

BASE = ["--baseline", "base/results.json"]
HELPERS = "set_text<set_value<set_name"
OLD, OTHER = f"{HELPERS}<new_element", f"{HELPERS}<new_comment"
RSS = "profile.peak_rss_bytes"
GROWTH = f"rules: [{{metric: {RSS}, max_increase: 10%}}]\n"
CUTS = int(os.environ.get("CUTS", 100))


def suite(**stacks):
    """Each test leaks 64 bytes on its stack, which its own function and main end."""
    return ctest([Run(name, name, {f"{stack}<{name}@../tests/{name}.c<main@../tests/{name}.c": 64} if stack else {})
                  for name, stack in stacks.items()], "asan")


@pytest.mark.parametrize("old, new, status", [
    (OLD, OLD, 0),
    (OLD, OTHER, 1),
    (OLD, f"{OLD}<copy_tree", 1),
    (f"{HELPERS}<prime_test<load", f"{HELPERS}<prime_test<save", 1),
    (f"{HELPERS}<load@test_vectors.c", f"{HELPERS}<save@test_vectors.c", 1),
    ("open", "open", 0),
    ("open", "open<helper@../tests/util.c", 0),
    ("open", "open<reopen", 1),
    (f"{HELPERS}<value<load", f"{HELPERS}<value<array<value<object<value<load", 0),
    (f"{HELPERS}<value<load", f"{HELPERS}<value<array<value<dump", 1),
])
def test_a_path_decides_in_a_new_test(judge, old, new, status):
    judge(suite(old=old), out="base")
    outcome = judge(suite(old=old, new=new), *BASE, out="next")
    assert outcome.status == status and ("new reaches" in outcome.stdout) == (status == 0)
    assert outcome.status == 0 or outcome.findings[0]["where"][0]["subject"] == "new"
    assert judge(suite(old=old, new=new), "--baseline", "next/results.json").status == status
    # The stored paths do the same once the old test is gone.
    assert judge(suite(new=new), *BASE).status == status


def driving(*processes, tries=("pass",)):
    """One test that starts a process for each of these leaks."""
    files = ctest([Run("spec", "spec", {}, tries)], "plain")
    reports = "".join(checked(pid) + lsan(leaks, pid) for pid, leaks in enumerate(processes, 50))
    return {name: text.replace("checking\n", reports) for name, text in files.items()}


@pytest.mark.parametrize("later, status", [
    (driving({OLD: 32}, {OLD: 8}, {}), 0),
    (driving({}, {OLD: 8}, {OLD: 32}), 0),
    (driving({OLD: 32}, {OLD: 8}, {}, tries=("fail", "pass")), 0),
    (driving({OLD: 32}, {OLD: 16}, {}), 1),
    (driving({OLD: 32}, {OLD: 8}, {OTHER: 8}), 1),
])
def test_the_worst_process_of_a_test_hides_no_other(judge, later, status):
    judge(driving({OLD: 32}, {OLD: 8}, {}), "--accept", out="base")
    outcome = judge(later, *BASE, out="next")
    assert outcome.status == status == judge(later, "--baseline", "next/results.json").status
    assert ("processes of spec together" in " ".join(outcome.stdout.split())) == status


def test_a_baseline_without_a_tests_sum_learns_it(judge, memgate):
    logs, more = driving({OLD: 32}, {OLD: 8}, {}), driving({OLD: 32}, {OLD: 16}, {})
    results = judge(logs, "--accept").results
    del results["accepted"]["findings"][0]["in"][0]["all_in_try"]
    memgate.write("base/results.json", json.dumps(results))
    assert judge(driving({OLD: 32}, {OLD: 32}, {OLD: 8}), *BASE).status == 1
    assert judge(logs, *BASE, out="next").status == 0
    assert judge(more, "--baseline", "next/results.json").status == 1


def test_a_grown_leak_shows_its_case_and_the_path_that_is_not_accepted(judge):
    def log(**leaks):
        return googletest(["S.A", "S.B", "S.C"]) + lsan(
            {f"{stack}<S_{case}_Test::TestBody()<main": size for case in leaks for stack, size in leaks[case].items()})

    judge(log(A={OLD: 640}, B={OLD: 64}), out="base")
    outcome = judge(log(A={OLD: 640}, B={OLD: 64, f"{OLD}<copy_tree": 8}), *BASE)
    assert (outcome.status, outcome.findings[0]["where"][0]["subject"]) == (1, "S.B")
    assert "the baseline lacks: copy_tree, S_B_Test::TestBody (app.c:4)." in " ".join(outcome.stdout.split())


@pytest.mark.parametrize("folder, status", [("api_test", 0), ("unit-tests", 0), ("contest", 1), ("test_vectors", 1)])
def test_the_last_word_of_a_folder_marks_test_code(judge, folder, status):
    def run(name):
        return Run(name, name, {f"{OLD}<{name}@../{folder}/{name}.c<main@../{folder}/{name}.c": 64})

    judge(ctest([run("old")], "asan"), out="base")
    assert judge(ctest([run("old"), run("new")], "asan"), *BASE).status == status


def test_a_crash_is_not_laid_on_the_case_that_had_a_leak(judge):
    judge(googletest(["S.A", "S.B"], {"S.A": 8}), out="base")
    outcome = judge(googletest(["S.A", "S.B"]).partition("[       OK ] S.B")[0], *BASE)
    assert outcome.status == 3 and "unchecked" in outcome.stdout and "S.A" not in outcome.stdout


def test_a_stack_that_was_cut_compares_as_far_as_it_goes(judge):
    judge(suite(old=f"{OLD}<parse<load"), out="base")
    for stack, status in [(OLD, 0), (f"{OLD}<parse", 0), (f"{OLD}<print", 1)]:
        assert judge(ctest([Run("new", "new", {stack: 64})], "asan"), *BASE).status == status


def test_a_new_case_is_a_new_test(judge):
    def log(*cases):
        return googletest([f"S.{name}" for name, _ in cases]) + lsan(
            {f"{stack}<S_{name}_Test::TestBody()<testing::Test::Run()<main": 64 for name, stack in cases})

    judge(log(("A", OLD)), out="base")
    assert [judge(log(("A", OLD), ("B", stack)), *BASE).status for stack in (OLD, OTHER)] == [0, 1]


def test_a_path_decides_in_a_log_that_names_no_test(judge):
    def logs(*stacks):
        return ctest([Run(f"t{n}", f"t{n}", {f"{it}<main": 64}) for n, it in enumerate(stacks)], "log_path")

    judge(logs(OLD), out="base")
    assert judge(logs(OLD, OLD), *BASE).status == 0
    outcome = judge(logs(OLD, OTHER), *BASE)
    assert [(it["status"], it["bytes"]) for it in outcome.findings] == [("new", 64)]


def test_a_leak_check_counts_for_each_process(judge):
    def script(*outputs):
        return {name: text.replace(checked(100), "".join(outputs)) for name, text in suite(t="").items()}

    judge(script(checked(1), lsan({OLD: 8}, 1), checked(2)), out="base")
    for logs, status, standing in [(script(checked(2)), 3, "unchecked"), (script(checked(1), checked(2)), 0, "fixed")]:
        outcome = judge(logs, *BASE)
        assert (outcome.status, list(outcome.statuses.values())) == (status, [standing])
    apart = ctest([Run("a", "a", {OLD: 8}), Run("b", "b"), Run("c", "c")], "log_path")
    judge(apart, out="base")
    del apart["asan.100"]
    assert judge(apart, *BASE).problems == ["missing"]


def test_accepting_keeps_what_a_failed_test_may_have_had_in_a_log_that_names_none(judge):
    judge(whole := ctest([Run("a", "a", {OLD: 8}), Run("b", "b")], "log_path"), out="base")
    judge(ctest([Run("a", "a", {}, ("fail",)), Run("b", "b")], "log_path"), *BASE, "--accept", out="base")
    assert judge(whole, *BASE).status == 0


def test_a_new_test_that_may_have_died_is_named(judge):
    log = ctest([Run("serve", "serve", {}, ("hang",))], "asan")["Testing/Temporary/LastTest.log"]
    assert "serve" in judge(log).check("unknown ends")["message"]


def test_the_policy_names_more_test_code(judge):
    judge(suite(old=OLD), out="base")
    logs = suite(old=OLD, new=f"{OLD}<drive@../checks/drive.c")
    assert [judge(logs, *BASE, policy=policy).status for policy in ("", "test_code: checks/*", "test_code: [drive]")] \
        == [1, 0, 0]


def test_a_checkout_below_a_folder_named_tests_is_not_all_test_code(judge):
    def moved(files):
        return {name: text.replace("src/../tests/", "/ci/tests/app/test/").replace(" src/", " /ci/tests/app/src/")
                for name, text in files.items()}

    judge(moved(suite(old=OLD)), out="base")
    assert [judge(moved(suite(old=OLD, new=stack)), *BASE).status for stack in (OLD, OTHER)] == [0, 1]


@pytest.mark.parametrize("version", [1, 2])
def test_older_baselines_have_the_paths_that_their_tests_show(judge, memgate, version):
    accepted = judge(suite(old=OLD, short="open"), out="base").results["accepted"]
    for finding in accepted["findings"]:
        del finding["paths"]
    accepted["subjects"] = [{key: it[key] for key in ("test", "command")} for it in accepted["subjects"]]
    baseline = as_version_1(memgate, "base/results.json") if version == 1 else memgate.write(
        "2.json", json.dumps({"format": "memgate-baseline", "version": 2, "accepted": accepted}))
    assert [judge(suite(old=OLD, short="open", new=stack), "--baseline", baseline).status
            for stack in (OLD, "open", OTHER)] == [0, 0, 1]


def test_a_suppression_that_names_a_wrapper_in_its_title_still_matches(judge):
    logs = lsan({"app_malloc<parse<load<main": 8, "app_malloc<parse<save<main": 4})
    assert '"Leak in parse, called by load"' in judge(logs).check("findings.leak")["message"]
    assert judge(logs, policy="suppress: [{match: Leak in app_malloc, reason: x}]").status == 0


def test_only_its_command_makes_a_test_a_rename(judge):
    judge(ctest([Run("old", "t a", {OLD: 10}), Run("big", "t b", {OLD: 90})], "asan"), out="base")
    for command, size, status in [("t a", 10, 0), ("t a", 11, 1), ("t z", 90, 0), ("t z", 91, 1)]:
        outcome = judge(ctest([Run("new", command, {OLD: size}), Run("big", "t b", {OLD: 90})], "asan"), *BASE)
        assert (outcome.status, outcome.results["gone_subjects"]) == (status, [] if command == "t a" else ["old"])


def test_a_renamed_test_hands_on_no_figure_above_its_own(judge):
    def logs(name, kib):
        return ctest([Run(name, "t")], "asan") | {"time.txt": timed("./t", kib)}

    judge(logs("old", 90000), out="base")
    assert judge(logs("new", 1000), *BASE, policy=GROWTH, out="base").status == 0
    assert judge(logs("new", 90000), *BASE, policy=GROWTH).status == 1


@pytest.mark.parametrize("name", ["index", "it's [1], a: #b"])
def test_the_printed_entry_accepts_a_rise_once(judge, name):
    def logs(kib):
        return ctest([Run(name, "t")], "asan") | {"time.txt": timed("./t", kib)}

    judge(logs(10000), out="base")
    (entry,) = judge(logs(20000), *BASE, policy=GROWTH).check(f"{RSS} increase")["accept_entries"]
    policy = f"{GROWTH}accept:\n  - {entry}\n"
    assert judge(logs(30000), *BASE, policy=policy).status == 1
    raised = judge(logs(20000), *BASE, policy=policy, out="base")
    assert raised.status == 0 and raised.check("accepted rise")["kind"] == "notice"
    assert "no longer needed" in judge(logs(20000), *BASE, policy=policy).stdout
    assert judge(logs(20000), *BASE, policy=GROWTH).status == 0


def test_an_entry_is_no_limit_and_accepts_no_finding(judge):
    entry = "accept: [{metric: %s, up_to: 1 GiB, reason: x}]"
    assert judge(timed("./t", 2000), "--max", f"{RSS}=1MiB", policy=entry % RSS).status == 1
    refused = judge("fine\n", policy=entry % "leaks.bytes")
    assert refused.status == 2 and "memgate.yml:1" in refused.stderr


def test_a_smaller_rise_than_ignore_below_passes(judge):
    judge(timed("./t", 1000), out="base")
    policy = f"rules: [{{metric: {RSS}, max_increase: 10%, ignore_below: 1 MiB}}]"
    assert [judge(timed("./t", kib), *BASE, policy=policy).status for kib in (2023, 2024)] == [0, 1]
    words = judge(timed("./t", 3000), *BASE, policy=policy).stdout.split()
    assert "(1000 KiB plus 1 MiB, its ignore_below)" in " ".join(words)


@pytest.mark.parametrize("subjects, status", [
    ("['*', '!big*']", 0), ("'!big*'", 0), ("['!big*', big_two]", 1), ("[big_two, '!big*', small]", 0), ("[]", 2)])
def test_the_last_glob_that_matches_decides(judge, subjects, status):
    logs = timed("./small", 10) + timed("./big_one", 9000) + timed("./big_two", 9000)
    policy = f"rules: [{{metric: {RSS}, max: 1 MiB, each: true, subjects: {subjects}}}]"
    assert judge(logs, policy=policy).status == status


@pytest.mark.parametrize("layout", ["asan", "valgrind", "log_path"])
def test_accepted_logs_that_are_cut_anywhere_are_incomplete(memgate, layout):
    leaks = {f"{OLD}<main": 640, "set_text<set_value<main": 8, f"{OTHER}<load<main": 64, "main": 1}
    files = ctest([Run("one", "t 1", leaks), Run("two", "t 2", {f"{OLD}<main": 16})], layout)
    for name, text in files.items():
        packer = zlib.compressobj(0, wbits=31)
        files[name] = packer.compress(text.encode()) + packer.flush()
        memgate.write(f"logs/{name}.gz", files[name])
    assert memgate.check("logs", "--accept", out="base").status == 0
    rng = random.Random(layout)
    for name in rng.choices(list(files), [len(packed) for packed in files.values()], k=CUTS):
        length = rng.randrange(1, len(files[name]))
        memgate.write(f"logs/{name}.gz", files[name][:length])
        outcome = memgate.check("logs", "--format", "json", *BASE)
        assert outcome.status == 3 and set(outcome.statuses.values()) <= {"known", "unchecked"}, (name, length)
        memgate.write(f"logs/{name}.gz", files[name])
