"""The action's baseline, through the events of a repository's life."""
import base64
import gzip
import hashlib
import json

import pytest

from github_project import GitHubProject
from harness import ROOT, leak_report
from project import BREAKS, CLEAN, FAILS, NEW, OLD, PASSES

INCREASE_RULE = {"memgate.yml": "rules: [{metric: leaks.bytes, max_increase: 0}]\n"}


@pytest.fixture
def project(tmp_path, tools):
    return GitHubProject(tmp_path, tools)


@pytest.fixture
def adopted(project):
    """Main has an old leak, which is accepted in the cache."""
    project.commit(OLD)
    assert project.accept().outcome == PASSES
    return project


def test_an_old_project_accepts_once_and_then_blocks_new_leaks(project):
    first = project.push(OLD, INCREASE_RULE)
    assert (first.outcome, project.saved) == (FAILS, 0) and "by hand on main, with accept ticked" in first.summary
    assert project.accept().outcome == PASSES
    assert project.pull_request().outcome == PASSES
    assert project.store.get("outputs") == {
        "verdict": "pass", "leaked-bytes": "100", "new-findings": "0", "report-folder": "memgate-report"}
    blocked = project.pull_request(NEW)
    assert (blocked.outcome, project.saved) == (FAILS, 1) and "Leak in new" in blocked.log


def test_a_regression_on_main_fails_until_it_is_accepted(adopted):
    assert adopted.push(NEW).outcome == FAILS
    again = adopted.push()
    assert again.outcome == FAILS
    (fingerprint,) = [finding["fingerprint"] for finding in again.results["findings"] if finding["status"] == "new"]
    assert adopted.accept(fingerprint).outcome == PASSES
    later = adopted.push()
    assert later.outcome == PASSES and len(later.results["history"]) == 4


@pytest.mark.parametrize("policy", [{}, INCREASE_RULE], ids=["findings", "increase"])
def test_a_cache_that_is_down_passes_no_regression_and_loses_nothing(adopted, policy):
    adopted.commit(files=policy)
    adopted.store.set("cache-is-down", True)
    adopted.store.set("only-contents-are-readable", True)
    assert adopted.pull_request(NEW).outcome == FAILS
    assert adopted.push(NEW).outcome == FAILS
    assert adopted.push(CLEAN).outcome == PASSES
    adopted.store.set("cache-is-down", False)
    assert adopted.saved == 1 and adopted.push(OLD).outcome == PASSES


def test_an_evicted_baseline_is_not_replaced_by_a_regression(project):
    assert (project.push().outcome, project.saved) == (PASSES, 1)
    project.lose_results()
    assert [project.push(OLD).outcome for _ in range(2)] == [FAILS, FAILS]
    assert (project.push(CLEAN).outcome, project.saved) == (PASSES, 1)


def test_a_refused_upload_changes_no_verdict(project):
    project.store.set("quota-is-full", True)
    assert (project.push().passed, project.saved) == (True, 1)
    assert not project.push(OLD).passed and project.store.get("outputs")["verdict"] == "fail"


