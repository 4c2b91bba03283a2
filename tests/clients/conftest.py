import os
import platform
import subprocess
from pathlib import Path

import pytest

from harness import BINARY, FIXTURES, Memgate, environment
from project import VERSION


@pytest.fixture
def memgate(tmp_path):
    return Memgate(tmp_path)


@pytest.fixture(scope="session")
def tools():
    return Path(os.environ["CLIENT_TOOLS"])


@pytest.fixture(scope="session")
def tarball():
    """What `make dist` left beside the program."""
    return Path(BINARY).with_name(f"memgate-{VERSION}-{platform.machine()}.tar.gz")


@pytest.fixture(scope="session")
def run():
    """Runs a command that must succeed, outside the make that started these tests."""
    def succeed(*command, env=None, **options):
        process = subprocess.run(list(map(str, command)), env=environment(**(env or {})), capture_output=True,
                                 text=True, **options)
        assert process.returncode == 0, process.stdout[-3000:] + process.stderr[-3000:]
        return process.stdout

    return succeed


@pytest.fixture(scope="session")
def demo(tmp_path_factory, run):
    """The report folder of `make demo`."""
    folder = tmp_path_factory.mktemp("demo")
    run(FIXTURES / "demo.sh", BINARY, folder)
    return folder / "report"
