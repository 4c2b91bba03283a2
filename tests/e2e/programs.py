"""Builds and runs the programs of fixtures/programs."""
import functools
import os
import subprocess
import tempfile

from harness import FIXTURES, clean_environment

FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def build(source, *flags):
    program = os.path.join(tempfile.mkdtemp(dir=FOLDER.name), "program")
    compiler = "g++" if source.endswith(".cc") else "gcc"
    subprocess.run([compiler, "-g", "-w", *flags, "-o", program, FIXTURES / "programs" / source], check=True)
    return program


def output(*command, **variables):
    """Older sanitizers cannot cope with the address randomisation of newer kernels."""
    return subprocess.run(["setarch", os.uname().machine, "-R", *command], capture_output=True,
                          env=clean_environment(**variables)).stderr
