import shutil

import pytest

pytest.register_assert_rewrite("harness")

from harness import Memgate  # noqa: E402

# Words in the names of the files that run real checkers and test runners.
SLOW_FILES = ("runners", "memcheck", "record", "profiles")


def pytest_collection_modifyitems(items):
    """The slow files start first, so that no core is left with one at the end."""
    items.sort(key=lambda item: not any(word in item.nodeid.partition("::")[0] for word in SLOW_FILES))


@pytest.fixture
def memgate(tmp_path):
    return Memgate(tmp_path)


@pytest.fixture
def judge(memgate):
    """Checks the given logs by the given policy, and keeps the results under `out`."""
    def run(logs, *options, policy="", out="out"):
        shutil.rmtree(memgate.folder / "logs", ignore_errors=True)
        for name, text in (logs if isinstance(logs, dict) else {"a.log": logs}).items():
            memgate.write(f"logs/{name}", text)
        memgate.write("memgate.yml", policy)
        return memgate.check("logs", "--format", "json", *options, out=out)

    return run
