"""Stand-ins for the services that a pipeline calls. All their state is in the folder $STORE.

    stand_ins.py serve COMMAND...   runs the command with the HTTP stand-ins on loopback
    stand_ins.py restore | save     does the work of actions/cache
    stand_ins.py upload | download  that of actions/upload-artifact and actions/download-artifact
"""
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

PORT = 8080
URL = f"http://127.0.0.1:{PORT}"


class Store:
    """Named JSON values, which a test and the stand-ins share."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def get(self, name, default=None):
        path = self.folder / f"{name}.json"
        return json.loads(path.read_text()) if path.exists() else default

    def set(self, name, value):
        (self.folder / f"{name}.json").write_text(json.dumps(value))

    def append(self, name, value):
        self.set(name, self.get(name, []) + [value])


def find_cache_entry(store):
    """This ref, its base, then the default branch; in each, the first key that matches; of those, the newest."""
    scopes = [os.environ["GITHUB_REF"], "refs/heads/" + os.environ.get("GITHUB_BASE_REF", ""), "refs/heads/main"]
    prefixes = [os.environ["KEY"], *os.environ["RESTORE_KEYS"].split()]
    assert len(prefixes) <= 10
    return next((entry for scope in scopes for prefix in prefixes for entry in reversed(store.get("cache", []))
                 if entry["scope"] == scope and entry["key"].startswith(prefix)), None)


def restore(store):
    """actions/cache turns every error of the service into a miss."""
    if os.environ["LOOKUP_ONLY"] and os.path.exists(os.environ["FOLDER"]):
        store.set("cache", store.get("cache", []) + store.get("saved-during-the-gate", []))
        store.set("saved-during-the-gate", [])
    if store.get("cache-is-down") and not os.environ["LOOKUP_ONLY"]:
        return
    if entry := find_cache_entry(store):
        if not os.environ["LOOKUP_ONLY"]:
            shutil.copytree(store.folder / "cache" / entry["key"], os.environ["FOLDER"], dirs_exist_ok=True)
        with open(os.environ["GITHUB_OUTPUT"], "a") as output:
            print(f"key={entry['key']}", file=output)


def save(store):
    shutil.copytree(os.environ["FOLDER"], store.folder / "cache" / os.environ["KEY"])
    store.append("cache", {"scope": os.environ["GITHUB_REF"], "key": os.environ["KEY"]})


def upload(store):
    if store.get("quota-is-full"):
        sys.exit("Artifact storage quota has been hit")
    folder, source = Path(os.environ["ARTIFACTS"], os.environ["NAME"]), Path(os.environ["FOLDER"])
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, folder) if source.is_file() else shutil.copytree(source, folder, dirs_exist_ok=True)
    run = {"id": int(os.environ["GITHUB_RUN_ID"]), "head_branch": os.environ["GITHUB_REF"].removeprefix("refs/heads/"),
           "repository_id": 1, "head_repository_id": 1}
    store.append("artifacts", {"name": folder.name, "workflow_run": run, "folder": str(folder)})


def download(store):
    *_, found = (artifact for artifact in store.get("artifacts") if
                 [artifact["name"], artifact["workflow_run"]["id"]] == [os.environ["NAME"], int(os.environ["RUN_ID"])])
    shutil.copytree(found["folder"], os.environ["FOLDER"], dirs_exist_ok=True)


def list_artifacts(store, request):
    if store.get("only-contents-are-readable"):
        return 403, {"message": "Resource not accessible by integration"}
    return 200, {"artifacts": [found for found in store.get("artifacts", []) if found["name"] == request.query["name"]]}


def list_caches(store, request):
    keys = [entry["key"] for entry in store.get("cache", []) if entry["scope"] == request.query["ref"]]
    return 200, {"total_count": sum(key.startswith(request.query["key"]) for key in keys)}


def compare(store, request, span):
    dates = git(store, "log", "--reverse", "--format=%ct", span.replace("...", "..")).split()
    return 200, {"commits": [{"commit": {"committer": {"date": time.strftime("%FT%TZ", time.gmtime(int(date)))}}}
                             for date in dates]}


def git(store, *arguments):
    return subprocess.check_output(["git", "-C", store.folder.parent / "origin", *arguments], text=True).strip()


def list_commits(store, request):
    lines = git(store, "rev-list", "--parents", "-n", request.query["per_page"], request.query["sha"]).splitlines()
    return 200, [{"sha": sha, "parents": [{"sha": parent} for parent in parents]}
                 for sha, *parents in map(str.split, lines)]


def release_file(store, request, path):
    file = store.folder / "releases" / path
    return (200, file.read_bytes()) if file.is_file() else (404, {})


def gitlab_package(store, request, project, path):
    """Of the files of one name, GitLab gives the one that was uploaded last."""
    packages, name = store.get("packages", {}), f"{project}/{path}"
    refusal = store.get("gitlab-refuses", {}).get(request.command)
    if request.headers["JOB-TOKEN"] != "token" or refusal:
        return refusal or 401, {"message": "refused"}
    if request.command == "PUT":
        store.set("packages", packages | {name: request.content.decode()})
        return 201, {"message": "201 Created"}
    return (200, packages[name].encode()) if name in packages else (404, {"message": "404 Not found"})


def describe_branch(store, request, name):
    if store.get("api-is-down"):
        return 503, {}
    return 200, {"protected": name.startswith("release/"), "commit": {"sha": git(store, "rev-parse", name)}}


def list_comments(store, request):
    size, page = int(request.query["per_page"]), int(request.query["page"])
    return 200, store.get("comments", [])[size * (page - 1):size * page]


def write_comment(store, request, number=None):
    comments = store.get("comments", [])
    if number is None:
        number = len(comments)
        comments.append({"id": number, "user": {"type": "Bot"}})
    comments[int(number)]["body"] = request.body["body"]
    store.set("comments", comments)
    return 200, {}


def upload_sarif(store, request):
    store.append("sarifs", request.body)
    return 202, {}


ROUTES = {
    r"GET /OWNER/memgate/releases/download/(.+)": release_file,
    r"(?:GET|PUT) /api/v4/projects/(\d+)/packages/generic/([\w.+-]+/[\w.+-]+/[\w.+-]+)": gitlab_package,
    r"GET /repos/us/project/actions/artifacts": list_artifacts,
    r"GET /repos/us/project/actions/caches": list_caches,
    r"GET /repos/us/project/compare/(.+)": compare,
    r"GET /repos/us/project/commits": list_commits,
    r"GET /repos/us/project/branches/(.+)": describe_branch,
    r"GET /repos/us/project/issues/1/comments": list_comments,
    r"POST /repos/us/project/issues/1/comments": write_comment,
    r"PATCH /repos/us/project/issues/comments/(\d+)": write_comment,
    r"POST /repos/us/project/code-scanning/sarifs": upload_sarif,
}


class Request(BaseHTTPRequestHandler):
    def answer(self, store):
        url = urlsplit(self.path)
        store.append("requests", f"{self.command} {url.path}")
        self.query = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command in ("POST", "PATCH"):
            self.body = json.loads(self.content)
            if self.headers["Authorization"] != "Bearer writer":
                return 403, {"message": "Resource not accessible by integration"}
        for route, handle in ROUTES.items():
            if match := re.fullmatch(route, f"{self.command} {url.path}"):
                return handle(store, self, *map(unquote, match.groups()))
        return 404, {}

    def do_GET(self):
        status, body = self.answer(self.server.store)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_PUT = do_PATCH = do_GET

    def log_message(self, *arguments):
        pass


def serve(store, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = HTTPServer(("127.0.0.1", PORT), Request)
    server.store = store
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(command).returncode)


if __name__ == "__main__":
    commands = {command.__name__: command for command in (serve, restore, save, upload, download)}
    commands[sys.argv[1]](Store(os.environ["STORE"]), *sys.argv[2:])
