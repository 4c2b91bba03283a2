"""Runs tests/cases. A line of `steps` reads `ARGUMENTS => STATUS EXPECTATION...`, and step N writes to the folder N.

    0|3              either status
    leaks.bytes=64   a metric
    new=1            how many findings have this status, notes aside
    problem=missing  a problem of this kind; `problem=none` for no problem at all
    blame=TEXT       the responsible function of some finding holds this text
    says=TEXT        the console or results.json holds this text; `never=TEXT` for the opposite
    console=TEXT     the console holds it; `page=TEXT` for report.html
"""
import json
import shlex
import shutil

import pytest

from harness import ROOT

CASES = ROOT / "tests/cases"
STATUSES = ("new", "grown", "known", "fixed", "unchecked", "suppressed")


def holds(expectation, outcome):
    name, _, value = expectation.partition("=")
    if name in ("says", "never"):
        text = outcome.stdout + outcome.stderr + json.dumps(outcome.results, ensure_ascii=False)
        return (value in text) == (name == "says")
    if name in ("console", "page"):
        return value in (outcome.stdout if name == "console" else (outcome.out / "report.html").read_text())
    findings = [finding for finding in outcome.findings if finding["kind"] != "note"]
    if name in STATUSES:
        return sum(finding["status"] == name for finding in findings) == int(value)
    if name == "problem":
        return not outcome.problems if value == "none" else value in outcome.problems
    if name == "blame":
        return any(value in finding.get("blame", {}).get("function", "") for finding in findings)
    return outcome.metrics.get(name) == int(value)


@pytest.mark.parametrize("case", sorted(str(path.parent.relative_to(CASES)) for path in CASES.glob("*/*/steps")))
def test_case(memgate, case):
    shutil.copytree(CASES / case, memgate.folder, dirs_exist_ok=True)
    steps = [line for line in (CASES / case / "steps").read_text().splitlines() if line and not line.startswith("#")]
    for number, step in enumerate(steps, 1):
        arguments, (statuses, *expectations) = map(shlex.split, step.split("=>"))
        out = str(number) if arguments[0] in ("check", "merge") else None
        outcome = memgate.run(*arguments, *(["--out", out] if out else []), out=out)
        assert str(outcome.status) in statuses.split("|"), f"{step}\n{outcome.stdout}{outcome.stderr}"
        assert [wanted for wanted in expectations if not holds(wanted, outcome)] == [], step
