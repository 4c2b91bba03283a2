"""The action under act, and the pipelines that `init` writes."""
import json
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
import yaml

from harness import BINARY, ROOT, environment, leak_report

OLD, NEW = leak_report(old=100), leak_report(old=100, new=20)
WORKFLOW = """
on: [push, pull_request]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - run: cp -a "$PROJECT/." .
      - id: gate
        uses: ./.github/actions/memgate
        with: %s
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.gate.outputs) }}
        run: echo "$OUTPUTS" >"$STORE/outputs.json"
"""
# Stand-ins for GitHub's services: their inputs, and what they do with the folder $STORE.
STAND_INS = {
    "actions/cache@v5": {
        "restore": (["path", "key", "restore-keys"], """
            for prefix in $RESTORE_KEYS; do
              newest=$(ls -dt "$STORE/cache/$prefix"* 2>/dev/null | head -1) || true
              if [ -n "$newest" ]; then cp -r "$newest" "$FOLDER"; break; fi
            done"""),
        "save": (["path", "key"], 'mkdir -p "$STORE/cache"; cp -r "$FOLDER" "$STORE/cache/$KEY-$RANDOM"'),
    },
    "actions/upload-artifact@v7": {
        ".": (["name", "path", "retention-days", "overwrite"], 'cp -rT "$FOLDER" "$STORE/$NAME"'),
    },
}


def needs_no_network():
    """act opens a socket towards a public address, so it only ever runs in an empty network namespace."""
    for command in (["unshare", "-n"], ["unshare", "-rn"]):
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    pytest.skip("this machine allows no network namespace, and act is not run without one")


class Project:
    def __init__(self, folder, tools, run):
        self.folder, self.store, self.tools, self.run = folder / "project", folder / "store", tools, run
        self.store.mkdir()
        shutil.copytree(ROOT / ".github/actions", self.folder / ".github/actions")
        self.git("init", "-q", "-b", "main")
        self.commit()
        for repository, actions in STAND_INS.items():
            for name, (inputs, script) in actions.items():
                env = {key.upper().replace("-", "_").replace("PATH", "FOLDER"): "${{ inputs.%s }}" % key
                       for key in inputs}
                action = {"name": name, "inputs": {key: {"description": key} for key in inputs},
                          "runs": {"using": "composite", "steps": [{"shell": "bash", "env": env, "run": script}]}}
                (self.store / repository / name).mkdir(parents=True, exist_ok=True)
                (self.store / repository / name / "action.yml").write_text(yaml.dump(action))

    def git(self, *arguments):
        return self.run("git", "-c", "user.name=test", "-c", "user.email=test@invalid", *arguments, cwd=self.folder)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD").strip()

    def write_baseline(self, log):
        subprocess.run([BINARY, "check", "-", "-q", "-o", self.store / "scratch", "--write-baseline",
                        self.folder / "memgate-baseline.json"], input=log.encode(), env=environment())

    def act(self, log, base=None, branch="main", **inputs):
        """Returns whether the job passed, the action's outputs, and the job's log."""
        (self.folder / "logs").mkdir(exist_ok=True)
        (self.folder / "logs/test.log").write_text(log)
        event = {"ref": f"refs/heads/{branch}", "repository": {"default_branch": "main"}}
        if base:
            event |= {"number": 1, "pull_request": {"base": {"sha": base, "ref": "main"}, "head": {"ref": "work"}}}
        (self.store / "event.json").write_text(json.dumps(event))
        (self.store / "workflow.yml").write_text(WORKFLOW % json.dumps({"paths": "logs"} | inputs))
        command = [self.tools / "bin/act", "pull_request" if base else "push", "-W", self.store / "workflow.yml",
                   "-e", self.store / "event.json", "-P", "ubuntu-latest=-self-hosted", "--no-cache-server",
                   "--container-daemon-socket", "-", "--action-offline-mode", "--env", f"STORE={self.store}",
                   "--env", f"PROJECT={self.folder}",
                   *(f"--local-repository={it}={self.store / it}" for it in STAND_INS)]
        variables = environment(ACT_DISABLE_VERSION_CHECK="1", HOME=str(self.store),
                                PATH=f"{Path(BINARY).parent}:/usr/sbin:/usr/bin:/bin")
        process = subprocess.run([*needs_no_network(), "sh", "-c", 'ip link set lo up; exec "$@"', "sh", *command],
                                 cwd=self.folder, env=variables, capture_output=True, text=True, timeout=600)
        text = process.stdout + process.stderr
        assert (self.store / "outputs.json").exists(), text
        print(text)
        return process.returncode == 0, json.loads((self.store / "outputs.json").read_text()), text

    @property
    def saved(self):
        return len(list(self.store.glob("cache/*")))


@pytest.fixture
def project(tmp_path, tools, run):
    return Project(tmp_path, tools, run)


