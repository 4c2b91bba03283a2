"""The Jenkinsfile of `memgate init jenkins`, run by Groovy with stand-ins for Jenkins' steps."""
import re
import shutil
from pathlib import Path

import pytest

from harness import ROOT, leak_report
from project import BREAKS, CLEAN, FAILS, LEAKING, NEW, OLD, PASSES, Job, Project

REPLAY = "org.jenkinsci.plugins.workflow.cps.replay.ReplayCause"


def java_variables():
    """The options shorten the start."""
    return {"JAVA_HOME": str(Path(shutil.which("java")).resolve().parents[1]),
            "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


class JenkinsProject(Project):
    def __init__(self, folder, files=None):
        super().__init__(folder, "jenkins", files)
        self.jobs = {}

    def push(self, log=None, files=None, branch="main", **params):
        return self.build(branch, self.check_out(self.commit(log, files, branch)), params)

    def pull_request(self, log=None, files=None, target="main", merged=True, **params):
        head, merge = self.propose(log, files, target)
        workspace = self.check_out(merge if merged else head)
        if merged:
            self.git("fetch", "-q", "origin", target, cwd=workspace)
        return self.build("PR-1", workspace, params, CHANGE_TARGET=target)

    def build(self, branch, workspace, params, causes=(), **variables):
        name = branch.replace("/", "%2F")
        builds = self.jobs.setdefault(name, [])
        variables |= {"JOB_NAME": f"project/{name}", "BRANCH_NAME": branch, "BUILD_NUMBER": str(self.new_id()),
                      "JENKINS_URL": "unused", "GIT_COMMIT": self.git("rev-parse", "HEAD", cwd=workspace)}
        self.store.set("build", {"env": variables, "params": params, "causes": causes, "jobs": self.jobs})
        command = ["groovy", Path(__file__).with_name("jenkins.groovy"), self.store.folder / "build.json"]
        ran, log = self.run_closed(command, workspace, **java_variables())
        assert ran
        builds.append({"result": log.split()[-1], "archive": str(workspace / "archive")})
        return Job(log.split()[-1] != "FAILURE", log, workspace / "memgate-report")


@pytest.fixture
def project(tmp_path):
    return JenkinsProject(tmp_path)


def test_accept_works_under_an_increase_rule_and_keeps_the_history(project):
    assert project.push(files={"memgate.yml": "rules: [{metric: leaks.bytes, max_increase: 0}]\n"}).outcome == PASSES
    assert project.push(OLD).outcome == FAILS
    accepted = project.push(MEMGATE_ACCEPT="true")
    assert accepted.outcome == PASSES and len(accepted.results["history"]) == 2
    assert [project.pull_request(log).outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    assert project.pull_request(NEW, MEMGATE_ACCEPT="true").outcome == BREAKS
    project.jobs["main"] = []
    assert [project.push(NEW).outcome for _ in range(2)] == [FAILS, FAILS]


def test_only_a_new_branch_and_a_target_without_a_job_compare_with_main(project):
    project.push(OLD, MEMGATE_ACCEPT="true")
    project.commit(branch="release/1")
    assert [project.pull_request(log, target="release/1").outcome for log in (OLD, NEW)] == [PASSES, FAILS]
    assert [project.push(log, branch="release/1").outcome for log in (NEW, OLD, CLEAN)] == [FAILS, PASSES, PASSES]
    assert project.pull_request(OLD, target="release/1").outcome == FAILS
    for build in project.jobs["release%2F1"]:
        shutil.rmtree(build["archive"])
    assert project.pull_request(OLD, target="release/1").outcome == FAILS
    assert project.push(OLD, branch="release/1").outcome == FAILS


def test_a_failed_build_hands_on_its_fixes_and_not_its_regression(project):
    project.push(NEW, MEMGATE_ACCEPT="true")
    other = leak_report(old=100, other=7)
    assert project.push(other).outcome == FAILS
    assert project.push(CLEAN, {"tests-fail": ""}).outcome == BREAKS
    project.commit(files={"tests-fail": None})
    assert [project.pull_request(log).outcome for log in (OLD, NEW, other)] == [PASSES, FAILS, FAILS]


def test_a_replayed_accept_brings_no_leak_back(project):
    old = project.commit(OLD)
    assert project.push(CLEAN).outcome == PASSES
    project.build("main", project.check_out(old), {"MEMGATE_ACCEPT": "true"}, [REPLAY])
    assert project.pull_request(OLD).outcome == FAILS


def test_a_second_gate_in_one_build_is_refused(project):
    project.edit_pipeline(r"(?s)(        stage\('Memory gate'\).*\n)(?=    }\n    post)", r"\1\1")
    job = project.push()
    assert not job.passed and "A job keeps one baseline" in job.log


@pytest.mark.parametrize("merged", [True, False])
def test_the_target_branchs_committed_baseline_counts(project, merged):
    project.commit(OLD, project.baseline_of(OLD))
    assert project.pull_request(merged=merged).outcome == PASSES
    job = project.pull_request(NEW, project.baseline_of(NEW), merged=merged)
    assert job.outcome == FAILS and "memgate-baseline.json" in job.summary[:600]


def test_the_build_gets_memgate_from_the_release_and_runs_the_tests(tmp_path, tarball):
    project = JenkinsProject(tmp_path, LEAKING)
    project.publish_release(tarball)
    first = project.push()
    assert first.outcome == FAILS and "Leak in main" in first.summary
    assert project.push(MEMGATE_ACCEPT="true").outcome == project.pull_request().outcome == PASSES


def test_the_manuals_shards_are_groovy(run, tmp_path):
    shards = re.search(r"```groovy\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)[1]
    (tmp_path / "Shards.groovy").write_text(shards)
    run("groovy", "-e", "new GroovyShell().parse(new File('Shards.groovy'))", cwd=tmp_path, env=java_variables())
