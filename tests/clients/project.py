"""A user's repository with the pipeline that `memgate init` writes, and a closed network to run it in."""
import functools
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import stand_ins
from harness import BINARY, ROOT, environment, leak_report

VERSION = re.search(r'VERSION "(.*)"', (ROOT / "pkg/base/version.h").read_text())[1]
CLEAN = "==7==Processing thread 7.\n"  # What shows that the leak check ran.
OLD, NEW = CLEAN + leak_report(old=100), CLEAN + leak_report(old=100, new=20)
STAND_INS = [sys.executable, "-B", stand_ins.__file__]

# In a container the checkout belongs to another user. Only root can arrange that, so only root's tests see it.
TEST_PROGRAM = """#!/bin/sh
chown -R 1234 . 2>/dev/null
mkdir -p memgate-logs && cp test.log memgate-logs/ && test ! -e tests-fail
"""
# A project for the starter as it is written, whose one test leaks.
LEAKING = {"Makefile": "leak: CFLAGS = -g\nleak:\ntest:\n\t./leak\n",
           "leak.c": "#include <string.h>\nint main(int n, char **words) { while (n++ < 8) strdup(*words); }\n"}
COMMANDS = {"sudo": 'exec "$@"', "apt-get": '[ "$1" = update ] || { shift 2; dpkg-query -s "$@" >/dev/null; }'}


@functools.cache
def closed_network():
    """act opens a socket towards a public address, so pipelines only ever run in an empty network namespace."""
    for command in (["unshare", "-n"], ["unshare", "-rn"]):
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    pytest.skip("this machine allows no network namespace, and no pipeline is run without one")


@dataclass
class Job:
    passed: bool
    log: str
    reports: Path

    @property
    def results(self):
        return json.loads((self.reports / "results.json").read_text())

    @property
    def verdict(self):
        """None if memgate gave none. So a test cannot mistake a broken pipeline for a failed gate."""
        return self.results["verdict"] if (self.reports / "results.json").exists() else None

    @property
    def outcome(self):
        return self.passed, self.verdict

    @property
    def summary(self):
        return (self.reports / "summary.md").read_text()


PASSES, FAILS, BREAKS = (True, "pass"), (False, "fail"), (False, None)


class Project:
    """Unless it is given real files, its pipeline only reads the committed file test.log, which is quick."""

    def __init__(self, folder, system, files=None):
        self.origin, self.store = folder / "origin", stand_ins.Store(folder / "store")
        self.bin, self.last_id = folder / "bin", 0
        for made in (self.origin, self.store.folder, self.bin):
            made.mkdir()
        for name, script in COMMANDS.items():
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)
        (self.bin / "memgate").symlink_to(BINARY)
        self.git("init", "-q", "-b", "main")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.write(files or {"test-program": TEST_PROGRAM, "test.log": CLEAN})
        subprocess.run([BINARY, "init", system], cwd=self.origin, env=environment(), check=True, capture_output=True)
        if not files:
            self.edit_pipeline("make # EDIT.*", "sh test-program")
            self.edit_pipeline("memgate run (.*) -- make test", r"memgate check \1 memgate-logs")
            self.edit_pipeline("    with:\n( *)run: make test",
                               r"    if: ${{ !cancelled() }}\n        with:\n\1paths: memgate-logs")
        self.edit_pipeline("https://github.com", stand_ins.URL)
        self.commit()

    def git(self, *arguments, cwd=None):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@invalid", *map(str, arguments)]
        return subprocess.check_output(command, cwd=cwd or self.origin, env=environment(), text=True).strip()

    def write(self, files):
        """None removes a file."""
        for name, text in files.items():
            path = self.origin / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_text(text)

    def edit_pipeline(self, pattern, replacement):
        for glob in (".github/workflows/*", ".gitlab-ci.yml", "Jenkinsfile"):
            for path in self.origin.glob(glob):
                path.write_text(re.sub(pattern, replacement, path.read_text()))

    def commit(self, log=None, files=None, branch="main"):
        """A new branch starts from main."""
        if branch != "main":
            self.git("switch", "-q", *([] if self.git("branch", "--list", branch) else ["-c"]), branch)
        self.write(({"test.log": log} if log else {}) | (files or {}))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {self.new_id()}")
        if branch != "main":
            self.git("switch", "-q", "main")
        return self.git("rev-parse", branch)

    def propose(self, log=None, files=None, target="main"):
        """Returns the head of a new pull request, and its merge into the target."""
        branch = f"work-{self.new_id()}"
        self.git("branch", branch, target)
        head = self.commit(log, files, branch)
        return head, self.git("commit-tree", f"{head}^{{tree}}", "-p", target, "-p", head, "-m", "Merge")

    def baseline_of(self, log):
        """The files for a commit that accepts this log."""
        folder = self.store.folder / f"accept-{self.new_id()}"
        (folder / "memgate-logs").mkdir(parents=True)
        (folder / "memgate-logs/test.log").write_text(log)
        subprocess.run([BINARY, "check", "memgate-logs", "-q", "--accept", "--write-baseline", "baseline"],
                       cwd=folder, env=environment(), check=True)
        return {"memgate-baseline.json": (folder / "baseline").read_text()}

    def new_id(self):
        self.last_id += 1
        return self.last_id

    def check_out(self, commit, *fetch_options):
        workspace = self.store.folder / f"workspace-{self.new_id()}"
        self.git("init", "-q", workspace)
        self.git("remote", "add", "origin", self.origin.as_uri(), cwd=workspace)
        self.git("fetch", "-q", *fetch_options, "origin", commit, cwd=workspace)
        self.git("checkout", "-q", "FETCH_HEAD", cwd=workspace)
        return workspace

    def publish_release(self, tarball):
        """Also takes memgate off the PATH. Returns the release's folder."""
        release = self.store.folder / f"releases/v{VERSION}"
        release.mkdir(parents=True)
        shutil.copy(tarball, release)
        (release / "SHA256SUMS").write_bytes(subprocess.check_output(["sha256sum", tarball.name], cwd=release))
        (self.bin / "memgate").unlink()
        return release

    def run_closed(self, command, cwd, **variables):
        """Returns whether the command passed, and its output."""
        variables = {"HOME": str(self.store.folder), "STORE": str(self.store.folder), "GIT_CONFIG_NOSYSTEM": "1",
                     "PATH": f"{self.bin}:/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8",
                     "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))} | variables
        process = subprocess.run([*closed_network(), *STAND_INS, "serve", *map(str, command)], cwd=cwd, env=variables,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=1200)
        print(process.stdout)
        return process.returncode == 0, process.stdout
