"""The rules of docs/policy.md, each on both sides of its limit."""
import json

import pytest

from harness import FIXTURES, fixture, kill_line, leak_report
from packing import gz
from synthetic import checked

ERROR = fixture("sanitizer/use-after-free.log").decode()
CUT = gz(b"ordinary\n" * 100)[:-6]
BASE = ["--baseline", "base/results.json"]


def test_every_finding_fails_but_notes(judge):
    for log in (leak_report(parse=1), kill_line(), ERROR):
        assert judge(log).status == 1
    noted = judge(fixture("memscope/clean.csv"))
    assert noted.status == 0 and [finding["kind"] for finding in noted.findings] == ["note"]


def test_only_new_and_grown_findings_fail(judge):
    judge(leak_report(same=10, grows=10, goes=10), out="base")
    assert judge(leak_report(same=10, grows=9), *BASE).status == 0
    outcome = judge(leak_report(same=10, grows=11, comes=1), *BASE)
    assert outcome.statuses == {"Leak in same": "known", "Leak in grows": "grown", "Leak in comes": "new",
                                "Leak in goes": "fixed"}
    assert outcome.status == 1 and outcome.findings[0]["baseline"]["bytes"] == 10


@pytest.mark.parametrize("tolerance, most", [("10%", 1100), ("1 KiB", 2024)])
def test_tolerance(judge, tolerance, most):
    judge(leak_report(parse=1000), out="base")
    statuses = [judge(leak_report(parse=size), *BASE, policy=f"tolerance: {tolerance}").status
                for size in (most, most + 1)]
    assert statuses == [0, 1]


def test_growth_is_of_the_worst_process_but_of_all_ooms(judge):
    def status(logs):
        return judge(logs, *BASE, "--allow", "inconclusive").status

    judge(leak_report(parse=10) + ERROR + kill_line(1), out="base")
    more_tests = {"a.log": leak_report(parse=10) + leak_report(8, parse=10) + ERROR, "b.log": ERROR + kill_line(2)}
    assert status(more_tests) == 0
    assert status(more_tests | {"c.log": kill_line(3)}) == 1
    assert status(ERROR + ERROR) == 0
    assert status(leak_report(parse=11) + leak_report(8, parse=1)) == 1


def test_a_budget_excuses_only_its_own_findings(judge):
    budget = ["--max", "leaks.bytes=1KiB"]
    assert judge(leak_report(a=1000, b=24), *budget).status == 0
    over = judge(leak_report(a=1000, b=25), *budget)
    assert over.status == 1 and all(words in over.check("leaks.bytes")["message"]
                                    for words in ("1,025 bytes", "1,024 bytes", "Leak in a", "logs/a.log"))
    assert judge(leak_report(a=1) + ERROR, *budget).status == 1
    assert judge(leak_report(a=1) + kill_line(), *budget).status == 1
    assert judge(leak_report(a=1), "--max", "kernel.leaked_bytes=1KiB").status == 1
    assert judge(fixture("memscope/leaking-steps.csv"), "--max", "memscope.leaked_bytes=1GB").status == 1


def test_a_warning_level_excuses_nothing(judge):
    assert judge(leak_report(a=1), policy="rules: [{metric: leaks.bytes, warn: 1 KiB}]").status == 1
    both = judge(leak_report(a=11), policy="rules: [{metric: leaks.bytes, warn: 10, max: 1 kb}]")
    assert (both.status, both.check("leaks.bytes")["status"]) == (0, "warn")


def test_a_scoped_budget_stays_in_its_scope(judge):
    policy = "rules: [{metric: oom.events, sources: '**/stress/**', max: 1}]"
    assert judge({"stress/a.log": kill_line(1)}, policy=policy).status == 0
    assert judge({"stress/a.log": kill_line(1) + kill_line(2)}, policy=policy).status == 1
    assert judge({"stress/a.log": kill_line(1), "unit/b.log": kill_line(2)}, policy=policy).status == 1


