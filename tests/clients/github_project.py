"""Runs the workflow of `memgate init github` under act, with stand-ins for GitHub's actions and API."""
import json
import shlex
import shutil

import yaml

import stand_ins
from harness import ROOT
from project import STAND_INS, VERSION, Job, Project

CHECKOUT = """
    git init -q . && git remote add origin "$ORIGIN" && git fetch -q --depth=1 origin "${CHECK_OUT:-$GITHUB_SHA}"
    git checkout -q FETCH_HEAD
    [ -z "$WITHOUT_GIT" ] || rm -rf .git"""
# By repository and folder: each action's inputs, and its script.
ACTIONS = {
    "actions/checkout@v7": {".": (["persist-credentials"], CHECKOUT)},
    "actions/cache@v5": {
        "restore": (["path", "key", "restore-keys", "lookup-only"], shlex.join([*STAND_INS, "restore"])),
        "save": (["path", "key"], shlex.join([*STAND_INS, "save"])),
    },
    "actions/upload-artifact@v7": {
        ".": (["name", "path", "retention-days", "overwrite"], shlex.join([*STAND_INS, "upload"])),
    },
    "actions/download-artifact@v8": {
        ".": (["name", "path", "run-id", "github-token"], shlex.join([*STAND_INS, "download"])),
    },
}
KEEP_OUTPUTS = {"if": "always()", "env": {"OUTPUTS": "${{ toJSON(steps.gate.outputs) }}"},
                "run": 'echo "$OUTPUTS" >"$STORE/outputs.json"'}


def write_action(folder, inputs, script):
    variables = {name.upper().replace("-", "_").replace("PATH", "FOLDER"): "${{ inputs.%s }}" % name for name in inputs}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "action.yml").write_text(yaml.dump({
        "name": folder.name, "inputs": {name: {"description": name} for name in inputs},
        "outputs": {"cache-matched-key": {"description": "key", "value": "${{ steps.only.outputs.key }}"}},
        "runs": {"using": "composite", "steps": [{"id": "only", "shell": "bash", "env": variables, "run": script}]}}))


class GitHubProject(Project):
    def __init__(self, folder, tools, files=None):
        super().__init__(folder, "github", files)
        self.tools, self.action, self.action_ref = tools, folder / "memgate", f"v{VERSION}"
        shutil.copytree(ROOT / ".github/actions", self.action / ".github/actions")
        (self.action / "pkg/base").mkdir(parents=True)
        shutil.copy(ROOT / "pkg/base/version.h", self.action / "pkg/base")
        for made in ("cmd", "templates"):
            (self.action / made).mkdir()
        (self.action / "Makefile").touch()
        for repository, actions in ACTIONS.items():
            for name, (inputs, script) in actions.items():
                write_action(self.store.folder / repository / name, inputs, script)

    def push(self, log=None, files=None, branch="main", **options):
        event = {"created": not self.git("branch", "--list", branch)}
        return self.start("push", self.commit(log, files, branch), branch, event, **options)

    def accept(self, what=True, branch="main", **options):
        inputs = {"accept": "true"} if what is True else {"accept-only": what}
        return self.start("workflow_dispatch", self.git("rev-parse", branch), branch, {"inputs": inputs}, **options)

    def pull_request(self, log=None, files=None, target="main", base_sha=None, **options):
        """The event and the token are those of a fork, unless `token` says otherwise."""
        head, merge = self.propose(log, files, target)
        request = {"number": 1, "base": {"sha": base_sha or self.git("rev-parse", target), "ref": target},
                   "head": {"sha": head, "ref": "main", "repo": {"fork": True}}}
        return self.start("pull_request", merge, "refs/pull/1/merge", {"number": 1, "pull_request": request}, **options)

    def start(self, event_name, commit, ref, event=None, wait=False, **options):
        """With `wait`, returns a function that runs the job later, or again."""
        ref = ref if ref.startswith("refs/") else f"refs/heads/{ref}"
        event = {"ref": ref, "repository": {"default_branch": "main"}} | (event or {})
        if event_name == "push":
            event["before"] = self.git("rev-parse", f"{commit}^")
        run_id, attempts = self.new_id(), iter(range(1, 10))

        def run():
            return self.run_act(event_name, event, {"SHA_REF": commit, "GITHUB_REF": ref, "GITHUB_RUN_ID": run_id,
                                                    "GITHUB_RUN_ATTEMPT": next(attempts)}, **options)
        return run if wait else run()

    def write_workflow(self, inputs, matrix):
        workflow = yaml.safe_load((self.origin / ".github/workflows/memgate.yml").read_text())
        workflow["on"] = workflow.pop(True)  # YAML 1.1 reads `on` as true.
        steps = workflow["jobs"]["gate"]["steps"]
        steps[-1] |= {"id": "gate", "uses": steps[-1]["uses"].replace(f"v{VERSION}", self.action_ref)}
        steps[-1]["with"] |= inputs
        if matrix:
            workflow["jobs"]["gate"]["strategy"] = {"matrix": {"include": [matrix]}}
        steps.append(KEEP_OUTPUTS)
        (self.store.folder / "workflow.yml").write_text(yaml.dump(workflow))

    def run_act(self, event_name, event, variables, token="reader", env=None, inputs=None, matrix=None):
        store = self.store.folder
        artifacts = store / f"artifacts-{self.new_id()}"
        self.write_workflow(inputs or {}, matrix)
        (store / "event.json").write_text(json.dumps(event))
        variables |= {"STORE": store, "ARTIFACTS": artifacts, "ORIGIN": self.origin.as_uri(), "WITHOUT_GIT": "",
                      "GITHUB_REPOSITORY": "us/project", "GITHUB_SERVER_URL": stand_ins.URL,
                      "GITHUB_API_URL": stand_ins.URL, "GITHUB_RETENTION_DAYS": 90} | (env or {})
        repositories = {name: store / name for name in ACTIONS} | {f"OWNER/memgate@{self.action_ref}": self.action}
        command = [self.tools / "bin/act", event_name, "-W", store / "workflow.yml", "-e", store / "event.json",
                   "-P", "ubuntu-latest=-self-hosted", "--no-cache-server", "--container-daemon-socket", "-",
                   "--action-offline-mode", "--no-skip-checkout", "-s", f"GITHUB_TOKEN={token}",
                   *(f"--env={name}={value}" for name, value in variables.items()),
                   *(f"--local-repository={name}={folder}" for name, folder in repositories.items())]
        passed, log = self.run_closed(command, self.origin, ACT_DISABLE_VERSION_CHECK="1")
        return Job(passed, log, next(artifacts.glob("memgate-gate*"), artifacts))

    def lose_results(self):
        self.store.set("cache", [])
        self.store.set("artifacts", [])

    @property
    def saved(self):
        return len(self.store.get("cache", []))
