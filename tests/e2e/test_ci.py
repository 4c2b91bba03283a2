"""What --ci decides, which is the same in every CI system. tests/clients runs the pipelines around it."""
import hashlib
import json
import re
import subprocess

import pytest

from harness import clean_environment, leak_report

CLEAN, OLD, NEW = "fine\n", leak_report(old=100), leak_report(old=100, new=20)


class Repository:
    """A checkout that is its own origin, and a store that holds main's last results."""

    def __init__(self, memgate, system):
        self.memgate, self.system, self.stored, self.run_id = memgate, system, None, 0
        self.git("init", "-q", "-b", "main")
        self.git("remote", "add", "origin", ".")
        self.commit()

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@invalid", *arguments]
        return subprocess.check_output(command, cwd=self.memgate.folder, env=clean_environment(), text=True).strip()

    def commit(self, *names):
        self.git("add", "--", *names) if names else None
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")

    def variables(self, commit, base):
        self.run_id += 1
        if self.system == "github":
            event = {"pull_request": {"base": {"sha": base}, "head": {"sha": commit}}} if base else {}
            return {"GITHUB_EVENT_PATH": str(self.memgate.folder / self.memgate.write("event", json.dumps(event))),
                    "GITHUB_SHA": commit, "GITHUB_REF": "refs/pull/1/merge" if base else "refs/heads/main",
                    "GITHUB_BASE_REF": "main" if base else ""}
        if self.system == "gitlab":
            request = {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
            return {"CI_API_V4_URL": "unused", "CI_COMMIT_SHA": commit, "CI_PIPELINE_ID": str(self.run_id),
                    **(request if base else {"CI_COMMIT_BRANCH": "main"})}
        return {"JENKINS_URL": "unused", "GIT_COMMIT": commit, "BRANCH_NAME": "PR-1" if base else "main",
                "CHANGE_TARGET": "main" if base else ""}

    def job(self, log, base=None, commit=None, fetched=None, **env):
        fetched = self.stored if fetched is None else fetched
        (self.memgate.folder / "ci").mkdir(exist_ok=True)
        (self.memgate.folder / "ci/results.json").unlink(missing_ok=True)
        if fetched is not None:
            self.memgate.write("ci/results.json", fetched)
        variables = self.variables(commit or self.git("rev-parse", "HEAD"), base) | env
        outcome = self.memgate.check(self.memgate.write("test.log", log), "--ci", "ci", env=variables)
        written = self.memgate.folder / "ci/next.json"
        outcome.stores = written.exists()
        self.stored = written.read_text() if outcome.stores else self.stored
        return outcome

    def request(self, log, *names, **env):
        base = self.git("rev-parse", "main")
        self.git("switch", "-q", "--detach")
        self.commit(*names)
        outcome = self.job(log, base, **env)
        self.git("switch", "-q", "main")
        return outcome

    def write_baseline(self, log, name="memgate-baseline.json"):
        self.memgate.check(self.memgate.write("test.log", log), "--accept", "--write-baseline", name)
        return name


@pytest.fixture(params=["github", "gitlab", "jenkins"])
def repository(request, memgate):
    return Repository(memgate, request.param)


def result(outcome):
    return outcome.status, outcome.stores


def test_only_a_branch_accepts_and_stores(repository):
    first = repository.job(OLD)
    assert result(first) == (1, False) and re.search("Accept: .* main,? with ", first.stdout)
    assert result(repository.job(OLD, MEMGATE_ACCEPT="true")) == (0, True)
    assert [result(repository.request(log)) for log in (OLD, NEW)] == [(0, False), (1, False)]
    assert result(repository.request(NEW, MEMGATE_ACCEPT="true")) == (2, False)
    regression = repository.job(NEW, MEMGATE_ACCEPT="false")
    assert result(regression) == result(repository.job(NEW)) == (1, True)
    (new,) = [finding["fingerprint"] for finding in regression.findings if finding["fails"]]
    assert "cannot accept 'yes'" in repository.job(NEW, MEMGATE_ACCEPT="yes").stderr
    assert repository.job(NEW, MEMGATE_ACCEPT=f" errors.count\n{new} ").status == repository.request(NEW).status == 0


def test_a_stale_run_is_judged_but_accepts_and_stores_nothing(repository):
    repository.job(OLD, MEMGATE_ACCEPT="true")
    for log, status in [(OLD, 0), (NEW, 1)]:
        stale = repository.job(log, MEMGATE_ACCEPT="true", MEMGATE_STALE="true")
        assert result(stale) == (status, False) and "accepts nothing" in stale.stderr


def test_another_commit_than_the_runs_own_accepts_and_stores_nothing(repository):
    own = repository.git("rev-parse", "HEAD")
    repository.commit()
    other = repository.job(CLEAN, commit=own)
    assert result(other) == (0, False) and "not at the commit" in other.stderr
    assert result(repository.job(OLD, commit=own, MEMGATE_ACCEPT="true")) == (2, False)
    (repository.memgate.folder / "source").mkdir()
    (repository.memgate.folder / ".git").rename(repository.memgate.folder / "source/.git")
    assert result(repository.job(CLEAN, commit=own)) == (0, False)


def test_results_that_could_not_be_fetched_are_replaced_only_by_accepting(repository):
    repository.job(OLD, MEMGATE_ACCEPT="true")
    repository.memgate.write("ci/default.json", repository.stored)
    assert [result(repository.job(log, fetched="")) for log in (OLD, CLEAN)] == [(1, False), (0, False)]
    assert result(repository.job(OLD, fetched="", MEMGATE_ACCEPT="true")) == (0, True)
    repository.stored = None
    assert result(repository.job(OLD)) == (0, True)


def test_a_committed_baseline_counts_as_it_is_on_the_target_branch(repository):
    repository.job(NEW, MEMGATE_ACCEPT="true")
    repository.commit(repository.write_baseline(OLD))
    assert [repository.job(log).status for log in (OLD, NEW)] == [0, 1]
    assert repository.job(NEW, MEMGATE_ACCEPT="true").status == 2
    edited = repository.request(NEW, repository.write_baseline(NEW))
    assert edited.status == 1 and "edits memgate-baseline.json" in edited.stdout and edited.results["history"]


def test_the_jobs_of_a_matrix_share_no_committed_baseline(repository):
    repository.commit(repository.write_baseline(OLD))
    for refused in (repository.job(OLD, MEMGATE_MATRIX="gcc"), repository.request(OLD, MEMGATE_MATRIX="gcc")):
        assert refused.status == 2 and "as memgate-baseline-gcc.json" in refused.stderr
    repository.commit(repository.write_baseline(NEW, "memgate-baseline-gcc.json"))
    assert repository.request(NEW, MEMGATE_MATRIX="gcc").status == 0


def hashed(plain, suffix):
    return plain[:50] + "-" + hashlib.sha256(f"{suffix}\n".encode()).hexdigest()[:8]


@pytest.mark.parametrize("name, matrix, suffix", [
    ("gate", "null", ""),
    ("gate", '{"os": "linux", "build": {"type": "debug", "cc": "gcc"}}', "-gcc-debug-linux"),
    ("gate", '{"a": [2, 1.5], "b": false, "c": null}', "-2-1.5-false-null"),
    ("gate-clang", '{"cc": "clang", "cxx": "clang++"}', "-clang++"),
    ("gate", "3.10-gcc", "-3.10-gcc"),
    ("gate", '{"cc": "g++ -O2 größe"}', hashed("-g++_-O2_gr__e", "-g++ -O2 größe")),
    ("gate", "x" * 60, hashed("-" + "x" * 60, "-" + "x" * 60)),
])
def test_a_matrix_names_its_gate_as_it_always_has(memgate, name, matrix, suffix):
    repository = Repository(memgate, "github")
    variables = repository.variables(repository.commit(), None) | {"MEMGATE_MATRIX": matrix}
    assert f"gate={name}{suffix}\n" in memgate.run("ci", name, env=variables).stdout


def test_gitlab_names_a_matrix_alike_and_orders_its_runs(memgate):
    repository = Repository(memgate, "gitlab")
    old = repository.commit()
    variables = repository.variables(old, None) | {"CI_NODE_INDEX": "1", "CI_JOB_NAME": "memgate: [gcc, debug]"}
    assert "baseline=memgate-baseline-gcc-debug.json\n" in memgate.run("ci", env=variables).stdout
    assert result(repository.job(CLEAN)) == (0, True)
    assert result(repository.job(OLD, MEMGATE_ACCEPT="true", CI_PIPELINE_ID="1")) == (1, False)
    repository.commit()
    repository.git("switch", "-q", "--detach", old)
    assert repository.job(OLD, MEMGATE_ACCEPT="true").status == 1


def test_outside_a_job_there_is_nothing_to_decide_by(memgate):
    outside = {"CI_API_V4_URL": "", "JENKINS_URL": ""}
    refused = memgate.check(memgate.write("test.log", CLEAN), "--ci", "ci", env=outside)
    assert refused.status == 2 and "no job of GitHub" in refused.stderr
