"""The command line, and what is left in the report folder."""
import json
import os
import pty
import resource
import signal
import subprocess
import time

import pytest

from harness import BINARY, FIXTURES, ROOT, SANITIZED, environment, leak_report

REPORTS = {"results.json", "junit.xml", "report.html", "report.css", "report.xlsx", "summary.md", "results.sarif"}


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_formats_choose_the_files_and_spare_the_users(memgate):
    log = memgate.write("a.log", "fine\n")
    out = memgate.check(log).out
    assert names(out) == REPORTS
    memgate.write("out/notes.txt", "mine")
    memgate.write("out/summary.md", "also mine")
    memgate.check(log, "--format", "junit,html")
    assert names(out) == {"junit.xml", "report.html", "report.css", "notes.txt", "summary.md"}


def test_a_kill_leaves_no_old_report(memgate):
    out = memgate.check(memgate.write("a.log", "fine\n")).out
    with subprocess.Popen([BINARY, "check", "-", "-o", out], stdin=subprocess.PIPE, env=environment()) as process:
        deadline = time.monotonic() + 60
        while names(out) and time.monotonic() < deadline:
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert names(out) == set()


@pytest.mark.parametrize("formats", ["json", "junit", "html", "xlsx", "markdown", "sarif"])
def test_a_failed_write_is_status_2_and_leaves_nothing(memgate, formats):
    out = memgate.check(FIXTURES / "tizenrt").out
    outcome = memgate.check(FIXTURES / "tizenrt", "--format", formats,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)))
    assert (outcome.status, names(out)) == (2, set()) and "cannot write" in outcome.stderr


