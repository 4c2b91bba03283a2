"""Builds the programs of fixtures/programs/recorded, and runs them under `memgate run`."""
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import FIXTURES

SOURCES = FIXTURES / "programs/recorded"
FOLDER = tempfile.TemporaryDirectory()
# Older sanitizers cannot cope with the address randomisation of newer kernels.
FIXED_ADDRESSES = ("setarch", os.uname().machine, "-R")


@functools.cache
def built(source, *flags, compiler=None):
    """Optimised and without frame pointers, as a release is."""
    program = Path(tempfile.mkdtemp(dir=FOLDER.name), "program")
    compiler = compiler or ("g++" if source.endswith(".cc") else "gcc")
    subprocess.run([compiler, "-O2", "-g", "-w", "-o", program, source, *flags], cwd=SOURCES, check=True)
    return program


def place(memgate, source="acts.c", *flags, name=None, **options):
    """Puts the program into the project, and returns its path from there."""
    name = name or source.partition(".")[0]
    (memgate.folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(built(source, *flags, **options), memgate.folder / name)
    return f"./{name}"


def record(memgate, *command, options=(), out="out", **more):
    return memgate.run("run", "--out", out, "--format", "json", *options, "--", *command, out=out, **more)


def functions(finding, stack=0):
    return [frame.get("function") for frame in finding["stacks"][stack]["frames"]]


def faults(outcome):
    return [finding for finding in outcome.findings if finding["kind"] != "note"]


def notes(outcome):
    return " | ".join(finding["title"] for finding in outcome.findings if finding["kind"] == "note")