def test_an_evicted_baseline_comes_back_from_the_branchs_own_copy(adopted):
    late = adopted.push(wait=True)
    assert adopted.push().outcome == PASSES
    *_, copy, _ = adopted.store.get("artifacts")
    forged = adopted.store.folder / "forged"
    forged.mkdir()
    (forged / "results.json").write_text(adopted.baseline_of(NEW)["memgate-baseline.json"])
    for origin in ({"head_repository_id": 2}, {"head_branch": "topic"}):
        run = copy["workflow_run"] | origin | {"id": adopted.new_id()}
        adopted.store.append("artifacts", copy | {"folder": str(forged), "workflow_run": run})
    adopted.store.set("cache", [])
    assert [adopted.pull_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    assert (late().outcome, adopted.saved) == (PASSES, 0)
    assert (adopted.push().outcome, adopted.saved) == (PASSES, 1)


@pytest.mark.parametrize("evicted", [False, True])
def test_an_old_accept_that_is_run_again_brings_no_leak_back(project, evicted):
    project.commit(OLD)
    accept = project.accept(wait=True)
    assert accept().outcome == project.push(CLEAN).outcome == PASSES
    if evicted:
        project.lose_results()
    assert "accepts nothing" in accept().log
    assert project.pull_request(OLD).outcome == FAILS


def test_runs_that_finish_late_are_judged_by_their_own_base_and_save_nothing(adopted):
    late, accept = [adopted.push(wait=True)], adopted.accept(wait=True)
    assert adopted.push().outcome == PASSES
    late.append(adopted.pull_request(wait=True))
    regression = adopted.pull_request(NEW, wait=True)
    assert adopted.push(CLEAN).outcome == PASSES
    saved = adopted.saved
    assert [run().outcome for run in [*late, regression]] == [PASSES, PASSES, FAILS]
    assert "accepts nothing" in accept().log
    assert adopted.saved == saved and adopted.pull_request(OLD).outcome == FAILS


def test_a_run_that_is_overtaken_during_its_gate_saves_nothing(adopted):
    early = adopted.push(wait=True)
    adopted.push(CLEAN)
    *before, fix = adopted.store.get("cache")
    adopted.store.set("cache", before)
    adopted.store.set("saved-during-the-gate", [fix])
    assert early().outcome == PASSES
    assert adopted.pull_request(OLD).outcome == FAILS


@pytest.mark.parametrize("only_contents, commits_between", [(True, 0), (True, 6), (False, 20)])
def test_older_results_that_were_saved_last_bring_no_leak_back(project, only_contents, commits_between):
    project.store.set("only-contents-are-readable", only_contents)
    project.commit(NEW)
    assert project.accept().outcome == project.push(OLD).outcome == PASSES
    project.store.set("cache", project.store.get("cache")[::-1])
    for _ in range(commits_between):
        project.commit()
    assert [project.pull_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    assert project.push(NEW).outcome == FAILS


def test_after_failed_tests_nothing_is_saved_or_accepted(adopted):
    broken = adopted.push(CLEAN, {"tests-fail": ""})
    assert not broken.passed and broken.verdict
    assert (adopted.accept().outcome, adopted.saved) == (BREAKS, 1)
    assert adopted.push(OLD, {"tests-fail": None}).outcome == PASSES


def test_a_branch_starts_from_main_and_accepts_only_for_itself(adopted):
    assert adopted.push(branch="release/1").outcome == PASSES
    adopted.commit(NEW, branch="release/1")
    assert adopted.accept(branch="release/1").outcome == adopted.pull_request(target="release/1").outcome == PASSES
    assert adopted.pull_request(NEW).outcome == FAILS


def test_a_protected_branch_that_lost_its_results_does_not_take_mains(adopted):
    of_main, create = adopted.store.get("cache"), adopted.push(branch="release/1", wait=True)

    def lose_the_branchs_results():
        adopted.lose_results()
        adopted.store.set("cache", of_main)

    assert create().outcome == PASSES
    lose_the_branchs_results()
    assert create().outcome == adopted.push(CLEAN, branch="release/1").outcome == PASSES
    lose_the_branchs_results()
    assert create().outcome == adopted.pull_request(OLD, target="release/1").outcome == FAILS
    assert adopted.push(OLD, branch="release/1").outcome == FAILS


def test_a_leak_that_only_an_unprotected_branch_fixed_stays_out_after_an_eviction(project):
    project.commit(NEW)
    assert project.accept().outcome == PASSES
    of_main = project.store.get("cache")
    assert project.push(OLD, branch="topic").outcome == PASSES
    project.store.set("cache", of_main)
    assert [project.pull_request(log, target="topic").outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    project.store.set("artifacts", [])
    assert project.pull_request(NEW, target="topic", env={"GITHUB_RETENTION_DAYS": 0}).outcome == FAILS
    project.store.set("only-contents-are-readable", True)
    blocked = project.push(NEW, branch="topic")
    assert blocked.outcome == FAILS and "That needs 'actions: read'" in blocked.log


def test_a_new_branch_inherits_nothing_from_a_deleted_one_of_its_name(adopted):
    assert adopted.push(branch="topic").outcome == adopted.push(CLEAN).outcome == PASSES
    adopted.git("branch", "-D", "topic")
    assert adopted.push(OLD, branch="topic").outcome == FAILS


def test_a_request_into_an_unprotected_branch_compares_with_main(adopted):
    adopted.commit(branch="topic")
    assert [adopted.pull_request(log, target="topic").outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    adopted.store.set("api-is-down", True)
    assert adopted.pull_request(target="topic").outcome == FAILS


def test_a_pull_request_can_neither_accept_nor_plant_results(adopted):
    assert adopted.pull_request(NEW, inputs={"accept": True}).outcome == BREAKS
    adopted.lose_results()
    accepted = adopted.baseline_of(NEW)
    job = adopted.pull_request(NEW, accepted | {".memgate-last/results.json": accepted["memgate-baseline.json"]})
    assert job.outcome == FAILS and "memgate-baseline.json" in job.summary[:600]


def test_results_that_a_request_saved_earlier_do_not_judge_it(adopted):
    (entry,) = adopted.store.get("cache")
    adopted.store.append("cache", entry | {"scope": "refs/pull/1/merge"})
    job = adopted.pull_request()
    assert job.outcome == BREAKS and "Delete the cache entries of refs/pull/1/merge" in job.log


def test_the_merge_queue_is_gated_and_saves_nothing(adopted):
    event = {"merge_group": {"base_sha": adopted.git("rev-parse", "main"), "base_ref": "refs/heads/main"}}
    outcomes = [adopted.start("merge_group", adopted.propose(log)[1], "gh-readonly-queue/main/pr-1", event).outcome
                for log in (OLD, NEW)]
    assert (outcomes, adopted.saved) == ([PASSES, FAILS], 1)


@pytest.mark.parametrize("event", ["issue_comment", "repository_dispatch"])
def test_a_run_that_checks_out_a_request_neither_saves_nor_uploads(adopted, event):
    adopted.edit_pipeline("  merge_group:", f"  {event}:")
    adopted.commit()
    job = adopted.start(event, adopted.git("rev-parse", "main"), "main", token="writer", inputs={"sarif": True},
                        env={"CHECK_OUT": adopted.propose(CLEAN)[1]})
    assert (job.outcome, adopted.saved, adopted.store.get("sarifs")) == (PASSES, 1, None)


def test_a_committed_baseline_is_the_merge_parents_whoever_owns_the_checkout(project):
    stale = project.commit(NEW, project.baseline_of(NEW))
    project.commit(OLD, project.baseline_of(OLD))
    assert project.pull_request(base_sha=stale).outcome == PASSES
    job = project.pull_request(NEW, project.baseline_of(NEW) | {"memgate.yml": "tolerance: 1%\n"}, base_sha=stale)
    assert job.outcome == FAILS and all(name in job.summary[:600] for name in ("memgate.yml", "memgate-baseline.json"))
    without_git = project.pull_request(NEW, project.baseline_of(NEW), env={"WITHOUT_GIT": "1"})
    assert without_git.outcome == BREAKS and "install git" in without_git.log


def test_a_committed_baseline_gets_trends_and_can_be_tightened(project):
    first, job = project.push(NEW, project.baseline_of(NEW)), project.push(OLD)
    assert first.outcome == job.outcome == PASSES and "tighten" in job.summary
    assert job.results["history"][-1]["label"] == first.results["label"]
    assert project.accept().outcome == BREAKS


def test_results_that_the_first_release_cached_are_still_the_baseline(project):
    digest = hashlib.sha256(b"gate\nmain\n").hexdigest()[:16]
    entry = project.store.folder / f"cache/memgate-{digest}-1-1"
    entry.mkdir(parents=True)
    (entry / "results.json").write_bytes((ROOT / "fixtures/stored/1/results.json").read_bytes())
    project.store.set("cache", [{"scope": "refs/heads/main", "key": entry.name}])
    assert project.pull_request(NEW).results["baseline"] == "used"


def test_inputs_are_data_and_every_bad_status_fails(project):
    job = project.push(inputs={"paths": '$(touch "$STORE/hit")', "args": '; touch "$STORE/hit"'})
    assert job.outcome == BREAKS and project.store.get("outputs")["verdict"] == "error"
    assert not (project.store.folder / "hit").exists()
    assert (project.push(inputs={"args": "--require valgrind"}).outcome, project.saved) == ((False, "incomplete"), 0)


def test_shards_leave_the_verdict_to_merge(project):
    project.commit(NEW)
    assert all(project.push(inputs={"shard": f"{index}/2"}).passed for index in (1, 2))
    shards = f"{project.store.folder}/*/memgate-gate-shard-*/results.json"
    job = project.push(inputs={"command": "merge", "paths": shards})
    assert (job.outcome, job.results["metrics"]["leaks.bytes"]) == (FAILS, 120)


def test_one_comment_is_kept_up_to_date(project):
    lookalike = {"user": {"type": "User"}, "body": "<!-- memgate gate, run 1 -->"}
    others = [lookalike | {"id": number} for number in range(120)]
    project.store.set("comments", others)
    options = {"token": "writer", "inputs": {"comment": True, "args": "--format junit"}}
    late = project.pull_request(leak_report(late=1), wait=True, **options)
    project.pull_request(OLD, **options)
    assert "Leak in old" in project.store.get("comments")[-1]["body"]
    fixed = project.pull_request(**options)
    late()
    *untouched, comment = project.store.get("comments")
    assert untouched == others and fixed.summary in comment["body"]


def test_sarif_is_uploaded_only_from_a_whole_run(project):
    options = {"token": "writer", "inputs": {"sarif": True}}
    assert project.push(OLD, **options).outcome == FAILS
    (upload,) = project.store.get("sarifs")
    (run,) = json.loads(gzip.decompress(base64.b64decode(upload["sarif"])))["runs"]
    assert (upload["commit_sha"], upload["ref"]) == (project.git("rev-parse", "main"), "refs/heads/main")
    assert run["automationDetails"]["id"] == "memgate/gate/"
    assert run["results"][0]["partialFingerprints"]["primaryLocationLineHash"]
    project.push(OLD, token="writer", inputs={"sarif": True, "args": "--require valgrind"})
    failing = {"sarif": True, "paths": "", "run": "false", "args": "--allow missing --logs record"}
    assert project.push(token="writer", inputs=failing).outcome == FAILS
    project.push(CLEAN, {"tests-fail": ""}, **options)
    assert len(project.store.get("sarifs")) == 1


def test_a_read_only_token_changes_no_verdict(project):
    assert project.pull_request().outcome == PASSES
    assert all(request.startswith("GET ") for request in project.store.get("requests"))
    job = project.pull_request(inputs={"comment": True, "sarif": True})
    assert job.outcome == PASSES and "was not posted" in job.log and "was not uploaded" in job.log