@pytest.mark.parametrize("increase, most", [("5%", 1050), ("24B", 1024), ("0", 1000)])
def test_an_increase_is_a_budget_too(judge, increase, most):
    judge(leak_report(a=1000), out="base")
    statuses = [judge(leak_report(b=size), *BASE, "--max-increase", f"leaks.bytes={increase}").status
                for size in (most, most + 1)]
    assert statuses == [0, 1]


def test_suppressed_findings_leave_the_metrics(judge):
    log = leak_report(glInit=100, parse=1)
    fingerprint = judge(log).findings[1]["fingerprint"]
    policy = "suppress:\n- {match: 'gl*', reason: driver}\n"
    outcome = judge(log, policy=policy)
    assert (outcome.status, outcome.metrics["leaks.bytes"], outcome.statuses["Leak in glInit"]) == (1, 1, "suppressed")
    assert judge(log, policy=policy + f"- {{fingerprint: '{fingerprint}', reason: known}}").status == 0


@pytest.mark.parametrize("scope", ["", ", sources: a.log"])
def test_a_new_suppression_is_no_room_to_grow(judge, scope):
    rule = f"rules: [{{metric: leaks.bytes, max_increase: 0{scope}}}]\n"
    judge(leak_report(glInit=100, parse=1), "--accept", policy=rule, out="base")
    policy = rule + "suppress: [{match: 'gl*', reason: driver}]"
    assert [judge(leak_report(glInit=10, parse=size), *BASE, policy=policy).status for size in (1, 2)] == [0, 1]


def test_a_suppression_takes_nothing_from_a_scope_it_was_not_in(judge):
    rule = "rules: [{metric: leaks.bytes, max_increase: 0, sources: b.log}]\n"
    logs = {"a.log": leak_report(glInit=100), "b.log": leak_report(parse=100)}
    judge(logs, "--accept", policy=rule, out="base")
    logs["b.log"] += leak_report(8, glInit=100)
    assert judge(logs, *BASE, policy=rule + "suppress: [{match: 'gl*', reason: driver}]").status == 0


def test_the_printed_lines_suppress(judge):
    lines = judge(leak_report(a=1)).stdout.splitlines()
    (hint,) = [line[line.index("suppress:"):] for line in lines if "suppress:" in line]
    assert judge(leak_report(a=1), policy=hint).status == 0


def test_suppressions_expire_and_are_reported_when_idle(judge):
    policy = "suppress: [{match: '*parse*', reason: later, until: %s}]"
    assert judge(leak_report(parse=1), policy=policy % "2999-01-01").status == 0
    expired = judge(leak_report(parse=1), policy=policy % "2020-01-01")
    assert expired.status == 1 and "expired" in expired.check("suppression *parse*")["message"]
    assert "unused" in judge("fine\n", policy=policy % "2999-01-01").check("suppression *parse*")["message"]


@pytest.mark.parametrize("options, policy, status", [
    (["--max", "valgrind.definitely_lost_bytes=0"], "", 3),
    (["--max", "tizenrt.leaked_bytes=0"], "", 3),
    (["--max", "tizenrt.failures=0", "--max", "sanitizer.leaked_bytes=0", "--max", "valgrind.errors=0"], "", 0),
    (["--require", "valgrind"], "", 3),
    (["--require", "valgrind", "--allow", "missing"], "", 0),
    (["--require", "memscope"], "", 0),
    (["--require", "sanitizer"], "", 3),
    (["--require", "kernel"], "", 2),
    ([], "require: [{sources: '*.log', at_least: 1}]", 0),
    ([], "require: [{sources: '*.log', at_least: 2}]", 3),
])
def test_evidence_must_be_there(judge, options, policy, status):
    assert judge(fixture("memscope/clean.csv"), *options, policy=policy).status == status


def test_tools_and_logs_of_the_baseline_are_expected(judge):
    judge({"a.xml": fixture("valgrind/clean.xml"), "b.log": "fine\n"}, out="base")
    assert judge({"a.log": "fine\n", "b.log": "fine\n"}, *BASE).problems == ["missing"]
    fewer = judge(fixture("valgrind/clean.log"), *BASE)
    assert (fewer.status, fewer.check("baseline logs")["status"]) == (0, "warn")


