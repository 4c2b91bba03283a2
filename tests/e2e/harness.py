"""Runs the binary in a scratch folder, as a user would."""
import json
import os
import subprocess
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BINARY = os.environ.get("MEMGATE", str(ROOT / "build/memgate"))
SANITIZED = bool(os.environ.get("MEMGATE_SANITIZE"))
SANITIZER_STATUS = 99


def clean_environment(**more):
    """Only what finds the tools, so that a test does the same at a desk, under make and in any CI system."""
    kept = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CARGO_HOME", "RUSTUP_HOME")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"LC_ALL": "C.UTF-8"} | more


def environment(**more):
    """For memgate itself, which may be a sanitizer's build."""
    options = {f"{tool}_OPTIONS": f"exitcode={SANITIZER_STATUS}" for tool in ("ASAN", "UBSAN", "TSAN")}
    options["TSAN_OPTIONS"] += f":suppressions='{ROOT}/tests/tsan.supp'"
    return clean_environment(**options | more)


def fixture_logs():
    """Every analyzer's sample logs."""
    folders = [FIXTURES / analyzer.name for analyzer in (ROOT / "pkg/analyzers").iterdir()] + [FIXTURES / "runners"]
    return sorted(path for folder in folders for path in folder.glob("*") if path.is_file() and path.suffix != ".md")


def genlogs(folder, kind, *options):
    """Returns a synthetic log and its true metrics."""
    truth = Path(folder) / "truth.json"
    command = [sys.executable, "-B", ROOT / "tests/genlogs", kind, "--truth", truth, *map(str, options)]
    log = subprocess.run(command, check=True, capture_output=True).stdout
    metrics = json.loads(truth.read_text())
    truth.unlink()
    return log, metrics


def fixture(name):
    return (FIXTURES / name).read_bytes()


def leak_report(pid=7, **sizes):
    """LeakSanitizer's report of one leak in each function that is named."""
    records = "".join(f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
                      f"    #0 0x4af01b in malloc asan_malloc_linux.cc:52\n"
                      f"    #1 0x{0x4da000 + zlib.crc32(name.encode()) % 4096:x} in {name} src/app.c:4\n\n"
                      for name, size in sizes.items())
    return (f"=={pid}==ERROR: LeakSanitizer: detected memory leaks\n\n{records}"
            f"SUMMARY: AddressSanitizer: {sum(sizes.values())} byte(s) leaked in {len(sizes)} allocation(s).\n")


def kill_line(pid=812, name="java"):
    return f"Out of memory: Killed process {pid} ({name}) total-vm:9120kB, anon-rss:900kB, file-rss:0kB\n"


class Outcome:
    def __init__(self, process, out=None):
        self.status = process.returncode
        self.console = process.stdout.decode()
        # With the summary's wrapped lines joined again, so that a test can look for a sentence.
        start = self.console.find("memgate: ") if {"check", "merge", "run"} & set(process.args[1:2]) else -1
        start = len(self.console) if start < 0 else start
        self.stdout = self.console[:start] + self.console[start:].replace("\n      ", " ")
        self.stderr = process.stderr.decode()
        self.out = out
        assert self.status in (0, 1, 2, 3), self.stderr
        written = out and (out / "results.json").is_file()
        self.results = json.loads((out / "results.json").read_text()) if written else None

    @property
    def metrics(self):
        return self.results["metrics"]

    @property
    def findings(self):
        return self.results["findings"]

    @property
    def problems(self):
        """Their kinds."""
        return [problem["kind"] for problem in self.results["problems"]]

    @property
    def sources(self):
        """The names of the logs that were read."""
        return [source["name"] for source in self.results["sources"] if "skipped" not in source]

    @property
    def titles(self):
        """Of the findings that are no notes."""
        return sorted(finding["title"] for finding in self.findings if finding["kind"] != "note")

    @property
    def statuses(self):
        return {finding["title"]: finding["status"] for finding in self.findings}

    @property
    def essence(self):
        """What must not depend on how the logs were stored or split."""
        findings = [(it["fingerprint"], it["title"], it["status"], it["count"], it["bytes"]) for it in self.findings]
        metrics = {name: value for name, value in self.metrics.items() if not name.startswith("input.")}
        return self.status, metrics, findings, sorted(self.problems)

    @property
    def subjects(self):
        """Their outcomes, by name."""
        return {subject["name"]: subject["outcome"] for subject in self.results["subjects"]}

    def occurrences(self, source):
        """Those of an item of results["sources"], each joined with its cause."""
        listed = self.results["stacks"] + [stack for finding in self.findings for stack in finding.get("stacks", [])]
        frames = {stack.get("id"): stack["frames"] for stack in listed} | {0: []}

        def joined(number, _detail, line, count, size, _process, _test, _observation, *added):
            cause = self.results["causes"][number - 1]
            stacks = [{"title": title, "frames": frames[stack]}
                      for title, stack in zip(cause["stacks"][::2], cause["stacks"][1::2])]
            return cause | {"line": line, "count": count, "bytes": size, "stacks": stacks,
                            "adds": dict(zip(cause["adds"], added))}

        return [joined(*row) for row in source.get("occurrences", [])]

    def has(self, metrics):
        assert {name: self.metrics.get(name) for name in metrics} == metrics
        return True

    def check(self, name):
        (found,) = [check for check in self.results["checks"] if check["name"] == name]
        return found

    def tables(self, kind):
        """Each table of this kind, as a list of rows by column title."""
        kinds = {it["name"]: [column["title"] for column in it["columns"]] for it in self.results["table_kinds"]}
        return [[dict(zip(kinds[kind], row)) for row in table["rows"]]
                for source in self.results["sources"] for table in source.get("tables", []) if table["kind"] == kind]


class Memgate:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        """Returns the name, to pass as an argument."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *arguments, stdin=b"", env=None, out=None, **popen):
        process = subprocess.run([BINARY, *map(str, arguments)], cwd=self.folder, input=stdin, capture_output=True,
                                 env=environment(**(env or {})), timeout=300, **popen)
        return Outcome(process, out and self.folder / out)

    def check(self, *arguments, out="out", **options):
        return self.run("check", "--out", out, *arguments, out=out, **options)

    def merge(self, *arguments, out="merged", **options):
        return self.run("merge", "--out", out, *arguments, out=out, **options)

    def check_text(self, content, *arguments, **options):
        """Checks one log with this content."""
        return self.check(self.write("test.log", content), "--format", "json", *arguments, **options)
