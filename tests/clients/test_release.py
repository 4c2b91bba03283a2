"""The tarball of `make dist`, and the ways in which the action gets memgate."""
import os
import re
import shutil
import tarfile
import zipfile

import pytest
import yaml

from github_project import GitHubProject
from harness import FIXTURES, ROOT, leak_report
from project import FAILS, OLD, VERSION, closed_network


@pytest.fixture
def project(tmp_path, tools):
    return GitHubProject(tmp_path, tools)


def test_the_tarball_runs_with_only_glibc(tarball, run, memgate, tmp_path):
    root = tmp_path / "root"
    (root / "any folder").mkdir(parents=True)
    (root / "tmp").mkdir()
    run("tar", "-xzf", tarball, "--strip-components=1", "-C", root / "any folder")
    glibc = [path for path in run("dpkg-query", "-L", "libc6").splitlines() if os.path.isfile(path)]
    run("cp", "-rL", "--parents", *glibc, "/usr/lib/locale/C.utf8", root)
    for name in ("valgrind", "memscope"):
        shutil.copytree(FIXTURES / name, root / "logs" / name)
    with zipfile.ZipFile(root / "logs/more.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("größe.log", leak_report(zipped=5))
    run("tar", "-cJf", root / "logs/more.tar.xz", "-C", FIXTURES, "sanitizer")
    # The loader learns the program's folder from /proc, or else from this variable.
    run(*closed_network(), "env", "LD_ORIGIN_PATH=/any folder/bin", "sh", "-c",
        'PATH=$PATH:/usr/sbin; chroot "$0" "/any folder/bin/memgate" check logs --out out; test $? = 1', root)
    shutil.copytree(root / "logs", tmp_path / "logs")
    assert memgate.check("logs", out="outside").status == 1
    assert (root / "out/results.json").read_text() == (tmp_path / "outside/results.json").read_text()
    assert zipfile.ZipFile(root / "out/report.xlsx").testzip() is None


def test_the_tarball_records_a_run_with_its_own_leak_checker(tarball, run, tmp_path):
    run("tar", "-xzf", tarball, "--strip-components=1", cwd=tmp_path)
    run("cc", "-g", "-w", "-o", "faults", FIXTURES / "programs/faults.c", cwd=tmp_path)
    shutil.copy(shutil.which("cat"), tmp_path)
    printed = run("sh", "-c", "bin/memgate run -- sh -c './faults buffer; ./cat /proc/self/maps'; test $? = 1",
                  cwd=tmp_path)
    assert "Leak in lose_buffer" in printed and f"{tmp_path.resolve()}/lib/memgate/liblsan.so.0" in printed


def test_the_tarball_has_a_notice_for_each_library(tarball):
    with tarfile.open(tarball) as archive:
        files = {member.name.split("/", 1)[1]: archive.extractfile(member).read()
                 for member in archive if member.isfile()}
    listed = dict(re.findall(r"(\S+): source package (\S+)", files["share/doc/memgate/notices/README"].decode()))
    carried = {name.split("/")[-1] for name in files if name.startswith("lib/")}
    assert {"libarchive.so.13", "liblsan.so.0", "libgcc_s.so.1"} <= carried
    assert carried | {"libiberty.a", "xxhash.h"} == set(listed)
    assert all(files[f"share/doc/memgate/notices/{package}.txt"] for package in listed.values())


def test_the_action_takes_the_release_that_the_workflow_publishes(project, tarball, run):
    release = project.publish_release(tarball)
    (release / "SHA256SUMS").unlink()
    (release / "memgate_1~jammy_amd64.deb").write_text("a package")
    steps = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["publish"]["steps"]
    run("bash", "-ec", steps[1]["run"], cwd=release, env={"GITHUB_SHA": "a" * 40})
    run("sha256sum", "-c", "SHA256SUMS", cwd=release)
    (project.bin / "memgate").write_text("#!/bin/sh\necho memgate 0.1.0\n")
    (project.bin / "memgate").chmod(0o755)
    for project.action_ref in (f"v{VERSION}", "a" * 40):
        job = project.push(OLD)
        assert job.outcome == FAILS and "not version" in job.log and "Build memgate" not in job.log


def test_without_a_sound_release_the_action_builds_once_and_ignores_the_jobs_compiler(project, tarball):
    release = project.publish_release(tarball)
    (release / tarball.name).write_bytes(tarball.read_bytes()[:-100])
    (release / "COMMIT").write_text("a" * 40)
    for name in project.git("-c", "safe.directory=*", "ls-files", cwd=ROOT).splitlines():
        if not name.startswith(("fixtures/", "tests/cases/")):
            (project.action / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, project.action / name)
    compiler = {"CC": "false", "CFLAGS": "-fsanitize=memory", "LDFLAGS": "-fsanitize=memory", "SANITIZE": "memory"}
    first = project.push(OLD, env=compiler)
    assert first.outcome == FAILS and "does not match its checksum" in first.log
    assert "Main Save that build" in first.log
    project.store.set("requests", [])
    project.action_ref = "b" * 40
    second = project.pull_request(env=compiler)
    assert second.outcome == FAILS and "Main Save that build" not in second.log
    downloads = [request for request in project.store.get("requests") if "/releases/" in request]
    assert [request.split("/")[-1] for request in downloads] == ["COMMIT"]