def test_a_tool_that_joins_later_is_expected_too(judge):
    judge("fine\n", out="first")
    judge(fixture("valgrind/clean.xml"), "--baseline", "first/results.json", out="base")
    assert judge("fine\n", *BASE).problems == ["missing"]


def test_regressions_never_become_the_baseline(judge):
    judge(leak_report(old=100), out="base")
    for log, statuses in [(leak_report(old=100, new=1), [1, 1]), (leak_report(old=108), [0, 0])]:
        assert [judge(log, *BASE, policy="tolerance: 10%", out="base").status for _ in statuses] == statuses
    assert judge(leak_report(old=116), *BASE, policy="tolerance: 10%").status == 1
    assert judge(leak_report(old=116), *BASE, "--write-baseline", "more.json").status == 1
    assert judge(leak_report(old=116), "--baseline", "more.json").status == 0


def test_fixed_and_suppressed_findings_are_not_accepted(judge):
    judge(leak_report(fixed=1, hidden=1, stays=1), policy="suppress: [{match: hidden, reason: x}]", out="base")
    assert judge(leak_report(hidden=1, stays=1), *BASE, out="base").statuses["Leak in hidden"] == "new"
    assert judge(leak_report(fixed=1, stays=1), *BASE).statuses["Leak in fixed"] == "new"


def test_a_run_with_a_problem_proves_nothing(judge, memgate):
    judge(leak_report(old=1), out="base")
    outcome = judge(CUT, *BASE, "--write-baseline", "new.json", out="next")
    assert (outcome.status, outcome.statuses) == (3, {"Leak in old": "unchecked"})
    assert not (memgate.folder / "new.json").exists()
    assert judge(leak_report(old=1), "--baseline", "next/results.json").status == 0
    assert judge(CUT, *BASE, "--allow", "truncated").statuses == {"Leak in old": "unchecked"}
    assert judge({"a.log": checked(), "b.gz": CUT}, *BASE, "--allow", "truncated").statuses == {"Leak in old": "fixed"}
    judge(CUT, out="base")
    assert judge("fine\n", *BASE).status == 2


def test_an_allowance_has_a_kind_and_a_scope(judge):
    policy = "allow: [{problem: truncated, sources: 'child-*'}]"
    assert judge({"child-1.gz": CUT}, policy=policy).status == 0
    assert judge({"parent.gz": CUT}, policy=policy).status == 3
    assert judge({"child-1.gz": CUT}, "--allow", "limit").status == 3


def test_a_shard_judges_only_what_it_sees(judge):
    judge(fixture("valgrind/faults.log"), out="base")
    shard = judge("fine\n", *BASE, "--shard", "1/2", "--require", "valgrind")
    assert (shard.status, shard.findings) == (0, [])
    assert judge("fine\n", "--shard", "1/2", "--write-baseline", "new.json").status == 2


def test_baselines_must_be_there_and_ours(judge, memgate):
    written = judge(leak_report(a=1), out="base").results
    memgate.write("base.gz", gz(json.dumps(written).encode()))
    assert judge(leak_report(a=1), "--baseline", "base.gz").status == 0
    for text in ("{}", "", json.dumps(written | {"version": 99}), json.dumps(written)[:-9]):
        assert judge("fine\n", "--baseline", memgate.write("bad.json", text), "--baseline-optional").status == 2
    increase = ["--max-increase", "leaks.bytes=0"]
    assert judge("fine\n", "--baseline", "absent.json").status == judge("fine\n", *increase).status == 2
    first = judge("fine\n", "--baseline", "absent.json", "--baseline-optional", *increase)
    assert (first.status, first.check("leaks.bytes increase")["status"]) == (0, "warn")
    lacking = judge(fixture("memscope/clean.csv"), *BASE, "--max-increase", "memscope.peak_used_bytes=1%")
    assert "lacks" in lacking.check("memscope.peak_used_bytes increase")["message"]


