"""The job of `memgate init gitlab` under gitlab-ci-local, with a stand-in for GitLab's package registry."""
import re

import pytest

import stand_ins
from harness import ROOT, leak_report
from project import BREAKS, CLEAN, FAILS, LEAKING, NEW, OLD, PASSES, Job, Project

MATRIX = "  parallel:\n    matrix: [{CC: gcc, MODE: a/b c&d}]\n"


class GitLabProject(Project):
    def __init__(self, folder, tools, files=None):
        super().__init__(folder, "gitlab", files)
        self.tools = tools

    def push(self, log=None, files=None, branch="main", pipeline_id=None, **variables):
        before = self.git("branch", "--list", "--format=%(objectname)", branch) or "0" * 40
        variables |= {"CI_COMMIT_BRANCH": branch, "CI_COMMIT_REF_NAME": branch, "CI_COMMIT_REF_PROTECTED": "true",
                      "CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BEFORE_SHA": before}
        return self.run_pipeline(self.commit(log, files, branch), variables, pipeline_id)

    def merge_request(self, log=None, files=None, target="main", **variables):
        """From a fork, whose own main has accepted nothing."""
        variables |= {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_BRANCH": "", "CI_COMMIT_REF_NAME": "main",
                      "CI_PROJECT_ID": "2", "CI_MERGE_REQUEST_PROJECT_ID": "1",
                      "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
                      "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.git("rev-parse", target)}
        return self.run_pipeline(self.propose(log, files, target)[0], variables)

    def run_pipeline(self, commit, variables, pipeline_id=None):
        pipeline_id, workspace = pipeline_id or self.new_id(), self.check_out(commit, "--depth=1")
        variables = {"CI_API_V4_URL": f"{stand_ins.URL}/api/v4", "CI_PROJECT_ID": "1", "CI_JOB_TOKEN": "token",
                     "CI_DEFAULT_BRANCH": "main", "CI_PIPELINE_ID": pipeline_id} | variables
        command = [self.tools / "node/bin/node", self.tools / "npm/node_modules/.bin/gitlab-ci-local",
                   "--force-shell-executor", "--no-color",
                   *(f"--variable={name}={value}" for name, value in variables.items())]
        return Job(*self.run_closed(command, workspace), workspace / "memgate-report")


@pytest.fixture
def project(tmp_path, tools):
    return GitLabProject(tmp_path, tools)


def test_a_matrix_job_accepts_under_an_increase_rule_and_keeps_its_history(project):
    project.edit_pipeline("  stage: test\n", "  stage: test\n" + MATRIX)
    assert project.push(files={"memgate.yml": "rules: [{metric: leaks.bytes, max_increase: 0}]\n"}).outcome == PASSES
    assert project.push(OLD).outcome == FAILS
    accepted = project.push(MEMGATE_ACCEPT="true")
    assert accepted.outcome == PASSES and len(accepted.results["history"]) == 2
    assert [project.merge_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    assert project.merge_request(NEW, MEMGATE_ACCEPT="true").outcome == BREAKS


def test_the_jobs_of_a_matrix_have_a_baseline_each(project):
    project.edit_pipeline("  stage: test\n", "  stage: test\n  parallel:\n    matrix: [{CC: clang}]\n")
    assert project.push(OLD, MEMGATE_ACCEPT="true").outcome == PASSES
    project.edit_pipeline("CC: clang", "CC: clang++")
    assert project.push().outcome == FAILS
    shared = project.baseline_of(OLD)
    refused = project.push(files=shared)
    assert refused.outcome == BREAKS and "as memgate-baseline-clang++.json" in refused.log
    project.commit(files={"memgate-baseline-clang++.json": shared["memgate-baseline.json"]})
    assert [project.merge_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]


def test_a_fix_leaves_the_baseline_though_its_pipeline_fails(project):
    project.push(NEW, MEMGATE_ACCEPT="true")
    pipeline = (project.origin / ".gitlab-ci.yml").read_text()
    failed = project.push(OLD, {".gitlab-ci.yml": pipeline + "deploy: {stage: deploy, script: [exit 1]}\n"})
    assert failed.outcome == (False, "pass")
    project.commit(files={".gitlab-ci.yml": pipeline})
    assert [project.merge_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]


def test_a_failed_gate_hands_on_its_fixes_and_not_its_regression(project):
    project.push(OLD, MEMGATE_ACCEPT="true")
    other = leak_report(other=7)
    assert project.push(other).outcome == FAILS
    assert [project.merge_request(log).outcome for log in (other, OLD, CLEAN)] == [FAILS, FAILS, PASSES]


def test_lost_results_let_no_regression_in(project):
    project.push(OLD, {"memgate.yml": "rules: [{metric: leaks.bytes, max_increase: 0}]\n"}, MEMGATE_ACCEPT="true")
    project.store.set("packages", {})
    assert [project.push(log).outcome for log in (NEW, NEW, CLEAN)] == [FAILS, FAILS, PASSES]


def test_an_accept_that_finishes_late_brings_no_leak_back(project):
    early_id = project.new_id()
    assert project.push().outcome == PASSES
    project.push(OLD, pipeline_id=early_id, MEMGATE_ACCEPT="true")
    assert project.merge_request(OLD).outcome == FAILS


def test_an_old_accept_that_is_retried_accepts_nothing(project):
    old = project.commit(NEW)
    project.commit(OLD)
    variables = {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_REF_NAME": "main", "MEMGATE_ACCEPT": "true"}
    retried = project.run_pipeline(old, variables)
    assert retried.outcome == FAILS and "accepts nothing" in retried.log


def test_a_new_branch_starts_from_main_and_then_keeps_its_own_baseline(project):
    project.push(OLD, MEMGATE_ACCEPT="true")
    assert project.push(branch="release/#1").outcome == project.push(CLEAN, branch="release/#1").outcome == PASSES
    assert project.merge_request(OLD, target="release/#1").outcome == FAILS
    assert project.push(OLD, branch="release/#1").outcome == FAILS
    project.git("branch", "-D", "release/#1")
    assert project.push(OLD, branch="release/#1").outcome == PASSES


def test_a_request_into_a_branch_without_pipelines_compares_with_main(project):
    project.push(OLD, MEMGATE_ACCEPT="true")
    project.commit(branch="topic")
    outcomes = [project.merge_request(log, target="topic").outcome for log in (OLD, NEW)]
    assert outcomes == [PASSES, FAILS]


def test_a_failed_build_ends_the_job(project):
    assert project.push(files={"tests-fail": ""}).outcome == BREAKS


def test_a_registry_that_refuses_fails_no_passing_gate_and_passes_no_leak(project):
    project.store.set("gitlab-refuses", {"PUT": 404})
    refused = project.push()
    assert refused.outcome == PASSES and "> The package registry refused" in refused.log
    project.store.set("gitlab-refuses", {"GET": 403, "PUT": 403})
    refused = project.push(OLD)
    assert refused.outcome == FAILS and "could not be fetched" in refused.log
    assert project.push(OLD, project.baseline_of(OLD)).outcome == project.merge_request().outcome == PASSES
    job = project.merge_request(NEW, project.baseline_of(NEW))
    assert job.outcome == FAILS and "memgate-baseline.json" in job.summary[:600]


def test_the_job_gets_memgate_from_the_release_and_runs_the_tests(tmp_path, tools, tarball):
    project = GitLabProject(tmp_path, tools, LEAKING)
    project.publish_release(tarball)
    first = project.push()
    assert first.outcome == FAILS and "Leak in main" in first.summary
    assert project.push(MEMGATE_ACCEPT="true").outcome == project.merge_request().outcome == PASSES


def test_the_manuals_shards_leave_the_verdict_to_merge(project):
    shards = re.search(r"GitLab:\n\n```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)[1]
    project.commit(files={".gitlab-ci.yml": shards} | project.baseline_of(OLD))
    assert [project.push(files={"logs/test.log": log}).outcome for log in (OLD, NEW)] == [PASSES, FAILS]
