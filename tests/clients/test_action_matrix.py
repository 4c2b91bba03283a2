"""Jobs that run the same tests in different ways must not share a baseline."""
import pytest

from github_project import GitHubProject
from project import BREAKS, CLEAN, FAILS, OLD, PASSES

GCC, CLANG = ({"matrix": {"os": "linux", "build": {"cc": name}}} for name in ("g++ -O2", "clang"))


@pytest.fixture
def project(tmp_path, tools):
    return GitHubProject(tmp_path, tools)


def test_each_job_has_its_own_last_results(project):
    assert project.push(CLEAN, **CLANG).outcome == PASSES
    project.commit(OLD)
    assert project.accept(**GCC).outcome == PASSES
    jobs = [project.pull_request(**job) for job in (GCC, CLANG)]
    assert [job.outcome for job in jobs] == [PASSES, FAILS] and jobs[1].reports.name == "memgate-gate-clang-linux"


def test_a_name_or_the_input_matrix_keeps_the_baseline_when_other_values_change(project):
    project.commit(OLD)
    assert project.accept(inputs={"name": "gate-clang"}).outcome == PASSES
    assert project.pull_request(inputs={"name": "gate-${{ matrix.cc }}"}, matrix={"cc": "clang"}).outcome == PASSES
    assert project.pull_request(inputs={"matrix": "${{ matrix.build.cc }}"}, **CLANG).outcome == PASSES


def test_a_job_that_its_name_told_apart_keeps_its_results_with_an_empty_matrix(project):
    project.commit(OLD)
    assert project.accept(inputs={"name": "gate-clang"}).outcome == PASSES
    assert project.pull_request(inputs={"name": "gate-clang"}, **CLANG).outcome == FAILS
    assert project.pull_request(inputs={"name": "gate-clang", "matrix": ""}, **CLANG).outcome == PASSES


def test_each_job_has_its_own_committed_baseline(project):
    shared = project.baseline_of(OLD)
    for refused in (project.push(OLD, shared, **CLANG), project.pull_request(**CLANG)):
        assert refused.outcome == BREAKS and "as memgate-baseline-clang-linux.json" in refused.log
    project.commit(files={"memgate-baseline-clang-linux.json": shared["memgate-baseline.json"],
                          "memgate-baseline.json": None})
    assert [project.pull_request(**job).outcome for job in (CLANG, GCC)] == [PASSES, FAILS]


def test_the_shards_of_two_jobs_do_not_replace_each_other(project):
    jobs = [project.push(inputs={"shard": "${{ matrix.index }}/2"}, matrix={"cc": name, "index": 1})
            for name in ("gcc", "clang")]
    assert [job.reports.name for job in jobs] == ["memgate-gate-shard-1-2-gcc", "memgate-gate-shard-1-2-clang"]


def test_two_gates_of_one_name_in_a_run_are_refused(project):
    project.edit_pipeline(r"(?s)(      - uses: OWNER.*)", r"\1\1")
    job = project.push()
    assert not job.passed and "has the same 'name'" in job.log