def test_a_first_run_seeds_the_baseline_and_pull_requests_use_it(project):
    base = project.commit()
    passed, _, text = project.act("fine\n", base)
    assert (passed, project.saved) == (True, 0) and "no baseline yet" in text
    passed, outputs, text = project.act(OLD)
    assert (passed, outputs["verdict"], project.saved) == (False, "fail", 1) and "become the first" in text
    assert project.act(OLD, base)[:2] == (
        True, {"verdict": "pass", "leaked-bytes": "100", "new-findings": "0", "report-folder": "memgate-report"})
    passed, outputs, text = project.act(NEW, base)
    assert (passed, outputs["new-findings"], project.saved) == (False, "1", 1) and "Leak in new" in text
    assert json.loads((project.store / "memgate-gate/results.json").read_text())["verdict"] == "fail"


def test_only_a_branch_accepts_and_only_on_purpose(project):
    project.act(OLD)
    assert [project.act(NEW)[0] for _ in range(2)] == [False, False]
    assert project.act(NEW, project.commit(), accept="true")[1]["verdict"] == "error"
    assert project.act(NEW, accept="true")[0] and project.act(NEW)[0]


def test_a_pull_request_cannot_bring_its_own_baseline(project):
    project.write_baseline(OLD)
    base = project.commit()
    project.write_baseline(NEW)
    project.commit()
    assert [project.act(log, base)[0] for log in (OLD, NEW)] == [True, False]


def test_inputs_are_data_and_every_bad_status_fails(project):
    passed, outputs, _ = project.act("fine\n", paths='$(touch "$STORE/hit")', args='; touch "$STORE/hit"')
    assert (passed, outputs["verdict"]) == (False, "error") and not (project.store / "hit").exists()
    passed, outputs, _ = project.act("fine\n", args="--require valgrind")
    assert (passed, outputs["verdict"], project.saved) == (False, "incomplete", 0)


def test_shards_leave_the_verdict_to_merge(project):
    assert [project.act(NEW, shard=f"{index}/2")[0] for index in (1, 2)] == [True, True]
    passed, outputs, _ = project.act("", command="merge", paths=f"{project.store}/memgate-gate-shard-*/results.json")
    assert (passed, outputs["leaked-bytes"]) == (False, "120")


def test_the_action_builds_memgate_where_there_is_none(run, tmp_path):
    (tmp_path / "event.json").write_text("{}")
    variables = {"GITHUB_ACTION_PATH": ROOT / ".github/actions/memgate", "RUNNER_TEMP": tmp_path, "NAME": "gate",
                 "GITHUB_EVENT_PATH": tmp_path / "event.json", "GITHUB_OUTPUT": tmp_path / "output", "CFLAGS": "-O0",
                 "GITHUB_REF": "refs/heads/main", "GITHUB_RUN_ID": "1", "PATH": "/usr/bin:/bin"}
    run(ROOT / ".github/actions/memgate/setup.sh", env=variables, cwd=tmp_path)
    binary = re.search("binary=(.*)", (tmp_path / "output").read_text())[1]
    assert run(binary, "--version").startswith("memgate")


def test_workflows_pass_the_linters(memgate, tools, run):
    memgate.run("init", "github")
    starters = list(memgate.folder.glob(".github/workflows/*"))
    run(tools / "bin/actionlint", *ROOT.glob(".github/workflows/*"), *starters, cwd=ROOT)
    for starter in starters:
        starter.write_text(starter.read_text().replace("memgate@main", "memgate@" + "0" * 40))
    run(tools / "bin/zizmor", "--offline", "--config", ROOT / ".github/zizmor.yml", *starters,
        *ROOT.glob(".github/workflows/*"), ROOT / ".github/actions/memgate/action.yml")


def test_the_jenkinsfiles_are_groovy(memgate, run):
    memgate.run("init", "jenkins")
    memgate.write("Sharded", re.search(r"```groovy\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)[1])
    java_home = Path(shutil.which("java")).resolve().parents[1]
    script = "['Jenkinsfile', 'Sharded'].each { new GroovyShell().parse(new File(it).text, 'Pipeline.groovy') }"
    run("groovy", "-e", script, cwd=memgate.folder, env={"JAVA_HOME": str(java_home)})


@pytest.mark.parametrize("code, log, status", [(404, "fine\n", 0), (404, OLD, 1), (200, OLD, 0), (200, NEW, 1),
                                               (403, "fine\n", 2)], ids=lambda value: str(value)[:4])
def test_the_gitlab_job_runs_in_a_shell(memgate, code, log, status):
    """With stand-ins for the tests and for curl."""
    memgate.run("init", "gitlab")
    memgate.check_text(OLD, out="earlier")
    memgate.write("logs/a.log", log)
    job = yaml.safe_load((memgate.folder / ".gitlab-ci.yml").read_text())["memgate"]
    stand_ins = textwrap.dedent(f"""
        valgrind() {{ :; }}
        curl() {{ cp earlier/results.json baseline.json; echo {code}; }}
    """)
    variables = environment(PATH=f"{Path(BINARY).parent}:/usr/bin:/bin", CI_COMMIT_SHORT_SHA="1a2b")
    process = subprocess.run(["bash", "-ec", stand_ins + "\n".join(job["script"])], cwd=memgate.folder, env=variables)
    assert process.returncode == status
    assert (memgate.folder / job["artifacts"]["reports"]["junit"]).exists() == (status != 2)