def test_a_workbook_whose_temporary_files_were_cut_is_refused(memgate):
    """The limit is above the zipped workbook, but below its largest sheet."""
    log = memgate.write("a.log", leak_report(**{f"function{n}": 8 for n in range(3000)}))
    size = (memgate.check(log).out / "report.xlsx").stat().st_size * 2
    outcome = memgate.check(log, "--format", "xlsx",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
    assert (outcome.status, names(outcome.out)) == (2, set())


def test_of_two_runs_into_one_folder_one_whole_set_wins(memgate):
    for name in ("first", "second"):
        memgate.write(name, leak_report(**{f"{name}{n}": 8 for n in range(400)}))
    for _ in range(4):
        runs = [subprocess.Popen([BINARY, "check", *arguments, "-qo", "out"], cwd=memgate.folder, env=environment())
                for arguments in (["first"], ["second", "--format", "json,junit"])]
        assert [run.wait() for run in runs] == [1, 1]
        out = memgate.folder / "out"
        winner = json.loads((out / "results.json").read_text())["sources"][0]["name"]
        assert names(out) == (REPORTS if winner == "first" else {"results.json", "junit.xml"})
        assert f"Leak in {winner}1 " in (out / "junit.xml").read_text()


def test_reports_are_not_read_as_logs(memgate):
    memgate.check(memgate.write("a.log", leak_report(parse=8)), "--write-baseline", "out/base.json")
    assert memgate.check("out", memgate.write("b.log", "fine\n"), out="again").sources == ["b.log"]


def test_the_baseline_may_be_the_last_report(memgate):
    log = memgate.write("a.log", leak_report(parse=8))
    memgate.check(log)
    assert memgate.check(log, "--baseline", "out/results.json").status == 0


@pytest.mark.parametrize("arguments, words", [
    ([], "a command is needed"),
    (["chekc"], "did you mean 'check'"),
    (["check"], "name a file"),
    (["check", "a.log", "--basline", "x"], "did you mean '--baseline'"),
    (["check", "a.log", "--format", "jsn"], "did you mean 'json'"),
    (["check", "a.log", "--format", "pdf"], "choose from xlsx, json"),
    (["check", "a.log", "--max", "speed=1"], "see memgate metrics"),
    (["init", "travis"], "choose from github"),
    (["check", "a.log", "--max", "leak.bytes=1"], "did you mean 'leaks.bytes'"),
    (["check", "a.log", "--max", "leaks.bytes=1MiBs"], "did you mean"),
    (["check", "a.log", "--jobs", "0"], "from 1 to"),
    (["check", "a.log", "--shard", "3/2"], "I/N"),
    (["check", "a.log", "--symbols", "a.log"], "--symbols a.log"),
    (["check", "a.log", "--out", "a.log"], "cannot create the folder"),
    (["show", "a.log", "-o", "a.log"], "overwrite"),
    (["show", "a.log", "--export", "absent/a.xlsx"], "cannot write"),
    (["merge", "a.log"], "a.log"),
])
def test_mistakes_are_status_2(memgate, arguments, words):
    memgate.write("a.log", "fine\n")
    outcome = memgate.run(*arguments)
    assert outcome.status == 2 and words in outcome.stderr


def test_help_version_and_manual_agree(memgate):
    manual = (ROOT / "cmd/memgate/dist/memgate.1").read_text().replace("\\-", "-")
    assert memgate.run("--version").stdout.startswith("memgate 0.")
    for command in ("check", "show", "merge", "diff", "init", "metrics"):
        text = memgate.run(command, "--help").stdout
        assert f"  memgate {command}" in text.split("Examples:")[1]
        assert [word for word in text.split() if word.startswith("--") and word not in manual] == []


def test_a_short_word_is_not_taken_for_another(memgate):
    memgate.write("memgate.yml", "rules: [{metric: leaks.bytes, low: 1}]\n")
    assert "did you mean" not in memgate.check_text("fine\n").stderr


def on_a_terminal(memgate, *arguments, **variables):
    controller, terminal = pty.openpty()
    subprocess.run([BINARY, *arguments], cwd=memgate.folder, stdout=terminal, stderr=terminal,
                   env=environment(TERM="xterm", **variables))
    os.close(terminal)
    return os.read(controller, 1 << 16).decode()


def test_the_console_fits_a_screen_and_has_colour_only_on_a_terminal(memgate):
    text = memgate.check(FIXTURES, "--max", "leaks.bytes=0").stdout
    assert text.startswith("memgate: FAIL") and text.count("\n") <= 45 and "\x1b" not in text
    assert "\x1b[1;31mFAIL" in on_a_terminal(memgate, "check", FIXTURES / "kernel", NO_COLOR="")
    assert "\x1b" not in on_a_terminal(memgate, "check", FIXTURES / "kernel", NO_COLOR="1")
    quiet = memgate.check(FIXTURES, "--quiet")
    assert quiet.stdout + quiet.stderr == ""
    assert "no tool's output was recognised" in memgate.check_text("fine\n").stdout


@pytest.mark.parametrize("arguments", [["logs", "-o", "logs"], ["logs/junit.xml", "-o", "logs"],
                                       ["logs", "--write-baseline", "logs/junit.xml"]], ids=str)
def test_a_log_is_never_replaced(memgate, arguments):
    log = memgate.folder / memgate.write("logs/junit.xml", leak_report(parse=1))
    assert (memgate.run("check", *arguments).status, log.read_text()) == (2, leak_report(parse=1))


def test_a_mistyped_option_leaves_no_old_report_but_spares_what_it_names(memgate):
    out = memgate.check(memgate.write("a.log", "fine\n")).out
    assert memgate.run("check", "a.log", "--basline=out/results.json", "-o", "out").status == 2
    assert names(out) == {"results.json"}


def test_the_baseline_cannot_be_written_over_a_report(memgate):
    outcome = memgate.check(memgate.write("a.log", "fine\n"), "--write-baseline", "out/results.json")
    assert (outcome.status, names(outcome.out)) == (2, set()) and "is a report" in outcome.stderr


def test_show_spares_a_log_in_a_folder(memgate):
    log = memgate.write("logs/a.log", leak_report(parse=1))
    assert memgate.run("show", "logs", "-o", log).status == 2
    assert "Leak in parse" in memgate.run("show", "logs", "-o", "-").stdout


@pytest.mark.skipif(SANITIZED, reason="ThreadSanitizer writes a file there itself")
def test_reports_need_no_temporary_folder(memgate):
    """A container may have none that can be written to."""
    temporary = memgate.folder / "tmp"
    temporary.mkdir()
    os.utime(temporary, (0, 0))
    outcome = memgate.check(memgate.write("a.log", "fine\n"), env={"TMPDIR": str(temporary)})
    assert (outcome.status, temporary.stat().st_mtime) == (0, 0)
    assert not [path for path in outcome.out.iterdir() if not path.name.startswith(("re", "junit", "summary"))]