def test_history_keeps_the_last_90_runs(judge, memgate):
    results = judge("fine\n", "--label", "last", out="base").results
    results["history"] = [{"label": str(n), "verdict": "pass", "metrics": {"leaks.bytes": n}} for n in range(90)]
    memgate.write("base/results.json", json.dumps(results))
    history = judge("fine\n", *BASE).results["history"]
    assert [run["label"] for run in history] == [*map(str, range(1, 90)), "last"]


@pytest.mark.parametrize("policy, line, words", [
    ("rule: []", 1, "'rules'"),
    ("rules:\n- metric: leaks.byte\n  max: 1", 2, "'leaks.bytes'"),
    ("rules:\n- metric: leaks.bytes\n  mx: 1", 3, "'max'"),
    ("rules:\n- metric: leaks.bytes\n  max: 1 MiBs", 3, "'MiB'"),
    ("rules:\n- metric: oom.events\n  max: 1 MiB", 3, ""),
    ("rules:\n- metric: leaks.bytes", 2, "max"),
    ("tolerance: 1%\ntolerance: 2%", 2, "twice"),
    ("suppress:\n- match: x", 2, "reason"),
    ("suppress:\n- {match: x, reason: y, until: 2027-02-30}", 2, ""),
    ("allow: [trunctaed]", 1, "'truncated'"),
    ("analyzers:\n  memscope: {skip_step: 1}", 2, "'skip_steps'"),
    ("analyzers:\n  valgrind: {leak_kinds: [definit]}", 2, "'definite'"),
    ("rules:\n\t- x", 2, ""),
    ("analyzers:\n  sanitizer:\n    fail_on: [race]\n      accept: []", 4, "indentation"),
    ("rules:\n- {metric: leaks.bytes, max: 1, ignore_below: 1}", 2, "max_increase"),
    ("accept:\n- {metric: profile.peak_rss_bytes, up_to: 1 MiB}", 2, "reason"),
])
def test_policy_mistakes_name_their_line(judge, policy, line, words):
    outcome = judge("fine\n", policy=policy)
    assert outcome.status == 2 and f"memgate.yml:{line}" in outcome.stderr and words in outcome.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_as_windows_saves_it(judge, encoding):
    policy = "rules:\r\n  - metric: leaks.bytes\r\n    max: 1 kb\r\n".encode(encoding)
    assert judge(leak_report(a=1), policy=policy).status == 0


# What later versions word in another way.
REWRITTEN = ("occurrences", "overrules", "tests", "observations")


def is_kept(old, new):
    """Whether `new` has all that `old` has. It may have more keys."""
    if isinstance(old, dict):
        return all(key in new and is_kept(old[key], new[key]) for key in old if key != "since_run")
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_kept, old, new))
    return old == new


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("stored/*")), ids=lambda path: path.name)
def test_stored_files_of_every_version_open_whole(memgate, folder):
    stored = json.loads((folder / "results.json").read_text())
    for baseline in ("results.json", "baseline.json"):
        merged = memgate.merge(folder / "results.json", "--baseline", folder / baseline, "--allow", "inconclusive")
        assert merged.status == 0 and merged.has(stored["metrics"])
        assert is_kept(stored["findings"], merged.findings)
        assert is_kept([{key: source[key] for key in source if key not in REWRITTEN}
                        for source in stored["sources"]], merged.results["sources"])
        assert [it["name"] for it in merged.results["subjects"]] == [it["name"] for it in stored["subjects"]] \
            if "subjects" in stored else merged.subjects
    logs = [FIXTURES / source["name"] for source in stored["sources"]]
    again = memgate.check(*logs, "--baseline", folder / "baseline.json")
    assert set(again.statuses.values()) == {"known"}
    assert memgate.check(FIXTURES / "kernel/clean.log", "--policy", folder / "memgate.yml", "--allow", "missing",
                         "--baseline", folder / "baseline.json").status == 0


def test_a_policy_with_the_other_ending_is_not_passed_over(memgate):
    memgate.write("memgate.yaml", "require: [valgrind]")
    assert memgate.check_text("fine\n").status == 2
